"""The class of interest."""

import pickle

import numpy as np
import pytest

import plaintree as pt
from plaintree.cli import main
from plaintree.explain.counts import count_text, risk_text
from plaintree.tree.classes import is_rare
from tests.corpus import EXAMPLES

TENNIS = EXAMPLES / "play-tennis.csv"


@pytest.mark.parametrize(
    ("counts", "rare"),
    [([81, 19], True), ([1, 99], True), ([80, 20], False), ([9, 0], False), ([90, 5, 5], False)],
)
def test_the_rarer_of_two_classes_is_rare_under_a_fifth(counts, rare):
    assert is_rare(np.array(counts, float)) is rare


@pytest.mark.parametrize(
    ("labels", "positive"), [("aab", "b"), ("abb", "a"), ("ab", "b"), ("abc", None), ("a", None)]
)
def test_the_default_is_the_rarer_of_two(labels, positive):
    assert pt.fit({"x": list(labels), "y": list(labels)}, algorithm="id3").positive == positive


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_a_named_class_is_kept(algorithm, tmp_path):
    tree = pt.fit(TENNIS, algorithm=algorithm, positive="yes")
    tree.save(tmp_path / "tree.json")
    for each in (tree, pt.load(tmp_path / "tree.json"), pickle.loads(pickle.dumps(tree))):
        assert each.positive == "yes"
        assert each._model.leads_with_risk


def test_it_reaches_batches_the_estimator_and_the_command(tmp_path):
    assert pt.fit(TENNIS, algorithm="cart", positive="yes", out_of_core=True).positive == "yes"
    estimator = pt.TreeClassifier(positive=0).fit([[0], [1], [2]], [0, 0, 1])
    assert estimator.tree_.positive == 0
    (path := tmp_path / "t.csv").write_text("x,y\na,0\nb,0\nc,1\n")
    with pytest.raises(SystemExit):
        main(["fit", str(path), "--positive", "0", "-o", str(tmp_path / "t.json")])
    assert pt.load(tmp_path / "t.json").positive == 0


def test_a_class_that_is_not_there_is_refused():
    with pytest.raises(pt.PlaintreeError, match=r"positive names 'yess'.*Did you mean 'yes'"):
        pt.fit(TENNIS, positive="yess")
    with pytest.raises(pt.PlaintreeError, match="positive applies only to classification"):
        pt.fit({"x": [1, 2], "y": [0.5, 1.5]}, positive=1)


def test_counts_and_lift_are_those_of_the_rows_whatever_they_weigh():
    model = pt.fit(TENNIS, algorithm="id3", max_depth=1, class_weight={"no": 9})._model
    assert count_text(model, 1, 1) == "4 of 4"  # Overcast.
    assert risk_text(model, 3, 0) == "60.0% no, 3 of 5, lift 1.68"  # Sunny, against 5 of 14.
