"""Count a recorded node's rows by value and by threshold, for the tables of the worked steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.data.schema import Column
from plaintree.data.table import Table
from plaintree.kernels.criteria import node_score, split_score, uses_entropy
from plaintree.kernels.layout import COUNT, COUNT_SLACK, WEIGHT
from plaintree.learn import fit_log
from plaintree.learn.recipes import Recipe
from plaintree.teaching.worked import Cut, Group, WorkedCandidate
from plaintree.text import enumerated, phrase
from plaintree.tree.conditions import Condition, branch_conditions, format_cut, format_level
from plaintree.tree.model import PASS, Test

_CUTS_KEPT = 100
_LEVELS_NAMED = 6
_NO_LOGS = np.empty(0)


class Tallies:
    """The rows of one node. A tally is the kernels' `sums`, after the sum of squared amounts."""

    def __init__(
        self, table: Table, recipe: Recipe, node: fit_log.NodeLog, weights: Floats
    ) -> None:
        self.table, self.recipe, self.rows = table, recipe, node.rows
        self.classes = table.schema.classes
        self.fractions, self.weights = node.fractions, node.fractions * weights[node.rows]
        self.target, self.mean = table.target[node.rows], 0.0
        if len(node.rows) and not self.classes:
            self.mean = float(np.average(self.target, weights=self.weights))
            self.target = self.target - self.mean
        self.total = self._tally(np.zeros(len(node.rows), np.int64), 1)[0]

    def group(self, label: str, tally: Floats) -> Group:
        sums, criterion = tally[1:], self.recipe.params.criterion
        weight, impurity = float(sums[WEIGHT]), 0.0
        if weight > 0:
            base = 0.0 if uses_entropy(criterion) else weight if self.classes else tally[0]
            impurity = max(0.0, float(base - node_score(sums, criterion, _NO_LOGS)) / weight)
        counts = dict(zip(self.classes, sums.tolist(), strict=False))
        mean = None if self.classes or weight <= 0 else self.mean + float(sums[0]) / weight
        return Group(label, float(sums[COUNT]), weight, counts, mean, impurity)

    def is_constant(self, index: int) -> bool:
        values, blank = self._values(index)
        known = values[~blank]
        return not len(known) or bool((known == known[0]).all())

    def candidate(self, found: fit_log.ColumnSplit) -> WorkedCandidate:
        column = self.table.schema.columns[found.column]
        values, blank = self._values(found.column)
        distinct, ranks = np.unique(values[~blank], return_inverse=True)
        buckets = np.full(len(values), len(distinct))  # Blanks come last.
        buckets[~blank] = ranks
        known, blanks = self._tally(blank.astype(np.int64), 2)
        apart = found.blank is None and blank.any()
        candidate = WorkedCandidate(
            column.name,
            [],
            self.group("known", known if apart else self.total),
            self.group("blank", blanks) if apart else None,
            found.gain + found.penalty,
            found.penalty,
            found.information,
            blank_branch=found.blank,
        )
        if found.cut is not None:
            return self._with_cut(candidate, found, column, distinct, buckets)
        names = [format_level(column.levels[code]) for code in distinct.tolist()]
        tallies = self._tally(buckets, len(distinct) + 1)
        names += [] if found.blank is None else [phrase("(missing)")]
        by_value = [self.group(name, tally) for name, tally in zip(names, tallies, strict=False)]
        if not found.groups:
            return replace(candidate, branches=by_value)
        sides = np.array([found.groups[code] for code in distinct.tolist()])
        labels = [
            _grouping(column, distinct[sides == side], found.blank == side) for side in (0, 1)
        ]
        return replace(
            candidate,
            branches=self._sides(labels, sides, found, buckets),
            values=by_value,
            n_choices=2 ** (len(names) - 1) - 1,
        )

    def _values(self, index: int) -> tuple[Array, Mask]:
        values = self.table.columns[index][self.rows]
        return values, values < 0 if self.table.schema.columns[index].has_levels else np.isnan(
            values
        )

    def _tally(self, places: Ints, n_places: int) -> Floats:
        """(places, 1 + sums): the rows added up by their place."""

        def added(amounts: Floats) -> Array:
            return np.bincount(places, amounts, n_places)

        if self.classes:
            width = len(self.classes)
            by_class = np.bincount(places * width + self.target, self.weights, n_places * width)
            amounts = [np.zeros(n_places), by_class.reshape(n_places, width)]
        else:
            amounts = [added(self.weights * self.target**2), added(self.weights * self.target)]
        return np.column_stack([*amounts, added(self.weights), added(self.fractions)]).astype(float)

    def _sides(
        self, labels: Sequence[str], sides: Ints, found: fit_log.ColumnSplit, buckets: Ints
    ) -> list[Group]:
        places = np.append(sides, 2 if found.blank is None else found.blank)[buckets]
        return [self.group(*pair) for pair in zip(labels, self._tally(places, 3), strict=False)]

    def _with_cut(
        self,
        candidate: WorkedCandidate,
        found: fit_log.ColumnSplit,
        column: Column,
        distinct: Array,
        buckets: Ints,
    ) -> WorkedCandidate:
        assert found.cut is not None
        cut, strict = found.cut, self.recipe.strict and column.kind != "integer"
        distinct = distinct.astype(np.float64)
        sides = (distinct >= cut if strict else distinct > cut).astype(np.int64)
        threshold: float | int | None = cut
        branches = None
        if column.has_levels:
            threshold, branches = None, (np.arange(len(column.levels)) > cut).astype(np.int64)
        elif column.kind == "integer" and np.isfinite(cut):
            threshold = int(column.levels[int(cut)])
        blank = PASS if found.blank is None else found.blank
        test = Test(found.column, column, threshold, strict, 0, branches, blank, PASS, 1.0)
        labels = [each.predicate.removeprefix("= ") for each in branch_conditions(test, 2)]
        cuts, n_cuts = list[Cut](), 0
        if sides.any():
            cuts, n_cuts = self._cuts(found, column, distinct, buckets, int(sides.argmax()) - 1)
        return replace(
            candidate,
            branches=self._sides(labels, sides, found, buckets),
            n_choices=found.n_cuts,
            threshold=None if column.binary else threshold,
            cuts=cuts,
            n_cuts=n_cuts,
        )

    def _cuts(
        self, found: fit_log.ColumnSplit, column: Column, distinct: Floats, buckets: Ints, best: int
    ) -> tuple[list[Cut], int]:
        """The cuts that leave enough rows on each side, and their count. Cut `i` follows bucket
        `i`. Learned blanks stay on the side that the best cut gave them.
        """
        params, counts = self.recipe.params, np.bincount(buckets, self.fractions, len(distinct) + 1)
        known = counts[:-1].sum()
        below = np.cumsum(counts[:-2])
        low_rows = below + counts[-1] * (found.blank == 0)
        high_rows = known - below + counts[-1] * (found.blank == 1)
        least = max(params.min_side, min(params.side_share * known, params.side_cap))
        allowed = np.flatnonzero(np.minimum(low_rows, high_rows) >= least - COUNT_SLACK)
        if self.recipe.least_gap and found.n_cuts < len(allowed):  # It held for this column.
            allowed = allowed[distinct[allowed] + self.recipe.least_gap < distinct[allowed + 1]]
        spread = np.linspace(0, len(allowed) - 1, min(len(allowed), _CUTS_KEPT)).round()
        kept = np.union1d(allowed[spread.astype(np.int64)], [best])
        stretches = np.append(np.searchsorted(kept, np.arange(len(distinct))), len(kept) + 1)
        tallies = self._tally(stretches[buckets], len(kept) + 2)
        lows = np.cumsum(tallies[:-2], axis=0) + tallies[-1] * (found.blank == 0)
        highs = np.cumsum(tallies[-2:0:-1], axis=0)[::-1] + tallies[-1] * (found.blank == 1)
        whole = (lows[0] + highs[0])[1:]
        before = node_score(whole, params.criterion, _NO_LOGS)
        cuts = [
            Cut(
                _value_text(column, distinct[index]),
                _value_text(column, distinct[index + 1]),
                self.group("below", low),
                self.group("above", high),
                float(split_score(low[1:], whole, params.criterion, _NO_LOGS) - before)
                / float(self.total[WEIGHT]),
                index == best,
            )
            for index, low, high in zip(kept.tolist(), lows, highs, strict=True)
        ]
        return cuts, len(allowed)


def _value_text(column: Column, value: float) -> str:
    if column.has_levels or column.kind == "integer":
        return format_level(column.levels[int(value)])
    return format_cut(column, float(value))


def _grouping(column: Column, codes: Ints, with_blanks: bool) -> str:
    if len(codes) > _LEVELS_NAMED + 1:
        names = [format_level(column.levels[code]) for code in codes.tolist()]
        return enumerated(names, _LEVELS_NAMED) + (phrase(" or missing") if with_blanks else "")
    condition = Condition(column, frozenset(codes.tolist()), blank=with_blanks)
    return condition.predicate.removeprefix("= ").removeprefix(phrase("in {levels}", levels=""))
