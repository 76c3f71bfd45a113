"""The numbers of the worked steps: against the books, and against a naive count of the rows."""

import json
import re
from collections import Counter
from math import inf, log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from tests import corpus
from tests.explain.samples import ALGORITHMS, LOANS, TENNIS, messy

BOOKS = ["play-tennis", "watermelon-2.0", "watermelon-2.0-alpha", "watermelon-3.0"]
FITS = [
    *({"algorithm": algorithm} for algorithm in ALGORITHMS),
    {"algorithm": "id3", "criterion": "gini", "min_leaf": 3},
    {"algorithm": "cart", "criterion": "gain_ratio"},
    {"algorithm": "cart", "task": "regression"},
    {"algorithm": "auto", "task": "regression"},
    {"algorithm": "c45", "class_weight": {"low": 3}},
    {"algorithm": "id3", "prune": "reduced_error"},
]


def at(steps, path):
    return next(node for node in steps if node.path == path)


def test_play_tennis_as_in_mitchell():
    steps = pt.steps(TENNIS)
    assert round(steps[0].impurity, 3) == 0.940
    expected = {
        "": {"outlook": 0.247, "temperature": 0.029, "humidity": 0.152, "wind": 0.048},
        "outlook = sunny": {"humidity": 0.971, "temperature": 0.571, "wind": 0.020},
        "outlook = rain": {"wind": 0.971, "temperature": 0.020, "humidity": 0.020},
    }
    for path, gains in expected.items():
        assert {name: round(gain, 3) for name, gain in at(steps, path).gains.items()} == gains
    assert at(steps, "outlook = sunny").constant == ("outlook",)
    assert at(steps, "outlook = overcast").reason == "pure"


@corpus.needs_shared
@pytest.mark.parametrize("name", [*BOOKS, "contact-lenses", "restaurant"])
def test_the_root_matches_the_textbooks(name):
    expected = json.loads((corpus.SHARED / "textbook/expected.json").read_text("utf-8"))[name]
    steps = pt.steps(corpus.SHARED / f"textbook/{name}.csv")
    assert steps[0].impurity == pytest.approx(expected["entropy"])
    assert list(steps[0].candidates) == list(expected["root"])
    for column, book in expected["root"].items():
        ours = steps[0].candidates[column]
        assert (ours.gain, ours.split_information, ours.gain_ratio) == pytest.approx(
            (book["gain"], book["split_info"], book["gain_ratio"]), abs=1e-12
        )
        assert ours.threshold == book.get("threshold")
        assert f"= {book['gain']:.3f}\n" in str(steps)


def check_arithmetic(steps, by_ratio):
    """What is printed as the working must come to what the grower used."""
    for node in steps:
        close = {"abs": 1e-7 * max(node.impurity, 1)}
        for each in node.candidates.values():
            share = each.known.weight / node.group.weight
            assert sum(b.weight for b in each.branches) == pytest.approx(each.known.weight)
            fall = share * (each.known.impurity - each.remainder)
            assert fall == pytest.approx(each.gain, **close)
            sizes = [b.weight / node.group.weight for b in (*each.branches, each.blanks) if b]
            information = -sum(size * log2(size) for size in sizes)
            assert information == pytest.approx(each.split_information, abs=1e-7)
            if each.cuts:
                (best,) = (cut.gain for cut in each.cuts if cut.best)
                assert best == pytest.approx(each.gain, **close)
                if not (node.looked_ahead and each.column == node.winner):
                    assert max(cut.gain for cut in each.cuts) <= best + 1e-5 * node.impurity + 2e-6
        if node.winner and not node.looked_ahead:
            scores = {
                name: each.gain_ratio if by_ratio else each.net_gain
                for name, each in node.candidates.items()
                if each.eligible
            }
            assert scores[node.winner] == pytest.approx(max(scores.values()), abs=2e-6)
            order = list(node.candidates)
            assert all(order.index(tie) > order.index(node.winner) for tie in node.ties)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("options", FITS, ids=lambda options: "-".join(map(str, options.values())))
def test_the_working_adds_up_and_the_tree_is_the_one_that_fit_gives(options, seed):
    table = messy(seed, 90, regression="task" in options)
    steps = pt.steps(table, **options)
    assert str(steps.tree) == str(pt.fit(table, **options))
    assert [node.number for node in steps] == list(range(1, len(steps) + 1))
    assert all((node.winner is None) != (node.reason is None) for node in steps)
    check_arithmetic(steps, steps._lesson.working.criterion == "gain_ratio")
    assert steps.to_text() and steps.to_markdown() and steps.to_html()


