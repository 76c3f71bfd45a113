"""Run C4.5's pruner over a model and its training rows."""

import threading
from dataclasses import replace
from math import inf
from statistics import NormalDist

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.data.table import Table
from plaintree.kernels import entry, raising
from plaintree.kernels.raising import PruneStats, RowStack, Training
from plaintree.learn.pruning_state import PruningState
from plaintree.threads import ThreadPool
from plaintree.tree.edit import breadth_first, node_values, rebuild
from plaintree.tree.fit_options import keeps_root
from plaintree.tree.model import Model
from plaintree.tree.router import Router

CONFIDENCE = 0.25  # J48's default.
_ROWS_WORTH_A_THREAD = 20_000
_SUBTREES_PER_THREAD = 4
_SHARED_DEPTHS = 6  # Each holds a copy of the rows.

_Rows = tuple[Array, Floats]  # A node's rows and their fractions.


class _NoRoomError(Exception):
    pass


class _Pruner:
    """Large nodes are dealt out first; then threads prune them all, the deepest first."""

    def __init__(
        self, model: Model, training: Training, room: int, slack: float, pool: ThreadPool
    ) -> None:
        n_nodes, n_classes = model.weights.shape
        self.model, self.training, self.room, self.pool = model, training, room, pool
        self.routes, self.n_rows = Router(model).routes, len(training.labels)
        self.stats = PruneStats(
            counts=np.zeros((n_nodes, 2 * n_classes)),
            estimate=np.zeros(n_nodes),
            spans=np.zeros((n_nodes, 4), np.int64),
            trial_share=np.zeros(n_nodes),
            done=np.zeros(n_nodes, np.bool_),
            slack=slack,
            events=np.zeros((n_nodes, 4)),
        )
        self.own = threading.local()

    def prune(self) -> None:
        large = self.n_rows >= _ROWS_WORTH_A_THREAD
        largest = self.n_rows / (_SUBTREES_PER_THREAD * self.pool.size)
        by_depth = [[(0, (np.arange(self.n_rows, dtype=np.uint32), np.ones(self.n_rows)))]]
        while large and self.pool.size > 1 and len(by_depth) < _SHARED_DEPTHS:
            dealt = self.pool.map(
                self._deal, [job for job in by_depth[-1] if len(job[1][0]) > largest]
            )
            by_depth.append([job for jobs in dealt for job in jobs])
        for jobs in reversed(by_depth):
            self.pool.map(self._run, sorted(jobs, key=lambda job: -len(job[1][0])), long=large)
            self.stats.done[[node for node, _ in jobs]] = True

    def _deal(self, job: tuple[int, _Rows]) -> list[tuple[int, _Rows]]:
        """The children that are worth a job of their own."""
        stack, jobs = self._run(job, only_deal=True), []
        for child in self.model.children(job[0]):
            span = slice(*self.stats.spans[child, [raising.START, raising.END]])
            if span.stop - span.start > self.n_rows / 200:
                jobs.append((child, (stack.rows[span].copy(), stack.fractions[span].copy())))
        return jobs

    def _run(self, job: tuple[int, _Rows], only_deal: bool = False) -> RowStack:
        node, (rows, fractions) = job
        if not hasattr(self.own, "stack"):
            self.own.stack = _row_stack(self.n_rows, self.room, *self.model.weights.shape)
        stack: RowStack = self.own.stack
        stack.rows[: len(rows)], stack.fractions[: len(rows)] = rows, fractions
        self.stats.spans[node] = 0, len(rows), len(rows), 0
        arrays = self.routes, self.training, self.stats, stack
        if not entry.prune_subtree(*arrays, node, only_deal, self.pool.stop):
            raise _NoRoomError
        return stack


def prune_pessimistically(
    tree: PruningState, table: Table, weights: Floats | None, confidence: float, pool: ThreadPool
) -> PruningState:
    """`table` holds the rows that the tree was grown on."""
    # Only a log needs the full estimate for a raised branch that has already lost.
    model, slack = tree.model, raising.LEAST_SLACK if tree.log is None else inf
    training = _training(model, table, weights, confidence, pool)
    n_nodes, room = model.n_nodes, 32 * table.n_rows
    while True:
        pruner = _Pruner(model, training, room, slack, pool)
        try:
            pruner.prune()
            break
        except _NoRoomError:
            room *= 4
    routes, stats = pruner.routes, pruner.stats
    order = breadth_first(routes.first_child, routes.n_children)
    splitters = np.where(
        routes.n_children[order] > 0, model.parent[routes.first_child[order] % n_nodes], order
    )
    pruned = rebuild(model, order, routes.n_children[order], splitters)
    pruned.nodes["share"] = routes.share[order]
    rows, weights = (part.copy() for part in np.hsplit(stats.counts[order], 2))
    pruned = replace(pruned, rows=rows, weights=weights, values=node_values(pruned.parent, weights))
    return tree.raised(pruned, order, stats.events)


def _training(
    model: Model, table: Table, weights: Floats | None, confidence: float, pool: ThreadPool
) -> Training:
    values = np.empty((len(model.used_columns), table.n_rows))
    used = model.used_columns
    threads = pool.size if table.n_rows >= _ROWS_WORTH_A_THREAD else 1
    with ThreadPool(threads) as copiers:
        copiers.map(
            lambda slot: np.copyto(values[slot], table.columns[used[slot]]), range(len(used))
        )
    costs = np.empty((0, 0))
    if model.costs is not None:
        mean_error = (model.costs.sum(axis=0) - model.costs.diagonal()) / max(
            len(model.costs) - 1, 1
        )
        costs = np.vstack([model.costs, mean_error]) / (mean_error.mean() or 1.0)
    return Training(
        values=values,
        labels=table.target.astype(np.uint16),
        weights=np.empty(0) if weights is None else weights,
        costs=costs,
        complete=not any(table.schema.columns[index].has_blanks for index in used)
        and not len(costs),
        confidence=float(confidence),
        deviate=NormalDist().inv_cdf(1 - confidence),
        keeps_root=keeps_root(model),
    )


def _row_stack(n_rows: int, room: int, n_nodes: int, n_classes: int) -> RowStack:
    return RowStack(
        rows=np.empty(room, np.uint32),
        fractions=np.empty(room),
        branches=np.empty(n_rows, np.int32),
        path=np.empty(n_nodes, np.int64),
        trial=np.empty(n_nodes, np.int64),
        counts=np.empty(2 * n_classes),
    )
