"""Text in a partitioned folder, with the columns that the folders' names hold."""

from collections.abc import Collection, Generator, Sequence
from contextlib import closing

import numpy as np

from plaintree.read.cells import Batch, Cell, Cells, Grid, Texts


class PartitionedGrid:
    """A `Grid`. The added columns go before the last, which is the default target."""

    def __init__(self, grid: Grid) -> None:
        self._grid, self._place = grid, len(grid.names) - 1
        self.source, self.notes = grid.source, grid.notes
        self.conventions, self.mark = grid.conventions, grid.mark
        added = {name: v for name, v in grid.source.partition.items() if name not in grid.names}
        self._cells: list[Cell] = [value.as_py() or "" for value in added.values()]
        self.names = [*grid.names[:-1], *added, *grid.names[-1:]]
        # Each of the file's own columns: its position here, and in the file.
        self._own = {n: n for n in range(self._place)} | {len(self.names) - 1: self._place}

    def batches(
        self, wanted: Sequence[int], as_text: Collection[int] = ()
    ) -> Generator[Batch, None, None]:
        own = self._own
        batches = self._grid.batches(
            [own[n] for n in wanted if n in own], [own[n] for n in as_text if n in own]
        )
        with closing(batches):
            yield from (self._widened(batch, wanted) for batch in batches)

    def _widened(self, batch: Batch, wanted: Sequence[int]) -> Batch:
        def column(position: int) -> Cells:
            if position in self._own:
                return batch.columns[self._own[position]]
            return Texts(np.zeros(batch.n_rows, np.int32), [self._cells[position - self._place]])

        def row(cells: Sequence[Cell]) -> list[Cell]:
            return [*cells[: self._place], *self._cells, *cells[self._place :]]

        return Batch(
            {position: column(position) for position in wanted},
            batch.n_rows,
            lambda: [(line, row(cells)) for line, cells in batch.records()],
            batch.last_row,  # A totals row is known by the file's own cells.
            batch.n_empty,
        )
