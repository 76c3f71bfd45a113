"""The options that constrain a tree's shape: monotone columns, a first split, sizes as shares."""

from dataclasses import replace
from math import ceil
from numbers import Integral
from typing import Any

import numpy as np

from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError, suggestion
from plaintree.options import Options
from plaintree.tree.classes import rarer_class
from plaintree.tree.model import Model

_ROUNDING = 1e-9  # 7% of 100 rows is 7, though the float is a little more.


def with_constraints_settled(table: Table, options: Options) -> Options:
    """Columns by their names, and the class of interest named, so that every fold agrees on it."""
    schema = table.schema
    if options.first_split is not None:
        options = replace(options, first_split=_input(schema, options.first_split, "first_split"))
    if options.monotone is None:
        return options
    signs = {_input(schema, name, "monotone"): int(sign) for name, sign in options.monotone.items()}
    signs = {name: sign for name, sign in signs.items() if sign}
    for column in schema.columns:
        if column.kind == "category" and column.name in signs:
            raise PlaintreeError(
                f"monotone: the levels of {quoted(column.name)} have no order. Give one in ordered."
            )
    if not (signs and schema.classes) or options.positive is not None:
        return replace(options, monotone=signs or None)
    if len(schema.classes) > 2:
        raise PlaintreeError(
            f"monotone holds the probability of one class, and there are {len(schema.classes)}: "
            "name it with positive."
        )
    rarer = rarer_class(np.bincount(table.target, minlength=len(schema.classes)).astype(float))
    return replace(options, monotone=signs, positive=schema.classes[rarer or 0])


def with_sizes_in_rows(options: Options, n_rows: int) -> Options:
    """A size under 1 is a share of the rows, rounded up."""
    sizes: dict[str, Any] = {
        name: max(ceil(share * n_rows - _ROUNDING), least)
        for name, least in (("min_leaf", 1), ("min_split", 2))
        if (share := getattr(options, name)) is not None and share < 1
    }
    return replace(options, **sizes)


def check_first_split(model: Model, name: str | None, max_leaves: int | None) -> None:
    if name is None:
        return
    if model.n_nodes == 1:
        raise PlaintreeError(
            f"first_split: the rows cannot be split on {quoted(name)}. They are too few or too "
            "alike, or min_leaf, min_split, max_depth or monotone allows no split."
        )
    if max_leaves is not None and model.n_leaves > max_leaves:
        raise PlaintreeError(
            f"first_split: {quoted(name)} makes {model.n_leaves:,} leaves, and max_leaves is "
            f"{max_leaves:,}."
        )


def _input(schema: Schema, name: object, option: str) -> str:
    if str(name) in schema.names:
        return str(name)
    if isinstance(name, Integral) and 0 <= int(name) < len(schema.header):
        return _input(schema, schema.header[int(name)], option)
    hint = suggestion(name, schema.names)
    if str(name) in schema.header:
        hint = " It is the target, has another role or was left out."
    raise PlaintreeError(f"{option} names {quoted(name)}, which is not an input column.{hint}")
