"""Parquet and JSON Lines, whose values have types of their own and are taken as given."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from itertools import chain
from typing import Any

from plaintree.data.frames import Frame, open_frame
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_ROWS_IN_MEMORY
from plaintree.read.source import Source

_BATCH_CELLS = 1_000_000
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?", re.ASCII)
_ONE_OBJECT = 'JSON Lines has one object on each line, such as {"age": 31, "town": "Leeds"}.'


def read_parquet(source: Source) -> Frame:
    with open_parquet(source) as file:
        if file.metadata.num_rows > MAX_ROWS_IN_MEMORY:
            raise source.refusal(
                f"It has {file.metadata.num_rows:,} rows; the limit in memory is "
                f"{MAX_ROWS_IN_MEMORY:,}."
            )
        table = file.read()
        table.validate(full=True)
        return open_frame(table.select(columns_in_order(file.schema_arrow)))


def parquet_batches(source: Source) -> Iterator[Any]:
    """Arrow tables of bounded size; at least one."""
    import pyarrow as pa

    with open_parquet(source) as file:
        schema = file.schema_arrow
        columns = columns_in_order(schema)
        if not file.metadata.num_rows:
            yield schema.empty_table().select(columns)
        for batch in file.iter_batches(max(_BATCH_CELLS // max(len(schema), 1), 100)):
            batch.validate(full=True)
            yield pa.Table.from_batches([batch]).select(columns)


@contextmanager
def open_parquet(source: Source) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with source.open() as stream:
        try:
            yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except PlaintreeError:
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            reason = str(error).partition("\n")[0].rstrip(". ")
            raise source.refusal(f"This is not Parquet, or it is damaged ({reason}).") from None


def columns_in_order(schema: Any) -> list[int]:
    """pandas stores its index last, where the target is expected, so it moves to the front.

    An index without a name only numbers the rows.
    """
    described = schema.pandas_metadata
    index = described.get("index_columns", []) if isinstance(described, dict) else []
    names = schema.names
    kept = [position for position, name in enumerate(names) if not _UNNAMED_INDEX.fullmatch(name)]
    return sorted(kept, key=lambda position: names[position] not in index)


def read_json_lines(source: Source, *, find_dates: bool) -> Frame:
    columns = json_columns(source)
    if find_dates:
        columns = {name: _as_dates(values) for name, values in columns.items()}
    return open_frame(columns)


def json_columns(source: Source) -> dict[str, list[Any]]:
    """A key that only some lines have is blank in the others."""
    rows = []
    with source.open_text() as text:
        for number, line in enumerate(text, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
                if "\\ud" in line or "\\uD" in line:
                    json.dumps(row, ensure_ascii=False).encode()  # Refuses half a character.
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", "it cannot be decoded")
                raise source.refusal(f"Not JSON: {reason}. {_ONE_OBJECT}", number) from None
            if not isinstance(row, dict):
                raise source.refusal(f"This is not an object. {_ONE_OBJECT}", number)
            rows.append(row)
    names = dict.fromkeys(chain.from_iterable(rows))
    if not names:
        raise source.refusal("It has no rows.")
    return {name: [row.get(name) for row in rows] for name in names}


def _as_dates(values: list[Any]) -> list[Any]:
    """JSON has no type for dates, so a column of nothing but ISO dates is taken as dates."""
    known = (value for value in values if value is not None)
    if not all(isinstance(value, str) and _ISO_MOMENT.fullmatch(value) for value in known):
        return values
    try:
        return [
            value and (datetime if len(value) > 10 else date).fromisoformat(value)
            for value in values
        ]
    except ValueError:
        return values
