"""Prune a tree to the least risk within a budget of leaves, by dynamic programming.

Two tables hold, at `starts[table, node] + j - 1`, the least risk with exactly j leaves: OWN for
the node's subtree, and ONWARD for that together with its later siblings' subtrees.
"""

import numpy as np

from plaintree.arrays import Ints
from plaintree.kernels.array_types import (
    Bools,
    Float64s,
    Int64s,
    Int64s2D,
)
from plaintree.kernels.marks import kernel

OWN, ONWARD = range(2)


@kernel
def span(starts: Ints, table: int, node: int) -> slice:
    return slice(starts[table, node], starts[table, node + 1])


@kernel
def has_later_sibling(parent: Ints, node: int) -> bool:
    return bool(node + 1 < len(parent) and parent[node + 1] == parent[node])


@kernel
def fill_risks(
    parent: Int64s, first_child: Int64s, risk: Float64s, starts: Int64s2D, risks: Float64s
) -> None:
    """parent, first_child, risk: (nodes,). starts: (2, nodes + 1). `risks` starts as inf."""
    for node in range(len(parent) - 1, -1, -1):
        own, onward = risks[span(starts, OWN, node)], risks[span(starts, ONWARD, node)]
        for index in range(1, len(own)):
            own[index] = risks[starts[ONWARD, first_child[node]] + index]
        own[0] = risk[node]
        if not has_later_sibling(parent, node):
            for index in range(len(own)):
                onward[index] = own[index]
            continue
        later = risks[span(starts, ONWARD, node + 1)]
        for mine in range(len(own)):
            for theirs in range(min(len(later), len(onward) - mine - 1)):
                total = own[mine] + later[theirs]
                onward[mine + theirs + 1] = min(onward[mine + theirs + 1], total)


@kernel
def spend_leaves(
    parent: Int64s,
    first_child: Int64s,
    starts: Int64s2D,
    risks: Float64s,
    budget: Int64s,
    split: Bools,
) -> None:
    """Hand down budget[0] leaves and mark the splits kept. The rest of `budget` starts as 0."""
    for node in range(len(parent)):
        spent = budget[node]
        if spent and has_later_sibling(parent, node):
            own, later = risks[span(starts, OWN, node)], risks[span(starts, ONWARD, node + 1)]
            least = np.inf
            for mine in range(max(budget[node] - len(later), 1), min(len(own) + 1, budget[node])):
                total = own[mine - 1] + later[budget[node] - mine - 1]
                if total < least:
                    least, spent = total, mine
            budget[node + 1] = budget[node] - spent
        if spent > 1:
            split[node], budget[first_child[node]] = True, spent
