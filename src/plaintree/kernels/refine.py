"""Refine a tree: hold a split's two subtrees fixed, and find the split that routes rows best.

Each row has a loss on either side. Its `lead` is how much more it loses in the first branch, so
the best split is the one whose first branch has the lowest sum of leads. This is the step of tree
alternating optimisation (Carreira-Perpinan and Tavallali, 2018).
"""

from math import log2
from typing import Any, NamedTuple

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.kernels.array_types import Float64s, Float64s2D, Int32s, Int64s, Int64s2D
from plaintree.kernels.layout import (
    BLANK_RANK,
    CUT,
    FOLLOW,
    POSITION_MASK,
    RANK_SHIFT,
    CodedTable,
    GrowParams,
    Guide,
    Splits,
)
from plaintree.kernels.marks import kernel
from plaintree.kernels.ranked import Ranked, child_of, leaf_of


class Refining(NamedTuple):
    """What a refinement needs besides the tree. Losses and their prices share one unit."""

    losses: Float64s2D  # (nodes, classes): a row's loss by its class; for regression, the mean
    bit: float  # The loss that one bit of penalty stands for
    penalty: float  # What the grower charges for each doubling of the splits tried
    temperature: float  # Cuts that lose about this much more than the best are nearly as likely
    tolerance: float
    keeps_root: bool  # Whether the root must keep its column
    keys: Int64s2D  # (columns + 1, rows): rank and row, sorted within each node; the last is spare
    spans: Int64s2D  # (nodes, 2): where each node's keys start and end; zeros but for the root
    leads: Float64s  # (table rows,)
    found: Splits  # (2,): a column's best split, and the best of all
    listed: Int32s  # (2 * most levels,): their lists


@kernel
def row_loss(data: CodedTable, losses: Floats, node: int, row: int) -> Any:
    if len(data.targets):
        error = data.targets[row] - losses[node, 0]
        loss = error * error
    else:
        loss = losses[node, data.labels[row]]
    return loss * data.weights[row] if len(data.weights) else loss


@kernel
def best_cut(
    keys: Array,
    leads: Floats,
    total: float,
    least: float,
    tolerance: float,
    coded: bool,
    split: Any,
) -> Any:
    """Return how far from even the leads of the best cut's low side are; -1 if there is no cut.

    The low side may take either subtree: `split["low"]` is 1 if it is better off in the second.
    """
    n_known, blank_lead = len(keys), 0.0
    while n_known and keys[n_known - 1] >> RANK_SHIFT == BLANK_RANK:
        n_known -= 1
        blank_lead += leads[keys[n_known] & POSITION_MASK]
    best, best_index, n_blank, n_cuts = -1.0, -1, len(keys) - n_known, 0
    for blanks_low in range(2 if n_blank else 1):
        lead, count = blanks_low * blank_lead - total / 2, blanks_low * n_blank
        for index in range(min(n_known - blanks_low, len(keys) - 1)):
            lead += leads[keys[index] & POSITION_MASK]
            count += 1
            differs = keys[index] >> RANK_SHIFT != keys[index + 1] >> RANK_SHIFT
            allowed = differs & (count >= least) & (len(keys) - count >= least)
            n_cuts += allowed
            if allowed & (abs(lead) > best + tolerance):
                best, best_index = abs(lead), index
                split["low"], split["blank"] = lead > 0, 1 - blanks_low if n_blank else -1
    if best_index >= 0:
        split["n_levels"], split["n_cuts"] = 0, n_cuts
        place_cut(keys[best_index], keys[best_index + 1], coded, split)
    return best


@kernel
def place_cut(below: int, above: int, coded: bool, split: Any) -> None:
    split["rank"] = below >> RANK_SHIFT
    split["below"] = below >> RANK_SHIFT if coded else below & POSITION_MASK
    split["above"] = above >> RANK_SHIFT if coded else above & POSITION_MASK
    if above >> RANK_SHIFT == BLANK_RANK:
        split["above"] = -1


