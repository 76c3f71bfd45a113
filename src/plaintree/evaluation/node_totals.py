"""What the rows that end at each node add up to: in a table, or in training.

A row is counted whole, at the node that `apply` gives. That is an inner node if the row stops
there or is shared among its branches.
"""

from dataclasses import dataclass, replace

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.data.table import Table
from plaintree.evaluation.metrics import ratios
from plaintree.evaluation.sample_size import effective_rows
from plaintree.kernels import entry
from plaintree.tree.edit import child_sums
from plaintree.tree.model import BLEND, Model
from plaintree.tree.router import Routed, Router

_QUARTILES = np.array([0.25, 0.5, 0.75])
_ROUNDING = 1e-9


@dataclass(frozen=True)
class NodeTotals:
    """Each is by node. Without weights, `weight` is `rows`; without a target, the rest are None."""

    rows: Floats
    weight: Floats
    total: Floats | None = None  # The weight of the events, or the weighted sum of the number.
    by_class: Floats | None = None  # (nodes, classes): rows.
    effective_rows: Floats | None = None  # Rows of equal weight that would tell as much.
    dispersion: Floats | None = None  # A count's variance, as a multiple of a Poisson count's.
    quartiles: Floats | None = None  # (nodes, 3)
    lowest: float = 0.0  # The least value of a number; for training, the least of its means.
    comparable: Floats | None = None  # `weight` as training counted it, where that differs.

    @property
    def rate(self) -> Floats:
        """The events' share of the weight, or the number's mean. NaN where no row ends."""
        assert self.total is not None
        return ratios(self.total, self.weight)

    @property
    def is_weighted(self) -> bool:
        return not np.allclose(self.rows, self.weight, rtol=_ROUNDING, atol=0)

    @property
    def share(self) -> Floats:
        shares: Floats = self.weight / self.weight.sum()
        return shares


def ending_in_training(model: Model, amounts: Floats) -> Floats:
    """From (nodes, width) that count all who pass through a node, those who go no further."""
    ending = amounts - np.column_stack([child_sums(model, column) for column in amounts.T])
    return np.where(ending > _ROUNDING * amounts, ending, 0.0)


def without_class_weights(model: Model) -> Floats | None:
    """The training rows' own weights, by node and class. None if the model cannot tell them."""
    if not (model.weighted and model.schema.classes):
        return model.weights
    if (kept := model.fit_options) is None:
        return None
    factors = kept.get("class_weight", [1.0] * len(model.schema.classes))
    if "weights" not in kept and "class_weight" in kept:
        return model.rows
    if isinstance(factors, list) and all(factors):
        weights: Floats = model.weights / np.array(factors)
        return weights
    return None


def training_weights(model: Model) -> Floats:
    """What compares best with a weighted table."""
    return model.weights if (own := without_class_weights(model)) is None else own


def had_groups(model: Model) -> bool:
    return "groups" in (model.fit_options or {})


def training_totals(model: Model, positive: int | None, weighted: bool) -> NodeTotals:
    rows = ending_in_training(model, model.rows)
    weights = ending_in_training(model, training_weights(model)) if weighted else rows
    # The model does not keep how far the outcomes within a group agreed.
    dispersion = np.full(model.n_nodes, np.nan if had_groups(model) else 1.0)
    if positive is not None:
        return NodeTotals(
            rows.sum(1), weights.sum(1), weights[:, positive], rows, rows.sum(1) / dispersion
        )
    means = model.means
    sums = means * model.weights[:, 0]
    own_means = ratios(
        sums - child_sums(model, sums), ending_in_training(model, model.weights)[:, 0]
    )
    total = np.where(weights[:, 0] > 0, own_means * weights[:, 0], 0.0)
    return NodeTotals(
        rows[:, 0], weights[:, 0], total, dispersion=dispersion, lowest=float(means.min())
    )


def table_totals(
    router: Router, table: Table, positive: int | None, has_target: bool, threads: int | None
) -> NodeTotals:
    routed = router.route(table.columns, table.n_rows, threads)
    n_nodes = router.model.n_nodes
    if has_target and positive is not None:
        totals = _class_totals(routed.ends, table, n_nodes, positive)
    else:
        rows = np.bincount(routed.ends, minlength=n_nodes)
        weight = rows if table.weights is None else np.bincount(routed.ends, table.weights, n_nodes)
        totals = NodeTotals(rows.astype(np.float64), weight.astype(np.float64))
        if has_target:
            totals = _with_numbers(totals, routed.ends, table)
        if has_target and router.model.is_poisson:
            totals = replace(totals, dispersion=_dispersion(totals, routed.ends, table))
    return replace(totals, comparable=_shared_as_in_training(router, table, routed, totals.weight))


def shared_in_training(model: Model) -> Mask:
    """The nodes that may have shared training rows among their branches."""
    had_blanks = np.array([column.has_blanks for column in model.schema.columns])
    shares = model.nodes["fallback"] == BLEND
    shares[model.nodes["n_tests"] > 0] &= had_blanks[model.splits["column"]]
    return np.asarray(shares)


