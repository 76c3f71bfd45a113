"""The scores of a tree that classifies."""

from typing import TYPE_CHECKING

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.data.schema import Level
from plaintree.data.table import Table, label_array
from plaintree.evaluation import metrics
from plaintree.evaluation.cross_validation import HeldOutPredictions
from plaintree.evaluation.formats import figure, fixed, percent
from plaintree.evaluation.metrics import AnswerGroups, Interval
from plaintree.evaluation.results import Evaluation, Line
from plaintree.evaluation.sample_size import effective_rows
from plaintree.evaluation.size_curve import SizeCurve
from plaintree.explain.node_words import NodeWords
from plaintree.explain.tabular import TextTable, sheet_of
from plaintree.explain.workbook import COUNT, Sheet
from plaintree.output import PathLike
from plaintree.text import format_count
from plaintree.tree.conditions import format_level
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from plaintree.evaluation.score_charts import ProbabilityCharts
    from plaintree.render.chart import Chart

_MOST_CLASSES_IN_A_MATRIX = 30
_TOP_SHARE = 0.1


class ClassificationEvaluation(Evaluation):
    """`confusion` is (actual, predicted), in the order of `classes`.

    `precision`, `recall`, `f1` and `support` are by class. What is undefined is NaN.
    `cost` is the mean for a row, or None if no costs were given.

    `sensitivity`, `specificity`, `ppv`, `npv` (the predictive values) and `flagged` are of the
    class `positive`, and None if there is none. Each has its interval, as in `ppv_interval`.
    """

    def __init__(
        self, tested: HeldOutPredictions, training: Table, method: str, curve: SizeCurve | None
    ) -> None:
        super().__init__(tested, method, curve)
        self.classes = list(tested.table.schema.classes)
        self.predictions = label_array(training.schema.classes).take(tested.predictions)
        self._folds, self._positive = tested.answer_groups, tested.positive
        self._leads_with_risk = tested.leads_with_risk
        groups = AnswerGroups.joined(self._folds)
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
        self.auc_interval = (
            tested.class_auc(1)[1]
            if len(training.schema.classes) == len(self.classes) == 2
            else None
        )
        # Two classes have the same gap twice, and the usual score counts it once.
        brier_scale = 0.5 if len(training.schema.classes) == 2 else 1.0
        self.brier = brier_scale * groups.squared_error()
        hits = tested.predictions == tested.table.target
        self._rows_per_weight = effective_rows(tested.table, hits) / actual.sum()

        priors = np.bincount(training.target, training.weights, len(self.classes)).astype(float)
        majority = int(priors.argmax())
        self.majority = self.classes[majority]
        self.baseline = float(actual[majority] / actual.sum())
        blind = AnswerGroups(priors[None] / priors.sum(), np.array([majority]), actual[None])
        self.baseline_log_loss = blind.log_loss()
        self.baseline_brier = brier_scale * blind.squared_error()
        notes = [f"The baseline always predicts {self._name(majority)}, the commonest class."]
        notes += self._score_costs(tested.models[0], confusion, priors)
        self._notes[:0] = notes + self._score_positive(tested)

    @property
    def scores(self) -> dict[str, float]:
        return self._named(
            *("accuracy", "baseline", "balanced_accuracy", "log_loss", "auc", "cost"),
            *("n_leaves", "depth", "brier", "sensitivity", "specificity", "ppv", "npv"),
            *("flagged", "top_decile"),
        )

    def plot(self, path: PathLike | None = None, *, dpi: float | None = None) -> "Chart":
        """The ROC curve and the calibration, side by side; written to `path` if that is given.

        >>> pt.evaluate(pt.example("play-tennis"), algorithm="id3").plot()
        <Chart of the ROC curve and calibration; save it with .save('chart.svg')>
        """
        charts = self._charts()
        both = charts.chart(
            "the ROC curve and calibration", charts.draw_roc, charts.draw_calibration
        )
        return both.saved_if_asked(path, dpi)

    def plot_roc(self, path: PathLike | None = None, *, dpi: float | None = None) -> "Chart":
        """Sensitivity against false alarms, over every cut-off.

        >>> pt.evaluate(pt.example("play-tennis"), algorithm="id3").plot_roc()
        <Chart of the ROC curve; save it with .save('chart.svg')>
        """
        charts = self._charts()
        return charts.chart("the ROC curve", charts.draw_roc).saved_if_asked(path, dpi)

    def plot_calibration(
        self, path: PathLike | None = None, *, dpi: float | None = None
    ) -> "Chart":
        """The actual rate against the probability that the tree gave.

        >>> pt.evaluate(pt.example("play-tennis"), algorithm="id3").plot_calibration()
        <Chart of calibration; save it with .save('chart.svg')>
        """
        charts = self._charts()
        return charts.chart("calibration", charts.draw_calibration).saved_if_asked(path, dpi)

    def _score_costs(self, model: Model, confusion: Floats, priors: Floats) -> list[str]:
        self.cost: float | None = None
        self.baseline_cost: float | None = None
        if (given := model.costs) is None:
            return []
        costs = np.pad(given, (0, len(self.classes) - len(given)), constant_values=1)
        cheapest, actual = int((priors @ costs)[: len(given)].argmin()), confusion.sum(1)
        self.cost = float((confusion * costs).sum() / actual.sum())
        self.baseline_cost = float(actual @ costs[:, cheapest] / actual.sum())
        if cheapest == priors.argmax():
            return []
        return [f"For cost it always predicts {self._name(cheapest)}, which is cheaper."]

    def _score_positive(self, tested: HeldOutPredictions) -> list[str]:
        positive = self._positive
        self.positive = None if positive is None else self.classes[positive]
        self.cutoff = tested.models[0].cutoff
        events, flags = tested.table.target == positive, tested.predictions == positive

        def share(hits: Array, among: Array | None) -> tuple[float | None, Interval | None]:
            return (None, None) if positive is None else tested.share(hits, among)

        self.sensitivity, self.sensitivity_interval = share(flags, events)
        self.specificity, self.specificity_interval = share(~flags, ~events)
        self.ppv, self.ppv_interval = share(events, flags)
        self.npv, self.npv_interval = share(~events, ~flags)
        self.flagged, self.flagged_interval = share(flags, None)
        self.top_decile: float | None = None
        if positive is None:
            return []
        rankings, name = metrics.rankings(self._folds, positive), self._name(positive)
        self.top_decile = float(np.mean([ranking.captured(_TOP_SHARE) for ranking in rankings]))
        notes = [f"Positive means {name}.", *NodeWords(tested.models[0]).decision_notes()]
        if self.cutoff is None and not flags.any() and self._leads_with_risk:
            notes.append(f"The tree predicts {name} for no row. A cut-off would flag the riskiest.")
        return notes

    def _lines(self) -> list[Line]:
        present = [each for each, weight in self.support.items() if weight]
        blind = (self.majority in present) / len(present)
        labels = [
            Line("accuracy", "Accuracy", percent, self.baseline, self.accuracy_interval),
            Line("balanced_accuracy", "Balanced accuracy", percent, blind),
        ]
        auc = Line("auc", "AUC", fixed, 0.5, self.auc_interval)
        losses = [
            Line("log_loss", "Log loss", fixed, self.baseline_log_loss),
            Line("brier", "Brier score", fixed, self.baseline_brier),
        ]
        costs = [Line("cost", "Cost a row", figure, self.baseline_cost)] * (self.cost is not None)
        decisions = [
            Line("sensitivity", "Sensitivity", percent, None, self.sensitivity_interval),
            Line("specificity", "Specificity", percent, None, self.specificity_interval),
            Line("ppv", "Positive predictive value", percent, None, self.ppv_interval),
            Line("npv", "Negative predictive value", percent, None, self.npv_interval),
        ] * (self._positive is not None)
        if not self._leads_with_risk:
            return [*labels, *losses, auc, *costs, *decisions]
        top = Line("top_decile", f"Found in the top {_TOP_SHARE:.0%}", percent, _TOP_SHARE)
        flagged = Line("flagged", "Predicted positive", percent, None, self.flagged_interval)
        return [auc, top, *losses, flagged, *decisions, *labels, *costs]

    def _details(self) -> list[TextTable]:
        names = list(map(format_level, self.classes))
        shares = (self.precision, self.recall, self.f1)
        by_class = [
            (name, *(percent(share[each]) for share in shares), format_count(self.support[each]))
            for name, each in zip(names, self.classes, strict=True)
        ]
        headers = ("Class", "Precision", "Recall", "F1", self._amount.capitalize())
        if len(names) > _MOST_CLASSES_IN_A_MATRIX:
            note = "The confusion matrix is too wide to show; it is in `confusion`."
            return [TextTable(headers, by_class, range(1, 5), notes=[note])]
        counts = zip(names, self.confusion.tolist(), strict=True)
        matrix = [(name, *map(format_count, row)) for name, row in counts]
        return [
            TextTable(headers, by_class, range(1, 5)),
            TextTable(("Actual \\ predicted", *names), matrix, range(1, len(names) + 1)),
        ]

    def _detail_sheets(self) -> list[Sheet]:
        names = list(map(format_level, self.classes))
        scores = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        scores[self._amount] = self.support
        by_class = {"class": names} | {name: list(each.values()) for name, each in scores.items()}
        counts = dict.fromkeys(range(1, len(names) + 1), COUNT)
        matrix = ["actual \\ predicted", *names], [names, *self.confusion.T.tolist()]
        return [sheet_of("Classes", by_class), Sheet("Confusion", *matrix, counts)]

    @property
    def _amount(self) -> str:
        return "rows" if self.confusion.dtype.kind == "i" else "weight"

    def _charts(self) -> "ProbabilityCharts":
        from plaintree.evaluation.score_charts import ProbabilityCharts

        names = list(map(format_level, self.classes))
        return ProbabilityCharts(
            self._title, names, self._positive, self._folds, self._rows_per_weight
        )

    def _by_class(self, values: Array) -> dict[Level, float]:
        return dict(zip(self.classes, values.tolist(), strict=True))

    def _name(self, label: int) -> str:
        return format_level(self.classes[label])
