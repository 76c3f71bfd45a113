"""Send rows through a tree, and take every count, share and gain in it from them.

`kernels.recount` defines a tally.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.kernels import entry
from plaintree.kernels.criteria import CRITERIA
from plaintree.kernels.recount import ERRORS
from plaintree.kernels.route import Routes
from plaintree.shaping.sample import Sample
from plaintree.threads import pool_for
from plaintree.tree.edit import child_sums, ranges, recounted, subtree_sums
from plaintree.tree.graft import nodes_from
from plaintree.tree.model import BLEND, STOP, Model
from plaintree.tree.router import Router

_BLOCK_ROWS = 1 << 14
_ROUNDING = 1e-9


@dataclass(frozen=True)
class _Parts:
    """Rows of a sample, or parts of them, and the node that each has reached."""

    positions: Ints
    nodes: Ints
    fractions: Floats

    def take(self, wanted: Mask) -> "_Parts":
        return _Parts(self.positions[wanted], self.nodes[wanted], self.fractions[wanted])

    @staticmethod
    def joined(parts: "list[_Parts]") -> "_Parts":
        return _Parts(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


class Recount:
    """Where a sample's rows end in a tree. `agreements` takes the time to measure surrogates."""

    def __init__(
        self, model: Model, sample: Sample, threads: int | None, *, agreements: bool = True
    ) -> None:
        self._model, self._sample, self._threads = model, sample, threads
        self._columns = sample.columns(model.used_columns)
        self._passed = np.zeros((model.n_nodes, 2 * model.rows.shape[1] + 2))
        has_surrogates = len(model.tests) > len(model.splits)
        self._agreed = np.zeros(len(model.tests) * (agreements and has_surrogates))
        # Most rows go whole to one node. `_positions` is None until one is shared.
        self._positions: Ints | None = None
        self._fractions = sample.fractions
        self._ends = self._placed_by_splits()
        waiting = np.flatnonzero((model.nodes["n_children"] > 0)[self._ends])
        if len(waiting):
            self._finish(waiting)

    def rows_at(self, node: int) -> Sample:
        if node == 0:
            return self._sample
        is_below = np.zeros(self._model.n_nodes, np.bool_)
        is_below[nodes_from(self._model, node)] = True
        found = np.flatnonzero(is_below[self._ends])
        fractions = None if self._fractions is None else self._fractions[found]
        if self._positions is None:
            return self._sample.part(found, fractions)
        summed = np.bincount(self._positions[found], fractions, self._sample.size)
        summed[np.abs(summed - 1) < _ROUNDING] = 1
        positions = np.flatnonzero(summed)
        return self._sample.part(positions, summed[positions].astype(np.float64))

    def model(self) -> Model:
        """With plain class shares, and no competitors: those take a search of every node."""
        old = self._model
        model = self._counted()
        nodes, tests = model.nodes, model.tests.copy()
        nodes["competitor_column"], nodes["competitor_gain"] = -1, 0
        nodes["competitor_cut"] = np.nan
        placed = self._placed_sums(model)
        nodes["gain"] = _gains(model, placed)
        weight = model.weights.sum(axis=1)
        weight = np.where(nodes["fallback"][model.parent] == BLEND, placed[:, -2], weight)
        nodes["share"] = _shares(old, weight)
        if len(self._agreed):
            of_split = np.repeat(self._agreed[_first_tests(old)], _test_counts(old))
            shares = np.divide(self._agreed, of_split, out=of_split * 0, where=of_split > 0)
            tests["agreement"] = np.minimum(shares, 1)
            tests["agreement"][_first_tests(old)] = 1
        return replace(model, tests=tests)

    def _placed_by_splits(self) -> Ints:
        """The fast route, as far as each row's first blank or unplaced value."""
        model, size = self._model, self._sample.size
        if len(self._agreed) or model.n_nodes == 1:
            return np.zeros(size, np.int64)
        nodes = model.nodes.copy()
        nodes["n_tests"], nodes["fallback"] = np.minimum(nodes["n_tests"], 1), STOP
        splits_alone = replace(model, nodes=nodes, tests=model.splits)
        return Router(splits_alone).route(self._columns, size, self._threads).ends

    def _finish(self, positions: Ints) -> None:
        """A blended row waits for its node's shares, which depend on all the rows above."""
        model, size = self._model, self._sample.size
        fractions = np.ones(size) if self._fractions is None else self._fractions
        parts = _Parts(positions, self._ends[positions], fractions[positions])
        blended = self._walk(parts)
        self._ends[positions] = parts.nodes
        if not blended.any():
            return
        is_whole = np.ones(size, np.bool_)
        is_whole[positions[blended]] = False
        ended = [_Parts(np.arange(size), self._ends, fractions).take(is_whole)]
        waiting, ending = parts.take(blended), self._weight_by_node(ended[0])
        while len(waiting.nodes):
            depths = model.depths[waiting.nodes]
            is_next = depths == depths.min()
            arrived = subtree_sums(model, ending + self._weight_by_node(waiting))
            parts = self._shared(waiting.take(is_next), _shares(model, arrived))
            blended = self._walk(parts)
            ended.append(parts.take(~blended))
            ending += self._weight_by_node(ended[-1])
            waiting = _Parts.joined([waiting.take(~is_next), parts.take(blended)])
        self._positions, self._ends, self._fractions = vars(_Parts.joined(ended)).values()

    def _shared(self, parts: _Parts, shares: Floats) -> _Parts:
        """Each row in every branch of its node that has a share."""
        model, taking = self._model, np.flatnonzero(shares[1:]) + 1
        n_taking = np.bincount(model.parent[taking], minlength=model.n_nodes)
        counts = n_taking[parts.nodes]
        children = taking[ranges((np.cumsum(n_taking) - n_taking)[parts.nodes], counts)]
        fractions = np.repeat(parts.fractions, counts) * shares[children]
        shared = _Parts(np.repeat(parts.positions, counts), children, fractions)
        labels = self._sample.target[shared.positions]  # Only a tree of classes blends.
        weights = self._weights(shared.positions, fractions)
        self._passed[:, :ERRORS] += _count(model, children, labels, fractions, weights)
        return shared

    def _walk(self, parts: _Parts) -> Mask:
        """Move the parts on by the whole rule, and mark those that are to be blended."""
        routes, blended = Router(self._model).routes, np.empty(len(parts.nodes), np.bool_)
        with pool_for(len(blended), self._threads) as pool:
            walk = partial(self._walk_span, routes, parts, blended)
            for passed, agreed in pool.map(walk, pool.spans(len(blended))):
                self._passed += passed
                self._agreed += agreed
        return blended

    def _walk_span(
        self, routes: Routes, parts: _Parts, blended: Mask, span: range
    ) -> tuple[Floats, Floats]:
        passed, agreed = np.zeros_like(self._passed), np.zeros_like(self._agreed)
        for start in range(span.start, span.stop, _BLOCK_ROWS):
            block = slice(start, min(start + _BLOCK_ROWS, span.stop))
            positions, fractions = parts.positions[block], parts.fractions[block]
            values = np.array([each[positions] for each in self._columns.values()], np.float64)
            target, weights = self._sample.target[positions], self._weights(positions, fractions)
            labels = target if self._model.schema.classes else np.zeros(len(target))
            votes = fractions if self._model.is_poisson else weights
            rows = values, labels.astype(np.int64), fractions, weights, votes, target.astype(float)
            means, nodes = self._model.means, parts.nodes[block]
            entry.walk_rows(routes, *rows, means, nodes, blended[block], passed, agreed)
        return passed, agreed

    def _weights(self, positions: Ints, fractions: Floats) -> Floats:
        weights, rows = self._sample.table.weights, self._sample.rows
        if weights is None:
            return fractions
        return fractions * weights[positions if rows is None else rows[positions]]

    def _weight_by_node(self, parts: _Parts) -> Floats:
        weights = self._weights(parts.positions, parts.fractions)
        return np.bincount(parts.nodes, weights, self._model.n_nodes).astype(np.float64)

    def _counted(self) -> Model:
        model, ends = self._model, self._ends
        target, weights = self._sample.target, self._sample.weights
        if self._positions is not None and self._fractions is not None:
            target = target[self._positions]
            weights = self._weights(self._positions, self._fractions)
        counts = _count(model, ends, target, self._fractions, weights)
        if model.schema.classes:
            return recounted(model, counts, np.empty((0, 2)))

        def by_node(amounts: Floats) -> Floats:
            return np.bincount(ends, amounts, model.n_nodes).astype(np.float64)

        # Errors are taken about each node's own mean, which keeps their digits.
        totals = subtree_sums(model, by_node(target if weights is None else target * weights))
        weight = subtree_sums(model, counts[:, 1])
        means = np.divide(totals, weight, out=0 * totals, where=weight > 0)
        errors = target - means[ends]
        weighted = errors if weights is None else errors * weights
        moments = np.stack([by_node(weighted), by_node(weighted * errors)], axis=1)
        model = recounted(replace(model, values=means[:, None]), counts, moments)
        if model.is_poisson:
            # Each row's deviance from a node's rate, summed, needs only this sum of its own.
            own = target * np.log(np.where(target > 0, target, 1))
            own = subtree_sums(model, by_node(own if weights is None else own * weights))
            excess = own - totals * np.log(np.where(means > 0, means, 1))
            varies = model.nodes["spread"] > 0
            model.nodes["deviance"] = varies * 2 * excess.clip(0) / np.where(varies, weight, 1)
        return model

    def _placed_sums(self, model: Model) -> Floats:
        """(nodes, classes + 2): the sums of the rows that came by the parent's own split."""
        _, passed = np.hsplit(self._passed[:, :ERRORS], 2)
        amounts = np.where(passed < model.weights * (1 - _ROUNDING), model.weights - passed, 0)
        weight = amounts.sum(axis=1)
        if not model.schema.classes:
            centre = 0 if model.is_poisson else model.means[model.parent]
            errors = self._passed[:, ERRORS] + passed[:, 0] * (self._model.means - centre)
            amounts = (model.weights[:, 0] * (model.means - centre) - errors)[:, None]
        return np.column_stack([amounts, weight, weight])


