"""Count a chunk of rows for one level of a tree: route them, sort them by node, fill histograms.

Here a code is the index of a row's level or bin, and -1 for a blank.
entry  a row, or a fraction of one, that has reached a node.
place  the index of a node among those that are being counted.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from plaintree.arrays import Array
from plaintree.kernels.array_types import (
    ArrayType,
    Float64s,
    Float64s2D,
    Float64s3D,
    Int64s,
    UInt8s,
    UInt16s,
    UInt32s,
)
from plaintree.kernels.buckets import fill_histograms
from plaintree.kernels.layout import UNPLACED
from plaintree.kernels.marks import kernel
from plaintree.kernels.route import Routes, blend_row, descend

Codes: TypeAlias = Annotated[Array, ArrayType("i2", "i4", ndim=2)]


class Chunk(NamedTuple):
    """Rows that follow one another, encoded."""

    codes: Codes  # (rows, columns)
    roles: UInt8s  # (rows,): one bit for each use of a row; 0 if it is left out
    labels: UInt16s  # (rows,), or empty for regression
    targets: Float64s  # (rows,) for regression, or empty
    weights: Float64s  # (rows,) or empty


class Entries(NamedTuple):
    """Entries in the order of their places, as `fill_histograms` takes them."""

    starts: Int64s  # (places + 2,): where each place begins, then the end twice
    rows: UInt32s  # (entries,)
    label: UInt16s  # (entries,)
    weight: Float64s  # (entries,), or empty if all are 1
    amount: Float64s  # Likewise.
    fractions: Float64s  # Likewise.


@kernel
def bin_values(values: Float64s, tops: Float64s, below: UInt32s, codes: Codes, slot: int) -> None:
    """Write the count of `tops` under each value into codes[:, slot].

    tops: rising, padded with inf to a power of two. below: (rows,) uint32 of zeros.
    All rows take each step of the search together, so that no step waits for the one before.
    """
    n_steps = 0
    while 1 << n_steps < len(tops):
        n_steps += 1
    for bit in range(n_steps - 1, -1, -1):
        shifted = tops[(1 << bit) - 1 :]
        for row in range(len(values)):
            # A product here would compile to a branch, which is guessed wrong half the time.
            below[row] += np.uint32(shifted[below[row]] < values[row]) << np.uint32(bit)
    for row in range(len(values)):
        codes[row, slot] = np.int64(below[row]) if values[row] == values[row] else -1


@kernel
def reach_nodes(
    routes: Routes,
    codes: Codes,
    roles: UInt8s,
    wanted: int,
    place_of: Int64s,
    first_row: int,
    nodes: Int64s,
    parts: Float64s,
    rows: UInt32s,
    ends: UInt32s,
    fractions: Float64s,
) -> tuple[int, int]:
    """List entries from `first_row` on, while there is room. Return the next row and their count.

    place_of, nodes, parts: (tree's nodes,). rows, ends, fractions: at least as long; filled in.
    """
    count = 0
    for row in range(first_row, len(codes)):
        if not roles[row] & wanted:
            continue
        end, blended = descend(routes, 0, codes[row])
        nodes[0], parts[0], n_reached = end, 1.0, 1
        if blended:
            n_reached = blend_row(routes, end, codes[row], nodes, parts)
        if count + n_reached > len(rows):
            return row, count
        for index in range(n_reached):
            rows[count], ends[count], fractions[count] = row, nodes[index], parts[index]
            count += 1 if place_of[nodes[index]] >= 0 else 0
    return len(codes), count


@kernel
def weigh_entries(
    chunk: Chunk,
    rows: UInt32s,
    ends: UInt32s,
    fractions: Float64s,
    place_of: Int64s,
    vote_of: Int64s,
    factors: Float64s,
    centres: Float64s,
    entries: Entries,
    counts: Float64s2D,
    moments: Float64s2D,
    extremes: Float64s2D,
) -> None:
    """Sort entries into `entries`, whose starts are zero, and add them to their places' sums.

    vote_of: (tree's nodes,) a label to count instead of the class; or empty.
    factors: (classes,) times a row's weight. centres: (places,) for regression, or empty.
    counts: (places, 2 * labels), rows and then weights.
    moments: (places, 2), the weighted errors and squared errors about the centre.
    extremes: (places, 2), the highest target and the highest negated target.
    """
    starts, n_labels = entries.starts, counts.shape[1] // 2
    for index in range(len(rows)):
        starts[place_of[ends[index]] + 2] += 1
    for place in range(2, len(starts)):
        starts[place] += starts[place - 1]
    for index in range(len(rows)):
        row, place = rows[index], place_of[ends[index]]
        own = np.int64(chunk.labels[row]) if len(chunk.labels) else 0
        label = vote_of[ends[index]] if len(vote_of) else own
        weight = fractions[index] * factors[own] * (chunk.weights[row] if len(chunk.weights) else 1)
        amount = 1.0 if len(vote_of) and label == UNPLACED else weight
        counts[place, label] += fractions[index]
        counts[place, n_labels + label] += weight
        if len(centres):
            target = chunk.targets[row]
            amount = weight * (target - centres[place])
            moments[place, 0] += amount
            moments[place, 1] += amount * (target - centres[place])
            extremes[place, 0] = max(extremes[place, 0], target)
            extremes[place, 1] = max(extremes[place, 1], -target)
        at = starts[place + 1]
        starts[place + 1] = at + 1
        entries.rows[at], entries.label[at] = row, label
        if len(entries.weight):
            entries.weight[at], entries.amount[at] = weight, amount
            entries.fractions[at] = fractions[index]


@kernel
def fill_places(
    codes: Codes, first_slot: int, first_cell: UInt32s, entries: Entries, cells: Float64s3D
) -> None:
    """cells: (places, levels, width). first_cell: the cell of level 0, after the blanks'."""
    for place in range(len(cells)):
        start, end = entries.starts[place], entries.starts[place + 1]
        fill_histograms(
            codes,
            first_slot,
            first_cell,
            entries.rows[start:end],
            entries.label[start:end],
            entries.weight[start:end],
            entries.amount[start:end],
            entries.fractions[start:end],
            cells[place],
        )
