"""From a table and options to a model: check, sort, grow, prune."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from plaintree.arrays import Ints, Mask
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.learn import auto, pruning
from plaintree.learn.checks import checked
from plaintree.learn.curves import Curve
from plaintree.learn.draft import Draft
from plaintree.learn.grower import expect_growth
from plaintree.learn.losses import arrivals, error_loss, training_risk
from plaintree.learn.nursery import Nursery, Sample
from plaintree.learn.options import Options
from plaintree.learn.pessimistic import CONFIDENCE, prune_pessimistically
from plaintree.learn.pruning import Ruling
from plaintree.learn.recipes import Recipe, with_rules
from plaintree.learn.record import Record
from plaintree.learn.reshape import tidied
from plaintree.progress import Progress
from plaintree.threads import Crew
from plaintree.tree.model import Model

RPART_CP = 0.01
_RPART_FOLDS = 10
HELD_OUT_SHARE = 1 / 3


def learn(table: Table, options: Options, record: Record | None = None) -> Model:
    with _nursery(table, options, 1) as nursery:
        sample = nursery.sample(None)
        (model,) = _fit(nursery, sample, [options.max_leaves], last=True, record=record)
    return replace(tidied(model), data_notes=table.notes)


def learn_folds(table: Table, options: Options, training_masks: Sequence[Mask]) -> list[Model]:
    """A model for each mask of rows. All keep the table's schema, so they read its columns."""
    return [sized[0] for sized in learn_sizes(table, options, training_masks, [options.max_leaves])]


def learn_sizes(
    table: Table, options: Options, training_masks: Sequence[Mask], sizes: Sequence[int | None]
) -> list[list[Model]]:
    """For each mask of rows, the model that each `max_leaves` in `sizes` gives."""
    with _nursery(table, options, len(training_masks)) as nursery:
        samples = (nursery.sample(np.flatnonzero(mask)) for mask in training_masks)
        return [_fit(nursery, sample, sizes) for sample in samples]


def root_gains(table: Table) -> list[float]:
    """Each column's information gain over the whole table, as id3 scores it."""
    record, gains = Record(max_depth=0), [0.0] * len(table.columns)
    learn(table, Options(algorithm="id3", max_depth=1), record)
    for candidate in record.nodes[0].candidates:
        gains[candidate.column] = candidate.gain if candidate.gain > pruning.ROUNDING else 0.0
    return gains


@contextmanager
def _nursery(table: Table, options: Options, n_fits: int) -> Iterator[Nursery]:
    options = checked(table, options)
    n_trees: float = 1 + _RPART_FOLDS * needs_cp(options)
    if options.sizes_itself:
        n_trees = auto.trees_grown(table, options)
    total = n_fits * n_trees * table.n_rows
    expect_growth(table.n_rows, len(table.columns), n_fits * n_trees)
    with Crew(options.threads) as crew, Progress("Growing", total, options.progress) as progress:
        try:
            yield Nursery(table, options, crew, progress)
        except MemoryError:
            raise PlaintreeError(
                "There is not enough memory to grow this tree. Set max_depth or min_leaf, "
                "or use out_of_core."
            ) from None


def needs_cp(options: Options) -> bool:
    unset = options.cp is None and options.algorithm != "cart"
    return options.prune == "cost_complexity" and (unset or options.cp == "cv")


def _fit(
    nursery: Nursery,
    sample: Sample,
    sizes: Sequence[int | None],
    *,
    last: bool = False,
    record: Record | None = None,
) -> list[Model]:
    recipe = nursery.recipe
    if nursery.options.sizes_itself:
        models = auto.best_trees(nursery, sample, sizes, record)
    else:
        if recipe.algorithm == "auto":
            recipe = auto.for_sample(recipe, sample, nursery.options)
        draft = _grow_and_prune(nursery, recipe, sample, last, record)
        drafts = [draft.within(size) for size in sizes]
        if recipe.algorithm == "auto":
            drafts = [auto.finished(draft, merge=bool(nursery.options.prune)) for draft in drafts]
        models = [draft.model for draft in drafts]
    if record is not None and record.grown is not None:
        record.grown = replace(record.grown, weights=record.grown.weights * sample.scale)
    return [replace(model, weights=model.weights * sample.scale) for model in models]


def _grow_and_prune(
    nursery: Nursery, recipe: Recipe, sample: Sample, last: bool, record: Record | None
) -> Draft:
    options = nursery.options
    if options.prune == "reduced_error" and not isinstance(options.holdout, Table):
        sample, held_out = _hold_out(nursery, sample, options.holdout or HELD_OUT_SHARE)
    cp = RPART_CP if options.cp is None or options.cp == "cv" else float(options.cp)
    if needs_cp(options):
        last = False
    elif options.prune == "cost_complexity":
        recipe = _stopping_at(cp, nursery, recipe, sample)
    draft = Draft(nursery.grow(recipe, sample, last=last, record=record), record)
    if recipe.collapse:
        draft = draft.cut(pruning.collapse(draft.model))
    model = draft.model
    if not options.prune or model.n_nodes == 1:
        return draft
    if options.prune == "cost_complexity":
        if needs_cp(options):
            return draft.cut(_cross_validated(nursery, recipe, sample, model))
        return draft.cut(pruning.cost_complexity(model, cp))
    if options.prune == "pessimistic":
        table, weights = nursery.rows_of(sample)
        confidence = options.confidence or CONFIDENCE
        return draft.raised(
            *prune_pessimistically(
                model, table, weights, confidence, nursery.crew, record is not None
            )
        )
    if isinstance(other := options.holdout, Table):
        weights = nursery.weights_of(other, sample.rows)
        arrived = arrivals(model, other, np.arange(other.n_rows), weights, nursery.crew.size)
    else:
        arrived = nursery.arrivals(model, held_out, sample)
    return draft.cut(pruning.reduced_error(model, arrived))


def _hold_out(nursery: Nursery, sample: Sample, share: float) -> tuple[Sample, Ints]:
    held = np.empty(sample.size, np.bool_)
    held[nursery.shuffled(sample)] = np.diff(np.floor(np.arange(sample.size + 1) * share)) > 0
    if not held.any():
        raise PlaintreeError(f"A holdout of {share:.3g} holds out none of the {sample.size} rows.")
    return sample.only(sample.listed[~held]), sample.listed[held]


def _stopping_at(cp: float, nursery: Nursery, recipe: Recipe, sample: Sample) -> Recipe:
    """A node whose whole risk is under the price of a leaf would be pruned, so do not grow it."""
    own = slice(None) if sample.rows is None else sample.rows
    target = nursery.table.target[own]
    weights = None if sample.weights is None else sample.weights[own]
    if classes := nursery.table.schema.classes:
        costs = 1 - np.eye(len(classes)) if nursery.costs is None else nursery.costs
        totals = np.bincount(target, weights, len(classes))
        # The grower sees errors, not costs, so allow for the dearest error.
        risk = (totals @ costs).min() / (costs.max() or 1.0)
    else:
        squares = (target - np.average(target, weights=weights)) ** 2
        risk = squares.sum() if weights is None else (squares * weights).sum()
    return with_rules(recipe, min_risk=max(recipe.rules.min_risk, cp * risk))


def _cross_validated(nursery: Nursery, recipe: Recipe, sample: Sample, model: Model) -> Ruling:
    folds = nursery.folds(sample, _RPART_FOLDS)
    curve = Curve.of(model, nursery.trials(recipe, folds), training_risk, error_loss)
    return curve.ruling(curve.best(simplicity=0))
