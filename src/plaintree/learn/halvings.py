"""Find nodes where no column helps alone but two do together, and halve one of the two."""

from math import log2

import numpy as np

from plaintree.arrays import Ints, Mask
from plaintree.kernels import entry
from plaintree.kernels.halvings import ROWS_A_WORD
from plaintree.kernels.layout import BLANK_RANK, CUT, FOLLOW, HALT, SQUARES_PER_BIT, UNGUIDED, Guide
from plaintree.learn.drafts import Draft, Drafter
from plaintree.learn.folds import most_folds

_MOST_ROWS = 4096  # A pair worth having shows in a sample this large.
_MOST_HALVINGS = 512
_HALVINGS_WANTED = 64  # A table this narrow has room for more than one halving of each column.
_QUANTILES = np.array([0.5, 0.25, 0.75])
_CLEAR_GAIN = 4.0  # A node whose split gains so many times what a pair needs is left alone.
_FEWEST_ROWS, _MOST_NODES = 16, 64
_DOUBT_BITS = 6.0  # A pair must beat what chance gains by this much.


class Halvings:
    """Up to three ways to halve each column: at its quartiles, or by its commonest levels."""

    def __init__(self, drafter: Drafter) -> None:
        self._drafter, data = drafter, drafter.data
        slots = data.column_order[:_MOST_HALVINGS]
        each = max(_HALVINGS_WANTED // max(len(slots), 1), 1)
        ranks = np.sort(drafter.ranked.ranks[slots[:, None], _thinned(drafter.rows, 512)])
        cuts = ranks[:, (_QUANTILES[:each] * (ranks.shape[1] - 1)).astype(np.int64)]
        halvings = []
        for slot, own, own_cuts in zip(slots.tolist(), ranks, cuts.tolist(), strict=True):
            if data.columns["kind"][slot] == CUT:
                below_top = int(own[max(own.searchsorted(own[-1]) - 1, 0)])
                spans = [(0, cut) for cut in dict.fromkeys(min(c, below_top) for c in own_cuts)]
            else:
                counts = np.bincount(own[own < BLANK_RANK])
                n_levels = int(np.count_nonzero(counts))
                n_wanted = min(each, len(_QUANTILES), 1 if n_levels == 2 else n_levels)
                spans = [(level, level) for level in np.argsort(-counts, kind="stable")[:n_wanted]]
            halvings += [(slot, *span) for span in spans]
        self._halvings = np.array(halvings, np.int64).reshape(-1, 3)
        self._fewest_rows = max(_FEWEST_ROWS, len(drafter.rows) / _MOST_NODES)
        # The rows of one group may be a single piece of evidence.
        rows_a_group = len(drafter.rows) / most_folds(drafter.backend.table, drafter.backend.rows)
        self.bits_needed = (2 * log2(max(len(halvings), 1)) + _DOUBT_BITS) * rows_a_group

    def _best(self, rows: Ints) -> int | None:
        """The halving that begins a pair which explains these rows far better than chance would."""
        drafter, rows = self._drafter, _thinned(rows, _MOST_ROWS)
        target = drafter.backend.table.target[rows]
        if drafter.backend.schema.classes:
            is_marked = target == np.bincount(target).argmax()
        else:
            is_marked = target > target.mean()
        sets = np.empty((len(self._halvings) + 1, -(-len(rows) // ROWS_A_WORD)), np.int64)
        halving, chi_squared = entry.best_halving(
            drafter.ranked.ranks,
            self._halvings,
            rows,
            is_marked.astype(np.int64),
            sets,
            np.empty(3 * len(sets)),
        )
        return halving if chi_squared > SQUARES_PER_BIT * self.bits_needed else None

    def placed(self, draft: Draft, guide: Guide, at: Mask) -> Guide | None:
        """The guide, with a halving at each of these nodes that has one. None if none has."""
        drafter, model = self._drafter, draft.model
        is_weak = at & (model.rows.sum(axis=1) >= self._fewest_rows)
        is_weak &= draft.bits_gained() < _CLEAR_GAIN * self.bits_needed
        if len(self._halvings) < 2 or not is_weak.any():
            return None
        stopping = guide._replace(nodes=guide.nodes.copy())
        stopping.nodes["order"][at] = HALT
        ends = drafter.leaves(stopping, drafter.rows)
        nodes = np.flatnonzero(is_weak).tolist()
        found = {node: self._best(drafter.rows[ends == node]) for node in nodes}
        halvings = {node: halving for node, halving in found.items() if halving is not None}
        return self._with_halvings(guide, halvings) if halvings else None

    def _with_halvings(self, guide: Guide, halvings: dict[int, int]) -> Guide:
        nodes, splits, lists = guide.nodes.copy(), guide.splits.copy(), [guide.levels]
        for node, halving in halvings.items():
            slot, _, rank = self._halvings[halving].tolist()
            column, split = self._drafter.data.columns[slot], splits[node]
            levels = np.arange(0 if column["kind"] == CUT else column["n_levels"], dtype=np.int32)
            above = self._next_above(slot, rank)
            nodes[node] = FOLLOW, UNGUIDED, UNGUIDED, 1
            split["column"], split["rank"], split["above"], split["blank"] = slot, rank, above, 1
            split["first_level"], split["n_levels"] = sum(map(len, lists)), len(levels)
            split["gain"] = split["penalty"] = split["low"] = 0
            lists.append(2 * levels + (levels != rank))
        return Guide(nodes, splits, np.concatenate(lists), False)

    def _next_above(self, slot: int, rank: int) -> int:
        """As `SPLIT` names it: a level or a row, or -1 if only blanks are higher."""
        ranked = self._drafter.ranked
        higher = np.where(ranked.ranks[slot] > rank, ranked.ranks[slot], BLANK_RANK)
        row = int(higher.argmin())
        if higher[row] == BLANK_RANK:
            return -1
        return int(higher[row]) if slot < ranked.n_coded else row


def _thinned(rows: Ints, most: int) -> Ints:
    """Rows at uneven steps, so that no period in the table's order can hide a column."""
    if len(rows) <= most:
        return rows
    places = (np.arange(most) * (5**0.5 - 1) / 2 % 1 * len(rows)).astype(np.int64)
    thinned: Ints = rows[np.unique(places)]
    return thinned
