"""C4.5 (Quinlan, 1993), with the constants of Weka's J48. `id3.py` says how to read the page."""

from plaintree.kernels.layout import MULTIWAY, SHARE
from plaintree.learn import pruning
from plaintree.learn.pipeline import Pipeline
from plaintree.learn.recipes import new_recipe
from plaintree.tree.model import Model

_TOLERANCE = 1e-6  # J48 takes numbers this close as equal.


def c45(pipeline: Pipeline) -> list[Model]:
    min_leaf = pipeline.options.min_leaf or 2
    recipe = new_recipe(
        "c45",
        pipeline.options,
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
        side_share=0.1 / len(pipeline.schema.classes),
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
    tree = pipeline.grow(recipe)
    # Undo each subtree that removes no training error.
    tree = tree.cut(pruning.collapse(tree.model))
    # From the leaves up, replace a subtree by a leaf or by its       raising.prune_subtree
    # largest branch, if that has fewer errors at their upper confidence limit.
    return pipeline.size(pipeline.prune(tree, recipe))
