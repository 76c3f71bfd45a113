"""From a table and options to a model: check, sort, grow, prune."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from plaintree.arrays import Ints, Mask
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.learn import pruning
from plaintree.learn.checks import checked
from plaintree.learn.context import FitContext, Sample
from plaintree.learn.curves import Curve
from plaintree.learn.fit_log import FitLog
from plaintree.learn.losses import error_loss, held_out_counts, training_risk
from plaintree.learn.pessimistic import CONFIDENCE, prune_pessimistically
from plaintree.learn.pruning import KeptSplits
from plaintree.learn.pruning_state import PruningState
from plaintree.learn.recipes import Recipe, with_params
from plaintree.learners import auto
from plaintree.options import Options
from plaintree.progress import Progress
from plaintree.threads import ThreadPool
from plaintree.tree.edit import tidied
from plaintree.tree.model import Model

RPART_CP = 0.01
_RPART_FOLDS = 10
HELD_OUT_SHARE = 1 / 3


def learn(table: Table, options: Options, log: FitLog | None = None) -> Model:
    with _context(table, options, 1) as context:
        sample = context.sample(None)
        (model,) = _fit(context, sample, [options.max_leaves], last=True, log=log)
    return replace(tidied(model), data_notes=table.notes)


def learn_folds(table: Table, options: Options, training_masks: Sequence[Mask]) -> list[Model]:
    """A model for each mask of rows. All keep the table's schema, so they read its columns."""
    return [sized[0] for sized in learn_sizes(table, options, training_masks, [options.max_leaves])]


def learn_sizes(
    table: Table, options: Options, training_masks: Sequence[Mask], sizes: Sequence[int | None]
) -> list[list[Model]]:
    """For each mask of rows, the model that each `max_leaves` in `sizes` gives."""
    with _context(table, options, len(training_masks)) as context:
        samples = (context.sample(np.flatnonzero(mask)) for mask in training_masks)
        return [_fit(context, sample, sizes) for sample in samples]


def root_gains(table: Table) -> list[float]:
    """Each column's information gain over the whole table, as id3 scores it."""
    log, gains = FitLog(max_depth=0), [0.0] * len(table.columns)
    learn(table, Options(algorithm="id3", max_depth=1), log)
    for candidate in log.nodes[0].candidates:
        gains[candidate.column] = candidate.gain if candidate.gain > pruning.ROUNDING else 0.0
    return gains


@contextmanager
def _context(table: Table, options: Options, n_fits: int) -> Iterator[FitContext]:
    options = checked(table, options)
    n_trees: float = 1 + _RPART_FOLDS * needs_cp(options)
    if options.sizes_itself:
        n_trees = auto.trees_grown(table, options)
    total = n_fits * n_trees * table.n_rows
    with (
        ThreadPool(options.threads) as pool,
        Progress("Growing", total, options.progress) as progress,
    ):
        try:
            yield FitContext(table, options, pool, progress)
        except MemoryError:
            raise PlaintreeError(
                "There is not enough memory to grow this tree. Set max_depth or min_leaf, "
                "or use out_of_core."
            ) from None


def needs_cp(options: Options) -> bool:
    unset = options.cp is None and options.algorithm != "cart"
    return options.prune == "cost_complexity" and (unset or options.cp == "cv")


def _fit(
    context: FitContext,
    sample: Sample,
    sizes: Sequence[int | None],
    *,
    last: bool = False,
    log: FitLog | None = None,
) -> list[Model]:
    recipe = context.recipe
    if context.options.sizes_itself:
        models = auto.best_trees(context, sample, sizes, log)
    else:
        if recipe.algorithm == "auto":
            recipe = auto.for_sample(recipe, sample, context.options)
        pruned_tree = _grow_and_prune(context, recipe, sample, last, log)
        pruned_trees = [pruned_tree.within(size) for size in sizes]
        if recipe.algorithm == "auto":
            pruned_trees = [
                auto.finished(pruned_tree, merge=bool(context.options.prune))
                for pruned_tree in pruned_trees
            ]
        models = [pruned_tree.model for pruned_tree in pruned_trees]
    if log is not None and log.grown is not None:
        log.grown = replace(log.grown, weights=log.grown.weights * sample.scale)
    return [replace(model, weights=model.weights * sample.scale) for model in models]


def _grow_and_prune(
    context: FitContext, recipe: Recipe, sample: Sample, last: bool, log: FitLog | None
) -> PruningState:
    options = context.options
    if options.prune == "reduced_error" and not isinstance(options.holdout, Table):
        sample, held_out = _hold_out(context, sample, options.holdout or HELD_OUT_SHARE)
    cp = RPART_CP if options.cp is None or options.cp == "cv" else float(options.cp)
    if needs_cp(options):
        last = False
    elif options.prune == "cost_complexity":
        recipe = _stopping_at(cp, context, recipe, sample)
    pruned_tree = PruningState(context.grow(recipe, sample, last=last, log=log), log)
    if recipe.collapse:
        pruned_tree = pruned_tree.cut(pruning.collapse(pruned_tree.model))
    model = pruned_tree.model
    if not options.prune or model.n_nodes == 1:
        return pruned_tree
    if options.prune == "cost_complexity":
        if needs_cp(options):
            return pruned_tree.cut(_cross_validated(context, recipe, sample, model))
        return pruned_tree.cut(pruning.cost_complexity(model, cp))
    if options.prune == "pessimistic":
        table, weights = context.rows_of(sample)
        confidence = options.confidence or CONFIDENCE
        return pruned_tree.raised(
            *prune_pessimistically(model, table, weights, confidence, context.pool, log is not None)
        )
    if isinstance(other := options.holdout, Table):
        weights = context.weights_of(other, sample.rows)
        arrived = held_out_counts(model, other, np.arange(other.n_rows), weights, context.pool.size)
    else:
        arrived = context.held_out_counts(model, held_out, sample)
    return pruned_tree.cut(pruning.reduced_error(model, arrived))


def _hold_out(context: FitContext, sample: Sample, share: float) -> tuple[Sample, Ints]:
    held = np.empty(sample.size, np.bool_)
    held[context.shuffled(sample)] = np.diff(np.floor(np.arange(sample.size + 1) * share)) > 0
    if not held.any():
        raise PlaintreeError(f"A holdout of {share:.3g} holds out none of the {sample.size} rows.")
    return sample.only(sample.listed[~held]), sample.listed[held]


def _stopping_at(cp: float, context: FitContext, recipe: Recipe, sample: Sample) -> Recipe:
    """A node whose whole risk is under the price of a leaf would be pruned, so do not grow it."""
    own = slice(None) if sample.rows is None else sample.rows
    target = context.table.target[own]
    weights = None if sample.weights is None else sample.weights[own]
    if classes := context.table.schema.classes:
        costs = 1 - np.eye(len(classes)) if context.costs is None else context.costs
        totals = np.bincount(target, weights, len(classes))
        # The grower sees errors, not costs, so allow for the dearest error.
        risk = (totals @ costs).min() / (costs.max() or 1.0)
    else:
        squares = (target - np.average(target, weights=weights)) ** 2
        risk = squares.sum() if weights is None else (squares * weights).sum()
    return with_params(recipe, min_risk=max(recipe.params.min_risk, cp * risk))


def _cross_validated(
    context: FitContext, recipe: Recipe, sample: Sample, model: Model
) -> KeptSplits:
    folds = context.folds(sample, _RPART_FOLDS)
    curve = Curve.of(model, context.trials(recipe, folds), training_risk, error_loss)
    return curve.kept_splits(curve.best(simplicity=0))
