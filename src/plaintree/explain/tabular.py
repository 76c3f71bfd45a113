"""Results that are a table: as aligned text, Markdown, HTML, CSV, a workbook and a frame."""

import csv
import html
import io
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from plaintree.errors import PlaintreeError
from plaintree.explain.workbook import COUNT, PERCENT, RATIO, SCORE, Sheet, workbook_bytes
from plaintree.output import PathLike, write_atomically

FrameLibrary = Literal["pandas", "polars", "pyarrow"]

FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".csv": "csv",
    ".xlsx": "xlsx",
}

# How a workbook shows the numbers in a column of this name, in any result.
_NUMBER_FORMATS = {
    **dict.fromkeys(["rows", "events", "weight", "splits", "training_rows"], COUNT),
    **dict.fromkeys(["share", "rate", "rate_low", "rate_high", "captured"], PERCENT),
    **dict.fromkeys(["training_share", "training_rate", "probability", "confidence"], PERCENT),
    **dict.fromkeys(["accuracy", "precision", "recall", "f1", "strength", "part"], PERCENT),
    **dict.fromkeys(["sensitivity", "specificity"], PERCENT),
    **dict.fromkeys(["importance", "deviation", "psi", "auc", "log_loss"], SCORE),
    **dict.fromkeys(["lift", "surprise", "leaves"], RATIO),
}
_PAGE = """\
<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 15px/1.45 system-ui, sans-serif; color: #1b2430; margin: 2em }}
table {{ border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }}
th, td {{ padding: 0.3em 0.7em; border-bottom: 1px solid #c5ccd6; vertical-align: top }}
</style>
{body}
"""
_FRAME_CLASSES = {"pandas": "DataFrame", "polars": "DataFrame", "pyarrow": "table"}
_NOTEBOOK_ROWS = 200
# Controls, line breaks, marks that turn the text's direction, and what XML cannot hold.
_HIDDEN = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# A sign that is followed by a space or "=" opens no tag, and an inner underscore no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]|$~]|<(?![ =])|&(?! )|(?<![^\W_])_|_(?![^\W_])")


