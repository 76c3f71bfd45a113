"""The figures of each segment: a leaf, or an inner node at which rows end."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.data.schema import Level
from plaintree.evaluation.drift import Drift
from plaintree.evaluation.metrics import rate_intervals, share_intervals
from plaintree.evaluation.node_totals import NodeTotals, shared_in_training
from plaintree.explain.wording import conjunction
from plaintree.tree.conditions import format_level, walk_conditions
from plaintree.tree.model import BLEND, Model

_QUARTILES = ("lower_quartile", "median", "upper_quartile")


class SegmentFigures:
    """`nodes` lists the segments, the highest rate or mean first; `columns` run beside it.

    `classes` are the model's, then any that only the table has. With no table, `totals` is
    `training`.
    """

    def __init__(
        self,
        model: Model,
        classes: Sequence[Level],
        positive: int | None,
        totals: NodeTotals,
        training: NodeTotals,
        positive_is_guessed: bool = False,
    ) -> None:
        self.model, self.classes, self.positive = model, classes, positive
        self.positive_is_guessed = positive_is_guessed
        self.totals, self.training = totals, training
        self.has_data, self.has_target = totals is not training, totals.total is not None
        self.rate_name = "mean" if positive is None and not model.is_poisson else "rate"
        is_leaf = model.nodes["n_children"] == 0
        nodes = np.flatnonzero(is_leaf | (totals.rows > 0) | (training.rows > 0))
        rates = (totals if self.has_target else training).rate[nodes]
        self.nodes = nodes[np.lexsort((-totals.rows[nodes], -rates))]  # NaN sorts last.
        weight = totals.weight if totals.comparable is None else totals.comparable
        sizes = totals.rows.sum(), training.rows.sum()
        self.drift = Drift(model, weight / weight.sum(), training.share, *sizes)

    @property
    def event(self) -> str | None:
        return None if self.positive is None else format_level(self.classes[self.positive])

    @property
    def share_of(self) -> str:
        """What the shares are shares of."""
        if not self.totals.is_weighted:
            return "rows"
        return "exposure" if self.model.is_poisson else "weight"

    @property
    def class_columns(self) -> dict[str, str]:
        """With over two classes, each has a column of its rows: that name, and the class's."""
        names = map(format_level, self.classes if len(self.classes) > 2 else ())
        return {f"rows_{name}": name for name in names}

    @cached_property
    def rules(self) -> dict[int, str]:
        """Worded only when shown: for a large tree it takes longer than counting does."""
        model, wanted = self.model, set(self.nodes.tolist())
        rules = {}
        for node, _, path in walk_conditions(model):
            if node not in wanted:
                continue
            parts = [conjunction(path.values())] if path else []
            if model.nodes["n_children"][node]:
                parts.append(_ending_at(model, node))
            rules[node] = "; then ".join(parts) or "always"
        return rules

    @cached_property
    def columns(self) -> dict[str, list[Any]]:
        model, totals, training, nodes = self.model, self.totals, self.training, self.nodes
        figures: dict[str, Array] = {"rows": _whole_if_whole(totals.rows[nodes])}
        if totals.is_weighted:
            figures[self.share_of] = totals.weight[nodes]
        figures["share"] = totals.share[nodes]
        if self.has_target:
            figures |= self._outcomes()
        # The model does not keep how many training rows a node shared among its branches.
        shares = np.where(shared_in_training(model), np.nan, training.share)
        figures["training_share"] = shares[nodes]
        figures[f"training_{self.rate_name}"] = training.rate[nodes]
        if self.has_data:
            figures["psi"] = self.drift.by_node[nodes]
        # Rows that are shared among branches each get an answer of their own.
        varies = model.nodes["fallback"][nodes] == BLEND
        if self.positive is not None:
            figures["probability"] = np.where(varies, np.nan, model.values[nodes, self.positive])
        pairs = zip(nodes.tolist(), varies.tolist(), strict=True)
        return {
            "node": nodes.tolist(),
            "rule": [self.rules[node] for node in nodes.tolist()],
            **{name: values.tolist() for name, values in figures.items()},
            "prediction": [None if blends else model.predictions[node] for node, blends in pairs],
        }

    def _outcomes(self) -> dict[str, Array]:
        totals, nodes = self.totals, self.nodes
        assert totals.total is not None
        rate, total = totals.rate[nodes], totals.total[nodes]
        figures: dict[str, Array] = {self.rate_name: rate}
        if totals.by_class is not None and totals.effective_rows is not None:
            low, high = share_intervals(rate, totals.effective_rows[nodes])
            events = _whole_if_whole(totals.by_class[nodes, self.positive])
            figures = {"events": events, "rate": rate, "rate_low": low, "rate_high": high}
        elif self.model.is_poisson and totals.dispersion is not None:
            dispersion = totals.dispersion[nodes]
            low, high = rate_intervals(total / dispersion, totals.weight[nodes] / dispersion)
            events = _whole_if_whole(total.round(6))
            figures = {"events": events, "rate": rate, "rate_low": low, "rate_high": high}
        elif totals.quartiles is not None:
            figures |= dict(zip(_QUARTILES, totals.quartiles[nodes].T, strict=True))
        if totals.lowest >= 0:  # A share of a sum means nothing if its terms can cancel.
            running = np.cumsum(total)
            whole = running[-1] or np.nan
            figures |= {"lift": rate / (whole / totals.weight.sum()), "captured": running / whole}
        if totals.by_class is not None and self.class_columns:
            by_class = _whole_if_whole(totals.by_class[nodes])
            figures |= dict(zip(self.class_columns, by_class.T, strict=True))
        return figures


def _ending_at(model: Model, node: int) -> str:
    """What keeps a row from taking a branch of this node."""
    test = model.split_at(node)
    reasons = ["is missing"] * (test.blank < 0)
    if test.branches is not None and (test.unseen < 0 or (test.branches < 0).any()):
        reasons.append("has a value with no branch")
    return f"{test.column.name} {' or '.join(reasons)}"


def is_whole(counts: Floats) -> bool:
    return bool(np.allclose(counts, np.rint(counts), rtol=0, atol=1e-9))


def _whole_if_whole(counts: Floats) -> Array:
    return np.rint(counts).astype(np.int64) if is_whole(counts) else counts
