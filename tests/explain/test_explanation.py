import datetime
import random

import pandas as pd
import polars as pl
import pytest

import plaintree as pt
from plaintree.tree.model import PASS
from tests.explain.samples import ALGORITHMS, HOSTILE, LOANS, TENNIS, messy, rows_of
from tests.render.trees import made_up, made_up_row

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")
SUNNY = {"outlook": "sunny", "humidity": "normal", "wind": "strong"}


def test_a_plain_path_names_its_conditions_and_the_rows_behind_the_leaf():
    why = pt.fit(TENNIS, algorithm="id3").explain(SUNNY)
    assert [step.condition for step in why.steps] == ["outlook = sunny", "humidity = normal"]
    assert (why.prediction, why.probabilities) == ("yes", {"no": 0, "yes": 1})
    assert why.ends[0].counts == {"no": 0, "yes": 2}
    assert not (why.blanks or why.unseen or why.surrogates or why.blended)
    assert "The leaf holds 2 training rows: 2 yes." in str(why)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("algorithm", "regression"), [*((a, False) for a in ALGORITHMS), ("cart", True), ("auto", True)]
)
def test_it_agrees_with_predict_on_blanks_and_unseen_values(algorithm, regression, seed):
    tree = pt.fit(messy(seed, regression=regression), algorithm=algorithm, prune=False)
    new = messy(seed + 10, 60, blanks=0.35)
    new["colour"] = ["pink" if value == "g" else value for value in new["colour"]]
    answers, ends = tree.predict(new), tree.apply(new)
    for place, row in enumerate(rows_of(new)):
        why = tree.explain(row)
        assert why.prediction == answers[place] == tree.predict(row)
        assert sum(end.part for end in why.ends) == pytest.approx(1)
        parts = {step.node: step.part for step in why.steps} | ({} if why.steps else {0: 1})
        assert [parts[end.node] for end in why.ends] == pytest.approx([e.part for e in why.ends])
        assert why.blended or why.ends[0].node == ends[place]
        assert all(row[name] is None for name in why.blanks)
        assert all(step.note in str(why) for step in why.steps if not why.blended)
        if not regression:
            assert list(why.probabilities.values()) == tree.predict_proba(row).tolist()


def test_a_blank_is_blended():
    table = {"x": ["l"] * 40 + ["r"] * 60, "y": ["b"] * 40 + ["a"] * 35 + ["b"] * 25}
    why = pt.fit(table, algorithm="c45", prune=False).explain({"x": None})
    assert (why.prediction, why.probabilities["b"]) == ("b", pytest.approx(0.65))
    assert why.blended and why.blanks == ["x"]
    assert "40% × 100% + 60% × 41.7% = 65%" in str(why)


def test_a_blend_of_many_paths_prints_the_largest():
    tree = pt.fit(messy(1), algorithm="id3")
    why = tree.explain(dict.fromkeys(tree.columns))
    assert len(why.ends) > 12
    assert f"blends {len(why.ends)} paths. The 12 largest are shown" in str(why)


def test_an_unseen_value_stops_and_warns():
    tree = pt.fit({"c": ["red", "red", "blue"], "y": ["a", "a", "b"]}, algorithm="id3")
    with pytest.warns(pt.PlaintreeWarning, match="green"):
        why = tree.explain({"c": "green"})
    assert (why.prediction, why.unseen, why.steps[0].how) == ("a", ["c"], "stop")
    assert "Training never saw c = green, so the row stops" in str(why)


def test_a_surrogate_and_then_the_default_branch_stand_in():
    table = {"x": list(range(40)), "z": list(range(100, 140)), "y": ["a"] * 25 + ["b"] * 15}
    tree = pt.fit(table, algorithm="cart")
    why = tree.explain({"x": None, "z": 130})
    assert (why.prediction, why.surrogates, why.blanks) == ("b", ["z"], ["x"])
    assert "surrogate z >= 124.5 stands in for x >= 24.5: this row has 130" in str(why)
    why = tree.explain({"x": None})
    assert (why.prediction, why.steps[0].how) == ("a", "default")


def test_an_empty_leaf_says_that_no_row_reached_it():
    table = {"p": list("aabbb"), "q": list("uvuvw"), "y": list("nynnn")}
    why = pt.fit(table | {"y": list("nyzzz")}, algorithm="id3").explain({"p": "a", "q": "w"})
    assert why.ends[0].rows == 0
    assert "No training row reached this leaf" in str(why)


def test_costs_and_weights_are_spelled_out():
    table = {"x": [1] * 10, "y": ["good"] * 7 + ["bad"] * 3}
    why = pt.fit(table, algorithm="id3", costs={("bad", "good"): 5}).explain({"x": 1})
    assert str(why).startswith("y = bad, with probability 30%")
    assert "0.7 for bad and 1.5 for good" in str(why)
    why = pt.fit(table, algorithm="id3", class_weight={"bad": 5}).explain({"x": 1})
    assert "3 bad, 7 good; by weight, 15 bad, 7 good" in str(why)


def test_a_row_may_be_a_table_of_one_row():
    tree = pt.fit(LOANS, algorithm="cart")
    frame = pd.read_csv(LOANS, parse_dates=["applied"])
    expected = str(tree.explain(frame.iloc[2].to_dict()))
    for row in (frame.iloc[2], frame.iloc[[2]], pl.read_csv(LOANS)[2]):
        assert str(tree.explain(row)) == expected
    with pytest.raises(pt.PlaintreeError, match="one row, but this data has 1,500"):
        tree.explain(frame)
    with pytest.raises(pt.PlaintreeError, match="credit_score"):
        tree.explain({"age": 30})


def test_a_date_reads_as_a_date():
    days = [datetime.date(2024, 1, day) for day in (1, 2, 11, 12)]
    tree = pt.fit({"day": days, "y": list("aabb")}, algorithm="id3")
    assert tree.explain({"day": days[3]}).steps[0].value == "2024-01-12"


@pytest.mark.parametrize("label", HOSTILE)
def test_labels_stay_text(label):
    tree = pt.fit({label: [label, "z"], "y": [label, "z"]}, algorithm="id3")
    why = tree.explain({label: label})
    assert f"= {label}".replace("\n", "\\n") in str(why)
    assert "</script>" not in why._repr_html_() and "<5" not in why._repr_html_()


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_predict_on_every_kind_of_test_and_fallback(seed):
    tree, chance = made_up(seed, n_classes=3 * (seed % 3 > 0)), random.Random(seed)
    for row in (made_up_row(chance) for _ in range(25)):
        why = tree.explain(row)
        assert why.prediction == tree.predict(row)
        assert {end.node for end in why.ends} <= {step.node for step in why.steps}
        assert "None" not in str(why)


def test_a_path_5000_deep():
    tree = made_up(0, n_splits=5000, chain=True)
    tree._model.nodes["fallback"][tree._model.nodes["n_children"] > 0] = 1
    tree._model.tests["blank"] = PASS
    why = tree.explain(dict.fromkeys(tree.columns))
    assert len(why.steps) == tree.depth == 5000 < len(str(why).splitlines())
