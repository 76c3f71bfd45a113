"""The textbooks' figures, and small inputs that other tree tools get wrong."""

import datetime as dt
import json
import pickle
import subprocess
import sys
from dataclasses import fields
from inspect import signature

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from plaintree.options import Options
from tests.corpus import EXAMPLES, SHARED, needs_shared

TENNIS = EXAMPLES / "play-tennis.csv"
ALGORITHMS = ["id3", "c45", "cart", "auto"]
TEXTBOOK = json.loads((SHARED / "textbook/expected.json").read_text("utf-8")) if SHARED else {}


def grow(data, algorithm="id3", **options):
    return pt.fit(data, algorithm=algorithm, prune=False, min_leaf=1, min_split=2, **options)


@pytest.mark.parametrize("boolean_wind", [False, True])
def test_play_tennis(boolean_wind):
    data = pd.read_csv(TENNIS)
    strong, weak = (True, False) if boolean_wind else ("strong", "weak")
    data["wind"] = data["wind"].map({"strong": strong, "weak": weak})
    assert pt.entropy(data["play"]) == pytest.approx(0.940286, abs=1e-6)
    assert [(name, round(gain, 4)) for name, gain in pt.gains(data, "play").items()] == [
        ("outlook", 0.2467),
        ("humidity", 0.1518),
        ("wind", 0.0481),
        ("temperature", 0.0292),
    ]
    tree = pt.fit(data, target="play", algorithm="id3")
    assert tree.to_dict() == {
        "outlook": {
            "overcast": "yes",
            "rain": {"wind": {strong: "no", weak: "yes"}},
            "sunny": {"humidity": {"high": "no", "normal": "yes"}},
        }
    }
    day = {"outlook": "sunny", "temperature": "hot"}
    assert tree.predict(day | {"humidity": "high", "wind": weak}) == "no"
    assert tree.predict(day | {"humidity": "normal", "wind": strong}) == "yes"


def test_apples():
    assert pt.gains(EXAMPLES / "apples.csv") == {"red": pytest.approx(1), "large": 0}
    tree = pt.fit(EXAMPLES / "apples.csv", algorithm="id3")
    assert tree.to_dict() == {"red": {0: 0, 1: 1}}
    assert "red = 1" in str(tree)


@pytest.mark.parametrize("name", TEXTBOOK or [pytest.param(None, marks=needs_shared)])
def test_textbook_gains(name):
    book, path = TEXTBOOK[name], SHARED / f"textbook/{name}.csv"
    assert pt.entropy(pd.read_csv(path)[book["target"]]) == pytest.approx(book["entropy"])
    expected = {column: entry["gain"] for column, entry in book["root"].items()}
    assert pt.gains(path, book["target"]) == pytest.approx(expected, abs=1e-9)


@needs_shared
def test_watermelons():
    tree = pt.fit(SHARED / "textbook/watermelon-2.0.csv", algorithm="id3")
    assert tree.n_leaves == 9
    assert tree.to_dict()["纹理"]["清晰"]["根蒂"]["稍蜷"]["色泽"]["浅白"] == "是"
    assert pt.fit(SHARED / "textbook/watermelon-3.0.csv", algorithm="id3").n_leaves == 5


