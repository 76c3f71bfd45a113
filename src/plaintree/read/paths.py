"""Which files a path or a pattern names, and whether their table would fit in memory."""

import os
from collections.abc import Iterator
from contextlib import suppress
from glob import glob, has_magic
from pathlib import Path

from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_ROWS_IN_MEMORY
from plaintree.read.options import ReadOptions
from plaintree.read.parquet import open_parquet
from plaintree.read.source import open_source

_BYTES_A_CELL = 32  # As read, as a sort key, and as a copy of that for cross-validation.
_BYTES_A_ROW = 64
_SHARE_OF_MEMORY = 0.8
_ALWAYS_FITS = 1 << 20  # Bytes on disk.
_OPENING_BYTES = 1 << 18
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def matching_files(path: str | os.PathLike[str]) -> list[str]:
    """In the order of their names. A file that has exactly this name is never a pattern."""
    name = os.fspath(path)
    pattern = os.path.expanduser(name)  # noqa: PTH111 (Path's own raises on `~$book.xlsx`)
    if not has_magic(name) or "://" in name or os.path.lexists(pattern):
        return [name]
    matches = glob(pattern, recursive=True)  # noqa: PTH207 (Path.glob needs a fixed folder)
    files = sorted(each for each in matches if Path(each).is_file())
    if not files and "*" in name:
        raise PlaintreeError(f"No file matches {name}.")
    return files or [name]


def fits_in_memory(path: str | os.PathLike[str], options: ReadOptions) -> bool:
    """True also of whatever cannot be read in batches, or measured without being used up."""
    names = matching_files(path)
    paths = [Path(os.path.expanduser(name)) for name in names]  # noqa: PTH111
    if not all(map(os.path.isfile, paths)) or sum(p.stat().st_size for p in paths) < _ALWAYS_FITS:
        return True
    shapes = [_shape(name, options) for name in names]
    needed = sum(rows * (_BYTES_A_ROW + _BYTES_A_CELL * columns) for rows, columns in shapes)
    n_rows = sum(rows for rows, _ in shapes)
    return n_rows <= MAX_ROWS_IN_MEMORY and needed <= _SHARE_OF_MEMORY * memory_size()


def memory_size() -> float:
    """The machine's or the container's, not what is free now: a file is always read one way."""
    return min(_memory_limits(), default=float("inf"))


def _memory_limits() -> Iterator[int]:
    with suppress(AttributeError, ValueError, OSError):
        yield os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for limit in _CONTAINER_LIMITS:
        with suppress(ValueError, OSError):
            yield int(Path(limit).read_text(encoding="ascii"))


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
