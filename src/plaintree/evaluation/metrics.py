"""Scores of predictions for held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.evaluation.ranking import Ranking

Interval: TypeAlias = tuple[float, float]

_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations.
_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class AnswerGroups:
    """Rows in groups that were given the same answer, such as those that reached one leaf."""

    probabilities: Floats  # (groups, classes)
    predicted: Ints  # (groups,)
    actual: Floats  # (groups, classes): the weight of the group's rows in each class.

    @classmethod
    def joined(cls, answer_groups: "Sequence[AnswerGroups]") -> "AnswerGroups":
        return cls(
            np.concatenate([groups.probabilities for groups in answer_groups]),
            np.concatenate([groups.predicted for groups in answer_groups]),
            np.concatenate([groups.actual for groups in answer_groups]),
        )

    def confusion(self) -> Floats:
        """(actual, predicted)"""
        n_classes = self.actual.shape[1]
        return np.array([np.bincount(self.predicted, row, n_classes) for row in self.actual.T])

    def log_loss(self) -> float:
        surprise = -np.log(np.maximum(self.probabilities, _LEAST_PROBABILITY))
        return float((self.actual * surprise).sum() / self.actual.sum()) + 0.0

    def squared_error(self) -> float:
        """The mean over rows of the squared gaps, one for each class, from what happened."""
        totals = self.actual.sum(axis=1)
        squares = totals @ (self.probabilities**2).sum(axis=1)
        agreement = (self.actual * self.probabilities).sum()
        return max(float(1 + (squares - 2 * agreement) / totals.sum()), 0.0)

    def ranking(self, label: int) -> Ranking:
        events = self.actual[:, label]
        others = self.actual.sum(axis=1) - events
        return Ranking.of(self.probabilities[:, label], events, others)

    def auc(self) -> float:
        """The mean, over the classes that occur, of each one's area against the rest."""
        present = np.flatnonzero(self.actual.any(axis=0))
        if len(present) < 2:
            return np.nan
        labels = present[1:] if self.actual.shape[1] == 2 else present
        return float(np.mean([self.ranking(label).auc() for label in labels]))


def rankings(folds: Sequence[AnswerGroups], label: int) -> list[Ranking]:
    """One for each fold: different trees' probabilities do not rank against each other.

    Only if no fold holds both that class and another are they pooled.
    """
    own = [ranking for groups in folds if (ranking := groups.ranking(label)).has_both]
    return own or [AnswerGroups.joined(folds).ranking(label)]


def ratios(parts: Floats, wholes: Floats) -> Floats:
    """NaN where the whole is nothing."""
    shares: Floats = np.divide(parts, wholes, out=np.full(len(parts), np.nan), where=wholes > 0)
    return shares


def share_intervals(shares: Floats, n_rows: Floats) -> tuple[Floats, Floats]:
    """Wilson's 95% intervals, which hold up for few rows and for shares near 0 or 1."""
    pull = _Z**2 / np.where(n_rows > 0, n_rows, np.nan)
    centre = (shares + pull / 2) / (1 + pull)
    half = np.sqrt(pull * np.maximum(shares * (1 - shares), 0) + pull**2 / 4) / (1 + pull)
    return np.where(shares == 0, 0, centre - half), np.where(shares == 1, 1, centre + half)


def share_interval(share: float, n_rows: float) -> Interval:
    low, high = share_intervals(np.array([share]), np.array([n_rows], np.float64))
    return float(low[0]), float(high[0])


def rate_intervals(events: Floats, exposure: Floats) -> tuple[Floats, Floats]:
    """Wilson's 95% intervals as they are for a Poisson count, per unit of exposure."""
    centre, half = events + _Z**2 / 2, _Z * np.sqrt(events + _Z**2 / 4)
    return ratios(np.where(events > 0, centre - half, 0), exposure), ratios(centre + half, exposure)


def auc_interval(auc: float, variance: float) -> Interval:
    """A normal 95% interval. A perfect order gives no variance to go by, and so no interval."""
    if np.isnan(variance) or min(auc, 1 - auc) < 1e-12:
        return np.nan, np.nan
    half = _Z * variance**0.5
    return max(auc - half, 0.0), min(auc + half, 1.0)


def rmse(errors: Floats, weights: Floats | None) -> float:
    scale = np.abs(errors).max() or 1.0  # Squares of the errors themselves may not fit a float.
    return float(scale * np.sqrt(np.average((errors / scale) ** 2, weights=weights)))


def mae(errors: Floats, weights: Floats | None) -> float:
    return float(np.average(np.abs(errors), weights=weights))


def r_squared(errors: Floats, actual: Floats, weights: Floats | None) -> float:
    """NaN if the actual values are all the same."""
    if actual.min() == actual.max():
        return np.nan
    spread = rmse(actual - np.average(actual, weights=weights), weights)
    return 1 - (rmse(errors, weights) / spread) ** 2


def rmse_interval(errors: Floats, weights: Floats | None, n_rows: float) -> Interval:
    """The root of a normal 95% interval for the mean squared error."""
    mean = rmse(errors, weights) ** 2
    half = _Z * rmse(errors**2 - mean, weights) / np.sqrt(n_rows)
    return float(np.sqrt(max(mean - half, 0))), float(np.sqrt(mean + half))
