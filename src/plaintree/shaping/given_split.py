"""A split as a user names it: a cut, or groups of levels."""

from bisect import bisect_left
from collections.abc import Mapping
from math import inf, isfinite, nan
from typing import Any

import numpy as np

from plaintree.data.match import value_encoder
from plaintree.data.schema import TEMPORAL, Column
from plaintree.data.values import is_many, quoted
from plaintree.errors import PlaintreeError, suggestion
from plaintree.shaping.node_search import Split, listed
from plaintree.tree.conditions import format_cut, parse_cut, readable_cut
from plaintree.tree.model import LEVEL, Test

_NO_LEVELS = np.empty(0, LEVEL)


def split_at(index: int, column: Column, at: Any, strict: bool) -> Split:
    """`strict` is how the tree words its cuts. A large integer must be a landmark already."""
    if isinstance(at, Mapping):
        raise PlaintreeError("at must be a cut, or a list of groups of levels.")
    if column.kind == "category" or (column.has_levels and is_many(at)):
        return _grouping(index, column, at)
    if is_many(at):
        raise PlaintreeError(f"Column {quoted(column.name)} takes one cut as at, not groups.")
    cut = inf if isinstance(at, float) and at == inf else parse_cut(column, at)
    if cut == inf:
        return Split(index, inf, False, _NO_LEVELS, 2, blank=1)
    if column.kind == "integer":
        cut = bisect_left(column.levels, cut) if isfinite(cut) else cut
    strict = strict and not column.has_levels and column.kind != "integer"
    return Split(index, float(cut), strict, _NO_LEVELS, 2)


def as_given(split: Split, test: Test) -> Any:
    """The `at` that gives this split again. `test` is its decoded form."""
    column = test.column
    if np.isnan(split.cut):
        codes, branches = split.levels["code"], split.levels["branch"]
        order = np.argsort(branches, kind="stable")
        edges = np.searchsorted(branches[order], np.arange(1, split.n_branches))
        groups = np.split(codes[order], edges)
        return [[column.levels[code] for code in group.tolist()] for group in groups]
    if split.cut == inf:
        return inf
    if test.branches is not None:
        return column.levels[int(np.count_nonzero(test.branches == test.low)) - 1]
    return format_cut(column, readable_cut(test)) if column.kind in TEMPORAL else test.cut


def _grouping(index: int, column: Column, at: Any) -> Split:
    """One group, or levels that are not in groups at all, stand against all the others."""
    given = list(at) if is_many(at) else [at]
    if any(map(is_many, given)):
        groups = [list(group) if is_many(group) else [group] for group in given]
    else:
        groups = [given]
    branches = np.full(len(column.levels), 1 if len(groups) == 1 else -1)
    encode, seen = value_encoder(column), set()
    for branch, group in enumerate(groups):
        for level in group:
            if (code := int(encode(level))) < 0:
                raise PlaintreeError(
                    f"Column {quoted(column.name)} has no level {quoted(level)}."
                    + suggestion(level, column.levels)
                )
            if code in seen:
                raise PlaintreeError(f"at lists level {quoted(level)} twice.")
            seen.add(code)
            branches[code] = branch
    n_low = np.count_nonzero(branches == 0)
    is_in_order = n_low and (branches[:n_low] == 0).all() and (branches[n_low:] == 1).all()
    if column.kind != "category" and len(groups) <= 2 and is_in_order:
        return Split(index, n_low - 1.0, False, _NO_LEVELS, 2)
    codes = np.flatnonzero(branches >= 0)
    blank = groups.index([]) if len(groups) == 2 and [] in groups else -1
    return Split(index, nan, False, listed(codes, branches[codes]), max(len(groups), 2), blank)
