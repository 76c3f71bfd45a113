"""Find each column's best split of the open node."""

from math import log2
from typing import Any

from plaintree.arrays import Array, Floats
from plaintree.kernels.buckets import scan_buckets, score_multiway
from plaintree.kernels.criteria import add_sums, clear, n_log_n, node_score, set_sums
from plaintree.kernels.layout import (
    BLANK_RANK,
    BLANKS,
    COUNT,
    COUNT_SLACK,
    KNOWN,
    LEARN,
    LEFT,
    MULTIWAY,
    NO_SCORE,
    POSITION_MASK,
    RANK_SHIFT,
    TERMS,
    WEIGHT,
    GrowParams,
)
from plaintree.kernels.marks import kernel
from plaintree.kernels.monotone import Limits, allows
from plaintree.kernels.runs import count_below, count_cuts, rows_to_reach, scan_run, tally
from plaintree.kernels.subsets import search_subsets

NATURAL, SORTED, SIDES, LOOKUP = range(4)  # Rows of Scratch.order.


@kernel
def reset_split(split: Any, column: int) -> None:
    split["gain"], split["penalty"], split["information"] = NO_SCORE, 0.0, 0.0
    split["column"], split["n_cuts"], split["n_levels"], split["low"] = column, 0, 0, 0
    split["rank"] = split["below"] = split["above"] = split["blank"] = -1


@kernel
def learns_blanks(params: GrowParams, sums: Floats) -> Any:
    return params.blanks == LEARN and sums[BLANKS, COUNT] > 0


@kernel
def settle_split(
    split: Any,
    gain: float,
    penalty: float,
    sizes: float,
    total: Floats,
    whole: Floats,
    logs: Floats,
) -> None:
    """sizes: n log n summed over the branch weights. Blanks outside `whole` are one branch more."""
    sizes += n_log_n(total[WEIGHT] - whole[WEIGHT], logs)
    split["gain"], split["penalty"] = gain - penalty, penalty
    split["information"] = (n_log_n(total[WEIGHT], logs) - sizes) / total[WEIGHT]


@kernel
def sum_blank_keys(
    blanks: Array, weight: Floats, amount: Floats, fractions: Floats, sums: Floats
) -> None:
    clear(sums)
    if len(blanks):
        tally(blanks, len(blanks), weight, amount, sums)
        sums[COUNT] = 0.0 if len(fractions) else len(blanks)
        for index in range(len(blanks) if len(fractions) else 0):
            sums[COUNT] += fractions[blanks[index] & POSITION_MASK]


@kernel
def search_cuts(
    params: GrowParams,
    state: Any,
    run: Array,
    rows: Array,
    weight: Floats,
    amount: Floats,
    fractions: Floats,
    buckets: Floats,
    ranks: Array,
    natural: Array,
    total: Floats,
    sums: Floats,
    marks: Floats,
    logs: Floats,
    floor: float,
    limits: Limits,
    split: Any,
) -> None:
    """The best cut of a run of known values or, if that is empty, of buckets.

    sums[KNOWN] and sums[BLANKS] are filled. Learned blanks are tried high, low and alone.
    A cut that gains less than a positive `floor` need not be found exactly.
    """
    known, blanks, left, learn = sums[KNOWN], sums[BLANKS], sums[LEFT], learns_blanks(params, sums)
    whole, tolerance = total if learn else known, state["tolerance"]
    minimum = max(params.min_side, min(params.side_share * known[COUNT], params.side_cap))
    best, best_index, best_weight, n_cuts = NO_SCORE, -1, 0.0, 0
    base = node_score(whole, params.criterion, logs)
    for blanks_low in range(2 if learn else 1):
        set_sums(left, blanks, float(blanks_low))
        if len(run):
            high_count = whole[COUNT] - known[COUNT] - left[COUNT]
            first = rows_to_reach(run, fractions, minimum - left[COUNT], 0, 1) - 1
            spared = rows_to_reach(run, fractions, minimum - high_count, len(run) - 1, -1) - 1
            if len(run) - spared - first < 2:
                continue
            cuts = run[first : len(run) - spared]
            if first:
                tally(run, first, weight, amount, left)
            score, index, low_weight = scan_run(
                cuts,
                weight,
                amount,
                left,
                whole,
                sums[TERMS],
                marks,
                logs,
                params.criterion,
                tolerance,
                base,
                floor,
                state["bit"],
                limits,
            )
            index += first
            n_cuts += count_cuts(cuts) if params.cut_penalty else 0
        else:
            score, index, low_weight, tried = scan_buckets(
                buckets,
                natural[: len(buckets)],
                left,
                whole,
                logs,
                params.criterion,
                minimum,
                tolerance,
                limits,
            )
            n_cuts += tried
        if score > best + tolerance:
            best, best_index, best_weight = score, index, low_weight
            split["blank"] = 1 - blanks_low if learn else -1
    if learn and min(known[COUNT], blanks[COUNT]) >= minimum - COUNT_SLACK:
        n_cuts += 1
        score = node_score(known, params.criterion, logs) + node_score(
            blanks, params.criterion, logs
        )
        unordered = limits[0], 0.0, limits[2], limits[3]  # Blanks are neither high nor low.
        if score > best + tolerance and allows(unordered, known, known[WEIGHT], whole):
            best, best_index, best_weight = score, len(run) + len(buckets) - 1, known[WEIGHT]
            split["blank"] = 1
    if best > NO_SCORE:
        locate_cut(split, best_index, run, rows, ranks[: len(buckets)])
        split["n_cuts"] = n_cuts
        penalty = params.cut_penalty * state["bit"] * log2(n_cuts) if n_cuts > 1 else 0.0
        sizes = n_log_n(best_weight, logs) + n_log_n(whole[WEIGHT] - best_weight, logs)
        settle_split(split, best - base, penalty, sizes, total, whole, logs)


