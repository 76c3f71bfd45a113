"""Lay out what the grower reads: the codes of columns with few values, and a fold's runs."""

import numpy as np

from plaintree.kernels.array_types import (
    Int16s,
    Int32s,
    Int64s,
    Int64s2D,
    UInt8s,
    UInt8s2D,
)
from plaintree.kernels.layout import (
    POSITION_MASK,
    ahead,
)
from plaintree.kernels.marks import kernel, prefetch

HASH_SLOTS = 2048


@kernel
def number_values(bits: Int64s, slots: Int16s, seen: Int64s, numbers: UInt8s) -> int:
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
def interleave(levels: UInt8s2D, codes: UInt8s2D) -> None:
    """Fill codes, (rows, columns), from level indices, (columns, at least rows); both uint8."""
    for row in range(len(codes)):
        for slot in range(codes.shape[1]):
            codes[row, slot] = (np.int64(levels[slot, row]) + 1) & 0xFF


@kernel
def keep_rows(runs: Int64s2D, positions: Int32s, kept: Int64s2D) -> None:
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
