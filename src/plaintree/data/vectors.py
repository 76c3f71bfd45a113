"""One column from NumPy, pandas, polars, Arrow or a list, as a Series. Values are taken as given.

No library is imported to find out whether a column is its own: if it is not loaded, it is not.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np

from plaintree.arrays import Array, Ints, Mask
from plaintree.data.codes import code_type, look_up, recode
from plaintree.data.schema import BLANK, Level, Quantity
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.values import (
    EXACT_IN_A_FLOAT,
    MICROSECONDS_A_DAY,
    CellError,
    Value,
    as_level,
    clock_microseconds,
    microseconds,
    plain,
)

_ROWS_WORTH_ARROW = 5_000
_TRUTHS = (False, True)


def library_of(data: object) -> str:
    """The package that defines the type of `data`, or of the frame or series that it extends."""
    for kind in type(data).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in ("pandas", "polars", "pyarrow"):
            return package
    return ""


def read_vector(vector: Any) -> Series:
    if len(shape := getattr(vector, "shape", (0,))) != 1:
        raise CellError(f"Expected one value a row, not data of shape {shape}")
    if type(vector) is np.ndarray:
        return _from_numpy(vector)
    if isinstance(vector, np.ma.MaskedArray):
        return _without(_from_numpy(np.asarray(vector.data)), np.ma.getmaskarray(vector))
    reader = _READERS.get(library_of(vector))
    if reader:
        return reader(vector)
    if hasattr(vector, "__array__"):
        return read_vector(np.asarray(vector))
    if isinstance(vector, Mapping | Set):
        raise CellError(f"Expected a list of values, not a {type(vector).__name__}")
    return _from_objects(vector if isinstance(vector, list | tuple) else list(vector))


def _without(series: Series, blank: Mask) -> Series:
    if not blank.any():
        return series
    if isinstance(series, Labels):
        return replace(series, codes=np.where(blank, BLANK, series.codes))
    return replace(series, blank=blank if series.blank is None else blank | series.blank)


def _from_numpy(array: Array) -> Series:
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    kind = array.dtype.kind
    if kind in "iu" or array.dtype.char in "fd":
        return Numbers(array)
    if kind == "f":
        return Numbers(array.astype(np.float64))
    if kind == "b":
        return Labels(array.view(np.int8), _TRUTHS)
    if kind == "M":
        return _moments(array)
    if kind == "m":
        return _clocks(array, "duration")
    return _from_objects(array if kind == "O" else array.tolist())


def _moments(array: Array, *, zoned: bool = False) -> Numbers:
    """Moments that all fall at midnight, with no zone, are dates."""
    blank = np.isnat(array)
    ticks = array.astype("M8[us]", copy=False).view(np.int64)
    if blank.any():
        ticks = np.where(blank, 0, ticks)
    timed = zoned or any((part % MICROSECONDS_A_DAY).any() for part in (ticks[:64], ticks))
    values = (ticks if timed else ticks // MICROSECONDS_A_DAY).astype(np.float64)
    values[blank] = np.nan
    return Numbers(values, "datetime" if timed else "date")


def _clocks(array: Array, kind: Quantity) -> Numbers:
    """`array` holds durations, which for times of day run from midnight."""
    values = array.astype("m8[us]", copy=False).view(np.int64).astype(np.float64)
    values[np.isnat(array)] = np.nan
    return Numbers(values, kind)


def _from_objects(objects: Sequence[Any] | Array) -> Series:
    if len(objects) >= _ROWS_WORTH_ARROW and isinstance(objects[0], str):
        import pyarrow as pa

        try:
            return _from_arrow(pa.array(objects, pa.large_string(), from_pandas=True))
        except (pa.ArrowException, UnicodeError):
            pass  # Not all of it is text.
    cells = objects.tolist() if isinstance(objects, np.ndarray) else objects
    kinds = set(map(type, cells))
    if kinds <= {float, type(None)}:
        return Numbers(np.array(cells, np.float64))
    if kinds == {int}:
        return Numbers(_whole_numbers(cells))
    if not kinds <= {str, int, bool, type(None)}:
        cells = list(map(plain, cells))
    distinct = list(dict.fromkeys(cells))
    position = {value: code for code, value in enumerate(distinct)}
    codes = np.fromiter(map(position.__getitem__, cells), code_type(len(distinct)), len(cells))
    return _typed(codes, distinct)


def _typed(codes: Ints, distinct: list[Value]) -> Series:
    """A column is of numbers, dates or times only if every value that it has is one."""
    known: list[Any] = [value for value in distinct if value is not None]
    kinds = set(map(type, known))
    is_blank = np.array([value is None for value in distinct], np.bool_)
    if kinds <= {int, float}:
        filled: list[Any] = [value or 0 for value in distinct]
        whole = float not in kinds or (
            any(type(value) is int and abs(value) > EXACT_IN_A_FLOAT for value in known)
            and all(value % 1 == 0 for value in known)
        )
        numbers = _whole_numbers(list(map(int, filled))) if whole else np.array(filled, np.float64)
        return _without(Numbers(look_up(numbers, codes)), look_up(is_blank, codes))
    if all(issubclass(kind, date) for kind in kinds):
        ticks = np.full(len(distinct), "NaT", "M8[us]")
        ticks[~is_blank] = np.array([microseconds(moment) for moment in known]).view("M8[us]")
        zoned = any(isinstance(moment, datetime) and moment.tzinfo for moment in known)
        return _moments(look_up(ticks, codes), zoned=zoned)
    if all(issubclass(kind, time | timedelta) for kind in kinds):
        spans = np.full(len(distinct), np.nan)
        spans[~is_blank] = list(map(clock_microseconds, known))
        return Numbers(look_up(spans, codes), "time" if kinds == {time} else "duration")
    return _labelled(codes, distinct)


def _whole_numbers(numbers: Sequence[int]) -> Array:
    try:
        return np.array(numbers, np.int64)
    except OverflowError:
        float(max(map(abs, numbers)))  # Overflows if no float comes near it.
        return np.array(numbers, object)


def _labelled(
    codes: Ints, values: Sequence[Any], *, declared: bool = False, ordered: bool = False
) -> Labels:
    """Labels from codes into any values; blank ones, and ones that read the same, are merged."""
    if set(map(type, values)) == {str} and len(set(values)) == len(values):
        return Labels(codes, values, declared, ordered)
    position: dict[Level, int] = {}
    new_codes = [
        BLANK if value is None else position.setdefault(as_level(value), len(position))
        for value in map(plain, values)
    ]
    return Labels(recode(codes, new_codes, len(position)), list(position), declared, ordered)


def _from_pandas(vector: Any) -> Series:
    import pandas as pd

    array = vector.array if isinstance(vector, pd.Series | pd.Index) else vector
    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = dtype.categories.tolist()
        return _labelled(array.codes, levels, declared=True, ordered=bool(dtype.ordered))
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _moments(np.asarray(array.tz_convert(None)), zoned=True)
    if isinstance(dtype, pd.PeriodDtype):
        return _moments(np.asarray(array.to_timestamp()))
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return _from_arrow(array.__arrow_array__())
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        filled = array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return _without(_from_numpy(filled), array.isna())
    return _from_numpy(np.asarray(array))


def _from_polars(vector: Any) -> Series:
    import polars as pl

    dtype = vector.dtype
    if dtype == pl.Object or str(dtype).endswith("Int128"):
        return _from_objects(vector.to_list())
    if dtype.is_float() or (dtype.is_integer() and not vector.null_count()):
        return _from_numpy(vector.to_numpy())
    if dtype == pl.Enum:
        codes = vector.to_physical().cast(pl.Int32).fill_null(BLANK).to_numpy()
        return Labels(codes, dtype.categories.to_list(), declared=True, ordered=True)
    series = _from_arrow(vector.to_arrow())
    # The order of a polars Categorical is an accident of what the process has read so far.
    return replace(series, declared=False, ordered=False) if isinstance(series, Labels) else series


def _from_arrow(vector: Any) -> Series:
    import pyarrow as pa

    column = vector if isinstance(vector, pa.ChunkedArray) else pa.chunked_array([vector])
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        codes, values = _dictionary(column.unify_dictionaries())
        return _labelled(codes, values, declared=True, ordered=kind.ordered)
    if types.is_string(kind) or types.is_large_string(kind):
        return Labels(*_dictionary(column.dictionary_encode()))
    if types.is_string_view(kind):
        return _from_arrow(column.cast(pa.large_string()))
    if types.is_timestamp(kind):
        return _moments(column.to_numpy(), zoned=kind.tz is not None)
    if types.is_time(kind):
        ticks = column.cast(pa.time64("us"), safe=False).cast(pa.int64())
        return _clocks(ticks.cast(pa.duration("us")).to_numpy(), "time")
    if types.is_floating(kind) or types.is_date(kind) or types.is_duration(kind):
        return _from_numpy(column.to_numpy())
    if types.is_integer(kind) or types.is_boolean(kind):
        if not column.null_count:
            return _from_numpy(column.to_numpy())
        filled = column.fill_null(False if types.is_boolean(kind) else 0)
        return _without(_from_numpy(filled.to_numpy()), column.is_null().to_numpy())
    return _from_objects(column.to_pylist())


def _dictionary(column: Any) -> tuple[Ints, list[Any]]:
    """The codes and values of dictionary chunks that share their dictionary."""
    values = column.chunks[-1].dictionary.to_pylist() if column.num_chunks else []
    codes, start = np.empty(len(column), code_type(len(values))), 0
    for chunk in column.chunks:
        indices = chunk.indices
        if indices.null_count:
            indices = indices.cast("int32").fill_null(BLANK)
        codes[start : start + len(chunk)] = indices.to_numpy()
        start += len(chunk)
    return codes, values


_READERS = {"pandas": _from_pandas, "polars": _from_polars, "pyarrow": _from_arrow}
