"""Files and pickles from release 0.1.0 open and answer as they did."""

import enum
import json
import pickle
import pickletools
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.base import clone

import plaintree as pt
from plaintree.tree import document
from tests.tree.stored_models import FITS, answers, estimator_answers, estimator_table

STORED = Path(__file__).with_name("stored")
ANSWERS = json.loads((STORED / "answers.json").read_text())
OPENERS = {
    "pickle": lambda: pickle.loads((STORED / "models.pickle").read_bytes()),
    "joblib": lambda: joblib.load(STORED / "models.joblib"),
    "pickled again": lambda: pickle.loads(pickle.dumps(OPENERS["pickle"]())),
}


@pytest.fixture(scope="module", params=OPENERS)
def unpickled(request):
    return OPENERS[request.param]()


@pytest.mark.parametrize("name", FITS)
def test_a_file_answers_as_it_did(name):
    assert answers(pt.load(STORED / f"{name}.json"), STORED) == ANSWERS[name]


@pytest.mark.parametrize("name", FITS)
def test_a_pickled_tree_is_the_whole_of_its_file(unpickled, name, tmp_path):
    assert answers(unpickled[name], STORED) == ANSWERS[name]
    unpickled[name].save(tmp_path / "pickled.json")
    pt.load(STORED / f"{name}.json").save(tmp_path / "loaded.json")
    assert (tmp_path / "pickled.json").read_bytes() == (tmp_path / "loaded.json").read_bytes()


@pytest.mark.parametrize("name", ["classifier", "bare-classifier", "regressor"])
def test_a_pickled_estimator_answers_as_it_did(unpickled, name):
    assert estimator_answers(unpickled[name]) == ANSWERS[name]
    assert clone(unpickled[name]).get_params() == unpickled[name].get_params()


def test_an_unfitted_estimator_can_still_be_fitted(unpickled):
    assert clone(unpickled["unfitted"]).fit(*estimator_table()).get_depth() == 2


def test_an_estimator_gets_defaults_for_parameters_that_it_lacks():
    old = pt.TreeClassifier(max_depth=2)
    del old.algorithm
    expected = pt.TreeClassifier(max_depth=2).get_params()
    assert pickle.loads(pickle.dumps(old)).get_params() == expected


def test_files_and_pickles_of_any_age_take_the_same_migrations(monkeypatch):
    recent = pickle.dumps(pt.load(STORED / "cart.json"))
    steps = [*document.MIGRATIONS, lambda old: old | {"notes": [*old["notes"], "Migrated."]}]
    monkeypatch.setattr(document, "MIGRATIONS", steps)
    for tree in (pt.load(STORED / "cart.json"), OPENERS["pickle"]()["cart"], pickle.loads(recent)):
        assert tree.notes.count("Migrated.") == 1
        newer = pickle.dumps(tree)
        assert pickle.loads(newer).notes == tree.notes
    monkeypatch.undo()
    with pytest.raises(pt.PlaintreeError, match="Upgrade plaintree"):
        pickle.loads(newer)


def test_a_pickle_names_only_the_public_class():
    written = pickle.dumps(pt.load(STORED / "costs.json"))
    texts = {text for _, text, _ in pickletools.genops(written) if isinstance(text, str)}
    assert {text for text in texts if text.startswith("plaintree.")} == {"plaintree.api.tree"}


def test_joblib_can_map_a_pickle_into_memory(tmp_path):
    joblib.dump(pt.load(STORED / "c45.json"), tmp_path / "tree.joblib")
    assert answers(joblib.load(tmp_path / "tree.joblib", mmap_mode="r"), STORED) == ANSWERS["c45"]


def test_names_and_labels_of_other_text_types_survive():
    labels = list(enum.StrEnum("Label", ["no", "yes"])) * 3
    tree = pt.fit({np.str_("x"): list(np.array(["a", "b"] * 3)), "y": labels}, "y", algorithm="id3")
    assert pickle.loads(pickle.dumps(tree)).predict({"x": "b"}) == "yes"
