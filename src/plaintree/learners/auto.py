"""The default learner: grow two trees, and let held-out rows choose one and its size.

`id3.py` says how to read the recipe.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, inf, log2

import numpy as np

from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.kernels.layout import LEARN, MULTIWAY, SQUARES_PER_BIT, SUBSET
from plaintree.learn import pruning
from plaintree.learn.backend import Backend, Binned
from plaintree.learn.fit_log import FitLog
from plaintree.learn.folds import FEW_ROWS, MANY_ROWS
from plaintree.learn.losses import impurity_risk, training_risk
from plaintree.learn.memory import MemoryBackend
from plaintree.learn.pessimistic import CONFIDENCE
from plaintree.learn.pipeline import Pipeline, grow_trials
from plaintree.learn.pruning_state import PruningState
from plaintree.learn.recipes import Recipe, new_recipe
from plaintree.learn.sizing import NO_SPLIT, SizeSelector, shrunk, simplicity_for
from plaintree.options import Options
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model

_FOLDS = 5
_MOST_REPEATS = 3
_ROWS_TO_REPEAT_FOR = 2_000  # Repeat the folds until about this many rows have been held out.
_ROWS_FOR_ONE_RECIPE = 25_000
_ROWS_TO_GROW_AGAIN = 1_000_000  # On more, the held-out rows would hardly move a split.
_ROWS_PER_MEAN = 7
_RISK_FOR_SIMPLICITY = 1 / 1280  # At 1 / 160, a smooth target on 3M rows lost 0.004 of accuracy.
_NODES_GROWN_A_LEAF = 256


def auto_recipe(options: Options, schema: Schema, n_rows: int) -> Recipe:
    # Regression pays less, as a node's variance overstates its noise.
    penalty = 1 if n_rows < FEW_ROWS else 1.25 if schema.classes else 0.7
    return new_recipe(
        "auto",
        options,
        # auto(rows):
        #   for each column, find the best split in two:              columns.search_columns
        categories=SUBSET,
        exact_levels=7,
        cuts="round",
        #       each side keeps 3% of the rows, or 25 if fewer        search.search_cuts
        side_share=0 if options.min_leaf else 0.03,
        side_cap=25,
        min_side=options.min_leaf or (1 if n_rows < FEW_ROWS else 2),
        min_branch=options.min_leaf or 2,
        #       blanks are tried on each side, and alone              search.split_off_blanks
        blanks=LEARN,
        #       each doubling of the splits tried costs some bits, so noise cannot win by luck
        cut_penalty=penalty,
        subset_penalty=penalty,
        #   best = the highest gain ratio, of at least average gain   choose.choose_column
        criterion="gain_ratio" if schema.classes else "squared_error",
        #   if it gains little, try two columns together              grow.is_stuck, learn/pairs.py
        pair_bits=log2(len(schema.columns) + 1) + 4,
        #       which is slow, so only in the few dozen largest nodes
        pair_rows=inf if options.min_gain else max(8, min(n_rows / 6, 100), n_rows / 64),
        #   attach auto(rows) to each side                            grow.place_children
    )


def auto(pipeline: Pipeline) -> list[Model]:
    options, schema, n_rows = pipeline.options, pipeline.schema, pipeline.backend.n_rows
    recipe = auto_recipe(options, schema, n_rows)
    if not options.sizes_itself:
        tree = pipeline.prune(pipeline.grow(recipe), recipe)
        return [_finished(tree.within(size), merge=bool(options.prune)) for size in pipeline.sizes]
    recipes = _recipes_to_try(recipe, n_rows, schema, options)
    if n_rows < FEW_ROWS:
        return [_best_of_few_rows(pipeline, recipes, size) for size in pipeline.sizes]
    return _best_on_held_out_rows(pipeline, recipes)


def trees_grown(table: Table, options: Options) -> float:
    """For the progress bar, in whole tables' worth of rows."""
    n_rows = table.n_rows
    n_trees = 1 + _repeats(n_rows) * _folds_used(n_rows) * (1 - 1 / _FOLDS)
    return _count_recipes(n_rows, table.schema, options) * n_trees


def _repeats(n_rows: int) -> int:
    """Small tables have noisy scores and cheap trees, so they get more trials."""
    return min(ceil(_ROWS_TO_REPEAT_FOR / n_rows), _MOST_REPEATS)


def _folds_used(n_rows: int) -> int:
    """Enough to hold out as many rows as one fold of a long table does."""
    return min(ceil(MANY_ROWS / n_rows), _FOLDS)


def _count_recipes(n_rows: int, schema: Schema, options: Options) -> int:
    free = (options.criterion if schema.classes else options.min_leaf) is None
    return 2 if free and (n_rows < _ROWS_FOR_ONE_RECIPE or options.max_leaves is not None) else 1


