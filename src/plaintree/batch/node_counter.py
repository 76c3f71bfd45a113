"""Ask a store about the rows that reach the nodes of a model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.batch.counting import CountRequest, NodeCounts
from plaintree.batch.encoder import HELD_OUT, SAMPLED, TRAINING, BatchEncoder
from plaintree.batch.store import Answer, Store
from plaintree.kernels.batch_counts import Chunk
from plaintree.kernels.route import STOP, Routes
from plaintree.learn.losses import HeldOutCounts
from plaintree.progress import Progress
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model
from plaintree.tree.router import Router


class NodeCounter:
    """`factors` multiply the weights of each class. `passes_ahead` is a guess, for the bar."""

    def __init__(
        self, store: Store, encoder: BatchEncoder, sharing: bool, progress: Progress
    ) -> None:
        self._store, self._encoder, self._progress = store, encoder, progress
        schema = encoder.schema
        self.factors: Floats = np.ones(max(len(schema.classes), 1))
        self.passes_ahead = 0
        in_fractions = sharing and any(column.has_blanks for column in schema.columns)
        self._is_unweighted = encoder.plan.roles.weights is None and not in_fractions

    @property
    def unweighted(self) -> bool:
        classifying = bool(self._encoder.schema.classes)
        return classifying and self._is_unweighted and bool((self.factors == 1).all())

    def request(self, model: Model, nodes: Ints, centres: Floats, roles: int) -> CountRequest:
        """For the rows that end at `nodes`, without histograms. Regression uses `centres`."""
        place_of = np.full(model.n_nodes, -1, np.int64)
        place_of[nodes] = np.arange(len(nodes))
        return CountRequest(
            routes=self._routes(model, place_of >= 0),
            roles=roles,
            place_of=place_of,
            n_places=len(nodes),
            factors=self.factors,
            centres=np.array(centres[:0] if model.schema.classes else centres, np.float64),
            unweighted=self.unweighted,
            n_rows=self._encoder.plan.n_rows,
        )

    def ask(self, request: CountRequest) -> NodeCounts:
        progress = self._progress
        progress.total = progress.done + request.n_rows * (1 + self.passes_ahead)
        return self._store.count(request, progress.advance)

    def consult(
        self, model: Model, node: int, roles: int, judge: Callable[[Chunk], Answer]
    ) -> Answer:
        """What `judge` makes of the sampled rows at a node."""
        request = self.request(model, np.array([node]), np.empty(0), roles * SAMPLED)
        return self._store.consult(request, judge)

    def held_out_counts(self, model: Model) -> HeldOutCounts:
        self.passes_ahead = 0
        centres = np.full(model.n_nodes, model.values[0, 0])
        tally = self.ask(self.request(model, np.arange(model.n_nodes), centres, HELD_OUT))
        ending = np.hsplit(tally.counts, 2)[1]
        ending = ending.copy() if model.schema.classes else np.hstack([ending, tally.moments])
        return HeldOutCounts(ending, subtree_sums(model, ending))

    def with_held_out_rows(self, model: Model) -> Model:
        """A two-way tree's counts, means and spreads, from all rows. Probabilities stay to do."""
        means, everyone = model.values[:, 0], TRAINING | HELD_OUT
        tally = self.ask(self.request(model, np.arange(model.n_nodes), means, everyone))
        rows, weights = (subtree_sums(model, half) for half in np.hsplit(tally.counts, 2))
        nodes, weight = model.nodes.copy(), weights.sum(axis=1)
        nodes["share"][1:] = weight[1:] / weight[model.parent[1:]]
        model = replace(model, nodes=nodes, rows=rows, weights=weights)
        if model.schema.classes:
            return model
        errors, squares = tally.moments.T.copy()
        for span in model.nodes_by_depth[:0:-1]:
            parent = model.parent[span]
            gap = means[span] - means[parent]
            np.add.at(
                squares, parent, squares[span] + gap * (2 * errors[span] + gap * weight[span])
            )
            np.add.at(errors, parent, errors[span] + gap * weight[span])
        shift = errors / weight
        nodes["spread"] = np.sqrt(np.maximum(squares / weight - shift**2, 0))
        return replace(model, values=(means + shift)[:, None])

    def _routes(self, model: Model, is_counted: Mask) -> Routes:
        """The model's routes, with each threshold as the highest code on its low side.

        A row stops as soon as it can reach no counted node: in a wide level, most do at once.
        """
        routes, slots = Router(model).routes, model.tests["column"].astype(np.int64)
        cut, is_idle = routes.cut.copy(), subtree_sums(model, is_counted) == 0
        routes.n_tests[is_idle], routes.fallback[is_idle] = 0, STOP
        for slot in model.used_columns:
            at = np.flatnonzero((slots == slot) & ~np.isnan(cut))
            cut[at] = np.searchsorted(self._encoder.tops[slot], cut[at], side="right") - 1
        return routes._replace(slot=slots, coded=np.ones(len(slots), np.bool_), cut=cut)
