"""Open a path, a pattern, a folder or standard input as one table: whole, or a batch at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from typing import Protocol
from weakref import finalize

import numpy as np

from plaintree.data.frames import Frame, open_frame
from plaintree.data.roles import Roles
from plaintree.data.schema import Notation, Schema
from plaintree.output import PathLike
from plaintree.read.by_schema import ScoredFile, known_columns
from plaintree.read.concatenate import concatenate
from plaintree.read.inferred_table import InferredTable
from plaintree.read.json_lines import json_columns
from plaintree.read.json_text import with_text_read
from plaintree.read.options import FileFormat, ReadOptions
from plaintree.read.parquet import ParquetTable, read_parquet
from plaintree.read.paths import open_sources
from plaintree.read.source import Source

_OF_CELLS = ("header", "skip_rows", "decimal", "day_first", "missing", "numeric", "totals")
_APPLICABLE: dict[FileFormat, tuple[str, ...]] = {
    "csv": ("encoding", "delimiter", *_OF_CELLS),
    "excel": ("sheet", *_OF_CELLS),
    "parquet": (),
    "jsonl": ("encoding",),
    "arff": ("encoding",),
}


class TableReader(Protocol):
    """Files that make up one table, which can be read from the top any number of times."""

    @property
    def header(self) -> Sequence[str]: ...

    @property
    def notes(self) -> Sequence[str]:
        """What reading changed or left out. Known after `measure`."""

    @property
    def notation(self) -> Notation:
        """How the values are written. Known after one pass over `frames`."""

    def measure(self, roles: Roles, report: Callable[[float], None]) -> int:
        """Settle the types of the columns that have a role, and count the rows."""

    def frames(self) -> Iterator[Frame]:
        """Those columns, a batch at a time."""


@contextmanager
def open_table(
    path: PathLike, options: ReadOptions, threads: int | None = None
) -> Iterator[TableReader]:
    """A file, a pattern or a folder, to be read in bounded memory."""
    with open_sources(path, options) as sources:
        is_text = _training_format(sources, in_parts=True) == "csv"
        yield InferredTable(sources, threads) if is_text else ParquetTable(sources)


def read_file(
    path: PathLike,
    options: ReadOptions | None = None,
    *,
    schema: Schema | None = None,
    categorical: Collection[str] = (),
    ignore: Collection[str] = (),
    threads: int | None = None,
) -> Frame:
    """Read a whole table; `-` is standard input.

    With a `schema`, the file's columns and its target are read as it says. Without one, columns
    in `categorical` are read as labels, and those in `ignore` are never refused.
    """
    options = options or ReadOptions()
    with ExitStack() as stack:
        if schema is not None:
            sources = stack.enter_context(open_sources(path, options, text_levels(schema)))
            frames = [_read_scored(source, schema, threads) for source in sources]
            frame = _joined(sources, frames, text_levels(schema))
            # Finding the line of a fault reads the file again, so a copy of a pipe must stay.
            finalize(frame, stack.pop_all().close)
            return frame
        sources = stack.enter_context(open_sources(path, options))
        file_format = _training_format(sources, in_parts=len(sources) > 1)
        if file_format in ("csv", "excel"):
            return InferredTable(sources, threads).load(set(categorical), set(ignore))
        if file_format == "jsonl":
            return with_text_read(json_columns(sources[0]), {*categorical, *ignore})
        frames = [_read_typed(source, file_format) for source in sources]
        return _joined(sources, frames, categorical)


def text_levels(schema: Schema) -> set[str]:
    """The columns, and the target, that have a level which is text."""
    columns = known_columns(schema).values()
    return {each.name for each in columns if any(isinstance(x, str) for x in each.levels)}


def _read_scored(source: Source, schema: Schema, threads: int | None) -> Frame:
    if (file_format := source.file_format()) in ("csv", "excel"):
        return ScoredFile(source, schema, threads).frame()
    return _read_typed(source, file_format)


def _joined(sources: Sequence[Source], frames: Sequence[Frame], as_text: Collection[str]) -> Frame:
    if len(frames) == 1:
        return frames[0]
    notes = []
    for source, frame in zip(sources, frames, strict=True):
        source.check_columns(frame.positions, sources[0], frames[0].positions)
        notes += [f"{source.name}: {note}" for note in frame.notes]
    whole = replace(concatenate(frames, as_text), notes=notes)
    if all(frame.weights is None for frame in frames):
        return whole
    weights = [np.ones(each.n_rows) if each.weights is None else each.weights for each in frames]
    return replace(whole, weights=np.concatenate(weights))


def _training_format(sources: Sequence[Source], *, in_parts: bool) -> FileFormat:
    """The format that the files share, and to which every option that is given applies."""
    formats = [source.file_format() for source in sources]
    first, shared = sources[0], formats[0]
    for source, file_format in zip(sources, formats, strict=True):
        if in_parts and file_format not in ("csv", "parquet"):
            raise source.refusal(
                f"Only Parquet and CSV can be read in batches or from several files, not "
                f"{file_format}."
            )
        if file_format != shared:
            raise source.refusal(f"This is {file_format}, but {first.name} is {shared}.")
    for option in fields(ReadOptions):
        is_given = getattr(first.options, option.name) != option.default
        if is_given and option.name not in (*_APPLICABLE[shared], "file_format"):
            raise first.refusal(f"The option {option.name} does not apply to {shared} files.")
    return shared


def _read_typed(source: Source, file_format: FileFormat) -> Frame:
    if file_format == "parquet":
        return read_parquet(source)
    if file_format == "jsonl":
        return open_frame(json_columns(source))
    from plaintree.read.arff import read_arff

    return read_arff(source)[0]
