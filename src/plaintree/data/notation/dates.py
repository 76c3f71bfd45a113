"""The usual spellings of dates and times."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from plaintree.data.values import MICROSECONDS_A_DAY, microseconds

FIRST_SHORT_YEAR = 1969  # Two-digit years run from here, as POSIX has it.
SERIAL_DATE = (
    "is not a date, though a spreadsheet shows such a number for a date that has lost its format. "
    "Format the column as dates, and save it again."
)

_SERIAL = re.compile(r"[1-6]\d{4}(?:[.,]\d+)?", re.ASCII)  # Days to the years 1927 to 2091.
_EPOCH = date(1970, 1, 1).toordinal()
_LONGEST = 64
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
} | {"sept": 9}

_FLAGS = re.ASCII | re.IGNORECASE
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", _FLAGS)
_TIME = re.compile(
    r"(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d+))?)?"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?"
    r" ?(?:Z|UTC|GMT)?(?:(?P<side>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?$",
    _FLAGS,
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SPELLINGS = [
    re.compile(pattern, _FLAGS)
    for pattern in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
        rf"{_NAME}[- ](?P<year>\d{{4}})",
    )
]
_EITHER_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)", _FLAGS)


class Moment(NamedTuple):
    """Days since 1970 under each order of day and month; None where it makes no date."""

    day_first: int | None
    month_first: int | None
    microseconds: int = 0  # From midnight, less the zone's offset.
    short_year: bool = False
    whole_month: bool = False  # No day was written.
    proves_order: bool = True

    def days(self, day_first: bool) -> int | None:
        return self.day_first if day_first else self.month_first

    @property
    def is_ambiguous(self) -> bool:
        if None in (self.day_first, self.month_first):
            return not self.proves_order
        return self.day_first != self.month_first

    @property
    def order(self) -> bool | None:
        """Whether this date shows that the day comes first; None if it shows nothing."""
        if self.proves_order and None in (self.day_first, self.month_first):
            return self.month_first is None
        return None


def is_serial(cell: object) -> bool:
    """Whether a cell may be a spreadsheet's count of days. Some count from 1900, some from 1904."""
    return bool(_SERIAL.fullmatch(str(cell)))


def read_moment(text: str) -> Moment | None:
    """The date, with its time if it has one, in a text without outer spaces."""
    if not 6 <= len(text) <= _LONGEST:
        return None
    if not text.isascii():
        text = " ".join(text.split())
    if ":" not in text:
        return _read_date(text)
    if text[4:14:3] in ("--T:", "-- :"):
        with suppress(ValueError):  # Timestamps seldom repeat, so the commonest kind goes quickly.
            days, rest = divmod(microseconds(datetime.fromisoformat(text)), MICROSECONDS_A_DAY)
            return Moment(days, days, rest)
    time = _TIME.search(text)
    if time is None:
        return None
    moment, of_day = _read_date(text[: time.start()]), _time_of_day(time)
    if moment is None or of_day is None:
        return None
    return Moment(*moment[:2], of_day, *moment[3:])


@lru_cache(maxsize=16_384)
def _read_date(text: str) -> Moment | None:
    if not (text[-1:].isdigit() or text.endswith(("日", "일"))):
        return None
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    if parts := _EITHER_ORDER.fullmatch(text):
        return _in_either_order(*parts.groups())
    for spelling in _SPELLINGS:
        if parts := spelling.fullmatch(text):
            named, day = parts["month"], parts.groupdict().get("day")
            month = int(named) if named.isdigit() else _MONTHS.get(named.lower(), 0)
            days = _days(parts["year"], month, int(day or 1))
            short_year = len(parts["year"]) == 2
            return None if days is None else Moment(days, days, 0, short_year, day is None)
    return None


def _in_either_order(first: str, separator: str, second: str, year: str) -> Moment | None:
    short_year = len(year) == 2
    if short_year and separator != "/" and len(first + second) < 4:
        return None  # A version or a code, such as 1.2.10.
    days = _days(year, int(second), int(first)), _days(year, int(first), int(second))
    if days == (None, None):
        return None
    # 24-03-04 may as well begin with its year.
    may_lead_with_year = short_year and separator == "-" and int(year) <= 31 and int(second) <= 12
    return Moment(*days, short_year=short_year, proves_order=not may_lead_with_year)


def _days(year: str, month: int, day: int) -> int | None:
    full_year = int(year)
    if len(year) == 2:
        full_year = FIRST_SHORT_YEAR + (full_year - FIRST_SHORT_YEAR) % 100
    try:
        return date(full_year, month, day).toordinal() - _EPOCH
    except ValueError:
        return None


def _time_of_day(time: re.Match[str]) -> int | None:
    hour, minute, second = int(time["hour"]), int(time["minute"]), int(time["second"] or 0)
    if hour > (12 if time["half"] else 24) or minute > 59 or second > 60:
        return None
    if time["half"]:
        hour = hour % 12 + (12 if time["half"] in "pP" else 0)
    minutes = 60 * hour + minute
    if time["side"]:
        offset = 60 * int(time["zone_hour"]) + int(time["zone_minute"] or 0)
        minutes += offset if time["side"] == "-" else -offset
    return (60 * minutes + second) * 1_000_000 + int((time["part"] or "").ljust(6, "0")[:6])
