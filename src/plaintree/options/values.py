"""The kinds of value that options take: how each is checked, and how it is typed in a shell."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf, isfinite
from numbers import Integral, Real
from typing import Any

from plaintree.errors import PlaintreeError, suggestion

_SWITCHES = {"none": False, "false": False, "no": False, "off": False, "true": True}


@dataclass(frozen=True)
class Values:
    metavar: str | None = None  # Stands for the value in the command's help.
    wanted: str = ""  # Completes "... must be".
    allows: Callable[[Any], bool] = lambda _: True
    respell: Callable[[Any], Any] = lambda value: value  # Gives the one spelling that code sees.
    flag_type: Any = str  # What the command collects; a list, if the flag may be repeated.
    parse: Callable[[Any], Any] = lambda typed: typed  # From that to the Python value.
    choices: Sequence[str] = ()

    def checked(self, name: str, value: Any) -> Any:
        if not self.allows(respelt := self.respell(value)):
            hint = suggestion(value, self.choices)
            raise PlaintreeError(f"{name} must be {self.wanted}, not {value!r}.{hint}")
        return respelt

    def check_if_given(self, name: str, value: Any) -> None:
        if value is not None:
            self.checked(name, value)


def whole(least: int, most: float = inf) -> Values:
    def allows(value: Any) -> bool:
        return isinstance(value, Integral) and not _is_bool(value) and least <= int(value) <= most

    span = f"of at least {least}" if most == inf else f"from {least} to {most:,}"
    return Values("N", f"a whole number {span}", allows, flag_type=int)


def number(wanted: str, low: float, high: float = inf) -> Values:
    def allows(value: Any) -> bool:
        return isinstance(value, Real) and isfinite(value) and low <= float(value) <= high

    return Values("X", wanted, allows, flag_type=float)


def parse_share(text: str) -> float:
    """`0.071` or `7.1%`, which give the same float."""
    return float(f"{text[:-1]}e-2" if text.endswith("%") else text)


def size(least: int) -> Values:
    """A count of rows, or a share of them."""
    count, share = whole(least), number("", 1e-12, 1 - 1e-12)

    def parse(text: str) -> float:
        figure = parse_share(text)
        return int(figure) if figure % 1 == 0 and not text.endswith("%") else figure

    wanted = f"{count.wanted}, or a share between 0 and 1"
    return Values("N|SHARE", wanted, lambda v: count.allows(v) or share.allows(v), parse=parse)


def number_or(numbers: Values, metavar: str, is_other: Callable[[Any], bool]) -> Values:
    def parse(text: str) -> float | str:
        try:
            return float(text)
        except ValueError:
            return text

    return Values(metavar, numbers.wanted, lambda v: numbers.allows(v) or is_other(v), parse=parse)


def choice(choices: Sequence[str], synonyms: Mapping[str, str] | None = None) -> Values:
    """Case does not matter, and a dash may stand for an underscore."""

    def respell(value: Any) -> Any:
        name = value.lower().replace("-", "_") if isinstance(value, str) else None
        return value if name is None else (synonyms or {}).get(name, name)

    wanted = "one of " + ", ".join(map(repr, choices))
    return Values("NAME", wanted, lambda v: is_word(v, *choices), respell, choices=choices)


def choice_or_switch(choices: Sequence[str]) -> Values:
    names = choice(choices)
    return replace(
        names,
        wanted=f"False or {names.wanted}",
        allows=lambda value: _is_bool(value) or names.allows(value),
        parse=lambda text: _SWITCHES.get(text.lower(), text),
    )


def switch_or_number(wanted: str, low: float, high: float) -> Values:
    numbers = number_or(number(wanted, low, high), "X|False", _is_bool)
    return replace(numbers, parse=lambda text: _SWITCHES.get(text.lower(), numbers.parse(text)))


def is_word(value: object, *words: str) -> bool:
    """Unlike `in`, this is safe for an array."""
    return isinstance(value, str) and value in words


def _is_bool(value: object) -> bool:
    return type(value).__name__ == "bool"  # NumPy's too, which is not imported to find out.


def _is_encoding(name: Any) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, TypeError, ValueError):
        return False
    return True


def _delimiter(value: Any) -> str:
    names = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
    return (names | {"bar": "|", "pipe": "|"}).get(str(value).lower(), str(value))


def _texts(value: Any) -> tuple[str, ...]:
    given = [value] if isinstance(value, str | int | float) else value
    return tuple(str(each).strip() for each in given)


def _parse_names(text: str) -> list[str]:
    """Names with commas between them. Double quotes protect a comma inside one."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]


def parse_numbers_by_name(texts: list[str]) -> dict[str, float]:
    pairs = (pair.rsplit("=", 1) for text in texts for pair in _parse_names(text))
    return {name.strip(): float(figure) for name, figure in pairs}


def _parse_orders(texts: list[str]) -> dict[str, list[str]]:
    pairs = (text.split("=", 1) for text in texts)
    return {column.strip(): _parse_names(levels) for column, levels in pairs}


def _parse_costs(texts: list[str]) -> dict[tuple[str, str], float]:
    costs = {}
    for text in texts:
        classes, cost = text.rsplit("=", 1)
        actual, predicted = _parse_names(classes)
        costs[actual, predicted] = float(cost)
    return costs


SWITCH = Values(None, "True or False", _is_bool, flag_type=bool)
COLUMN = Values("COL")
COLUMNS = Values(
    "COL,...", flag_type=list[str], parse=lambda texts: [n for t in texts for n in _parse_names(t)]
)
TEXTS = Values("TEXT", respell=_texts, flag_type=list[str])
ENCODING = Values("NAME", "a known one, such as utf-8, cp1252, utf-16 or gb18030", _is_encoding)
DELIMITER = Values(
    "CHAR",
    "one character, such as ';', or 'tab'",
    lambda text: len(text) == 1 and text not in '"\r\n\0',
    _delimiter,
)
ORDERS = Values(
    "COL=LOW,...,HIGH",
    "a dict: {column: [levels, lowest first]}",
    lambda value: isinstance(value, Mapping),
    flag_type=list[str],
    parse=_parse_orders,
)
CLASS_WEIGHTS = Values(
    "CLASS=X,...|balanced",
    "a dict, {class: weight}, or 'balanced'",
    lambda value: isinstance(value, Mapping) or is_word(value, "balanced"),
    flag_type=list[str],
    parse=lambda texts: "balanced" if texts == ["balanced"] else parse_numbers_by_name(texts),
)
DIRECTIONS = Values(
    "COL=1|-1,...",
    "a dict, {column: 1 or -1}",
    lambda v: (
        isinstance(v, Mapping) and all(isinstance(s, Real) and s in (1, 0, -1) for s in v.values())
    ),
    flag_type=list[str],
    parse=parse_numbers_by_name,
)
COSTS = Values(
    "ACTUAL,PREDICTED=X",
    "a dict of the form {(actual, predicted): cost}",
    lambda v: isinstance(v, Mapping) and all(isinstance(k, tuple) and len(k) == 2 for k in v),
    flag_type=list[str],
    parse=_parse_costs,
)
