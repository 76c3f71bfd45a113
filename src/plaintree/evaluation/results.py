"""What `evaluate` and `size_curve` give back: numbers that also print well."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.data.schema import Level
from plaintree.data.table import Table, label_array
from plaintree.evaluation import metrics
from plaintree.evaluation.cross_validation import HeldOutPredictions
from plaintree.evaluation.metrics import AnswerGroups, Interval
from plaintree.explain.tabular import Tabular, TextTable
from plaintree.text import format_count, format_mean, format_share, text_bar
from plaintree.tree.conditions import format_level

_MOST_CLASSES_IN_A_MATRIX = 30
_BAR_CELLS = 24


class SizeCurve(Tabular):
    """Held-out accuracy, or RMSE, against the size of the tree.

    Each of `sizes` is a limit on leaves; `leaves`, `scores` and `intervals` run beside it.
    """

    def __init__(self, sizes: Sequence[int], by_size: Sequence[HeldOutPredictions]) -> None:
        self.metric = "accuracy" if by_size[0].table.schema.classes else "rmse"
        self.sizes = list(sizes)
        self.leaves = [tested.mean_leaves for tested in by_size]
        self.scores = [tested.score() for tested in by_size]
        self.intervals = [tested.interval() for tested in by_size]

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        low, high = map(list, zip(*self.intervals, strict=True))
        return {
            "max_leaves": self.sizes,
            "leaves": self.leaves,
            self.metric: self.scores,
            "low": low,
            "high": high,
        }

    def _text_table(self) -> TextTable:
        name, show = ("Accuracy", _percent) if self.metric == "accuracy" else ("RMSE", _figure)
        full = 1.0 if self.metric == "accuracy" else max(self.scores) or 1.0
        points = zip(self.sizes, self.leaves, self.scores, self.intervals, strict=True)
        rows = [
            (
                f"{size:,}",
                _leaves(leaves),
                show(score),
                " to ".join(map(show, ends)),
                _bar(score / full),
            )
            for size, leaves, score, ends in points
        ]
        headers = ("At most", "Leaves", name, "95% interval", "")
        return TextTable(headers, rows, (0, 1, 2), f"{name} by the size of the tree")


class Evaluation(Tabular):
    """Scores on rows that the trees never saw. Rows count by their weights, if they have any.

    `predictions` has one for each row that was scored; `fold_scores` has each fold's accuracy
    or RMSE; `n_leaves` and `depth` are means over the folds' trees.
    """

    def __init__(self, tested: HeldOutPredictions, method: str, curve: SizeCurve | None) -> None:
        self.task = tested.table.schema.task
        self.target = tested.table.schema.target
        self.algorithm = tested.models[0].algorithm
        self.n_rows = tested.table.n_rows
        self.n_leaves = tested.mean_leaves
        self.depth = float(np.mean([model.depth for model in tested.models]))
        self.fold_scores = [tested.score(rows) for rows in tested.parts]
        self.predictions: Array = tested.predictions
        self.curve = curve
        self._title = f"{self.task.capitalize()} of {self.target} ({self.algorithm}): {method}"
        self._notes = ["Rows count by their weights."] * (tested.table.weights is not None)

    @property
    @abstractmethod
    def scores(self) -> dict[str, float]:
        """The single numbers, by the names of their attributes."""

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        return {"score": list(self.scores), "value": list(self.scores.values())}

    def _details(self) -> list[TextTable]:
        return []

    def _text_tables(self) -> list[TextTable]:
        return [
            self._text_table(),
            *self._details(),
            *([self.curve._text_table()] if self.curve else []),
        ]

    def _summary(self, rows: list[tuple[str, str, str, str]], baseline: str) -> TextTable:
        sizes = [
            ("Leaves", _leaves(self.n_leaves), "1", ""),
            ("Depth", _leaves(self.depth), "0", ""),
        ]
        headers = ("", "Tree", "Baseline", "95% interval")
        notes = [f"The baseline always predicts {baseline}.", *self._notes]
        return TextTable(headers, [*rows, *sizes], (1, 2), self._title, notes)

    def _named(self, *names: str) -> dict[str, float]:
        values = {name: getattr(self, name) for name in (*names, "n_leaves", "depth")}
        return {name: value for name, value in values.items() if value is not None}


class ClassificationEvaluation(Evaluation):
    """`confusion` is (actual, predicted), in the order of `classes`.

    `precision`, `recall`, `f1` and `support` are by class. What is undefined is NaN.
    `cost` is the mean for a row, or None if no costs were given.
    """

    def __init__(
        self, tested: HeldOutPredictions, training: Table, method: str, curve: SizeCurve | None
    ) -> None:
        super().__init__(tested, method, curve)
        self.classes = list(tested.table.schema.classes)
        self.predictions = label_array(training.schema.classes).take(tested.predictions)
        groups = AnswerGroups.joined(tested.answer_groups)
        confusion = groups.confusion()
        self.confusion = confusion.astype(np.int64) if tested.table.weights is None else confusion
        right, actual, predicted = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
        recall = metrics.ratios(right, actual)
        self.accuracy, self.accuracy_interval = tested.score(), tested.interval()
        self.balanced_accuracy = float(np.nanmean(recall))
        self.precision = self._by_class(metrics.ratios(right, predicted))
        self.recall = self._by_class(recall)
        self.f1 = self._by_class(metrics.ratios(2 * right, actual + predicted))
        self.support = self._by_class(self.confusion.sum(1))
        self.log_loss, self.auc = groups.log_loss(), tested.auc()

        priors = np.bincount(training.target, training.weights, len(self.classes))
        majority = int(priors.argmax())
        self.majority = self.classes[majority]
        self.baseline = float(actual[majority] / actual.sum())
        blind = AnswerGroups(priors[None] / priors.sum(), np.array([majority]), actual[None])
        self.baseline_log_loss = blind.log_loss()
        self.cost: float | None = None
        self.baseline_cost: float | None = None
        if (given := tested.models[0].costs) is not None:
            costs = np.pad(given, (0, len(self.classes) - len(given)), constant_values=1)
            cheapest = int((priors @ costs)[: len(given)].argmin())
            self.cost = float((confusion * costs).sum() / actual.sum())
            self.baseline_cost = float(actual @ costs[:, cheapest] / actual.sum())
            if cheapest != majority:
                name = format_level(self.classes[cheapest])
                self._notes.insert(0, f"For cost it always predicts {name}, which is cheaper.")

    @property
    def scores(self) -> dict[str, float]:
        return self._named("accuracy", "baseline", "balanced_accuracy", "log_loss", "auc", "cost")

    def _by_class(self, values: Array) -> dict[Level, float]:
        return dict(zip(self.classes, values.tolist(), strict=True))

    def _text_table(self) -> TextTable:
        present = [each for each, weight in self.support.items() if weight]
        blind = (self.majority in present) / len(present)
        interval = " to ".join(map(_percent, self.accuracy_interval))
        rows = [
            ("Accuracy", _percent(self.accuracy), _percent(self.baseline), interval),
            ("Balanced accuracy", _percent(self.balanced_accuracy), _percent(blind), ""),
            ("Log loss", _fixed(self.log_loss), _fixed(self.baseline_log_loss), ""),
            ("AUC", _fixed(self.auc), _fixed(0.5), ""),
        ]
        if self.cost is not None and self.baseline_cost is not None:
            rows.append(("Cost a row", _figure(self.cost), _figure(self.baseline_cost), ""))
        return self._summary(rows, f"{format_level(self.majority)}, the commonest class")

    def _details(self) -> list[TextTable]:
        names = list(map(format_level, self.classes))
        shares = (self.precision, self.recall, self.f1)
        by_class = [
            (name, *(_percent(share[each]) for share in shares), format_count(self.support[each]))
            for name, each in zip(names, self.classes, strict=True)
        ]
        amount = "Rows" if self.confusion.dtype.kind == "i" else "Weight"
        headers = ("Class", "Precision", "Recall", "F1", amount)
        if len(names) > _MOST_CLASSES_IN_A_MATRIX:
            note = "The confusion matrix is too wide to show; it is in `confusion`."
            return [TextTable(headers, by_class, range(1, 5), notes=[note])]
        counts = zip(names, self.confusion.tolist(), strict=True)
        matrix = [(name, *map(format_count, row)) for name, row in counts]
        return [
            TextTable(headers, by_class, range(1, 5)),
            TextTable(("Actual \\ predicted", *names), matrix, range(1, len(names) + 1)),
        ]


class RegressionEvaluation(Evaluation):
    """`baseline` is the RMSE of always predicting the mean of the training rows."""

    def __init__(
        self, tested: HeldOutPredictions, training: Table, method: str, curve: SizeCurve | None
    ) -> None:
        super().__init__(tested, method, curve)
        actual, weights = tested.table.target, tested.table.weights
        self.rmse = tested.score()
        self.rmse_interval: Interval = tested.interval()
        self.mae = metrics.mae(tested.errors, weights)
        self.r2 = metrics.r_squared(tested.errors, actual, weights)
        self._mean = float(np.average(training.target, weights=training.weights))
        blind: Floats = self._mean - actual
        self.baseline = metrics.rmse(blind, weights)
        self.baseline_mae = metrics.mae(blind, weights)
        self._baseline_r2 = metrics.r_squared(blind, actual, weights)

    @property
    def scores(self) -> dict[str, float]:
        return self._named("rmse", "baseline", "mae", "r2")

    def _text_table(self) -> TextTable:
        interval = " to ".join(map(_figure, self.rmse_interval))
        rows = [
            ("RMSE", _figure(self.rmse), _figure(self.baseline), interval),
            ("MAE", _figure(self.mae), _figure(self.baseline_mae), ""),
            ("R²", _fixed(self.r2), _fixed(self._baseline_r2), ""),
        ]
        return self._summary(rows, f"{format_mean(self._mean, self.baseline)}, the mean")


def _percent(share: float) -> str:
    return "-" if np.isnan(share) else format_share(share, aligned=True)


def _fixed(number: float) -> str:
    return "-" if np.isnan(number) else f"{number:z.3f}"


def _figure(number: float) -> str:
    return format_mean(number, number)


def _leaves(mean: float) -> str:
    return format_count(round(mean, 1))


def _bar(share: float) -> str:
    return text_bar(share, 1, _BAR_CELLS)
