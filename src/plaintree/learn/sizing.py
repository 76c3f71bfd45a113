"""How auto judges a tree, and how held-out rows set the price of a leaf."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from plaintree.arrays import Floats, Mask
from plaintree.kernels import entry
from plaintree.language import note_template
from plaintree.learn import pruning
from plaintree.learn.curves import Curve, Trial
from plaintree.learn.folds import FEW_ROWS
from plaintree.learn.losses import error_loss, savings, surprise, training_risk
from plaintree.tree.classes import is_rare
from plaintree.tree.model import Model

# By default, doubling the leaves must remove this share of all that the best size removes.
_SIMPLICITY, _REGRESSION_SIMPLICITY = 0.02, 0.022
_STRENGTH, _DAMPING = 1.0, 24.0  # In rows: see `shrink_to_ancestors`.
_PAST_THE_TIE, _TINY = 0.1, np.finfo(float).tiny
_BLUR = 1.5  # Held-out losses are noisy, so each price is judged with those this many times off.
_SIGNAL_BITS = 3.0  # How much likelier than under the root the held-out rows must be.
_CLEAR_MERIT = 0.4  # A tree that removes this share of the held-out loss needs no such test.

NO_SIGNAL = note_template(
    "The tree is a single leaf: no split predicted held-out rows better than chance."
)
NO_SPLIT = note_template(
    "The tree is a single leaf: no split of these rows gains more than chance would."
)
NOT_WORTH_IT = note_template("The tree is a single leaf: no split is worth its size.")


def measure_for(root: Model) -> str:
    """The loss that held-out rows are scored by. Labels say little where a class is rare."""
    if not root.schema.classes:
        return "squared error"
    if root.costs is not None:
        return "cost"
    return "log loss" if is_rare(root.weights[0]) else "Brier score"


def shrunk(model: Model) -> Model:
    """Draw each node's probabilities toward those of its ancestors."""
    if not model.schema.classes:
        return model
    damping = _DAMPING if model.rows[0].sum() >= FEW_ROWS else 0.0
    priors, values = np.empty(model.weights.shape), np.empty(model.weights.shape)
    entry.shrink_to_ancestors(model.parent, model.weights, _STRENGTH, damping, priors, values)
    _keep_majorities(values, model.weights)
    return replace(model, values=values)


def _keep_majorities(values: Floats, weights: Floats) -> None:
    """Shrinking must not make a node answer with a class that its own rows outvote.

    Where it has, move the values back toward the node's own shares, just past the tie.
    """
    most = weights.max(axis=1, keepdims=True)
    is_outvoted = weights[np.arange(len(weights)), values.argmax(axis=1)] < most[:, 0]
    if not is_outvoted.any():
        return
    own, counts, most = values[is_outvoted], weights[is_outvoted], most[is_outvoted]
    totals = counts.sum(axis=1, keepdims=True)
    excess = np.maximum(own - np.where(counts == most, own, 0).max(axis=1, keepdims=True), 0)
    tie = (excess / np.maximum(excess + (most - counts) / totals, _TINY)).max(axis=1, keepdims=True)
    values[is_outvoted] = own + (tie + (1 - tie) * _PAST_THE_TIE) * (counts / totals - own)


class HeldOutScore(NamedTuple):
    loss: Trial
    bits: Trial  # The log loss, which tells whether the splits beat chance at all.


