"""From whatever the user has to a training table, or to rows encoded by a model's schema."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np

from plaintree.arrays import Array, Floats, Mask
from plaintree.data import encode
from plaintree.data.codes import blanks_of, take
from plaintree.data.frames import Frame, listed, open_frame, read_series
from plaintree.data.match import Unseen, blank_column, match_column, unseen_message
from plaintree.data.schema import BLANK, Column, Schema, Task
from plaintree.data.series import Labels, Named, Numbers, Series
from plaintree.data.table import Table
from plaintree.data.values import is_many, level_order, quoted
from plaintree.data.vectors import library_of
from plaintree.errors import PlaintreeError, suggestion, warn
from plaintree.limits import MAX_CLASSES, MAX_ROWS_IN_MEMORY, MAX_WEIGHT
from plaintree.text import counted
from plaintree.threads import ThreadPool

Job = TypeVar("Job")
Result = TypeVar("Result")

_ROWS_WORTH_A_THREAD = 50_000
ZERO_WEIGHT = "of zero weight"
_TASKS = ("classification", "regression")


@dataclass(frozen=True)
class Rows:
    """New rows, encoded. `columns` is keyed by index in the schema, as `Router.route` takes it.

    `target` holds class indices, BLANK or UNSEEN; or floats, with NaN for a blank.
    """

    columns: dict[int, Array]
    n_rows: int
    target: Array | None = None


def open_data(
    data: Any,
    *,
    columns: Sequence[object] | None = None,
    schema: Schema | None = None,
    categorical: Collection[str] = (),
    ignore: Collection[str] = (),
    threads: int | None = None,
    **read_options: Any,
) -> Frame:
    """Any kind of data that the interface lists. `read_options` are for files alone."""
    if threads is not None and (not isinstance(threads, int | np.integer) or threads < 1):
        raise PlaintreeError(f"threads must be a whole number, at least 1, not {threads!r}.")
    read_options = {name: value for name, value in read_options.items() if value is not None}
    if is_path(data) or read_options:
        from plaintree.read import ReadOptions, read_file

        refuse_unknown(read_options, [field.name for field in fields(ReadOptions)])
        if not is_path(data):
            raise PlaintreeError(f"{next(iter(read_options))} applies only to data in a file.")
        options = ReadOptions(**read_options)
        data = read_file(
            data, options, schema=schema, categorical=categorical, ignore=ignore, threads=threads
        )
    return open_frame(data, columns, schema, training=schema is None)


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def refuse_unknown(options: Iterable[str], known: Collection[str]) -> None:
    for name in options:
        if name not in known:
            raise PlaintreeError(f"There is no option {name!r}.{suggestion(name, known)}")


def load_table(
    data: Any,
    target: Any = None,
    *,
    task: Task | None = None,
    weights: Any = None,
    categorical: Any = None,
    ordered: Mapping[Any, Any] | None = None,
    ignore: Any = None,
    columns: Sequence[object] | None = None,
    threads: int | None = None,
    **read_options: Any,
) -> Table:
    """Encode training data. With no `task`, the target decides it."""
    check_typing(task, ordered)
    categorical, orders = names_in(categorical), {str(k): v for k, v in (ordered or {}).items()}
    ignore, as_labels = names_in(ignore), [*categorical, *orders]
    frame = open_data(
        data, columns=columns, categorical=as_labels, ignore=ignore, threads=threads, **read_options
    )
    _check_size(frame)
    as_categories = {frame.find(name, "categorical") for name in categorical}
    left_out = {frame.find(name, "ignore") for name in ignore}
    for name in orders:
        if frame.find(name, "ordered") in as_categories:
            raise PlaintreeError(f"Column {quoted(name)} is in both categorical and ordered.")
    if weights is not None and not is_vector(weights):
        left_out.add(frame.find(weights, "weights"))

    notes = list(frame.notes)
    target_name, labels = _find_target(frame, target, left_out, notes)
    row_weights = read_weights(frame, weights)
    keep = _rows_to_keep(target_name, blanks_of(labels), row_weights, notes)
    if keep is not None:
        labels = take(labels, keep)
        row_weights = None if row_weights is None else row_weights[keep]
    labels = encode.ordered_target(target_name, labels, orders)
    if target_name in as_categories:
        task = task or "classification"
    classes, encoded_target = encode.encode_target(target_name, labels, task)

    def encode_input(name: str) -> encode.Encoded | None:
        series = frame.read(name) if keep is None else take(frame.read(name), keep)
        if name not in orders and name not in as_categories and encode.is_identifier(series):
            return None
        return encode.encode_input(name, series, orders, as_categories)

    names = [name for name in frame.positions if name != target_name and name not in left_out]
    if not names:
        raise PlaintreeError(f"There is no column to predict {quoted(target_name)} from.")
    encoded = _each(encode_input, names, frame.n_rows, threads)
    notes += [
        encode.identifier_note(name)
        for name, result in zip(names, encoded, strict=True)
        if result is None
    ]
    kept = [result for result in encoded if result is not None]
    inputs = tuple(column for column, _ in kept)
    return Table(
        Schema(inputs, target_name, classes, tuple(frame.positions), frame.notation),
        tuple(values for _, values in kept),
        encoded_target,
        row_weights,
        tuple(notes),
        None if keep is None else np.flatnonzero(~keep),
    )


def check_typing(task: object, ordered: object) -> None:
    if task is not None and task not in _TASKS:
        hint = suggestion(task, _TASKS)
        raise PlaintreeError(f"task must be 'classification' or 'regression', not {task!r}.{hint}")
    if ordered is not None and not isinstance(ordered, Mapping):
        raise PlaintreeError("ordered must be a dict: {column: [levels, lowest first]}.")


def load_rows(
    data: Any,
    schema: Schema,
    wanted: Iterable[int] | None = None,
    required: Iterable[int] | None = None,
    *,
    target: Any = False,
    columns: Sequence[object] | None = None,
    threads: int | None = None,
    **read_options: Any,
) -> Rows:
    """Encode the `wanted` columns (default: all) of new rows; warn once of unseen values.

    A `required` column (default: all that are wanted) must be there; any other may be absent,
    and is then blank. For a model, these are its `used_columns` and its `split_columns`.
    `target` is True to encode the schema's target too, or another column's name, or an array.
    """
    frame = open_data(data, columns=columns, schema=schema, threads=threads, **read_options)
    wanted = list(range(len(schema.columns)) if wanted is None else wanted)
    needed = [schema.columns[index].name for index in (wanted if required is None else required)]
    require_columns(needed, frame.positions)

    def match(index: int) -> tuple[Array, Unseen]:
        column = schema.columns[index]
        if column.name not in frame.positions:
            return blank_column(column, frame.n_rows), {}
        return match_column(column, frame.read(column.name))

    matched = dict(zip(wanted, _each(match, wanted, frame.n_rows, threads), strict=True))
    unseen = {schema.columns[index].name: new for index, (_, new) in matched.items() if new}
    encoded_target = None
    if target is not False:
        labels = _given(frame, schema.target if target is True else target, "target")
        encoded_target, new_classes = match_target(schema, labels)
        unseen |= {schema.target: new_classes} if new_classes else {}
    for note in frame.notes:
        warn(note)
    if unseen:
        warn(unseen_message(unseen))
    return Rows({i: values for i, (values, _) in matched.items()}, frame.n_rows, encoded_target)


def load_known(
    data: Any,
    schema: Schema,
    wanted: Iterable[int] | None = None,
    required: Iterable[int] | None = None,
    *,
    target: Any = True,
    weights: Any = None,
    add_classes: bool = False,
    threads: int | None = None,
    **options: Any,
) -> Table:
    """Rows with answers, such as a test set, by a training schema; see `load_rows`.

    Rows with a blank target are left out. A class that training never saw is UNSEEN, or with
    `add_classes` is added to the schema, after its own.
    """
    frame = open_data(data, schema=schema, threads=threads, **options)
    _check_size(frame)
    labels = _given(frame, schema.target if target is True else target, "target")
    encoded, new_classes = match_target(schema, labels)
    notes = [unseen_message({schema.target: new_classes})] if new_classes else []
    if new_classes and add_classes:
        if len(schema.classes) + len(new_classes) > MAX_CLASSES:
            raise PlaintreeError(f"The target has over {MAX_CLASSES:,} classes, the limit.")
        schema = replace(schema, classes=(*schema.classes, *sorted(new_classes, key=level_order)))
        encoded, _ = match_target(schema, labels)
    if not schema.classes:
        encoded = encode.numeric_target(schema.target, Numbers(encoded))
    blank = encoded == BLANK if schema.classes else np.isnan(encoded)
    row_weights = read_weights(frame, weights)
    keep = _rows_to_keep(schema.target, blank if blank.any() else None, row_weights, notes)
    found = load_rows(frame, schema, wanted, required, threads=threads).columns
    columns = tuple(
        found[index] if index in found else blank_column(column, frame.n_rows)
        for index, column in enumerate(schema.columns)
    )
    table = Table(schema, columns, encoded, row_weights, tuple(notes))
    return table if keep is None else table.take(np.flatnonzero(keep))


def require_columns(needed: Iterable[str], present: Collection[str]) -> None:
    if absent := [name for name in needed if name not in present]:
        noun = "column" if len(absent) == 1 else "columns"
        hint = suggestion(absent[0], set(present) - set(needed))
        raise PlaintreeError(f"The data lacks {noun} {listed(absent)}, which the tree needs.{hint}")


def read_weights(frame: Frame, weights: Any) -> Floats | None:
    if weights is None:
        return None
    values = checked_weights(_given(frame, weights, "weights"))
    if not values.any():
        raise PlaintreeError("All weights are zero; at least one must be positive.")
    return values


def checked_weights(series: Series, rows_before: int = 0) -> Floats:
    values = encode.real_numbers(series, "weights")
    if not (fine := np.isfinite(values) & (values >= 0)).all():
        row = int(fine.argmin())
        found = "blank (NaN)" if np.isnan(values[row]) else f"{values[row]:g}"
        raise PlaintreeError(
            f"weights must be finite and not negative, but row {rows_before + row + 1:,} "
            f"has {found}."
        )
    if values.max() > MAX_WEIGHT:
        raise PlaintreeError(f"weights go past {MAX_WEIGHT:g}, which is the limit: rescale them.")
    return values


def _each(
    work: Callable[[Job], Result], jobs: Sequence[Job], n_rows: int, threads: int | None
) -> list[Result]:
    with ThreadPool(threads if n_rows >= _ROWS_WORTH_A_THREAD else 1) as pool:
        return pool.map(work, jobs)


def names_in(option: Any) -> list[str]:
    return [] if option is None else list(map(str, option)) if is_many(option) else [str(option)]


def is_vector(option: Any) -> bool:
    is_array = hasattr(option, "__array__") and not isinstance(option, np.generic)
    return is_array or is_many(option) or isinstance(option, Named)


def _check_size(frame: Frame) -> None:
    if not frame.n_rows:
        raise PlaintreeError("The data has no rows.")
    if not frame.positions:
        raise PlaintreeError("The data has no columns.")
    if frame.n_rows > MAX_ROWS_IN_MEMORY:
        raise PlaintreeError(
            f"The data has {frame.n_rows:,} rows; the limit in memory is {MAX_ROWS_IN_MEMORY:,}."
        )


def _given(frame: Frame, given: Any, option: str) -> Series:
    """An option that is a column's name, or a value for each row."""
    if not is_vector(given):
        return frame.read(frame.find(given, option))
    if getattr(given, "shape", ())[1:] == (1,):
        given = open_frame(given).fetch(0)
    series = given.series if isinstance(given, Named) else read_series(given, option)
    length = len(series.codes if isinstance(series, Labels) else series.values)
    if length != frame.n_rows:
        raise PlaintreeError(
            f"{option} has {counted(length, 'value')}, but the data has "
            f"{counted(frame.n_rows, 'row')}."
        )
    return series


