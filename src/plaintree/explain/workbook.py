"""Tables as an Excel workbook, in which numbers are numbers and text is only ever text."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import isfinite
from typing import Any

import numpy as np

from plaintree.errors import PlaintreeError

PERCENT, RATIO, COUNT, SCORE = "0.00%", "0.00", "#,##0", "0.000"

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's limits.
_MOST_DIGITS = 15  # Excel rounds a number that has more.
_NUMBER_WIDTH, _WIDEST_COLUMN, _NOTES_WIDTH = 10, 70, 110  # In characters.
_HEADER = {"bold": True, "bg_color": "#f3f5f8", "bottom": 1}


@dataclass(frozen=True)
class Sheet:
    """`formats` gives a column one of Excel's number formats, or one for each of its rows."""

    name: str
    headers: Sequence[str]
    columns: Sequence[Sequence[Any]]
    formats: Mapping[int, str | Sequence[str]] = field(default_factory=dict)


def workbook_bytes(sheets: Sequence[Sheet], notes: Sequence[str]) -> bytes:
    """Each table starts at A1, so that programs can read it. The notes have the last sheet."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        writer = _Writer(book)
        for sheet in sheets:
            writer.add_table(sheet)
        if notes:
            writer.add_notes(notes)
    return content.getvalue()


class _Writer:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._style = cache(lambda **style: book.add_format({"valign": "top", **style}))

    def add_table(self, sheet: Sheet) -> None:
        n_rows, n_columns = len(sheet.columns[0]), len(sheet.columns)
        if n_rows >= _MOST_ROWS or n_columns > _MOST_COLUMNS:
            raise PlaintreeError("This table is too large for a workbook. Write it as .csv.")
        page = self._book.add_worksheet(sheet.name)
        for place, (header, column) in enumerate(zip(sheet.headers, sheet.columns, strict=True)):
            cells = list(map(_cell, column))
            self._write_text(page, 0, place, header, **_HEADER)
            given = sheet.formats.get(place, "General")
            formats = (
                [_showing_fractions(given, cells)] * n_rows if isinstance(given, str) else given
            )
            for row, (cell, number_format) in enumerate(zip(cells, formats, strict=True), 1):
                if isinstance(cell, str):
                    self._write_text(page, row, place, cell)
                elif cell is not None:
                    page.write(row, place, cell, self._style(num_format=number_format))
            widest = max(map(_width, [header, *cells]))
            page.set_column(place, place, min(widest, _WIDEST_COLUMN) + 3)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, n_rows, n_columns - 1)
        page.set_landscape()
        page.repeat_rows(0)
        page.fit_to_pages(1, 0)

    def add_notes(self, notes: Sequence[str]) -> None:
        page = self._book.add_worksheet("Notes")
        page.set_column(0, 0, _NOTES_WIDTH)
        for row, note in enumerate(notes):
            self._write_text(page, row, 0, note)

    def _write_text(self, page: Any, row: int, column: int, text: str, **style: Any) -> None:
        # Half a surrogate pair, which UTF-8 cannot hold, is spelled out.
        text = text.encode(errors="backslashreplace").decode()
        if len(text.encode("utf-16-le")) > 2 * _MOST_CHARACTERS:
            raise PlaintreeError(
                f"Row {row + 1:,} has a text of {len(text):,} characters, which is too long for "
                "a workbook's cell. Write the table as .csv."
            )
        # With the quote prefix, the cell stays text even after someone edits it.
        page.write_string(
            row, column, text, self._style(quote_prefix=True, text_wrap=True, **style)
        )


def _cell(value: Any) -> str | float | None:
    """A number that Excel can hold, a truth value, a text, or None for an empty cell."""
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or value != value or value == "":
        return None
    if isinstance(value, int):
        return value if abs(value) < 10**_MOST_DIGITS else str(value)
    return value if isinstance(value, float) and isfinite(value) else str(value)


def _showing_fractions(number_format: str, cells: Sequence[Any]) -> str:
    """A count that holds parts of rows must not look whole."""
    has_parts = any(isinstance(cell, float) and not cell.is_integer() for cell in cells)
    return f"{COUNT}.00" if number_format == COUNT and has_parts else number_format


def _width(cell: str | float | None) -> int:
    if isinstance(cell, str):
        return len(cell.encode(errors="replace"))  # Wide characters take more bytes.
    return 0 if cell is None else max(_NUMBER_WIDTH, len(f"{cell:,.0f}") + 3)
