"""Which nodes a picture shows."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from plaintree.arrays import Ints
from plaintree.explain.importances import split_falls
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model

LEAVES_SHOWN_WHOLE = 32
_LEAVES_WHEN_FOLDED = 24
_DEPTH_WHEN_FOLDED = 6
_FEWEST_BRANCHES, _MOST_BRANCHES = 2, 40  # Drawn beside a bundle of the others.


class Folding(NamedTuple):
    """`children` has the nodes on show, in reading order, each with its children that are.

    A key of `bundles` is drawn as one stack that stands for all the siblings listed with it.
    """

    children: dict[int, Sequence[int]]
    bundles: dict[int, Sequence[int]]


def readable_depth(model: Model) -> int | None:
    """The depth below which a page first folds a big tree; None if it can be read whole."""
    if model.n_leaves <= LEAVES_SHOWN_WHOLE:
        return None
    n_shown = 1
    for depth, nodes in enumerate(model.nodes_by_depth[:_DEPTH_WHEN_FOLDED]):
        n_shown += int(np.maximum(model.nodes["n_children"][nodes] - 1, 0).sum())
        if n_shown > _LEAVES_WHEN_FOLDED:
            return max(depth, 1)
    return _DEPTH_WHEN_FOLDED


def fold_at(model: Model, max_depth: int | None, path: Collection[int] = ()) -> Folding:
    """Fold what lies deeper than `max_depth`, but for the nodes on `path`."""
    opened = {int(model.parent[node]) for node in path}
    shown: dict[int, Sequence[int]] = {}
    waiting = [0]
    while waiting:
        node = waiting.pop()
        is_open = max_depth is None or model.depths[node] < max_depth or node in opened
        shown[node] = model.children(node) if is_open else range(0)
        waiting.extend(reversed(shown[node]))
    return Folding(shown, {})


def unfold_while(
    model: Model, fits: Callable[[Folding], bool], path: Collection[int] = ()
) -> Folding:
    """Open each question that still fits, first those below which the impurity falls most.

    A question with too many branches shows its largest. The root and `path` are always shown.
    """
    gains_below = subtree_sums(model, split_falls(model))
    sizes = model.rows.sum(axis=1)
    if model.leads_with_risk:
        sizes = model.rows[:, model.positive_class] + sizes / (sizes[0] + 1)

    def ranked(node: int) -> list[int]:
        return sorted(model.children(node), key=lambda child: (child not in path, -sizes[child]))

    def choices(node: int) -> list[int]:
        """How many branches it might show, most first. A bundle holds at least two."""
        n_branches = len(model.children(node))
        fewer = range(min(n_branches - 2, _MOST_BRANCHES), _FEWEST_BRANCHES - 1, -1)
        return [n_branches, *fewer] if n_branches <= _MOST_BRANCHES else list(fewer)

    required = {0, *(int(model.parent[node]) for node in path if node)}
    opened = {node: ranked(node)[: choices(node)[-1]] for node in required}
    waiting = [(0.0, 0)]
    while waiting:
        _, node = heapq.heappop(waiting)
        branches, counts = ranked(node), choices(node)

        def fits_with(count: int, node: int = node, branches: list[int] = branches) -> bool:
            return fits(_showing(model, opened | {node: branches[:count]}))

        first = 0 if fits_with(counts[0]) else bisect_left(counts, True, 1, key=fits_with)
        if first < len(counts):
            opened[node] = branches[: counts[first]]
        for child in filter(model.children, opened.get(node, ())):
            heapq.heappush(waiting, (-gains_below[child], child))
    return _showing(model, opened)


def shown_gain(model: Model, folding: Folding) -> float:
    """The fall in impurity that the open questions bring about, less a share for their bundles."""
    falls, total = split_falls(model), 0.0
    for node, children in folding.children.items():
        if children:
            drawn = [child for child in children if child not in folding.bundles]
            total += falls[node] * model.rows[drawn].sum() / (model.rows[node].sum() or 1)
    return total


def _showing(model: Model, opened: Mapping[int, Collection[int]]) -> Folding:
    """For each open question, the branches that are drawn. Its others make a bundle."""
    folding, waiting = Folding({}, {}), [0]
    while waiting:
        node = waiting.pop()
        children = sorted(opened.get(node, ()))
        if children and (others := sorted(set(model.children(node)) - set(children))):
            children.append(others[0])
            folding.bundles[others[0]] = others
        folding.children[node] = children
        waiting.extend(reversed(children))
    return folding


def leaves_below(model: Model) -> Ints:
    counts: Ints = (model.nodes["n_children"] == 0).astype(np.int64)
    for nodes in reversed(model.nodes_by_depth[1:]):
        np.add.at(counts, model.parent[nodes], counts[nodes].copy())
    return counts
