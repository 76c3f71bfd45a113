"""Lanes, blocks and threads against one row at a time."""

import numpy as np
import pytest

import plaintree as pt
from plaintree.kernels import engine
from plaintree.tree import router
from tests.learn.tables import random_table


@pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")
@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
@pytest.mark.parametrize(("compiled", "most_levels"), [(True, 512), (True, 3), (False, 512)])
def test_many_rows_go_where_each_goes_alone(algorithm, compiled, most_levels, monkeypatch):
    tree = pt.fit(
        *random_table(0, 600, n_classes=3, blanks=0.1),
        algorithm=algorithm,
        max_depth=4,
        ordered={"few": range(5)},
    )
    columns, _ = random_table(1, 2500, blanks=0.1, n_levels=5)
    columns["smooth"][:3] = [np.inf, -np.inf, 0.0]
    monkeypatch.setattr("plaintree.threads._ROWS_WORTH_A_THREAD", 0)
    limits = {"_ROWS_WORTH_SHORTCUTS": 0, "_BLOCK_CELLS": 1}
    for name, value in (limits | {"_MOST_LEVELS_IN_A_SHORTCUT": most_levels}).items():
        monkeypatch.setattr(router, name, value)
    with engine.interpreted(not compiled):
        ends, probabilities = tree.apply(columns, threads=2), tree.predict_proba(columns)
    assert "_shortcuts" in vars(tree._router)
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    assert list(ends) == [tree.apply(row) for row in rows]
    np.testing.assert_allclose(probabilities, [tree.predict_proba(row) for row in rows])
