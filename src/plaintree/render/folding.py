"""Which nodes a picture shows."""

from collections.abc import Collection

import numpy as np

from plaintree.arrays import Ints
from plaintree.tree.model import Model

LEAVES_SHOWN_WHOLE = 32
_LEAVES_WHEN_FOLDED = 24
_DEPTH_WHEN_FOLDED = 6


def readable_depth(model: Model) -> int | None:
    """The depth below which a big tree folds; None for a tree that can be read whole."""
    if model.n_leaves <= LEAVES_SHOWN_WHOLE:
        return None
    n_shown = 1
    for depth, nodes in enumerate(model.nodes_by_depth[:_DEPTH_WHEN_FOLDED]):
        n_shown += int(np.maximum(model.nodes["n_children"][nodes] - 1, 0).sum())
        if n_shown > _LEAVES_WHEN_FOLDED:
            return max(depth, 1)
    return _DEPTH_WHEN_FOLDED


def shown_children(
    model: Model, max_depth: int | None, opened: Collection[int] = ()
) -> dict[int, range]:
    """The nodes on show, in reading order, with their children. `opened` nodes never fold."""
    shown = {}
    waiting = [0]
    while waiting:
        node = waiting.pop()
        is_open = max_depth is None or model.depths[node] < max_depth or node in opened
        shown[node] = model.children(node) if is_open else range(0)
        waiting.extend(reversed(shown[node]))
    return shown


def leaves_below(model: Model) -> Ints:
    counts: Ints = (model.nodes["n_children"] == 0).astype(np.int64)
    for nodes in reversed(model.nodes_by_depth[1:]):
        np.add.at(counts, model.parent[nodes], counts[nodes].copy())
    return counts
