"""A named file or standard input, as bytes that can be read more than once."""

import codecs
import gzip
import io
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, cast

from plaintree.data.frames import listed
from plaintree.errors import PlaintreeError, suggestion
from plaintree.output import PathLike
from plaintree.read.examples import PREFIX, example
from plaintree.read.options import FileFormat, ReadOptions

_FORMAT_BY_SUFFIX: dict[str, FileFormat] = {
    ".csv": "csv",
    ".tsv": "csv",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".xlsb": "excel",
    ".ods": "excel",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".arff": "arff",
}
_BINARY_SIGNATURES: dict[bytes, FileFormat] = {
    b"PAR1\x15": "parquet",
    b"PK\x03\x04": "excel",
    b"\xd0\xcf\x11\xe0": "excel",
}
_GZIP_SIGNATURE = b"\x1f\x8b"
_ARFF_OPENING = re.compile(rb"(?:\s++|%[^\r\n]*+)*+@relation", re.IGNORECASE)
_JSON_OPENING = re.compile(rb'\s*(?:\[\s*)?\{\s*"')
_OPENING_BYTES = 65_536


@dataclass(frozen=True)
class Source:
    """`name` is for messages; `path` is where the bytes are."""

    name: str
    path: Path
    options: ReadOptions
    unit: str = "line"
    # The Arrow scalars that folders such as `region=north` give to each of the file's rows.
    partition: Mapping[str, Any] = field(default_factory=dict)

    def refusal(self, reason: str, line: int | None = None) -> PlaintreeError:
        place = self.name if line is None else f"{self.name}, {self.unit} {line}"
        return PlaintreeError(f"{place}: {reason}")

    def check_columns(self, names: Iterable[str], first: "Source", header: Iterable[str]) -> None:
        """Files that make up one table have the same columns as the first, in any order."""
        if odd := sorted(set(names) ^ set(header)):
            raise self.refusal(
                f"Its columns are not those of {first.name}: only one of them has {listed(odd)}."
            )

    def undecodable(self, line: int | None = None) -> PlaintreeError:
        return self.refusal(
            f"This is not {self.options.encoding or 'UTF-8'} text. Name the file's encoding with "
            "the option encoding, as in --encoding cp1252 or --encoding utf-16.",
            line,
        )

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, unpacked if they are gzipped."""
        try:
            with self.path.open("rb") as stream:
                packed = stream.peek(2).startswith(_GZIP_SIGNATURE)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise self.refusal("The gzip file is damaged or cut short.") from None
        except OSError as error:
            raise _unreadable(self.name, error) from None

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """The text, with its line ends as they are and without a byte-order mark."""
        encoding = "utf-8-sig" if self._is_utf8 else self.options.encoding
        with self.open() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding, newline="")
            except UnicodeError:
                raise self.undecodable() from None

    def utf8_chunks(self, size: int) -> Iterator[bytes]:
        """The text as UTF-8 in pieces of about `size`. A UTF-8 file's bytes pass unchecked."""
        if self._is_utf8:
            with self.open() as stream:
                yield stream.read(max(size, 3)).removeprefix(codecs.BOM_UTF8)
                yield from iter(lambda: stream.read(size), b"")
        else:
            with self.open_text() as text:
                yield text.read(size).removeprefix("\ufeff").encode()
                yield from iter(lambda: text.read(size).encode(), b"")

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def file_format(self) -> FileFormat:
        """By the option, a binary format's signature, the name, or else how the text opens."""
        with self.open() as stream:
            opening = stream.read(_OPENING_BYTES).removeprefix(codecs.BOM_UTF8)
        if not opening:
            raise self.refusal("The file is empty.")
        if self.options.file_format:
            return self.options.file_format
        for signature, file_format in _BINARY_SIGNATURES.items():
            if opening.startswith(signature):
                return file_format
        if self.suffix in _FORMAT_BY_SUFFIX:
            return _FORMAT_BY_SUFFIX[self.suffix]
        if _ARFF_OPENING.match(opening):
            return "arff"
        return "jsonl" if _JSON_OPENING.match(opening) else "csv"

    @property
    def _is_utf8(self) -> bool:
        return codecs.lookup(self.options.encoding or "utf-8").name in ("utf-8", "utf-8-sig")


@contextmanager
def open_source(path: PathLike, options: ReadOptions) -> Iterator[Source]:
    """Standard input (`-`) and pipes can be read only once, so they are copied to a file."""
    name = os.fspath(path)
    piped = name == "-"
    named = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises on `~$book.xlsx`)
    if name.startswith(PREFIX) and not os.path.lexists(name):
        named = example(name.removeprefix(PREFIX))
    with ExitStack() as stack:
        try:
            if piped and (sys.stdin is None or sys.stdin.isatty()):
                raise PlaintreeError("Nothing is piped to standard input.")
            if piped or not _existing(name, named).is_file():
                stream = sys.stdin.buffer if piped else stack.enter_context(named.open("rb"))
                named = stack.enter_context(_copy_of(stream))
        except OSError as error:
            raise _unreadable(name, error) from None
        yield Source("standard input" if piped else name, named, options)


def _existing(name: str, path: Path) -> Path:
    if path.is_dir():
        raise PlaintreeError(f"{name or '.'} is a folder, not a file.")
    if path.exists():
        return path
    if "://" in name:
        raise PlaintreeError(f"{name} is an address. Download the file, and name the copy.")
    neighbours = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
    raise PlaintreeError(f"There is no file {name}.{suggestion(path.name, neighbours)}")


@contextmanager
def _copy_of(stream: IO[bytes]) -> Iterator[Path]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="plaintree-") as folder:
        copy = Path(folder) / "input"
        with copy.open("wb") as written:
            shutil.copyfileobj(stream, written)
        yield copy


def _unreadable(name: str, error: OSError) -> PlaintreeError:
    return PlaintreeError(f"Cannot read {name}: {error.strerror or error}.")
