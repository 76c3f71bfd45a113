"""Write CSV that keeps each cell as it is, but that no spreadsheet runs as a formula."""

import re
from collections.abc import Sequence

from plaintree.data.notation.numbers import is_sign, number_form

_FORMULA_STARTS = "=+-@＝＋－＠"
# A cell that may be a formula, in text whose cells each follow a line feed. Plain numbers are not.
_SUSPECT = re.compile(r"\n[^\S\n]*+(?:[=@＝＋－＠]|[-+](?!(?:[0-9]++\.?[0-9]*+)?\n))")


def inert(cell: str) -> str:
    """The cell, after an apostrophe if it would run. Numbers and a lone + or - would not."""
    text = cell.strip()
    if not text or text[0] not in _FORMULA_STARTS or text in ("+", "-"):
        return cell
    form = number_form(text)
    return cell if form and is_sign(form.affix) else f"'{cell}"


def csv_text(rows: Sequence[Sequence[str]], delimiter: str = ",") -> str:
    """Lines of CSV. Rows have one width, of two cells or more."""
    if not rows:
        return ""
    text = "\n".join(map(delimiter.join, rows)) + "\n"
    # Most tables need no quotes and hold no formula, which a few scans of the whole text show.
    if (
        text.count(delimiter) == len(rows) * (len(rows[0]) - 1)
        and text.count("\n") == len(rows)
        and '"' not in text
        and "\r" not in text
        and not _SUSPECT.search("\n" + text.replace(delimiter, "\n"))
    ):
        return text
    written = _Written(delimiter)
    return "".join([delimiter.join(map(written.__getitem__, row)) + "\n" for row in rows])


class _Written(dict[str, str]):
    """How each cell is written, worked out once for each distinct cell."""

    def __init__(self, delimiter: str) -> None:
        self._needs_quotes = re.compile(f'[{re.escape(delimiter)}"\r\n]').search

    def __missing__(self, cell: str) -> str:
        text = inert(cell)
        if self._needs_quotes(text):
            text = '"' + text.replace('"', '""') + '"'
        self[cell] = text
        return text
