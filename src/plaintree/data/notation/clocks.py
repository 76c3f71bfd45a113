"""Times of day and durations, which are both written with colons and held as microseconds."""

import re
from typing import NamedTuple

MICROSECONDS_A_SECOND = 1_000_000
_DAY = 86_400 * MICROSECONDS_A_SECOND
_CLOCK = re.compile(
    r"""(?: (?P<days>-?\d{1,6}) [ ]days? (?:,?[ ]\+?(?=\d)|$) | (?P<minus>-) )?
    (?: (?P<hour>\d{1,7}) : (?P<minute>[0-5]\d)
        (?: : (?P<second>[0-5]\d) (?:\.(?P<part>\d{1,9}))? )?
        (?: [ ]?(?P<half>[ap])\.?m\.? )? )?""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


class Clock(NamedTuple):
    microseconds: int
    is_time_of_day: bool
    has_seconds: bool


def read_clock(text: str) -> Clock | None:
    """`14:30`, `2:30 PM`, `36:00:00.5` or `2 days 04:00:00`, in a text without outer spaces."""
    parts = _CLOCK.fullmatch(text)
    if parts is None or not (parts["hour"] or parts["days"]):
        return None
    hour, is_span = int(parts["hour"] or 0), bool(parts["days"] or parts["minus"])
    if parts["half"]:
        if is_span or hour > 12:
            return None
        hour = hour % 12 + (12 if parts["half"] in "pP" else 0)
    seconds = (60 * hour + int(parts["minute"] or 0)) * 60 + int(parts["second"] or 0)
    ticks = seconds * MICROSECONDS_A_SECOND + int((parts["part"] or "").ljust(6, "0")[:6])
    # Python and pandas write an hour before zero as -1 day and 23 hours.
    ticks = -ticks if parts["minus"] else ticks + int(parts["days"] or 0) * _DAY
    return Clock(ticks, not is_span and hour < 24, bool(parts["second"]))


def format_hours(microseconds: int) -> str:
    """Hours, minutes and seconds, as SQL spells both kinds: `08:30:00`, `-36:00:00.5`."""
    seconds, part = divmod(abs(microseconds), MICROSECONDS_A_SECOND)
    sign, fraction = "-" * (microseconds < 0), f".{part:06}".rstrip(".0")
    return f"{sign}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"


def format_time(microseconds: int) -> str:
    """`08:30`, with seconds only if it has any."""
    return format_hours(microseconds).removesuffix(":00")


def format_duration(microseconds: int) -> str:
    """`01:30:00`, `2 days`, `2 days 04:00:00`."""
    days, rest = divmod(microseconds, _DAY)
    if days < 2:
        return format_hours(microseconds)
    return f"{days} days {format_hours(rest)}" if rest else f"{days} days"
