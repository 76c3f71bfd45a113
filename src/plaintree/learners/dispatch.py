"""Hand a table in memory to the learner that the options name."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from plaintree.arrays import Ints, Mask
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.learn import grower
from plaintree.learn.checks import checked
from plaintree.learn.copies import learn_without_copies
from plaintree.learn.fit_log import FitLog
from plaintree.learn.giveaway import with_giveaway_note
from plaintree.learn.memory import MemoryBackend
from plaintree.learn.monotone import best_monotone
from plaintree.learn.pipeline import CP_FOLDS, Learner, Pipeline, finds_cp
from plaintree.learn.pruning import ROUNDING
from plaintree.learners.auto import auto, auto_recipe, trees_grown
from plaintree.learners.c45 import c45, c45_recipe
from plaintree.learners.cart import cart, cart_recipe
from plaintree.learners.id3 import id3, id3_recipe
from plaintree.options import Options
from plaintree.progress import Progress
from plaintree.threads import ThreadPool
from plaintree.tree.edit import tidied
from plaintree.tree.model import Model

LEARNERS: dict[str, Learner] = {"id3": id3, "c45": c45, "cart": cart, "auto": auto}
RECIPES = {"id3": id3_recipe, "c45": c45_recipe, "cart": cart_recipe, "auto": auto_recipe}


def learn(table: Table, options: Options, log: FitLog | None = None) -> Model:
    ((model,),) = _learn(table, options, [None], [options.max_leaves], log)
    return replace(with_giveaway_note(tidied(model)), data_notes=table.notes)


def learn_folds(table: Table, options: Options, training_masks: Sequence[Mask]) -> list[Model]:
    """A model for each mask of rows. All keep the table's schema, so they read its columns."""
    return [sized[0] for sized in learn_sizes(table, options, training_masks, [options.max_leaves])]


def learn_sizes(
    table: Table, options: Options, training_masks: Sequence[Mask], sizes: Sequence[int | None]
) -> list[list[Model]]:
    """For each mask of rows, the model that each `max_leaves` in `sizes` gives."""
    return _learn(table, options, training_masks, sizes, None)


def root_gains(table: Table, criterion: str) -> list[float]:
    """Each column's score over the whole table, as id3 finds it by that criterion."""
    log, gains = FitLog(max_depth=0), [0.0] * len(table.columns)
    learn(table, Options(algorithm="id3", criterion=criterion, max_depth=1), log)
    for split in log.nodes[0].candidates:
        if split.gain > ROUNDING:
            gains[split.column] = split.gain / (
                split.information if criterion == "gain_ratio" else 1
            )
    return gains


def _learn(
    table: Table,
    options: Options,
    training_masks: Sequence[Mask | None],
    sizes: Sequence[int | None],
    log: FitLog | None,
) -> list[list[Model]]:
    """A mask of None is the whole table."""
    options = checked(table, options)
    n_trees: float = 1 + CP_FOLDS * finds_cp(options)
    if options.sizes_itself:
        n_trees = trees_grown(table, options)
    total, models = len(training_masks) * n_trees * table.n_rows, []
    is_small = table.n_rows * len(table.columns) < grower.CELLS_WORTH_A_THREAD
    with (
        ThreadPool(1 if is_small else options.threads) as pool,
        Progress("Growing", total, options.progress) as progress,
    ):
        whole, learner = MemoryBackend(table, options, pool, progress), LEARNERS[options.algorithm]

        def fit(rows: Ints | None, options: Options, log: FitLog | None) -> list[Model]:
            # A fit of the whole table uses up its sorted runs.
            backend = replace(
                whole, options=options, presorted={} if rows is None else whole.presorted
            )
            if options.sizes_itself and table.copies is not None:
                return learn_without_copies(backend, rows, learner, sizes, log)
            return Pipeline(backend.training_on(rows), options, sizes, log).run(learner)

        try:
            for mask in training_masks:
                on_rows = partial(fit, None if mask is None else np.flatnonzero(mask))
                models.append(
                    best_monotone(on_rows, options, log)
                    if options.monotone
                    else on_rows(options, log)
                )
        except MemoryError:
            raise PlaintreeError(
                "There is not enough memory to grow this tree. Set max_depth or min_leaf, "
                "or use out_of_core."
            ) from None
    return models
