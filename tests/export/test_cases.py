"""Small tables that other tools show or export wrongly."""

import re

import numpy as np
import pytest

import plaintree as pt
from plaintree.data.schema import Column
from plaintree.explain.tabular import visible
from tests.export.engines import EMBEDDED, check, load_module, quietly
from tests.export.models import HOSTILE, among, build, cut, leaf, split

ENGINES = ["python", *EMBEDDED]


def grow(data, algorithm="id3", **options):
    return pt.fit(data, algorithm=algorithm, prune=False, min_leaf=1, min_split=2, **options)


def conditions(tree):
    return [rule.condition for rule in tree.rules()]


def test_a_threshold_is_as_short_as_it_can_be():
    tree = grow({"x": [0.00001, 0.00003], "y": ["a", "b"]})
    assert re.fullmatch(r"x <= 0\.0000[12]", conditions(tree)[0])
    for engine in ENGINES:
        check(tree, {"x": [0.00001, 0.00002, 0.00003]}, engine)


def test_blanks_set_apart_read_as_missing():
    data = {"x": [1, 2, None, None], "y": list("aabb")}
    tree = grow(data, "auto")
    assert sorted(conditions(tree)) == ["x is missing", "x is not missing"]
    for text in (tree.to_sql(), tree.to_dot(), tree.to_mermaid()):
        assert "inf" not in text.lower()
    for engine in ENGINES:
        check(tree, {"x": [1.0, 1e308, np.inf, None]}, engine)


def test_rows_and_weights_are_shown_apart():
    tree = grow({"x": [1] * 4, "y": ["bad"] + ["good"] * 3}, class_weight={"bad": 5})
    assert str(tree.rules()).startswith("Rule 1: 1 of 4 rows, weight 8, weighted confidence 62.5%")


def test_a_path_merges_into_one_rule():
    node = leaf(1, 0)
    for test in (
        among(1, [0, 0, 1, 0, 1]),
        among(1, [0, 0, 0, 1, 1]),
        cut(0, 5, low=1),
        cut(0, 2, low=1),
    ):
        node = split(test, node, leaf(0, 1))
    tree = build([Column("x", "number"), Column("c", "category", tuple("abcde"))], node)
    assert conditions(tree)[:2] == ["x > 5 and c in {a, b}", "x > 5 and c = c"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_blank_is_blended_alike_everywhere(engine):
    tree = grow({"side": ["l"] * 40 + ["r"] * 60, "y": list("b" * 40 + "a" * 35 + "b" * 25)}, "c45")
    assert tree.n_leaves == 2
    assert tree.predict({"side": None}) == "b"
    assert tree.predict_proba({"side": None})[1] == pytest.approx(0.65)
    check(tree, {"side": [None, "l", "r"]}, engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_costs_decide_the_label_and_leave_the_probability(engine):
    tree = grow(
        {"x": [1] * 10, "y": ["good"] * 7 + ["bad"] * 3}, "cart", costs={("bad", "good"): 5}
    )
    assert tree.to_sql() == "'bad'"
    check(tree, {"x": [1]}, engine)


@pytest.mark.parametrize("texts", [HOSTILE[:8], ["晴", "雨", "天气"]])
def test_awkward_text_is_shown_as_typed_and_is_harmless(texts):
    tree = grow({texts[0]: texts, "结果": texts})
    for text in texts:
        assert visible(f"{texts[0]} = {text}\n  then 结果").replace("\\n  then", "\n  then") in str(
            tree.rules()
        )
    assert "</script>" not in tree.rules().to_html()
    for engine in ENGINES:
        check(tree, {texts[0]: [*texts, None, "other"]}, engine)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
@pytest.mark.parametrize(
    "values",
    [
        [16777216.0, 16777217.0],
        [2**62, 2**62 + 1, 2**62 + 2, 2**62 + 3],
        [-np.inf, 0.0, np.inf],
        [True, False],
        np.array(["1969-12-31", "1970-01-01", "2024-02-29", "9999-12-31"], "M8[D]").tolist(),
        np.array(["2024-01-01T00:00:00.000001", "2024-01-01T00:00:00.000002"], "M8[us]").tolist(),
    ],
)
def test_fitted_cuts_on_awkward_columns(algorithm, values):
    tree = grow({"x": values * 5, "y": [f"c{n}" for n in range(len(values))] * 5}, algorithm)
    assert tree.n_leaves == len(values)
    for engine in ENGINES:
        check(tree, {"x": [*values, None]}, engine)


def test_a_fitted_chain_5000_deep_exports():
    tree = grow({"x": np.arange(5001.0), "y": ["a", "b"] * 2500 + ["a"]})
    assert tree.depth == 5000
    assert load_module(tree.to_python())["predict"]({"x": 4999}) == "b"
    check(tree, {"x": [0.0, 2501.0, 5000.0, None]}, "sqlite")
    with quietly():
        assert tree.to_dot().count("->") == tree.to_mermaid().count("-->") == 10_000
