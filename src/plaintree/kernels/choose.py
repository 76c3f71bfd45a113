"""Choose among the best splits of the columns."""

from typing import Any

import numpy as np

from plaintree.kernels.array_types import (
    Int64s,
)
from plaintree.kernels.criteria import GAIN_RATIO
from plaintree.kernels.layout import NO_SCORE, Columns, GrowParams, Splits
from plaintree.kernels.marks import kernel


@kernel
def competitor_floor(params: GrowParams, state: Any, best: float) -> float:
    """Deep in a large tree only close competitors are kept, so the rest need no exact cut."""
    return max(best, 0.0) / 2 if state["depth"] >= params.close_competitors_depth else 0.0


@kernel
def choose_column(
    params: GrowParams,
    columns: Columns,
    column_order: Int64s,
    found: Splits,
    weight: float,
    tolerance: float,
) -> int:
    """The winner among `found`, (columns,); -1 if no column will do. Ties go to the first."""
    floor = params.min_gain * weight + (-tolerance if params.min_gain else tolerance)
    ratio = params.criterion == GAIN_RATIO
    if ratio:
        total, count = 0.0, 0
        for turn in range(len(found)):
            column = column_order[turn]
            if columns[column]["averaged"] and is_candidate(found[column], tolerance):
                total += found[column]["gain"]
                count += 1
        if count == 0:
            return -1
        floor = max(floor, total / count - params.average_slack * weight - tolerance)
    best, winner = NO_SCORE, np.int64(-1)
    for turn in range(len(found)):
        split = found[column_order[turn]]
        if split["gain"] > NO_SCORE and split["gain"] >= floor:
            merit = merit_of(split, ratio)
            if merit > best + tolerance:
                best, winner = merit, np.int64(column_order[turn])
    return int(winner)


@kernel
def is_candidate(split: Any, tolerance: float) -> Any:
    """A cut must gain more than its penalty to count, but a category may gain nothing."""
    if split["n_cuts"] > 0 or split["penalty"] > 0:
        return split["gain"] > tolerance
    return split["gain"] > NO_SCORE


@kernel
def merit_of(split: Any, ratio: bool) -> Any:
    if ratio:
        return split["gain"] / split["information"] if split["information"] > 0 else 0.0
    return split["gain"]


@kernel
def best_gain(found: Splits, column_order: Int64s, floor: float, tolerance: float) -> int:
    """The first column with the highest gain above `floor`, or -1."""
    best = -1
    for turn in range(len(found)):
        if found[column_order[turn]]["gain"] > floor + tolerance:
            best = column_order[turn]
            floor = found[best]["gain"]
    return best
