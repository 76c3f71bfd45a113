"""A tree as a sum in SQL, for rows that a blank shares among branches.

Each node with leaves is one term: what they add, times the row's part in that node. The part is
a product with one factor for each column on the path, however often the path tests it.
Subtrees are gathered under their common factors as far as the engines' limits on nesting allow.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from plaintree.arrays import Floats
from plaintree.errors import PlaintreeError
from plaintree.export.forks import Fork, united
from plaintree.export.sql_conditions import Speller, joined
from plaintree.tree.conditions import Condition, outcome_conditions
from plaintree.tree.model import BLEND, STOP


class _Gate:
    """What a path asks of one column, and the part of a row that it lets by if that is blank."""

    def __init__(self, speller: Speller, condition: Condition, blank_part: float) -> None:
        self.speller, self.condition, self.blank_part = speller, condition, blank_part

    def __and__(self, other: "_Gate") -> "_Gate":
        part = self.blank_part * other.blank_part
        return _Gate(self.speller, self.condition & other.condition, part)

    @cached_property
    def test(self) -> str:
        return self.speller.meets(self.condition, blank=self.blank_part > 0)

    @cached_property
    def factor(self) -> str | None:
        if self.blank_part in (0, 1):
            return None
        known = self.speller.meets(self.condition, blank=False)
        return f"CASE WHEN {known} THEN 1 ELSE {self.speller.dialect.number(self.blank_part)} END"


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
        amounts: dict[int, str] = {}
        sizes: dict[int, int] = {}  # The terms at and below each node that has any.
        for node, exits in reversed(self.exits.items()):
            ends = [
                (gate, answer)
                for to, gate in exits
                if to not in self.forks and (answer := answers[node if to == STOP else to])
            ]
            if ends:
                amounts[node] = self._amount(ends)
            if size := bool(ends) + sum(sizes.get(to, 0) for to, _ in exits):
                sizes[node] = size
        if not sizes:
            return self.speller.dialect.number(0.0)
        # A level of sums takes about twice the room of a level of CASE in an engine's parser.
        return self._sum(0, amounts, sizes, self.speller.dialect.nesting // 2, "  ")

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

    def _amount(self, ends: list[tuple[_Gate, float]]) -> str:
        """What a node's own leaves add, for the whole of a row that reaches it."""
        speller, number = self.speller, self.speller.dialect.number
        alike: dict[float, list[Condition]] = {}
        for gate, answer in ends:
            alike.setdefault(answer, []).append(gate.condition)
        clauses = [
            f"WHEN {speller.meets(condition, blank=False)} THEN {number(answer)}"
            for answer, conditions in alike.items()
            for condition in united(conditions)
        ]
        if if_blank := sum(gate.blank_part * answer for gate, answer in ends):
            blank = speller.is_blank(ends[0][0].condition.column)
            clauses.append(f"WHEN {blank} THEN {number(if_blank)}")
        return f"CASE {' '.join(clauses)} ELSE 0 END"

    def _sum(
        self, top: int, amounts: dict[int, str], sizes: dict[int, int], room: int, indent: str
    ) -> str:
        largest_gathered = sizes[top] ** (room / (room + 1))
        terms = []
        waiting: list[tuple[int, dict[int, _Gate]]] = [(top, {})]
        while waiting:
            node, path = waiting.pop()
            if path and 1 < sizes[node] <= largest_gathered:
                terms.append(_term(path, self._sum(node, amounts, sizes, room - 1, indent + "  ")))
                continue
            if node in amounts:
                terms.append(_term(path, amounts[node]))
            column = self.forks[node].split.index
            waiting.extend(
                (to, path | {column: path[column] & gate if column in path else gate})
                for to, gate in reversed(self.exits[node])
                if to in sizes
            )
        total = joined(f"\n{indent}+ ", terms)
        return f"(\n{indent}{total}\n{indent[2:]})"


def _term(gates: dict[int, _Gate], amount: str) -> str:
    if not gates:
        return amount
    test = joined(" AND ", [gate.test for gate in gates.values()])
    factors = [gate.factor for gate in gates.values() if gate.factor]
    return f"CASE WHEN {test} THEN {joined(' * ', [*factors, amount])} ELSE 0 END"
