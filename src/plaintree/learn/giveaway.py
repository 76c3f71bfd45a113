"""Notice a column that predicts the target too well to be known in advance."""

from dataclasses import replace

import numpy as np

from plaintree.data.values import quoted
from plaintree.tree.model import Model

_FEWEST_ROWS = 200  # The textbooks' tables are meant to be explained completely.
_ROWS_A_PART = 10  # With fewer, any column could do it.
_MOST_LEFT = 0.02  # Of the errors, or the squared error, of a single leaf.


def with_giveaway_note(model: Model) -> Model:
    """With a note, if the splits from the root down on its one column leave next to no error."""
    n_rows = model.rows[0].sum()
    if model.n_nodes == 1 or n_rows < _FEWEST_ROWS or len(model.schema.columns) < 2:
        return model
    if model.schema.classes:
        errors = model.rows.sum(axis=1) - model.rows.max(axis=1)
        if errors[0] < _ROWS_A_PART:
            return model
    else:
        errors = model.nodes["spread"] ** 2 * model.weights[:, 0]
    column, follows = model.column_at(0), np.zeros(model.n_nodes, np.bool_)
    follows[model.nodes["n_tests"] > 0] = model.splits["column"] == column
    for span in model.nodes_by_depth[1:]:
        follows[span] &= follows[model.parent[span]]
    parts = 1 + np.flatnonzero(follows[model.parent[1:]] & ~follows[1:])
    if len(parts) * _ROWS_A_PART > n_rows or errors[parts].sum() > _MOST_LEFT * errors[0]:
        return model
    note = (
        f"{quoted(model.schema.names[column])} alone gives {quoted(model.schema.target)} away. "
        "Is it known at the time of prediction? If not, leave it out with ignore."
    )
    return replace(model, notes=(*model.notes, note))
