"""Find the best cut of a sorted run.

A first pass only counts, block by block. A block is then scanned row by row only if its ceiling
reaches the best score at any block's end, so the search is exact and skips most of the run.
"""

from math import ceil, sqrt
from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.kernels.impurity import (
    entropy_ceiling,
    n_log_n,
    set_sums,
    split_score,
    square_over,
    squares_ceiling,
)
from plaintree.kernels.jit import inlined, kernel
from plaintree.kernels.layout import (
    BLANK_RANK,
    CLASS_MASK,
    CLASS_SHIFT,
    COUNT_SLACK,
    NO_SCORE,
    POSITION_MASK,
    RANK_SHIFT,
    RANK_STEP,
    WEIGHT,
)

SMALLEST_BLOCK = 12
_END, _TRAVEL = -2, -1  # Indices into a mark.
_TIES_IN_A_ROW = 32  # A holder must be beaten by the tolerance, so near misses can chain.


@inlined
def may_cut(key: int, following: int) -> bool:
    return (following >> RANK_SHIFT) - (key >> RANK_SHIFT) >= RANK_STEP


@inlined
def count_known(run: Array) -> int:
    low, high = 0, len(run)
    if run[high - 1] >> RANK_SHIFT != BLANK_RANK:
        return high
    while low < high:
        middle = (low + high) >> 1
        if run[middle] >> RANK_SHIFT == BLANK_RANK:
            high = middle
        else:
            low = middle + 1
    return low


@kernel
def tally(run: Array, weight: Floats, amount: Floats, sums: Floats) -> float:
    """Add a stretch of a run to the amounts and weight in `sums`; return the absolute amounts.

    weight, amount: (positions,), or empty in a plain node.
    """
    total, travel = 0.0, 0.0
    if len(weight) == 0:
        total = float(len(run))
        if len(sums) + WEIGHT == 2:
            ones = 0
            for index in range(len(run)):
                ones += run[index] & (1 << CLASS_SHIFT)
            sums[0] += total - (ones >> CLASS_SHIFT)
            sums[1] += ones >> CLASS_SHIFT
        else:
            for index in range(len(run)):
                sums[run[index] >> CLASS_SHIFT & CLASS_MASK] += 1.0
    elif len(sums) + WEIGHT == 1:
        moved = 0.0
        for index in range(len(run)):
            position = run[index] & POSITION_MASK
            total += weight[position]
            moved += amount[position]
            travel += abs(amount[position])
        sums[0] += moved
    else:
        for index in range(len(run)):
            each = weight[run[index] & POSITION_MASK]
            total += each
            sums[run[index] >> CLASS_SHIFT & CLASS_MASK] += each
    sums[WEIGHT] += total
    return travel


@inlined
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


@inlined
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
    entropy: bool,
    best: float,
    tolerance: float,
) -> tuple[float, int, float]:
    """Try a cut after each key but the last, with `left` already on the low side.

    Return the score that beats `best`, the index before its cut (-1 if none) and its low weight.
    """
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
        moved = amount[key & POSITION_MASK] if len(weight) else 1.0
        low_weight += weight[key & POSITION_MASK] if len(weight) else 1.0
        here = left[label] + moved
        left[label], there = here, whole[label] - here
        if entropy:
            term = n_log_n(here, logs) + n_log_n(there, logs)
            low += term - terms[label]
            terms[label] = term
            score = low - n_log_n(low_weight, logs) - n_log_n(total - low_weight, logs)
        else:
            low += moved * (2 * here - moved)
            high -= moved * (2 * there + moved)
            score = square_over(low, low_weight) + square_over(high, total - low_weight)
        if score > best + tolerance and may_cut(key, following[index]):
            best, best_index, best_weight = score, index, low_weight
    return best, best_index, best_weight


@inlined
def mark_blocks(
    run: Array,
    weight: Floats,
    amount: Floats,
    whole: Floats,
    marks: Floats,
    logs: Floats,
    entropy: bool,
    size: int,
) -> tuple[int, Any]:
    """Fill marks[1:] from marks[0]. Return the count of blocks and the best score at an end."""
    n_blocks, start, best = 0, 0, NO_SCORE
    while start < len(run) - 1:
        end = min(start + size, len(run) - 1)
        while end < len(run) - 1 and not may_cut(run[end - 1], run[end]):
            end += 1
        n_blocks += 1
        mark = marks[n_blocks]
        set_sums(mark, marks[n_blocks - 1], 1.0)
        mark[_TRAVEL] = tally(run[start:end], weight, amount, mark[:_END])
        mark[_END] = start = end
        if may_cut(run[end - 1], run[end]):
            best = max(best, split_score(mark[:_END], whole, entropy, logs))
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
    entropy: bool,
    tolerance: float,
) -> tuple[float, int, float]:
    """As `scan_block`, for a run of any length. marks: (blocks + 1, width + 2)."""
    size = max(int(sqrt(len(run)) / 2), SMALLEST_BLOCK + len(whole))
    if len(run) < 4 * size:
        return scan_block(
            run, weight, amount, left, whole, terms, logs, entropy, NO_SCORE, tolerance
        )
    set_sums(marks[0][:_END], left, 1.0)
    marks[0, _END] = 0.0
    n_blocks, floor = mark_blocks(run, weight, amount, whole, marks, logs, entropy, size)
    best, best_index, best_weight = -np.inf, -1, 0.0
    for block in range(n_blocks):
        before, after = marks[block][:_END], marks[block + 1][:_END]
        if entropy:
            ceiling = entropy_ceiling(before, after, whole, logs)
        else:
            ceiling = squares_ceiling(before, after, whole, marks[block + 1, _TRAVEL])
        if ceiling < max(floor, best) - _TIES_IN_A_ROW * tolerance:
            continue
        start, end = int(marks[block, _END]), int(marks[block + 1, _END])
        set_sums(left, before, 1.0)
        best, index, low_weight = scan_block(
            run[start : end + 1], weight, amount, left, whole, terms, logs, entropy, best, tolerance
        )
        if index >= 0:
            best_index, best_weight = start + index, low_weight
    return best, best_index, best_weight
