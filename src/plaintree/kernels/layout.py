"""The arrays that the growing kernels share.

row       a row of the table.
position  a row's index among the rows of one node.
sums      (classes + 2,): an amount for each class, then the weight and the count of rows.
          An amount is a weight; regression has one "class", whose amount is weight times target.
code      in a coded column, one more than the index of the row's level; 0 for a blank.
run       the rows of a node in the order of one column, as keys: rank, class, position.
bucket    the sums of the rows of a node that share one value.
score     minus a node's weight times its impurity, up to a constant. A gain is a rise in score.
"""

from math import log
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from plaintree.arrays import Array
from plaintree.kernels.array_types import (
    ArrayType,
    Float64s,
    Float64s2D,
    Int32s,
    Int32s2D,
    Int64s,
    Int64s2D,
    UInt8s2D,
    UInt16s,
    UInt32s,
)
from plaintree.kernels.marks import kernel

POSITION_MASK = (1 << 26) - 1
CLASS_SHIFT = 26
CLASS_MASK = (1 << 10) - 1
RANK_SHIFT = 36
BLANK_RANK = (1 << 27) - 1  # Blanks come last in a run.
RANK_STEP = 2  # Between distinct numbers. No cut falls between ranks that are any closer.

WEIGHT = -2  # Indices into sums.
COUNT = -1
COUNT_SLACK = 1e-6  # Fractions of rows do not add up exactly.
NO_DEPTH_LIMIT = 1 << 30
NO_SCORE = -np.inf
NO_BOUND = 1e200  # Beyond any mean. Unlike infinity, it can be multiplied by zero.
N_COMPETITORS = 3  # Runners-up kept at each split.
UNPLACED = 2  # The label of a row that a two-way split cannot place.
SQUARES_PER_BIT = 2 * log(2)  # In variances: the likelihood of a normal error.

# How a column is split.
CUT, MULTIWAY, SUBSET = range(3)
# Where a row goes when the split's value is blank.
SHARE, SURROGATE, LEARN = range(3)
# Why a node is a leaf.
NOT_A_LEAF, EMPTY, PURE, TOO_DEEP, TOO_FEW_ROWS, LITTLE_RISK, NO_SPLIT, LITTLE_GAIN = range(8)
# Rows of Scratch.sums.
LEFT, KNOWN, BLANKS, TERMS, DIRECTION, BEST_LEFT, N_SUMS = range(7)

