"""A file's cells before their columns have a type."""

from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from plaintree.data.notation.conventions import Conventions
from plaintree.data.notation.texts import Cell as Cell
from plaintree.data.notation.texts import Cells as Cells
from plaintree.data.notation.texts import Texts as Texts
from plaintree.read.source import Source

Record: TypeAlias = tuple[int, Sequence[Cell]]  # A row, after the number of its line.


@dataclass(frozen=True)
class Batch:
    """Rows that follow one another. `columns` holds those that were asked for, by position."""

    columns: dict[int, Cells]
    n_rows: int
    records: Callable[[], Sequence[Record]]  # The whole rows as written; may parse them again.
    last_row: Callable[[], Sequence[Cell]]
    n_empty: int = 0  # Rows of bare delimiters, which are not among the rows.

    @classmethod
    def of(cls, records: Sequence[Record], wanted: Iterable[int], n_empty: int = 0) -> "Batch":
        columns: dict[int, Cells] = {
            position: Texts.of([cells[position] for _, cells in records]) for position in wanted
        }
        return cls(columns, len(records), lambda: records, lambda: records[-1][1], n_empty)


class Grid(Protocol):
    """A table of untyped cells whose header is settled: delimited text, or a worksheet."""

    source: Source
    names: list[str]  # Empty where the header has no name.
    notes: list[str]
    conventions: Conventions  # What the dialect, and the cells that come as numbers, imply.
    mark: str  # The decimal mark under which text comes as numbers; empty if there is none.

    def batches(
        self, wanted: Sequence[int], as_text: Collection[int] = ()
    ) -> Generator[Batch, None, None]:
        """The rows from the top, each time it is called. Columns in `as_text` come as `Texts`."""


def is_empty(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()
