"""What the grower does at a node that a `Guide` steers."""

from typing import Any

from plaintree.arrays import Array, Floats
from plaintree.kernels.choose import choose_column
from plaintree.kernels.criteria import clear, n_log_n, node_score, split_score
from plaintree.kernels.layout import (
    NO_SCORE,
    UNGUIDED,
    WEIGHT,
    CodedTable,
    GrowParams,
    Guide,
    OpenNode,
)
from plaintree.kernels.marks import kernel


@kernel
def order_at(guide: Guide, node: Any) -> int:
    """An unguided node passes over no column."""
    return 0 if node["guide"] == UNGUIDED else int(guide.nodes[node["guide"]]["order"])


@kernel
def pass_over(
    params: GrowParams, data: CodedTable, opened: OpenNode, winner: int, count: int
) -> int:
    """The column that wins once `count` winners have been set aside, or -1."""
    found, weight, tolerance = opened.found, opened.total[WEIGHT], opened.state[0]["tolerance"]
    for _ in range(count):
        if winner >= 0:
            found[winner]["gain"] = NO_SCORE
            winner = choose_column(
                params, data.columns, data.column_order, found, weight, tolerance
            )
    return winner


@kernel
def follow_split(guide: Guide, node: int, columns: Array, found: Array, listed: Array) -> int:
    """Put a guide node's split in the place of its column's best, and return the column."""
    split = guide.splits[node]
    column = int(split["column"])
    searched = found[column]["gain"] > NO_SCORE
    penalty = found[column]["penalty"] if searched else split["penalty"]
    found[column] = split
    found[column]["penalty"] = penalty
    for index in range(split["n_levels"]):
        listed[columns[column]["first_level"] + index] = guide.levels[split["first_level"] + index]
    return column


@kernel
def score_followed(
    params: GrowParams, data: CodedTable, rows: Array, opened: OpenNode, left: Floats, split: Any
) -> None:
    """Fill in the gain of a split that was followed, once the open node's rows have branches."""
    state, total, logs = opened.state[0], opened.total, data.logs[:0]
    clear(left)
    for position in range(state["size"]):
        if opened.label[position] == 0:
            weight = 1.0 if state["unweighted"] else opened.weight[position]
            amount = opened.amount[position] if len(data.targets) else weight
            left[data.labels[rows[position]]] += amount
            left[WEIGHT] += weight
    criterion = params.criterion
    gain = split_score(left, total, criterion, logs) - node_score(total, criterion, logs)
    sizes = n_log_n(left[WEIGHT], logs) + n_log_n(total[WEIGHT] - left[WEIGHT], logs)
    split["gain"] = gain - split["penalty"]
    split["information"] = (n_log_n(total[WEIGHT], logs) - sizes) / total[WEIGHT]
