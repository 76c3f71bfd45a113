"""Open one node in the grower, and read off each column's best split and any split's surrogates."""

from dataclasses import dataclass, replace
from functools import cached_property
from operator import is_

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.schema import BLANK
from plaintree.data.table import Table
from plaintree.kernels import entry, grow, layout
from plaintree.kernels.search import LOOKUP
from plaintree.learn import workspace
from plaintree.learn.freeze import Freezer
from plaintree.learn.grower import Grower
from plaintree.learn.presort import Presorted
from plaintree.learn.recipes import Recipe
from plaintree.shaping.sample import Sample
from plaintree.threads import ThreadPool
from plaintree.tree.model import LEVEL


@dataclass(frozen=True)
class Split:
    """What parts a node's rows, before anything is settled for the rows that it cannot place."""

    column: int
    cut: float  # Encoded; NaN for a split that lists its levels.
    strict: bool
    levels: Array  # Of LEVEL.
    n_branches: int
    blank: int = -1  # The branch of blanks, if that is chosen already.


@dataclass(frozen=True)
class Found:
    split: Split
    gain: float  # For each unit of the node's weight, and before any penalty.
    information: float


def listed(codes: Ints, branches: Ints) -> Array:
    levels = np.empty(len(codes), LEVEL)
    levels["code"], levels["branch"] = codes, branches
    return levels


def searchable(table: Table) -> Table:
    """To the grower, a value that has no place in a column's order can only be a blank."""
    columns = [
        np.maximum(values, BLANK) if column.has_levels and values.min() < BLANK else values
        for column, values in zip(table.schema.columns, table.columns, strict=True)
    ]
    is_same = all(map(is_, columns, table.columns))
    return table if is_same else replace(table, columns=tuple(columns))


