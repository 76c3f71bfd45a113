"""The chart of one column at a node, and the places in it where a cut can go.

Rows stand side by side in the column's order, so a bar is as wide as its rows are many, and a
cut stands at the share of the rows that it sends left. Blanks have a bar of their own.
"""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.data.schema import TEMPORAL, Column
from plaintree.data.table import Table
from plaintree.editor.node_figures import NodeFigures
from plaintree.evaluation.metrics import ratios
from plaintree.explain.tabular import visible
from plaintree.learn.thresholds import midpoints, round_cuts, time_cuts
from plaintree.render import palette
from plaintree.render.shading import Shading
from plaintree.text import counted
from plaintree.tree.conditions import format_cut, format_level

_BARS, _MOST_LEVEL_BARS, _STOPS = 16, 60, 200
_BLANK_WIDTHS, _BLANK_GAP = (0.06, 0.7), 0.02
_ROOM_FOR_BLANKS_TICK = 0.08
_MOST_STACKED = 12
_LONGEST_TICK = 14


class ColumnChart:
    """`rows` are those of `table` at the node, or a sample of them.

    If `strict`, a value that equals a cut goes right.
    """

    def __init__(
        self, figures: NodeFigures, node: int, table: Table, index: int, rows: Ints, strict: bool
    ) -> None:
        self._figures, self._node, self._model = figures, node, figures.model
        self.column: Column = table.schema.columns[index]
        self._strict = strict and not self.column.has_levels and self.column.kind != "integer"
        self._target = table.target[rows]
        # The rates of classes are of true counts, as everywhere else on the page.
        is_weighted = table.weights is not None and not table.schema.classes
        self._weights = table.weights[rows] if table.weights is not None and is_weighted else None
        values = table.columns[index][rows].astype(np.float64)
        self.codes = np.empty(0, np.int64)  # The levels that occur, from left to right.
        self._keys = self._level_places(values) if self.column.has_levels else values
        self._known = np.sort(self._keys[~np.isnan(self._keys)])
        blanks = 1 - len(self._known) / max(len(rows), 1)
        self._width = 1 - (float(np.clip(blanks, *_BLANK_WIDTHS)) + _BLANK_GAP if blanks else 0)

    @property
    def figure_name(self) -> str:
        return f"% {self._subject}" if self._model.schema.classes else self._figures.name.title()

    def place(self, cut: float) -> float:
        """Where a cut stands. For levels, it is the place of the last one that goes left."""
        count = np.searchsorted(self._known, cut, "left" if self._strict else "right")
        return self._width * int(count) / max(len(self._known), 1)

    def borders(self, branches: list[int]) -> list[float]:
        """From a branch for each of `codes`, the places where neighbours take different ones."""
        changes = np.flatnonzero(np.diff(branches))
        return list(map(self.place, changes.tolist())) if len(changes) < _MOST_LEVEL_BARS else []

    def stops(self) -> list[dict[str, Any]]:
        """Where a drag may rest: after each level, or at round cuts spread among the rows."""
        cuts = np.arange(len(self.codes) - 1.0) if self.column.has_levels else self._cuts(_STOPS)
        return [{"place": self.place(cut), "text": self._text(cut)} for cut in cuts.tolist()]

    def levels(self) -> list[dict[str, Any]]:
        known = ~np.isnan(self._keys)
        places = np.where(known, self._keys, len(self.codes)).astype(np.int64)
        counts, figures = self._summed(places, len(self.codes) + 1)
        return [
            {"rows": n, "cells": [self._name(place), f"{n:,}", self._figures.text(figures[place])]}
            for place, n in enumerate(counts[:-1].tolist())
        ]

    def drawing(self, is_labelled: bool = True) -> dict[str, Any]:
        """What page/chart.js draws. Places are shares of its width."""
        edges = self._edges
        bars = np.searchsorted(edges, self._keys, "right" if self._strict else "left")
        bars[np.isnan(self._keys)] = len(edges) + 1
        counts, figures = self._summed(bars, len(edges) + 2)
        places = [0.0, *map(self.place, edges.tolist()), self._width]
        spans = [*pairwise(places), (self._width + _BLANK_GAP, 1.0)]
        parts, axis = self._stacks(bars, counts) if self._is_stacked else self._heights(figures)
        drawn: dict[int, dict[str, Any]] = {
            bar: {"start": spans[bar][0], "end": spans[bar][1], "parts": parts[bar]}
            for bar in np.flatnonzero(counts).tolist()
        }
        if is_labelled:
            names = [*self._bar_names(), "missing"]
            axis["ticks"] = self._ticks(spans, names, bool(counts[-1]))
            for bar, entry in drawn.items():
                figure = f"{self._figures.text(figures[bar])} {self._subject}"
                entry["title"] = f"{names[bar]}: {counted(counts[bar], 'row')}, {figure}"
        return {"bars": list(drawn.values()), **axis}

    def _ticks(
        self, spans: list[tuple[float, float]], names: list[str], has_blanks: bool
    ) -> list[tuple[float, str]]:
        """Under the middle of each bar if it holds one value, or else between the bars."""
        *ticks, blanks = ((sum(span) / 2, name) for span, name in zip(spans, names, strict=True))
        if not self._has_bar_for_each:
            ticks = [(self.place(edge), self._text(edge)) for edge in self._edges.tolist()]
        if has_blanks:
            end = blanks[0] - _ROOM_FOR_BLANKS_TICK
            ticks = [*(tick for tick in ticks if tick[0] < end), blanks]
        return [(place, _clipped(text)) for place, text in ticks]

    @property
    def _is_stacked(self) -> bool:
        return bool(self._model.schema.classes) and self._model.positive_class is None

    @property
    def _subject(self) -> str:
        if not self._model.schema.classes:
            return "on average"
        return visible(format_level(self._model.schema.classes[self._figures.labels[self._node]]))

    @cached_property
    def _distinct(self) -> Floats:
        known = self._known
        distinct: Floats = known[np.append(True, known[1:] != known[:-1])] if len(known) else known
        return distinct

    @property
    def _has_bar_for_each(self) -> bool:
        return len(self._distinct) <= (_MOST_LEVEL_BARS if self.column.has_levels else _BARS)

    @cached_property
    def _edges(self) -> Floats:
        """The cuts between the bars."""
        return self._cuts(len(self._distinct) if self._has_bar_for_each else _BARS)

    def _cuts(self, count: int) -> Floats:
        """Up to so many round cuts, with about as many rows between each and the next."""
        marks = self._distinct if len(self._distinct) <= count else self._marks(count)
        below, above = marks[:-1], marks[1:]
        if self.column.kind in TEMPORAL:
            return time_cuts(below, above, self._strict, self.column.kind == "date")
        if self.column.kind != "number":
            return below
        cuts = round_cuts(below, above)
        return (
            np.where(cuts == below, midpoints(below, above, True), cuts) if self._strict else cuts
        )

    def _marks(self, count: int) -> Floats:
        """Evenly spaced quantiles. A value that fills several is fenced in by its neighbours."""
        ranks = ((np.arange(count) + 0.5) * len(self._known) / count).astype(np.int64)
        values, repeats = np.unique(self._known[ranks], return_counts=True)
        common = np.searchsorted(self._distinct, values[repeats > 1])
        neighbours = self._distinct.take(np.concatenate([common - 1, common + 1]), mode="clip")
        return np.union1d(values, neighbours)

    def _bar_names(self) -> list[str]:
        if self._has_bar_for_each:
            return [self._text(key) for key in self._distinct.tolist()] or [""]
        ends = [self._text(edge) for edge in self._edges.tolist()]
        return [*(f"up to {end}" for end in ends), f"after {ends[-1]}"]

    def _text(self, key: float) -> str:
        column = self.column
        if column.has_levels:
            return self._name(int(key))
        if column.kind == "integer":
            return str(column.levels[min(int(key), len(column.levels) - 1)])
        return format_cut(column, key)

    def _name(self, place: int) -> str:
        return visible(format_level(self.column.levels[self.codes[place]]))

    def _level_places(self, codes: Floats) -> Floats:
        """Each row's level's place from the left: in their own order, or by their figures."""
        n_levels = len(self.column.levels)
        cells = np.where(codes >= 0, codes, n_levels).astype(np.int64)
        counts, figures = self._summed(cells, n_levels + 1)
        self.codes = np.flatnonzero(counts[:-1])
        if self.column.kind != "ordered":
            self.codes = self.codes[np.argsort(figures[self.codes], kind="stable")]
        places = np.full(n_levels + 1, np.nan)
        places[self.codes] = np.arange(len(self.codes))
        return places[cells]

    def _summed(self, cells: Ints, n_cells: int) -> tuple[Ints, Floats]:
        """Each cell's rows, and its rate or mean."""
        counts = np.bincount(cells, minlength=n_cells)
        weights = self._weights
        if self._model.schema.classes:
            amounts = self._target == self._figures.labels[self._node]
        else:
            amounts = self._target if weights is None else self._target * weights
        weight = counts if weights is None else np.bincount(cells, weights, n_cells)
        totals = np.bincount(cells, amounts, n_cells)
        return counts, ratios(totals.astype(np.float64), weight.astype(np.float64))

    def _heights(self, figures: Floats) -> tuple[list[list[Any]], dict[str, Any]]:
        """A bar rises from 0 to its rate, or goes from the node's mean to its own."""
        own, model = float(self._figures.figures[self._node]), self._model
        if model.schema.classes:
            base, what = 0.0, f"rate of {self._subject}"
            colour = Shading(model).class_colours[self._figures.labels[self._node]]
        else:
            base, colour = own, palette.ACCENT
            what = f"{self._figures.name} of {visible(model.schema.target)}"
        span = [float(extreme([base, own, *figures])) for extreme in (np.nanmin, np.nanmax)]
        parts = [[[*sorted((base, each)), colour]] for each in figures.tolist()]
        return parts, {
            "level": own,
            "span": span,
            "ends": list(map(self._figures.text, span)),
            "caption": f"Height is the {what}, and width is rows. Dashes: the whole node.",
        }

    def _stacks(self, bars: Ints, counts: Ints) -> tuple[list[list[Any]], dict[str, Any]]:
        """The shares of the node's commonest classes. The rest of a bar is left pale."""
        n_classes = len(self._model.schema.classes)
        shown = np.sort(np.argsort(-self._model.rows[self._node], kind="stable")[:_MOST_STACKED])
        cells = np.bincount(bars * n_classes + self._target, minlength=len(counts) * n_classes)
        shares = cells.reshape(-1, n_classes)[:, shown] / np.maximum(counts, 1)[:, None]
        tops = np.pad(shares.cumsum(axis=1), ((0, 0), (1, 0))).round(4).tolist()
        colours = [palette.class_colours(n_classes)[label] for label in shown.tolist()]
        parts = [
            [
                [*span, colour]
                for span, colour in zip(pairwise(top), colours, strict=True)
                if span[0] < span[1]
            ]
            for top in tops
        ]
        caption = "Height is each class's share, and width is rows."
        return parts, {"level": None, "span": [0, 1], "ends": ["0%", "100%"], "caption": caption}


def _clipped(text: str) -> str:
    is_long = len(text) > _LONGEST_TICK and not text[:1].isdigit()
    return text[: _LONGEST_TICK - 1] + "…" if is_long else text
