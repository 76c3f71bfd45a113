"""Training text that spells booleans, times, durations, ISO dates, or numbers among markers.

Any library may hand these over as text. Only distinct values are looked at, and the first word
ends the search.
"""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

import numpy as np

from plaintree.data.codes import look_up, recode
from plaintree.data.notation.clocks import read_clock
from plaintree.data.notation.converters import Blanks, DateConverter, spread_numbers
from plaintree.data.notation.dates import read_moment
from plaintree.data.notation.numbers import is_code
from plaintree.data.notation.spellings import NO_VALUE, SPACES
from plaintree.data.notation.texts import Texts
from plaintree.data.schema import BLANK, Level
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.values import read_number

_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?", re.ASCII)
_PLAIN_NUMBER = re.compile(r"[-+]?(?:(?:\d{1,300}\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|inf)", re.ASCII)
_TRUTHS = {"false": 0, "true": 1}


@dataclass(frozen=True)
class Spelt:
    """What some text spells. Its `traits`, with those of other batches, go to `is_convincing`."""

    series: Series
    traits: frozenset[str]


def typed(series: Series) -> Series:
    """The column in the kind that its text spells, or else as it is."""
    spelt = spelt_by(series) if isinstance(series, Labels) else None
    return spelt.series if spelt and is_convincing(spelt.traits) else series


def typed_target(series: Series) -> Series:
    """Numbers among markers are numbers. Any other text names classes, and stays as it is."""
    spelt = spelt_by(series) if isinstance(series, Labels) else None
    return spelt.series if spelt and are_marked_numbers(spelt.traits) else series


def are_marked_numbers(traits: Set[str]) -> bool:
    return "numbers" in traits and is_convincing(traits)


def is_convincing(traits: Set[str]) -> bool:
    if "numbers" in traits:
        # Without a marker, a library would have read them as numbers: the user chose text.
        return "marker" in traits or {"empty", "fractions"} <= traits
    if {"long", "seconds"} <= traits:
        return False  # Beside 1:02:03, 45:30 may be minutes and seconds.
    return "values" in traits


def spelt_by(labels: Labels) -> Spelt | None:
    """None if the labels are declared, or if any is an ordinary word."""
    if labels.declared:
        return None
    first = next((text for text in map(_text, labels.levels) if text), None)
    read = _as_blanks if first is None else _reader_of(first)
    if read is None:
        return None
    spelt = read(labels, list(map(_text, labels.levels)))
    if spelt is None:
        return None
    blanks = {level for level in labels.levels if not _text(level)}
    traits = {"marker" if level else "empty" for level in blanks}
    return Spelt(spelt.series, spelt.traits | traits | ({"values"} if first else set()))


def _text(level: Level) -> str:
    """Empty for a blank."""
    text = str(level).strip(SPACES)
    return "" if text.lower() in NO_VALUE else text


def _reader_of(text: str) -> Callable[[Labels, Sequence[str]], Spelt | None] | None:
    if text.lower() in _TRUTHS:
        return _as_truths
    if _ISO_MOMENT.fullmatch(text):
        return _as_moments
    if _is_number(text):
        return _as_numbers
    return _as_clocks if ":" in text and read_clock(text) else None


def _is_number(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text)) and not is_code(text)


def _as_blanks(labels: Labels, texts: Sequence[str]) -> Spelt:
    return Spelt(Numbers(np.full(len(labels.codes), np.nan)), frozenset())


def _as_truths(labels: Labels, texts: Sequence[str]) -> Spelt | None:
    if any(text and text.lower() not in _TRUTHS for text in texts):
        return None
    codes = recode(labels.codes, [_TRUTHS.get(text.lower(), BLANK) for text in texts], 2)
    return Spelt(Labels(codes, (False, True)), frozenset())


def _as_numbers(labels: Labels, texts: Sequence[str]) -> Spelt | None:
    if str not in set(map(type, labels.levels)) or not all(map(_is_number, filter(None, texts))):
        return None
    numbers = list(map(read_number, texts))
    traits = {"numbers", "fractions"} if float in set(map(type, numbers)) else {"numbers"}
    return Spelt(spread_numbers([*numbers, None], Texts(labels.codes, texts)), frozenset(traits))


def _as_moments(labels: Labels, texts: Sequence[str]) -> Spelt | None:
    has_times = False
    for text in filter(None, texts):
        if not (moment := _ISO_MOMENT.fullmatch(text) and read_moment(text)):
            return None
        has_times = has_times or bool(moment.microseconds)
    converter = DateConverter("datetime" if has_times else "date", True, Blanks(()))
    return Spelt(converter.convert(Texts(labels.codes, [*texts, ""])), frozenset())


def _as_clocks(labels: Labels, texts: Sequence[str]) -> Spelt | None:
    ticks, traits, are_times = np.full(len(texts) + 1, np.nan), set(), True
    for code, text in enumerate(texts):
        if not text:
            continue
        if (clock := read_clock(text)) is None:
            return None
        ticks[code], are_times = clock.microseconds, are_times and clock.is_time_of_day
        if clock.has_seconds:
            traits.add("seconds")
        elif not clock.is_time_of_day and "day" not in text:
            traits.add("long")
    values = look_up(ticks, labels.codes)
    return Spelt(Numbers(values, "time" if are_times else "duration"), frozenset(traits))
