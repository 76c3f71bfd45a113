"""Numbers and counts as words, and words as lines."""

from collections.abc import Callable, Iterable, Sequence
from math import inf, log10
from typing import TypeVar

import numpy as np

from plaintree.language import translated, translated_for, translated_plural

Piece = TypeVar("Piece")


def phrase(template: str, /, **values: object) -> str:
    """Wording that a tree's text or picture shows: one whole string, with named places."""
    return translated(template).format(**values)


def phrase_for(context: str, word: str, /) -> str:
    """A word that another language may translate differently in this context."""
    return translated_for(context, word)


def plural_phrase(one: str, many: str, count: float, /, **values: object) -> str:
    """The phrase that suits `count`, which fills the place `{count}` unless `values` do."""
    values.setdefault("count", format_count(count))
    return translated_plural(one, many, values["count"] == "1").format(**values)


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
        names = [*names[:limit], phrase("{count} more", count=f"{len(names) - limit:,}")]
    if len(names) < 2:
        return "".join(names)
    return phrase("{items} and {last}", items=phrase(", ").join(names[:-1]), last=names[-1])


def sentences(*parts: str) -> str:
    """One paragraph. A Chinese full stop brings its own space."""
    return "".join(part if part.endswith("。") else f"{part} " for part in parts if part).rstrip()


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


def format_spread(spread: float) -> str:
    return to_figures(spread, 3)


def to_figures(number: float, figures: int) -> str:
    if 10 ** (figures - 1) <= abs(number) < 1e15:
        return f"{number:,.0f}"
    return f"{number + 0.0:,.{figures}g}"


def text_bar(value: float, longest: float, cells: int = 24) -> str:
    whole, eighths = divmod(round(8 * cells * value / longest) if value > 0 else 0, 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def fill_lines(
    pieces: Iterable[Piece], width: Callable[[Piece], float], limit: float
) -> list[list[Piece]]:
    """The pieces in order, as many to a line as fit. One that is too wide stands alone."""
    lines: list[list[Piece]] = []
    used = 0.0
    for piece in pieces:
        used += (own := width(piece))
        if not lines or used > limit:
            lines.append([])
            used = own
        lines[-1].append(piece)
    return lines
