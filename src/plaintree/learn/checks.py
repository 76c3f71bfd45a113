"""Refuse options that are out of range, or that cannot apply, before any work is done."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import inf, isfinite
from numbers import Real
from typing import Any

import numpy as np

from plaintree.arrays import Floats
from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError, is_count, suggestion
from plaintree.learn.recipes import CRITERIA, PRUNERS
from plaintree.options import Options

_LEAST = {
    "max_depth": 0,
    "max_leaves": 1,
    "min_leaf": 1,
    "min_split": 2,
    "surrogates": 0,
    "threads": 1,
    "seed": 0,
}
_PRUNER_OF = {"confidence": "pessimistic", "cp": "cost_complexity", "holdout": "reduced_error"}
_LARGEST_SIZE = 10**15  # Beyond any table, and within a kernel's integers.
_LARGEST_TARGET = 1e140  # Its square, summed over the rows, must not overflow.


def checked(table: Table, options: Options) -> Options:
    """The options, with `prune` settled as a pruner's name or False."""
    algorithm, classifying = options.algorithm, bool(table.schema.classes)
    _one_of("algorithm", algorithm, CRITERIA)
    if not classifying:
        _check_regression(table, options)
    if options.criterion is not None:
        allowed = CRITERIA[algorithm] if classifying else ("squared_error",)
        _one_of("criterion", options.criterion, allowed, f" for {algorithm} {table.schema.task}")
    check_ranges(options)
    prune = options.prune
    if prune is None or isinstance(prune, bool | np.bool_):
        prune = PRUNERS[algorithm] if prune is None or prune else False
        if options.prune and not prune:
            raise PlaintreeError(f"{algorithm} has no pruner of its own: name one with prune.")
    else:
        _one_of("prune", prune, _PRUNER_OF.values())
    for name, pruner in _PRUNER_OF.items():
        if getattr(options, name) is not None and prune != pruner:
            raise PlaintreeError(f"{name} applies only with prune={pruner!r}.")
    if options.surrogates is not None and algorithm != "cart":
        raise PlaintreeError(f"surrogates applies only to cart, not to {algorithm}.")
    options = replace(options, prune=prune)
    if options.simplicity is not None and not options.sizes_itself:
        raise PlaintreeError("simplicity applies only to auto, when it chooses its own size.")
    sizes = ("max_depth", "max_leaves", "min_leaf", "min_split")
    largest = dict.fromkeys(sizes, _LARGEST_SIZE) | {"surrogates": len(table.columns)}
    given = ((name, getattr(options, name)) for name in largest)
    clamped: dict[str, Any] = {name: size and min(size, largest[name]) for name, size in given}
    return replace(options, **clamped)


def _check_regression(table: Table, options: Options) -> None:
    if options.algorithm in ("id3", "c45"):
        raise PlaintreeError(
            f"{options.algorithm} only classifies. For regression use auto or cart."
        )
    for name in ("class_weight", "costs"):
        if getattr(options, name) is not None:
            raise PlaintreeError(f"{name} applies only to classification, not to regression.")
    if options.prune == "pessimistic":
        raise PlaintreeError("prune='pessimistic' applies only to classification.")
    if max(table.target.max(), -table.target.min()) > _LARGEST_TARGET:
        raise PlaintreeError(f"Target {table.schema.target!r} has values past 1e140: rescale it.")


def check_ranges(options: Options) -> None:
    for name, least in _LEAST.items():
        value = getattr(options, name)
        if (value is not None or name == "seed") and not is_count(value, least):
            raise PlaintreeError(
                f"{name} must be a whole number of at least {least}, not {value!r}."
            )
    _within("min_gain", options.min_gain, 0, inf, "a number of at least 0")
    _within("simplicity", options.simplicity, 0, 1, "a number from 0 to 1")
    _within("confidence", options.confidence, 1e-12, 0.5, "above 0 and at most 0.5")
    if not (isinstance(options.cp, str) and options.cp == "cv"):
        _within("cp", options.cp, 0, inf, "a number of at least 0, or 'cv'")
    if not isinstance(options.holdout, Table):
        _within("holdout", options.holdout, 1e-12, 1 - 1e-12, "a share between 0 and 1, or a table")


def _within(name: str, value: object, low: float, high: float, wanted: str) -> None:
    if value is None:
        return
    if not (isinstance(value, Real) and isfinite(value) and low <= float(value) <= high):
        raise PlaintreeError(f"{name} must be {wanted}, not {value!r}.")


def _one_of(name: str, value: object, choices: Iterable[str], where: str = "") -> None:
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise PlaintreeError(
            f"{name}{where} must be one of {listed}, not {value!r}.{suggestion(value, choices)}"
        )


def cost_matrix(schema: Schema, costs: object) -> Floats | None:
    """(actual, predicted). Errors that are not named cost 1."""
    if costs is None:
        return None
    if not isinstance(costs, Mapping) or any(
        not isinstance(pair, tuple) or len(pair) != 2 for pair in costs
    ):
        raise PlaintreeError("costs must be a dict of the form {(actual, predicted): cost}.")
    matrix = 1 - np.eye(len(schema.classes))
    for (actual, predicted), cost in costs.items():
        _within(
            f"The cost of {(actual, predicted)!r}",
            "none" if cost is None else cost,
            0,
            inf,
            "at least 0",
        )
        matrix[_class(schema, actual, "costs"), _class(schema, predicted, "costs")] = cost
    if not matrix.any():
        raise PlaintreeError("costs are all zero, so no prediction is better than another.")
    return matrix


def class_factors(schema: Schema, class_weight: object) -> Floats:
    if not isinstance(class_weight, Mapping):
        raise PlaintreeError(f"class_weight must be a dict or 'balanced', not {class_weight!r}.")
    factors = np.ones(len(schema.classes))
    for label, factor in class_weight.items():
        _within(f"The class_weight of {label!r}", factor, 1e-100, 1e100, "above 0")
        factors[_class(schema, label, "class_weight")] = factor
    return factors


def balancing_factors(totals: Floats) -> Floats:
    """For each class's total weight, what makes the classes that occur weigh the same."""
    factors: Floats = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    return factors


def _class(schema: Schema, label: object, option: str) -> int:
    """On the command line every label is text, so text that reads the same matches too."""
    for index, each in enumerate(schema.classes):
        if each == label:
            return index
    for index, each in enumerate(schema.classes):
        if str(each) == str(label):
            return index
    raise PlaintreeError(
        f"{option} names {label!r}, which is not a class of {schema.target!r}."
        + suggestion(label, schema.classes)
    )
