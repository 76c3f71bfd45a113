"""Write files so that a failed or interrupted write leaves the old file whole."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from plaintree.errors import PlaintreeError

PathLike: TypeAlias = str | os.PathLike[str]

_BINARY_FORMATS = {
    "a spreadsheet": ".xlsx .xlsm .xlsb .xls .ods .numbers",
    "a document": ".pdf .docx .doc .odt .pptx .ppt .odp",
    "a picture": ".png .jpg .jpeg .gif .webp .bmp .tif .tiff .svgz",
    "a binary data file": ".parquet .pq .feather .arrow .orc .avro .h5 .hdf5 .npy .npz .pkl "
    ".pickle .joblib .onnx .rds .rdata .sav .dta .sas7bdat .sqlite .duckdb",
    "a compressed file": ".zip .gz .bz2 .xz .zst .7z .tar .tgz",
}


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Replace the file with `content`. Text is written as UTF-8, with its line ends as given."""
    if isinstance(content, str):
        refuse_binary_name(path)
    with writing_atomically(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def writing_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """A binary stream whose content replaces the file only if the block ends without an error."""
    named = Path(path).expanduser()
    try:
        if named.exists() and not named.is_file():
            # A device or a pipe has no old content to protect, and must not be replaced.
            with named.open("wb") as stream:
                yield stream
        else:
            yield from _replacing(Path(os.path.realpath(named)))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PlaintreeError(f"Cannot write {path}: {error.strerror or error}.") from None


def refuse_binary_name(path: PathLike, what: str = "text") -> None:
    """Text in a file that is named for a binary format would open in no program."""
    suffix = Path(path).suffix.lower()
    for kind, suffixes in _BINARY_FORMATS.items():
        if suffix in suffixes.split():
            raise PlaintreeError(
                f"Cannot write {path}: the result is {what}, but {suffix} names {kind}."
            )


def refuse_overwriting(output: PathLike | None, inputs: Iterable[object]) -> None:
    """Refuse an output that is one of the inputs under any name. Inputs need not be paths."""
    if output is None or not (written := Path(output).expanduser()).is_file():
        return
    for each in inputs:
        with suppress(OSError):
            if isinstance(each, str | os.PathLike) and written.samefile(Path(each).expanduser()):
                raise PlaintreeError(f"{output} is also an input. Give the output another name.")


def _replacing(target: Path) -> Iterator[BinaryIO]:
    existed = target.exists()
    if existed and not os.access(target, os.W_OK):
        raise PermissionError("the file is read-only")
    draft = target.with_name(f".plaintree-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if existed:
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
