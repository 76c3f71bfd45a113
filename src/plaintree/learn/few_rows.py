"""auto's tree for a table with too few rows to hold any out."""

from dataclasses import replace
from math import log2, prod

import numpy as np

from plaintree.data.table import Table
from plaintree.kernels.layout import MULTIWAY, NO_GUIDE, Guide
from plaintree.language import note_template
from plaintree.learn import pruning
from plaintree.learn.drafts import Drafter
from plaintree.learn.fit_log import FitLog
from plaintree.learn.folds import FEW_ROWS
from plaintree.learn.lookahead import Priced, Search
from plaintree.learn.losses import impurity_risk, loss_per_bit, training_risk
from plaintree.learn.memory import MemoryBackend
from plaintree.learn.pessimistic import CONFIDENCE
from plaintree.learn.pipeline import Pipeline
from plaintree.learn.pruning_state import PruningState
from plaintree.learn.recipes import Recipe
from plaintree.learn.sizing import NO_SPLIT, shrunk
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model

_LARGEST_TRUTH_TABLE = 64
_EFFORT = 3  # Such small trees cost little to try.
_PRICE_OF_A_TIE = 0.01  # Of two trees that explain the rows, the smaller wins.
_UNCHECKED = note_template(
    "So few rows ({n_rows}) cannot check a tree. This one explains them as well as it can, and "
    "may do much worse on new rows."
)


def has_few_rows(table: Table) -> bool:
    """Too few to hold any out; or a small truth table, where no row can be told from the rest."""
    if not FEW_ROWS <= table.n_rows <= _LARGEST_TRUTH_TABLE:
        return table.n_rows < FEW_ROWS
    if not table.schema.classes or not is_all_categories(table):
        return False
    n_combinations = prod(len(np.unique(values)) for values in table.columns)
    return table.n_rows == n_combinations == len(np.unique(table.columns, axis=1).T)


def is_all_categories(table: Table) -> bool:
    """A number with two values, such as 0 and 1, is a category in all but name."""
    return all(
        column.has_levels or len(np.unique(values[values == values])) <= 2
        for column, values in zip(table.schema.columns, table.columns, strict=True)
    )


def best_of_few_rows(
    pipeline: Pipeline, recipes: list[Recipe], effort: float, size: int | None
) -> Model:
    """Grow and prune a tree in each way; the fewest errors, then the fewest leaves, win.

    A table of categories is taken as a list of rules, to be explained in full. Numbers can fit
    any rows, so they must pay for their search and pass C4.5's pessimistic pruning.
    """
    backend, classifying = pipeline.backend, bool(pipeline.schema.classes)
    simplicity = pipeline.options.simplicity or 0.0
    # So few rows stay in batches only if `bins` is fewer still.
    in_memory = backend if isinstance(backend, MemoryBackend) else None
    in_full = bool(in_memory and classifying and is_all_categories(in_memory.table))

    def pruned(recipe: Recipe, guide: Guide, log: FitLog | None = None) -> Model:
        grown = in_memory.grow(recipe, log, guide=guide) if in_memory else backend.grow(recipe, log)
        tree = PruningState(grown, log)
        if in_full:
            tree = tree.cut(pruning.cost_complexity(tree.model, simplicity))
        else:
            tree = tree.cut(_worth_the_search(tree.model, simplicity))
            if classifying and tree.model.n_nodes > 1 and in_memory:
                tree = in_memory.prune_pessimistically(tree, CONFIDENCE)
        if log is not None:
            log.pruner = "cost_complexity" if in_full else "pessimistic" if classifying else None
        return shrunk(tree.within(size).model)

    def badness(model: Model) -> tuple[float, bool, int]:
        errors = training_risk(model)[model.nodes["n_children"] == 0].sum()
        return round(float(errors), 9), not model.rows.any(axis=1).all(), model.n_leaves

    if in_full:
        recipes = [_free_of_charge(recipe, pipeline) for recipe in recipes]
    if classifying:
        recipes = [*recipes, recipes[-1].with_settings(categories=MULTIWAY)]
    ways = [(recipe, NO_GUIDE) for recipe in recipes]
    if in_memory and in_full and effort:
        ways.append(_searched(in_memory, recipes[-2], effort, size))
    models = [pruned(*way) for way in ways]
    winner = min(range(len(models)), key=lambda each: badness(models[each]))
    model = models[winner] if pipeline.log is None else pruned(*ways[winner], pipeline.log)
    if model.n_nodes > 1:
        return replace(model, notes=(_UNCHECKED.format(n_rows=backend.n_rows),) * in_full)
    return replace(model, notes=(NO_SPLIT,) * bool(size != 1 and impurity_risk(model)[0] > 0))


def _searched(
    backend: MemoryBackend, recipe: Recipe, effort: float, size: int | None
) -> tuple[Recipe, Guide]:
    drafter = Drafter(backend, recipe)
    tree = Priced(drafter.grow(recipe), _PRICE_OF_A_TIE, size, size)
    tree = Search(drafter, _EFFORT * effort).improved(tree, 0.0)
    return recipe, tree.draft.guide(tree.kept, 0)._replace(compares=True)


def _free_of_charge(recipe: Recipe, pipeline: Pipeline) -> Recipe:
    """A split that gains nothing is made too, since the next may gain, as in XOR."""
    options = pipeline.options
    return recipe.with_settings(
        cut_penalty=0,
        subset_penalty=0,
        side_share=0,
        min_side=options.min_leaf or 1,
        min_branch=options.min_leaf or 1,
        min_gain=options.min_gain or -1,
    )


def _worth_the_search(model: Model, simplicity: float) -> pruning.KeptSplits:
    """Each leaf must gain the bits that it takes to name one of the columns."""
    weight, inner = model.weights.sum(axis=1), model.nodes["n_children"] > 0
    bits = np.where(inner, model.nodes["gain"] * weight, 0.0)
    if not model.schema.classes:
        bits[inner] /= loss_per_bit(model)[inner]
    below = subtree_sums(model, bits)
    price = log2(max(len(model.schema.columns), 1)) / (below[0] or 1.0) + simplicity
    return pruning.cost_complexity(model, price, pruning.complexities(model, below))
