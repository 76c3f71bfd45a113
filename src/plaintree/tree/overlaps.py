"""Find the leaves that two rows can reach if they differ in just one column."""

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.data.schema import BLANK, UNSEEN
from plaintree.kernels import entry
from plaintree.tree.edit import rebuild
from plaintree.tree.graft import nodes_from
from plaintree.tree.model import STOP, Model
from plaintree.tree.router import Router


def neighbouring_leaves(model: Model, siblings: Ints) -> Ints:
    """(pairs, 2): a leaf below each of two siblings, where the column that parts those siblings
    is all that need differ. siblings: (splits, 2). The tree sends each row one way.
    """
    is_leaf = model.nodes["n_children"] == 0
    leaves, place = np.flatnonzero(is_leaf), np.cumsum(is_leaf) - 1
    n_apart, apart, has_values = np.zeros((len(leaves), len(leaves)), np.int32), {}, {}
    for index in model.split_columns:
        reach = _reach(model, index)[leaves].astype(np.float32)
        apart[index], has_values[index] = reach @ reach.T == 0, reach[:, 2:].sum(axis=1) > 0
        n_apart += apart[index]
    pairs = [np.empty((0, 2), np.int64)]
    for sides in siblings.tolist():
        index = model.column_at(model.parent[sides[0]])
        below = (nodes_from(model, side) for side in sides)
        places = (place[nodes[is_leaf[nodes]]] for nodes in below)
        first, second = (own[has_values[index][own]] for own in places)
        block = np.ix_(first, second)
        rows, columns = np.nonzero(n_apart[block] == apart[index][block])
        pairs.append(np.stack([leaves[first[rows]], leaves[second[columns]]], axis=1))
    return np.concatenate(pairs)


def _reach(model: Model, index: int) -> Mask:
    """(nodes, probes): whether the splits on one column let each of `_probes` come to a node."""
    probes = _probes(model, index)
    reach = np.ones((model.n_nodes, len(probes)), np.bool_)
    for node in np.flatnonzero(model.nodes["n_children"]).tolist():
        children = model.children(node)
        reach[children] = reach[node]
        if model.column_at(node) == index:
            branches = _branches(model, node, probes)
            reach[children] &= (branches == np.arange(len(children))[:, None]) | (branches < 0)
    return reach


def _probes(model: Model, index: int) -> Floats:
    """A blank, a new value, then a value from each stretch that the tree tells apart."""
    column = model.schema.columns[index]
    if column.has_levels:
        return np.array([BLANK, UNSEEN, *range(len(column.levels))], np.float64)
    cuts = np.unique(model.splits["cut"][model.splits["column"] == index])
    sides = np.nextafter(cuts, -np.inf), cuts, np.nextafter(cuts, np.inf)
    return np.concatenate([[np.nan, np.nan], *sides])


def _branches(model: Model, node: int, values: Floats) -> Ints:
    """Each value's branch at a node; -1 where that depends on a surrogate's column."""
    n_children = np.zeros(len(model.children(node)) + 1, np.int64)
    n_children[0] = len(n_children) - 1
    stump = rebuild(model, np.array([node, *model.children(node)]), n_children)
    routes = Router(stump).routes
    if routes.n_tests[0] > 1:
        routes.n_tests[0], routes.fallback[0] = 1, STOP
    routes.slot[0], ends = 0, np.zeros(len(values), np.int64)
    entry.route_rows(routes, values.reshape(1, -1), ends, np.empty(len(values), np.bool_))
    return ends - 1
