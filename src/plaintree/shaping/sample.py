"""The rows that reach one node."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.table import Table


@dataclass(frozen=True)
class Sample:
    table: Table  # Its weights include those of the classes.
    rows: Ints | None = None  # Rising; None for the whole table.
    fractions: Floats | None = None  # Of each row, where blanks were shared above the node.

    @property
    def size(self) -> int:
        return self.table.n_rows if self.rows is None else len(self.rows)

    @cached_property
    def target(self) -> Array:
        return self.own(self.table.target)

    @cached_property
    def weights(self) -> Floats | None:
        """Each row's weight in this node; None if all weigh 1."""
        if self.table.weights is None:
            return self.fractions
        weights = self.own(self.table.weights)
        return weights if self.fractions is None else weights * self.fractions

    def own(self, column: Array) -> Array:
        return column if self.rows is None else column[self.rows]

    def columns(self, wanted: Iterable[int]) -> dict[int, Array]:
        return {index: self.own(self.table.columns[index]) for index in wanted}

    def apart(self) -> "Sample":
        """The same rows, as the whole of a table of their own."""
        if self.rows is None:
            return self
        return Sample(replace(self.table.take(self.rows), dropped=None), None, self.fractions)

    def part(self, positions: Ints, fractions: Floats | None) -> "Sample":
        whole = fractions is None or bool(np.all(fractions == 1))
        rows = positions if self.rows is None else self.rows[positions]
        return Sample(self.table, rows, None if whole else fractions)
