"""Ask a store about the rows that reach the nodes of a model."""

from collections.abc import Callable

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.batch.counting import CountRequest, NodeCounts
from plaintree.batch.encoder import TRAINING, BatchEncoder
from plaintree.batch.store import Answer, Store
from plaintree.kernels.batch_counts import Chunk
from plaintree.kernels.route import STOP, Routes
from plaintree.learn.losses import HeldOutCounts
from plaintree.progress import Progress
from plaintree.tree.edit import recounted, subtree_sums
from plaintree.tree.model import LEVEL, NODE, TEST, Model
from plaintree.tree.router import Router


class NodeCounter:
    """`factors` multiply the weights of each class. `passes_ahead` is a guess, for the bar."""

    def __init__(self, store: Store, encoder: BatchEncoder, progress: Progress) -> None:
        self._store, self._encoder, self._progress = store, encoder, progress
        self.factors: Floats = np.ones(max(len(encoder.schema.classes), 1))
        self.passes_ahead = 0
        self.shares_blanks = False

    @property
    def unweighted(self) -> bool:
        """Whether each row counts exactly 1 for its class, wherever it arrives."""
        schema = self._encoder.schema
        if self.shares_blanks and any(column.has_blanks for column in schema.columns):
            return False
        has_weights = self._encoder.plan.roles.weights is not None or (self.factors != 1).any()
        return bool(schema.classes) and not has_weights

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

    def gather(self, judge: Callable[[Chunk], Answer], roles: int = TRAINING) -> Answer:
        """What `judge` makes of all the rows that have one of the roles, at once."""
        nodes, one = np.zeros(1, NODE), np.ones((1, len(self.factors)))
        tests, levels = np.zeros(0, TEST), np.zeros(0, LEVEL)
        nodes["fallback"] = STOP
        leaf = Model(self._encoder.schema, "", "", nodes, tests, levels, one, one, one, None)
        return self._store.consult(self.request(leaf, np.arange(1), np.empty(0), roles), judge)

    def held_out_counts(self, model: Model, roles: int) -> HeldOutCounts:
        self.passes_ahead = 0
        centres = np.full(model.n_nodes, model.values[0, 0])
        counted = self.ask(self.request(model, np.arange(model.n_nodes), centres, roles))
        ending = np.hsplit(counted.counts, 2)[1]
        ending = ending.copy() if model.schema.classes else np.hstack([ending, counted.moments])
        return HeldOutCounts(ending, subtree_sums(model, ending))

    def recount(self, model: Model, roles: int) -> Model:
        counted = self.ask(self.request(model, np.arange(model.n_nodes), model.values[:, 0], roles))
        return recounted(model, counted.counts, counted.moments)

    def _routes(self, model: Model, is_counted: Mask) -> Routes:
        """The model's routes, with each threshold as the highest code on its low side.

        A row stops as soon as it can reach no counted node: at a wide depth, most do at once.
        """
        routes, slots = Router(model).routes, model.tests["column"].astype(np.int64)
        cut, is_idle = routes.cut.copy(), subtree_sums(model, is_counted) == 0
        routes.n_tests[is_idle], routes.fallback[is_idle] = 0, STOP
        for slot in model.used_columns:
            at = np.flatnonzero((slots == slot) & ~np.isnan(cut))
            cut[at] = np.searchsorted(self._encoder.tops[slot], cut[at], side="right") - 1
        return routes._replace(slot=slots, coded=np.ones(len(slots), np.bool_), cut=cut)
