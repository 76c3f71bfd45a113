"""The pruners that need only a model's counts. Each marks the splits that stay."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.kernels import entry
from plaintree.learn.losses import HeldOutCounts, error_loss, savings, training_risk
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model

ROUNDING = 1e-10  # As a share of the root's risk.
_J48_COLLAPSE_SLACK = 1e-3


@dataclass(frozen=True)
class KeptSplits:
    """Which splits stay, with the figures behind that for each node (see `fit_log.PruneEvent`)."""

    step: str
    split: Mask
    figures: dict[str, Floats | float] = field(default_factory=dict)


class PathStep(NamedTuple):
    """The tree that cost-complexity pruning leaves from `cp` up to the previous step's."""

    cp: float
    n_leaves: int
    relative_error: float  # On the training rows, as a share of the root's.


PruningPath = list[PathStep]


def collapse(model: Model) -> KeptSplits:
    risk = training_risk(model)
    saved = subtree_sums(model, savings(model, risk))
    return KeptSplits(
        "collapse", saved > _J48_COLLAPSE_SLACK, {"leaf": risk, "subtree": risk - saved}
    )


def weakest_links(model: Model, risk: Floats) -> Floats:
    """(nodes,): the price of a leaf, in risk, at which each split goes; 0 at a leaf."""
    n_nodes, worth = model.n_nodes, np.zeros(model.n_nodes)
    added = np.maximum(model.nodes["n_children"] - 1.0, 0)
    links = np.full((n_nodes, 2), -1)
    entry.weakest_links(
        model.parent, savings(model, risk), added, np.full(n_nodes, -1), links, worth
    )
    return worth


def complexities(model: Model, risk: Floats | None = None) -> Floats:
    """`weakest_links` as a share of the root's risk, which is the scale of `cp`."""
    risk = training_risk(model) if risk is None else risk
    return weakest_links(model, risk) / (risk[0] or 1.0)


def cost_complexity(model: Model, cp: float, worth: Floats | None = None) -> KeptSplits:
    worth = complexities(model) if worth is None else worth
    return KeptSplits("cost_complexity", worth > cp + ROUNDING, {"level": worth, "cp": cp})


def pruning_path(model: Model) -> PruningPath:
    """Every tree that cost-complexity pruning can make of a model, from one leaf to the largest."""
    risk, worth = training_risk(model), complexities(model)
    order = np.argsort(-worth, kind="stable")
    order = order[worth[order] > ROUNDING]
    falling = np.append(worth[order], 0.0)
    leaves = np.cumsum(np.append(1, model.nodes["n_children"][order] - 1))
    errors = 1 - np.cumsum(np.append(0, savings(model, risk)[order])) / (risk[0] or 1.0)
    steps = np.flatnonzero(np.diff(falling, prepend=np.inf) < -ROUNDING)
    return [PathStep(float(falling[i]), int(leaves[i]), max(float(errors[i]), 0.0)) for i in steps]


def reduced_error(model: Model, held_out: HeldOutCounts) -> KeptSplits:
    """Keep a split only if it, with the best of what lies below, errs less on held-out rows."""
    root_loss, saving = held_out.error_savings(model)
    saved, tolerance = np.zeros(model.n_nodes), ROUNDING * root_loss
    entry.paying_splits(model.parent, saving, tolerance, saved)
    loss = error_loss(model, held_out.passing)
    return KeptSplits("reduced_error", saved > tolerance, {"leaf": loss, "subtree": loss - saved})


def early_stopping(model: Model, held_out: HeldOutCounts) -> KeptSplits:
    """Keep a split only if it errs less on held-out rows with its branches as leaves.

    A node's split does not depend on what lies below it, so this gives the tree that growth
    would have made by stopping there (Zhou's pre-pruning).
    """
    root_loss, saving = held_out.error_savings(model)
    loss = error_loss(model, held_out.passing)
    figures: dict[str, Floats | float] = {"leaf": loss, "subtree": loss - saving}
    return KeptSplits("early_stopping", saving > ROUNDING * root_loss, figures)


class LeafBudget:
    """The prunings of a model with the least risk for each count of leaves up to `most`."""

    def __init__(self, model: Model, risk: Floats, most: int) -> None:
        self.model = model
        leaves = subtree_sums(model, model.nodes["n_children"] == 0).astype(np.int64)
        running = np.cumsum(leaves)
        last_sibling = (model.first_child + model.nodes["n_children"] - 1)[model.parent]
        last_sibling[0] = 0
        sizes = np.minimum([leaves, running[last_sibling] - running + leaves], min(most, leaves[0]))
        edges = np.append(0, np.cumsum(sizes))
        self.starts: Ints = np.stack([edges[: model.n_nodes + 1], edges[model.n_nodes :]])
        self.risks = np.full(edges[-1], np.inf)
        entry.fill_risks(model.parent, model.first_child, risk, self.starts, self.risks)

    def kept_splits(self, most: int) -> KeptSplits:
        model, risks = self.model, self._root_risks(most)
        leaves, split = np.zeros(model.n_nodes, np.int64), np.zeros(model.n_nodes, np.bool_)
        leaves[0] = np.argmax(risks <= risks.min() + ROUNDING * risks[0]) + 1
        entry.spend_leaves(model.parent, model.first_child, self.starts, self.risks, leaves, split)
        return KeptSplits("max_leaves", split, {"max_leaves": most})

    def _root_risks(self, most: int) -> Floats:
        return self.risks[: min(most, self.starts[0, 1])]
