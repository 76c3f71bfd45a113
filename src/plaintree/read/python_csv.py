"""Split delimited text into blocks of whole lines, and parse a block with Python's `csv`.

`arrow_csv` parses blocks much faster, but is slow to import and cannot name the line of a fault.
So this parser takes small files, and any block that pyarrow rejects or might misread.
"""

import csv
import io
import re
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from plaintree.limits import MAX_CELL_CHARACTERS
from plaintree.read.source import Source

_LONGEST_LINE = 1 << 28  # Bytes.
_UNCLOSED = "A quotation mark opens a cell here and is not closed where the cell ends."
_TOO_LONG = f"A cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters."


@dataclass(frozen=True)
class Parsed:
    """`unfinished` holds the last lines, if they end inside a quoted cell."""

    records: list[tuple[int, list[str]]]
    unfinished: bytes
    next_line: int  # The first line that is not in `records`.


def blocks(source: Source, size: int, skip: int = 0) -> Generator[bytes, None, None]:
    """The text after its first `skip` bytes, in blocks that each end with a line end."""
    waiting = b""
    for chunk in source.utf8_chunks(size):
        if skip:
            chunk, skip = chunk[skip:], max(skip - len(chunk), 0)
        # A carriage return at the very end may be half of a line end.
        end = (chunk.rfind(b"\n") + 1) or (chunk.rfind(b"\r", 0, -1) + 1)
        if end:
            yield b"".join((waiting, memoryview(chunk)[:end]))
            waiting = chunk[end:]
        elif len(waiting := waiting + chunk) > _LONGEST_LINE:
            raise source.refusal(f"A line is longer than the limit of {_LONGEST_LINE:,} bytes.")
    if waiting:
        yield waiting + b"\n"


def count_lines(block: bytes) -> int:
    data = np.frombuffer(block, np.uint8)
    feeds = data == ord("\n")
    count = np.count_nonzero(feeds)
    if b"\r" in block:
        returns = data == ord("\r")
        count += np.count_nonzero(returns[:-1] > feeds[1:]) + returns[-1]
    return int(count)


def parse(source: Source, block: bytes, delimiter: str, first_line: int) -> Parsed:
    try:
        text = block.decode()
    except UnicodeDecodeError as error:
        raise source.undecodable(first_line + count_lines(block[: error.start] + b" ")) from None
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS + 1))
    lines = io.StringIO(text, newline="").readlines()
    spaced = is_spaced(block, delimiter)
    # The added line is a row of its own, unless an open quotation swallows it.
    reader = csv.reader([*lines, "\n"], delimiter=delimiter, skipinitialspace=spaced)
    records, start = [], 0
    try:
        for cells in reader:
            stop = reader.line_num
            if stop > len(lines):
                break
            if stop > start + 1 and not _is_well_quoted(lines[start:stop], delimiter, spaced):
                raise source.refusal(_UNCLOSED, first_line + start)
            is_long = stop > start + 1 or len(lines[start]) > MAX_CELL_CHARACTERS
            if is_long and max(map(len, cells)) > MAX_CELL_CHARACTERS:
                raise csv.Error
            records.append((first_line + start, cells))
            start = stop
    except csv.Error:
        reason = _TOO_LONG if reader.line_num == start + 1 else _UNCLOSED
        raise source.refusal(reason, first_line + start) from None
    return Parsed(records, "".join(lines[start:]).encode(), first_line + start)


def unclosed_quote(source: Source, line: int) -> Exception:
    return source.refusal(_UNCLOSED, line)


def is_spaced(block: bytes, delimiter: str) -> bool:
    """Whether spaces after a delimiter must be skipped, as they are before a quoted cell."""
    if delimiter == " ":
        return True
    spaced_quote = re.escape(delimiter.encode()) + rb' +"(?!")'
    return b'"' in block and b' "' in block and re.search(spaced_quote, block) is not None


def _is_well_quoted(lines: list[str], delimiter: str, spaced: bool) -> bool:
    """A lenient parser lets the next quoted cell close an unclosed one, and so loses rows."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True))
    except csv.Error:
        return False
    return True
