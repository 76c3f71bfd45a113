"""Send held-out rows through the trees that never saw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.table import Table
from plaintree.evaluation import metrics
from plaintree.evaluation.metrics import AnswerGroups, Interval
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
            self._grouped(rows, *way) for rows, way in zip(self.parts, self._routed, strict=True)
        ]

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
            return metrics.rmse_interval(self.errors, self.table.weights)
        n_rows = metrics.effective_rows(self.table.n_rows, self.table.weights)
        return metrics.share_interval(self.score(), n_rows)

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

    def _grouped(self, rows: Ints, router: Router, routed: Routed) -> AnswerGroups:
        model, n_classes = router.model, len(self.table.schema.classes)
        groups = routed.ends.copy()
        groups[routed.blended] = model.n_nodes + np.arange(len(routed.blended))
        answers = np.concatenate([model.values, routed.blends])
        actual = np.bincount(
            groups * n_classes + self.table.target[rows],
            None if self.table.weights is None else self.table.weights[rows],
            len(answers) * n_classes,
        ).reshape(-1, n_classes)
        reached = actual.any(axis=1)
        answers = answers[reached]
        padded = np.pad(answers, ((0, 0), (0, n_classes - answers.shape[1])))
        return AnswerGroups(
            padded, model.choose_labels(answers), actual[reached].astype(np.float64)
        )
