"""The settings by which a learner steers the one grower. `learners/` has a page for each."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, Literal

from plaintree.kernels.criteria import CRITERIA, GAIN_RATIO
from plaintree.kernels.layout import NO_DEPTH_LIMIT, SUBSET, GrowParams
from plaintree.options import Options

ROWS_FOR_CLOSE_COMPETITORS, _CLOSE_COMPETITORS_DEPTH = 10_000, 3


@dataclass(frozen=True)
class Recipe:
    """The kernels read `params`. The rest lays the table out for them, and writes thresholds."""

    algorithm: str
    params: GrowParams = field(default_factory=GrowParams)
    categories: int = SUBSET  # Or MULTIWAY.
    cuts: Literal["midpoint", "seen", "round"] = "midpoint"  # See `thresholds`.
    strict: bool = False  # Cuts read `<`, not `<=`.
    declared_branches: bool = False  # A declared level has a branch even if it never occurs.
    many_levels: float = inf  # As a share of the rows: such a column stays out of the average.
    least_gap: float = 0.0  # No cut falls between neighbouring values this close.
    monotone: tuple[tuple[str, int], ...] = ()  # Columns, and their directions.
    positive: Any = None  # The class whose probability is monotone.
    first_split: str | None = None

    @property
    def criterion(self) -> str:
        return next(name for name, code in CRITERIA.items() if code == self.params.criterion)

    def with_settings(self, **settings: Any) -> "Recipe":
        """Change fields of the recipe or of its `params`. A criterion is given by its name."""
        if "criterion" in settings:
            settings["criterion"] = CRITERIA[settings["criterion"]]
        # Each parameter keeps the type of its default, which the engine is built for.
        params = {
            name: type(default)(settings.pop(name))
            for name, default in GrowParams._field_defaults.items()
            if name in settings
        }
        return replace(self, params=self.params._replace(**params), **settings)


def new_recipe(algorithm: str, options: Options, **settings: Any) -> Recipe:
    """A learner's settings. An option that has the name of a `GrowParams` field overrules them."""
    given = {name: getattr(options, name, None) for name in GrowParams._fields}
    given["min_gain"] = options.min_gain or None  # Zero sets no limit, so id3 still takes no gain.
    given["max_depth"] = options.max_depth and min(options.max_depth, NO_DEPTH_LIMIT)
    settings |= {name: value for name, value in given.items() if value is not None}
    monotone = tuple((options.monotone or {}).items())
    recipe = Recipe(
        algorithm, monotone=monotone, positive=options.positive, first_split=options.first_split
    )
    return recipe.with_settings(**settings)


def with_close_competitors(recipe: Recipe, n_rows: int, trial: bool) -> Recipe:
    """Let a large table's search give up on columns that gain far less than the best.

    Their exact gains are its main cost. Gain ratio needs them all, for its average.
    """
    if n_rows < ROWS_FOR_CLOSE_COMPETITORS or recipe.params.criterion == GAIN_RATIO:
        return recipe
    return recipe.with_settings(close_competitors_depth=0 if trial else _CLOSE_COMPETITORS_DEPTH)
