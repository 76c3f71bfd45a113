"""The numbers of a worked calculation. Gains and impurities are for each unit of weight."""

from dataclasses import dataclass, field
from typing import Literal

from plaintree.data.schema import Level, Schema


@dataclass(frozen=True)
class Group:
    """Some of a node's rows. A row with a missing value may be shared, and so be a fraction."""

    label: str
    rows: float
    weight: float
    counts: dict[Level, float]  # The weight of each class; empty in regression.
    mean: float | None  # Of the target, in regression.
    impurity: float  # Entropy in bits, Gini impurity, or the mean squared error.


@dataclass(frozen=True)
class Cut:
    """A threshold that was tried, between two neighbouring values."""

    below: str
    above: str
    low: Group
    high: Group
    gain: float
    best: bool


@dataclass(frozen=True)
class WorkedCandidate:
    """One column's best split of a node. The figures are those that the learner used."""

    column: str
    branches: list[Group]
    known: Group  # The rows that the branches share out.
    blanks: Group | None  # The rows whose value is missing, which the score leaves out.
    gain: float
    charge: float  # The learner's penalty for picking it from many cuts or groupings.
    split_information: float
    n_choices: int = 0  # How many cuts or groupings were tried.
    threshold: float | int | None = None  # In the units of `Column`.
    cuts: list[Cut] = field(default_factory=list)  # Evenly spread, if there were very many.
    n_cuts: int = 0  # The thresholds that leave enough rows on each side.
    blank_branch: int | None = None  # The branch that missing values take, where that is learned.
    values: list[Group] = field(default_factory=list)  # Of a category that is put in two groups.
    eligible: bool = True  # Gain ratio passes over a column whose gain is under the average.

    @property
    def remainder(self) -> float:
        """The branches' impurities, weighted by their sizes."""
        return sum(each.weight * each.impurity for each in self.branches) / self.known.weight

    @property
    def net_gain(self) -> float:
        return self.gain - self.charge

    @property
    def gain_ratio(self) -> float:
        return self.net_gain / self.split_information if self.split_information > 0 else 0.0


@dataclass(frozen=True)
class Trial:
    """One split, tried on held-out rows. The scores are the whole tree's at that moment.

    They are accuracies; with costs, or in regression, they are the mean cost or squared error.
    """

    number: int  # Of its node, as in `NodeSteps`.
    path: str
    column: str
    as_leaf: float
    with_split: float
    kept: bool


@dataclass(frozen=True)
class NodeSteps:
    """The working at one node of the tree as it was grown, before any pruning."""

    number: int  # In reading order, from 1.
    depth: int
    path: str  # The conditions that lead here; empty at the root.
    group: Group
    rows_by_class: dict[Level, float]
    prediction: Level
    candidates: dict[str, WorkedCandidate] = field(default_factory=dict)  # In the table's order.
    constant: tuple[str, ...] = ()  # Columns with one value here.
    too_small: tuple[str, ...] = ()  # Columns whose every split leaves too few rows in a branch.
    average_gain: float | None = None  # What gain ratio holds the candidates to.
    winner: str | None = None
    ties: tuple[str, ...] = ()  # The other columns that scored as the winner did.
    asked_for: bool = False  # The winner is the column that `first_split` names.
    looked_ahead: bool = False  # The winner was picked for what it does with a second split.
    blanks_go: Literal["shared", "surrogates", "default"] | None = None
    surrogates: tuple[str, ...] = ()
    # Why it is a leaf: "empty", "pure", "too deep", "too few rows", "little risk", "no split"
    # or "little gain".
    reason: str | None = None
    pruned: bool = False  # Pruning removes its split.
    hidden: int = 0  # Nodes below it that lie past the depth that was asked for.
    # On a small table: each row that is here, counted from 1, and how much of it is.
    row_numbers: dict[int, float] = field(default_factory=dict)
    trial: Trial | None = None  # Under pre-pruning, what decided whether the split was made.

    @property
    def impurity(self) -> float:
        return self.group.impurity

    @property
    def gains(self) -> dict[str, float]:
        """Each candidate's gain before any penalty, best first."""
        ranked = sorted(self.candidates.values(), key=lambda each: -round(each.gain, 12))
        return {each.column: each.gain for each in ranked}


@dataclass(frozen=True)
class Pruned:
    """A split that pruning removed. `figures` are the numbers that `method` compared."""

    number: int  # Of its node, as in `NodeSteps`.
    path: str
    column: str
    rows: float
    method: str
    raised: bool  # Its largest branch took its place; otherwise it became a leaf.
    figures: dict[str, float]


@dataclass(frozen=True)
class WorkedFit:
    """A whole fit."""

    schema: Schema
    algorithm: str
    criterion: str
    n_rows: int  # Any that the root lacks were held out for pruning.
    weighted: bool
    limits: dict[str, float]  # The size limits in force, by the names of their options.
    nodes: list[NodeSteps]
    pruner: str | None
    cross_validated: bool  # Whether `cp` was found, not given.
    pruning: list[Pruned]
    grown_leaves: int
    leaves: int
    notes: tuple[str, ...]
    multiway: bool = False  # A category has a branch for each value.
    few_rows: bool = False  # auto sized the tree itself, with too few rows to hold any out.
    simplicity: float | None = None  # The price of doubling the leaves, if auto cross-validated.
    measure: str | None = None  # The loss by which it scored the held-out rows.
    searched: bool = False  # Whether auto looked ahead and refined the splits.
    sampled: bool = False  # The steps are of a sample, on which that search ran.
    monotone: tuple[str, ...] = ()  # The columns that are.
    trials: list[Trial] = field(default_factory=list)  # In the order that they were decided.
    scores_accuracy: bool = True  # Whether the trials' scores are accuracies.
    unpruned_score: float = 0.0
