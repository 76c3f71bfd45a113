"""Scores are checked against scikit-learn's, on trees fitted one fold at a time."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import plaintree as pt
from plaintree.api.inputs import load_table
from plaintree.learn.folds import deal_folds
from tests.corpus import EXAMPLES
from tests.mixed import mixed_table

TENNIS = EXAMPLES / "play-tennis.csv"
FOLDS = np.arange(180) % 3
WEIGHTS = np.random.default_rng(0).uniform(0.5, 3, 180)


def by_hand(data, method, weights=None, **options):
    """Out-of-fold answers from trees that were given only their own rows."""
    answers = []
    for fold in range(3):
        own = fold != FOLDS
        tree = pt.fit(data[own], weights=None if weights is None else weights[own], **options)
        answers.append(getattr(tree, method)(data[~own]))
    return np.concatenate(answers)[np.argsort(np.argsort(FOLDS, kind="stable"))]


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_classification_scores(algorithm, weights):
    data = mixed_table(180)
    actual, weighing = data["label"].to_numpy(), {"sample_weight": weights}
    result = pt.evaluate(data, folds=FOLDS, algorithm=algorithm, weights=weights)
    predicted = by_hand(data, "predict", weights, algorithm=algorithm)
    chances = by_hand(data, "predict_proba", weights, algorithm=algorithm)
    assert result.predictions.tolist() == predicted.tolist()
    assert result.accuracy == pytest.approx(metrics.accuracy_score(actual, predicted, **weighing))
    balanced = metrics.balanced_accuracy_score(actual, predicted, **weighing)
    assert result.balanced_accuracy == pytest.approx(balanced)
    assert result.confusion == pytest.approx(
        metrics.confusion_matrix(actual, predicted, **weighing)
    )
    by_class = metrics.precision_recall_fscore_support(actual, predicted, **weighing)
    found = (result.precision, result.recall, result.f1, result.support)
    np.testing.assert_allclose([list(each.values()) for each in found], by_class)
    given = chances[np.arange(180), np.searchsorted(result.classes, actual)]
    loss = np.average(-np.log(given.clip(1e-15)), weights=weights)
    assert result.log_loss == pytest.approx(loss)
    areas = [
        metrics.roc_auc_score(
            actual[rows],
            chances[rows].round(12),
            multi_class="ovr",
            sample_weight=None if weights is None else weights[rows],
        )
        for rows in (fold == FOLDS for fold in range(3))
    ]
    assert result.auc == pytest.approx(np.mean(areas))


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_regression_scores(weights):
    data = mixed_table(180, "amount")
    result = pt.evaluate(data, folds=FOLDS, algorithm="cart", weights=weights)
    pair = (data["amount"], by_hand(data, "predict", weights, algorithm="cart"))
    assert result.rmse == pytest.approx(
        metrics.root_mean_squared_error(*pair, sample_weight=weights)
    )
    assert result.mae == pytest.approx(metrics.mean_absolute_error(*pair, sample_weight=weights))
    assert result.r2 == pytest.approx(metrics.r2_score(*pair, sample_weight=weights))
    assert result.rmse_interval[0] < result.rmse < result.rmse_interval[1] < result.baseline
    assert f"{result.r2:.3f}" in str(result)


def test_a_test_table_with_two_classes_and_costs():
    train, test = mixed_table(180), mixed_table(90, seed=1)
    for data in (train, test):
        data["label"] = data["label"] == "large"
    options = {"algorithm": "auto", "costs": {(True, False): 4}}
    result, tree = pt.evaluate(train, test=test, **options), pt.fit(train, **options)
    actual, predicted, chances = test["label"], tree.predict(test), tree.predict_proba(test)
    assert (result.n_rows, result.n_leaves) == (90, tree.n_leaves)
    assert result.auc == pytest.approx(metrics.roc_auc_score(actual, chances[:, 1]))
    assert result.log_loss == pytest.approx(metrics.log_loss(actual, chances))
    assert result.cost == pytest.approx((4 * (actual & ~predicted) + (~actual & predicted)).mean())
    assert result.baseline == pytest.approx((~actual).mean())
    wilson = binomtest(int((actual == predicted).sum()), 90).proportion_ci(method="wilson")
    assert result.accuracy_interval == pytest.approx(tuple(wilson))
    pair = (test.drop(columns="label"), actual.to_numpy())
    assert pt.evaluate(train, test=pair, **options).scores == result.scores


def test_a_class_that_only_the_test_data_has_counts_as_wrong():
    train, test = {"x": [1, 5], "y": ["a", "b"]}, {"x": [1, 5, 5, 5], "y": ["a", "b", "new", None]}
    with pytest.warns(pt.PlaintreeWarning) as caught:
        result = pt.evaluate(train, test=test, algorithm="id3")
    assert "'new' (1 row)" in str(caught[0].message)
    assert "1 row with a missing" in str(caught[1].message)
    assert result.accuracy == pytest.approx(2 / 3)
    assert result.recall == {"a": 1, "b": 1, "new": 0}
    assert np.isnan(result.precision["new"])
    assert "nan" not in str(result)


def test_a_test_file_is_weighted_by_its_own_column(tmp_path):
    path = tmp_path / "test.csv"
    path.write_text("x,w,y\n1,3,a\n5,1,a\n")
    train = {"x": [1, 5], "w": [1, 1], "y": ["a", "b"]}
    assert pt.evaluate(train, test=path, weights="w", algorithm="id3").accuracy == 0.75
    path.write_text("x,y\n1,a\n5,a\n")
    with pytest.warns(pt.PlaintreeWarning, match="every row weighs 1"):
        assert pt.evaluate(train, test=path, weights="w", algorithm="id3").accuracy == 0.5


def test_noise_scores_no_better_than_chance():
    rng = np.random.default_rng(0)
    result = pt.evaluate(rng.random((300, 3)), rng.integers(0, 2, 300), algorithm="id3")
    assert result.accuracy_interval[0] < 0.5 < result.accuracy_interval[1]
    assert len(result.fold_scores) == 10


def test_folds_are_stratified_and_seeded():
    table = load_table(mixed_table(103))
    folds = deal_folds(table, 10, seed=0)
    counts = np.bincount(folds * 3 + table.target).reshape(10, 3)
    assert np.ptp(counts, axis=0).max() == np.ptp(counts.sum(axis=1)) == 1
    assert (folds == deal_folds(table, 10, seed=0)).all()
    assert (folds != deal_folds(table, 10, seed=1)).any()


def test_given_folds_line_up_with_the_rows_as_given():
    data = {"x": [9, 1, 1, 5, 5], "y": [None, "a", "a", "b", "b"]}
    with pytest.warns(pt.PlaintreeWarning, match="missing"):
        assert pt.evaluate(data, folds=list("zpqpq"), algorithm="id3").fold_scores == [1, 1]


def test_fewer_rows_than_folds_leaves_one_out():
    result = pt.evaluate(EXAMPLES / "apples.csv", algorithm="id3")
    assert "4-fold" in str(result)
    assert (result.accuracy, result.auc) == (1, 1)


@pytest.mark.parametrize("target", ["label", "amount"])
def test_the_curve_is_evaluate_at_each_size(target):
    data = mixed_table(180, target)
    result = pt.evaluate(data, folds=FOLDS, algorithm="cart", curve=True)
    curve = result.curve
    assert curve.sizes[:5] == [1, 2, 3, 4, 6]
    assert curve.leaves[-2] < curve.leaves[-1] == result.n_leaves
    at_four = pt.evaluate(data, folds=FOLDS, algorithm="cart", max_leaves=4)
    assert curve.scores[3] == at_four.scores[curve.metric]
    assert pt.size_curve(data, folds=FOLDS, algorithm="cart", sizes=[4]).scores == [curve.scores[3]]
    assert str(curve) in str(result)
    assert curve.to_frame()["max_leaves"].tolist() == curve.sizes


def test_the_result_shows_users_text_as_text():
    result = pt.evaluate({"x": [1, 5] * 4, "<i>": ["<b>", "a\nb"] * 4}, algorithm="id3")
    page = result._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<i>" not in page
    assert "a\\nb" in str(result)
    assert result.to_markdown().count("\n| --- |") == 3
    assert result.to_frame().set_index("score")["value"]["accuracy"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "at least 2"),
        ({"folds": 2.5}, "at least 2"),
        ({"folds": [0, 1]}, "folds has 2 values, but the data has 14"),
        ({"folds": [0] * 14}, "2 different folds"),
        ({"folds": [None] + [0] * 13}, "missing"),
        ({"folds": 5, "test": TENNIS}, "not both"),
        ({"test": {"play": ["yes"]}}, "In the test data: .*'outlook'"),
        ({"seed": -1}, "seed"),
        ({"max_dept": 1}, "Did you mean 'max_depth'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        pt.evaluate(TENNIS, algorithm="id3", **options)
