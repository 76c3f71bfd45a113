"""When no single column helps a node, look for two that help together, as in XOR."""

from dataclasses import dataclass
from math import log2

import numpy as np

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.kernels import layout
from plaintree.kernels.layout import CodedTable, GrowParams, OpenNode, RowBuffers

_MOST_ROWS = 4096  # A pair worth having shows in a sample this large.
_MOST_HALVINGS = 512
_QUANTILES = (0.5, 0.25, 0.75)  # A wide table has room for only the first.
_PAIRS_SCORED = 12
_FEW_LEVELS = 4  # Every halving of so few levels is tried; of more, each large level alone.
_MOST_CLASSES = 4
_DOUBT_BITS = 6.0  # A pair must beat the penalty for the search by this much.
_BLANK = layout.BLANK_RANK


@dataclass(frozen=True)
class _Node:
    """The open node's rows, or some of them. amounts: (positions, classes or 1)."""

    amounts: Floats
    weights: Floats

    def score(self, amounts: Floats, weights: Floats) -> Floats:
        """In bits. The last axis of `amounts` is the class."""
        weights = np.maximum(weights, 1e-9)
        scores: Floats
        if amounts.shape[-1] == 1:
            scores = amounts[..., 0] ** 2 / weights
        else:
            shares = np.maximum(amounts, 1e-30) / weights[..., None]
            scores = (amounts * np.log2(shares)).sum(axis=-1)
        return scores


