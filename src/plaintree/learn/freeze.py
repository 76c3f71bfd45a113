"""Turn what the grower left into a model: ranks become thresholds, and counts become values."""

from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.schema import TEMPORAL
from plaintree.kernels import layout
from plaintree.kernels.layout import CodedTable
from plaintree.learn import thresholds
from plaintree.learn.fit_log import ColumnSplit, NodeLog
from plaintree.learn.grower import Growth, NodeSnapshot
from plaintree.learn.presort import Presorted
from plaintree.learn.recipes import Recipe
from plaintree.tree.edit import node_values, ranges
from plaintree.tree.model import BLEND, LEVEL, NODE, PASS, STOP, TEST, Model

_REASONS = (
    None,
    "empty",
    "pure",
    "too deep",
    "too few rows",
    "little risk",
    "no split",
    "little gain",
)


@dataclass(frozen=True)
class Freezer:
    presorted: Presorted
    recipe: Recipe
    data: CodedTable
    rows: Ints | None  # The training rows; None for all.
    costs: Floats | None
    trial: bool = False  # Nobody will read the tree, so it keeps no competitors.

    def model(self, growth: Growth) -> Model:
        grown, schema = growth.nodes, self.presorted.table.schema
        rows, weights = (part.copy() for part in np.hsplit(growth.counts, 2))
        weight, inner = weights.sum(axis=1), np.flatnonzero(grown["n_children"])
        first, n_tests = grown["first_split"][inner], grown["n_tests"][inner]
        n_competitors = grown["n_competitors"][inner]
        # A node's surrogates follow its competitors.
        chosen = ranges(first + n_competitors, n_tests)
        chosen[np.cumsum(n_tests) - n_tests] = first
        competitors = ranges(first + 1, n_competitors * (not self.trial))
        splits = growth.splits.take(np.concatenate([chosen, competitors]))
        cuts = self.cuts(splits)
        nodes = np.zeros(len(grown), NODE)
        for name in ("n_children", "n_tests", "share", "spread", "deviance"):
            nodes[name] = grown[name]
        nodes["fallback"], nodes["competitor_column"], nodes["competitor_cut"] = STOP, -1, np.nan
        sharing = self.recipe.params.blanks == layout.SHARE
        nodes["fallback"][inner] = BLEND if sharing else grown["heaviest"][inner]
        nodes["gain"][inner] = growth.splits["gain"][first] / weight[inner]
        if len(competitors):
            at = np.repeat(inner, n_competitors), ranges(0 * first, n_competitors)
            lost = splits[len(chosen) :]
            nodes["competitor_column"][at] = self.data.columns["index"][lost["column"]]
            nodes["competitor_gain"][at] = lost["gain"] / weight[at[0]]
            nodes["competitor_cut"][at] = cuts[len(chosen) :]
        heaviest = np.repeat(grown["heaviest"][inner], n_tests)
        tests, levels = self.tests(
            splits[: len(chosen)], cuts[: len(chosen)], heaviest, growth.levels
        )
        tests["agreement"][np.cumsum(n_tests) - n_tests] = 1.0
        parent = np.concatenate([[-1], np.repeat(np.arange(len(nodes)), nodes["n_children"])])
        values = node_values(parent, weights) if schema.classes else grown["mean"][:, None].copy()
        learner = self.recipe.algorithm, self.recipe.criterion
        kept = None if self.recipe.first_split is None else {"first_split": self.recipe.first_split}
        return Model(
            schema,
            *learner,
            nodes,
            tests,
            levels,
            rows,
            weights,
            values,
            self.costs,
            fit_options=kept,
        )

    def tests(
        self, splits: Array, cuts: Floats, heaviest: Ints, lists: Array
    ) -> tuple[Array, Array]:
        """The splits as a model's tests and levels. Their `first_level` indexes `lists`."""
        columns = self.data.columns
        tests = np.zeros(len(splits), TEST)
        tests["column"], tests["cut"] = columns["index"][splits["column"]], cuts
        tests["low"], tests["agreement"] = splits["low"], np.minimum(splits["gain"], 1)
        if self.recipe.strict:
            kinds = [column.kind for column in self.presorted.table.schema.columns]
            may_be_strict = np.array([kind != "integer" for kind in kinds], np.bool_)
            tests["strict"] = may_be_strict[tests["column"]] & ~np.isnan(cuts)
        if self.recipe.params.blanks == layout.LEARN:
            tests["blank"] = np.where(splits["blank"] >= 0, splits["blank"], heaviest)
            tests["unseen"] = tests["rest"] = heaviest
        else:
            tests["blank"] = PASS
            sharing = self.recipe.params.blanks == layout.SHARE
            tests["unseen"] = tests["rest"] = STOP if sharing else PASS
        if self.recipe.categories == layout.MULTIWAY:
            return tests, self._multiway_levels(splits["column"], tests)
        listed = lists[ranges(splits["first_level"], splits["n_levels"])]
        levels = np.empty(len(listed), LEVEL)
        levels["code"], levels["branch"] = listed >> 1, listed & 1
        tests["n_levels"] = splits["n_levels"]
        tests["first_level"] = np.cumsum(splits["n_levels"]) - splits["n_levels"]
        return tests, levels

    def _multiway_levels(self, slots: Ints, tests: Array) -> Array:
        """One list for each column, which all of its tests share."""
        columns = self.data.columns
        multiway = columns["kind"] == layout.MULTIWAY
        listed = ranges(columns["first_level"], columns["n_levels"] * multiway)
        codes = ranges(0 * columns["first_level"], columns["n_levels"] * multiway)
        branches = self.data.level_branch[listed]
        levels = np.empty(np.count_nonzero(branches >= 0), LEVEL)
        levels["code"], levels["branch"] = codes[branches >= 0], branches[branches >= 0]
        counts = columns["n_branches"] * multiway
        tests["n_levels"], tests["first_level"] = counts[slots], (np.cumsum(counts) - counts)[slots]
        return levels

    def cuts(self, splits: Array) -> Floats:
        """Each split's encoded threshold; NaN where it has none."""
        cuts = np.where(splits["below"] >= 0, np.inf, np.nan)
        table, level_values = self.presorted.table, self.presorted.level_values
        at = np.flatnonzero(splits["above"] >= 0)
        at = at[np.argsort(splits["column"][at], kind="stable")]
        slots, sides = splits["column"][at], np.stack([splits["below"][at], splits["above"][at]])
        gaps, numbers = np.empty(sides.shape), np.zeros(len(at), np.bool_)
        edges = np.flatnonzero(np.diff(slots, prepend=-1, append=-1)).tolist()
        for span in map(slice, edges, edges[1:]):
            slot = int(slots[span.start])
            index = self.presorted.order[slot]
            values = level_values[slot] if slot < len(level_values) else table.columns[index]
            below, above = gaps[:, span] = values[sides[:, span]].astype(np.float64)
            kind = table.schema.columns[index].kind
            if kind in TEMPORAL:
                cuts[at[span]] = thresholds.time_cuts(
                    below, above, self.recipe.strict, kind == "date"
                )
            elif kind != "number":
                strict = self.recipe.strict and kind != "integer"
                cuts[at[span]] = np.floor((below + above) / 2) + strict * 0.5
            elif self.recipe.cuts == "seen":
                cuts[at[span]] = thresholds.seen_cuts(below, above, self._sorted(slot, index))
            else:
                numbers[span] = True
        if numbers.any():
            cuts[at[numbers]] = self._number_cuts(*gaps[:, numbers])
        return cuts

    def _number_cuts(self, below: Floats, above: Floats) -> Floats:
        if self.recipe.cuts == "round":
            return thresholds.round_cuts(below, above)
        return thresholds.midpoints(below, above, self.recipe.strict)

    def _sorted(self, slot: int, index: int) -> Array:
        if self.rows is None and slot < len(self.presorted.level_values):
            return self.presorted.level_values[slot]
        values = self.presorted.table.columns[index]
        return np.sort((values if self.rows is None else values[self.rows]).astype(np.float64))

    def node_log(self, growth: Growth, node: int, snapshot: NodeSnapshot) -> NodeLog:
        candidates, weight = [], np.hsplit(growth.counts[node], 2)[1].sum()
        if snapshot.found is not None:
            found, lists = _with_followed_split(growth, node, snapshot, self.data)
            found = found[self.data.column_order]
            found = found[found["gain"] > layout.NO_SCORE]
            for split, cut in zip(found, self.cuts(found).tolist(), strict=True):
                column = self.data.columns[split["column"]]
                listed = lists[column["first_level"] :][: split["n_levels"]].tolist()
                candidates.append(
                    ColumnSplit(
                        column=int(column["index"]),
                        gain=float(split["gain"] / weight),
                        penalty=float(split["penalty"] / weight),
                        information=float(split["information"]),
                        n_cuts=int(split["n_cuts"]),
                        averaged=bool(column["averaged"]),
                        cut=None if np.isnan(cut) else cut,
                        groups={entry >> 1: entry & 1 for entry in listed},
                        blank=int(split["blank"]) if split["blank"] >= 0 else None,
                    )
                )
        reason = _REASONS[growth.nodes["reason"][node]]
        overruled = bool(growth.nodes["overruled"][node])
        return NodeLog(snapshot.rows, snapshot.fractions, candidates, reason, overruled)


def _with_followed_split(
    growth: Growth, node: int, snapshot: NodeSnapshot, data: CodedTable
) -> tuple[Array, Array]:
    """A node's `found` and `listed`. A split that a guide gave stands in for its column's best."""
    assert snapshot.found is not None
    found, listed, grown = snapshot.found.copy(), snapshot.listed.copy(), growth.nodes[node]
    if grown["overruled"]:
        split = growth.splits[grown["first_split"]]
        found[split["column"]] = split
        own = growth.levels[split["first_level"] :][: split["n_levels"]]
        listed[data.columns["first_level"][split["column"]] :][: len(own)] = own
    return found, listed
