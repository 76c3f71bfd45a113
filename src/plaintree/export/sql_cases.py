"""A tree as one CASE expression, for rows that follow a single path.

The last outcome of a node carries on in the same CASE, as `elif` does, so a chain of any length
needs no nesting. What still would not fit the engine's limit is listed flat, behind its path.
"""

from collections.abc import Sequence

from plaintree.export.decisions import DecisionNode, Outcome, union_of
from plaintree.export.sql_conditions import ConditionWriter
from plaintree.tree.model import BLEND, STOP

_INDENT = "  "


class SinglePath:
    """`answers` holds each node's literal. A blended row gets `blended`, or else its node's."""

    def __init__(
        self, writer: ConditionWriter, answers: Sequence[str], blended: str | None = None
    ) -> None:
        self.writer, self.answers, self.blended = writer, answers, blended
        self.lines: list[str] = []
        self.fixed: list[str | None] = list(answers)  # None where the answer depends on the row.
        self.height = [0] * len(answers)  # Levels of CASE, with every node nested.
        self.need = [0] * len(answers)  # The same, with the deepest outcome of each node last.
        for node, decision in reversed(writer.decisions.items()):
            results = {self._result(node, outcome) for outcome in decision.outcomes}
            self.fixed[node] = results.pop() if len(results) == 1 else None
            if self.fixed[node] is None:
                children = [outcome.to for outcome in decision.outcomes if outcome.to >= 0]
                *_, second, first = sorted([0, 0, *(self.need[child] for child in children)])
                self.need[node] = max(first, second + 1)
                self.height[node] = 1 + max((self.height[child] for child in children), default=0)

    def write(self) -> str:
        if (fixed := self.fixed[0]) is not None:
            return fixed
        self.lines.append("CASE")
        self._list(0, "", self.writer.dialect.nesting, _INDENT)
        return "\n".join([*self.lines, "END"])

    def _result(self, node: int, outcome: Outcome) -> str | None:
        if outcome.to == BLEND and self.blended is not None:
            return self.blended
        return self.answers[node] if outcome.to in (STOP, BLEND) else self.fixed[outcome.to]

    def _outcomes(self, node: int, decision: DecisionNode) -> list[Outcome]:
        """The outcomes of a node, with levels that get the same answer listed together."""
        if decision.surrogates or decision.split.branches is None:
            return decision.outcomes
        alike: dict[str | int, list[Outcome]] = {}
        for outcome in decision.outcomes:
            alike.setdefault(self._result(node, outcome) or outcome.to, []).append(outcome)
        return [
            Outcome(same[0].to, *union_of([o.condition for o in same])) for same in alike.values()
        ]

    def _list(self, node: int, path: str, room: int, indent: str) -> None:
        """Add clauses that answer every row that meets `path`, in at most `room` levels of CASE.

        Only a subtree that needs fewer levels than its node calls this again, so calls go no
        deeper than `room` and the logarithm of the tree's size.
        """
        while True:
            decision = self.writer.decisions[node]
            outcomes = self._outcomes(node, decision)
            if self.height[node] > room:
                outcomes = sorted(outcomes, key=lambda o: self.need[o.to] if o.to >= 0 else -1)
            for outcome in outcomes[:-1]:
                test = self.writer.takes(decision, outcome, indent)
                test = f"{path} AND {test}" if path else test
                if (result := self._result(node, outcome)) is not None:
                    self.lines.append(f"{indent}WHEN {test} THEN {result}")
                elif self.need[outcome.to] < room:
                    self.lines.append(f"{indent}WHEN {test} THEN CASE")
                    self._list(outcome.to, "", room - 1, indent + _INDENT)
                    self.lines.append(f"{indent}END")
                else:
                    self._list(outcome.to, test, room, indent)
            if (result := self._result(node, outcomes[-1])) is not None:
                start = f"WHEN {path} THEN" if path else "ELSE"
                self.lines.append(f"{indent}{start} {result}")
                return
            node = outcomes[-1].to
