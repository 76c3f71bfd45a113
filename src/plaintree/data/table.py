"""The encoded table that learners read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.schema import Level, Schema


@dataclass(frozen=True)
class Table:
    """Training rows, encoded as `Column` describes.

    `columns` holds one 1-D array for each column of the schema. They may be strided or
    read-only views of the user's data, of any real dtype (signed, for codes): never write to them.
    `target` holds indices into `schema.classes`, or finite float64 values.
    `weights` are positive and finite; None means that every row weighs 1.
    Rows with one number in `groups` stay on one side of any split into folds. Rows with one
    number in `copies` are one observation, and are in one group. None: each row stands alone.
    """

    schema: Schema
    columns: tuple[Array, ...]
    target: Array
    weights: Floats | None = None
    notes: tuple[str, ...] = ()
    dropped: Ints | None = None  # Where the rows that were left out stood in the user's data.
    groups: Ints | None = None
    copies: Ints | None = None
    # For a table of counts, the row of it that each repeats. `dropped` is then of the repeats.
    repeats: Ints | None = None
    # For the rows of one node: how much of each is there, where missing values were shared above.
    fractions: Floats | None = None

    @property
    def data_rows(self) -> Ints:
        """Each row's position in the user's data, for a table as it was loaded."""
        if self.repeats is not None:
            return self.repeats
        if self.dropped is None:
            return np.arange(self.n_rows)
        return np.delete(np.arange(self.n_rows + len(self.dropped)), self.dropped)

    @property
    def n_rows(self) -> int:
        return len(self.target)

    def select(self, columns: Sequence[int]) -> "Table":
        schema = replace(self.schema, columns=tuple(self.schema.columns[each] for each in columns))
        return replace(self, schema=schema, columns=tuple(self.columns[each] for each in columns))

    def take(self, rows: Ints) -> "Table":
        return replace(
            self,
            columns=tuple(column[rows] for column in self.columns),
            target=self.target[rows],
            weights=None if self.weights is None else self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            copies=None if self.copies is None else self.copies[rows],
            repeats=None if self.repeats is None else self.repeats[rows],
            fractions=None if self.fractions is None else self.fractions[rows],
        )


def first_rows(keys: Array) -> tuple[Ints, Ints]:
    """The first row with each key, rising; and for each row, the place of its key among those."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[places]


def label_array(classes: Sequence[Level]) -> Array:
    """Labels in a dtype that gives each one back as it was."""
    if set(map(type, classes)) in ({bool}, {int}, {float}):
        typed = np.array(classes)
        if typed.dtype.kind != "f" or isinstance(classes[0], float):
            return typed
    return np.array(classes, object)
