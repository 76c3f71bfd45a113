"""Small charts of a split's column, among the given rows that reach it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.schema import MOMENTS, Column
from plaintree.data.table import Table
from plaintree.explain.tabular import visible
from plaintree.render.cards import Cards
from plaintree.render.fonts import Typesetter
from plaintree.render.labels import rounded_range
from plaintree.render.palette import INK, MUTED, RULE
from plaintree.render.scene import Box, Curve, Part, Shape, Text
from plaintree.render.style import SMALL_LINE, SMALL_SIZE
from plaintree.text import to_figures
from plaintree.tree.conditions import format_cut, format_level

_WIDTH, _HEIGHT = 140.0, 40.0
_OVERHANG = 6.0  # How far a label may reach past the axis.
_DOT = 3.0
_BINS = 20
_FEW_VALUES = 10
_FINEST_GRID = 20  # Points to a bin.
_MOST_DOTS = 150
_TAIL = 1  # The percent at each end that is drawn in the outermost bin, lest it squash the rest.


@dataclass(frozen=True)
class RoutedRows:
    """Rows, and the node where each ends."""

    table: Table
    ends: Ints


class _Axis(NamedTuple):
    """Places from 0 to 1: of each value, of the borders between branches, and of labels."""

    places: Floats
    n_bins: int
    cuts: list[float]
    labels: list[tuple[float, str]]


class SplitCharts:
    """For each question, a chart of its column among the given rows that reach it."""

    def __init__(self, cards: Cards, given_rows: RoutedRows) -> None:
        self._cards, self._table, model = cards, given_rows.table, cards.model
        # In reading order, the rows that end at or below a node are one run.
        self._rank = np.empty(model.n_nodes, np.int64)
        self._rank[list(model.walk())] = np.arange(model.n_nodes)
        self._last = self._rank.copy()
        for nodes in reversed(model.nodes_by_depth[1:]):
            np.maximum.at(self._last, model.parent[nodes], self._last[nodes].copy())
        self._order = np.argsort(self._rank[given_rows.ends], kind="stable")
        self._ranks = self._rank[given_rows.ends][self._order]

    def chart(self, node: int) -> Part | None:
        """None where no row with a known value comes."""
        cards, model, table = self._cards, self._cards.model, self._table
        start, stop = np.searchsorted(self._ranks, [self._rank[node], self._last[node] + 1])
        rows, test = self._order[start:stop], model.split_at(node)
        values = table.columns[test.index][rows].astype(np.float64)
        is_known = values >= 0 if test.column.has_levels else np.isfinite(values)
        if cards.classes:  # A class that training never saw has no colour.
            is_known &= table.target[rows] < len(cards.classes)
        if not is_known.any():
            return None
        values, target = values[is_known], table.target[rows][is_known]
        if test.branches is None:
            cut = float(model.tests["cut"][model.first_test[node]])
            axis = _along_numbers(test.column, values, cut, test.strict)
        else:
            axis = _along_levels(test.column, values.astype(np.int64), test.branches)
        if cards.classes:
            shapes = _stacked_bars(axis, target, cards.colours)
        else:
            shapes = _dots(axis, target, self._target_range, cards)
        shapes.append(Box(0, _HEIGHT, _WIDTH, 1, RULE))
        for at in axis.cuts:
            line = [at * _WIDTH, 0, at * _WIDTH, _HEIGHT + 1]
            shapes.append(Curve("ML", line, None, INK if len(axis.cuts) == 1 else RULE, 1, True))
        labels = _labels(axis, cards.typesetter)
        chart = Part(_WIDTH, _HEIGHT + 2 + SMALL_LINE * bool(labels), [*shapes, *labels])
        return chart if cards.classes else self._with_target_scale(chart)

    @cached_property
    def _target_range(self) -> tuple[float, float]:
        target = self._table.target
        return rounded_range(*np.percentile(target, [_TAIL, 100 - _TAIL], method="nearest"))

    def _with_target_scale(self, chart: Part) -> Part:
        setter = self._cards.typesetter
        low, high = (to_figures(end, 12) for end in self._target_range)
        margin = max(setter.width(text, SMALL_SIZE) for text in (low, high)) + _OVERHANG
        shapes = [
            Box(margin - 3, 0, 1, _HEIGHT + 1, RULE),
            setter.line(high, margin - _OVERHANG, 5, SMALL_SIZE, MUTED, align=1),
            setter.line(low, margin - _OVERHANG, _HEIGHT - 4, SMALL_SIZE, MUTED, align=1),
            *chart.moved(margin, 0),
        ]
        return Part(chart.width + margin, chart.height, shapes)


def _along_numbers(column: Column, values: Floats, cut: float, strict: bool) -> _Axis:
    distinct, ranks = np.unique(values, return_inverse=True)
    if len(distinct) <= _FEW_VALUES and column.kind == "number":
        is_high = distinct >= cut if strict else distinct > cut
        return _side_by_side(ranks, is_high, list(map(_tick, distinct.tolist())))
    low, high = np.percentile(values, [_TAIL, 100 - _TAIL], method="nearest").tolist()
    is_cut = bool(np.isfinite(cut))
    # An edge of a bin lies on the cut, so that no bar mixes the two branches.
    edge = cut if is_cut else low
    start, end = min(low, edge), max(high, edge)
    step = (end - start) / _BINS or 1.0
    # Rounded values lie on a grid: give every bin as many of its points, or the bars would ripple.
    grid = float(np.diff(distinct).min(initial=np.inf))
    if step / _FINEST_GRID < grid < np.inf:
        step = grid * float(np.ceil(step / grid))
    below = int((edge - start) / step) + 1
    n_bins = below + int((end - edge) / step) + 1
    places = (below + (values - edge) / step + (1e-6 if strict else -1e-6)) / n_bins
    labels = []
    # An integer column is encoded by rank, and the ends are labelled only where rows lie.
    if column.kind != "integer" and low <= edge <= high:
        labels = [(0.0, _end_text(column, low)), (1.0, _end_text(column, high))]
    return _Axis(np.clip(places, 0, 1), n_bins, [below / n_bins] if is_cut else [], labels)


def _end_text(column: Column, value: float) -> str:
    text = _tick(value) if column.kind == "number" else format_cut(column, value)
    return text[: len("YYYY-MM-DD")] if column.kind in MOMENTS else text


def _along_levels(column: Column, codes: Ints, branches: Ints) -> _Axis:
    """Levels stand side by side in the order of their branches, then those that have none."""
    present = np.unique(codes)
    present = present[np.lexsort((branches[present], branches[present] < 0))]
    ranks = np.zeros(len(branches), np.int64)
    ranks[present] = np.arange(len(present))
    names = [format_level(column.levels[code]) for code in present.tolist()]
    return _side_by_side(ranks[codes], branches[present], names)


def _side_by_side(ranks: Ints, branches: Array, names: list[str]) -> _Axis:
    """A bar for each distinct value. `ranks` says which one each row has."""
    count = len(names)
    places = (ranks + 0.5) / count
    cuts = ((np.flatnonzero(np.diff(branches)) + 1) / count).tolist()
    labels = [((rank + 0.5) / count, name) for rank, name in enumerate(names[: 2 * _BINS])]
    return _Axis(places, min(count, 2 * _BINS), cuts if len(cuts) < _BINS else [], labels)


def _labels(axis: _Axis, setter: Typesetter) -> list[Text]:
    """The labels under an axis, or none if they do not all fit."""
    lines = []
    for place, text in axis.labels:
        align = place if place in (0, 1) else 0.5
        middle = _HEIGHT + 2 + SMALL_LINE / 2
        lines.append(
            setter.line(visible(text), place * _WIDTH, middle, SMALL_SIZE, MUTED, align=align)
        )
    ends = [-_OVERHANG, *(line.x + line.width + 2 for line in lines)]
    starts = [*(line.x for line in lines), _WIDTH + _OVERHANG]
    return lines if all(end <= start for end, start in zip(ends, starts, strict=True)) else []


def _stacked_bars(axis: _Axis, target: Ints, colours: list[str]) -> list[Shape]:
    bins = np.minimum(axis.places * axis.n_bins, axis.n_bins - 1).astype(np.int64)
    counts = np.zeros((axis.n_bins, len(colours)))
    np.add.at(counts, (bins, target), 1)
    heights = counts * (_HEIGHT / counts.sum(axis=1).max())
    tops = _HEIGHT - heights.cumsum(axis=1)
    step = _WIDTH / axis.n_bins
    width = min(step * 0.82, 24)
    return [
        Box((at + 0.5) * step - width / 2, tops[at, each], width, heights[at, each], colours[each])
        for at, each in np.argwhere(counts).tolist()
    ]


def _dots(axis: _Axis, target: Floats, limits: tuple[float, float], cards: Cards) -> list[Shape]:
    """The target against the column, for rows taken evenly from the column's order."""
    low, high = limits
    chosen = np.argsort(axis.places, kind="stable")[:: -(-len(target) // _MOST_DOTS)]
    dots: list[Shape] = []
    for place, value in zip(axis.places[chosen].tolist(), target[chosen].tolist(), strict=True):
        top = (_HEIGHT - _DOT) * min(max((high - value) / (high - low), 0), 1)
        colour = cards.shading.colour_of_number(value)
        dots.append(Box(place * _WIDTH - _DOT / 2, top, _DOT, _DOT, colour, _DOT / 2))
    return dots


def _tick(value: float) -> str:
    """Without separators, since the value may be a year."""
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.5g}"
