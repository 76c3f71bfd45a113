"""The backend for a table in memory. It is sorted once, however many trees grow from it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.kernels.layout import NO_DEPTH_LIMIT, NO_GUIDE, SHARE, Guide
from plaintree.learn import folds, workspace
from plaintree.learn.backend import class_weights
from plaintree.learn.checks import cost_matrix
from plaintree.learn.fit_log import FitLog
from plaintree.learn.freeze import Freezer
from plaintree.learn.grower import Grower
from plaintree.learn.losses import HeldOutCounts, held_out_counts, row_weights, sums_by_node
from plaintree.learn.pessimistic import prune_pessimistically
from plaintree.learn.presort import Presorted, presort
from plaintree.learn.pruning_state import PruningState
from plaintree.learn.recipes import Recipe, with_close_competitors
from plaintree.options import Options
from plaintree.progress import Progress
from plaintree.threads import ThreadPool
from plaintree.tree.edit import recounted
from plaintree.tree.events import unit_deviance
from plaintree.tree.model import Model
from plaintree.tree.router import Router


@dataclass(frozen=True)
class MemoryBackend:
    """A `Backend`. Only this one can cross-validate, and prune pessimistically."""

    table: Table
    options: Options
    pool: ThreadPool
    progress: Progress
    rows: Ints | None = None  # Rising; None for the whole table.
    class_weights: Floats = field(default_factory=lambda: np.ones(1))
    weights: Floats | None = None  # (table rows,); None when all are equal.
    scale: float = 1.0
    # By `least_gap`. Every backend that is made from this one shares it.
    presorted: dict[float, Presorted] = field(default_factory=dict)

    @property
    def schema(self) -> Schema:
        return self.table.schema

    @property
    def n_rows(self) -> int:
        return self.table.n_rows if self.rows is None else len(self.rows)

    @property
    def is_binned(self) -> bool:
        return False

    def training_on(self, rows: Ints | None) -> "MemoryBackend":
        """The backend of one fit. Its rows alone set the class weights and the scale."""
        unscaled = replace(self, rows=rows, weights=self.table.weights)
        factors = class_weights(self.schema, self.options, unscaled.totals)
        backend = replace(self, rows=rows, class_weights=factors)
        if (weights := row_weights(self.table, factors)) is None:
            return backend
        own = weights[backend._own]
        if own.min() == own.max():
            return replace(backend, scale=float(own[0]))
        return replace(backend, weights=weights / own.mean(), scale=float(own.mean()))

    def totals(self) -> Floats:
        target, weights = self.table.target[self._own], self._own_weights
        if self.schema.classes:
            return np.bincount(target, weights, len(self.schema.classes)).astype(np.float64)
        mean = np.average(target, weights=weights)
        is_poisson = self.options.criterion == "poisson"
        losses = unit_deviance(target, mean) if is_poisson else (target - mean) ** 2
        return np.array([losses.sum() if weights is None else (losses * weights).sum()])

    def grow(
        self,
        recipe: Recipe,
        log: FitLog | None = None,
        *,
        last: bool = False,
        trial: bool = False,
        guide: Guide = NO_GUIDE,
    ) -> Model:
        recipe = recipe if log else with_close_competitors(recipe, self.n_rows, trial)
        presorted, schema, params = self.presorted_for(recipe), self.schema, recipe.params
        data = workspace.describe(presorted, recipe, self.rows, self.weights)
        sharing = params.blanks == SHARE and any(each.has_blanks for each in schema.columns)
        n_classes = max(len(schema.classes), 1)
        report = self.progress.advance
        grower = Grower(params, data, n_classes, self.n_rows, self.pool, report, guide)
        logged_depth = -1 if log is None else log.max_depth
        buffers = workspace.new_row_buffers(presorted, self.rows, sharing, consume=last)
        if sharing and self.table.fractions is not None:
            buffers.fractions[: self.n_rows] = self.table.fractions[self._own]
        growth = grower.grow(buffers, NO_DEPTH_LIMIT if logged_depth is None else logged_depth)
        costs = cost_matrix(schema, self.options.costs)
        freezer = Freezer(presorted, recipe, data, self.rows, costs, trial)
        model = freezer.model(growth)
        if log is not None:
            log.recipe, log.weights = recipe, self.weights
            log.grown = replace(model, weights=model.weights * self.scale)
            seen = growth.snapshots.items()
            log.nodes = {node: freezer.node_log(growth, node, each) for node, each in seen}
        return model

    def presorted_for(self, recipe: Recipe) -> Presorted:
        if recipe.least_gap not in self.presorted:
            self.presorted[recipe.least_gap] = presort(self.table, self.pool, recipe.least_gap)
        return self.presorted[recipe.least_gap]

    def hold_out(self) -> "tuple[MemoryBackend, MemoryBackend]":
        share, seed = folds.held_share(self.options, self.n_rows), self.options.seed
        if not self.options.sizes_itself:
            return self._split(folds.deal_holdout(self.table, share, seed, self.rows))
        return self._split(folds.held_rows(self.table, share, seed, self.rows))

    def counts_in(self, model: Model) -> HeldOutCounts:
        return held_out_counts(model, self.table, self.row_numbers, self.weights, self.pool.size)

    def recount(self, model: Model) -> Model:
        columns = {index: self.table.columns[index][self._own] for index in model.used_columns}
        ends = Router(model).route(columns, self.n_rows, self.pool.size).ends
        target, weights = self.table.target[self._own], self._own_weights
        sums = sums_by_node(model, ends, target, weights, centres=model.values[ends, 0])
        if self.schema.classes:
            rows = sums if weights is None else sums_by_node(model, ends, target, None)
            return recounted(model, np.hstack([rows, sums]), np.empty((0, 2)))
        rows = np.bincount(ends, minlength=model.n_nodes).astype(np.float64)
        return recounted(model, np.column_stack([rows, sums[:, 0]]), sums[:, 1:])

    def learn_from_sample(
        self, learn: "Callable[[MemoryBackend], Model]", log: FitLog | None = None
    ) -> Model | None:
        rows = self.row_numbers[folds.sampled_rows(self.table)[self._own]]
        if len(rows) < folds.FEW_ROWS:
            return None
        weights = None if self.weights is None else self.weights[rows]
        model = learn(
            replace(self, table=self.table.take(rows), rows=None, weights=weights, presorted={})
        )
        if log is not None:
            log.weights, log.sampled = self.weights, True
            log.nodes = {at: replace(seen, rows=rows[seen.rows]) for at, seen in log.nodes.items()}
        return model

    def folds(self, count: int, repeat: int = 0, used: int = 0) -> "list[Fold]":
        """All `count` folds, or the first `used`."""
        count = min(count, folds.most_folds(self.table, self.rows))
        fold = folds.deal_folds(self.table, count, self.options.seed, self.rows, repeat)
        return [self._split(fold == each) for each in range(min(used or count, count))]

    def prune_pessimistically(self, tree: PruningState, confidence: float) -> PruningState:
        table = self.table if self.rows is None else self.table.take(self.rows)
        weights = self._own_weights
        if table.fractions is not None:
            weights = table.fractions if weights is None else weights * table.fractions
        return prune_pessimistically(tree, table, weights, confidence, self.pool)

    @property
    def _own(self) -> Ints | slice:
        """Picks these rows out of a column, with no copy if they are all of it."""
        return slice(None) if self.rows is None else self.rows

    @property
    def _own_weights(self) -> Floats | None:
        return None if self.weights is None else self.weights[self._own]

    @property
    def row_numbers(self) -> Ints:
        return np.arange(self.n_rows) if self.rows is None else self.rows

    def _split(self, held: Mask) -> "Fold":
        rows = self.row_numbers
        return replace(self, rows=rows[~held]), replace(self, rows=rows[held])


Fold = tuple[MemoryBackend, MemoryBackend]  # The rows to train on, and those held out.
