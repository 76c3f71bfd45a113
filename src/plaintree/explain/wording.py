"""Phrases about a model that text, rules, pictures, explanations and worked steps share."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import ROUND_FLOOR, Context, Decimal

from plaintree.data.schema import Level
from plaintree.explain.tabular import display_width, visible
from plaintree.text import (
    fill_lines,
    format_count,
    format_mean,
    phrase,
    phrase_for,
)
from plaintree.tree.conditions import Condition, format_level
from plaintree.tree.model import LABEL_TOLERANCE, Model


def impurity_name(criterion: str) -> str:
    names = {"gini": phrase("Gini impurity"), "squared_error": phrase("squared error")}
    names["poisson"] = phrase("Poisson deviance")
    return names.get(criterion, phrase("entropy"))


def gain_name(criterion: str) -> str:
    """In Chinese, a fall in entropy has a name of its own."""
    return (
        phrase_for("entropy", "gain") if criterion in ("entropy", "gain_ratio") else phrase("gain")
    )


def by_class(classes: Iterable[Level], counts: Iterable[float]) -> str:
    """`5 no, 9 yes`, less the classes with no rows. A number is called a class."""
    pairs = zip(map(format_level, classes), counts, strict=True)
    comma = phrase_for("list of figures", ", ")
    return comma.join(class_count(name, format_count(count)) for name, count in pairs if count)


def class_count(name: str, count: str) -> str:
    """`9 yes`. A name that begins with a digit would run into its count: `9 of class 1`."""
    if name.lstrip("-")[:1].isdigit():
        return phrase("{count} of class {name}", count=count, name=name)
    return phrase("{count} {name}", count=count, name=name)


def shortened(condition: Condition, width: int = 60) -> Condition:
    """The condition, with as many of a long group's levels listed as fit in about `width`."""
    if condition.codes is None or display_width(condition.predicate) <= width:
        return condition
    most = min(len(condition.codes), width // 3)
    while most > 1 and display_width(replace(condition, most_names=most).predicate) > width:
        most = most * 7 // 8
    short = replace(condition, most_names=most)
    return condition if str(short) == str(condition) else short


def wrapped(text: str, width: int) -> list[str]:
    """A long list of levels, broken after its commas."""
    lines = fill_lines(visible(text).split(", "), lambda name: display_width(name) + 2, width)
    return ",\n".join(map(", ".join, lines)).split("\n")


def conjunction(conditions: Iterable[Condition]) -> str:
    """The conditions joined by "and", with brackets round one that holds an "or"."""
    every = list(conditions)
    return phrase(" and ").join(
        f"({each})" if len(every) > 1 and each.mentions_blank and each.has_values else str(each)
        for each in every
    )


def rounded_cutoff(cutoff: float, below: float, least_figures: int) -> Decimal:
    """Rounded down, but not as far as the probability `below`: typed back, it flags the same."""
    exact = Decimal(repr(cutoff))
    for figures in range(least_figures, 18):
        rounded = Context(figures, ROUND_FLOOR).create_decimal(exact)
        if float(rounded) * (1 - LABEL_TOLERANCE) > below:
            break
    return rounded


def own_mean(model: Model, node: int) -> str:
    """The mean or rate of a node's rows, which a monotone tree need not predict."""
    return format_mean(float(model.means[node]), mean_scale(model, node))


def node_mean(model: Model, node: int) -> str:
    """A regression node's answer, as every output shows it."""
    return format_mean(float(model.values[node, 0]), mean_scale(model, node))


def mean_scale(model: Model, node: int) -> float:
    """The size of difference that a node's mean must show: its spread, or else the root's."""
    spreads = model.nodes["spread"]
    return float(spreads[node] or spreads[0])
