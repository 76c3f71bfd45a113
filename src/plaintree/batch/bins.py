"""Cut a column's range into bins of about equal counts, at numbers that are short to read."""

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.schema import TEMPORAL, Kind
from plaintree.learn import thresholds

_LEEWAY = 0.25  # How far an edge may stray from its quantile to be rounder, as a share of a bin.


def bin_edges(sample: Array, kind: Kind, bins: int, strict: bool) -> Floats:
    """At most `bins` - 1 rising thresholds for a sample of encoded values, without blanks.

    A value at an edge belongs to the bin below it, or if `strict` to the one above.
    """
    values, counts = np.unique(sample.astype(np.float64), return_counts=True)
    low, high = _gaps(counts, bins)
    below, above = values[low], values[high]
    if kind in TEMPORAL:
        edges = thresholds.time_cuts(below, above, strict, kind == "date")
    elif kind == "integer":
        edges = np.floor((below + above) / 2)
    else:
        edges = thresholds.round_cuts(below, above)
        if strict:
            edges = np.where(edges > below, edges, thresholds.midpoints(below, above, True))
    return np.unique(edges)


def _gaps(counts: Ints, bins: int) -> tuple[Ints, Ints]:
    """For each edge, the indices of two distinct values that it must fall between.

    A value that fills bins by itself, as zero often does, gets one of its own, and the other
    bins are spread over the other values.
    """
    if len(counts) <= bins:
        return np.arange(len(counts) - 1), np.arange(1, len(counts))
    is_common = counts * (bins - 1) > 2 * counts.sum()
    beside_common = np.flatnonzero(is_common[:-1] | is_common[1:])
    running = np.cumsum(np.where(is_common, 0, counts))
    n_spread = bins - len(beside_common)
    size = running[-1] / n_spread
    quantiles = size * np.arange(1, n_spread)
    low = np.minimum(np.searchsorted(running, quantiles - _LEEWAY * size), len(counts) - 2)
    high = np.maximum(np.searchsorted(running, quantiles + _LEEWAY * size), low + 1)
    return np.concatenate([beside_common, low]), np.concatenate([beside_common + 1, high])
