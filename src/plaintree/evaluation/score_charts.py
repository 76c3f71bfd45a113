"""Draw scores: the ROC curve, calibration, and the score by the size of the tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from plaintree.arrays import Floats
from plaintree.evaluation import metrics
from plaintree.evaluation.metrics import AnswerGroups, Interval
from plaintree.evaluation.ranking import Ranking
from plaintree.render.chart import Chart, as_percentages, draw_diagonal, fitted
from plaintree.render.palette import ACCENT, INK, MUTED, class_colours

_MOST_CLASSES = 8  # The commonest are drawn.
_MOST_POINTS = 12
_PANEL_INCHES = 5.4


@dataclass(frozen=True)
class ProbabilityCharts:
    """Of the class of interest or, if there is none, of each class against the rest."""

    title: str
    names: Sequence[str]
    positive: int | None
    folds: Sequence[AnswerGroups]
    rows_per_weight: float  # Turns a weight into the rows that an interval rests on.

    def chart(self, subject: str, *panels: Callable[[Axes], None]) -> Chart:
        def draw(figure: Figure) -> None:
            figure.suptitle(fitted(self.title, 58 * len(panels), 3), x=0.01, ha="left", size=11)
            every = figure.subplots(1, len(panels), squeeze=False)[0]
            for panel, axes in zip(panels, every, strict=True):
                panel(axes)
                as_percentages(axes.xaxis, axes.yaxis)

        return Chart(subject, draw, (_PANEL_INCHES * len(panels), _PANEL_INCHES + 0.3))

    def draw_roc(self, axes: Axes) -> None:
        draw_diagonal(axes, "chance")
        for label, colour in self._drawn():
            rankings = metrics.rankings(self.folds, label)
            if not rankings[0].has_both:
                continue
            auc = np.mean([ranking.auc() for ranking in rankings])
            marker = "o" if len(rankings) == 1 and len(rankings[0].events) <= _MOST_POINTS else None
            name = f"{fitted(self.names[label], 24)}: AUC {auc:.3f}"
            axes.plot(*mean_roc(rankings), color=colour, marker=marker, ms=4, label=name)
        if self.positive is not None:
            self._mark_decision(axes, self.positive)
        axes.set_title("ROC curve" + ", the mean of the folds" * (len(self.folds) > 1))
        axes.set(xlabel="False alarms (1 − specificity)", ylabel="Sensitivity")
        _legend(axes, "lower right")

    def draw_calibration(self, axes: Axes) -> None:
        pooled, top = AnswerGroups.joined(self.folds), 0.01
        for label, colour in self._drawn():
            groups = pooled.ranking(label).binned(_MOST_POINTS)
            weight = groups.events + groups.others
            rates = groups.events / weight
            low, high = metrics.share_intervals(rates, weight * self.rows_per_weight)
            axes.vlines(groups.probabilities, low, high, colour, alpha=0.35, linewidth=3)
            name = f"{fitted(self.names[label], 24)}, with 95% interval"
            axes.plot(groups.probabilities, rates, "o", color=colour, label=name)
            top = max(top, groups.probabilities.max(), high.max())
        draw_diagonal(axes, "the rate equals the probability", min(1.05 * top, 1.0))
        axes.set(title="Calibration", xlabel="The tree's probability", ylabel="The actual rate")
        _legend(axes, "best")

    def _mark_decision(self, axes: Axes, positive: int) -> None:
        confusion = AnswerGroups.joined(self.folds).confusion()
        flagged, actual = confusion[:, positive], confusion.sum(axis=1)
        found = np.array([flagged.sum() - flagged[positive], flagged[positive]])
        point = metrics.ratios(found, np.array([actual.sum() - actual[positive], actual[positive]]))
        label = "the tree's predictions"
        axes.plot(*point, "o", color=INK, ms=11, fillstyle="none", mew=1.5, label=label)

    def _drawn(self) -> list[tuple[int, str]]:
        if self.positive is not None:
            return [(self.positive, ACCENT)]
        weights = AnswerGroups.joined(self.folds).actual.sum(axis=0)
        commonest = np.sort(np.argsort(-weights, kind="stable")[:_MOST_CLASSES]).tolist()
        colours = class_colours(len(weights))
        return [(label, colours[label]) for label in commonest if weights[label]]


def mean_roc(rankings: Sequence[Ranking]) -> tuple[Floats, Floats]:
    """The mean sensitivity at each rate of false alarms. Its area is the mean of their areas."""
    curves = [ranking.roc() for ranking in rankings]
    if len(curves) == 1:
        return curves[0]
    corners = np.unique(np.concatenate([across for across, _ in curves]))
    # A curve may rise straight up at a corner, so take it just before and just after.
    across = np.column_stack([corners - 1e-12, corners + 1e-12]).ravel()
    return across.clip(0, 1), np.mean([np.interp(across, *curve) for curve in curves], axis=0)


def overfitting_chart(
    title: str,
    metric: str,
    leaves: Sequence[float],
    training: Sequence[float],
    held_out: Sequence[float],
    intervals: Sequence[Interval],
) -> Chart:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(leaves, training, "s--", color=MUTED, ms=4, lw=1.5, label="training rows")
        axes.plot(leaves, held_out, "o-", color=ACCENT, ms=5, label="held-out rows")
        low, high = np.transpose(intervals)
        axes.fill_between(leaves, low, high, color=ACCENT, alpha=0.15, lw=0, label="95% interval")
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_locator(LogLocator(2))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.set(title=fitted(title, 70), xlabel="Leaves", ylabel=metric)
        if metric == "Accuracy":
            as_percentages(axes.yaxis)
        axes.legend()

    return Chart("the score by size", draw)


def _legend(axes: Axes, place: Literal["best", "lower right"]) -> None:
    """Given outright, a class whose name starts with an underscore is not left out."""
    lines = list(axes.lines)
    legend = axes.legend(lines, ["-"] * len(lines), loc=place, frameon=True)
    for text, line in zip(legend.get_texts(), lines, strict=True):
        text.set_text(str(line.get_label()))
