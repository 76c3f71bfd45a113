"""Encode a frame as a training table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from plaintree.arrays import Array, Ints
from plaintree.data import counts, encode
from plaintree.data.codes import blanks_of, take
from plaintree.data.copies import copies_note, with_copies
from plaintree.data.exposure import as_rates
from plaintree.data.frames import Frame
from plaintree.data.glimpse import Glimpse
from plaintree.data.identifiers import identifier_note, is_unique_text, labels_rows
from plaintree.data.roles import (
    LeftOut,
    Roles,
    read_counts,
    read_groups,
    read_weights,
    settle_roles,
)
from plaintree.data.schema import Column, Schema
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.table import Table, first_rows
from plaintree.data.task import unusual_task
from plaintree.data.text_kinds import typed, typed_target
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_ROWS_IN_MEMORY
from plaintree.threads import pool_for


def encode_table(frame: Frame, target: Any, options: Mapping[str, Any]) -> Table:
    check_size(frame)
    roles, threads = settle_roles(tuple(frame.positions), target, options), options.get("threads")
    table = _encode(frame, roles, threads)
    if "counts" not in roles.sources and counts.could_be_counts(table.weights):
        table = _with_weights_settled(table, frame, roles, threads)
    table = with_copies(as_rates(table, frame, roles.sources.get("exposure")))
    if table.copies is not None:
        table = _without_copied_identifiers(table, frame, roles)
    return replace(table, notes=(*table.notes, *copies_note(table)))


def _encode(frame: Frame, roles: Roles, threads: int | None) -> Table:
    weights, left_out = read_weights(frame, roles.weights), LeftOut()
    tallies = read_counts(frame, roles.sources.get("counts"))
    labels = roles.read(frame, "target")
    labels = labels if roles.keeps_target_text else typed_target(labels)
    keep = left_out.sift(blanks_of(labels), weights)
    notes = [*frame.notes, *roles.notes, *left_out.notes(roles.target, frame.n_rows)]
    rows, dropped = counts.kept_rows(keep, tallies, len(roles.inputs) + 1)
    groups = read_groups(frame, roles.sources.get("groups"), rows)
    if groups is not None and groups.min() == groups.max():
        raise PlaintreeError("groups must name at least 2 different groups.")

    def encode_input(name: str) -> encode.Encoded | None:
        whole = frame.read(name) if roles.holds_labels(name) else typed(frame.read(name))
        series = _kept(whole, rows)
        if roles.may_leave_out(name) and (
            is_unique_text(series)
            or labels_rows(name, lambda: Glimpse.of(whole), frame.n_rows, roles.leads(name))
        ):
            return None
        return roles.encode(name, series)

    with pool_for(frame.n_rows, threads) as pool:
        encoded = dict(zip(roles.inputs, pool.map(encode_input, roles.inputs), strict=True))
    notes += [identifier_note(name) for name, result in encoded.items() if result is None]
    kept, labels = (
        [result for result in encoded.values() if result is not None],
        _kept(labels, rows),
    )
    if roles.guesses_task and isinstance(labels, Numbers):
        inputs = (_glimpse_of(column, values) for column, values in kept)
        task, said = unusual_task(roles.target, Glimpse.of(labels), inputs)
        roles, notes = replace(roles, task=task), notes + said
    classes, encoded_target = roles.encode_target(labels)
    header = tuple(frame.positions)
    return Table(
        Schema(tuple(column for column, _ in kept), roles.target, classes, header, frame.notation),
        tuple(values for _, values in kept),
        encoded_target,
        weights if weights is None or rows is None else weights[rows],
        tuple(notes),
        dropped,
        groups,
        repeats=None if tallies is None else rows,
    )


def _kept(series: Series, rows: Ints | None) -> Series:
    return series if rows is None else take(series, rows)


def _glimpse_of(column: Column, values: Array) -> Glimpse:
    return Glimpse.of(Labels(values, column.levels) if column.has_levels else Numbers(values))


def _with_weights_settled(table: Table, frame: Frame, roles: Roles, threads: int | None) -> Table:
    """Whole weights count rows if the table is one of counts."""
    is_named = isinstance(roles.weights, str)
    name = f"the weights in {quoted(roles.weights)}" if is_named else "the weights"
    if counts.weights_are_counts(table):
        sources = {**roles.sources, "counts": read_weights(frame, roles.weights), "weights": None}
        table = _encode(replace(frame, weights=None), replace(roles, sources=sources), threads)
        return replace(table, notes=(*table.notes, counts.taken_as_counts(name, table.n_rows)))
    said = [counts.taken_as_weights(quoted(roles.weights))] if is_named else []
    return replace(table, notes=(*table.notes, *said))


def _without_copied_identifiers(table: Table, frame: Frame, roles: Roles) -> Table:
    """An identifier that was copied with its row shows itself only among the distinct rows."""
    assert table.copies is not None
    rows = table.data_rows[first_rows(table.copies)[0]]

    def is_identifier(name: str) -> bool:
        return roles.may_leave_out(name) and labels_rows(
            name, lambda: Glimpse.of(take(frame.read(name), rows)), len(rows), roles.leads(name)
        )

    names = table.schema.names
    if not (found := list(filter(is_identifier, names))):
        return table
    kept = [index for index, name in enumerate(names) if name not in found]
    narrower = replace(
        table.select(kept),
        notes=(*table.notes, *map(identifier_note, found)),
        groups=table.groups if "groups" in roles.sources else None,
        copies=None,
    )
    return with_copies(narrower)


def check_size(frame: Frame) -> None:
    if not frame.n_rows:
        raise PlaintreeError("The data has no rows.")
    if not frame.positions:
        raise PlaintreeError("The data has no columns.")
    if frame.n_rows > MAX_ROWS_IN_MEMORY:
        raise PlaintreeError(
            f"The data has {frame.n_rows:,} rows; the limit in memory is {MAX_ROWS_IN_MEMORY:,}."
        )
