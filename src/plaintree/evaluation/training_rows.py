"""Tell whether a table is the one that a tree was fitted on."""

import numpy as np

from plaintree.data.table import Table
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model
from plaintree.tree.router import Router

_ROUNDING = 1e-6
_LEAVES_THAT_SUFFICE = 4  # With fewer, other rows of a numeric target could match by chance.


def is_training_data(model: Model, table: Table) -> bool:
    """Whether counting the rows again gives the counts that the tree holds, in any order of rows.

    A row that is shared among branches is counted down to the node that shares it, so below
    that node the tree may hold more than is counted, but never fewer.
    """
    width = model.rows.shape[1]
    if len(table.schema.classes) > width or not np.isclose(
        table.n_rows, model.rows[0].sum(), rtol=0, atol=0.5
    ):
        return False
    labels = table.target if model.schema.classes else 0
    ends = Router(model).route(table.columns, table.n_rows).ends
    ending = np.bincount(ends * width + labels, minlength=model.rows.size)
    counts = subtree_sums(model, ending.reshape(model.rows.shape))
    if (counts > model.rows * (1 + _ROUNDING) + _ROUNDING).any():
        return False
    if model.schema.classes or model.n_leaves >= _LEAVES_THAT_SUFFICE:
        return True
    mean = np.average(table.target, weights=table.weights)
    scale = abs(model.values[0, 0]) + model.nodes["spread"][0]
    return bool(abs(mean - model.values[0, 0]) <= _ROUNDING * scale)
