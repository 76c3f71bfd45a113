"""The score against the size of the tree, on held-out rows and on the training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from plaintree.arrays import Mask
from plaintree.data.table import Table
from plaintree.evaluation import metrics
from plaintree.evaluation.cross_validation import HeldOutPredictions, answer_groups
from plaintree.evaluation.formats import figure, fixed, mean_count, percent, span
from plaintree.evaluation.metrics import AnswerGroups
from plaintree.explain.tabular import Tabular, TextTable, sheet_of
from plaintree.explain.workbook import PERCENT, SCORE, Sheet
from plaintree.output import PathLike
from plaintree.text import text_bar
from plaintree.tree.conditions import format_level
from plaintree.tree.model import Model
from plaintree.tree.router import Router

if TYPE_CHECKING:
    from plaintree.render.chart import Chart

_METRICS = {"accuracy": ("Accuracy", percent), "auc": ("AUC", fixed), "rmse": ("RMSE", figure)}


class SizeCurve(Tabular):
    """A held-out score against the size of the tree.

    `metric` is "accuracy", "rmse" or, where a class is rare or named, that class's "auc". Each of
    `sizes` is a limit on leaves. `leaves`, `scores`, `intervals` and `training_scores` run beside
    it, and so do `accuracies` and `log_losses`, which are None for a number.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        by_size: Sequence[HeldOutPredictions],
        training: Table,
        training_masks: Sequence[Mask],
        notes: Sequence[str] = (),
    ) -> None:
        classes = training.schema.classes
        ranked = by_size[0].positive if by_size[0].leads_with_risk else None
        self.metric = "rmse" if not classes else "accuracy" if ranked is None else "auc"
        self.sizes = list(sizes)
        self.leaves = [tested.mean_leaves for tested in by_size]
        scored = [
            (tested.score(), tested.interval()) if ranked is None else tested.class_auc(ranked)
            for tested in by_size
        ]
        self.scores = [score for score, _ in scored]
        self.intervals = [interval for _, interval in scored]
        self.training_scores = [
            _training_score(tested.models, training, training_masks, ranked, tested.threads)
            for tested in by_size
        ]
        self.accuracies: list[float] | None = None
        self.log_losses: list[float] | None = None
        if classes:
            self.accuracies = [tested.score() for tested in by_size]
            self.log_losses = [AnswerGroups.joined(t.answer_groups).log_loss() for t in by_size]
        self._name, self._show = _METRICS[self.metric]
        subject = self._name
        if ranked is not None:
            subject += f" for {format_level(classes[ranked])}"
        self._title, self._notes = f"{subject} by the size of the tree", notes

    def plot(self, path: PathLike | None = None, *, dpi: float | None = None) -> "Chart":
        """The training and held-out scores by size. Where they part, the tree overfits.

        >>> pt.size_curve(pt.example("play-tennis"), algorithm="id3").plot()
        <Chart of the score by size; save it with .save('chart.svg')>
        """
        from plaintree.evaluation.score_charts import overfitting_chart

        scores = self.leaves, self.training_scores, self.scores, self.intervals
        return overfitting_chart(self._title, self._name, *scores).saved_if_asked(path, dpi)

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        low, high = map(list, zip(*self.intervals, strict=True))
        columns: dict[str, Any] = {"max_leaves": self.sizes, "leaves": self.leaves}
        columns |= {self.metric: self.scores, "low": low, "high": high}
        columns["training"] = self.training_scores
        if self.metric == "auc":
            columns |= {"log_loss": self.log_losses, "accuracy": self.accuracies}
        return columns

    def _sheets(self) -> list[Sheet]:
        shown = {"accuracy": PERCENT, "auc": SCORE}.get(self.metric, "General")
        return [sheet_of("Sizes", self._columns(), low=shown, high=shown, training=shown)]

    def _text_table(self) -> TextTable:
        show, full = self._show, (max(self.scores) or 1.0) if self.metric == "rmse" else 1.0
        cells = {
            "At most": [f"{size:,}" for size in self.sizes],
            "Leaves": list(map(mean_count, self.leaves)),
            "Training": list(map(show, self.training_scores)),
            "Held out": list(map(show, self.scores)),
            "95% interval": [span(show, ends) for ends in self.intervals],
        }
        if self.metric == "auc" and self.log_losses and self.accuracies:
            cells["Log loss"] = list(map(fixed, self.log_losses))
            cells["Accuracy"] = list(map(percent, self.accuracies))
        cells[""] = [text_bar(score, full) for score in self.scores]
        right = [place for place, name in enumerate(cells) if name not in ("95% interval", "")]
        rows = list(zip(*cells.values(), strict=True))
        return TextTable(list(cells), rows, right, self._title, self._notes)


def _training_score(
    models: Sequence[Model],
    table: Table,
    masks: Sequence[Mask],
    ranked: int | None,
    threads: int | None,
) -> float:
    """The mean, over the folds, of each tree's score on the rows that it learned from."""
    scores = []
    for model, mask in zip(models, masks, strict=True):
        # Routing every row, and weighing the others at nothing, is quicker than copying columns.
        router = Router(model)
        routed = router.route(table.columns, table.n_rows, threads)
        weights = np.where(mask, 1.0 if table.weights is None else table.weights, 0.0)
        if not table.schema.classes:
            scores.append(metrics.rmse(router.values(routed)[:, 0] - table.target, weights))
        elif ranked is None:
            scores.append(float(np.average(router.labels(routed) == table.target, weights=weights)))
        else:
            groups = answer_groups(model, routed, replace(table, weights=weights))
            scores.append(groups.ranking(ranked).auc())
    return float(np.mean([score for score in scores if not np.isnan(score)] or [np.nan]))
