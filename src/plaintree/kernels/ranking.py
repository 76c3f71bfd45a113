"""Turn a column of numbers into codes, if it has few values, or into a sorted run."""

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.kernels.layout import (
    BLANK_RANK,
    CLASS_SHIFT,
    POSITION_MASK,
    RANK_SHIFT,
    RANK_STEP,
    ahead,
)
from plaintree.kernels.marks import kernel, prefetch

HASH_SLOTS = 2048
_ALL_BUT_SIGN = (1 << 63) - 1
_INFINITY_BITS = 0x7FF << 52
_MOVES_PER_ROW = 8  # Past this, a full sort is cheaper than insertion.


@kernel
def number_values(bits: Array, slots: Array, seen: Array, numbers: Array) -> int:
    """Number the distinct values as they come. Return their count; -1 if `seen` cannot hold them.

    bits: (rows,) float64 read as int64. slots: (HASH_SLOTS,) of -1. numbers: (rows,) uint8.
    """
    count = 0
    for row in range(len(bits)):
        value = bits[row]
        slot = ((((value >> 32) ^ value) & 0xFFFFFFFF) * 0x61C88647 >> 21) & (HASH_SLOTS - 1)
        while slots[slot] >= 0 and seen[np.uint32(slots[slot])] != value:
            slot = (slot + 1) & (HASH_SLOTS - 1)
        if slots[slot] < 0:
            if count == len(seen):
                return -1
            slots[slot], seen[count] = count, value
            count += 1
        numbers[row] = slots[slot]
    return count


@kernel
def interleave(levels: Array, codes: Array) -> None:
    """Fill codes, (rows, columns), from level indices, (columns, at least rows); both uint8."""
    for row in range(len(codes)):
        for slot in range(codes.shape[1]):
            codes[row, slot] = (np.int64(levels[slot, row]) + 1) & 0xFF


@kernel
def pack_keys(bits: Array, row_mask: int, keys: Array) -> bool:
    """Fill keys, (rows,), that sort as the values do and hold the row in their low bits.

    Return whether that cost any value a bit.
    """
    lost = 0
    for row in range(len(bits)):
        value = bits[row]
        blank = (value & _ALL_BUT_SIGN) > _INFINITY_BITS
        order = _ALL_BUT_SIGN if blank else value ^ ((value >> 63) & _ALL_BUT_SIGN)
        lost |= 0 if blank else value
        keys[row] = (order & ~row_mask) | row
    return bool(lost & row_mask)


@kernel
def settle_keys(keys: Array, values: Floats, row_mask: int) -> bool:
    """Order sorted keys that differ only in lost bits. Return False if too many do."""
    moves = _MOVES_PER_ROW * len(keys)
    for index in range(1, len(keys)):
        key, hole = keys[index], index
        while hole > 0 and (keys[hole - 1] ^ key) & ~row_mask == 0:
            if not values[keys[hole - 1] & row_mask] > values[key & row_mask]:
                break
            keys[hole] = keys[hole - 1]
            hole -= 1
        keys[hole] = key
        moves -= index - hole
        if moves < 0:
            return False
    return True


@kernel
def rank_keys(keys: Array, values: Floats, labels: Array, row_mask: int, lossy: bool) -> None:
    """Rewrite sorted keys, (rows,), as a run. values, labels: (rows,)."""
    rank, previous = 0, keys[0]
    for index in range(len(keys)):
        key = keys[index]
        row = key & row_mask & POSITION_MASK
        prefetch(labels, ahead(keys, index) & row_mask)
        differs = (key ^ previous) & ~row_mask != 0
        if lossy and not differs:
            differs = values[row] != values[previous & row_mask]
        rank = BLANK_RANK if key | row_mask == _ALL_BUT_SIGN else rank + RANK_STEP * differs
        keys[index] = rank << RANK_SHIFT | np.int64(labels[row]) << CLASS_SHIFT | row
        previous = key


@kernel
def keep_rows(runs: Array, positions: Array, kept: Array) -> None:
    """Copy runs, (runs, rows), into kept, (runs, more than the rows kept).

    positions: (rows,) int32, each row's new position, or -1 to leave it out.
    """
    for run in range(len(runs)):
        source, target, count = runs[run], kept[run], np.int64(0)
        for index in range(len(source)):
            prefetch(positions, ahead(source, index) & POSITION_MASK)
            position = np.int64(positions[source[index] & POSITION_MASK])
            target[count & POSITION_MASK] = (source[index] & ~POSITION_MASK) | position
            count += position >= 0
