"""auto's search: it beats the greedy tree, keeps every limit, and leaves true figures behind."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from plaintree.kernels import engine
from plaintree.learn import held_out
from tests.learn.tables import assert_same_tree, random_table

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")


def multiplexer(n_rows):
    """The first column picks which of the next two gives the answer, and alone says little."""
    x = np.random.default_rng(0).random((n_rows, 6))
    return x, np.where(x[:, 0] > 0.4, x[:, 1] > 0.6, x[:, 2] > 0.3)


def test_the_search_finds_the_four_leaves_that_greedy_growth_misses():
    x, y = multiplexer(2000)
    assert (pt.fit(x, y, max_leaves=4).predict(x) == y).all()
    assert (pt.fit(x, y, max_leaves=4, search=False).predict(x) == y).mean() < 0.96
    assert pt.fit(x, y).n_leaves == 4


@pytest.mark.parametrize("regressing", [False, True])
def test_a_large_table_is_searched_on_a_sample_and_counted_whole(monkeypatch, regressing):
    monkeypatch.setattr(held_out, "_CELLS_SEARCHED_WHOLE", 0)
    x = np.random.default_rng(0).random((30_000, 8))
    y = (x[:, 3] > 0.5) ^ (x[:, 6] > 0.5)
    y = y * 2.5 if regressing else y
    tree = pt.fit(x, y, task="regression" if regressing else None)
    assert tree.n_leaves <= 6
    assert np.isclose(tree.predict(x), y, atol=0.1).mean() > 0.995
    model = tree._model
    counted = np.bincount(tree.apply(x), minlength=model.n_nodes)
    assert np.array_equal(counted, model.rows.sum(1) * (model.nodes["n_children"] == 0))
    steps = pt.steps(x, y, algorithm="auto", task="regression" if regressing else None, depth=1)
    assert "only a sample" in " ".join(str(steps).split())


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10_000),
    n_rows=st.integers(30, 700),
    n_classes=st.sampled_from([0, 2, 4]),
    blanks=st.sampled_from([0, 0.2]),
    limits=st.fixed_dictionaries(
        {},
        optional={
            "max_leaves": st.integers(2, 9),
            "min_leaf": st.integers(1, 20),
            "max_depth": st.integers(1, 4),
            "search": st.sampled_from([False, 0.2, 3]),
        },
    ),
    weighted=st.booleans(),
)
def test_limits_hold_and_counts_are_real(seed, n_rows, n_classes, blanks, limits, weighted):
    columns, target = random_table(seed, n_rows, n_classes=n_classes, blanks=blanks)
    weights = np.random.default_rng(seed).random(n_rows) + 0.1 if weighted else None
    tree = pt.fit(columns, target, weights=weights, **limits)
    model, ends = tree._model, tree.apply(columns)
    is_leaf = model.nodes["n_children"] == 0
    counted = np.bincount(ends, minlength=model.n_nodes)
    assert np.array_equal(counted, model.rows.sum(1) * is_leaf)
    assert counted[is_leaf].min() >= limits.get("min_leaf", 1)
    assert tree.n_leaves <= limits.get("max_leaves", n_rows)
    assert model.depth <= limits.get("max_depth", n_rows)


@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_tree_does_not_depend_on_the_threads(n_classes):
    columns, target = random_table(1, 15_000, n_classes=n_classes, blanks=0.1)
    assert_same_tree(*(pt.fit(columns, target, threads=each)._model for each in (1, 3)))


@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_kernels_stay_within_their_arrays(n_classes):
    """Run as plain Python, they check every index."""
    columns, target = random_table(2, 70, n_classes=n_classes, blanks=0.15)
    compiled = pt.fit(columns, target)
    with engine.interpreted():
        assert_same_tree(pt.fit(columns, target)._model, compiled._model)


def test_xor_of_categories_with_many_levels_is_found():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 4, (3000, 6))
    columns = {f"c{each}": np.take([*"abcd"], codes[:, each]) for each in range(6)}
    y = (codes[:, 1] % 2 == 0) ^ (codes[:, 4] < 2)
    tree = pt.fit(columns, y)
    assert (tree.predict(columns) == y).all()
    assert tree.n_leaves <= 6


def test_search_is_refused_where_it_cannot_apply():
    x, y = multiplexer(100)
    for options in ({"search": -1}, {"search": "hard"}, {"search": 2, "cp": 0.01}):
        with pytest.raises(pt.PlaintreeError, match="search"):
            pt.fit(x, y, **options)


@pytest.mark.parametrize("seed", range(4))
def test_no_leaf_answers_against_its_own_majority(seed):
    columns, target = random_table(seed, 300, n_classes=6)
    for options in ({"simplicity": 0}, {"prune": False}):
        model = pt.fit(columns, target, **options)._model
        assert np.array_equal(model.rows[np.arange(model.n_nodes), model.labels], model.rows.max(1))
        assert model.values.min() > 0
        assert model.values.sum(axis=1) == pytest.approx(1)
