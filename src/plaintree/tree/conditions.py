"""The one condition formatter. Text, rules, pictures and explanations all read it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import ceil, floor, inf, isfinite

import numpy as np

from plaintree.arrays import Ints
from plaintree.data.match import value_encoder
from plaintree.data.notation.clocks import format_duration, format_time
from plaintree.data.schema import CLOCKS, TEMPORAL, Column, Level
from plaintree.data.values import plain, quoted, read_number
from plaintree.errors import PlaintreeError
from plaintree.text import format_number, phrase
from plaintree.tree.model import PASS, Model, Test

_NO_CODES: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Condition:
    """The values of one column that take a branch, or a whole path.

    A column with levels has `codes`, out of the `possible` ones that could have come this far;
    any other has an interval, in the units of `Test.cut`.
    """

    column: Column
    codes: frozenset[int] | None = None
    possible: frozenset[int] = _NO_CODES
    lower: float | int = -inf
    lower_closed: bool = True
    upper: float | int = inf
    upper_closed: bool = True
    blank: bool = False  # Blanks are sent this way by the test itself.
    unseen: bool = False  # So are values that training never saw.
    passed: frozenset[int] = _NO_CODES  # Levels that only a surrogate or a fallback sends this way.
    most_names: int | None = None  # Its text lists only so many levels, and counts the others.

    def __and__(self, other: "Condition") -> "Condition":
        lower, lower_open = max(
            (self.lower, not self.lower_closed), (other.lower, not other.lower_closed)
        )
        upper, upper_closed = min(
            (self.upper, self.upper_closed), (other.upper, other.upper_closed)
        )
        codes, passed = None, _NO_CODES
        if self.codes is not None and other.codes is not None:
            codes = self.codes & other.codes
            passed = self.passed & other.passed | self.passed & other.codes
            passed |= self.codes & other.passed
        return Condition(
            self.column,
            codes,
            max(self.possible, other.possible, key=len),
            lower,
            not lower_open,
            upper,
            upper_closed,
            self.blank and other.blank,
            self.unseen and other.unseen,
            passed,
        )

    def __str__(self) -> str:
        return self._text

    @property
    def predicate(self) -> str:
        """The condition without its column: `<= 5`, `= red`, `in {a, b} or missing`."""
        return self._predicate(*self._bounds())

    @property
    def has_lower(self) -> bool:
        return self.lower > -inf or not self.lower_closed

    @property
    def has_upper(self) -> bool:
        return self.upper < inf or not self.upper_closed

    @property
    def has_values(self) -> bool:
        """Whether any value that is neither blank nor unseen meets it."""
        if self.codes is not None:
            return bool(self.codes)
        touching = self.lower == self.upper and self.lower_closed and self.upper_closed
        return self.lower < self.upper or touching

    @property
    def only_value(self) -> Level | None:
        """The one level that meets it; or 0 or 1, where it parts the two in a binary column."""
        if self.codes is not None:
            return self.column.levels[min(self.codes)] if len(self.codes) == 1 else None
        if not self.column.binary or self.has_lower == self.has_upper:
            return None
        inside = [value for value in (0, 1) if self._contains(value)]
        return inside[0] if len(inside) == 1 else None

    def _contains(self, value: float) -> bool:
        is_above = self.lower <= value if self.lower_closed else self.lower < value
        return is_above and (value <= self.upper if self.upper_closed else value < self.upper)

    @property
    def mentions_blank(self) -> bool:
        """Whether the text says that blanks meet it. It does only if training saw some."""
        is_only_blanks = not (self.has_values or (self.column.partial and self.unseen))
        return self.blank and (self.column.has_blanks or is_only_blanks)

    @cached_property
    def _text(self) -> str:
        lower, upper = self._bounds()
        if lower is None or upper is None:
            return f"{self.column.name} {self._predicate(lower, upper)}"
        sign = "<=" if self.lower_closed else "<"
        return f"{lower} {sign} {self.column.name} {self._below(upper)}{self._or_missing()}"

    def _bounds(self) -> tuple[str | None, str | None]:
        """The two ends as text, each None where nothing lies beyond it."""
        column, codes = self.column, self.codes
        if not self.has_values:
            return None, None
        if codes is None:
            return (
                format_cut(column, self.lower) if self.has_lower else None,
                format_cut(column, self.upper) if self.has_upper else None,
            )
        first, last = min(codes), max(codes)
        if column.kind != "ordered" or first == last or last - first >= len(codes):
            return None, None
        possible = self.possible or all_codes(len(column.levels))
        return (
            format_level(column.levels[first]) if first > min(possible) else None,
            format_level(column.levels[last]) if last < max(possible) else None,
        )

    def _predicate(self, lower: str | None, upper: str | None) -> str:
        if self.column.partial and self.unseen:
            return self._all_but(self.possible - (self.codes or _NO_CODES)) + self._or_missing()
        if not self.has_values:
            if self.blank:
                return phrase("is missing")
            return phrase("is a new value") if self.unseen else phrase("has no possible value")
        if self.column.binary and self.only_value is not None:
            return f"= {self.only_value}{self._or_missing()}"
        is_whole = not self.column.partial
        parts = [] if lower is None else [f"{'>=' if self.lower_closed else '>'} {lower}"]
        if upper is not None:
            parts.append(self._below(upper))
        if parts:
            return phrase(" and ").join(parts) + self._or_missing()
        if self.codes is None or (len(self.codes) == len(self.possible) > 1 and is_whole):
            return phrase("has any value") if self.blank else phrase("is not missing")
        return self._levels_text(self.codes) + self._or_missing()

    def _below(self, upper: str) -> str:
        return f"{'<=' if self.upper_closed else '<'} {upper}"

    def _or_missing(self) -> str:
        return phrase(" or missing") if self.mentions_blank else ""

    def _levels_text(self, codes: frozenset[int]) -> str:
        levels = self.column.levels
        if len(codes) == 1:
            return f"= {format_level(levels[min(codes)])}"
        if 0 < len(self.possible) - len(codes) < len(codes) and not self.column.partial:
            return self._all_but(self.possible - codes)
        return phrase("in {levels}", levels=_format_set(levels, codes, self.most_names))

    def _all_but(self, others: frozenset[int]) -> str:
        levels = self.column.levels
        if len(others) == 1:
            return f"!= {format_level(levels[min(others)])}"
        if not others:
            return phrase("is not missing")
        return phrase("not in {levels}", levels=_format_set(levels, others, self.most_names))


def branch_conditions(test: Test, n_branches: int) -> list[Condition]:
    """What takes each branch of a test, whatever was asked above it."""
    return outcome_conditions(test, range(n_branches))


def outcome_conditions(test: Test, outcomes: Iterable[int]) -> list[Condition]:
    """The values for which a test gives each outcome: a branch, STOP or PASS."""
    if test.branches is None:
        return [_interval(test, outcome) for outcome in outcomes]
    groups = _group_codes(test.branches)
    possible = all_codes(len(test.branches))
    passed = frozenset(groups.get(PASS, ()))
    return [
        Condition(
            test.column,
            frozenset(groups.get(outcome, ())),
            possible,
            blank=test.blank == outcome,
            unseen=test.unseen == outcome,
            passed=passed,
        )
        for outcome in outcomes
    ]


def readable_cut(test: Test) -> float | int:
    """The test's cut; for dates and times, the whole unit that parts them in the same way."""
    cut = test.cut
    assert cut is not None
    if test.column.kind in TEMPORAL and isfinite(cut):
        return ceil(cut) if test.strict else floor(cut)
    return cut


