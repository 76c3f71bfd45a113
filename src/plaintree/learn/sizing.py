"""How auto judges a tree, and how held-out rows set the price of a leaf."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from plaintree.arrays import Floats, Mask
from plaintree.kernels import entry
from plaintree.learn import pruning
from plaintree.learn.curves import Curve, Trial
from plaintree.learn.folds import FEW_ROWS
from plaintree.learn.losses import error_loss, savings, surprise, training_risk
from plaintree.options import Options
from plaintree.tree.classes import is_rare
from plaintree.tree.model import Model

SIMPLICITY = {"Brier score": 0.008, "cost": 0.008, "log loss": 0.003, "squared error": 0.008}
_STRENGTH, _STRENGTH_FOR_FEW_ROWS = 3.0, 1.0  # In rows.
_BRIER_SHARE = 0.5  # Beside the errors, so that splits which change no label have their turn.
_BLUR = 1.5  # Held-out losses are noisy, so each price is judged with those this many times off.
# How much likelier than under the root the held-out rows must be: for any tree, and for one
# that does not pay the default `simplicity`.
_SIGNAL_BITS, _EVIDENCE_BITS = 1.0, 3.0
_CLEAR_MERIT = 0.4  # A tree that removes this share of the held-out loss needs no such test.
_FORESEE = 1.0

NO_SIGNAL = "The tree is a single leaf: no split predicted held-out rows better than chance."
NO_SPLIT = "The tree is a single leaf: no split of these rows gains more than chance would."
NOT_WORTH_IT = "The tree is a single leaf: no split is worth its size."


def measure_for(root: Model) -> str:
    """The loss that held-out rows are scored by. Labels say little where a class is rare."""
    if not root.schema.classes:
        return "squared error"
    if root.costs is not None:
        return "cost"
    return "log loss" if is_rare(root.weights[0]) else "Brier score"


def simplicity_for(measure: str, options: Options, max_leaves: int | None) -> float:
    """Given `max_leaves`, leaves within it are free unless `simplicity` says otherwise."""
    if options.simplicity is not None:
        return options.simplicity
    return SIMPLICITY[measure] if max_leaves is None else 0.0


def shrunk(model: Model) -> Model:
    """Draw each node's probabilities toward those of its ancestors."""
    if not model.schema.classes:
        return model
    strength = _STRENGTH if model.rows[0].sum() >= FEW_ROWS else _STRENGTH_FOR_FEW_ROWS
    priors, values = np.empty(model.weights.shape), np.empty(model.weights.shape)
    entry.shrink_to_ancestors(model.parent, model.weights, strength, priors, values)
    return replace(model, values=values)


class HeldOutScore(NamedTuple):
    loss: Trial
    bits: Trial  # The log loss, which tells whether the splits beat chance at all.


@dataclass(frozen=True)
class Judged:
    """A grown tree with auto's probabilities, and what each node loses as a leaf."""

    model: Model
    measure: str

    def row_losses(self) -> Floats:
        """(nodes, classes): the loss of a training row of each class; for regression, the means."""
        model = self.model
        if not model.schema.classes:
            return model.values
        if self.measure == "log loss":
            return _log_losses(model)
        if model.costs is None:
            errors = np.arange(model.values.shape[1]) != model.labels[:, None]
        else:
            errors = model.costs.T[model.labels] / model.costs.max()
        losses: Floats = errors + _BRIER_SHARE * _brier_losses(model)
        return losses

    @cached_property
    def risk(self) -> Floats:
        """(nodes,): the loss that the probabilities foresee, which distrusts small leaves."""
        model = self.model
        if not model.schema.classes:
            return training_risk(model)
        foreseen = np.einsum("ij,ij->i", model.values, self.row_losses())
        risk: Floats = foreseen * model.weights.sum(axis=1)
        if _FORESEE != 1:
            risk = _FORESEE * risk + (1 - _FORESEE) * np.einsum(
                "ij,ij->i", model.weights, self.row_losses()
            )
        return risk

    @property
    def charged_risk(self) -> Floats:
        """(nodes,): `risk`, shifted so that each split saves less by what its choice cost."""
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
    losses: Floats = 1 + squares[:, None] - 2 * model.values
    return losses


def _log_losses(model: Model) -> Floats:
    losses: Floats = -np.log2(np.maximum(model.values, 1e-15))
    return losses


class Size(NamedTuple):
    price: float  # Of a leaf, as a share of the root's risk; inf for a single leaf.
    merit: float  # The share of the held-out loss that is saved, less the price of the size.
    reason: str  # Why, if the tree ends as a single leaf.


def choose_size(
    tree: Judged, scores: Sequence[HeldOutScore], repeats: int, simplicity: float
) -> Size:
    """The price at which the trial trees did best. Each row was held out `repeats` times."""
    if tree.model.n_nodes == 1 or not scores:
        return Size(inf, 0.0, NO_SPLIT)
    curve = Curve.of(tree.model, tree.worth, [score.loss for score in scores], _BLUR)
    point, merits = curve.best(simplicity), curve.merits(simplicity)
    if merits[point] < _CLEAR_MERIT:
        bits = Curve.of(tree.model, tree.worth, [score.bits for score in scores]).saved / repeats
        if bits.max() < _SIGNAL_BITS:
            return Size(inf, 0.0, NO_SIGNAL)
        if point == 0 and simplicity <= SIMPLICITY[tree.measure]:
            point = int(np.argmax(bits >= _EVIDENCE_BITS))
    return Size(float(curve.prices[point]), float(merits[point]), NOT_WORTH_IT)