def visible(text: str) -> str:
    """The text on one line, with each control character spelled as Python would spell it."""
    if text.isprintable():
        return text
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def display_width(text: str) -> int:
    """How many cells of a terminal the text fills."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )


def pad(text: str, width: int, right: bool = False) -> str:
    gap = " " * (width - display_width(text))
    return gap + text if right else text + gap


def escape_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(text))


def escape_html(text: str) -> str:
    return html.escape(visible(text))


@dataclass(frozen=True)
class TextTable:
    """Cells of plain, unescaped text. `right` holds the positions of the right-aligned columns."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    right: Collection[int] = ()
    title: str = ""
    notes: Sequence[str] = ()

    def to_text(self) -> str:
        cells = [[visible(cell) for cell in row] for row in (self.headers, *self.rows)]
        widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
        lines = [
            "  ".join(
                pad(cell, width, place in self.right)
                for place, (cell, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in cells
        ]
        return _paragraphs(
            visible(self.title), "\n".join(lines), "\n".join(map(visible, self.notes))
        )

    def to_markdown(self) -> str:
        rule = ["---:" if place in self.right else "---" for place in range(len(self.headers))]
        header, *rows = (list(map(escape_markdown, row)) for row in (self.headers, *self.rows))
        table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        return _paragraphs(escape_markdown(self.title), table, *map(escape_markdown, self.notes))

    def html_cells(self, tag: str, row: Sequence[str], more_style: str = "") -> list[str]:
        sides = ["right" if place in self.right else "left" for place in range(len(row))]
        return [
            f'<{tag} style="text-align:{side}{more_style}">{escape_html(cell)}</{tag}>'
            for side, cell in zip(sides, row, strict=True)
        ]

    def to_html(self, max_rows: int | None = None) -> str:
        def line(tag: str, row: Sequence[str]) -> str:
            return f"<tr>{''.join(self.html_cells(tag, row, ';white-space:pre-wrap'))}</tr>"

        shown = self.rows[:max_rows]
        notes = list(self.notes)
        if len(shown) < len(self.rows):
            notes.insert(0, f"The first {len(shown):,} of {len(self.rows):,} rows are shown.")
        # The classes keep a notebook from reading "$5-$10" as mathematics.
        return "\n".join(
            [
                '<div class="tex2jax_ignore mathjax_ignore">',
                *([f"<p><b>{escape_html(self.title)}</b></p>"] if self.title else []),
                f"<table><thead>{line('th', self.headers)}</thead><tbody>",
                *(line("td", row) for row in shown),
                "</tbody></table>",
                *(f"<p>{escape_html(note)}</p>" for note in notes),
                "</div>",
            ]
        )


class Tabular(ABC):
    """A result that is a table: it prints, shows in a notebook and can be saved."""

    @abstractmethod
    def _text_table(self) -> TextTable:
        """The table as a person reads it."""

    @abstractmethod
    def _columns(self) -> Mapping[str, Sequence[Any]]:
        """The table's values, unrounded, by column."""

    def _text_tables(self) -> list[TextTable]:
        """The table, and any that follow it."""
        return [self._text_table()]

    def _sheets(self) -> list[Sheet]:
        return [sheet_of(type(self).__name__, self._columns())]

    def __str__(self) -> str:
        return "\n\n".join(table.to_text() for table in self._text_tables())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return "\n".join(table.to_html(_NOTEBOOK_ROWS) for table in self._text_tables())

    def to_html(self) -> str:
        return "\n".join(table.to_html() for table in self._text_tables())

    def to_markdown(self) -> str:
        return "\n\n".join(table.to_markdown() for table in self._text_tables())

    def save(self, path: PathLike) -> None:
        """Write the format that the name implies: .xlsx, .csv, .md, .html or .txt.

        >>> pt.fit(pt.example("play-tennis"), algorithm="id3").rules().save("rules.xlsx")
        """
        if (chosen := FORMATS.get(Path(path).suffix.lower())) is None:
            raise PlaintreeError(
                f"Cannot write {path}: a table's name ends in .xlsx, .csv, .md, .html or .txt."
            )
        write_atomically(path, self._workbook() if chosen == "xlsx" else self._as_text(chosen))

    def to_csv(self) -> str:
        """Comma-separated text. Text that a spreadsheet would run as a formula gains a `'`."""
        from plaintree.read.writing import inert

        columns = self._columns()
        text = io.StringIO()
        rows = (columns, *zip(*columns.values(), strict=True))
        # With this line ending the writer quotes a carriage return as well as a newline.
        csv.writer(text, lineterminator="\r\n").writerows(
            [inert(cell) if isinstance(cell, str) else _or_blank(cell) for cell in row]
            for row in rows
        )
        return text.getvalue()

    def to_frame(self, library: FrameLibrary | None = None) -> Any:
        """A pandas, polars or Arrow table; left to choose, the first of those that is installed."""
        if library is not None and library not in _FRAME_CLASSES:
            raise PlaintreeError(f"library must be pandas, polars or pyarrow, not {library!r}.")
        for name in [library] if library else _FRAME_CLASSES:
            try:
                module = import_module(name)
            except ImportError:
                continue
            return getattr(module, _FRAME_CLASSES[name])(dict(self._columns()))
        raise PlaintreeError(f"to_frame needs {library or 'pandas'}, which is not installed.")

    def _as_text(self, chosen: str) -> str:
        """A whole file in one of the formats that are text."""
        if chosen == "html":
            title = escape_html(self._text_table().title or type(self).__name__)
            return _PAGE.format(title=title, body=self.to_html())
        if chosen == "csv":
            return self.to_csv()
        return (self.to_markdown() if chosen == "markdown" else str(self)) + "\n"

    def _workbook(self) -> bytes:
        return workbook_bytes(self._sheets(), self._workbook_notes())

    def _workbook_notes(self) -> list[str]:
        return [text for each in self._text_tables() for text in (each.title, *each.notes) if text]


def sheet_of(
    name: str, columns: Mapping[str, Sequence[Any]], **formats: str | Sequence[str]
) -> Sheet:
    """`formats` are by column, for those whose names do not tell how to show them."""
    known = {**_NUMBER_FORMATS, **formats}
    by_place = {place: known[each] for place, each in enumerate(columns) if each in known}
    return Sheet(name, list(columns), list(columns.values()), by_place)


def _or_blank(cell: Any) -> Any:
    """A spreadsheet would read NaN as a word."""
    return cell if cell == cell else None


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
