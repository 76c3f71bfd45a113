"""What each node loses as a leaf, on its training rows or on rows held out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.table import Table
from plaintree.kernels import entry
from plaintree.kernels.layout import SQUARES_PER_BIT
from plaintree.tree.edit import child_sums, subtree_sums
from plaintree.tree.events import scored_rates
from plaintree.tree.model import Model
from plaintree.tree.router import Router

Loss = Callable[[Model, Floats], Floats]


def training_risk(model: Model) -> Floats:
    """(nodes,): the weight misclassified, its cost, the squared error or the deviance."""
    if model.schema.classes:
        return error_loss(model, model.weights)
    each = model.nodes["deviance"] if model.is_poisson else model.nodes["spread"] ** 2
    risk: Floats = each * model.weights[:, 0]
    return risk


def impurity_risk(model: Model) -> Floats:
    """(nodes,): weight times entropy, or the squared error."""
    if not model.schema.classes:
        return training_risk(model)
    weights = model.weights
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return log_loss(shares, weights)


def error_loss(model: Model, sums: Floats) -> Floats:
    """sums: (nodes, classes) of weights; for regression, (nodes, 3) as in `HeldOutCounts`."""
    loss: Floats
    if model.is_poisson:
        rates = scored_rates(model.values[:, 0], model.values[0, 0])
        loss = 2 * (sums[:, 2] - sums[:, 1] * (1 + np.log(rates)) + sums[:, 0] * rates)
    elif not model.schema.classes:
        shift = model.values[:, 0] - model.values[0, 0]
        loss = sums[:, 2] - 2 * shift * sums[:, 1] + shift**2 * sums[:, 0]
    elif model.costs is None:
        loss = sums.sum(axis=1) - sums[np.arange(len(sums)), model.labels]
    else:
        loss = (sums * model.costs.T[model.labels]).sum(axis=1)
    return np.asarray(loss)


def surprise(model: Model, sums: Floats) -> Floats:
    """Log loss in bits; for regression, that of a normal error as wide as the root's."""
    if model.schema.classes:
        return log_loss(model.values, sums)
    return error_loss(model, sums) / (float(loss_per_bit(model)[0]) or SQUARES_PER_BIT)


def loss_per_bit(model: Model) -> Floats:
    """(nodes,): the squared error or deviance that one bit is worth, as in `open_node`."""
    noise: Floats = model.nodes["spread"] ** 2
    if model.is_poisson:
        rows = model.values[:, 0] * model.rows[:, 0]
        noise = np.divide(noise * model.weights[:, 0], rows, out=0 * rows, where=rows > 0)
    return SQUARES_PER_BIT * noise


def log_loss(probabilities: Floats, sums: Floats) -> Floats:
    """In bits."""
    loss: Floats = -(sums * np.log2(np.maximum(probabilities, 1e-15))).sum(axis=1)
    return loss


def savings(model: Model, loss: Floats) -> Floats:
    """(nodes,): how much less a split's children lose than it does; 0 at a leaf."""
    return np.where(model.nodes["n_children"] > 0, loss - child_sums(model, loss), 0.0)


@dataclass(frozen=True)
class HeldOutCounts:
    """Held-out rows at each node: weights by class; for regression, the weight, and the weighted
    errors and squared errors about the root's mean; for counts of events, the exposure, the
    events, and the events times the logarithm of their row's rate.
    """

    ending: Floats
    passing: Floats  # Those that end at the node or below it.

    def error_savings(self, model: Model, measure: Loss = error_loss) -> tuple[float, Floats]:
        """The loss of the root alone, and what each split saves of it."""
        loss = measure(model, self.passing)
        stopped = measure(model, self.ending) * (model.nodes["n_children"] > 0)
        return float(loss[0]), savings(model, loss) - stopped


def row_weights(table: Table, class_weights: Floats) -> Floats | None:
    """Each row's own weight times that of its class. None if every row weighs 1."""
    if (class_weights == 1).all():
        return table.weights
    weights: Floats = class_weights[table.target]
    return weights if table.weights is None else weights * table.weights


def sums_by_node(
    model: Model, ends: Ints, target: Array, weight: Floats | None, centres: Floats | None = None
) -> Floats:
    """As `HeldOutCounts.ending`, for rows that end at these nodes.

    A row's error is about its entry of `centres`, or about the root's mean.
    """
    n_nodes, n_classes = model.n_nodes, len(model.schema.classes)
    if n_classes:
        cells = np.bincount(ends * n_classes + target, weight, n_nodes * n_classes)
        return np.asarray(cells.reshape(n_nodes, n_classes), np.float64)
    error = target - (model.values[0, 0] if centres is None else centres)
    terms = [error**power for power in range(3)]
    if model.is_poisson:
        terms[1:] = target, target * np.log(np.where(target > 0, target, 1))
    amounts = (term * (1 if weight is None else weight) for term in terms)
    return np.stack(
        [np.bincount(ends, each, n_nodes) for each in amounts], axis=1, dtype=np.float64
    )


def held_out_counts(
    model: Model, table: Table, rows: Ints, weights: Floats | None, threads: int | None
) -> HeldOutCounts:
    """weights: (table rows,)."""
    router = Router(model)
    columns = {index: table.columns[index][rows] for index in model.used_columns}
    routed = router.route(columns, len(rows), threads)
    target, weight = table.target[rows], np.ones(len(rows)) if weights is None else weights[rows]
    blended = routed.blended
    blended_weight, weight[blended] = weight[blended], 0
    ending = sums_by_node(model, routed.ends, target, weight)
    if len(blended):
        values = np.array([column[blended] for column in columns.values()], np.float64)
        labels = target[blended].astype(np.int64)
        entry.spread_rows(
            router.routes, values, labels, blended_weight, *router.blend_space(), ending
        )
    return HeldOutCounts(ending, subtree_sums(model, ending))
