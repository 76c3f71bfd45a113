"""A model to and from its document, which a model file and a pickle both hold.

docs/model-file.md describes the format.
"""

import json
import os
from dataclasses import replace
from io import TextIOBase
from math import inf, prod
from pathlib import Path
from typing import Any, NoReturn, get_args

import numpy as np

from plaintree.arrays import Array
from plaintree.data.schema import Column, Kind, Level, Notation, Schema
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_CLASSES, MAX_COLUMNS, MAX_MODEL_BYTES, MAX_NODES
from plaintree.output import PathLike, write_atomically
from plaintree.tree.document import (
    FORMAT,
    Document,
    as_json_values,
    current_version,
    key_of,
    migrate,
    old_pickle_document,
    write_levels,
    write_records,
)
from plaintree.tree.file_checks import DamageError, check_model, require
from plaintree.tree.model import LEVEL, NODE, TEST, Model

_INFINITIES = ("inf", "-inf")  # JSON has no such numbers, nor NaN, which is written as null.
_TYPE_NAMES = {
    dict: "an object",
    list: "a list",
    str: "text",
    int: "a number",
    float: "a fraction",
    bool: "a boolean",
}

_OPTIONAL_FLAGS = ("partial", "binary")  # A column's flags that are written only if true.


def save_model(model: Model, path: PathLike) -> None:
    content = model_bytes(model)
    if len(content) > MAX_MODEL_BYTES or model.n_nodes > MAX_NODES:
        raise PlaintreeError(f"Cannot write {path}: the tree is too large for a model file.")
    write_atomically(path, content)


def model_bytes(model: Model) -> bytes:
    dump = json.JSONEncoder(
        ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_write_array
    ).encode
    lines = ",\n".join(f"{dump(key)}: {dump(value)}" for key, value in to_document(model).items())
    # Half a surrogate pair, which UTF-8 cannot hold, becomes its JSON escape.
    return f"{{\n{lines}\n}}\n".encode(errors="backslashreplace")


def load_model(source: PathLike | TextIOBase) -> Model:
    if isinstance(source, TextIOBase):
        name, content = "The text", source.read(MAX_MODEL_BYTES + 1).encode(errors="surrogatepass")
        document = _parsed(content, content, name)
    else:
        name, document = str(source), _read_document(source)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise PlaintreeError(f"{name} is not a plaintree model file.")
    return from_document(document, name, check=True)


def to_document(model: Model) -> Document:
    schema = model.schema
    description = {
        "format": FORMAT,
        "version": current_version(),
        "algorithm": model.algorithm,
        "criterion": model.criterion,
        "target": schema.target,
        "classes": write_levels(schema.classes),
        "columns": list(map(_write_column, schema.columns)),
        "header": schema.header,
        "notation": vars(schema.notation),
        "notes": model.notes,
        "data_notes": model.data_notes,
        "positive": model.positive,
        "cutoff": model.cutoff,
        "edits": model.edits,
        "fit_options": model.fit_options,
    }
    return as_json_values(description) | {
        "costs": None if model.costs is None else model.costs.ravel(),
        "nodes": write_records(model.nodes),
        "tests": write_records(model.tests),
        "levels": write_records(model.levels),
        "rows": model.rows.ravel(),
        "weights": None if np.array_equal(model.rows, model.weights) else model.weights.ravel(),
        "values": model.values.ravel(),
    }


def from_document(document: Document, source: str, *, check: bool = False) -> Model:
    """The model in a document of any version. `check` it if someone may have edited it."""
    try:
        version = _get(document, "version", int)
        if version > current_version():
            raise PlaintreeError(
                f"{source} is in format version {version}, which is newer than this plaintree "
                f"reads ({current_version()}). Upgrade plaintree."
            )
        require(version >= 1, "there is no such format version")
        model = _read_model(migrate(document))
        if check:
            check_model(model)
    except DamageError as error:
        raise PlaintreeError(f"{source} is damaged: {error}.") from None
    return model


def upgraded(model: Model) -> Model:
    """The model itself or, if it came out of a pickle from release 0.1.0, today's form of it."""
    state = vars(model).get("old_pickle")
    return from_document(old_pickle_document(state), "The pickled tree") if state else model


