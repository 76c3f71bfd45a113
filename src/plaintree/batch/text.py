"""Read CSV files in batches. A first pass gathers the distinct cells that decide each type."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from plaintree.batch.store import Report, check_same_columns
from plaintree.data.codes import as_floats
from plaintree.data.frames import Frame, open_frame
from plaintree.data.roles import Roles
from plaintree.data.series import Labels, Numbers, Series, Sheet
from plaintree.limits import MAX_LEVELS_IN_BATCHES
from plaintree.read.cells import Batch, Cell, Cells, Texts
from plaintree.read.conventions import CellFault
from plaintree.read.delimited import Delimited
from plaintree.read.readings import Blanks, Reading
from plaintree.read.rows import Rows
from plaintree.read.source import Source
from plaintree.read.survey import TypeInference
from plaintree.read.training import ROW_LABELS_NOTE, all_differ, column_names

_ROWS_KEPT = 8


class _File:
    def __init__(self, source: Source, threads: int | None) -> None:
        self.source, self.rows = source, Rows(Delimited(source, (), threads))
        self.names = column_names(self.rows.grid.names)

    def batches(self, names: Sequence[str], as_text: set[str]) -> Iterator[dict[str, Cells]]:
        positions = {name: self.names.index(name) for name in names}
        text_positions = {positions[name] for name in as_text & positions.keys()}
        for batch in self.rows.batches(list(positions.values()), text_positions):
            yield {name: batch.columns[position] for name, position in positions.items()}

    def located(self, name: str, fault: CellFault) -> Exception:
        return self.rows.located(self.names.index(name), name, fault)


class TextReader:
    """A `Reader`. A column with very many distinct cells is typed by the first of them; a later
    cell that does not fit is then refused, with its line.
    """

    def __init__(self, sources: Sequence[Source], threads: int | None) -> None:
        self._files = [_File(source, threads) for source in sources]
        first = self._files[0]
        for file in self._files:
            check_same_columns(file.source, file.names, first.source, first.names)
        self.notes: list[str] = []
        self.header = list(first.names)
        self._drop_unnamed(first)

    def measure(self, roles: Roles, report: Report) -> int:
        self._needed = roles.needed
        self._as_text = set(filter(roles.holds_labels, roles.needed))
        seen, mixed = self._gather(self._needed, report)
        if mixed:  # They began as plain numbers and went on otherwise.
            self._as_text |= mixed
            seen |= self._gather(sorted(mixed), report)[0]
        for file in self._files:
            several = f"{file.source.name}: " * (len(self._files) > 1)
            self.notes += [several + note for note in file.rows.notes]
        options = self._files[0].source.options
        surveys = {
            name: TypeInference(
                name,
                list(seen[name]),
                list(seen[name].values()).copy,
                options,
                categorical=roles.holds_labels(name),
            )
            for name in self.header
            if name in seen
        }
        proofs = [file.rows.grid.conventions for file in self._files]
        conventions = reduce(or_, proofs + [each.conventions for each in surveys.values()])
        self._readings: dict[str, Reading] = {}
        for name, survey in surveys.items():
            try:
                self._readings[name] = survey.decide(conventions)
            except CellFault as fault:
                raise self._file_with(name, fault.cell).located(name, fault) from None
            self.notes += survey.notes
        return sum(file.rows.n_rows for file in self._files)

    def frames(self) -> Iterator[Frame]:
        for file in self._files:
            abridged: dict[str, Series] = {}
            for cells in file.batches(self._needed, self._as_text):
                columns = {name: self._convert(file, name, each) for name, each in cells.items()}
                yield open_frame(Sheet(columns, _length(cells[self._needed[0]])))
                abridged = {name: _abridged(abridged.get(name), columns[name]) for name in columns}
            file.rows.refuse_sums(abridged)

    def _gather(
        self, names: Sequence[str], report: Report
    ) -> tuple[dict[str, Counter[Cell]], set[str]]:
        """The counts of each text column's cells, and which of them also came as numbers."""
        seen: dict[str, Counter[Cell]] = {}
        plain = set()
        for file in self._files:
            for batch in file.batches(names, self._as_text):
                for name, cells in batch.items():
                    if not isinstance(cells, Texts):
                        plain.add(name)
                    elif len(seen.setdefault(name, Counter())) <= MAX_LEVELS_IN_BATCHES:
                        seen[name].update(dict(zip(cells.values, cells.counts(), strict=True)))
                report(0)
        return seen, plain & seen.keys()

    def _convert(self, file: _File, name: str, cells: Cells) -> Series:
        try:
            return self._readings[name].convert(cells) if isinstance(cells, Texts) else cells
        except CellFault as fault:
            raise file.located(name, fault) from None

    def _file_with(self, name: str, cell: Cell) -> _File:
        value_of = Blanks(self._files[0].source.options).value
        for file in self._files[:-1]:
            for batch in file.batches([name], {name}):
                if cell in map(value_of, batch[name].values):
                    return file
        return self._files[-1]

    def _drop_unnamed(self, file: _File) -> None:
        """The row labels that pandas and R write are known by the file's first batch."""
        if file.rows.grid.names[0] or len(file.names) <= 2:
            return
        opening: Batch | None = next(file.rows.grid.batches([0]), None)
        if opening and all_differ(opening.columns[0]):
            self.notes.append(ROW_LABELS_NOTE)
            del self.header[0]


def _abridged(before: Series | None, series: Series) -> Series:
    """A short column with the same sum and last row, in which a totals row still shows."""
    if isinstance(series, Labels):
        return replace(series, codes=series.codes[-1:])
    values = as_floats(series).astype(np.float64, copy=False)
    if isinstance(before, Numbers):
        values = np.concatenate([before.values, values])
    if len(values) > _ROWS_KEPT:
        terms = values[:-1][np.abs(values[:-1]) > 0]
        with np.errstate(all="ignore"):
            values = np.append(terms[:_ROWS_KEPT], [terms[_ROWS_KEPT:].sum(), values[-1]])
    return Numbers(values, series.kind)


def _length(cells: Cells) -> int:
    return len(cells.codes if isinstance(cells, Texts) else cells.values)
