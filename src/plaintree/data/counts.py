"""A table of counts stands for its repeated rows, and is loaded as just those.

So every learner, fold and score is exactly that of the long table.
"""

from collections.abc import Mapping
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.data.copies import first_equal_rows
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_ROWS_IN_MEMORY

_MOST_CELLS = 400_000_000  # Of the repeated rows: up to 3.2 GB, before any tree is grown.
_MOST_COMBINATIONS = 100_000  # A longer table is not searched for the signs of one of counts.
_FULL_SHARE = 0.6  # Of the possible combinations.
_TELLING_PAIRS = 5  # Chance would leave out so many pairs of equal rows less than 1 time in 100.


def kept_rows(
    keep: Mask | None, counts: Floats | None, n_columns: int
) -> tuple[Ints | None, Ints | None]:
    """The position in the user's data of each row to load (None: each once), and `dropped`."""
    if counts is None:
        return (None, None) if keep is None else (np.flatnonzero(keep), np.flatnonzero(~keep))
    if counts.sum() > _most_rows(n_columns):
        raise PlaintreeError(
            f"counts add up to {counts.sum():,.0f} rows; with {n_columns:,} columns the limit is "
            f"{_most_rows(n_columns):,}. Divide them by a common factor and round them."
        )
    rows = np.repeat(np.arange(len(counts), dtype=np.int32), counts.astype(np.int64))
    dropped = None
    if keep is not None:
        rows, dropped = rows[keep[rows]], np.flatnonzero(~keep[rows])
    if not len(rows):
        raise PlaintreeError("All counts are zero in the rows that have a target.")
    return rows, dropped


def could_be_counts(weights: Floats | None) -> bool:
    return weights is not None and not np.modf(weights)[0].any() and bool(weights.max() > 1)


def weights_are_counts(table: Table) -> bool:
    if table.weights is None or not could_be_counts(table.weights):
        return False
    return bool(table.weights.sum() <= _most_rows(len(table.columns) + 1)) and _is_tallied(table)


def repeated_if_counts(table: Table) -> Table | None:
    """The repeated rows of a table that is already encoded, if its weights are counts."""
    if not weights_are_counts(table):
        return None
    rows, _ = kept_rows(None, table.weights, len(table.columns) + 1)
    assert rows is not None
    return replace(table, weights=None).take(rows)


def roles_as_taken(given: Mapping[str, Any], table: Table) -> dict[str, Any]:
    """The options that loaded `table`. Weights that were counts are so in further data too."""
    if table.repeats is None or "counts" in given:
        return dict(given)
    return {"counts" if name == "weights" else name: value for name, value in given.items()}


def _is_tallied(table: Table) -> bool:
    """Whether the rows look tallied: no combination stands twice, though chance would repeat some.

    Rows that were sampled and then weighted, as in a survey, repeat or are sparse. A truth table
    has each combination once too, but never the same inputs with two answers.
    """
    n_rows, columns = table.n_rows, [*table.columns, table.target]
    if n_rows > _MOST_COMBINATIONS:
        return False
    every = np.arange(n_rows)
    if (first_equal_rows(table.columns, every) == every).all():
        return False
    if (first_equal_rows(columns, every) != every).any():
        return False
    shares = [np.unique(column, return_counts=True)[1] / n_rows for column in columns]
    chance_pairs = n_rows * (n_rows - 1) / 2 * prod(float(each @ each) for each in shares)
    return chance_pairs >= _TELLING_PAIRS or n_rows / prod(map(len, shares)) >= _FULL_SHARE


def taken_as_counts(name: str, n_rows: int) -> str:
    return (
        f"Took {name} as counts of {n_rows:,} rows: they are whole numbers, and each "
        "combination of values stands once."
    )


def taken_as_weights(name: str) -> str:
    return f"Took {name} as weights, which add no evidence. If they count rows, use counts."


def _most_rows(n_columns: int) -> int:
    return min(MAX_ROWS_IN_MEMORY, _MOST_CELLS // n_columns)
