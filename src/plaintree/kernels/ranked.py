"""Send rows down a `Guide` by their ranks, to judge a tree before it has thresholds."""

from typing import NamedTuple

import numpy as np

from plaintree.kernels.array_types import Int32s2D, Int64s, Int64s2D, UInt8s2D
from plaintree.kernels.layout import (
    BLANK_RANK,
    FOLLOW,
    POSITION_MASK,
    RANK_SHIFT,
    Guide,
)
from plaintree.kernels.marks import kernel


class Ranked(NamedTuple):
    """Every column alike, in the order of `CodedTable.columns`. A level's rank is its index."""

    ranks: Int32s2D  # (columns, table rows); BLANK_RANK for a blank
    n_coded: int


@kernel
def rank_rows(codes: UInt8s2D, runs: Int64s2D, ranks: Int32s2D) -> None:
    n_coded = codes.shape[1]
    for column in range(n_coded):
        for row in range(len(codes)):
            ranks[column, row] = (np.int64(codes[row, column]) - 1) & BLANK_RANK
    for run in range(len(runs)):
        for row in range(runs.shape[1]):
            key = runs[run, row]
            ranks[n_coded + run, key & POSITION_MASK] = key >> RANK_SHIFT


@kernel
def child_of(guide: Guide, ranked: Ranked, node: int, row: int) -> int:
    """A rank inside the gap of a cut goes to the nearer side."""
    split, branch = guide.splits[node], int(guide.nodes[node]["heaviest"])
    rank = int(ranked.ranks[split["column"], row])
    if rank == BLANK_RANK:
        branch = int(split["blank"]) if split["blank"] >= 0 else branch
    elif split["n_levels"] == 0:
        above = int(split["above"])
        if above >= 0 and split["column"] >= ranked.n_coded:
            above = int(ranked.ranks[split["column"], above])
        branch = int(above >= 0 and 2 * rank > split["rank"] + above)
    else:
        low, high = int(split["first_level"]), int(split["first_level"] + split["n_levels"] - 1)
        while low < high:
            middle = (low + high) >> 1
            if guide.levels[middle] >> 1 < rank:
                low = middle + 1
            else:
                high = middle
        if guide.levels[low] >> 1 == rank:
            branch = int(guide.levels[low] & 1)
    return int(guide.nodes[node]["second"] if branch else guide.nodes[node]["first"])


@kernel
def leaf_of(guide: Guide, ranked: Ranked, node: int, row: int) -> int:
    while guide.nodes[node]["order"] == FOLLOW:
        node = child_of(guide, ranked, node, row)
    return node


@kernel
def find_leaves(guide: Guide, ranked: Ranked, rows: Int64s, leaves: Int64s) -> None:
    for index in range(len(rows)):
        leaves[index] = leaf_of(guide, ranked, 0, rows[index])
