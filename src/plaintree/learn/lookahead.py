"""auto's search for a better tree than the greedy one: look ahead, then refine.

Every tree that it tries comes from the one grower, steered by a guide.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import ceil, log

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.kernels import entry
from plaintree.kernels.layout import HALT, SPLIT, SQUARES_PER_BIT, Guide
from plaintree.kernels.refine import Refining
from plaintree.learn import pruning
from plaintree.learn.drafts import Draft, Drafter, has_many_classes
from plaintree.learn.halvings import Halvings
from plaintree.learn.losses import impurity_risk, savings, training_risk

_RUNNERS_UP = (4, 2, 1)  # The columns tried besides the best, at each depth from the root.
_MOST_DEPTHS = 6
_CELLS_FOR_FULL_SEARCH = 150_000  # A larger table tries fewer, so the work stays about the same.
_MANY_CLASSES_SAVING = 10
_REFINEMENTS = 2
_CLEAR_WIN = 1.0  # In leaves: what a pair must gain to overrule the size that the trials chose.
_TEMPERATURE = 2.5  # In bits: see `refine.centre_cut`.


@dataclass(frozen=True)
class Priced:
    """A draft, pruned at a price for each leaf and to at `most` so many leaves."""

    draft: Draft
    price: float
    most: int | None
    max_leaves: int | None  # The user's own limit, which `most` may rise to.

    @cached_property
    def pruning(self) -> pruning.KeptSplits:
        return self.draft.pruning(self.price, self.most)

    @property
    def kept(self) -> Mask:
        return self.pruning.split

    @cached_property
    def reached(self) -> Mask:
        """The nodes that the pruned tree has."""
        reached: Mask = self.kept[self.draft.model.parent]
        reached[0] = True
        return reached

    @cached_property
    def profit(self) -> float:
        return self.draft.profit(self.kept, self.price)

    def profits_below(self, price: float) -> Floats:
        """(nodes,): the `profit` of the best pruning of each node's subtree, without a budget."""
        model, risk = self.draft.model, self.draft.charged_risk
        profits = np.zeros(model.n_nodes)
        entry.paying_splits(
            model.parent, savings(model, risk) / self.draft.risk[0] - price, 0.0, profits
        )
        return profits.clip(0).round(9)

    @property
    def marginal_price(self) -> float:
        """The price, or the worth of the best split that the budget shuts out."""
        worth = self.draft.worth
        if self.most is None or self.most > len(worth):
            return self.price
        return max(self.price, float(np.sort(worth)[-self.most]))


