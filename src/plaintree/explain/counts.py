"""A node's training rows in figures and in words. Nothing here is smoothed or weighted."""

from collections.abc import Callable

import numpy as np

from plaintree.arrays import Floats
from plaintree.explain.tabular import visible
from plaintree.text import format_count, format_share, phrase
from plaintree.tree.conditions import format_level
from plaintree.tree.model import Model

CountText = Callable[[float], str]


def class_name(model: Model, label: int) -> str:
    return visible(format_level(model.schema.classes[label]))


def class_noun(model: Model, label: int) -> str:
    """A class's name for use beside figures, where a number needs its word: `bad`, `class 1`."""
    name = class_name(model, label)
    return phrase("class {name}", name=name) if name.lstrip("-")[:1].isdigit() else name


def rates(model: Model, label: int) -> Floats:
    """The share of each node's rows that are of that class; NaN for a node with no rows."""
    totals = model.rows.sum(axis=1)
    shares: Floats = model.rows[:, label] / np.where(totals > 0, totals, np.nan)
    return shares


def lift(model: Model, node: int, label: int) -> float:
    """The node's rate of that class, over the whole table's; NaN where either has no rows."""
    rows, everyone = model.rows[node], model.rows[0]
    if not (rows.any() and everyone[label]):
        return np.nan
    return float(rows[label] / rows.sum() / (everyone[label] / everyone.sum()))


def count_text(model: Model, node: int, label: int, count: CountText = format_count) -> str:
    """`4 of 5`: the node's rows of that class, and all its rows."""
    rows = model.rows[node].tolist()
    if not any(rows):
        return phrase("no rows")
    return phrase("{count} of {rows}", count=count(rows[label]), rows=count(sum(rows)))


def rate_text(model: Model, node: int, label: int) -> str:
    """`12.7% bad`, for a node that has rows."""
    rows = model.rows[node].tolist()
    rate = format_share(rows[label] / sum(rows), aligned=True)
    return phrase("{rate} {name}", rate=rate, name=class_noun(model, label))


def risk_text(model: Model, node: int, label: int, count: CountText = format_count) -> str:
    """`12.7% bad, 52 of 410, lift 2.54`."""
    if not model.rows[node].any():
        return phrase("no rows")
    return phrase(
        "{rate}, {count}, lift {lift}",
        rate=rate_text(model, node, label),
        count=count_text(model, node, label, count),
        lift=format_lift(lift(model, node, label)),
    )


def format_lift(ratio: float) -> str:
    """Two places, and never a false 0."""
    if ratio != ratio:
        return "–"
    return "<0.01" if 0 < ratio < 0.005 else f"{ratio:,.2f}"
