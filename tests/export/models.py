"""Trees built by hand or at random, in shapes that no small table makes a learner grow."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from math import inf, nan, nextafter

import numpy as np

from plaintree.api.tree import Tree
from plaintree.data.schema import Column, Schema
from plaintree.tree.model import BLEND, LEVEL, NODE, PASS, STOP, TEST, Model

HOSTILE = [
    *["O'Neil", "a,b", "<5 & up", "$5-$10", "[red]", "</script>", "back\\slash", "two\nlines"],
    *["ends\\", '"quoted"', "`tick`", "100%s", "{x}", "晴", "--", "a", "A", "a ", "&amp;", "😀"],
]


@dataclass
class Node:
    counts: list
    tests: list = field(default_factory=list)
    children: list = field(default_factory=list)
    fallback: int = STOP


def cut(column, at, *, strict=False, low=0, blank=PASS, unseen=STOP):
    return (column, at, strict, low, blank, unseen, PASS, [])


def among(column, branches, *, blank=PASS, unseen=STOP):
    listed = [(code, branch) for code, branch in enumerate(branches) if branch != PASS]
    return (column, nan, False, 0, blank, unseen, PASS, listed)


def split(tests, *children, fallback=STOP):
    counts = np.sum([child.counts for child in children], axis=0).tolist()
    return Node(counts, tests if isinstance(tests, list) else [tests], list(children), fallback)


def leaf(*counts):
    return Node(list(counts))


def build(columns, root, classes=("a", "b"), costs=None, target="y", weights=1):
    """A Tree. With no classes, a node's mean is its first count less its second."""
    order, shares = [root], [1.0]
    for node in order:
        order += node.children
        shares += [sum(child.counts) / (sum(node.counts) or 1) for child in node.children]
    nodes = np.zeros(len(order), NODE)
    nodes["n_children"] = [len(node.children) for node in order]
    nodes["n_tests"] = [len(node.tests) for node in order]
    nodes["fallback"] = [node.fallback for node in order]
    nodes["share"], nodes["competitor_column"] = shares, -1
    tests, levels = [], []
    for *fields, listed in (test for node in order for test in node.tests):
        tests.append((*fields, len(levels), len(listed), 1.0))
        levels += listed
    rows = np.array([node.counts for node in order], float)
    values = np.where(rows.any(axis=1, keepdims=True), rows, 1) * weights
    values /= values.sum(axis=1, keepdims=True)
    if not classes:
        values, rows = (rows[:, :1] - rows[:, 1:2]) / 7, rows.sum(axis=1, keepdims=True)
    model = Model(
        Schema(tuple(columns), target, tuple(classes)),
        "c45",
        "entropy",
        nodes,
        np.array(tests, TEST),
        np.array(levels, LEVEL),
        rows,
        rows * weights,
        values,
        None if costs is None else np.array(costs, float),
    )
    return Tree(model)


def chain(depth, fallback=BLEND, n_columns=1, n_classes=2):
    """Each node sheds one leaf."""
    columns = [Column(f"x{n}", "number") for n in range(n_columns)]
    node = leaf(*np.eye(n_classes)[depth % n_classes])
    for step in reversed(range(depth)):
        shed = leaf(*np.eye(n_classes)[step % n_classes])
        node = split(cut(step % n_columns, step + 0.5), shed, node, fallback=fallback)
    return build(columns, node, "abcdefgh"[:n_classes])


def balanced(depth, fallback=BLEND):
    """Every path asks one question of each column."""
    rng = np.random.default_rng(0)
    tier = [leaf(*rng.integers(1, 9, 3)) for _ in range(2**depth)]
    for column in reversed(range(depth)):
        pairs = zip(tier[::2], tier[1::2], strict=True)
        tier = [split(cut(column, 0.5), *pair, fallback=fallback) for pair in pairs]
    return build([Column(f"x{n}", "number") for n in range(depth)], tier[0], "abc")


@dataclass
class Source:
    """A column, the encoded cuts to try on it, and raw values on and beside those cuts."""

    column: Column
    cuts: list
    values: list


