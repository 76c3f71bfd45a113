"""Trees for the tests of pictures and pages: tiny fits, and made-up ones of any shape."""

import random
from datetime import date, datetime, timedelta

import numpy as np

import plaintree as pt
from plaintree.data.schema import Column, Schema
from plaintree.tree.model import BLEND, LEVEL, NODE, PASS, STOP, TEST, Model
from tests.corpus import EXAMPLES

HOSTILE = [
    "O'Neil",
    "a,b",
    "<5 & up",
    "$5-$10",
    "[red]",
    "</script>",
    "back\\slash",
    "new\nline",
    '"><img src=x onerror=alert(1)>',
    "{{ 7 * 7 }}",
    "<!--",
    "nul\x00",
]
BIG = 2**60
COLUMNS = (
    Column("x", "number", has_blanks=True),
    Column("id", "integer", tuple(BIG + 2 * step for step in range(4))),
    Column("day", "date"),
    Column("seen at", "datetime", has_blanks=True),
    Column("a_name_that_is_too_long_for_one_line", "category", ("red", "green", "blue", "grey")),
    Column("size", "ordered", ("low", "medium", "high")),
)
_EPOCH = datetime(1970, 1, 1)
_DAY, _MOMENT = 19_800, 1_700_000_000_000_000


def tennis():
    return pt.fit(EXAMPLES / "play-tennis.csv", algorithm="id3")


def unpruned(data, algorithm="id3", **options):
    if algorithm != "id3":
        options = {"prune": False, "min_leaf": 1, "min_split": 2} | options
    return pt.fit(data, algorithm=algorithm, **options)


def hostile():
    """Every awkward text as a column's name, a level, a class and a target."""
    return unpruned({"<b>$x$</b>": HOSTILE, "</title>&amp;": HOSTILE})


def made_up(seed, n_splits=12, n_classes=3, chain=False):
    """A tree with every kind of column, test and fallback. No classes makes it a regression."""
    chance = random.Random(seed)
    nodes, tests, levels = [], [], []
    n_nodes = 1
    while len(nodes) < n_nodes:
        node = np.zeros((), NODE)
        node["fallback"], node["competitor_column"], node["spread"] = STOP, -1, chance.random()
        is_last = len(nodes) == n_nodes - 1
        if n_splits and (is_last or (not chain and chance.random() < 0.6)):
            n_splits -= 1
            index = chance.randrange(len(COLUMNS))
            n_branches = chance.choice([2, 3, 4]) if index == 4 and not chain else 2
            stand_ins = chance.sample(range(len(COLUMNS)), chance.randrange(3) * (n_branches == 2))
            tests += [_test(chance, each, n_branches, levels) for each in (index, *stand_ins)]
            node["n_children"], node["n_tests"] = n_branches, 1 + len(stand_ins)
            node["fallback"] = chance.choice([0, 1, STOP, BLEND, BLEND])
            node["gain"] = chance.random()
            n_nodes += n_branches
        nodes.append(node)
    schema = Schema(COLUMNS, "y", tuple("abcdefghijklmnop"[:n_classes]))
    rows = np.random.default_rng(seed).integers(1, 9, (n_nodes, n_classes or 1)).astype(float)
    values = np.zeros_like(rows)
    costs = (1 - np.eye(n_classes)) * rows[0] if n_classes and seed % 2 else None
    arrays = np.array(nodes, NODE), np.array(tests, TEST), np.array(levels, LEVEL)
    model = Model(schema, "cart", "gini", *arrays, rows, rows, values, costs)
    for node in reversed(range(n_nodes)):
        if children := model.children(node):
            rows[node] = rows[children].sum(axis=0)
            model.nodes["share"][children] = rows[children].sum(axis=1) / rows[node].sum()
    shares = rows / rows.sum(axis=1, keepdims=True)
    values[:] = shares if n_classes else np.random.default_rng(seed).normal(size=rows.shape)
    return pt.Tree(model)


def made_up_row(chance):
    """A row for `made_up`, with values on and beside its cuts, blanks and new values."""
    step = chance.randrange(-1, 5)
    row = [
        chance.choice([step / 10, step / 10, float("inf"), float("-inf")]),
        BIG + chance.randrange(-1, 8),
        date(1970, 1, 1) + timedelta(_DAY + chance.randrange(-1, 5)),
        _EPOCH + timedelta(microseconds=_MOMENT + chance.randrange(-1, 5)),
        chance.choice([*COLUMNS[4].levels, "pink"]),
        chance.choice([*COLUMNS[5].levels, "huge"]),
    ]
    pairs = zip(COLUMNS, row, strict=True)
    return {column.name: None if chance.random() < 0.25 else value for column, value in pairs}


def _test(chance, index, n_branches, levels):
    step, first, strict = chance.randrange(4), len(levels), chance.random() < 0.5
    cut = [step / 10, step, _DAY + step, _MOMENT + step, np.nan, step % 2 + 0.5][index]
    if index == 0 and chance.random() < 0.2:
        cut, strict = np.inf, False
    if index == 4:
        levels += [(code, code % n_branches) for code in range(max(n_branches, 3))]
    blank = chance.choice([0, 1, PASS, PASS])
    unseen, rest = (chance.choice([0, 1, PASS, STOP]) for _ in range(2))
    low = chance.randrange(2)
    return (
        index,
        cut,
        strict and index != 1,
        low,
        blank,
        unseen,
        rest,
        first,
        len(levels) - first,
        1,
    )
