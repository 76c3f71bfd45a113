"""Find the best cut of a sorted run.

A first pass only counts, block by block. A block is then scanned row by row only if its ceiling
reaches the best score at any block's end, so the search is exact and skips most of the run.
"""

from math import ceil, sqrt
from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.kernels.criteria import (
    POISSON,
    entropy_ceiling,
    gain_ceiling,
    n_log_n,
    poisson_ceiling,
    set_sums,
    split_score,
    square_over,
    squares_ceiling,
    uses_entropy,
    uses_squares,
)
from plaintree.kernels.layout import (
    CLASS_MASK,
    CLASS_SHIFT,
    COUNT_SLACK,
    NO_SCORE,
    POSITION_MASK,
    RANK_SHIFT,
    RANK_STEP,
    SQUARES_PER_BIT,
    WEIGHT,
)
from plaintree.kernels.marks import kernel
from plaintree.kernels.monotone import Limits, allows, allows_between

# A block holds this share of the square root of the rows. It then moves a cut's z-score by about
# that share, so few blocks can reach the best score.
BLOCK_SHARE, _SMALLEST_BLOCK = 0.3, 8
_Z_OF_NOISE, _LARGEST_SHARE = 3.0, 3.0
MARK_EXTRAS = 3
_END, _SCORE, _CEILING = range(-MARK_EXTRAS, 0)  # Indices into a mark, after its sums.
_TIES_IN_A_ROW = 32  # A cut must beat the best so far by the tolerance, so near ties can chain.


@kernel
def may_cut(key: int, following: int) -> bool:
    return (following >> RANK_SHIFT) - (key >> RANK_SHIFT) >= RANK_STEP


@kernel
def count_below(run: Array, rank: int) -> int:
    low, high = 0, len(run)
    if run[high - 1] >> RANK_SHIFT < rank:
        return high
    while low < high:
        middle = (low + high) >> 1
        if run[middle] >> RANK_SHIFT < rank:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def tally(run: Array, count: int, weight: Floats, amount: Floats, sums: Floats) -> float:
    """Add a run's first keys to the amounts and weight in `sums`; return the absolute amounts.

    weight, amount: (positions,), or empty where all are 1.
    """
    n_classes, total, last, travel = len(sums) + WEIGHT, float(count), 0.0, 0.0
    if len(amount) == 0 and n_classes == 2:
        ones = 0
        for index in range(count):
            ones += run[index] & (1 << CLASS_SHIFT)
        last = float(ones >> CLASS_SHIFT)
    elif len(amount) == 0:
        for index in range(count):
            sums[run[index] >> CLASS_SHIFT & CLASS_MASK] += 1.0
    elif n_classes == 1:
        for index in range(count):
            last += amount[run[index] & POSITION_MASK]
            travel += abs(amount[run[index] & POSITION_MASK])
        total = 0.0 if len(weight) else total
        for index in range(count if len(weight) else 0):
            total += weight[run[index] & POSITION_MASK]
    else:
        total = 0.0
        for index in range(count):
            moved, label = (
                amount[run[index] & POSITION_MASK],
                run[index] >> CLASS_SHIFT & CLASS_MASK,
            )
            total += moved
            if n_classes == 2:
                last += moved * label
            else:
                sums[label] += moved
    if n_classes == 2:
        sums[0] += total - last
    sums[n_classes - 1] += last
    sums[WEIGHT] += total
    return travel


@kernel
def rows_to_reach(run: Array, fractions: Floats, needed: float, start: int, step: int) -> int:
    """How many keys from one end of a run, at least one, make up `needed` rows."""
    if len(fractions) == 0:
        return max(ceil(needed - COUNT_SLACK), 1)
    count = 0.0
    for taken in range(len(run)):
        count += fractions[run[start + step * taken] & POSITION_MASK]
        if count >= needed - COUNT_SLACK:
            return taken + 1
    return len(run)


@kernel
def count_cuts(run: Array) -> int:
    count, following = 0, run[1:]
    for index in range(len(following)):
        count += may_cut(run[index], following[index])
    return count


@kernel
def scan_block(
    run: Array,
    weight: Floats,
    amount: Floats,
    left: Floats,
    whole: Floats,
    terms: Floats,
    logs: Floats,
    criterion: int,
    best: float,
    tolerance: float,
    limits: Limits,
) -> tuple[float, int, float]:
    """Try a cut after each key but the last, with `left` already on the low side.

    Return the score that beats `best`, the index before its cut (-1 if none) and its low weight.
    Entropy and squares are updated as each row moves, which spares a loop over the classes.
    """
    entropy, squares = uses_entropy(criterion), uses_squares(criterion)
    low, high, low_weight, total = 0.0, 0.0, left[WEIGHT], whole[WEIGHT]
    for label in range(len(whole) + WEIGHT):
        here, there = left[label], whole[label] - left[label]
        if entropy:
            terms[label] = n_log_n(here, logs) + n_log_n(there, logs)
        low += terms[label] if entropy else here * here
        high += there * there
    best_index, best_weight, following = -1, 0.0, run[1:]
    for index in range(len(following)):
        key = run[index]
        label = key >> CLASS_SHIFT & CLASS_MASK
        moved = amount[key & POSITION_MASK] if len(amount) else 1.0
        low_weight += weight[key & POSITION_MASK] if len(weight) else 1.0
        here = left[label] + moved
        left[label], there = here, whole[label] - here
        if entropy:
            term = n_log_n(here, logs) + n_log_n(there, logs)
            low += term - terms[label]
            terms[label] = term
            score = low - n_log_n(low_weight, logs) - n_log_n(total - low_weight, logs)
        elif squares:
            low += moved * (2 * here - moved)
            high -= moved * (2 * there + moved)
            score = square_over(low, low_weight) + square_over(high, total - low_weight)
        else:
            left[WEIGHT] = low_weight
            score = split_score(left, whole, criterion, logs)
        is_better = score > best + tolerance and may_cut(key, following[index])
        if is_better and allows(limits, left, low_weight, whole):
            best, best_index, best_weight = score, index, low_weight
    return best, best_index, best_weight


