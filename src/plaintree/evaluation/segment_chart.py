"""Draw segments: the gains, and each one's rate or share against training's."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plaintree.arrays import Floats
from plaintree.evaluation import segment_text
from plaintree.evaluation.node_totals import NodeTotals
from plaintree.evaluation.ranking import Ranking, running_shares
from plaintree.evaluation.segment_figures import SegmentFigures
from plaintree.explain.node_words import node_number
from plaintree.render.chart import Chart, as_percentages, draw_diagonal, fitted
from plaintree.render.palette import ACCENT, MUTED, RULE

_MOST_LISTED = 16  # More segments than this are drawn as points, without their rules.
_INCHES_A_SEGMENT = 0.56
_RULE_WIDTH, _RULE_LINES = 48, 3


def segment_chart(figures: SegmentFigures) -> Chart:
    listed = len(figures.nodes) if len(figures.nodes) <= _MOST_LISTED else 0
    height = max(4.6, 1.5 + _INCHES_A_SEGMENT * listed)
    width = 12.5 if _has_gains(figures) else 9.5
    return Chart("the segments", partial(_draw, figures), (width, height))


def _ending(rule: str) -> str:
    """A long rule keeps its last conditions, which are what sets it apart from its neighbours."""
    conditions, room = rule.split(" and "), (_RULE_WIDTH - 8) * _RULE_LINES
    while len(rule) > room and len(conditions := conditions[1:]):
        rule = " and ".join(["…", *conditions])
    return rule


def _has_gains(figures: SegmentFigures) -> bool:
    totals = figures.totals
    return totals.total is not None and totals.lowest >= 0 and bool(totals.total.any())


def _draw(figures: SegmentFigures, figure: Figure) -> None:
    figure.suptitle(fitted(segment_text.title(figures), 95, 2), x=0.01, ha="left")
    if _has_gains(figures):
        gains, axes = figure.subplots(1, 2)
        _draw_gains(figures, gains)
    else:
        axes = figure.subplots()
    if len(figures.nodes) > _MOST_LISTED:
        _draw_points(figures, axes)
        return
    (_draw_rates if figures.has_target else _draw_shares)(figures, axes)
    nodes = figures.nodes.tolist()
    rules = [
        fitted(f"{node_number(node)}  {_ending(figures.rules[node])}", _RULE_WIDTH, _RULE_LINES)
        for node in nodes
    ]
    axes.set_yticks(range(len(nodes)), rules, fontsize=8.5)
    axes.set_ylim(len(nodes) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    # Rates fall from the top, which leaves the lower right free.
    axes.legend(
        loc="lower right" if figures.has_target and figures.totals.lowest >= 0 else "best",
        frameon=True,
    )


def _draw_gains(figures: SegmentFigures, axes: Axes) -> None:
    """In the tree's own order. These rows' order is known only afterwards, and would flatter."""
    answers = figures.model.values[figures.nodes, figures.positive or 0]

    def curve(totals: NodeTotals) -> tuple[Floats, Floats]:
        assert totals.total is not None
        ranked = Ranking.of(answers, totals.total[figures.nodes], totals.weight[figures.nodes])
        return running_shares(ranked.others), running_shares(ranked.events)

    draw_diagonal(axes, "rows taken at random")
    marker = "o" if len(answers) <= _MOST_LISTED else None
    if figures.has_data and figures.training.lowest >= 0:
        axes.plot(*curve(figures.training), "--", color=MUTED, linewidth=1.5, label="training rows")
    axes.plot(*curve(figures.totals), color=ACCENT, marker=marker, label=_rows_name(figures))
    what = f"all {figures.event}" if figures.event else f"the total {figures.model.schema.target}"
    axes.set(title="Gains", ylabel=fitted(f"Share of {what}"))
    axes.set_xlabel(f"Share of {figures.share_of}, from the tree's highest answer down")
    as_percentages(axes.xaxis, axes.yaxis)
    axes.legend(loc="lower right")


def _draw_rates(figures: SegmentFigures, axes: Axes) -> None:
    columns, name = figures.columns, figures.rate_name
    places, title = np.arange(len(figures.nodes)), _rate_title(figures)
    ends = {"rate_low": "rate_high", "lower_quartile": "upper_quartile"}
    for low in ends.keys() & columns.keys():
        if np.isnan(columns[ends[low]]).all():
            continue
        label = "95% interval" if name == "rate" else "quartiles"
        axes.hlines(places, columns[low], columns[ends[low]], ACCENT, alpha=0.3, lw=7, label=label)
    axes.plot(columns[name], places, "o", color=ACCENT, label=_rows_name(figures))
    if figures.has_data:
        style = {"color": MUTED, "markersize": 14, "markeredgewidth": 2, "label": "training rows"}
        axes.plot(columns[f"training_{name}"], places, "|", **style)  # type: ignore[arg-type]
    axes.set_title(title)
    if name == "rate":
        axes.set_xlim(left=0)
    if figures.positive is not None:
        as_percentages(axes.xaxis)


def _draw_shares(figures: SegmentFigures, axes: Axes) -> None:
    places, columns = np.arange(len(figures.nodes)), figures.columns
    axes.barh(places - 0.19, columns["training_share"], 0.36, color=RULE, label="training rows")
    axes.barh(places + 0.19, columns["share"], 0.36, color=ACCENT, label="these rows")
    verdict = fitted(segment_text.verdict(figures.drift), 90)
    axes.set(title=f"Share of {figures.share_of}", xlabel=verdict)
    axes.grid(False, axis="y")
    as_percentages(axes.xaxis)


def _draw_points(figures: SegmentFigures, axes: Axes) -> None:
    """A point for each segment, whose area is its share of the rows."""
    columns = figures.columns
    name = figures.rate_name if figures.has_target else "share"
    shares = np.array(columns["share"])
    if figures.has_data:
        across, label = columns[f"training_{name}"], "In the training rows"
        anchor = float(np.nanmean(across))
        axes.axline((anchor, anchor), slope=1, color=RULE, linewidth=1)
    else:
        across = np.cumsum(shares).tolist()
        label = f"Share of {figures.share_of}, from the highest segment down"
    sizes = 6 + 250 * shares / shares.max()
    axes.scatter(across, columns[name], sizes, ACCENT, alpha=0.5, linewidths=0)
    title = _rate_title(figures) if figures.has_target else f"Share of {figures.share_of}"
    axes.set(title=f"{title}, by segment", xlabel=label, ylabel=f"In {_rows_name(figures)}")
    is_share = name == "share" or figures.positive is not None
    if is_share:
        as_percentages(axes.yaxis)
    if is_share or not figures.has_data:
        as_percentages(axes.xaxis)


def _rate_title(figures: SegmentFigures) -> str:
    target = figures.model.schema.target
    if figures.model.is_poisson:
        return fitted(f"Rate of {target}")
    return fitted(f"Mean {target}" if figures.event is None else f"Rate of {figures.event}")


def _rows_name(figures: SegmentFigures) -> str:
    return "these rows" if figures.has_data else "training rows"
