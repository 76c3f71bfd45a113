"""Take a subtree out of a model, put one in, and carry a model over to a wider schema."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from plaintree.arrays import Array, Ints
from plaintree.data.schema import Schema
from plaintree.tree.edit import breadth_first, cut_back, rebuild
from plaintree.tree.model import Model

_ARRAYS = ("nodes", "tests", "levels", "rows", "weights", "values")


def nodes_from(model: Model, node: int) -> Ints:
    """The node and all below it, level by level."""
    stand_in = np.arange(model.n_nodes)
    stand_in[0] = node
    return breadth_first(model.first_child, model.nodes["n_children"], stand_in)


def subtree(model: Model, node: int) -> Model:
    order = nodes_from(model, node)
    return rebuild(model, order, model.nodes["n_children"][order])


def as_leaf(model: Model, node: int) -> Model:
    """The model without what lies below a node. The node keeps its number."""
    return cut_back(model, np.arange(model.n_nodes) != node)[0]


def grafted(model: Model, subtrees: Sequence[tuple[int, Model]]) -> Model:
    """Each subtree in the place of a node, whose share it takes. All have the model's schema."""
    parts = [model, *(part for _, part in subtrees)]
    starts = np.cumsum([0, *(part.n_nodes for part in parts)])
    list_starts = np.cumsum([0, *(len(part.levels) for part in parts)])

    def joined(name: str) -> Array:
        return np.concatenate([getattr(part, name) for part in parts])

    arrays: dict[str, Any] = {name: joined(name) for name in _ARRAYS}
    forest = replace(model, **arrays)
    forest.tests["first_level"] += np.repeat(list_starts[:-1], [len(p.tests) for p in parts])
    first_child = joined("first_child") + np.repeat(starts[:-1], np.diff(starts))
    replaced, roots = [node for node, _ in subtrees], starts[1:-1]
    forest.nodes["share"][roots] = model.nodes["share"][replaced]
    stand_in = np.arange(forest.n_nodes)
    stand_in[replaced] = roots
    order = breadth_first(first_child, forest.nodes["n_children"], stand_in)
    return rebuild(forest, order, forest.nodes["n_children"][order])


def with_schema(model: Model, schema: Schema) -> Model:
    """The same tree under a schema that has its landmarks, and its levels before any others."""
    tests, nodes = model.tests.copy(), model.nodes.copy()
    for index, (old, new) in enumerate(zip(model.schema.columns, schema.columns, strict=True)):
        if old.kind == "integer":
            places = np.searchsorted(np.array(new.levels, object), np.array(old.levels, object))
            for columns, cuts in (
                (tests["column"], tests["cut"]),
                (nodes["competitor_column"], nodes["competitor_cut"]),
            ):
                own = (columns == index) & np.isfinite(cuts)
                cuts[own] = places[cuts[own].astype(np.int64)]
    return replace(model, schema=schema, nodes=nodes, tests=tests)
