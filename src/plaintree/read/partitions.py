"""A data set's folder: its files, and the columns that names such as `region=north` hold."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from plaintree.data.notation.numbers import is_code
from plaintree.errors import PlaintreeError

_TRANSACTION_LOGS = ("_delta_log", ".hoodie")
_NO_VALUE = ("nan", "NaN", "NaT", "<NA>")  # As pandas and Dask name a blank among numbers or dates.
# The first form that every value of a column has gives its Arrow type.
_TYPES = {
    r"-?\d+": "int64",
    r"-?\d+(\.\d+)?([eE][-+]?\d+)?": "float64",
    r"(?i:true|false)": "bool",
    r"\d{4}-\d\d-\d\d": "date32",
    r"\d{4}-\d\d-\d\d[T ][\d:.]+": "timestamp[ns]",
}


def files_in_folder(name: str, folder: Path) -> list[str]:
    """At any depth. pyarrow passes over names that begin with `_` or `.`, such as `_SUCCESS`."""
    import pyarrow as pa
    import pyarrow.dataset as ds

    refuse_logged_table(name, folder)
    try:
        # With a schema given, no file is opened yet, so a faulty one is refused later by name.
        files = ds.dataset(folder.resolve(), pa.schema([]), format="parquet").files
    except (OSError, pa.ArrowException) as error:
        raise PlaintreeError(f"Cannot read the folder {name}: {error}") from None
    return [str(folder / Path(each).relative_to(folder.resolve())) for each in files]


def refuse_logged_table(name: str, folder: Path) -> None:
    if any(os.path.isdir(folder / log) for log in _TRANSACTION_LOGS):  # noqa: PTH112
        raise PlaintreeError(
            f"{name} is a Delta Lake or Hudi table, whose files also hold rows that were changed "
            "or deleted. Read it with its own library, and pass the frame."
        )


def partition_texts(folders: Sequence[Sequence[str]]) -> dict[str, list[str | None]]:
    """Each partition column's value for each file, given the folders that lead to each."""
    keys = [[unquote(part.split("=")[0]) for part in each if "=" in part[1:]] for each in folders]
    if not (names := list(dict.fromkeys(key for each in keys for key in each))):
        return {}
    import pyarrow as pa
    import pyarrow.dataset as ds

    # Read as text, since pyarrow's own choice of type makes 7 of 007.
    hive = ds.HivePartitioning(pa.schema([(name, pa.string()) for name in names]))
    try:
        found = [ds.get_partition_keys(hive.parse("/".join(each) + "/")) for each in folders]
    except pa.ArrowException as error:
        raise PlaintreeError(f"A partition's folder has a faulty name: {error}") from None
    return {name: [values.get(name) or None for values in found] for name in names}


def typed_partitions(
    texts: dict[str, list[str | None]], as_text: Collection[str]
) -> dict[str, Any]:
    """The same as Arrow arrays. All of a column's values decide its type."""
    import pyarrow as pa

    return {
        name: pa.array(values, pa.string()) if name in as_text else _typed(values)
        for name, values in texts.items()
    }


def _typed(texts: list[str | None]) -> Any:
    import pyarrow as pa

    values = [None if text in _NO_VALUE else text for text in texts]
    known = set(filter(None, values))
    if known and not any(map(is_code, known)):
        for form, type_name in _TYPES.items():
            if all(re.fullmatch(form, text, re.ASCII) for text in known):
                try:
                    return pa.array(values, pa.string()).cast(type_name)
                except pa.ArrowInvalid:
                    break
    return pa.array(texts, pa.string())
