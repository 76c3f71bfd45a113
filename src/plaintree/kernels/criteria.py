"""The criteria that score a split. `layout` defines sums and scores.

To add one, name it here and give it a case in `node_score` and `split_score`. It then works
everywhere, by trying every cut. The ceilings below only let a search skip hopeless cuts.
"""

from math import log, log2
from typing import Any

import numpy as np

from plaintree.arrays import Floats
from plaintree.kernels.layout import WEIGHT
from plaintree.kernels.marks import kernel

ENTROPY, GAIN_RATIO, GINI, SQUARED_ERROR, POISSON = range(5)
CRITERIA = {
    "entropy": ENTROPY,
    "gain_ratio": GAIN_RATIO,
    "gini": GINI,
    "squared_error": SQUARED_ERROR,
    "poisson": POISSON,
}

_SAG = 1 / (8 * log(2))  # Bounds how far n log2 n dips below a straight line between two points.


@kernel
def uses_entropy(criterion: int) -> bool:
    """Gain ratio scores a split by entropy too. It differs in the choice among columns."""
    return (criterion == ENTROPY) | (criterion == GAIN_RATIO)


@kernel
def uses_squares(criterion: int) -> bool:
    """Gini impurity is the squared error of a 0 or 1 for each class, so one formula serves both."""
    return (criterion == GINI) | (criterion == SQUARED_ERROR)


@kernel
def n_log_n(amount: float, logs: Floats) -> Any:
    """`logs` may be filled only when every amount is whole."""
    if amount < len(logs):
        return logs[np.uint32(amount)] if len(logs) else 0.0
    return amount * log2(amount) if amount > 0 else 0.0


@kernel
def square_over(squares: float, weight: float) -> float:
    return squares / weight if weight > 0 else 0.0


@kernel
def poisson_score(events: float, exposure: float) -> float:
    """Minus the deviance, up to a constant. Amounts are events, and weights are exposures."""
    return 2 * events * log(events / exposure) if events > 0 and exposure > 0 else 0.0


@kernel
def poisson_split_score(events: float, exposure: float, whole: Floats) -> float:
    rest = poisson_score(whole[0] - events, whole[WEIGHT] - exposure)
    return poisson_score(events, exposure) + rest


@kernel
def node_score(sums: Floats, criterion: int, logs: Floats) -> Any:
    if criterion == POISSON:
        return poisson_score(sums[0], sums[WEIGHT])
    score, entropy = 0.0, uses_entropy(criterion)
    for label in range(len(sums) + WEIGHT):
        score += n_log_n(sums[label], logs) if entropy else sums[label] * sums[label]
    return score - n_log_n(sums[WEIGHT], logs) if entropy else square_over(score, sums[WEIGHT])


@kernel
def split_score(left: Floats, whole: Floats, criterion: int, logs: Floats) -> Any:
    """The score of `left` plus that of the rest of `whole`."""
    if criterion == POISSON:
        return poisson_split_score(left[0], left[WEIGHT], whole)
    low, high, entropy = 0.0, 0.0, uses_entropy(criterion)
    low_weight, high_weight = left[WEIGHT], whole[WEIGHT] - left[WEIGHT]
    for label in range(len(whole) + WEIGHT):
        here, there = left[label], whole[label] - left[label]
        low += n_log_n(here, logs) if entropy else here * here
        high += n_log_n(there, logs) if entropy else there * there
    if entropy:
        return low + high - n_log_n(low_weight, logs) - n_log_n(high_weight, logs)
    return square_over(low, low_weight) + square_over(high, high_weight)


