"""Everything that a model must satisfy before it is used. Kernels check no index themselves."""

import re
from itertools import pairwise

import numpy as np

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.data.schema import TEMPORAL, WITH_LEVELS, Schema
from plaintree.errors import PlaintreeError
from plaintree.options.keywords import check_values
from plaintree.tree.fit_options import KEPT, as_given
from plaintree.tree.model import BLEND, STOP, TYPED, Model

_SLACK = 1e-6  # For sums of shares.
_LARGEST_SUM = 1e300
_LATEST_MOMENT = 2**62


class DamageError(Exception):
    """What is wrong with a model, as a clause."""


def require(holds: bool | np.bool_ | Mask, fault: str) -> None:
    if not (holds.all() if isinstance(holds, np.ndarray) else holds):
        raise DamageError(fault)


def check_model(model: Model) -> None:
    """Each step relies on those before it."""
    for name in (model.algorithm, model.criterion):
        require(bool(re.fullmatch(r"\w{1,40}", name)), "the algorithm or criterion is no name")
    _check_schema(model.schema)
    _check_shape(model)
    with np.errstate(all="ignore"):
        _check_tests(model)
        _check_listed_levels(model)
        _check_competitors(model)
        _check_amounts(model)
    _check_fit_options(model)


def _check_fit_options(model: Model) -> None:
    kept = model.fit_options or {}
    require(kept.keys() <= KEPT, "it keeps an unknown option")
    try:
        check_values(as_given(kept, model.schema))
    except PlaintreeError as error:
        raise DamageError(str(error).rstrip(".")) from None
    if monotone := kept.get("monotone"):
        require(set(monotone) <= set(model.schema.names), "a monotone column is not an input")
        require(bool(model.schema.classes) == (model.positive is not None), "no class is monotone")


def _check_schema(schema: Schema) -> None:
    require(len(set(schema.names)) == len(schema.names), "two columns have the same name")
    for column in schema.columns:
        if column.kind == "integer":
            whole = [level for level in column.levels if type(level) is int]
            is_rising = all(low < high for low, high in pairwise(whole))
            require(is_rising and len(whole) == len(column.levels), "landmarks are out of order")
        elif column.kind == "boolean":
            truths = [level for level in column.levels if type(level) is bool]
            require(truths == [False, True] == [*column.levels], "a boolean has other levels")
        else:
            require(column.has_levels or not column.levels, "a column of numbers has levels")


def _check_shape(model: Model) -> None:
    n_children, n_tests, fallback = (model.nodes[f] for f in ("n_children", "n_tests", "fallback"))
    inner = n_children > 0
    require(model.n_nodes > 0, "it has no nodes")
    require((n_children >= 0) & (n_tests >= 0), "a count is negative")
    require(n_children.sum(dtype=np.int64) == model.n_nodes - 1, "branches and nodes do not tally")
    require(model.first_child[inner] > np.flatnonzero(inner), "its nodes form a cycle")
    require(n_tests.sum(dtype=np.int64) == len(model.tests), "tests and nodes do not tally")
    require((n_tests > 0) == inner, "a split has no test, or a leaf has one")
    is_branch = (fallback >= 0) & (fallback < n_children)
    require(
        is_branch | (fallback == STOP) | (inner & (fallback == BLEND)), "a fallback is no branch"
    )


def _branch_counts(model: Model) -> Ints:
    """(tests,): how many branches each test's node has."""
    return np.repeat(model.nodes["n_children"], model.nodes["n_tests"])


def _check_tests(model: Model) -> None:
    tests, n_branches = model.tests, _branch_counts(model)
    column, cut = tests["column"], tests["cut"]
    require((column >= 0) & (column < len(model.schema.columns)), "a test reads no known column")
    for field in ("blank", "unseen", "rest"):
        require((tests[field] >= STOP) & (tests[field] < n_branches), "a test leads to no branch")
    require((tests["low"] == 0) | (tests["low"] == 1), "a test leads to no branch")
    require(np.isnan(cut) | (n_branches == 2), "a cut does not have two branches")
    kinds = _kinds(model.schema, column)
    require(~np.isnan(cut) | np.isin(kinds, WITH_LEVELS), "a test has no cut")
    _check_cuts(model.schema, column, cut)
    strict = tests["strict"] & (kinds != "number")
    require(~np.isinf(cut[strict]), "a cut is out of range")


def _kinds(schema: Schema, columns: Ints) -> Array:
    return np.array([column.kind for column in schema.columns], "U8")[columns]


