"""Numbers and counts as words."""

from collections.abc import Sequence

import numpy as np


def format_number(number: float | int) -> str:
    """The shortest text that reads back as the same number."""
    if isinstance(number, int):
        return str(number)
    text = repr(float(number) + 0.0)
    if "e" in text and 1e-7 <= abs(number) < 1:
        return np.format_float_positional(number, trim="-")
    return text.removesuffix(".0")


def format_count(count: float) -> str:
    """Rows, or a weight: whole where it is whole, else to two places, and never a false 0."""
    return f"{count:.1g}" if 1e-9 < count < 0.005 else f"{count:,.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """`1 row`, `2.5 rows`."""
    number = format_count(count)
    return f"{number} {noun if number == '1' else plural or noun + 's'}"


def enumerated(names: Sequence[str], limit: int | None = None) -> str:
    """`a, b and c`, or `a, b and 5 more`."""
    if limit is not None and len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit:,} more"]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)
