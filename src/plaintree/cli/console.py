"""Results go to standard output or a file; notes go to standard error."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from plaintree.errors import PlaintreeError
from plaintree.output import write_atomically

if TYPE_CHECKING:
    from plaintree.explain.tabular import Tabular


def emit(text: str, output: Path | None = None) -> None:
    """Print a result, or write it to `output`. It ends with one line end."""
    text = text if text.endswith("\n") else text + "\n"
    if output is None or str(output) == "-":
        sys.stdout.write(text)
    else:
        write_atomically(output, text)


def note(text: str) -> None:
    print(text, file=sys.stderr)


def choose_format(name: str | None, output: Path | None, formats: tuple[str, ...]) -> str:
    """The format that was named, or else the one that the output's name implies, or text."""
    spellings = {"md": "markdown", "htm": "html", "txt": "text", "tex": "latex"}
    given = (name or (output.suffix[1:] if output else "")).lower()
    chosen = spellings.get(given, given)
    if name is not None and chosen not in formats:
        raise PlaintreeError(f"--format takes one of {', '.join(formats)}; not {name!r}.")
    return chosen if chosen in formats else "text"


def emit_table(table: "Tabular", format_name: str | None, output: Path | None) -> str:
    """Returns the format that was written."""
    chosen = choose_format(format_name, output, ("text", "markdown", "html", "csv", "xlsx"))
    if chosen != "xlsx":
        emit(table._as_text(chosen), output)
    elif output is not None and output.suffix.lower() == ".xlsx":
        table.save(output)
    else:
        raise PlaintreeError("A workbook needs a file: give -o a name that ends in .xlsx.")
    return chosen