@kernel
def likelihood(shortfall: float) -> float:
    """Close to exp(-shortfall), and the same on every machine."""
    root = max(1 - max(shortfall, 0.0) / 8, 0.0)
    root *= root
    return root * root * root * root


@kernel
def centre_cut(
    keys: Array, work: Refining, total: float, best: float, least: float, coded: bool, split: Any
) -> None:
    """Move a cut to the median of those that do nearly as well: the very best is partly chance."""
    n_known, blank_lead, mass = len(keys), 0.0, 0.0
    while keys[n_known - 1] >> RANK_SHIFT == BLANK_RANK:
        n_known -= 1
        blank_lead += work.leads[keys[n_known] & POSITION_MASK]
    blanks_low, sign = split["blank"] == 0, 1.0 if split["low"] else -1.0
    for placing in range(2):
        lead, count = blanks_low * blank_lead - total / 2, blanks_low * (len(keys) - n_known)
        half, mass = mass / 2, 0.0
        for index in range(n_known - 1):
            lead += work.leads[keys[index] & POSITION_MASK]
            count += 1
            differs = keys[index] >> RANK_SHIFT != keys[index + 1] >> RANK_SHIFT
            if differs and least <= count <= len(keys) - least:
                mass += likelihood((best - sign * lead) / work.temperature)
                if placing and mass > half:
                    place_cut(keys[index], keys[index + 1], coded, split)
                    return


@kernel
def best_groups(keys: Array, leads: Floats, least: float, listed: Array, split: Any) -> Any:
    """As `best_cut`, for a category: each level goes where its rows lose less."""
    merit, lead, start, n_levels, n_second, flip = 0.0, 0.0, 0, 0, 0, 0
    split["rank"] = split["below"] = split["above"] = split["blank"] = -1
    for index in range(len(keys)):
        lead += leads[keys[index] & POSITION_MASK]
        rank = keys[index] >> RANK_SHIFT
        if index + 1 < len(keys) and keys[index + 1] >> RANK_SHIFT == rank:
            continue
        flip = int(lead > 0) if start == 0 else flip  # The first level has the first branch.
        branch = int(lead > 0) ^ flip
        if rank == BLANK_RANK:
            split["blank"] = branch
        else:
            listed[n_levels] = 2 * rank + branch
            n_levels += 1
        n_second += branch * (index + 1 - start)
        merit, lead, start = merit + abs(lead) / 2, 0.0, index + 1
    split["low"], split["n_levels"], split["n_cuts"] = flip, n_levels, 0
    return merit if min(n_second, len(keys) - n_second) >= least else -1.0


@kernel
def doublings_tried(split: Any) -> Any:
    if split["n_cuts"]:
        return log2(split["n_cuts"])
    return split["n_levels"] + (split["blank"] >= 0) - 2.0


@kernel
def reroute(
    params: GrowParams, data: CodedTable, guide: Guide, work: Refining, node: int, total: float
) -> bool:
    """Leave the node's best split in `work.found[1]`; return whether it has any."""
    start, end, most_levels = work.spans[node, 0], work.spans[node, 1], len(work.listed) // 2
    best, own, split = -np.inf, guide.splits[node]["column"], work.found[0]
    for turn in range(len(data.columns)):
        column = data.column_order[turn]
        if column != own and node == 0 and work.keeps_root:
            continue
        keys, coded = work.keys[column][start:end], column < len(data.first_cell)
        if data.columns[column]["kind"] == CUT:
            merit = best_cut(keys, work.leads, total, params.min_side, work.tolerance, coded, split)
        else:
            merit = best_groups(keys, work.leads, params.min_side, work.listed, split)
        if merit < 0:
            continue
        net = merit - work.bit * doublings_tried(split)
        if net > best + work.tolerance:
            best, split["column"] = net, column
            split["penalty"] = work.penalty * doublings_tried(split)
            if split["above"] >= 0 and work.temperature > 0:
                centre_cut(keys, work, total, merit, params.min_side, coded, split)
            work.found[1] = split
            for index in range(split["n_levels"]):
                work.listed[most_levels + index] = work.listed[index]
    return bool(best > -np.inf)


