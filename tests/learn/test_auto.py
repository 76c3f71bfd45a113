"""What the default learner promises."""

import numpy as np
import pytest

import plaintree as pt
from tests import corpus
from tests.learn.tables import random_table


def noise(rng, n_rows, n_columns=10):
    numbers = {f"n{each}": rng.normal(size=n_rows) for each in range(n_columns // 2)}
    return numbers | {f"c{each}": rng.choice([*"abc"], n_rows) for each in range(n_columns // 2)}


def split_columns(tree):
    return {tree.columns[index] for index in tree._model.split_columns}


@pytest.mark.parametrize(("table", "most"), [("play-tennis", 5), ("apples", 2)])
def test_a_tiny_table_gets_a_small_tree_that_fits_it(table, most):
    path = corpus.EXAMPLES / f"{table}.csv"
    tree = pt.fit(path)
    labels = [line.split(",")[-1] for line in path.read_text("utf-8").splitlines()[1:]]
    assert tree.n_leaves <= most
    assert [str(each) for each in tree.predict(path)] == labels


@pytest.mark.parametrize("kind", ["flags", "text", "numbers"])
@pytest.mark.parametrize("seed", range(3))
def test_xor_among_noise_is_learned(kind, seed):
    def table(rng):
        first, second = rng.random((2, 1000))
        y = (first > 0.5) ^ (second > 0.5)
        if kind != "numbers":
            names = [0, 1] if kind == "flags" else ["off", "on"]
            first, second = (np.take(names, each > 0.5) for each in (first, second))
        return noise(rng, 1000) | {"first": first, "second": second}, y

    rng = np.random.default_rng(seed)
    tree = pt.fit(*table(rng))
    columns, y = table(rng)
    assert (tree.predict(columns) == y).mean() > 0.98
    assert tree.n_leaves <= 6


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("n_rows", [100, 2000])
def test_pure_noise_gives_one_leaf_and_says_why(task, n_rows):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        y = rng.normal(size=n_rows)
        tree = pt.fit(noise(rng, n_rows), y > 0 if task == "classification" else y)
        assert tree.n_leaves == 1
        assert "single leaf" in str(tree)


@pytest.mark.parametrize("n_levels", [30, 300])
def test_a_noise_column_with_many_levels_wins_no_split(n_levels):
    rng = np.random.default_rng(0)
    x, town = rng.normal(size=1500), rng.integers(0, n_levels, 1500)
    for y in (x + rng.normal(size=1500), x + rng.normal(size=1500) > 0):
        assert split_columns(pt.fit({"town": town, "x": x}, y, categorical="town")) == {"x"}


def test_a_rare_class_keeps_the_splits_that_separate_the_risk():
    rng = np.random.default_rng(0)
    x = rng.random(6000)
    y = rng.random(6000) < np.where(x > 0.8, 0.1, 0.005)
    tree = pt.fit(noise(rng, 6000) | {"x": x}, y)
    assert split_columns(tree) == {"x"}
    assert tree.predict_proba({"x": 0.9})[1] > 10 * tree.predict_proba({"x": 0.3})[1]
    assert "separate the risk" in str(tree)


@pytest.mark.parametrize("seed", range(4))
def test_labels_follow_probabilities_and_counts_are_real(seed):
    columns, target = random_table(seed, 900, n_classes=2 + seed, blanks=0.1)
    tree = pt.fit(columns, target)
    model = tree._model
    assert list(tree.predict(columns)) == list(
        np.take(tree.classes, tree.predict_proba(columns).argmax(1))
    )
    assert np.array_equal(
        np.bincount(tree.apply(columns), minlength=model.n_nodes),
        model.rows.sum(1) * (model.nodes["n_children"] == 0),
    )


def test_blanks_take_a_learned_branch():
    x = [*range(60), *[None] * 20]
    tree = pt.fit({"x": x}, ["low"] * 20 + ["high"] * 40 + ["low"] * 20)
    assert "x <= 19 or missing" in str(tree)
    assert "x is missing" in str(pt.fit({"x": [1, 2, None, None]}, [*"aabb"]))


def test_one_knob_trades_size_for_accuracy():
    columns, target = random_table(0, 4000, n_classes=4)
    sizes = [pt.fit(columns, target, simplicity=each).n_leaves for each in (0, 0.05, 1)]
    assert sizes == sorted(set(sizes), reverse=True)
    assert sizes[-1] == 1


def test_a_leaf_budget_is_spent_where_it_helps():
    """The first split is on `a`; all that remains to learn lies on one side of it."""
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 3000))
    y = np.where(a < 0.5, 9, (b * 7).astype(int))
    tree = pt.fit({"a": a, "b": b}, y, max_leaves=8)
    assert tree.n_leaves == 8
    assert (tree.predict({"a": a, "b": b}) == y).all()


def test_xor_is_learned_below_a_main_effect_and_in_a_wide_table():
    x = np.random.default_rng(0).random((5000, 12))
    y = ((x[:, 0] > 0.5) ^ (x[:, 1] > 0.5)) + 2 * (8 * x[:, 2]).astype(int)
    assert (pt.fit(x, y).predict(x) == y).mean() > 0.97
    x = np.random.default_rng(0).random((1000, 200))
    assert split_columns(pt.fit(x, (x[:, -1] > 0.5) ^ (x[:, -2] > 0.5))) == {"x199", "x200"}


@pytest.mark.parametrize(("n_rows", "n_rare"), [(1000, 10), (100, 4), (30, 3)])
def test_a_rare_class_at_one_end_gets_an_exact_cut(n_rows, n_rare):
    x = np.arange(n_rows)
    for max_leaves in (None, 2):
        tree = pt.fit({"x": x}, x >= n_rows - n_rare, max_leaves=max_leaves)
        assert tree.predict({"x": x}).sum() == n_rare


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_noise_in_a_tiny_table_mostly_gives_one_leaf(task):
    sizes = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        y = rng.normal(size=25)
        sizes.append(pt.fit(noise(rng, 25), y > 0 if task == "classification" else y).n_leaves)
    assert np.median(sizes) == 1


def test_a_tiny_table_heeds_the_knob():
    assert pt.fit(corpus.EXAMPLES / "play-tennis.csv", simplicity=1).n_leaves == 1


def test_sizes_past_any_table_do_not_overflow():
    x = np.arange(200)
    assert pt.fit({"x": x}, x > 99, min_leaf=10**30).n_leaves == 1
    assert pt.fit({"x": x}, x > 99, max_leaves=10**400, max_depth=10**400).n_leaves == 2
