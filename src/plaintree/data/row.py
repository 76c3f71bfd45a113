"""One row, given as a dict, encoded only as far as its path through the tree needs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from plaintree.data.frames import column_names
from plaintree.data.match import Unseen, unseen_message, value_encoder
from plaintree.data.schema import UNSEEN, Schema
from plaintree.data.sparse import is_sparse
from plaintree.data.values import is_many
from plaintree.data.vectors import library_of
from plaintree.errors import warn

_SCALARS = frozenset({str, float, int, bool, type(None)})


def as_one_row(data: Any, schema: Schema, columns: Any = None) -> Mapping[Any, Any] | None:
    """`data` as a mapping, if it is one row: a dict or a list of single values, or a frame's row.

    A list has the order of the training columns, unless `columns` names its cells.
    """
    if type(data) is dict or (isinstance(data, Mapping) and not is_sparse(data)):
        for value in data.values():
            if type(value) in _SCALARS or not is_many(value):
                return data
        return None if data else data
    if hasattr(data, "_asdict"):
        return as_one_row(data._asdict(), schema)
    if library_of(data) == "pandas" and data.ndim == 1 and hasattr(data, "to_dict"):
        return as_one_row(data.to_dict(), schema)
    if isinstance(data, list | tuple) and data and not any(map(is_many, data)):
        return dict(zip(column_names(len(data), columns, schema), data, strict=True))
    return None


class RowEncoder:
    """Makes `Row`s whose slots are the `wanted` columns. One that is absent is blank."""

    def __init__(self, schema: Schema, wanted: Sequence[int]) -> None:
        columns = [schema.columns[index] for index in wanted]
        self.slots: list[tuple[str, Callable[[Any], float], bool]] = [
            (column.name, value_encoder(column), column.has_levels and not column.partial)
            for column in columns
        ]

    def __call__(self, given: Mapping[Any, Any]) -> "Row":
        return Row(self, given)


class Row:
    """`row[slot]` is an encoded value, as `Router.descend` takes it."""

    __slots__ = ("_given", "_slots", "_unseen")

    def __init__(self, encoder: RowEncoder, given: Mapping[Any, Any]) -> None:
        self._slots = encoder.slots
        self._given = given
        self._unseen: dict[str, Unseen] = {}

    def __getitem__(self, slot: int) -> float:
        name, encode, knows_its_levels = self._slots[slot]
        value = self._given.get(name)
        encoded = encode(value)
        if knows_its_levels and encoded == UNSEEN:
            self._unseen[name] = {value: 1}  # type: ignore[dict-item]
        return encoded

    def warn_of_unseen(self) -> None:
        if self._unseen:
            warn(unseen_message(self._unseen))