@kernel
def adopt_split(guide: Guide, work: Refining, node: int, n_listed: int) -> int:
    """Give the node `work.found[1]`, listing its levels from `n_listed`; return the new end."""
    guide.splits[node] = work.found[1]
    split, guiding = guide.splits[node], guide.nodes[node]
    if split["low"]:
        guiding["first"], guiding["second"] = guiding["second"], guiding["first"]
    split["low"], split["first_level"] = 0, n_listed
    for index in range(split["n_levels"]):
        guide.levels[n_listed + index] = work.listed[len(work.listed) // 2 + index]
    return n_listed + int(split["n_levels"])


@kernel
def part_keys(guide: Guide, ranked: Ranked, work: Refining, node: int) -> None:
    """Hand the node's keys to its children, in order. The leads now only mark each row's side."""
    start, end, spare = work.spans[node, 0], work.spans[node, 1], work.keys[-1]
    first, second, n_second = guide.nodes[node]["first"], guide.nodes[node]["second"], 0
    for index in range(start, end):
        row = work.keys[0, index] & POSITION_MASK
        work.leads[row] = child_of(guide, ranked, node, row) == second
    for column in range(len(work.keys) - 1):
        keys, n_second = work.keys[column][start:end], 0
        for index in range(len(keys)):
            key = keys[index]
            keys[np.uint64(index - n_second)] = spare[np.uint64(n_second)] = key
            n_second += int(work.leads[key & POSITION_MASK])
        for index in range(n_second):
            keys[len(keys) - n_second + index] = spare[index]
    work.spans[first, 0], work.spans[first, 1] = start, end - n_second
    work.spans[second, 0], work.spans[second, 1] = end - n_second, end


@kernel
def refine_splits(
    params: GrowParams,
    data: CodedTable,
    ranked: Ranked,
    guide: Guide,
    work: Refining,
    n_listed: int,
) -> None:
    """Rewrite the guide's splits from the top down, each to fit the rows that now reach it.

    `guide.levels` has room for the new lists from `n_listed` on.
    """
    for node in range(len(guide.nodes)):
        guiding, total = guide.nodes[node], 0.0
        start, end = work.spans[node, 0], work.spans[node, 1]
        if guiding["order"] != FOLLOW or start == end:
            continue
        for index in range(start, end):
            row = work.keys[0, index] & POSITION_MASK
            first = leaf_of(guide, ranked, int(guiding["first"]), row)
            second = leaf_of(guide, ranked, int(guiding["second"]), row)
            lead = row_loss(data, work.losses, first, row) - row_loss(
                data, work.losses, second, row
            )
            work.leads[row] = lead
            total += lead
        if reroute(params, data, guide, work, node, total):
            n_listed = adopt_split(guide, work, node, n_listed)
            part_keys(guide, ranked, work, node)
        else:
            guiding["order"] = 0


@kernel
def sort_keys(
    ranked: Ranked, runs: Int64s2D, is_used: Int64s, cursors: Int64s, keys: Int64s2D
) -> None:
    """Fill keys, (columns, rows), for the table's rows that are used. cursors: (258,)."""
    for column in range(ranked.n_coded):
        ranks = ranked.ranks[column]
        for level in range(len(cursors)):
            cursors[level] = 0
        for row in range(len(ranks)):
            cursors[min(ranks[row], 256) + 1] += is_used[row]
        for level in range(1, len(cursors)):
            cursors[level] += cursors[level - 1]
        for row in range(len(ranks)):
            if is_used[row]:
                level = min(ranks[row], 256)
                keys[column, cursors[level]] = np.int64(ranks[row]) << RANK_SHIFT | row
                cursors[level] += 1
    for run in range(len(runs)):
        count = 0
        for index in range(runs.shape[1]):
            if is_used[runs[run, index] & POSITION_MASK]:
                keys[ranked.n_coded + run, count] = runs[run, index]
                count += 1
