"""C4.5's pessimistic pruning, with subtree raising.

Training rows are routed again, because a raised subtree receives rows that it never saw.
"""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.kernels.array_types import (
    Bools,
    Float64s,
    Float64s2D,
    Int32s,
    Int64s,
    Int64s2D,
    UInt16s,
    UInt32s,
)
from plaintree.kernels.criteria import clear, set_sums
from plaintree.kernels.layout import ahead
from plaintree.kernels.marks import kernel, prefetch
from plaintree.kernels.route import Routes, choose_branch

LEAST_SLACK = 0.2  # Twice the margin below.
KEPT, MADE_LEAF, RAISED = range(3)
START, END, TOP, NEXT = range(4)  # Columns of PruneStats.spans.
_MARGIN = 0.1  # From J48: the simpler tree wins unless it is this many errors worse.
_NO_WEIGHT = 1e-6  # From J48.


class Training(NamedTuple):
    values: Float64s2D  # (slots, rows)
    labels: UInt16s  # (rows,)
    weights: Float64s  # (rows,), or empty
    costs: Float64s2D  # (classes + 1, classes), the last row a mean over errors; or empty
    complete: bool  # No blanks or costs: more rows can only add to a subtree's estimate.
    confidence: float
    deviate: float  # The normal quantile at 1 - confidence.
    keeps_root: bool


class PruneStats(NamedTuple):
    """What is known of each node. Threads that prune different subtrees share it."""

    counts: Float64s2D  # (nodes, 2 * classes): rows, then weights
    estimate: Float64s  # (nodes,) of the errors below the node, once it is pruned
    spans: Int64s2D  # (nodes, 4): its rows in a stack, the stack's top, the next child to visit
    trial_share: Float64s  # (nodes,)
    done: Bools  # (nodes,): pruned already, by another thread
    slack: float  # A raised subtree this much worse than the present one need not be exact.
    events: Float64s2D  # (nodes, 4): the action, and the estimates as leaf, subtree and raised


class RowStack(NamedTuple):
    """One thread's rows. A node's children lie above it."""

    rows: UInt32s  # (room,)
    fractions: Float64s  # (room,)
    branches: Int32s  # (table rows,)
    path: Int64s  # (nodes,)
    trial: Int64s  # (nodes,)
    counts: Float64s  # (2 * classes,)


@kernel
def extra_errors(weight: float, errors: float, confidence: float, deviate: float) -> Any:
    """How far the upper confidence limit of a leaf's errors lies above those observed."""
    at_least_one = max(errors, 1.0)
    if at_least_one + 0.5 >= weight:
        extra = max(weight - at_least_one, 0.0)
    else:
        rate, square = (at_least_one + 0.5) / weight, deviate * deviate
        root = sqrt(rate * (1 - rate) / weight + square / (4 * weight * weight))
        limit = (rate + square / (2 * weight) + deviate * root) / (1 + square / weight)
        extra = limit * weight - at_least_one
    if errors >= 1:
        return extra
    flawless = weight * (1 - confidence ** (1 / weight))
    return flawless + errors * (extra - flawless)


@kernel
def leaf_estimate(training: Training, counts: Floats) -> Any:
    n_classes, costs = len(counts) // 2, training.costs
    weights, total, label, least = counts[n_classes:], 0.0, 0, 0.0
    for each in range(n_classes):
        total += weights[each]
    if total < _NO_WEIGHT:
        return 0.0
    for each in range(n_classes):
        cost = 0.0 if len(costs) else total - weights[each]
        for actual in range(n_classes if len(costs) else 0):
            cost += weights[actual] * costs[actual, each]
        if each == 0 or cost < least:
            label, least = each, cost
    errors = max(total - weights[label], 0.0)
    extra = extra_errors(total, errors, training.confidence, training.deviate)
    return least + extra * (costs[n_classes, label] if len(costs) else 1.0)


