"""The blocks that a lesson is made of. Their text is plain and unescaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from plaintree.explain.tabular import TextTable
from plaintree.teaching.formula import Math
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from plaintree.render.scene import Scene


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
    axis: str
    heights: Sequence[float]  # At evenly spaced shares, from 0 to 1.
    share: float
    height: float
    caption: str


@dataclass(frozen=True)
class DrawnTree:
    """The finished tree. Each writer draws it in its own way."""

    model: Model

    def scene(self) -> "Scene":
        from plaintree.render.compose import View, compose  # Text needs no font measured.
        from plaintree.render.fonts import Typesetter

        return compose(self.model, View(fits_slide=True), Typesetter())


@dataclass(frozen=True)
class Panel:
    """The working for one column."""

    title: str
    blocks: Sequence["Block"]
    chosen: bool = False


Block: TypeAlias = Heading | Paragraph | Equation | TextTable | Bars | Plot | DrawnTree | Panel
