"""Once a column has a type, its converter turns any batch of its cells into typed values."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from plaintree.data.codes import recode
from plaintree.data.notation.clocks import read_clock
from plaintree.data.notation.conventions import CellFault, WrongKind
from plaintree.data.notation.dates import SERIAL_DATE, is_serial, read_moment
from plaintree.data.notation.numbers import bare_number, is_code, may_mix, number_form
from plaintree.data.notation.spellings import BLANKS, NO_VALUE, tidy
from plaintree.data.notation.texts import Cell, Cells, Texts
from plaintree.data.schema import Level
from plaintree.data.series import Labels, Numbers
from plaintree.data.values import MICROSECONDS_A_DAY, quoted
from plaintree.text import format_number

IF_BLANK = "If it means a missing value, say so with the option missing (--missing)."

EXPECTED = {
    **dict.fromkeys(("number", "integer"), "a number"),
    **dict.fromkeys(("date", "datetime"), "a date such as 2024-12-31"),
    "time": "a time such as 14:30",
    "duration": "a duration such as 36:00:00",
}

_LARGEST_WHOLE = 2**63 - 1


class Blanks:
    """Which cells are blank: in any column, and among numbers or dates."""

    def __init__(self, markers: Sequence[str]) -> None:
        self._anywhere = BLANKS | set(map(tidy, markers))
        self._markers = self._anywhere - BLANKS
        self._has_numbers = any(map(number_form, self._markers))

    def is_marker(self, cell: Cell) -> bool:
        """Whether the cell is a blank only because the user said so."""
        return bool(self._markers) and _as_text(cell) in self._markers

    def numbers(self, mark: str) -> set[int | float]:
        """The markers as numbers, so that -999 also stands for -999.0."""
        found = (bare_number(text, mark) for text in self._markers if not is_code(text))
        return {number for number in found if number is not None}

    def moments(self, day_first: bool) -> set[int]:
        """The markers that are dates, in microseconds."""
        moments = filter(None, map(read_moment, self._markers))
        found = ((each.days(day_first), each.microseconds) for each in moments)
        return {days * MICROSECONDS_A_DAY + rest for days, rest in found if days is not None}

    @property
    def clocks(self) -> set[int]:
        """The markers that are times or durations, in microseconds."""
        return {clock.microseconds for clock in map(read_clock, self._markers) if clock}

    def text(self, cell: Cell) -> str | None:
        """The cell as tidy text, or None for a blank."""
        text = _as_text(cell)
        return None if text in self._anywhere else text

    def value(self, cell: Cell) -> Cell | None:
        """The same among numbers or dates, where a cell that is a number stays one."""
        if not isinstance(cell, str):
            return None if self._has_numbers and self.text(cell) is None else cell
        text = tidy(cell)
        return None if text in self._anywhere or text.lower() in NO_VALUE else text


@dataclass(frozen=True)
class NumberConverter:
    mark: str
    blanks: Blanks

    def convert(self, cells: Cells) -> Numbers:
        return self.with_affixes(cells)[0]

    def with_affixes(self, cells: Cells) -> tuple[Numbers, dict[str, Cell]]:
        """The numbers, and the first cell that has each sign or unit."""
        if isinstance(cells, Numbers):
            return cells, {}
        affixes: dict[str, Cell] = {}
        written = [self._number(cell, affixes) for cell in cells.values]
        numbers = _without(written, self.blanks.numbers(self.mark))
        if not may_mix(affixes):
            first, *_, last = affixes.values()
            raise CellFault(last, f"is not in the same unit as {quoted(first)}.")
        return spread_numbers(numbers, cells), affixes

    def _number(self, cell: Cell, affixes: dict[str, Cell]) -> int | float | None:
        """Adds to `affixes` the first cell that has each. Zero is the same in any unit."""
        value = self.blanks.value(cell)
        if not isinstance(value, str):
            if value:
                affixes.setdefault("", value)
            return value
        form = number_form(value)
        if form is None:
            raise WrongKind(value, f"is not a number. {IF_BLANK}")
        if self.mark not in form.marks:
            raise CellFault(value, f"does not have the column's decimal mark, {self.mark!r}.")
        if value != "0":
            affixes.setdefault(form.affix, value)
        return form.value(value, self.mark)


@dataclass(frozen=True)
class DateConverter:
    kind: Literal["date", "datetime"]
    day_first: bool
    blanks: Blanks

    def convert(self, cells: Cells) -> Numbers:
        assert isinstance(cells, Texts)
        ticks = _without(list(map(self._moment, cells.values)), self.blanks.moments(self.day_first))
        values = np.array(ticks, np.float64)
        if self.kind == "date":
            values //= MICROSECONDS_A_DAY
        return Numbers(values[cells.codes], self.kind)

    def _moment(self, cell: Cell) -> int | None:
        value = self.blanks.value(cell)
        if value is None:
            return None
        moment = read_moment(value) if isinstance(value, str) else None
        if moment is None and is_serial(value):
            raise CellFault(value, SERIAL_DATE)
        if moment is None:
            raise WrongKind(value, f"is not a date. {IF_BLANK}")
        days = moment.days(self.day_first)
        if days is None:
            first = "day" if self.day_first else "month"
            raise CellFault(value, f"is no date with the {first} first, as the column is read.")
        return days * MICROSECONDS_A_DAY + moment.microseconds


@dataclass(frozen=True)
class ClockConverter:
    kind: Literal["time", "duration"]
    blanks: Blanks

    def convert(self, cells: Texts) -> Numbers:
        ticks = _without(list(map(self._microseconds, cells.values)), self.blanks.clocks)
        return Numbers(np.array(ticks, np.float64)[cells.codes], self.kind)

    def _microseconds(self, cell: Cell) -> int | None:
        value = self.blanks.value(cell)
        if value is None:
            return None
        clock = read_clock(value) if isinstance(value, str) else None
        if clock is None:
            raise WrongKind(value, f"is not {EXPECTED[self.kind]}. {IF_BLANK}")
        return clock.microseconds


@dataclass(frozen=True)
class LabelConverter:
    level_of: Callable[[Cell], Level | None]  # None for a blank.

    def convert(self, cells: Cells) -> Labels:
        assert isinstance(cells, Texts)
        seen: dict[Level, int] = {}
        levels = map(self.level_of, cells.values)
        recoding = [-1 if level is None else seen.setdefault(level, len(seen)) for level in levels]
        return Labels(recode(cells.codes, recoding, len(seen)), list(seen))


Converter: TypeAlias = NumberConverter | DateConverter | LabelConverter


def _as_text(cell: Cell) -> str:
    return tidy(cell) if isinstance(cell, str) else format_number(cell)


def _without(
    values: Sequence[int | float | None], markers: Collection[int | float]
) -> Sequence[int | float | None]:
    return [None if each in markers else each for each in values] if markers else values


def spread_numbers(numbers: Sequence[int | float | None], cells: Texts) -> Numbers:
    """The column whose distinct values mean these numbers. Whole numbers stay exact."""
    if all(each is None or (type(each) is int and abs(each) <= _LARGEST_WHOLE) for each in numbers):
        blank = np.array([each is None for each in numbers], np.bool_)
        if not blank.all():
            whole = np.array([each or 0 for each in numbers], np.int64)
            return Numbers(whole[cells.codes], blank=blank[cells.codes] if blank.any() else None)
    return Numbers(np.array(numbers, np.float64)[cells.codes])
