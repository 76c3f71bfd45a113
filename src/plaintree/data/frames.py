"""Every kind of in-memory table, behind one face that converts a column only when asked."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.data.records import keys_in_order
from plaintree.data.schema import Notation, Schema
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.sparse import dense_columns, is_sparse
from plaintree.data.values import EXACT_IN_A_FLOAT, CellError, is_many, quoted
from plaintree.data.vectors import library_of, read_vector
from plaintree.errors import PlaintreeError, suggestion
from plaintree.limits import MAX_COLUMNS
from plaintree.text import counted, enumerated

_KINDS = (
    "a path, a pandas, polars or Arrow table, a dict of columns, a list of dicts, "
    "a list of rows or a 2-D array"
)


@dataclass(frozen=True)
class Frame:
    """Named columns of one length. `fetch` gives the one at a position, in any form."""

    positions: dict[str, int]
    n_rows: int
    fetch: Callable[[int], Any]
    notes: Sequence[str] = ()
    notation: Notation = field(default_factory=Notation)
    weights: Floats | None = None  # Those that a file gives its rows, apart from any column.

    @staticmethod
    def of(columns: Mapping[str, Series], n_rows: int) -> "Frame":
        return _frame(columns, n_rows, list(columns.values()).__getitem__)

    def read(self, name: str) -> Series:
        return read_series(self.fetch(self.positions[name]), f"column {quoted(name)}")

    def find(self, name: object, option: str) -> str:
        """The column that an option names."""
        if str(name) not in self.positions:
            hint = suggestion(name, self.positions) or f" The columns are {listed(self.positions)}."
            raise PlaintreeError(f"{option}: there is no column {quoted(name)}.{hint}")
        return str(name)


def read_series(vector: Any, place: str) -> Series:
    if isinstance(vector, Numbers | Labels):
        return vector
    try:
        return read_vector(vector)
    except CellError as error:
        raise CellError(f"{error} (in {place}).") from None
    except OverflowError:
        raise PlaintreeError(f"A number has over 308 digits (in {place}).") from None


def listed(values: Iterable[object], most: int = 8) -> str:
    return enumerated(list(map(quoted, values)), most)


def open_frame(
    data: Any,
    columns: Sequence[object] | None = None,
    schema: Schema | None = None,
    *,
    training: bool = False,
) -> Frame:
    """`columns` names the columns of data that has no names; failing that, `schema` does."""
    if is_sparse(data):
        fetch = dense_columns(data, training)
        return _frame(column_names(data.shape[1], columns, schema), data.shape[0], fetch)
    frame = _named(data)
    if frame is None:
        rows = _rows(data)
        if not isinstance(rows, np.ndarray) and rows and _is_record(rows[0]):
            frame = _from_records(rows)
        else:
            return _from_grid(rows, columns, schema, training)
    if columns is not None:
        raise PlaintreeError(
            "columns: this data names its own columns. To leave some out, use ignore."
        )
    return frame


def _frame(names: Iterable[object], n_rows: int, fetch: Callable[[int], Any]) -> Frame:
    texts = list(map(str, names))
    if len(texts) > MAX_COLUMNS:
        raise PlaintreeError(f"The data has {len(texts):,} columns; the limit is {MAX_COLUMNS:,}.")
    positions = {name: position for position, name in enumerate(texts)}
    if len(positions) < len(texts):
        repeated = [name for name, count in Counter(texts).items() if count > 1]
        raise PlaintreeError(f"Duplicate column names: {listed(repeated)}. Rename them.")
    return Frame(positions, n_rows, fetch)


def _named(data: Any) -> Frame | None:
    if isinstance(data, Frame):
        return data
    if isinstance(data, np.ndarray):
        fields = data.dtype.names
        return _from_columns({name: data[name] for name in fields}) if fields else None
    if isinstance(data, Mapping):
        return _from_columns(data)
    library = library_of(data)
    if library == "polars" and hasattr(data, "collect"):
        data = data.collect()
    if library and not hasattr(data, "columns") and not hasattr(data, "schema"):
        raise PlaintreeError(f"The data is a single column; it must be {_KINDS}.")
    if library == "pandas":
        # Wrapping each column in a Series takes longer than encoding a small one.
        fetch = getattr(data, "_get_column_array", lambda position: data.iloc[:, position])
        return _frame(data.columns.tolist(), len(data), fetch)
    if library == "polars":
        return _frame(data.columns, len(data), data.get_columns().__getitem__)
    if hasattr(data, "__arrow_c_stream__"):
        import pyarrow as pa

        table = data if isinstance(data, pa.Table) else pa.table(data)
        return _frame(table.column_names, len(table), table.column)
    return None


def _from_columns(data: Mapping[Any, Any]) -> Frame:
    if not any(map(is_many, data.values())):
        return _from_records([data])
    vectors: list[Any] = []
    for name, vector in data.items():
        if not is_many(vector) or isinstance(vector, Mapping | set | frozenset):
            raise PlaintreeError(
                f"Column {quoted(name)} must be a list of values, not {quoted(vector)}."
            )
        vectors.append(vector if hasattr(vector, "__len__") else list(vector))
        if len(vectors[-1]) != len(vectors[0]):
            raise PlaintreeError(
                f"Column {quoted(name)} has {counted(len(vectors[-1]), 'value')}, "
                f"but {quoted(next(iter(data)))} has {len(vectors[0]):,}."
            )
    return _frame(data, len(vectors[0]), vectors.__getitem__)


def _rows(data: Any) -> list[Any] | Array:
    if hasattr(data, "__array__"):
        array = data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
        if array.ndim != 2:
            raise PlaintreeError(
                f"The data must be a 2-D array, rows by columns; its shape is {array.shape}. "
                "Reshape your data."
            )
        return array
    if not is_many(data):
        raise PlaintreeError(f"The data must be {_KINDS}, not {type(data).__name__}.")
    return list(data)


def _is_record(row: object) -> bool:
    return isinstance(row, Mapping) or hasattr(row, "_asdict")


def _from_records(rows: list[Any]) -> Frame:
    """A key that only some rows have is blank in the others."""
    if set(map(type, rows)) != {dict}:
        for number, row in enumerate(rows, 1):
            if not _is_record(row):
                raise PlaintreeError(f"Row {number:,} is not a dict, as the first row is.")
        rows = [row if isinstance(row, Mapping) else row._asdict() for row in rows]
    keys = keys_in_order(rows)

    def fetch(position: int) -> list[Any]:
        key = keys[position]
        return [row.get(key) for row in rows]

    return _frame(keys, len(rows), fetch)


def _from_grid(
    rows: list[Any] | Array, columns: Sequence[object] | None, schema: Schema | None, training: bool
) -> Frame:
    if isinstance(rows, np.ndarray):
        return _frame(
            column_names(rows.shape[1], columns, schema), len(rows), _column_getter(rows, training)
        )
    if not rows:
        known = schema.names if schema else ()
        return _frame(known if columns is None else columns, 0, lambda _: [])
    for number, row in enumerate(rows, 1):
        if type(row) not in (list, tuple) and (not is_many(row) or isinstance(row, Mapping)):
            raise PlaintreeError(
                f"Row {number:,} is {quoted(row)}, not a list of values. The data must be {_KINDS}."
            )
        if len(row) != len(rows[0]):
            raise PlaintreeError(
                f"Row {number:,} has {counted(len(row), 'value')}; the first has {len(rows[0]):,}."
            )
    vectors = list(zip(*rows, strict=True))
    return _frame(column_names(len(vectors), columns, schema), len(rows), vectors.__getitem__)


def _column_getter(grid: Array, training: bool) -> Callable[[int], Any]:
    """Training looks for blanks, and one scan of a row-major array beats one for each column."""
    complete = False
    if training and type(grid) is np.ndarray and grid.dtype.isnative and grid.size:
        if grid.dtype.char in "fd":
            complete = not np.isnan(grid.min())
        elif grid.dtype.kind in "iu":
            complete = max(-int(grid.min()), int(grid.max())) <= EXACT_IN_A_FLOAT
    if complete:
        return lambda position: Numbers(grid[:, position], complete=True)
    return lambda position: grid[:, position]


def with_label_named(rows: Any, columns: Any, target: object) -> Any:
    """`columns`, with a name for the label that ends each row if they name only the inputs."""
    if is_many(target) or not isinstance(rows, list | tuple | np.ndarray) or not len(rows):
        return columns
    name = "target" if target is None else target
    has_label = hasattr(rows[0], "__len__") and _names_all_but_last(columns, len(rows[0]), name)
    return [*columns, name] if has_label else columns


def _names_all_but_last(columns: Any, width: int, target: object) -> bool:
    return is_many(columns) and len(columns) == width - 1 and str(target) not in map(str, columns)


def column_names(
    width: int, columns: Sequence[object] | None, schema: Schema | None
) -> Sequence[object]:
    if columns is not None:
        if schema and _names_all_but_last(columns, width, schema.target):
            return [*columns, schema.target]
        if not is_many(columns) or len(columns) != width:
            raise PlaintreeError(f"columns must list {counted(width, 'name')}, one a column.")
        return columns
    if schema is None:
        return [f"x{position + 1}" for position in range(width)]
    if schema.header == (schema.target,) and len(schema.columns) > 1:
        raise PlaintreeError(
            "The tree was typed without data, so the order of its columns is not known. Give a "
            "row as a dict, or name its cells with columns."
        )
    inputs = [name for name in schema.header if name != schema.target]
    for names in (schema.names, inputs, schema.header):
        if len(names) == width:
            return names
    raise PlaintreeError(
        f"The data has {counted(width, 'column')} without names, but the tree was fitted on "
        f"{len(schema.names):,}: {listed(schema.names)}. Name them with columns."
    )
