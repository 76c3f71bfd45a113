"""Read a file for scoring: the model's schema, not the cells, decides each column's type."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, reduce
from operator import or_

from plaintree.data.frames import Frame
from plaintree.data.levels import LevelFinder
from plaintree.data.notation.column_reader import ColumnReader
from plaintree.data.notation.conventions import CellFault, Conventions
from plaintree.data.notation.converters import (
    Blanks,
    LabelConverter,
)
from plaintree.data.notation.spellings import fold, spelling_key, tidy
from plaintree.data.schema import BLANK, UNSEEN, Column, Level, Notation, Schema
from plaintree.data.series import Numbers, Series
from plaintree.read.cells import Batch, Cell, Cells, Texts
from plaintree.read.delimited import Delimited
from plaintree.read.inference import TypeInference
from plaintree.read.options import ReadOptions
from plaintree.read.source import Source
from plaintree.read.text_file import TextFile, column_names, located


class LevelReader:
    """Converts a column of categories. Cells that are no level stay, to be named in a warning."""

    proven = Conventions()

    def __init__(self, column: Column, missing: Sequence[str], any_spelling: bool) -> None:
        self.column, self._any_spelling = column, any_spelling
        self._blanks, self._finder = Blanks(missing), LevelFinder(column)

    def observe(self, cells: Cells) -> None:
        """Categories prove nothing about the file."""

    def convert(self, cells: Cells, file: Callable[[], Conventions]) -> Series:
        return LabelConverter(self._level_of).convert(cells)

    def _level_of(self, cell: Cell) -> Level | None:
        code = self._finder.code(cell)
        if code == BLANK or self._blanks.is_marker(cell):
            return None
        if code != UNSEEN:
            return self.column.levels[code]
        if self._any_spelling and isinstance(cell, str):
            text = self._blanks.text(cell)
            return text and self._by_spelling.get(spelling_key(text), text)
        return cell

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        """Levels by their spelling, but for those that differ from another in nothing else."""
        levels: dict[str, list[str]] = {}
        for level in self.column.levels:
            if isinstance(level, str):
                levels.setdefault(spelling_key(tidy(level)), []).append(level)
        return {key: spelt[0] for key, spelt in levels.items() if len(spelt) == 1}


def cell_reader(
    column: Column, options: ReadOptions, learned: Notation, in_workbook: bool = False
) -> LevelReader | ColumnReader:
    if column.has_levels:
        return LevelReader(column, options.missing, learned.any_spelling)
    told = options.missing, options.decimal, options.day_first
    return ColumnReader(column, *told, learned, in_workbook)


class ScoredFile:
    """Text or a worksheet, read by a schema. Without a header, columns stand as in training."""

    def __init__(self, source: Source, schema: Schema, threads: int | None = None) -> None:
        known, learned = known_columns(schema), schema.notation
        options = source.options.with_missing(learned.missing)
        self.file = file = TextFile(replace(source, options=options), threads, known)
        self.header = file.grid.names
        if options.header is False:
            inputs = [name for name in schema.header if name != schema.target]
            layouts = (schema.header, inputs, schema.names, self.header)
            self.header = list(next(each for each in layouts if len(each) == len(self.header)))
        names = match_names(column_names(self.header), known)
        file.positions = {name: position for position, name in enumerate(names)}
        if learned.any_spelling and isinstance(file.grid, Delimited):
            # Format version 1 learned R's bare NA as a level, and so must still find it.
            kept = {file.positions[n] for n in names if n in known and "NA" in known[n].levels}
            file.grid.layout = replace(file.grid.layout, quoting=file.grid.layout.quoting - kept)
        self._converters = {
            name: cell_reader(known[name], options, learned, file.is_workbook)
            for name in names
            if name in known
        }
        self._as_text = {
            name
            for name in self._converters
            if known[name].kind not in ("number", "integer")
            # The fast parser would take 1.234 for a fraction without asking.
            or (not file.grid.conventions.marks and learned.decimals.get(name) == ",")
        }

    def frame(self) -> Frame:
        """The whole table. A column is converted, and can be refused, only when it is read."""
        cells = self.file.load(self._as_text)
        conventions = self._observe([cells])
        return self._frame(cells, self.file.n_rows, lambda: conventions)

    def batches(self, wanted: Collection[str]) -> Iterator[tuple[Frame, Batch]]:
        """At least one batch, in bounded memory. Only its `wanted` columns can be read."""
        names = [name for name in self._converters if name in wanted]
        for cells, batch in self.file.batches(names, self._as_text):
            yield self._frame(cells, batch.n_rows, lambda: self._read_ahead), batch
        if not self.file.n_rows:
            yield self._frame(dict.fromkeys(names, Texts.of([])), 0, Conventions), Batch.of([], [])

    def _frame(
        self, cells: dict[str, Cells], n_rows: int, file: Callable[[], Conventions]
    ) -> Frame:
        names = list(self.file.positions)

        def convert(position: int) -> Series:
            name = names[position]
            column = cells[name]
            try:
                if name in self._converters:
                    return self._converters[name].convert(column, file)
                if isinstance(column, Numbers):
                    return column
                # Weights, or a target under another name: the schema does not have their type.
                options = self.file.source.options
                inference = TypeInference(name, column.values, column.counts, options)
                return inference.decide(file()).convert(column)
            except CellFault as fault:
                raise located(fault, name, [self.file]) from None

        return Frame(self.file.positions, n_rows, convert, self.file.notes)

    def _observe(self, batches: Iterable[dict[str, Cells]]) -> Conventions:
        """What the file and these batches prove."""
        for batch in batches:
            for name in batch.keys() & self._converters.keys():
                self._converters[name].observe(batch[name])
        proofs = (each.proven for each in self._converters.values())
        return reduce(or_, proofs, self.file.grid.conventions)

    @cached_property
    def _read_ahead(self) -> Conventions:
        """What the whole file proves, from a pass of its own beside the one that is under way."""
        names = [name for name, each in self._converters.items() if not each.column.has_levels]
        return self._observe(copy(self.file).columns(names, self._as_text))


def known_columns(schema: Schema) -> dict[str, Column]:
    """The schema's columns by name, with its target as one more."""
    return {column.name: column for column in (*schema.columns, schema.target_column)}


def match_names(names: Sequence[str], known: Collection[str]) -> list[str]:
    """The names, each in the model's spelling if it differs only in case, spaces or form."""
    given = set(names)
    absent: dict[str, list[str]] = {}
    for name in known:
        if name not in given:
            absent.setdefault(fold(tidy(name)), []).append(name)
    matched = list(names)
    for position, name in enumerate(names):
        if name not in known and len(absent.get(key := fold(tidy(name)), ())) == 1:
            matched[position] = absent.pop(key)[0]
    return matched
