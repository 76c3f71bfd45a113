"""Judge a learner on rows that it never saw: by cross-validation, or on test data."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from plaintree.api.fit import prepare
from plaintree.api.inputs import load_held_out, open_data
from plaintree.batch.lazy import is_dask_frame
from plaintree.data.counts import roles_as_taken
from plaintree.data.encode import encode_ordered
from plaintree.data.frames import Frame
from plaintree.data.roles import is_vector, names_in, read_role
from plaintree.data.series import Labels, Series
from plaintree.data.values import is_many
from plaintree.errors import PlaintreeError
from plaintree.evaluation.class_results import ClassificationEvaluation
from plaintree.evaluation.cross_validation import HeldOutPredictions
from plaintree.evaluation.folding import Folding, cross_validation, in_time_order
from plaintree.evaluation.results import Evaluation, numeric_evaluation
from plaintree.evaluation.size_curve import SizeCurve
from plaintree.options.keywords import only, takes_options
from plaintree.options.table import Reading, TrainingOptions
from plaintree.options.values import whole
from plaintree.text import counted
from plaintree.tree.model import Model

_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)


@takes_options
def evaluate(
    data: Any,
    target: Any = None,
    folds: Any = None,
    *,
    test: Any = None,
    time: Any = None,
    curve: bool = False,
    **options: Unpack[TrainingOptions],
) -> Evaluation:
    """Score the trees that `fit` would learn with these `options`, on rows they never saw.

    folds: How many stratified folds (default: 10, or one for each row if there are fewer);
        or each row's fold number.
    test: Data with the target, or a pair (data, labels), to score on instead of folds.
    time: A column, or a time for each row. Each of `folds` periods (default: 5) is scored by
        a tree of the rows before it. The column is no predictor, unless `features` names it.
    curve: Whether to add the score at each size of tree, as `size_curve` gives it.

    >>> result = pt.evaluate(pt.example("play-tennis"), algorithm="id3", folds=14)
    >>> round(result.accuracy, 3)
    0.786
    """
    from plaintree.learners.dispatch import learn_folds

    plan = _Plan(data, target, folds, test, time, options)
    models = learn_folds(plan.table, plan.options, plan.training_masks)
    sizes, sized = plan.learn_sizes(None) if curve else ([], [])
    trial, *sized_trials = plan.trials([models, *sized])
    method = plan.folding.method
    if test is not None:
        method += f", tested on {trial.table.n_rows:,}"
    kind = ClassificationEvaluation if plan.table.schema.classes else numeric_evaluation(models[0])
    by_size = SizeCurve(sizes, sized_trials, plan.table, plan.training_masks) if curve else None
    # In time, the baseline may not know the last period either.
    training = plan.table if time is None else plan.table.take(plan.training_masks[-1].nonzero()[0])
    return kind(trial, training, method, by_size)._with_notes(plan.folding.notes)


@takes_options
def size_curve(
    data: Any,
    target: Any = None,
    folds: Any = None,
    *,
    test: Any = None,
    time: Any = None,
    sizes: Sequence[int] | None = None,
    **options: Unpack[TrainingOptions],
) -> SizeCurve:
    """The held-out score of the best tree with at most each number of leaves in `sizes`.

    The score is accuracy, RMSE or, where a class is rare or named as `positive`, AUC.
    By default the sizes are 1, 2, 3, 4, 6, 8, 12 and so on, to 256 or until the trees stop growing.
    The other arguments are those of `evaluate`.

    >>> curve = pt.size_curve(pt.example("loans"), algorithm="cart", folds=3, sizes=[1, 4])
    >>> curve.metric, bool(curve.scores[1] > curve.scores[0])
    ('accuracy', True)
    """
    plan = _Plan(data, target, folds, test, time, options)
    sizes, sized = plan.learn_sizes(sizes)
    return SizeCurve(sizes, plan.trials(sized), plan.table, plan.training_masks, plan.folding.notes)


class _Plan:
    """The training table, and which rows each tree learns from."""

    def __init__(
        self, data: Any, target: Any, folds: Any, test: Any, time: Any, given: Mapping[str, Any]
    ) -> None:
        if test is not None and (folds is not None or time is not None):
            raise PlaintreeError(f"Give {'time' if folds is None else 'folds'} or test, not both.")
        options, frame = dict(given), None
        if (time is not None or is_many(folds)) and not is_dask_frame(data):
            frame, options = _opened(data, time, given)
        if frame is not None and time is not None and not is_vector(time):
            time = frame.find(time, "time")
            options["ignore"] = _ignoring_time(time, target, given)
        table, self.options = prepare(frame or data, target, **options)
        self.table, self._test, self._given = table, test, roles_as_taken(given, table)
        if test is not None:
            method = f"fitted on {counted(table.n_rows, 'row')}"
            self.folding = Folding([np.ones(table.n_rows, np.bool_)], [], method)
        elif frame is not None and time is not None:
            name = "time" if is_vector(time) else time
            self.folding = in_time_order(table, _times(frame, time, given), name, folds)
            if name in options.get("ignore", ()):
                self.folding.notes.append(f"{name} was no predictor, so ignore it in fit too.")
        else:
            n_given = table.n_rows if frame is None else frame.n_rows
            seed, grouped = self.options.seed, "groups" in given
            self.folding = cross_validation(table, folds, seed, n_given, grouped)
        self.training_masks = self.folding.training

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
            table, parts = self.table, self.folding.tested
            if sum(map(len, parts)) < table.n_rows:  # The first period is never tested.
                rows = np.sort(np.concatenate(parts))
                table, parts = table.take(rows), [rows.searchsorted(part) for part in parts]
        else:
            wanted = sorted({index for (model,) in groups for index in model.used_columns})
            required = sorted({index for (model,) in groups for index in model.split_columns})
            schema = self.table.schema
            table = load_held_out(self._test, schema, self._given, "test", wanted, required)
            parts = [np.arange(table.n_rows)]
        return [HeldOutPredictions(table, models, parts, self.options.threads) for models in groups]


def _opened(data: Any, time: Any, given: Mapping[str, Any]) -> tuple[Frame, dict[str, Any]]:
    """The data as a frame that has the column of times, and the options that are left to apply."""
    ignored = [name for name in names_in(given.get("ignore")) if is_vector(time) or name != time]
    spent = {*only(Reading, given), "columns"}
    frame = open_data(data, {**given, "ignore": ignored})
    return frame, {name: value for name, value in given.items() if name not in spent}


def _ignoring_time(time: str, target: Any, given: Mapping[str, Any]) -> list[str]:
    if not is_vector(target) and target is not None and str(target) == time:
        raise PlaintreeError("time cannot be the target.")
    ignored = names_in(given.get("ignore"))
    return ignored if time in names_in(given.get("features")) else [*ignored, time]


def _times(frame: Frame, time: Any, given: Mapping[str, Any]) -> Series:
    times = read_role(frame, time, "time")
    if is_vector(time) or time not in given.get("ordered", {}):
        return times
    column, codes = encode_ordered(time, times, given["ordered"][time])
    return Labels(codes, column.levels, declared=True, ordered=True)
