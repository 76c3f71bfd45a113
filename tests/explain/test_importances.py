import numpy as np
import pytest

import plaintree as pt
from tests.explain.samples import LOANS, TENNIS, messy


def test_play_tennis_by_hand():
    found = pt.fit(TENNIS, algorithm="id3").importances()
    below = 5 / 14 * 0.970951 / 0.940286
    expected = {"humidity": below, "wind": below, "outlook": 0.246750 / 0.940286, "temperature": 0}
    assert dict(found) == pytest.approx(expected, abs=1e-5)
    assert list(found) == list(expected)
    assert "In no split: temperature." in str(found)
    assert found.to_frame()["splits"].tolist() == [1, 1, 1, 0]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_they_match_scikit_learn(criterion):
    trees = pytest.importorskip("sklearn.tree")
    chance = np.random.default_rng(0)
    x, weights = chance.normal(size=(300, 4)).astype(np.float32), chance.uniform(1, 3, 300)
    y = x[:, 0] + x[:, 1] * x[:, 2] + chance.normal(0, 0.3, 300)
    kind = trees.DecisionTreeRegressor
    if criterion != "squared_error":
        y, kind = np.digitize(y, [-0.5, 0.5]), trees.DecisionTreeClassifier
    theirs = kind(criterion=criterion, max_depth=3, min_samples_leaf=15).fit(x, y, weights)
    options = {"max_depth": 3, "min_leaf": 15, "min_split": 2, "prune": False}
    ours = pt.fit(x, y, algorithm="cart", criterion=criterion, weights=weights, **options)
    found = ours.importances()
    assert [found[name] for name in ours.columns] == pytest.approx(theirs.feature_importances_)


def test_a_single_leaf_gives_zeros():
    found = pt.fit({"x": [1, 2], "y": ["a", "a"]}).importances()
    assert dict(found) == {"x": 0}
    assert "In no split: x." in str(found)


@pytest.mark.parametrize("kind", ["accuracy", "R squared", "mean cost"])
def test_permutation_matches_shuffling_the_table_by_hand(kind):
    regression = kind == "R squared"
    costs = {("low", "mid"): 4} if kind == "mean cost" else None
    tree = pt.fit(messy(0, regression=regression), algorithm="cart", costs=costs)
    test = messy(2, regression=regression)
    actual = np.array(test["y"])

    def merit(table):
        predicted = tree.predict(table)
        if regression:
            return 1 - np.mean((predicted - actual) ** 2) / actual.var()
        wrong = (predicted != actual) * np.where(actual == "low", 4 if costs else 1, 1)
        return -wrong.mean()

    chance = np.random.default_rng(3)
    orders = [chance.permutation(len(actual)) for _ in range(2)]
    found = tree.importances(test, repeats=2, seed=3)
    assert (found.method, found.score) == ("permutation", kind)
    for name in tree.columns:
        shuffled = [merit(test | {name: [test[name][row] for row in order]}) for order in orders]
        assert found[name] == pytest.approx(merit(test) - np.mean(shuffled))
        assert found.deviations[name] == pytest.approx(np.std(shuffled))


def test_both_kinds_find_the_rule_that_made_the_loans():
    tree = pt.fit(LOANS, algorithm="cart")
    planted = {"credit_score", "debt_ratio", "employment", "late_payments"}
    for found in (tree.importances(), tree.importances(LOANS)):
        assert set(list(found)[:4]) == planted


def test_bad_requests_are_named():
    tree = pt.fit(TENNIS, algorithm="id3")
    with pytest.raises(pt.PlaintreeError, match="repeats applies only"):
        tree.importances(repeats=3)
    with pytest.raises(pt.PlaintreeError, match="repeats must be"):
        tree.importances(TENNIS, repeats=0)
    with pytest.raises(pt.PlaintreeError, match="'play'"):
        tree.importances({"outlook": ["rain"], "humidity": ["high"], "wind": ["weak"]})
