"""Send held-out rows through the trees that never saw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.data.table import Table
from plaintree.evaluation import metrics
from plaintree.evaluation.metrics import AnswerGroups, Interval
from plaintree.evaluation.ranking import auc_variance
from plaintree.evaluation.sample_size import effective_rows
from plaintree.tree.classes import is_rare, rarer_class
from plaintree.tree.model import Model
from plaintree.tree.router import Routed, Router


@dataclass(frozen=True)
class HeldOutPredictions:
    """Trees, and for each the rows of `table` that it is judged on. Together they cover it.

    The table's classes are the trees' own, followed by any that training never saw.
    """

    table: Table
    models: Sequence[Model]
    parts: Sequence[Ints]
    threads: int | None = None

    @cached_property
    def predictions(self) -> Array:
        """(rows,): class indices, or numbers."""
        classes = self.table.schema.classes
        predictions = np.empty(self.table.n_rows, np.int64 if classes else np.float64)
        for rows, (router, routed) in zip(self.parts, self._routed, strict=True):
            predictions[rows] = router.labels(routed) if classes else router.values(routed)[:, 0]
        return predictions

    @cached_property
    def errors(self) -> Floats:
        errors: Floats = self.predictions - self.table.target
        return errors

    @cached_property
    def answer_groups(self) -> list[AnswerGroups]:
        return [
            answer_groups(router.model, routed, self.table, rows)
            for rows, (router, routed) in zip(self.parts, self._routed, strict=True)
        ]

    @property
    def positive(self) -> int | None:
        """The class of interest. One fold's tree alone might take the other of two as rarer."""
        named = self.models[0].positive
        return rarer_class(self._training_rows) if named is None else named

    @property
    def leads_with_risk(self) -> bool:
        return self.models[0].positive is not None or is_rare(self._training_rows)

    @property
    def mean_leaves(self) -> float:
        return float(np.mean([model.n_leaves for model in self.models]))

    def score(self, rows: Ints | slice = slice(None)) -> float:
        """Accuracy, or for regression the root of the mean squared error."""
        weights = None if self.table.weights is None else self.table.weights[rows]
        if not self.table.schema.classes:
            return metrics.rmse(self.errors[rows], weights)
        return float(np.average(self.predictions[rows] == self.table.target[rows], weights=weights))

    def interval(self) -> Interval:
        if not self.table.schema.classes:
            squares = (self.errors / (np.abs(self.errors).max() or 1.0)) ** 2
            n_rows = effective_rows(self.table, squares)
            return metrics.rmse_interval(self.errors, self.table.weights, n_rows)
        return self.share(self.predictions == self.table.target)[1]

    def share(self, hits: Mask, among: Mask | None = None) -> tuple[float, Interval]:
        """The share of the rows, or of those `among`, that are hits; and its interval."""
        own = slice(None) if among is None else among
        if not len(hits := hits[own]):
            return np.nan, (np.nan, np.nan)
        weights = None if self.table.weights is None else self.table.weights[own]
        share = float(np.average(hits, weights=weights))
        return share, metrics.share_interval(share, effective_rows(self.table, hits, among))

    def class_auc(self, label: int) -> tuple[float, Interval]:
        """One class against the rest, as the mean over the folds; and its interval."""
        rankings = metrics.rankings(self.answer_groups, label)
        auc = float(np.mean([ranking.auc() for ranking in rankings]))
        probabilities = np.empty(self.table.n_rows)
        for rows, (router, routed) in zip(self.parts, self._routed, strict=True):
            probabilities[rows] = router.model.values[routed.ends, label]
        is_event = self.table.target == label
        sizes = [effective_rows(self.table, probabilities[s], s) for s in (is_event, ~is_event)]
        return auc, metrics.auc_interval(auc, auc_variance(rankings, *sizes))

    def auc(self) -> float:
        """The mean over the folds: different trees' probabilities do not rank against each other.

        Only if no fold holds two classes are they pooled.
        """
        areas = [area for groups in self.answer_groups if not np.isnan(area := groups.auc())]
        return float(np.mean(areas)) if areas else AnswerGroups.joined(self.answer_groups).auc()

    @cached_property
    def _routed(self) -> list[tuple[Router, Routed]]:
        routed = []
        for model, rows in zip(self.models, self.parts, strict=True):
            columns = {index: self.table.columns[index][rows] for index in model.used_columns}
            router = Router(model)
            routed.append((router, router.route(columns, len(rows), self.threads)))
        return routed

    @property
    def _training_rows(self) -> Floats:
        counts: Floats = np.sum([model.rows[0] for model in self.models], axis=0)
        return counts


def answer_groups(
    model: Model, routed: Routed, table: Table, rows: Ints | slice = slice(None)
) -> AnswerGroups:
    """For the `rows` of the table that were routed. Each blended row is a group of its own."""
    n_classes = len(table.schema.classes)
    groups = routed.ends.copy()
    groups[routed.blended] = model.n_nodes + np.arange(len(routed.blended))
    answers = np.concatenate([model.values, routed.blends])
    actual = np.bincount(
        groups * n_classes + table.target[rows],
        None if table.weights is None else table.weights[rows],
        len(answers) * n_classes,
    ).reshape(-1, n_classes)
    reached = actual.any(axis=1)
    answers = answers[reached]
    padded = np.pad(answers, ((0, 0), (0, n_classes - answers.shape[1])))
    return AnswerGroups(padded, model.choose_labels(answers), actual[reached].astype(np.float64))
