"""A criterion that has only a formula is searched exactly."""

import numpy as np

import plaintree as pt
from plaintree.kernels import criteria, engine, runs, search


def test_a_new_criterion_needs_only_its_formula(monkeypatch):
    def right_answers(sums, *_):
        return max(sums[:-2])

    monkeypatch.setitem(criteria.CRITERIA, "gini", 99)
    monkeypatch.setattr(search, "node_score", right_answers)
    monkeypatch.setattr(
        runs, "split_score", lambda low, all_, *_: right_answers(low) + right_answers(all_ - low)
    )
    random = np.random.default_rng(3)
    x = np.sort(random.random(600))
    y = random.random(600) < x**3
    with engine.interpreted():
        options = {"criterion": "gini", "max_depth": 1, "min_leaf": 1, "prune": False}
        tree = pt.fit({"x": x}, y, algorithm="cart", **options)
    right = [
        max(y[:at].sum(), (~y[:at]).sum()) + max(y[at:].sum(), (~y[at:]).sum())
        for at in range(1, 600)
    ]
    assert np.count_nonzero(tree.apply({"x": x}) == 1) == 1 + np.argmax(right)
