"""The single row that `--row COL=VALUE` spells out."""

from typing import Any

import numpy as np

from plaintree.data.frames import listed
from plaintree.data.notation.conventions import CellFault, Conventions
from plaintree.data.notation.units import SHARES
from plaintree.data.schema import CLOCKS, Column, Schema
from plaintree.data.series import Labels, Series
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError, suggestion
from plaintree.read import ReadOptions
from plaintree.read.by_schema import cell_reader, known_columns, match_names
from plaintree.read.cells import Texts
from plaintree.text import format_number
from plaintree.tree.conditions import format_cut
from plaintree.tree.model import Model
from plaintree.tree.one_row import PathEncoder
from plaintree.tree.router import Router


def parse_row(cells: list[str], schema: Schema, **reading: Any) -> dict[str, Any]:
    """The row as a dict for `predict` and `explain`, each value read as a file's cell is."""
    options, columns = ReadOptions(**reading), known_columns(schema)
    row: dict[str, Any] = {}
    for cell in cells:
        name, text = _split(cell, schema)
        if name in row:
            raise PlaintreeError(f"--row gives column {quoted(name)} twice.")
        if name in columns:
            reader = cell_reader(columns[name], options, schema.notation)
            try:
                row[name] = _only_value(
                    columns[name], reader.convert(Texts.of([text]), Conventions)
                )
            except CellFault as fault:
                raise PlaintreeError(f"--row: {fault.describe(name)}") from None
    return row


def whole_row(cells: list[str], model: Model, **reading: Any) -> dict[str, Any]:
    """The row with blanks for the columns that its own path never asks about."""
    row = parse_row(cells, model.schema, **reading)
    if (name := PathEncoder(Router(model)).first_lacking(row)) is not None:
        raise PlaintreeError(
            f"The tree asks this row about {quoted(name)}. Add --row {name}=VALUE, or "
            f"--row {name}= if it is missing."
        )
    return dict.fromkeys(model.schema.names) | row


def _split(cell: str, schema: Schema) -> tuple[str, str]:
    """A name and a value may both hold `=`, as in `income=<=50K`."""
    signs = [index for index, character in enumerate(cell) if character == "="]
    if not signs:
        raise PlaintreeError(f"--row takes COL=VALUE, not {quoted(cell)}.")
    known = dict.fromkeys((*schema.names, schema.target, *schema.header))
    for index in reversed(signs):
        (name,) = match_names([cell[:index]], known)
        if name in known:
            return name, cell[index + 1 :]
    name = cell[: signs[0]]
    hint = suggestion(name, schema.names) or f" The columns are {listed(schema.names)}."
    raise PlaintreeError(f"--row: the tree has no column {quoted(name)}.{hint}")


def _only_value(column: Column, series: Series) -> Any:
    """The value in a form that has one meaning, whatever options it took to read it."""
    if isinstance(series, Labels):
        return series.levels[0] if series.levels else None
    value = series.values.item()
    if value != value:
        return None
    if column.kind in CLOCKS:
        return format_cut(column, value)
    if series.kind != "number":
        return np.datetime64(int(value), "D" if series.kind == "date" else "us").item()
    if (unit := column.reading.unit) in SHARES and np.isfinite(value):
        return f"{format_number(value).replace('.', column.reading.decimal or '.')}{unit}"
    return value
