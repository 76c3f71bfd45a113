"""Give each row of the open node a branch, and move it to its child.

Rows keep their order, so runs stay sorted. A row without a branch has the label `n_branches`;
where such rows are shared, they take the first positions of every child that has a share.
"""

from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.kernels.array_types import (
    Int32s,
)
from plaintree.kernels.layout import (
    BLANK_RANK,
    CUT,
    MULTIWAY,
    POSITION_MASK,
    RANK_SHIFT,
    OneColumn,
    OneSplit,
    ahead,
)
from plaintree.kernels.marks import kernel, prefetch

_PLACES_IN_CACHE, _KEYS_AHEAD = 200_000, 96


@kernel
def fill_lookup(
    split: OneSplit,
    column: OneColumn,
    listed: Int32s,
    level_branch: Int32s,
    unplaced: int,
    lookup: Int32s,
) -> None:
    """lookup: (levels + 1,), the branch of each code."""
    lookup[0] = split["blank"] if split["blank"] >= 0 else unplaced
    for level in range(column["n_levels"]):
        if column["kind"] == CUT:
            lookup[level + 1] = split["low"] ^ (1 if level > split["rank"] else 0)
        elif column["kind"] == MULTIWAY:
            lookup[level + 1] = level_branch[column["first_level"] + level]
        else:
            lookup[level + 1] = unplaced
    for index in range(split["n_levels"]):
        entry = listed[column["first_level"] + index]
        lookup[(entry >> 1) + 1] = entry & 1


@kernel
def assign_branches(
    split: Any,
    column: Any,
    codes: Array,
    rows: Array,
    run: Array,
    listed: Array,
    level_branch: Array,
    unplaced: int,
    only_unplaced: bool,
    lookup: Array,
    label: Array,
) -> None:
    """Write branches into label, (positions,). `run` is empty for a coded column."""
    fill_lookup(split, column, listed, level_branch, unplaced, lookup)
    slot, cut, low, is_cut = split["column"], split["rank"], split["low"], column["kind"] == CUT
    for position in range(0 if len(run) else len(rows)):
        prefetch(codes, ahead(rows, position))
        if not only_unplaced or label[position] == unplaced:
            label[position] = lookup[codes[rows[position], np.uint32(slot)]]
    for index in range(len(run)):
        prefetch(label, ahead(run, index) & POSITION_MASK)
        rank, position = run[index] >> RANK_SHIFT, run[index] & POSITION_MASK
        if not only_unplaced or label[position] == unplaced:
            if rank == BLANK_RANK:
                label[position] = lookup[0]
            else:
                label[position] = low ^ (1 if rank > cut else 0) if is_cut else lookup[rank + 1]


@kernel
def weigh_branches(label: Array, weight: Floats, shares: Floats, sizes: Array) -> None:
    """Fill shares and sizes, (branches + 1,), with each branch's weight and positions.

    The last size counts the rows without a branch.
    """
    for branch in range(len(sizes)):
        shares[branch], sizes[branch] = 0.0, 0
    if len(sizes) == 3:
        # Totals in registers: adding to memory waits on the row before.
        second = unplaced = np.int64(0)
        for position in range(len(label)):
            second += np.int64(label[position]) & 1
            unplaced += np.int64(label[position]) >> 1
        sizes[0], sizes[1], sizes[2] = len(label) - second - unplaced, second, unplaced
        low, high = 0.0, 0.0
        for position in range(len(weight)):
            low += weight[position] * (label[position] == 0)
            high += weight[position] * (label[position] == 1)
        shares[0], shares[1] = low, high
    else:
        for position in range(len(label)):
            sizes[label[position]] += 1
        for position in range(len(weight)):
            shares[label[position]] += weight[position]
    for branch in range(0 if len(weight) else len(sizes)):
        shares[branch] = sizes[branch]