def test_codes_declared_categorical_are_not_numbers():
    data = {"c": [0, 1, 2], "y": list("aba")}
    assert grow(data, categorical=["c"]).to_dict() == {"c": {0: "a", 1: "b", 2: "a"}}
    assert pt.gains(data, categorical=["c"])["c"] == pytest.approx(0.918, abs=1e-3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_tie_goes_to_the_first_column(algorithm):
    assert list(grow({"p": [0, 1], "q": [0, 1], "y": ["a", "b"]}, algorithm).to_dict()) == ["p"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "x",
    [
        [16777216, 16777217],
        [2**60, 2**60 + 1],
        [2**80, 2**80 + 1],
        [1.0, np.nextafter(1.0, 2)],
        [-np.inf, np.inf],
        [-np.inf, 0.0],
        [0.0, np.inf],
        [dt.datetime(2024, 1, 1, 1), dt.datetime(2024, 1, 1, 1, 0, 0, 1)],
    ],
    ids=str,
)
def test_neighbouring_and_infinite_values_are_told_apart(algorithm, x, tmp_path):
    grow({"x": x, "y": ["a", "b"]}, algorithm).save(tmp_path / "tree.json")
    tree = pt.load(tmp_path / "tree.json")
    assert tree.predict({"x": x}).tolist() == [tree.predict({"x": v}) for v in x] == ["a", "b"]
    assert "nan" not in str(tree)


def test_zero_gain_does_not_stop_id3():
    data = {"p": [0, 0, 1, 1], "q": [0, 1, 0, 1], "y": list("abba")}
    assert grow(data).predict(data).tolist() == data["y"]


def test_equal_rows_make_a_leaf():
    tree = grow({"x": [5, 5, 5], "y": list("abb")})
    assert (tree.n_leaves, tree.depth, tree.to_dict()) == (1, 0, "b")
    assert tree.predict_proba({"x": 5}) == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_dates_split_in_time_order(algorithm):
    days = [dt.date(2023, 12, 30), dt.date(2023, 12, 31), dt.date(2024, 1, 1), dt.date(2024, 2, 1)]
    tree = grow({"day": days, "y": list("aabb")}, algorithm)
    assert "day <= 2023-12-31 " in str(tree) or "day < 2024-01-01 " in str(tree)
    assert tree.predict({"day": ["2023-12-31", "2024-01-01"]}).tolist() == ["a", "b"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_ends_of_an_order_are_never_grouped(algorithm):
    levels = ["low", "medium", "high"]
    data = {"size": levels * 9, "y": list("aba") * 9}
    tree = grow(data, algorithm, ordered={"size": levels}, max_depth=1)
    low, _, high = tree.apply({"size": levels})
    assert low != high or tree.n_leaves == 1
    assert grow(data, algorithm, ordered={"size": levels}).depth in (0, 2)


def test_an_identifier_is_left_out_with_a_note():
    data = {"name": [f"n{i}" for i in range(50)], "x": range(50), "y": [0] * 25 + [1] * 25}
    with pytest.warns(pt.PlaintreeWarning, match="'name'.*categorical") as caught:
        tree = grow(data)
    assert caught[0].filename == __file__
    assert (tree.columns, tree.notes) == (["x"], [str(caught[0].message)])
    assert "name" not in str(tree)
    assert grow(data, categorical="name").n_leaves == 50


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_table_of_nothing_but_an_identifier_gives_a_leaf(algorithm):
    with pytest.warns(pt.PlaintreeWarning, match="identifier"):
        tree = pt.fit({"name": [f"n{i}" for i in range(50)], "y": [0, 1] * 25}, algorithm=algorithm)
    assert tree.predict({"name": ["new"]}).tolist() == [0]


def test_cart_groups_a_hundred_towns_exactly():
    towns = np.arange(500) % 100
    data = {"town": [f"t{town}" for town in towns], "y": towns % 2}
    tree = grow(data, "cart")
    assert tree.n_leaves == 2
    assert (tree.predict(data) == data["y"]).all()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_ten_thousand_categories_are_all_learned(algorithm):
    codes = np.arange(60_000) % 10_000
    labels = np.random.default_rng(0).integers(0, 2, 10_000)[codes]
    data = {"c": np.char.add("c", codes.astype(str)), "y": labels}
    assert (grow(data, algorithm).predict(data) == labels).all()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "data",
    [
        {"x": [1], "y": ["a"]},
        {"x": [1, 2, 3], "y": ["a", "a", "a"]},
        {"x": [None, None, None], "y": ["a", "a", "b"]},
        {"x": pd.Categorical([None] * 3), "y": pd.Categorical(["a", "a", "b"], ["z", "a", "b"])},
    ],
)
def test_degenerate_tables_give_a_valid_tree(algorithm, data, tmp_path):
    pt.fit(data, algorithm=algorithm).save(tmp_path / "tree.json")
    tree = pt.load(tmp_path / "tree.json")
    assert (tree.n_leaves, set(tree.predict(data))) == (1, {"a"})
    assert "1 leaf" in str(tree)


def test_blank_targets_are_counted_in_a_note():
    with pytest.warns(pt.PlaintreeWarning, match="2 rows with a missing 'y'"):
        tree = grow({"x": [1, 2, 3, 4], "y": ["a", None, "b", np.nan]})
    assert tree.classes == ["a", "b"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_costs_change_the_label_and_not_the_probability(algorithm):
    data = {"x": [5] * 10, "y": ["good"] * 7 + ["bad"] * 3}
    tree = grow(data, algorithm, costs={("bad", "good"): 5})
    assert tree.predict({"x": 5}) == tree.predict(data)[0] == "bad"
    assert tree.predict_proba({"x": 5})[0] == pytest.approx(0.3)


def test_a_chain_five_thousand_deep(tmp_path):
    data = {"x": np.arange(5001), "y": np.arange(5001) % 2}
    tree = grow(data)
    assert tree.depth == 5000
    lines = str(tree).splitlines()
    assert len(lines) > 10_000
    assert max(map(len, lines)) < 150
    tree.save(tmp_path / "chain.json")
    for copy in (pt.load(tmp_path / "chain.json"), pickle.loads(pickle.dumps(tree))):
        assert (copy.predict(data) == data["y"]).all()
    assert "x" in tree.to_dict()


def test_the_task_follows_the_algorithm_and_the_target():
    data = {"x": range(30), "y": range(30)}
    tasks = [pt.fit(data, algorithm=algorithm).task for algorithm in ALGORITHMS]
    assert tasks == ["classification", "classification", "regression", "regression"]
    assert pt.fit(data, categorical="y").task == "classification"
    assert pt.fit({"x": [1, 2], "y": [0, 1]}, task="regression").task == "regression"


def test_a_holdout_table_prunes():
    data = {"x": list("ppq"), "y": list("aab")}
    options = {"algorithm": "id3", "prune": "reduced_error"}
    assert pt.fit(data, holdout=data, **options).n_leaves == 2
    assert pt.fit(data, holdout=({"x": ["q"]}, ["a"]), **options).n_leaves == 1
    with pytest.warns(pt.PlaintreeWarning, match="holdout.*'z'"):
        assert pt.fit(data, holdout={"x": ["q", "q"], "y": ["a", "z"]}, **options).n_leaves == 1
    with pytest.raises(pt.PlaintreeError, match=r"In the holdout data.*'y'"):
        pt.fit(data, holdout={"x": ["q"]}, **options)


def test_a_misspelt_option_gets_a_suggestion():
    with pytest.raises(pt.PlaintreeError, match="Did you mean 'max_depth'"):
        pt.fit(TENNIS, maxdepth=2)
    with pytest.raises(pt.PlaintreeError, match="max_depth does not apply to gains"):
        pt.gains(TENNIS, max_depth=2)


def test_fit_offers_every_option_with_the_learners_default():
    offered = signature(pt.fit).parameters
    assert all(offered[field.name].default == field.default for field in fields(Options))


def test_a_small_fit_imports_nothing_heavy():
    program = (
        "import sys, plaintree as pt; assert 'numpy' not in sys.modules;"
        "tree = pt.fit({'x': ['p', 'q'], 'y': [0, 1]}, algorithm='id3'); str(tree);"
        "tree.predict({'x': ['p']});"
        "print(sorted({'numba', 'pandas', 'polars', 'pyarrow', 'sklearn'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, cwd=pt.__path__[0] + "/.."
    )
    assert (done.stdout, done.stderr) == ("[]\n", "")
