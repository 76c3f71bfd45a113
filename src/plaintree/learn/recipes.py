"""The four learners. Each is a choice of search, column, blank routing and pruner."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf, log2
from typing import Literal

from plaintree.data.table import Table
from plaintree.kernels import criteria
from plaintree.kernels.layout import LEARN, MULTIWAY, SUBSET, SURROGATE, GrowParams
from plaintree.options import Options, Pruner

_J48_TOLERANCE = 1e-6
_J48_AVERAGE_SLACK = 1e-3
_J48_SIDE_SHARE, _J48_SIDE_CAP = 0.1, 25.0
_J48_MANY_LEVELS = 0.3
_J48_LEAST_GAP = 1e-5
_RPART_MIN_SPLIT, _RPART_SURROGATES = 20, 5
_AUTO_SIDE_SHARE, _AUTO_PENALTY, _AUTO_DOUBT_BITS = 0.03, 1.25, 4.0
_AUTO_REGRESSION_PENALTY = 0.7  # Lower, as the node's variance overstates its noise.
ROWS_FOR_CLOSE_COMPETITORS, _CLOSE_COMPETITORS_DEPTH = 10_000, 3
NO_DEPTH_LIMIT = 1 << 30

CRITERIA = {
    "id3": ("entropy", "gain_ratio", "gini"),
    "c45": ("gain_ratio", "entropy"),
    "cart": ("gini", "entropy", "gain_ratio"),
    "auto": ("gain_ratio", "entropy"),
}
PRUNERS: dict[str, Pruner | Literal[False]] = {
    "id3": False,
    "c45": "pessimistic",
    "cart": "cost_complexity",
    "auto": "cost_complexity",
}


@dataclass(frozen=True)
class Recipe:
    algorithm: str
    criterion: str
    params: GrowParams
    categories: int  # MULTIWAY or SUBSET.
    cuts: Literal["midpoint", "seen", "round"] = "midpoint"
    strict: bool = False  # Cuts read `<`, not `<=`.
    declared_branches: bool = False  # A declared level has a branch even if it never occurs.
    many_levels: float = inf  # As a share of the rows: such a column stays out of the average.
    least_gap: float = 0.0  # No cut falls between neighbouring values this close.
    collapse: bool = False  # Undo subtrees that remove no training error, pruned or not.


_DEFAULTS = GrowParams()


def _id3(table: Table, options: Options, criterion: str) -> Recipe:
    min_leaf = options.min_leaf or 1
    params = _DEFAULTS._replace(
        min_side=min_leaf,
        min_branch=min_leaf if min_leaf > 1 else 0,
        # Shared blanks would otherwise be split on into ever smaller fractions of one row.
        min_split=1.001,
        min_gain=-1,
    )
    return Recipe("id3", criterion, params, MULTIWAY)


def _c45(table: Table, options: Options, criterion: str) -> Recipe:
    min_leaf = options.min_leaf or 2
    params = _DEFAULTS._replace(
        min_split=2 * min_leaf,
        min_side=min_leaf,
        min_branch=min_leaf,
        every_branch=False,
        side_share=_J48_SIDE_SHARE / len(table.schema.classes),
        side_cap=_J48_SIDE_CAP,
        min_risk=_J48_TOLERANCE,
        tolerance=_J48_TOLERANCE,
        average_slack=_J48_AVERAGE_SLACK,
        cut_penalty=1,
    )
    return Recipe(
        "c45",
        criterion,
        params,
        MULTIWAY,
        cuts="seen",
        declared_branches=True,
        many_levels=_J48_MANY_LEVELS,
        least_gap=_J48_LEAST_GAP,
        collapse=True,
    )


def _cart(table: Table, options: Options, criterion: str) -> Recipe:
    min_split = options.min_split or (3 * options.min_leaf if options.min_leaf else 0)
    min_split = min_split or _RPART_MIN_SPLIT
    params = _DEFAULTS._replace(
        blanks=SURROGATE,
        min_split=min_split,
        min_side=options.min_leaf or max(round(min_split / 3), 1),
        exact_levels=14,
        surrogates=_RPART_SURROGATES if options.surrogates is None else options.surrogates,
    )
    return Recipe("cart", criterion, params, SUBSET, strict=True)


def _auto(table: Table, options: Options, criterion: str) -> Recipe:
    penalty = _AUTO_PENALTY if table.schema.classes else _AUTO_REGRESSION_PENALTY
    params = _DEFAULTS._replace(
        blanks=LEARN,
        min_side=options.min_leaf or 2,
        min_branch=options.min_leaf or 2,
        side_share=0 if options.min_leaf else _AUTO_SIDE_SHARE,
        side_cap=_J48_SIDE_CAP,
        cut_penalty=penalty,
        subset_penalty=penalty,
        exact_levels=7,
        pair_bits=log2(len(table.columns) + 1) + _AUTO_DOUBT_BITS,
    )
    return Recipe("auto", criterion, params, SUBSET, cuts="round")


_RECIPES: dict[str, Callable[[Table, Options, str], Recipe]] = {
    "id3": _id3,
    "c45": _c45,
    "cart": _cart,
    "auto": _auto,
}


def recipe_for(table: Table, options: Options) -> Recipe:
    default = CRITERIA[options.algorithm][0] if table.schema.classes else "squared_error"
    criterion = options.criterion or default
    recipe = _RECIPES[options.algorithm](table, options, criterion)
    limits = {name: getattr(options, name) for name in ("max_depth", "min_split")}
    return with_params(
        recipe,
        criterion=criteria.CRITERIA[criterion],
        **{name: limit for name, limit in limits.items() if limit is not None},
        **({"min_gain": options.min_gain} if options.min_gain else {}),
    )


def with_close_competitors(recipe: Recipe, n_rows: int, trial: bool = False) -> Recipe:
    """Exact gains for hopeless columns are a large table's main cost. Gain ratio needs them all."""
    if n_rows < ROWS_FOR_CLOSE_COMPETITORS or recipe.params.criterion == criteria.GAIN_RATIO:
        return recipe
    return with_params(recipe, close_competitors_depth=0 if trial else _CLOSE_COMPETITORS_DEPTH)


def with_params(recipe: Recipe, **changes: float) -> Recipe:
    """Every rule keeps its declared type: each new mix of types would be another compile."""
    values = recipe.params._asdict() | changes
    values["max_depth"] = min(values["max_depth"], NO_DEPTH_LIMIT)
    params = GrowParams(
        *(type(default)(values[name]) for name, default in _DEFAULTS._asdict().items())
    )
    return replace(recipe, params=params)
