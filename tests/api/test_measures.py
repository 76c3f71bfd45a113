import json
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy as reference

import plaintree as pt
from tests.corpus import SHARED, needs_shared

DAYS = ["yes"] * 9 + ["no"] * 5
CODES = [1] * 9 + [0] * 5


@pytest.mark.parametrize(
    "values",
    [
        DAYS,
        CODES,
        np.array(CODES),
        iter(DAYS),
        [*DAYS, None],
        pd.Series([7] * 9 + [3] * 5, name="grade"),
        [9 / 14, 5 / 14],
        np.array([9 / 14, 0, 5 / 14]),
        Counter(DAYS),
        {"yes": 9, "no": 5},
        pd.Series(DAYS).value_counts(),
        pd.Series(DAYS).value_counts(normalize=True),
        pd.Series(CODES, name="play").value_counts(),
        pl.Series("play", DAYS).value_counts(),
    ],
)
def test_each_plain_form_gives_the_entropy_of_the_book(values):
    assert pt.entropy(values) == pytest.approx(0.940286, abs=1e-6)


def test_named_forms_and_gini():
    assert pt.entropy(counts=[9, 5]) == pt.entropy(probabilities=[9 / 14, 5 / 14])
    assert pt.entropy(labels=[9, 5]) == pt.entropy([0.5, 0.5]) == 1
    assert pt.entropy(labels=np.array([0.5, 1.5, 2.5, 3.5])) == 2
    assert pt.entropy([1 / 64] * 64) == 6
    assert repr(pt.entropy(["a", "a", None])) == repr(pt.entropy(counts=[4, 0])) == "0.0"
    assert pt.gini(DAYS) == pt.gini(counts=[9, 5]) == pytest.approx(90 / 196)


@pytest.mark.parametrize(
    "numbers", [[9, 5], [2, 2], [1, 1], [4, 0], [1, 0], [2, 2, 4, 4], [2.5, 1.5], np.array([9, 5])]
)
def test_numbers_that_could_be_either_are_refused_with_both_forms(numbers):
    with pytest.raises(pt.PlaintreeError, match=r"gini\(counts=\[.*gini\(labels=\["):
        pt.gini(numbers)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "takes one of"),
        ({"labels": DAYS, "counts": [1]}, "takes one of"),
        ({"labels": []}, "no labels"),
        ({"labels": "ab"}, "a list or a column"),
        ({"labels": {"a": 1}}, "one for each row"),
        ({"counts": [0, 0]}, "no counts"),
        ({"counts": [3, -1]}, "at least 0"),
        ({"counts": DAYS}, "must be numbers"),
        ({"probabilities": [0.5, 0.2]}, "add up to 1"),
    ],
)
def test_what_cannot_be_measured(arguments, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        pt.entropy(**arguments)


@given(st.lists(st.integers(0, 40), min_size=1, max_size=8).filter(any))
def test_the_three_forms_agree_with_scipy(counts):
    labels = [f"class {place}" for place, count in enumerate(counts) for _ in range(count)]
    shares = [count / sum(counts) for count in counts]
    found = pt.entropy(labels), pt.entropy(counts=counts), pt.entropy(probabilities=shares)
    assert found == pytest.approx([reference(counts, base=2)] * 3)


def test_gains_by_each_criterion():
    days = pt.example("play-tennis")
    ratios = {"outlook": 0.156, "humidity": 0.152, "wind": 0.049, "temperature": 0.019}
    falls = {"outlook": 0.116, "humidity": 0.092, "wind": 0.031, "temperature": 0.019}
    for criterion, book in (("gain_ratio", ratios), ("gini", falls)):
        found = pt.gains(days, criterion=criterion)
        assert list(found) == list(book) and found == pytest.approx(book, abs=5e-4)
    with pytest.raises(pt.PlaintreeError, match="criterion"):
        pt.gains(days, criterion="squared_error")


@needs_shared
def test_the_gain_ratios_of_the_textbooks():
    for name, book in json.loads((SHARED / "textbook/expected.json").read_text("utf-8")).items():
        found = pt.gains(SHARED / f"textbook/{name}.csv", criterion="gain_ratio")
        assert found == pytest.approx({c: each["gain_ratio"] for c, each in book["root"].items()})


def test_counts_in_a_named_series_are_not_taken_for_labels():
    frame = pd.DataFrame({"play": DAYS, "code": CODES, "day": range(14), "year": 1986})
    tallies = [frame.groupby(key)["day"].count() for key in ("play", "code")]
    for counts in [*tallies, pd.crosstab(frame.year, frame.play).loc[1986]]:
        with pytest.raises(pt.PlaintreeError, match="could be labels"):
            pt.entropy(counts)
        assert pt.entropy(counts=counts) == pytest.approx(0.940286, abs=1e-6)
    assert pt.entropy(frame.set_index("day").code) == pytest.approx(0.940286, abs=1e-6)


def test_the_slips_of_a_tutorial_say_what_to_write():
    rows = [[1, 1, "yes"], [1, 0, "no"], [0, 1, "no"], [0, 0, "no"]]
    with pytest.raises(pt.PlaintreeError, match=r"row\[-1\]"):
        pt.entropy(rows)
    with pytest.raises(pt.PlaintreeError, match="give them as columns"):
        pt.fit(rows, ["no surfacing", "flippers"])
