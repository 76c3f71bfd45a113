"""Sort a column into a run (see `layout`). NumPy's sort is not used, since its speed varies
several times over with the processor.

One pass scatters the rows into parts small enough for the cache. Each part is then radix-sorted by
its leading bits, and the few rows that those leave out of order are mended. Equal values keep the
order of their rows.

ordinal  an integer that orders as the number does.
tag      the low bits of a key: the row's class and position.
cell     a range of ordinals that share their leading bits. A part is one or more whole cells.
"""

from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from plaintree.arrays import Array, Ints
from plaintree.kernels.array_types import ArrayType, Int32s, Int64s, Int64s2D, UInt16s, UInt32s
from plaintree.kernels.layout import BLANK_RANK, CLASS_SHIFT, RANK_SHIFT, RANK_STEP
from plaintree.kernels.marks import kernel, prefetch

FloatBits: TypeAlias = Annotated[Array, ArrayType("i4", "i8")]

MOST_PARTS = 256  # Scattering to more places at once misses the cache.
MOST_DIGIT_BITS = 11
FEW_ROWS = 24  # Insertion sort is quickest for so few.
_SMALLEST_PART = 2048
_ROWS_AHEAD = 16
_HIGHEST = (1 << 63) - 1


class SortSpace(NamedTuple):
    """One thread's working space."""

    ordinals: Int64s  # (rows,)
    spare: Int64s2D  # (2, rows): ordinals and tags between a part's two passes
    cell_sizes: UInt32s  # (cells + 1,): the last is for blanks
    part_of_cell: UInt16s  # (cells + 1,)
    cursors: UInt32s  # (MOST_PARTS + 2,)
    digit_counts: UInt32s  # (2 << MOST_DIGIT_BITS,)
    waiting: Int64s2D  # (rows // FEW_ROWS + 1, 2): stretches that are not yet sorted


@kernel
def ordinal_of(bits: Any, all_but_sign: int) -> Any:
    """A float's bits order its magnitude. Both zeros give 0."""
    magnitude = np.int64(bits) & all_but_sign
    return -magnitude if bits < 0 else magnitude


@kernel
def shift_to_fit(low: int, high: int, count: int) -> int:
    """The fewest low bits to drop, so that at most `count` values are left from low to high."""
    shift = 63
    while shift and (high >> (shift - 1)) - (low >> (shift - 1)) < count:
        shift -= 1
    return shift


