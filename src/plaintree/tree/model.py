"""The fitted tree, as plain arrays.

Nodes are numbered level by level from the root, 0, so a node's children are neighbours and come
after it. Branch `b` of a node leads to child `first_child + b`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.schema import Column, Level, Schema
from plaintree.errors import PlaintreeError
from plaintree.kernels.layout import N_COMPETITORS
from plaintree.kernels.route import BLEND, PASS, STOP
from plaintree.tree.classes import is_rare, rarer_class

__all__ = ["BLEND", "LABEL_TOLERANCE", "PASS", "STOP", "TYPED", "Competitor", "Model", "Test"]

LABEL_TOLERANCE = 1e-9  # Classes this close, as a share of the largest cost, are tied.
TYPED = "typed"  # The `algorithm` of a tree that was typed as dicts, whose answers are as given.

NODE = np.dtype(
    [
        ("n_children", "i4"),
        ("n_tests", "i4"),  # The split and its surrogates; none at a leaf.
        ("fallback", "i4"),  # When every test passes: a branch, STOP or BLEND. STOP at a leaf.
        ("share", "f8"),  # This node's part of a row that its parent blends.
        ("spread", "f8"),  # Regression: the weighted standard deviation of the target.
        ("deviance", "f8"),  # Counts of events: the Poisson deviance for each unit of exposure.
        ("adjustment", "f8"),  # Regression: the prediction less the rows' own mean.
        ("gain", "f8"),  # The split's fall in impurity per unit of weight, as it was chosen.
        # The best splits that lost, best first. The column is -1 where there is none.
        ("competitor_column", "i4", N_COMPETITORS),
        ("competitor_gain", "f8", N_COMPETITORS),
        ("competitor_cut", "f8", N_COMPETITORS),  # NaN for a split on levels.
    ]
)
TEST = np.dtype(
    [
        ("column", "i4"),
        ("cut", "f8"),  # An encoded value; NaN for a test that lists levels.
        ("strict", "?"),  # Low means `value < cut`, not `value <= cut`.
        ("low", "i4"),  # The branch of low values, 0 or 1; high values take the other.
        ("blank", "i4"),  # A branch or PASS.
        ("unseen", "i4"),  # A branch, PASS or STOP.
        ("rest", "i4"),  # The same, for a level that is not listed.
        ("first_level", "i4"),  # Its list in `Model.levels`, which tests may share.
        ("n_levels", "i4"),
        ("agreement", "f8"),  # A surrogate's share of rows that go the way of the split.
    ]
)
LEVEL = np.dtype([("code", "i4"), ("branch", "i4")])  # Codes rise within a test's list.


@dataclass(frozen=True)
class Test:
    """One test, decoded for reading. `kernels.route` states how a node uses its tests.

    A column with levels has `branches`: a branch, PASS or STOP for each level. Any other has
    `cut`, in the units of `Column` (for an `integer` column, the whole number itself). A cut of
    inf that is not strict takes every known value: it sets the blanks apart.
    """

    __test__ = False  # Not a pytest class.

    index: int
    column: Column
    cut: float | int | None
    strict: bool
    low: int
    branches: Ints | None
    blank: int
    unseen: int
    agreement: float


@dataclass(frozen=True)
class Competitor:
    """A split that lost at a node. `cut` is as in `Test`; for ordered levels, the last low code."""

    column: Column
    gain: float
    cut: float | int | None


@dataclass(frozen=True, eq=False)
class Model:
    """A schema and a tree. `rows`, `weights` and `values` are (nodes, classes) or (nodes, 1)."""

    schema: Schema
    algorithm: str
    criterion: str
    nodes: Array  # Of NODE.
    tests: Array  # Of TEST, in the order of their nodes.
    levels: Array  # Of LEVEL.
    rows: Floats  # Training rows; fractions of them where blanks were shared.
    weights: Floats  # Their weight, with class weights applied.
    values: Floats  # Probabilities, or the mean. An empty node has its parent's.
    costs: Floats | None = None  # (actual, predicted)
    notes: tuple[str, ...] = ()  # What the learner has to say; shown with the tree.
    data_notes: tuple[str, ...] = ()  # What reading the table changed or left out.
    positive: int | None = None  # The class of interest, if the user named one.
    cutoff: float | None = None  # `positive`, then named, is predicted from this probability up.
    edits: tuple[str, ...] = ()  # What was changed by hand since the fit, in words.
    fit_options: Mapping[str, Any] | None = None  # See `fit_options`; None if they are not known.

    def __reduce__(self) -> tuple[type["Model"], tuple[object, ...]]:
        """For sending to a worker, without the cached arrays. A `Tree` pickles as a document."""
        return Model, tuple(getattr(self, name) for name in self.__dataclass_fields__)

    def __setstate__(self, state: dict[str, object]) -> None:
        """Only a pickle from release 0.1.0 comes here. `file.upgraded` makes a model of it."""
        vars(self)["old_pickle"] = state

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.nodes["n_children"] == 0))

    @cached_property
    def has_counts(self) -> bool:
        """False for a tree that was typed without data, in which every count is 0."""
        return bool(self.rows[0].any())

    @cached_property
    def first_child(self) -> Ints:
        counts = self.nodes["n_children"].astype(np.int64)
        return np.cumsum(counts) - counts + 1

    @cached_property
    def first_test(self) -> Ints:
        counts = self.nodes["n_tests"].astype(np.int64)
        return np.cumsum(counts) - counts

    @cached_property
    def parent(self) -> Ints:
        """Each node's parent; -1 for the root."""
        return np.concatenate([[-1], np.repeat(np.arange(self.n_nodes), self.nodes["n_children"])])

    @cached_property
    def nodes_by_depth(self) -> list[slice]:
        """The nodes at each depth, from the root down."""
        ends = self.first_child + self.nodes["n_children"]
        spans = [slice(0, 1)]
        while (done := spans[-1].stop) < self.n_nodes:
            spans.append(slice(done, int(ends[done - 1])))
        return spans

    @property
    def depth(self) -> int:
        """The most splits on any path; 0 for a single leaf."""
        return len(self.nodes_by_depth) - 1

    @cached_property
    def depths(self) -> Ints:
        sizes = [span.stop - span.start for span in self.nodes_by_depth]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def labels(self) -> Ints:
        """The index of the class that each node predicts."""
        return self.choose_labels(self.values)

    @cached_property
    def predictions(self) -> list[Level]:
        """What each node predicts: a class, or the mean."""
        if classes := self.schema.classes:
            return [classes[label] for label in self.labels.tolist()]
        return list(self.values[:, 0].tolist())

    @property
    def positive_class(self) -> int | None:
        """The class of interest: the one that was named, or else the rarer of two."""
        return rarer_class(self.rows[0]) if self.positive is None else self.positive

    @property
    def leads_with_risk(self) -> bool:
        """Whether views put the rate of `positive_class` before each leaf's answer."""
        return self.positive is not None or is_rare(self.rows[0])

    @property
    def least_positive_probability(self) -> float:
        """Just under the cut-off, so that rounding cannot move a row that is tied with it."""
        assert self.cutoff is not None
        return self.cutoff * (1 - LABEL_TOLERANCE)

    @cached_property
    def means(self) -> Floats:
        """Regression: each node's own mean, which a monotone tree need not predict."""
        means: Floats = self.values[:, 0] - self.nodes["adjustment"]
        return means

    @cached_property
    def splits(self) -> Array:
        """The first test of each inner node, in the order of those nodes."""
        return self.tests[self.first_test[self.nodes["n_tests"] > 0]]

    @cached_property
    def weighted(self) -> bool:
        return not self.is_poisson and not np.allclose(self.rows, self.weights, rtol=1e-9, atol=0)

    @property
    def is_poisson(self) -> bool:
        """Whether it predicts a rate of events. Its `weights` are then exposures."""
        return self.criterion == "poisson"

    @cached_property
    def events(self) -> Floats:
        """(nodes,), for a Poisson tree. A whole count is freed of rounding error."""
        events = self.means * self.weights[:, 0]
        whole = np.round(events)
        return np.where(np.abs(events - whole) <= 1e-9 * np.maximum(whole, 1), whole, events)

    @cached_property
    def used_columns(self) -> list[int]:
        """The columns that a split or a surrogate reads."""
        return sorted(set(self.tests["column"].tolist()))

    @cached_property
    def split_columns(self) -> list[int]:
        """The columns that a split reads: the ones that new rows must have."""
        return sorted(set(self.splits["column"].tolist()))

    def choose_labels(self, probabilities: Floats) -> Ints:
        """For (rows, classes): the first class with the highest probability, or the least cost.

        A cut-off alone decides for or against `positive`; that rule then picks among the others.
        """
        merit = probabilities
        if self.costs is not None:
            merit = -(probabilities @ self.costs) / np.abs(self.costs).max()
        if self.cutoff is not None:
            merit = merit.copy()
            reached = probabilities[:, self.positive] >= self.least_positive_probability
            merit[:, self.positive] = np.where(reached, np.inf, -np.inf)
        tied = merit >= merit.max(axis=1, keepdims=True) - LABEL_TOLERANCE
        labels: Ints = tied.argmax(axis=1)
        return labels

    def blended(self, ends: Iterable[tuple[int, float]]) -> Floats:
        """The values of a row that ends at these nodes, each with its part of the row."""
        start: Floats = np.zeros(self.values.shape[1])
        return sum((part * self.values[node] for node, part in ends), start)

    def children(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.nodes["n_children"][node]))

    def walk(self, top: int = 0) -> Iterator[int]:
        """Nodes in reading order: each one, then its branches in turn."""
        waiting = [top]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(self.children(node)))

    def path(self, node: int) -> list[int]:
        """The nodes from the root to `node`, both included."""
        path = [node]
        while path[-1] > 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def tests_at(self, node: int) -> list[Test]:
        """The node's split, then its surrogates, best first."""
        first = int(self.first_test[node])
        return [self.test(first + each) for each in range(self.nodes["n_tests"][node])]

    def split_at(self, node: int) -> Test:
        return self.test(int(self.first_test[node]))

    def column_at(self, node: int) -> int:
        """The column that an inner node splits on. It is quicker than decoding the whole test."""
        return int(self.tests["column"][self.first_test[node]])

    def test(self, test: int) -> Test:
        record = self.tests[test].item()
        index, cut, strict, low, blank, unseen, rest, first, count, agreement = record
        column = self.schema.columns[index]
        if not column.has_levels:
            cut = _decoded(column, cut)
            return Test(index, column, cut, strict, low, None, blank, unseen, agreement)
        if np.isnan(cut):
            listed = self.levels[first : first + count]
            branches = np.full(len(column.levels), rest)
            branches[listed["code"]] = listed["branch"]
        else:
            codes = np.arange(len(column.levels))
            branches = np.where(codes < cut if strict else codes <= cut, low, 1 - low)
        return Test(index, column, None, False, low, branches, blank, unseen, agreement)

    def competitors_at(self, node: int) -> list[Competitor]:
        record = self.nodes[node]
        fields = (record[f"competitor_{name}"].tolist() for name in ("column", "gain", "cut"))
        columns = self.schema.columns
        return [
            Competitor(columns[index], gain, _decoded(columns[index], cut))
            for index, gain, cut in zip(*fields, strict=True)
            if index >= 0
        ]


def require_counts(model: Model, wanted: str) -> None:
    if not model.has_counts:
        raise PlaintreeError(
            f"{wanted} needs counts, and this tree was typed without data. Give from_dict the "
            "data too."
        )


def _decoded(column: Column, cut: float) -> float | int | None:
    if cut != cut:
        return None
    if column.kind == "integer" and np.isfinite(cut):
        return int(column.levels[int(cut)])
    return cut
