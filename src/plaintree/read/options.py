"""The options that settle how a file is read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from plaintree.options.keywords import check_values
from plaintree.options.table import ColumnNames
from plaintree.options.table import FileFormat as FileFormat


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
    missing: Sequence[str] = ()  # More spellings of a blank.
    totals: bool | None = None  # Whether the last row is a totals row, to be left out.
    file_format: FileFormat | None = None
    numeric: ColumnNames | None = None  # Columns whose digits are amounts, and never codes.

    def __post_init__(self) -> None:
        for name, value in ({"missing": ()} | check_values(vars(self))).items():
            object.__setattr__(self, name, value)

    def with_missing(self, markers: Sequence[str]) -> "ReadOptions":
        return replace(self, missing=tuple(dict.fromkeys((*markers, *self.missing))))
