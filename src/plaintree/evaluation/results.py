"""What `evaluate` and `Tree.score` give back: numbers that also print well."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.data.table import Table
from plaintree.evaluation import metrics
from plaintree.evaluation.cross_validation import HeldOutPredictions
from plaintree.evaluation.formats import figure, fixed, mean_count, percent, span
from plaintree.evaluation.metrics import Interval
from plaintree.evaluation.size_curve import SizeCurve
from plaintree.explain.tabular import Tabular, TextTable, sheet_of
from plaintree.explain.workbook import PERCENT, SCORE, Sheet
from plaintree.text import format_count, format_mean
from plaintree.tree.events import LEAST_RATE, scored_rates, unit_deviance
from plaintree.tree.model import Model

if TYPE_CHECKING:
    pass

_NUMBER_FORMATS: dict[object, str] = {percent: PERCENT, fixed: SCORE}


class Line(NamedTuple):
    """One score, as the summary lists it."""

    name: str  # Its attribute.
    label: str
    show: Callable[[float], str]
    baseline: float | None = None
    interval: Interval | None = None


class Evaluation(Tabular):
    """Scores of a tree, or of each fold's. Rows count by their weights, if they have any.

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

    def _with_notes(self, notes: Sequence[str]) -> Self:
        self._notes += notes
        return self

    @property
    @abstractmethod
    def scores(self) -> dict[str, float]:
        """The single numbers, by the names of their attributes."""

    @abstractmethod
    def _lines(self) -> list[Line]: ...

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        return {"score": list(self.scores), "value": list(self.scores.values())}

    def _details(self) -> list[TextTable]:
        return []

    def _detail_sheets(self) -> list[Sheet]:
        return []

    def _text_table(self) -> TextTable:
        rows = [
            (
                line.label,
                line.show(getattr(self, line.name)),
                "" if line.baseline is None else line.show(line.baseline),
                span(line.show, line.interval),
            )
            for line in self._all_lines()
        ]
        headers = ("", "Tree", "Baseline", "95% interval")
        return TextTable(headers, rows, (1, 2), self._title, self._notes)

    def _text_tables(self) -> list[TextTable]:
        curve = [self.curve._text_table()] if self.curve else []
        return [self._text_table(), *self._details(), *curve]

    def _sheets(self) -> list[Sheet]:
        lines = self._all_lines()
        low, high = zip(*(line.interval or (None, None) for line in lines), strict=True)
        figures = {
            "value": [getattr(self, line.name) for line in lines],
            "baseline": [line.baseline for line in lines],
            "low": low,
            "high": high,
        }
        by_line = tuple(_NUMBER_FORMATS.get(line.show, "General") for line in lines)
        formats = dict.fromkeys(figures, by_line)
        summary = sheet_of("Scores", {"score": [e.name for e in lines], **figures}, **formats)
        return [summary, *self._detail_sheets(), *(self.curve._sheets() if self.curve else [])]

    def _all_lines(self) -> list[Line]:
        sizes = [Line("n_leaves", "Leaves", mean_count, 1), Line("depth", "Depth", mean_count, 0)]
        return [*self._lines(), *sizes]

    def _named(self, *names: str) -> dict[str, float]:
        values = {name: getattr(self, name) for name in names}
        return {name: value for name, value in values.items() if value is not None}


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
        mean = float(np.average(training.target, weights=training.weights))
        blind: Floats = mean - actual
        self.baseline = metrics.rmse(blind, weights)
        self.baseline_mae = metrics.mae(blind, weights)
        self._baseline_r2 = metrics.r_squared(blind, actual, weights)
        shown = format_mean(mean, self.baseline)
        self._notes.insert(0, f"The baseline always predicts {shown}, the mean.")

    @property
    def scores(self) -> dict[str, float]:
        return self._named("rmse", "baseline", "mae", "r2", "n_leaves", "depth")

    def _lines(self) -> list[Line]:
        return [
            Line("rmse", "RMSE", figure, self.baseline, self.rmse_interval),
            Line("mae", "MAE", figure, self.baseline_mae),
            Line("r2", "R²", fixed, self._baseline_r2),
        ]


class PoissonEvaluation(RegressionEvaluation):
    """Scores of rates. `deviance` is the Poisson deviance for each unit of exposure, and
    `deviance_explained` is the share of the baseline's that the tree removes.
    """

    def __init__(
        self, tested: HeldOutPredictions, training: Table, method: str, curve: SizeCurve | None
    ) -> None:
        super().__init__(tested, training, method, curve)
        actual, exposure = tested.table.target, tested.table.weights
        exposure = np.ones(len(actual)) if exposure is None else exposure
        overall = float(np.average(training.target, weights=training.weights))

        def deviance(predicted: Floats) -> float:
            losses = unit_deviance(actual, scored_rates(predicted, overall))
            return float(np.average(losses, weights=exposure))

        self.deviance = deviance(self.predictions)
        self.baseline_deviance = deviance(np.full(len(actual), overall))
        self.deviance_explained = 1 - self.deviance / (self.baseline_deviance or np.nan)
        self.events = float(actual @ exposure)
        self.expected_events = float(self.predictions @ exposure)
        self._baseline_events = overall * float(exposure.sum())
        self._notes = [
            f"The baseline always predicts {format_mean(overall)}, the overall rate.",
            f"These rows had {format_count(self.events)} events. Rows count by their exposure.",
        ]
        if not self.predictions.all():
            self._notes.append(
                f"In the deviance, a predicted rate of 0 counts as {LEAST_RATE:.0%} of the overall."
            )

    @property
    def scores(self) -> dict[str, float]:
        own = ("deviance", "baseline_deviance", "deviance_explained", "events", "expected_events")
        return self._named(*own) | super().scores

    def _lines(self) -> list[Line]:
        return [
            Line("deviance", "Poisson deviance", figure, self.baseline_deviance),
            Line("deviance_explained", "Deviance explained", percent, 0.0),
            Line("expected_events", "Events expected", figure, self._baseline_events),
            Line("rmse", "RMSE of rates", figure, self.baseline, self.rmse_interval),
        ]


def numeric_evaluation(model: Model) -> type[RegressionEvaluation]:
    return PoissonEvaluation if model.is_poisson else RegressionEvaluation
