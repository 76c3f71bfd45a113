"""Two ways to a monotone tree, and the choice between them.

Bounds, as in `kernels.monotone`, serve a tree of any size. But they also hold apart leaves that no
two like rows could reach, which forbids even a plain grid of two columns. So a small tree is grown
once more without them, and pruned until it is in order.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from plaintree.learn.fit_log import FitLog
from plaintree.learn.losses import impurity_risk, savings
from plaintree.learn.pruning import ROUNDING
from plaintree.options import Options
from plaintree.tree.edit import subtree_sums
from plaintree.tree.graft import as_leaf
from plaintree.tree.model import Model
from plaintree.tree.monotone import is_small, leaves_out_of_order

_MOST_LEAVES_GROWN_TWICE = 64


@dataclass(frozen=True)
class UnboundedOptions(Options):
    """Each split on a monotone column must go the right way, but nothing more."""

    sets_bounds: bool = False  # A recipe takes this by its name.


def best_monotone(
    fit: Callable[[Options, FitLog | None], list[Model]], options: Options, log: FitLog | None
) -> list[Model]:
    """For each size, the tree of either way that fits its rows better."""
    bounded, unbounded_options = fit(options, None), UnboundedOptions(**vars(options))
    best = list(bounded)
    if may_gain := [place for place, model in enumerate(bounded) if _is_worth_a_second(model)]:
        unbounded = fit(unbounded_options, None)
        for place in may_gain:
            first, second = bounded[place], unbounded[place]
            if is_small(second) and _risk(second) < _risk(first) * (1 - ROUNDING):
                best[place] = second
    return (
        best if log is None else fit(options if best[0] is bounded[0] else unbounded_options, log)
    )


def pruned_into_order(model: Model) -> Model:
    """While two leaves are out of order, undo the split above one of them that saves least."""
    while is_small(model) and len(pairs := leaves_out_of_order(model)):
        splits = np.setdiff1d(model.parent[pairs], [0])
        if not len(splits):
            break
        saved = subtree_sums(model, savings(model, impurity_risk(model)))
        model = as_leaf(model, int(splits[saved[splits].argmin()]))
    return model


def _is_worth_a_second(model: Model) -> bool:
    return 1 < model.n_leaves <= _MOST_LEAVES_GROWN_TWICE


def _risk(model: Model) -> float:
    return float(impurity_risk(model)[model.nodes["n_children"] == 0].sum())
