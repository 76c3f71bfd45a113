import operator
import re
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plaintree.data.schema import Column
from plaintree.text import format_number
from plaintree.tree.conditions import edge_conditions, format_cut, walk_conditions
from plaintree.tree.model import PASS
from tests.export import models
from tests.export.engines import quietly
from tests.export.models import among, build, cut, leaf, split

X = Column("x", "number", has_blanks=True)
C = Column("c", "category", tuple("abcdef"), has_blanks=True)
SIZE = Column("size", "ordered", ("xs", "s", "m", "l", "xl"))


def fork(test, left=None, right=None):
    return split(test, left or leaf(1, 0), right or leaf(0, 1), fallback=0)


def edges(column, root):
    found = edge_conditions(build([column], root)._model)
    return [str(found[node]) for node in sorted(found)]


def paths(column, root):
    walk = walk_conditions(build([column], root)._model)
    return {node: str(path[0]) for node, _, path in walk if path}


@pytest.mark.parametrize(
    ("column", "test", "expected"),
    [
        (X, cut(0, 2.5), ["x <= 2.5", "x > 2.5"]),
        (X, cut(0, 2.0, strict=True, low=1), ["x >= 2", "x < 2"]),
        (X, cut(0, 2e-5, blank=1), ["x <= 0.00002", "x > 0.00002 or missing"]),
        (X, cut(0, inf, blank=1), ["x is not missing", "x is missing"]),
        (X, cut(0, -inf), ["x <= -inf", "x > -inf"]),
        (Column("x", "number"), cut(0, 1, blank=0), ["x <= 1", "x > 1"]),
        (Column("d", "date"), cut(0, -0.5), ["d <= 1969-12-31", "d > 1969-12-31"]),
        (Column("d", "date"), cut(0, 0.5, strict=True), ["d < 1970-01-02", "d >= 1970-01-02"]),
        (
            Column("n", "integer", (2**53 + 1,)),
            cut(0, 0),
            [f"n {s} {2**53 + 1}" for s in ("<=", ">")],
        ),
        (C, among(0, [0, 0, 1, 1, 1, 1]), ["c in {a, b}", "c not in {a, b}"]),
        (C, among(0, [0, 0, 0, 1, 1, 1], blank=0), ["c in {a, b, c} or missing", "c in {d, e, f}"]),
        (C, among(0, [0, 1, 1, 1, 1, PASS]), ["c = a", "c not in {a, f}"]),
        (C, among(0, [0] * 6, blank=1), ["c is not missing", "c is missing"]),
        (SIZE, cut(0, 1), ["size <= s", "size >= m"]),
        (SIZE, cut(0, 0), ["size = xs", "size >= s"]),
    ],
)
def test_edges(column, test, expected):
    assert edges(column, fork(test)) == expected


def test_a_name_with_a_comma_is_quoted_in_a_list():
    column = Column("c", "category", ("a,b", "c", "d", "e"))
    assert edges(column, fork(among(0, [0, 0, 1, 1])))[0] == 'c in {"a,b", c}'


def test_a_path_is_merged_into_an_interval():
    root = fork(cut(0, 25, blank=1), right=fork(cut(0, 40, blank=0)))
    assert [paths(X, root)[node] for node in (3, 4)] == ["25 < x <= 40 or missing", "x > 40"]


def test_ordered_levels_merge_into_an_interval_but_an_edge_keeps_its_one_bound():
    root = fork(cut(0, 0), right=fork(cut(0, 2)))
    assert paths(SIZE, root)[3] == "s <= size <= m"
    assert edges(SIZE, root)[2:] == ["size <= m", "size >= l"]


def test_an_edge_leaves_out_what_cannot_reach_it():
    root = fork(
        among(0, [0, 0, 1, 1, 1, 1], blank=0), right=fork(among(0, [0, 0, 0, 1, 1, 1], blank=0))
    )
    assert edges(C, root)[2:] == ["c = c", "c != c"]
    assert paths(C, root)[4] == "c in {d, e, f}"


def test_not_in_counts_a_level_that_a_surrogate_can_bring():
    root = fork(among(0, [0, 1, 1, 1, 1, PASS]), right=fork(among(0, [PASS, 0, 1, 1, 1, PASS])))
    assert edges(C, root)[3] == "c not in {b, f}"


def test_the_branches_of_a_wide_split_share_their_list_of_levels():
    column = Column("c", "category", tuple(range(10_000)))
    wide = split(among(0, range(10_000)), *(leaf(1, 0) for _ in range(10_000)))
    model = build([column], fork(among(0, [0] * 9_999 + [1]), wide))._model
    walk = list(walk_conditions(model))[2:-1]
    assert len({id(c.possible) for _, edge, path in walk for c in (edge, path[0])}) == 2
    assert str(walk[7][1]) == "c = 7"


def is_true(text, value):
    """Read a printed condition as a person would."""
    text = text.removesuffix(" or missing")
    if listed := re.fullmatch(r"\w+ (not )?in \{(.*)\}", text):
        return (value in listed[2].split(", ")) != bool(listed[1])
    if re.fullmatch(r"\w+ (is|has) .*", text):
        return text.endswith(("is not missing", "has any value"))
    rank = SIZE.levels.index if "size" in text else float if "x " in text else str
    words = [value if word in ("x", "c", "size") else word for word in text.split()]
    signs = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
    signs["!="] = operator.ne
    return all(
        signs.get(sign, operator.eq)(rank(left), rank(right))
        for left, sign, right in zip(words[::2], words[1::2], words[2::2], strict=False)
    )


@pytest.mark.parametrize("style", ["c45", "auto"])
@pytest.mark.parametrize("seed", range(15))
def test_what_is_printed_is_true_of_just_the_rows_that_come_that_way(style, seed):
    rng = np.random.default_rng(seed)
    sources = [
        models.number_source("x", [-1.0, 0.1, 2.5]),
        models.level_source("c", "pqrstu", []),
        models.level_source("size", SIZE.levels, [], "ordered"),
    ]
    tree = models.random_tree(rng, sources, style)
    model = tree._model
    walk = list(walk_conditions(model))
    for _ in range(20):
        row = {s.column.name: s.values[rng.integers(len(s.values) - 1)] for s in sources}
        with quietly():
            taken = model.path(tree.apply(row))
        for node, edge, path in walk[1:]:
            met = all(is_true(str(each), row[each.column.name]) for each in path.values())
            assert met == (node in taken)
            if model.parent[node] in taken:
                assert is_true(str(edge), row[edge.column.name]) == (node in taken)


@given(st.floats(allow_nan=False))
def test_a_number_reads_back_as_itself(number):
    assert float(format_number(number)) == number


def test_moments_keep_only_the_digits_they_need():
    column = Column("t", "datetime")
    assert format_cut(column, 600e6) == "1970-01-01 00:10:00"
    assert format_cut(column, 1.5e6) == "1970-01-01 00:00:01.5"
