"""How auto turns grown trees and their trials into one tree of the right size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from plaintree.data.schema import Task
from plaintree.kernels import entry
from plaintree.learn import pruning
from plaintree.learn.curves import Curve, Trial
from plaintree.learn.fit_log import FitLog
from plaintree.learn.folds import FEW_ROWS
from plaintree.learn.losses import expected_risk, impurity_risk, smooth_loss, surprise
from plaintree.learn.pruning import KeptSplits
from plaintree.learn.pruning_state import PruningState
from plaintree.tree.model import Model

SIMPLICITY = {"classification": 0.008, "regression": 0.005}
_STRENGTH, _STRENGTH_FOR_FEW_ROWS = 3.0, 1.0  # In rows.
# How much likelier than under the root the held-out rows must be: for any tree, and for one
# that changes no label.
_SIGNAL_BITS, _EVIDENCE_BITS = 1.0, 3.0
_CLEAR_MERIT = 0.4  # A tree that removes this share of the held-out loss needs no such test.
_RISK_DISCOUNT = 0.25  # Splits that only sharpen probabilities each remove little loss.

_LEAF, _FOR_RISK, _SIZED, _CUT_TO_SIZE = range(4)

NO_SIGNAL = "The tree is a single leaf: no split predicted held-out rows better than chance."
NO_SPLIT = "The tree is a single leaf: no split of these rows gains more than chance would."
_RISK_ONLY = (
    "Every leaf predicts {label!r}: no group is more likely to be anything else. The splits are "
    "kept because they separate the risk, so read the probabilities, or set costs or "
    "class_weight to change the labels."
)


def simplicity_for(task: Task, simplicity: float | None, max_leaves: int | None) -> float:
    """Given `max_leaves`, leaves within it are free unless `simplicity` says otherwise."""
    if simplicity is not None:
        return simplicity
    return SIMPLICITY[task] if max_leaves is None else 0.0


def shrunk(model: Model) -> Model:
    """Draw each node's probabilities toward those of its ancestors."""
    if not model.schema.classes:
        return model
    strength = _STRENGTH if model.rows[0].sum() >= FEW_ROWS else _STRENGTH_FOR_FEW_ROWS
    priors, values = np.empty((2, *model.weights.shape))
    entry.shrink_to_ancestors(model.parent, model.weights, strength, priors, values)
    return replace(model, values=values)


@dataclass(frozen=True)
class PruningPlan:
    """A way to prune a grown tree. Of two, the one with the higher merit wins."""

    model: Model
    steps: list[KeptSplits]
    merit: tuple[int, float]  # The kind of tree, then how well it does among that kind.
    note: str = ""

    def pruned(self, log: FitLog | None = None) -> Model:
        return reduce(PruningState.cut, self.steps, PruningState(self.model, log)).model

    def finished(self, log: FitLog | None = None) -> Model:
        return replace(self.pruned(log), notes=(self.note,) if self.note else ())

    def then(self, kept_splits: KeptSplits) -> "PruningPlan":
        return replace(self, steps=[*self.steps, kept_splits])

    def merged(self) -> "PruningPlan":
        if not self.model.schema.classes:
            return self
        return self.then(pruning.merge_alike(self.pruned()))


class SizeSelector:
    """One grown tree and its trials, in which each row was held out `repeats` times."""

    def __init__(self, model: Model, trials: Sequence[Trial], repeats: int = 1) -> None:
        self.model, self.repeats = shrunk(model), repeats
        self.trials = [(shrunk(trial), held_out) for trial, held_out in trials]
        self.errors = Curve.of(self.model, self.trials, expected_risk, smooth_loss)

    @cached_property
    def surprises(self) -> Curve:
        return Curve.of(self.model, self.trials, impurity_risk, surprise)

    def choose(self, simplicity: float | None, max_leaves: int | None) -> PruningPlan:
        simplicity = simplicity_for(self.model.schema.task, simplicity, max_leaves)
        merit = float(self.errors.merits(simplicity).max())
        if merit < _CLEAR_MERIT and self.surprises.saved.max() < _SIGNAL_BITS * self.repeats:
            return self._single_leaf(NO_SIGNAL if self.model.n_nodes > 1 else NO_SPLIT)
        plan = PruningPlan(
            self.model, [self.errors.kept_splits(self.errors.best(simplicity))], (_SIZED, merit)
        )
        plan = self._within(plan.merged(), max_leaves, by_errors=True).merged()
        if plan.pruned().n_nodes > 1:
            return plan
        return self._by_risk(simplicity, max_leaves)

    def _by_risk(self, simplicity: float, max_leaves: int | None) -> PruningPlan:
        """No split improves the labels, but held-out rows show that some do separate them."""
        curve, price = self.surprises, _RISK_DISCOUNT * simplicity
        point = curve.best(price)
        if simplicity <= SIMPLICITY[self.model.schema.task] and point == 0:
            point = int(np.argmax(curve.saved >= _EVIDENCE_BITS * self.repeats))
        merit = (_FOR_RISK, float(curve.merits(price)[point]))
        plan = PruningPlan(self.model, [curve.kept_splits(point)], merit)
        plan = replace(self._within(plan, max_leaves, by_errors=False), merit=merit)
        model = plan.pruned()
        if model.n_nodes == 1:
            return self._single_leaf("The tree is a single leaf: no split is worth its size.")
        if plan.merged().pruned().n_nodes > 1:
            return plan.merged()
        return replace(plan, note=_RISK_ONLY.format(label=model.schema.classes[model.labels[0]]))

    def _within(self, plan: PruningPlan, max_leaves: int | None, by_errors: bool) -> PruningPlan:
        """Trees cut to one size are ranked by their fit, since their sizes no longer differ."""
        if max_leaves is None:
            return plan
        model = plan.pruned()
        risk = expected_risk(model) if by_errors else impurity_risk(model)
        if model.n_leaves <= max_leaves:
            return plan
        budget = pruning.LeafBudget(model, risk, max_leaves)
        fit = 1 - budget.least_risk(max_leaves) / risk[0]
        return replace(plan.then(budget.kept_splits(max_leaves)), merit=(_CUT_TO_SIZE, fit))

    def _single_leaf(self, note: str) -> PruningPlan:
        model = self.model
        pure = impurity_risk(model)[0] <= 0
        return PruningPlan(model, [self.errors.kept_splits(0)], (_LEAF, 0.0), "" if pure else note)
