"""ID3 (Quinlan, 1986): split on the column that gains most, until every leaf is pure.

The comments are the algorithm. Each line names the function in `kernels/` that carries it out,
and the settings under it make that function do so. `kernels.grow.advance` runs the loop.
"""

from plaintree.data.schema import Schema
from plaintree.kernels.layout import MULTIWAY, SHARE
from plaintree.learn.pipeline import Pipeline
from plaintree.learn.recipes import Recipe, new_recipe
from plaintree.options import Options
from plaintree.tree.model import Model


def id3_recipe(options: Options, schema: Schema, n_rows: int) -> Recipe:
    min_leaf = options.min_leaf or 1
    return new_recipe(
        "id3",
        options,
        # ID3(rows):
        #   count the rows of each class                              open_node.weigh_node
        #   if all have one class, or only one row is left:           open_node.why_leaf
        #       return a leaf of the commonest class
        min_split=1.001,  # Not 2, as a row with a blank counts here as a fraction.
        #   for each column:                                          columns.search_columns
        #       gain = entropy(rows) - the branches' mean entropy     criteria.node_score
        criterion="entropy",
        #       where a category has a branch for each value          search.search_levels
        categories=MULTIWAY,
        min_branch=min_leaf if min_leaf > 1 else 0,
        #       and a number is cut in two, halfway between values    search.search_cuts
        cuts="midpoint",
        min_side=min_leaf,
        #   best = the column with the highest gain                   choose.choose_column
        min_gain=-1,  # Even a gain of zero will do, as the first split of XOR needs.
        #   if no column tells the rows apart: return a leaf          grow.choose_split
        #   for each branch of best:                                  grow.place_children
        #       take its rows, and a share of those with a blank      partition.place_rows
        blanks=SHARE,
        #       attach ID3(those rows)                                grow.open_node
    )


def id3(pipeline: Pipeline) -> list[Model]:
    recipe = id3_recipe(pipeline.options, pipeline.schema, pipeline.backend.n_rows)
    tree = pipeline.grow(recipe)
    # ID3 neither prunes nor limits its leaves, so these do nothing unless an option asks.
    return pipeline.size(pipeline.prune(tree, recipe))
