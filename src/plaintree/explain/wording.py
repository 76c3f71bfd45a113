"""Phrases that explanations and worked steps share."""

from collections.abc import Iterable, Sequence

from plaintree.data.schema import Level
from plaintree.explain.conditions import Condition, format_level
from plaintree.explain.tabular import format_count

_BAR_CELLS = 24


def impurity_name(criterion: str) -> str:
    return {"gini": "Gini impurity", "squared_error": "squared error"}.get(criterion, "entropy")


def listed(names: Sequence[str], limit: int | None = None) -> str:
    """`a, b and c`, or `a, b and 5 more`."""
    if limit is not None and len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit:,} more"]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """`1 row`, `2.5 rows`."""
    number = format_count(count)
    return f"{number} {noun if number == '1' else plural or noun + 's'}"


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


def format_share(share: float) -> str:
    """A percentage. Only certainty reads as 100%, and only impossibility as 0%."""
    if 1e-12 < share < 1 - 1e-12:
        share = min(max(share, 0.001), 0.999)
    return f"{share:.1%}".replace(".0%", "%")


def format_mean(mean: float) -> str:
    return f"{mean:.0f}" if 1e5 <= abs(mean) < 1e15 else f"{mean:.5g}"


def text_bar(value: float, longest: float) -> str:
    whole, eighths = divmod(round(8 * _BAR_CELLS * value / longest) if value > 0 else 0, 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
