"""Find the header among a table's first rows."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from plaintree.data.notation.dates import read_moment
from plaintree.data.notation.numbers import bare_number, is_sign, number_form
from plaintree.data.notation.spellings import NO_VALUE, fold, tidy
from plaintree.limits import MAX_COLUMNS
from plaintree.read.cells import Cell, Record, is_empty
from plaintree.read.source import Source
from plaintree.text import counted, format_number

_MOST_TITLE_ROWS = 50
_ROWS_COMPARED = 200


@dataclass(frozen=True)
class Heading:
    """`start` is the index, among the records, of the first row of data."""

    names: list[str]
    start: int
    notes: list[str]


def find_heading(source: Source, records: Sequence[Record], expected: Collection[str]) -> Heading:
    """`expected` are names that a model knows, which mark the header wherever it stands."""
    options = source.options
    rows = [
        (index, line, [_text(cell) for cell in cells])
        for index, (line, cells) in enumerate(records[: _MOST_TITLE_ROWS + _ROWS_COMPARED])
        if not all(map(is_empty, cells))
    ]
    if not rows:
        below = " below the skipped lines" if options.skip_rows else ""
        raise source.refusal(f"There is no table{below}.")
    texts = [cells for _, _, cells in rows]
    known = {fold(tidy(name)) for name in expected}
    matches = [len(known.intersection(map(fold, row))) for row in texts[:_MOST_TITLE_ROWS]]
    is_known = max(matches) > 0 and options.header is not False
    if options.skip_rows is not None:
        top = 0
    elif is_known:
        top = matches.index(max(matches))
    else:
        top = _count_titles(texts, [line for _, line, _ in rows], options.header)
    index, line, header = rows[top]
    body = texts[top + 1 :]
    width = _width(header, body) if options.header is not False else max(map(_extent, texts[top:]))
    if width > MAX_COLUMNS:
        raise source.refusal(f"It has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    notes = [_title_note(texts[:top])] if top else []
    if options.header is False:
        return Heading([f"x{n}" for n in range(1, min(width, len(header)) + 1)], index, notes)
    if options.header is None and not is_known and _looks_like_data(header, body):
        raise source.refusal(
            f"This row ({_preview(header)}) looks like data, not like the names of columns. "
            "Settle it with the option header (--no-header or --header).",
            line,
        )
    names = header[:width]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise source.refusal(
            f"Two columns have the same name, {repeated[0]!r}. Rename one or, if this is not the "
            "header, count the lines above it in the option skip_rows (--skip-rows).",
            line,
        )
    return Heading(names, index + 1, notes)


def _text(cell: Cell) -> str:
    return tidy(cell) if isinstance(cell, str) else format_number(cell)


def _extent(row: Sequence[str]) -> int:
    return max((position for position, text in enumerate(row, 1) if text), default=0)


def _width(header: list[str], body: list[list[str]]) -> int:
    """The named columns, and any after them that most rows fill."""
    extents = sorted(map(_extent, body))
    return max(_extent(header), extents[len(extents) // 2] if len(extents) > 2 else 0)


def _filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def _count_titles(rows: list[list[str]], lines: list[int], header: bool | None) -> int:
    """How many rows stand above the table. In doubt a row is kept, never skipped."""
    later = rows[len(rows) // 2 :]
    width = len({position for row in later for position, text in enumerate(row) if text})
    if width < 2:
        return 0
    limit = min(_MOST_TITLE_ROWS, len(rows) - 1)
    if header is False:  # A sparse first row is data, unless it is also a shorter line.
        return next((n for n in range(limit) if len(rows[n]) > 1), 0)
    count = next((n for n in range(limit) if not _is_title(rows[n], width)), limit)
    for below in range(count + 1, limit):
        if _filled(rows[below - 1]) >= width or _filled(rows[below - 1]) > 2:
            break
        if lines[below] > lines[below - 1] + 1 and _filled(rows[below]) >= width:
            count = below  # Names and values, with an empty line between them and the table.
            break
    if count and (
        all(map(_is_value, rows[count])) or _looks_like_data(rows[count], rows[count + 1 :])
    ):
        return next((n for n in reversed(range(count)) if _filled(rows[n]) > 1), count)
    return count


def _is_title(row: list[str], width: int) -> bool:
    filled = [text for text in row if text]
    is_comment = filled[0].startswith("#") and len(filled) != width
    is_label = filled[0].endswith(":") and not filled[-1].endswith(":") and len(filled) == 2
    is_index_and_one = row[0] == "" and width == 2 == len(row)
    return is_comment or is_label or (2 * len(filled) <= width and not is_index_and_one)


def _looks_like_data(first: list[str], body: list[list[str]]) -> bool:
    """A name above numbers or dates proves a header. Otherwise the columns vote."""
    values, repeats, names = [], 0, 0
    for position, text in enumerate(first):
        cells = Counter(row[position] for row in body if position < len(row))
        below = Counter({each: n for each, n in cells.items() if each.lower() not in NO_VALUE})
        if not below or text.lower() in NO_VALUE:
            continue
        if 2 * sum(n for each, n in below.items() if _is_value(each)) > below.total():
            if not _is_value(text):
                return False
            values.append(text)
        elif text in below:
            repeats += 1
        elif 2 * len(below) <= below.total():
            names += 1
    if not repeats and _count_up(values):
        return False
    if values:
        return len(values) + repeats > names
    return 2 * repeats > _filled(first) and repeats > max(2 * names, 1)


def _is_value(text: str) -> bool:
    form = number_form(text)
    return is_sign(form.affix) if form else read_moment(text) is not None


def _count_up(texts: list[str]) -> bool:
    """Whether these are names such as 0, 1, 2 or 2019, 2020."""
    numbers = [bare_number(text) for text in texts]
    whole = [number for number in numbers if isinstance(number, int)]
    counts_up = len(whole) == len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(whole))
    return counts_up and (len(whole) > 2 or whole[0] >= 1900)


def _preview(row: list[str]) -> str:
    shown = ", ".join(text for text in row if text)
    return repr(shown if len(shown) <= 50 else shown[:47] + "...")


def _title_note(titles: list[list[str]]) -> str:
    return f"Skipped {counted(len(titles), 'line')} of text above the table: {_preview(titles[0])}."
