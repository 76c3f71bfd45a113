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
                schema, footer = file.schema_arrow, file.metadata
                names = [schema.names[position] for position in _columns_in_order(schema)]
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
                yield from map(open_frame, _batches(file, BATCH_CELLS, self._needed))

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
        return open_frame(_validated(file.read()).select(_columns_in_order(file.schema_arrow)))


def read_row_groups(source: Source, groups: list[int], columns: Sequence[str]) -> Any:
    with open_parquet(source) as file:
        return _validated(file.read_row_groups(groups, list(columns)))


def parquet_batches(source: Source) -> Iterator[Any]:
    """At least one Arrow batch. They are small, since their cells will be written out as text."""
    with open_parquet(source) as file:
        columns = _columns_in_order(file.schema_arrow)
        if not file.metadata.num_rows:
            yield file.schema_arrow.empty_table().select(columns)
        yield from (batch.select(columns) for batch in _batches(file, BATCH_CELLS // 2))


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


def _columns_in_order(schema: Any) -> list[int]:
    """pandas stores its index last, where the target is expected, so it moves to the front.

    An index without a name only numbers the rows.
    """
    described = schema.pandas_metadata
    index = described.get("index_columns", []) if isinstance(described, dict) else []
    names = schema.names
    kept = [position for position, name in enumerate(names) if not _UNNAMED_INDEX.fullmatch(name)]
    return sorted(kept, key=lambda position: names[position] not in index)
