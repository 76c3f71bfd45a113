"""Walks over a whole tree, given as each node's first child and count of children."""

from plaintree.arrays import Array, Floats
from plaintree.kernels.array_types import Float64s, Float64s2D, Int64s, Int64s2D
from plaintree.kernels.marks import kernel


@kernel
def level_order(first_child: Int64s, n_children: Int64s, stand_in: Int64s, order: Int64s) -> int:
    """List the nodes below node 0, level by level, each as its stand-in; return their count.

    All arrays are (nodes,).
    """
    order[0], count, turn = stand_in[0], 1, 0
    while turn < count:
        node = order[turn]
        for child in range(first_child[node], first_child[node] + n_children[node]):
            order[count] = stand_in[child]
            count += 1
        turn += 1
    return count


@kernel
def add_upward(parent: Int64s, values: Float64s2D) -> None:
    """Add each row of values, (nodes, width), to its ancestors. Parents precede children."""
    for node in range(len(parent) - 1, 0, -1):
        for index in range(values.shape[1]):
            values[parent[node], index] += values[node, index]


@kernel
def shrink_to_ancestors(
    parent: Int64s,
    weights: Float64s2D,
    strength: float,
    damping: float,
    priors: Float64s2D,
    out: Float64s2D,
) -> None:
    """Class shares, drawn toward the ancestors' in two ways. All but `parent` are (nodes, classes).

    A node counts as if it also held `strength` of weight shaped like its ancestors', of which the
    parent is half, the grandparent a quarter, and so on. And a split of n rows makes only
    n / (n + damping) of its change: hierarchical shrinkage (Agarwal and others, 2022).
    """
    for node in range(len(parent)):
        total, above = 0.0, max(parent[node], 0)
        for label in range(weights.shape[1]):
            total += weights[node, label]
        for label in range(weights.shape[1]):
            share = weights[node, label] / total if total > 0 else out[above, label]
            prior = priors[above, label] if node else share
            out[node, label] = share + (prior - share) * strength / (total + strength)
            priors[node, label] = (share + prior) / 2
    # From here on, `priors` holds each node's shares as they were before the damping.
    for node in range(len(parent)):
        total, above = 0.0, max(parent[node], 0)
        for label in range(weights.shape[1]):
            total += weights[above, label]
            priors[node, label] = out[node, label]
        for label in range(weights.shape[1] if node and damping else 0):
            change = priors[node, label] - priors[above, label]
            out[node, label] = out[above, label] + change * total / (total + damping)


@kernel
def merge_heaps(first: int, second: int, level: Floats, links: Array) -> int:
    """Merge two skew heaps, highest level on top. links: (nodes, 2), -1 for none."""
    top, last = -1, -1
    while first >= 0 or second >= 0:
        if first < 0 or (second >= 0 and level[second] > level[first]):
            first, second = second, first
        if last < 0:
            top = first
        else:
            links[last, 0] = first
        if second < 0:
            break
        last, first = first, links[first, 1]
        links[last, 1] = links[last, 0]
    return top


@kernel
def weakest_links(
    parent: Int64s,
    saving: Float64s,
    leaves: Float64s,
    heap: Int64s,
    links: Int64s2D,
    level: Float64s,
) -> None:
    """Fill level, (nodes,), with the price of a leaf at which each split stops paying.

    saving and leaves start as each split's own fall in risk and added leaves (0 at a leaf). A
    split takes in those below it that pay better than it does, since they cannot stay without it.
    heap: (nodes,) and links: (nodes, 2) start as -1.
    """
    for node in range(len(parent) - 1, -1, -1):
        if leaves[node] == 0:
            continue
        top = heap[node]
        while top >= 0 and level[top] * leaves[node] > saving[node]:
            saving[node] += saving[top]
            leaves[node] += leaves[top]
            top = merge_heaps(links[top, 0], links[top, 1], level, links)
        level[node], links[node, 0] = saving[node] / leaves[node], top
        if node:
            heap[parent[node]] = merge_heaps(heap[parent[node]], node, level, links)
    for node in range(1, len(parent)):
        level[node] = min(level[node], level[parent[node]])


@kernel
def paying_splits(parent: Int64s, saving: Float64s, tolerance: float, below: Float64s) -> None:
    """Fill below, (nodes,) of zeros, with what each split saves along with those that pay below."""
    for node in range(len(parent) - 1, -1, -1):
        below[node] += saving[node]
        if node and below[node] > tolerance:
            below[parent[node]] += below[node]
