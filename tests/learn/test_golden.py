"""c45 and cart against what J48 and rpart said of small tables. `golden/regenerate.py` asks."""

import json

import numpy as np
import pytest

import plaintree as pt
from tests.learn.golden.regenerate import EVENT_TABLES, HERE, TABLES

ANSWERS = json.loads((HERE / "answers.json").read_text())
C45 = {"default": {}, "unpruned": {"prune": False}, "strict": {"confidence": 0.05, "min_leaf": 5}}
CART = {"default": {}, "coarse": {"cp": 0.04, "min_leaf": 12}}


@pytest.mark.parametrize("setting", C45)
@pytest.mark.parametrize("name", [name for name, (_, classes, _) in TABLES.items() if classes])
def test_c45_is_j48(name, setting):
    path, expected = HERE / f"{name}.csv", ANSWERS[f"{name} j48 {setting}"]
    tree = pt.fit(path, algorithm="c45", **C45[setting])
    assert tree.n_leaves == expected["leaves"] > 2
    found = np.ravel(tree.predict_proba(path))
    np.testing.assert_allclose(found, expected["predictions"], atol=1e-6, rtol=0)


@pytest.mark.parametrize("setting", CART)
@pytest.mark.parametrize("name", TABLES | EVENT_TABLES)
def test_cart_is_rpart(name, setting):
    path, expected = HERE / f"{name}.csv", ANSWERS[f"{name} rpart {setting}"]
    exposure = "years" if name in EVENT_TABLES else None
    tree = pt.fit(path, algorithm="cart", exposure=exposure, **CART[setting])
    model = tree._model
    nodes = [
        [model.split_at(node).column.name if model.children(node) else "<leaf>", rows]
        for node, rows in enumerate(model.rows.sum(axis=1).tolist())
    ]
    # rpart puts the branches in an order of its own.
    assert sorted(nodes) == sorted(expected["nodes"]) and len(nodes) > 1
    found = np.ravel(tree.predict_proba(path) if tree.classes else tree.predict(path))
    np.testing.assert_allclose(found, expected["predictions"], atol=1e-8, rtol=0)
