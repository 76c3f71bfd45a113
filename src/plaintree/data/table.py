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
    """

    schema: Schema
    columns: tuple[Array, ...]
    target: Array
    weights: Floats | None = None
    notes: tuple[str, ...] = ()
    dropped: Ints | None = None  # Where the rows that were left out stood in the user's data.

    @property
    def n_rows(self) -> int:
        return len(self.target)

    def take(self, rows: Ints) -> "Table":
        return replace(
            self,
            columns=tuple(column[rows] for column in self.columns),
            target=self.target[rows],
            weights=None if self.weights is None else self.weights[rows],
        )


def label_array(classes: Sequence[Level]) -> Array:
    """Labels in a dtype that gives each one back as it was."""
    if set(map(type, classes)) in ({bool}, {int}, {float}):
        typed = np.array(classes)
        if typed.dtype.kind != "f" or isinstance(classes[0], float):
            return typed
    return np.array(classes, object)
