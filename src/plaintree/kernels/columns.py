"""The two passes over the open node's columns: for its split, and for that split's surrogates."""

from plaintree.kernels.buckets import drain_histogram, fill_histograms, gather_run
from plaintree.kernels.jit import kernel
from plaintree.kernels.layout import BLANKS, COUNT, CUT, Arena, Data, Rules, Scratch, Visit
from plaintree.kernels.runs import count_below
from plaintree.kernels.search import (
    NATURAL,
    least_rival,
    locate_cut,
    reset_split,
    search_cuts,
    search_levels,
    split_off_blanks,
    sum_known,
)
from plaintree.kernels.surrogates import mimic_with_cut, mimic_with_subset


@kernel
def part_of(count: int, part: int, parts: int) -> tuple[int, int]:
    return count * part // parts, count * (part + 1) // parts


@kernel
def search_columns(
    rules: Rules,
    data: Data,
    arena: Arena,
    visit: Visit,
    scratch: Scratch,
    mimic: bool,
    part: int,
    parts: int,
) -> None:
    """Fill `visit.found` for one thread's part of the coded columns and of the runs."""
    state, sums, ranks = visit.state[0], scratch.sums, scratch.ranks
    cells = scratch.vote_cells if mimic else scratch.cells
    buckets = scratch.vote_buckets if mimic else scratch.buckets
    start, end, plain = state["start"], state["start"] + state["size"], state["plain"] != 0
    rows, fractions = arena.rows[start:end], arena.fractions[start : start if plain else end]
    weight = visit.weight[: 0 if plain else len(rows)]
    amount = visit.amount[: len(weight)] if mimic or len(data.targets) else weight
    # Runs read these out of order, so spare them weights that are all 1.
    own_weight = weight[: len(weight) if len(data.weights) + len(fractions) else 0]
    logs, blanks = (
        data.logs[: len(data.logs) if plain else 0],
        buckets[-1] if mimic else sums[BLANKS],
    )
    n_coded, best = len(data.first_cell), 0.0
    first, last = part_of(n_coded, part, parts)
    first_run, last_run = part_of(len(arena.runs), parts - 1 - part, parts)
    fill_histograms(
        data.codes,
        first,
        data.first_cell[first:last],
        rows,
        visit.label,
        weight,
        amount,
        fractions,
        cells,
    )
    for turn in range(first, last + last_run - first_run):
        index = turn if turn < last else n_coded + first_run + turn - last
        column, split, run, count = data.columns[index], visit.found[index], scratch.spare[:0], 0
        listed = visit.listed[column["first_level"] :]
        reset_split(split, index)
        if index < n_coded:
            histogram = cells[column["first_level"] :][: column["n_levels"] + 1]
            count = drain_histogram(histogram, plain, buckets, ranks, blanks)
        else:
            run = arena.runs[index - n_coded][start:end]
            if mimic or column["kind"] != CUT:
                count = gather_run(
                    run, visit.label, weight, amount, fractions, buckets, ranks, blanks
                )
            else:
                run = run[: split_off_blanks(run, own_weight, amount, fractions, sums)]
        if mimic and column["kind"] == CUT:
            cut = mimic_with_cut(buckets[:count], state["tolerance"], split)
            if cut >= 0:
                cut = count_below(run, ranks[cut] + 1) - 1 if len(run) else cut
                locate_cut(split, cut, run, rows, ranks[:count])
        elif mimic:
            mimic_with_subset(buckets[:count], ranks, state["tolerance"], listed, split)
        elif column["kind"] == CUT:
            sum_known(visit.total, sums)
            search_cuts(
                rules,
                state,
                run,
                rows,
                own_weight,
                amount,
                fractions,
                buckets[:count],
                ranks,
                scratch.order[NATURAL],
                visit.total,
                sums,
                scratch.marks,
                logs,
                least_rival(rules, state, best),
                split,
            )
        elif count > 1 or blanks[COUNT] > 0:
            sum_known(visit.total, sums)
            search_levels(
                rules,
                state,
                column["kind"],
                buckets,
                count,
                ranks,
                scratch.order,
                scratch.keys,
                visit.total,
                sums,
                logs,
                listed,
                split,
            )
        best = max(best, split["gain"])
