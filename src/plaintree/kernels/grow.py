"""The one grower: take a waiting node through its phases, until none is waiting.

A whole subtree grows inside one call. Near the root the caller steps through the phases instead,
and runs the three that pass over the columns on several threads.
"""

from typing import Any

from plaintree.arrays import Array
from plaintree.kernels.columns import part_of, search_columns
from plaintree.kernels.jit import kernel, large
from plaintree.kernels.layout import (
    FREE,
    LITTLE_GAIN,
    MULTIWAY,
    N_RIVALS,
    NO_SCORE,
    NO_SPLIT,
    NOT_A_LEAF,
    SHARE,
    UNASKED,
    UNPLACED,
    WEIGHT,
    Arena,
    Data,
    Rules,
    Scratch,
    Sprout,
    Visit,
)
from plaintree.kernels.partition import assign_branches, move_runs, place_rows, weigh_branches
from plaintree.kernels.search import LOOKUP, choose_column, least_rival
from plaintree.kernels.visit import weigh_node

OPEN, SEARCH, CHOOSE, MIMIC, ROUTE, PLACE, MOVE = range(7)
# Phases that need the caller. It goes on with OPEN, PLACE and CHOOSE after the first three.
SPROUT_FULL, ARENA_FULL, STUCK, DONE = range(7, 11)

AGREEMENT_TOLERANCE = 1e-10  # From rpart.


@kernel
def has_room(state: Any, sprout: Sprout, branches: int, tests: int, levels: int) -> Any:
    return (
        state["n_nodes"] + branches <= len(sprout.nodes)
        and state["n_waiting"] + branches <= len(sprout.waiting)
        and state["n_splits"] + tests + N_RIVALS <= len(sprout.splits)
        and state["n_levels"] + tests * levels <= len(sprout.levels)
    )


@kernel
def open_node(rules: Rules, data: Data, arena: Arena, visit: Visit, sprout: Sprout) -> int:
    state = visit.state[0]
    state["n_waiting"] -= 1
    waiting = sprout.waiting[state["n_waiting"]]
    state["node"], state["start"] = waiting["node"], waiting["start"]
    state["size"], state["depth"] = waiting["size"], waiting["depth"]
    state["forced"] = UNASKED
    node, start, end = sprout.nodes[state["node"]], state["start"], state["start"] + state["size"]
    node["reason"] = weigh_node(
        rules,
        state,
        node,
        arena.rows[start:end],
        arena.fractions[start:end],
        data.labels,
        data.targets,
        data.weights,
        visit.label,
        visit.weight,
        visit.amount,
        sprout.counts[state["node"]],
        visit.total,
    )
    return SEARCH if node["reason"] == NOT_A_LEAF else OPEN


@kernel
def best_gain(found: Array, column_order: Array, floor: float, tolerance: float) -> int:
    """The first column with the highest gain above `floor`, or -1."""
    best = -1
    for turn in range(len(found)):
        if found[column_order[turn]]["gain"] > floor + tolerance:
            best = column_order[turn]
            floor = found[best]["gain"]
    return best


@kernel
def keep_split(
    split: Any, listed: Array, state: Any, splits: Array, levels: Array, with_levels: bool
) -> Any:
    """Move a found split to the sprout, and return the copy."""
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
    index: int, data: Data, arena: Arena, visit: Visit, lookup: Array, sprout: Sprout, first: bool
) -> None:
    """Keep a column's split as the node's next test, and place the rows that it can."""
    state, column, n_coded = visit.state[0], data.columns[index], len(data.first_cell)
    start, end, n_branches = state["start"], state["start"] + state["size"], state["n_branches"]
    listed = visit.listed[column["first_level"] :]
    split = keep_split(visit.found[index], listed, state, sprout.splits, sprout.levels, True)
    sprout.nodes[state["node"]]["n_tests"] += 1
    if first or visit.starts[n_branches] > 0:
        run = arena.runs[index - n_coded][start:end] if index >= n_coded else visit.starts[:0]
        assign_branches(
            split,
            column,
            data.codes,
            arena.rows[start:end],
            run,
            visit.listed,
            data.level_branch,
            n_branches,
            not first,
            lookup,
            visit.label,
        )


@kernel
def count_branches(visit: Visit) -> None:
    state = visit.state[0]
    size, labels = state["size"], state["n_branches"] + 1
    weight = visit.weight[: 0 if state["plain"] else size]
    weigh_branches(visit.label[:size], weight, visit.shares[:labels], visit.starts[:labels])


@kernel
def is_stuck(rules: Rules, state: Any, found: Array, winner: int) -> Any:
    if state["forced"] != UNASKED or state["size"] < rules.pair_rows:
        return False
    weak = winner < 0 or found[winner]["gain"] < rules.pair_bits * state["bit"]
    return weak and state["depth"] + 2 <= rules.max_depth


