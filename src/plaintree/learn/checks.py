"""Refuse options that cannot apply to this learner or this table, before any work is done."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from plaintree.arrays import Floats
from plaintree.data.exposure import check_events
from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.learn.constraints import with_constraints_settled
from plaintree.options import Options
from plaintree.options.keywords import options_of
from plaintree.options.table import CRITERIA, PRUNERS, Learning
from plaintree.options.values import choice, number
from plaintree.tree.classes import class_index

_OF_NUMBERS = ("squared_error", "poisson")
_LARGEST_SIZE = 10**15  # Beyond any table, and within a kernel's integers.
_LARGEST_TARGET = 1e140  # Its square, summed over the rows, must not overflow.


def checked(table: Table, options: Options) -> Options:
    """The options, with `prune` settled as a pruner's name or False."""
    algorithm, task = options.algorithm, table.schema.task
    if task == "regression":
        _check_regression(table, options)
    if options.criterion is not None:
        criteria = CRITERIA[algorithm] if task == "classification" else _OF_NUMBERS
        choice(criteria).checked(f"criterion for {algorithm} {task}", options.criterion)
    if not isinstance(options.prune, str):
        if options.prune and algorithm not in PRUNERS:
            raise PlaintreeError(f"{algorithm} has no pruner of its own: name one with prune.")
        prunes = options.prune is None or bool(options.prune)
        options = replace(options, prune=prunes and PRUNERS.get(algorithm, False))
    for name, option in options_of(Learning).items():
        if getattr(options, name) is None:
            continue
        if option.task not in (None, task):
            raise PlaintreeError(f"{name} applies only to {option.task}, not to {task}.")
        if algorithm not in option.learners:
            learners = " and ".join(option.learners)
            raise PlaintreeError(f"{name} applies only to {learners}, not to {algorithm}.")
        if option.pruners and options.prune not in option.pruners:
            pruners = " or ".join(map(repr, option.pruners))
            raise PlaintreeError(f"{name} applies only with prune={pruners}.")
    named_positive(table.schema, options)
    if not options.sizes_itself and (options.simplicity is not None or options.search):
        name = "search" if options.search else "simplicity"
        raise PlaintreeError(f"{name} applies only to auto, when it chooses its own size.")
    sizes = ("max_depth", "max_leaves", "min_leaf", "min_split")
    largest = dict.fromkeys(sizes, _LARGEST_SIZE) | {"surrogates": len(table.columns)}
    given = ((name, getattr(options, name)) for name in largest)
    clamped: dict[str, Any] = {name: size and min(size, largest[name]) for name, size in given}
    return with_constraints_settled(table, replace(options, **clamped))


def _check_regression(table: Table, options: Options) -> None:
    if options.algorithm in ("id3", "c45"):
        raise PlaintreeError(
            f"{options.algorithm} only classifies. For regression use auto or cart."
        )
    if options.prune == "pessimistic":
        raise PlaintreeError("prune='pessimistic' applies only to classification.")
    if options.criterion == "poisson":
        check_events(table)
    if max(table.target.max(), -table.target.min()) > _LARGEST_TARGET:
        raise PlaintreeError(f"Target {table.schema.target!r} has values past 1e140: rescale it.")


def named_positive(schema: Schema, options: Options) -> int | None:
    """The place of the class that the option `positive` names."""
    return None if options.positive is None else class_index(schema, options.positive, "positive")


def cost_matrix(schema: Schema, costs: Mapping[tuple[Any, Any], float] | None) -> Floats | None:
    """(actual, predicted). Errors that are not named cost 1."""
    if costs is None:
        return None
    matrix = 1 - np.eye(len(schema.classes))
    for (actual, predicted), cost in costs.items():
        number("at least 0", 0).checked(f"The cost of {(actual, predicted)!r}", cost)
        matrix[class_index(schema, actual, "costs"), class_index(schema, predicted, "costs")] = cost
    if not matrix.any():
        raise PlaintreeError("costs are all zero, so no prediction is better than another.")
    return matrix


def class_factors(schema: Schema, class_weight: Any) -> Floats:
    factors = np.ones(len(schema.classes))
    for label, factor in class_weight.items():
        number("above 0", 1e-100, 1e100).checked(f"The class_weight of {label!r}", factor)
        factors[class_index(schema, label, "class_weight")] = factor
    return factors


def balancing_factors(totals: Floats) -> Floats:
    """For each class's total weight, what makes the classes that occur weigh the same."""
    factors: Floats = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    return factors
