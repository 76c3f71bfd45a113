"""A column of cells that have no type yet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from plaintree.arrays import Ints
from plaintree.data.series import Numbers

Cell: TypeAlias = str | int | float  # A spreadsheet's cell may be a number already.


@dataclass(frozen=True)
class Texts:
    """Cells as indices into their distinct values, which are all that the rules need to see."""

    codes: Ints
    values: Sequence[Cell]

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> "Texts":
        seen: dict[Cell, int] = {}
        codes = [seen.setdefault(cell, len(seen)) for cell in cells]
        return cls(np.array(codes, np.int32), list(seen))

    def counts(self) -> list[int]:
        counts: list[int] = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return counts


# A worksheet's numbers, and those of `fast_columns`, come as numbers already.
Cells: TypeAlias = Texts | Numbers