def _level_counts(schema: Schema, columns: Ints) -> Ints:
    return np.array([len(column.levels) for column in schema.columns], np.int64)[columns]


def _check_cuts(schema: Schema, columns: Ints, cuts: Floats) -> None:
    kinds = _kinds(schema, columns)
    is_moment = np.isin(kinds, TEMPORAL)
    is_index = (cuts >= 0) & (cuts < _level_counts(schema, columns))
    in_range = np.where(is_moment, np.abs(cuts) < _LATEST_MOMENT, is_index | (kinds == "number"))
    require(in_range | np.isnan(cuts) | (cuts == np.inf), "a cut is out of range")


def _check_listed_levels(model: Model) -> None:
    first, count = (model.tests[field].astype(np.int64) for field in ("first_level", "n_levels"))
    codes, branches = model.levels["code"], model.levels["branch"]
    inside = (first >= 0) & (count >= 0) & ((first + count <= len(codes)) | (count == 0))
    require(inside, "a test lists levels that are not there")
    require((codes >= 0) & (branches >= STOP), "a level's code or branch is negative")
    listing = count > 0
    first, count = first[listing], count[listing]
    last = first + count - 1
    falls = np.cumsum(np.diff(codes, prepend=-1) <= 0)
    require(falls[first] == falls[last], "a test's levels are out of order")
    n_levels = _level_counts(model.schema, model.tests["column"][listing])
    require(codes[last] < n_levels, "a test lists a level that its column lacks")
    highest = _highest_in_spans(branches, first, count)
    require(highest < _branch_counts(model)[listing], "a level leads to no branch")


def _highest_in_spans(values: Ints, first: Ints, count: Ints) -> Ints:
    """The maximum of each span. Spans may overlap, so scanning each could take quadratic time."""
    highest, width = np.zeros(len(first), values.dtype), 1
    while (count >= width).any():  # Here `values[i]` is the maximum of `width` values from i on.
        fits = (count >= width) & (count < 2 * width)
        highest[fits] = np.maximum(values[first[fits]], values[(first + count - width)[fits]])
        values, width = np.maximum(values[:-width], values[width:]), 2 * width
    return highest


def _check_competitors(model: Model) -> None:
    columns = model.nodes["competitor_column"]
    require(
        (columns >= -1) & (columns < len(model.schema.columns)), "a competitor is no known column"
    )
    named = columns >= 0
    require(np.isfinite(model.nodes["competitor_gain"][named]), "a gain is not a number")
    _check_cuts(model.schema, columns[named], model.nodes["competitor_cut"][named])


def _check_amounts(model: Model) -> None:
    nodes, values = model.nodes, model.values
    for amounts in (model.rows, model.weights):
        require((amounts >= 0) & (amounts < _LARGEST_SUM), "a count is negative or not a number")
        is_uncounted = model.algorithm == TYPED and not (model.rows.any() or amounts.any())
        require(amounts[0].sum() > 0 or is_uncounted, "the root has no rows")
    require(np.isfinite(values), "a prediction is not a number")
    require(np.isfinite(nodes["adjustment"]), "a mean is not a number")
    require((nodes["deviance"] >= 0) & (nodes["deviance"] < np.inf), "a deviance is out of range")
    is_rate = not model.schema.classes and (values >= 0).all()
    require(is_rate or not model.is_poisson, "a Poisson tree does not predict rates")
    require(np.isfinite(nodes["gain"][nodes["n_children"] > 0]), "a gain is not a number")
    require(~(nodes["spread"] < 0), "a spread is negative")
    require((nodes["share"] >= 0) & (nodes["share"] <= 1 + _SLACK), "a share is not from 0 to 1")
    shared = np.bincount(model.parent[1:], nodes["share"][1:], model.n_nodes)
    require(np.abs(shared[nodes["fallback"] == BLEND] - 1) < _SLACK, "shares do not add up to 1")
    if model.schema.classes:
        require(values >= 0, "a probability is negative")
        require(np.abs(values.sum(axis=1) - 1) < _SLACK, "probabilities do not add up to 1")
    classes = range(len(model.schema.classes))
    require(model.positive in (None, *classes), "the class of interest is not a class")
    require(model.cutoff is None or 0 <= model.cutoff <= 1, "the cut-off is not a probability")
    require(model.cutoff is None or model.positive is not None, "the cut-off names no class")
    if model.costs is not None:
        require(bool(model.schema.classes), "a regression tree has costs")
        require(np.isfinite(model.costs).all() and model.costs.any(), "the costs are unusable")
