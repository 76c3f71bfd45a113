"""Lay a table out for the grower, once: byte codes for few values, sorted runs for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.data.table import Table
from plaintree.kernels import coding, entry, sorting
from plaintree.kernels.layout import BLANK_RANK, POSITION_MASK, RANK_SHIFT
from plaintree.threads import ThreadPool

MAX_CODED_LEVELS = 255
_ROWS_PER_CODED_VALUE = 8  # With fewer, a histogram is mostly empty and a run is quicker.
_MOST_CUTS_CLOSED = 0.25
_PROBE_ROWS = 1024
_BLOCK_BYTES = 1 << 19
_MOST_SORT_CELLS = 1 << 15
_TABLED_LOGS = 1 << 16


@dataclass(frozen=True)
class Presorted:
    table: Table
    order: list[int]  # The table's columns: the coded ones, then those with runs.
    codes: Array  # (rows, coded) uint8
    level_values: list[Floats]  # For each coded column, the encoded value of each level.
    runs: Array  # (runs, rows) int64
    labels: Array  # (rows,) uint16


@cache
def tabled_logs() -> Floats:
    whole = np.arange(_TABLED_LOGS, dtype=np.float64)
    logs: Floats = whole * np.log2(np.maximum(whole, 1))
    return logs


def presort(table: Table, pool: ThreadPool, least_gap: float = 0.0) -> Presorted:
    """No cut will fall between neighbouring numbers that differ by `least_gap` or less."""
    n_rows, n_columns = table.n_rows, len(table.columns)
    classifying = bool(table.schema.classes)
    labels = table.target.astype(np.uint16) if classifying else np.zeros(n_rows, np.uint16)
    spans = pool.map(
        lambda span: [_code(table, index, least_gap) for index in span], pool.spans(n_columns)
    )
    coded = {index: found for index, found in enumerate(sum(spans, [])) if found}  # noqa: RUF017
    in_runs = [index for index in range(n_columns) if index not in coded]
    codes = np.empty((n_rows, len(coded)), np.uint8)
    sources = [source for source, _ in coded.values()]
    pool.map(lambda rows: _interleave(sources, rows, codes), pool.spans(n_rows if coded else 0))
    runs = np.empty((len(in_runs), n_rows), np.int64)

    def sort_span(span: range) -> None:
        space = _sort_space(n_rows)
        for run in span:
            if not pool.stop[0]:
                _sort(table, in_runs[run], labels, space, runs[run])
                if least_gap and _has_fractions(table, in_runs[run]):
                    _close_ranks(runs[run], table.columns[in_runs[run]], least_gap)

    pool.map(sort_span, pool.spans(len(in_runs)))
    level_values = [values for _, values in coded.values()]
    return Presorted(table, [*coded, *in_runs], codes, level_values, runs, labels)


def _code(table: Table, index: int, least_gap: float) -> tuple[Ints, Floats] | None:
    """A column's level indices (-1 for a blank) and the levels' values, if it has few."""
    column, values = table.schema.columns[index], table.columns[index]
    if column.has_levels:
        few = len(column.levels) <= MAX_CODED_LEVELS
        return (values, np.arange(len(column.levels), dtype=np.float64)) if few else None
    most = min(MAX_CODED_LEVELS, table.n_rows // _ROWS_PER_CODED_VALUE)
    if most >= 2 and values.dtype.kind != "f" and _holds_0_and_1(values):  # Common, and quick.
        return values.astype(np.int8), np.arange(2.0)
    seen = np.empty(most, np.int64)
    for part in [values[:_PROBE_ROWS], values] if len(values) > _PROBE_ROWS else [values]:
        numbers = np.empty(len(part), np.uint8)
        slots = np.full(coding.HASH_SLOTS, -1, np.int16)
        count = entry.number_values(part.astype(np.float64).view(np.int64), slots, seen, numbers)
        if count < 0:
            return None
    distinct, levels = np.unique(seen[:count].view(np.float64), return_inverse=True)
    known = distinct[~np.isnan(distinct)]
    if least_gap and _too_close(known, least_gap) is not None:
        return None
    # As bytes, -1 and 255 are the same: one more than either is 0, the code of a blank.
    return np.where(levels < len(known), levels, -1).astype(np.int8).take(numbers), known


def _holds_0_and_1(whole_numbers: Array) -> bool:
    is_possible = whole_numbers[:_PROBE_ROWS].max() <= 1
    return bool(is_possible and whole_numbers.min() == 0 and whole_numbers.max() == 1)


def _interleave(sources: Sequence[Ints], rows: range, codes: Array) -> None:
    """Write columns side by side, so that one cache line serves a row's every histogram."""
    size = max(_BLOCK_BYTES // len(sources), 4096)
    block = np.empty((len(sources), min(size, len(rows))), np.uint8)
    for start in range(rows.start, rows.stop, size):
        stop = min(start + size, rows.stop)
        for slot, source in enumerate(sources):
            block[slot, : stop - start] = source[start:stop]
        entry.interleave(block, codes[start:stop])


def _sort_space(n_rows: int) -> sorting.SortSpace:
    n_cells = min(n_rows // 8 + 2, _MOST_SORT_CELLS)
    return sorting.SortSpace(
        ordinals=np.empty(n_rows, np.int64),
        spare=np.empty((2, n_rows), np.int64),
        cell_sizes=np.empty(n_cells + 1, np.uint32),
        part_of_cell=np.empty(n_cells + 1, np.uint16),
        cursors=np.empty(sorting.MOST_PARTS + 2, np.uint32),
        digit_counts=np.empty(2 << sorting.MOST_DIGIT_BITS, np.uint32),
        waiting=np.empty((n_rows // sorting.FEW_ROWS + 1, 2), np.int64),
    )


def _sort(table: Table, index: int, labels: Array, space: sorting.SortSpace, run: Array) -> None:
    column, values = table.schema.columns[index], table.columns[index]
    if column.kind == "category":
        cursors = np.zeros(len(column.levels) + 1, np.int64)
        entry.sort_levels(np.require(values, np.int32, ["C", "A"]), labels, cursors, run)
        return
    if column.has_levels:
        values = np.where(values < 0, np.nan, values)
    floats, integers = ("f4", "i4") if values.dtype == np.float32 else ("f8", "i8")
    bits = np.require(values, floats, ["C", "A"]).view(integers)
    infinity = int(np.array(np.inf, floats).view(integers))
    entry.sort_numbers(bits, np.iinfo(bits.dtype).max, infinity, labels, space, run)


def _has_fractions(table: Table, index: int) -> bool:
    return table.schema.columns[index].kind == "number" and table.columns[index].dtype.kind == "f"


def _too_close(ordered: Floats, least_gap: float) -> Mask | None:
    """Which neighbours are too close for a cut. None if none are, or if so many are that the
    column must be small in scale or dense, and the gap says nothing about it.
    """
    rising = ordered[:-1] < ordered[1:]
    close = rising & (ordered[:-1] + least_gap >= ordered[1:])
    few = 0 < np.count_nonzero(close) <= _MOST_CUTS_CLOSED * np.count_nonzero(rising)
    return close if few else None


def _close_ranks(run: Array, values: Array, least_gap: float) -> None:
    known = run[: np.searchsorted(run, BLANK_RANK << RANK_SHIFT)]
    close = _too_close(values[known & POSITION_MASK].astype(np.float64), least_gap)
    if close is not None:
        known[1:] -= np.cumsum(close) << RANK_SHIFT
