"""Small charts of a split's column, among the given rows that reach it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.data.table import Table
from plaintree.render.cards import Cards
from plaintree.render.palette import INK, MUTED, RULE
from plaintree.render.scene import Box, Curve, Part, Shape
from plaintree.tree.model import Model

_WIDTH, _HEIGHT = 120.0, 38.0
_BINS = 20
_MOST_DOTS = 150
_TAIL = 1  # The percent at each end that is drawn in the outermost bin, lest it squash the rest.


@dataclass(frozen=True)
class Sample:
    """Rows, and the node where each ends."""

    table: Table
    ends: Ints


def split_charts(cards: Cards, sample: Sample, shown: Mapping[int, range]) -> dict[int, Part]:
    """A chart for each question on show that some row with a known value reaches."""
    model, table = cards.model, sample.table
    charts = {}
    limits = float(table.target.min()), float(table.target.max())
    for node, rows in _rows_by_question(model, sample.ends, shown):
        test = model.split_at(node)
        values = table.columns[test.index][rows].astype(np.float64)
        is_known = values >= 0 if test.column.has_levels else np.isfinite(values)
        if cards.classes:
            is_known &= table.target[rows] >= 0  # A class that training never saw has no colour.
        if not is_known.any():
            continue
        values, target = values[is_known], table.target[rows][is_known]
        if test.branches is None:
            places, n_bins, cuts = _along_numbers(
                values, float(model.tests["cut"][model.first_test[node]])
            )
        else:
            places, n_bins, cuts = _along_levels(values.astype(np.int64), test.branches)
        if cards.classes:
            shapes = _stacked_bars(places, n_bins, target, cards.colours)
        else:
            shapes = _dots(places, target, limits, cards)
        shapes.append(Box(0, _HEIGHT, _WIDTH, 1, RULE))
        for cut in cuts:
            line = [cut * _WIDTH, 0, cut * _WIDTH, _HEIGHT + 3]
            shapes.append(Curve("ML", line, None, INK if len(cuts) == 1 else MUTED, 1, True))
        charts[node] = Part(_WIDTH, _HEIGHT + 2, shapes)
    return charts


def _rows_by_question(
    model: Model, ends: Ints, shown: Mapping[int, range]
) -> Iterator[tuple[int, Ints]]:
    # In reading order, the rows that end at or below a node are one run.
    rank = np.empty(model.n_nodes, np.int64)
    rank[list(model.walk())] = np.arange(model.n_nodes)
    last = rank.copy()
    for tier in reversed(model.tiers[1:]):
        np.maximum.at(last, model.parent[tier], last[tier].copy())
    order = np.argsort(rank[ends], kind="stable")
    ranks = rank[ends][order]
    for node in shown:
        if model.children(node):
            start, stop = np.searchsorted(ranks, [rank[node], last[node] + 1])
            yield node, order[start:stop]


def _along_numbers(values: Floats, cut: float) -> tuple[Floats, int, list[float]]:
    """Each value's place from 0 to 1, the number of bins, and the place of the cut."""
    low, high = (float(each) for each in np.percentile(values, [_TAIL, 100 - _TAIL]))
    if not np.isfinite(cut):
        return np.clip((values - low) / (high - low or 1), 0, 1), _BINS, []
    low, high = min(low, cut), max(high, cut)
    # An edge of a bin lies on the cut, so that no bar mixes the two branches.
    step = (high - low) / (_BINS - 1) or 1.0
    below = min(int((cut - low) / step) + 1, _BINS - 1)
    places = (below + (values - cut) / step) / _BINS
    return np.clip(places, 0, 1), _BINS, [below / _BINS]


def _along_levels(codes: Ints, branches: Ints) -> tuple[Floats, int, list[float]]:
    """The same for levels, which stand side by side in the order of their branches."""
    present = np.unique(codes)
    present = present[np.argsort(branches[present] % (len(branches) + 3), kind="stable")]
    slots = np.zeros(len(branches))
    slots[present] = (np.arange(len(present)) + 0.5) / len(present)
    changes = np.flatnonzero(np.diff(branches[present])) + 1
    cuts = (changes / len(present)).tolist() if len(changes) < _BINS else []
    return slots[codes], min(len(present), 2 * _BINS), cuts


def _stacked_bars(places: Floats, n_bins: int, target: Ints, colours: list[str]) -> list[Shape]:
    counts = np.zeros((n_bins, len(colours)))
    np.add.at(counts, (np.minimum(places * n_bins, n_bins - 1).astype(np.int64), target), 1)
    heights = counts * (_HEIGHT / counts.sum(axis=1).max())
    tops = _HEIGHT - heights.cumsum(axis=1)
    step = _WIDTH / n_bins
    width = min(step * 0.82, 26)
    return [
        Box((at + 0.5) * step - width / 2, tops[at, each], width, heights[at, each], colours[each])
        for at, each in np.argwhere(counts).tolist()
    ]


def _dots(places: Floats, target: Floats, limits: tuple[float, float], cards: Cards) -> list[Shape]:
    """The target against the column, for rows taken evenly from the column's order."""
    low, high = limits
    chosen = np.argsort(places, kind="stable")[:: -(-len(places) // _MOST_DOTS)]
    return [
        Box(
            place * _WIDTH - 1.3,
            (_HEIGHT - 3) * (1 - (value - low) / (high - low or 1)),
            2.6,
            2.6,
            cards.colour_of_number(value),
            1.3,
        )
        for place, value in zip(places[chosen].tolist(), target[chosen].tolist(), strict=True)
    ]
