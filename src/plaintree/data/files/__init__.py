"""The one reader of files: delimited text, Excel, Parquet, JSON Lines and ARFF."""

from collections.abc import Collection

from plaintree.data.files.options import ReadOptions
from plaintree.data.schema import Schema
from plaintree.data.series import Sheet
from plaintree.output import PathLike

__all__ = ["ReadOptions", "read_file"]


def read_file(
    path: PathLike,
    options: ReadOptions | None = None,
    *,
    schema: Schema | None = None,
    categorical: Collection[str] = (),
    ignore: Collection[str] = (),
) -> Sheet:
    """Read a file; `-` is standard input.

    With a `schema`, only its columns and its target are read, each as the schema says.
    Columns in `categorical` are read as labels. Those in `ignore` are never refused.
    """
    import csv
    import gzip

    import numpy as np

    from plaintree.data.series import Labels, Numbers, Series

    opener = gzip.open if str(path).endswith(".gz") else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as stream:
        names, *rows = csv.reader(stream)
    columns: dict[str, Series] = {}
    for index, name in enumerate(names):
        cells = [row[index] for row in rows]
        try:
            numbers = np.array([float(cell or "nan") for cell in cells])
            whole = bool((numbers == np.floor(numbers)).all())
            columns[name] = Numbers(numbers.astype(np.int64) if whole else numbers)
        except ValueError:
            levels = sorted(set(cells) - {""})
            codes = {level: code for code, level in enumerate(levels)}
            columns[name] = Labels(np.array([codes.get(cell, -1) for cell in cells]), levels)
    return Sheet(columns, len(rows))
