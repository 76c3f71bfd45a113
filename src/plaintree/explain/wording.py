"""Phrases about a model that text, rules, pictures, explanations and worked steps share."""

from collections.abc import Callable, Iterable

from plaintree.data.schema import Level
from plaintree.explain.tabular import visible
from plaintree.text import format_count, format_mean, format_share, format_spread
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


def conjunction(conditions: Iterable[Condition]) -> str:
    """The conditions joined by "and", with brackets round one that holds an "or"."""
    every = list(conditions)
    return " and ".join(
        f"({each})" if len(every) > 1 and each.mentions_blank and each.has_values else str(each)
        for each in every
    )


def node_answer(
    model: Model, node: int, count_text: Callable[[float], str] = format_count
) -> tuple[str, str]:
    """What a node predicts, and on what evidence: `yes` and `88% of 259`."""
    n_rows = sum(model.rows[node].tolist())
    count = count_text(n_rows)
    if model.schema.classes:
        answer = visible(format_level(model.predictions[node]))
        share = format_share(model.values[node, model.labels[node]], 0)
        evidence = f"{share} of {count}"
    else:
        answer, evidence = node_mean(model, node), "1 row" if count == "1" else f"{count} rows"
        if (spread := float(model.nodes["spread"][node])) > 0:
            evidence = f"± {format_spread(spread)}, {evidence}"
    return answer, evidence if n_rows else "no rows"


def node_mean(model: Model, node: int) -> str:
    """A regression node's answer, as every output shows it."""
    return format_mean(float(model.values[node, 0]), mean_scale(model, node))


def mean_scale(model: Model, node: int) -> float:
    """The size of difference that a node's mean must show: its spread, or else the root's."""
    spreads = model.nodes["spread"]
    return float(spreads[node] or spreads[0])