@kernel
def place_rows(
    label: Array,
    starts: Array,
    shares: Floats,
    n_shared: int,
    rows: Array,
    fractions: Floats,
    old_rows: Array,
    old_fractions: Floats,
    cursors: Array,
    place: Array,
) -> None:
    """Fill place, (positions,), and move rows and fractions, which begin at the node's start."""
    n_branches = len(cursors) - 1
    if n_branches == 2 and len(fractions) == 0:
        place_two_ways(label, rows, old_rows, place)
        return
    for branch in range(n_branches + 1):
        cursors[branch] = n_shared if branch < n_branches else 0
    for position in range(len(label)):
        old_rows[position] = rows[position]
    for position in range(len(label) if len(fractions) else 0):
        old_fractions[position] = fractions[position]
    for position in range(len(label)):
        branch = label[position]
        index = cursors[branch]
        cursors[branch] = index + 1
        if len(place):
            place[position] = 2 * index + (branch & 1)
        if branch < n_branches:
            rows[np.uint64(starts[branch] + index)] = old_rows[position]
            if len(fractions):
                fractions[starts[branch] + index] = old_fractions[position]
            continue
        for child in range(n_branches):
            if shares[child] > 0:
                rows[starts[child] + index] = old_rows[position]
                fractions[starts[child] + index] = old_fractions[position] * shares[child]


@kernel
def place_two_ways(label: Array, rows: Array, spare: Array, place: Array) -> None:
    """As `place_rows`, for two branches and whole rows. All arrays are (positions,)."""
    n_second = np.int64(0)
    for position in range(len(label)):
        branch = np.int64(label[position])
        if len(place):
            place[position] = (
                2 * (n_second * branch + (position - n_second) * (1 - branch)) + branch
            )
        rows[np.uint64(position - n_second)] = spare[np.uint64(n_second)] = rows[position]
        n_second += branch
    second = rows[len(label) - n_second : len(label)]
    for index in range(len(second)):
        second[index] = spare[index]


@kernel
def move_key(key: int, placed: Any, index: int, n_second: Any, run: Array, spare: Array) -> Any:
    """Write a key to both sides and advance one, as the processor could not guess which."""
    moved = (key & ~POSITION_MASK) | np.int64(placed) >> 1
    run[np.uint64(index - n_second)] = spare[np.uint64(n_second)] = moved
    return n_second + (np.int64(placed) & 1)


@kernel
def move_two_ways(run: Array, place: Array, spare: Array) -> None:
    """This loop is half of growing a tree. It reads four keys at once, so their reads overlap."""
    n_second, mask = np.int64(0), POSITION_MASK
    n_looking_ahead = len(run) - _KEYS_AHEAD - 4 if len(run) > _PLACES_IN_CACHE else 0
    for four in range(len(run) // 4):
        index = 4 * four
        if index < n_looking_ahead:
            for coming in range(_KEYS_AHEAD, _KEYS_AHEAD + 4):
                prefetch(place, run[index + coming] & mask)
        a, b, c, d = run[index], run[index + 1], run[index + 2], run[index + 3]
        to_a, to_b, to_c, to_d = place[a & mask], place[b & mask], place[c & mask], place[d & mask]
        n_second = move_key(a, to_a, index, n_second, run, spare)
        n_second = move_key(b, to_b, index + 1, n_second, run, spare)
        n_second = move_key(c, to_c, index + 2, n_second, run, spare)
        n_second = move_key(d, to_d, index + 3, n_second, run, spare)
    for index in range(len(run) // 4 * 4, len(run)):
        n_second = move_key(run[index], place[run[index] & mask], index, n_second, run, spare)
    second = run[len(run) - n_second :]
    for index in range(len(second)):
        second[index] = spare[index]


@kernel
def move_many_ways(
    run: Array, label: Array, place: Array, starts: Array, spare: Array, cursors: Array
) -> None:
    """`run` begins at the node's start and reaches past its end, where shared rows need room."""
    n_branches = len(cursors) - 1
    for branch in range(n_branches):
        cursors[branch] = starts[branch]
    for index in range(len(label)):
        spare[index] = run[index]
    for index in range(len(label)):
        prefetch(place, ahead(spare, index) & POSITION_MASK)
        position = spare[index] & POSITION_MASK
        key = (spare[index] & ~POSITION_MASK) | np.int64(place[position]) >> 1
        branch = label[position]
        if branch < n_branches:
            run[np.uint64(cursors[branch])] = key
            cursors[branch] += 1
            continue
        for child in range(n_branches):
            if starts[child + 1] > starts[child]:
                run[cursors[child]] = key
                cursors[child] += 1


@kernel
def move_runs(
    runs: Array, state: Any, label: Array, place: Array, starts: Array, spare: Array, cursors: Array
) -> None:
    start, size, n_branches = state["start"], state["size"], state["n_branches"]
    for index in range(len(runs)):
        run = runs[index][start:]
        if n_branches == 2 and state["n_shared"] == 0:
            move_two_ways(run[:size], place, spare)
        else:
            move_many_ways(run, label[:size], place, starts, spare, cursors[: n_branches + 1])
