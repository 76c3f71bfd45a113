"""Which files a path, a pattern or a folder names, and whether they would fit in memory."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from glob import glob, has_magic
from itertools import takewhile
from pathlib import Path

from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_ROWS_IN_MEMORY
from plaintree.machine import has_memory_for
from plaintree.output import PathLike
from plaintree.read.options import ReadOptions
from plaintree.read.parquet import open_parquet, text_columns
from plaintree.read.partitions import (
    files_in_folder,
    partition_texts,
    refuse_logged_table,
    typed_partitions,
)
from plaintree.read.source import Source, open_source

_ALWAYS_FITS = 1 << 20  # Bytes on disk.
_OPENING_BYTES = 1 << 18


@contextmanager
def open_sources(
    path: PathLike, options: ReadOptions, as_text: Collection[str] = ()
) -> Iterator[list[Source]]:
    """The files of one table. Partition columns in `as_text` are kept as they are written."""
    names, root = matching_files(path)
    with ExitStack() as stack:
        sources = [stack.enter_context(open_source(name, options)) for name in names]
        yield sources if root is None else _with_partitions(sources, root, as_text)


def matching_files(path: PathLike) -> tuple[list[str], Path | None]:
    """The files in the order of their names, and the folder that was searched for them, if any.

    A file that has exactly this name is never a pattern.
    """
    name = os.fspath(path)
    pattern = os.path.expanduser(name)  # noqa: PTH111 (Path's own raises on `~$book.xlsx`)
    if name != "-" and os.path.isdir(pattern):  # noqa: PTH112 (Path's own may raise)
        if not (files := files_in_folder(name, Path(pattern))):
            raise PlaintreeError(f"{name} is a folder with no files of data.")
        return sorted(files), Path(pattern)
    if not has_magic(name) or "://" in name or os.path.lexists(pattern):
        return [name], None
    root = Path(*takewhile(lambda part: not has_magic(part), Path(pattern).parts))
    refuse_logged_table(str(root), root)
    matches = glob(pattern, recursive=True)  # noqa: PTH207 (Path.glob needs a fixed folder)
    matches = [each for each in matches if not _is_bookkeeping(Path(each).relative_to(root))]
    files = [each for each in matches if Path(each).is_file()]
    if not files:
        folders = [each for each in matches if Path(each).is_dir()]
        files = [file for each in folders for file in files_in_folder(each, Path(each))]
    if not files and "*" in name:
        raise PlaintreeError(f"No file matches {name}.")
    return (sorted(set(files)), root) if files else ([name], None)


def _is_bookkeeping(path: Path) -> bool:
    """What Spark and Dask leave beside the data, such as `_SUCCESS` and `_metadata`."""
    is_marker = path.name.startswith("_") and not path.suffix and "=" not in path.name
    return is_marker or not {"_temporary", "_spark_metadata"}.isdisjoint(path.parts)


def _with_partitions(sources: list[Source], root: Path, as_text: Collection[str]) -> list[Source]:
    texts = partition_texts([source.path.relative_to(root).parent.parts for source in sources])
    if not texts:
        return sources
    if (file_format := sources[0].file_format()) not in ("parquet", "csv", "excel"):
        raise sources[0].refusal(
            f"Partitioned folders must hold Parquet or CSV, not {file_format}."
        )
    is_parquet = file_format == "parquet"
    columns = typed_partitions(
        texts, {*as_text, *text_columns(sources[0])} if is_parquet else texts
    )
    return [
        replace(source, partition={name: values[index] for name, values in columns.items()})
        for index, source in enumerate(sources)
    ]


def fits_in_memory(path: PathLike, options: ReadOptions) -> bool:
    """True also of whatever cannot be read in batches, or measured without being used up."""
    names, _ = matching_files(path)
    paths = [Path(os.path.expanduser(name)) for name in names]  # noqa: PTH111
    if not all(map(os.path.isfile, paths)) or sum(p.stat().st_size for p in paths) < _ALWAYS_FITS:
        return True
    shapes = [_shape(name, options) for name in names]
    n_rows = sum(rows for rows, _ in shapes)
    n_cells = sum(rows * columns for rows, columns in shapes)
    return n_rows <= MAX_ROWS_IN_MEMORY and has_memory_for(n_rows, n_cells)


def _shape(name: str, options: ReadOptions) -> tuple[float, float]:
    """Rows and columns. Those of text are a guess from its opening."""
    with open_source(name, options) as source:
        file_format = source.file_format()
        if file_format == "parquet":
            with open_parquet(source) as file:
                return file.metadata.num_rows, file.metadata.num_columns
        if file_format != "csv":
            return 0, 0
        with source.open() as stream:
            opening = stream.read(_OPENING_BYTES)
            consumed = getattr(stream, "fileobj", stream).tell()  # Fewer, if it is gzipped.
        n_lines = max(opening.count(b"\n"), opening.count(b"\r"), 1)
        marks = [source.options.delimiter] if source.options.delimiter else ",;\t|"
        n_marks = max(opening.count(mark.encode()) for mark in marks)
        return n_lines * source.path.stat().st_size / consumed, 1 + n_marks / n_lines
