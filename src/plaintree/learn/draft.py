"""A tree on its way through the pruners, and the account of what each one removed."""

from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.kernels.raising import KEPT, RAISED
from plaintree.learn.losses import impurity_risk, training_risk
from plaintree.learn.pruning import LeafBudget, Ruling
from plaintree.learn.record import Record, Verdict
from plaintree.learn.reshape import cut_back
from plaintree.tree.model import Model

_IMPURITY_AS_TIE_BREAK = 1e-6


@dataclass(frozen=True)
class Draft:
    model: Model
    record: Record | None = None
    origin: Ints | None = None  # Each node's number in the grown tree; None until one is cut.

    def cut(self, ruling: Ruling) -> "Draft":
        lost = (self.model.nodes["n_children"] > 0) & ~ruling.split
        if not lost.any():
            return self
        model, order = cut_back(self.model, ruling.split)
        if self.record is not None:
            for node in order[lost[order]].tolist():
                figures = {
                    name: float(figure[node] if isinstance(figure, np.ndarray) else figure)
                    for name, figure in ruling.figures.items()
                }
                self.record.verdicts.append(Verdict(self._grown(node), ruling.step, False, figures))
        return self._then(model, order)

    def within(self, max_leaves: int | None) -> "Draft":
        model = self.model
        if max_leaves is None or model.n_leaves <= max_leaves:
            return self
        risk = training_risk(model) + _IMPURITY_AS_TIE_BREAK * impurity_risk(model)
        return self.cut(LeafBudget(model, risk, max_leaves).ruling(max_leaves))

    def raised(self, model: Model, order: Ints, verdicts: Floats) -> "Draft":
        """Take the outcome of pessimistic pruning."""
        if self.record is not None:
            for node in np.flatnonzero(verdicts[:, 0] != KEPT)[::-1].tolist():
                action, *estimates = verdicts[node].tolist()
                figures = dict(zip(("leaf", "subtree", "raised"), estimates, strict=True))
                verdict = Verdict(self._grown(node), "pessimistic", action == RAISED, figures)
                self.record.verdicts.append(verdict)
        return self._then(model, order)

    def _grown(self, node: int) -> int:
        return node if self.origin is None else int(self.origin[node])

    def _then(self, model: Model, order: Ints) -> "Draft":
        return Draft(model, self.record, order if self.origin is None else self.origin[order])