def _write_column(column: Column) -> dict[str, Any]:
    """Its reading is not written, since the notation holds it."""
    fields = {name: value for name, value in vars(column).items() if name != "reading"}
    for flag in _OPTIONAL_FLAGS:
        if not getattr(column, flag):
            fields.pop(flag, None)
    return fields | {"levels": write_levels(column.levels)}


def _write_array(flat: Array) -> list[Any]:
    """Whole numbers are written as integers, which are shorter and far quicker."""
    if flat.dtype.kind != "f":
        return list(flat.tolist())
    whole = (np.abs(flat) < 2**53) & (flat == np.trunc(flat))
    if whole.all():
        return list(flat.astype(np.int64).tolist())
    cells = flat.astype(object)
    cells[whole] = flat[whole].astype(np.int64)
    cells[np.isnan(flat)] = None
    for name in _INFINITIES:
        cells[flat == float(name)] = name
    return list(cells.tolist())


def _read_document(path: PathLike) -> Any:
    if not isinstance(path, str | os.PathLike):
        raise PlaintreeError(f"A model is loaded from a path, not a {type(path).__name__}.")
    try:
        with Path(path).expanduser().open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            if b'"' not in (start := stream.peek(1)) or b"{" not in start:
                return None
            content = b"" if size > MAX_MODEL_BYTES else stream.read(size or MAX_MODEL_BYTES + 1)
    except OSError as error:
        raise PlaintreeError(f"Cannot read {path}: {error.strerror or error}.") from None
    if max(size, len(content)) > MAX_MODEL_BYTES:
        raise PlaintreeError(f"{path} is over {MAX_MODEL_BYTES:,} bytes, the limit for a model.")
    return _parsed(content, start, str(path))


