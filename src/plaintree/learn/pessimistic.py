"""Run C4.5's pruner over a model and its training rows."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.data.table import Table
from plaintree.kernels import raising
from plaintree.kernels.jit import runner
from plaintree.kernels.raising import Ledger, Pile, Training
from plaintree.learn.grower import in_level_order
from plaintree.learn.reshape import node_values, rebuild
from plaintree.threads import Crew
from plaintree.tree.model import Model
from plaintree.tree.router import Router

CONFIDENCE = 0.25  # J48's default.
_STEPS_WORTH_A_THREAD = 1e7


def prune_pessimistically(
    model: Model, table: Table, weights: Floats | None, confidence: float, crew: Crew
) -> tuple[Model, Ints, Floats]:
    """Return the pruned model, each new node's old number, and `Ledger.verdicts` by old number."""
    training = _training(model, table, weights, confidence)
    n_nodes, n_classes = model.weights.shape
    steps = 3.0 * table.n_rows * len(model.tiers) ** 2
    prune_subtree, room = runner(raising.prune_subtree, steps), 16 * table.n_rows
    while True:
        routes = Router(model).routes
        ledger = Ledger(
            counts=np.zeros((n_nodes, 2 * n_classes)),
            estimate=np.zeros(n_nodes),
            spans=np.zeros((n_nodes, 4), np.int64),
            trial_share=np.zeros(n_nodes),
            done=np.zeros(n_nodes, np.bool_),
            verdicts=np.zeros((n_nodes, 4)),
        )
        ledger.spans[0, [raising.END, raising.TOP]] = table.n_rows
        pile = _pile(table.n_rows, room, n_nodes, n_classes)
        job = (routes, training, ledger, pile, 0, crew.stop)
        if crew.map(lambda job: prune_subtree(*job), [job], long=steps > _STEPS_WORTH_A_THREAD)[0]:
            break
        room *= 4
    order = in_level_order(routes.first_child, routes.n_children)
    splitters = np.where(
        routes.n_children[order] > 0, model.parent[routes.first_child[order] % n_nodes], order
    )
    pruned = rebuild(model, order, routes.n_children[order], splitters)
    pruned.nodes["share"] = routes.share[order]
    rows, weights = (part.copy() for part in np.hsplit(ledger.counts[order], 2))
    pruned = replace(pruned, rows=rows, weights=weights, values=node_values(pruned.parent, weights))
    return pruned, order, ledger.verdicts


def _training(model: Model, table: Table, weights: Floats | None, confidence: float) -> Training:
    values = np.empty((len(model.used_columns), table.n_rows))
    for slot, index in enumerate(model.used_columns):
        values[slot] = table.columns[index]
    costs = np.empty((0, 0))
    if model.costs is not None:
        mean_error = (model.costs.sum(axis=0) - model.costs.diagonal()) / max(
            len(model.costs) - 1, 1
        )
        costs = np.vstack([model.costs, mean_error]) / (mean_error.mean() or 1.0)
    return Training(
        values=values,
        labels=table.target.astype(np.int64),
        weights=np.ones(table.n_rows) if weights is None else weights,
        costs=costs,
        confidence=float(confidence),
        deviate=NormalDist().inv_cdf(1 - confidence),
    )


def _pile(n_rows: int, room: int, n_nodes: int, n_classes: int) -> Pile:
    pile = Pile(
        rows=np.empty(room, np.int32),
        fractions=np.empty(room),
        branches=np.empty(n_rows, np.int32),
        path=np.empty(n_nodes, np.int64),
        trial=np.empty(n_nodes, np.int64),
        counts=np.empty(2 * n_classes),
    )
    pile.rows[:n_rows], pile.fractions[:n_rows] = np.arange(n_rows), 1.0
    return pile
