"""Each edit on a case that can be checked by eye, and what it refuses."""

import re
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from plaintree.cli import main
from plaintree.tree.file import from_document, to_document
from tests.mixed import mixed_table
from tests.shaping.by_hand import assert_counts_are_true

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")


@pytest.fixture(scope="module")
def tennis():
    return pd.read_csv(pt.example("play-tennis"))


@pytest.fixture(scope="module")
def mixed():
    return mixed_table(400)


def test_the_candidates_have_quinlans_gains_and_counts(tennis):
    found = pt.fit(tennis, algorithm="id3").candidates(0, tennis)
    gains = {each.column: round(each.gain, 3) for each in found}
    assert list(gains.items()) == [
        ("outlook", 0.247),
        ("humidity", 0.152),
        ("wind", 0.048),
        ("temperature", 0.029),
    ]
    assert found[0].counts == [{"no": 0, "yes": 4}, {"no": 2, "yes": 3}, {"no": 3, "yes": 2}]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_tree_can_be_built_again_by_hand_from_a_single_leaf(algorithm, mixed):
    fitted = pt.fit(mixed, algorithm=algorithm, max_depth=3, prune=False)
    model, tree = fitted._model, pt.fit(mixed, algorithm=algorithm, max_depth=0)
    for node in np.flatnonzero(model.nodes["n_children"]).tolist():
        tree = tree.split(node, model.split_at(node).column.name, mixed)
    assert tree.to_dict() == fitted.to_dict()
    holed = mixed.mask(np.random.default_rng(0).random(mixed.shape) < 0.3)
    np.testing.assert_allclose(tree.predict_proba(holed), fitted.predict_proba(holed))
    assert len(tree.edits) == fitted.n_nodes - fitted.n_leaves and "Edited by hand" in str(tree)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_growing_the_root_gives_the_fit(algorithm, mixed):
    fitted = pt.fit(mixed, algorithm=algorithm)
    grown = fitted.collapse(0).grow(0, mixed)
    np.testing.assert_allclose(grown.predict_proba(mixed), fitted.predict_proba(mixed), atol=1e-9)


@pytest.mark.parametrize(
    ("column", "at", "low"),
    [
        ("size", 0.25, "size < 0.25"),
        ("size", "0.25", "size < 0.25"),
        ("day", date(2024, 1, 15), "day < 2024-01-15"),
        ("day", "2024-01-15", "day < 2024-01-15"),
        ("serial", 2**60 + 1, f"serial <= {2**60 + 1}"),
        ("grade", "mid", "grade <= mid"),
        ("grade", [["mid"], ["low", "high"]], "grade = mid"),
        ("colour", ["red", "blue"], "colour in {blue, red}"),
        ("colour", "green", "colour = green"),
        ("flag", False, "flag = False"),
    ],
)
def test_a_given_split_is_printed_as_given(column, at, low, mixed):
    tree = pt.fit(mixed, algorithm="cart").split(0, column, mixed, at=at)
    assert tree.n_leaves == 2 and tree.rules()[0].condition.lower() == low.lower()
    assert_counts_are_true(tree, mixed, gains_from=0)


def test_a_moved_cut_keeps_its_subtrees_and_can_be_moved_back(mixed):
    tree = pt.fit(mixed, algorithm="cart").split(0, "size", mixed, 0).grow(1, mixed).grow(2, mixed)
    moved = tree.move_cut(0, 2.4, mixed)
    assert (moved._model.tests["column"][-9:] == tree._model.tests["column"][-9:]).all()
    assert moved._model.rows[2].sum() < 40 < tree._model.rows[2].sum()
    assert (moved.move_cut(0, 0, mixed).predict_proba(mixed) == tree.predict_proba(mixed)).all()


def test_a_new_level_can_be_split_on(tennis):
    more = pd.concat([tennis, tennis[:2].assign(outlook="snow")])
    tree = pt.fit(tennis, algorithm="id3").split(0, "outlook", more)
    assert tree.to_dict()["outlook"]["snow"] == "no" and "afresh from 16 rows" in tree.edits[-1]


def test_the_class_of_interest_and_the_cutoff_outlast_a_refit(tennis):
    tree = pt.fit(tennis, algorithm="id3")
    mostly_no = pd.concat([tennis, *[tennis[tennis.play == "no"]] * 3])
    assert tree.refit(mostly_no).positive == tree.positive == "no"
    assert tree.with_cutoff(0.3).collapse(0).predict(tennis.iloc[0].to_dict()) == "no"


def test_counts_are_taken_from_the_fits_own_column(tennis):
    tallied = tennis.assign(n=np.arange(14) % 3 + 1)
    tree = pt.fit(tallied, "play", algorithm="id3", counts="n").split(0, "wind", tallied)
    assert_counts_are_true(tree, tallied.loc[tallied.index.repeat(tallied.n)].reset_index())
    with pytest.raises(pt.PlaintreeError, match="fitted with counts, and the data has no column"):
        tree.refit(tennis)


def as_version_1(tree):
    document = to_document(tree._model) | {"fit_options": None}
    return pt.Tree(from_document(document, "old"))


def test_an_older_model_gives_its_weights_away(mixed):
    factors = mixed.label.map({"small": 5.0}).fillna(1)
    old = as_version_1(pt.fit(mixed, algorithm="cart", class_weight={"small": 5}))
    assert_counts_are_true(old.refit(mixed[:200]), mixed[:200], factors[:200])
    weights = np.linspace(0.5, 2, len(mixed))
    old = as_version_1(pt.fit(mixed, algorithm="cart", class_weight={"small": 5}, weights=weights))
    with pytest.raises(pt.PlaintreeError, match="fitted with weights"):
        old.split(1, "size", mixed)
    assert_counts_are_true(old.split(1, "size", mixed, weights=weights), mixed, factors * weights)


