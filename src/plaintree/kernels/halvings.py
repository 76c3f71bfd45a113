"""Look two splits ahead, for a column that helps only together with another, as in XOR.

Each halving of a column is a set of rows, held as bits, so a pair is counted 60 rows at a time.
"""

from typing import Any

import numpy as np

from plaintree.arrays import Array
from plaintree.kernels.array_types import Float64s, Int32s2D, Int64s, Int64s2D
from plaintree.kernels.marks import kernel

ROWS_A_WORD = 60
COLUMN, LOWEST, HIGHEST = range(3)  # A halving holds the rows with these ranks in its column.


@kernel
def count_bits(word: Any) -> Any:
    word = word - (word >> 1 & 0x5555555555555555)
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333)
    word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F
    word += word >> 8
    word += word >> 16
    return (word + (word >> 32)) & 0x7F


@kernel
def count_shared(first: Array, second: Array, marked: Array) -> tuple[float, float]:
    """The rows that are in both sets, and how many of them are marked."""
    n_rows = n_marked = np.int64(0)
    for index in range(len(marked)):
        both = first[index] & second[index]
        n_rows += count_bits(both)
        n_marked += count_bits(both & marked[index])
    return float(n_rows), float(n_marked)


@kernel
def squares(n_rows: float, n_marked: float) -> float:
    return n_marked * n_marked / n_rows if n_rows else 0.0


@kernel
def best_halving(
    ranks: Int32s2D,
    halvings: Int64s2D,
    rows: Int64s,
    is_marked: Int64s,
    sets: Int64s2D,
    counts: Float64s,
) -> tuple[int, float]:
    """The first of the pair that adds most to what its two explain alone, and that chi-squared.

    rows, is_marked: (rows,). sets: (halvings + 1, words). counts: (3 * halvings,).
    """
    marked, size, total = sets[-1], float(len(rows)), 0.0
    for word in range(sets.shape[1]):
        span, bits = range(word * ROWS_A_WORD, min((word + 1) * ROWS_A_WORD, len(rows))), 0
        for index in span:
            bits = 2 * bits + is_marked[index]
        marked[word] = bits
        total += count_bits(bits)
        for halving in range(len(halvings)):
            column, bits = ranks[halvings[halving, COLUMN]], 0
            lowest, highest = halvings[halving, LOWEST], halvings[halving, HIGHEST]
            for index in span:
                rank = column[np.uint64(rows[index])]
                bits = 2 * bits + int((lowest <= rank) & (rank <= highest))
            sets[halving, word] = bits
    for halving in range(len(halvings)):
        n_in, marked_in = count_shared(sets[halving], sets[halving], marked)
        counts[3 * halving], counts[3 * halving + 1] = n_in, marked_in
        counts[3 * halving + 2] = squares(n_in, marked_in) + squares(size - n_in, total - marked_in)
    best, winner = 0.0, -1
    for first in range(len(halvings)):
        n_first, marked_first = counts[3 * first], counts[3 * first + 1]
        for second in range(first if 0 < n_first < size else 0):
            if halvings[first, COLUMN] == halvings[second, COLUMN]:
                continue
            n_second, marked_second = counts[3 * second], counts[3 * second + 1]
            n_both, marked_both = count_shared(sets[first], sets[second], marked)
            n_either = n_first + n_second - n_both
            marked_either = marked_first + marked_second - marked_both
            together = (
                squares(n_both, marked_both)
                + squares(n_first - n_both, marked_first - marked_both)
                + squares(n_second - n_both, marked_second - marked_both)
                + squares(size - n_either, total - marked_either)
            )
            added = together - counts[3 * first + 2] - counts[3 * second + 2] + squares(size, total)
            if added > best:
                best, winner = added, second
    return winner, best * size * size / (total * (size - total)) if 0 < total < size else 0.0
