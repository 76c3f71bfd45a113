"""Tell whether a table is the one that a tree was fitted on."""

import numpy as np

from plaintree.data.table import Table
from plaintree.learn.folds import deal_holdout
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model
from plaintree.tree.router import Router

_ROUNDING = 1e-6
_NEAR = 0.01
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
    scale = abs(model.means[0]) + model.nodes["spread"][0]
    return bool(abs(mean - model.means[0]) <= _ROUNDING * scale)


def includes_training_data(model: Model, table: Table) -> bool:
    """Also if the tree was fitted on the part of the table that was not held out.

    The editor and reduced-error pruning hold rows out. That part is dealt again, so it is found
    only in the same order of rows, with the default seed, and for a third or a whole percentage.
    """
    if is_training_data(model, table):
        return True
    held = 1 - float(model.rows[0].sum()) / table.n_rows
    shares = {round(held, 2), np.ceil(100 * held) / 100, 1 / 3}
    return any(
        is_training_data(model, table.take(np.flatnonzero(~deal_holdout(table, share, seed=0))))
        for share in shares
        if 0 < share < 1 and abs(share - held) <= _NEAR + 1 / table.n_rows
    )
