"""From the data that a user passes, a path or a table, to encoded rows."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from plaintree.api.fit_roles import exposure_for
from plaintree.batch.lazy import is_dask_frame
from plaintree.data.frames import Frame, open_frame, with_label_named
from plaintree.data.load import encode_table
from plaintree.data.new_rows import Rows, encode_known, encode_rows
from plaintree.data.roles import names_in
from plaintree.data.row import as_one_row
from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError, warn
from plaintree.options.keywords import only, takes_options
from plaintree.options.table import Reading, RowRoles, TableOptions
from plaintree.tree.model import Model
from plaintree.tree.one_row import PathEncoder
from plaintree.tree.router import Router

if TYPE_CHECKING:
    from plaintree.read import ReadOptions

_UNWEIGHTED = "There is no column of weights, so every row weighs 1."


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def read_options(data: Any, options: Mapping[str, Any]) -> "ReadOptions":
    from plaintree.read import ReadOptions

    if (reading := only(Reading, options)) and not is_path(data):
        raise PlaintreeError(f"{next(iter(reading))} applies only to data in a file.")
    return ReadOptions(**reading)


def open_data(data: Any, options: Mapping[str, Any], schema: Schema | None = None) -> Frame:
    """Training data or, with a `schema`, new rows."""
    if is_path(data) or only(Reading, options):
        from plaintree.read import read_file

        data = read_file(
            data,
            read_options(data, options),
            schema=schema,
            categorical=names_in(options.get("categorical")) + names_in(options.get("ordered")),
            ignore=names_in(options.get("ignore")),
            threads=options.get("threads"),
        )
    return open_frame(data, options.get("columns"), schema, training=schema is None)


@takes_options
def load_table(data: Any, target: Any = None, **options: Unpack[TableOptions]) -> Table:
    return encode_table(open_training_data(data, target, options), target, options)


def open_training_data(data: Any, target: Any, options: Mapping[str, Any]) -> Frame:
    if is_dask_frame(data):
        raise PlaintreeError(
            "Only fit takes a Dask frame, and only in batches. To load one, call its compute()."
        )
    if (columns := options.get("columns")) is not None:
        options = {**options, "columns": with_label_named(data, columns, target)}
    return open_data(data, options)


def open_rows(model: Model, data: Any, options: Mapping[str, Any]) -> Frame:
    row = as_one_row(data, model.schema, options.get("columns"))
    if row is not None:
        if type(data) in (list, tuple):  # Its cells have been named.
            options = {**options, "columns": None}
        data = [PathEncoder(Router(model)).completed(row)]
    return open_data(data, options, model.schema)


def load_rows(model: Model, data: Any, options: Mapping[str, Any]) -> Rows:
    """A table, or one row, in the columns that the model reads."""
    frame, columns = open_rows(model, data, options), (model.used_columns, model.split_columns)
    return encode_rows(frame, model.schema, *columns, threads=options.get("threads"))


def load_known(
    model: Model,
    data: Any,
    target: Any,
    options: Mapping[str, Any],
    add_classes: bool = True,
    also: Sequence[int] = (),
) -> Table | None:
    """Rows with their target, for a method whose data is optional.

    They have the columns that the model reads, and `also` these.
    """
    if data is None:
        refuse_without_data(target=target, **options)
        return None
    frame = open_data(data, options, model.schema)
    columns = sorted({*model.used_columns, *also}), sorted({*model.split_columns, *also})
    options = {**options, "exposure": exposure_for(model.fit_options or {}, frame, options)}
    table = encode_known(frame, model.schema, *columns, target, options, add_classes)
    for note in table.notes:
        warn(note)
    return table


def refuse_without_data(**given: Any) -> None:
    for name, value in given.items():
        if value is not None:
            raise PlaintreeError(f"{name} applies only with data, and no data is given.")


def load_held_out(
    data: Any,
    schema: Schema,
    given: Mapping[str, Any],
    option: str,
    wanted: Sequence[int] | None = None,
    required: Sequence[int] | None = None,
) -> Table:
    """Encode a second table, or a pair (data, labels), as the training data was encoded."""
    data, target = data if isinstance(data, tuple) and len(data) == 2 else (data, None)
    try:
        frame = open_data(data, only(Reading, given) if is_path(data) else {}, schema)
        roles: dict[str, Any] = {
            role: source
            for role, source in only(RowRoles, given).items()
            if isinstance(source, str) and source in frame.positions
        }
        roles["exposure"] = exposure_for(given, frame, {})
        lacks_weights = "weights" not in roles and frame.weights is None
        notes = [_UNWEIGHTED] * (lacks_weights and given.get("weights") is not None)
        table = encode_known(frame, schema, wanted, required, target, roles)
    except PlaintreeError as error:
        raise PlaintreeError(f"In the {option} data: {error}") from None
    for note in (*notes, *table.notes):
        warn(f"In the {option} data: {note}")
    return table
