"""The default learner: held-out rows set the tree's size, and a search improves its splits.

`id3.py` says how to read the recipe.
"""

from dataclasses import replace

from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.kernels.layout import LEARN, SUBSET
from plaintree.learn.drafts import has_many_classes
from plaintree.learn.few_rows import best_of_few_rows, has_few_rows
from plaintree.learn.folds import FEW_ROWS
from plaintree.learn.held_out import count_trials, sized_by_held_out_rows
from plaintree.learn.memory import MemoryBackend
from plaintree.learn.pipeline import Pipeline
from plaintree.learn.recipes import Recipe, new_recipe
from plaintree.learn.sizing import shrunk
from plaintree.learn.tails import without_extreme_values
from plaintree.options import Options
from plaintree.tree.model import Model

_PENALTY, _REGRESSION_PENALTY = 1.25, 0.7  # A node's variance overstates its noise.
_ROWS_PER_MEAN = 7
_MOST_COUNTS = 1_500_000  # Of nodes times classes, in a tree that is grown to be pruned.
_TREES_SEARCHED = 12


def auto_recipe(options: Options, schema: Schema, n_rows: int) -> Recipe:
    penalty = 1 if n_rows < FEW_ROWS else _PENALTY if schema.classes else _REGRESSION_PENALTY
    min_side = 1 if n_rows < FEW_ROWS else 2
    if not schema.classes and options.sizes_itself:
        min_side = min(max(n_rows // 20, 2), _ROWS_PER_MEAN)
    return new_recipe(
        "auto",
        options,
        # auto(rows):
        #   for each column, find the best split in two:              columns.search_columns
        categories=SUBSET,
        exact_levels=7,
        cuts="round",
        #       each side keeps 3% of the rows, or 25 if fewer        search.search_cuts
        side_share=0.03 if schema.classes and not options.min_leaf else 0,
        side_cap=25,
        min_side=options.min_leaf or min_side,
        min_branch=options.min_leaf or 2,
        #       blanks are tried on each side, and alone              search.split_off_blanks
        blanks=LEARN,
        #       each doubling of the splits tried costs some bits, as noise gains by chance
        cut_penalty=penalty,
        subset_penalty=penalty,
        #   best = the highest gain ratio, of at least average gain   choose.choose_column
        criterion="gain_ratio" if schema.classes else "squared_error",
        #   attach auto(rows) to each side                            grow.place_children
    )


def auto(pipeline: Pipeline) -> list[Model]:
    options, backend = pipeline.options, pipeline.backend
    recipe = auto_recipe(options, pipeline.schema, backend.n_rows)
    if not options.sizes_itself:
        return [
            shrunk(model) for model in pipeline.size(pipeline.prune(pipeline.grow(recipe), recipe))
        ]
    effort = _search_effort(options)
    whole = backend.table if isinstance(backend, MemoryBackend) and backend.rows is None else None
    if has_few_rows(whole) if whole else backend.n_rows < FEW_ROWS:
        recipes = _recipes_to_try(recipe, pipeline)[: 2 if pipeline.schema.classes else 1]
        return [best_of_few_rows(pipeline, recipes, effort, size) for size in pipeline.sizes]
    notes: tuple[str, ...] = ()
    if recipe.criterion == "squared_error" and isinstance(backend, MemoryBackend):
        backend, notes = without_extreme_values(backend)
        pipeline = Pipeline(backend, options, pipeline.sizes, pipeline.log)
    # Grow a tree on each fold, and price a leaf by the rows held out.    sizing.choose_size
    # Try the runners-up near the root, and keep what ends best.          lookahead.Search
    # Move each split to suit the subtrees below it.                      refine.refine_splits
    recipes = _recipes_to_try(_within_memory(recipe, pipeline), pipeline)
    models = sized_by_held_out_rows(pipeline, recipes, effort)
    return [replace(model, notes=(*notes, *model.notes)) for model in models]


def _recipes_to_try(recipe: Recipe, pipeline: Pipeline) -> list[Recipe]:
    """The steadier first. The second may give a rare class or an extreme value a small leaf."""
    if pipeline.schema.classes:
        second = recipe.with_settings(criterion="entropy", side_share=0)
        is_fixed = pipeline.options.criterion or has_many_classes(pipeline.schema)
        return [recipe] if is_fixed else [recipe, second]
    return [recipe] if pipeline.options.min_leaf else [recipe, recipe.with_settings(min_side=2)]


def _search_effort(options: Options) -> float:
    """The search knows nothing of a least gain, of bounds or of the deviance, so it steps aside."""
    if options.min_gain or options.monotone or options.criterion == "poisson":
        return 0.0
    return 1.0 if options.search is None else float(options.search)


def trees_grown(table: Table, options: Options) -> float:
    """For the progress bar, in whole tables' worth of rows."""
    repeats, used = count_trials(table.n_rows)
    return 2 + repeats * used + _TREES_SEARCHED * _search_effort(options) * (used > 1)


def _within_memory(recipe: Recipe, pipeline: Pipeline) -> Recipe:
    """Each node counts every class, so with very many classes the smallest nodes are not split."""
    n_counts = pipeline.backend.n_rows * len(pipeline.schema.classes)
    if pipeline.options.min_split or not has_many_classes(pipeline.schema):
        return recipe
    return recipe.with_settings(min_split=n_counts / _MOST_COUNTS)
