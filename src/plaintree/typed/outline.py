"""The shape of nested dicts: which nodes ask, which answer, and under what keys."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from plaintree.data.schema import Level
from plaintree.data.values import as_level, is_many, plain, quoted
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_NODES

_FORM = "{column: {value: answer or subtree, ...}}"
_STEPS_NAMED = 6


@dataclass(frozen=True)
class Question:
    column: str
    keys: tuple[Level, ...]
    first_child: int


def read_outline(nested: Any) -> list[Question | Level]:
    """The nodes level by level, as a model numbers them. A leaf is its answer."""
    nodes: list[Question | Level] = []
    waiting: list[tuple[Any, int, tuple[str, ...]]] = [(nested, 0, ())]
    dicts_seen = set()
    for subtree, depth, path in waiting:  # The list grows as it is read.
        place = f"Under {', '.join(path)}" if path else "At the root"
        if not isinstance(subtree, Mapping):
            nodes.append(_one_value(subtree, f"{place}: a leaf"))
            continue
        dicts_seen.add(id(subtree))
        if depth > len(dicts_seen) or len(waiting) > MAX_NODES:
            raise PlaintreeError("The dict holds itself, or is too large to be a tree.")
        if len(subtree) != 1:
            raise PlaintreeError(
                f"{place}: a question is a dict with one key, its column, as in {_FORM}. "
                f"This one has {len(subtree)} keys."
            )
        ((column, branches),) = subtree.items()
        if not isinstance(branches, Mapping) or not branches:
            raise PlaintreeError(
                f"{place}: {quoted(column)} needs a dict of its branches, as in {_FORM}."
            )
        keys = tuple(_one_value(key, f"{place}: a branch's key") for key in branches)
        nodes.append(Question(str(column), keys, len(waiting)))
        waiting += [
            (below, depth + 1, (*path[-_STEPS_NAMED:], f"{column}: {key}"))
            for key, below in branches.items()
        ]
    return nodes


def _one_value(given: Any, what: str) -> Level:
    value = None if is_many(given) else plain(given)
    if value is None:
        raise PlaintreeError(f"{what} must be one value, not {quoted(given)}.")
    return as_level(value)
