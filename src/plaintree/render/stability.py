"""The picture of a tree's stability: its columns, its splits, and how far predictions agree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plaintree.render.chart import Chart, as_percentages, fitted
from plaintree.render.palette import ACCENT, INK, MUTED, PAPER, mix
from plaintree.text import format_share

_INCHES_A_BAR, _INCHES_A_PANEL = 0.26, 0.75
_LIGHT = mix(PAPER, ACCENT, 0.45)


class Bar(NamedTuple):
    name: str
    share: float
    root_share: float = 0.0


def stability_chart(
    title: str,
    columns: Sequence[Bar],
    cuts: Sequence[Bar],
    agreements: Sequence[float],
    measure: str,
) -> Chart:
    """`measure` says what each of the `agreements` is."""
    panels = {
        "Trees that split on the column (dark: at the root)": columns,
        "Trees in which the split comes back": cuts,
    }
    panels = {heading: bars for heading, bars in panels.items() if bars}
    heights = [*(len(bars) for bars in panels.values()), 4]

    def draw(figure: Figure) -> None:
        figure.suptitle(fitted(title, 75, 2))
        *above, last = figure.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
        for axes, (heading, bars) in zip(above, panels.items(), strict=True):
            _draw_bars(axes, heading, bars)
        _draw_agreement(last, agreements, measure)

    height = 0.7 + _INCHES_A_BAR * sum(heights) + _INCHES_A_PANEL * len(heights)
    return Chart("stability", draw, (8, height))


def _draw_bars(axes: Axes, heading: str, bars: Sequence[Bar]) -> None:
    places = range(len(bars))
    drawn = axes.barh(places, [bar.share for bar in bars], 0.7, color=_LIGHT)
    axes.barh(places, [bar.root_share for bar in bars], 0.7, color=ACCENT)
    axes.bar_label(drawn, [format_share(bar.share, 0) for bar in bars], padding=3, color=MUTED)
    axes.set_yticks(places, [fitted(bar.name) for bar in bars], color=INK)
    axes.set(title=heading, xlim=(0, 1.09), ylim=(len(bars) - 0.4, -0.6))
    axes.grid(visible=False, axis="y")
    as_percentages(axes.xaxis)


def _draw_agreement(axes: Axes, agreements: Sequence[float], measure: str) -> None:
    lowest = min(np.floor(10 * min(agreements)) / 10, 0.8)
    axes.hist(agreements, np.linspace(lowest, 1, 41).tolist(), color=_LIGHT, edgecolor=PAPER)
    axes.axvline(mean := float(np.mean(agreements)), color=INK, linewidth=1)
    axes.set_title(f"Agreement with the tree of all the rows: {format_share(mean, 0)} on average")
    axes.set(xlabel=measure, ylabel="Resamples")
    axes.locator_params(axis="y", integer=True, nbins=3)
    as_percentages(axes.xaxis)
