"""The engine against the naive learner, and against itself in each way that it can run."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from plaintree.kernels import engine
from plaintree.learn import grower, pessimistic, presort, recipes
from tests import naive
from tests.learn.tables import assert_same_tree, random_table

LEARNERS = [("id3", "entropy"), ("cart", "gini"), ("cart", "entropy"), ("cart", "squared_error")]
MODES = [(False, 1), (False, 2), (True, 1), (True, 2)]
CATEGORIES = ["level", "flag"]


@pytest.fixture(autouse=True)
def threads_on_small_tables(monkeypatch):
    monkeypatch.setattr(grower, "CELLS_WORTH_A_THREAD", 0)
    monkeypatch.setattr(pessimistic, "_ROWS_WORTH_A_THREAD", 0)


@pytest.mark.parametrize(("compiled", "threads"), MODES)
@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10_000),
    n_rows=st.integers(2, 110),
    learner=st.sampled_from(LEARNERS),
    n_classes=st.integers(2, 5),
    blanks=st.sampled_from([0, 0.15]),
    weighted=st.booleans(),
    max_depth=st.sampled_from([2, 5, None]),
)
def test_equals_the_naive_learner(
    compiled, threads, seed, n_rows, learner, n_classes, blanks, weighted, max_depth
):
    algorithm, criterion = learner
    n_classes *= criterion != "squared_error"
    columns, target = random_table(seed, n_rows, n_classes=n_classes, blanks=blanks)
    weights = np.random.default_rng(seed).uniform(0.1, 3, n_rows) if weighted else np.ones(n_rows)
    # Under a minimum size, the best subset need not be a prefix of the levels in order.
    min_leaf = 1 + seed % 3 if algorithm == "id3" else 1
    sizes = {"min_split": 2} if algorithm == "cart" else {}
    with engine.interpreted(not compiled):
        tree = pt.fit(
            columns,
            target,
            algorithm=algorithm,
            criterion=criterion,
            weights=weights,
            categorical=CATEGORIES,
            prune=False,
            min_leaf=min_leaf,
            max_depth=max_depth,
            threads=threads,
            **sizes,
        )
    values = zip(*(columns[name] for name in tree.columns), strict=True)
    rows = [(*row, 1.0) for row in zip(values, target, weights, strict=True)]
    naive.check(tree._model, rows, min_leaf, max_depth)


@pytest.mark.parametrize(("algorithm", "criterion"), LEARNERS)
@pytest.mark.parametrize("n_classes", [2, 6])
@pytest.mark.parametrize("weighted", [False, True])
def test_skipping_blocks_misses_no_cut(algorithm, criterion, n_classes, weighted):
    rng = np.random.default_rng(n_classes)
    for signal in (0, 0.2, 2):
        x = rng.normal(size=400)
        y = signal * np.sin(3 * x) + rng.normal(size=400)
        y = y if criterion == "squared_error" else (y * 2).astype(int) % n_classes
        weights = rng.exponential(size=400) if weighted else np.ones(400)
        options = {"algorithm": algorithm, "criterion": criterion, "min_leaf": 1, "max_depth": 1}
        with engine.interpreted(False):
            tree = pt.fit({"x": x}, y, weights=weights, prune=False, **options)
        rows = [((own,), *rest, 1.0) for own, *rest in zip(x, y, weights, strict=True)]
        naive.check(tree._model, rows, max_depth=1)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
@pytest.mark.parametrize("seed", range(3))
def test_every_way_of_running_gives_one_tree(algorithm, seed, monkeypatch):
    columns, target = random_table(
        seed, 130, n_classes=2 + seed % 2, blanks=0.05 * seed, n_levels=6
    )

    def fit(compiled, threads):
        with engine.interpreted(not compiled):
            return pt.fit(columns, target, algorithm=algorithm, threads=threads)._model

    first = fit(True, 1)
    assert first.n_leaves > 1
    for mode in [*MODES, (True, 5)]:
        assert_same_tree(first, fit(*mode))
    monkeypatch.setattr(presort, "MAX_CODED_LEVELS", 0)
    assert_same_tree(first, fit(True, 2))


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_threads_agree_on_a_large_table(algorithm):
    columns, target = random_table(0, 12_000, n_classes=3, blanks=0.1, n_levels=300)
    first, second = (pt.fit(columns, target, algorithm=algorithm, threads=n) for n in (1, 2))
    assert_same_tree(first._model, second._model)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_the_scale_of_weights_changes_nothing(algorithm):
    columns, target = random_table(1, 200, blanks=0.1)
    weights = np.random.default_rng(0).integers(1, 5, 200)
    first, second = (
        pt.fit(columns, target, algorithm=algorithm, weights=weights * n) for n in (1, 1e-4)
    )
    assert_same_tree(first._model, second._model)


@pytest.mark.parametrize("outlier", [1.0, 1e300])
@pytest.mark.parametrize("n_rows", [12, 3000])
def test_values_that_differ_in_their_last_bit_are_told_apart(outlier, n_rows):
    steps = np.random.default_rng(0).permutation(n_rows)
    x = np.append(1 + steps * np.spacing(1.0), outlier)
    y = x > 1 + n_rows // 3 * np.spacing(1.0)
    for options in ({"algorithm": "id3"}, {"algorithm": "cart", "min_leaf": 1}):
        tree = pt.fit({"x": x}, y, **options)
        assert tree.n_leaves == 2
        assert (tree.predict({"x": x}) == y).all()


def test_many_levels_and_many_classes_find_the_planted_grouping():
    rng = np.random.default_rng(0)
    town = rng.integers(0, 60, 6000)
    y = rng.integers(0, 4, 6000) + 4 * (town % 3 == 0)
    tree = pt.fit({"town": town}, y, algorithm="cart", categorical="town", max_depth=1)
    branches = tree._model.split_at(0).branches
    assert list(branches) == [int(each % 3 != 0) for each in range(60)]


def test_a_perfect_category_surrogate_is_kept():
    x = [*range(40), None, None]
    twin = ["low"] * 25 + ["high"] * 15 + ["high", "low"]
    y = ["a"] * 25 + ["b"] * 15 + ["a", "b"]
    tree = pt.fit({"x": x, "twin": twin}, y, algorithm="cart", max_depth=1)
    assert [test.agreement for test in tree._model.tests_at(0)] == [1, 1]
    assert tree.predict({"x": None, "twin": "high"}) == "b"


def test_c45_keeps_a_column_that_is_small_in_scale():
    columns, target = random_table(0, 300)
    x = np.round(np.column_stack([columns["smooth"], columns["tied"]]), 1)
    unweighted, small = (pt.fit(x * scale, target, algorithm="c45") for scale in (1, 1e-6))
    assert small.n_leaves == unweighted.n_leaves > 1
    assert list(small.predict(x * 1e-6)) == list(unweighted.predict(x))


@pytest.mark.parametrize(("algorithm", "criterion"), LEARNERS)
@pytest.mark.parametrize("weighted", [False, True])
def test_passing_over_hopeless_columns_changes_no_split(
    algorithm, criterion, weighted, monkeypatch
):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(12_000, 8))
    x[:, 1], x[rng.random(x.shape) < 0.02] = np.round(x[:, 1] ** 3, 1), np.nan
    y = np.nansum(x[:, [1, 4, 7]], axis=1) + rng.normal(size=len(x))
    y = y if criterion == "squared_error" else np.digitize(y, [-1, 1])
    weights = rng.exponential(size=len(x)) if weighted else None
    options = {"algorithm": algorithm, "criterion": criterion, "prune": False, "max_depth": 8}
    quick = pt.fit(x, y, weights=weights, **options)._model
    monkeypatch.setattr(recipes, "ROWS_FOR_CLOSE_COMPETITORS", len(x) + 1)
    assert_same_tree(quick, pt.fit(x, y, weights=weights, **options)._model, parts=["tests"])


def test_a_threads_failure_ends_the_fit(monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(grower._Worker, "adopt", fail)
    with pytest.raises(pt.PlaintreeError, match="memory"):
        pt.fit(*random_table(0, 500), algorithm="id3", threads=3)
