"""scikit-learn estimators over `plaintree.fit`."""

import warnings
from collections.abc import Mapping
from inspect import signature
from itertools import compress
from numbers import Integral, Real
from typing import Any, ClassVar, Self, Unpack

import numpy as np

from plaintree.api.fit import fit_table, prepare
from plaintree.arrays import Array, Floats, Ints
from plaintree.data.codes import as_labels, occurring, recode, tidied
from plaintree.data.frames import Frame, listed, open_frame, read_series
from plaintree.data.roles import ZERO_WEIGHT
from plaintree.data.schema import Schema, Task
from plaintree.data.series import Labels, Named, Series
from plaintree.data.table import label_array
from plaintree.data.values import is_many, level_order
from plaintree.data.vectors import library_of
from plaintree.errors import PlaintreeError, warn
from plaintree.options.keywords import check_names, list_options, only
from plaintree.options.table import EstimatorOptions, Inputs
from plaintree.text import counted
from plaintree.tree.classes import class_index

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.exceptions import DataConversionWarning
    from sklearn.utils.validation import check_is_fitted, check_random_state
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "TreeClassifier and TreeRegressor need scikit-learn. Install it with: "
        "pip install scikit-learn",
        name=error.name,
    ) from error


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """Takes `plaintree.fit`'s options. `random_state`, if it is set, replaces `seed`."""

    _task: ClassVar[Task]

    def __init__(self, *, random_state: Any = None, **options: Unpack[EstimatorOptions]) -> None:
        """The options are checked only by `fit`. `random_state`, if it is set, replaces `seed`."""
        check_names(options, _DEFAULTS, type(self).__name__)
        self.__dict__.update(_DEFAULTS, **options, random_state=random_state)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from an earlier release gets the default of each parameter that it lacks."""
        super().__setstate__(_DEFAULTS | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, counts: Any = None, groups: Any = None
    ) -> Self:
        """X may hold text and missing values. Options take a column's position too, or a mask.

        `counts` and `groups` have a value for each row, and mean what they do in `plaintree.fit`.
        """
        frame = open_frame(X, training=True)
        if not frame.positions:
            raise PlaintreeError(
                f"X has 0 feature(s) (shape=({frame.n_rows}, 0)) while a minimum of 1 is required."
            )
        if y is None:
            raise PlaintreeError("Fitting requires y to be passed, but the target y is None.")
        if isinstance(sample_weight, Real):
            sample_weight = np.full(frame.n_rows, sample_weight)
        name = getattr(y, "name", None)
        labels = self._read_target(_one_column(y))
        target = Named(None if name in frame.positions else name, labels)
        given = self._options(frame) | {"task": self._task, "weights": sample_weight}
        given |= {"counts": counts, "groups": groups}
        # Zero weights are how ensembles draw their samples, so they are not worth a warning.
        self.tree_ = fit_table(*prepare(frame, target, quiet_on=f"{ZERO_WEIGHT}.", **given))
        self.n_features_in_ = len(frame.positions)
        self._names = list(frame.positions)
        self.__dict__.pop("feature_names_in_", None)
        if _has_names(X):
            self.feature_names_in_ = np.array(self._names, object)
        return self

    def apply(self, X: Any) -> Ints:
        """The node where each row ends."""
        ends: Ints = self._ask("apply", X)
        return ends

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the impurity that the splits remove."""
        check_is_fitted(self)
        shares = dict(self.tree_.importances())
        return np.array([shares.get(name, 0.0) for name in self._names])

    def get_depth(self) -> int:
        """The most splits on any path."""
        check_is_fitted(self)
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return self.tree_.n_leaves

    def _read_target(self, y: Any) -> Series:
        return read_series(y, "y")

    def _options(self, frame: Frame) -> dict[str, Any]:
        options = {name: getattr(self, name) for name in _DEFAULTS}
        if (state := options.pop("random_state")) is not None:
            is_seed = isinstance(state, Integral)
            options["seed"] = int(state if is_seed else check_random_state(state).randint(2**31))
        names = list(frame.positions)

        def named(column: Any) -> Any:
            is_position = isinstance(column, Integral) and -len(names) <= int(column) < len(names)
            return names[column] if is_position else column

        for option, given in only(Inputs, options).items():
            if isinstance(given, Mapping):
                options[option] = {named(column): value for column, value in given.items()}
            elif is_many(given):
                options[option] = list(map(named, _unmasked(option, list(given), names)))
            else:
                options[option] = named(given)
        return options

    def _ask(self, method: str, X: Any) -> Any:
        """Columns match by name if they had names both times, and otherwise by position."""
        check_is_fitted(self)
        frame = open_frame(X)
        if not (hasattr(self, "feature_names_in_") and _has_names(X)):
            if len(frame.positions) != self.n_features_in_:
                raise PlaintreeError(
                    f"X has {len(frame.positions)} features, but {type(self).__name__} is "
                    f"expecting {self.n_features_in_} features as input."
                )
            positions = {name: position for position, name in enumerate(self._names)}
            frame = Frame(positions, frame.n_rows, frame.fetch)
        return getattr(self.tree_, method)(frame, threads=self.threads)


