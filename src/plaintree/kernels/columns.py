"""The two passes over the open node's columns: for its split, and for that split's surrogates."""

from plaintree.kernels.buckets import drain_histogram, fill_histograms, gather_run
from plaintree.kernels.choose import competitor_floor
from plaintree.kernels.layout import (
    BLANKS,
    COUNT,
    CUT,
    CodedTable,
    GrowParams,
    OpenNode,
    RowBuffers,
    Scratch,
)
from plaintree.kernels.marks import kernel
from plaintree.kernels.runs import count_below
from plaintree.kernels.search import (
    NATURAL,
    locate_cut,
    reset_split,
    search_cuts,
    search_levels,
    split_off_blanks,
    sum_known,
)
from plaintree.kernels.surrogates import surrogate_cut, surrogate_subset


@kernel
def part_of(count: int, part: int, parts: int) -> tuple[int, int]:
    return count * part // parts, count * (part + 1) // parts


@kernel
def search_columns(
    params: GrowParams,
    data: CodedTable,
    buffers: RowBuffers,
    opened: OpenNode,
    scratch: Scratch,
    for_surrogates: bool,
    part: int,
    parts: int,
) -> None:
    """Fill `opened.found` for one thread's part of the coded columns and of the runs."""
    state, sums, ranks = opened.state[0], scratch.sums, scratch.ranks
    cells = scratch.vote_cells if for_surrogates else scratch.cells
    buckets = scratch.vote_buckets if for_surrogates else scratch.buckets
    start, end, unweighted = (
        state["start"],
        state["start"] + state["size"],
        state["unweighted"] != 0,
    )
    rows, fractions = (
        buffers.rows[start:end],
        buffers.fractions[start : start if unweighted else end],
    )
    weight = opened.weight[: 0 if unweighted else len(rows)]
    amount = opened.amount[: len(weight)] if for_surrogates or len(data.targets) else weight
    # Runs read these out of order, so weights that are all 1 are left out.
    own_weight = weight[: len(weight) if len(data.weights) + len(fractions) else 0]
    logs, blanks = (
        data.logs[: len(data.logs) if unweighted else 0],
        buckets[-1] if for_surrogates else sums[BLANKS],
    )
    n_coded, best = len(data.first_cell), 0.0
    first, last = part_of(n_coded, part, parts)
    first_run, last_run = part_of(len(buffers.runs), parts - 1 - part, parts)
    fill_histograms(
        data.codes,
        first,
        data.first_cell[first:last],
        rows,
        opened.label,
        weight,
        amount,
        fractions,
        cells,
    )
    for turn in range(first, last + last_run - first_run):
        index = turn if turn < last else n_coded + first_run + turn - last
        column, split, run, count = data.columns[index], opened.found[index], scratch.spare[:0], 0
        listed = opened.listed[column["first_level"] :]
        reset_split(split, index)
        if index < n_coded:
            histogram = cells[column["first_level"] :][: column["n_levels"] + 1]
            count = drain_histogram(histogram, unweighted, buckets, ranks, blanks)
        else:
            run = buffers.runs[index - n_coded][start:end]
            if for_surrogates or column["kind"] != CUT:
                count = gather_run(
                    run, opened.label, weight, amount, fractions, buckets, ranks, blanks
                )
            else:
                run = run[: split_off_blanks(run, own_weight, amount, fractions, sums)]
        limits = data.held, float(column["direction"]), state["lowest"], state["highest"]
        must_win = state["depth"] == 0 and index == data.first_column
        if for_surrogates and column["direction"]:
            continue  # As a surrogate, a monotone column could send a row either way.
        if for_surrogates and column["kind"] == CUT:
            cut = surrogate_cut(buckets[:count], state["tolerance"], split)
            if cut >= 0:
                cut = count_below(run, ranks[cut] + 1) - 1 if len(run) else cut
                locate_cut(split, cut, run, rows, ranks[:count])
        elif for_surrogates:
            surrogate_subset(buckets[:count], ranks, state["tolerance"], listed, split)
        elif column["kind"] == CUT:
            sum_known(opened.total, sums)
            search_cuts(
                params,
                state,
                run,
                rows,
                own_weight,
                amount,
                fractions,
                buckets[:count],
                ranks,
                scratch.order[NATURAL],
                opened.total,
                sums,
                scratch.marks,
                logs,
                0.0 if must_win else competitor_floor(params, state, best),
                limits,
                split,
            )
        elif count > 1 or blanks[COUNT] > 0:
            sum_known(opened.total, sums)
            search_levels(
                params,
                state,
                column["kind"],
                buckets,
                count,
                ranks,
                scratch.order,
                scratch.keys,
                opened.total,
                sums,
                logs,
                listed,
                limits,
                split,
            )
        best = max(best, split["gain"])
