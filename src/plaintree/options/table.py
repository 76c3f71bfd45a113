"""The table of options.

A line in a group gives that option to each function that unpacks the group, to the command and
to the estimators, with its check and its help. An option of `Learning` also needs its default in
`Options`, the record that learners read. None always means that an option was not given.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, Literal, TypedDict, get_args

from plaintree.options import values
from plaintree.options.values import SWITCH, Values, choice, is_word, number, number_or, whole

Algorithm = Literal["auto", "id3", "c45", "cart"]
Criterion = Literal["entropy", "gain_ratio", "gini", "squared_error", "poisson"]
Pruner = Literal["pessimistic", "cost_complexity", "reduced_error", "early_stopping"]
Task = Literal["classification", "regression"]
FileFormat = Literal["csv", "excel", "parquet", "jsonl", "arff"]
ColumnNames = Sequence[str | int] | str

# What each learner can classify by, and how it prunes unless told otherwise.
CRITERIA = {
    "id3": ("entropy", "gain_ratio", "gini"),
    "c45": ("gain_ratio", "entropy"),
    "cart": ("gini", "entropy", "gain_ratio"),
    "auto": ("entropy", "gain_ratio"),
}
PRUNERS: dict[str, Pruner] = {
    "c45": "pessimistic",
    "cart": "cost_complexity",
    "auto": "cost_complexity",
}
HOLDOUT_PRUNERS: tuple[Pruner, ...] = ("reduced_error", "early_stopping")

_CP = number_or(number("a number of at least 0, or 'cv'", 0), "X|cv", lambda v: is_word(v, "cv"))
_SHARE = number("a share between 0 and 1, or a table", 1e-12, 1 - 1e-12)
_HOLDOUT = number_or(_SHARE, "SHARE|FILE", lambda value: not isinstance(value, Real))
_FORMATS = {"tsv": "csv", "xlsx": "excel", "xls": "excel", "ods": "excel", "ndjson": "jsonl"}


@dataclass(frozen=True, eq=False)
class Option:
    help: str
    values: Values
    learners: tuple[Algorithm, ...] = get_args(Algorithm)  # It applies only to these,
    pruners: tuple[Pruner, ...] = ()  # only with these pruners,
    task: Task | None = None  # and only to this task.
    alias: str | None = None  # Another flag for it.
    opposite: str | None = None  # The flag that turns a switch off, if that is not --no-NAME.

    @property
    def description(self) -> str:
        if self.pruners:
            return f"For {' or '.join(self.pruners).replace('_', '-')} pruning. {self.help}"
        is_for_all = self.learners == get_args(Algorithm)
        return self.help if is_for_all else f"For {' and '.join(self.learners)}. {self.help}"

    @property
    def explanation(self) -> str:
        """The description, and the values that are allowed."""
        return self.description + (self.values.wanted and f" It must be {self.values.wanted}.")


class Threads(TypedDict, total=False):
    threads: Annotated[int | None, Option("How many cores to use. Default: all.", whole(1))]


class Sizing(TypedDict, total=False):
    min_leaf: Annotated[
        float | None, Option("The fewest rows in a leaf; 0.05 is 5% of them.", values.size(1))
    ]


class Tuning(Sizing, Threads, total=False):
    """`Learning` without the algorithm, which `steps` takes by position."""

    criterion: Annotated[
        Criterion | None,
        Option("The measure by which splits are compared.", choice(get_args(Criterion))),
    ]
    max_depth: Annotated[int | None, Option("The most splits on a path; 1 is one split.", whole(0))]
    max_leaves: Annotated[int | None, Option("The most leaves that the tree may have.", whole(1))]
    min_split: Annotated[
        float | None,
        Option("The fewest rows in a node that is split, or their share.", values.size(2)),
    ]
    monotone: Annotated[
        Mapping[Any, int] | None,
        Option(
            "Columns with which the number, or the probability of positive, never falls (1) or "
            "never rises (-1).",
            values.DIRECTIONS,
            learners=("auto", "cart"),
        ),
    ]
    first_split: Annotated[
        str | int | None, Option("The column that the root must test.", values.COLUMN)
    ]
    min_gain: Annotated[
        float | None,
        Option("The least fall in impurity that is worth a split.", number("at least 0", 0)),
    ]
    prune: Annotated[
        Pruner | bool | None,
        Option(
            "How to prune. False (in the command, none) keeps the whole tree.",
            values.choice_or_switch(get_args(Pruner)),
        ),
    ]
    confidence: Annotated[
        float | None,
        Option(
            "The confidence level of the error estimates. Lower prunes more. Default: 0.25.",
            number("above 0 and at most 0.5", 1e-12, 0.5),
            pruners=("pessimistic",),
        ),
    ]
    cp: Annotated[
        float | Literal["cv"] | None,
        Option(
            "The share of the root's error that each added leaf must remove. Higher gives a "
            "smaller tree; cv finds it by cross-validation.",
            _CP,
            pruners=("cost_complexity",),
        ),
    ]
    holdout: Annotated[
        Any,
        Option(
            "The validation set: a share of the rows, or other rows with their target.",
            _HOLDOUT,
            pruners=HOLDOUT_PRUNERS,
        ),
    ]
    simplicity: Annotated[
        float | None,
        Option(
            "How much better a larger tree must be. At 0.01, a tree with twice the leaves is "
            "chosen only if its held-out error is lower by 1% of a single leaf's error. Higher "
            "gives a smaller tree. Default: chosen from the table.",
            number("a number from 0 to 1", 0, 1),
            learners=("auto",),
        ),
    ]
    search: Annotated[
        bool | float | None,
        Option(
            "How hard to search for a better tree than the greedy one. False or 0 keeps the "
            "greedy tree, and 2 does twice the work. Default: 1.",
            values.switch_or_number("True, False or a number from 0 to 100", 0, 100),
            learners=("auto",),
        ),
    ]
    surrogates: Annotated[
        int | None,
        Option(
            "How many surrogate splits a node keeps, to place a row whose value is missing.",
            whole(0),
            learners=("cart",),
        ),
    ]
    positive: Annotated[
        Any,
        Option(
            "The class of interest, whose rate the tree then shows. Default: the rarer of two.",
            Values("CLASS"),
            task="classification",
        ),
    ]
    class_weight: Annotated[
        Mapping[Any, float] | Literal["balanced"] | None,
        Option("A weight for each class.", values.CLASS_WEIGHTS, task="classification"),
    ]
    costs: Annotated[
        Mapping[tuple[Any, Any], float] | None,
        Option(
            "The cost of each kind of error. Those not named cost 1.",
            values.COSTS,
            task="classification",
            alias="--cost",
        ),
    ]
    seed: Annotated[int, Option("Fixes every random choice. Default: 0.", whole(0))]
    progress: Annotated[
        bool | None,
        Option("Whether to show a progress bar. Default: for long work on a terminal.", SWITCH),
    ]


class Learning(Tuning, total=False):
    algorithm: Annotated[
        Algorithm | str,
        Option(
            "The learner. Default: auto; for steps and check, id3.",
            choice(get_args(Algorithm), {"c4.5": "c45"}),
            alias="-a",
        ),
    ]


class Inputs(TypedDict, total=False):
    """Options that name input columns. The estimators take positions here too."""

    categorical: Annotated[
        ColumnNames | None, Option("Columns to treat as unordered categories.", values.COLUMNS)
    ]
    ordered: Annotated[
        Mapping[Any, Sequence[Any]] | None,
        Option("Columns whose levels have an order.", values.ORDERS),
    ]
    features: Annotated[
        ColumnNames | None,
        Option("Use only these columns, even if they look like identifiers.", values.COLUMNS),
    ]
    ignore: Annotated[ColumnNames | None, Option("Columns to leave out.", values.COLUMNS)]


class RowRoles(TypedDict, total=False):
    """Each is a column, which is then no input, or in Python a value for each row."""

    weights: Annotated[Any, Option("Each row's weight, or the column of them.", values.COLUMN)]
    counts: Annotated[Any, Option("How many identical rows each row stands for.", values.COLUMN)]
    exposure: Annotated[
        Any,
        Option(
            "For a count of events: the time or amount at risk. It sets criterion to poisson, "
            "and the tree predicts events per unit of it.",
            values.COLUMN,
        ),
    ]
    groups: Annotated[
        Any, Option("Each row's group, such as its patient. No fold parts a group.", values.COLUMN)
    ]


class Columns(Inputs, RowRoles, total=False):
    task: Annotated[
        Task | None,
        Option(
            "Left out, id3 and c45 classify; the others regress on a numeric target that has "
            "fractions, over 20 values, or the look of a count.",
            choice(get_args(Task)),
        ),
    ]


class Reading(TypedDict, total=False):
    file_format: Annotated[
        FileFormat | None,
        Option(
            "The file's format. Default: by its name or its first bytes.",
            choice(get_args(FileFormat), _FORMATS),
        ),
    ]
    encoding: Annotated[str | None, Option("The text's encoding. Default: UTF-8.", values.ENCODING)]
    delimiter: Annotated[
        str | None,
        Option(
            "The character between cells. Default: found from the file.",
            values.DELIMITER,
        ),
    ]
    sheet: Annotated[
        str | int | None, Option("The worksheet's name, or its position from 1.", Values("NAME"))
    ]
    header: Annotated[bool | None, Option("Whether the first row names the columns.", SWITCH)]
    skip_rows: Annotated[int | None, Option("How many lines stand above the header.", whole(0))]
    decimal: Annotated[
        str | None, Option("The decimal mark.", choice((".", ","), {"point": ".", "comma": ","}))
    ]
    day_first: Annotated[
        bool | None,
        Option("Whether 03/04/2024 is 3 April, and not March 4.", SWITCH, opposite="--month-first"),
    ]
    missing: Annotated[
        Sequence[str] | None,
        Option("More cells that mean a missing value, such as -999.", values.TEXTS),
    ]
    numeric: Annotated[
        ColumnNames | None,
        Option("Columns that hold amounts, though written as 00290.", values.COLUMNS),
    ]
    totals: Annotated[
        bool | None, Option("Whether the last row holds totals, and so is left out.", SWITCH)
    ]


class Batching(TypedDict, total=False):
    out_of_core: Annotated[
        bool | None,
        Option(
            "Read in batches. Default: if too large for memory.", SWITCH, opposite="--in-memory"
        ),
    ]
    bins: Annotated[
        int | None,
        Option("In batches, the most quantile bins of a number. Default: 1024.", whole(2, 32_000)),
    ]
    scheduler: Annotated[
        str | None, Option("A Dask scheduler, whose workers read the batches.", Values("ADDRESS"))
    ]


class DataOptions(Reading, Threads, total=False):
    """For anything that takes data."""

    columns: Annotated[
        Sequence[str] | None, Option("Names for the columns of an array or of rows.", Values())
    ]


class ScoringOptions(RowRoles, DataOptions):
    """For data that has the target."""


class SplittingOptions(Sizing, ScoringOptions):
    """For finding one split of a fitted tree."""


class GrowingOptions(Learning, ScoringOptions):
    """For growing one node of a fitted tree."""


class TableOptions(Columns, DataOptions):
    """For training data."""


class StepsOptions(Tuning, TableOptions):
    """For `steps`."""


class TrainingOptions(Learning, TableOptions):
    """For learning from a table in memory."""


class FitOptions(TrainingOptions, Batching):
    """Every option."""


class EstimatorOptions(Learning, Inputs):
    """For the scikit-learn estimators."""


@dataclass(frozen=True)
class Options:
    """The options of `Learning`, once checked. None leaves a choice to the algorithm."""

    algorithm: str = "auto"
    criterion: str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: float | None = None  # A share under 1, until a `Pipeline` makes rows of it.
    min_split: float | None = None
    monotone: Mapping[Any, int] | None = None
    first_split: str | None = None
    min_gain: float | None = None
    prune: Pruner | bool | None = None
    confidence: float | None = None
    cp: float | Literal["cv"] | None = None
    holdout: Any = None  # A share of the rows, or a `Table`.
    simplicity: float | None = None
    search: bool | float | None = None
    surrogates: int | None = None
    positive: Any = None
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    costs: Mapping[tuple[Any, Any], float] | None = None
    threads: int | None = None
    seed: int = 0
    progress: bool | None = None

    @property
    def sizes_itself(self) -> bool:
        """Whether auto chooses its own size."""
        chooses = self.prune in (None, True, "cost_complexity") and self.cp in (None, "cv")
        return self.algorithm == "auto" and chooses

    @property
    def balanced(self) -> bool:
        return is_word(self.class_weight, "balanced")
