"""What a picture is made of. Lengths are CSS pixels, and y grows downward."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from plaintree.render.palette import tint

DASHES = (3, 3)
_FADED_STRENGTH = 0.3
_FADED_INK = "#66707e"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str | None
    radius: float = 0
    stroke: str | None = None
    stroke_width: float = 1
    dashed: bool = False


class Text(NamedTuple):
    """One line, from its left end on the baseline. `width` is as measured."""

    x: float
    y: float
    text: str
    width: float
    size: float
    bold: bool
    colour: str


class Curve(NamedTuple):
    """A path. `steps` has a letter for each move (M), line (L) and cubic curve (C), in SVG's sense.

    `points` holds x and y in turn: one point for a move or a line, three for a curve.
    """

    steps: str
    points: Sequence[float]
    fill: str | None
    stroke: str | None
    stroke_width: float
    dashed: bool = False


Shape: TypeAlias = Box | Text | Curve


class Part(NamedTuple):
    """Shapes that move together, measured from their top left corner."""

    width: float
    height: float
    shapes: Sequence[Shape]
    description: str = ""

    def moved(self, x: float, y: float) -> list[Shape]:
        """The shapes as they lie in another part, with this one's corner at (x, y)."""
        return [
            shape._replace(points=[at + (x, y)[i % 2] for i, at in enumerate(shape.points)])
            if isinstance(shape, Curve)
            else shape._replace(x=shape.x + x, y=shape.y + y)
            for shape in self.shapes
        ]


class Placed(NamedTuple):
    """A part in its place. `role` is ribbon, condition, question, leaf, fold, title or legend."""

    role: str
    x: float
    y: float
    part: Part
    node: int | None = None
    faded: bool = False

    def shapes(self) -> Sequence[Shape]:
        return list(map(_faded, self.part.shapes)) if self.faded else self.part.shapes


@dataclass(frozen=True)
class Scene:
    """Parts from back to front, and the font families that measured their text."""

    width: float
    height: float
    parts: Sequence[Placed]
    families: Sequence[str]
    description: str
    sideways: bool


def _faded(shape: Shape) -> Shape:
    """A shape that is off the highlighted path: pale, but still legible."""
    if isinstance(shape, Text):
        return shape._replace(colour=_FADED_INK)
    stroke = shape.stroke and tint(shape.stroke, _FADED_STRENGTH)
    return shape._replace(fill=shape.fill and tint(shape.fill, _FADED_STRENGTH), stroke=stroke)