class NodeSearch:
    """`presorted` holds the sample's table. No row is moved, so it can serve again."""

    def __init__(
        self, presorted: Presorted, recipe: Recipe, sample: Sample, pool: ThreadPool
    ) -> None:
        self._recipe, self._pool, self._size = recipe, pool, sample.size
        weights, self._scale = sample.table.weights, 1.0
        if weights is not None:
            self._scale = float(weights.mean())
            weights = weights / self._scale
        self._data = workspace.describe(presorted, recipe, None, weights)
        self._freezer = Freezer(presorted, recipe, self._data, None, None)
        sharing = sample.fractions is not None
        buffers = workspace.new_row_buffers(presorted, sample.rows, sharing, consume=True)
        if sample.fractions is not None:
            buffers.fractions[: sample.size] = sample.fractions
        self._n_classes = max(len(sample.table.schema.classes), 1)
        self._grower = Grower(
            recipe.params, self._data, self._n_classes, sample.size, pool, lambda _: None
        )
        self._worker, self._opened = self._grower.top, self._grower.top.opened
        self._worker.add_root(buffers, 0, sample.size, 0, 1.0)
        self._found = self._opened.found[:0]
        if self._worker.run(grow.OPEN, 0) == grow.SEARCH:
            self._pass_over_columns(grow.SEARCH)
            found = self._opened.found[self._data.column_order]
            self._found = found[found["gain"] > layout.NO_SCORE]
        self.best_splits = self._ranked()

    def _pass_over_columns(self, phase: int) -> None:
        scratches = self._grower.scratches
        self._pool.map(
            lambda part: self._worker.run(phase, 0, part, len(scratches), scratches[part]),
            range(len(scratches)),
        )

    def _ranked(self) -> list[Found]:
        """Highest gain first; ties keep the order of the table."""
        found, total = self._found, self._opened.total[layout.WEIGHT]
        gains = np.maximum(found["gain"] + found["penalty"], 0)
        steps = np.round(gains / (self._worker.state["tolerance"] or 1.0))
        order = np.argsort(-steps, kind="stable")
        tests, levels = self._frozen(found[order], 0)
        n_branches = self._data.columns["n_branches"][found["column"]]
        return [
            Found(
                Split(
                    int(test["column"]),
                    float(test["cut"]),
                    bool(test["strict"]),
                    levels[test["first_level"] :][: test["n_levels"]],
                    int(n_branches[each]),
                    int(found["blank"][each]),
                ),
                float(gains[each] / total),
                float(found["information"][each]),
            )
            for each, test in zip(order.tolist(), tests, strict=True)
        ]

    def tallies(self) -> list[Floats]:
        """For each of `best_splits`, a tally for each branch, then one for the rows left over.

        Errors are about `centre`.
        """

        def tally_span(span: range) -> list[Floats]:
            lookup = np.empty_like(self._grower.scratches[0].order[LOOKUP])
            branch, tallies = np.empty(self._size, np.uint16), []
            for split in (self.best_splits[each].split for each in span):
                tally = np.zeros((split.n_branches + 1, 2 * self._n_classes + 2))
                arrays = self._data, self._worker.buffers, self._opened
                entry.tally_found(*arrays, self._slots[split.column], lookup, branch, tally)
                tally[:, self._n_classes :] *= self._scale
                tallies.append(tally)
            return tallies

        pool = self._pool if self._grower.threads > 1 else ThreadPool(1)
        parts = pool.map(tally_span, pool.spans(len(self.best_splits)))
        return [tally for part in parts for tally in part]

    @property
    def centre(self) -> float:
        """What a numeric target's errors are taken about."""
        is_centred = self._recipe.criterion != "poisson"
        return float(self._worker.output.nodes["mean"][0]) * is_centred

    def tests(self, split: Split, branches: Ints, heaviest: int) -> tuple[Array, Array]:
        """The split as the learner would keep it, then its surrogates; and their lists of levels.

        branches: each row's, or -1 where the split cannot place it. The search ends with this.
        """
        own = np.zeros(1, layout.SPLIT)
        own["column"], own["blank"] = self._slots[split.column], split.blank
        own["gain"], own["below"], own["above"] = 1.0, -1, -1
        if self._recipe.params.surrogates and split.n_branches == 2:
            own = np.concatenate([own, self._surrogates(split, branches)], dtype=layout.SPLIT)
        tests, levels = self._frozen(own, heaviest)
        tests["cut"][0], tests["strict"][0] = split.cut, split.strict
        tests["first_level"][0], tests["n_levels"][0] = len(levels), len(split.levels)
        return tests, np.concatenate([levels, split.levels])

    def _surrogates(self, split: Split, branches: Ints) -> Array:
        opened, state, size = self._opened, self._worker.state, self._size
        is_placed, by_rows = branches >= 0, grow.goes_by_rows(self._recipe.params, state)
        weights = None if by_rows else opened.weight[:size]
        opened.label[:size] = np.where(is_placed, branches, layout.UNPLACED)
        opened.amount[:size] = 1.0 if weights is None else np.where(is_placed, weights, 1.0)
        sides = np.bincount(opened.label[:size], weights, 2)[:2]
        tolerance = state["tolerance"] = grow.AGREEMENT_TOLERANCE * opened.total[layout.WEIGHT]
        self._pass_over_columns(grow.FIND_SURROGATES)
        found, kept = opened.found.copy(), []
        found["gain"][self._slots[split.column]] = layout.NO_SCORE
        for _ in range(self._recipe.params.surrogates):
            best = entry.best_gain(found, self._data.column_order, float(sides.max()), tolerance)
            if best < 0:
                break
            kept.append(best)
            found["gain"][best] = layout.NO_SCORE
        surrogates = opened.found[kept]
        surrogates["gain"] /= sides.sum()
        return surrogates

    def _frozen(self, splits: Array, heaviest: int) -> tuple[Array, Array]:
        splits["first_level"] = self._data.columns["first_level"][splits["column"]]
        cuts, majority = self._freezer.cuts(splits), np.full(len(splits), heaviest)
        return self._freezer.tests(splits, cuts, majority, self._opened.listed)

    @cached_property
    def _slots(self) -> list[int]:
        """Where the grower keeps each column of the table."""
        return list(self._data.column_order.tolist())
