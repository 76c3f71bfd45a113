"""Find the best way to put a category's levels in two groups."""

from plaintree.arrays import Array, Floats
from plaintree.kernels.buckets import scan_buckets
from plaintree.kernels.criteria import POISSON, add_sums, clear, split_score
from plaintree.kernels.layout import (
    BEST_LEFT,
    COUNT,
    COUNT_SLACK,
    DIRECTION,
    LEFT,
    NO_SCORE,
    WEIGHT,
)
from plaintree.kernels.marks import kernel
from plaintree.kernels.monotone import Limits, allows

_REFINEMENTS = 3


@kernel
def sort_by_keys(order: Array, keys: Floats) -> None:
    """Shell-sort `order`, (levels,), by key and then by index. Kernels cannot call argsort."""
    gap = len(order)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for index in range(gap, len(order)):
            level, hole = order[index], index
            while hole >= gap:
                other = order[hole - gap]
                if keys[other] < keys[level] or (keys[other] == keys[level] and other < level):
                    break
                order[hole] = other
                hole -= gap
            order[hole] = level


@kernel
def try_every_subset(
    buckets: Floats,
    whole: Floats,
    left: Floats,
    sides: Array,
    logs: Floats,
    criterion: int,
    minimum: float,
    tolerance: float,
    limits: Limits,
) -> float:
    """Walk the subsets in Gray-code order, so that each step moves one bucket."""
    best, best_subset, subset = NO_SCORE, 0, 0
    clear(left)
    for step in range(1, 1 << (len(buckets) - 1)):
        moved = 0
        while not step >> moved & 1:
            moved += 1
        subset ^= 1 << moved
        add_sums(left, buckets[moved], 1.0 if subset >> moved & 1 else -1.0)
        if min(left[COUNT], whole[COUNT] - left[COUNT]) >= minimum - COUNT_SLACK:
            score = split_score(left, whole, criterion, logs)
            if score > best + tolerance and allows(limits, left, left[WEIGHT], whole):
                best, best_subset = score, subset
    for index in range(len(buckets)):
        sides[index] = best_subset >> index & 1
    return best


@kernel
def set_direction(direction: Floats, attempt: int, whole: Floats, best_left: Floats) -> None:
    """First one class at a time; then whatever tells the best two groups so far apart."""
    for label in range(len(whole) + WEIGHT):
        if attempt < len(whole) + WEIGHT:
            direction[label] = 1.0 if label == attempt else 0.0
        else:
            direction[label] = best_left[label] / best_left[WEIGHT] - whole[label] / whole[WEIGHT]


@kernel
def order_along(buckets: Floats, direction: Floats, order: Array, keys: Floats) -> None:
    for index in range(len(buckets)):
        key = 0.0
        for label in range(len(direction) + WEIGHT):
            key += direction[label] * buckets[index, label]
        order[index], keys[index] = index, key / buckets[index, WEIGHT]
    sort_by_keys(order, keys)


@kernel
def search_subsets(
    buckets: Floats,
    whole: Floats,
    sums: Floats,
    order: Array,
    sides: Array,
    keys: Floats,
    logs: Floats,
    criterion: int,
    minimum: float,
    tolerance: float,
    exact_levels: int,
    limits: Limits,
) -> float:
    """Return the best score, and set `sides`, (buckets,), to 0 or 1.

    For two classes or a number, the best subset is a prefix of the levels in order of their mean.
    """
    n_classes, left, best_left = len(whole) + WEIGHT, sums[LEFT], sums[BEST_LEFT]
    if n_classes > 2 and len(buckets) <= exact_levels:
        return try_every_subset(
            buckets, whole, left, sides, logs, criterion, minimum, tolerance, limits
        )
    best = NO_SCORE
    for attempt in range(n_classes + _REFINEMENTS if n_classes > 2 else 1):
        if n_classes > 2 and attempt < n_classes and whole[attempt] * n_classes < whole[WEIGHT] / 2:
            continue
        if attempt >= n_classes and best == NO_SCORE:
            break
        set_direction(sums[DIRECTION], attempt, whole, best_left)
        if (
            criterion == POISSON
        ):  # Many levels tie at no events, and this orders them as rpart does.
            sums[DIRECTION, 0] = -1.0
        order_along(buckets, sums[DIRECTION], order, keys)
        clear(left)
        score, last, _, _ = scan_buckets(
            buckets, order, left, whole, logs, criterion, minimum, tolerance, limits
        )
        if score > best + tolerance:
            best = score
            clear(best_left)
            for index in range(len(order)):
                sides[order[index]] = index > last
                add_sums(best_left, buckets[order[index]], 1.0 if index <= last else 0.0)
        elif attempt >= n_classes:
            break
    return best
