"""A file to be scored, in pieces that also keep their rows as the user wrote them."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from plaintree.data.frames import Frame, open_frame
from plaintree.data.schema import Schema
from plaintree.errors import warn
from plaintree.output import PathLike
from plaintree.read.arff import read_arff
from plaintree.read.by_schema import ScoredFile
from plaintree.read.cells import Batch
from plaintree.read.json_lines import json_columns
from plaintree.read.options import ReadOptions
from plaintree.read.parquet import parquet_batches
from plaintree.read.paths import open_sources
from plaintree.read.reader import text_levels
from plaintree.read.source import Source
from plaintree.text import format_number


@dataclass(frozen=True)
class Piece:
    """Some rows of a file: typed for a model, and as the user wrote them."""

    frame: Frame
    header: Sequence[str]
    rows: Callable[[], Iterable[Sequence[str]]]


def read_pieces(
    path: PathLike, options: ReadOptions, schema: Schema, wanted: Collection[str]
) -> Iterator[Piece]:
    """The files to be scored, in at least one piece. Text and Parquet take bounded memory.

    Each piece has those of the `wanted` columns that the files have, and its rows have the first
    file's order of columns. Notes come as warnings.
    """
    with open_sources(path, options, text_levels(schema)) as sources:
        names: list[str] = []
        for source in sources:
            place = f"{source.name}: " if len(sources) > 1 else ""
            for piece in _file_pieces(source, schema, wanted, place):
                names = names or list(piece.frame.positions)
                source.check_columns(piece.frame.positions, sources[0], names)
                yield piece if list(piece.frame.positions) == names else _reordered(piece, names)


def _file_pieces(
    source: Source, schema: Schema, wanted: Collection[str], place: str
) -> Iterator[Piece]:
    file_format = source.file_format()
    if file_format == "parquet":
        for table in parquet_batches(source):
            yield Piece(open_frame(table), table.column_names, partial(_arrow_rows, table))
    elif file_format == "jsonl":
        columns = json_columns(source)
        yield Piece(open_frame(columns), list(columns), lambda: _as_rows(columns.values()))
    elif file_format == "arff":
        frame, rows = read_arff(source)
        yield Piece(frame, list(frame.positions), lambda: rows)
    else:
        scored = ScoredFile(source, schema)
        for frame, batch in scored.batches(wanted):
            yield Piece(frame, scored.header, partial(_cell_rows, batch, file_format == "csv"))
        for note in scored.file.notes:
            warn(place + note)


def _reordered(piece: Piece, names: Sequence[str]) -> Piece:
    order = [piece.frame.positions[name] for name in names]
    header = [piece.header[position] for position in order]
    return Piece(piece.frame, header, lambda: ([row[n] for n in order] for row in piece.rows()))


def _cell_rows(batch: Batch, is_text: bool) -> list[Any]:
    return [cells if is_text else list(map(_as_text, cells)) for _, cells in batch.records()]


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
