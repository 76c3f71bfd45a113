"""Files in format version 2 open and answer as they did when they were saved.

They hold a cut-off, edits, constraints, exposure and the new kinds of column.
Never write them again.
"""

import json
import pickle
from pathlib import Path

import pytest

import plaintree as pt

FOLDER = Path(__file__).with_name("version-2")
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS)
@pytest.mark.parametrize("pickled", [False, True])
def test_a_saved_tree_answers_as_it_did(name, pickled):
    tree = pt.load(FOLDER / f"{name}.json")
    if pickled:
        tree = pickle.loads((FOLDER / "trees.pickle").read_bytes())[name]
    saved = ANSWERS[name]
    assert [tree.positive, tree.cutoff, list(tree.edits)] == saved["facts"]
    assert tree.predict(FOLDER / "rows.csv").tolist() == saved["predict"]
    assert tree.apply(FOLDER / "rows.csv").tolist() == saved["apply"]
