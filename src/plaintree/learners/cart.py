"""CART (Breiman and others, 1984), with rpart's defaults. `id3.py` says how to read the page."""

from dataclasses import replace

from plaintree.data.schema import Schema
from plaintree.kernels.layout import SUBSET, SURROGATE
from plaintree.language import note_template
from plaintree.learn.losses import training_risk
from plaintree.learn.pipeline import Pipeline
from plaintree.learn.recipes import Recipe, new_recipe
from plaintree.options import Options
from plaintree.tree.model import Model


def cart_recipe(options: Options, schema: Schema, n_rows: int) -> Recipe:
    # As in rpart, either limit sets the other at one to three.
    min_split = options.min_split or (3 * options.min_leaf if options.min_leaf else 20)
    min_leaf = options.min_leaf or max(round(min_split / 3), 1)
    # Surrogates let a row with a blank reach any leaf, so fewer trees would be monotone.
    return new_recipe(
        "cart",
        options,
        # CART(rows):
        #   if they agree on the target, or are few: return a leaf    open_node.why_leaf
        min_split=min_split,
        #   for each column, find the best split in two:              columns.search_columns
        min_side=min_leaf,
        #       a number as `x < midpoint`                            search.search_cuts
        cuts="midpoint",
        strict=True,
        #       a category as two groups of levels                    subsets.search_subsets
        categories=SUBSET,
        exact_levels=14,
        #   best = the split that lowers impurity most                choose.choose_column
        criterion="gini" if schema.classes else "squared_error",
        #   keep the other columns' splits that agree most with it    surrogates.surrogate_cut
        surrogates=0 if options.monotone else 5,
        #   a row with a blank follows the first that can place it    grow.route_blanks
        blanks=SURROGATE,
        #   attach CART(rows) to each side                            grow.place_children
    )


def cart(pipeline: Pipeline) -> list[Model]:
    recipe = cart_recipe(pipeline.options, pipeline.schema, pipeline.backend.n_rows)
    tree = pipeline.grow(recipe)
    # cost = error + cp * the root's error * leaves
    # keep the pruning with the lowest cost                           shape.weakest_links
    models = pipeline.size(pipeline.prune(tree, recipe))
    n_rows, min_split = round(tree.model.rows[0].sum()), int(recipe.params.min_split)
    if n_rows >= min_split or not training_risk(tree.model)[0]:
        return models
    note = note_template(
        "The tree is a single leaf: cart splits no node of under {min_split} rows (min_split), "
        "and it has {n_rows}. Set min_split=2 to grow a tree."
    ).format(min_split=f"{min_split:,}", n_rows=f"{n_rows:,}")
    return [replace(model, notes=(note,)) for model in models]
