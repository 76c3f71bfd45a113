"""Grow, prune and size a tree, over either backend. A learner's page calls these in turn."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.learn import pruning
from plaintree.learn.backend import Backend
from plaintree.learn.checks import cost_matrix, named_positive
from plaintree.learn.constraints import check_first_split, with_sizes_in_rows
from plaintree.learn.curves import Curve, Trial
from plaintree.learn.fit_log import FitLog
from plaintree.learn.folds import held_share
from plaintree.learn.losses import HeldOutCounts, held_out_counts, row_weights
from plaintree.learn.memory import MemoryBackend
from plaintree.learn.monotone import UnboundedOptions, pruned_into_order
from plaintree.learn.pessimistic import CONFIDENCE
from plaintree.learn.pruning_state import PruningState
from plaintree.learn.recipes import Recipe
from plaintree.options import Options
from plaintree.options.table import HOLDOUT_PRUNERS
from plaintree.tree.fit_options import kept_learning
from plaintree.tree.model import Model
from plaintree.tree.monotone import made_monotone

RPART_CP = 0.01
CP_FOLDS = 10

Learner = Callable[["Pipeline"], list[Model]]  # It returns a tree for each of the `sizes`.


class Pipeline:
    """One fit. `options` are checked. Each of `sizes` is a `max_leaves`; a log allows only one."""

    def __init__(
        self,
        backend: Backend,
        options: Options,
        sizes: Sequence[int | None],
        log: FitLog | None = None,
    ) -> None:
        self.backend, self.sizes, self.log = backend, sizes, log
        self.options = with_sizes_in_rows(options, backend.n_rows)
        self._kept = kept_learning(options, backend.schema)
        self.schema = backend.schema
        self._training = self._held_out = backend
        if options.prune in HOLDOUT_PRUNERS and not isinstance(options.holdout, Table):
            self._training, self._held_out = backend.hold_out()

    def run(self, learner: Learner) -> list[Model]:
        """The learner's trees, in the user's own weights."""
        scale, positive = self.backend.scale, named_positive(self.schema, self.options)
        models = []
        for model, size in zip(learner(self), self.sizes, strict=True):
            # Several sizes make a curve, whose smallest tree is then the first split alone.
            check_first_split(model, self.options.first_split, self.options.max_leaves and size)
            weights = model.weights * scale
            model = replace(model, weights=weights, positive=positive, fit_options=self._kept)
            if isinstance(self.options, UnboundedOptions):
                model = pruned_into_order(model)
            models.append(made_monotone(model))
        return models

    def grow(self, recipe: Recipe) -> PruningState:
        if cp := given_cp(self.options):
            recipe = self.stopping_at(cp, recipe)
        model = self._training.grow(recipe, self.log, last=not finds_cp(self.options))
        if not model.rows[0].any():
            raise self._lopsided("all")
        return PruningState(model, self.log)

    def prune(self, tree: PruningState, recipe: Recipe) -> PruningState:
        """By the pruner that the options name. `recipe` grew the tree."""
        options, model = self.options, tree.model
        if options.prune in HOLDOUT_PRUNERS:
            counts, is_early = self._held_out_counts(model), options.prune == "early_stopping"
            kept = (pruning.early_stopping if is_early else pruning.reduced_error)(model, counts)
            tree.log_held_out(kept, counts)
            return tree.cut(kept)
        if not options.prune or model.n_nodes == 1:
            return tree
        if (cp := given_cp(options)) is not None:
            return tree.cut(pruning.cost_complexity(model, cp))
        assert isinstance(self.backend, MemoryBackend)  # Batches refuse the other two.
        if options.prune == "pessimistic":
            return self.backend.prune_pessimistically(tree, options.confidence or CONFIDENCE)
        trials, worth = [], pruning.complexities(model)
        for training, held_out in self.backend.folds(CP_FOLDS):
            grown = training.grow(recipe, trial=True)
            savings = held_out.counts_in(grown).error_savings(grown)
            trials.append(Trial(pruning.complexities(grown), *savings))
        curve = Curve.of(model, worth, trials)
        price = min(float(curve.prices[curve.best(simplicity=0)]), float(worth[0]))
        return tree.cut(pruning.cost_complexity(model, price, worth))

    def size(self, tree: PruningState) -> list[Model]:
        return [tree.within(size).model for size in self.sizes]

    def stopping_at(self, cp: float, recipe: Recipe) -> Recipe:
        """Do not split a node whose whole risk is under `cp` of the root's: it would be pruned."""
        totals = self.backend.totals()
        risk = totals[0]
        if self.schema.classes:
            costs = cost_matrix(self.schema, self.options.costs)
            costs = 1 - np.eye(len(totals)) if costs is None else costs
            # The grower sees errors, not costs, so allow for the dearest error.
            risk = (totals @ costs).min() / (costs.max() or 1.0)
        return recipe.with_settings(min_risk=max(recipe.params.min_risk, cp * risk))

    def _held_out_counts(self, model: Model) -> HeldOutCounts:
        if isinstance(table := self.options.holdout, Table):
            rows, weights = np.arange(table.n_rows), row_weights(table, self.backend.class_weights)
            return held_out_counts(model, table, rows, weights, self.options.threads)
        counts = self._held_out.counts_in(model)
        if not counts.passing[0].any():
            raise self._lopsided("none")
        return counts

    def _lopsided(self, how_many: str) -> PlaintreeError:
        n_rows = self.backend.n_rows
        share = held_share(self.options, n_rows)
        return PlaintreeError(
            f"A holdout of {share:.3g} holds out {how_many} of the {n_rows} rows."
        )


def given_cp(options: Options) -> float | None:
    """The `cp` to prune at. None for another pruner, or if held-out rows are to choose it."""
    if options.prune != "cost_complexity" or options.cp == "cv":
        return None
    if options.cp is None:
        return RPART_CP if options.algorithm == "cart" else None
    return float(options.cp)


def finds_cp(options: Options) -> bool:
    return options.prune == "cost_complexity" and given_cp(options) is None