@kernel
def locate_cut(split: Any, index: int, run: Array, rows: Array, ranks: Array) -> None:
    """Record the cut that follows a key of the run or, if that is empty, a bucket."""
    if len(run):
        split["rank"], split["below"] = run[index] >> RANK_SHIFT, rows[run[index] & POSITION_MASK]
        if index + 1 < len(run):
            split["above"] = rows[run[index + 1] & POSITION_MASK]
    else:
        split["rank"] = split["below"] = ranks[index]
        if index + 1 < len(ranks):
            split["above"] = ranks[index + 1]


@kernel
def search_levels(
    params: GrowParams,
    state: Any,
    kind: int,
    buckets: Floats,
    count: int,
    ranks: Array,
    order: Array,
    keys: Floats,
    total: Floats,
    sums: Floats,
    logs: Floats,
    listed: Array,
    limits: Limits,
    split: Any,
) -> None:
    """The best split of a category's first `count` buckets. Learned blanks are one level more."""
    learn = learns_blanks(params, sums) and kind != MULTIWAY
    whole, penalty, n_groups = total if learn else sums[KNOWN], 0.0, count + learn
    if n_groups < 2:
        return
    if kind == MULTIWAY:
        score, sizes = score_multiway(
            buckets[:count], logs, params.criterion, params.min_branch, params.every_branch
        )
    else:
        set_sums(buckets[count], sums[BLANKS], 1.0)
        sides = order[SIDES]
        score = search_subsets(
            buckets[:n_groups],
            whole,
            sums,
            order[SORTED][:n_groups],
            sides,
            keys,
            logs,
            params.criterion,
            params.min_side,
            state["tolerance"],
            params.exact_levels,
            limits,
        )
        first_weight = 0.0
        for index in range(n_groups):
            branch = 1 if sides[index] != sides[0] else 0
            first_weight += (1 - branch) * buckets[index, WEIGHT]
            if index < count:
                listed[index] = 2 * ranks[index] + branch
            else:
                split["blank"] = branch
        split["n_levels"] = count
        sizes = n_log_n(first_weight, logs) + n_log_n(whole[WEIGHT] - first_weight, logs)
        doublings = n_groups - 1 + log2(1 - 0.5 ** min(n_groups - 1.0, 60.0))
        penalty = params.subset_penalty * state["bit"] * doublings
    if score > NO_SCORE:
        gain = score - node_score(whole, params.criterion, logs)
        settle_split(split, gain, penalty, sizes, total, whole, logs)


@kernel
def split_off_blanks(
    run: Array, weight: Floats, amount: Floats, fractions: Floats, sums: Floats
) -> int:
    """Fill sums[BLANKS] from the end of a run, and return the count of known keys."""
    n_known = count_below(run, BLANK_RANK)
    sum_blank_keys(run[n_known:], weight, amount, fractions, sums[BLANKS])
    return n_known


@kernel
def sum_known(total: Floats, sums: Floats) -> None:
    set_sums(sums[KNOWN], total, 1.0)
    add_sums(sums[KNOWN], sums[BLANKS], -1.0)
