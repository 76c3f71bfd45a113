"""The one grower: take a waiting node through its phases, until none is waiting.

A whole subtree grows inside one call. Near the root the caller steps through the phases instead,
and runs the three that pass over the columns on several threads.
"""

from typing import Any

from plaintree.arrays import Array
from plaintree.kernels.choose import best_gain, choose_column, competitor_floor
from plaintree.kernels.columns import part_of, search_columns
from plaintree.kernels.criteria import POISSON
from plaintree.kernels.guided import follow_split, order_at, pass_over, score_followed
from plaintree.kernels.layout import (
    FOLLOW,
    HALT,
    LEFT,
    LITTLE_GAIN,
    LITTLE_RISK,
    MULTIWAY,
    N_COMPETITORS,
    NO_SCORE,
    NO_SPLIT,
    NOT_A_LEAF,
    SHARE,
    UNGUIDED,
    UNPLACED,
    WEIGHT,
    CodedTable,
    GrowParams,
    Guide,
    NodeBuffers,
    OpenNode,
    RowBuffers,
    Scratch,
)
from plaintree.kernels.marks import kernel
from plaintree.kernels.monotone import mean_between
from plaintree.kernels.open_node import weigh_node
from plaintree.kernels.partition import assign_branches, move_runs, place_rows, weigh_branches
from plaintree.kernels.search import LOOKUP

OPEN, SEARCH, CHOOSE, FIND_SURROGATES, ROUTE, PLACE, MOVE = range(7)
# Phases that need the caller. It goes on with OPEN and PLACE after the first two.
NODES_FULL, ROWS_FULL, DONE = range(7, 10)

AGREEMENT_TOLERANCE = 1e-10  # From rpart.


@kernel
def has_room(state: Any, output: NodeBuffers, branches: int, tests: int, levels: int) -> Any:
    return (
        state["n_nodes"] + branches <= len(output.nodes)
        and state["n_waiting"] + branches <= len(output.waiting)
        and state["n_splits"] + tests + N_COMPETITORS <= len(output.splits)
        and state["n_levels"] + tests * levels <= len(output.levels)
    )


@kernel
def open_node(
    params: GrowParams,
    data: CodedTable,
    guide: Guide,
    buffers: RowBuffers,
    opened: OpenNode,
    output: NodeBuffers,
) -> int:
    state = opened.state[0]
    state["n_waiting"] -= 1
    waiting = output.waiting[state["n_waiting"]]
    state["node"], state["start"] = waiting["node"], waiting["start"]
    state["size"], state["depth"] = waiting["size"], waiting["depth"]
    node, start, end = output.nodes[state["node"]], state["start"], state["start"] + state["size"]
    node["reason"] = weigh_node(
        params,
        state,
        node,
        buffers.rows[start:end],
        buffers.fractions[start:end],
        data.labels,
        data.targets,
        data.weights,
        opened.label,
        opened.weight,
        opened.amount,
        output.counts[state["node"]],
        opened.total,
    )
    order = order_at(guide, node)
    if node["reason"] == NOT_A_LEAF and order == HALT:
        node["reason"] = LITTLE_RISK
    if node["reason"] != NOT_A_LEAF:
        return OPEN
    if order != FOLLOW or guide.compares:
        return SEARCH
    for column in range(len(opened.found)):
        opened.found[column]["gain"] = NO_SCORE
    return CHOOSE


@kernel
def keep_split(
    split: Any, listed: Array, state: Any, splits: Array, levels: Array, with_levels: bool
) -> Any:
    """Move a found split to the output, and return the copy."""
    splits[state["n_splits"]] = split
    kept = splits[state["n_splits"]]
    state["n_splits"] += 1
    split["gain"], kept["first_level"] = NO_SCORE, state["n_levels"]
    kept["n_levels"] = split["n_levels"] if with_levels else 0
    for index in range(kept["n_levels"]):
        levels[state["n_levels"] + index] = listed[index]
    state["n_levels"] += kept["n_levels"]
    return kept


@kernel
def apply_split(
    index: int,
    data: CodedTable,
    buffers: RowBuffers,
    opened: OpenNode,
    lookup: Array,
    output: NodeBuffers,
    first: bool,
) -> None:
    """Keep a column's split as the node's next test, and place the rows that it can."""
    state, column, n_coded = opened.state[0], data.columns[index], len(data.first_cell)
    start, end, n_branches = state["start"], state["start"] + state["size"], state["n_branches"]
    listed = opened.listed[column["first_level"] :]
    split = keep_split(opened.found[index], listed, state, output.splits, output.levels, True)
    output.nodes[state["node"]]["n_tests"] += 1
    if first or opened.starts[n_branches] > 0:
        run = buffers.runs[index - n_coded][start:end] if index >= n_coded else opened.starts[:0]
        assign_branches(
            split,
            column,
            data.codes,
            buffers.rows[start:end],
            run,
            opened.listed,
            data.level_branch,
            n_branches,
            not first,
            lookup,
            opened.label,
        )