def _parsed(content: bytes, start: bytes, name: str) -> Any:
    """None for what is no JSON, unless its `start` shows that it was meant to be a model."""
    try:
        return json.loads(content, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        if f'"{FORMAT}"'.encode() not in start:
            return None
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise PlaintreeError(
            f"{name} is damaged or cut short: not valid JSON ({reason})."
        ) from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _read_model(document: dict[str, Any]) -> Model:
    schema = _read_schema(document)
    nodes = _read_records(document, "nodes", NODE)
    shape = (len(nodes), len(schema.classes) or 1)

    def table(name: str, shape: tuple[int, int]) -> Array:
        return _read_array(document, name, np.dtype(np.float64), shape)

    rows = table("rows", shape)
    return Model(
        schema=schema,
        algorithm=_get(document, "algorithm", str),
        criterion=_get(document, "criterion", str),
        nodes=nodes,
        tests=_read_records(document, "tests", TEST),
        levels=_read_records(document, "levels", LEVEL),
        rows=rows,
        weights=rows if document.get("weights", ()) is None else table("weights", shape),
        values=table("values", shape),
        costs=None if document.get("costs", ()) is None else table("costs", (shape[1], shape[1])),
        notes=_read_texts(document, "notes"),
        data_notes=_read_texts(document, "data_notes"),
        positive=_get_optional(document, "positive", int),
        cutoff=_get_optional(document, "cutoff", float),
        edits=_read_texts(document, "edits"),
        fit_options=_get_optional(document, "fit_options", dict),
    )


def _read_schema(document: dict[str, Any]) -> Schema:
    entries, classes = _get(document, "columns", list), _read_levels(document, "classes")
    require(len(entries) <= MAX_COLUMNS, f"it has over {MAX_COLUMNS:,} columns")
    require(len(classes) <= MAX_CLASSES, f"it has over {MAX_CLASSES:,} classes")
    columns = []
    for entry in entries:
        require(isinstance(entry, dict), "a column is not an object")
        kind = _get(entry, "kind", str)
        require(kind in get_args(Kind), "a column is of an unknown kind")
        name, levels = _get(entry, "name", str), _read_levels(entry, "levels")
        flags = (_get(entry, flag, bool) for flag in ("has_blanks", "declared"))
        partial, binary = (flag in entry and _get(entry, flag, bool) for flag in _OPTIONAL_FLAGS)
        require(kind == "number" or not binary, "a binary column does not hold numbers")
        columns.append(replace(Column(name, kind, levels, *flags), partial=partial, binary=binary))
    target = _get(document, "target", str)
    header, notation = _read_texts(document, "header"), _get(document, "notation", dict)
    return Schema(tuple(columns), target, classes, header, _read_notation(notation))


def _read_notation(entry: dict[str, Any]) -> Notation:
    def by_column(name: str, kind: type) -> dict[str, Any]:
        found: dict[str, Any] = _get(entry, name, dict)
        require(set(map(type, found.values())) <= {kind}, f"{name!r} holds the wrong type")
        return found

    decimals = by_column("decimals", str)
    require(set(decimals.values()) <= {".", ","}, "a decimal mark is neither point nor comma")
    spellings = by_column("spellings", dict)
    meanings = {type(level) for each in spellings.values() for level in each.values()}
    require(meanings <= {str, type(None)}, "'spellings' holds the wrong type")
    least_shares = by_column("least_shares", float)
    require(all(0 < each < inf for each in least_shares.values()), "a least share is out of range")
    return Notation(
        _read_texts(entry, "missing"),
        decimals,
        by_column("day_first", bool),
        by_column("units", str),
        least_shares,
        spellings,
        _get(entry, "any_spelling", bool),
    )


def _get(parent: dict[str, Any], name: str, kind: type) -> Any:
    require(name in parent, f"{name!r} is missing")
    require(type(parent[name]) is kind, f"{name!r} is not {_TYPE_NAMES[kind]}")
    return parent[name]


def _get_optional(parent: dict[str, Any], name: str, kind: type) -> Any:
    return None if parent.get(name, ()) is None else _get(parent, name, kind)


def _get_cells(parent: dict[str, Any], name: str) -> Any:
    return parent[name] if isinstance(parent.get(name), np.ndarray) else _get(parent, name, list)


def _read_texts(parent: dict[str, Any], name: str) -> tuple[str, ...]:
    texts = _get(parent, name, list)
    require(set(map(type, texts)) <= {str}, f"{name!r} holds something that is not text")
    return tuple(texts)


def _read_levels(parent: dict[str, Any], name: str) -> tuple[Level, ...]:
    infinite = [{"float": each} for each in _INFINITIES]
    levels = [
        float(level["float"]) if type(level) is dict and level in infinite else level
        for level in _get(parent, name, list)
    ]
    require(set(map(type, levels)) <= {str, int, float, bool}, f"one of the {name} is no value")
    require(len(set(levels)) == len(levels), f"one of the {name} is listed twice")
    return tuple(levels)


def _read_records(document: dict[str, Any], name: str, dtype: np.dtype[Any]) -> Array:
    lists, fields = _get(document, name, dict), dtype.names or ()
    count = len(_get_cells(lists, fields[0]))
    require(name != "nodes" or count <= MAX_NODES, f"it has over {MAX_NODES:,} nodes")
    records = np.zeros(count, dtype)
    for field in fields:
        records[field] = _read_array(lists, key_of(field), dtype[field].base, records[field].shape)
    return records


def _read_array(
    parent: dict[str, Any], name: str, dtype: np.dtype[Any], shape: tuple[int, ...]
) -> Array:
    cells = _get_cells(parent, name)
    require(len(cells) == prod(shape), f"{name!r} has {len(cells):,} entries, not {prod(shape):,}")
    if isinstance(cells, np.ndarray):
        return np.array(cells, dtype).reshape(shape)
    kinds = set(map(type, cells))
    if dtype.kind == "f":
        texts = {cell for cell in cells if type(cell) is str} if str in kinds else set()
        fits = kinds <= {int, float, str, type(None)} and texts <= set(_INFINITIES)
    else:
        fits = kinds <= {bool if dtype.kind == "b" else int}
    require(fits, f"{name!r} holds a value of the wrong type")
    try:
        return np.array(cells, dtype).reshape(shape)
    except OverflowError:
        raise DamageError(f"{name!r} holds a number that is too large") from None
