"""How a tree weighed its rows and found its splits, so that an edit can do the same."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from plaintree.arrays import Floats
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.kernels.layout import NO_DEPTH_LIMIT
from plaintree.learn.backend import class_weights
from plaintree.learn.checks import checked
from plaintree.learn.constraints import with_sizes_in_rows
from plaintree.learn.losses import row_weights
from plaintree.learn.recipes import Recipe
from plaintree.learners.dispatch import RECIPES
from plaintree.options import Options
from plaintree.options.keywords import only, options_of
from plaintree.options.table import Learning
from plaintree.tree.fit_options import WHOLE_TREE, as_given
from plaintree.tree.model import Model
from plaintree.tree.monotone import directions

_SHARING_BLANKS = ("id3", "c45")


def weighted_as(model: Model, table: Table) -> Table:
    """The table, with the model's class weights in its rows' own."""
    if not model.schema.classes:
        return table
    n_classes = len(model.schema.classes)

    def totals() -> Floats:
        return np.bincount(table.target, table.weights, n_classes).astype(np.float64)

    factors = np.ones(n_classes)
    if model.fit_options is not None:
        kept = as_given(model.fit_options, model.schema).get("class_weight")
        factors = class_weights(model.schema, Options(class_weight=kept), totals)
    elif model.weighted:
        # An older model does not say. Its own rows give them away, as do rows that all weigh 1.
        is_own = np.allclose(np.bincount(table.target, minlength=n_classes), model.rows[0])
        if is_own or table.weights is None:
            own = totals() if is_own else model.rows[0]
            np.divide(model.weights[0], own, out=factors, where=own > 0)
    weights = row_weights(table, factors)
    return table if weights is table.weights else replace(table, weights=weights)


def has_row_weights(model: Model) -> bool:
    """Whether the model's weights are more than its class weights explain."""
    factors = model.weights[0] / np.where(model.rows[0] > 0, model.rows[0], 1)
    return not np.allclose(model.rows * factors, model.weights, rtol=1e-6, atol=0)


def options_for(model: Model, node: int, given: Mapping[str, Any]) -> Options:
    """The tree's own learner and settings, under those given. Rows are weighted already."""
    changes_task = "criterion" in given and (given["criterion"] == "poisson") != model.is_poisson
    for name in (*WHOLE_TREE, *["criterion"] * changes_task):
        if name in given:
            raise PlaintreeError(f"{name} belongs to the whole tree: to change it, fit again.")
    usual = "id3" if model.schema.classes else "cart"  # For a tree that was typed by hand.
    own = model.algorithm if model.algorithm in RECIPES else usual
    algorithm = given.get("algorithm", own)
    if (algorithm in _SHARING_BLANKS) != (own in _SHARING_BLANKS):
        raise PlaintreeError(
            f"{algorithm} cannot grow a part of this {own} tree: id3 and c45 share a row with a "
            "missing value among the branches, while auto and cart send it one way."
        )
    kept = {
        name: value
        for name, value in only(Learning, as_given(model.fit_options or {}, model.schema)).items()
        if name != "class_weight" and algorithm in options_of(Learning)[name].learners
    }
    if node:
        kept.pop("first_split", None)
    if directions(model) and model.positive is not None:
        kept["positive"] = model.schema.classes[model.positive]
    if model.is_poisson or algorithm == model.algorithm != "auto":  # auto picks its own afresh.
        kept["criterion"] = model.criterion
    if model.costs is not None:
        classes, costs = model.schema.classes, np.ndenumerate(model.costs)
        kept["costs"] = {(classes[i], classes[j]): float(cost) for (i, j), cost in costs}
    return Options(**(kept | dict(given) | {"algorithm": algorithm}))


def recipe_for(model: Model, table: Table, given: Mapping[str, Any]) -> Recipe:
    """The learner's way of splitting, without its reasons to stop: the user has asked."""
    options = replace(options_for(model, 0, given), first_split=None)
    options = with_sizes_in_rows(checked(table, options), table.n_rows)
    recipe = RECIPES[options.algorithm](options, table.schema, table.n_rows)
    return recipe.with_settings(
        criterion=model.criterion, max_depth=NO_DEPTH_LIMIT, min_split=0, min_risk=0
    )
