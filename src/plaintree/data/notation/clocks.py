"""Times of day and durations, which are both written with colons and held as microseconds."""

import re
from typing import NamedTuple

from plaintree.data.values import MICROSECONDS_A_DAY, MICROSECONDS_A_SECOND, format_hours

# The Python export and the report's script read by this pattern too.
CLOCK_PATTERN = (
    r"(?=-?[0-9])(?:(?P<days>-?[0-9]{1,6}) days?(?:,? \+?(?=[0-9])|$)|(?P<minus>-))?"
    r"(?:(?P<hour>[0-9]{1,7}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9])(?:\.(?P<part>[0-9]{1,9}))?)?"
    r"(?: ?(?P<half>[apAP])\.?[mM]\.?)?)?"
)
_CLOCK = re.compile(CLOCK_PATTERN)


class Clock(NamedTuple):
    microseconds: int
    is_time_of_day: bool
    has_seconds: bool


def read_clock(text: str) -> Clock | None:
    """`14:30`, `2:30 PM`, `36:00:00.5` or `2 days 04:00:00`, in a text without outer spaces."""
    parts = _CLOCK.fullmatch(text)
    if parts is None:
        return None
    hour, is_span = int(parts["hour"] or 0), bool(parts["days"] or parts["minus"])
    if parts["half"]:
        if is_span or hour > 12:
            return None
        hour = hour % 12 + (12 if parts["half"] in "pP" else 0)
    seconds = (60 * hour + int(parts["minute"] or 0)) * 60 + int(parts["second"] or 0)
    ticks = seconds * MICROSECONDS_A_SECOND + int((parts["part"] or "").ljust(6, "0")[:6])
    # Python and pandas write an hour before zero as -1 day and 23 hours.
    ticks = -ticks if parts["minus"] else ticks + int(parts["days"] or 0) * MICROSECONDS_A_DAY
    return Clock(ticks, not is_span and hour < 24, bool(parts["second"]))


def format_time(microseconds: int) -> str:
    """`08:30`, with seconds only if it has any."""
    return format_hours(microseconds).removesuffix(":00")


def format_duration(microseconds: int) -> str:
    """`01:30:00`, `2 days`, `2 days 04:00:00`."""
    days, rest = divmod(microseconds, MICROSECONDS_A_DAY)
    if days < 2:
        return format_hours(microseconds)
    return f"{days} days {format_hours(rest)}" if rest else f"{days} days"
