import csv
import io

import pandas as pd
import pytest

import plaintree as pt
from plaintree.data.schema import Column
from plaintree.tree.model import BLEND, PASS
from tests.corpus import EXAMPLES
from tests.export import models
from tests.export.models import among, build, cut, leaf, split

X, C = Column("x", "number"), Column("c", "category", tuple("abcde"))


@pytest.fixture(scope="module")
def tennis():
    return pt.fit(EXAMPLES / "play-tennis.csv", algorithm="id3")


def test_the_rules_of_play_tennis(tennis):
    assert list(map(repr, tennis.rules())) == [
        "if outlook = overcast then play = yes",
        "if outlook = rain and wind = strong then play = no",
        "if outlook = rain and wind = weak then play = yes",
        "if outlook = sunny and humidity = high then play = no",
        "if outlook = sunny and humidity = normal then play = yes",
    ]
    assert str(tennis.rules()).startswith(
        "Rule 1: 4 of 4 rows, confidence 100%, lift 1.56\n"
        "  if   outlook = overcast\n  then play = yes\n"
    )


def test_figures_agree_with_counting_the_rows():
    frame = pd.read_csv(EXAMPLES / "loans.csv")
    tree = pt.fit(frame, algorithm="cart", ignore=["applied"])
    ends, rules = tree.apply(frame), tree.rules()
    assert len(rules) == tree.n_leaves > 2
    for rule in rules:
        right = frame["outcome"] == rule.prediction
        assert rule.rows == (ends == rule.node).sum()
        assert rule.confidence == pytest.approx(right[ends == rule.node].mean())
        assert rule.lift == pytest.approx(rule.confidence / right.mean())


def test_sorting_and_filtering(tennis):
    def numbers(rules):
        return [rule.number for rule in rules]

    rules = tennis.rules()
    assert numbers(rules.sort("rows")) == [1, 3, 4, 2, 5]
    assert numbers(rules.sort("lift")) == numbers(rules.sort("prediction")) == [4, 2, 1, 3, 5]
    assert numbers(rules.sort("lift").sort("tree", reverse=True)[:2]) == [5, 4]
    assert numbers(tennis.rules(label="no", sort="confidence")) == [4, 2]
    assert numbers(rules.filter("yes", min_rows=3, min_confidence=1)) == [1, 3]
    assert str(rules.filter(min_rows=9)).startswith("No rules.")
    assert "| rule |" in rules.filter(min_rows=9).to_markdown()


@pytest.mark.parametrize("label", [False, "False"])
def test_a_false_class_can_be_asked_for(label):
    tree = build([X], split(cut(0, 1), leaf(1, 0), leaf(0, 1)), (False, True))
    assert [rule.prediction for rule in tree.rules(label=label)] == [False]


def test_wrong_requests(tennis):
    with pytest.raises(pt.PlaintreeError, match="Did you mean 'yes'"):
        tennis.rules(label="yess")
    with pytest.raises(pt.PlaintreeError, match="not by 'size'"):
        tennis.rules(sort="size")
    with pytest.raises(pt.PlaintreeError, match="from 0 to 1"):
        tennis.rules().filter(min_confidence=80)


def test_every_form_holds_the_same_rules(tennis):
    rules = tennis.rules()
    frame = rules.to_frame()
    assert list(frame) == ["rule", "node", "if", "then", "rows", "confidence", "lift"]
    assert frame["lift"][1] == 14 / 5
    assert [row["if"] for row in csv.DictReader(io.StringIO(rules.to_csv()))] == list(frame["if"])
    assert "| 1 | outlook = overcast | yes | 4 | 100% | 1.56 |" in rules.to_markdown()
    assert rules._repr_html_().count("<tr>") == 6


def test_regression_rules_give_a_mean_and_a_spread():
    data = {"x": [1, 2, 3, 4], "y": [0.5, 1.5, 10.0, 14.0]}
    rules = pt.fit(data, algorithm="cart", max_depth=1, min_split=2, min_leaf=1).rules()
    assert [(r.prediction, r.spread, r.lift) for r in rules] == [(1, 0.5, None), (12, 2, None)]
    assert str(rules.sort("prediction")).startswith("Rule 2: 2 rows, spread 2\n")
    with pytest.raises(pt.PlaintreeError, match="predicts a number"):
        rules.filter("a")


def test_with_costs_confidence_is_that_of_the_predicted_class():
    (rule,) = build([X], leaf(7, 3), ("good", "bad"), costs=[[0, 1], [5, 0]]).rules()
    assert (repr(rule), rule.confidence) == ("always y = bad", 0.3)


@pytest.mark.parametrize(
    ("tests", "fallback", "blank", "unseen"),
    [
        ([among(0, [0, 1, 1, 1, 1])], BLEND, "blended", "stops at that test"),
        ([among(0, [0, 1, 1, 1, 1], unseen=PASS), cut(1, 0)], 0, "surrogate", "surrogate"),
        ([among(0, [0, 1, 1, 1, 1], blank=0, unseen=1)], 0, '"missing"', '"new"'),
    ],
)
def test_notes_say_where_blanks_and_unseen_values_go(tests, fallback, blank, unseen):
    rules = build([C, X], split(tests, leaf(1, 0), leaf(0, 1), fallback=fallback)).rules()
    assert "A missing value" in rules.notes[0] and blank in rules.notes[0]
    assert "never saw" in rules.notes[-1] and unseen in rules.notes[-1]
    assert str(rules).endswith(rules.notes[-1])


def test_a_rule_names_the_blanks_and_unseen_values_that_meet_it():
    inner = split(cut(1, 3, blank=0), leaf(1, 0), leaf(0, 1))
    tree = build([C, X], split(among(0, [0, 1, 1, 1, 1], blank=0, unseen=1), leaf(1, 0), inner))
    rules = tree.rules()
    assert list(rules.to_frame()["also takes"]) == ["missing c", "missing x; new c", "new c"]
    with pytest.warns(UserWarning):
        assert tree.apply({"c": "z", "x": None}) == rules[1].node


def test_a_chain_5000_deep_has_short_rules():
    rules = models.chain(5000).rules()
    assert (len(rules), rules[4999].condition) == (5001, "4998.5 < x0 <= 4999.5")
