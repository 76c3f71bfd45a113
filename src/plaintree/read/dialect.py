"""Settle a text file's delimiter and header, from its first lines."""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass

from plaintree.read.bare_na import quoting_columns
from plaintree.read.heading import find_heading
from plaintree.read.python_csv import blocks, count_lines, parse, unclosed_quote
from plaintree.read.source import Source

SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 60
_LARGEST_SAMPLE = 1 << 22
_DELIMITERS = "\t;|,"
_QUOTED_CELL = re.compile(rb'(?<![^\t;|,\r\n]) *+"(?:[^"]++|"")*+"')
_EXCEL_HINT = re.compile(rb'"?sep=([^"\r\n])"?[,;]*(?:\r\n?|\n)')


@dataclass(frozen=True)
class Layout:
    """Where the rows of data begin, and how they are written."""

    delimiter: str
    names: list[str]
    start: int  # In bytes of UTF-8, after any byte-order mark.
    first_line: int
    sample: list[list[str]]  # The first rows of data.
    is_small: bool  # The whole file is no longer than the sample.
    notes: list[str]
    quoting: frozenset[int]  # The columns in which a bare NA is a blank.


def settle_layout(source: Source, expected: Collection[str] = ()) -> Layout:
    """`expected` are the names that a model knows."""
    options = source.options
    opening, is_whole = _opening(source)
    if b"\0" in opening[:8]:
        raise source.undecodable(1)
    lines = opening.splitlines(keepends=True)
    hint = _EXCEL_HINT.match(opening)
    skipped = max(options.skip_rows or 0, 1 if hint else 0)
    table = b"".join(lines[skipped:])
    delimiter = options.delimiter or (chr(hint[1][0]) if hint else _find_delimiter(table))
    parsed = parse(source, table, delimiter, skipped + 1)
    if parsed.unfinished and (is_whole or not parsed.records):
        raise unclosed_quote(source, parsed.next_line)
    heading = find_heading(source, parsed.records, expected)
    body = parsed.records[heading.start :]
    if len(heading.names) == 1 and not (options.delimiter or expected):
        _refuse_spaced_columns(source, heading.names + [row[0] for _, row in body if row])
    first_line = body[0][0] if body else parsed.next_line
    end = body[_SAMPLE_LINES][0] if len(body) > _SAMPLE_LINES else parsed.next_line
    above, first_rows = lines[skipped : first_line - 1], lines[first_line - 1 : end - 1]
    return Layout(
        delimiter,
        heading.names,
        start=sum(map(len, lines[: first_line - 1])),
        first_line=first_line,
        sample=[cells for _, cells in body],
        is_small=is_whole and len(opening) <= SAMPLE_BYTES,
        notes=heading.notes,
        quoting=quoting_columns(b"".join(above), b"".join(first_rows), delimiter),
    )


def _opening(source: Source) -> tuple[bytes, bool]:
    """The first lines, and whether they are all that there is."""
    skipped = source.options.skip_rows or 0
    parts: list[bytes] = []
    n_lines = n_bytes = 0
    with closing(blocks(source, SAMPLE_BYTES)) as stream:
        for block in stream:
            if n_lines > skipped + (2 if n_bytes > _LARGEST_SAMPLE else _SAMPLE_LINES) and (
                n_bytes + len(block) > SAMPLE_BYTES
            ):
                return b"".join(parts), False
            parts.append(block)
            n_lines += count_lines(block)
            n_bytes += len(block)
    return b"".join(parts), True


def _find_delimiter(table: bytes) -> str:
    """The delimiter under which most lines have one number of cells."""
    lines = [line for line in _QUOTED_CELL.sub(b"x", table).splitlines()[:200] if line.strip()]
    scores = {each: _regularity(lines, each) for each in _DELIMITERS}
    # Decimal commas and names such as `Weight, kg` make one more cell than the true delimiter.
    scores[","] = (scores[","][0], scores[","][1] - 1)
    best = max(scores, key=scores.__getitem__)
    return best if scores[best][0] else ","


def _regularity(lines: list[bytes], delimiter: str) -> tuple[int, int]:
    """How many lines have the commonest width above 1, and that width."""
    widths = [line.count(delimiter.encode()) + 1 for line in lines]
    counts = Counter(width for width in widths if width > 1)
    is_stray = delimiter != "," and widths[:1] == [1] and 2 * counts.total() < len(widths)
    return (0, 0) if is_stray else max(((n, width) for width, n in counts.items()), default=(0, 0))


def _refuse_spaced_columns(source: Source, lines: list[str]) -> None:
    widths = {len(line.split()) for line in lines}
    if len(lines) > 2 and len(widths) == 1 and min(widths) > 1:
        raise source.refusal(
            "No comma, semicolon, tab or bar separates its columns. Name what does with the "
            "option delimiter, as in --delimiter space."
        )
