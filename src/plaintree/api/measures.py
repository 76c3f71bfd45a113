"""Measure labels and tables as the textbooks do."""

from typing import Any, Literal, Unpack

import numpy as np

from plaintree.api.fit import prepare
from plaintree.data.shares import class_shares
from plaintree.errors import PlaintreeError
from plaintree.options.keywords import takes_options
from plaintree.options.table import CRITERIA, TableOptions
from plaintree.options.values import choice


def entropy(
    values: Any = None, /, *, labels: Any = None, counts: Any = None, probabilities: Any = None
) -> float:
    """How mixed the classes are, in bits: 0 for one class, and 1 for an even mix of two.

    values: Any of the three forms below, where it is plain which. A few numbers such as
        `[9, 5]` could be labels or counts, so those need their name.
    labels: One for each row. Missing values are left out.
    counts: The rows of each class: a list, a dict, or what `value_counts()` gives.
    probabilities: Each class's share. They add up to 1.

    >>> round(pt.entropy(["yes"] * 9 + ["no"] * 5), 3)
    0.94
    >>> round(pt.entropy(counts=[9, 5]), 3)
    0.94
    >>> pt.entropy([0.5, 0.5])
    1.0
    """
    forms = {"labels": labels, "counts": counts, "probabilities": probabilities}
    shares = class_shares("entropy", values, **forms)
    return float(shares @ np.log2(1 / shares))


def gini(
    values: Any = None, /, *, labels: Any = None, counts: Any = None, probabilities: Any = None
) -> float:
    """The chance that two rows drawn at random differ in class. The arguments are `entropy`'s.

    >>> round(pt.gini(counts=[9, 5]), 3)
    0.459
    """
    forms = {"labels": labels, "counts": counts, "probabilities": probabilities}
    shares = class_shares("gini", values, **forms)
    return float(shares @ (1 - shares))


@takes_options
def gains(
    data: Any,
    target: Any = None,
    *,
    criterion: Literal["entropy", "gain_ratio", "gini"] = "entropy",
    **options: Unpack[TableOptions],
) -> dict[str, float]:
    """What a split on each column gains, best first.

    A category has a branch for each value, and a number is cut at its best point.

    data, target: As in `fit`.
    criterion: `entropy` gives the information gain in bits, `gain_ratio` that gain divided
        by the split information, and `gini` the fall in Gini impurity.

    >>> round(pt.gains(pt.example("play-tennis"))["outlook"], 3)
    0.247
    >>> round(pt.gains(pt.example("play-tennis"), criterion="gain_ratio")["outlook"], 3)
    0.156
    """
    from plaintree.learners.dispatch import root_gains

    criterion = choice(CRITERIA["id3"]).checked("criterion", criterion)
    if options.get("task") == "regression":
        raise PlaintreeError("task: information gain is defined only for classification.")
    table, _ = prepare(data, target, algorithm="id3", **options)
    found = zip(table.schema.names, map(float, root_gains(table, criterion)), strict=True)
    # Gains that differ only by rounding error keep the order of their columns.
    return dict(sorted(found, key=lambda pair: -round(pair[1], 12)))
