"""Parquet, whose values have types of their own and are taken as given."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

from plaintree.data.frames import Frame, open_frame
from plaintree.data.roles import Roles
from plaintree.data.schema import Notation
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_ROWS_IN_MEMORY
from plaintree.read.source import Source

BATCH_CELLS = 2_000_000
_PART_CELLS = 20_000_000
_PANDAS_TEXT = ("str", "string")
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


class ParquetTable:
    """A `TableReader`. The files' footers give the header and the count of rows."""

    notes: Sequence[str] = ()
    notation = Notation()

    def __init__(self, sources: Sequence[Source]) -> None:
        self._group_sizes: list[tuple[Source, list[int]]] = []
        self.header: Sequence[str] = ()
        for source in sources:
            with open_parquet(source) as file:
                names, footer = _whole_rows(source, _no_rows(file)).column_names, file.metadata
                sizes = [footer.row_group(each).num_rows for each in range(footer.num_row_groups)]
            self.header = self.header or names
            source.check_columns(names, sources[0], self.header)
            self._group_sizes.append((source, sizes))

    def measure(self, roles: Roles, report: Callable[[float], None]) -> int:
        self._needed = list(roles.needed)
        return sum(sum(sizes) for _, sizes in self._group_sizes)

    def frames(self) -> Iterator[Frame]:
        for source, _ in self._group_sizes:
            with open_parquet(source) as file:
                for batch in _batches(file, BATCH_CELLS, _stored(file, self._needed)):
                    yield open_frame(_with_partition(source, batch, file.schema_arrow.names))

    def parts(self) -> Iterator[tuple[Source, list[int], int]]:
        """Runs of row groups that are each worth a task on a cluster, with their counts of rows."""
        for source, sizes in self._group_sizes:
            runs: dict[int, list[int]] = {}
            for group, before in enumerate([0, *accumulate(sizes)][:-1]):
                runs.setdefault(before * len(self.header) // _PART_CELLS, []).append(group)
            for groups in runs.values():
                yield source, groups, sum(sizes[group] for group in groups)


def read_parquet(source: Source) -> Frame:
    with open_parquet(source) as file:
        if file.metadata.num_rows > MAX_ROWS_IN_MEMORY:
            raise source.refusal(
                f"It has {file.metadata.num_rows:,} rows; the limit in memory is "
                f"{MAX_ROWS_IN_MEMORY:,}."
            )
        return open_frame(_whole_rows(source, _validated(file.read())))


def read_row_groups(source: Source, groups: list[int], columns: Sequence[str]) -> Any:
    with open_parquet(source) as file:
        table = _validated(file.read_row_groups(groups, _stored(file, columns)))
        return _with_partition(source, table, file.schema_arrow.names)


def parquet_batches(source: Source) -> Iterator[Any]:
    """At least one Arrow batch. They are small, since their cells will be written out as text."""
    with open_parquet(source) as file:
        if not file.metadata.num_rows:
            yield _whole_rows(source, _no_rows(file))
        yield from (_whole_rows(source, batch) for batch in _batches(file, BATCH_CELLS // 2))


def text_columns(source: Source) -> list[str]:
    """Those that pandas wrote from text, which includes any that it moved to folders' names."""
    with open_parquet(source) as file:
        return [
            column.get("field_name", "")
            for column in _from_pandas(file.schema_arrow, "columns")
            if column.get("pandas_type") == "unicode" or column.get("numpy_type") in _PANDAS_TEXT
        ]


def _no_rows(file: Any) -> Any:
    return file.schema_arrow.empty_table()


def _stored(file: Any, columns: Sequence[str]) -> list[str]:
    names = set(file.schema_arrow.names)
    return [name for name in columns if name in names]


def _with_partition(source: Source, table: Any, stored: Sequence[str]) -> Any:
    """A partition column that is also `stored` in the file, as polars leaves it, is the file's."""
    import pyarrow as pa

    for name, value in source.partition.items():
        if name not in stored:
            table = table.append_column(name, pa.repeat(value, table.num_rows))
    return table


def _batches(file: Any, n_cells: int, columns: list[str] | None = None) -> Iterator[Any]:
    n_rows = max(n_cells // max(len(columns or file.schema_arrow), 1), 100)
    return map(_validated, file.iter_batches(n_rows, columns=columns))


def _validated(table: Any) -> Any:
    """A damaged file can hold text that is not UTF-8, or codes that point nowhere."""
    table.validate(full=True)
    return table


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


def _whole_rows(source: Source, table: Any) -> Any:
    """The columns in order, with the default target last.

    pandas stores its index last, so that moves to the front; one without a name only numbers the
    rows. Partition columns go back where pandas had them, or else to the front.
    """
    index, n_stored = _from_pandas(table.schema, "index_columns"), table.num_columns
    original = [column.get("field_name") for column in _from_pandas(table.schema, "columns")]
    table = _with_partition(source, table, table.column_names)
    names = table.column_names
    kept = [position for position, name in enumerate(names) if not _UNNAMED_INDEX.fullmatch(name)]
    if len(names) > n_stored and set(names) <= set(original):
        kept.sort(key=lambda position: original.index(names[position]))
    else:
        kept.sort(key=lambda position: position < n_stored)
    return table.select(sorted(kept, key=lambda position: names[position] not in index))


def _from_pandas(schema: Any, key: str) -> list[Any]:
    """What pandas recorded of the frame that it wrote, if it wrote this file."""
    described = schema.pandas_metadata
    found = described.get(key) if isinstance(described, dict) else None
    if not isinstance(found, list):
        return []
    return [each for each in found if isinstance(each, dict) == (key == "columns")]
