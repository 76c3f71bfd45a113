"""Encode new values as a training column was encoded: a whole column, or one value."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property
from math import nan
from typing import Any

import numpy as np

from plaintree.arrays import Array
from plaintree.data.codes import as_floats, as_labels, blanks_of, look_up, occurring, recode
from plaintree.data.schema import BLANK, UNSEEN, Column, Level
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.values import (
    MICROSECONDS_A_DAY,
    CellError,
    Value,
    as_level,
    microseconds,
    plain,
    quoted,
    read_number,
)
from plaintree.errors import PlaintreeError
from plaintree.text import counted

Unseen = dict[Level, int]  # Each value that training never saw, and its count of rows.

_BLANK_TEXTS = frozenset({"", "?"})
_BLANK_NUMBERS = _BLANK_TEXTS | {"na", "n/a", "nan", "nat", "null", "#n/a"}
_MOST_LISTED = 5


class LevelFinder:
    """A level is found as it is, or else as the number that it spells: 1, 1.0 and "1" match.

    Text never matches other text, so "7" is not "007".
    """

    def __init__(self, levels: Sequence[Level]) -> None:
        self._codes = {level: code for code, level in enumerate(levels)}

    def code(self, level: Level) -> int:
        code = self._codes.get(level)
        if code is not None:
            return code
        if not isinstance(level, str):
            return self._spelt.get(level, UNSEEN)
        if level.strip() in _BLANK_TEXTS:
            return BLANK
        number = read_number(level)
        return UNSEEN if number is None else self._codes.get(number, UNSEEN)

    @cached_property
    def _spelt(self) -> dict[Level | None, int]:
        """Text levels by the number that they spell. The shortest spelling wins."""
        texts = sorted((level for level in self._codes if isinstance(level, str)), key=len)
        return {read_number(text): self._codes[text] for text in reversed(texts)}


def match_column(column: Column, series: Series) -> tuple[Array, Unseen]:
    if column.has_levels:
        return _match_levels(column, as_labels(series))
    if isinstance(series, Numbers):
        return _match_numbers(column, series), {}
    encode, encoded = value_encoder(column), np.full(len(series.levels) + 1, nan)
    for code in np.flatnonzero(occurring(series)).tolist():
        encoded[code] = encode(series.levels[code])
    return look_up(encoded, series.codes), {}


def blank_column(column: Column, n_rows: int) -> Array:
    return np.broadcast_to(np.int8(BLANK) if column.has_levels else np.float64(nan), n_rows)


def value_encoder(column: Column) -> Callable[[Any], float]:
    """A function from any one value to its encoded form."""
    finder = LevelFinder(column.levels) if column.has_levels else None
    is_number = column.kind == "number"

    def encode(given: Any) -> float:
        if is_number and type(given) is float:
            return given
        try:
            value = plain(given)
        except CellError as error:
            raise CellError(f"{error} (in column {quoted(column.name)}).") from None
        if finder is None:
            return _encode_quantity(column, value)
        return BLANK if value is None else finder.code(as_level(value))

    return encode


def unseen_message(unseen: Mapping[str, Unseen]) -> str:
    """One sentence for all the values, by column, that training never saw."""
    parts = []
    for name, counts in list(unseen.items())[:_MOST_LISTED]:
        commonest = sorted(counts, key=counts.__getitem__, reverse=True)
        values = [
            f"{quoted(value)} ({counted(counts[value], 'row')})"
            for value in commonest[:_MOST_LISTED]
        ]
        if others := commonest[_MOST_LISTED:]:
            n_rows = sum(counts[value] for value in others)
            values.append(f"{counted(len(others), 'other')} ({counted(n_rows, 'row')})")
        parts.append(f"column {quoted(name)} has {', '.join(values)}")
    if len(unseen) > _MOST_LISTED:
        parts.append(f"and so on in {counted(len(unseen) - _MOST_LISTED, 'more column')}")
    return f"Values never seen in training: {'; '.join(parts)}."


def _match_levels(column: Column, labels: Labels) -> tuple[Array, Unseen]:
    if tuple(labels.levels) == column.levels:
        return labels.codes, {}
    new_codes = list(map(LevelFinder(column.levels).code, labels.levels))
    unseen = {}
    if UNSEEN in new_codes:
        counts = np.bincount(labels.codes[labels.codes >= 0], minlength=len(new_codes)).tolist()
        found = zip(labels.levels, new_codes, counts, strict=True)
        unseen = {level: count for level, code, count in found if code == UNSEEN and count}
    return recode(labels.codes, new_codes, len(column.levels)), unseen


def _match_numbers(column: Column, series: Numbers) -> Array:
    if column.kind == series.kind:
        return as_floats(series)
    if (column.kind, series.kind) == ("date", "datetime"):
        return as_floats(series) // MICROSECONDS_A_DAY
    if (column.kind, series.kind) == ("datetime", "date"):
        return as_floats(series).astype(np.float64) * MICROSECONDS_A_DAY
    if (column.kind, series.kind) == ("integer", "number") and series.values.dtype.kind in "iu":
        # Landmarks are compared in the values' own dtype, or both would be rounded to floats.
        limits, levels = np.iinfo(series.values.dtype), list(map(int, column.levels))
        inside = np.array([x for x in levels if limits.min <= x <= limits.max], series.values.dtype)
        ranks = bisect_left(levels, limits.min) + np.searchsorted(inside, series.values)
        return as_floats(Numbers(ranks, blank=blanks_of(series)))
    return match_column(column, as_labels(series))[0]


def _encode_quantity(column: Column, value: Value) -> float:
    if value is None or (isinstance(value, str) and value.strip().lower() in _BLANK_NUMBERS):
        return nan
    is_moment = column.kind in ("date", "datetime")
    read = value
    try:
        if isinstance(value, str):
            read = datetime.fromisoformat(value.strip()) if is_moment else read_number(value)  # type: ignore[assignment]
        if is_moment and isinstance(read, date):
            return float(microseconds(read) // (MICROSECONDS_A_DAY if column.kind == "date" else 1))
        if not is_moment and isinstance(read, int | float):
            if read != read:
                return nan
            return float(bisect_left(column.levels, read) if column.kind == "integer" else read)
    except (ValueError, OverflowError):
        pass
    expected = "a date such as 2024-12-31" if is_moment else "a number"
    raise PlaintreeError(f"Column {quoted(column.name)} needs {expected}, not {quoted(value)}.")