@kernel
def entropy_ceiling(
    start: Floats, end: Floats, whole: Floats, terms: Floats, logs: Floats
) -> tuple[float, float]:
    """The score with `end` on the low side, and a ceiling on any between `start` and `end`.

    `terms` holds each sum's n log n on both sides, and is moved from `start` to `end`. Each
    class's term is convex, so it peaks at an end; the weight's sags below its chord by little.
    """
    moved, rest = end[WEIGHT] - start[WEIGHT], whole[WEIGHT] - end[WEIGHT]
    sizes = n_log_n(end[WEIGHT], logs) + n_log_n(rest, logs)
    slope = (sizes - terms[WEIGHT]) / moved if moved > 0 else 0.0
    score, ceiling = -sizes, -terms[WEIGHT]
    terms[WEIGHT] = sizes
    for label in range(len(whole) + WEIGHT):
        term = n_log_n(end[label], logs) + n_log_n(whole[label] - end[label], logs)
        ceiling += max(terms[label], term - slope * (end[label] - start[label]))
        terms[label] = term
        score += term
    if start[WEIGHT] * rest <= 0:
        return score, np.inf
    return score, ceiling + _SAG * moved * moved * (start[WEIGHT] + rest) / (start[WEIGHT] * rest)


@kernel
def gain_ceiling(start: Floats, end: Floats, whole: Floats) -> Any:
    """A looser ceiling on the gain in entropy, which takes no logarithm.

    A cell that holds x where e is fair adds at most (x - e)² / 2 min(x, e) to the gain, in nats.
    """
    total, moved, ceiling = whole[WEIGHT], end[WEIGHT] - start[WEIGHT], 0.0
    for label in range(len(whole) + WEIGHT):
        share, arrived = whole[label] / total, end[label] - start[label]
        lead = start[label] - share * start[WEIGHT]
        lead = max(lead + (1 - share) * arrived, share * (moved - arrived) - lead)
        low = min(start[label], share * start[WEIGHT])
        high = min(whole[label] - end[label], share * (total - end[WEIGHT]))
        if share > 0:
            ceiling += lead * lead * (low + high) / (low * high) if low > 0 and high > 0 else np.inf
    return 4 * _SAG * ceiling


@kernel
def squares_ceiling(start: Floats, end: Floats, whole: Floats, travel: float) -> Any:
    """The same ceiling for squares. `travel`: for regression, the absolute amounts between the two.

    A gain is the squared lead of each amount, times a factor that peaks at an end.
    """
    total = whole[WEIGHT]
    spread = min(start[WEIGHT] * (total - start[WEIGHT]), end[WEIGHT] * (total - end[WEIGHT]))
    if spread <= 0:
        return np.inf
    base, leads = 0.0, 0.0
    for label in range(len(whole) + WEIGHT):
        middle, reach = lead_between(start, end, whole, label, travel)
        leads += (abs(middle) + reach) * (abs(middle) + reach)
        base += whole[label] * (whole[label] / total)
    return base + leads * total / spread


@kernel
def lead_between(
    start: Floats, end: Floats, whole: Floats, label: int, travel: float
) -> tuple[float, float]:
    """The middle and the half-width of a range that holds an amount's lead over its fair share.

    Between the two ends, a lead cannot stray further than the distance it travels.
    """
    share, moved = whole[label] / whole[WEIGHT], end[WEIGHT] - start[WEIGHT]
    arrived = end[label] - start[label]
    if len(whole) + WEIGHT == 1:
        distance = travel + abs(share) * moved
    else:
        distance = (1 - share) * arrived + share * (moved - arrived)
    ends = start[label] + end[label] - share * (start[WEIGHT] + end[WEIGHT])
    return ends / 2, distance / 2


@kernel
def poisson_ceiling(start: Floats, end: Floats, whole: Floats) -> Any:
    """The score is convex in the low side's events and exposure, so it peaks at a corner."""
    if start[WEIGHT] <= 0 or end[WEIGHT] >= whole[WEIGHT]:
        return np.inf
    return max(
        poisson_split_score(start[0], start[WEIGHT], whole),
        poisson_split_score(start[0], end[WEIGHT], whole),
        poisson_split_score(end[0], start[WEIGHT], whole),
        poisson_split_score(end[0], end[WEIGHT], whole),
    )


@kernel
def add_sums(into: Floats, sums: Floats, times: float) -> None:
    for index in range(len(into)):
        into[index] += times * sums[index]


@kernel
def set_sums(into: Floats, sums: Floats, times: float) -> None:
    for index in range(len(into)):
        into[index] = times * sums[index]


@kernel
def clear(sums: Floats) -> None:
    for index in range(len(sums)):
        sums[index] = 0.0