def _recipes_to_try(recipe: Recipe, n_rows: int, schema: Schema, options: Options) -> list[Recipe]:
    """The steadier first. The second may give a rare class or an extreme value a small leaf."""
    if schema.classes:
        recipes = [recipe, recipe.with_settings(criterion="entropy", side_share=0)]
    else:
        min_side = options.min_leaf or min(max(n_rows // 20, 2), _ROWS_PER_MEAN)
        recipes = [recipe.with_settings(min_side=min_side), recipe.with_settings(side_share=0)]
    return recipes[: _count_recipes(n_rows, schema, options)]


def _finished(tree: PruningState, merge: bool) -> Model:
    """A tree that another pruner has sized, with auto's probabilities."""
    tree = replace(tree, model=shrunk(tree.model))
    if merge and tree.model.schema.classes:
        tree = tree.cut(pruning.merge_alike(tree.model))
    return tree.model


def _best_on_held_out_rows(pipeline: Pipeline, recipes: list[Recipe]) -> list[Model]:
    """For each size, the pruning of either recipe's tree that held-out rows score best."""
    backend, log, n_rows = pipeline.backend, pipeline.log, pipeline.backend.n_rows
    folds: Sequence[tuple[Backend, Backend]]
    if isinstance(backend, MemoryBackend) and n_rows < MANY_ROWS:
        repeats, used = _repeats(n_rows), _folds_used(n_rows)
        folds = [fold for repeat in range(repeats) for fold in backend.folds(_FOLDS, repeat, used)]
    else:
        repeats, folds = 1, [backend.hold_out()]
        recipes = [pipeline.stopping_at(_least_cp(pipeline), recipe) for recipe in recipes]
    selectors = []
    for recipe in recipes[:1] if isinstance(backend, Binned) else recipes:
        if isinstance(backend, Binned) and n_rows > _ROWS_TO_GROW_AGAIN:
            training, held_out = folds[0]
            trial = training.grow(recipe)
            model, trials = backend.recount(trial), [(trial, held_out.counts_in(trial))]
        else:
            model = backend.grow(recipe)
            trials = grow_trials(_for_trials(recipe, model), folds if model.n_nodes > 1 else [])
        selectors.append(SizeSelector(model, trials, repeats))
    models = []
    for size in pipeline.sizes:
        plans = [selector.choose(pipeline.options.simplicity, size) for selector in selectors]
        merits = [(kind, round(merit, 9)) for kind, merit in (plan.merit for plan in plans)]
        winner = merits.index(max(merits))
        if log is not None:
            backend.grow(recipes[winner], log)
        models.append(plans[winner].finished(log))
    return models


def _for_trials(recipe: Recipe, model: Model) -> Recipe:
    """The search of pairs is slow, so trials repeat it only in nodes like those where it paid."""
    paired = model.rows[(model.nodes["n_children"] > 0) & (model.nodes["gain"] == 0)]
    pair_rows = max(paired.sum(axis=1).min(initial=inf) / 2, recipe.params.pair_rows)
    return recipe.with_settings(pair_rows=pair_rows)


def _least_cp(pipeline: Pipeline) -> float:
    """auto keeps no more leaves as the rows grow, since each doubling must pay its `simplicity`.

    Growing far past that would make the passes over batches grow with the rows.
    """
    simplicity = simplicity_for(pipeline.schema.task, pipeline.options.simplicity, None)
    return min(
        _RISK_FOR_SIMPLICITY * simplicity if size is None else 1 / (_NODES_GROWN_A_LEAF * size)
        for size in pipeline.sizes
    )


def _best_of_few_rows(pipeline: Pipeline, recipes: list[Recipe], size: int | None) -> Model:
    """Prune each recipe's tree by C4.5's estimate; the fewest errors, then leaves, win."""
    backend, classifying = pipeline.backend, bool(pipeline.schema.classes)

    def pruned(recipe: Recipe, log: FitLog | None = None) -> Model:
        tree = PruningState(backend.grow(recipe, log), log)
        tree = tree.cut(_worth_the_search(tree.model, pipeline.options.simplicity or 0.0))
        # So few rows stay in batches only if `bins` is fewer still.
        if classifying and tree.model.n_nodes > 1 and isinstance(backend, MemoryBackend):
            tree = backend.prune_pessimistically(tree, CONFIDENCE)
        return _finished(tree.within(size), merge=True)

    def badness(model: Model) -> tuple[bool, float, int]:
        errors = training_risk(model)[model.nodes["n_children"] == 0].sum()
        return not model.rows.any(axis=1).all(), round(float(errors), 9), model.n_leaves

    if classifying:
        recipes = [*recipes, recipes[-1].with_settings(categories=MULTIWAY, pair_rows=inf)]
    else:
        recipes = recipes[:1]
    models = [pruned(recipe) for recipe in recipes]
    winner = min(range(len(models)), key=lambda each: badness(models[each]))
    model = models[winner] if pipeline.log is None else pruned(recipes[winner], pipeline.log)
    unexplained = model.n_nodes == 1 and size != 1 and impurity_risk(model)[0] > 0
    return replace(model, notes=(NO_SPLIT,) if unexplained else ())


def _worth_the_search(model: Model, simplicity: float) -> pruning.KeptSplits:
    """Each leaf must gain the bits that it takes to name one of the columns."""
    weight, inner = model.weights.sum(axis=1), model.nodes["n_children"] > 0
    bits = np.where(inner, model.nodes["gain"] * weight, 0.0)
    if not model.schema.classes:
        bits[inner] /= SQUARES_PER_BIT * model.nodes["spread"][inner] ** 2
    below = subtree_sums(model, bits)
    price = log2(max(len(model.schema.columns), 1)) / (below[0] or 1.0) + simplicity
    return pruning.cost_complexity(model, price, pruning.complexities(model, below))
