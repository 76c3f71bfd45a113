"""Segments as a person reads them: the table, its title and its notes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from plaintree.evaluation import drift
from plaintree.evaluation.formats import percent
from plaintree.evaluation.node_totals import had_groups, without_class_weights
from plaintree.evaluation.segment_figures import SegmentFigures, is_whole
from plaintree.explain.counts import format_lift
from plaintree.explain.node_words import NodeWords
from plaintree.explain.rules import routing_notes
from plaintree.explain.tabular import TextTable
from plaintree.text import counted, enumerated, format_count, format_mean, format_share
from plaintree.tree.conditions import format_level
from plaintree.tree.model import PASS

_MOST_NAMED = 3
_MOST_CLASSES_PRINTED = 8


def text_table(figures: SegmentFigures) -> TextTable:
    columns, name = figures.columns, figures.rate_name
    rate = rate_format(figures)
    # Each printed column: its heading, how it is written, and the columns that it shows.
    layout: list[tuple[str, Callable[[Any], str], list[str]]] = [
        ("node", str, ["node"]),
        ("rule", str, ["rule"]),
        ("rows", format_count, ["rows"]),
        ("weight", format_count, ["weight"]),
        ("exposure", format_count, ["exposure"]),
        ("share", percent, ["share"]),
        ("events", format_count, ["events"]),
        (name, rate, [name]),
        ("95% interval", rate, ["rate_low", "rate_high"]),
        ("median", rate, ["median"]),
        ("quartiles", rate, ["lower_quartile", "upper_quartile"]),
        ("lift", format_lift, ["lift"]),
        ("captured", percent, ["captured"]),
    ]
    if len(figures.classes) <= _MOST_CLASSES_PRINTED:
        layout += [(each, format_count, [key]) for key, each in figures.class_columns.items()]
    if figures.has_data:
        layout.append(("share was", percent, ["training_share"]))
        layout.append((f"{name} was", rate, [f"training_{name}"]))
    if not figures.has_target:
        layout.append(("psi", "{:.3f}".format, ["psi"]))
    if figures.positive is not None:
        layout.append(("predicts", format_level, ["prediction"]))
    layout = [each for each in layout if each[2][0] in columns]
    cells = [
        [_joined(show, values) for values in zip(*(columns[key] for key in keys), strict=True)]
        for _, show, keys in layout
    ]
    right = [place for place, each in enumerate(layout) if each[2][0] not in ("rule", "prediction")]
    rows = list(zip(*cells, strict=True))
    return TextTable([each[0] for each in layout], rows, right, title(figures), notes(figures))


def rate_format(figures: SegmentFigures) -> Callable[[float], str]:
    if figures.positive is not None:
        return percent
    return partial(format_mean, spread=float(figures.model.nodes["spread"][0]))


def title(figures: SegmentFigures) -> str:
    totals, target = figures.totals, figures.model.schema.target
    rows = counted(round(totals.rows.sum()), "row" if figures.has_data else "training row")
    if totals.total is None:
        return f"Segments of {rows}, whose {target} is not known"
    overall = rate_format(figures)(float(totals.total.sum() / totals.weight.sum()))
    weighted = "weighted " * totals.is_weighted
    if figures.model.is_poisson:
        return f"Segments of {rows}; the rate of {target} is {overall} per unit of exposure"
    if figures.event is None:
        return f"Segments of {rows}; the {weighted}mean of {target} is {overall}"
    return f"Segments of {rows}; the {weighted}rate of {target} = {figures.event} is {overall}"


def verdict(found: drift.Drift) -> str:
    if found.index < drift.STABLE_BELOW:
        words = f"stable (under {drift.STABLE_BELOW})"
    elif not found.exceeds_chance:
        words = "no more than chance gives with so few rows"
    elif found.index < drift.LARGE_FROM:
        words = f"a moderate shift ({drift.STABLE_BELOW} to {drift.LARGE_FROM})"
    else:
        words = f"a large shift ({drift.LARGE_FROM} or more)"
    return f"The population stability index is {found.index:.3f}: {words}."


def notes(figures: SegmentFigures) -> list[str]:
    drifting = _drift_notes(figures) if figures.has_data else []
    deciding = NodeWords(figures.model).decision_notes()
    return [*drifting, *deciding, *_weight_notes(figures), *_counting_notes(figures)]


def _drift_notes(figures: SegmentFigures) -> list[str]:
    found = figures.drift
    said = [f'"Was" means in the training rows. {verdict(found)}']
    if found.index >= drift.STABLE_BELOW and found.exceeds_chance:
        parts = [
            f"{name} ({part:.3f})"
            for name, part in found.by_column.items()
            if part >= drift.WORTH_NAMING
        ]
        if parts:
            said.append(f"It comes from the splits on {enumerated(parts, _MOST_NAMED)}.")
    for node in found.moved[:_MOST_NAMED].tolist():
        old, new = format_share(found.old[node]), format_share(found.new[node])
        said.append(f"Node {node} went from {old} to {new} of the {figures.share_of}.")
    return said


def _weight_notes(figures: SegmentFigures) -> list[str]:
    if figures.model.is_poisson:
        return ["Shares are of the exposure."] * figures.totals.is_weighted
    said = []
    if figures.totals.is_weighted:
        said.append("Rows and events are counts. Shares, rates and means go by weight.")
    if not figures.model.weighted:
        return said
    if figures.positive is None:
        return said + ["The training means go by the fit's weights."] * figures.has_data
    if not figures.totals.is_weighted:
        return ["The fit was weighted, but these figures are plain counts."]
    if without_class_weights(figures.model) is None:
        return [*said, "The training figures go by the fit's weights, class weights included."]
    return said


def _counting_notes(figures: SegmentFigures) -> list[str]:
    model, said = figures.model, []
    if figures.positive is not None and figures.positive_is_guessed:
        said.append(f"The event is the rarest class, {figures.event}; positive chooses another.")
    if had_groups(model) and not figures.has_data and "rate_low" in figures.columns:
        said.append("The rows came in groups, so intervals need the data: pass it to segments.")
    if model.nodes["n_children"][figures.nodes].any():
        said.append("A row that takes no single branch is counted at the split that it reached.")
    if figures.totals.comparable is not None:
        said.append(
            "Training shared such rows among the branches, and its figures hold those parts. "
            "The index shares these likewise, so it does not see how many there are."
        )
    elif not is_whole(figures.training.rows):
        said.append("Training shared rows with a missing value among the branches, in parts.")
    inner = model.nodes[model.nodes["n_tests"] > 0]
    sent_on = (inner["n_tests"] > 1) | (inner["fallback"] >= 0)
    if (sent_on & (model.splits["blank"] == PASS)).any():
        said += routing_notes(model)  # Some rows of a leaf then do not meet its rule.
    return said


def _joined(show: Callable[[Any], str], values: Sequence[Any]) -> str:
    """One figure, or a range of two; a dash for what is undefined."""
    if any(value is None or value != value for value in values):
        return "-"
    return " to ".join(map(show, values))
