"""Kinds of table that fool a default tree: rare events, extreme values, few rows, many classes."""

import itertools
import tracemalloc

import numpy as np
import pytest

import plaintree as pt
from tests import corpus

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")


def r_squared(tree, x, y):
    return 1 - ((tree.predict(x) - y) ** 2).mean() / y.var()


@pytest.mark.parametrize("seed", range(3))
def test_a_budget_is_spent_on_a_rare_risk_that_rises_smoothly(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(10_000, 5))
    risk = 1 / (1 + np.exp(4.1 - 1.2 * x[:, 0]))
    tree = pt.fit(x, rng.random(10_000) < risk, max_leaves=8, min_leaf=100)
    assert 4 <= tree.n_leaves <= 8
    assert np.unique(tree.apply(x), return_counts=True)[1].max() < 7500
    assert np.corrcoef(np.log(tree.predict_proba(x)[:, 1]), np.log(risk))[0, 1] > 0.75


def stepped_line(rng):
    x = rng.normal(size=(3000, 4))
    return x, 20 + 5 * (x[:, 0] > 0) + 3 * x[:, 1] + rng.normal(size=3000)


@pytest.mark.parametrize("wild", [1000, -1000, 9e12])
def test_a_wild_value_is_named_and_does_not_spoil_the_tree(wild):
    rng = np.random.default_rng(0)
    x, y = stepped_line(rng)
    y[3], y[1234] = np.nan, wild  # A row that is left out must not shift the count.
    tree = pt.fit(x, y)
    assert r_squared(tree, *stepped_line(rng)) > 0.85
    assert any("row 1,235" in note for note in tree.notes)


def test_a_repeated_code_in_the_target_is_named_too():
    rng = np.random.default_rng(0)
    x, y = stepped_line(rng)
    y[100:3000:150] = -999
    tree = pt.fit(x, y)
    assert r_squared(tree, *stepped_line(rng)) > 0.85
    assert any("row 101" in note and "17 more" in note for note in tree.notes)


def test_a_small_group_with_large_values_keeps_them():
    x, y = stepped_line(np.random.default_rng(0))
    y[x[:, 3] > 2.4] = 5000
    assert pt.fit(x, y).predict([[0, 0, 0, 3]]) == pytest.approx(5000)


@pytest.mark.parametrize("n_inputs", [5, 6])
@pytest.mark.parametrize("least", [3, 5])
def test_a_longer_truth_table_is_explained(n_inputs, least):
    x = np.array(list(itertools.product((0, 1), repeat=n_inputs)))
    y = x.sum(axis=1) >= least
    assert (pt.fit(x, y).predict(x) == y).all()
    assert str(pt.steps(x, y, algorithm="auto", brief=True))


def test_an_ordinary_target_gets_no_such_note():
    assert pt.fit(*stepped_line(np.random.default_rng(0))).notes == []


@pytest.mark.parametrize("seed", range(6))
def test_an_effect_is_found_under_a_heavy_tail(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(3000, 5))
    y = np.exp(2 * rng.normal(size=3000) + 1.2 * (x[:, 2] > 0))
    tree = pt.fit(x, y)
    root = tree._model.split_at(0)
    assert root.index == 2
    assert abs(root.cut) < 0.3
    assert tree.predict(x).sum() == pytest.approx(y.sum())


@pytest.mark.parametrize("seed", range(4))
def test_heavy_tailed_noise_gives_one_leaf(seed):
    rng = np.random.default_rng(seed)
    assert pt.fit(rng.normal(size=(2000, 5)), np.exp(2 * rng.normal(size=2000))).n_leaves == 1


def test_the_predictions_of_a_skewed_target_add_up_to_its_total():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2000, 3))
    y = np.exp(x[:, 0] + rng.normal(size=2000))
    tree = pt.fit(x, y)
    assert tree.n_leaves > 2
    assert tree.predict(x).sum() == pytest.approx(y.sum())


@pytest.mark.parametrize("levels", [(0, 1), (False, True), ("no", "yes")])
def test_every_truth_table_of_three_inputs_is_explained(levels):
    rows = list(itertools.product(levels, repeat=3))
    columns = dict(zip("abc", map(list, zip(*rows, strict=True)), strict=True))
    for outputs in range(1, 255, 1 if levels == (0, 1) else 21):
        y = ["on" if outputs >> row & 1 else "off" for row in range(8)]
        tree = pt.fit(columns, y)
        assert list(tree.predict(columns)) == y
        assert "cannot check" in tree.notes[-1]


@pytest.mark.parametrize(("rule", "n_leaves"), [(np.logical_and, 3), (np.logical_xor, 4)])
@pytest.mark.parametrize("n_inputs", [2, 4])
def test_a_truth_table_gets_its_smallest_tree(rule, n_leaves, n_inputs):
    x = np.array(list(itertools.product((0, 1), repeat=n_inputs)))
    y = rule(x[:, -1], x[:, -2])
    tree = pt.fit(x, y)
    assert (tree.predict(x) == y).all()
    assert tree.n_leaves == n_leaves


@corpus.needs_shared
@pytest.mark.parametrize("name", ["restaurant", "watermelon-2.0", "contact-lenses", "play-tennis"])
def test_a_textbook_table_is_explained(name):
    path = corpus.SHARED / f"textbook/{name}.csv"
    tree = pt.fit(path)
    labels = [line.split(",")[-1] for line in path.read_text("utf-8").splitlines()[1:]]
    assert [str(each) for each in tree.predict(path)] == labels
    assert tree.n_leaves <= 9


def test_cart_says_when_min_split_stopped_it():
    path = corpus.EXAMPLES / "play-tennis.csv"
    assert "under 20 rows (min_split)" in str(pt.fit(path, algorithm="cart"))
    grown = pt.fit(path, algorithm="cart", min_split=2)
    assert grown.n_leaves > 1
    assert "min_split" not in str(grown)


@pytest.mark.parametrize(("n_classes", "most_megabytes"), [(200, 400), (1000, 800)])
def test_many_classes_fit_in_little_memory(n_classes, most_megabytes):
    x = np.random.default_rng(0).random((20_000, 5))
    y = (x[:, 0] * 10).astype(int) + 10 * (x[:, 1] * (n_classes // 10)).astype(int)
    y[::3] = np.random.default_rng(1).integers(0, n_classes, len(y[::3]))
    tracemalloc.start()
    try:
        tree = pt.fit(x, y, task="classification", threads=2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < most_megabytes * 1e6
    assert (tree.predict(x) == y).mean() > 0.4
