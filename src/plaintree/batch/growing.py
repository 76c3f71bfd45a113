"""Grow a tree a level at a time, from counts alone."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.batch.counting import CountRequest, cell_width
from plaintree.batch.node_counter import NodeCounter
from plaintree.batch.split_search import ChosenSplit, Kept, SplitSearch
from plaintree.errors import PlaintreeError
from plaintree.kernels.layout import GROWN, SHARE, SPLIT, UNPLACED, WEIGHT
from plaintree.kernels.route import STOP
from plaintree.learn.grower import Growth
from plaintree.limits import MAX_NODES
from plaintree.tree.model import Model

HISTOGRAM_BYTES = 96 << 20  # A level that needs more is counted in several passes.
_LARGEST_NODE_BYTES = 2 << 30
_LEVELS_GUESSED = 4  # Still to come in a tree without a limit; for the progress bar.
_OFF_CENTRE = 100.0  # In standard deviations. Sums about a centre further off have lost digits.
_MOST_RECOUNTS = 3


class BatchGrower:
    """Nodes are added in level order. Until a node is counted, its `mean` is a forecast."""

    def __init__(self, counter: NodeCounter, scorer: SplitSearch, roles: int) -> None:
        self._roles = roles
        self._counter, self._scorer, self._rules = counter, scorer, scorer.params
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
            return self._scorer.model(growth)

    def root(self) -> Model:
        """The tree of one leaf."""
        self._count(self.model(), np.arange(1), histograms=False)
        return self.model()

    def grow(self) -> Model:
        level, depth, params = np.arange(1), 0, self._rules
        while len(level):
            ahead = min(params.max_depth - depth, max(_LEVELS_GUESSED, 16 - depth))
            self._counter.passes_ahead = ahead * (2 if params.surrogates else 1)
            choices = self._choose(level, depth)
            level, depth = self._add_children(choices), depth + 1
            if params.surrogates and choices:
                self._add_surrogates(choices)
        if params.blanks != SHARE:  # Only now is it known where the blanks went.
            weight = np.hsplit(self._counts, 2)[1].sum(axis=1)
            self._nodes["share"][1:] = weight[1:] / np.repeat(weight, self._nodes["n_children"])
        return self.model()

    def _choose(self, level: Ints, depth: int) -> dict[int, ChosenSplit]:
        scorer, model, n_classes = self._scorer, self.model(), len(self._counter.factors)
        if depth >= self._rules.max_depth or len(level) > self._nodes_a_pass(n_classes):
            _, risk = self._count(model, level, histograms=False)
            level = level[scorer.may_split(self._counts[level], risk, depth)]
        choices: dict[int, ChosenSplit] = {}
        for nodes in self._passes(level, n_classes):
            choices.update(self._choose_among(model, nodes, depth))
        return choices

    def _choose_among(
        self, model: Model, nodes: Ints, depth: int
    ) -> Iterator[tuple[int, ChosenSplit]]:
        cells, risk = self._count(model, nodes, histograms=True)
        counts, unweighted = self._counts[nodes], self._counter.unweighted
        for place in np.flatnonzero(self._scorer.may_split(counts, risk, depth)).tolist():
            node = int(nodes[place])
            consult = partial(self._counter.consult, model, node, self._roles)
            sums = cells[place], counts[place], risk[place]
            if choice := self._scorer.choose(*sums, unweighted, depth, consult):
                yield node, choice

    def _count(self, model: Model, nodes: Ints, histograms: bool) -> tuple[Floats, Floats]:
        """FitLog the nodes' counts. Return their histograms, and their errors as leaves."""
        for _ in range(_MOST_RECOUNTS):
            if counted := self._try_count(model, nodes, histograms, _OFF_CENTRE):
                return counted
        counted = self._try_count(model, nodes, histograms, np.inf)
        assert counted
        return counted

    def _try_count(
        self, model: Model, nodes: Ints, histograms: bool, off_centre: float
    ) -> tuple[Floats, Floats] | None:
        """None if a forecast of a mean was too far off. The means are then better for next time."""
        request = self._counter.request(model, nodes, self._nodes["mean"][nodes], self._roles)
        tally = self._counter.ask(self._with_histograms(request) if histograms else request)
        self._counts[nodes] = tally.counts
        weights = np.hsplit(tally.counts, 2)[1]
        if not self._scorer.regressing:
            return tally.cells, np.sort(weights)[:, :-1].sum(axis=1)
        weight, highest = np.maximum(weights[:, 0], np.finfo(float).tiny), tally.extremes[:, 0]
        shift, is_pure = tally.moments[:, 0] / weight, highest == -tally.extremes[:, 1]
        risk = np.where(is_pure, 0, np.maximum(tally.moments[:, 1] - weight * shift**2, 0))
        self._nodes["mean"][nodes] = np.where(is_pure, highest, request.centres + shift)
        self._nodes["spread"][nodes] = spread = np.sqrt(risk / weight)
        if (~is_pure & (np.abs(shift) / off_centre > spread)).any():
            return None
        for cells, moved in zip(tally.cells, shift.tolist(), strict=True):
            cells[:, 0] -= moved * cells[:, WEIGHT]
        return tally.cells, risk

    def _add_children(self, choices: dict[int, ChosenSplit]) -> Ints:
        """Return the new nodes that have rows."""
        first = len(self._nodes)
        n_children = sum(len(choice.weights) for choice in choices.values())
        if first + n_children > MAX_NODES:
            raise PlaintreeError(
                f"The tree has passed {MAX_NODES:,} nodes. Set max_depth or min_leaf."
            )
        children, start = np.zeros(n_children, GROWN), 0
        for index, choice in choices.items():
            node, own = self._nodes[index], children[start : start + len(choice.weights)]
            node["first_child"], node["n_children"] = first + start, len(own)
            node["heaviest"] = choice.heaviest
            own["share"] = choice.weights / choice.weights.sum()
            if self._scorer.regressing:
                own["mean"] = node["mean"] + choice.amounts / choice.weights
            self._set_tests(index, choice, [])
            start += len(own)
        self._nodes = np.concatenate([self._nodes, children], dtype=GROWN)
        self._counts = np.vstack([self._counts, np.zeros((n_children, self._counts.shape[1]))])
        return first + np.flatnonzero(children["share"] > 0)

    def _add_surrogates(self, choices: dict[int, ChosenSplit]) -> None:
        """Count each node's rows again, by the branch that its split gives them."""
        model = self.model()
        for nodes in self._passes(np.array(list(choices)), UNPLACED + 1):
            request = self._counter.request(model, nodes, np.empty(0), self._roles)
            request.routes.fallback[nodes] = STOP
            vote_of = np.full(model.n_nodes, UNPLACED, np.int64)
            for branch in range(2):
                children = model.first_child[nodes] + branch
                request.place_of[children], vote_of[children] = np.arange(len(nodes)), branch
            votes = self._counter.ask(self._with_histograms(replace(request, vote_of=vote_of)))
            for place, node in enumerate(nodes.tolist()):
                choice, weight = choices[node], float(model.weights[node].sum())
                found = self._scorer.surrogates(
                    choice, votes.cells[place], weight, request.unweighted
                )
                self._set_tests(node, choice, found)
            del votes

    def _set_tests(self, index: int, choice: ChosenSplit, surrogates: list[Kept]) -> None:
        node = self._nodes[index]
        node["first_split"], node["n_competitors"] = self._n_splits, len(choice.competitors)
        node["n_tests"] = 1 + len(surrogates)
        competitors = [(split, levels[:0]) for split, levels in choice.competitors]
        for split, levels in (choice.split, *competitors, *surrogates):
            split["first_level"], split["n_levels"] = self._n_levels, len(levels)
            self._splits.append(split)
            self._levels.append(levels)
            self._n_splits, self._n_levels = self._n_splits + 1, self._n_levels + len(levels)

    def _with_histograms(self, request: CountRequest) -> CountRequest:
        return replace(request, first_cell=self._scorer.first_cell, n_cells=self._scorer.n_cells)

    def _nodes_a_pass(self, n_labels: int) -> int:
        node_bytes = 8 * self._scorer.n_cells * cell_width(n_labels, self._counter.unweighted)
        if node_bytes > _LARGEST_NODE_BYTES:
            raise PlaintreeError(
                f"The counts of one node would take {node_bytes / 1e9:.1f} GB. "
                "Use fewer bins, or ignore some columns."
            )
        return max(HISTOGRAM_BYTES // max(node_bytes, 1), 1)

    def _passes(self, nodes: Ints, n_labels: int) -> list[Ints]:
        size = self._nodes_a_pass(n_labels)
        return [nodes[start : start + size] for start in range(0, len(nodes), size)]