def number_source(name, cuts, infinite=False):
    values = [nextafter(at, way) for at in cuts for way in (-inf, at, inf)]
    values = [value for value in values if infinite or abs(value) < inf]
    return Source(Column(name, "number", has_blanks=True), [*cuts, inf], [*values, nan])


def level_source(name, levels, strangers, kind="category"):
    return Source(Column(name, kind, tuple(levels), True), [], [*levels, *strangers])


def every_kind(infinite=False):
    days, ticks = [-1, 0, 19_782], [-1, 1_700_000_000_999_600, 2**57]
    big = (-(2**62), 2**53, 2**53 + 1, 2**62 + 1)
    epoch = datetime(1970, 1, 1)
    return [
        number_source("x", [-2.45, 0.0, 0.1, 2e-05, 16777216.5, 1e300, 1 / 3], infinite),
        number_source("far", [-inf, 5e-324, 1.5e22], infinite),
        Source(
            Column("day", "date"),
            [*days, 0.5, inf],
            [date(1970, 1, 1) + timedelta(day + step) for day in days for step in (-1, 0, 1)],
        ),
        Source(
            Column("when", "datetime"),
            ticks,
            [
                epoch + timedelta(microseconds=tick + step)
                for tick in ticks
                for step in (-9, -8, -1, 0, 1, 16, 17)
            ],
        ),
        Source(Column("id", "integer", big), [0, 1, 2], [n + d for n in big for d in (-1, 0, 1)]),
        level_source("text", HOSTILE[:8], ["o'neil", "a,b ", "", "?", " ? ", "\t"]),
        level_source("case", ["a", "A", "a ", "?", "é"], ["e", "", " ?", "A "]),
        level_source("code", [1, 2, 30], [0, 4]),
        level_source("rate", [0.1, 2.5], [0.3, nan]),
        level_source("digits", ["007", "7", "1.10"], ["07", "1.1"]),
        level_source("flag", [False, True], [], "ordered"),
        level_source("size", ["low", "medium", "high", "top"], ["LOW"], "ordered"),
    ]


def random_tree(rng, sources, style, classes=("a", "b", "c"), costs=None, depth=4):
    """A tree that routes as those of `style` do: "c45", "cart" or "auto"."""

    def ask():
        index = int(rng.integers(len(sources)))
        column, two = sources[index].column, [0, 1]
        fates = {
            "c45": {},
            "cart": {"unseen": PASS},
            "auto": {"blank": rng.choice(two), "unseen": rng.choice(two)},
        }[style]
        count = len(column.levels)
        if column.kind == "category" and style == "c45":
            return among(index, range(count)), count
        if column.kind == "category":
            return among(
                index, rng.choice([*two, PASS] if style == "cart" else two, count), **fates
            ), 2
        at = rng.choice(sources[index].cuts or range(count - 1))
        # No learner asks for a value below -inf, or for a strict cut at a landmark.
        strict = style == "cart" and column.kind != "integer" and at > -inf
        strict = strict and (at < inf or column.kind == "number")
        return cut(index, at, strict=strict, low=rng.choice(two), **fates), 2

    def grow(room):
        if not room or rng.random() < 0.15:
            counts = rng.integers(0, 3, len(classes) or 2)
            return leaf(*(counts if counts.any() else counts + 1))
        test, n_children = ask()
        tests = [test, *(ask()[0] for _ in range(rng.integers(3) if style == "cart" else 0))]
        children = [grow(max(room - 1 - n_children // 5, 0)) for _ in range(n_children)]
        if n_children > 2 and rng.random() < 0.5:
            children[0] = leaf(*[0] * (len(classes) or 2))
        return split(tests, *children, fallback=BLEND if style == "c45" else rng.integers(2))

    return build([source.column for source in sources], grow(depth), classes, costs)


def random_rows(rng, sources, count):
    """Columns of raw values, a fifth of them blank."""
    return {
        source.column.name: [
            None if row and rng.random() < 0.2 else source.values[rng.integers(len(source.values))]
            for row in range(count)
        ]
        for source in sources
    }
