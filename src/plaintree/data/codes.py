"""Quick operations on columns of codes, where -1 is a blank."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from plaintree.arrays import Array, Ints, Mask
from plaintree.data.schema import BLANK, CLOCKS, Level
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.values import (
    EXACT_IN_A_FLOAT,
    MICROSECONDS_A_DAY,
    MICROSECONDS_A_SECOND,
    as_level,
    format_hours,
    level_order,
)

_BLOCK = 32_768  # NumPy widens indices to 64 bits; a block of them stays in the cache.
_GLANCE = 2_048
_DENSE_SPAN = 30_000


def code_type(n_levels: int) -> type[np.signedinteger[Any]]:
    return np.int8 if n_levels < 2**7 else np.int16 if n_levels < 2**15 else np.int32


def look_up(table: Array, codes: Ints) -> Array:
    """`table[codes]`, so a blank takes the last entry."""
    if len(codes) <= _BLOCK:
        return table.take(codes)
    found = np.empty(len(codes), table.dtype)
    for start in range(0, len(codes), _BLOCK):
        block = slice(start, start + _BLOCK)
        table.take(codes[block], out=found[block], mode="wrap")
    return found


def recode(codes: Ints, new_codes: Sequence[int], n_levels: int) -> Ints:
    """Replace each code by its entry in `new_codes`. Codes that would not change are not copied."""
    narrow = code_type(n_levels)
    if list(new_codes) == list(range(len(new_codes))):
        return codes.astype(narrow, copy=False)
    return look_up(np.array([*new_codes, BLANK], narrow), codes)


def occurring(labels: Labels) -> Mask:
    """(levels,): whether each occurs. The first rows usually settle it."""
    seen = np.zeros(len(labels.levels) + 1, np.bool_)
    seen[labels.codes[:_GLANCE]] = True
    for start in range(_GLANCE, len(labels.codes), _BLOCK):
        if seen[:-1].all():
            break
        seen[labels.codes[start : start + _BLOCK]] = True
    return seen[:-1]


def tidied(labels: Labels) -> Labels:
    """Declared levels as they are; otherwise those that occur, sorted. Codes are narrow."""
    levels = labels.levels
    if labels.declared:
        narrow = labels.codes.astype(code_type(len(levels)), copy=False)
        return Labels(narrow, levels, declared=True, ordered=labels.ordered)
    used = np.flatnonzero(occurring(labels)).tolist()
    try:
        used.sort(key=levels.__getitem__)
    except TypeError:
        used.sort(key=lambda code: level_order(levels[code]))
    new_codes = [BLANK] * len(levels)
    for new, old in enumerate(used):
        new_codes[old] = new
    codes = recode(labels.codes, new_codes, len(used))
    return Labels(codes, [levels[code] for code in used], ordered=labels.ordered)


def blanks_of(series: Series) -> Mask | None:
    """Which rows are blank; None if none is."""
    if isinstance(series, Labels):
        return series.codes < 0 if series.codes.min(initial=0) < 0 else None
    if has_nan(series):
        is_nan: Mask = np.isnan(series.values)
        return is_nan if series.blank is None else is_nan | series.blank
    return series.blank if series.blank is not None and series.blank.any() else None


def has_nan(numbers: Numbers) -> bool:
    if numbers.complete or numbers.values.dtype.kind != "f":
        return False
    least = np.minimum.reduce(numbers.values, initial=0)
    return bool(least != least)


def as_floats(numbers: Numbers) -> Array:
    """Values with NaN for their blanks, copied only if that needs it."""
    values = numbers.values
    if numbers.blank is None or not numbers.blank.any():
        return values.astype(np.float64) if values.dtype.kind == "O" else values
    floats = values.astype(np.float32 if values.itemsize <= 2 else np.float64)
    floats[numbers.blank] = np.nan
    return floats


def in_seconds(series: Series) -> Series:
    """Times and durations as seconds, where a number is wanted; any other column as it is."""
    if isinstance(series, Numbers) and series.kind in CLOCKS:
        return Numbers(as_floats(series) / MICROSECONDS_A_SECOND)
    return series


def as_labels(series: Series) -> Labels:
    """Any column as labels, each distinct number being a level."""
    if isinstance(series, Labels):
        return series
    blank = blanks_of(series)
    known = series.values if blank is None else series.values[~blank]
    codes, distinct = _distinct(known)
    if blank is not None:
        spread = np.full(len(blank), BLANK, code_type(len(distinct)))
        spread[~blank] = codes
        codes = spread
    levels: list[Level] = distinct.tolist()
    if series.kind in CLOCKS:
        levels = list(map(format_hours, distinct.astype(np.int64).tolist()))
    elif series.kind != "number":
        scale = MICROSECONDS_A_DAY if series.kind == "date" else 1
        moments = (distinct.astype(np.int64) * scale).astype("M8[us]").tolist()
        levels = [as_level(moment) for moment in moments]
    return Labels(codes, levels)


def _distinct(values: Array) -> tuple[Ints, Array]:
    """Codes and rising values. Whole numbers that lie close together need no sorting."""
    if (flags := _zeros_and_ones(values)) is not None:
        return flags, np.arange(2).astype(values.dtype)
    if len(values) and values.dtype.kind in "iuf":
        low, high = values.min().item(), values.max().item()
        if high - low < _DENSE_SPAN and -EXACT_IN_A_FLOAT < low <= high < EXACT_IN_A_FLOAT:
            whole = values.astype(np.int64, copy=False)
            if values.dtype.kind != "f" or (whole == values).all():
                span = np.arange(int(low), int(high) + 1).astype(values.dtype)
                return (whole - int(low) if low else whole).astype(code_type(len(span))), span
    distinct, codes = np.unique(values, return_inverse=True)
    return codes.astype(code_type(len(distinct))), distinct


def _zeros_and_ones(values: Array) -> Ints | None:
    """The codes of a column that holds 0, 1 and nothing else but blanks."""
    for glance in (values[:4], values[4:128]):
        for value in glance.tolist():
            if value != 0 and value != 1 and value == value:
                return None
    values = np.ascontiguousarray(values)
    ones = values == 1
    n_zeros, n_ones = np.count_nonzero(values == 0), np.count_nonzero(ones)
    if not n_zeros or not n_ones:
        return None
    codes: Ints = ones.view(np.int8)
    if n_zeros + n_ones < len(values):
        blank = values != values
        if n_zeros + n_ones + np.count_nonzero(blank) < len(values):
            return None
        codes[blank] = BLANK
    return codes


def take(series: Series, rows: Mask | Ints) -> Series:
    if isinstance(series, Labels):
        return Labels(series.codes[rows], series.levels, series.declared, series.ordered)
    blank = None if series.blank is None else series.blank[rows]
    return replace(series, values=series.values[rows], blank=blank)
