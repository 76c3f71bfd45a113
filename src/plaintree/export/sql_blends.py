"""A tree as a sum in SQL, for rows that a blank shares among branches.

Each node that can answer is one term: its answer, times the row's part in it. That part is a
product with one factor for each column on the path, however often the path tests the column.
Subtrees are gathered under their common factors as far as the engines' limits on nesting allow.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from plaintree.arrays import Floats
from plaintree.errors import PlaintreeError
from plaintree.explain.conditions import Condition, outcome_conditions
from plaintree.export.forks import Fork
from plaintree.export.sql_conditions import Speller, joined
from plaintree.tree.model import BLEND, STOP

_NESTED_SUMS = 3  # SQLite's parser, before version 3.46, has room for little more.


class _Gate:
    """What a path asks of one column, and the part of a row that it lets by if that is blank."""

    def __init__(self, speller: Speller, condition: Condition, blank_part: float) -> None:
        self.speller, self.condition, self.blank_part = speller, condition, blank_part

    def __and__(self, other: "_Gate") -> "_Gate":
        part = self.blank_part * other.blank_part
        return _Gate(self.speller, self.condition & other.condition, part)

    @cached_property
    def test(self) -> str:
        return self.speller.meets(replace(self.condition, blank=self.blank_part > 0))

    @cached_property
    def factor(self) -> str | None:
        if self.blank_part in (0, 1):
            return None
        blank = self.speller.is_blank(self.condition.column)
        return f"CASE WHEN {blank} THEN {self.speller.dialect.number(self.blank_part)} ELSE 1 END"


class _Exit(NamedTuple):
    to: int  # A child, or STOP.
    gate: _Gate


class Blends:
    """Writes the weighted sum of any one number that each node holds."""

    def __init__(self, forks: dict[int, Fork], speller: Speller) -> None:
        self.forks, self.speller = forks, speller
        self.exits = {node: list(self._exits(fork)) for node, fork in forks.items()}

    def total(self, numbers: Floats) -> str:
        """numbers: (nodes,)."""
        answers: list[float] = numbers.tolist()
        sizes = [int(answer != 0) for answer in answers]  # The terms at and below each node.
        for node, exits in reversed(self.exits.items()):
            sizes[node] = sum(sizes[node if to == STOP else to] for to, _ in exits)
        return self._sum(0, answers, sizes, _NESTED_SUMS, "  ")

    def _exits(self, fork: Fork) -> Iterator[_Exit]:
        conditions = {way.to: way.condition for way in fork.ways}
        blend = conditions.pop(BLEND, None)
        if fork.surrogates or (blend is not None and (blend.has_values or blend.unseen)):
            raise PlaintreeError(
                "This tree cannot be written as SQL: it blends branches, and it also has "
                "surrogates or blends values that are not blank. The Python export can hold it."
            )
        for child in sorted(fork.shares.keys() - conditions.keys()):
            conditions[child] = outcome_conditions(fork.split, [child - fork.first_child])[0]
        for to, condition in conditions.items():
            part = 1.0 if condition.blank else fork.shares.get(to, 0.0)
            yield _Exit(to, _Gate(self.speller, condition, part))

    def _sum(self, top: int, answers: list[float], sizes: list[int], room: int, indent: str) -> str:
        number = self.speller.dialect.number
        largest_gathered = sizes[top] ** (room / (room + 1))
        terms = []
        waiting: list[tuple[int, dict[int, _Gate]]] = [(top, {})]
        while waiting:
            node, path = waiting.pop()
            column = self.forks[node].split.index
            deeper = []
            for to, gate in self.exits[node]:
                answer = answers[node if to == STOP else to]
                if not (answer if to == STOP else sizes[to]):
                    continue
                gates = path | {column: path[column] & gate if column in path else gate}
                if to not in self.forks:
                    terms.append(_term(gates, number(answer)))
                elif 1 < sizes[to] <= largest_gathered:
                    inner = self._sum(to, answers, sizes, room - 1, indent + "  ")
                    terms.append(_term(gates, inner))
                else:
                    deeper.append((to, gates))
            waiting.extend(reversed(deeper))
        if not terms:
            return number(0.0)
        total = joined(f"\n{indent}+ ", terms)
        return f"(\n{indent}{total}\n{indent[2:]})"


def _term(gates: dict[int, _Gate], amount: str) -> str:
    test = joined(" AND ", [gate.test for gate in gates.values()])
    factors = [gate.factor for gate in gates.values() if gate.factor]
    return f"CASE WHEN {test} THEN {joined(' * ', [*factors, amount])} ELSE 0 END"
