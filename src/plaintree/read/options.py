"""The options that settle how a file is read."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

from plaintree.errors import PlaintreeError, suggestion

FileFormat: TypeAlias = Literal["csv", "excel", "parquet", "jsonl", "arff"]

_DELIMITER_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "bar": "|",
    "pipe": "|",
    "space": " ",
}
_DECIMAL_NAMES = {"point": ".", "comma": ","}
_FORMAT_NAMES = {"tsv": "csv", "xlsx": "excel", "xls": "excel", "ods": "excel", "ndjson": "jsonl"}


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

    def __post_init__(self) -> None:
        self._spell_out("delimiter", _DELIMITER_NAMES)
        self._spell_out("decimal", _DECIMAL_NAMES)
        self._spell_out("file_format", _FORMAT_NAMES)
        missing = [self.missing] if isinstance(self.missing, str | int | float) else self.missing
        object.__setattr__(self, "missing", tuple(str(each).strip() for each in missing or ()))
        self._validate()

    def with_missing(self, markers: Sequence[str]) -> "ReadOptions":
        return replace(self, missing=tuple(dict.fromkeys((*markers, *self.missing))))

    def _spell_out(self, option: str, names: dict[str, str]) -> None:
        given = getattr(self, option)
        if given is not None:
            object.__setattr__(self, option, names.get(str(given).lower(), str(given)))

    def _validate(self) -> None:
        delimiter = self.delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n\0'):
            raise PlaintreeError(
                f"delimiter must be one character, such as ';', or 'tab', not {delimiter!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise PlaintreeError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.file_format not in (None, *get_args(FileFormat)):
            raise PlaintreeError(
                f"file_format must be one of {', '.join(get_args(FileFormat))}, not "
                f"{self.file_format!r}.{suggestion(self.file_format, get_args(FileFormat))}"
            )
        skipped = self.skip_rows
        if skipped is not None and (type(skipped) is not int or skipped < 0):
            raise PlaintreeError(f"skip_rows must be a whole number from 0, not {skipped!r}.")
        for switch in ("header", "day_first", "totals"):
            if not isinstance(value := getattr(self, switch), bool | None):
                raise PlaintreeError(f"{switch} must be True or False, not {value!r}.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except (LookupError, TypeError, ValueError):
            raise PlaintreeError(
                f"encoding {self.encoding!r} is not known. Common ones are utf-8, cp1252, utf-16, "
                "gb18030 and shift_jis."
            ) from None
