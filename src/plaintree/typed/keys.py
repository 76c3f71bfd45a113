"""Read a branch's key back into a condition: the inverse of `Condition.predicate`."""

import re
from dataclasses import dataclass, replace

from plaintree.data.schema import Level

_SIGNS = {"≤": "<=", "≥": ">="}
_BOUND = re.compile(r"(<=|>=|≤|≥|<|>)\s*(.+)", re.DOTALL)
_SET = re.compile(r"(not )?in \{(.*)\}", re.DOTALL)
_NAME = re.compile(r' ?"([^"]*,[^"]*)"|([^,]+)')  # A name with a comma is in quotes.
_ONE = re.compile(r"(=|!=) (.+)", re.DOTALL)
_OR_MISSING = " or missing"


@dataclass(frozen=True)
class Key:
    """Either `bounds`, each a sign and a value, or `names`, which `negated` turns to all others."""

    names: tuple[Level, ...] = ()
    negated: bool = False
    bounds: tuple[tuple[str, str], ...] = ()
    blank: bool = False
    unseen: bool = False
    is_plain: bool = False  # The key is a value, with no sign or word of ours.


_WHOLE_KEYS = {
    "is missing": Key(blank=True),
    "is not missing": Key(negated=True),
    "has any value": Key(negated=True, blank=True),
    "is a new value": Key(unseen=True),
    "has no possible value": Key(),
}


def plain_key(value: Level) -> Key:
    return Key((value,), is_plain=True)


def read_key(given: Level) -> Key:
    if not isinstance(given, str):
        return plain_key(given)
    if given in _WHOLE_KEYS:
        return _WHOLE_KEYS[given]
    text = given.removesuffix(_OR_MISSING)
    key = _condition(text)
    return plain_key(given) if key is None else replace(key, blank=text != given)


def _condition(text: str) -> Key | None:
    if found := _SET.fullmatch(text):
        names = (in_quotes or bare.strip() for in_quotes, bare in _NAME.findall(found[2]))
        return Key(tuple(names), negated=bool(found[1]))
    if found := _ONE.fullmatch(text):
        return Key((found[2],), negated=found[1] == "!=")
    bounds = [_BOUND.fullmatch(part) for part in re.split(" and (?=[<≤])", text)]
    if not all(bounds):
        return None
    return Key(bounds=tuple((_SIGNS.get(each[1], each[1]), each[2]) for each in bounds if each))


def cut_of(keys: list[Key]) -> tuple[str | None, bool, int] | None:
    """If two keys part a number: the cut, whether it is strict, and which key is the low side.

    The cut is None where they only set the missing values apart.
    """
    if len(keys) != 2:
        return None
    for low in (0, 1):
        below, above = keys[low], keys[1 - low]
        if below == Key(negated=True) and above == Key(blank=True):
            return None, False, low
        if len(below.bounds) == len(above.bounds) == 1:
            (under, cut), (over, other) = below.bounds[0], above.bounds[0]
            if (under, over) in (("<=", ">"), ("<", ">=")) and cut.strip() == other.strip():
                return cut.strip(), under == "<", low
    return None
