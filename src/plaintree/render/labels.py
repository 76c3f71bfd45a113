"""The short labels on a picture's branches and cards."""

from dataclasses import replace
from math import ceil, floor, log10

from plaintree.explain.wording import shortened
from plaintree.text import format_count, phrase
from plaintree.tree.conditions import Condition

_NAMES_WORTH_LISTING = 16
_SIGNS = {"<= ": "≤ ", ">= ": "≥ ", "= ": ""}


def answer_text(condition: Condition, characters: int | None = None) -> str:
    """A condition as the answer to its column's question: `sunny`, `≤ 5`, `red, blue`.

    A list of levels is cut short at about so many `characters`.
    """
    kind = condition.column.kind
    can_list = kind == "category" and not condition.column.partial
    if can_list and len(condition.codes or ()) <= _NAMES_WORTH_LISTING:
        # Naming the levels spares the reader a look at the other branch.
        condition = replace(condition, possible=frozenset())
    text = (condition if characters is None else shortened(condition, characters)).predicate
    if text.startswith(opening := phrase("in {levels}", levels="{")):
        return "".join(text.removeprefix(opening).rsplit("}", 1))
    if text.startswith("!= "):
        return phrase("not {level}", level=text.removeprefix("!= "))
    if kind == "ordered" and text.startswith(">= "):
        text = text.replace(phrase(" and ") + "<= ", phrase(" and ") + "≤ ", 1)
    for sign, shown in _SIGNS.items():
        if text.startswith(sign):
            return shown + text.removeprefix(sign)
    return text


def amount(count: float) -> str:
    """Rows or their weight, without the fractions that a large count makes trifling."""
    if 0 < count < 0.05:
        return f"{count:.1g}"
    return format_count(round(count, 1 if count < 10 else 0))


def rounded_range(low: float, high: float) -> tuple[float, float]:
    """Round ends for an axis that holds both numbers."""
    unit = 10.0 ** floor(log10((high - low) / 4 or abs(high) or 1))
    return floor(low / unit) * unit, max(ceil(high / unit), floor(low / unit) + 1) * unit
