"""How much each column matters: by the tree's own splits."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from plaintree.arrays import Floats
from plaintree.explain.tabular import Tabular, TextTable
from plaintree.explain.wording import impurity_name
from plaintree.text import enumerated, phrase, text_bar
from plaintree.tree.model import Model

_TINY = np.finfo(float).tiny  # In place of the weight of a split that no row reaches.
_ROUNDING = 1e-12  # A fall this small, as a share of the node's impurity, is no fall.


class Importances(Tabular, Mapping[str, float]):
    """A mapping from column to importance, highest first.

    From the splits, the values are shares that add up to 1. By permutation, each is the mean
    worsening of `score` from `baseline`, and `deviations` holds its spread over the shuffles.
    """

    def __init__(
        self,
        values: Mapping[str, float],
        title: str,
        *,
        n_splits: Mapping[str, int],
        score: str | None = None,
        baseline: float | None = None,
        deviations: Mapping[str, float] | None = None,
    ) -> None:
        self._values = dict(sorted(values.items(), key=lambda item: -item[1]))
        self.title = title
        self.method: Literal["splits", "permutation"] = "permutation" if score else "splits"
        self.n_splits = dict(n_splits)
        self.score = score
        self.baseline = baseline
        self.deviations = dict(deviations or {})

    def __getitem__(self, column: str) -> float:
        return self._values[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        columns: dict[str, list[Any]] = {"column": list(self), "importance": list(self.values())}
        if self.method == "permutation":
            columns["deviation"] = [self.deviations[name] for name in self]
        return columns | {"splits": [self.n_splits[name] for name in self]}

    def _text_table(self) -> TextTable:
        shown = [name for name, value in self.items() if value or self.n_splits[name]]
        unused = [name for name in self if not self[name] and not self.n_splits[name]]
        longest = max(self.values(), default=0.0)
        shuffled = self.method == "permutation"
        rows = [
            [
                name,
                f"{self[name]:z.3f}" if shuffled else f"{self[name]:.1%}",
                f"{self.deviations[name]:.3f}" if shuffled else f"{self.n_splits[name]:,}",
                text_bar(self[name], longest),
            ]
            for name in shown
        ]
        headers = ["column", "importance", "deviation" if shuffled else "splits", ""]
        notes = [f"In no split: {enumerated(unused, 12)}."] if unused else []
        return TextTable(headers, rows, (1, 2), self.title, notes)


def importances(model: Model) -> Importances:
    """Each column's share of the fall in impurity that the tree's splits bring about."""
    falls = _by_column(model, split_falls(model))
    total = sum(falls.values()) or 1.0
    return Importances(
        {name: fall / total for name, fall in falls.items()},
        f"Each column's share of the fall in {measure_name(model)}",
        n_splits=split_counts(model),
    )


def measure_name(model: Model) -> str:
    """The name of the tree's impurity, as `impurities` and `split_falls` measure it."""
    name = impurity_name(model.criterion)
    return phrase("weighted {figure}", figure=name) if model.weighted else name


def impurities(model: Model) -> Floats:
    """(nodes,): each node's impurity, for a unit of its weight; zero where it has no rows."""
    if not model.schema.classes:
        losses: Floats = model.nodes["deviance"] if model.is_poisson else model.nodes["spread"] ** 2
        return losses
    totals = model.weights.sum(axis=1)
    return _class_impurity(model.weights, model.criterion) / np.where(totals > 0, totals, 1)


def split_falls(model: Model) -> Floats:
    """(nodes,): the weighted impurity that each node's split removes; zero at a leaf.

    It comes from the nodes' own counts. The gain stored with a split may hold a penalty, and
    describes other rows once pruning has raised the split.
    """
    splits = np.flatnonzero(model.nodes["n_children"])
    falls = np.zeros(model.n_nodes)
    if not len(splits):
        return falls

    def over_children(values: Floats) -> Floats:
        return np.add.reduceat(values, model.first_child[splits], axis=0)

    if model.schema.classes:
        # Rows may stay at a node, so the split is judged on those that its children hold.
        before = _class_impurity(over_children(model.weights), model.criterion)
        fall = before - over_children(_class_impurity(model.weights, model.criterion))
    elif model.is_poisson:
        deviances = model.nodes["deviance"] * model.weights[:, 0]
        before = deviances[splits]
        fall = before - over_children(deviances)
    else:
        weights, means = model.weights[:, 0], model.means
        offsets = means - means[model.parent]
        before = over_children(weights * offsets**2)
        fall = before - over_children(weights * offsets) ** 2 / over_children(weights).clip(_TINY)
    falls[splits] = np.where(fall > _ROUNDING * before, fall, 0.0)
    return falls


def _class_impurity(weights: Floats, criterion: str) -> Floats:
    """For (nodes, classes): each node's impurity times its weight."""
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    each = 1 - shares if criterion == "gini" else -np.log2(np.where(shares > 0, shares, 1))
    impurities: Floats = (weights * each).sum(axis=1)
    return impurities


def _by_column(model: Model, values: Floats) -> dict[str, float]:
    """Add up a value of each node by the column that it splits on."""
    inner = model.nodes["n_children"] > 0
    sums = np.bincount(model.splits["column"], values[inner], len(model.schema.columns))
    return dict(zip(model.schema.names, sums.tolist(), strict=True))


def split_counts(model: Model) -> dict[str, int]:
    return {name: int(count) for name, count in _by_column(model, np.ones(model.n_nodes)).items()}
