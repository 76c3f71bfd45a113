"""Hold a finished tree to its monotone columns.

Two rows that differ only in such a column take one path until a split on it parts them. So it is
enough that, at each such split, no leaf on the side that must be lower answers more than a leaf
on the other side that the same row could reach. A large tree is held to that for any two leaves.
"""

from dataclasses import replace

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.text import enumerated, format_mean, format_share
from plaintree.tree.conditions import format_level
from plaintree.tree.graft import nodes_from
from plaintree.tree.model import Model
from plaintree.tree.overlaps import neighbouring_leaves

_MOST_LEAVES_PAIRED = 256
_HALVINGS = 64
_WEIGHT_OF_NO_ROWS = 1e-12  # As a share of the root's: an empty leaf gives way to any other.
_ROUNDING = 1e-9
_MOST_NAMED = 6


def directions(model: Model) -> dict[str, int]:
    """For each monotone column, 1 if the answer must never fall with it, or -1."""
    return dict((model.fit_options or {}).get("monotone", {}))


def made_monotone(model: Model) -> Model:
    """Pool the answers of leaves that are out of order. Counts stay, and a note says all this."""
    if not directions(model):
        return model
    answers, weight = _answers(model), model.weights.sum(axis=1)
    weight = np.maximum(weight, _WEIGHT_OF_NO_ROWS * weight[0])
    if len(_disordered(model, answers)):
        answers = (_pooled_in_pairs if is_small(model) else _pooled_by_sides)(model, weight)
    notes = (*model.notes, _rule_note(model), *_pooling_note(model, answers))
    return replace(_answering(model, answers), notes=notes)


def is_small(model: Model) -> bool:
    """Whether its leaves are few enough to be compared in pairs."""
    return model.n_leaves <= _MOST_LEAVES_PAIRED


def leaves_out_of_order(model: Model, answers: Floats | None = None, slack: float = 0.0) -> Ints:
    """(pairs, 2), for a small tree."""
    answers = _answers(model) if answers is None else answers
    pairs = neighbouring_leaves(model, _disordered(model, answers, slack))
    disordered: Ints = pairs[answers[pairs[:, 0]] > answers[pairs[:, 1]] + slack]
    return disordered


def _pooled_in_pairs(model: Model, weight: Floats) -> Floats:
    """Pool the two leaves that are furthest out of order, with their pools, until none are."""
    answers, pool = _answers(model).copy(), np.arange(model.n_nodes)
    lower, higher = neighbouring_leaves(model, _ordered_pairs(model)).T
    while (excess := answers[lower] - answers[higher]).max(initial=0) > 0:
        low, high = pool[lower[excess.argmax()]], pool[higher[excess.argmax()]]
        joined = (pool == low) | (pool == high)
        answers[joined], pool[joined] = np.average(answers[joined], weights=weight[joined]), low
    return answers


def _pooled_by_sides(model: Model, weight: Floats) -> Floats:
    """Pooling only narrows a subtree's range, so from the leaves up it undoes nothing."""
    answers, is_leaf = _answers(model).copy(), model.nodes["n_children"] == 0
    for sides in _disordered(model, answers)[::-1].tolist():
        below = (nodes_from(model, side) for side in sides)
        low, high = (nodes[is_leaf[nodes]] for nodes in below)
        if answers[low].max() > answers[high].min():
            level = _meeting_point(answers[low], weight[low], answers[high], weight[high])
            answers[low] = np.minimum(answers[low], level)
            answers[high] = np.maximum(answers[high], level)
    return answers


def _answers(model: Model) -> Floats:
    return model.values[:, model.positive_class or 0]


