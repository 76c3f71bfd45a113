"""Rows in the order of their probability of one class: what ROC, gains and cut-offs rest on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Floats


@dataclass(frozen=True)
class Ranking:
    """Each distinct probability, highest first, with the weight of its events and other rows."""

    probabilities: Floats
    events: Floats
    others: Floats

    @classmethod
    def of(cls, probabilities: Floats, events: Floats, others: Floats) -> "Ranking":
        distinct, ranks = np.unique(probabilities, return_inverse=True)
        sums = (np.bincount(ranks, side).astype(np.float64)[::-1] for side in (events, others))
        return cls(distinct[::-1], *sums)

    @property
    def has_both(self) -> bool:
        return bool(self.events.any() and self.others.any())

    def roc(self) -> tuple[Floats, Floats]:
        """The shares of the other rows, and of the events, at or above each probability."""
        return running_shares(self.others), running_shares(self.events)

    def auc(self) -> float:
        """The chance that an event outranks another row; a tie counts half."""
        if not self.has_both:
            return np.nan
        return float(self.events @ self.placements()[0] / self.events.sum())

    def placements(self) -> tuple[Floats, Floats]:
        """At each probability, the share of the other rows below it, and of the events above."""
        others, events = self.roc()
        return 1 - (others[:-1] + others[1:]) / 2, (events[:-1] + events[1:]) / 2

    def captured(self, share: float) -> float:
        """The share of the events in that share of the rows, from the top; ties count in part."""
        rows = running_shares(self.events + self.others)
        return float(np.interp(share, rows, running_shares(self.events)))

    def binned(self, most: int) -> "Ranking":
        """At most so many groups of about equal weight, each at its mean probability."""
        if len(self.probabilities) <= most:
            return self
        weight = self.events + self.others
        edges = running_shares(weight)
        bins = np.unique(((edges[:-1] + edges[1:]) / 2 * most).astype(int), return_inverse=True)[1]
        expected, events, others = (
            np.bincount(bins, each).astype(np.float64)
            for each in (weight * self.probabilities, self.events, self.others)
        )
        return Ranking(expected / (events + others), events, others)


def running_shares(amounts: Floats) -> Floats:
    """From 0 to 1, with one more entry than `amounts`. NaN if they add up to nothing."""
    running = np.concatenate([[0.0], np.cumsum(amounts)])
    shares: Floats = running / (running[-1] or np.nan)
    return shares


def auc_variance(rankings: Sequence[Ranking], n_events: float, n_others: float) -> float:
    """DeLong's variance of the mean AUC. A row is placed only among the rows of its own ranking."""
    if min(n_events, n_others) < 2:
        return np.nan
    below, above = map(np.concatenate, zip(*(each.placements() for each in rankings), strict=True))
    events = np.concatenate([each.events for each in rankings])
    others = np.concatenate([each.others for each in rankings])
    return _variance(below, events) / (n_events - 1) + _variance(above, others) / (n_others - 1)


def _variance(values: Floats, weights: Floats) -> float:
    return float(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))
