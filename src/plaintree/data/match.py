"""Encode new values as a training column was encoded: a whole column, or one value."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from math import nan
from typing import Any

import numpy as np

from plaintree.arrays import Array
from plaintree.data.codes import (
    as_floats,
    as_labels,
    blanks_of,
    in_seconds,
    look_up,
    occurring,
    recode,
)
from plaintree.data.frames import read_series
from plaintree.data.levels import LevelFinder
from plaintree.data.notation.column_reader import ColumnReader
from plaintree.data.notation.conventions import CellFault, WrongKind
from plaintree.data.notation.converters import EXPECTED, spread_numbers
from plaintree.data.notation.texts import Cells, Texts
from plaintree.data.notation.units import LARGEST_FRACTION, SHARES
from plaintree.data.schema import BLANK, CLOCKS, MOMENTS, UNSEEN, Column, Level
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.values import (
    MICROSECONDS_A_DAY,
    MICROSECONDS_A_SECOND,
    CellError,
    Value,
    as_level,
    clock_microseconds,
    microseconds,
    plain,
    quoted,
    read_number,
)
from plaintree.errors import PlaintreeError
from plaintree.text import counted

Unseen = dict[Level, int]  # Each value that training never saw, and its count of rows.

_MOST_LISTED = 5
_MOST_DIGITS = 300  # A float holds any whole number this long.
_LARGEST = 10**_MOST_DIGITS


def match_column(column: Column, series: Series) -> tuple[Array, Unseen]:
    if column.has_levels:
        is_clock = isinstance(series, Numbers) and series.kind in CLOCKS
        if is_clock and LevelFinder(column).is_numeric:
            series = in_seconds(series)
        return _match_levels(column, as_labels(series))
    try:
        numbers = _read_numbers(column, series)
    except WrongKind as fault:
        raise PlaintreeError(
            f"Column {quoted(column.name)} needs {EXPECTED[column.kind]}, not {quoted(fault.cell)}."
        ) from None
    except CellFault as fault:
        raise PlaintreeError(fault.describe(column.name)) from None
    return _ranks(column, numbers) if column.kind == "integer" else as_floats(numbers), {}


def blank_column(column: Column, n_rows: int) -> Array:
    return np.broadcast_to(np.int8(BLANK) if column.has_levels else np.float64(nan), n_rows)


def is_all_blank(column: Column, values: Array) -> bool:
    """The first rows nearly always settle it."""
    parts = values[:16], values
    return all((part == BLANK if column.has_levels else np.isnan(part)).all() for part in parts)


def all_blank_messages(columns: Iterable[Column], n_rows: int) -> list[str]:
    """For tested columns that hold nothing, which in a table is more likely a slip than a fact."""
    return [
        f"Column {quoted(column.name)} is missing in all {n_rows:,} rows, but the tree tests it "
        "and it was never missing in training."
        for column in columns
        if n_rows > 1 and not column.has_blanks
    ]


def value_encoder(column: Column) -> Callable[[Any], float]:
    """A function from any one value to its encoded form."""
    finder = LevelFinder(column) if column.has_levels else None
    missing, is_share = column.reading.missing, column.reading.unit in SHARES
    markers = ColumnReader(column).markers if missing and not finder else []
    place = f"column {quoted(column.name)}"
    takes_floats = column.kind == "number" and not markers and not is_share

    def encode(given: Any) -> float:
        if takes_floats and type(given) is float:
            return given
        try:
            value = plain(given)
        except CellError as error:
            raise CellError(f"{error} (in {place}).") from None
        if value is None:
            return BLANK if finder else nan
        if finder is None:
            # A plain value needs none of the work that a whole column takes.
            number = _plain_quantity(column, value)
            if (
                number is not None
                and number not in markers
                and value not in missing
                and not (is_share and abs(number) <= LARGEST_FRACTION)
            ):
                return float(bisect_left(column.levels, number) if column.levels else number)
        elif not isinstance(value, time | timedelta):
            return finder.code(as_level(value))
        encoded: float = match_column(column, read_series([value], place))[0][0].item()
        return encoded if finder else float(encoded)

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
    new_codes = list(map(LevelFinder(column).code, labels.levels))
    unseen = {}
    if UNSEEN in new_codes and not column.partial:
        counts = np.bincount(labels.codes[labels.codes >= 0], minlength=len(new_codes)).tolist()
        found = zip(labels.levels, new_codes, counts, strict=True)
        unseen = {level: count for level, code, count in found if code == UNSEEN and count}
    return recode(labels.codes, new_codes, len(column.levels)), unseen


def _read_numbers(column: Column, series: Series) -> Numbers:
    """A column of any form in the units of `column`, but for the ranks of an integer column."""
    cells: Cells
    if isinstance(series, Numbers):
        cells = _in_units(column, series)
        if series.settled or not (column.reading.missing or column.reading.unit in SHARES):
            return cells
    else:
        occurs = occurring(series).tolist()
        values = [
            level if is_used else "" for level, is_used in zip(series.levels, occurs, strict=True)
        ]
        cells = Texts(series.codes, [*values, ""])  # A blank's code, -1, is the last.
        cells = _plain_column(column, cells) or cells
    return ColumnReader(column).convert(cells)


def _in_units(column: Column, series: Numbers) -> Numbers:
    kinds = "number" if column.kind == "integer" else column.kind, series.kind
    if kinds[0] == kinds[1] or (column.kind in CLOCKS and series.kind in CLOCKS):
        return series
    if kinds == ("date", "datetime"):
        return Numbers(as_floats(series) // MICROSECONDS_A_DAY)
    if kinds == ("datetime", "date"):
        return Numbers(as_floats(series).astype(np.float64) * MICROSECONDS_A_DAY)
    if kinds[0] == "number" and series.kind in CLOCKS:
        return Numbers(as_floats(series) / MICROSECONDS_A_SECOND)
    # Values of another kind may yet all be blank, or be markers such as -999.
    return _read_numbers(column, as_labels(series))


def _plain_column(column: Column, texts: Texts) -> Numbers | None:
    """The column if every value is written as Python writes it, which is quick to read."""
    if column.reading.missing:
        return None
    numbers: list[int | float | None] = []
    for cell in texts.values:
        if (number := _plain_quantity(column, cell)) is None and cell != "":
            return None
        numbers.append(number)
    return spread_numbers(numbers, texts)


def _plain_quantity(column: Column, value: Value) -> int | float | None:
    """None if it takes the rules for written values to read it, or to refuse it."""
    if column.kind in MOMENTS:
        if isinstance(value, str) and value[4:5] == "-":
            with suppress(ValueError):
                value = datetime.fromisoformat(value)
        if isinstance(value, date):
            return microseconds(value) // (MICROSECONDS_A_DAY if column.kind == "date" else 1)
    elif column.kind in CLOCKS:
        return clock_microseconds(value) if isinstance(value, time | timedelta) else None
    elif isinstance(value, str):
        number = None if column.reading.decimal == "," else read_number(value)
        is_number = number is not None and not isinstance(number, bool) and number == number
        return number if is_number and len(value) < _MOST_DIGITS else None
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < _LARGEST):
        return value + 0
    return None


def _ranks(column: Column, numbers: Numbers) -> Array:
    """The count of landmarks below each number, with no rounding to floats on the way."""
    values, levels = numbers.values, list(map(int, column.levels))
    if values.dtype.kind in "iu":
        limits = np.iinfo(values.dtype)
        inside = np.array([x for x in levels if limits.min <= x <= limits.max], values.dtype)
        ranks = bisect_left(levels, limits.min) + np.searchsorted(inside, values)
        return as_floats(Numbers(ranks, blank=blanks_of(numbers)))
    labels = as_labels(numbers)
    found = [bisect_left(levels, level) for level in labels.levels]
    return look_up(np.array([*found, nan]), labels.codes)
