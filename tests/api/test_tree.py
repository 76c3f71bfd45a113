"""Predicting with a fitted tree."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import plaintree as pt
from tests.corpus import EXAMPLES
from tests.mixed import mixed_table

TENNIS = pd.read_csv(EXAMPLES / "play-tennis.csv")


@pytest.fixture(scope="module")
def tennis():
    return pt.fit(TENNIS, algorithm="id3")


def test_what_a_tree_says_of_itself(tennis):
    assert (tennis.n_leaves, tennis.n_nodes, tennis.depth) == (5, 8, 2)
    assert (tennis.target, tennis.classes, tennis.notes) == ("play", ["no", "yes"], [])
    assert tennis.columns == ["outlook", "temperature", "humidity", "wind"]
    assert [step.n_leaves for step in tennis.pruning_path()] == [1, 5]


@pytest.mark.parametrize(
    "data",
    [
        TENNIS.iloc[:, ::-1].drop(columns="temperature").assign(extra=[[1]] * 14),
        EXAMPLES / "play-tennis.csv",
        pl.from_pandas(TENNIS),
        pa.Table.from_pandas(TENNIS),
        TENNIS.astype("category"),
        TENNIS.to_dict("records"),
        TENNIS.to_records(),
        TENNIS.to_numpy(),
        TENNIS.iloc[:, :4].to_numpy().tolist(),
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_kind_of_data_gets_the_same_answers(tennis, data):
    assert tennis.predict(data).tolist() == TENNIS["play"].tolist()


def test_one_row_gets_one_answer(tennis):
    for row in (TENNIS.iloc[2], TENNIS.iloc[2].to_dict(), list(TENNIS.itertuples())[2]):
        for options in ({}, {"threads": 1}):
            assert tennis.predict(row, **options) == "yes"
            assert tennis.predict_proba(row, **options).tolist() == [0, 1]
            assert tennis.apply(row, **options) == 1


def test_no_rows_get_no_answers(tennis):
    for data in ([], TENNIS[:0], pl.from_pandas(TENNIS)[:0], pa.Table.from_pandas(TENNIS)[:0]):
        assert tennis.predict(data).shape == (0,)
        assert tennis.predict_proba(data).shape == (0, 2)


def test_an_absent_column_is_named(tennis):
    renamed = TENNIS.rename(columns={"wind": "Wind"})
    for data in (renamed, renamed.iloc[3].to_dict()):
        with pytest.raises(pt.PlaintreeError, match=r"lacks column 'wind'.*mean 'Wind'"):
            tennis.predict(data)


def test_unnamed_columns_keep_their_places_when_one_is_ignored():
    rows = [[9, 0, "a"], [9, 5, "b"]]
    tree = pt.fit(rows, algorithm="id3", ignore="x1")
    for data in (rows, [[9, 0], [9, 5]], [[0], [5]]):
        assert tree.predict(data).tolist() == ["a", "b"]
    assert tree.predict([[5, 1, 1, 1]], columns=["x2", "p", "q", "r"]).tolist() == ["b"]
    with pytest.raises(pt.PlaintreeError, match="4 columns without names"):
        tree.predict([[5, 1, 1, 1]])


def test_columns_named_by_numbers():
    tree = pt.fit(pd.DataFrame([["a", 0], ["b", 5]]), 0, algorithm="id3")
    assert tree.predict({1: 5}) == tree.predict({"1": 5}) == "b"


def test_an_unseen_value_stops_and_warns_once():
    tree = pt.fit({"c": ["red", "red", "blue"], "y": list("aab")}, algorithm="id3")
    with pytest.warns(pt.PlaintreeWarning, match=r"'c' has 'green' \(2 rows\)") as caught:
        probabilities = tree.predict_proba({"c": ["green", "blue", "green"]})
    assert [warning.filename for warning in caught] == [__file__]
    assert probabilities[:, 0] == pytest.approx([2 / 3, 0, 2 / 3])
    with pytest.warns(pt.PlaintreeWarning, match=r"'c' has 'green' \(1 row\)"):
        assert (tree.predict({"c": "green"}), tree.apply({"c": "green"})) == ("a", 0)


@pytest.mark.parametrize(
    "labels", [[0, 1], [False, True], [1.0, 2.0], ["1", "2"], [1, "b"], [-1, 2**63], [0, 2**70]]
)
def test_labels_keep_their_type(labels, tmp_path):
    data = {"n": ["u", "v"], "y": labels}
    pt.fit(data, algorithm="id3").save(tmp_path / "tree.json")
    tree = pt.load(tmp_path / "tree.json")
    assert repr(tree.predict(data).tolist()) == repr(tree.classes) == repr(labels)
    assert repr(tree.predict({"n": "v"})) == repr(labels[1])


def test_a_category_matches_in_any_type():
    tree = pt.fit({"c": [1, 2, 3], "y": list("abc")}, algorithm="id3", categorical="c")
    assert tree.predict({"c": [1.0, 2.0]}).tolist() == ["a", "b"]
    assert tree.predict({"c": ["1", "3"]}).tolist() == ["a", "c"]


def test_a_blank_is_blended():
    data = {"x": ["left"] * 40 + ["right"] * 60, "y": ["b"] * 40 + ["a"] * 35 + ["b"] * 25}
    tree = pt.fit(data, algorithm="c45")
    assert (tree.n_leaves, tree.predict({"x": None})) == (2, "b")
    assert tree.predict_proba({"x": [None]})[0] == pytest.approx([0.35, 0.65])


def test_a_column_that_only_surrogates_read_may_be_absent():
    data = {"x": range(40), "twin": range(40), "y": ["a"] * 30 + ["b"] * 10}
    tree = pt.fit(data, algorithm="cart")
    assert tree.predict({"x": None, "twin": 39}) == "b"
    assert tree.predict({"x": None}) == "a"
    assert tree.predict({"x": [39, None]}).tolist() == ["b", "a"]


@pytest.mark.parametrize(
    ("algorithm", "target"),
    [("id3", "label"), ("c45", "label"), ("cart", "label"), ("cart", "amount"), ("auto", "label")],
)
def test_one_row_at_a_time_equals_all_at_once(algorithm, target):
    tree = pt.fit(mixed_table(150, target), algorithm=algorithm)
    new = mixed_table(60, target, seed=1)
    rows = new.to_dict("records")
    assert tree.n_leaves > 2
    assert [tree.apply(row) for row in rows] == tree.apply(new).tolist()
    assert [tree.predict(row) for row in rows] == pytest.approx(tree.predict(new).tolist())
    if target == "label":
        np.testing.assert_allclose([tree.predict_proba(x) for x in rows], tree.predict_proba(new))
    else:
        with pytest.raises(pt.PlaintreeError, match="no probabilities"):
            tree.predict_proba(new)
    assert str(pickle.loads(pickle.dumps(tree))) == str(tree)


def test_to_dict_keys_a_range_by_its_condition():
    tree = pt.fit({"x": [1, 2, 3, 4], "y": list("aabb")}, algorithm="id3")
    assert tree.to_dict() == {"x": {"<= 2.5": "a", "> 2.5": "b"}}


@pytest.mark.parametrize("categorical", [None, "month"])
def test_a_period_means_the_same_in_a_frame_a_row_and_the_export(categorical):
    data = pd.DataFrame({"month": pd.period_range("2024-01", periods=4, freq="M"), "y": [*"aabb"]})
    tree, rows, exported = pt.fit(data, categorical=categorical), data.to_dict("records"), {}
    exec(tree.to_python(), exported)
    assert list(tree.predict(data)) == list(tree.predict(rows)) == [*"aabb"]
    assert [*map(tree.predict, rows)] == [*map(exported["predict"], rows)] == [*"aabb"]
