"""Phrases and figures that text, rules, pictures, explanations and worked steps share."""

from collections.abc import Iterable
from math import inf, log10

from plaintree.data.schema import Level
from plaintree.text import format_count
from plaintree.tree.conditions import Condition, format_level
from plaintree.tree.model import Model

_BAR_CELLS = 24


def impurity_name(criterion: str) -> str:
    return {"gini": "Gini impurity", "squared_error": "squared error"}.get(criterion, "entropy")


def by_class(classes: Iterable[Level], counts: Iterable[float]) -> str:
    """`5 no, 9 yes`, less the classes with no rows. A number is called a class."""
    pairs = zip(map(format_level, classes), counts, strict=True)
    return ", ".join(
        f"{format_count(count)} of class {name}"
        if name.lstrip("-")[:1].isdigit()
        else f"{format_count(count)} {name}"
        for name, count in pairs
        if count
    )


def joined(conditions: Iterable[Condition]) -> str:
    """The conditions joined by "and", with brackets round one that holds an "or"."""
    every = list(conditions)
    return " and ".join(
        f"({each})" if len(every) > 1 and each.mentions_blank and each.has_values else str(each)
        for each in every
    )


def format_share(share: float, places: int = 1, *, aligned: bool = False) -> str:
    """A percentage. Only certainty reads as 100%, and only impossibility as 0%."""
    least = 0.01 / 10**places
    if 1e-12 < share <= least / 2:
        return f"<{least:.{places}%}"
    if 1 - least / 2 <= share < 1 - 1e-12:
        return f">{1 - least:.{places}%}"
    text = f"{share:.{places}%}"
    return text if aligned else text.replace(".0%", "%")


def format_mean(mean: float, spread: float = 0.0) -> str:
    """Four figures, or as many more as it takes to show a difference of the size of `spread`."""
    figures = 4 if spread else 6
    if 0 < spread < abs(mean) < inf:
        figures = min(max(figures, int(log10(abs(mean)) - log10(spread)) + 3), 15)
    return to_figures(mean, figures)


def node_mean(model: Model, node: int) -> str:
    """A regression node's answer, as every output shows it."""
    return format_mean(float(model.values[node, 0]), mean_scale(model, node))


def mean_scale(model: Model, node: int) -> float:
    """The size of difference that a node's mean must show: its spread, or else the root's."""
    spreads = model.nodes["spread"]
    return float(spreads[node] or spreads[0])


def format_spread(spread: float) -> str:
    return to_figures(spread, 3)


def to_figures(number: float, figures: int) -> str:
    if 10 ** (figures - 1) <= abs(number) < 1e15:
        return f"{number:,.0f}"
    return f"{number + 0.0:,.{figures}g}"


def text_bar(value: float, longest: float, cells: int = _BAR_CELLS) -> str:
    whole, eighths = divmod(round(8 * cells * value / longest) if value > 0 else 0, 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
