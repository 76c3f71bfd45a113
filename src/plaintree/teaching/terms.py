"""What the figures of a calculation are called.

Other languages may name a figure by its criterion: in Chinese the remainder of Gini impurity is
基尼指数, and only a fall in entropy is 信息增益.
"""

from dataclasses import dataclass

from plaintree.explain.wording import gain_name
from plaintree.text import phrase, phrase_for, plural_phrase


@dataclass(frozen=True)
class Terms:
    """As they stand inside a sentence."""

    impurity: str
    remainder: str
    gain: str


def terms_of(criterion: str) -> Terms:
    gain = gain_name(criterion)
    if criterion == "gini":
        return Terms(phrase("Gini"), phrase_for("gini", "remainder"), gain)
    if criterion == "squared_error":
        return Terms(phrase("MSE"), phrase_for("squared error", "remainder"), gain)
    return Terms(phrase("entropy"), phrase_for("entropy", "remainder"), gain)


def capitalised(term: str) -> str:
    return term[:1].upper() + term[1:]


def rows_text(count: float) -> str:
    return plural_phrase("{count} row", "{count} rows", count)


def leaves_text(count: int) -> str:
    return plural_phrase("{count} leaf", "{count} leaves", count)
