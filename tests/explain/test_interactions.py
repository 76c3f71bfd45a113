import pytest

import plaintree as pt
from tests.explain.samples import LOANS, TENNIS


def test_xor_is_all_interaction():
    table = {"p": list("aabb"), "q": list("uvuv"), "y": list("nyyn")}
    (pair,) = pt.fit(table, algorithm="id3").interactions()
    assert (pair.first, pair.second, pair.splits) == ("p", "q", 2)
    assert pair.strength == pytest.approx(1)


def test_play_tennis_by_hand():
    found = pt.fit(TENNIS, algorithm="id3").interactions()
    assert {pair.second: pair.where for pair in found} == {
        "wind": "outlook = rain",
        "humidity": "outlook = sunny",
    }
    assert found.to_frame()["strength"].tolist() == pytest.approx([0.36879] * 2, abs=1e-5)


def test_one_column_has_none():
    found = pt.fit({"x": [1, 2, 3], "y": list("aba")}, algorithm="id3").interactions()
    assert len(found) == 0
    assert "No path" in str(found)


def test_the_loans_strongest_pair_is_the_one_that_was_planted():
    tree = pt.fit(LOANS, algorithm="cart")
    (pair,) = found = tree.interactions(top=1)
    assert {pair.first, pair.second} == {"credit_score", "debt_ratio"}
    assert f"1 of {len(tree.interactions(top=None))} pairs" in str(found)
