"""Held-out loss as a function of the price of a leaf."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from plaintree.arrays import Floats
from plaintree.learn import pruning
from plaintree.tree.model import Model


class Trial(NamedTuple):
    """What rows held out from a tree say of each of its splits."""

    worth: Floats  # (nodes,): the price of a leaf at which each split goes.
    root_loss: float
    saving: Floats  # (nodes,)


@dataclass(frozen=True)
class Curve:
    """One point for each cost-complexity pruning of a model, from the root alone upward."""

    prices: Floats  # (prunings,), as are the next two.
    leaves: Floats
    saved: Floats  # Of the held-out loss, by the trial trees pruned at the same price.
    root_loss: float

    @classmethod
    def of(cls, model: Model, worth: Floats, trials: Sequence[Trial], blur: float = 1.0) -> "Curve":
        """What is saved at a price is averaged with that at prices `blur` times off."""
        prices = _prices_between(worth)
        leaves = 1 + _totals_above(worth, np.maximum(model.nodes["n_children"] - 1.0, 0), prices)
        worths = np.concatenate([trial.worth for trial in trials])
        savings = np.concatenate([trial.saving for trial in trials])
        nearby = np.outer(blur ** np.array([-1, -0.5, 0, 0.5, 1]), prices)
        saved = _totals_above(worths, savings, nearby).mean(axis=0)
        return cls(prices, leaves, saved, sum(trial.root_loss for trial in trials))

    def merits(self, simplicity: float) -> Floats:
        merits: Floats = self.saved / (self.root_loss or 1.0) - simplicity * np.log2(self.leaves)
        return merits

    def best(self, simplicity: float) -> int:
        """The smallest of the best prunings, when each doubling costs `simplicity`."""
        merits = self.merits(simplicity)
        return int(np.argmax(merits >= merits.max() - pruning.ROUNDING))


def _totals_above(worth: Floats, amount: Floats, prices: Floats) -> Floats:
    """For each price, the sum of `amount` over the splits whose worth is higher."""
    order = np.argsort(-worth, kind="stable")
    running = np.concatenate([[0.0], np.cumsum(amount[order])])
    totals: Floats = running[np.searchsorted(-worth[order], -prices)]
    return totals


def _prices_between(worth: Floats) -> Floats:
    """One price for each pruning: the geometric mean of the two prices at which it changes."""
    steps = np.unique(worth[worth > pruning.ROUNDING])[::-1]
    steps = steps[np.diff(steps, prepend=np.inf) < -2 * pruning.ROUNDING]
    between: Floats = np.sqrt(steps * np.append(steps[1:], 0.0))
    return np.append(np.inf, np.maximum(between, pruning.ROUNDING))