class Search:
    """`effort` scales the count of trees that are tried. Nothing depends on the clock."""

    def __init__(self, drafter: Drafter, effort: float) -> None:
        self._drafter = drafter
        self._keeps_root = drafter.backend.options.first_split is not None
        self._halvings = Halvings(drafter)
        scale = effort * min(_CELLS_FOR_FULL_SEARCH / max(drafter.n_cells, 1), 1)
        scale /= _MANY_CLASSES_SAVING if has_many_classes(drafter.backend.schema) else 1
        deeper = (0.5,) * (_MOST_DEPTHS - len(_RUNNERS_UP)) * (effort > 1)
        most = len(drafter.data.columns) - 1
        self._runners_up = [min(round(each * scale), most) for each in (*_RUNNERS_UP, *deeper)]
        self._refinements = min(ceil(_REFINEMENTS * scale), 2 * _REFINEMENTS)

    def sure_price(self, tree: Priced, simplicity: float) -> float:
        """A price that chance cannot pay, nor a leaf that is not worth its `simplicity`."""
        model = tree.draft.model
        bits = (
            impurity_risk(model)[0] if model.schema.classes else model.rows[0, 0] / SQUARES_PER_BIT
        )
        n_leaves = np.count_nonzero(tree.kept) + 1
        return max(
            self._halvings.bits_needed / 2 / float(bits), simplicity / (n_leaves + 2) / log(2)
        )

    def improved(self, tree: Priced, simplicity: float) -> Priced:
        if not tree.draft.risk[0] or tree.max_leaves == 1:
            return tree
        for depth, runners_up in enumerate(self._runners_up):
            if depth or not self._keeps_root:
                nodes = tree.reached & (tree.draft.model.depths == depth)
                tree = self._looked_ahead(tree, nodes, runners_up, simplicity)
        nodes = tree.reached & ~tree.kept & (tree.draft.model.depths >= len(self._runners_up))
        tree = self._looked_ahead(tree, nodes, 0, simplicity)
        for _ in range(self._refinements):
            before, tree = tree, self._refined(tree) if tree.kept[0] else tree
            if tree.profit == before.profit:
                break
        return tree

    def _looked_ahead(
        self, tree: Priced, nodes: Mask, runners_up: int, simplicity: float
    ) -> Priced:
        """Give each of the nodes, of which none is below another, the split that ends best."""
        if not nodes.any():
            return tree
        # Under a budget each try is judged as a whole tree too, so it must be one.
        elsewhere = HALT if tree.most is None else 0
        tried = nodes & (tree.draft.model.nodes["n_children"] > 0) & tree.kept[0]
        guides = [
            _passing_over(tree.draft.guide(tree.kept, elsewhere), tried, count + 1)
            for count in range(runners_up * bool(tried.any()))
        ]
        best = self._best_of(tree, tried, guides)
        halved = self._halvings.placed(tree.draft, tree.draft.guide(tree.kept, 0), nodes)
        if halved is None:
            return best
        # The greedy trials were blind to such a pair, so they may have set the price too high.
        price = min(tree.price, self.sure_price(tree, simplicity))
        freed = replace(tree, price=price, most=tree.max_leaves)
        paired = self._best_of(freed, nodes, [halved])
        gain = paired.profit - max(freed.profit, replace(freed, draft=best.draft).profit)
        return paired if gain > _CLEAR_WIN * price else best

    def _best_of(self, tree: Priced, nodes: Mask, guides: list[Guide]) -> Priced:
        """The guides differ from the tree only at `nodes`. Each node takes its own best."""
        grow = partial(self._drafter.grow, tree.draft.recipe)
        tries = [replace(tree, draft=draft) for draft in self._drafter.map(grow, guides)]
        if not nodes[0] and tries:
            price, places = tree.marginal_price, np.flatnonzero(nodes)
            profits = np.zeros((len(tries) + 1, len(nodes) + 1))  # The last takes the unguided.
            profits[0, :-1] = tree.profits_below(price)
            for row, each in zip(profits[1:], tries, strict=True):
                row[each.draft.growth.nodes["guide"]] = each.profits_below(price)
            winners = profits[:, places].argmax(axis=0)
            tries = tries if tree.most is not None else []
            if winners.any():
                joined = tree.draft.guide(tree.kept, 0)._replace(levels=guides[-1].levels)
                for winner, guide in enumerate(guides, 1):
                    won = places[winners == winner]
                    joined.nodes[won], joined.splits[won] = guide.nodes[won], guide.splits[won]
                tries.append(replace(tree, draft=grow(joined)))
        return max([tree, *tries], key=lambda each: each.profit)

    @cached_property
    def _keys(self) -> Ints:
        drafter = self._drafter
        is_used = np.zeros(drafter.backend.table.n_rows, np.int64)
        is_used[drafter.rows] = 1
        keys = np.empty((len(drafter.data.columns) + 1, len(drafter.rows)), np.int64)
        entry.sort_keys(drafter.ranked, drafter.presorted.runs, is_used, np.empty(258, "i8"), keys)
        return keys

    def _refined(self, tree: Priced) -> Priced:
        """Move each split to suit the subtrees below it, then grow the leaves on."""
        drafter, draft = self._drafter, tree.draft
        guide, most_levels = draft.guide(tree.kept, 0), int(drafter.data.columns["n_levels"].max())
        room = min(len(drafter.rows), most_levels) * np.count_nonzero(tree.kept)
        n_listed = len(guide.levels)
        guide = guide._replace(levels=np.concatenate([guide.levels, np.empty(room, np.int32)]))
        spans = np.zeros((len(guide.nodes), 2), np.int64)
        spans[0, 1] = len(drafter.rows)
        bit = draft.risk_a_bit
        if not draft.model.schema.classes:
            bit = SQUARES_PER_BIT * draft.risk[tree.reached & ~tree.kept].sum() / len(drafter.rows)
        # A tree without errors has its cuts where they belong.
        has_errors = training_risk(draft.model)[tree.reached & ~tree.kept].any()
        work = Refining(
            losses=draft.row_losses(),
            bit=bit,
            penalty=draft.recipe.params.cut_penalty * bit / draft.risk_a_bit,
            temperature=_TEMPERATURE * bit * has_errors,
            tolerance=pruning.ROUNDING * draft.risk[0],
            keeps_root=self._keeps_root,
            keys=self._keys.copy(),
            spans=spans,
            leads=np.empty(drafter.backend.table.n_rows),
            found=np.zeros(2, SPLIT),
            listed=np.empty(2 * most_levels, np.int32),
        )
        entry.refine_splits(
            draft.recipe.params, drafter.data, drafter.ranked, guide, work, n_listed
        )
        return replace(tree, draft=drafter.grow(draft.recipe, guide))


def _passing_over(guide: Guide, nodes: Mask, count: int) -> Guide:
    guide.nodes["order"][nodes] = count
    return guide
