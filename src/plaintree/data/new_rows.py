"""Encode new rows by the schema of a training table."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plaintree.arrays import Array
from plaintree.data.copies import with_copies
from plaintree.data.counts import kept_rows
from plaintree.data.encode import numeric_target
from plaintree.data.exposure import as_rates
from plaintree.data.frames import Frame, listed
from plaintree.data.load import check_size
from plaintree.data.match import (
    Unseen,
    all_blank_messages,
    blank_column,
    is_all_blank,
    match_column,
    unseen_message,
)
from plaintree.data.roles import LeftOut, read_counts, read_groups, read_role, read_weights
from plaintree.data.schema import BLANK, Schema
from plaintree.data.series import Numbers, Series
from plaintree.data.table import Table
from plaintree.data.values import level_order
from plaintree.errors import PlaintreeError, suggestion, warn
from plaintree.limits import MAX_CLASSES
from plaintree.threads import pool_for


@dataclass(frozen=True)
class Rows:
    """New rows, encoded. `columns` is keyed by index in the schema, as `Router.route` takes it.

    `target` holds class indices, BLANK or UNSEEN; or floats, with NaN for a blank.
    """

    columns: dict[int, Array]
    n_rows: int
    target: Array | None = None


def encode_rows(
    frame: Frame,
    schema: Schema,
    wanted: Iterable[int] | None = None,
    required: Iterable[int] | None = None,
    *,
    labels: Series | None = None,
    threads: int | None = None,
) -> Rows:
    """Encode the `wanted` columns (default: all), and any `labels`; warn once of unseen values.

    A `required` column (default: all that are wanted) must be there; any other may be absent,
    and is then blank. For a model, these are its `used_columns` and its `split_columns`.
    """
    wanted = list(range(len(schema.columns)) if wanted is None else wanted)
    required = list(wanted if required is None else required)
    require_columns([schema.columns[index].name for index in required], frame.positions)

    def match(index: int) -> tuple[Array, Unseen]:
        column = schema.columns[index]
        if column.name not in frame.positions:
            return blank_column(column, frame.n_rows), {}
        return match_column(column, frame.read(column.name))

    with pool_for(frame.n_rows, threads) as pool:
        matched = dict(zip(wanted, pool.map(match, wanted), strict=True))
    unseen = {schema.columns[index].name: new for index, (_, new) in matched.items() if new}
    target, new_classes = (None, {}) if labels is None else match_target(schema, labels)
    unseen |= {schema.target: new_classes} if new_classes else {}
    tested = ((schema.columns[index], matched[index][0]) for index in required)
    all_blank = [column for column, values in tested if is_all_blank(column, values)]
    for note in (*frame.notes, *all_blank_messages(all_blank, frame.n_rows)):
        warn(note)
    if unseen:
        warn(unseen_message(unseen))
    return Rows({index: values for index, (values, _) in matched.items()}, frame.n_rows, target)


def encode_known(
    frame: Frame,
    schema: Schema,
    wanted: Iterable[int] | None,
    required: Iterable[int] | None,
    target: Any,
    options: Mapping[str, Any],
    add_classes: bool = True,
    find_copies: bool = True,
) -> Table:
    """Rows with answers, such as a test set; see `encode_rows`.

    Rows with a blank target are left out. A class that training never saw is added to the
    schema, after its own; or without `add_classes` is UNSEEN.
    """
    check_size(frame)
    labels = read_role(frame, schema.target if target is None else target, "target")
    encoded, new_classes = match_target(schema, labels)
    notes = [unseen_message({schema.target: new_classes})] if new_classes else []
    if new_classes and add_classes:
        if len(schema.classes) + len(new_classes) > MAX_CLASSES:
            raise PlaintreeError(f"The target has over {MAX_CLASSES:,} classes, the limit.")
        schema = replace(schema, classes=(*schema.classes, *sorted(new_classes, key=level_order)))
        encoded, _ = match_target(schema, labels)
    if not schema.classes:
        encoded = numeric_target(schema.target, Numbers(encoded))
    weights, left_out = read_weights(frame, options.get("weights")), LeftOut()
    keep = left_out.sift(encoded == BLANK if schema.classes else np.isnan(encoded), weights)
    notes += left_out.notes(schema.target, frame.n_rows)
    found = encode_rows(frame, schema, wanted, required, threads=options.get("threads")).columns
    columns = tuple(
        found[index] if index in found else blank_column(column, frame.n_rows)
        for index, column in enumerate(schema.columns)
    )
    table = Table(schema, columns, encoded, weights, tuple(notes))
    counts = read_counts(frame, options.get("counts"))
    rows, dropped = kept_rows(keep, counts, len(columns) + 1)
    table = replace(
        table if rows is None else table.take(rows),
        dropped=dropped,
        groups=read_groups(frame, options.get("groups"), rows),
        repeats=None if counts is None else rows,
    )
    table = as_rates(table, frame, options.get("exposure"))
    return with_copies(table, list(found)) if find_copies else table


def require_columns(needed: Iterable[str], present: Collection[str]) -> None:
    if absent := [name for name in needed if name not in present]:
        noun = "column" if len(absent) == 1 else "columns"
        hint = suggestion(absent[0], set(present) - set(needed))
        raise PlaintreeError(f"The data lacks {noun} {listed(absent)}, which the tree needs.{hint}")


def match_target(schema: Schema, labels: Series) -> tuple[Array, Unseen]:
    if schema.classes:
        return match_column(schema.target_column, labels)
    values, _ = match_column(schema.target_column, labels)
    return values.astype(np.float64, copy=False), {}
