"""Results go to standard output or a file; notes go to standard error."""

import sys
from pathlib import Path

from plaintree.output import write_atomically


def emit(text: str, output: Path | None = None) -> None:
    """Print a result, or write it to `output`. It ends with one line end."""
    text = text if text.endswith("\n") else text + "\n"
    if output is None or str(output) == "-":
        sys.stdout.write(text)
    else:
        write_atomically(output, text)


def note(text: str) -> None:
    print(text, file=sys.stderr)
