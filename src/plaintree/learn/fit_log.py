"""What a fit did, kept on request so that the worked steps report the learner's own numbers."""

from dataclasses import dataclass, field

from plaintree.arrays import Floats, Ints
from plaintree.learn.recipes import Recipe
from plaintree.tree.model import Model


@dataclass(frozen=True)
class ColumnSplit:
    """One column's best split of a node. Gains are for each unit of the node's weight."""

    column: int
    gain: float  # Less the penalty.
    penalty: float
    information: float  # Split information, in bits.
    n_cuts: int
    averaged: bool  # Whether the column may enter the average that gain ratio is held to.
    cut: float | None  # Encoded, as in the model; inf sets the blanks apart.
    groups: dict[int, int]  # A subset: the branch of each level that is present.
    blank: int | None  # The branch of blanks, where it is learned.


@dataclass(frozen=True)
class NodeLog:
    rows: Ints  # Of the table.
    fractions: Floats
    candidates: list[ColumnSplit]  # In the table's order, without the columns that cannot split.
    # None for a split; else "empty", "pure", "too deep", "too few rows", "little risk",
    # "no split" or "little gain".
    reason: str | None
    looked_ahead: bool  # auto's search chose the split, for the tree that it leads to.


@dataclass(frozen=True)
class PruneEvent:
    """One change that pruning made, at a node of the grown tree.

    collapse, reduced_error  figures: errors as a `leaf` and as a `subtree`
    early_stopping           the same, where the subtree is the one split
    pessimistic              estimated errors as a `leaf`, as a `subtree` and if `raised`
    cost_complexity          `level`, at which the split stops paying, and `cp`
    max_leaves               `max_leaves`
    """

    node: int
    step: str
    raised: bool  # Its heaviest child took its place; otherwise it became a leaf.
    figures: dict[str, float]


@dataclass(frozen=True)
class HeldOutLog:
    """How each split of the grown tree did on the rows that were held out to prune it."""

    weight: float
    root_loss: float  # Of the root as a leaf.
    unpruned_loss: float
    saved: dict[int, float]  # By node: what it saves over a leaf, as the pruner compared them.
    kept: frozenset[int]


@dataclass
class FitLog:
    """Pass one to `learn`, which fills it in for the nodes down to `max_depth`."""

    max_depth: int | None = None
    recipe: Recipe | None = None
    grown: Model | None = None  # Before any pruning.
    weights: Floats | None = None  # The weight of each row, as the grower saw it: the mean is 1.
    nodes: dict[int, NodeLog] = field(default_factory=dict)  # By node of `grown`.
    events: list[PruneEvent] = field(default_factory=list)
    held_out: HeldOutLog | None = None
    # How auto sized the tree: on few rows by a pruner, and else by held-out rows.
    pruner: str | None = None
    measure: str | None = None  # The loss that scored those rows.
    simplicity: float | None = None
    searched: bool = False
    sampled: bool = False  # `grown` and `nodes` are of a sample, which was searched.
