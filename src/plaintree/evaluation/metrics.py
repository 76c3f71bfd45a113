"""Scores of predictions for held-out rows."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from plaintree.arrays import Floats, Ints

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
    def joined(cls, answer_groups: "list[AnswerGroups]") -> "AnswerGroups":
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

    def auc(self) -> float:
        """The mean, over the classes that occur, of each one's area against the rest."""
        present = np.flatnonzero(self.actual.any(axis=0))
        if len(present) < 2:
            return np.nan
        totals = self.actual.sum(axis=1)
        areas = [
            _area(self.probabilities[:, each], self.actual[:, each], totals - self.actual[:, each])
            for each in (present[1:] if self.actual.shape[1] == 2 else present)
        ]
        return float(np.mean(areas))


def _area(scores: Floats, positive: Floats, negative: Floats) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half."""
    ranks = np.unique(scores, return_inverse=True)[1]
    positives, negatives = (np.bincount(ranks, side / side.sum()) for side in (positive, negative))
    return float(positives @ (np.cumsum(negatives) - negatives / 2))


def ratios(parts: Floats, wholes: Floats) -> Floats:
    """NaN where the whole is nothing."""
    shares: Floats = np.divide(parts, wholes, out=np.full(len(parts), np.nan), where=wholes > 0)
    return shares


def effective_rows(n_rows: int, weights: Floats | None) -> float:
    """How many rows of equal weight would be as informative (Kish's effective sample size)."""
    if weights is None:
        return n_rows
    shares = weights / weights.sum()
    return float(1 / (shares @ shares))


def share_interval(share: float, n_rows: float) -> Interval:
    """Wilson's 95% interval, which holds up for few rows and for shares near 0 or 1."""
    pull = _Z**2 / n_rows
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * max(share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    return float(max(centre - half, 0)), float(min(centre + half, 1))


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


def rmse_interval(errors: Floats, weights: Floats | None) -> Interval:
    """The root of a normal 95% interval for the mean squared error."""
    mean = rmse(errors, weights) ** 2
    half = _Z * rmse(errors**2 - mean, weights) / np.sqrt(effective_rows(len(errors), weights))
    return float(np.sqrt(max(mean - half, 0))), float(np.sqrt(mean + half))
