"""R quotes every text and writes a blank as a bare NA. Neither CSV parser tells NA from "NA"."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from plaintree.read.cells import Batch, Texts
from plaintree.read.python_csv import parse
from plaintree.read.source import Source

_BLANK = "?"
_QUOTED, _HAD_TO_BE_QUOTED = "\x01", "\x02"
_MARKS = {_QUOTED, _HAD_TO_BE_QUOTED}
_NOT_TEXT = re.compile(r"|[-+.\d].*|NA|NaN|Inf|TRUE|FALSE|[?\x01\x02]")


def quoting_columns(header: bytes, body: bytes, delimiter: str) -> frozenset[int]:
    """The positions of the columns whose first rows show that every text would be in quotes."""
    if b'"' not in header and b'"' not in body:
        return frozenset()
    columns: dict[int, set[str]] = {}
    for row in _quoting(body, delimiter):
        for position, cell in enumerate(row):
            columns.setdefault(position, set()).add(cell)
    no_bare_text = {n for n, cells in columns.items() if all(map(_NOT_TEXT.fullmatch, cells))}
    quotes_names = any(_QUOTED in row and set(row) <= _MARKS for row in _quoting(header, delimiter))
    if quotes_names and len(no_bare_text) == len(columns):
        return frozenset(columns)
    return frozenset(position for position in no_bare_text if _QUOTED in columns[position])


def with_blanks(
    batch: Batch, quoting: Collection[int], source: Source, block: bytes, delimiter: str, line: int
) -> Batch:
    """The batch of a block that starts on `line`. Its records stay as they were written."""
    found = {
        position: cells
        for position, cells in batch.columns.items()
        if position in quoting and isinstance(cells, Texts) and "NA" in cells.values
    }
    if not found:
        return batch
    if b'"NA"' not in block:
        return replace(batch, columns=batch.columns | {n: _all_blank(c) for n, c in found.items()})
    edge = rf"[^{re.escape(delimiter)}\r\n]"
    pattern = re.compile(rf"{_quoted_cell(delimiter)}|(?<!{edge})NA(?!{edge})")
    marked = pattern.sub(lambda cell: _BLANK if cell[0] == "NA" else cell[0], block.decode())
    by_line = dict(parse(source, marked.encode(), delimiter, line).records)
    rows = [by_line.get(number) or cells for number, cells in batch.records()]
    columns = {position: Texts.of([row[position] for row in rows]) for position in found}
    return replace(batch, columns=batch.columns | columns)


def _all_blank(cells: Texts) -> Texts:
    distinct = Texts.of(_BLANK if value == "NA" else value for value in cells.values)
    return Texts(np.take(distinct.codes, cells.codes), distinct.values)


def _quoted_cell(delimiter: str) -> str:
    return rf'(?<![^{re.escape(delimiter)}\r\n]) *+"(?:[^"]++|"")*+"'


def _quoting(lines: bytes, delimiter: str) -> list[list[str]]:
    """The rows, with a mark in place of each quoted cell."""

    def mark(cell: re.Match[str]) -> str:
        inside = cell[0].strip()[1:-1]
        return _HAD_TO_BE_QUOTED if set(inside) & {delimiter, *'"\r\n'} else _QUOTED

    marked = re.sub(_quoted_cell(delimiter), mark, lines.decode())
    rows = re.split("[\r\n]+", marked)
    return [[cell.strip() for cell in row.split(delimiter)] for row in rows if row]