def walk_conditions(model: Model) -> Iterator[tuple[int, Condition | None, dict[int, Condition]]]:
    """Each node in reading order, with the condition on its edge (None at the root) and the
    conditions of its whole path, merged by column. Levels that cannot come so far are left out.
    """
    n_children, first_child = model.nodes["n_children"].tolist(), model.first_child.tolist()
    waiting: list[tuple[int, Condition | None, dict[int, Condition]]] = [(0, None, {})]
    while waiting:
        node, _, path = entry = waiting.pop()
        yield entry
        if not n_children[node]:
            continue
        test = model.split_at(node)
        above = path.get(test.index)
        edges = merged = branch_conditions(test, n_children[node])
        if above is not None:
            merged = [above & edge for edge in edges]
            edges = narrowed(edges, above)
        waiting.extend(
            (first_child[node] + branch, edges[branch], path | {test.index: merged[branch]})
            for branch in reversed(range(len(edges)))
        )


def edge_conditions(model: Model) -> dict[int, Condition]:
    """The condition on the edge into each node but the root."""
    return {node: edge for node, edge, _ in walk_conditions(model) if edge is not None}


def format_level(level: Level) -> str:
    return format_number(level) if isinstance(level, float) else str(level)


def format_cut(column: Column, cut: float | int) -> str:
    if column.kind == "date" and isfinite(cut):
        return str(np.datetime64(floor(cut), "D"))
    if column.kind == "datetime" and isfinite(cut):
        moment = str(np.datetime64(floor(cut), "us")).replace("T", " ")
        return moment.rstrip("0").rstrip(".")
    if column.kind in CLOCKS and isfinite(cut):
        return (format_time if column.kind == "time" else format_duration)(floor(cut))
    return format_number(cut)


