"""The fixed text of an exported Python module."""

HEAD = '''\
"""A decision tree, written by plaintree. It needs only Python's standard library.

Call predict(row) with a dict from column names to values. None and NaN are missing.
"""

import re
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from numbers import Real
'''

CLASSIFIER = '''\
def predict(row):
    """The predicted class."""
    merits = predict_proba(row)
    if CUTOFF is not None and merits[POSITIVE] >= CUTOFF * (1 - TOLERANCE):
        return CLASSES[POSITIVE]
    if COSTS:
        largest = max(abs(cost) for costs in COSTS for cost in costs)
        merits = [-sum(p * c for p, c in zip(merits, costs)) / largest for costs in zip(*COSTS)]
    if CUTOFF is not None:
        merits[POSITIVE] = float("-inf")
    best = max(merits)
    return next(label for label, merit in zip(CLASSES, merits) if merit >= best - TOLERANCE)


def predict_proba(row):
    """The probability of each of CLASSES."""
    probabilities = [0.0] * len(CLASSES)
    for node, part in _ends(row):
        for place, probability in _ANSWERS[node].items():
            probabilities[place] += part * probability
    return probabilities
'''

REGRESSOR = '''\
def predict(row):
    """The predicted number."""
    return sum(part * _ANSWERS[node] for node, part in _ends(row))
'''

WALK = '''\
def apply(row):
    """The number of the node where the row ends, or where it is first shared among branches."""
    end = _follow(_node_0, _Row(row))
    return end if isinstance(end, int) else end[0]


def _ends(row):
    """The nodes that answer for a row, each with its part in the answer."""
    row, waiting = _Row(row), [(_node_0, 1.0)]
    while waiting:
        step, part = waiting.pop()
        end = _follow(step, row)
        if isinstance(end, int):
            yield end, part
        else:
            waiting.extend((child, part * share) for child, share in reversed(end[1]))


def _follow(step, row):
    while callable(step):
        step = step(row)
    return step
'''

TREE = """\
# The tree. Each function gives the number of the node that answers, or the function that carries
# on. For a row that is shared among branches it gives (node, [(branch, share), ...]).
"""