@kernel
def goes_by_rows(params: GrowParams, state: Any) -> Any:
    """Whether each row has one vote on where blanks go. An exposure gives a row no more."""
    return state["unweighted"] != 0 or params.criterion == POISSON


@kernel
def count_branches(params: GrowParams, opened: OpenNode) -> None:
    state = opened.state[0]
    size, labels = state["size"], state["n_branches"] + 1
    weight = opened.weight[: 0 if goes_by_rows(params, state) else size]
    weigh_branches(opened.label[:size], weight, opened.shares[:labels], opened.starts[:labels])


@kernel
def choose_split(
    params: GrowParams,
    data: CodedTable,
    guide: Guide,
    buffers: RowBuffers,
    opened: OpenNode,
    scratch: Scratch,
    output: NodeBuffers,
) -> int:
    lookup = scratch.order[LOOKUP]
    state, found, order = opened.state[0], opened.found, data.column_order
    node, tolerance = output.nodes[state["node"]], state["tolerance"]
    winner = choose_column(params, data.columns, order, found, opened.total[WEIGHT], tolerance)
    if state["depth"] == 0 and data.first_column >= 0:
        winner = data.first_column if found[data.first_column]["gain"] > NO_SCORE else -1
    greedy, greedy_gain = winner, found[winner]["gain"] if winner >= 0 else NO_SCORE
    follows = order_at(guide, node) == FOLLOW
    if follows:
        winner = follow_split(guide, node["guide"], data.columns, found, opened.listed)
    else:
        winner = pass_over(params, data, opened, winner, order_at(guide, node))
    if winner < 0:
        node["reason"] = NO_SPLIT if best_gain(found, order, NO_SCORE, 0.0) < 0 else LITTLE_GAIN
        return OPEN
    column = data.columns[winner]
    state["n_branches"] = column["n_branches"] if column["kind"] == MULTIWAY else 2
    node["first_split"] = state["n_splits"]
    floor = competitor_floor(params, state, found[winner]["gain"])
    apply_split(winner, data, buffers, opened, lookup, output, True)
    if follows and guide.compares:
        split, rows = output.splits[node["first_split"]], buffers.rows[state["start"] :]
        score_followed(params, data, rows, opened, scratch.sums[LEFT], split)
        node["overruled"] = winner != greedy or abs(split["gain"] - greedy_gain) > tolerance
    for _ in range(N_COMPETITORS):
        competitor = best_gain(found, order, floor, tolerance)
        if competitor < 0:
            break
        keep_split(found[competitor], opened.listed, state, output.splits, output.levels, False)
        node["n_competitors"] += 1
    count_branches(params, opened)
    state["tolerance"] = AGREEMENT_TOLERANCE * opened.total[WEIGHT]
    for branch in range(state["n_branches"]):
        if opened.shares[branch] > opened.shares[node["heaviest"]] + state["tolerance"]:
            node["heaviest"] = branch
    if params.surrogates == 0:
        return ROUTE
    for position in range(0 if state["unweighted"] else state["size"]):
        is_one = opened.label[position] == UNPLACED or goes_by_rows(params, state)
        opened.amount[position] = 1.0 if is_one else opened.weight[position]
    return FIND_SURROGATES


@kernel
def route_blanks(
    params: GrowParams,
    data: CodedTable,
    buffers: RowBuffers,
    opened: OpenNode,
    lookup: Array,
    output: NodeBuffers,
) -> None:
    """Place what the split could not: by surrogates, then with the majority, unless shared."""
    state = opened.state[0]
    node, unplaced = output.nodes[state["node"]], state["n_branches"]
    majority = opened.shares[node["heaviest"]]
    opened.found[output.splits[node["first_split"]]["column"]]["gain"] = NO_SCORE
    for _ in range(params.surrogates):
        surrogate = best_gain(opened.found, data.column_order, majority, state["tolerance"])
        if surrogate < 0:
            break
        opened.found[surrogate]["gain"] /= opened.shares[0] + opened.shares[1]
        apply_split(surrogate, data, buffers, opened, lookup, output, False)
    if params.blanks != SHARE and opened.starts[unplaced] > 0:
        for position in range(state["size"]):
            if opened.label[position] == unplaced:
                opened.label[position] = node["heaviest"]
        count_branches(params, opened)


