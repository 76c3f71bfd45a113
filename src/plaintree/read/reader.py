"""Choose the reader for a file's format, and read it whole or in pieces."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any
from weakref import finalize

import numpy as np

from plaintree.data.frames import Frame, open_frame
from plaintree.data.schema import Schema
from plaintree.data.series import Labels, Series, Sheet
from plaintree.errors import warn
from plaintree.output import PathLike
from plaintree.read.cells import Batch, Grid
from plaintree.read.delimited import Delimited
from plaintree.read.options import FileFormat, ReadOptions
from plaintree.read.scoring import Scoring, known_columns
from plaintree.read.source import Source, open_source
from plaintree.read.training import read_sheet
from plaintree.text import format_number

_OF_CELLS = ("header", "skip_rows", "decimal", "day_first", "missing", "totals")
_APPLICABLE: dict[FileFormat, tuple[str, ...]] = {
    "csv": ("encoding", "delimiter", *_OF_CELLS),
    "excel": ("sheet", *_OF_CELLS),
    "parquet": (),
    "jsonl": ("encoding",),
    "arff": ("encoding",),
}


@dataclass(frozen=True)
class Piece:
    """Some rows of a file: typed for a model, and as the user wrote them."""

    frame: Frame
    header: Sequence[str]
    rows: Callable[[], Iterable[Sequence[str]]]


def read_file(
    path: PathLike,
    options: ReadOptions | None = None,
    *,
    schema: Schema | None = None,
    categorical: Collection[str] = (),
    ignore: Collection[str] = (),
    threads: int | None = None,
) -> Frame:
    """Read a whole file; `-` is standard input.

    With a `schema`, its columns and its target are read as it says. Without one, columns in
    `categorical` are read as labels, and those in `ignore` are never refused.
    """
    with ExitStack() as stack:
        source = stack.enter_context(open_source(path, options or ReadOptions()))
        file_format = source.file_format()
        if schema is None:
            refuse_idle_options(source, file_format)
        if file_format not in ("csv", "excel"):
            return _read_typed(source, file_format, is_training=schema is None)
        grid = open_grid(source, schema, threads)
        if schema is None:
            return open_frame(read_sheet(grid, set(categorical), set(ignore)))
        frame = Scoring(grid, schema).frame()
        # Finding the line of a fault reads the file again, so a copy of a pipe must stay.
        finalize(frame, stack.pop_all().close)
        return frame


def read_pieces(
    path: PathLike, options: ReadOptions, schema: Schema, wanted: Collection[str]
) -> Iterator[Piece]:
    """A file to be scored, in at least one piece. Text and Parquet take bounded memory.

    Each piece has those of the `wanted` columns that the file has. Notes come as warnings.
    """
    with open_source(path, options) as source:
        file_format = source.file_format()
        if file_format in ("csv", "excel"):
            yield from _grid_pieces(Scoring(open_grid(source, schema), schema), wanted)
        elif file_format == "parquet":
            from plaintree.read.typed import parquet_batches

            for table in parquet_batches(source):
                yield Piece(open_frame(table), table.column_names, partial(_arrow_rows, table))
        elif file_format == "jsonl":
            from plaintree.read.typed import json_columns

            columns = json_columns(source)
            yield Piece(open_frame(columns), list(columns), lambda: _as_rows(columns.values()))
        else:
            from plaintree.read.arff import read_arff

            sheet, rows = read_arff(source)
            yield Piece(open_frame(sheet), list(sheet.columns), lambda: rows)


def open_grid(source: Source, schema: Schema | None = None, threads: int | None = None) -> Grid:
    """Settle the dialect and the header of delimited text or a workbook."""
    expected = known_columns(schema) if schema else ()
    if schema and schema.notation.missing:
        source = replace(source, options=source.options.with_missing(schema.notation.missing))
    if source.file_format() == "excel":
        from plaintree.read.excel import Worksheet

        return Worksheet(source, expected)
    return Delimited(source, expected, threads)


def refuse_idle_options(source: Source, file_format: FileFormat) -> None:
    for option in fields(ReadOptions):
        is_given = getattr(source.options, option.name) != option.default
        if is_given and option.name not in (*_APPLICABLE[file_format], "file_format"):
            raise source.refusal(f"The option {option.name} does not apply to {file_format} files.")


def _read_typed(source: Source, file_format: FileFormat, *, is_training: bool) -> Frame:
    from plaintree.read.arff import read_arff
    from plaintree.read.typed import read_json_lines, read_parquet

    if file_format == "parquet":
        return read_parquet(source)
    if file_format == "jsonl":
        return read_json_lines(source, find_dates=is_training)
    return open_frame(read_arff(source)[0])


def _grid_pieces(scoring: Scoring, wanted: Collection[str]) -> Iterator[Piece]:
    header = scoring.header
    # Columns that are not read are listed too, so that a misspelt one can be suggested.
    nothing: Series = Labels(np.empty(0, np.int8), ())
    unread = dict.fromkeys(scoring.names, nothing)
    as_written = _text_rows if isinstance(scoring.grid, Delimited) else _worksheet_rows
    for sheet, batch in scoring.batches(wanted):
        frame = open_frame(Sheet(unread | sheet.columns, sheet.n_rows))
        yield Piece(frame, header, partial(as_written, batch))
    if not scoring.rows.n_rows:
        yield Piece(open_frame(Sheet(unread, 0)), header, list)
    for note in scoring.rows.notes:
        warn(note)


def _text_rows(batch: Batch) -> list[Any]:
    return [cells for _, cells in batch.records()]


def _worksheet_rows(batch: Batch) -> list[list[str]]:
    return [list(map(_as_text, cells)) for _, cells in batch.records()]


def _arrow_rows(table: Any) -> Iterable[Sequence[str]]:
    return _as_rows(map(_arrow_values, table.columns))


def _arrow_values(column: Any) -> list[Any]:
    import pyarrow as pa

    # Arrow's own text keeps nanoseconds, and the short digits of a float32.
    if pa.types.is_temporal(column.type) or pa.types.is_floating(column.type):
        column = column.cast(pa.string())
    values: list[Any] = column.to_pylist()
    return values


def _as_rows(columns: Iterable[list[Any]]) -> Iterable[Sequence[str]]:
    return zip(*(list(map(_as_text, values)) for values in columns), strict=True)


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return format_number(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)
