"""The ribbons that carry rows from a node to its children. `page/layout.js` repeats the curve."""

from typing import NamedTuple

import numpy as np

from plaintree.arrays import Floats
from plaintree.render import palette
from plaintree.render.cards import Cards
from plaintree.render.scene import Curve

_STRENGTH = 0.55
_THINNEST = 1.6


class Course(NamedTuple):
    """Where a ribbon's first side lies across the tree at each end, then four places along it."""

    source: float
    target: float
    start: float
    bend: float
    straighten: float
    end: float


class Ribbons:
    """A ribbon is as broad as its rows are many, and has a stripe for each class."""

    def __init__(self, cards: Cards) -> None:
        self._cards = cards
        self._tints = [palette.tint(colour, _STRENGTH) for colour in cards.colours]
        widest = cards.style.widest_ribbon[cards.sideways]
        self._per_row = widest / (float(cards.model.rows[0].sum()) or 1)

    def breadth(self, node: int) -> float:
        return self._breadth(self._cards.model.rows[node])

    def stripes(self, node: int) -> list[tuple[str, float]]:
        """The colour and breadth of each stripe; none, where no row came."""
        cards = self._cards
        breadth, stripes = self.carrying(cards.model.rows[node])
        if stripes and not cards.classes:
            return [(palette.tint(cards.colour(node), _STRENGTH), breadth)]
        return stripes

    def carrying(self, counts: Floats) -> tuple[float, list[tuple[str, float]]]:
        """The breadth and the stripes of a ribbon with so many rows of each class."""
        breadth, total, tints = self._breadth(counts), counts.sum(), self._tints or [palette.RULE]
        present = np.flatnonzero(counts).tolist()
        return breadth, [(tints[each], float(breadth * counts[each] / total)) for each in present]

    def draw(self, breadth: float, stripes: list[tuple[str, float]], course: Course) -> list[Curve]:
        if not self._cards.model.has_counts:
            return [self.centre_line(breadth, course, palette.MUTED, _THINNEST)]
        if not stripes:
            return [self.centre_line(breadth, course, palette.RULE, 1.2)._replace(dashed=True)]
        curves = []
        offset = 0.0
        for colour, own in stripes:
            back = _side(course, offset + own)[::-1]
            points = self._flattened(_side(course, offset) + back)
            # The outline hides the seams, and keeps a thin ribbon in sight where it runs flat.
            curves.append(Curve("MLCLLLCL", points, colour, colour, 0.4))
            offset += own
        return curves

    def centre_line(self, breadth: float, course: Course, colour: str, width: float) -> Curve:
        """A line down the middle of a ribbon."""
        points = self._flattened(_side(course, breadth / 2))
        return Curve("MLCL", points, None, colour, width)

    def _breadth(self, counts: Floats) -> float:
        return max(float(counts.sum()) * self._per_row, _THINNEST)

    def _flattened(self, points: list[tuple[float, float]]) -> list[float]:
        step = -1 if self._cards.sideways else 1
        return [at for point in points for at in point[::step]]


def _side(course: Course, offset: float) -> list[tuple[float, float]]:
    source, target = course.source + offset, course.target + offset
    middle = (course.bend + course.straighten) / 2
    return [
        (source, course.start),
        (source, course.bend),
        (source, middle),
        (target, middle),
        (target, course.straighten),
        (target, course.end),
    ]