def match_target(schema: Schema, labels: Series) -> tuple[Array, Unseen]:
    if schema.classes:
        return match_column(Column(schema.target, "category", schema.classes), labels)
    values, _ = match_column(Column(schema.target, "number"), labels)
    return values.astype(np.float64, copy=False), {}


def _find_target(
    frame: Frame, target: Any, left_out: set[str], notes: list[str]
) -> tuple[str, Series]:
    if target is None:
        remaining = [name for name in frame.positions if name not in left_out]
        if not remaining:
            raise PlaintreeError("ignore leaves no column to be the target.")
        target = remaining[-1]
    series = _given(frame, target, "target")
    if not is_vector(target):
        if str(target) in left_out:
            raise PlaintreeError(
                f"The target {quoted(target)} cannot be ignored or be the weights."
            )
        return str(target), series
    name = getattr(target, "name", None)
    if library_of(target) in ("pandas", "polars") and len(target.shape) == 2:
        name = target.columns[0]
    if not isinstance(name, str) or not name:
        name = "target"
        while name in frame.positions:
            name += "_"
    elif name in frame.positions and name not in left_out:
        notes.append(f"Left out column {quoted(name)}: the target has the same name.")
    return name, series


def _rows_to_keep(
    target: str, blank: Mask | None, weights: Floats | None, notes: list[str]
) -> Mask | None:
    keep = None if blank is None else ~blank
    if blank is not None:
        if blank.all():
            raise PlaintreeError(f"The target {quoted(target)} is blank in every row.")
        notes.append(f"Left out {counted(int(blank.sum()), 'row')} with a blank {quoted(target)}.")
    if weights is not None and not weights.all():
        weightless = (weights == 0) if keep is None else keep & (weights == 0)
        if weightless.any():
            notes.append(f"Left out {counted(int(weightless.sum()), 'row')} {ZERO_WEIGHT}.")
        keep = ~weightless if keep is None else keep & ~weightless
        if not keep.any():
            raise PlaintreeError("Every row that has a target has zero weight.")
    return keep
