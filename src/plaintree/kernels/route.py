"""The one routing rule.

A node tries its tests in order: the split itself, then its surrogates. Each test gives a branch,
PASS (ask the next test) or STOP (this node answers). When all pass, the node's fallback gives a
branch, STOP or BLEND (go down every branch by its share, and add up the answers).
"""

from typing import Any, NamedTuple

from plaintree.arrays import Floats, Ints
from plaintree.kernels.array_types import (
    Bools,
    Float64s,
    Float64s2D,
    Int64s,
)
from plaintree.kernels.marks import kernel

PASS = -1
STOP = -2
BLEND = -3

_BLANK_CODE = -1


class Routes(NamedTuple):
    """A tree as flat arrays. The same fields as lists serve one row at a time, uncompiled."""

    first_child: Int64s  # (nodes,)
    n_children: Int64s  # (nodes,)
    first_test: Int64s  # (nodes,)
    n_tests: Int64s  # (nodes,)
    fallback: Int64s  # (nodes,)
    share: Float64s  # (nodes,) of a blended row that reaches the parent
    slot: Int64s  # (tests,) where the column's value is among a row's values
    coded: Bools  # (tests,) whether that value is a level's code
    cut: Float64s  # (tests,) the highest value that counts as low; NaN for a test of levels
    low: Int64s  # (tests,) the branch of low values
    blank: Int64s  # (tests,)
    unseen: Int64s  # (tests,)
    rest: Int64s  # (tests,) for a level that is not listed
    first_level: Int64s  # (tests,)
    n_levels: Int64s  # (tests,)
    level: Int64s  # (listed levels,) rising within a test
    level_branch: Int64s  # (listed levels,)


@kernel
def branch_of_level(routes: Routes, test: int, code: int) -> Any:
    first = routes.first_level[test]
    end = first + routes.n_levels[test]
    if first + code < end and routes.level[first + code] == code:
        return routes.level_branch[first + code]
    low, high = first, end
    while low < high:
        middle = (low + high) >> 1
        if routes.level[middle] < code:
            low = middle + 1
        else:
            high = middle
    if low < end and routes.level[low] == code:
        return routes.level_branch[low]
    return routes.rest[test]


@kernel
def apply_test(routes: Routes, test: int, value: float) -> Any:
    """What one test says of one encoded value: a branch, PASS or STOP."""
    if value != value:
        return routes.blank[test]
    if routes.coded[test] and value < 0:
        return routes.blank[test] if value == _BLANK_CODE else routes.unseen[test]
    cut = routes.cut[test]
    if cut == cut:
        return routes.low[test] ^ (value > cut)
    return branch_of_level(routes, test, int(value))


@kernel
def choose_branch(routes: Routes, node: int, row: Any) -> Any:
    """Where a row, of shape (slots,), goes from a node: a branch, STOP or BLEND."""
    first = routes.first_test[node]
    for test in range(first, first + routes.n_tests[node]):
        branch = apply_test(routes, test, row[routes.slot[test]])
        if branch != PASS:
            return branch
    return routes.fallback[node]


@kernel
def descend(routes: Routes, node: int, row: Any) -> tuple[int, bool]:
    """The node where a row's single path ends, and whether the row is blended from there."""
    while True:
        branch = choose_branch(routes, node, row)
        if branch < 0:
            return node, branch == BLEND
        node = routes.first_child[node] + branch


@kernel
def route_rows(routes: Routes, values: Float64s2D, ends: Int64s, blended: Bools) -> None:
    """Route a block. values: (slots, at least rows). ends: (rows,), moved on. blended: (rows,)."""
    for row in range(len(ends)):
        blended[row] = False
        if routes.n_tests[ends[row]]:
            ends[row], blended[row] = descend(routes, ends[row], values[:, row])


@kernel
def blend_row(routes: Routes, node: int, row: Any, nodes: Ints, parts: Floats) -> int:
    """List the nodes that answer for a row and the part that each has; return their count.

    nodes, parts: (tree's nodes,). Answers fill them from the front, waiting nodes from the back.
    """
    n_answers, waiting = 0, len(nodes) - 1
    nodes[waiting], parts[waiting] = node, 1.0
    while waiting < len(nodes):
        part = parts[waiting]
        end, blended = descend(routes, nodes[waiting], row)
        waiting += 1
        if not blended:
            nodes[n_answers], parts[n_answers] = end, part
            n_answers += 1
            continue
        first = routes.first_child[end]
        for child in range(first + routes.n_children[end] - 1, first - 1, -1):
            if routes.share[child] > 0:
                waiting -= 1
                nodes[waiting], parts[waiting] = child, part * routes.share[child]
    return n_answers


@kernel
def blend_rows(
    routes: Routes,
    values: Float64s2D,
    rows: Int64s,
    answers: Float64s2D,
    nodes: Int64s,
    parts: Float64s,
    out: Float64s2D,
) -> None:
    """Add up the answers, (nodes, outputs), of the listed rows of a block into `out`."""
    for index in range(len(rows)):
        for found in range(blend_row(routes, 0, values[:, rows[index]], nodes, parts)):
            for output in range(answers.shape[1]):
                out[index, output] += parts[found] * answers[nodes[found], output]


@kernel
def spread_rows(
    routes: Routes,
    values: Float64s2D,
    labels: Int64s,
    weights: Float64s,
    nodes: Int64s,
    parts: Float64s,
    out: Float64s2D,
) -> None:
    """Add each row's weight, in parts, to the nodes that answer for it. out: (nodes, classes)."""
    for row in range(len(labels)):
        for found in range(blend_row(routes, 0, values[:, row], nodes, parts)):
            out[nodes[found], labels[row]] += parts[found] * weights[row]