list_options(_TreeEstimator.__init__, progress=False)
_DEFAULTS = {name: each.default for name, each in signature(_TreeEstimator).parameters.items()}


class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """A classification tree, with the options of `plaintree.fit`. The fitted `Tree` is `tree_`.

    `classes_` is sorted, as scikit-learn's scorers expect, whatever order `tree_.classes` has.

    >>> X = [["sunny", 30], ["sunny", 18], ["rain", 20], ["rain", None]]
    >>> model = pt.TreeClassifier(algorithm="id3").fit(X, ["yes", "yes", "no", "no"])
    >>> model.predict([["rain", 25]]).tolist()
    ['no']
    """

    _task = "classification"

    def predict(self, X: Any) -> Array:
        """The prediction for each row."""
        labels: Array = self._ask("predict", X)
        return labels.astype(self.classes_.dtype, copy=False)

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`, for each row."""
        probabilities: Floats = self._ask("predict_proba", X)
        is_sorted = self._class_order == sorted(self._class_order)
        return probabilities if is_sorted else probabilities[:, self._class_order]

    def predict_log_proba(self, X: Any) -> Floats:
        """The natural logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def _options(self, frame: Frame) -> dict[str, Any]:
        """A fold may lack a rare class, so what the options say of an absent class is left out."""
        options = super()._options(frame)
        schema = Schema((), "y", tuple(self.classes_.tolist()), ())
        absent: list[Any] = []

        def occur(*labels: Any) -> bool:
            lacking = [label for label in labels if not _has_class(schema, label)]
            absent.extend(lacking)
            return not lacking

        if isinstance(factors := options["class_weight"], Mapping):
            options["class_weight"] = {k: v for k, v in factors.items() if occur(k)} or None
        if isinstance(costs := options["costs"], Mapping):
            kept = {k: v for k, v in costs.items() if not isinstance(k, tuple) or occur(*k)}
            options["costs"] = kept or None
        if absent:
            names = listed(dict.fromkeys(absent))
            warn(f"y has no class {names}, so what class_weight or costs say of it is left out.")
        return options

    def _read_target(self, y: Any) -> Series:
        """Every class that occurs is declared, so it stays even if all its rows weigh nothing."""
        labels = tidied(as_labels(read_series(y, "y")))
        occurs = occurring(labels)
        classes = [level for level, used in zip(labels.levels, occurs, strict=True) if used]
        if any(isinstance(level, float) and level % 1 != 0 for level in classes):
            raise PlaintreeError("Unknown label type: y is continuous. Use TreeRegressor.")
        self._class_order = sorted(range(len(classes)), key=lambda at: level_order(classes[at]))
        self.classes_ = label_array(classes)[self._class_order]
        if isinstance(y, np.ndarray) and y.dtype.kind in "iufU":
            self.classes_ = self.classes_.astype(y.dtype)
        codes = recode(labels.codes, (np.cumsum(occurs) - 1).tolist(), len(classes))
        return Labels(codes, classes, declared=True)


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """A regression tree, with the options of `plaintree.fit`. The fitted `Tree` is `tree_`.

    >>> model = pt.TreeRegressor(algorithm="cart", min_split=2, max_depth=1)
    >>> model.fit([[1], [2], [3], [4]], [1.5, 2.5, 5.5, 6.5]).predict([[4]]).tolist()
    [6.0]
    """

    _task = "regression"

    def predict(self, X: Any) -> Floats:
        """The prediction for each row."""
        numbers: Floats = self._ask("predict", X)
        return numbers


def _has_class(schema: Schema, label: Any) -> bool:
    try:
        class_index(schema, label)
    except PlaintreeError:
        return False
    return True


def _unmasked(option: str, columns: list[Any], names: list[str]) -> list[Any]:
    """The columns that a mask of True and False picks. Any other list is kept as it is."""
    n_flags = sum(isinstance(each, bool | np.bool_) for each in columns)
    if not n_flags:
        return columns
    if not n_flags == len(columns) == len(names):
        raise PlaintreeError(
            f"{option}: a mask needs True or False for each of X's {counted(len(names), 'column')}."
        )
    return list(compress(names, columns))


def _one_column(y: Any) -> Any:
    if isinstance(y, list) and y and is_many(y[0]):
        y = np.array(y, object)
    if getattr(y, "shape", ())[1:] != (1,):
        return y
    message = "A column-vector y was passed when a 1d array was expected."
    warnings.warn(message, DataConversionWarning, stacklevel=3)
    return np.asarray(y)[:, 0]


def _has_names(X: Any) -> bool:
    if isinstance(X, list):
        return bool(X) and isinstance(X[0], Mapping)
    names = X if isinstance(X, Mapping) else getattr(X, "columns", [0])
    if library_of(X) == "pyarrow":
        names = X.schema.names
    return all(isinstance(name, str) for name in names)
