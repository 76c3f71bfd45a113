"""A worksheet as a grid. Its cells pass through the same rules as a CSV file's."""

import io
from collections.abc import Collection, Generator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from plaintree.data.frames import listed
from plaintree.data.notation.conventions import Conventions
from plaintree.data.notation.converters import spread_numbers
from plaintree.data.values import EXACT_IN_A_FLOAT, clock_microseconds, format_hours, quoted
from plaintree.errors import PlaintreeError, suggestion
from plaintree.read.cells import Batch, Cell, Cells, Record, Texts, is_empty
from plaintree.read.heading import find_heading
from plaintree.read.source import Source
from plaintree.text import counted

_DAY = timedelta(days=1)


class Worksheet:
    """A `Grid` of one batch: a sheet has at most about a million rows."""

    def __init__(self, source: Source, expected: Collection[str] = ()) -> None:
        title, rows, self.notes = _load(source)
        self.source = replace(source, name=f"{source.name}, sheet {quoted(title)}", unit="row")
        self.conventions, self.mark = Conventions(), ""
        records: list[Record] = [
            (number, cells)
            for number, row in enumerate(rows, 1)
            if number > (source.options.skip_rows or 0) and row.count("") < len(row)
            if not all(map(is_empty, cells := list(map(_cell, row))))
        ]
        records = _without_margin(records)
        heading = find_heading(self.source, records, expected)
        self.names = heading.names
        self.notes += heading.notes
        width, body = len(self.names), records[heading.start :]
        self._records = [(number, cells[:width]) for number, cells in body]
        aside = [number for number, cells in body if not all(map(is_empty, cells[width:]))]
        if aside:
            self.notes.append(
                f"Left out the cells beside the table, under no name, in "
                f"{counted(len(aside), 'row')}; the first is row {aside[0]}."
            )
            self._records = [each for each in self._records if not all(map(is_empty, each[1]))]

    def batches(
        self, wanted: Sequence[int], as_text: Collection[int] = ()
    ) -> Generator[Batch, None, None]:
        batch = Batch.of(self._records, wanted)
        if not self.source.options.missing:
            for position in set(wanted).difference(as_text):
                batch.columns[position] = _as_numbers(batch.columns[position])
        yield batch


def _load(source: Source) -> tuple[str, list[list[Any]], list[str]]:
    """The chosen sheet's title and rows, and a note if the choice was ours."""
    from python_calamine import PasswordError, SheetTypeEnum, SheetVisibleEnum

    with source.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        book = _open_book(source, content)
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        if source.options.sheet is None:
            titles = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        else:
            titles = [_named(source, [each.name for each in sheets])]
        loaded = {title: _sheet(book, title) for title in titles}
        sizes = {title: sheet.height * sheet.width for title, (sheet, _) in loaded.items()}
        if any(sizes.values()):
            # A cover page or a list of notes is far smaller than the table that follows it.
            title = next(each for each in titles if sizes[each] * 4 >= max(sizes.values()))
            others = [each for each in titles if sizes[each] and each != title]
            note = (
                f"Read sheet {quoted(title)}. The option sheet (--sheet) chooses another: "
                f"{listed(others)}."
            )
            return title, _rows(*loaded[title]), [note] if others else []
    except PasswordError:
        raise source.refusal("The workbook has a password. Save a copy without one.") from None
    except (PlaintreeError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # The library's panics are not Exceptions.
        raise source.refusal(f"It cannot be read as a workbook ({error}).") from None
    raise source.refusal(f"Sheet {listed(titles)} is empty." if titles else "It shows no sheet.")


def _open_book(source: Source, content: io.BytesIO) -> Any:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        return CalamineWorkbook.from_filelike(content)
    except CalamineError as error:
        # The library reports a password only where the file's name tells it the format.
        try:
            CalamineWorkbook.from_path(source.path).close()
        except PasswordError:
            raise
        except CalamineError:
            pass
        raise error


def _sheet(book: Any, title: str) -> tuple[Any, list[Any]]:
    """The sheet and its ranges of merged cells, which OpenDocument files do not report."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _rows(sheet: Any, merged: list[Any]) -> list[list[Any]]:
    """A cell that is merged down several rows holds for each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in merged:
        if left == right and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _named(source: Source, titles: list[str]) -> str:
    sheet = source.options.sheet
    if isinstance(sheet, str):
        for title in sorted(titles, key=lambda title: title != sheet):
            if title.strip().casefold() == sheet.strip().casefold():
                return title
    by_position = {str(position): title for position, title in enumerate(titles, 1)}
    if str(sheet) in by_position:
        return by_position[str(sheet)]
    hint = suggestion(sheet, titles) or f" The sheets, counted from 1, are {listed(titles)}."
    raise source.refusal(f"There is no sheet {quoted(sheet)}.{hint}")


def _cell(value: Any) -> Cell:
    """Numbers stay numbers; dates become text in a spelling that has one meaning."""
    kind = type(value)
    if kind is float:
        number: float = value
        return int(number) if number.is_integer() and abs(number) < EXACT_IN_A_FLOAT else number
    if kind is str or kind is int:
        return value  # type: ignore[no-any-return]
    if kind is bool:
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, timedelta):  # Without its days, a short one would be a time of day.
        return f"{value.days} days {format_hours(clock_microseconds(value % _DAY))}"
    return str(value)


def _without_margin(records: list[Record]) -> list[Record]:
    """Drop the empty columns to the left of the table."""
    margin = 0
    while records and all(is_empty(cells[margin]) for _, cells in records):
        margin += 1
    return [(number, cells[margin:]) for number, cells in records] if margin else records


def _as_numbers(cells: Cells) -> Cells:
    assert isinstance(cells, Texts)
    numbers = [None if isinstance(value, str) else value for value in cells.values]
    has_text = any(isinstance(value, str) and value for value in cells.values)
    return cells if has_text or numbers == [None] else spread_numbers(numbers, cells)
