"""Keep the encoded rows on Dask's workers. Only counts, and the encoder, reach the client.

Every task is a pure function of the user's graph, so Dask can redo whatever a lost worker held.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import accumulate
from typing import Any

from plaintree.batch.counting import (
    CountRequest,
    NodeCounts,
    count_chunks,
    joined_chunks,
    rows_reaching,
)
from plaintree.batch.encoder import CHANGED, BatchEncoder
from plaintree.batch.store import Answer, Report
from plaintree.batch.summary import Plan, TableSummary, survey_batch
from plaintree.data.frames import Frame, open_frame
from plaintree.data.roles import Roles
from plaintree.errors import PlaintreeError
from plaintree.kernels.batch_counts import Chunk
from plaintree.read.parquet import ParquetTable, read_row_groups
from plaintree.threads import ThreadPool

try:
    import dask
    import distributed
except ImportError:
    raise PlaintreeError("Training on a cluster needs Dask: install plaintree[dask].") from None

_FAN_IN = 4
_CHUNKS_A_TASK = 8  # They are in a worker's memory together.
_SECONDS_TO_CONNECT = 10


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at `address`, or else the user's own; None if there is none."""
    if address is None:
        try:
            client = distributed.get_client()
        except ValueError:
            client = None
        yield client
        return
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise PlaintreeError(f"scheduler: cannot reach Dask at {address} ({error}).") from None
    with client:
        yield client


class ClusterStore:
    """A `Store` for a Dask frame, or for Parquet files that every worker can read."""

    notes: Sequence[str] = ()

    def __init__(self, data: Any, client: Any) -> None:
        self._data, self._client = data, client
        self._chunks: list[Any] = []
        is_files = isinstance(data, ParquetTable)
        self.header: Sequence[str] = data.header if is_files else list(map(str, data.columns))

    def close(self) -> None:
        """Free the workers' memory now, even if a traceback keeps this store alive."""
        self._chunks.clear()

    def measure(self, roles: Roles, report: Report) -> int:
        if isinstance(self._data, ParquetTable):
            parts = list(self._data.parts())
            tables = [
                _task(read_row_groups, *map(_value, (*part[:2], roles.needed))) for part in parts
            ]
            sizes = [size for _, _, size in parts]
        else:
            needed = [name for name in self._data.columns if str(name) in roles.needed]
            tables = self._data[needed].to_delayed()
            sizes = self._compute(_task(list, [_task(len, table) for table in tables]))
        starts = [0, *accumulate(sizes)]
        self._parts = [part for part in zip(tables, starts, sizes, strict=False) if part[2]]
        return starts[-1]

    def survey(
        self, plan: Plan, conclude: Callable[[TableSummary], BatchEncoder], report: Report
    ) -> BatchEncoder:
        shared = _value(plan)
        surveys = [_task(_survey, *part, shared) for part in self._parts]
        encoder: BatchEncoder = self._compute(_task(conclude, _reduced(surveys)))
        report(plan.n_rows)
        return encoder

    def encode(self, encoder: BatchEncoder, report: Report) -> None:
        shared = _value(encoder)
        chunks = [_task(_encode, *part, shared) for part in self._parts]
        if self._client is None:
            self._chunks = list(dask.persist(*chunks))
            report(encoder.plan.n_rows)
            return
        self._chunks = self._client.compute(chunks)
        for chunk in distributed.as_completed(self._chunks, self._client.loop):
            if chunk.status == "error":
                chunk.result()
            report(encoder.plan.n_rows / len(chunks))

    def count(self, request: CountRequest, report: Report) -> NodeCounts:
        shared, sums = _value(request), []
        for chunks, n_threads in self._by_worker():
            n_tasks = max(min(n_threads, len(chunks)), -(-len(chunks) // _CHUNKS_A_TASK))
            parts = [_task(_count, shared, *chunks[first::n_tasks]) for first in range(n_tasks)]
            sums.append(_reduced(parts))
        counted: NodeCounts = self._compute(_reduced(sums))
        report(request.n_rows)
        return deepcopy(counted) if not counted.cells.flags.writeable else counted

    def consult(self, request: CountRequest, judge: Callable[[Chunk], Answer]) -> Answer:
        shared = _value(request)
        rows = _task(joined_chunks, [_task(rows_reaching, chunk, shared) for chunk in self._chunks])
        answer: Answer = self._compute(_task(operator.call, _value(judge), rows))
        return answer

    def _by_worker(self) -> list[tuple[list[Any], int]]:
        """Each worker's chunks and threads, so that it adds up its own counts before any are sent.

        A chunk that is being made again is nowhere yet, and is counted wherever it turns up.
        """
        if self._client is None:
            return [(self._chunks, len(self._chunks))]
        holders, threads = self._client.who_has(self._chunks), self._client.nthreads()
        groups: dict[Any, list[Any]] = {}
        for index, chunk in enumerate(self._chunks):
            groups.setdefault(min(holders.get(chunk.key) or [index]), []).append(chunk)
        return [(chunks, threads.get(worker, 1)) for worker, chunks in groups.items()]

    def _compute(self, task: Any) -> Any:
        return task.compute() if self._client is None else self._client.compute(task).result()


def _task(function: Callable[..., Any], *arguments: Any) -> Any:
    return dask.delayed(function, pure=False)(*arguments)


def _value(value: Any) -> Any:
    """One copy for all the tasks that take it, which Dask does not look inside."""
    return dask.delayed(value, traverse=False, pure=False)


def _reduced(parts: list[Any]) -> Any:
    """Merge neighbours a few at a time, keeping their order."""
    while len(parts) > 1:
        runs = [parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN)]
        parts = [_task(_merged, *run) if len(run) > 1 else run[0] for run in runs]
    return parts[0]


def _merged(first: Any, *others: Any) -> Any:
    """Inputs are never changed: a task may run twice."""
    total = deepcopy(first)
    for other in others:
        total.absorb(deepcopy(other) if isinstance(other, TableSummary) else other)
    return total


def _frame(table: Any, size: int) -> Frame:
    frame = open_frame(table)
    if frame.n_rows != size:
        raise PlaintreeError(f"{CHANGED} Persist the Dask frame first.")
    return frame


def _survey(table: Any, start: int, size: int, plan: Plan) -> TableSummary:
    return survey_batch(_frame(table, size), start, plan)


def _encode(table: Any, start: int, size: int, encoder: BatchEncoder) -> Chunk:
    return encoder.encode(_frame(table, size), start)


def _count(request: CountRequest, *chunks: Chunk) -> NodeCounts:
    counted = NodeCounts.empty(request)
    with ThreadPool(1) as pool:
        for chunk in chunks:
            count_chunks([chunk], request, counted, pool)
    return counted
