"""The default learner: grow by gain ratio and by gain, and let held-out rows choose and prune."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, inf, log2

import numpy as np

from plaintree.data.table import Table
from plaintree.kernels.criteria import ENTROPY
from plaintree.kernels.layout import MULTIWAY, SQUARES_PER_BIT
from plaintree.learn import pruning
from plaintree.learn.context import FitContext, Sample
from plaintree.learn.fit_log import FitLog
from plaintree.learn.losses import impurity_risk, training_risk
from plaintree.learn.pessimistic import CONFIDENCE, prune_pessimistically
from plaintree.learn.pruning_state import PruningState
from plaintree.learn.recipes import Recipe, with_params
from plaintree.learn.sizing import FEW_ROWS, NO_SPLIT, SizeSelector, shrunk
from plaintree.options import Options
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model

_FOLDS = 5
_MOST_REPEATS = 3
_ROWS_TO_REPEAT_FOR = 2_000  # Repeat the folds until about this many rows have been held out.
_ENOUGH_HELD_OUT = 50_000  # Skip the remaining folds once so many have.
_ROWS_FOR_ONE_GROWER = 25_000
_ROWS_PER_MEAN = 7


@dataclass(frozen=True)
class _Plan:
    """Small tables have noisy scores and cheap trees, so they get more trials."""

    repeats: int
    folds_used: int
    both_growers: bool

    @classmethod
    def of(cls, n_rows: int, table: Table, options: Options) -> "_Plan":
        free = (options.criterion if table.schema.classes else options.min_leaf) is None
        return cls(
            min(ceil(_ROWS_TO_REPEAT_FOR / n_rows), _MOST_REPEATS),
            min(ceil(_FOLDS * _ENOUGH_HELD_OUT / n_rows), _FOLDS),
            free and (n_rows < _ROWS_FOR_ONE_GROWER or options.max_leaves is not None),
        )


def trees_grown(table: Table, options: Options) -> float:
    """In whole tables' worth of rows."""
    plan = _Plan.of(table.n_rows, table, options)
    return (1 + plan.both_growers) * (1 + plan.repeats * plan.folds_used * (1 - 1 / _FOLDS))


def for_sample(recipe: Recipe, sample: Sample, options: Options) -> Recipe:
    # The search of pairs is slow, so only the largest nodes get one: a few dozen at most.
    pair_rows = max(8, min(sample.size / 6, 100), sample.size / 64)
    recipe = with_params(recipe, pair_rows=inf if options.min_gain else pair_rows)
    if sample.size >= FEW_ROWS:
        return recipe
    return with_params(recipe, min_side=options.min_leaf or 1, cut_penalty=1, subset_penalty=1)


def finished(pruned_tree: PruningState, merge: bool) -> PruningState:
    """A tree that another pruner has sized, with auto's probabilities."""
    pruned_tree = replace(pruned_tree, model=shrunk(pruned_tree.model))
    classifying = bool(pruned_tree.model.schema.classes)
    return (
        pruned_tree.cut(pruning.merge_alike(pruned_tree.model))
        if merge and classifying
        else pruned_tree
    )


def best_trees(
    context: FitContext, sample: Sample, sizes: Sequence[int | None], log: FitLog | None
) -> list[Model]:
    """The best tree within each `max_leaves`. A log needs there to be only one."""
    options, plan = context.options, _Plan.of(sample.size, context.table, context.options)
    recipes = growers(context.recipe, sample, options)[: 1 + plan.both_growers]
    if sample.size < FEW_ROWS:
        return [_best_of_few_rows(context, recipes, sample, size, log) for size in sizes]
    folds = [
        fold
        for repeat in range(plan.repeats)
        for fold in context.folds(sample, _FOLDS, repeat, plan.folds_used)
    ]
    selectors = []
    for recipe in recipes:
        model = context.grow(recipe, sample)
        # The search of pairs is slow, so trials repeat it only in nodes like those where it paid.
        paired = model.rows[(model.nodes["n_children"] > 0) & (model.nodes["gain"] == 0)]
        pair_rows = max(paired.sum(axis=1).min(initial=inf) / 2, recipe.params.pair_rows)
        trial_recipe = with_params(recipe, pair_rows=pair_rows)
        trials = context.trials(trial_recipe, folds if model.n_nodes > 1 else [])
        selectors.append(SizeSelector(model, trials, plan.repeats))
    models = []
    for size in sizes:
        choices = [selector.choose(options.simplicity, size) for selector in selectors]
        merits = [(kind, round(merit, 9)) for kind, merit in (each.merit for each in choices)]
        winner = merits.index(max(merits))
        if log is not None:
            context.grow(recipes[winner], sample, log=log)
        models.append(choices[winner].finished(log))
    return models


def growers(recipe: Recipe, sample: Sample, options: Options) -> list[Recipe]:
    """The steadier first. The second may give a rare class or an extreme value a small leaf."""
    recipe = for_sample(recipe, sample, options)
    sharper = with_params(recipe, side_share=0)
    if recipe.criterion != "squared_error":
        return [recipe, replace(with_params(sharper, criterion=ENTROPY), criterion="entropy")]
    rows = options.min_leaf or min(max(sample.size // 20, 2), _ROWS_PER_MEAN)
    return [with_params(recipe, min_side=rows), sharper]


def _best_of_few_rows(
    context: FitContext, recipes: list[Recipe], sample: Sample, size: int | None, log: FitLog | None
) -> Model:
    """Prune each grower's tree by C4.5's estimate; the fewest errors, then leaves, win."""

    def pruned(recipe: Recipe, log: FitLog | None = None) -> Model:
        pruned_tree = PruningState(context.grow(recipe, sample, log=log), log)
        pruned_tree = pruned_tree.cut(
            _worth_the_search(pruned_tree.model, context.options.simplicity or 0.0)
        )
        if pruned_tree.model.schema.classes and pruned_tree.model.n_nodes > 1:
            table, weights = context.rows_of(sample)
            pruned_tree = pruned_tree.raised(
                *prune_pessimistically(pruned_tree.model, table, weights, CONFIDENCE, context.pool)
            )
        return finished(pruned_tree.within(size), merge=True).model

    def badness(model: Model) -> tuple[bool, float, int]:
        errors = training_risk(model)[model.nodes["n_children"] == 0].sum()
        return not model.rows.any(axis=1).all(), round(float(errors), 9), model.n_leaves

    if not context.table.schema.classes:
        recipes = recipes[:1]
    else:
        recipes = [*recipes, replace(recipes[-1], categories=MULTIWAY)]
        recipes[-1] = with_params(recipes[-1], pair_rows=inf)
    models = [pruned(recipe) for recipe in recipes]
    winner = min(range(len(models)), key=lambda each: badness(models[each]))
    model = models[winner] if log is None else pruned(recipes[winner], log)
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
