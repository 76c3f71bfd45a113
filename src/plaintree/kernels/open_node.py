"""Open a node: gather its rows, record its counts, and see whether it must be a leaf."""

from math import log, sqrt
from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.kernels.criteria import POISSON, clear
from plaintree.kernels.layout import (
    COUNT,
    COUNT_SLACK,
    EMPTY,
    LITTLE_RISK,
    NOT_A_LEAF,
    PURE,
    SQUARES_PER_BIT,
    TOO_DEEP,
    TOO_FEW_ROWS,
    WEIGHT,
    GrowParams,
    ahead,
)
from plaintree.kernels.marks import kernel, prefetch


@kernel
def is_unweighted(weights: Floats, targets: Floats, fractions: Floats) -> bool:
    for position in range(len(fractions)):
        if fractions[position] != 1:
            return False
    return len(weights) == 0 and len(targets) == 0


@kernel
def gather_unweighted(rows: Array, labels: Array, label: Array, counts: Floats) -> None:
    """counts: (2 * classes,), rows and then weights."""
    n_classes, total = len(counts) // 2, np.int64(0)
    for position in range(len(rows)):
        prefetch(labels, ahead(rows, position))
        label[position] = own = labels[rows[position]]
        total += np.int64(own)
    if n_classes == 2:
        counts[0], counts[1] = len(rows) - total, total
    else:
        for position in range(len(rows)):
            counts[label[position]] += 1.0
    for each in range(n_classes):
        counts[n_classes + each] = counts[each]


@kernel
def gather_weighted(
    rows: Array,
    fractions: Floats,
    labels: Array,
    weights: Floats,
    label: Array,
    weight: Floats,
    counts: Floats,
) -> None:
    n_classes, n_rows, total = len(counts) // 2, 0.0, 0.0
    for position in range(len(rows)):
        row, fraction = rows[position], fractions[position] if len(fractions) else 1.0
        weighs = fraction
        if len(weights):
            prefetch(weights, ahead(rows, position))
            weighs *= weights[row]
        label[position], weight[position] = 0, weighs
        n_rows, total = n_rows + fraction, total + weighs
        if n_classes > 1:
            prefetch(labels, ahead(rows, position))
            label[position] = own = labels[row]
            counts[own] += fraction
            counts[n_classes + np.int64(own)] += weighs
    if n_classes == 1:
        counts[0], counts[1] = n_rows, total


@kernel
def centre_targets(
    rows: Array, targets: Floats, weight: Floats, total_weight: float, amount: Floats
) -> tuple[float, float, float]:
    """Amounts are taken about the node's own mean, which keeps their digits.

    Return the mean, the sum of the amounts and the squared error.
    """
    origin, shift = targets[rows[0]], 0.0
    for position in range(len(rows)):
        prefetch(targets, ahead(rows, position))
        amount[position] = targets[rows[position]] - origin
        shift += weight[position] * amount[position]
    shift /= total_weight
    total, squares = 0.0, 0.0
    for position in range(len(rows)):
        error = amount[position] - shift
        amount[position] = weight[position] * error
        total += amount[position]
        squares += amount[position] * error
    return origin + shift, total, squares


@kernel
def count_events(
    rows: Array, rates: Floats, exposure: Floats, mean: float, amount: Floats
) -> tuple[float, float]:
    """Make the amounts events. Return their sum, and their deviance from the node's rate."""
    total, deviance = 0.0, 0.0
    for position in range(len(rows)):
        prefetch(rates, ahead(rows, position))
        rate = rates[rows[position]]
        amount[position] = exposure[position] * rate
        total += amount[position]
        if rate > 0:
            deviance += 2 * amount[position] * log(rate / mean)
    return total, max(deviance, 0.0)


@kernel
def sum_classes(counts: Floats, total: Floats) -> Any:
    """Fill `total`, and return the weight outside the heaviest class."""
    n_classes, heaviest, others = len(counts) // 2, 0.0, 0.0
    clear(total)
    for label in range(n_classes):
        total[label] = counts[n_classes + label]
        total[WEIGHT] += total[label]
        total[COUNT] += counts[label]
        others += min(heaviest, total[label])
        heaviest = max(heaviest, total[label])
    return others


@kernel
def weigh_node(
    params: GrowParams,
    state: Any,
    node: Any,
    rows: Array,
    fractions: Floats,
    labels: Array,
    targets: Floats,
    weights: Floats,
    label: Array,
    weight: Floats,
    amount: Floats,
    counts: Floats,
    total: Floats,
) -> int:
    """Return why the node is a leaf, or NOT_A_LEAF. rows, fractions: (positions,)."""
    clear(counts)
    state["unweighted"] = is_unweighted(weights, targets, fractions)
    if state["unweighted"]:
        gather_unweighted(rows, labels, label, counts)
    else:
        gather_weighted(rows, fractions, labels, weights, label, weight, counts)
    risk = sum_classes(counts, total)
    if len(rows) == 0:
        return EMPTY
    state["tolerance"], state["bit"] = params.tolerance * total[WEIGHT], 1.0
    if len(targets):
        node["mean"], total[0], risk = centre_targets(rows, targets, weight, total[WEIGHT], amount)
        node["spread"] = sqrt(risk / total[WEIGHT])
        state["tolerance"] = params.tolerance * risk
        state["bit"] = SQUARES_PER_BIT * risk / total[WEIGHT]
    if params.criterion == POISSON and risk > 0:
        # Counts often vary more than a Poisson's would, and a bit is then worth that much more.
        state["bit"] = SQUARES_PER_BIT * risk / node["mean"] / total[COUNT]
        total[0], risk = count_events(rows, targets, weight, node["mean"], amount)
        node["deviance"], state["tolerance"] = risk / total[WEIGHT], params.tolerance * risk
    centre = 0.0 if params.criterion == POISSON else node["mean"]
    state["lowest"], state["highest"] = node["lowest"] - centre, node["highest"] - centre
    return why_leaf(params, state["depth"], total[COUNT], risk)


@kernel
def why_leaf(params: GrowParams, depth: int, n_rows: float, risk: float) -> int:
    """The limit that stops a node before any split is tried, or NOT_A_LEAF."""
    if risk == 0:
        return PURE
    if depth >= params.max_depth:
        return TOO_DEEP
    if n_rows < params.min_split - COUNT_SLACK:
        return TOO_FEW_ROWS
    return LITTLE_RISK if risk <= params.min_risk else NOT_A_LEAF
