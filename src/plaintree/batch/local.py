"""Keep the encoded rows in a scratch file on this machine."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any, TypeVar

import numpy as np

from plaintree.arrays import Array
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
from plaintree.data.frames import Frame
from plaintree.data.roles import Roles
from plaintree.errors import PlaintreeError
from plaintree.kernels.batch_counts import Chunk
from plaintree.read import TableReader
from plaintree.threads import ThreadPool

Item = TypeVar("Item")

CHUNK_BYTES = 1 << 24
_ENTRY_BYTES = 32  # What counting a row takes, besides the row.
_MOST_AT_ONCE = 8  # Batches or chunks in memory, whatever the count of threads.


@contextmanager
def local_store(reader: TableReader, threads: int | None) -> Iterator["LocalStore"]:
    """The scratch file has no name, so the system frees it however the process ends."""
    with _scratch_errors():
        scratch = tempfile.TemporaryFile(prefix="plaintree-", buffering=0)  # noqa: SIM115
    with scratch, ThreadPool(threads) as pool:
        yield LocalStore(reader, scratch, pool)


class LocalStore:
    """A `Store`. The file holds each of a chunk's arrays for the whole table, one after another.

    It is read, not mapped, so that it never counts as the process's memory.
    """

    def __init__(self, reader: TableReader, scratch: IO[bytes], pool: ThreadPool) -> None:
        self._reader, self._scratch, self._pool = reader, scratch, pool
        self._at_once = min(pool.size, _MOST_AT_ONCE)

    @property
    def header(self) -> Sequence[str]:
        return self._reader.header

    @property
    def notes(self) -> Sequence[str]:
        return self._reader.notes

    def measure(self, roles: Roles, report: Report) -> int:
        self._n_rows = self._reader.measure(roles, report)
        return self._n_rows

    def survey(
        self, plan: Plan, conclude: Callable[[TableSummary], BatchEncoder], report: Report
    ) -> BatchEncoder:
        survey = TableSummary()
        for batches in _rounds(self._batches(report), self._at_once):
            jobs = [(frame, start, plan, survey.overflowed()) for frame, start in batches]
            for each in self._pool.map(lambda job: survey_batch(*job), jobs):
                survey.absorb(each)
        return conclude(survey)

    def encode(self, encoder: BatchEncoder, report: Report) -> None:
        self._encoder = encoder
        self._row_bytes = [array.nbytes for array in encoder.new_chunk(1)]
        for batches in _rounds(self._batches(report), self._at_once):
            chunks = self._pool.map(lambda batch: encoder.encode(*batch), batches)
            for chunk, (_, start) in zip(chunks, batches, strict=True):
                self._transfer(self._scratch.write, chunk, start)

    def count(self, request: CountRequest, report: Report) -> NodeCounts:
        counted = NodeCounts.empty(request)
        for chunks in self._chunks():
            count_chunks(chunks, request, counted, self._pool)
            report(sum(len(chunk.roles) for chunk in chunks))
        return counted

    def consult(self, request: CountRequest, judge: Callable[[Chunk], Answer]) -> Answer:
        chunks = chain.from_iterable(self._chunks())
        return judge(joined_chunks(rows_reaching(chunk, request) for chunk in chunks))

    def _chunks(self) -> Iterator[list[Chunk]]:
        """A few at a time. The next few overwrite them."""
        size = max(CHUNK_BYTES // (sum(self._row_bytes) + _ENTRY_BYTES), 1)
        buffers = [self._encoder.new_chunk(min(size, self._n_rows)) for _ in range(self._at_once)]
        for starts in _rounds(range(0, self._n_rows, size), self._at_once):
            chunks = []
            for start, buffer in zip(starts, buffers, strict=False):
                chunks.append(Chunk(*(array[: self._n_rows - start] for array in buffer)))
                self._transfer(self._scratch.readinto, chunks[-1], start)  # type: ignore[attr-defined]
            yield chunks

    def _batches(self, report: Report) -> Iterator[tuple[Frame, int]]:
        start = 0
        for frame in self._reader.frames():
            if start + frame.n_rows > self._n_rows:
                raise PlaintreeError(CHANGED)
            yield frame, start
            start += frame.n_rows
            report(frame.n_rows)
        if start < self._n_rows:
            raise PlaintreeError(CHANGED)

    def _transfer(self, move: Callable[[Any], int], chunk: Chunk, start: int) -> None:
        """Write or read a chunk. One call of `move` may do only part of an array."""
        region = 0
        with _scratch_errors():
            for array, row_bytes in zip(chunk, self._row_bytes, strict=True):
                self._scratch.seek(region + start * row_bytes)
                region += self._n_rows * row_bytes
                rest: Array = array.reshape(-1).view(np.uint8)
                while len(rest):
                    if not (moved := move(rest)):
                        raise OSError("it is cut short")
                    rest = rest[moved:]


def _rounds(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    stream = iter(items)
    while taken := list(islice(stream, size)):
        yield taken


@contextmanager
def _scratch_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PlaintreeError(
            f"Cannot use a scratch file in {tempfile.tempdir or 'the temporary folder'}: "
            f"{error.strerror or error}. Set TMPDIR to a folder with more room."
        ) from None
