"""Fit a tree, and measure a table as the textbooks do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from inspect import signature
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from plaintree.api import batches
from plaintree.api.tree import Tree
from plaintree.data.codes import as_labels
from plaintree.data.frames import read_series
from plaintree.data.load import (
    is_path,
    load_known,
    load_table,
    open_data,
    refuse_unknown,
)
from plaintree.data.schema import Level, Schema, Task
from plaintree.data.table import Table
from plaintree.data.values import is_many
from plaintree.errors import PlaintreeError, warn
from plaintree.options import Options, Pruner

if TYPE_CHECKING:
    from plaintree.batch.encoder import BatchEncoder

_LEARNING = frozenset(field.name for field in fields(Options))
_ENCODING = frozenset(signature(load_table).parameters) - {"read_options"}
_CLASSIFIERS = ("id3", "c45")


def fit(
    data: Any,
    target: Any = None,
    *,
    algorithm: Literal["auto", "id3", "c45", "cart"] | str = "auto",
    task: Task | None = None,
    criterion: str | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_leaf: int | None = None,
    min_split: int | None = None,
    min_gain: float | None = None,
    prune: Pruner | bool | None = None,
    confidence: float | None = None,
    cp: float | Literal["cv"] | None = None,
    holdout: Any = None,
    simplicity: float | None = None,
    surrogates: int | None = None,
    weights: Any = None,
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
    costs: Mapping[tuple[Any, Any], float] | None = None,
    categorical: Sequence[str] | str | None = None,
    ordered: Mapping[str, Sequence[Level]] | None = None,
    ignore: Sequence[str] | str | None = None,
    columns: Sequence[str] | None = None,
    out_of_core: bool | None = None,
    bins: int | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
    seed: int = 0,
    progress: bool | None = None,
    **read_options: Any,
) -> Tree:
    """Learn one decision tree. An option left as None takes the algorithm's own default.

    Args:
        data: A path or a pattern of paths, a pandas, polars, Arrow or Dask table, a dict of
            columns, a list of dicts, a list of rows or a 2-D array.
        target: A column's name (default: the last column), or a label for each row.
        algorithm: "auto", "id3", "c45" or "cart".
        task: "classification" or "regression". Left out, id3 and c45 classify; the others
            regress on a numeric target that has fractions or over 20 values.
        criterion: "entropy", "gain_ratio", "gini" or "squared_error".
        max_depth: The most splits on a path; 1 is a single split.
        max_leaves: The most leaves.
        min_leaf: The fewest rows in a leaf.
        min_split: The fewest rows in a node that is split.
        min_gain: The least fall in impurity that is worth a split.
        prune: False, "pessimistic", "cost_complexity" or "reduced_error".
        confidence: For pessimistic pruning; lower prunes more.
        cp: For cost-complexity pruning: a level, or "cv" to find one by cross-validation.
        holdout: For reduced-error pruning: a share of the rows, or data that has the target.
        simplicity: For auto: the share of a single leaf's error that doubling the leaves must
            remove. Higher gives a smaller tree.
        surrogates: How many surrogate splits cart keeps at a node.
        weights: A column's name, or a weight for each row.
        class_weight: {class: weight}, or "balanced".
        costs: {(actual, predicted): cost}; errors that are not named cost 1.
        categorical: Columns to treat as unordered categories, whatever they hold.
        ordered: {column: [levels, lowest first]}.
        ignore: Columns to leave out.
        columns: Names for the columns of a list of rows or an array.
        out_of_core: Read Parquet or CSV files in batches. Default: if they would not fit in memory.
        bins: In batches, numbers with more values than this are cut at quantiles. Default: 1024.
        scheduler: The address of a Dask scheduler, whose workers read and count the batches.
        threads: Default: all cores.
        seed: Fixes every random choice.
        progress: Whether to show a bar. Default: for long work on a terminal.
        read_options: How to read a file: `encoding`, `delimiter`, `sheet` and so on.
    """
    arguments = dict(locals())
    given = arguments.pop("read_options") | arguments
    del given["data"], given["target"]
    return fit_if_large(data, target, given) or fit_table(*prepare(data, target, **given))


def fit_if_large(
    data: Any,
    target: Any,
    given: dict[str, Any],
    announce: Callable[["BatchEncoder"], None] = lambda _: None,
) -> Tree | None:
    """Learn in batches if that is wanted or needed. The options for it are taken out of `given`."""
    batching = {name: given.pop(name, None) for name in batches.BATCHING}
    options, encoding = _sorted_options(given)
    if not batches.needs_batches(data, batching, encoding):
        return None

    def surveyed(encoder: "BatchEncoder", options: Options) -> Options:
        announce(encoder)
        for note in encoder.outline.notes:
            warn(note)
        return _with_holdout(options, encoder.schema, given)

    return Tree(batches.fit_in_batches(data, target, options, batching, encoding, surveyed))


def fit_table(table: Table, options: Options) -> Tree:
    from plaintree.learners.dispatch import learn

    return Tree(learn(table, options))


def prepare(data: Any, target: Any = None, **given: Any) -> tuple[Table, Options]:
    """Sort `fit`'s options by what they are for, encode the data, and warn of its notes."""
    table, options = prepare_quietly(data, target, given)
    for note in table.notes:
        warn(note)
    return table, options


