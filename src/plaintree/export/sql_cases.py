"""A tree as one CASE expression, for rows that follow a single path.

The last way out of a node carries on in the same CASE, as `elif` does, so a chain of any length
needs no nesting. What still would not fit the engine's limit is listed flat, behind its path.
"""

from collections.abc import Sequence

from plaintree.export.forks import Fork, Way, united
from plaintree.export.sql_conditions import Speller
from plaintree.tree.model import BLEND, STOP

_INDENT = "  "


def single_path(
    forks: dict[int, Fork], speller: Speller, answers: Sequence[str], blended: str | None
) -> str:
    """`answers` holds each node's literal. A blended row gets `blended`, or else its node's."""
    return _Cases(forks, speller, answers, blended).write()


class _Cases:
    def __init__(
        self, forks: dict[int, Fork], speller: Speller, answers: Sequence[str], blended: str | None
    ) -> None:
        self.forks, self.speller, self.answers, self.blended = forks, speller, answers, blended
        self.lines: list[str] = []
        self.fixed: list[str | None] = list(answers)  # None where the answer depends on the row.
        self.height = [0] * len(answers)  # Levels of CASE, with every node nested.
        self.need = [0] * len(answers)  # The same, with the deepest way out of each node last.
        for node, fork in reversed(forks.items()):
            results = {self._result(node, way) for way in fork.ways}
            self.fixed[node] = results.pop() if len(results) == 1 else None
            if self.fixed[node] is None:
                children = [way.to for way in fork.ways if way.to >= 0]
                *_, second, first = sorted([0, 0, *(self.need[child] for child in children)])
                self.need[node] = max(first, second + 1)
                self.height[node] = 1 + max((self.height[child] for child in children), default=0)

    def write(self) -> str:
        if (fixed := self.fixed[0]) is not None:
            return fixed
        self.lines.append("CASE")
        self._list(0, "", self.speller.dialect.nesting, _INDENT)
        return "\n".join([*self.lines, "END"])

    def _result(self, node: int, way: Way) -> str | None:
        if way.to == BLEND and self.blended is not None:
            return self.blended
        return self.answers[node] if way.to in (STOP, BLEND) else self.fixed[way.to]

    def _ways(self, node: int, fork: Fork) -> list[Way]:
        """The ways out of a node, with levels that get the same answer listed together."""
        if fork.surrogates or fork.split.branches is None:
            return fork.ways
        alike: dict[str | int, list[Way]] = {}
        for way in fork.ways:
            alike.setdefault(self._result(node, way) or way.to, []).append(way)
        return [
            Way(ways[0].to, *united([way.condition for way in ways])) for ways in alike.values()
        ]

    def _list(self, node: int, path: str, room: int, indent: str) -> None:
        """Add clauses that answer every row that meets `path`, in at most `room` levels of CASE.

        Only a way that needs fewer levels than its node calls this again, so calls go no deeper
        than `room` and the logarithm of the tree's size.
        """
        while True:
            fork = self.forks[node]
            ways = self._ways(node, fork)
            if self.height[node] > room:
                ways = sorted(ways, key=lambda way: self.need[way.to] if way.to >= 0 else -1)
            for way in ways[:-1]:
                test = self.speller.takes(fork, way, indent)
                test = f"{path} AND {test}" if path else test
                if (result := self._result(node, way)) is not None:
                    self.lines.append(f"{indent}WHEN {test} THEN {result}")
                elif self.need[way.to] < room:
                    self.lines.append(f"{indent}WHEN {test} THEN CASE")
                    self._list(way.to, "", room - 1, indent + _INDENT)
                    self.lines.append(f"{indent}END")
                else:
                    self._list(way.to, test, room, indent)
            if (result := self._result(node, ways[-1])) is not None:
                start = f"WHEN {path} THEN" if path else "ELSE"
                self.lines.append(f"{indent}{start} {result}")
                return
            node = ways[-1].to
