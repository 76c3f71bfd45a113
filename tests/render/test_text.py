"""The tree as text."""

import numpy as np
import pytest

import plaintree as pt
from plaintree.explain.tabular import display_width
from tests.corpus import EXAMPLES


def text(data, algorithm="id3", **options):
    return str(pt.fit(data, algorithm=algorithm, prune=False, min_leaf=1, min_split=2, **options))


def test_play_tennis():
    tree = pt.fit(EXAMPLES / "play-tennis.csv", algorithm="id3")
    assert str(tree).splitlines() == [
        "Classification tree for play (id3): 5 leaves, depth 2",
        "",
        "all rows                    14 rows  (no: 5, yes: 9)",
        "├─ outlook = overcast    →  yes, 4 of 4",
        "├─ outlook = rain           5 rows  (no: 2, yes: 3)",
        "│  ├─ wind = strong      →  no, 2 of 2",
        "│  └─ wind = weak        →  yes, 3 of 3",
        "└─ outlook = sunny          5 rows  (no: 3, yes: 2)",
        "   ├─ humidity = high    →  no, 3 of 3",
        "   └─ humidity = normal  →  yes, 2 of 2",
    ]


def test_a_threshold_is_short_but_still_separates():
    assert "x <= 0.00002 " in text({"x": [0.00001, 0.00003], "y": ["a", "b"]})


def test_a_split_on_blanks_says_so():
    shown = text({"x": [1, 2, None, None], "y": list("aabb")}, "auto")
    assert "x is missing" in shown
    assert "inf" not in shown


def test_weights_are_shown_apart_from_rows():
    shown = text({"x": [5] * 4, "y": ["bad", "good", "good", "good"]}, class_weight={"bad": 5})
    assert (
        "bad, 1 of 4 (25%), weighted probability 62.5%  (bad: 1, good: 3; weights 5 / 3)" in shown
    )
    assert "by weight" in shown


def test_an_empty_branch_says_so():
    shown = text({"p": list("aaabbb"), "q": list("xxyxzz"), "y": list("112333")})
    assert "→  1, no rows" in shown
    assert "A branch with no rows takes" in shown


@pytest.mark.parametrize(
    ("algorithm", "footnote"), [("c45", "shared among the branches"), ("cart", "a surrogate")]
)
def test_a_footnote_says_how_blanks_go(algorithm, footnote):
    data = {"x": [*range(19), None], "twin": [*range(18), 0, 0], "y": ["a"] * 10 + ["b"] * 10}
    assert footnote in text(data, algorithm)


def test_awkward_text_is_shown_as_typed_and_is_harmless():
    levels = ["O'Neil", "a,b", "<5 & up", "$5-$10", "[red]", "</script>", "\\", "a\nb", "\x1b[2J"]
    shown = text({"c\t": levels, "y\r": levels})
    assert all(f"c\\t = {level} " in shown for level in [*levels[:7], "a\\nb", "\\x1b[2J"])
    assert all(line.isprintable() for line in shown.split("\n"))


def test_wide_characters_line_up():
    lines = text({"天气": ["晴", "下雨", "x"], "结果": ["去", "不去", "去"]}).splitlines()[3:]
    assert len({display_width(line.partition("→")[0]) for line in lines}) == 1


def test_many_classes_are_summed_up():
    shown = text({"x": [5] * 8, "y": list("abcdeeef")})
    assert "e, 3 of 8 (38%)  (e: 3, a: 1, b: 1, others: 3)" in shown


def test_a_share_is_never_rounded_to_certainty():
    assert "a, 1,000 of 1,002 (>99%)" in text({"x": [5] * 1002, "y": ["a"] * 1000 + ["b", "c"]})


def test_means_are_shown_to_the_digits_that_tell_them_apart():
    shown = text({"x": [1, 1, 5, 5], "y": 1e6 + np.array([0.1, 0.3, 0.6, 0.8])}, "cart")
    assert shown.startswith("Regression tree for y (cart)")
    assert "1,000,000.2 ± 0.1, 2 rows" in shown
    shown = text({"x": [1, 5], "y": 1e6 + np.array([0.125, 0.25])}, "cart")
    assert "1,000,000.125, 1 row" in shown
