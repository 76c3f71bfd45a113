"""Entropy, Gini and squared error, all as scores of sums (see `layout`)."""

from math import log2
from typing import Any

import numpy as np

from plaintree.arrays import Floats
from plaintree.kernels.jit import inlined, kernel
from plaintree.kernels.layout import WEIGHT


@inlined
def n_log_n(amount: float, logs: Floats) -> Any:
    """`logs` may be filled only when every amount is whole."""
    if amount < len(logs):
        return logs[np.uint32(amount)] if len(logs) else 0.0
    return amount * log2(amount) if amount > 0 else 0.0


@inlined
def square_over(squares: float, weight: float) -> float:
    return squares / weight if weight > 0 else 0.0


@kernel
def node_score(sums: Floats, entropy: bool, logs: Floats) -> Any:
    score = 0.0
    for label in range(len(sums) + WEIGHT):
        score += n_log_n(sums[label], logs) if entropy else sums[label] * sums[label]
    return score - n_log_n(sums[WEIGHT], logs) if entropy else square_over(score, sums[WEIGHT])


@inlined
def split_score(left: Floats, whole: Floats, entropy: bool, logs: Floats) -> Any:
    """The score of `left` plus that of the rest of `whole`."""
    low, high = 0.0, 0.0
    low_weight, high_weight = left[WEIGHT], whole[WEIGHT] - left[WEIGHT]
    for label in range(len(whole) + WEIGHT):
        here, there = left[label], whole[label] - left[label]
        low += n_log_n(here, logs) if entropy else here * here
        high += n_log_n(there, logs) if entropy else there * there
    if entropy:
        return low + high - n_log_n(low_weight, logs) - n_log_n(high_weight, logs)
    return square_over(low, low_weight) + square_over(high, high_weight)


@inlined
def entropy_ceiling(start: Floats, end: Floats, whole: Floats, logs: Floats) -> Any:
    """No split whose left side lies between the sums `start` and `end` scores higher.

    The weight's term is convex, so its tangent bounds it. What remains is convex in each class
    apart, so each class peaks at one end.
    """
    left = (start[WEIGHT] + end[WEIGHT]) / 2
    right = whole[WEIGHT] - left
    if left <= 0 or right <= 0:
        return np.inf
    slope = log2(left / right)
    ceiling = -whole[WEIGHT] * log2(right)
    for label in range(len(whole) + WEIGHT):
        first, last, total = start[label], end[label], whole[label]
        ceiling += max(
            n_log_n(first, logs) + n_log_n(total - first, logs) - slope * first,
            n_log_n(last, logs) + n_log_n(total - last, logs) - slope * last,
        )
    return ceiling


@inlined
def squares_ceiling(start: Floats, end: Floats, whole: Floats, travel: float) -> Any:
    """The same for squares. `travel`: for regression, the absolute amounts between the two.

    A gain is the squared lead of each amount over its fair share, times a factor that peaks at
    an end; a lead cannot stray further than the distance it travels.
    """
    total, moved = whole[WEIGHT], end[WEIGHT] - start[WEIGHT]
    spread = min(start[WEIGHT] * (total - start[WEIGHT]), end[WEIGHT] * (total - end[WEIGHT]))
    if spread <= 0:
        return np.inf
    base, leads = 0.0, 0.0
    for label in range(len(whole) + WEIGHT):
        share, arrived = whole[label] / total, end[label] - start[label]
        if len(whole) + WEIGHT == 1:
            distance = travel + abs(share) * moved
        else:
            distance = (1 - share) * arrived + share * (moved - arrived)
        ends = start[label] + end[label] - share * (start[WEIGHT] + end[WEIGHT])
        leads += (abs(ends) + distance) * (abs(ends) + distance) / 4
        base += whole[label] * share
    return base + leads * total / spread


@inlined
def add_sums(into: Floats, sums: Floats, times: float) -> None:
    for index in range(len(into)):
        into[index] += times * sums[index]


@inlined
def set_sums(into: Floats, sums: Floats, times: float) -> None:
    for index in range(len(into)):
        into[index] = times * sums[index]


@inlined
def clear(sums: Floats) -> None:
    for index in range(len(sums)):
        sums[index] = 0.0
