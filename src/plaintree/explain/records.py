"""A result that is a list of records, and prints as a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, ClassVar, TypeVar, overload

from plaintree.explain.tabular import Tabular

Record = TypeVar("Record")


class Records(Tabular, Sequence[Record]):
    """A sequence of dataclasses, whose fields are the columns of its frame."""

    _record_type: ClassVar[Any]

    def __init__(self, records: Iterable[Record]) -> None:
        self._records = list(records)

    @overload
    def __getitem__(self, place: int) -> Record: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Record]: ...
    def __getitem__(self, place: int | slice) -> Record | Sequence[Record]:
        return self._records[place]

    def __len__(self) -> int:
        return len(self._records)

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        return {
            field.name: [getattr(record, field.name) for record in self._records]
            for field in fields(self._record_type)
        }