def test_a_file_from_the_first_release_can_be_edited():
    old = pt.load(Path(__file__).parents[1] / "tree/version-1.json")
    assert old.collapse(0).n_leaves == 1 < old.n_leaves


def test_threads_and_a_sorted_part_change_nothing():
    frame = mixed_table(60_000)
    tree = pt.fit(frame, algorithm="cart", max_depth=3)
    one, two = (tree.split(0, "size", frame, 0.1, threads=n).grow(1, frame) for n in (1, 2))
    assert str(one) == str(two)
    moved = one.move_cut(0, 0.3, frame, threads=2)._model
    ends = np.bincount(pt.Tree(moved).apply(frame), minlength=moved.n_nodes)
    assert (moved.rows.sum(axis=1) * (moved.nodes["n_children"] == 0) == ends).all()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda t, d: t.collapse(99), "There is no node 99: the tree's nodes are 0 to 2"),
        (lambda t, d: t.collapse("0"), "There is no node '0'"),
        (lambda t, d: t.collapse(1), "Node 1 is a leaf"),
        (lambda t, d: t.move_cut(2, 1, d), "Node 2 is a leaf"),
        (lambda t, d: t.move_cut(0, 99, d), "does not part the rows of node 0"),
        (lambda t, d: t.move_cut(0, "soon", d), "'size' needs a number"),
        (lambda t, d: t.move_cut(0, float("nan"), d), "cannot be cut at"),
        (lambda t, d: t.move_cut(0, [[1], [2]], d), "takes one cut"),
        (lambda t, d: t.split(0, "sise", d), "Did you mean 'size'"),
        (lambda t, d: t.split(0, "colour", d, [["rde"]]), "no level 'rde'"),
        (lambda t, d: t.split(0, "colour", d, [["red"], ["red"]]), "'red' twice"),
        (lambda t, d: t.split(0, "colour", d, [["red"], ["blue"]]), "in no group"),
        (lambda t, d: t.split(0, "colour", d.drop(columns="colour")), "lacks column 'colour'"),
        (lambda t, d: t.split(0, "size", d, min_leaf=399), "finds no split"),
        (lambda t, d: t.candidates(1, d[d["size"] > 1]), "No row of the data reaches node 1"),
        (lambda t, d: t.refit(d.assign(label="huge")), "'huge', which the tree has never seen"),
        (lambda t, d: t.grow(1, d, algorithm="c45"), "cannot grow a part of this cart tree"),
        (lambda t, d: t.grow(1, d, class_weight="balanced"), "belongs to the whole tree"),
    ],
)
def test_an_edit_that_cannot_apply_is_an_error(edit, message, mixed):
    tree = pt.fit(mixed, algorithm="cart").split(0, "size", mixed, 0)
    before = tree.to_python()
    with pytest.raises(pt.PlaintreeError, match=re.escape(message)):
        edit(tree, mixed)
    assert tree.to_python() == before and len(tree.edits) == 1


def test_the_commands_make_the_same_edits(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    data = str(pt.example("loans"))
    for line in (
        "fit DATA -a cart --max-depth 0 -o 0.json",
        "candidates 0.json 0 DATA",
        "split 0.json 0 income DATA --at 50000 -o 1.json",
        "split 1.json 2 home DATA --group own,mortgage --group rent -o 2.json",
        "grow 2.json 1 DATA --max-depth 2 --cp 0 -o 3.json",
        "move-cut 3.json 0 DATA --at 40000 -o 4.json",
        "collapse 4.json 1 -o 5.json",
        "refit 5.json DATA -o 6.json",
    ):
        with pytest.raises(SystemExit) as ended:
            main([data if word == "DATA" else word for word in line.split()])
        assert not ended.value.code, capsys.readouterr().err
    assert "The best split of node 0" in capsys.readouterr().out
    tree = pt.load("0.json").split(0, "income", data, 50000)
    tree = tree.split(2, "home", data, [["own", "mortgage"], ["rent"]])
    tree = tree.grow(1, data, max_depth=2, cp=0).move_cut(0, 40000, data).collapse(1)
    assert str(pt.load("6.json")) == str(tree) and tree.n_leaves == 3


def test_a_branch_that_takes_missing_values_is_named_once_it_is_the_smaller():
    data = pd.DataFrame({"x": [1, 1, 1, 1, 2, 2, None], "y": list("aaaabba")})
    tree = pt.fit(data, algorithm="cart", prune=False, min_split=2, min_leaf=1)
    assert "smaller" not in str(tree.refit(pd.concat([data, data])))
    shifted = tree.refit(pd.concat([data, *[data[data["x"] == 2]] * 4]))
    assert "the smaller, but still take those rows: x < 1.5." in str(shifted)
    assert shifted.predict({"x": None}) == "a"


@pytest.mark.parametrize("rarer", ["a", "b"])
def test_a_tree_without_counts_takes_its_rarer_class_from_its_first_rows(rarer):
    typed = pt.from_dict({"x": {"u": "a", "v": "b"}})
    data = {"x": list("uuvv"), "target": ["a", "b", *[{"a": "b", "b": "a"}[rarer]] * 2]}
    assert typed.refit(data).positive == rarer
    with pytest.raises(pt.PlaintreeError, match="collapse needs counts"):
        typed.collapse(0)
