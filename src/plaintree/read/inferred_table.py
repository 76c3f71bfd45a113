"""Type the columns of text files from all their values, and then convert them batch by batch."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from operator import or_

import numpy as np

from plaintree.data.codes import blanks_of
from plaintree.data.frames import Frame, open_frame
from plaintree.data.notation.conventions import CellFault
from plaintree.data.notation.converters import Blanks, Converter, LabelConverter
from plaintree.data.notation.units import SHARES, least_amount, outgrows_fractions
from plaintree.data.roles import Roles, names_in
from plaintree.data.schema import Notation
from plaintree.data.series import Numbers, Series, count_rows
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_LEVELS_IN_BATCHES
from plaintree.read.cells import Cell, Cells, Texts
from plaintree.read.concatenate import concatenate, join_texts
from plaintree.read.inference import TypeInference
from plaintree.read.source import Source
from plaintree.read.text_file import TextFile, located
from plaintree.read.totals import ColumnSums


class InferredTable:
    """A `TableReader` of CSV files or a worksheet.

    `load` takes the same two passes as `measure` and `frames`, over cells that it parsed once.
    """

    def __init__(self, sources: Sequence[Source], threads: int | None) -> None:
        self._files = [TextFile(source, threads) for source in sources]
        self._first, self._options = self._files[0], sources[0].options
        for file in self._files:
            file.source.check_columns(file.positions, self._first.source, self._first.positions)
        self.notes: list[str] = []
        self._is_loaded = False
        self._ignored: Collection[str] = ()
        # What the values show of the notation, by column.
        self._marks: dict[str, str] = {}
        self._day_first: dict[str, bool] = {}
        self._units: dict[str, str] = {}
        self._least_shares: dict[str, float] = {}
        self._spellings: dict[str, dict[str, str | None]] = {}
        self._numeric: set[str] = set()

    def load(self, categorical: Collection[str], ignore: Collection[str]) -> Frame:
        """The whole table. Columns in `ignore` are left as text, and never refused."""
        self._is_loaded, self._ignored = True, ignore
        for file in self._files:
            file.load(categorical)
        self._infer(self.header, categorical, lambda _: None)
        whole = concatenate(list(self.frames()))
        return replace(whole, notes=self.notes, notation=self.notation)

    def measure(self, roles: Roles, report: Callable[[float], None]) -> int:
        needed = set(roles.needed)
        names = [name for name in self.header if name in needed]
        return self._infer(names, set(filter(roles.holds_labels, names)), report)

    def frames(self) -> Iterator[Frame]:
        for file in self._files:
            sums = ColumnSums()
            for batch in file.columns(self._names, self._as_text):
                columns = {name: self._convert(file, name, cells) for name, cells in batch.items()}
                sums.add(columns)
                yield Frame.of(columns, count_rows(columns[self._names[0]]))
            file.refuse_sums(sums)

    @cached_property
    def header(self) -> list[str]:
        """Without the unnamed columns that are empty, or that label the rows."""
        named = zip(self._first.positions, self._first.grid.names, strict=True)
        header = [name for name, given in named if given or not self._is_spare(name)]
        return header[1:] if self._has_row_labels else header

    @property
    def notation(self) -> Notation:
        """A column that shows no decimal mark has the one that the others agree on."""
        numeric = [name for name in self._names if name in self._numeric]
        shown = set(self._marks.values())
        usual = self._options.decimal or (shown.pop() if len(shown) == 1 else "")
        decimals = {name: mark for name in numeric if (mark := self._marks.get(name, usual))}
        units = {name: self._units[name] for name in numeric if name in self._units}
        least = {name: share for name, share in self._least_shares.items() if share < np.inf}
        missing = tuple(self._options.missing)
        return Notation(missing, decimals, self._day_first, units, least, self._spellings)

    def _infer(
        self, names: Sequence[str], categorical: Collection[str], report: Callable[[float], None]
    ) -> int:
        """The first pass: choose each column's converter. Returns the count of rows."""
        for name in names_in(self._options.numeric):
            if open_frame([], self.header).find(name, "numeric") in categorical:
                raise PlaintreeError(
                    f"Column {quoted(name)} cannot be both numeric and categories."
                )
        self._names, self._as_text = names, {name for name in names if name in categorical}
        typed = [name for name in names if name not in self._ignored]
        inferences, again = self._inferences(typed, categorical, report)
        if again:
            self._as_text.update(again)
            inferences |= self._inferences(again, categorical, report)[0]
        if not (n_rows := sum(file.n_rows for file in self._files)):
            raise self._first.source.refusal("It has a header but no rows.")
        for file in self._files:
            place = f"{file.source.name}: " if len(self._files) > 1 else ""
            self.notes += [place + note for note in file.notes]
        if self._has_row_labels:
            self.notes.append("Left out the first column, which has no name and labels the rows.")
        proofs = [file.grid.conventions for file in self._files]
        conventions = reduce(or_, proofs + [each.conventions for each in inferences.values()])
        as_written = LabelConverter(Blanks(self._options.missing).text)
        self._converters: dict[str, Converter] = dict.fromkeys(self._ignored, as_written)
        for inference in (inferences[name] for name in names if name in inferences):
            try:
                self._converters[inference.name] = inference.decide(conventions)
            except CellFault as fault:
                raise located(fault, inference.name, self._files) from None
            self._remember(inference)
        return n_rows

    def _inferences(
        self, names: Sequence[str], categorical: Collection[str], report: Callable[[float], None]
    ) -> tuple[dict[str, TypeInference], list[str]]:
        """One for each column that came as text, and the columns to read again as text."""
        seen: dict[str, _DistinctCells] = {}
        as_numbers, assumed_points = set(), set()
        for file in self._files:
            is_assumed = file.grid.mark == "." and not file.grid.conventions.marks
            for batch in file.columns(names, self._as_text):
                for name, cells in batch.items():
                    if isinstance(cells, Texts):
                        seen.setdefault(name, _DistinctCells(self._is_loaded)).add(cells)
                    else:
                        as_numbers.add(name)
                        if is_assumed and cells.values.dtype.kind == "f":
                            assumed_points.add(name)
                report(0)
        inferences = {
            name: TypeInference(name, *each.found(), self._options, categorical=name in categorical)
            for name, each in seen.items()
        }
        again = as_numbers & seen.keys()
        # pyarrow took 1.234 for a fraction by custom. Decimal commas elsewhere would overrule that.
        if assumed_points and (
            any(file.grid.mark == "," for file in self._files)
            or any(each.has_commas for each in inferences.values())
        ):
            again |= assumed_points
        return inferences, sorted(again)

    def _remember(self, inference: TypeInference) -> None:
        self.notes += inference.notes
        if inference.mark:
            self._marks[inference.name] = inference.mark
        if inference.unit:
            self._units[inference.name] = inference.unit
        if inference.spellings:
            self._spellings[inference.name] = inference.spellings
        if inference.day_first is not None:
            self._day_first[inference.name] = inference.day_first

    def _convert(self, file: TextFile, name: str, cells: Cells) -> Series:
        try:
            series = self._converters[name].convert(cells) if isinstance(cells, Texts) else cells
        except CellFault as fault:
            raise located(fault, name, [file]) from None
        if isinstance(series, Numbers) and series.kind == "number" and name not in self._ignored:
            self._numeric.add(name)
            if name not in self._units and not file.is_workbook and outgrows_fractions(series):
                self._units[name] = ""
            if self._units.get(name) in SHARES:
                least = self._least_shares.get(name, np.inf)
                self._least_shares[name] = min(least, least_amount(series))
            is_parsed = series is cells and file.grid.mark
            if is_parsed and name not in self._marks and _has_floats(series):
                self._marks[name] = file.grid.mark
        return series

    def _column(self, name: str) -> Iterator[Cells]:
        return (batch[name] for file in self._files for batch in file.columns([name], ()))

    def _is_spare(self, name: str) -> bool:
        """Whether a column is blank throughout. One that `ignore` names must stay, to be found."""
        text_of = Blanks(self._options.missing).text
        return name not in self._ignored and all(
            isinstance(cells, Texts) and not any(map(text_of, cells.values))
            for cells in self._column(name)
        )

    @cached_property
    def _has_row_labels(self) -> bool:
        """As pandas and R write them. Only the first batch decides: each file may start at 0."""
        name, *others = self._first.positions
        if self._first.grid.names[0] or len(others) < 2 or self._is_spare(name):
            return False
        cells = next(self._column(name), Texts.of([]))
        if isinstance(cells, Texts):
            return len(cells.values) == len(cells.codes)
        return len(np.unique(cells.values)) == len(cells.values)


class _DistinctCells:
    """A column's distinct cells. Of a table that is not in memory, only the first are kept."""

    def __init__(self, is_loaded: bool) -> None:
        self._is_loaded = is_loaded
        self._pieces: list[Texts] = []
        self._counts: Counter[Cell] = Counter()

    def add(self, cells: Texts) -> None:
        if self._is_loaded:
            self._pieces.append(cells)
        elif len(self._counts) <= MAX_LEVELS_IN_BATCHES:
            self._counts.update(dict(zip(cells.values, cells.counts(), strict=True)))

    def found(self) -> tuple[Sequence[Cell], Callable[[], Sequence[int]]]:
        """The cells, and a function that counts each."""
        if not self._is_loaded:
            return list(self._counts), list(self._counts.values()).copy
        whole = join_texts(self._pieces) if len(self._pieces) > 1 else self._pieces[0]
        return whole.values, whole.counts


def _has_floats(numbers: Numbers) -> bool:
    blank = blanks_of(numbers)
    return numbers.values.dtype.kind == "f" and (blank is None or not blank.all())
