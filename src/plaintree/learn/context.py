"""Grow any number of trees from one sorted table, each on its own rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.data.table import Table
from plaintree.kernels import layout
from plaintree.learn import workspace
from plaintree.learn.checks import balancing_factors, class_factors, cost_matrix
from plaintree.learn.fit_log import FitLog
from plaintree.learn.freeze import Freezer
from plaintree.learn.grower import Grower
from plaintree.learn.losses import HeldOutCounts, held_out_counts
from plaintree.learn.presort import presort
from plaintree.learn.recipes import NO_DEPTH_LIMIT, Recipe, recipe_for, with_close_competitors
from plaintree.options import Options
from plaintree.progress import Progress
from plaintree.threads import ThreadPool
from plaintree.tree.model import Model


@dataclass(frozen=True)
class Sample:
    """The rows that a tree learns from. Their weights are scaled to a mean of 1."""

    rows: Ints | None  # Rising; None for the whole table.
    size: int
    weights: Floats | None  # (table rows,); None when all are equal.
    scale: float  # Times this gives the user's weights back.

    @property
    def listed(self) -> Ints:
        return np.arange(self.size) if self.rows is None else self.rows

    def only(self, rows: Ints) -> "Sample":
        return replace(self, rows=rows, size=len(rows))


Fold = tuple[Sample, Ints]  # The training sample, and the rows held out.


class FitContext:
    def __init__(
        self, table: Table, options: Options, pool: ThreadPool, progress: Progress
    ) -> None:
        self.table, self.options, self.pool, self.progress = table, options, pool, progress
        self.costs = cost_matrix(table.schema, options.costs)
        self.recipe = recipe_for(table, options)
        self.presorted = presort(table, pool, self.recipe.least_gap)

    def sample(self, rows: Ints | None) -> Sample:
        size = self.table.n_rows if rows is None else len(rows)
        weights = self.weights_of(self.table, rows)
        if weights is None:
            return Sample(rows, size, None, 1.0)
        own = weights if rows is None else weights[rows]
        if own.min() == own.max():
            return Sample(rows, size, None, float(own[0]))
        return Sample(rows, size, weights / own.mean(), float(own.mean()))

    def weights_of(self, table: Table, training_rows: Ints | None) -> Floats | None:
        """A table's weights times the class weights, which the training rows alone may set."""
        class_weight, own = self.options.class_weight, self.table
        if class_weight is None:
            return table.weights
        if self.options.balanced:
            rows = slice(None) if training_rows is None else training_rows
            weights = None if own.weights is None else own.weights[rows]
            totals = np.bincount(own.target[rows], weights, len(own.schema.classes))
            factors = balancing_factors(totals.astype(np.float64))
        else:
            factors = class_factors(own.schema, class_weight)
        weighted: Floats = factors[table.target] * (1.0 if table.weights is None else table.weights)
        return weighted

    def grow(
        self,
        recipe: Recipe,
        sample: Sample,
        *,
        last: bool = False,
        trial: bool = False,
        log: FitLog | None = None,
    ) -> Model:
        """No tree may follow the `last`. Nobody will read a `trial`."""
        recipe = recipe if log else with_close_competitors(recipe, sample.size, trial)
        schema, params, rows = self.table.schema, recipe.params, sample.rows
        data = workspace.describe(self.presorted, recipe, rows, sample.weights)
        sharing = params.blanks == layout.SHARE and any(each.has_blanks for each in schema.columns)
        n_classes = max(len(schema.classes), 1)
        grower = Grower(params, data, n_classes, sample.size, self.pool, self.progress.advance)
        depth = -1 if log is None else log.max_depth
        growth = grower.grow(
            workspace.new_row_buffers(self.presorted, rows, sharing, consume=last),
            NO_DEPTH_LIMIT if depth is None else depth,
        )
        freezer = Freezer(self.presorted, recipe, data, rows, self.costs, rough=trial)
        model = freezer.model(growth)
        if log is not None:
            log.recipe, log.grown, log.weights = recipe, model, sample.weights
            seen = growth.snapshots.items()
            log.nodes = {node: freezer.node_log(growth, node, each) for node, each in seen}
        return model

    def rows_of(self, sample: Sample) -> tuple[Table, Floats | None]:
        rows, weights = sample.rows, sample.weights
        if rows is None:
            return self.table, weights
        return self.table.take(rows), None if weights is None else weights[rows]

    def held_out_counts(self, model: Model, rows: Ints, sample: Sample) -> HeldOutCounts:
        return held_out_counts(model, self.table, rows, sample.weights, self.pool.size)

    def trials(self, recipe: Recipe, folds: Sequence[Fold]) -> list[tuple[Model, HeldOutCounts]]:
        """Each fold's unpruned tree, and where its held-out rows arrive."""
        trees = [self.grow(recipe, training, trial=True) for training, _ in folds]
        return [
            (tree, self.held_out_counts(tree, held_out, training))
            for tree, (training, held_out) in zip(trees, folds, strict=True)
        ]

    def shuffled(self, sample: Sample, repeat: int = 0) -> Ints:
        """Positions in the sample, in a random order within each class or range of the target.

        Dealing them out in turn gives stratified folds.
        """
        order = np.random.default_rng([self.options.seed, repeat]).permutation(sample.size)
        target = self.table.target[sample.listed[order]]
        if not self.table.schema.classes:
            target = np.searchsorted(np.sort(target[:64]), target)
        return order[np.argsort(target.astype(np.int16), kind="stable")]

    def folds(self, sample: Sample, count: int, repeat: int = 0, used: int = 0) -> list[Fold]:
        """All `count` stratified folds, or the first `used`."""
        fold, rows = np.empty(sample.size, np.int8), sample.listed
        count = min(count, sample.size)
        fold[self.shuffled(sample, repeat)] = np.arange(sample.size) % count
        held = (fold == each for each in range(used or count))
        return [(sample.only(rows[~mask]), rows[mask]) for mask in held]