def parse_cut(column: Column, given: object) -> float | int:
    """A cut in the units of `Test.cut`, from a value or from the text that `format_cut` gives.

    In a column with levels, it is the code of the level that is given.
    """
    cut = _read_cut(column, given)
    if cut != cut or (column.has_levels and cut < 0):
        raise PlaintreeError(f"Column {quoted(column.name)} cannot be cut at {quoted(given)}.")
    if column.kind != "integer":
        return cut
    number = read_number(given) if isinstance(given, str) else plain(given)
    if not isinstance(number, int | float):
        raise PlaintreeError(f"Column {quoted(column.name)} needs a number, not {quoted(given)}.")
    return floor(number) if isfinite(number) else number


def _read_cut(column: Column, given: object) -> float:
    """As cuts are printed or, failing that, as the column was written: 30,000 or 01/06/2024."""
    try:
        cut = value_encoder(Column(column.name, column.kind, column.levels))(given)
    except PlaintreeError:
        return value_encoder(column)(given)
    # No cut is printed as 12.500, so beside decimal commas its point parts thousands.
    has_commas = column.kind == "number" and column.reading.decimal == ","
    if has_commas and isinstance(given, str) and re.fullmatch(r"-?[1-9]\d*\.\d\d0", given):
        return value_encoder(column)(given)
    return cut


@lru_cache(maxsize=64)
def all_codes(n_levels: int) -> frozenset[int]:
    return frozenset(range(n_levels))


def narrowed(edges: list[Condition], above: Condition) -> list[Condition]:
    """The edges, less what an earlier test of their column has sent elsewhere."""
    if above.codes is not None:
        possible = above.codes | above.passed
        edges = [
            replace(edge, codes=possible & (edge.codes or _NO_CODES), possible=possible)
            for edge in edges
        ]
    unseen = above.unseen or above.column.partial  # There it is what words a branch as "not".
    return [
        replace(edge, blank=edge.blank and above.blank, unseen=edge.unseen and unseen)
        if (edge.blank and not above.blank) or (edge.unseen and not unseen)
        else edge
        for edge in edges
    ]


def _interval(test: Test, outcome: int) -> Condition:
    column, blank = test.column, test.blank == outcome
    if outcome == test.low:
        return Condition(
            column, upper=readable_cut(test), upper_closed=not test.strict, blank=blank
        )
    if outcome == 1 - test.low:
        return Condition(column, lower=readable_cut(test), lower_closed=test.strict, blank=blank)
    return Condition(column, lower=inf, lower_closed=False, blank=blank)


def _group_codes(branches: Ints) -> dict[int, list[int]]:
    """The rising codes of the levels that take each branch, PASS or STOP."""
    if len(branches) > 64 and branches.max() < 2:
        return {b: np.flatnonzero(branches == b).tolist() for b in np.unique(branches).tolist()}
    groups: dict[int, list[int]] = {}
    for code, branch in enumerate(branches.tolist()):
        groups.setdefault(branch, []).append(code)
    return groups


def _format_set(levels: tuple[Level, ...], codes: frozenset[int], most: int | None) -> str:
    n_left_out = 0 if most is None or len(codes) <= most + 1 else len(codes) - most
    names = (format_level(levels[code]) for code in sorted(codes)[: len(codes) - n_left_out])
    # A comma inside a name would read as two names.
    listed = ", ".join(f'"{name}"' if "," in name else name for name in names)
    if n_left_out:
        listed = phrase("{names} and {count} more", names=listed, count=f"{n_left_out:,}")
    return "{" + listed + "}"
