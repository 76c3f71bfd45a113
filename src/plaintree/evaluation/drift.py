"""How far a table's rows have moved among the leaves since training."""

from functools import cached_property

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.tree.edit import child_sums, subtree_sums
from plaintree.tree.model import Model

STABLE_BELOW, LARGE_FROM = 0.1, 0.25  # The usual reading of the index in credit scoring.
WORTH_NAMING = 0.01  # The least part of the index for which a segment or a column is named.

_EMPTY_ROWS = 0.5  # Stands for an empty segment, whose logarithm would be infinite.
_CLEAR_DEVIATIONS = 3.0  # Strict, because every segment is looked at.
_ONE_SIDED_95 = 1.6449


class Drift:
    """The population stability index: the sum of `(new - old) * ln(new / old)` over shares.

    `new` and `old` hold the share of the rows that end at each node.
    """

    def __init__(self, model: Model, new: Floats, old: Floats, n_new: float, n_old: float) -> None:
        self.new, self.old = new, old
        self._model, self._noise = model, 1 / n_new + 1 / n_old
        # A segment that is too small to expect half a row in adds nothing by being empty.
        self._new = np.where(new > 0, new, np.minimum(_EMPTY_ROWS / n_new, old))
        self._old = np.where(old > 0, old, np.minimum(_EMPTY_ROWS / n_old, new))
        self.by_node = _terms(self._new, self._old)
        self.index = float(self.by_node.sum())

    @property
    def exceeds_chance(self) -> bool:
        """Whether under 5% of samples of these sizes from one population would differ as much.

        Their index follows a chi-squared law; this is Wilson and Hilferty's form of its quantile.
        """
        if not (freedom := int(np.count_nonzero(self._old)) - 1):
            return False
        variance = 2 / (9 * freedom)
        quantile = freedom * (1 - variance + _ONE_SIDED_95 * variance**0.5) ** 3
        return bool(self.index > self._noise * quantile)

    @cached_property
    def moved(self) -> Ints:
        """The nodes whose share has clearly changed, the most first."""
        least = max(WORTH_NAMING, _CLEAR_DEVIATIONS**2 * self._noise)
        order = np.argsort(-self.by_node, kind="stable")
        return order[: np.count_nonzero(self.by_node >= least)]

    @cached_property
    def by_column(self) -> dict[str, float]:
        """The index, parted among the columns whose splits now divide the rows differently.

        A split's part is what the index gains when its rows are told apart by branch.
        """
        model = self._model
        whole = _terms(subtree_sums(model, self._new), subtree_sums(model, self._old))
        parts = np.maximum(child_sums(model, whole) + self.by_node - whole, 0)
        sums = np.bincount(model.splits["column"], parts[model.nodes["n_tests"] > 0])
        order = sorted(model.split_columns, key=lambda index: -sums[index])
        return {model.schema.names[index]: float(sums[index]) for index in order}


def _terms(new: Floats, old: Floats) -> Floats:
    ratio = np.divide(new, old, out=np.ones(len(new)), where=old > 0)
    terms: Floats = (new - old) * np.log(ratio)
    return terms
