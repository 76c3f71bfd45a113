"""Hand summed counts to the in-memory engine. Only this file knows how its kernels are driven."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.batch.codebook import Codebook
from plaintree.batch.pairs import Forced, PairSearch
from plaintree.kernels import grow, layout, partition, search, visit
from plaintree.kernels.jit import runner
from plaintree.kernels.layout import COUNT, COUNT_SLACK, NO_SCORE, WEIGHT, Arena
from plaintree.learn import workspace
from plaintree.learn.freeze import Freezer
from plaintree.learn.grower import Growth
from plaintree.learn.presort import Presorted
from plaintree.learn.recipes import Recipe
from plaintree.tree.model import Model

Kept = tuple[Array, Array]  # One SPLIT, and its list of levels.


@dataclass(frozen=True)
class Choice:
    """A node's split. The branches' sums leave out the rows that the split cannot place."""

    split: Kept
    rivals: list[Kept]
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


class Scorer:
    """The engine, at a node that has no rows of its own and whose histograms are filled for it."""

    def __init__(self, codebook: Codebook, recipe: Recipe, costs: Floats | None) -> None:
        outline, tops = codebook.outline, list(codebook.tops)
        self.rules, self.regressing = recipe.rules, not outline.schema.classes
        no_codes, no_runs = np.empty((0, len(tops)), np.uint8), np.empty((0, 0), np.int64)
        order, no_labels = list(range(len(tops))), np.empty(0, np.uint16)
        presorted = Presorted(outline, order, no_codes, tops, no_runs, no_labels)
        self._data = data = workspace.describe(presorted, recipe, None, None)
        self._freezer = _BinFreezer(presorted, recipe, data, None, costs, edges=codebook.edges)
        n_classes = max(len(outline.schema.classes), 1)
        self._visit = workspace.new_visit(data, n_classes, 0)
        self._scratch = workspace.new_scratch(data, self.rules, n_classes, 0)
        self._sprout = workspace.new_sprout(n_classes, 1)
        self._arena = Arena(np.empty(0, np.uint32), np.empty(0), no_runs)
        self._state = self._visit.state[0]
        self.first_cell, self.n_cells = data.first_cell, len(self._scratch.cells)

    def model(self, growth: Growth) -> Model:
        return self._freezer.model(growth)

    def may_split(self, counts: Floats, risk: Floats, depth: int) -> Array:
        """For each node; counts: (nodes, 2 * classes). The limits of `visit.weigh_node`."""
        n_rows, rules = np.hsplit(counts, 2)[0].sum(axis=1), self.rules
        enough: Array = (n_rows >= rules.min_split - COUNT_SLACK) & (risk > max(rules.min_risk, 0))
        return enough & (depth < rules.max_depth) & (self.n_cells > 0)

    def choose(
        self,
        cells: Floats,
        counts: Floats,
        risk: float,
        plain: bool,
        depth: int,
        consult: Callable[[PairSearch], Forced | None],
    ) -> Choice | None:
        """cells: (cells, width), with regression's amounts about the node's mean."""
        rules, state, total, found = self.rules, self._state, self._visit.total, self._visit.found
        visit.sum_classes(counts, total)
        state["tolerance"], state["bit"] = rules.tolerance * total[WEIGHT], 1.0
        if self.regressing:
            total[0], state["tolerance"] = 0.0, rules.tolerance * risk
            state["bit"] = layout.SQUARES_PER_BIT * risk / total[WEIGHT]
        self._search(grow.SEARCH, self._scratch.cells, cells, plain)
        tolerance, data = float(state["tolerance"]), self._data
        choose_column = runner(search.choose_column, 10 * len(found))
        winner = choose_column(
            rules, data.columns, data.column_order, found, total[WEIGHT], tolerance
        )
        opened, listed = state.copy(), self._visit.listed
        opened["size"], opened["depth"], opened["forced"] = total[COUNT], depth, layout.UNASKED
        if grow.is_stuck(rules, opened, found, winner):
            light = data._replace(logs=np.empty(0))
            if forced := consult(PairSearch(rules, light, found, listed, total, state["bit"])):
                winner, found[:], listed[:] = forced
        if winner < 0:
            return None
        floor = search.least_rival(rules, opened, found[winner]["gain"])
        split = self._keep(winner)
        rivals = self._best(layout.N_RIVALS, floor, tolerance)
        weights, amounts = self._by_branch(split[0], cells, plain)
        heaviest = 0
        for branch, weight in enumerate(weights.tolist()):
            if weight > weights[heaviest] + grow.AGREEMENT_TOLERANCE * total[WEIGHT]:
                heaviest = branch
        return Choice(split, rivals, heaviest, weights, amounts)

    def surrogates(self, choice: Choice, votes: Floats, weight: float, plain: bool) -> list[Kept]:
        """votes: (cells, width), counted by the split's branch. `weight` is the whole node's."""
        self._state["tolerance"] = tolerance = grow.AGREEMENT_TOLERANCE * weight
        self._search(grow.MIMIC, self._scratch.vote_cells, votes, plain)
        self._visit.found["gain"][choice.split[0]["column"]] = NO_SCORE
        found = self._best(self.rules.surrogates, choice.weights[choice.heaviest], tolerance)
        for split, _ in found:
            split["gain"] /= choice.weights.sum()
        return found

    def _search(self, phase: int, own_cells: Floats, cells: Floats, plain: bool) -> None:
        own_cells[:, : cells.shape[1]], self._state["plain"] = cells, plain
        arrays = self._data, self._arena, self._visit, self._scratch, self._sprout
        runner(grow.advance, 20 * cells.size)(self.rules, *arrays, phase, 0, 1, 0)

    def _keep(self, slot: int) -> Kept:
        found, first = self._visit.found, self._data.columns["first_level"][slot]
        split = found[slot : slot + 1].copy()
        found["gain"][slot] = NO_SCORE
        return split, self._visit.listed[first : first + split["n_levels"][0]].copy()

    def _best(self, most: int, floor: float, tolerance: float) -> list[Kept]:
        found, kept = self._visit.found, list[Kept]()
        best_gain = runner(grow.best_gain, 2 * len(found))
        while len(kept) < most:
            if (slot := best_gain(found, self._data.column_order, float(floor), tolerance)) < 0:
                break
            kept.append(self._keep(slot))
        return kept

    def _by_branch(self, split: Array, cells: Floats, plain: bool) -> tuple[Floats, Floats]:
        column = self._data.columns[split["column"][0]]
        n_branches = int(column["n_branches"]) if column["kind"] == layout.MULTIWAY else 2
        lookup: Ints = np.empty(column["n_levels"] + 1, np.int32)
        runner(partition.fill_lookup, len(lookup))(
            split[0], column, self._visit.listed, self._data.level_branch, n_branches, lookup
        )
        lookup[lookup < 0] = n_branches
        own = cells[column["first_level"] :][: len(lookup)]
        sums = own.sum(axis=1) if plain else own[:, WEIGHT], own[:, 0]
        weights, amounts = (np.bincount(lookup, each, n_branches + 1)[:-1] for each in sums)
        return weights.astype(np.float64), amounts.astype(np.float64)
