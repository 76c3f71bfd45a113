"""A tree on its way through the pruners, and the account of what each one removed."""

from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.kernels.raising import KEPT, RAISED
from plaintree.learn.fit_log import FitLog, HeldOutLog, PruneEvent
from plaintree.learn.losses import HeldOutCounts, impurity_risk, training_risk
from plaintree.learn.pruning import KeptSplits, LeafBudget
from plaintree.tree.edit import cut_back
from plaintree.tree.fit_options import keeps_root
from plaintree.tree.model import Model

_IMPURITY_AS_TIE_BREAK = 1e-6


@dataclass(frozen=True)
class PruningState:
    model: Model
    log: FitLog | None = None
    origin: Ints | None = None  # Each node's number in the grown tree; None until one is cut.

    def cut(self, kept_splits: KeptSplits) -> "PruningState":
        kept = kept_splits.split.copy()
        kept[0] |= keeps_root(self.model)
        lost = (self.model.nodes["n_children"] > 0) & ~kept
        if not lost.any():
            return self
        model, order = cut_back(self.model, kept)
        if self.log is not None:
            for node in order[lost[order]].tolist():
                figures = {
                    name: float(figure[node] if isinstance(figure, np.ndarray) else figure)
                    for name, figure in kept_splits.figures.items()
                }
                self.log.events.append(
                    PruneEvent(self._grown(node), kept_splits.step, False, figures)
                )
        return self._then(model, order)

    def log_held_out(self, kept_splits: KeptSplits, counts: HeldOutCounts) -> None:
        """Record every split's trial on held-out rows, whether it stays or goes."""
        if self.log is None:
            return
        model, everyone = self.model, counts.passing[0]
        root_loss, saving = counts.error_savings(model)
        saved = np.subtract(kept_splits.figures["leaf"], kept_splits.figures["subtree"])
        inner = np.flatnonzero(model.nodes["n_children"]).tolist()
        self.log.held_out = HeldOutLog(
            float(everyone.sum() if model.schema.classes else everyone[0]),
            root_loss,
            root_loss - float(saving.sum()),
            {self._grown(node): float(saved[node]) for node in inner},
            frozenset(self._grown(node) for node in inner if kept_splits.split[node]),
        )

    def within(self, max_leaves: int | None) -> "PruningState":
        model = self.model
        if max_leaves is None or model.n_leaves <= max_leaves:
            return self
        risk = training_risk(model) + _IMPURITY_AS_TIE_BREAK * impurity_risk(model)
        return self.cut(LeafBudget(model, risk, max_leaves).kept_splits(max_leaves))

    def raised(self, model: Model, order: Ints, events: Floats) -> "PruningState":
        """Take the outcome of pessimistic pruning. `order` is each new node's old number."""
        if self.log is not None:
            for node in np.flatnonzero(events[:, 0] != KEPT)[::-1].tolist():
                action, *estimates = events[node].tolist()
                figures = dict(zip(("leaf", "subtree", "raised"), estimates, strict=True))
                event = PruneEvent(self._grown(node), "pessimistic", action == RAISED, figures)
                self.log.events.append(event)
        return self._then(model, order)

    def _grown(self, node: int) -> int:
        return node if self.origin is None else int(self.origin[node])

    def _then(self, model: Model, order: Ints) -> "PruningState":
        return PruningState(model, self.log, order if self.origin is None else self.origin[order])
