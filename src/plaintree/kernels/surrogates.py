"""Find the splits that best mimic a two-way split, to place the rows where it is blank.

Buckets hold the weight sent to each branch, then the count of rows that the split cannot place.
A surrogate's "gain" is the weight on which it agrees with the split.
"""

from typing import Any

from plaintree.arrays import Array, Floats
from plaintree.kernels.layout import COUNT, NO_SCORE, UNPLACED
from plaintree.kernels.marks import kernel

VOTE_WIDTH = 5
_MIN_SIDE = 2  # From rpart: the rows that a surrogate must send each way.


@kernel
def sum_votes(buckets: Floats) -> tuple[float, float, float]:
    first, second, voters = 0.0, 0.0, 0.0
    for index in range(len(buckets)):
        first += buckets[index, 0]
        second += buckets[index, 1]
        voters += buckets[index, COUNT] - buckets[index, UNPLACED]
    return first, second, voters


@kernel
def surrogate_cut(buckets: Floats, tolerance: float, split: Any) -> int:
    """Return the bucket before the best cut, or -1. buckets: (values, VOTE_WIDTH)."""
    first, second, voters = sum_votes(buckets)
    best, best_index, lead, passed = max(first, second), -1, 0.0, 0.0
    for index in range(len(buckets) - 1):
        lead += buckets[index, 0] - buckets[index, 1]
        passed += buckets[index, COUNT] - buckets[index, UNPLACED]
        agreement = max(second + lead, first - lead)
        if agreement > best + tolerance and min(passed, voters - passed) >= _MIN_SIDE:
            best, best_index = agreement, index
            split["gain"], split["low"] = best, 0 if second + lead >= first - lead else 1
    return best_index


@kernel
def surrogate_subset(
    buckets: Floats, ranks: Array, tolerance: float, listed: Array, split: Any
) -> None:
    """Send each level the way most of its rows went; a tied level goes with the majority."""
    first, second, voters = sum_votes(buckets)
    agreement, sent_second, count = 0.0, 0.0, 0
    for index in range(len(buckets)):
        lead = buckets[index, 0] - buckets[index, 1]
        if buckets[index, 0] + buckets[index, 1] > 0:
            branch = 1 if (lead if abs(lead) > tolerance else first - second) < 0 else 0
            agreement += buckets[index, branch]
            sent_second += branch * (buckets[index, COUNT] - buckets[index, UNPLACED])
            listed[count] = 2 * ranks[index] + branch
            count += 1
    split["n_levels"] = count
    split["gain"] = agreement if min(sent_second, voters - sent_second) >= _MIN_SIDE else NO_SCORE
