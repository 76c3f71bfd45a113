"""Count rows into a tree that already has its splits.

A tally is (2 * classes + 2,): the rows of each class, the weight of each class and, for
regression, the weighted errors and squared errors about a mean that the caller gives.
"""

import numpy as np

from plaintree.arrays import Floats
from plaintree.kernels.array_types import Bools, Float64s, Float64s2D, Int32s, Int64s, UInt16s
from plaintree.kernels.criteria import node_score
from plaintree.kernels.layout import CodedTable, OpenNode, RowBuffers
from plaintree.kernels.marks import kernel
from plaintree.kernels.partition import assign_branches
from plaintree.kernels.route import BLEND, PASS, Routes, apply_test, choose_branch

ERRORS, SQUARES = -2, -1  # Indices into a tally.


@kernel
def add_row(tally: Floats, label: int, fraction: float, weight: float, error: float) -> None:
    tally[label] += fraction
    tally[len(tally) // 2 - 1 + label] += weight
    tally[ERRORS] += weight * error
    tally[SQUARES] += weight * error * error


@kernel
def walk_rows(
    routes: Routes,
    values: Float64s2D,
    labels: Int64s,
    fractions: Float64s,
    weights: Float64s,
    votes: Float64s,
    targets: Float64s,
    means: Float64s,
    nodes: Int64s,
    blended: Bools,
    passed: Float64s2D,
    agreed: Float64s,
) -> None:
    """Move each row on from its entry in `nodes`, until it ends or is to be blended.

    values: (slots, rows). means: (nodes,). passed: (nodes, tally), the rows that came to a node
    though its parent's split could not place them. agreed: (tests,), the votes that each test
    sends the way of its node's split; empty to skip that work.
    """
    for index in range(len(nodes)):
        row, node = values[:, index], nodes[index]
        blended[index] = False
        while routes.n_tests[node]:
            first = routes.first_test[node]
            branch = apply_test(routes, first, row[routes.slot[first]])
            if branch == PASS:
                branch = choose_branch(routes, node, row)
                if branch >= 0:
                    child = routes.first_child[node] + branch
                    error = targets[index] - means[child]
                    add_row(passed[child], labels[index], fractions[index], weights[index], error)
            elif branch >= 0 and len(agreed):
                for test in range(first, first + routes.n_tests[node]):
                    same = apply_test(routes, test, row[routes.slot[test]]) == branch
                    agreed[test] += votes[index] * same
            if branch < 0:
                blended[index] = branch == BLEND
                break
            node = routes.first_child[node] + branch
        nodes[index] = node


@kernel
def tally_found(
    data: CodedTable,
    buffers: RowBuffers,
    opened: OpenNode,
    index: int,
    lookup: Int32s,
    branch: UInt16s,
    tallies: Float64s2D,
) -> None:
    """Count the open node's rows by the branch of one column's best split. Squares are left out.

    branch: (positions,), working space. tallies: (branches + 1, tally); the last is for the rows
    that the split cannot place.
    """
    size, n_coded, n_classes = len(branch), len(data.first_cell), tallies.shape[1] // 2 - 1
    run = buffers.runs[index - n_coded][:size] if index >= n_coded else opened.starts[:0]
    assign_branches(
        opened.found[index],
        data.columns[index],
        data.codes,
        buffers.rows[:size],
        run,
        opened.listed,
        data.level_branch,
        len(tallies) - 1,
        False,
        lookup,
        branch,
    )
    label, fractions = opened.label, buffers.fractions
    if opened.state[0]["unweighted"]:
        for position in range(size):
            tallies[branch[position], label[position]] += 1.0
        for each in range(len(tallies)):
            for cell in range(n_classes):
                tallies[each, n_classes + cell] = tallies[each, cell]
        return
    for position in range(size):
        tally, own = tallies[branch[position]], np.int64(label[position])
        tally[own] += fractions[position] if len(fractions) else 1.0
        tally[n_classes + own] += opened.weight[position]
        if len(data.targets):
            tally[ERRORS] += opened.amount[position]


@kernel
def score_nodes(sums: Float64s2D, criterion: int, scores: Float64s) -> None:
    """sums: (nodes, classes + 2), as `layout` defines them."""
    for node in range(len(scores)):
        scores[node] = node_score(sums[node], criterion, scores[:0])