@dataclass(frozen=True)
class Judged:
    """A grown tree with auto's probabilities, and what each node loses as a leaf."""

    model: Model
    measure: str

    def row_losses(self) -> Floats:
        """(nodes, classes): the loss of a training row of each class; for regression, the means.

        Errors count with the Brier score, so that splits which change no label have their turn.
        """
        model = self.model
        if not model.schema.classes:
            return model.values
        if self.measure == "log loss":
            return _log_losses(model)
        if model.costs is None:
            errors = np.arange(model.values.shape[1]) != model.labels[:, None]
        else:
            errors = model.costs.T[model.labels] / model.costs.max()
        losses = _brier_losses(model)
        losses += errors
        return losses

    @cached_property
    def risk(self) -> Floats:
        """(nodes,): the loss of each node's own training rows."""
        if not self.model.schema.classes:
            return training_risk(self.model)
        risk: Floats = np.einsum("ij,ij->i", self.model.weights, self.row_losses())
        return risk

    @property
    def charged_risk(self) -> Floats:
        """The risk that pruning goes by. A `Draft` knows its splits' charges, and adds them in."""
        return self.risk

    @cached_property
    def worth(self) -> Floats:
        """(nodes,): the price of a leaf at which each split goes, as a share of the root's risk."""
        return pruning.weakest_links(self.model, self.charged_risk) / (self.risk[0] or 1.0)

    def held_out_loss(self, sums: Floats) -> Floats:
        """(nodes,), for sums as in `HeldOutCounts.passing`."""
        if self.measure in ("cost", "squared error"):
            return error_loss(self.model, sums)
        losses = _log_losses if self.measure == "log loss" else _brier_losses
        loss: Floats = np.einsum("ij,ij->i", sums, losses(self.model))
        return loss

    def score(self, sums: Floats) -> HeldOutScore:
        losses = self.held_out_loss(sums), surprise(self.model, sums)
        return HeldOutScore(
            *(Trial(self.worth, float(loss[0]), savings(self.model, loss)) for loss in losses)
        )

    def pruning(self, price: float, most: int | None) -> pruning.KeptSplits:
        """The least risk plus `price` for each leaf, with at `most` so many."""
        kept = pruning.cost_complexity(self.model, min(price, 1.0), self.worth)
        if most is None or np.count_nonzero(kept.split) < most:
            return kept
        return pruning.LeafBudget(
            self.model, self.charged_risk + price * self.risk[0], most
        ).kept_splits(most)

    def profit(self, kept: Mask, price: float) -> float:
        """The share of the root's risk that the kept splits remove, less their price."""
        saved = savings(self.model, self.charged_risk)[kept] / (self.risk[0] or 1.0)
        return round(float((saved - price).sum()), 9)


def _brier_losses(model: Model) -> Floats:
    squares = np.einsum("ij,ij->i", model.values, model.values)
    losses: Floats = -2 * model.values
    losses += 1 + squares[:, None]
    return losses


def _log_losses(model: Model) -> Floats:
    losses: Floats = -np.log2(np.maximum(model.values, 1e-15))
    return losses


class Size(NamedTuple):
    price: float  # Of a leaf, as a share of the root's risk; inf for a single leaf.
    n_leaves: int
    simplicity: float
    saved: float  # The share of the held-out loss that the best size removes.
    reason: str  # Why, if the tree ends as a single leaf.


def choose_size(
    tree: Judged, scores: Sequence[HeldOutScore], repeats: int, simplicity: float | None
) -> Size:
    """The price at which the trial trees did best. Each row was held out `repeats` times."""
    if tree.model.n_nodes == 1 or not scores:
        return Size(inf, 1, simplicity or 0.0, 0.0, NO_SPLIT)
    curve = Curve.of(tree.model, tree.worth, [score.loss for score in scores], _BLUR)
    saved = float(curve.merits(0).max())
    if saved < _CLEAR_MERIT:
        bits = Curve.of(tree.model, tree.worth, [score.bits for score in scores]).saved
        if bits.max() < _SIGNAL_BITS * repeats:
            return Size(inf, 1, simplicity or 0.0, 0.0, NO_SIGNAL)
    if simplicity is None:
        simplicity = saved * (_SIMPLICITY if tree.model.schema.classes else _REGRESSION_SIMPLICITY)
    point = curve.best(simplicity)
    price, n_leaves = float(curve.prices[point]), int(curve.leaves[point])
    return Size(price, n_leaves, simplicity, saved, NOT_WORTH_IT)
