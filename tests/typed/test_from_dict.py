import json
import pickle
import re
import sqlite3

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from tests.explain.samples import messy

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

DAYS = pt.example("play-tennis")
BOOK = {
    "outlook": {
        "sunny": {"humidity": {"high": "no", "normal": "yes"}},
        "overcast": "yes",
        "rain": {"wind": {"strong": "no", "weak": "yes"}},
    }
}
FITS = [
    {"algorithm": "id3"},
    {"algorithm": "c45"},
    {"algorithm": "cart", "min_split": 4},
    {"algorithm": "auto", "search": False},
]


def round_trips(tree, frame, without_data=True, **options):
    """Rows with blanks are left out of the comparison: a dict does not hold surrogates."""
    nested, complete = tree.to_dict(), frame.dropna()
    typed = [pt.from_dict(nested, frame, task=tree.task, **options)]
    typed += [pt.from_dict(nested, task=tree.task, **options)] if without_data else []
    for each in typed:
        assert each.to_dict() == nested
        assert each.predict(complete).tolist() == tree.predict(complete).tolist()


@pytest.mark.parametrize("options", FITS, ids=lambda options: options["algorithm"])
@pytest.mark.parametrize("seed", range(3))
def test_every_learner_round_trips(options, seed):
    frame = pd.DataFrame(messy(seed, 150))
    round_trips(pt.fit(frame, **options), frame)
    if options["algorithm"] in ("cart", "auto"):
        frame = pd.DataFrame(messy(seed, 150, regression=True))
        round_trips(pt.fit(frame, **options), frame)


@pytest.mark.parametrize("options", FITS, ids=lambda options: options["algorithm"])
@pytest.mark.parametrize(
    "values",
    [
        pd.date_range("2024-01-01", periods=8),
        pd.date_range("2024-01-01 09:30", periods=8, freq="90min"),
        pd.to_timedelta(range(8), "h"),
        [2**60 + each for each in range(8)],
        [False] * 4 + [True] * 4,
        pd.Categorical([10, 20, 30, 40, 50, 60, 70, 80]),
        ["<=30", ">40", "31...40", "a, b", "in {x}", "= 1", "q", "r"],
        pd.Categorical([*"hgfedcba"], [*"hgfedcba"], ordered=True),
    ],
    ids=["date", "moment", "duration", "huge", "truth", "codes", "odd names", "ordered"],
)
def test_every_kind_of_column_round_trips(options, values):
    frame = pd.concat([pd.DataFrame({"x": values, "y": [*"aabacccb"]})] * 6, ignore_index=True)
    tree = pt.fit(frame, **options)
    assert tree.n_leaves > 1
    needs_data = getattr(values, "ordered", False) or isinstance(values[0], str)
    round_trips(tree, frame, without_data=not needs_data)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([*"abcdef", None]), st.sampled_from("uvwx"), st.sampled_from("ny")
        ),
        min_size=8,
        max_size=40,
    ),
    st.sampled_from(FITS),
)
@pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")
def test_any_small_table_round_trips(rows, options):
    frame = pd.DataFrame(rows, columns=[*"pqy"])
    round_trips(pt.fit(frame, **options), frame)


def test_with_data_it_has_the_counts_of_the_fit():
    typed, fitted = pt.from_dict(BOOK, DAYS), pt.fit(DAYS, algorithm="id3")
    assert sorted(map(str, typed.rules())) == sorted(map(str, fitted.rules()))
    assert dict(typed.importances()) == pytest.approx(dict(fitted.importances()))
    assert typed.predict(["sunny", "hot", "high", "weak"]) == "no"
    assert re.search(r"outlook = overcast +→ +yes, 4 of 4", str(typed))


def test_a_leaf_keeps_its_typed_answer_beside_the_true_counts():
    tree = pt.from_dict({"wind": {"weak": "no", "strong": "yes"}}, DAYS)
    assert tree.to_dict() == {"wind": {"weak": "no", "strong": "yes"}}
    assert "no, 2 of 8 (25%)" in str(tree) and "is as it was typed" in str(tree)
    assert [rule.confidence for rule in tree.rules()] == pytest.approx([0.25, 0.5])
    assert "smoothed" not in f"{tree} {tree.rules()} {tree.explain({'wind': 'weak'})}"
    assert tree.predict_proba({"wind": "strong"}) == pytest.approx([0.5, 0.5])
    assert tree.refit(DAYS).predict({"wind": "weak"}) == "yes"


@pytest.mark.parametrize(
    "nested", [BOOK, {"x": {"<= 5": 10.5, "> 5": {"c": {"a": 20.5, "b": 30.5}}}}, "yes"]
)
def test_without_data_no_view_shows_a_count(nested, tmp_path):
    tree = pt.from_dict(nested, target="play")
    row = {"outlook": "sunny", "humidity": "high", "x": 6, "c": "a"}
    svg = " ".join(re.findall(r">([^<]+)</", tree.plot(highlight=row, impurity=True).to_svg()))
    rules, explanation = tree.rules(), tree.explain(row)
    views = [tree, svg, rules, rules.to_markdown(), explanation, tree.to_dot(), tree.to_mermaid()]
    for view in map(str, views):
        assert not re.search(r"\d rows?\b|no rows|\d of \d|%|training|nan|±|confidence", view), view
    tree.plot(tmp_path / "tree.png")
    for method in (tree.importances, tree.interactions, tree.pruning_path, tree.segments):
        with pytest.raises(pt.PlaintreeError, match="typed without data"):
            method()


