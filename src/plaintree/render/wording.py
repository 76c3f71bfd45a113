"""The words in a picture."""

import re
from dataclasses import replace

import numpy as np

from plaintree.explain.conditions import Condition
from plaintree.explain.tabular import format_count

_NAMES_WORTH_LISTING = 16
_SET = re.compile(r"in \{(.*)\}( or missing)?", re.DOTALL)
_SIGNS = {"<= ": "≤ ", ">= ": "≥ ", "= ": ""}


def answer_text(condition: Condition) -> str:
    """A condition as the answer to its column's question: `sunny`, `≤ 5`, `red, blue`."""
    kind = condition.column.kind
    if kind == "category" and len(condition.codes or ()) <= _NAMES_WORTH_LISTING:
        # Naming the levels spares the reader a look at the other branch.
        condition = replace(condition, possible=frozenset())
    text = condition.predicate
    if listed := _SET.fullmatch(text):
        return listed[1] + (listed[2] or "")
    if kind == "ordered" and text.startswith(">= "):
        text = text.replace(" and <= ", " and ≤ ", 1)
    for sign, shown in _SIGNS.items():
        if text.startswith(sign):
            return shown + text.removeprefix(sign)
    return text


def percent(share: float) -> str:
    """A whole percentage. Only certainty reads as 100% or 0%."""
    if 0.995 <= share < 1 - 1e-9:
        return ">99%"
    return "<1%" if 1e-9 < share <= 0.005 else f"{share:.0%}"


def amount(count: float) -> str:
    """Rows or their weight, without the fractions that a large count makes trifling."""
    if 0 < count < 0.05:
        return f"{count:.1g}"
    return format_count(round(count, 1 if count < 10 else 0))


def row_count(count: float) -> str:
    text = amount(count)
    return "1 row" if text == "1" else f"{text} rows"


def rounded(value: float, scale: float) -> str:
    """`value`, to the digits that tell it from others which lie about `scale` away."""
    if not 0 < scale < np.inf:
        return f"{value:,.10g}"
    places = 2 - int(np.floor(np.log10(scale)))
    if places > 7 or abs(value) >= 1e15:
        digits = places + 1 + int(np.floor(np.log10(abs(value) or scale)))
        return f"{value:.{min(max(digits, 1), 17)}g}"
    return f"{value:z,.{max(places, 0)}f}"