@kernel
def choose_split(
    rules: Rules, data: Data, arena: Arena, visit: Visit, lookup: Array, sprout: Sprout
) -> int:
    state, found, order = visit.state[0], visit.found, data.column_order
    node, tolerance = sprout.nodes[state["node"]], state["tolerance"]
    winner = choose_column(rules, data.columns, order, found, visit.total[WEIGHT], tolerance)
    if is_stuck(rules, state, found, winner):
        return STUCK
    winner = state["forced"] if state["forced"] > FREE else winner
    if winner < 0:
        node["reason"] = NO_SPLIT if best_gain(found, order, NO_SCORE, 0.0) < 0 else LITTLE_GAIN
        return OPEN
    column = data.columns[winner]
    state["n_branches"] = column["n_branches"] if column["kind"] == MULTIWAY else 2
    node["first_split"] = state["n_splits"]
    floor = least_rival(rules, state, found[winner]["gain"])
    apply_split(winner, data, arena, visit, lookup, sprout, True)
    for _ in range(N_RIVALS):
        rival = best_gain(found, order, floor, tolerance)
        if rival < 0:
            break
        keep_split(found[rival], visit.listed, state, sprout.splits, sprout.levels, False)
        node["n_rivals"] += 1
    count_branches(visit)
    state["tolerance"] = AGREEMENT_TOLERANCE * visit.total[WEIGHT]
    for branch in range(state["n_branches"]):
        if visit.shares[branch] > visit.shares[node["heaviest"]] + state["tolerance"]:
            node["heaviest"] = branch
    if rules.surrogates == 0:
        return ROUTE
    for position in range(0 if state["plain"] else state["size"]):
        visit.amount[position] = (
            1.0 if visit.label[position] == UNPLACED else visit.weight[position]
        )
    return MIMIC


@kernel
def route_blanks(
    rules: Rules, data: Data, arena: Arena, visit: Visit, lookup: Array, sprout: Sprout
) -> None:
    """Place what the split could not: by surrogates, then with the majority, unless shared."""
    state = visit.state[0]
    node, unplaced = sprout.nodes[state["node"]], state["n_branches"]
    majority = visit.shares[node["heaviest"]]
    visit.found[sprout.splits[node["first_split"]]["column"]]["gain"] = NO_SCORE
    for _ in range(rules.surrogates):
        surrogate = best_gain(visit.found, data.column_order, majority, state["tolerance"])
        if surrogate < 0:
            break
        visit.found[surrogate]["gain"] /= visit.shares[0] + visit.shares[1]
        apply_split(surrogate, data, arena, visit, lookup, sprout, False)
    if rules.blanks != SHARE and visit.starts[unplaced] > 0:
        for position in range(state["size"]):
            if visit.label[position] == unplaced:
                visit.label[position] = node["heaviest"]
        count_branches(visit)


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
    arena: Arena, visit: Visit, spare: Array, cursors: Array, sprout: Sprout
) -> None:
    """The last child is opened first, so the open node is always the last in the arena."""
    state = visit.state[0]
    node, start, n_branches = sprout.nodes[state["node"]], state["start"], state["n_branches"]
    place_rows(
        visit.label[: state["size"]],
        visit.starts,
        visit.shares,
        state["n_shared"],
        arena.rows[start:],
        arena.fractions[start:],
        spare,
        visit.amount,
        cursors[: n_branches + 1],
        visit.place,
    )
    node["first_child"], node["n_children"] = state["n_nodes"], n_branches
    for branch in range(n_branches):
        waiting = sprout.waiting[state["n_waiting"] + branch]
        waiting["node"], waiting["depth"] = state["n_nodes"] + branch, state["depth"] + 1
        waiting["start"] = start + visit.starts[branch]
        waiting["size"] = visit.starts[branch + 1] - visit.starts[branch]
        sprout.nodes[waiting["node"]]["share"] = visit.shares[branch]
    state["n_nodes"] += n_branches
    state["n_waiting"] += n_branches


@large
def advance(
    rules: Rules,
    data: Data,
    arena: Arena,
    visit: Visit,
    scratch: Scratch,
    sprout: Sprout,
    phase: int,
    part: int,
    parts: int,
    budget: int,
) -> int:
    """Run phases, at least one, until `budget` rows have been opened; return the next phase."""
    state, lookup = visit.state[0], scratch.order[LOOKUP]
    while True:
        if phase == OPEN:
            if state["n_waiting"] == 0:
                return DONE
            if not has_room(state, sprout, len(visit.starts), 1 + rules.surrogates, len(lookup)):
                return SPROUT_FULL
            phase = open_node(rules, data, arena, visit, sprout)
            budget -= state["size"] + 1
        elif phase == SEARCH or phase == MIMIC:  # noqa: SIM109
            search_columns(rules, data, arena, visit, scratch, phase == MIMIC, part, parts)
            phase += 1
        elif phase == CHOOSE:
            phase = choose_split(rules, data, arena, visit, lookup, sprout)
        elif phase == ROUTE:
            route_blanks(rules, data, arena, visit, lookup, sprout)
            lay_out_children(state, visit.starts, visit.shares)
            phase = ARENA_FULL if state["room_needed"] > len(arena.rows) else PLACE
        elif phase == PLACE:
            place_children(arena, visit, scratch.spare_rows, scratch.cursors, sprout)
            phase = MOVE if len(arena.runs) and state["depth"] + 1 < rules.max_depth else OPEN
        else:
            first, last = part_of(len(arena.runs), part, parts)
            runs, spare = arena.runs[first:last], scratch.spare
            move_runs(runs, state, visit.label, visit.place, visit.starts, spare, scratch.cursors)
            phase = OPEN
        if phase == OPEN and sprout.nodes[state["node"]]["reason"] != NOT_A_LEAF:
            state["settled"] += visit.total[-1]
        if budget <= 0 or phase > MOVE:
            return phase
