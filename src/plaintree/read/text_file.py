"""One file's rows of untyped cells, by column name and without any totals row."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing

import numpy as np

from plaintree.data.notation.conventions import CellFault
from plaintree.data.notation.converters import Blanks
from plaintree.data.series import Numbers
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_ROWS_IN_MEMORY
from plaintree.read.cells import Batch, Cell, Cells, Grid, Texts
from plaintree.read.concatenate import join_numbers, join_texts
from plaintree.read.delimited import Delimited
from plaintree.read.partitioned_grid import PartitionedGrid
from plaintree.read.source import Source
from plaintree.read.totals import ColumnSums, totals_label
from plaintree.text import counted

_SETTLE_TOTALS = "Say whether it is one with the option totals (--totals or --no-totals)."


class TextFile:
    """Delimited text or a worksheet. Each whole pass sets `n_rows` and `notes` afresh."""

    def __init__(self, source: Source, threads: int | None, expected: Collection[str] = ()) -> None:
        """`expected` are the names that a model knows, which help to find the header."""
        self.is_workbook = source.file_format() == "excel"
        if self.is_workbook:
            from plaintree.read.excel import Worksheet

            self.grid: Grid = Worksheet(source, expected)
        else:
            self.grid = Delimited(source, expected, threads)
        if source.partition:
            self.grid = PartitionedGrid(self.grid)
        self.source, self.n_rows = self.grid.source, 0
        self.positions = {name: n for n, name in enumerate(column_names(self.grid.names))}
        self.notes: list[str] = []
        self._last: Batch | None = None
        self._loaded: dict[str, Cells] = {}

    def load(self, as_text: Collection[str]) -> dict[str, Cells]:
        """Parse the whole file and keep it. From now on `columns` yields it as one batch."""
        self._loaded = self._gather(list(self.positions), as_text)
        return self._loaded

    def columns(self, names: Sequence[str], as_text: Collection[str]) -> Iterator[dict[str, Cells]]:
        """Batches of these columns. Those in `as_text` never come as numbers."""
        if not self._loaded:
            yield from (columns for columns, _ in self.batches(names, as_text))
        elif self.n_rows:
            if again := [n for n in as_text if isinstance(self._loaded[n], Numbers)]:
                self._loaded |= self._gather(again, again)
            yield {name: self._loaded[name] for name in names}

    def batches(
        self, names: Sequence[str], as_text: Collection[str]
    ) -> Iterator[tuple[dict[str, Cells], Batch]]:
        """The same from the file itself, each with its rows as they were written."""
        wanted = {name: self.positions[name] for name in names}
        as_text = set(as_text)
        text_positions = {position for name, position in wanted.items() if name in as_text}
        self.n_rows = 0
        for batch in self._data_batches(list(wanted.values()), text_positions):
            self.n_rows += batch.n_rows
            yield {name: batch.columns[position] for name, position in wanted.items()}, batch

    def line_of(self, name: str, cell: Cell) -> int | None:
        """The first line on which a column has this cell."""
        blanks, position = Blanks(self.source.options.missing), self.positions[name]
        with closing(self.grid.batches([position], [position])) as batches:
            for batch in batches:
                cells = batch.columns[position]
                assert isinstance(cells, Texts)
                if cell in (values := list(map(blanks.value, cells.values))):
                    return batch.records()[int(np.argmax(cells.codes == values.index(cell)))][0]
        return None

    def refuse_sums(self, sums: ColumnSums) -> None:
        if self.source.options.totals is None and self._last and sums.end_in_totals():
            raise self.source.refusal(
                f"This row holds the sums of its columns, like a totals row. {_SETTLE_TOTALS}",
                self._last.records()[-1][0],
            )

    def _gather(self, names: Sequence[str], as_text: Collection[str]) -> dict[str, Cells]:
        """Whole columns. One that begins as simple numbers and goes on otherwise is read again."""
        pieces: dict[str, list[Cells]] = {name: [] for name in names}
        for batch, _ in self.batches(names, as_text):
            for name, cells in batch.items():
                pieces[name].append(cells)
            if self.n_rows > MAX_ROWS_IN_MEMORY:
                raise self.source.refusal(
                    f"It has over {MAX_ROWS_IN_MEMORY:,} rows, which is the limit in memory."
                )
        columns = {name: _joined(pieces.pop(name)) for name in names}
        mixed = [name for name, cells in columns.items() if cells is None]
        again = self._gather(mixed, mixed) if mixed else {}
        return {name: cells or again[name] for name, cells in columns.items()}

    def _data_batches(self, wanted: Sequence[int], as_text: Collection[int]) -> Iterator[Batch]:
        """Batches that have rows. One is held back, since the last row may be a totals row."""
        self.notes, held, n_empty = list(self.grid.notes), None, 0
        with closing(self.grid.batches(wanted, as_text)) as batches:
            for batch in batches:
                n_empty += batch.n_empty
                if batch.n_rows:
                    if held:
                        yield held
                    held = batch
        if n_empty:
            self.notes.append(f"Skipped {counted(n_empty, 'empty row')}.")
        self._last = held = held and self._without_totals(held)
        if held and held.n_rows:
            yield held

    def _without_totals(self, batch: Batch) -> Batch:
        source = self.source
        if source.options.totals:
            records = batch.records()
            self.notes.append(f"Left out the totals in {source.unit} {records[-1][0]}.")
            shorter = Batch.of(records[:-1], batch.columns)
            for position, cells in batch.columns.items():
                if isinstance(cells, Texts):  # The records do not show which NA is a blank.
                    kept = cells.codes[:-1].tolist()
                    shorter.columns[position] = Texts.of(map(cells.values.__getitem__, kept))
            return shorter
        if source.options.totals is None and (label := totals_label(batch.last_row())):
            records = batch.records()
            if not any(label in cells for _, cells in records[:-1]):
                raise source.refusal(
                    f"This row, {quoted(label)}, looks like a totals row. {_SETTLE_TOTALS}",
                    records[-1][0],
                )
        return batch


def located(fault: CellFault, name: str, files: Sequence[TextFile]) -> PlaintreeError:
    """The fault in column `name`, at the first file and line that have its cell."""
    for file in files:
        if (line := file.line_of(name, fault.cell)) is not None:
            break
    return file.source.refusal(fault.describe(name), line)


def column_names(header: Sequence[str]) -> list[str]:
    """A column without a name is named for its position."""
    names, taken = list(header), set(header)
    for position, name in enumerate(header):
        if not name:
            names[position] = f"x{position + 1}"
            while names[position] in taken:
                names[position] += "_"
    return names


def _joined(pieces: list[Cells]) -> Cells | None:
    texts = [piece for piece in pieces if isinstance(piece, Texts)]
    if len(texts) == len(pieces):
        return join_texts(texts)
    return None if texts else join_numbers([each for each in pieces if isinstance(each, Numbers)])