@kernel
def group_cells(cell_sizes: Array, n_rows: int, part_of_cell: Array, cursors: Array) -> int:
    """Join neighbouring cells into parts, and set where each starts. Blanks get the last part."""
    enough = max(n_rows // MOST_PARTS + 1, _SMALLEST_PART)
    part, start, end = 0, np.int64(0), np.int64(0)
    cursors[0] = 0
    for cell in range(len(cell_sizes)):
        if end - start >= enough or cell == len(cell_sizes) - 1:
            part, start = part + 1, end
            cursors[part] = start
        part_of_cell[cell] = part
        end += np.int64(cell_sizes[cell])
    return part


@kernel
def scatter_rows(
    bits: Array, all_but_sign: int, infinity: int, labels: Array, space: SortSpace, tags: Ints
) -> int:
    """Fill the ordinals and tags, part by part, and leave each cursor at its part's end.

    Return the count of parts before the blanks.
    """
    ordinals, cell_sizes, part_of_cell = space.ordinals, space.cell_sizes, space.part_of_cell
    low, high, blank_cell = infinity, -infinity, len(cell_sizes) - 1
    for row in range(len(bits)):
        ordinal = ordinal_of(bits[row], all_but_sign)
        known = abs(ordinal) <= infinity
        low = min(low, ordinal if known else infinity)
        high = max(high, ordinal if known else -infinity)
    shift = shift_to_fit(low, max(low, high), blank_cell)
    for cell in range(len(cell_sizes)):
        cell_sizes[cell] = 0
    for row in range(len(bits)):
        ordinal = ordinal_of(bits[row], all_but_sign)
        cell = (ordinal >> shift) - (low >> shift) if abs(ordinal) <= infinity else blank_cell
        cell_sizes[np.uint64(cell)] += 1
    n_parts = group_cells(cell_sizes, len(bits), part_of_cell, space.cursors)
    for row in range(len(bits)):
        ordinal = ordinal_of(bits[row], all_but_sign)
        cell = (ordinal >> shift) - (low >> shift) if abs(ordinal) <= infinity else blank_cell
        part = part_of_cell[np.uint64(cell)]
        place = space.cursors[part]
        space.cursors[part] = place + 1
        prefetch(ordinals, place + _ROWS_AHEAD)
        prefetch(tags, place + _ROWS_AHEAD)
        ordinals[place], tags[place] = ordinal, np.int64(labels[row]) << CLASS_SHIFT | row
    return n_parts


@kernel
def insertion_sort(ordinals: Ints, tags: Ints) -> None:
    for index in range(1, len(ordinals)):
        ordinal, tag, hole = ordinals[index], tags[index], index
        while hole and ordinals[hole - 1] > ordinal:
            ordinals[hole], tags[hole] = ordinals[hole - 1], tags[hole - 1]
            hole -= 1
        ordinals[hole], tags[hole] = ordinal, tag


@kernel
def sort_by_digit(
    ordinals: Ints,
    tags: Ints,
    low: int,
    shift: int,
    skipped: int,
    counts: Array,
    sorted_ordinals: Ints,
    sorted_tags: Ints,
) -> None:
    """One pass of a radix sort. counts: (a power of two,), the rows that have each digit."""
    start, mask = np.uint32(0), len(counts) - 1
    for digit in range(len(counts)):
        counts[digit], start = start, np.uint32(start + counts[digit])
    for index in range(len(ordinals)):
        ordinal = ordinals[index]
        at = np.uint64(((ordinal >> shift) - low) >> skipped & mask)
        place = counts[at]
        counts[at] = place + 1
        sorted_ordinals[place], sorted_tags[place] = ordinal, tags[index]


@kernel
def sort_by_leading_bits(ordinals: Ints, tags: Ints, space: SortSpace) -> int:
    """Sort by two digits, and return the count of lower bits that were not looked at."""
    low, high, following, n_falls = ordinals[0], ordinals[0], ordinals[1:], 0
    for index in range(len(following)):
        low, high = min(low, following[index]), max(high, following[index])
        n_falls += following[index] < ordinals[index]
    if n_falls == 0:
        return 0
    # With far more values than rows, few rows share both digits.
    width = 5
    while width < MOST_DIGIT_BITS and 1 << 2 * width < 32 * len(ordinals):
        width += 1
    shift, mask = shift_to_fit(low, high, 1 << 2 * width), (1 << width) - 1
    low >>= shift
    counts = space.digit_counts[: 2 << width]
    first, second = counts[: 1 << width], counts[1 << width :]
    for digit in range(len(counts)):
        counts[digit] = 0
    for index in range(len(ordinals)):
        digits = (ordinals[index] >> shift) - low
        first[np.uint64(digits & mask)] += 1
        second[np.uint64(digits >> width & mask)] += 1
    spare_ordinals, spare_tags = space.spare[0][: len(tags)], space.spare[1][: len(tags)]
    sort_by_digit(ordinals, tags, low, shift, 0, first, spare_ordinals, spare_tags)
    sort_by_digit(spare_ordinals, spare_tags, low, shift, width, second, ordinals, tags)
    return shift


@kernel
def sort_part(part_ordinals: Ints, part_tags: Ints, space: SortSpace) -> None:
    waiting, n_waiting = space.waiting, 1
    waiting[0, 0], waiting[0, 1] = 0, len(part_tags)
    while n_waiting:
        n_waiting -= 1
        first, last = waiting[n_waiting, 0], waiting[n_waiting, 1]
        ordinals, tags = part_ordinals[first:last], part_tags[first:last]
        shift = sort_by_leading_bits(ordinals, tags, space)
        end = 1 if shift else len(tags)
        while end < len(tags):
            if ordinals[np.uint64(end - 1)] <= ordinals[np.uint64(end)]:
                end += 1
                continue
            start, leading = end - 1, ordinals[end] >> shift
            while start and ordinals[start - 1] >> shift == leading:
                start -= 1
            while end < len(tags) and ordinals[end] >> shift == leading:
                end += 1
            if end - start <= FEW_ROWS:
                insertion_sort(ordinals[start:end], tags[start:end])
            else:
                waiting[n_waiting, 0], waiting[n_waiting, 1] = first + start, first + end
                n_waiting += 1


@kernel
def sort_numbers(
    bits: FloatBits,
    all_but_sign: int,
    infinity: int,
    labels: UInt16s,
    space: SortSpace,
    run: Int64s,
) -> None:
    """bits: (rows,) floats read as integers, of which `infinity` is the largest that is not NaN."""
    rank, start = -RANK_STEP, np.int64(0)
    for part in range(scatter_rows(bits, all_but_sign, infinity, labels, space, run)):
        end = space.cursors[part]
        ordinals, keys, previous = space.ordinals[start:end], run[start:end], _HIGHEST
        if len(keys):
            sort_part(ordinals, keys, space)
        for index in range(len(keys)):
            rank += RANK_STEP * (ordinals[index] != previous)
            keys[index] |= rank << RANK_SHIFT
            previous = ordinals[index]
        start = np.int64(end)
    blanks = run[start:]
    for index in range(len(blanks)):
        blanks[index] |= BLANK_RANK << RANK_SHIFT


@kernel
def sort_levels(codes: Int32s, labels: UInt16s, cursors: Int64s, run: Int64s) -> None:
    """A category's rank is its code. cursors: (levels + 1,) of zeros; -1, a blank, is the last."""
    for row in range(len(codes)):
        cursors[codes[row]] += 1
    start = 0
    for level in range(len(cursors)):
        cursors[level], start = start, start + cursors[level]
    for row in range(len(codes)):
        code, tag = np.int64(codes[row]), np.int64(labels[row]) << CLASS_SHIFT | row
        run[np.uint64(cursors[code])] = (code & BLANK_RANK) << RANK_SHIFT | tag
        cursors[code] += 1
