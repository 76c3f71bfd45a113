"""Tell whether whole numbers in the target measure something or are codes for classes.

As a rule, up to 20 values are classes and more are measures. This finds the exceptions.
"""

import re
from collections.abc import Iterable, Iterator
from math import sqrt

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.encode import MOST_NUMERIC_CLASSES
from plaintree.data.glimpse import Glimpse
from plaintree.data.identifiers import words_of
from plaintree.data.schema import Task
from plaintree.data.values import quoted

_CLASS_NAME = re.compile(r"(^| )(class|label|category|type|code|group|cluster|species|grade)$")
_COUNT_NAME = re.compile(r"(^| )(n|nb|num|number|counts?|claims|visits|events)( |$)")
_FEWEST_VALUES = 5  # Fewer have no shape that sets them apart from classes.
_FEWEST_NAMED_COUNTS = 4
_RAREST_COUNT = 0.02  # Of the rows: the highest count is no commoner than this.
_LEAST_DISPERSION = 0.5  # A count's variance is its mean, or more.
_ROWS_A_CLASS = 5
_TELLING_SHARE = 0.2  # Of a column's variance, that lies between the target's values.
_MOST_LEVELS = 30
_BEYOND_CHANCE = 3.0  # Standard errors.


def unusual_task(
    name: str, target: Glimpse, inputs: Iterable[Glimpse]
) -> tuple[Task | None, list[str]]:
    """The task, and a note, where the rule would be wrong. `inputs` are read only if needed."""
    if not target.is_whole:
        return None, []
    values, places, sizes = np.unique(target.values, return_inverse=True, return_counts=True)
    is_named_class = bool(_CLASS_NAME.search(words_of(name)))
    if len(values) > MOST_NUMERIC_CLASSES:
        repeat = np.median(sizes) >= _ROWS_A_CLASS
        if repeat and (is_named_class or _has_no_order(target.rows, places, inputs)):
            return "classification", [
                f"Took the {len(values):,} values of {quoted(name)} as codes for classes. "
                "To predict a number, use task='regression'."
            ]
    elif not is_named_class and (
        _hardly_repeats(values, sizes)
        or (_is_count(name, values, sizes) and not _turns_back(target.rows, places, inputs))
    ):
        return "regression", [
            f"Took {quoted(name)} as a number to predict. For classes, use task='classification'."
        ]
    return None, []


def _hardly_repeats(values: Array, sizes: Ints) -> bool:
    """Classes have several rows each, or are numbered in turn."""
    if len(values) < _FEWEST_VALUES or sizes.mean() >= 2:
        return False
    return int(values[0]) not in (0, 1) or int(values[-1]) - int(values[0]) >= 2 * len(values)


def _is_count(name: str, values: Array, sizes: Ints) -> bool:
    """Counts start at zero, peak early and thin out. Ratings peak late, and codes anywhere."""
    fewest = _FEWEST_NAMED_COUNTS if _COUNT_NAME.search(words_of(name)) else _FEWEST_VALUES
    if len(values) < fewest or values[0] != 0 or values[-1] > 4 * len(values):
        return False
    rows = np.zeros(int(values[-1]) + 1)
    rows[values.astype(np.int64)] = sizes
    counted = np.repeat(values, sizes)
    if counted.var() < _LEAST_DISPERSION * counted.mean():
        return False
    peak = 1 + int(rows[1:].argmax())  # Zero may be commoner than the rest would suggest.
    if rows.argmax() >= 0.4 * values[-1] or peak > values[-1] / 2:
        return False
    tail, rare = rows[peak:], max(_RAREST_COUNT * rows.sum(), 1)
    # The last value may hold all that are higher still.
    by_chance = np.maximum(3 * np.sqrt(tail[1:] + tail[:-1]), rare)
    thins = tail[-1] <= min(rare, tail[0] / 3) and tail[-2] <= tail[0] * 2 / 3
    return bool(thins and (np.diff(tail) <= by_chance).all())


def _turns_back(rows: Ints, places: Ints, inputs: Iterable[Glimpse]) -> bool:
    """Whether the inputs show that some value does not lie between the lower and higher ones.

    For a count, the features' means move the same way from the lower values to a value as from it
    to the higher ones. Each class has its own features, so the second step undoes the first.
    """
    n_values = int(places.max()) + 1
    agreement, variance = np.zeros((2, n_values))
    for feature, own in _features_by_row(rows, places, inputs):
        sizes = _below_at_above(np.bincount(own, minlength=n_values))
        sums = _below_at_above(np.bincount(own, feature / feature.std(), n_values))
        is_judged = sizes.min(axis=0) >= _ROWS_A_CLASS
        noise = is_judged / np.maximum(sizes, 1)  # The variance of each mean, or 0 to pass it over.
        into, out_of = np.diff(sums * noise, axis=0)
        # Both steps hold the middle mean, whose own noise sets them against each other.
        agreement += into * out_of + noise[1]
        variance += into**2 * (noise[1] + noise[2]) + out_of**2 * (noise[0] + noise[1])
    return bool((agreement < -_BEYOND_CHANCE * np.sqrt(variance)).any())


def _below_at_above(amounts: Array) -> Array:
    running = np.cumsum(amounts)
    return np.stack([running - amounts, amounts, running[-1] - running])


def _has_no_order(rows: Ints, places: Ints, inputs: Iterable[Glimpse]) -> bool:
    """Whether the inputs tell the values apart, yet find neighbours no more alike than any two."""
    roughness = []  # About 1 if the order is random, and 0 if the means move smoothly.
    for means in _telling_means(rows, places, inputs):
        roughness.append(np.mean(np.diff(means) ** 2) / 2 / means.var())
        trend = np.corrcoef(means, np.arange(len(means)))[0, 1]
        if roughness[-1] < 0.25 or abs(trend) > 3.5 / sqrt(len(means)):
            return False
    return bool(roughness and np.mean(roughness) > 0.5)


def _telling_means(rows: Ints, places: Ints, inputs: Iterable[Glimpse]) -> Iterator[Floats]:
    """For each feature that tells the target's values apart, its mean at each."""
    n_values = int(places.max()) + 1
    for feature, own in _features_by_row(rows, places, inputs):
        sizes = np.bincount(own)
        occurs = sizes > 0
        means = np.bincount(own, feature)[occurs] / sizes[occurs]
        explained = sizes[occurs] @ (means - feature.mean()) ** 2 / len(own)
        if explained > (_TELLING_SHARE + n_values / len(own)) * feature.var():
            yield means


def _features_by_row(
    rows: Ints, places: Ints, inputs: Iterable[Glimpse]
) -> Iterator[tuple[Floats, Ints]]:
    """Each feature, with the `places` of the rows that have it.

    `places` ranks the target's value in each of `rows`.
    """
    fewest = _ROWS_A_CLASS * (int(places.max()) + 1)
    for column in inputs:
        _, own, theirs = np.intersect1d(rows, column.rows, assume_unique=True, return_indices=True)
        if len(own) >= fewest:
            for feature in _features(column.values[theirs], column.has_levels):
                yield feature, places[own]


def _features(values: Array, has_levels: bool) -> Iterable[Floats]:
    """A number's ranks, or whether a row has each of the commonest levels. None is constant."""
    _, places, sizes = np.unique(values, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return []
    if not has_levels:
        return [(np.cumsum(sizes) - sizes / 2)[places]]
    commonest = np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]
    return ((places == level).astype(np.float64) for level in commonest)