def test_without_data_it_predicts_saves_and_exports(tmp_path):
    nested = {"c": {"in {a, b}": {"x": {"> 2": "hi", "<= 2": "lo"}}, "not in {a, b}": "rest"}}
    rows = [("a", 2), ("b", 2.5), ("z", 1), ("q", 9)]
    expected = ["lo", "hi", "rest", "rest"]
    pt.from_dict(nested).save(tmp_path / "tree.json")
    tree = pickle.loads(pickle.dumps(pt.load(tmp_path / "tree.json")))
    assert tree.to_dict() == nested
    records = [dict(zip("cx", row, strict=True)) for row in rows]
    assert tree.predict(records).tolist() == list(map(tree.predict, records)) == expected
    exec(tree.to_python(), module := {})
    assert list(map(module["predict"], records)) == expected
    database = sqlite3.connect(":memory:")
    database.execute("create table t (c, x)")
    database.executemany("insert into t values (?, ?)", rows)
    assert [row[0] for row in database.execute(f"select {tree.to_sql()} from t")] == expected


def test_a_tree_made_from_a_dict_works_and_can_be_counted_later():
    tree = pt.Tree(BOOK)
    assert tree.to_dict() == BOOK and "sunny" in tree._repr_svg_()
    assert pt.from_dict(BOOK, DAYS).score(DAYS).accuracy == 1
    assert "4 of 4" in str(tree.refit(DAYS, "play"))
    with pytest.raises(pt.PlaintreeError, match="fit, load or from_dict"):
        pt.Tree([1, 2])


def test_a_list_needs_the_order_of_the_columns():
    with pytest.raises(pt.PlaintreeError, match="order of its columns"):
        pt.from_dict(BOOK).predict(["sunny", "weak", "high"])
    tree = pt.from_dict(BOOK, columns=["outlook", "wind", "temperature", "humidity"])
    assert tree.predict(["sunny", "weak", "hot", "normal"]) == "yes"


def test_values_that_look_like_cuts_and_numbers_that_are_values():
    ages = pt.from_dict({"age": {"<=30": "no", "31...40": "yes", ">40": "no"}})
    assert ages.predict({"age": "31...40"}) == "yes"
    fish = {"swims": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}
    rows = np.array([[1, 1], [1, 1], [1, 0], [0, 1]])
    counted = pt.from_dict(fish, rows, ["yes", "yes", "no", "no"], columns=["swims", "flippers"])
    for tree in (pt.from_dict(fish), counted):
        assert tree.to_dict() == fish and tree.predict({"swims": 1, "flippers": 1}) == "yes"


@pytest.mark.parametrize(
    ("nested", "data", "message"),
    [
        ({}, None, "one key"),
        ({"a": {"x": {"b": 1, "c": 2}}}, None, "Under a: x: .* has 2 keys"),
        ({"a": "yes"}, None, "dict of its branches"),
        ({"a": {"x": None}}, None, "must be one value"),
        ({"a": {"x": [1, 2]}}, None, "must be one value"),
        ({"a": {"in {x, y}": 1, "y": 2}}, None, "two branches for 'y'"),
        ({"a": {"<= low": 1, ">= mid": 2}}, None, "ordered"),
        ({"a": {"<= 3": 1, "> 4": 2}}, None, "same number"),
        ({"outlok": {"sunny": "no"}}, DAYS, "Did you mean 'outlook'"),
        ({"outlook": {"suny": "no"}}, DAYS, "Did you mean 'sunny'"),
        ({"wind": {"weak": "yess", "strong": "no"}}, DAYS, "Did you mean 'yes'"),
        ({"x": {"<= 1": "a", "> 2": "b"}}, {"x": [1, 3], "y": [*"ab"]}, "cut its number in two"),
    ],
)
def test_a_faulty_dict_is_named(nested, data, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        pt.from_dict(nested, data)


def test_a_dict_that_holds_itself():
    nested = {"a": {}}
    nested["a"]["x"] = nested
    with pytest.raises(pt.PlaintreeError, match="holds itself"):
        pt.from_dict(nested)


def test_json_turns_keys_to_text_and_the_tree_stays_the_same():
    table = {"code": pd.Categorical([1, 2, 3] * 4), "y": [*"abc"] * 4}
    nested = pt.fit(table, algorithm="id3").to_dict()
    assert pt.from_dict(json.loads(json.dumps(nested)), table).to_dict() == nested


INCOMES = {"income": ["hi", "mid", "lo", "mid"], "buy": ["y", "y", "n", "y"]}


@pytest.mark.parametrize(("level", "answer", "meant"), [("mdi", "n", "mid"), ("mid", "N", "n")])
def test_a_slip_in_a_short_word_is_named(level, answer, meant):
    with pytest.raises(pt.PlaintreeError, match=f"Did you mean '{meant}'"):
        pt.from_dict({"income": {"hi": "y", level: "y", "lo": answer}}, INCOMES)


def test_rows_that_reach_no_leaf_are_not_lost_in_silence():
    with pytest.warns(pt.PlaintreeWarning, match="'income' has no branch for 2 rows"):
        tree = pt.from_dict({"income": {"hi": "y", "average": "n", "lo": "n"}}, INCOMES)
    assert tree.predict({"income": "average"}) == "n"
    assert "answer of the node above" not in str(tree)
