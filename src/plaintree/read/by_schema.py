"""Read a file for scoring: the model's schema, not the cells, decides each column's type."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, reduce
from operator import or_
from typing import TypeVar

from plaintree.data.frames import Frame
from plaintree.data.notation.conventions import CellFault, Conventions
from plaintree.data.notation.converters import (
    Blanks,
    DateConverter,
    LabelConverter,
    NumberConverter,
)
from plaintree.data.notation.dates import Moment, read_moment
from plaintree.data.notation.numbers import NumberForm, number_form
from plaintree.data.notation.spellings import fold, spelling_key, tidy
from plaintree.data.notation.units import UnitCheck
from plaintree.data.schema import Column, Level, Notation, Schema
from plaintree.data.series import Numbers, Series
from plaintree.read.cells import Batch, Cell, Cells, Texts
from plaintree.read.inference import TypeInference
from plaintree.read.options import ReadOptions
from plaintree.read.source import Source
from plaintree.read.text_file import TextFile, column_names, located

Way = TypeVar("Way", str, bool)  # A decimal mark, or an order of day and month.


class SchemaConverter:
    """Converts one column, batch after batch, and remembers what its cells have proved."""

    def __init__(
        self, column: Column, options: ReadOptions, learned: Notation, in_workbook: bool = False
    ) -> None:
        self.column, self._options, self._blanks = column, options, Blanks(options.missing)
        self.proven, self._learned = Conventions(), learned
        self._units = UnitCheck(learned.units.get(column.name), in_workbook)

    def observe(self, cells: Cells) -> str | None:
        """Take in what these cells prove. Returns one that has two meanings, if there is one."""
        if self.column.has_levels or isinstance(cells, Numbers):
            return None
        texts = [text for text in map(self._blanks.value, cells.values) if isinstance(text, str)]
        parsed: dict[str, Moment] | dict[str, NumberForm]
        if self.column.kind in ("date", "datetime"):
            parsed = moments = {text: each for text in texts if (each := read_moment(text))}
            seen = Conventions.of(moments=moments.values())
        else:
            parsed = forms = {text: form for text in texts if (form := number_form(text))}
            seen = Conventions.of(forms=set(forms.values()))
        if not (self.proven.marks or self.proven.orders):
            self.proven = seen  # The first proof stands: a cell that contradicts it is a fault.
        unclear = [text for text, each in parsed.items() if each.is_ambiguous]
        return next((text for text in unclear if "," in text), unclear[0]) if unclear else None

    def convert(self, cells: Cells, file: Callable[[], Conventions]) -> Series:
        """`file` is asked only for cells with two meanings that the column has not yet settled."""
        if self.column.has_levels:
            return LabelConverter(self._level_of).convert(cells)
        unclear = self.observe(cells)
        kind = self.column.kind
        if kind == "date" or kind == "datetime":
            return DateConverter(kind, self._order(unclear, file), self._blanks).convert(cells)
        reading = NumberConverter(self._mark(unclear, file), self._blanks)
        numbers, affixes = reading.with_affixes(cells)
        self._units.check(numbers, affixes)
        return numbers

    def _order(self, unclear: str | None, file: Callable[[], Conventions]) -> bool:
        if self._options.day_first is not None:
            return self._options.day_first
        if unclear and not self.proven.orders:
            conventions = file()  # Reading on may also settle this column.
            if not self.proven.orders:
                learned = self._as_learned(self._learned.day_first, conventions.orders)
                return conventions.order_for(unclear) if learned is None else learned
        return max(self.proven.orders, default=True)

    def _mark(self, unclear: str | None, file: Callable[[], Conventions]) -> str:
        if unclear and not self.proven.marks:
            conventions = Conventions() if self._options.decimal else file()
            if not self.proven.marks:
                learned = self._as_learned(self._learned.decimals, conventions.marks)
                mark = self._options.decimal or learned
                return mark or conventions.mark_for(unclear, self._options.decimal)
        return max(self.proven.marks, default=".")

    def _as_learned(self, learned: Mapping[str, Way], proven: Collection[Way]) -> Way | None:
        """The column's mark or order in training.

        None leaves it to this file's other columns: they prove one, and in training all agreed.
        """
        if len(proven) == 1 and len(set(learned.values())) == 1:
            return None
        return learned.get(self.column.name)

    def _level_of(self, cell: Cell) -> Level | None:
        if isinstance(cell, str) and cell in self._texts:
            return cell
        text = self._blanks.text(cell)
        if text is None or text in self._texts:
            return text
        if self._texts:
            return self._by_spelling.get(
                spelling_key(text), text if isinstance(cell, str) else cell
            )
        if self._blanks.value(cell) is None:
            return None
        form = number_form(text)
        if form is None or (form.is_ambiguous and "," in text):
            return text
        return form.value(text, form.marks[0])

    @cached_property
    def _texts(self) -> frozenset[str]:
        return frozenset(level for level in self.column.levels if isinstance(level, str))

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        """Levels by their spelling, but for those that differ from another in nothing else."""
        levels: dict[str, list[str]] = {}
        for level in self._texts:
            levels.setdefault(spelling_key(tidy(level)), []).append(level)
        return {key: spelt[0] for key, spelt in levels.items() if len(spelt) == 1}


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
        self._converters = {
            name: SchemaConverter(known[name], options, learned, file.is_workbook)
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
    target = Column(schema.target, "category" if schema.classes else "number", schema.classes)
    return {column.name: column for column in (*schema.columns, target)}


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
