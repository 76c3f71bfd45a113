"""The one condition formatter. Text, rules, pictures and explanations all read it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from plaintree.data.schema import Column, Level
from plaintree.tree.model import Model, Test


@dataclass(frozen=True)
class Condition:
    """The values of one column that take a branch, or a whole path.

    A column with levels has `codes`, out of the `possible` ones that could have come this far;
    any other has an interval, in the units of `Test.cut`.
    """

    column: Column
    codes: frozenset[int] | None = None
    possible: frozenset[int] = frozenset()
    lower: float | int = -inf
    lower_closed: bool = True
    upper: float | int = inf
    upper_closed: bool = True
    blank: bool = False  # Blanks are sent this way by the test itself.
    unseen: bool = False  # So are values that training never saw.

    def __and__(self, other: "Condition") -> "Condition":
        lower, lower_open = max((each.lower, not each.lower_closed) for each in (self, other))
        upper, upper_closed = min((each.upper, each.upper_closed) for each in (self, other))
        return Condition(
            self.column,
            None if self.codes is None or other.codes is None else self.codes & other.codes,
            self.possible | other.possible,
            lower,
            not lower_open,
            upper,
            upper_closed,
            self.blank and other.blank,
            self.unseen and other.unseen,
        )

    def __str__(self) -> str:
        if self.codes is None and self._has_lower and self._has_upper and self._has_values:
            lower = format_cut(self.column, self.lower)
            sign = "<=" if self.lower_closed else "<"
            return f"{lower} {sign} {self.column.name} {self._upper_text()}{self._blank_text()}"
        return f"{self.column.name} {self.predicate}"

    @property
    def predicate(self) -> str:
        """The condition without its column: `<= 5`, `= red`, `in {a, b} or missing`."""
        if not self._has_values:
            return "is missing" if self.blank else "is a new value"
        if self.codes is not None:
            return self._levels_text(self.codes)
        bounds = []
        if self._has_lower:
            sign = ">=" if self.lower_closed else ">"
            bounds.append(f"{sign} {format_cut(self.column, self.lower)}")
        if self._has_upper:
            bounds.append(self._upper_text())
        return " and ".join(bounds) + self._blank_text() if bounds else "is not missing"

    @property
    def _has_lower(self) -> bool:
        return self.lower > -inf or not self.lower_closed

    @property
    def _has_upper(self) -> bool:
        return self.upper < inf or not self.upper_closed

    @property
    def _has_values(self) -> bool:
        if self.codes is not None:
            return bool(self.codes)
        touching = self.lower == self.upper and self.lower_closed and self.upper_closed
        return self.lower < self.upper or touching

    def _upper_text(self) -> str:
        return f"{'<=' if self.upper_closed else '<'} {format_cut(self.column, self.upper)}"

    def _blank_text(self) -> str:
        return " or missing" if self.blank and self.column.has_blanks else ""

    def _levels_text(self, codes: frozenset[int]) -> str:
        levels = self.column.levels
        if len(codes) == len(levels) > 1:
            return "is not missing"
        if len(codes) == 1:
            text = f"= {format_level(levels[min(codes)])}"
        elif self.column.kind == "ordered" and min(codes) == 0 == max(codes) - len(codes) + 1:
            text = f"<= {format_level(levels[max(codes)])}"
        elif self.column.kind == "ordered" and min(codes) + len(codes) == len(levels):
            text = f">= {format_level(levels[min(codes)])}"
        elif 0 < len(others := self.possible - codes) < len(codes):
            text = f"not in {_format_set(levels, others)}"
        else:
            text = f"in {_format_set(levels, codes)}"
        return text + self._blank_text()


def branch_conditions(test: Test, n_branches: int) -> list[Condition]:
    """What takes each branch of a test, whatever was asked above it."""
    conditions = [
        Condition(test.column, blank=test.blank == branch, unseen=test.unseen == branch)
        for branch in range(n_branches)
    ]
    if test.branches is not None:
        groups: dict[int, list[int]] = {}
        for code, branch in enumerate(test.branches.tolist()):
            groups.setdefault(branch, []).append(code)
        possible = frozenset(range(len(test.branches)))
        return [
            replace(condition, codes=frozenset(groups.get(branch, ())), possible=possible)
            for branch, condition in enumerate(conditions)
        ]
    assert test.cut is not None
    low, high = test.low, 1 - test.low
    conditions[low] = replace(conditions[low], upper=test.cut, upper_closed=not test.strict)
    conditions[high] = replace(conditions[high], lower=test.cut, lower_closed=test.strict)
    return conditions


def walk_conditions(model: Model) -> Iterator[tuple[int, Condition | None, dict[int, Condition]]]:
    """Each node in reading order, with the condition on its edge (None at the root) and the
    conditions of its whole path, merged by column. Levels that cannot come so far are left out.
    """
    waiting: list[tuple[int, Condition | None, dict[int, Condition]]] = [(0, None, {})]
    while waiting:
        node, _, path = entry = waiting.pop()
        yield entry
        children = model.children(node)
        if not children:
            continue
        test = model.split_at(node)
        above = path.get(test.index)
        edges = branch_conditions(test, len(children))
        for child, edge in zip(reversed(children), reversed(edges), strict=True):
            merged = edge if above is None else above & edge
            if above is not None:
                possible = above.codes or frozenset()
                edge = replace(edge, codes=merged.codes, possible=possible, blank=merged.blank)
            waiting.append((child, edge, path | {test.index: merged}))


def edge_conditions(model: Model) -> dict[int, Condition]:
    """The condition on the edge into each node but the root."""
    return {node: edge for node, edge, _ in walk_conditions(model) if edge is not None}


def format_level(level: Level) -> str:
    return format_number(level) if isinstance(level, float) else str(level)


def format_number(number: float | int) -> str:
    """The shortest text that reads back as the same number."""
    if isinstance(number, int):
        return str(number)
    if number == 0 or 1e-7 <= abs(number) < 1e16:
        return np.format_float_positional(number + 0.0, trim="-")
    return repr(float(number))


def format_cut(column: Column, cut: float | int) -> str:
    if column.kind == "date":
        return str(np.datetime64(int(cut), "D"))
    if column.kind == "datetime":
        moment = str(np.datetime64(int(cut), "us")).replace("T", " ")
        return moment.rstrip("0").rstrip(".")
    return format_number(cut)


def _format_set(levels: tuple[Level, ...], codes: frozenset[int]) -> str:
    names = (format_level(levels[code]) for code in sorted(codes))
    # A comma inside a name would read as two names.
    return "{" + ", ".join(f'"{name}"' if "," in name else name for name in names) + "}"
