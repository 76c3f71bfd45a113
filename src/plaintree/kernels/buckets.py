"""Count a node's rows by value, and score the splits that those counts allow."""

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.kernels.criteria import add_sums, clear, n_log_n, node_score, split_score
from plaintree.kernels.layout import (
    BLANK_RANK,
    COUNT,
    COUNT_SLACK,
    NO_SCORE,
    POSITION_MASK,
    RANK_SHIFT,
    WEIGHT,
    ahead,
)
from plaintree.kernels.marks import kernel, prefetch
from plaintree.kernels.monotone import Limits, allows

_ROWS_AHEAD = 32


@kernel
def fill_histograms(
    codes: Array,
    first_slot: int,
    first_cell: Array,
    rows: Array,
    label: Array,
    weight: Floats,
    amount: Floats,
    fractions: Floats,
    cells: Floats,
) -> None:
    """Add rows to the histograms of the coded columns from `first_slot` on.

    codes: (table rows, coded). first_cell: (columns to fill,).
    rows, label: (positions,). weight, amount, fractions: the same, or empty for all 1.
    cells: (levels, width). An unweighted node fills only the amounts: `close_sums` does the rest.
    """
    if len(first_cell) == 0:
        return
    for position in range(len(rows)):
        coming = np.int64(rows[np.uint64(min(position + _ROWS_AHEAD, len(rows) - 1))])
        prefetch(codes, coming)
        prefetch(codes, coming + 1)  # A row may end in the next cache line.
        row, own = codes[rows[position]][first_slot:], label[position]
        if len(weight) == 0:
            for slot in range(len(first_cell)):
                cells[first_cell[slot] + row[slot], own] += 1.0
            continue
        moved, weighs = amount[position], weight[position]
        count = fractions[position] if len(fractions) else 1.0
        for slot in range(len(first_cell)):
            cell = cells[first_cell[slot] + row[slot]]
            cell[own] += moved
            cell[WEIGHT] += weighs
            cell[COUNT] += count


@kernel
def close_sums(sums: Floats) -> None:
    total = 0.0
    for label in range(len(sums) + WEIGHT):
        total += sums[label]
    sums[WEIGHT] = sums[COUNT] = total


@kernel
def drain_histogram(
    cells: Floats, unweighted: bool, buckets: Floats, ranks: Array, blanks: Floats
) -> int:
    """Move one column's cells, (levels + 1, width), into `blanks` and a bucket for each level
    that is present; leave zeros. Return the count of buckets.
    """
    count = 0
    for code in range(len(cells)):
        cell = cells[code]
        if unweighted:
            close_sums(cell)
        if code == 0 or cell[COUNT] > 0:
            bucket = buckets[count] if code else blanks
            for index in range(len(cell)):
                bucket[index], cell[index] = cell[index], 0.0
            ranks[count] = code - 1
            count += code > 0
    return count


@kernel
def gather_run(
    run: Array,
    label: Array,
    weight: Floats,
    amount: Floats,
    fractions: Floats,
    buckets: Floats,
    ranks: Array,
    blanks: Floats,
) -> int:
    """As `drain_histogram`, from a run: a bucket for each distinct rank."""
    count, previous, bucket = 0, -1, blanks
    clear(blanks)
    for index in range(len(run)):
        prefetch(label, ahead(run, index) & POSITION_MASK)
        rank, position = run[index] >> RANK_SHIFT, run[index] & POSITION_MASK
        if rank != previous:
            previous, bucket = rank, blanks
            if rank != BLANK_RANK:
                bucket, ranks[count] = buckets[count], rank
                clear(bucket)
                count += 1
        bucket[label[position]] += amount[position] if len(weight) else 1.0
        bucket[WEIGHT] += weight[position] if len(weight) else 1.0
        bucket[COUNT] += fractions[position] if len(fractions) else 1.0
    return count


@kernel
def scan_buckets(
    buckets: Floats,
    order: Array,
    left: Floats,
    whole: Floats,
    logs: Floats,
    criterion: int,
    minimum: float,
    tolerance: float,
    limits: Limits,
) -> tuple[float, int, float, int]:
    """Try a cut after each bucket in `order` but the last, with `left` already on the low side.

    Return the best score, the index before its cut, its low weight and the count of cuts tried.
    """
    best, best_index, best_weight, n_cuts = NO_SCORE, -1, 0.0, 0
    for index in range(len(order) - 1):
        add_sums(left, buckets[order[index]], 1.0)
        if min(left[COUNT], whole[COUNT] - left[COUNT]) >= minimum - COUNT_SLACK:
            n_cuts += 1
            score = split_score(left, whole, criterion, logs)
            if score > best + tolerance and allows(limits, left, left[WEIGHT], whole):
                best, best_index, best_weight = score, index, left[WEIGHT]
    return best, best_index, best_weight, n_cuts


@kernel
def score_multiway(
    buckets: Floats, logs: Floats, criterion: int, minimum: float, every_branch: bool
) -> tuple[float, float]:
    """The score of a branch for each bucket, and the sum of n log n over their weights."""
    n_large = 0
    for index in range(len(buckets)):
        n_large += buckets[index, COUNT] >= minimum - COUNT_SLACK
    if n_large < 2 or (every_branch and n_large < len(buckets)):
        return NO_SCORE, 0.0
    score, sizes = 0.0, 0.0
    for index in range(len(buckets)):
        score += node_score(buckets[index], criterion, logs)
        sizes += n_log_n(buckets[index, WEIGHT], logs)
    return score, sizes
