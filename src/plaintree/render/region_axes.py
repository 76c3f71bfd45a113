"""One axis of a chart of decision regions: a column, parted wherever the tree cuts it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator

from plaintree.arrays import Array, Floats, Mask
from plaintree.data.schema import BLANK, MOMENTS, TEMPORAL, Column
from plaintree.errors import PlaintreeError
from plaintree.render.chart import fitted
from plaintree.tree.conditions import format_cut, format_level
from plaintree.tree.model import Model

_MOST_LEVELS = 25
_JITTER = 0.3  # Rows of one level spread this far to each side of it.
_PADDING = 0.04
_LEVEL_CHARACTERS = 80  # Names that together are longer are slanted.
_SECOND, _DAY = 1e6, 86_400e6  # In microseconds.


@dataclass(frozen=True)
class RegionAxis:
    """`edges` bound the cells. `samples` has an encoded value in each: for levels, their codes."""

    column: Column
    edges: Floats
    samples: Array

    def holds(self, values: Array) -> Mask:
        return np.isin(values, self.samples) if self.column.has_levels else np.isfinite(values)

    def places(self, values: Array, chance: np.random.Generator) -> Floats:
        places: Floats = values.astype(np.float64)
        if self.column.has_levels:
            places = np.searchsorted(self.samples, values).astype(np.float64)
        if _is_stepped(self.column):
            places += chance.uniform(-_JITTER, _JITTER, len(values))
        return places

    def label(self, axis: Axis) -> None:
        column = self.column
        axis.set_label_text(fitted(column.name, 60))
        if _is_stepped(column):
            names = [fitted(value_text(column, each), 24) for each in self.samples.tolist()]
            is_crowded = len(names) * max(map(len, names)) > _LEVEL_CHARACTERS
            slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
            is_across = axis.axes is not None and axis is axis.axes.xaxis
            axis.set_ticks(self.edges[1:] - 0.5, names, **slant if is_crowded and is_across else {})
        elif column.kind in TEMPORAL:
            unit = self._tick_unit()
            low, high = self.edges[[0, -1]] / unit
            ticks = MaxNLocator(5, integer=True).tick_values(low, high)
            ticks = unit * ticks[(ticks >= low) & (ticks <= high)]
            axis.set_ticks(ticks, [value_text(column, tick) for tick in ticks.tolist()])
        else:
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:z.12g}"))

    def _tick_unit(self) -> float:
        """The largest of a day, an hour, a minute and a second that the axis holds a few of."""
        units = () if self.column.kind == "date" else (_DAY, 3600 * _SECOND, 60 * _SECOND, _SECOND)
        return next((unit for unit in units if np.ptp(self.edges) >= 3 * unit), 1.0)


def region_axis(model: Model, index: int, values: Array) -> RegionAxis:
    column = model.schema.columns[index]
    values = values[known(column, values)]
    if not len(values):
        raise PlaintreeError(f"The data has no known value of {column.name!r} to draw.")
    if column.has_levels:
        codes, counts = np.unique(values, return_counts=True)
        codes = np.sort(codes[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]])
        return RegionAxis(column, np.arange(-0.5, len(codes), dtype=np.float64), codes)
    if column.kind == "integer":  # Its values are ranks among the tree's own cuts.
        ranks = np.arange(len(column.levels) + 1.0)
        return RegionAxis(column, np.append(ranks, len(ranks)) - 0.5, ranks)
    low, high = float(values.min()), float(values.max())
    padding = _PADDING * (high - low or max(abs(high), 1))
    cuts = model.tests["cut"][model.tests["column"] == index]
    inner = np.unique(cuts[(cuts > low - padding) & (cuts < high + padding)])
    edges = np.concatenate([[low - padding], inner, [high + padding]])
    return RegionAxis(column, edges, (edges[1:] + edges[:-1]) / 2)


def known(column: Column, values: Array) -> Mask:
    is_known: Mask = values >= 0 if column.has_levels else np.isfinite(values)
    return is_known


def typical(column: Column, values: Array) -> float:
    """The commonest level or the median, encoded; a blank if there is no other value."""
    values = values[known(column, values)]
    if not len(values):
        return BLANK if column.has_levels else np.nan
    if column.has_levels:
        return int(np.bincount(values).argmax())
    return float(np.percentile(values, 50, method="lower"))


def value_text(column: Column, value: float) -> str:
    """An encoded value that is known, as a person writes it."""
    if column.has_levels:
        return format_level(column.levels[int(value)])
    if column.kind == "integer":
        if value < len(column.levels):
            return f"≤ {column.levels[int(value)]}"
        return f"> {column.levels[-1]}" if column.levels else "–"
    if column.kind == "number":
        return f"{value:z.6g}" if abs(value) < 1e6 else f"{value:.0f}"
    text = format_cut(column, value)
    return text.removesuffix(" 00:00:00") if column.kind in MOMENTS else text


def _is_stepped(column: Column) -> bool:
    return column.has_levels or column.kind == "integer"