@kernel
def lay_out_children(state: Any, starts: Array, shares: Array) -> None:
    """Turn each branch's size into its start, and its weight into its share."""
    n_branches, known, start = state["n_branches"], 0.0, 0
    state["n_shared"] = starts[n_branches]
    for branch in range(n_branches):
        known += shares[branch]
    for branch in range(n_branches):
        size = starts[branch] + state["n_shared"] if starts[branch] else 0
        starts[branch], shares[branch] = start, shares[branch] / known
        start += size
    starts[n_branches], state["room_needed"] = start, state["start"] + start


@kernel
def place_children(
    params: GrowParams,
    data: CodedTable,
    guide: Guide,
    buffers: RowBuffers,
    opened: OpenNode,
    spare: Array,
    cursors: Array,
    output: NodeBuffers,
) -> None:
    """The last child is opened first, so the open node is always the last in the buffers."""
    state = opened.state[0]
    node, start, n_branches = output.nodes[state["node"]], state["start"], state["n_branches"]
    split, between = output.splits[node["first_split"]], 0.0
    is_limit = params.sets_bounds and split["above"] >= 0
    direction = data.columns[split["column"]]["direction"] if is_limit else 0
    if direction:
        between = mean_between(data, buffers.rows[start:], opened)
        between = min(max(between, node["lowest"]), node["highest"])
    place_rows(
        opened.label[: state["size"]],
        opened.starts,
        opened.shares,
        state["n_shared"],
        buffers.rows[start:],
        buffers.fractions[start:],
        spare,
        opened.amount,
        cursors[: n_branches + 1],
        opened.place,
    )
    node["first_child"], node["n_children"] = state["n_nodes"], n_branches
    for branch in range(n_branches):
        waiting = output.waiting[state["n_waiting"] + branch]
        waiting["node"], waiting["depth"] = state["n_nodes"] + branch, state["depth"] + 1
        waiting["start"] = start + opened.starts[branch]
        waiting["size"] = opened.starts[branch + 1] - opened.starts[branch]
        child = output.nodes[waiting["node"]]
        child["share"], child["guide"] = opened.shares[branch], UNGUIDED
        side = direction if branch else -direction  # Above zero for the child that must be higher.
        child["lowest"] = between if side > 0 else node["lowest"]
        child["highest"] = between if side < 0 else node["highest"]
        if order_at(guide, node) == FOLLOW:
            followed = guide.nodes[node["guide"]]
            child["guide"] = followed["second"] if branch else followed["first"]
    state["n_nodes"] += n_branches
    state["n_waiting"] += n_branches


@kernel
def advance(
    params: GrowParams,
    data: CodedTable,
    guide: Guide,
    buffers: RowBuffers,
    opened: OpenNode,
    scratch: Scratch,
    output: NodeBuffers,
    phase: int,
    part: int,
    parts: int,
    budget: int,
) -> int:
    """Run phases, at least one, until `budget` rows have been opened; return the next phase."""
    state, lookup = opened.state[0], scratch.order[LOOKUP]
    while True:
        if phase == OPEN:
            if state["n_waiting"] == 0:
                return DONE
            if not has_room(state, output, len(opened.starts), 1 + params.surrogates, len(lookup)):
                return NODES_FULL
            phase = open_node(params, data, guide, buffers, opened, output)
            budget -= state["size"] + 1
        elif phase == SEARCH or phase == FIND_SURROGATES:  # noqa: SIM109
            search_columns(
                params, data, buffers, opened, scratch, phase == FIND_SURROGATES, part, parts
            )
            phase += 1
        elif phase == CHOOSE:
            phase = choose_split(params, data, guide, buffers, opened, scratch, output)
        elif phase == ROUTE:
            route_blanks(params, data, buffers, opened, lookup, output)
            lay_out_children(state, opened.starts, opened.shares)
            phase = ROWS_FULL if state["room_needed"] > len(buffers.rows) else PLACE
        elif phase == PLACE:
            place_children(
                params, data, guide, buffers, opened, scratch.spare_rows, scratch.cursors, output
            )
            phase = MOVE if len(buffers.runs) and state["depth"] + 1 < params.max_depth else OPEN
        else:
            first, last = part_of(len(buffers.runs), part, parts)
            runs, spare = buffers.runs[first:last], scratch.spare
            move_runs(
                runs, state, opened.label, opened.place, opened.starts, spare, scratch.cursors
            )
            phase = OPEN
        if phase == OPEN and output.nodes[state["node"]]["reason"] != NOT_A_LEAF:
            state["settled"] += opened.total[-1]
        if budget <= 0 or phase > MOVE:
            return phase
