"""Read one or more Parquet or CSV files as one table, a batch at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from itertools import accumulate
from typing import Any

from plaintree.batch.local import Reader
from plaintree.batch.store import Report, check_same_columns
from plaintree.batch.text import TextReader
from plaintree.data.frames import Frame, open_frame
from plaintree.data.load import refuse_unknown
from plaintree.data.roles import Roles
from plaintree.read import ReadOptions
from plaintree.read.reader import refuse_idle_options
from plaintree.read.source import Source, open_source
from plaintree.read.typed import columns_in_order, open_parquet

BATCH_CELLS = 2_000_000
_PART_CELLS = 20_000_000


@contextmanager
def open_sources(names: Sequence[str], read_options: Mapping[str, Any]) -> Iterator[list[Source]]:
    refuse_unknown(read_options, [field.name for field in fields(ReadOptions)])
    options = ReadOptions(**read_options)
    with ExitStack() as stack:
        yield [stack.enter_context(open_source(name, options)) for name in names]


def reader_of(sources: Sequence[Source], threads: int | None) -> Reader:
    first = sources[0].file_format()
    for source in sources:
        file_format = source.file_format()
        if file_format not in ("csv", "parquet"):
            raise source.refusal(
                f"Only Parquet and CSV can be read in batches or from several files, not "
                f"{file_format}."
            )
        if file_format != first:
            raise source.refusal(f"This is {file_format}, but {sources[0].name} is {first}.")
    refuse_idle_options(sources[0], first)
    return ParquetReader(sources) if first == "parquet" else TextReader(sources, threads)


class ParquetReader:
    """A `Reader`. The files' footers give the header and the count of rows."""

    notes: Sequence[str] = ()

    def __init__(self, sources: Sequence[Source]) -> None:
        self._groups: list[tuple[Source, list[int]]] = []
        self.header: Sequence[str] = ()
        for source in sources:
            with open_parquet(source) as file:
                schema, footer = file.schema_arrow, file.metadata
                names = [schema.names[position] for position in columns_in_order(schema)]
                sizes = [footer.row_group(each).num_rows for each in range(footer.num_row_groups)]
            self.header = self.header or names
            check_same_columns(source, names, sources[0], self.header)
            self._groups.append((source, sizes))

    def measure(self, roles: Roles, report: Report) -> int:
        self._needed = list(roles.needed)
        return sum(sum(sizes) for _, sizes in self._groups)

    def frames(self) -> Iterator[Frame]:
        for source, _ in self._groups:
            with open_parquet(source) as file:
                size = max(BATCH_CELLS // len(self._needed), 100)
                for batch in file.iter_batches(size, columns=self._needed):
                    batch.validate(full=True)
                    yield open_frame(batch)

    def parts(self) -> Iterator[tuple[Source, list[int], int]]:
        """Runs of row groups that are each worth a task on a cluster, with their counts of rows."""
        for source, sizes in self._groups:
            runs: dict[int, list[int]] = {}
            for group, before in enumerate([0, *accumulate(sizes)][:-1]):
                runs.setdefault(before * len(self.header) // _PART_CELLS, []).append(group)
            for groups in runs.values():
                yield source, groups, sum(sizes[group] for group in groups)


def read_row_groups(source: Source, groups: list[int], columns: Sequence[str]) -> Any:
    with open_parquet(source) as file:
        table = file.read_row_groups(groups, list(columns))
        table.validate(full=True)
        return table