COLUMN = np.dtype(
    [
        ("index", "i8"),  # In the table.
        ("kind", "i8"),
        ("n_levels", "i8"),  # Of a coded column or a category.
        ("first_level", "i8"),  # In arrays with an entry for each level, and one for blanks.
        ("n_branches", "i8"),
        ("averaged", "i8"),  # Whether its gain enters the average that gain ratio is held to.
        ("direction", "i8"),  # 1 or -1 for a monotone column; else 0.
    ]
)
SPLIT = np.dtype(
    [
        ("gain", "f8"),  # Less the penalty. NO_SCORE where the column cannot split.
        ("penalty", "f8"),
        ("information", "f8"),  # The entropy of the branch weights, in bits.
        ("column", "i4"),  # In `CodedTable.columns`.
        ("n_cuts", "i4"),
        ("rank", "i4"),  # The highest rank on the low side.
        ("below", "i4"),  # The values on both sides of a cut: levels, or rows for a run.
        ("above", "i4"),  # -1 when only blanks are above.
        ("low", "i4"),  # The branch of low values.
        ("blank", "i4"),  # The branch of blanks, or -1.
        ("first_level", "i4"),  # A subset's list of `2 * level + branch`.
        ("n_levels", "i4"),
    ],
    align=True,
)
GROWN = np.dtype(
    [
        ("share", "f8"),
        ("mean", "f8"),
        ("spread", "f8"),
        ("deviance", "f8"),
        ("lowest", "f8"),  # See `monotone`.
        ("highest", "f8"),
        ("first_child", "i4"),
        ("n_children", "i4"),
        ("first_split", "i4"),  # The split, its competitors, then its surrogates.
        ("n_tests", "i4"),
        ("n_competitors", "i4"),
        ("heaviest", "i4"),  # The branch with the most known weight.
        ("reason", "i4"),
        ("guide", "i4"),  # The node of the `Guide` that steers this one, or UNGUIDED.
        ("overruled", "i4"),  # Whether the guide gave it another split than the best.
    ],
    align=True,
)
GUIDE_NODE = np.dtype(
    [
        ("order", "i4"),  # FOLLOW, HALT, or how many of the best columns to pass over.
        ("first", "i4"),  # The nodes that steer the two branches, or UNGUIDED.
        ("second", "i4"),
        ("heaviest", "i4"),  # The branch of a value that the split does not place.
    ]
)
UNGUIDED = -1
FOLLOW, HALT = -1, -2  # Take the guide's split; be a leaf.
PLACE = np.dtype([("node", "i8"), ("start", "i8"), ("size", "i8"), ("depth", "i8")])
STATE = np.dtype(
    [
        *PLACE.descr,  # The open node.
        ("unweighted", "i8"),  # Whether each of its rows weighs exactly 1.
        ("tolerance", "f8"),  # Gains this close are tied.
        ("bit", "f8"),  # What one bit of penalty is worth as a gain.
        ("lowest", "f8"),  # The node's bounds, less any mean that its amounts are taken about.
        ("highest", "f8"),
        ("n_branches", "i8"),
        ("n_shared", "i8"),  # Rows that go down every branch.
        ("n_waiting", "i8"),
        ("n_nodes", "i8"),
        ("n_splits", "i8"),
        ("n_levels", "i8"),
        ("room_needed", "i8"),
        ("settled", "f8"),  # Rows that have reached a leaf.
    ]
)

Columns: TypeAlias = Annotated[Array, ArrayType(COLUMN)]
Splits: TypeAlias = Annotated[Array, ArrayType(SPLIT)]
GrownNodes: TypeAlias = Annotated[Array, ArrayType(GROWN)]
GuideNodes: TypeAlias = Annotated[Array, ArrayType(GUIDE_NODE)]
Places: TypeAlias = Annotated[Array, ArrayType(PLACE)]
States: TypeAlias = Annotated[Array, ArrayType(STATE)]
OneColumn: TypeAlias = Annotated[Any, ArrayType(COLUMN, ndim=0)]
OneSplit: TypeAlias = Annotated[Any, ArrayType(SPLIT, ndim=0)]


@kernel
def ahead(array: Array, index: int) -> Any:
    """The entry whose scattered value a tight loop at `index` should prefetch."""
    return array[np.uint64(min(index + 96, len(array) - 1))]


class GrowParams(NamedTuple):
    """What a learner asks of the grower. Sizes count rows, whatever they weigh."""

    criterion: int = 0  # One of `criteria.CRITERIA`.
    blanks: int = SHARE
    max_depth: int = NO_DEPTH_LIMIT
    min_split: float = 0.0
    min_side: float = 1.0  # Rows on each side of a cut or a subset.
    min_branch: float = 0.0  # Rows in a branch of a multiway split...
    every_branch: bool = True  # ...in each that is not empty, or in any two.
    side_share: float = 0.0  # A cut also needs this share of the known rows on each side...
    side_cap: float = 0.0  # ...but no more than this many.
    min_gain: float = 0.0  # For each unit of weight. Below zero, a zero gain is enough.
    min_risk: float = 0.0  # A node that errs by no more than this is a leaf.
    # Gains this close are tied. It is a share of the node's weight, or of its squared error.
    tolerance: float = 1e-11
    average_slack: float = 0.0  # How far under the average gain a ratio's column may be.
    cut_penalty: float = 0.0  # Bits taken off a gain for each doubling of the cuts tried.
    subset_penalty: float = 0.0  # The same for subsets.
    exact_levels: int = 0  # With three classes or more, try every subset of this many levels.
    surrogates: int = 0
    # From this depth, a competitor must gain half of what the winner does.
    close_competitors_depth: int = NO_DEPTH_LIMIT
    sets_bounds: bool = True  # Whether a split on a monotone column limits the splits below it.