@kernel
def add_rows(
    labels: Array, weights: Floats, rows: Array, fractions: Floats, counts: Floats
) -> None:
    for index in range(len(rows)):
        prefetch(labels, ahead(rows, index))
        label, fraction = np.int64(labels[rows[index]]), fractions[index]
        counts[label] += fraction
        counts[len(counts) // 2 + label] += fraction * weight_of(weights, rows[index])


@kernel
def weight_of(weights: Floats, row: int) -> Any:
    return weights[row] if len(weights) else 1.0


@kernel
def find_branches(routes: Routes, values: Floats, node: int, rows: Array, branches: Array) -> None:
    """Fill branches, (rows,), with each row's branch; a negative one if it is shared."""
    test = routes.first_test[node]
    column, cut, coded = values[routes.slot[test]], routes.cut[test], routes.coded[test]
    first, low = routes.first_level[test], routes.low[test]
    listed = routes.level[first : first + routes.n_levels[test]]
    # The common answers are read off here; the routing rule gives the rest.
    direct = routes.level_branch[first:][
        : len(listed) if len(listed) and listed[-1] < len(listed) else 0
    ]
    for index in range(len(rows)):
        prefetch(column, ahead(rows, index))
        value = column[rows[index]]
        if coded and 0 <= value < len(direct):
            branches[index] = direct[np.uint32(value)]
        elif not coded and value == value:
            branches[index] = low ^ (value > cut)
        else:
            branches[index] = choose_branch(routes, node, values[:, rows[index]])


@kernel
def deal_rows(
    routes: Routes, training: Training, stack: RowStack, spans: Ints, node: int, share: Floats
) -> bool:
    """Lay a node's rows out for its children, and set their shares. False if room runs out."""
    first, count = routes.first_child[node], routes.n_children[node]
    start, end, top = spans[node, START], spans[node, END], spans[node, TOP]
    rows, fractions, known, n_shared = stack.rows[start:end], stack.fractions[start:end], 0.0, 0
    shares, own, branches = (
        share[first : first + count],
        spans[first : first + count],
        stack.branches,
    )
    whole = training.complete and len(training.weights) == 0
    find_branches(routes, training.values, node, rows, branches)
    for child in range(count):
        shares[child], own[child, END] = 0.0, 0
    for index in range(len(rows)):
        if branches[index] < 0:
            n_shared += 1
            continue
        own[np.uint32(branches[index]), END] += 1
        if not whole:
            shares[branches[index]] += fractions[index] * weight_of(training.weights, rows[index])
    for child in range(count):
        shares[child] = own[child, END] if whole else shares[child]
        known += shares[child]
    for child in range(count):
        shares[child] = shares[child] / known if known > 0 else 1 / count
        size = own[child, END] + (n_shared if shares[child] > 0 else 0)
        own[child, START] = own[child, END] = top
        top += size
        own[child, TOP] = top
    if top > len(stack.rows):
        return False
    for index in range(len(rows)):
        if branches[index] >= 0:
            put_row(
                stack.rows,
                stack.fractions,
                own[np.uint32(branches[index])],
                rows[index],
                fractions[index],
            )
            continue
        for child in range(count):
            if shares[child] > 0:
                put_row(
                    stack.rows,
                    stack.fractions,
                    own[child],
                    rows[index],
                    fractions[index] * shares[child],
                )
    return True


@kernel
def put_row(rows: Array, fractions: Floats, span: Ints, row: int, fraction: float) -> None:
    place = span[END]
    span[END], rows[np.uint64(place)], fractions[np.uint64(place)] = place + 1, row, fraction


@kernel
def drop_own_rows(rows: Array, spans: Ints, first: int, last: int, child: int) -> None:
    """Give a child, in place of its own rows, those just dealt to its siblings."""
    start, end = spans[child, START], spans[child, END]
    for index in range(spans[last, END] - end):
        rows[start + index] = rows[end + index]
    spans[child, START] = spans[first, START]
    spans[child, END] = spans[child, TOP] = spans[last, END] - (end - start)


@kernel
def estimate_raised(
    routes: Routes,
    training: Training,
    stats: PruneStats,
    stack: RowStack,
    node: int,
    child: int,
    enough: float,
) -> float:
    """The estimate for a child's subtree given all of the node's rows; -1 if room runs out.

    Without blanks, only its siblings' rows are routed, and added to the counts that it has.
    The estimate only rises, so the search ends when it passes `enough`.
    """
    spans, adding, first = stats.spans, training.complete, routes.first_child[node]
    estimate, n_waiting = stats.estimate[child] * adding, 1
    stack.trial[0] = node if adding else child
    for field in range(NEXT):
        spans[child, field] = spans[node, field]
    while n_waiting and estimate <= enough:
        n_waiting -= 1
        each = stack.trial[n_waiting]
        start, end = spans[each, START], spans[each, END]
        if start == end:
            continue
        if routes.n_children[each] == 0:
            set_sums(stack.counts, stats.counts[each], 1.0 if adding else 0.0)
            rows, fractions = stack.rows[start:end], stack.fractions[start:end]
            add_rows(training.labels, training.weights, rows, fractions, stack.counts)
            estimate += leaf_estimate(training, stack.counts) - stats.estimate[each] * adding
        elif not deal_rows(routes, training, stack, spans, each, stats.trial_share):
            return -1.0
        if each == node:
            drop_own_rows(stack.rows, spans, first, first + routes.n_children[node] - 1, child)
        for branch in range(1 if each == node else routes.n_children[each]):
            stack.trial[n_waiting] = child if each == node else routes.first_child[each] + branch
            n_waiting += 1
    return float(estimate)


@kernel
def heaviest_child(routes: Routes, counts: Floats, node: int) -> int:
    """The last among ties, as in J48."""
    heaviest, most = 0, 0.0
    for child in range(
        routes.first_child[node], routes.first_child[node] + routes.n_children[node]
    ):
        weight = 0.0
        for index in range(counts.shape[1] // 2, counts.shape[1]):
            weight += counts[child, index]
        if weight >= most - _NO_WEIGHT:
            heaviest, most = child, weight
    return heaviest


@kernel
def judge(routes: Routes, training: Training, stats: PruneStats, stack: RowStack, node: int) -> int:
    """Keep a node whose children are pruned, make it a leaf or raise one; -1 if room runs out."""
    as_leaf, as_tree = leaf_estimate(training, stats.counts[node]), 0.0
    for branch in range(routes.n_children[node]):
        as_tree += stats.estimate[routes.first_child[node] + branch]
    if node == 0 and training.keeps_root:
        stats.estimate[node] = as_tree
        return KEPT
    child, raised = heaviest_child(routes, stats.counts, node), as_leaf
    if routes.n_children[child]:
        raised = estimate_raised(routes, training, stats, stack, node, child, as_tree + stats.slack)
        if raised < 0:
            return -1
    action = RAISED if raised <= as_tree + _MARGIN + _NO_WEIGHT else KEPT
    if as_leaf <= min(as_tree, raised) + _MARGIN + _NO_WEIGHT:
        action, routes.n_children[node] = MADE_LEAF, 0
    elif action == RAISED:
        routes.first_child[node] = routes.first_child[child]
        routes.n_children[node], routes.fallback[node] = (
            routes.n_children[child],
            routes.fallback[child],
        )
        routes.first_test[node], routes.n_tests[node] = (
            routes.first_test[child],
            routes.n_tests[child],
        )
    stats.estimate[node] = as_tree if action == KEPT else as_leaf
    event = stats.events[node]
    if action != KEPT or event[0] <= KEPT:
        event[0], event[1], event[2], event[3] = action, as_leaf, as_tree, raised
    return action


@kernel
def enter(
    routes: Routes, training: Training, stats: PruneStats, stack: RowStack, node: int
) -> bool:
    """Count a node's rows; estimate a leaf, or deal the rows on. False if room runs out."""
    start, end, counts = stats.spans[node, START], stats.spans[node, END], stats.counts[node]
    clear(counts)
    add_rows(
        training.labels, training.weights, stack.rows[start:end], stack.fractions[start:end], counts
    )
    if routes.n_children[node]:
        return deal_rows(routes, training, stack, stats.spans, node, routes.share)
    stats.estimate[node] = leaf_estimate(training, counts)
    return True


@kernel
def prune_subtree(
    routes: Routes,
    training: Training,
    stats: PruneStats,
    stack: RowStack,
    top: int,
    only_deal: bool,
    stop: Bools,
) -> bool:
    """Prune below `top`, whose span is set, by rewriting `routes`; or `only_deal` its rows.

    False if room runs out.
    """
    spans, depth = stats.spans, 0
    stack.path[0], spans[top, NEXT] = top, -1
    while depth >= 0 and not stop[0]:
        node = stack.path[depth]
        n_children = routes.n_children[node]
        if spans[node, NEXT] < 0:
            if not enter(routes, training, stats, stack, node):
                return False
            spans[node, NEXT] = 0
            depth -= n_children == 0
        elif only_deal:
            break
        elif spans[node, NEXT] < n_children:
            # The last child lies on top of the stack, so it goes first.
            spans[node, NEXT] += 1
            child = routes.first_child[node] + n_children - spans[node, NEXT]
            if not stats.done[child]:
                depth += 1
                stack.path[depth], spans[child, NEXT] = child, -1
            stats.done[child] = False
        else:
            action = judge(routes, training, stats, stack, node)
            if action < 0:
                return False
            spans[node, NEXT] = -1
            depth -= action != RAISED
    return True
