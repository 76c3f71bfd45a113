"""Grow a tree one depth at a time, from counts alone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.batch.counting import CountRequest, cell_width
from plaintree.batch.node_counter import NodeCounter
from plaintree.batch.split_search import ChosenSplit, Kept, SplitSearch
from plaintree.errors import PlaintreeError
from plaintree.kernels.layout import GROWN, SHARE, SPLIT, UNPLACED, WEIGHT
from plaintree.kernels.route import STOP
from plaintree.learn.grower import Growth
from plaintree.learn.workspace import check_node_count
from plaintree.tree.model import Model

HISTOGRAM_BYTES = 96 << 20  # A depth that needs more is counted in several passes.
_LARGEST_NODE_BYTES = 2 << 30
_DEPTHS_GUESSED = 4  # Still to come in a tree without a limit; for the progress bar.
_OFF_CENTRE = 100.0  # In standard deviations. Sums about a centre further off have lost digits.
_MOST_RECOUNTS = 3


class BatchGrower:
    """Nodes are added breadth first. Until a node is counted, its `mean` is a forecast."""

    def __init__(self, counter: NodeCounter, search: SplitSearch, roles: int) -> None:
        self._roles = roles
        self._counter, self._search, self._params = counter, search, search.params
        self._nodes = np.zeros(1, GROWN)
        self._nodes["share"] = 1.0
        self._counts = np.zeros((1, 2 * len(counter.factors)))
        self._splits: list[Array] = [np.zeros(0, SPLIT)]
        self._levels: list[Array] = [np.zeros(0, np.int32)]
        self._n_splits = self._n_levels = 0

    def model(self) -> Model:
        self._splits = [np.concatenate(self._splits, dtype=SPLIT)]
        self._levels = [np.concatenate(self._levels)]
        growth = Growth(self._nodes, self._counts, self._splits[0], self._levels[0])
        with np.errstate(invalid="ignore"):  # The newest nodes are not counted yet.
            return self._search.model(growth)

    def root(self) -> Model:
        """The tree of one leaf."""
        self._count(self.model(), np.arange(1), histograms=False)
        return self.model()

    def grow(self) -> Model:
        frontier, depth, params = np.arange(1), 0, self._params
        while len(frontier):
            ahead = min(params.max_depth - depth, max(_DEPTHS_GUESSED, 16 - depth))
            self._counter.passes_ahead = ahead * (2 if params.surrogates else 1)
            chosen = self._choose(frontier, depth)
            frontier, depth = self._add_children(chosen), depth + 1
            if params.surrogates and chosen:
                self._add_surrogates(chosen)
        if params.blanks != SHARE:  # Only now is it known where the blanks went.
            weight = np.hsplit(self._counts, 2)[1].sum(axis=1)
            self._nodes["share"][1:] = weight[1:] / np.repeat(weight, self._nodes["n_children"])
        return self.model()

    def _choose(self, frontier: Ints, depth: int) -> dict[int, ChosenSplit]:
        search, model, n_classes = self._search, self.model(), len(self._counter.factors)
        if depth >= self._params.max_depth or len(frontier) > self._nodes_a_pass(n_classes):
            _, risk = self._count(model, frontier, histograms=False)
            frontier = frontier[search.may_split(self._counts[frontier], risk, depth)]
        chosen: dict[int, ChosenSplit] = {}
        for nodes in self._passes(frontier, n_classes):
            chosen.update(self._choose_among(model, nodes, depth))
        return chosen

    def _choose_among(
        self, model: Model, nodes: Ints, depth: int
    ) -> Iterator[tuple[int, ChosenSplit]]:
        cells, risk = self._count(model, nodes, histograms=True)
        counts, unweighted = self._counts[nodes], self._counter.unweighted
        for place in np.flatnonzero(self._search.may_split(counts, risk, depth)).tolist():
            node = int(nodes[place])
            sums = cells[place], counts[place], risk[place]
            if split := self._search.choose(*sums, unweighted, depth):
                yield node, split

    def _count(self, model: Model, nodes: Ints, histograms: bool) -> tuple[Floats, Floats]:
        """Record the nodes' counts. Return their histograms, and their errors as leaves."""
        for _ in range(_MOST_RECOUNTS):
            if found := self._try_count(model, nodes, histograms, _OFF_CENTRE):
                return found
        found = self._try_count(model, nodes, histograms, np.inf)
        assert found
        return found

    def _try_count(
        self, model: Model, nodes: Ints, histograms: bool, off_centre: float
    ) -> tuple[Floats, Floats] | None:
        """None if a forecast of a mean was too far off. The means are then better for next time."""
        request = self._counter.request(model, nodes, self._nodes["mean"][nodes], self._roles)
        counted = self._counter.ask(self._with_histograms(request) if histograms else request)
        self._counts[nodes] = counted.counts
        weights = np.hsplit(counted.counts, 2)[1]
        if not self._search.regressing:
            return counted.cells, np.sort(weights)[:, :-1].sum(axis=1)
        weight, highest = np.maximum(weights[:, 0], np.finfo(float).tiny), counted.extremes[:, 0]
        shift, is_pure = counted.moments[:, 0] / weight, highest == -counted.extremes[:, 1]
        risk = np.where(is_pure, 0, np.maximum(counted.moments[:, 1] - weight * shift**2, 0))
        self._nodes["mean"][nodes] = np.where(is_pure, highest, request.centres + shift)
        self._nodes["spread"][nodes] = spread = np.sqrt(risk / weight)
        if (~is_pure & (np.abs(shift) / off_centre > spread)).any():
            return None
        for cells, moved in zip(counted.cells, shift.tolist(), strict=True):
            cells[:, 0] -= moved * cells[:, WEIGHT]
        return counted.cells, risk

    def _add_children(self, chosen: dict[int, ChosenSplit]) -> Ints:
        """Return the new nodes that have rows."""
        first = len(self._nodes)
        n_children = sum(len(split.weights) for split in chosen.values())
        check_node_count(first + n_children)
        children, start = np.zeros(n_children, GROWN), 0
        for index, split in chosen.items():
            node, own = self._nodes[index], children[start : start + len(split.weights)]
            node["first_child"], node["n_children"] = first + start, len(own)
            node["heaviest"] = split.heaviest
            own["share"] = split.weights / split.weights.sum()
            if self._search.regressing:
                own["mean"] = node["mean"] + split.amounts / split.weights
            self._set_tests(index, split, [])
            start += len(own)
        self._nodes = np.concatenate([self._nodes, children], dtype=GROWN)
        self._counts = np.vstack([self._counts, np.zeros((n_children, self._counts.shape[1]))])
        return first + np.flatnonzero(children["share"] > 0)

    def _add_surrogates(self, chosen: dict[int, ChosenSplit]) -> None:
        """Count each node's rows again, by the branch that its split gives them."""
        model = self.model()
        for nodes in self._passes(np.array(list(chosen)), UNPLACED + 1):
            request = self._counter.request(model, nodes, np.empty(0), self._roles)
            request.routes.fallback[nodes] = STOP
            vote_of = np.full(model.n_nodes, UNPLACED, np.int64)
            for branch in range(2):
                children = model.first_child[nodes] + branch
                request.place_of[children], vote_of[children] = np.arange(len(nodes)), branch
            votes = self._counter.ask(self._with_histograms(replace(request, vote_of=vote_of)))
            for place, node in enumerate(nodes.tolist()):
                split, weight = chosen[node], float(model.weights[node].sum())
                found = self._search.surrogates(
                    split, votes.cells[place], weight, request.unweighted
                )
                self._set_tests(node, split, found)
            del votes

    def _set_tests(self, index: int, split: ChosenSplit, surrogates: list[Kept]) -> None:
        node = self._nodes[index]
        node["first_split"], node["n_competitors"] = self._n_splits, len(split.competitors)
        node["n_tests"] = 1 + len(surrogates)
        competitors = [(test, levels[:0]) for test, levels in split.competitors]
        for test, levels in (split.test, *competitors, *surrogates):
            test["first_level"], test["n_levels"] = self._n_levels, len(levels)
            self._splits.append(test)
            self._levels.append(levels)
            self._n_splits, self._n_levels = self._n_splits + 1, self._n_levels + len(levels)

    def _with_histograms(self, request: CountRequest) -> CountRequest:
        return replace(request, first_cell=self._search.first_cell, n_cells=self._search.n_cells)

    def _nodes_a_pass(self, n_labels: int) -> int:
        node_bytes = 8 * self._search.n_cells * cell_width(n_labels, self._counter.unweighted)
        if node_bytes > _LARGEST_NODE_BYTES:
            raise PlaintreeError(
                f"The counts of one node would take {node_bytes / 1e9:.1f} GB. "
                "Use fewer bins, or ignore some columns."
            )
        return max(HISTOGRAM_BYTES // max(node_bytes, 1), 1)

    def _passes(self, nodes: Ints, n_labels: int) -> list[Ints]:
        size = self._nodes_a_pass(n_labels)
        return [nodes[start : start + size] for start in range(0, len(nodes), size)]