def _class_totals(ends: Ints, table: Table, n_nodes: int, positive: int) -> NodeTotals:
    n_classes = len(table.schema.classes)
    cells = ends * n_classes
    cells += table.target

    def count(weights: Floats | None) -> Floats:
        counts = np.bincount(cells, weights, n_nodes * n_classes)
        return counts.reshape(n_nodes, n_classes).astype(np.float64)

    by_class = count(None)
    rows = by_class.sum(1)
    if table.weights is None and table.groups is None:
        return NodeTotals(rows, rows, by_class[:, positive], by_class, rows)
    weights, effective = count(table.weights), np.zeros(n_nodes)
    reached, is_event = np.flatnonzero(rows), table.target == positive
    members = np.split(np.argsort(ends, kind="stable"), np.cumsum(rows[reached]).astype(int)[:-1])
    effective[reached] = [effective_rows(table, is_event[own], own) for own in members]
    return NodeTotals(rows, weights.sum(1), weights[:, positive], by_class, effective)


def _dispersion(totals: NodeTotals, ends: Ints, table: Table) -> Floats:
    """From how far each group's events in a node lie from what the node's rate expects."""
    assert totals.total is not None
    n_nodes = len(totals.rows)
    if table.groups is None:
        return np.ones(n_nodes)
    excess = (table.target - totals.rate[ends]) * (1 if table.weights is None else table.weights)
    cells, cell_of_row = np.unique(table.groups * n_nodes + ends, return_inverse=True)
    variance = np.bincount(cells % n_nodes, np.bincount(cell_of_row, excess) ** 2, n_nodes)
    return np.fmax(ratios(variance.astype(np.float64), totals.total), 1)


def _with_numbers(totals: NodeTotals, ends: Ints, table: Table) -> NodeTotals:
    reached = np.flatnonzero(totals.rows)
    stops = np.cumsum(totals.rows.astype(np.int64))
    starts = stops - totals.rows.astype(np.int64)
    total, quartiles = np.zeros(len(stops)), np.full((len(stops), 3), np.nan)
    spans = starts[reached], stops[reached]
    if table.weights is None:
        values = np.empty(table.n_rows)
        entry.group_by_node(ends, np.ascontiguousarray(table.target), starts.copy(), values)
        for start, stop in zip(spans[0].tolist(), spans[1].tolist(), strict=True):
            values[start:stop].sort()  # Each value is in one span, so this is one pass in all.
        total[reached] = np.add.reduceat(values, spans[0])
        quartiles[reached] = _quartiles(values, *spans)
    else:
        order = np.lexsort((table.target, ends))
        values, weights = table.target[order], table.weights[order]
        total[reached] = np.add.reduceat(values * weights, spans[0])
        quartiles[reached] = _weighted_quartiles(
            values, weights / totals.weight[ends[order]], *spans
        )
    return replace(totals, total=total, quartiles=quartiles, lowest=float(values[spans[0]].min()))


def _quartiles(values: Floats, starts: Ints, stops: Ints) -> Floats:
    """Of each sorted span, between its two nearest values, as NumPy and spreadsheets take them."""
    places = (stops - starts - 1)[:, None] * _QUARTILES
    below = values[starts[:, None] + np.floor(places).astype(np.int64)]
    above = values[starts[:, None] + np.ceil(places).astype(np.int64)]
    quartiles: Floats = below + (above - below) * (places % 1)
    return quartiles


def _weighted_quartiles(values: Floats, parts: Floats, starts: Ints, stops: Ints) -> Floats:
    """The least value with that much of the weight at or below it. A span's `parts` add up to 1."""
    running = np.concatenate([[0.0], np.cumsum(parts)])
    places = np.searchsorted(running[1:], running[starts, None] + _QUARTILES - _ROUNDING)
    quartiles: Floats = values[np.minimum(places, stops[:, None] - 1)]
    return quartiles


def _shared_as_in_training(
    router: Router, table: Table, routed: Routed, weight: Floats
) -> Floats | None:
    """The model keeps only the parts of the training rows that it shared, so compare parts."""
    model = router.model
    if not len(routed.blended):
        return None
    shares = shared_in_training(model)
    if not len(rows := routed.blended[shares[routed.ends[routed.blended]]]):
        return None
    values = np.array([table.columns[index][rows] for index in model.used_columns], np.float64)
    weights = np.ones(len(rows)) if table.weights is None else table.weights[rows]
    others = weight - np.bincount(routed.ends[rows], weights, model.n_nodes)
    parts = np.where(others > _ROUNDING * weight, others, 0.0).reshape(-1, 1)
    one_class = np.zeros(len(rows), np.int64)
    entry.spread_rows(router.routes, values, one_class, weights, *router.blend_space(), parts)
    return parts[:, 0]
