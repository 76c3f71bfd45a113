"""Hand summed counts to the in-memory engine. Only this file knows how its kernels are driven."""

from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.batch.encoder import BatchEncoder
from plaintree.kernels import choose, entry, grow, layout, open_node
from plaintree.kernels.layout import NO_SCORE, WEIGHT, RowBuffers
from plaintree.learn import workspace
from plaintree.learn.freeze import Freezer
from plaintree.learn.grower import Growth
from plaintree.learn.presort import Presorted
from plaintree.learn.recipes import Recipe
from plaintree.tree.model import Model

Kept = tuple[Array, Array]  # One SPLIT, and its list of levels.


@dataclass(frozen=True)
class ChosenSplit:
    """A node's split. The branches' sums leave out the rows that the split cannot place."""

    test: Kept
    competitors: list[Kept]
    heaviest: int
    weights: Floats  # (branches,)
    amounts: Floats  # (branches,) for regression, about the node's mean


@dataclass(frozen=True)
class _BinFreezer(Freezer):
    """A binned column can be cut only at an edge, since no other count is known."""

    edges: dict[int, Floats] | None = None

    def cuts(self, splits: Array) -> Floats:
        cuts = super().cuts(splits)
        for slot, edges in (self.edges or {}).items():
            at = np.flatnonzero((splits["column"] == slot) & (splits["above"] >= 0))
            cuts[at] = edges[(splits["below"][at] + splits["above"][at] - 1) // 2]
        return cuts


class SplitSearch:
    """The engine, at a node that has no rows of its own and whose histograms are filled for it."""

    def __init__(self, encoder: BatchEncoder, recipe: Recipe, costs: Floats | None) -> None:
        outline, tops = encoder.outline, list(encoder.tops)
        self.params, self.regressing = recipe.params, not outline.schema.classes
        no_codes, no_runs = np.empty((0, len(tops)), np.uint8), np.empty((0, 0), np.int64)
        order, no_labels = list(range(len(tops))), np.empty(0, np.uint16)
        presorted = Presorted(outline, order, no_codes, tops, no_runs, no_labels)
        self._data = data = workspace.describe(presorted, recipe, None, None)
        self._freezer = _BinFreezer(presorted, recipe, data, None, costs, edges=encoder.edges)
        n_classes = max(len(outline.schema.classes), 1)
        self._opened = workspace.new_open_node(data, n_classes, 0)
        self._scratch = workspace.new_scratch(data, self.params, n_classes, 0)
        self._output = workspace.new_node_buffers(n_classes, 1)
        self._buffers = RowBuffers(np.empty(0, np.uint32), np.empty(0), no_runs)
        self._state = self._opened.state[0]
        self.first_cell, self.n_cells = data.first_cell, len(self._scratch.cells)

    def model(self, growth: Growth) -> Model:
        return self._freezer.model(growth)

    def may_split(self, counts: Floats, risk: Floats, depth: int) -> Array:
        """For each node; counts: (nodes, 2 * classes)."""
        sizes = zip(np.hsplit(counts, 2)[0].sum(axis=1).tolist(), risk.tolist(), strict=True)
        reasons = np.array([open_node.why_leaf(self.params, depth, *size) for size in sizes])
        splittable: Array = (reasons == layout.NOT_A_LEAF) & (self.n_cells > 0)
        return splittable

    def choose(
        self,
        cells: Floats,
        counts: Floats,
        risk: float,
        unweighted: bool,
        depth: int,
    ) -> ChosenSplit | None:
        """cells: (cells, width), with regression's amounts about the node's mean."""
        params, state = self.params, self._state
        total, found = self._opened.total, self._opened.found
        open_node.sum_classes(counts, total)
        state["tolerance"], state["bit"] = params.tolerance * total[WEIGHT], 1.0
        if self.regressing:
            total[0], state["tolerance"] = 0.0, params.tolerance * risk
            state["bit"] = layout.SQUARES_PER_BIT * risk / total[WEIGHT]
        self._search(grow.SEARCH, self._scratch.cells, cells, unweighted)
        tolerance, data = float(state["tolerance"]), self._data
        winner = entry.choose_column(
            params, data.columns, data.column_order, found, total[WEIGHT], tolerance
        )
        described = state.copy()
        described["depth"] = depth
        if winner < 0:
            return None
        floor = choose.competitor_floor(params, described, found[winner]["gain"])
        split = self._keep(winner)
        competitors = self._best(layout.N_COMPETITORS, floor, tolerance)
        weights, amounts = self._by_branch(split[0], cells, unweighted)
        heaviest = 0
        for branch, weight in enumerate(weights.tolist()):
            if weight > weights[heaviest] + grow.AGREEMENT_TOLERANCE * total[WEIGHT]:
                heaviest = branch
        return ChosenSplit(split, competitors, heaviest, weights, amounts)

    def surrogates(
        self, chosen: ChosenSplit, votes: Floats, weight: float, unweighted: bool
    ) -> list[Kept]:
        """votes: (cells, width), counted by the split's branch. `weight` is the whole node's."""
        self._state["tolerance"] = tolerance = grow.AGREEMENT_TOLERANCE * weight
        self._search(grow.FIND_SURROGATES, self._scratch.vote_cells, votes, unweighted)
        self._opened.found["gain"][chosen.test[0]["column"]] = NO_SCORE
        found = self._best(self.params.surrogates, chosen.weights[chosen.heaviest], tolerance)
        for split, _ in found:
            split["gain"] /= chosen.weights.sum()
        return found

    def _search(self, phase: int, own_cells: Floats, cells: Floats, unweighted: bool) -> None:
        own_cells[:, : cells.shape[1]], self._state["unweighted"] = cells, unweighted
        arrays = self._buffers, self._opened, self._scratch, self._output
        entry.advance(self.params, self._data, layout.NO_GUIDE, *arrays, phase, 0, 1, 0)

    def _keep(self, slot: int) -> Kept:
        found, first = self._opened.found, self._data.columns["first_level"][slot]
        split = found[slot : slot + 1].copy()
        found["gain"][slot] = NO_SCORE
        return split, self._opened.listed[first : first + split["n_levels"][0]].copy()

    def _best(self, most: int, floor: float, tolerance: float) -> list[Kept]:
        found, kept = self._opened.found, list[Kept]()
        while len(kept) < most:
            slot = entry.best_gain(found, self._data.column_order, float(floor), tolerance)
            if slot < 0:
                break
            kept.append(self._keep(slot))
        return kept

    def _by_branch(self, split: Array, cells: Floats, unweighted: bool) -> tuple[Floats, Floats]:
        column = self._data.columns[split["column"][0]]
        n_branches = int(column["n_branches"]) if column["kind"] == layout.MULTIWAY else 2
        lookup: Ints = np.empty(column["n_levels"] + 1, np.int32)
        entry.fill_lookup(
            split[0], column, self._opened.listed, self._data.level_branch, n_branches, lookup
        )
        lookup[lookup < 0] = n_branches
        own = cells[column["first_level"] :][: len(lookup)]
        sums = own.sum(axis=1) if unweighted else own[:, WEIGHT], own[:, 0]
        weights, amounts = (np.bincount(lookup, each, n_branches + 1)[:-1] for each in sums)
        return weights.astype(np.float64), amounts.astype(np.float64)
