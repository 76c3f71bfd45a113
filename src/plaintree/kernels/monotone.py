"""Keep a tree monotone as it grows.

A node's mean is that of its target, or its share of the class of interest. Each node has bounds
on the means below it. A split on a monotone column parts those bounds halfway between its
branches, so no later split can undo the order, and any pruning of the tree keeps it too.
"""

from typing import Any, TypeAlias

from plaintree.arrays import Array, Floats
from plaintree.kernels.criteria import lead_between
from plaintree.kernels.layout import WEIGHT, CodedTable, OpenNode
from plaintree.kernels.marks import kernel

# The index into sums of the amount that is held, or -1 if any split will do; the column's
# direction; the lowest and the highest mean, in the terms of the node's amounts.
Limits: TypeAlias = tuple[int, float, float, float]


@kernel
def allows(limits: Limits, left: Floats, low_weight: float, whole: Floats) -> Any:
    """Whether `left`, of this weight, may be the low side of a split of `whole`."""
    label = limits[0]
    if label < 0:
        return True
    lead = left[label] - whole[label] / whole[WEIGHT] * low_weight
    return allows_some(limits, lead, lead, low_weight, low_weight, whole)


@kernel
def allows_between(limits: Limits, start: Floats, end: Floats, whole: Floats, travel: float) -> Any:
    """Whether any cut between these two may be allowed. `travel` is as in `squares_ceiling`."""
    label = limits[0]
    if label < 0:
        return True
    middle, reach = lead_between(start, end, whole, label, travel)
    return allows_some(limits, middle - reach, middle + reach, start[WEIGHT], end[WEIGHT], whole)


@kernel
def allows_some(
    limits: Limits, least: float, most: float, light: float, heavy: float, whole: Floats
) -> Any:
    """For a range of leads and of weights on the low side.

    A lead is the low side's amount less its fair share, so each side's mean is off the whole's
    by the lead over that side's weight.
    """
    label, direction, lowest, highest = limits
    total = whole[WEIGHT]
    down, up = lowest - whole[label] / total, highest - whole[label] / total
    least = max(least, min(down * light, down * heavy))
    least = max(least, min(up * (light - total), up * (heavy - total)))
    most = min(most, max(up * light, up * heavy))
    most = min(most, max(down * (light - total), down * (heavy - total)))
    return least <= most and (direction <= 0 or least <= 0) and (direction >= 0 or most >= 0)


@kernel
def mean_between(data: CodedTable, rows: Array, opened: OpenNode) -> float:
    """Halfway between the means of two branches, once the open node's rows have theirs."""
    state, first, second, second_weight = opened.state[0], 0.0, 0.0, 0.0
    for position in range(state["size"]):
        row, weight = rows[position], 1.0 if state["unweighted"] else opened.weight[position]
        value = data.targets[row] if len(data.targets) else 1.0 * (data.labels[row] == data.held)
        in_second = weight * opened.label[position]
        first += (weight - in_second) * value
        second += in_second * value
        second_weight += in_second
    first_weight = opened.total[WEIGHT] - second_weight
    if first_weight <= 0 or second_weight <= 0:
        return float((first + second) / opened.total[WEIGHT])
    return float((first / first_weight + second / second_weight) / 2)
