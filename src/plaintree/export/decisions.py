"""The routing rule of each node, restated as conditions that another language can express."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import isfinite, ulp
from typing import NamedTuple

import numpy as np

from plaintree.data.schema import Column
from plaintree.data.values import EXACT_IN_A_FLOAT, MICROSECONDS_A_DAY
from plaintree.errors import PlaintreeError
from plaintree.tree.conditions import Condition, all_codes, narrowed, outcome_conditions
from plaintree.tree.model import BLEND, PASS, STOP, Model, Test


class Outcome(NamedTuple):
    """Where a node sends rows: a child, STOP or BLEND. `condition` is the split's own part."""

    to: int
    condition: Condition


@dataclass(frozen=True, slots=True)
class DecisionNode:
    """An inner node. Each row that reaches it takes exactly one of `outcomes`.

    The node's fallback is folded into its last test, so that test never passes.
    """

    first_child: int
    split: Test
    surrogates: list[Test]
    outcomes: list[Outcome]
    shares: dict[int, float]  # The children that have a part in a blend.

    def clauses(self, outcome: Outcome) -> list[tuple[Condition, Condition]]:
        """For each test in turn: the values that it sends to `outcome`, and all that it decides."""
        branch = outcome.to - self.first_child if outcome.to >= 0 else outcome.to
        return [
            (outcome_conditions(test, [branch])[0], _decided(test))
            for test in (self.split, *self.surrogates)
        ]


def decision_nodes(model: Model) -> dict[int, DecisionNode]:
    """The inner nodes, parents first. Values that cannot come so far are left out."""
    n_children, fallbacks = model.nodes["n_children"].tolist(), model.nodes["fallback"].tolist()
    first_children, shares = model.first_child.tolist(), model.nodes["share"].tolist()
    found = {}
    # Levels left to each column, on the path to the nodes that are still to come.
    paths: dict[int, dict[int, Condition]] = {0: {}}
    for node in np.flatnonzero(n_children).tolist():
        path = paths.pop(node)
        *tests, last = model.tests_at(node)
        split, *surrogates = *tests, _with_fallback(last, fallbacks[node])
        first = first_children[node]
        children = range(first, first + n_children[node])
        ends = [end for end in (STOP, BLEND) if any(_gives(t, end) for t in (split, *surrogates))]
        conditions = outcome_conditions(split, [*range(len(children)), *ends])
        narrows = split.branches is not None and not surrogates and BLEND not in ends
        if not surrogates and split.index in path:
            conditions = narrowed(conditions, path[split.index])
        for child, condition in zip(children, conditions, strict=False):
            if n_children[child]:
                paths[child] = path | {split.index: condition} if narrows else path
        outcomes = [
            Outcome(to, condition)
            for to, condition in zip([*children, *ends], conditions, strict=True)
            if surrogates or condition.has_values or condition.blank or condition.unseen
        ]
        blend = {c: shares[c] for c in children if shares[c] > 0} if BLEND in ends else {}
        # Nothing reaches a node that has no outcome, but it must still be written.
        found[node] = DecisionNode(
            first, split, surrogates, outcomes or [Outcome(STOP, conditions[0])], blend
        )
    return found


def union_of(conditions: list[Condition]) -> list[Condition]:
    """Conditions of one test, as one if they list levels."""
    if len(conditions) == 1 or conditions[0].codes is None:
        return conditions
    either = replace(
        conditions[0],
        codes=frozenset().union(*(each.codes or () for each in conditions)),
        blank=any(each.blank for each in conditions),
        unseen=any(each.unseen for each in conditions),
    )
    return [either]


def comparisons(condition: Condition) -> list[tuple[str, float | int]]:
    """The bounds of an interval, as signs and values."""
    found = []
    if condition.has_lower:
        found.append((">=" if condition.lower_closed else ">", condition.lower))
    if condition.has_upper:
        found.append(("<=" if condition.upper_closed else "<", condition.upper))
    if condition.column.kind == "datetime":
        return [(sign, _exact_moment(sign, cut)) for sign, cut in found]
    return found


def moment_at(column: Column, cut: float | int) -> datetime:
    """The cut of a column of dates or times."""
    try:
        ticks = int(cut) * (MICROSECONDS_A_DAY if column.kind == "date" else 1)
        return datetime(1970, 1, 1) + timedelta(microseconds=ticks)
    except OverflowError:
        raise PlaintreeError(
            f"This tree cannot be exported: it cuts {column.name!r} outside the years 1 to 9999."
        ) from None


def _exact_moment(sign: str, cut: float | int) -> float | int:
    """The microsecond at which the test turns. Far from 1970, several share one float."""
    if not isfinite(cut) or abs(cut) < EXACT_IN_A_FLOAT:
        return cut
    step = 1 if sign in ("<=", ">") else -1
    moment = int(cut) + step * int(ulp(cut))
    while float(moment) != cut:
        moment -= step
    return moment


def _with_fallback(test: Test, fallback: int) -> Test:
    branches = test.branches
    if branches is None and test.blank != PASS:
        return test
    return replace(
        test,
        branches=None if branches is None else np.where(branches == PASS, fallback, branches),
        blank=fallback if test.blank == PASS else test.blank,
        unseen=fallback if test.unseen == PASS else test.unseen,
    )


def _gives(test: Test, outcome: int) -> bool:
    if test.branches is None:
        return test.blank == outcome
    return outcome in (test.blank, test.unseen) or outcome in test.branches


def _decided(test: Test) -> Condition:
    if test.branches is None:
        return Condition(test.column, blank=test.blank != PASS)
    return Condition(
        test.column,
        frozenset(np.flatnonzero(test.branches != PASS).tolist()),
        all_codes(len(test.branches)),
        blank=test.blank != PASS,
        unseen=test.unseen != PASS,
    )
