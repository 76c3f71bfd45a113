"""The three classic learners against the trees that Weka and rpart printed for the corpus."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from tests import corpus

REFERENCE = corpus.SHARED and corpus.SHARED / "corpus/reference"
ID3_SETS = [name for name in corpus.CLASSIFICATION if (REFERENCE / f"{name}.id3.txt").exists()]


def answers(name, tool):
    path = REFERENCE / f"{name}.{tool}.pred.csv.gz"
    kind = {"predicted": str} if name in corpus.CLASSIFICATION else None
    return pd.read_csv(path, dtype=kind, keep_default_na=False)


def weka_edges(name, tool):
    """(depth, column, sign, value, label or None) for each line of a printed tree."""
    line = re.compile(r"^((?:\| +)*)(\S+) (=|<=|>) (.*?)(?:: (.*?)(?: \([\d./]+\))?)?$")
    lines = (REFERENCE / f"{name}.{tool}.txt").read_text("utf-8").splitlines()
    found = (line.match(each) for each in lines)
    return [(each[1].count("|"), *each.groups()[1:]) for each in found if each]


@corpus.each_set(corpus.CLASSIFICATION)
@pytest.mark.parametrize("tool", ["j48", "j48-unpruned"])
def test_c45_is_j48(name, tool):
    data = corpus.load(name)
    tree = pt.fit(data, algorithm="c45", prune=tool == "j48")
    sizes = pd.read_csv(REFERENCE / "sizes.csv").set_index(["dataset", "tree"])
    expected = answers(name, tool)
    assert tree.n_leaves == sizes.loc[(name, tool), "leaves"]
    assert list(tree.predict(data)) == list(expected["predicted"])
    np.testing.assert_allclose(tree.predict_proba(data), expected.iloc[:, 1:], atol=1e-6, rtol=0)


@corpus.each_set(ID3_SETS)
def test_id3_is_wekas_apart_from_ties_and_empty_leaves(name):
    data = corpus.load(name)
    tree = pt.fit(data, algorithm="id3")
    waiting = {0: (tree.to_dict(), data)}
    for depth, column, _, value, label in weka_edges(name, "id3"):
        ours, rows = waiting[depth]
        if ours is not None and column not in ours:
            gains = pt.gains(rows)
            assert gains[column] == pytest.approx(gains[next(iter(ours))], abs=1e-9)
            ours = None  # A tie went the other way, so the subtrees cannot be compared.
        below = rows[rows[column] == value]
        branch = None if ours is None or below.empty else ours[column][value]
        waiting[depth + 1] = branch, below
        assert label is None or branch in (None, label)
    assert list(tree.predict(data)) == list(answers(name, "id3")["predicted"])


@corpus.each_set(corpus.CLASSIFICATION + corpus.REGRESSION)
def test_cart_is_rpart_apart_from_ties(name):
    data = corpus.load(name)
    # A listed departure: rpart drops the rows that have no value but the target.
    kept = data.iloc[:, :-1].notna().any(axis=1)
    tree = pt.fit(data[kept], algorithm="cart", task=corpus.INDEX[name]["task"])
    tied = nodes_where_a_tie_went_the_other_way(tree._model, name)
    assert len(tied) <= 1
    same = np.array([not tied & set(tree._model.path(end)) for end in tree.apply(data)])
    expected, data = answers(name, "rpart")[same], data[same]
    if tree.classes:
        assert list(tree.predict(data)) == list(expected["predicted"])
        np.testing.assert_allclose(tree.predict_proba(data), expected.iloc[:, 1:], atol=1e-9)
    else:
        np.testing.assert_allclose(tree.predict(data), expected["predicted"], rtol=1e-9)


def nodes_where_a_tie_went_the_other_way(model, name):
    frame = json.loads((REFERENCE / f"{name}.rpart.json").read_text("utf-8"))["frame"]
    theirs, waiting, tied = {node["node"]: node for node in frame}, [(0, 1)], set()
    while waiting:
        node, number = waiting.pop()
        assert model.rows[node].sum() == theirs[number]["n"]
        column = model.split_at(node).column.name if model.children(node) else "<leaf>"
        if column != theirs[number]["var"]:
            rivals = {rival.column.name: rival.gain for rival in model.competitors_at(node)}
            assert rivals[theirs[number]["var"]] == pytest.approx(model.nodes["gain"][node], 1e-12)
            tied.add(node)
        elif model.children(node):
            ours = sorted(model.children(node), key=lambda each: model.rows[each].sum())
            numbers = sorted([2 * number, 2 * number + 1], key=lambda each: theirs[each]["n"])
            waiting += zip(ours, numbers, strict=True)
    return tied
