"""The single row that `--row COL=VALUE` spells out."""

from functools import partial
from typing import Any

import numpy as np

from plaintree.data.frames import listed
from plaintree.data.notation.conventions import CellFault, Conventions
from plaintree.data.row import RowEncoder
from plaintree.data.schema import Schema
from plaintree.data.series import Labels, Series
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError, suggestion
from plaintree.read import ReadOptions
from plaintree.read.by_schema import SchemaConverter, known_columns, match_names
from plaintree.read.cells import Texts
from plaintree.tree.model import Model
from plaintree.tree.router import Router


def parse_row(cells: list[str], schema: Schema, **reading: Any) -> dict[str, Any]:
    """The row as a dict for `predict` and `explain`, each value read as a file's cell is."""
    learned, columns = schema.notation, known_columns(schema)
    options = ReadOptions(**reading).with_missing(learned.missing)
    row: dict[str, Any] = {}
    for cell in cells:
        name, text = _split(cell, schema)
        if name in row:
            raise PlaintreeError(f"--row gives column {quoted(name)} twice.")
        if name in columns:
            try:
                reader = SchemaConverter(columns[name], options, learned)
                typed = partial(_as_typed, learned.decimals.get(name))
                row[name] = _only_value(reader.convert(Texts.of([text]), typed))
            except CellFault as fault:
                raise PlaintreeError(f"--row: {fault.describe(name)}") from None
    return row


def whole_row(cells: list[str], model: Model, **reading: Any) -> dict[str, Any]:
    return complete_row(parse_row(cells, model.schema, **reading), model)


def complete_row(row: dict[str, Any], model: Model) -> dict[str, Any]:
    """The row with blanks for the columns that its own path never asks about."""
    schema, router = model.schema, Router(model)
    whole = dict.fromkeys(schema.names) | row
    encoded = RowEncoder(schema, model.used_columns, ())(whole)
    asked = {node for end, _ in router.blend(encoded) for node in model.path(end)}
    for node in sorted(asked):
        if model.children(node) and (name := model.split_at(node).column.name) not in row:
            raise PlaintreeError(
                f"The tree asks this row about {quoted(name)}. Add --row {name}=VALUE, or "
                f"--row {name}= for a blank."
            )
    return whole


def _as_typed(learned_mark: str | None) -> Conventions:
    """The tree prints points, so a typed 1.234 is not taken for thousands on training's word."""
    return Conventions(frozenset(learned_mark or ()), point="presumed")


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


def _only_value(series: Series) -> Any:
    if isinstance(series, Labels):
        return series.levels[0] if series.levels else None
    value = series.values.item()
    if value != value:
        return None
    if series.kind == "number":
        return value
    return np.datetime64(int(value), "D" if series.kind == "date" else "us").item()
