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
from plaintree.export.decisions import DecisionNode, union_of
from plaintree.export.sql_conditions import ConditionWriter, join_terms
from plaintree.tree.conditions import Condition, outcome_conditions
from plaintree.tree.model import BLEND, STOP


class _ColumnCheck:
    """What a path asks of one column, and the part of a row that it lets by if that is blank."""

    def __init__(self, writer: ConditionWriter, condition: Condition, blank_part: float) -> None:
        self.writer, self.condition, self.blank_part = writer, condition, blank_part

    def __and__(self, other: "_ColumnCheck") -> "_ColumnCheck":
        part = self.blank_part * other.blank_part
        return _ColumnCheck(self.writer, self.condition & other.condition, part)

    @cached_property
    def test(self) -> str:
        return self.writer.meets(self.condition, blank=self.blank_part > 0)

    @cached_property
    def factor(self) -> str | None:
        if self.blank_part in (0, 1):
            return None
        known = self.writer.meets(self.condition, blank=False)
        return f"CASE WHEN {known} THEN 1 ELSE {self.writer.dialect.number(self.blank_part)} END"


class _Edge(NamedTuple):
    to: int  # A child, or STOP.
    check: _ColumnCheck


class Blends:
    """Writes the weighted sum of any one number that each node holds."""

    def __init__(self, writer: ConditionWriter) -> None:
        self.decisions, self.writer = writer.decisions, writer
        self.edges = {node: list(self._edges(each)) for node, each in self.decisions.items()}

    def total(self, numbers: Floats) -> str:
        """numbers: (nodes,)."""
        answers: list[float] = numbers.tolist()
        amounts: dict[int, str] = {}
        sizes: dict[int, int] = {}  # The terms at and below each node that has any.
        for node, edges in reversed(self.edges.items()):
            ends = [
                (check, answer)
                for to, check in edges
                if to not in self.decisions and (answer := answers[node if to == STOP else to])
            ]
            if ends:
                amounts[node] = self._amount(ends)
            if size := bool(ends) + sum(sizes.get(to, 0) for to, _ in edges):
                sizes[node] = size
        if not sizes:
            return self.writer.dialect.number(0.0)
        # A level of sums takes about twice the room of a level of CASE in an engine's parser.
        return self._sum(0, amounts, sizes, self.writer.dialect.nesting // 2, "  ")

    def _edges(self, decision: DecisionNode) -> Iterator[_Edge]:
        conditions = {outcome.to: outcome.condition for outcome in decision.outcomes}
        blend = conditions.pop(BLEND, None)
        if decision.surrogates or (blend is not None and (blend.has_values or blend.unseen)):
            raise PlaintreeError(
                "This tree cannot be written as SQL: it blends branches, and it also has "
                "surrogates or blends values that are not missing. The Python export can hold it."
            )
        for child in sorted(decision.shares.keys() - conditions.keys()):
            branch = child - decision.first_child
            conditions[child] = outcome_conditions(decision.split, [branch])[0]
        for to, condition in conditions.items():
            part = 1.0 if condition.blank else decision.shares.get(to, 0.0)
            yield _Edge(to, _ColumnCheck(self.writer, condition, part))

    def _amount(self, ends: list[tuple[_ColumnCheck, float]]) -> str:
        """What a node's own leaves add, for the whole of a row that reaches it."""
        writer, number = self.writer, self.writer.dialect.number
        alike: dict[float, list[Condition]] = {}
        for check, answer in ends:
            alike.setdefault(answer, []).append(check.condition)
        clauses = [
            f"WHEN {writer.meets(condition, blank=False)} THEN {number(answer)}"
            for answer, conditions in alike.items()
            for condition in union_of(conditions)
        ]
        if if_blank := sum(check.blank_part * answer for check, answer in ends):
            blank = writer.is_blank(ends[0][0].condition.column)
            clauses.append(f"WHEN {blank} THEN {number(if_blank)}")
        return f"CASE {' '.join(clauses)} ELSE 0 END"

    def _sum(
        self, top: int, amounts: dict[int, str], sizes: dict[int, int], room: int, indent: str
    ) -> str:
        largest_gathered = sizes[top] ** (room / (room + 1))
        terms = []
        waiting: list[tuple[int, dict[int, _ColumnCheck]]] = [(top, {})]
        while waiting:
            node, path = waiting.pop()
            if path and 1 < sizes[node] <= largest_gathered:
                terms.append(_term(path, self._sum(node, amounts, sizes, room - 1, indent + "  ")))
                continue
            if node in amounts:
                terms.append(_term(path, amounts[node]))
            column = self.decisions[node].split.index
            waiting.extend(
                (to, path | {column: path[column] & check if column in path else check})
                for to, check in reversed(self.edges[node])
                if to in sizes
            )
        total = join_terms(f"\n{indent}+ ", terms)
        return f"(\n{indent}{total}\n{indent[2:]})"


def _term(checks: dict[int, _ColumnCheck], amount: str) -> str:
    if not checks:
        return amount
    test = join_terms(" AND ", [check.test for check in checks.values()])
    factors = [check.factor for check in checks.values() if check.factor]
    return f"CASE WHEN {test} THEN {join_terms(' * ', [*factors, amount])} ELSE 0 END"