def _answering(model: Model, answers: Floats) -> Model:
    changed = np.flatnonzero(answers != _answers(model))
    values, nodes = model.values.copy(), model.nodes.copy()
    if model.schema.classes:
        others = values[changed]
        others[:, model.positive_class] = 0
        others[~others.any(axis=1)] = np.arange(values.shape[1]) != model.positive_class
        values[changed] = others / others.sum(axis=1, keepdims=True) * (1 - answers[changed, None])
    else:
        nodes["adjustment"] = answers - model.means
    values[:, model.positive_class or 0] = answers
    return replace(model, values=values, nodes=nodes)


def _ordered_pairs(model: Model) -> Ints:
    """(splits, 2): for each cut of a monotone column, the lower child and the higher."""
    signs = directions(model)
    by_column = np.array([signs.get(name, 0) for name in model.schema.names], np.int64)
    splits, first = model.splits, model.first_child[model.nodes["n_children"] > 0]
    sign = by_column[splits["column"]] * np.isfinite(splits["cut"])  # Blanks have no order.
    lower = splits["low"] ^ (sign < 0)
    pairs: Ints = np.stack([first + lower, first + 1 - lower], axis=1)[sign != 0]
    return pairs


def _extremes(model: Model, answers: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest answer of the leaves at or below each node."""
    is_leaf = model.nodes["n_children"] == 0
    lowest, highest = np.where(is_leaf, answers, np.inf), np.where(is_leaf, answers, -np.inf)
    for span in model.nodes_by_depth[:0:-1]:
        np.minimum.at(lowest, model.parent[span], lowest[span].copy())
        np.maximum.at(highest, model.parent[span], highest[span].copy())
    return lowest, highest


def _disordered(model: Model, answers: Floats, slack: float = 0.0) -> Ints:
    (lowest, highest), pairs = _extremes(model, answers), _ordered_pairs(model)
    disordered: Ints = pairs[highest[pairs[:, 0]] > lowest[pairs[:, 1]] + slack]
    return disordered


def _meeting_point(low: Floats, low_weight: Floats, high: Floats, high_weight: Floats) -> float:
    """The level at which what is cut from the low side equals what is added to the high side."""
    below, above = float(high.min()), float(low.max())
    for _ in range(_HALVINGS):
        level = below / 2 + above / 2
        if np.maximum(low - level, 0) @ low_weight > np.maximum(level - high, 0) @ high_weight:
            below = level
        else:
            above = level
    return above


def _rule_note(model: Model) -> str:
    subject = "the prediction"
    if model.positive_class is not None:
        subject = f"the probability of {format_level(model.schema.classes[model.positive_class])}"
    clauses = [
        f"never {verb} as {' or '.join(names)} rises"
        for verb, sign in (("falls", 1), ("rises", -1))
        if (names := [name for name, own in directions(model).items() if own == sign])
    ]
    return f"Monotone: {subject} {', and '.join(clauses)}."


def _pooling_note(model: Model, answers: Floats) -> list[str]:
    """Smoothing alone may put leaves out of order, and is explained already."""
    before, weight = _answers(model), model.weights.sum(axis=1)
    own, spread = before, float(model.nodes["spread"][0])
    if model.schema.classes:
        own = np.divide(
            model.weights[:, model.positive_class], weight, out=before.copy(), where=weight > 0
        )
    slack = _ROUNDING * (spread or 1.0)
    pooled = np.flatnonzero((np.abs(answers - before) > slack) & (weight > 0))
    disordered = leaves_out_of_order if is_small(model) else _disordered
    if not len(pooled) or not len(disordered(model, own, slack)):
        return []

    def shown(value: float) -> str:
        return format_share(value) if model.schema.classes else format_mean(value, spread)

    named = [
        f"node {node} predicts {shown(answers[node])} (its rows have {shown(own[node])})"
        for node in pooled[:_MOST_NAMED].tolist()
    ]
    more = [f"{len(pooled) - _MOST_NAMED:,} more leaves differ too"] * (len(pooled) > _MOST_NAMED)
    return [f"Leaves that ran against that order are pooled: {enumerated([*named, *more])}."]
