"""One question to the rows, and the tally that answers it. Tallies of any rows add up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.kernels import levels
from plaintree.kernels.jit import runner
from plaintree.kernels.layout import UNPLACED
from plaintree.kernels.levels import Chunk, Entries
from plaintree.kernels.route import Routes
from plaintree.threads import Crew


@dataclass(frozen=True)
class Question:
    """Which rows to count, and at which nodes. `kernels.levels` describes the arrays."""

    routes: Routes  # Over codes.
    roles: int
    place_of: Ints  # -1 for a node that is not counted.
    n_places: int
    factors: Floats
    centres: Floats
    plain: bool  # Every entry weighs exactly 1, so a histogram's cell needs only the amounts.
    n_rows: int  # Of the whole table.
    vote_of: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    first_cell: Array = field(default_factory=lambda: np.empty(0, np.uint32))  # Of the blanks.
    n_cells: int = 0  # No histograms are wanted if there are none.

    @property
    def n_labels(self) -> int:
        return UNPLACED + 1 if len(self.vote_of) else len(self.factors)

    @property
    def steps(self) -> float:
        return self.n_rows * (20.0 + len(self.first_cell))


@dataclass(frozen=True)
class Tally:
    counts: Floats
    moments: Floats
    extremes: Floats
    cells: Floats  # (places, cells, width)

    @classmethod
    def empty(cls, question: Question, histograms: bool = True) -> Self:
        n_places, n_centres = question.n_places, len(question.centres)
        width = cell_width(question.n_labels, question.plain)
        return cls(
            counts=np.zeros((n_places, 2 * question.n_labels)),
            moments=np.zeros((n_centres, 2)),
            extremes=np.full((n_centres, 2), -np.inf),
            cells=np.zeros((n_places, question.n_cells * histograms, width)),
        )

    def absorb(self, other: "Tally") -> None:
        np.add(self.counts, other.counts, out=self.counts)
        np.add(self.moments, other.moments, out=self.moments)
        np.maximum(self.extremes, other.extremes, out=self.extremes)
        if other.cells.size:
            np.add(self.cells, other.cells, out=self.cells)


def cell_width(n_labels: int, plain: bool) -> int:
    return n_labels if plain else n_labels + 2


def count_chunks(chunks: Sequence[Chunk], question: Question, tally: Tally, crew: Crew) -> None:
    """Add chunks to a tally. Threads route a chunk each, and then share the columns.

    So there is one set of histograms however many threads there are, and rows are added to it
    in their own order.
    """
    fill_places = runner(levels.fill_places, question.steps)
    first_cell = question.first_cell + np.uint32(1)
    streams = [_entries(chunk, question) for chunk in chunks]
    for chunk, stream, first in zip(chunks, streams, crew.map(next, streams), strict=True):
        piece: tuple[Entries, Tally] | None = first
        while piece is not None:
            entries, sums = piece
            tally.absorb(sums)
            jobs = [
                (chunk.codes, span.start, first_cell[span.start : span.stop], entries, tally.cells)
                for span in crew.spans(len(first_cell))
            ]
            crew.map(lambda job: fill_places(*job), jobs)
            piece = next(stream, None)


def rows_reaching(chunk: Chunk, question: Question) -> Chunk:
    """The rows that reach a question's one place whole, each with its full weight."""
    entries, _ = next(_entries(chunk, question))
    taken = Chunk(*(array[entries.rows] if len(array) else array for array in chunk))
    return taken._replace(weights=np.ones(len(entries.rows)) if question.plain else entries.weight)


def joined_chunks(chunks: Iterable[Chunk]) -> Chunk:
    return Chunk(*map(np.concatenate, zip(*chunks, strict=True)))


def _entries(chunk: Chunk, question: Question) -> Iterator[tuple[Entries, Tally]]:
    """At least one piece. There are more if shared blanks make more entries than rows."""
    reach_nodes = runner(levels.reach_nodes, question.steps)
    weigh_entries = runner(levels.weigh_entries, question.steps)
    # Arrays that have crossed the network may be read-only, which would be another compile.
    routes, chunk = Routes(*map(_own, question.routes)), Chunk(*map(_own, chunk))
    asked = (question.place_of, question.vote_of, question.factors, question.centres)
    place_of, vote_of, factors, centres = map(_own, asked)
    room, row = len(chunk.roles) + len(place_of), 0
    blending = np.empty(len(place_of), np.int64), np.empty(len(place_of))
    reached: tuple[Array, Array, Array] = np.empty(room, "u4"), np.empty(room, "u4"), np.empty(room)
    while True:
        row, count = reach_nodes(
            routes, chunk.codes, chunk.roles, question.roles, place_of, row, *blending, *reached
        )
        weight, amount, fractions = np.empty((3, 0 if question.plain else count))
        starts = np.zeros(question.n_places + 2, np.int64)
        rows, label = np.empty(count, np.uint32), np.empty(count, np.uint16)
        entries = Entries(starts, rows, label, weight, amount, fractions)
        sums = Tally.empty(question, histograms=False)
        weigh_entries(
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
