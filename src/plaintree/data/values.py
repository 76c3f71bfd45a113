"""Single values: what each one is, whichever library made it."""

import os
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from math import isfinite
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from plaintree.data.schema import Level
from plaintree.errors import PlaintreeError

Value: TypeAlias = Level | date | time | timedelta | None

EXACT_IN_A_FLOAT = 2**53
MICROSECONDS_A_SECOND = 1_000_000
MICROSECONDS_A_DAY = 86_400 * MICROSECONDS_A_SECOND

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_BLANK_TYPES = frozenset({"NoneType", "NAType", "NaTType", "MaskedConstant"})


class CellError(PlaintreeError, TypeError):
    """A cell holds something that is not one value, such as a list."""


def plain(value: Any) -> Value:
    """A value as a built-in type, or None for a blank."""
    kind = type(value)
    if kind is str or kind is int or kind is bool:
        return value  # type: ignore[no-any-return]
    if kind.__name__ in _BLANK_TYPES:
        return None
    if kind.__name__ == "Period":  # As a whole column of them is read.
        return plain(value.to_timestamp())
    if isinstance(value, float | np.floating):
        return float(value) if value == value else None
    if isinstance(value, np.datetime64):
        return plain(value.astype("M8[us]").item())
    if isinstance(value, np.timedelta64):
        return plain(value.astype("m8[us]").item())
    if isinstance(value, np.generic) and not isinstance(value, np.void):
        return plain(value.item())
    return _plain_object(value)


def _plain_object(value: Any) -> Value:
    if isinstance(value, date | time | timedelta):
        return value
    if isinstance(value, Enum):
        return plain(value.value) if isinstance(value.value, str | int) else value.name
    if isinstance(value, Decimal) and value.is_nan():
        return None
    if isinstance(value, Decimal | Real):
        number = float(value)
        is_long = isfinite(number) and abs(number) >= EXACT_IN_A_FLOAT
        return int(value) if is_long else number  # type: ignore[arg-type]
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, complex):
        raise CellError("Complex data not supported")
    if is_many(value):
        raise CellError(
            f"A cell's argument must be a string, a number or a date, not a {type(value).__name__}"
        )
    return str(value)


def is_many(value: object) -> bool:
    """Whether this is a collection of values, not one value or a name."""
    if isinstance(value, str | bytes | os.PathLike | np.generic):
        return False
    return hasattr(value, "__iter__") and getattr(value, "ndim", 1) != 0


def as_level(value: Level | date | time | timedelta) -> Level:
    """Dates and times serve as categories and classes in their ISO spelling."""
    if isinstance(value, time | timedelta):
        return format_hours(clock_microseconds(value))
    if not isinstance(value, date):
        return value
    moment = _EPOCH + microseconds(value) * _MICROSECOND
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def level_order(level: Level) -> tuple[bool, Level]:
    """A sort key that puts numbers before text."""
    return isinstance(level, str), level


def microseconds(moment: date) -> int:
    """Since 1970-01-01; in UTC, if the moment has a zone."""
    if not isinstance(moment, datetime):
        return (moment - _EPOCH.date()).days * MICROSECONDS_A_DAY
    epoch = _EPOCH if moment.utcoffset() is None else _EPOCH.replace(tzinfo=UTC)
    return datetime.__sub__(moment, epoch) // _MICROSECOND


def clock_microseconds(clock: time | timedelta) -> int:
    """Since midnight, as the clock reads in whatever zone; or the length of a duration."""
    if isinstance(clock, timedelta):
        return clock // _MICROSECOND
    seconds = (60 * clock.hour + clock.minute) * 60 + clock.second
    return seconds * MICROSECONDS_A_SECOND + clock.microsecond


def format_hours(microseconds: int) -> str:
    """Hours, minutes and seconds, as SQL spells both kinds: `08:30:00`, `-36:00:00.5`."""
    seconds, part = divmod(abs(microseconds), MICROSECONDS_A_SECOND)
    sign, fraction = "-" * (microseconds < 0), f".{part:06}".rstrip(".0")
    return f"{sign}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"


def read_number(text: str) -> int | float | None:
    """The number, or the truth value, that a text spells; None if it spells neither."""
    if "_" in text:  # Python alone reads 1_000 as a number.
        return None
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.strip().lower())


def quoted(value: object) -> str:
    """A value for a message, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:76]}...{text[-1]}"
