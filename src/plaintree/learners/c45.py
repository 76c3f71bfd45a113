"""C4.5 (Quinlan, 1993), with the constants of Weka's J48. `id3.py` says how to read the page."""

from plaintree.data.schema import Schema
from plaintree.kernels.layout import MULTIWAY, SHARE
from plaintree.learn import pruning
from plaintree.learn.pipeline import Pipeline
from plaintree.learn.recipes import Recipe, new_recipe
from plaintree.options import Options
from plaintree.tree.model import Model

_TOLERANCE = 1e-6  # J48 takes numbers this close as equal.


def c45_recipe(options: Options, schema: Schema, n_rows: int) -> Recipe:
    min_leaf = options.min_leaf or 2
    return new_recipe(
        "c45",
        options,
        # C4.5(rows):
        #   if all have one class, or too few to fill two leaves:     open_node.why_leaf
        #       return a leaf
        min_risk=_TOLERANCE,
        min_split=2 * min_leaf,
        #   for each column:                                          columns.search_columns
        #       a category has a branch for each declared value       search.search_levels
        categories=MULTIWAY,
        declared_branches=True,
        #       of which any two must hold min_leaf rows
        min_branch=min_leaf,
        every_branch=False,
        #       a number is cut at a value from the table             search.search_cuts
        cuts="seen",
        least_gap=1e-5,
        #       each side keeps a tenth of a class's even share, or 25 rows if that is fewer
        min_side=min_leaf,
        side_share=0.1 / len(schema.classes),
        side_cap=25,
        #       and its gain is lowered by log2(cuts tried) / rows
        cut_penalty=1,
        #   average the gains, without columns of very many values    choose.choose_column
        many_levels=0.3,
        #   best = the highest gain ratio, of at least average gain
        criterion="gain_ratio",
        average_slack=1e-3,
        tolerance=_TOLERANCE,
        #   for each branch: attach C4.5(its rows, and a share of those with a blank)
        blanks=SHARE,
    )


def c45(pipeline: Pipeline) -> list[Model]:
    recipe = c45_recipe(pipeline.options, pipeline.schema, pipeline.backend.n_rows)
    tree = pipeline.grow(recipe)
    # make a leaf of each subtree that removes no training error
    tree = tree.cut(pruning.collapse(tree.model))
    # for each subtree, from the leaves up:                           raising.prune_subtree
    #     estimate its errors by their upper confidence limit
    #     replace it by a leaf or by its largest branch, if that estimate is no worse
    return pipeline.size(pipeline.prune(tree, recipe))
