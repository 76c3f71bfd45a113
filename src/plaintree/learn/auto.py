"""The default learner: choose the tree's size by cross-validation, and shrink its probabilities."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plaintree.learn import pruning
from plaintree.learn.curves import prices_between, totals_above
from plaintree.learn.draft import Draft
from plaintree.learn.losses import training_risk
from plaintree.learn.nursery import Nursery, Sample
from plaintree.learn.options import Options
from plaintree.learn.recipes import Recipe, with_rules
from plaintree.learn.record import Record
from plaintree.learn.reshape import node_values
from plaintree.tree.model import Model


def sizes_itself(options: Options) -> bool:
    chooses = options.prune == "cost_complexity" and options.cp in (None, "cv")
    return options.algorithm == "auto" and chooses


def trees_grown(n_rows: int) -> int:
    return 6


def for_sample(recipe: Recipe, sample: Sample, options: Options) -> Recipe:
    if sample.size >= 30:
        return recipe
    return with_rules(recipe, cut_charge=0, subset_charge=0, min_side=options.min_leaf or 1)


def shrunk(model: Model) -> Model:
    if not model.schema.classes:
        return model
    return replace(model, values=node_values(model.parent, model.weights, strength=1))


def best_trees(
    nursery: Nursery,
    recipe: Recipe,
    sample: Sample,
    sizes: Sequence[int | None],
    last: bool,
    record: Record | None,
) -> list[Model]:
    recipe = for_sample(recipe, sample, nursery.options)
    draft = Draft(shrunk(nursery.grow(recipe, sample, record=record)), record)
    if sample.size >= 30:
        prices = prices_between(pruning.complexities(draft.model), pruning.ROUNDING)
        saved = np.zeros(len(prices))
        for training, held_out in nursery.folds(sample, 5):
            trial = shrunk(nursery.grow(recipe, training, trial=True))
            _, saving = nursery.arrivals(trial, held_out, sample).error_savings(trial)
            saved += totals_above(pruning.complexities(trial), saving, prices)
        draft = draft.cut(pruning.cost_complexity(draft.model, prices[saved.argmax()]))
    budget = pruning.LeafBudget(draft.model, training_risk(draft.model), max(s or 1 for s in sizes))
    return [draft.cut(budget.ruling(size)).model if size else draft.model for size in sizes]