def force_best_pair(
    params: GrowParams, data: CodedTable, buffers: RowBuffers, opened: OpenNode
) -> None:
    """Force the first column of a pair that gains far more than chance; else free the choice."""
    state = opened.state[0]
    state["forced"] = layout.FREE
    usable = np.flatnonzero(opened.found["gain"] > layout.NO_SCORE)[:_MOST_HALVINGS]
    if len(usable) < 2:
        return
    span = slice(state["start"], state["start"] + state["size"])
    step = -(-int(state["size"]) // _MOST_ROWS)
    owners, halves = list[int](), list[Mask]()
    for slot in usable.tolist():
        found = _halvings(_ranks(data, buffers, span, slot, step), data.columns[slot]["kind"])
        found = found[: _MOST_HALVINGS // len(usable)]
        owners += [slot] * len(found)
        halves += found
    if len(set(owners)) < 2:
        return
    sampled, masks = _node(data, opened, step), np.array(halves)
    firsts, seconds = _likely_pairs(sampled, masks, np.array(owners))
    gains = _pair_gains(sampled, masks[firsts], masks[seconds])
    if gains.max() < 2 * log2(len(halves)) + _DOUBT_BITS:
        return
    first, second = firsts[gains.argmax()], seconds[gains.argmax()]
    ranks = [_ranks(data, buffers, span, owners[each], 1) for each in (first, second)]
    kinds = [data.columns[owners[each]]["kind"] for each in (first, second)]
    node = _node(data, opened, 1)
    other = np.isin(ranks[1], ranks[1][::step][halves[second]])
    if kinds[1] == layout.CUT:
        other = ranks[1] <= ranks[1][other].max()
    for turn in (0, 1, 0):
        other = _best_half(node, ranks[turn], kinds[turn], other)
    if min(other.sum(), (~other).sum()) >= params.min_side:
        _force(data, buffers.rows[span], opened, owners[first], ranks[0], other)


def _node(data: CodedTable, opened: OpenNode, step: int) -> _Node:
    state = opened.state[0]
    own = slice(0, state["size"], step)
    labels = opened.label[own]
    weights = np.ones(len(labels)) if state["unweighted"] else opened.weight[own]
    if len(data.targets):
        return _Node(opened.amount[own][:, None] / np.sqrt(state["bit"]), weights)
    by_weight = np.argsort(np.argsort(-opened.total[: layout.WEIGHT], kind="stable"))
    n_classes = min(len(by_weight), _MOST_CLASSES)
    amounts = np.eye(n_classes)[np.minimum(by_weight, n_classes - 1)[labels]] * weights[:, None]
    return _Node(amounts, weights)


def _ranks(data: CodedTable, buffers: RowBuffers, span: slice, slot: int, step: int) -> Ints:
    """Each position's level or rank in a column."""
    if slot < len(data.first_cell):
        codes: Ints = data.codes[buffers.rows[span][::step], slot].astype(np.int64)
        return (codes - 1) & _BLANK
    run = buffers.runs[slot - len(data.first_cell), span]
    ranks = np.empty(len(run), np.int64)
    ranks[run & layout.POSITION_MASK] = run >> layout.RANK_SHIFT
    return ranks[::step].copy()


def _halvings(ranks: Ints, kind: int) -> list[Mask]:
    if kind == layout.CUT:
        ordered = np.sort(ranks)
        cuts = dict.fromkeys(ordered.item(int(each * (len(ranks) - 1))) for each in _QUANTILES)
        return [ranks <= cut for cut in [cut for cut in cuts if cut < ordered[-1]] or ordered[:1]]
    levels, index, counts = np.unique(ranks, return_inverse=True, return_counts=True)
    if len(levels) <= _FEW_LEVELS:
        return [(subset >> index & 1) > 0 for subset in range(1, 1 << (len(levels) - 1))]
    return [index == level for level in np.argsort(-counts, kind="stable")[:_FEW_LEVELS]]


def _likely_pairs(node: _Node, halves: Mask, owners: Ints) -> tuple[Ints, Ints]:
    """The pairs of halvings, of different columns, whose product best follows the target."""
    shares = halves.mean(axis=1, keepdims=True)
    scaled = ((halves - shares) / np.sqrt(shares * (1 - shares) + 1e-9)).astype(np.float32)
    errors = node.amounts - np.outer(node.weights, node.amounts.sum(axis=0) / node.weights.sum())
    errors = (errors / (errors.std(axis=0) + 1e-30)).T.astype(np.float32)
    strength = sum(((scaled * each) @ scaled.T) ** 2 for each in errors[len(errors) == 2 :])
    firsts, seconds = np.nonzero(np.less.outer(owners, owners))
    likely = np.argsort(-np.asarray(strength)[firsts, seconds], kind="stable")[:_PAIRS_SCORED]
    return firsts[likely], seconds[likely]


def _pair_gains(node: _Node, firsts: Mask, seconds: Mask) -> Floats:
    """For masks, (pairs, positions): what each pair gains beyond what its two gain alone."""
    sums = np.column_stack([node.amounts, node.weights])
    both, first, second = (mask @ sums for mask in (firsts & seconds, firsts, seconds))
    whole = np.broadcast_to(sums.sum(axis=0), both.shape)
    together = [both, first - both, second - both, whole - first - second + both, whole]
    cells = np.stack([*together, first, whole - first, second, whole - second])
    scores = node.score(cells[..., :-1], cells[..., -1])
    gains: Floats = scores[: len(together)].sum(axis=0) - scores[len(together) :].sum(axis=0)
    return gains


def _best_half(node: _Node, ranks: Ints, kind: int, other: Mask) -> Mask:
    """The low side of the column's best split, given that the other column's follows it."""
    levels, index = np.unique(ranks, return_inverse=True)
    cell, n_cells = 2 * index + other, 2 * len(levels)
    sums = [np.bincount(cell, each, n_cells) for each in (*node.amounts.T, node.weights)]
    cells = np.stack(sums, axis=-1).reshape(len(levels), 2, -1)
    order = np.arange(len(levels))
    if kind != layout.CUT:
        means = cells[..., 0] / np.maximum(cells[..., -1], 1e-9)
        overall = node.amounts[:, 0].sum() / node.weights.sum()
        leads = (means - overall) * cells[..., -1]
        order = np.argsort((leads[:, 0] - leads[:, 1]) / cells[..., -1].sum(axis=1), kind="stable")
    low = np.cumsum(cells[order], axis=0)
    sides = np.stack([low[:-1], low[-1] - low[:-1]])
    scores = node.score(sides[..., :-1], sides[..., -1]).sum(axis=(0, 2))
    half: Mask = np.argsort(order)[index] <= scores.argmax()
    return half


def _force(
    data: CodedTable, rows: Array, opened: OpenNode, slot: int, ranks: Ints, low: Mask
) -> None:
    split, column, known = opened.found[slot], data.columns[slot], ranks != _BLANK
    split["gain"] = split["penalty"] = 0.0
    split["blank"] = -1 if known.all() else int(not low[~known][0])
    if column["kind"] == layout.CUT:
        names = ranks if slot < len(data.first_cell) else rows
        high = known & ~low
        split["rank"], split["below"] = ranks[low].max(), names[low][ranks[low].argmax()]
        split["above"] = names[high][ranks[high].argmin()] if high.any() else -1
    else:
        listed = np.unique(2 * ranks[known] + ~low[known])
        opened.listed[column["first_level"] :][: len(listed)] = listed
        split["n_levels"] = len(listed)
    opened.state[0]["forced"] = slot