@corpus.each_set([n for n in ("labor", "heart-c", "soybean", "auto-mpg") if n in corpus.INDEX])
def test_the_working_adds_up_on_real_tables(name):
    for algorithm in ALGORITHMS[2 * (name in corpus.REGRESSION) :]:
        steps = pt.steps(corpus.load(name), algorithm=algorithm, depth=3)
        check_arithmetic(steps, steps._lesson.working.criterion == "gain_ratio")


def test_every_cut_matches_a_naive_count():
    table = messy(1, 60)
    pairs = [(x, y) for x, y in zip(table["x"], table["y"], strict=True) if x is not None]
    candidate = pt.steps(table, depth=1)[0].candidates["x"]
    assert len(candidate.cuts) == candidate.n_cuts == len({x for x, _ in pairs}) - 1
    for cut in candidate.cuts:
        low = [y for x, y in pairs if x <= float(cut.below)]
        high = [y for x, y in pairs if x >= float(cut.above)]
        assert (+Counter(cut.low.counts), +Counter(cut.high.counts)) == (
            Counter(low),
            Counter(high),
        )
        gain = sum(
            len(s) * sign * pt.entropy(s) for s, sign in ((low + high, 1), (low, -1), (high, -1))
        )
        assert cut.gain == pytest.approx(gain / 60)


def test_c45_is_charged_for_the_cuts_that_are_listed():
    table = messy(0)
    table["echo"][:2] = 0.125, 0.125001  # Too close for a cut.
    charged = [
        (each.n_cuts, each.n_choices, each.charge * node.group.weight)
        for node in pt.steps(table, algorithm="c45")
        for each in node.candidates.values()
        if each.charge
    ]
    assert charged
    assert all(n == choices and log2(n) == pytest.approx(bits) for n, choices, bits in charged)


def test_ordered_levels_dates_and_huge_integers():
    size = ["low", "low", "mid", "mid", "top", "top"]
    table = {
        "size": size,
        "day": np.arange("2024-01-01", "2024-01-07", dtype="M8[D]"),
        "id": [2**60 + each for each in range(6)],
        "y": list("aaaabb"),
    }
    for options in ({"algorithm": "id3"}, {"algorithm": "cart", "min_split": 2}):
        steps = pt.steps(
            table, features=list(table)[:3], ordered={"size": ["low", "mid", "top"]}, **options
        )
        check_arithmetic(steps, by_ratio=False)
        best = {n: next(c for c in each.cuts if c.best) for n, each in steps[0].candidates.items()}
        assert [cut.below for cut in best.values()] == ["mid", "2024-01-04", str(2**60 + 3)]
        assert steps[0].ties == ("day", "id")


def test_depth_limits_the_working_but_not_the_tree():
    steps = pt.steps(TENNIS, depth=1)
    assert (len(steps), steps[0].hidden, steps.tree.n_leaves) == (1, 7, 5)
    assert {node.depth for node in pt.steps(LOANS, algorithm="cart")} == {0, 1}
    for bad in ({"depth": 0}, {"digits": 40}):
        with pytest.raises(pt.PlaintreeError, match=next(iter(bad))):
            pt.steps(TENNIS, **bad)


def test_pessimistic_estimates_follow_the_upper_limits_of_c45():
    table = {"vote": ["n"] * 6 + ["y"] * 9 + ["u"] * 2, "y": ["d"] * 15 + ["r", "d"]}
    (gone,) = pt.steps(table, prune="pessimistic").pruning
    assert (gone.column, gone.method, gone.raised) == ("vote", "pessimistic", False)
    # With no errors in n rows, the limit is 1 - 0.25 ** (1 / n).
    pure_leaves = 6 * 0.206 + 9 * 0.143
    assert gone.figures["leaf"] < pure_leaves < gone.figures["subtree"] < pure_leaves + 2


CELLS = st.tuples(
    st.sampled_from([None, -inf, 0.0, 1e-9, 1.0, 2.5, inf]),
    st.sampled_from([None, "a", "b", "c"]),
    st.sampled_from([0.5, 1.0, 1.0, 4.0]),
    st.sampled_from([0.1, 0.2, 7.5]),
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(CELLS, min_size=1, max_size=12), st.sampled_from(ALGORITHMS), st.booleans())
def test_any_small_table_can_be_worked(rows, algorithm, weighted):
    options = {"weights": "w"} if weighted else {"ignore": "w"}
    steps = pt.steps(rows, "y", algorithm, columns=list("xcwy"), min_split=2, **options)
    check_arithmetic(steps, steps._lesson.working.criterion == "gain_ratio")
    assert not re.search(r"\bnan\b|None", steps.to_text() + steps.to_html())
