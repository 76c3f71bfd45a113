"""A slow tree learner written straight from the definitions, to check the engine against.

A row is `(values, label, weight, fraction)`, with None for a blank. `check` walks a fitted model
and confirms that each node is what the definitions give for the rows that reach it.
"""

from collections import defaultdict
from itertools import combinations, pairwise
from math import log2

import pytest

from plaintree.tree.model import PASS

CLOSE = 1e-9


def weight(rows):
    return sum(row[2] * row[3] for row in rows)


def count(rows):
    return sum(row[3] for row in rows)


def impurity(rows, criterion):
    """Weight times entropy, Gini or variance."""
    total = weight(rows)
    if criterion == "squared_error":
        mean = sum(row[1] * row[2] for row in rows) / total
        return sum(row[2] * (row[1] - mean) ** 2 for row in rows)
    classes = defaultdict(float)
    for _, label, own, fraction in rows:
        classes[label] += own * fraction
    if criterion == "gini":
        return total - sum(each**2 for each in classes.values()) / total
    return -sum(each * log2(each / total) for each in classes.values())


def gain(groups, criterion):
    known = [row for group in groups for row in group]
    return impurity(known, criterion) - sum(impurity(group, criterion) for group in groups)


def groupings(rows, column, kind):
    """Every way to split the rows whose value is known."""
    by_value = defaultdict(list)
    for row in rows:
        if row[0][column] is not None:
            by_value[row[0][column]].append(row)
    values = sorted(by_value)
    if kind == "multiway":
        sides = []
        if len(values) > 1:
            yield [by_value[value] for value in values]
    elif kind == "cut":
        sides = [values[: index + 1] for index, _ in enumerate(pairwise(values))]
    else:
        sides = [side for size in range(1, len(values)) for side in combinations(values, size)]
    for side in sides:
        yield [
            [row for value in values if (value in side) == wanted for row in by_value[value]]
            for wanted in (True, False)
        ]


def best_gains(rows, kinds, criterion, min_leaf):
    def allowed(groups, kind):
        return (kind == "multiway" and min_leaf == 1) or min(map(count, groups)) >= min_leaf - 1e-6

    gains = {
        column: [
            gain(each, criterion) for each in groupings(rows, column, kind) if allowed(each, kind)
        ]
        for column, kind in enumerate(kinds)
    }
    return {column: max(found) for column, found in gains.items() if found}


def branch_of(test, value):
    if value is None:
        return test.blank
    if test.branches is not None:
        return test.branches[test.column.levels.index(value)]
    return test.low if (value < test.cut if test.strict else value <= test.cut) else 1 - test.low


def check(model, rows, min_leaf=1, max_depth=None):
    """For an unpruned id3 or cart model whose only other limit is `min_split=2`."""
    id3, criterion = model.algorithm == "id3", model.criterion
    grouped = "multiway" if id3 else "subset"
    kinds = [grouped if each.kind == "category" else "cut" for each in model.schema.columns]
    waiting = [(0, rows, 0)]
    while waiting:
        node, rows, depth = waiting.pop()
        assert model.rows[node].sum() == pytest.approx(count(rows))
        assert model.weights[node].sum() == pytest.approx(weight(rows))
        gains = {}
        if len({row[1] for row in rows}) > 1 and count(rows) > 1.001 and depth != max_depth:
            gains = best_gains(rows, kinds, criterion, min_leaf)
        best, children = max(gains.values(), default=-1), model.children(node)
        assert bool(children) == (bool(gains) if id3 else best > CLOSE)
        if not children:
            continue
        tests = model.tests_at(node)
        assert tests[0].index == min(column for column in gains if gains[column] > best - CLOSE)
        groups, blanks = [[] for _ in children], []
        for row in rows:
            branch = branch_of(tests[0], row[0][tests[0].index])
            (blanks if branch == PASS else groups[branch]).append(row)
        assert gain([group for group in groups if group], criterion) == pytest.approx(
            best, abs=CLOSE
        )
        shares = [weight(group) / sum(map(weight, groups)) for group in groups]
        for row in blanks:
            if id3:
                for group, share in zip(groups, shares, strict=True):
                    group += [(*row[:3], row[3] * share)] if share else []
            else:
                branches = [branch_of(test, row[0][test.index]) for test in tests]
                majority = int(shares[1] > shares[0] + CLOSE)
                groups[next((each for each in branches if each != PASS), majority)].append(row)
        waiting += [(child, own, depth + 1) for child, own in zip(children, groups, strict=True)]
