"""Delimited text as batches of cells. Each batch is one block of lines."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any

from plaintree.data.notation.conventions import Conventions
from plaintree.data.values import quoted
from plaintree.machine import all_cores
from plaintree.read.bare_na import with_blanks
from plaintree.read.cells import Batch, Record, is_empty
from plaintree.read.dialect import settle_layout
from plaintree.read.fast_columns import FastKind, as_fast_numbers, find_fast_columns
from plaintree.read.python_csv import blocks, count_lines, parse, unclosed_quote
from plaintree.read.source import Source
from plaintree.text import counted

BLOCK_BYTES = 1 << 21
_BLOCK_BYTES_A_COLUMN = 1 << 13  # Wide tables need longer blocks to pay for each column's arrays.
_LARGEST_BLOCK = 1 << 27
_MOST_THREADS = 8


class Delimited:
    """A `Grid`. Small files never load pyarrow."""

    def __init__(
        self, source: Source, expected: Collection[str] = (), threads: int | None = None
    ) -> None:
        self.source = source
        self.layout = layout = settle_layout(source, expected)
        self.names, self.notes = layout.names, layout.notes
        self.conventions = Conventions(
            point="presumed"
            if layout.delimiter == ","
            else ("unknown" if layout.delimiter == ";" else "usual")
        )
        self._threads = threads
        self._fast: dict[int, FastKind] = {}
        self.mark = ""
        if not layout.is_small:
            self._fast, self.mark, self.conventions = find_fast_columns(
                layout.sample, len(self.names), self.conventions, source.options
            )

    def batches(
        self, wanted: Sequence[int], as_text: Collection[int] = ()
    ) -> Generator[Batch, None, None]:
        fast = {n: self._fast[n] for n in wanted if n in self._fast and n not in as_text}
        line, unfinished = self.layout.first_line, b""
        waiting: list[Record] = []
        with closing(self._tried_blocks(wanted, fast)) as tried:
            for block, n_lines, make_batch in tried:
                if make_batch and not unfinished:
                    batch = make_batch(partial(self._records_again, block, line))
                    yield self._with_blanks(batch, block, line)
                    line += n_lines
                    continue
                block, first_line = unfinished + block, line
                parsed = parse(self.source, block, self.layout.delimiter, line)
                line, unfinished = parsed.next_line, parsed.unfinished
                if len(self.names) == 1:
                    records, waiting = _with_blank_lines([*waiting, *parsed.records])
                    batch = Batch.of(self._fitted(records), wanted)
                else:
                    records, n_empty = _without_empty_rows(parsed.records)
                    batch = Batch.of(self._fitted(records), wanted, n_empty)
                for position in fast:
                    cells = batch.columns[position]
                    batch.columns[position] = as_fast_numbers(cells, self.mark, self.source.options)
                yield self._with_blanks(batch, block, first_line)
        if unfinished:
            raise unclosed_quote(self.source, line)

    def _tried_blocks(
        self, wanted: Sequence[int], fast: dict[int, FastKind]
    ) -> Generator[tuple[bytes, int, Callable[..., Batch] | None], None, None]:
        """Each block with its line count and pyarrow's result, worked out a little ahead."""
        layout = self.layout
        size = min(max(BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN * len(self.names)), _LARGEST_BLOCK)
        stream = blocks(self.source, size, layout.start)
        if layout.is_small or len(self.names) == 1 or not layout.delimiter.isascii():
            yield from ((block, 0, None) for block in stream)
            return
        from plaintree.read.arrow_csv import BlockParser

        widths = Counter(len(row) for row in layout.sample if len(row) >= len(self.names))
        width = max(widths, key=widths.__getitem__, default=len(self.names))
        parser = BlockParser(layout.delimiter, len(self.names), width, wanted, fast, self.mark)

        def attempt(block: bytes) -> tuple[bytes, int, Callable[..., Batch] | None]:
            n_lines = count_lines(block)
            return block, n_lines, parser.parse(block, n_lines)

        opening = list(islice(stream, 2))
        threads = 1 if len(opening) < 2 else min(self._threads or all_cores(), _MOST_THREADS)
        yield from _ahead(attempt, chain(opening, stream), threads)

    def _with_blanks(self, batch: Batch, block: bytes, line: int) -> Batch:
        layout = self.layout
        return with_blanks(batch, layout.quoting, self.source, block, layout.delimiter, line)

    def _records_again(self, block: bytes, line: int) -> list[Record]:
        parsed = parse(self.source, block, self.layout.delimiter, line)
        return self._fitted(_without_empty_rows(parsed.records)[0])

    def _fitted(self, records: Sequence[Record]) -> list[Record]:
        """The records, each with exactly one cell a column."""
        width = len(self.names)
        return [each if len(each[1]) == width else self._trimmed(*each) for each in records]

    def _trimmed(self, line: int, cells: Sequence[Any]) -> Record:
        width = len(self.names)
        if len(cells) > width and all(map(is_empty, cells[width:])):
            return line, cells[:width]
        advice = (
            f"A cell that holds {self.layout.delimiter!r} must be in double quotes."
            if len(cells) > width
            else "Complete the row (an empty cell needs its delimiter too), or remove it."
        )
        shown = f" ({quoted(cells[0])})" if len(cells) == 1 else ""
        raise self.source.refusal(
            f"This row{shown} has {counted(len(cells), 'cell')}, but the table has "
            f"{counted(width, 'column')}. {advice}",
            line,
        )


def _without_empty_rows(records: Sequence[Record]) -> tuple[list[Record], int]:
    """The rows that hold something, and how many rows of bare delimiters there were."""
    kept = [record for record in records if not all(map(is_empty, record[1]))]
    if len(kept) == len(records):
        return kept, 0
    return kept, sum(len(cells) > 1 and all(map(is_empty, cells)) for _, cells in records)


def _with_blank_lines(records: Sequence[Record]) -> tuple[list[Record], list[Record]]:
    """In a table of one column an empty line is a blank cell, unless no row follows it."""
    end = max((index for index, (_, cells) in enumerate(records, 1) if cells), default=0)
    return [(line, cells or [""]) for line, cells in records[:end]], list(records[end:])


def _ahead(work: Callable[[Any], Any], jobs: Iterator[Any], threads: int) -> Iterator[Any]:
    """Results in order, with only a few jobs in memory at a time."""
    if threads == 1:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(threads, "plaintree")
    started: deque[Future[Any]] = deque()
    try:
        for job in jobs:
            started.append(pool.submit(work, job))
            if len(started) > threads + 1:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
