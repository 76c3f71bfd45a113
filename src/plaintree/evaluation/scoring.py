"""Score one tree as it stands."""

import numpy as np

from plaintree.data.table import Table
from plaintree.evaluation.class_results import ClassificationEvaluation
from plaintree.evaluation.cross_validation import HeldOutPredictions
from plaintree.evaluation.node_totals import training_weights
from plaintree.evaluation.results import Evaluation, numeric_evaluation
from plaintree.evaluation.training_rows import includes_training_data, is_training_data
from plaintree.text import counted
from plaintree.tree.model import Model


def score(model: Model, table: Table, threads: int | None = None) -> Evaluation:
    """One tree as it stands, on any rows. The title says so if they are its own training rows."""
    tested = HeldOutPredictions(table, [model], [np.arange(table.n_rows)], threads)
    method = f"scored on {counted(table.n_rows, 'row')}"
    if is_training_data(model, table):
        method = f"scored on its own {counted(table.n_rows, 'training row')}, which flatter it"
    elif includes_training_data(model, table):
        method += ", among them its own training rows, which flatter it"
    # The baseline needs only the training target's shares or mean, which the root has kept.
    if classes := model.schema.classes:
        shares = model.rows[0] if table.weights is None else training_weights(model)[0]
        training = Table(model.schema, (), np.arange(len(classes)), shares)
        return ClassificationEvaluation(tested, training, method, None)
    return numeric_evaluation(model)(tested, Table(model.schema, (), model.means[:1]), method, None)
