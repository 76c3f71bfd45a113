"""Grow the many trees that auto only judges. They keep ranks, and never get thresholds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.data.schema import Schema
from plaintree.kernels import entry
from plaintree.kernels.layout import FOLLOW, GUIDE_NODE, NO_GUIDE, SPLIT, Guide
from plaintree.kernels.ranked import Ranked
from plaintree.learn import workspace
from plaintree.learn.checks import cost_matrix
from plaintree.learn.grower import Grower, Growth
from plaintree.learn.losses import log_loss, loss_per_bit, sums_by_node
from plaintree.learn.memory import MemoryBackend
from plaintree.learn.recipes import Recipe
from plaintree.learn.sizing import Judged, measure_for, shrunk
from plaintree.threads import ThreadPool
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import LEVEL, NODE, TEST, Model

_CELLS_WORTH_A_THREAD = 20_000
_MANY_CLASSES = 50
_CHARGE = 0.5  # Of the grower's penalty. Held-out rows price the rest of what chance gains.
_NO_TESTS, _NO_LEVELS = np.zeros(0, TEST), np.zeros(0, LEVEL)
Job = TypeVar("Job")
Result = TypeVar("Result")


def has_many_classes(schema: Schema) -> bool:
    """Each node counts every class, so such drafts are large, and few may be held at once."""
    return len(schema.classes) >= _MANY_CLASSES


@dataclass(frozen=True)
class Draft(Judged):
    """A two-way tree. Its model has counts and answers, but no tests."""

    growth: Growth
    recipe: Recipe

    @cached_property
    def risk_a_bit(self) -> float:
        """What the grower's gains and penalties are worth as risk. In regression they are one."""
        if not self.model.schema.classes:
            return 1.0
        totals = self.model.weights[:1]
        return float(self.risk[0] / (log_loss(totals / totals.sum(), totals)[0] or 1.0))

    @cached_property
    def charged_risk(self) -> Floats:
        """Each split saves less by its charge, so one picked from many options must do more."""
        grown = self.growth.nodes
        inner, charges = grown["n_children"] > 0, np.zeros(len(grown))
        charges[inner] = self.growth.splits["penalty"][grown["first_split"][inner]]
        return self.risk - subtree_sums(self.model, _CHARGE * self.risk_a_bit * charges)

    def bits_gained(self) -> Floats:
        """(nodes,): by each split, after its penalty."""
        grown, splits = self.growth.nodes, self.growth.splits
        inner, bits = grown["n_children"] > 0, np.zeros(len(grown))
        bits[inner] = splits["gain"][grown["first_split"][inner]]
        if not self.model.schema.classes:
            bits[inner] /= loss_per_bit(self.model)[inner]
        return bits

    def guide(self, kept: Mask, otherwise: int) -> Guide:
        """Follow the splits that are `kept`; any other node has the order `otherwise`."""
        grown, splits = self.growth.nodes, self.growth.splits
        nodes = np.empty(len(grown), GUIDE_NODE)
        nodes["order"], nodes["heaviest"] = np.where(kept, FOLLOW, otherwise), grown["heaviest"]
        nodes["first"], nodes["second"] = self.model.first_child, self.model.first_child + 1
        splits = splits if len(splits) else np.zeros(1, SPLIT)
        return Guide(
            nodes, splits.take(grown["first_split"], mode="clip"), self.growth.levels, False
        )


class Drafter:
    """Grows drafts from a backend's rows, or from some of them. Each grows on one thread."""

    def __init__(self, backend: MemoryBackend, recipe: Recipe) -> None:
        self.backend, self.presorted = backend, backend.presorted_for(recipe)
        self.data = workspace.describe(self.presorted, recipe, None, backend.weights)
        self.rows = backend.row_numbers
        self.n_cells = backend.n_rows * len(self.data.columns)
        self._costs = cost_matrix(backend.schema, backend.options.costs)
        self._measure = ""  # The first draft, of all the rows, settles it.
        self._one_thread = ThreadPool(1)
        self._one_thread.stop = backend.pool.stop
        ranks = np.empty((len(self.data.columns), backend.table.n_rows), np.int32)
        entry.rank_rows(self.presorted.codes, self.presorted.runs, ranks)
        self.ranked = Ranked(ranks, len(self.data.first_cell))

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        shares = self.n_cells >= _CELLS_WORTH_A_THREAD and not has_many_classes(self.backend.schema)
        return (self.backend.pool if shares else self._one_thread).map(work, jobs)

    def grow(self, recipe: Recipe, guide: Guide = NO_GUIDE, rows: Ints | None = None) -> Draft:
        backend, schema = self.backend, self.backend.schema
        rows = backend.rows if rows is None else rows
        size, n_classes = len(self.rows if rows is None else rows), max(len(schema.classes), 1)
        report = backend.progress.advance
        grower = Grower(recipe.params, self.data, n_classes, size, self._one_thread, report, guide)
        growth = grower.grow(workspace.new_row_buffers(self.presorted, rows, False, False))
        nodes = np.zeros(len(growth.nodes), NODE)
        for name in ("n_children", "spread", "deviance"):
            nodes[name] = growth.nodes[name]
        counts, weights = growth.counts[:, :n_classes], growth.counts[:, n_classes:].copy()
        figures = counts, weights, growth.nodes["mean"][:, None].copy(), self._costs
        model = Model(schema, "auto", recipe.criterion, nodes, _NO_TESTS, _NO_LEVELS, *figures)
        self._measure = self._measure or measure_for(model)
        return Draft(shrunk(model), self._measure, growth, recipe)

    def leaves(self, guide: Guide, rows: Ints) -> Ints:
        leaves = np.empty(len(rows), np.int64)
        entry.find_leaves(guide, self.ranked, rows, leaves)
        return leaves

    def held_out_sums(self, draft: Draft, rows: Ints) -> Floats:
        model, backend = draft.model, self.backend
        ends = self.leaves(draft.guide(model.nodes["n_children"] > 0, 0), rows)
        weight = None if backend.weights is None else backend.weights[rows]
        return subtree_sums(model, sums_by_node(model, ends, backend.table.target[rows], weight))
