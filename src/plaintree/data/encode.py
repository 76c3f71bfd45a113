"""Decide what each training column is, and encode it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.codes import (
    as_floats,
    as_labels,
    blanks_of,
    has_nan,
    in_seconds,
    look_up,
    occurring,
    recode,
    tidied,
)
from plaintree.data.frames import listed
from plaintree.data.levels import LevelFinder
from plaintree.data.schema import UNSEEN, Column, Level, Task
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.values import EXACT_IN_A_FLOAT, as_level, is_many, plain, quoted
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_CELL_CHARACTERS, MAX_CLASSES

Encoded = tuple[Column, Array]

MOST_NUMERIC_CLASSES = 20


def encode_column(name: str, series: Series) -> Encoded:
    if isinstance(series, Numbers):
        return _encode_numbers(name, series)
    if not series.declared and series.levels and all(type(x) is bool for x in series.levels):
        codes = recode(series.codes, [int(level) for level in series.levels], 2)
        return Column(name, "boolean", (False, True), _any_blank(codes)), codes
    return _encode_labels(name, series)


def encode_categories(name: str, series: Series) -> Encoded:
    labels = as_labels(series)
    levels = labels.levels
    if not labels.declared and all(type(level) is float and level % 1 == 0 for level in levels):
        levels = [int(level) for level in levels]  # Codes that a blank turned into floats.
    return _encode_labels(name, Labels(labels.codes, levels, labels.declared))


def encode_ordered(name: str, series: Series, order: Any) -> Encoded:
    values = [plain(value) for value in order] if is_many(order) else []
    levels = [as_level(value) for value in values if value is not None]
    if not levels or len(set(levels)) < len(values) or isinstance(order, set | frozenset):
        raise PlaintreeError(f"ordered: list each level of {quoted(name)} once, lowest first.")
    labels, finder = as_labels(series), LevelFinder(Column(name, "ordered", tuple(levels)))
    new_codes = [finder.code(level) for level in labels.levels]
    used = np.flatnonzero(occurring(labels)).tolist()
    if strays := [labels.levels[code] for code in used if new_codes[code] == UNSEEN]:
        raise PlaintreeError(
            f"ordered: the levels of {quoted(name)} lack {listed(strays)}, which the column holds."
        )
    codes = recode(labels.codes, new_codes, len(levels))
    return _encode_labels(name, Labels(codes, levels, declared=True, ordered=True))


def encode_target(name: str, series: Series, task: Task | None) -> tuple[tuple[Level, ...], Array]:
    """The classes, or none for regression, and the encoded target. It has no blanks."""
    series = in_seconds(series)
    if task == "regression":
        return (), numeric_target(name, series)
    may_regress = task is None and isinstance(series, Numbers) and series.kind == "number"
    if may_regress and isinstance(series, Numbers) and _is_measure(series.values[:256].tolist()):
        return (), numeric_target(name, series)
    labels = tidied(as_labels(series))
    if may_regress and _is_measure(labels.levels):
        return (), numeric_target(name, series)
    if len(labels.levels) > MAX_CLASSES:
        advice = "Is it the right column?"
        if isinstance(series, Numbers):
            advice = "To predict a number, use task='regression' with auto or cart."
        raise PlaintreeError(
            f"The target {quoted(name)} has {len(labels.levels):,} classes; the limit is "
            f"{MAX_CLASSES:,}. {advice}"
        )
    _check_lengths(name, labels.levels)
    return tuple(labels.levels), labels.codes


def numeric_target(name: str, series: Series) -> Floats:
    values = real_numbers(series, f"For regression, the target {quoted(name)}")
    if np.isinf(values).any():
        raise PlaintreeError(f"The target {quoted(name)} holds an infinite value.")
    return values


def real_numbers(series: Series, subject: str) -> Floats:
    series = in_seconds(series)
    if isinstance(series, Numbers):
        if series.kind != "number":
            raise PlaintreeError(f"{subject} must hold numbers, not dates.")
        return as_floats(series).astype(np.float64, copy=False)
    labels = tidied(Labels(series.codes, series.levels))
    if texts := [level for level in labels.levels if isinstance(level, str)]:
        raise PlaintreeError(f"{subject} must hold numbers, not text such as {quoted(texts[-1])}.")
    return look_up(np.array([*labels.levels, np.nan], np.float64), labels.codes)


def _is_measure(numbers: Sequence[Any]) -> bool:
    distinct = set(numbers)
    return len(distinct) > MOST_NUMERIC_CLASSES or any(number % 1 != 0 for number in distinct)


def _any_blank(codes: Ints) -> bool:
    return bool(np.minimum.reduce(codes) < 0)


def _check_lengths(name: str, levels: Sequence[Level]) -> None:
    if any(len(level) > MAX_CELL_CHARACTERS for level in levels if type(level) is str):
        raise PlaintreeError(
            f"Column {quoted(name)} has a cell of over {MAX_CELL_CHARACTERS:,} characters, "
            "which is the limit."
        )


def _encode_labels(name: str, series: Labels) -> Encoded:
    labels = tidied(series)
    _check_lengths(name, labels.levels)
    column = Column(
        name,
        "ordered" if labels.ordered else "category",
        tuple(labels.levels),
        _any_blank(labels.codes),
        labels.declared,
    )
    return column, labels.codes


def _encode_numbers(name: str, series: Numbers) -> Encoded:
    if series.kind == "number" and _outgrows_floats(series):
        labels = tidied(as_labels(series))
        ranks = as_floats(Numbers(labels.codes.astype(np.float64), blank=blanks_of(labels)))
        return Column(name, "integer", tuple(labels.levels), _any_blank(labels.codes)), ranks
    values = as_floats(series)
    has_blanks = has_nan(series if values is series.values else Numbers(values))
    binary = series.kind == "number" and only_zeros_and_ones(values)
    binary = binary and bool((values == 0).any() and (values == 1).any())
    return Column(name, series.kind, (), has_blanks, binary=binary), values


def only_zeros_and_ones(values: Array) -> bool:
    """Blanks aside. The first rows nearly always settle it."""
    if any(value != 0 and value != 1 and value == value for value in values[:16].tolist()):
        return False
    parts = values[:1024], values
    return all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in parts)


def _outgrows_floats(series: Numbers) -> bool:
    values = series.values
    if series.complete or values.dtype.kind == "f" or values.itemsize < 8:
        return False
    return max(-int(values.min()), int(values.max())) > EXACT_IN_A_FLOAT
