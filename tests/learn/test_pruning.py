"""Each pruner against a search of every pruning, and the options that steer them."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeRegressor

import plaintree as pt
from plaintree.api.fit import prepare
from plaintree.kernels import engine
from plaintree.learners.dispatch import learn_folds
from tests.learn.tables import assert_same_tree, random_table

ALGORITHMS = ["id3", "c45", "cart", "auto"]
FULL = {"id3": {"max_depth": 3}, "cart": {"max_depth": 4, "min_leaf": 1}}
small_trees = given(
    seed=st.integers(0, 999), algorithm=st.sampled_from([*FULL]), compiled=st.booleans()
)


def least_loss_by_leaves(model, loss, node=0):
    """{leaves: the least loss of any pruning with that many}."""
    best = {1: loss[node]}
    below = [least_loss_by_leaves(model, loss, child).items() for child in model.children(node)]
    for parts in product(*below) if below else ():
        leaves, total = map(sum, zip(*parts, strict=True))
        best[leaves] = min(total, best.get(leaves, np.inf))
    return best


def errors(tree, columns, target):
    return (tree.predict(columns) != np.array(target)).sum()


def grown(seed, algorithm):
    columns, target = random_table(seed, 70, n_classes=3, n_levels=3)
    options = {"algorithm": algorithm, **FULL[algorithm]}
    model = pt.fit(columns, target, prune=False, **options)._model
    return columns, target, options, model


@settings(max_examples=25)
@small_trees
def test_cost_complexity_and_max_leaves_are_optimal(seed, algorithm, compiled):
    columns, target, options, model = grown(seed, algorithm)
    risk = model.rows.sum(axis=1) - model.rows.max(axis=1)
    best, cp, most = least_loss_by_leaves(model, risk), 0.013 * (1 + seed % 5), 2 + seed % 7
    with engine.interpreted(not compiled):
        pruned = pt.fit(columns, target, prune="cost_complexity", cp=cp, **options)
        capped = pt.fit(columns, target, prune=False, max_leaves=most, **options)
    leaves = min(sorted(best), key=lambda each: round(best[each] + cp * risk[0] * each, 9))
    assert (pruned.n_leaves, errors(pruned, columns, target)) == (leaves, best[leaves])
    assert capped.n_leaves <= most
    assert errors(capped, columns, target) == min(best[each] for each in best if each <= most)


@settings(max_examples=15)
@small_trees
def test_reduced_error_is_optimal_on_the_held_out_table(seed, algorithm, compiled):
    columns, target, options, model = grown(seed, algorithm)
    held_out = random_table(seed + 1, 90, n_classes=3, n_levels=3)
    loss = np.zeros(model.n_nodes)
    for end, label in zip(pt.Tree(model).apply(held_out[0]), held_out[1], strict=True):
        for node in model.path(end):
            loss[node] += model.schema.classes[model.labels[node]] != label
    with engine.interpreted(not compiled):
        tree = pt.fit(columns, target, prune="reduced_error", holdout=held_out, **options)
    if algorithm == "id3":  # In cart, a level that a node never saw may stop above a leaf.
        assert errors(tree, *held_out) == min(least_loss_by_leaves(model, loss).values())
    assert errors(tree, *held_out) <= errors(pt.Tree(model), *held_out)


def test_the_pruning_path_is_scikit_learns():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 1000, (200, 2)).astype(float)
    y = x[:, 0] / 300 + rng.normal(size=200)
    path = pt.fit(x, y, algorithm="cart", prune=False, min_leaf=5, min_split=10).pruning_path()
    theirs = DecisionTreeRegressor(min_samples_leaf=5).cost_complexity_pruning_path(x, y)
    np.testing.assert_allclose([step.cp for step in path][::-1], theirs.ccp_alphas / y.var())
    errors = [step.relative_error for step in path][::-1]
    np.testing.assert_allclose(errors, theirs.impurities / y.var())


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("prune", ["pessimistic", "cost_complexity", "reduced_error"])
def test_every_pruner_serves_every_learner(algorithm, prune):
    columns, target = random_table(0, 700, blanks=0.05)
    fresh = random_table(1, 3000, blanks=0.05)
    full, pruned = (pt.fit(columns, target, algorithm=algorithm, prune=p) for p in (False, prune))
    assert 1 < pruned.n_leaves < full.n_leaves
    assert errors(pruned, *fresh) < 1.2 * errors(full, *fresh)
    model = pruned._model
    assert model.rows[model.nodes["n_children"] == 0].sum() == pytest.approx(model.rows[0].sum())


@pytest.mark.parametrize("algorithm", ["c45", "cart", "auto"])
def test_costs_keep_a_split_that_errors_alone_would_prune(algorithm):
    x = ["safe"] * 200 + ["risky"] * 100
    y = ["good"] * 198 + ["bad"] * 32 + ["good"] * 70
    tree = pt.fit({"x": x}, y, algorithm=algorithm, costs={("bad", "good"): 5})
    assert list(tree.predict({"x": ["safe", "risky"]})) == ["good", "bad"]
    smoothing = 0.02 if algorithm == "auto" else 1e-9
    assert tree.predict_proba({"x": "risky"})[0] == pytest.approx(0.3, abs=smoothing)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_held_out_rows_do_not_shape_a_folds_tree(algorithm):
    columns, target = random_table(3, 300, blanks=0.05)
    columns["level"][-1] = "z only held out"
    columns["smooth"] = [each and round(each, 3) for each in columns["smooth"]]
    training = np.arange(300) < 220
    options = {"algorithm": algorithm, "class_weight": "balanced"}
    (fold,) = learn_folds(*prepare(columns, target, **options), [training])
    alone = pt.fit({name: own[:220] for name, own in columns.items()}, target[:220], **options)
    for model in (fold, alone._model):
        model.tests["first_level"] = 0
    assert_same_tree(fold, alone._model, parts=("nodes", "tests"))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"algorithm": "c4_5"}, "c45"),
        ({"algorithm": "id3", "surrogates": 2}, "surrogates"),
        ({"algorithm": "id3", "prune": True}, "prune"),
        ({"algorithm": "cart", "confidence": 0.1}, "confidence"),
        ({"algorithm": "c45", "confidence": 0.9}, "confidence"),
        ({"algorithm": "c45", "criterion": "gini"}, "criterion"),
        ({"algorithm": "cart", "simplicity": 0.1}, "simplicity"),
        ({"max_depth": -1}, "max_depth"),
        ({"min_leaf": 1.5}, "min_leaf"),
        ({"costs": {("c0", "c9"): 2}}, "c9"),
        ({"class_weight": {"c0": -1}}, "class_weight"),
    ],
)
def test_an_option_that_cannot_apply_is_named(options, named):
    with pytest.raises(pt.PlaintreeError, match=named):
        pt.fit(*random_table(0, 20), **options)
