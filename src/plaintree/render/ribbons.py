"""The ribbons that carry rows from a node to its children. `page/layout.js` repeats the curve."""

from typing import NamedTuple

import numpy as np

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
        self._per_row = (64.0 if cards.sideways else 104.0) / float(cards.totals[0])

    def breadth(self, node: int) -> float:
        return max(float(self._cards.totals[node]) * self._per_row, _THINNEST)

    def stripes(self, node: int) -> list[tuple[str, float]]:
        """The colour and breadth of each stripe; none, where no row came."""
        cards, total = self._cards, float(self._cards.totals[node])
        if not total:
            return []
        breadth = self.breadth(node)
        if not cards.classes:
            return [(palette.tint(cards.colour(node), _STRENGTH), breadth)]
        counts = cards.model.rows[node]
        return [
            (self._tints[index], breadth * float(counts[index]) / total)
            for index in np.flatnonzero(counts).tolist()
        ]

    def draw(self, node: int, course: Course) -> list[Curve]:
        stripes = self.stripes(node)
        if not stripes:
            return [self.centre_line(node, course, palette.RULE, 1.2)._replace(dashed=True)]
        curves = []
        offset = 0.0
        for colour, breadth in stripes:
            back = _side(course, offset + breadth)[::-1]
            points = self._flattened(_side(course, offset) + back)
            # The outline hides the seams, and keeps a thin ribbon in sight where it runs flat.
            curves.append(Curve("MLCLLLCL", points, colour, colour, 0.4))
            offset += breadth
        return curves

    def centre_line(self, node: int, course: Course, colour: str, width: float) -> Curve:
        """A line down the middle of a ribbon."""
        points = self._flattened(_side(course, self.breadth(node) / 2))
        return Curve("MLCL", points, None, colour, width)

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