class Guide(NamedTuple):
    """A two-way tree for the grower to follow from its root. Below it, growth is greedy."""

    nodes: GuideNodes  # (nodes,); a child comes after its parent
    splits: Splits  # (nodes,)
    levels: Int32s  # The splits' lists
    compares: bool  # Whether to find the competitors of a split that is followed


NO_GUIDE = Guide(np.zeros(0, GUIDE_NODE), np.zeros(0, SPLIT), np.zeros(0, np.int32), False)


class CodedTable(NamedTuple):
    """The table. Coded columns come first in `columns`, then one column for each run."""

    columns: Columns  # (columns,)
    column_order: Int64s  # (columns,) indices into `columns`, in the order of the table
    first_cell: UInt32s  # (coded,): `first_level` again, packed for the counting loop
    codes: UInt8s2D  # (rows, coded)
    labels: UInt16s  # (rows,)
    targets: Float64s  # (rows,) for regression, or empty
    weights: Float64s  # (rows,) or empty
    level_branch: Int32s  # (levels,): a level's branch in a multiway split
    logs: Float64s  # n * log2(n) for small whole n
    held: int  # The class whose share is monotone; 0 for regression; -1 if no column is monotone
    first_column: int  # The one in `columns` that the root must split on, or -1


class RowBuffers(NamedTuple):
    """The rows of every waiting node. A node owns the same stretch of each array."""

    rows: UInt32s  # (room,)
    fractions: Float64s  # (room,) where blanks are shared, or empty
    runs: Int64s2D  # (runs, room)


class OpenNode(NamedTuple):
    """The open node. Threads that share its columns share this."""

    state: States  # (1,)
    total: Float64s  # sums
    label: UInt16s  # (positions,): the class; once the split is chosen, the branch
    weight: Float64s  # (positions,) unless the node is unweighted
    amount: Float64s  # (positions,) likewise
    place: UInt32s  # (positions,): twice the position in the child, plus branch & 1; for runs
    found: Splits  # (columns,)
    listed: Int32s  # (levels,): each found subset, from the column's `first_level`
    starts: Int64s  # (branches + 1,): where each child begins, from the node's start
    shares: Float64s  # (branches + 1,)


class Scratch(NamedTuple):
    """One thread's working space."""

    cells: Float64s2D  # (coded levels, width) histograms; all zero between uses
    buckets: Float64s2D  # (levels + 1, width)
    vote_cells: Float64s2D  # The same two for surrogates, VOTE_WIDTH wide
    vote_buckets: Float64s2D  # (values + 1, VOTE_WIDTH)
    ranks: Int32s  # (buckets,): each bucket's level or rank
    order: Int32s2D  # (4, levels): natural order, a sorted order, sides, a look-up table
    keys: Float64s  # (levels,)
    sums: Float64s2D  # (N_SUMS, width)
    marks: Float64s2D  # (blocks, width + 3): sums, then the end, score and ceiling of a run's block
    spare: Int64s  # (positions,)
    spare_rows: UInt32s  # (positions,), in the same memory
    cursors: Int64s  # (branches + 1,)


class NodeBuffers(NamedTuple):
    """The nodes that one thread has grown, and those still waiting."""

    nodes: GrownNodes  # (room,)
    counts: Float64s2D  # (room, 2 * classes): rows, then weights
    splits: Splits  # (room,)
    levels: Int32s  # (room,)
    waiting: Places  # (room,)