def prepare_quietly(data: Any, target: Any, given: Mapping[str, Any]) -> tuple[Table, Options]:
    for name in batches.BATCHING:
        if given.get(name) not in (None, False):
            raise PlaintreeError(f"{name} applies only to fit: here the whole table is needed.")
    given = {name: value for name, value in given.items() if name not in batches.BATCHING}
    options, encoding = _sorted_options(given)
    data, encoding = batches.whole_table(data, target, encoding, options.threads)
    table = load_table(data, target, threads=options.threads, **encoding)
    return table, _with_holdout(options, table.schema, given)


def _sorted_options(given: Mapping[str, Any]) -> tuple[Options, Mapping[str, Any]]:
    """Those for the learner, and those for reading and encoding."""
    if not given.keys() <= _LEARNING | _ENCODING:
        from plaintree.read import ReadOptions

        refuse_unknown(given, _LEARNING | _ENCODING | {field.name for field in fields(ReadOptions)})
    options = Options(**{name: value for name, value in given.items() if name in _LEARNING})
    encoding = {name: value for name, value in given.items() if name not in _LEARNING}
    if encoding.get("task") is None and options.algorithm in _CLASSIFIERS:
        encoding["task"] = "classification"
    return options, encoding


def _with_holdout(options: Options, schema: Schema, given: Mapping[str, Any]) -> Options:
    if options.holdout is not None and not isinstance(options.holdout, Real | Table):
        holdout = load_held_out(options.holdout, schema, given, "holdout")
        if holdout.schema.classes != schema.classes:  # No tree gets a new class right.
            known = np.flatnonzero(holdout.target < len(schema.classes))
            if not len(known):
                raise PlaintreeError("The holdout data has no class that the training data has.")
            holdout = replace(holdout.take(known), schema=schema)
        options = replace(options, holdout=holdout)
    return options


def load_held_out(
    data: Any,
    schema: Schema,
    given: Mapping[str, Any],
    option: str,
    wanted: Sequence[int] | None = None,
    required: Sequence[int] | None = None,
) -> Table:
    """Encode a second table, or a pair (data, labels), as the training data was encoded."""
    data, target = data if isinstance(data, tuple) and len(data) == 2 else (data, True)
    reading = {name: value for name, value in given.items() if name not in _LEARNING | _ENCODING}
    weights, notes = given.get("weights"), []
    try:
        frame = open_data(data, schema=schema, **(reading if is_path(data) else {}))
        if weights is not None and not (isinstance(weights, str) and weights in frame.positions):
            weights, notes = None, ["There is no column of weights, so every row weighs 1."]
        table = load_known(
            frame, schema, wanted, required, target=target, weights=weights, add_classes=True
        )
    except PlaintreeError as error:
        raise PlaintreeError(f"In the {option} data: {error}") from None
    for note in (*notes, *table.notes):
        warn(f"In the {option} data: {note}")
    return table


def entropy(labels: Any) -> float:
    """The entropy of a list or a column of labels, in bits. Blanks are left out."""
    if not is_many(labels) or isinstance(labels, Mapping):
        raise PlaintreeError("entropy takes a list or a column of labels, one for each row.")
    codes = as_labels(read_series(labels, "the labels")).codes
    counts = np.bincount(codes[codes >= 0])
    if not counts.size:
        raise PlaintreeError("There are no labels to measure.")
    shares = counts[counts > 0] / counts.sum()
    return float(shares @ np.log2(1 / shares))


def gains(data: Any, target: Any = None, **options: Any) -> dict[str, float]:
    """Each column's information gain in bits, best first. A number is cut at its best point.

    `options` are those of `fit` that say how to read the data, such as `categorical`.
    """
    from plaintree.learners.dispatch import root_gains

    if learning := sorted(options.keys() & _LEARNING - {"threads"}):
        raise PlaintreeError(f"{learning[0]} does not apply to gains, which grows no tree.")
    if options.get("task") == "regression":
        raise PlaintreeError("task: information gain is defined only for classification.")
    table, _ = prepare(data, target, algorithm="id3", **options)
    found = zip(table.schema.names, map(float, root_gains(table)), strict=True)
    # Gains that differ only by rounding error keep the order of their columns.
    return dict(sorted(found, key=lambda pair: -round(pair[1], 12)))