@kernel
def block_end(run: Array, start: int, size: int) -> int:
    """Blocks end between ranks, so a long stretch of one rank is a block of its own."""
    end = min(start + size, len(run) - 1)
    rank = run[end] >> RANK_SHIFT
    if run[end - 1] >> RANK_SHIFT == rank:
        own_block = run[start] >> RANK_SHIFT == rank
        end = start + count_below(run[start : len(run) - 1 if own_block else end], rank + own_block)
    return end


@kernel
def mark_blocks(
    run: Array,
    weight: Floats,
    amount: Floats,
    whole: Floats,
    terms: Floats,
    marks: Floats,
    logs: Floats,
    criterion: int,
    size: int,
    least_gain: float,
    limits: Limits,
) -> tuple[int, Any]:
    """Fill marks[1:] from marks[0]. Return the count of blocks and the best score at an end."""
    n_blocks, start, best, before = 0, 0, NO_SCORE, marks[0][:_END]
    entropy = uses_entropy(criterion)
    stale = True  # Whether `terms` has fallen behind `before`.
    while start < len(run) - 1:
        end = block_end(run, start, size)
        n_blocks += 1
        mark = marks[n_blocks]
        after = mark[:_END]
        set_sums(after, before, 1.0)
        travel = tally(run[start:], end - start, weight, amount, after)
        if not allows_between(limits, before, after, whole, travel) or (
            entropy and least_gain and gain_ceiling(before, after, whole) < least_gain
        ):
            score, ceiling, stale = NO_SCORE, NO_SCORE, True
        elif entropy:
            if stale:
                entropy_ceiling(before, before, whole, terms, logs)
            stale = False
            score, ceiling = entropy_ceiling(before, after, whole, terms, logs)
        elif criterion == POISSON:
            score = split_score(after, whole, criterion, logs)
            ceiling = poisson_ceiling(before, after, whole)
        else:
            score = split_score(after, whole, criterion, logs)
            bounded = uses_squares(criterion)
            ceiling = squares_ceiling(before, after, whole, travel) if bounded else np.inf
        if not (may_cut(run[end - 1], run[end]) and allows(limits, after, after[WEIGHT], whole)):
            score = NO_SCORE
        mark[_END], mark[_SCORE] = end, score
        mark[_CEILING] = ceiling if may_cut(run[start], run[end - 1]) else NO_SCORE
        start, before, best = end, after, max(best, score)
    return n_blocks, best


@kernel
def scan_run(
    run: Array,
    weight: Floats,
    amount: Floats,
    left: Floats,
    whole: Floats,
    terms: Floats,
    marks: Floats,
    logs: Floats,
    criterion: int,
    tolerance: float,
    base: float,
    least_gain: float,
    bit: float,
    limits: Limits,
) -> tuple[float, int, float]:
    """As `scan_block`, for a run of any length. marks: (blocks + 1, width + MARK_EXTRAS).

    A best score under `base + least_gain` may be missed, if `least_gain` is positive. The further
    that gain's z-score is above noise, the larger the blocks that it rules out.
    """
    floor = base + least_gain if least_gain else NO_SCORE
    lead = max(sqrt(least_gain / bit * SQUARES_PER_BIT) - _Z_OF_NOISE, 0.0)
    share = min(BLOCK_SHARE + lead / 3, _LARGEST_SHARE)
    size = max(int(sqrt(len(run)) * share), _SMALLEST_BLOCK + len(whole))
    set_sums(marks[0][:_END], left, 1.0)
    marks[0, _END], n_blocks = 0.0, 1
    if len(run) < 3 * size:
        marks[1, _END], marks[1, _CEILING] = len(run) - 1, np.inf
    else:
        # Where logarithms come from a table, the closer ceiling is as cheap.
        screen = 0.0 if len(logs) else max(least_gain - _TIES_IN_A_ROW * tolerance, 0.0)
        n_blocks, seen = mark_blocks(
            run, weight, amount, whole, terms, marks, logs, criterion, size, screen, limits
        )
        floor = max(floor, seen)
    best, best_index, best_weight = -np.inf, -1, 0.0
    for block in range(n_blocks):
        start, end, mark = int(marks[block, _END]), int(marks[block + 1, _END]), marks[block + 1]
        is_open = mark[_CEILING] > NO_SCORE or limits[0] < 0
        if is_open and mark[_CEILING] >= max(floor, best) - _TIES_IN_A_ROW * tolerance:
            set_sums(left, marks[block], 1.0)
            best, index, low_weight = scan_block(
                run[start : end + 1],
                weight,
                amount,
                left,
                whole,
                terms,
                logs,
                criterion,
                best,
                tolerance,
                limits,
            )
            if index >= 0:
                best_index, best_weight = start + index, low_weight
        elif mark[_SCORE] > best + tolerance:
            best, best_index, best_weight = mark[_SCORE], end - 1, mark[_END + WEIGHT]
    return best, best_index, best_weight
