"""Read new numbers, dates and times as a model's column says, wherever they come from."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from plaintree.data.notation.conventions import Conventions
from plaintree.data.notation.converters import (
    Blanks,
    ClockConverter,
    DateConverter,
    NumberConverter,
)
from plaintree.data.notation.dates import Moment, read_moment
from plaintree.data.notation.numbers import NumberForm, number_form
from plaintree.data.notation.texts import Cells
from plaintree.data.notation.units import UnitCheck
from plaintree.data.schema import CLOCKS, MOMENTS, Column, Notation
from plaintree.data.series import Numbers
from plaintree.data.values import MICROSECONDS_A_DAY

Way = TypeVar("Way", str, bool)  # A decimal mark, or an order of day and month.


class ColumnReader:
    """Converts one column, batch after batch, and remembers what its cells have proved.

    `missing`, `decimal` and `day_first` are the user's word on these cells. `learned` is the
    notation of the whole training table, for a file whose other columns may prove another.
    """

    def __init__(
        self,
        column: Column,
        missing: Sequence[str] = (),
        decimal: str | None = None,
        day_first: bool | None = None,
        learned: Notation | None = None,
        in_workbook: bool = False,
    ) -> None:
        self.column, self._decimal, self._day_first = column, decimal, day_first
        self.proven, self._learned = Conventions(), learned or Notation()
        self._blanks = Blanks((*column.reading.missing, *missing))
        self._units = UnitCheck(column.reading.unit, in_workbook)

    @cached_property
    def markers(self) -> list[int | float]:
        """The encoded values that stand for a blank, such as -999."""
        column, reading = self.column, self.column.reading
        if column.kind in CLOCKS:
            return sorted(self._blanks.clocks)
        if column.kind in MOMENTS:
            unit = MICROSECONDS_A_DAY if column.kind == "date" else 1
            moments = self._blanks.moments(reading.day_first is not False)
            return sorted(each // unit for each in moments if not each % unit)
        return sorted(self._blanks.numbers(reading.decimal or "."))

    def observe(self, cells: Cells) -> str | None:
        """Take in what these cells prove. Returns one that has two meanings, if there is one."""
        if self.column.kind in CLOCKS or isinstance(cells, Numbers):
            return None
        texts = [text for text in map(self._blanks.value, cells.values) if isinstance(text, str)]
        parsed: dict[str, Moment] | dict[str, NumberForm]
        if self.column.kind in MOMENTS:
            parsed = moments = {text: each for text in texts if (each := read_moment(text))}
            seen = Conventions.of(moments=moments.values())
        else:
            parsed = forms = {text: form for text in texts if (form := number_form(text))}
            seen = Conventions.of(forms=set(forms.values()))
        if not (self.proven.marks or self.proven.orders):
            self.proven = seen  # The first proof stands: a cell that contradicts it is a fault.
        unclear = [text for text, each in parsed.items() if each.is_ambiguous]
        return next((text for text in unclear if "," in text), unclear[0]) if unclear else None

    def convert(self, cells: Cells, file: Callable[[], Conventions] = Conventions) -> Numbers:
        """`file` is asked only for cells with two meanings that the column has not yet settled."""
        if isinstance(cells, Numbers):
            numbers = self._without_markers(cells)
            self._units.check(numbers, {})
            return replace(numbers, settled=True)
        unclear, kind = self.observe(cells), self.column.kind
        if kind == "date" or kind == "datetime":
            numbers = DateConverter(kind, self._order(unclear, file), self._blanks).convert(cells)
        elif kind == "time" or kind == "duration":
            numbers = ClockConverter(kind, self._blanks).convert(cells)
        else:
            converter = NumberConverter(self._mark(unclear, file), self._blanks)
            numbers, affixes = converter.with_affixes(cells)
            self._units.check(numbers, affixes)
        return replace(numbers, settled=True)

    def _without_markers(self, numbers: Numbers) -> Numbers:
        if not self.markers:
            return numbers
        values, blank = numbers.values, np.zeros(len(numbers.values), np.bool_)
        for marker in self.markers:
            blank |= values == marker
        if not blank.any():
            return numbers
        values = np.where(blank, values.dtype.type(0), values)
        return Numbers(
            values, numbers.kind, blank if numbers.blank is None else blank | numbers.blank
        )

    def _order(self, unclear: str | None, file: Callable[[], Conventions]) -> bool:
        if self._day_first is not None:
            return self._day_first
        if unclear and not self.proven.orders:
            conventions = file()  # Reading on may also settle this column.
            if not self.proven.orders:
                learned = self.column.reading.day_first
                if learned is None or _overrules(conventions.orders, self._learned.day_first):
                    return conventions.order_for(unclear)
                return learned
        return max(self.proven.orders, default=True)

    def _mark(self, unclear: str | None, file: Callable[[], Conventions]) -> str:
        if unclear and not self.proven.marks:
            if self._decimal:
                return self._decimal
            conventions = file()
            if not self.proven.marks:
                learned = self.column.reading.decimal
                if learned is None or _overrules(conventions.marks, self._learned.decimals):
                    return conventions.mark_for(unclear, None)
                return learned
        return max(self.proven.marks, default=".")


def _overrules(proven: Collection[Way], learned: Mapping[str, Way]) -> bool:
    """Whether a file's other columns settle the matter: they prove one way, as training had one."""
    return len(proven) == 1 and len(set(learned.values())) == 1
