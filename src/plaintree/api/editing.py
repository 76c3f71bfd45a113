"""Load the table that a tree is edited with."""

import warnings
from collections.abc import Mapping
from typing import Any

from plaintree.api.fit_roles import with_fit_roles
from plaintree.api.inputs import open_data
from plaintree.data.frames import Frame, listed
from plaintree.data.new_rows import encode_known
from plaintree.data.table import Table
from plaintree.data.values import quoted
from plaintree.data.widen import widened, with_values_marked
from plaintree.errors import PlaintreeError, PlaintreeWarning, warn
from plaintree.options.keywords import only
from plaintree.options.table import RowRoles
from plaintree.shaping.settings import has_row_weights
from plaintree.tree.model import Model


def load_for_editing(
    model: Model,
    data: Any,
    target: Any,
    options: Mapping[str, Any],
    column: object = None,
    every_column: bool = True,
) -> Table:
    """The rows as `Shaper` takes them. They must have the tree's own columns, and `column`."""
    schema = model.schema
    frame, options = with_fit_roles(model, open_data(data, options, schema), options)
    _require_fit_roles(model, frame, options)
    wanted = range(len(schema.columns)) if every_column else model.used_columns
    present = [index for index in wanted if schema.names[index] in frame.positions]
    named = [
        index
        for index, name in enumerate(schema.names)
        if column is not None and name == str(column)
    ]
    required = [*model.split_columns, *named]
    table = encode_known(frame, schema, present, required, target, options)
    if strangers := table.schema.classes[len(schema.classes) :]:
        raise PlaintreeError(
            f"The target has {listed(strangers)}, which the tree has never seen. Leave those rows "
            "out, or fit a new tree."
        )
    if (wider := widened(table, frame, present)) != schema:
        with warnings.catch_warnings(action="ignore", category=PlaintreeWarning):  # Said already.
            table = encode_known(frame, wider, present, required, target, options)
    for note in table.notes:
        warn(note)
    return with_values_marked(table, present)


def _require_fit_roles(model: Model, frame: Frame, options: Mapping[str, Any]) -> None:
    """Without the fit's weights and the like, the counts would change."""
    kept = only(RowRoles, model.fit_options or {})
    if model.fit_options is None and frame.weights is None and has_row_weights(model):
        kept = {"weights": None}
    for role in kept.keys() - options.keys() - {"groups"}:
        lack = "" if kept[role] is None else f", and the data has no column {quoted(kept[role])}"
        raise PlaintreeError(f"The tree was fitted with {role}{lack}. Give {role} here too.")
