"""One request to the rows, and the counts that answer it. The counts of any rows add up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.kernels import entry
from plaintree.kernels.batch_counts import Chunk, Entries
from plaintree.kernels.layout import UNPLACED
from plaintree.kernels.route import Routes
from plaintree.threads import ThreadPool


@dataclass(frozen=True)
class CountRequest:
    """Which rows to count, and at which nodes. `kernels.batch_counts` describes the arrays."""

    routes: Routes  # Over codes.
    roles: int
    place_of: Ints  # -1 for a node that is not counted.
    n_places: int
    factors: Floats
    centres: Floats
    unweighted: bool  # Every entry weighs exactly 1, so a histogram's cell needs only the amounts.
    n_rows: int  # Of the whole table.
    vote_of: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    first_cell: Array = field(default_factory=lambda: np.empty(0, np.uint32))  # Of the blanks.
    n_cells: int = 0  # No histograms are wanted if there are none.

    @property
    def n_labels(self) -> int:
        return UNPLACED + 1 if len(self.vote_of) else len(self.factors)


@dataclass(frozen=True)
class NodeCounts:
    counts: Floats
    moments: Floats
    extremes: Floats
    cells: Floats  # (places, cells, width)

    @classmethod
    def empty(cls, request: CountRequest, histograms: bool = True) -> Self:
        n_places, n_centres = request.n_places, len(request.centres)
        width = cell_width(request.n_labels, request.unweighted)
        return cls(
            counts=np.zeros((n_places, 2 * request.n_labels)),
            moments=np.zeros((n_centres, 2)),
            extremes=np.full((n_centres, 2), -np.inf),
            cells=np.zeros((n_places, request.n_cells * histograms, width)),
        )

    def absorb(self, other: "NodeCounts") -> None:
        np.add(self.counts, other.counts, out=self.counts)
        np.add(self.moments, other.moments, out=self.moments)
        np.maximum(self.extremes, other.extremes, out=self.extremes)
        if other.cells.size:
            np.add(self.cells, other.cells, out=self.cells)


def cell_width(n_labels: int, unweighted: bool) -> int:
    return n_labels if unweighted else n_labels + 2


def count_chunks(
    chunks: Sequence[Chunk], request: CountRequest, counted: NodeCounts, pool: ThreadPool
) -> None:
    """Add chunks to `counted`. Threads route a chunk each, and then share the columns.

    So there is one set of histograms however many threads there are, and rows are added to it
    in their own order.
    """
    first_cell = request.first_cell + np.uint32(1)
    streams = [_entries(chunk, request) for chunk in chunks]
    for chunk, stream, first in zip(chunks, streams, pool.map(next, streams), strict=True):
        piece: tuple[Entries, NodeCounts] | None = first
        while piece is not None:
            entries, sums = piece
            counted.absorb(sums)
            jobs = [
                (
                    chunk.codes,
                    span.start,
                    first_cell[span.start : span.stop],
                    entries,
                    counted.cells,
                )
                for span in pool.spans(len(first_cell))
            ]
            pool.map(lambda job: entry.fill_places(*job), jobs)
            piece = next(stream, None)


def rows_reaching(chunk: Chunk, request: CountRequest) -> Chunk:
    """The rows that reach a request's one place whole, each with its full weight."""
    entries, _ = next(_entries(chunk, request))
    taken = Chunk(*(array[entries.rows] if len(array) else array for array in chunk))
    return taken._replace(
        weights=np.ones(len(entries.rows)) if request.unweighted else entries.weight
    )


def joined_chunks(chunks: Iterable[Chunk]) -> Chunk:
    return Chunk(*map(np.concatenate, zip(*chunks, strict=True)))


def _entries(chunk: Chunk, request: CountRequest) -> Iterator[tuple[Entries, NodeCounts]]:
    """At least one piece. There are more if shared blanks make more entries than rows."""
    # Arrays that have crossed the network may be read-only, which would be another compile.
    routes, chunk = Routes(*map(_own, request.routes)), Chunk(*map(_own, chunk))
    asked = (request.place_of, request.vote_of, request.factors, request.centres)
    place_of, vote_of, factors, centres = map(_own, asked)
    room, row = len(chunk.roles) + len(place_of), 0
    blending = np.empty(len(place_of), np.int64), np.empty(len(place_of))
    reached: tuple[Array, Array, Array] = np.empty(room, "u4"), np.empty(room, "u4"), np.empty(room)
    while True:
        row, count = entry.reach_nodes(
            routes, chunk.codes, chunk.roles, request.roles, place_of, row, *blending, *reached
        )
        weight, amount, fractions = np.empty((3, 0 if request.unweighted else count))
        starts = np.zeros(request.n_places + 2, np.int64)
        rows, label = np.empty(count, np.uint32), np.empty(count, np.uint16)
        entries = Entries(starts, rows, label, weight, amount, fractions)
        sums = NodeCounts.empty(request, histograms=False)
        entry.weigh_entries(
            chunk,
            reached[0][:count],
            reached[1][:count],
            reached[2][:count],
            place_of,
            vote_of,
            factors,
            centres,
            entries,
            sums.counts,
            sums.moments,
            sums.extremes,
        )
        yield entries, sums
        if row == len(chunk.roles):
            return


def _own(array: Array) -> Array:
    return array if array.flags.writeable and array.flags.aligned else array.copy()
