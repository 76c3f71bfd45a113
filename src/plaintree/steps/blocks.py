"""The blocks that a lesson is made of. Their text is plain and unescaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from plaintree.explain.tabular import TextTable
from plaintree.steps.formula import Math


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_result: bool = False  # What a step comes to, which should catch the eye.


@dataclass(frozen=True)
class Equation:
    """`left = side = side`. Each side is a list of terms."""

    left: Math
    sides: Sequence[Sequence[Math]]


@dataclass(frozen=True)
class Bars:
    """A table with a bar for each row."""

    table: TextTable
    lengths: Sequence[float]
    chosen: int | None


@dataclass(frozen=True)
class Plot:
    """The impurity of two classes against the share of one, with a node marked on it."""

    measure: str
    label: str
    heights: Sequence[float]  # At evenly spaced shares, from 0 to 1.
    share: float
    height: float
    caption: str


@dataclass(frozen=True)
class Listing:
    text: str


@dataclass(frozen=True)
class Panel:
    """The working for one column."""

    title: str
    blocks: Sequence["Block"]
    chosen: bool = False


Block: TypeAlias = Heading | Paragraph | Equation | TextTable | Bars | Plot | Listing | Panel
