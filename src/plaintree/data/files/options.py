"""The options that settle how a file is read."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a file. None leaves the matter to the file's own evidence."""

    encoding: str | None = None  # Text is UTF-8 unless this says otherwise.
    delimiter: str | None = None
    sheet: str | int | None = None  # A name, or a position from 1.
    header: bool | None = None  # False: the columns are named x1, x2, ...
    skip_rows: int | None = None  # Lines above the header.
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] | list[str] = ()  # More spellings of a blank.
    totals: bool | None = None  # Whether the last row is a totals row, to be left out.
    file_format: Literal["csv", "excel", "parquet", "jsonl", "arff"] | None = None
