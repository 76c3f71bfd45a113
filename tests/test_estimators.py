"""The estimators keep scikit-learn's contract, and take real tables as they are."""

import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils import estimator_checks, get_tags

import plaintree as pt
from plaintree.options import Options
from tests.mixed import mixed_table

X = mixed_table(150)
Y = X.pop("label")
ROWS_COUNT = {
    f"check_sample_weight_equivalence_on_{form}_data": "Minimum sizes count rows, not weights."
    for form in ("dense", "sparse")
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [pt.TreeClassifier(), pt.TreeRegressor()], ids=str)
def test_scikit_learns_own_checks(estimator):
    results = estimator_checks.check_estimator(estimator, expected_failed_checks=ROWS_COUNT)
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize("kind", [pt.TreeClassifier, pt.TreeRegressor])
def test_weights_equal_repeats_once_no_size_counts_rows(kind):
    estimator = kind(algorithm="cart", prune=False, min_leaf=1, min_split=2, surrogates=0)
    estimator_checks.check_sample_weight_equivalence_on_dense_data(kind.__name__, estimator)
    estimator_checks.check_sample_weight_equivalence_on_sparse_data(kind.__name__, estimator)


def test_the_estimator_grows_the_tree_that_fit_does():
    estimator = pt.TreeClassifier(algorithm="c45", ignore=[0]).fit(X, Y)
    tree = pt.fit(X, Y, algorithm="c45", ignore="size")
    assert str(estimator.tree_) == str(tree)
    assert (estimator.get_n_leaves(), estimator.get_depth()) == (tree.n_leaves, tree.depth)
    assert estimator.feature_names_in_.tolist() == X.columns.tolist()
    assert estimator.feature_importances_[0] == 0
    assert estimator.feature_importances_.sum() == pytest.approx(1)
    for same in (X.iloc[:, ::-1], X.to_numpy(), pl.from_pandas(X), X.to_dict("records")):
        assert (estimator.predict(same) == tree.predict(X)).all()
    assert {field.name for field in fields(Options)} <= estimator.get_params().keys()


def test_declared_classes_are_sorted_for_scorers():
    y = pd.Series(pd.Categorical(Y, ["small", "never", "medium", "large"]))
    estimator = pt.TreeClassifier(algorithm="cart").fit(X, y)
    assert estimator.classes_.tolist() == ["large", "medium", "small"]
    assert estimator.tree_.classes == ["small", "medium", "large"]
    assert log_loss(Y, estimator.predict_proba(X)) < 0.8


def test_a_class_whose_rows_weigh_nothing_keeps_its_column():
    estimator = pt.TreeClassifier().fit(X, Y, sample_weight=Y != "large")
    assert estimator.predict_proba(X).shape == (150, 3)
    assert "large" not in estimator.predict(X)


def test_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(FunctionTransformer(), pt.TreeClassifier(algorithm="cart"))
    search = GridSearchCV(pipeline, {"treeclassifier__max_depth": [0, 4]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"treeclassifier__max_depth": 4}


@pytest.mark.filterwarnings("error::plaintree.PlaintreeWarning")
@pytest.mark.parametrize("ensemble", [AdaBoostClassifier, BaggingClassifier])
def test_ensembles_beat_their_member(ensemble):
    member, data, y = pt.TreeClassifier(algorithm="cart", max_depth=2), X.drop(columns="day"), Y
    if ensemble is AdaBoostClassifier:  # It refuses blanks itself.
        data = data.dropna()
        y = Y[data.index]
    together = ensemble(member, n_estimators=15, random_state=0).fit(data, y)
    assert together.score(data, y) > member.fit(data, y).score(data, y)


def test_worker_processes_give_the_same_scores():
    data = mixed_table(40, "amount")
    y, estimator = data.pop("amount"), pt.TreeRegressor(algorithm="cart", min_split=5)
    here, there = (cross_val_score(estimator, data, y, cv=2, n_jobs=jobs) for jobs in (1, 2))
    np.testing.assert_array_equal(here, there)
    assert np.isfinite(here).all()


def test_without_scikit_learn_the_error_says_how_to_install_it():
    program = (
        "import sys; sys.modules['sklearn'] = None; import plaintree; plaintree.TreeClassifier"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, cwd=pt.__path__[0] + "/.."
    )
    assert "pip install scikit-learn" in done.stderr


def test_the_tags_say_what_is_taken():
    tags = get_tags(pt.TreeClassifier()).input_tags
    assert tags.string and tags.categorical and tags.sparse and tags.allow_nan


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "dok", "lil"])
def test_a_sparse_matrix_gives_the_tree_of_the_dense_one(form):
    matrix = OneHotEncoder().fit_transform(X.astype(str).iloc[:, 1:3]).asformat(form)
    dense = pt.fit(matrix.toarray(), Y, algorithm="cart")
    assert dense.n_leaves > 1
    assert str(pt.fit(matrix, Y, algorithm="cart")) == str(dense)
    estimator = pt.TreeClassifier(algorithm="cart").fit(matrix, Y)
    for answers in (dense.predict(matrix), estimator.predict(matrix)):
        assert (answers == dense.predict(matrix.toarray())).all()


def test_a_sparse_matrix_too_large_to_hold_dense():
    with pytest.raises(pt.PlaintreeError, match="too large to hold dense"):
        pt.fit(sparse.coo_array((10**7, 10**5)))


@pytest.mark.parametrize("option", ["categorical", "ignore"])
@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_a_mask_picks_columns(option, container):
    rows = np.random.default_rng(0).integers(4, size=(100, 3))
    y = (rows[:, 2] % 2) + (rows[:, 0] > 1)
    masked, named = (
        pt.TreeClassifier(algorithm="cart", **{option: given}).fit(rows, y)
        for given in (container([False, False, True]), ["x3"])
    )
    assert str(masked.tree_) == str(named.tree_)
    with pytest.raises(pt.PlaintreeError, match="each of X's 3 columns"):
        pt.TreeClassifier(**{option: container([False, True])}).fit(rows, y)


@pytest.mark.parametrize(
    "options", [{"class_weight": {"rare": 5, "b": 2}}, {"costs": {("rare", "a"): 5, ("b", "a"): 2}}]
)
def test_a_fold_may_lack_a_class_that_an_option_names(options):
    rows, y = np.arange(41)[:, None] % 2, np.array(["a", "b"] * 20 + ["rare"])
    with pytest.warns(pt.PlaintreeWarning, match="no class 'rare'"):
        scores = cross_val_score(pt.TreeClassifier(**options), rows, y, cv=KFold(2))
    assert scores.min() > 0.9
    with pytest.raises(pt.PlaintreeError, match="'rare', which is not a class"):
        pt.fit(rows[:-1], y[:-1], **options)