def scores_of(sums: Floats, criterion: str) -> Floats:
    scores = np.empty(len(sums))
    entry.score_nodes(np.ascontiguousarray(sums), CRITERIA[criterion], scores)
    return scores


def has_same_counts(model: Model, other: Model) -> bool:
    """Whether two models of one shape have counted the same rows."""
    pairs = [(model.rows, other.rows), (model.weights, other.weights)]
    if not all(np.allclose(a, b, rtol=1e-7, atol=_ROUNDING * a[0].sum()) for a, b in pairs):
        return False
    slack = 1e-6 * model.nodes["spread"][0]
    filled = model.rows.any(axis=1)
    return bool(model.schema.classes) or np.allclose(
        model.means[filled], other.means[filled], rtol=1e-12, atol=slack
    )


def _count(
    model: Model, nodes: Ints, target: Array, fractions: Floats | None, weights: Floats | None
) -> Floats:
    """(nodes, 2 * classes): the rows, and then the weights."""
    shape = model.rows.shape
    cells = nodes * shape[1] + target if model.schema.classes else nodes
    rows = np.bincount(cells, fractions, model.rows.size).reshape(shape)
    if weights is fractions:
        return np.hstack([rows, rows], dtype=np.float64)
    return np.hstack([rows, np.bincount(cells, weights, model.rows.size).reshape(shape)])


def _shares(model: Model, weight: Floats) -> Floats:
    """Each node's part of its own and its siblings' weight; if they have none, its old share."""
    siblings = child_sums(model, weight)[model.parent]
    siblings[0] = 0
    shares: Floats = np.divide(
        weight, siblings, out=model.nodes["share"].copy(), where=siblings > 0
    )
    return shares


def _gains(model: Model, placed: Floats) -> Floats:
    before = np.stack([child_sums(model, column) for column in placed.T], axis=1)
    after = child_sums(model, scores_of(placed, model.criterion))
    gains, weight = after - scores_of(before, model.criterion), model.weights.sum(axis=1)
    shares: Floats = np.divide(np.maximum(gains, 0), weight, out=0 * weight, where=weight > 0)
    return shares


def _first_tests(model: Model) -> Ints:
    return model.first_test[model.nodes["n_tests"] > 0]


def _test_counts(model: Model) -> Ints:
    counts: Ints = model.nodes["n_tests"][model.nodes["n_tests"] > 0]
    return counts
