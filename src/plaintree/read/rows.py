"""A grid's rows of data: without a totals row, and with a place for each fault."""

import re
from collections.abc import Collection, Generator, Mapping, Sequence
from contextlib import closing

import numpy as np

from plaintree.data.codes import as_floats, blanks_of
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_ROWS_IN_MEMORY
from plaintree.read.cells import (
    Batch,
    Cell,
    Cells,
    Grid,
    Texts,
    is_empty,
    join_numbers,
    join_texts,
)
from plaintree.read.conventions import CellFault
from plaintree.read.numbers import number_form
from plaintree.read.readings import Blanks
from plaintree.read.spellings import NO_VALUE, fold, tidy
from plaintree.text import counted

_TOTALS_LABEL = re.compile(
    r"(?:(?:grand|sub)[- ]?)?totals?(?: \(.*\))?|total g[eé]n[eé]ral|totale|totaal|sum|summe|suma"
    r"|gesamt(?:summe|ergebnis)?|average|итого|всего|合计|总计|合計|総計|합계"
)
_SETTLE_TOTALS = "Say whether it is one with the option totals (--totals or --no-totals)."
_FEWEST_ROWS_SUMMED = 3


class Rows:
    """Each pass over `batches` counts the rows afresh, and leaves its `notes`."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.n_rows = 0
        self.notes: list[str] = []
        self._last: Batch | None = None

    def batches(
        self, wanted: Sequence[int], as_text: Collection[int] = ()
    ) -> Generator[Batch, None, None]:
        """Batches that have rows. One is held back, since the last row may be a totals row."""
        self.n_rows, self.notes, held, n_empty = 0, list(self.grid.notes), None, 0
        with closing(self.grid.batches(wanted, as_text)) as batches:
            for batch in batches:
                n_empty += batch.n_empty
                if batch.n_rows:
                    if held:
                        self.n_rows += held.n_rows
                        yield held
                    held = batch
        if n_empty:
            self.notes.append(f"Skipped {counted(n_empty, 'empty row')}.")
        self._last = held = held and self._without_totals(held)
        if held and held.n_rows:
            self.n_rows += held.n_rows
            yield held

    def gather(self, wanted: Sequence[int], as_text: Collection[int] = ()) -> dict[int, Cells]:
        """Whole columns. One that begins as plain numbers and goes on otherwise is read again."""
        pieces: dict[int, list[Cells]] = {position: [] for position in wanted}
        for batch in self.batches(wanted, as_text):
            for position, cells in batch.columns.items():
                pieces[position].append(cells)
            if self.n_rows > MAX_ROWS_IN_MEMORY:
                raise self.grid.source.refusal(
                    f"It has over {MAX_ROWS_IN_MEMORY:,} rows, which is the limit in memory."
                )
        columns = {position: _joined(pieces.pop(position)) for position in wanted}
        mixed = [position for position, cells in columns.items() if cells is None]
        again = self.gather(mixed, mixed) if mixed else {}
        return {position: cells or again[position] for position, cells in columns.items()}

    def located(self, position: int, name: str, fault: CellFault) -> PlaintreeError:
        """The fault, at the first line that has its cell."""
        blanks, line = Blanks(self.grid.source.options), None
        with closing(self.grid.batches([position], [position])) as batches:
            for batch in batches:
                cells = batch.columns[position]
                assert isinstance(cells, Texts)
                values = list(map(blanks.value, cells.values))
                if fault.cell in values:
                    row = int(np.argmax(cells.codes == values.index(fault.cell)))
                    line = batch.records()[row][0]
                    break
        return self.grid.source.refusal(fault.describe(name), line)

    def refuse_sums(self, columns: Mapping[str, Series]) -> None:
        """A last row that sums its columns, and says nothing else, may be a totals row."""
        if self.grid.source.options.totals is not None or self.n_rows <= _FEWEST_ROWS_SUMMED:
            return
        n_sums = 0
        for series in columns.values():
            if _ends_blank(series):
                continue
            if isinstance(series, Labels) or series.kind != "number":
                return
            values = as_floats(series)
            with np.errstate(all="ignore"):
                if not np.isclose(np.nansum(values[:-1], dtype=float), values[-1], 1e-6, 0):
                    return
            n_sums += int(np.count_nonzero(np.nan_to_num(values[:-1])) >= _FEWEST_ROWS_SUMMED)
        if n_sums and self._last:
            raise self.grid.source.refusal(
                f"This row holds the sums of its columns, like a totals row. {_SETTLE_TOTALS}",
                self._last.records()[-1][0],
            )

    def _without_totals(self, batch: Batch) -> Batch:
        source = self.grid.source
        if source.options.totals:
            records = batch.records()
            self.notes.append(f"Left out the totals in {source.unit} {records[-1][0]}.")
            return Batch.of(records[:-1], batch.columns)
        if source.options.totals is None and (label := _totals_label(batch.last_row())):
            records = batch.records()
            if not any(label in cells for _, cells in records[:-1]):
                raise source.refusal(
                    f"This row, {quoted(label)}, looks like a totals row. {_SETTLE_TOTALS}",
                    records[-1][0],
                )
        return batch


def _totals_label(row: Sequence[Cell]) -> str | None:
    """The label of a row that has nothing else but numbers and blanks."""
    texts = [cell for cell in row if isinstance(cell, str) and not is_empty(cell)]
    words = [
        text
        for text in texts
        if not number_form(tidy(text)) and tidy(text).lower() not in NO_VALUE | {"-"}
    ]
    if len(row) > 1 and len(words) == 1 and _TOTALS_LABEL.fullmatch(fold(words[0]).rstrip(": ")):
        return words[0]
    return None


def _ends_blank(series: Series) -> bool:
    if isinstance(series, Labels):
        return bool(series.codes[-1] < 0)
    blank = None if series.blank is None else series.blank[-1:]
    return blanks_of(Numbers(series.values[-1:], blank=blank)) is not None


def _joined(pieces: list[Cells]) -> Cells | None:
    texts = [piece for piece in pieces if isinstance(piece, Texts)]
    if len(texts) == len(pieces):
        return join_texts(texts)
    return None if texts else join_numbers([each for each in pieces if isinstance(each, Numbers)])
