"""Phrases about a model that text, rules, pictures, explanations and worked steps share."""

from collections.abc import Iterable

from plaintree.data.schema import Level
from plaintree.text import format_count, format_mean
from plaintree.tree.conditions import Condition, format_level
from plaintree.tree.model import Model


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


def node_mean(model: Model, node: int) -> str:
    """A regression node's answer, as every output shows it."""
    return format_mean(float(model.values[node, 0]), mean_scale(model, node))


def mean_scale(model: Model, node: int) -> float:
    """The size of difference that a node's mean must show: its spread, or else the root's."""
    spreads = model.nodes["spread"]
    return float(spreads[node] or spreads[0])
