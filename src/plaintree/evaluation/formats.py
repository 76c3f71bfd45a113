"""How scores are written. What is undefined is a dash."""

from collections.abc import Callable
from math import isnan

from plaintree.evaluation.metrics import Interval
from plaintree.text import format_count, format_mean, format_share


def percent(share: float) -> str:
    return "-" if isnan(share) else format_share(share, aligned=True)


def fixed(number: float) -> str:
    return "-" if isnan(number) else f"{number:z.3f}"


def figure(number: float) -> str:
    return format_mean(number, number)


def mean_count(mean: float) -> str:
    return format_count(round(mean, 1))


def span(show: Callable[[float], str], ends: Interval | None) -> str:
    return "" if ends is None or isnan(ends[0]) else " to ".join(map(show, ends))
