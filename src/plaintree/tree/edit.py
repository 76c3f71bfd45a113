"""Sums over a model's nodes, and new models cut from an old one."""

from dataclasses import replace

import numpy as np

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.kernels import entry
from plaintree.tree.model import STOP, Model

_ROUNDING = 1e-14


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Each `range(start, start + count)`, one after another."""
    ends = np.cumsum(counts, dtype=np.int64)
    joined: Ints = np.repeat(starts - (ends - counts), counts)
    return joined + np.arange(len(joined))


def node_values(parent: Ints, weights: Floats) -> Floats:
    """Each node's class shares. An empty node takes its parent's."""
    totals = weights.sum(axis=1)
    source = _nearest_filled(parent, totals)
    values: Floats = weights.take(source, axis=0) / totals.take(source)[:, None]
    return values


def _nearest_filled(parent: Ints, weight: Floats) -> Ints:
    """Each node itself or, if it is empty, the nearest above it that is not."""
    source = np.where(weight > 0, np.arange(len(weight)), np.maximum(parent, 0))
    while ((higher := source[source]) != source).any():
        source = higher
    return source


def subtree_sums(model: Model, values: Array) -> Floats:
    """For (nodes,) or (nodes, width): each node's values plus those of all below it."""
    sums = np.array(values, np.float64, order="C")
    entry.add_upward(model.parent, sums.reshape(model.n_nodes, -1))
    return sums


def child_sums(model: Model, values: Floats) -> Floats:
    return np.bincount(model.parent[1:], values[1:], model.n_nodes).astype(np.float64)


def cut_back(model: Model, split: Mask) -> tuple[Model, Ints]:
    """Keep only the marked splits. Also return the old number of each new node."""
    n_children = model.nodes["n_children"] * split
    order = breadth_first(model.first_child, n_children)
    return rebuild(model, order, n_children[order]), order


def rebuild(model: Model, order: Ints, n_children: Ints, splitters: Ints | None = None) -> Model:
    """The listed nodes as a tree, each with the split of its `splitters` entry, or its own."""
    splitters = order if splitters is None else splitters
    nodes, leaf = model.nodes.take(splitters), n_children == 0
    nodes["n_children"] = n_children
    if splitters is not order:
        nodes["share"] = model.nodes["share"][order]
    blank = {
        "n_tests": 0,
        "fallback": STOP,
        "gain": 0,
        "competitor_column": -1,
        "competitor_gain": 0,
    }
    for name, value in (blank | {"competitor_cut": np.nan}).items():
        nodes[name][leaf] = value
    return replace(
        model,
        nodes=nodes,
        tests=model.tests.take(ranges(model.first_test[splitters], nodes["n_tests"])),
        rows=model.rows.take(order, axis=0),
        weights=model.weights.take(order, axis=0),
        values=model.values.take(order, axis=0),
    )


def recounted(model: Model, counts: Floats, moments: Floats) -> Model:
    """The same splits, with the figures of other rows. An empty node answers as its parent.

    For the rows that end at each node, counts: (nodes, 2 * classes), rows and then weights;
    moments: (nodes, 2) for regression, the weighted errors and squared errors about its old mean.
    """
    rows, weights = (subtree_sums(model, half) for half in np.hsplit(counts, 2))
    nodes, weight = model.nodes.copy(), weights.sum(axis=1)
    above = weight[model.parent[1:]]
    np.divide(weight[1:], above, out=nodes["share"][1:], where=above > 0)
    model = replace(model, nodes=nodes, rows=rows, weights=weights)
    if model.schema.classes:
        return replace(model, values=node_values(model.parent, weights))
    means, (errors, squares) = model.values[:, 0], moments.T.copy()
    # Pass each node's moments up to its parent, moved to the parent's mean.
    for span in model.nodes_by_depth[:0:-1]:
        parent = model.parent[span]
        gap = means[span] - means[parent]
        np.add.at(squares, parent, squares[span] + gap * (2 * errors[span] + gap * weight[span]))
        np.add.at(errors, parent, errors[span] + gap * weight[span])
    shift, square = (sums / np.where(weight > 0, weight, 1) for sums in (errors, squares))
    variance = square - shift**2
    nodes["spread"] = np.sqrt(np.where(variance > _ROUNDING * square, variance, 0))
    nodes["adjustment"] = 0
    return replace(model, values=(means + shift)[_nearest_filled(model.parent, weight), None])


def tidied(model: Model) -> Model:
    """Drop the lists of levels, and the landmarks of large integers, that no test needs."""
    tests, nodes = model.tests.copy(), model.nodes
    firsts, at, back = np.unique(
        tests["first_level"] * (tests["n_levels"] > 0) - (tests["n_levels"] == 0),
        return_index=True,
        return_inverse=True,
    )
    counts = tests["n_levels"][at]
    levels = model.levels.take(ranges(firsts, counts))
    tests["first_level"] = (np.cumsum(counts) - counts)[back]
    columns = list(model.schema.columns)
    for index, column in enumerate(columns):
        if column.kind == "integer":
            nodes = nodes.copy()
            own = (tests["column"] == index) & np.isfinite(tests["cut"])
            competitor = (nodes["competitor_column"] == index) & np.isfinite(
                nodes["competitor_cut"]
            )
            used = np.unique(
                np.concatenate([tests["cut"][own], nodes["competitor_cut"][competitor]])
            )
            tests["cut"][own] = np.searchsorted(used, tests["cut"][own])
            nodes["competitor_cut"][competitor] = np.searchsorted(
                used, nodes["competitor_cut"][competitor]
            )
            columns[index] = replace(column, levels=tuple(column.levels[int(i)] for i in used))
    schema = replace(model.schema, columns=tuple(columns))
    return replace(model, schema=schema, nodes=nodes, tests=tests, levels=levels)


def breadth_first(first_child: Ints, n_children: Ints, stand_in: Ints | None = None) -> Ints:
    order = np.empty(len(first_child), np.int64)
    stand_in = np.arange(len(order)) if stand_in is None else stand_in
    return order[
        : entry.level_order(first_child.astype("i8"), n_children.astype("i8"), stand_in, order)
    ]
