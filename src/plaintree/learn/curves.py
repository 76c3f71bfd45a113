"""Held-out loss as a function of the price of a leaf."""

import numpy as np

from plaintree.arrays import Floats


def totals_above(level: Floats, amount: Floats, prices: Floats) -> Floats:
    """For each price, the sum of `amount` over the splits whose level is higher."""
    order = np.argsort(-level)
    running = np.append(0.0, np.cumsum(amount[order]))
    totals: Floats = running[np.searchsorted(-level[order], -prices)]
    return totals


def prices_between(level: Floats, least: float) -> Floats:
    """One price for each pruning, from the root alone down to the whole tree."""
    levels = np.unique(level[level > least])[::-1]
    levels = levels[np.diff(levels, prepend=np.inf) < -least]
    between: Floats = np.sqrt(levels * np.append(levels[1:], 0.0))
    return np.append(np.inf, np.maximum(between, least))
