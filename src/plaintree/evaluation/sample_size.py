"""How many independent rows a score rests on, which sets the width of its interval."""

import numpy as np

from plaintree.arrays import Array, Ints, Mask
from plaintree.data.table import Table


def effective_rows(table: Table, outcomes: Array, rows: Ints | Mask | None = None) -> float:
    """How many independent rows of equal weight would fix the mean of `outcomes` as well.

    `outcomes` has a number for each of `rows` (None: all). Weights and copies give Kish's
    effective sample size. Rows of a group count for less the more their outcomes agree.
    """
    own = slice(None) if rows is None else rows
    if not len(outcomes) or (table.weights is None and table.groups is None):
        return len(outcomes)
    weights = np.ones(len(outcomes)) if table.weights is None else table.weights[own]
    shares = weights / weights.sum()
    most = _kish(shares if table.copies is None else np.bincount(table.copies[own], shares))
    if table.groups is None:
        return most
    groups = table.groups[own]
    least = _kish(np.bincount(groups, shares))
    if np.min(outcomes) == np.max(outcomes) or groups.min() == groups.max():
        return least
    deviations = outcomes - shares @ outcomes
    deviations /= np.abs(deviations).max()
    by_group, n_groups = np.bincount(groups, shares * deviations), len(np.unique(groups))
    variance_of_mean = by_group @ by_group * n_groups / (n_groups - 1)
    if not variance_of_mean:
        return most
    return float(min(max(shares @ deviations**2 / variance_of_mean, least), most))


def _kish(shares: Array) -> float:
    return float(1 / (shares @ shares))
