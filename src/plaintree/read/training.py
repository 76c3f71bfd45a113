"""Read a grid for training: each column is typed from all of its own values."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import reduce
from operator import or_

import numpy as np

from plaintree.data.schema import Notation
from plaintree.data.series import Numbers, Series, Sheet
from plaintree.read.cells import Cells, Grid, Texts
from plaintree.read.conventions import CellFault, Conventions
from plaintree.read.readings import Blanks, LabelReading
from plaintree.read.rows import Rows
from plaintree.read.survey import TypeInference
from plaintree.read.units import outgrows_fractions

ROW_LABELS_NOTE = "Left out the first column, which has no name and labels the rows."


def read_sheet(grid: Grid, categorical: Collection[str], ignore: Collection[str]) -> Sheet:
    rows, names = Rows(grid), column_names(grid.names)
    as_text = [position for position, name in enumerate(names) if name in categorical]
    cells = rows.gather(range(len(names)), set(as_text))
    if not rows.n_rows:
        raise grid.source.refusal("It has a header but no rows.")
    options, notes = grid.source.options, list(rows.notes)
    surveys = {
        position: TypeInference(
            name, each.values, each.counts, options, categorical=name in categorical
        )
        for position, name in enumerate(names)
        if isinstance(each := cells[position], Texts) and name not in ignore
    }
    for position in _unnamed_extras(grid.names, cells, surveys, notes):
        del cells[position]
        surveys.pop(position, None)
    conventions = reduce(or_, (each.conventions for each in surveys.values()), grid.conventions)
    columns: dict[str, Series] = {}
    for position, column in cells.items():
        name, survey = names[position], surveys.get(position)
        if not isinstance(column, Texts):
            columns[name] = column
        elif survey is None:
            columns[name] = LabelReading(Blanks(options).text).convert(column)
        else:
            try:
                columns[name] = survey.decide(conventions).convert(column)
            except CellFault as fault:
                raise rows.located(position, name, fault) from None
            notes += survey.notes
    rows.refuse_sums(columns)
    notation = _notation(grid, columns, surveys.values(), conventions)
    return Sheet(columns, rows.n_rows, notes, notation)


def opening_notation(grid: Grid) -> Notation:
    """What the first batch settles, for a file that is never held whole."""
    names = column_names(grid.names)
    with closing(Rows(grid).batches(range(len(names)))) as batches:
        batch = next(batches, None)
    cells = {names[position]: each for position, each in batch.columns.items()} if batch else {}
    surveys = {
        name: TypeInference(name, each.values, each.counts, grid.source.options)
        for name, each in cells.items()
        if isinstance(each, Texts)
    }
    conventions = reduce(or_, (each.conventions for each in surveys.values()), grid.conventions)
    columns: dict[str, Series] = {
        name: each for name, each in cells.items() if isinstance(each, Numbers)
    }
    for name, survey in surveys.items():
        with suppress(CellFault):  # The fit itself has refused the column, or has no use for it.
            columns[name] = survey.decide(conventions).convert(cells[name])
    return _notation(grid, columns, surveys.values(), conventions)


def _notation(
    grid: Grid, columns: Mapping[str, Series], surveys: Iterable[TypeInference], file: Conventions
) -> Notation:
    options, decimals, day_first, units = grid.source.options, {}, {}, {}
    usual_mark = options.decimal or (max(file.marks) if len(file.marks) == 1 else "")
    in_workbook = grid.source.file_format() == "excel"
    by_name = {survey.name: survey for survey in surveys}
    for name, series in columns.items():
        if not isinstance(series, Numbers):
            continue
        survey = by_name.get(name)
        if series.kind != "number":
            if survey and survey.day_first is not None:
                day_first[name] = survey.day_first
            continue
        if mark := (survey and survey.mark) or usual_mark:
            decimals[name] = mark
        if survey and survey.unit:
            units[name] = survey.unit
        elif not in_workbook and outgrows_fractions(series):
            units[name] = ""
    return Notation(tuple(options.missing), decimals, day_first, units)


def column_names(header: Sequence[str]) -> list[str]:
    """A column without a name is named for its position."""
    names, taken = list(header), set(header)
    for position, name in enumerate(header):
        if not name:
            names[position] = f"x{position + 1}"
            while names[position] in taken:
                names[position] += "_"
    return names


def _unnamed_extras(
    header: Sequence[str],
    cells: Mapping[int, Cells],
    surveys: Mapping[int, TypeInference],
    notes: list[str],
) -> list[int]:
    """Columns without a name that are empty, or that label the rows, as pandas and R write."""
    unnamed = [position for position, name in enumerate(header) if not name]
    extras = [
        position for position in unnamed if position in surveys and surveys[position].is_blank
    ]
    if unnamed[:1] == [0] and 0 not in extras and len(header) > 2 and all_differ(cells[0]):
        notes.append(ROW_LABELS_NOTE)
        extras.append(0)
    return extras


def all_differ(cells: Cells) -> bool:
    if isinstance(cells, Texts):
        return len(cells.values) == len(cells.codes)
    return len(np.unique(cells.values)) == len(cells.values)
