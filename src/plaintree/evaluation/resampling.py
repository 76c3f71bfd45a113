"""Draw bootstrap samples, and compare their trees with the tree of all the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.table import Table, first_rows
from plaintree.tree.model import Model
from plaintree.tree.router import Router

SAME_CUT = 0.05  # Two cuts are alike if they part no more than this share of a node's rows.


def bootstrap_samples(table: Table, count: int, seed: int) -> Iterator[Table]:
    """Rows are drawn with replacement; a group, or a row with its copies, is drawn whole."""
    own = np.arange(table.n_rows)
    units = own if table.groups is None else first_rows(table.groups)[1]
    n_units = int(units.max()) + 1
    for draw in range(count):
        drawn = np.random.default_rng([seed, draw]).integers(n_units, size=n_units)
        rows = np.repeat(own, np.bincount(drawn, minlength=n_units)[units])
        copies = rows if table.copies is None else table.copies[rows]
        yield replace(table.take(rows), groups=units[rows], copies=copies, dropped=None)


def compared_class(model: Model) -> int | None:
    """The class whose probabilities to compare, where trees would give like labels anyway."""
    if model.positive_class is None:
        return None
    labels = model.labels[model.nodes["n_children"] == 0]
    return model.positive_class if model.leads_with_risk or np.ptp(labels) == 0 else None


def agreement(model: Model, others: Sequence[Model], table: Table) -> tuple[Floats, Floats]:
    """For each other tree, how far it agrees with `model` on these rows, and differs from it.

    Agreement is the share of equal labels; for numbers, or the probabilities of `compared_class`,
    it is Lin's concordance. The difference is the mean one between predictions or, for classes,
    the mean probability that changes class.
    """
    own, compared = _values(model, table), compared_class(model)
    found = np.empty((2, len(others)))
    for place, other in enumerate(others):
        theirs = _values(other, table)
        gaps = np.abs(own - theirs).sum(axis=1) / (2 if model.schema.classes else 1)
        found[1, place] = np.average(gaps, weights=table.weights)
        if model.schema.classes and compared is None:
            alike = model.choose_labels(own) == other.choose_labels(theirs)
            found[0, place] = np.average(alike, weights=table.weights)
        else:
            output = compared or 0
            found[0, place] = _concordance(own[:, output], theirs[:, output], table.weights)
    return found[0], found[1]


@dataclass(frozen=True)
class Recurrence:
    """How one split fares in other trees."""

    share: float  # Of them, that have a split like it anywhere.
    nearest_cuts: Floats  # Encoded: one from each that cuts the same numbers at all.


def recurrences(
    model: Model, nodes: Sequence[int], others: Sequence[Model], table: Table
) -> list[Recurrence]:
    ends = Router(model).route(table.columns, table.n_rows).ends
    found = []
    for node in nodes:
        column = model.column_at(node)
        values = table.columns[column][np.isin(ends, list(model.walk(node)))]
        compare = _compare_levels if model.schema.columns[column].has_levels else _compare_cuts
        nearest = [compare(model, node, other, values) for other in others]
        distances, cuts = np.array(nearest).T
        found.append(Recurrence(float(np.mean(distances <= SAME_CUT)), cuts[np.isfinite(cuts)]))
    return found


def _compare_cuts(model: Model, node: int, other: Model, values: Array) -> tuple[float, float]:
    """The other tree's nearest cut: the share of `values` that it parts differently, and it."""
    own = model.tests[model.first_test[node]]
    theirs = other.splits[other.splits["column"] == own["column"]]["cut"]
    if not len(theirs):
        return 1.0, np.nan
    known = np.sort(values[~np.isnan(values)]).astype(np.float64)
    below = known.searchsorted(np.append(own["cut"], theirs), "left" if own["strict"] else "right")
    distances = np.abs(below[1:] - below[0]) / max(len(values), 1)
    tied = np.flatnonzero(distances == distances.min())
    best = tied[np.abs(theirs[tied] - np.nan_to_num(own["cut"])).argmin()]
    return float(distances[best]), float(theirs[best])


def _compare_levels(model: Model, node: int, other: Model, codes: Ints) -> tuple[float, float]:
    """As `_compare_cuts`, for groups of levels, which have no cut."""
    own, n_branches = model.split_at(node), model.nodes["n_children"][node]
    assert own.branches is not None
    sizes, least = np.bincount(codes[codes >= 0], minlength=len(own.branches)), 1.0
    inner = np.flatnonzero(other.nodes["n_children"])
    for each in inner[other.splits["column"] == own.index].tolist():
        if n_branches > 2 and other.nodes["n_children"][each] > 2:
            return 0.0, np.nan  # Both have a branch for each level.
        parted = sizes[(other.split_at(each).branches == 0) != (own.branches == 0)].sum()
        least = min(least, min(parted, sizes.sum() - parted) / max(len(codes), 1))
    return least, np.nan


def _values(model: Model, table: Table) -> Floats:
    router = Router(model)
    return router.values(router.route(table.columns, table.n_rows))


def _concordance(own: Floats, theirs: Floats, weights: Floats | None) -> float:
    """1 if the two are equal, and 0 if they are unrelated."""
    if np.ptp(own) == 0 and np.ptp(theirs) == 0:
        return 1.0  # Two single leaves.
    own_mean, their_mean = (np.average(each, weights=weights) for each in (own, theirs))
    spread = np.average((own - own_mean) ** 2 + (theirs - their_mean) ** 2, weights=weights)
    unrelated = spread + (own_mean - their_mean) ** 2
    return float(1 - np.average((own - theirs) ** 2, weights=weights) / unrelated)
