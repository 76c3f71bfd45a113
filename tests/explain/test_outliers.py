from math import log2

import pytest

import plaintree as pt
from tests.explain.samples import ALGORITHMS, messy


def two_groups(left, right):
    return {"x": ["l"] * len(left) + ["r"] * len(right), "y": [*left, *right]}


def test_a_lone_row_in_a_large_leaf_comes_first():
    table = two_groups("bbbba", "a" * 20 + "b" + "a" * 20)
    first, second = pt.fit(table, algorithm="id3").outliers(table)
    assert (first.row, first.actual, first.predicted, first.path) == (25, "b", "a", "x = r")
    assert (first.probability, first.surprise) == pytest.approx((1 / 41, -log2(2 / 43)))
    assert second.row == 4


def test_a_small_pure_leaf_is_less_sure_than_a_large_one():
    tree = pt.fit(two_groups("b", "a" * 30), algorithm="id3")
    assert [each.row for each in tree.outliers(two_groups("a", "b"))] == [1, 0]
    assert "Every row has the answer" in str(tree.outliers(two_groups("b", "a")))


def test_blank_targets_keep_their_places_and_new_classes_their_names():
    tree = pt.fit(two_groups("bb", "aa"), algorithm="id3")
    with pytest.warns(pt.PlaintreeWarning, match="'c'"):
        (found,) = tree.outliers(two_groups([None, "b"], "ac"), first_row=1)
    assert (found.row, found.actual, found.probability) == (4, "c", 0)


def test_a_number_is_judged_by_the_spread_of_its_own_leaf():
    steady, wild = [10.0, 10.1] * 15, [80.5, 120.5] * 15
    tree = pt.fit(two_groups(steady, wild), algorithm="cart")
    found = tree.outliers(two_groups([25.0], [130.0]))
    assert [each.row for each in found] == [0, 1]
    assert found[1].surprise == pytest.approx(29.5 / 20, rel=0.02)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_they_agree_with_predict(algorithm):
    tree, test = pt.fit(messy(1), algorithm=algorithm), messy(3, blanks=0.3)
    found = tree.outliers(test, top=None)
    chances, answers, ends = tree.predict_proba(test), tree.predict(test), tree.apply(test)
    assert [each.surprise for each in found] == sorted((e.surprise for e in found), reverse=True)
    assert len(found) > 10 == len(tree.outliers(test))
    for each in found:
        assert each.actual == test["y"][each.row] != answers[each.row] == each.predicted
        assert each.probability == chances[each.row, tree.classes.index(each.actual)]
        assert each.node == ends[each.row]
