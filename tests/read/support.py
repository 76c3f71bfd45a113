"""Write a file, and read it back as plain Python values."""

from contextlib import contextmanager
from datetime import date, datetime, timedelta
from unittest import mock

import numpy as np

from plaintree.data.series import Labels
from plaintree.read import ReadOptions, delimited, dialect, read_file


def write(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def values(series):
    if isinstance(series, Labels):
        return [None if code < 0 else series.levels[code] for code in series.codes]
    blank = np.zeros(len(series.values), bool) if series.blank is None else series.blank
    decode = {
        "number": lambda value: value,
        "date": lambda value: date(1970, 1, 1) + timedelta(value),
        "datetime": lambda value: datetime(1970, 1, 1) + timedelta(microseconds=value),
    }[series.kind]
    return [
        None if is_blank or value != value else decode(value)
        for value, is_blank in zip(series.values.tolist(), blank, strict=True)
    ]


def columns_of(frame):
    return {name: values(frame.read(name)) for name in frame.positions}


def read(path, schema=None, categorical=(), ignore=(), **options):
    """The columns and the notes."""
    frame = read_file(
        path, ReadOptions(**options), schema=schema, categorical=categorical, ignore=ignore
    )
    return columns_of(frame), " ".join(frame.notes)


@contextmanager
def small_blocks(size=64):
    """Make a short file take the way of a large one: a sample, then blocks parsed by pyarrow."""
    with (
        mock.patch.multiple(delimited, BLOCK_BYTES=size, _BLOCK_BYTES_A_COLUMN=1),
        mock.patch.multiple(dialect, SAMPLE_BYTES=16),
    ):
        yield
