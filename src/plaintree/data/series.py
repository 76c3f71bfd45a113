"""Typed columns as a reader hands them over, before any is chosen as the target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from plaintree.arrays import Array, Ints, Mask
from plaintree.data.schema import Level, Quantity


@dataclass(frozen=True)
class Numbers:
    """Numbers of any real dtype, or dates and times in the units that `Column` states.

    A blank is NaN; whole numbers, which have no NaN, mark their blanks in `blank`.
    """

    values: Array
    kind: Quantity = "number"
    blank: Mask | None = None
    complete: bool = False  # Known to have no NaN and to be exact as floats: no need to look.
    settled: bool = False  # Read by a model's column already, so its markers and unit are applied.


@dataclass(frozen=True)
class Labels:
    """Indices into distinct `levels`, of any signed dtype, with -1 for a blank.

    Levels that are not `declared` may come in any order, and some may not occur.
    """

    codes: Ints
    levels: Sequence[Level]
    declared: bool = False
    ordered: bool = False


Series: TypeAlias = Numbers | Labels


@dataclass(frozen=True)
class Named:
    """A target that is given apart from the table, and has been read already."""

    name: object
    series: Series


def count_rows(series: Series) -> int:
    return len(series.codes if isinstance(series, Labels) else series.values)
