"""Judge a learner on rows that it never saw: by cross-validation, or on test data."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from plaintree.api.fit import prepare
from plaintree.api.inputs import load_held_out
from plaintree.arrays import Ints, Mask
from plaintree.data.codes import as_labels
from plaintree.data.frames import read_series
from plaintree.data.table import Table
from plaintree.data.values import is_many
from plaintree.errors import PlaintreeError
from plaintree.evaluation.class_results import ClassificationEvaluation
from plaintree.evaluation.cross_validation import HeldOutPredictions
from plaintree.evaluation.results import Evaluation, RegressionEvaluation
from plaintree.evaluation.size_curve import SizeCurve
from plaintree.learn.folds import deal_folds
from plaintree.options.keywords import takes_options
from plaintree.options.table import TrainingOptions
from plaintree.options.values import whole
from plaintree.text import counted
from plaintree.tree.model import Model

_FOLDS = 10
_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)


@takes_options
def evaluate(
    data: Any,
    target: Any = None,
    folds: Any = None,
    *,
    test: Any = None,
    curve: bool = False,
    **options: Unpack[TrainingOptions],
) -> Evaluation:
    """Score the trees that `fit` would learn with these `options`, on rows they never saw.

    Args:
        folds: How many stratified folds (default: 10, or one for each row if there are fewer);
            or each row's fold number.
        test: Data with the target, or a pair (data, labels), to score on instead of folds.
        curve: Whether to add the score at each size of tree, as `size_curve` gives it.
    """
    from plaintree.learners.dispatch import learn_folds

    plan = _Plan(data, target, folds, test, options)
    models = learn_folds(plan.table, plan.options, plan.training_masks)
    sizes, sized = plan.learn_sizes(None) if curve else ([], [])
    trial, *sized_trials = plan.trials([models, *sized])
    method = f"{len(models):,}-fold cross-validation on {counted(plan.table.n_rows, 'row')}"
    if test is not None:
        method = f"fitted on {counted(plan.table.n_rows, 'row')}, tested on {trial.table.n_rows:,}"
    kind = ClassificationEvaluation if plan.table.schema.classes else RegressionEvaluation
    by_size = SizeCurve(sizes, sized_trials, plan.table, plan.training_masks) if curve else None
    return kind(trial, plan.table, method, by_size)


@takes_options
def size_curve(
    data: Any,
    target: Any = None,
    folds: Any = None,
    *,
    test: Any = None,
    sizes: Sequence[int] | None = None,
    **options: Unpack[TrainingOptions],
) -> SizeCurve:
    """The held-out score of the best tree with at most each number of leaves in `sizes`.

    The score is accuracy, RMSE or, where a class is rare or named as `positive`, AUC.
    By default the sizes are 1, 2, 3, 4, 6, 8, 12 and so on, to 256 or until the trees stop growing.
    The other arguments are those of `evaluate`.
    """
    plan = _Plan(data, target, folds, test, options)
    sizes, sized = plan.learn_sizes(sizes)
    return SizeCurve(sizes, plan.trials(sized), plan.table, plan.training_masks)


class _Plan:
    """The training table, and which rows each tree learns from."""

    def __init__(
        self, data: Any, target: Any, folds: Any, test: Any, given: Mapping[str, Any]
    ) -> None:
        if folds is not None and test is not None:
            raise PlaintreeError("Give folds or test, not both.")
        self.table, self.options = prepare(data, target, **given)
        self._test, self._given = test, given
        self.training_masks: list[Mask] = [np.ones(self.table.n_rows, np.bool_)]
        if test is None:
            numbers = _fold_numbers(self.table, folds, self.options.seed)
            self.training_masks = [numbers != fold for fold in range(int(numbers.max()) + 1)]

    def learn_sizes(self, sizes: Sequence[int] | None) -> tuple[list[int], list[list[Model]]]:
        """The sizes, and for each the tree of each fold."""
        from plaintree.learners.dispatch import learn_sizes

        limit = self.options.max_leaves
        if sizes is None and limit is not None:
            limits = [*(size for size in _SIZES if size < limit), limit]
        elif sizes is None:
            limits = list(_SIZES)
        elif is_many(sizes) and len(sizes) and all(map(whole(1).allows, sizes)):
            limits = sorted(set(map(int, sizes)))
        else:
            raise PlaintreeError("sizes must list whole numbers of leaves, each at least 1.")
        by_fold = learn_sizes(self.table, self.options, self.training_masks, limits)
        sized = [list(models) for models in zip(*by_fold, strict=True)]
        leaves = [[model.n_leaves for model in models] for models in sized]
        end = leaves.index(leaves[-1]) + 1 if sizes is None else len(limits)
        return limits[:end], sized[:end]

    def trials(self, groups: Sequence[Sequence[Model]]) -> list[HeldOutPredictions]:
        """Each group holds a tree for each fold."""
        if self._test is None:
            table, parts = self.table, [np.flatnonzero(~mask) for mask in self.training_masks]
        else:
            wanted = sorted({index for (model,) in groups for index in model.used_columns})
            required = sorted({index for (model,) in groups for index in model.split_columns})
            schema = self.table.schema
            table = load_held_out(self._test, schema, self._given, "test", wanted, required)
            parts = [np.arange(table.n_rows)]
        return [HeldOutPredictions(table, models, parts, self.options.threads) for models in groups]


def _fold_numbers(table: Table, folds: Any, seed: int) -> Ints:
    """Each row's fold, numbered from 0 with none empty."""
    if table.n_rows < 2:
        raise PlaintreeError("Cross-validation needs at least 2 rows.")
    if is_many(folds):
        return _given_folds(table, folds)
    folds = _FOLDS if folds is None else folds
    if not whole(2).allows(folds):
        raise PlaintreeError(f"folds must be at least 2, or a fold for each row, not {folds!r}.")
    return deal_folds(table, min(folds, table.n_rows), seed)


def _given_folds(table: Table, folds: Any) -> Ints:
    codes = as_labels(read_series(folds, "folds")).codes
    dropped = np.empty(0, np.int64) if table.dropped is None else table.dropped
    if len(codes) != (n_rows := table.n_rows + len(dropped)):
        raise PlaintreeError(
            f"folds has {counted(len(codes), 'value')}, but the data has {n_rows:,} rows."
        )
    codes = np.delete(codes, dropped)
    if codes.min() < 0:
        raise PlaintreeError("folds has a blank; every row needs a fold.")
    if codes.min() == codes.max():
        raise PlaintreeError("folds must name at least 2 different folds.")
    return np.unique(codes, return_inverse=True)[1]
