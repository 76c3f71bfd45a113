"""Held-out loss as a function of the price of a leaf."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Floats
from plaintree.learn import pruning
from plaintree.learn.losses import HeldOutCounts, Loss
from plaintree.tree.model import Model

Trial = tuple[Model, HeldOutCounts]  # A tree grown on some rows, and where the others arrive in it.


@dataclass(frozen=True)
class Curve:
    """One point for each cost-complexity pruning of a model, from the root alone upward."""

    model: Model
    worth: Floats  # (nodes,): the price of a leaf at which each split goes.
    prices: Floats  # (prunings,), as are the next two.
    leaves: Floats
    saved: Floats  # Of the held-out loss, by the trial trees pruned at the same price.
    root_loss: float

    @classmethod
    def of(
        cls, model: Model, trials: Sequence[Trial], risk: Callable[[Model], Floats], loss: Loss
    ) -> "Curve":
        """`risk` orders the prunings on the training rows; `loss` scores them on the others."""
        worth = pruning.complexities(model, risk(model))
        prices = _prices_between(worth)
        saved, total = np.zeros(len(prices)), 0.0
        for trial, held_out in trials:
            root_loss, saving = held_out.error_savings(trial, loss)
            saved += _totals_above(pruning.complexities(trial, risk(trial)), saving, prices)
            total += root_loss
        leaves = 1 + _totals_above(worth, np.maximum(model.nodes["n_children"] - 1.0, 0), prices)
        return cls(model, worth, prices, leaves, saved, total)

    def merits(self, simplicity: float) -> Floats:
        merits: Floats = self.saved / (self.root_loss or 1.0) - simplicity * np.log2(self.leaves)
        return merits

    def best(self, simplicity: float) -> int:
        """The smallest of the best prunings, when each doubling costs `simplicity`."""
        merits = self.merits(simplicity)
        return int(np.argmax(merits >= merits.max() - pruning.ROUNDING))

    def kept_splits(self, point: int) -> pruning.KeptSplits:
        price = min(float(self.prices[point]), float(self.worth[0]))
        return pruning.cost_complexity(self.model, price, self.worth)


def _totals_above(worth: Floats, amount: Floats, prices: Floats) -> Floats:
    """For each price, the sum of `amount` over the splits whose worth is higher."""
    order = np.argsort(-worth)
    running = np.concatenate([[0.0], np.cumsum(amount[order])])
    totals: Floats = running[np.searchsorted(-worth[order], -prices)]
    return totals


def _prices_between(worth: Floats) -> Floats:
    """One price for each pruning: the geometric mean of the two prices at which it changes."""
    steps = np.unique(worth[worth > pruning.ROUNDING])[::-1]
    steps = steps[np.diff(steps, prepend=np.inf) < -2 * pruning.ROUNDING]
    between: Floats = np.sqrt(steps * np.append(steps[1:], 0.0))
    return np.append(np.inf, np.maximum(between, pruning.ROUNDING))
