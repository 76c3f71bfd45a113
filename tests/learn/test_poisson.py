"""Counts of events. `test_golden.py` holds cart to rpart's splits."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import d2_tweedie_score, mean_poisson_deviance
from sklearn.tree import DecisionTreeRegressor

import plaintree as pt
from tests.shaping.by_hand import assert_counts_are_true


def policies(n_rows, seed=0, signal=1.0):
    rng = np.random.default_rng(seed)
    age, power, noise = rng.uniform(18, 80, n_rows), *rng.normal(size=(2, n_rows))
    rate = 0.1 * np.exp(signal * (1.2 * (age < 30) + 0.8 * (power > 0.5)))
    years = rng.uniform(0.05, 1, n_rows)
    columns = {"age": age, "power": power, "noise": noise, "years": years}
    return pd.DataFrame(columns).astype("f4").assign(claims=rng.poisson(rate * years)), rate


@pytest.fixture(scope="module")
def frame():
    return policies(8000)[0]


@pytest.fixture(scope="module")
def tree(frame):
    return pt.fit(frame, exposure="years")


def test_auto_finds_the_rates_and_no_more(tree):
    new, rate = policies(4000, seed=1)
    assert 3 <= tree.n_leaves <= 6 and tree.task == "regression" and "years" not in tree.columns
    assert np.abs(tree.predict(new.drop(columns="years")) / rate - 1).mean() < 0.2
    assert pt.fit(policies(8000, signal=0)[0], exposure="years").n_leaves == 1


@pytest.mark.parametrize("unit", [1e-3, 365])
def test_the_unit_of_exposure_only_scales_the_rates(unit, frame, tree):
    scaled = pt.fit(frame.assign(years=frame.years.astype(float) * unit), exposure="years")
    np.testing.assert_allclose(scaled.predict(frame) * unit, tree.predict(frame))


def test_a_leaf_predicts_its_events_over_its_exposure(frame, tree):
    sums = frame.astype(float).groupby(tree.apply(frame))[["claims", "years"]].sum()
    for table in (tree.rules(), tree.segments(), tree.segments(frame)):
        leaves = table.to_frame().set_index("node").sort_index()
        np.testing.assert_allclose(leaves[["events", "exposure"]], sums)
    np.testing.assert_allclose(
        tree.predict(frame), (sums.claims / sums.years)[tree.apply(frame)], rtol=1e-9
    )
    assert f"{sums.claims.iloc[0]:.0f} events, exposure " in str(tree)
    assert "claims per unit of years" in str(tree)
    assert_counts_are_true(tree, frame.astype(float))


def test_the_splits_are_those_of_scikit_learn(frame):
    inputs, years = frame[["age", "power", "noise"]], frame.years.astype(float)
    limits = {"max_depth": 3, "min_samples_leaf": 200, "random_state": 0}
    theirs = DecisionTreeRegressor(criterion="poisson", **limits)
    theirs.fit(inputs, frame.claims / years, sample_weight=years)
    options = {"algorithm": "cart", "prune": False, "max_depth": 3, "min_leaf": 200, "min_split": 2}
    ours = pt.TreeRegressor(criterion="poisson", **options)
    ours.fit(inputs, frame.claims / years, sample_weight=years)
    np.testing.assert_allclose(ours.predict(inputs), theirs.predict(inputs))


def test_scores_are_deviances(frame, tree):
    new = policies(3000, seed=2)[0].astype(float)
    scored, rates = tree.score(new), (new.claims / new.years, tree.predict(new))
    assert scored.deviance == pytest.approx(mean_poisson_deviance(*rates, sample_weight=new.years))
    explained = d2_tweedie_score(*rates, sample_weight=new.years, power=1)
    assert scored.deviance_explained == pytest.approx(explained, abs=0.005)
    assert scored.events == pytest.approx(new.claims.sum())
    assert pt.evaluate(frame, exposure="years", test=new).deviance == pytest.approx(scored.deviance)
    assert "Poisson deviance" in str(pt.evaluate(frame, exposure="years", folds=3))


def test_every_view_works(frame, tree, tmp_path):
    tree.save(tmp_path / "tree.json")
    assert str(pt.load(tmp_path / "tree.json")) == str(tree)
    assert "events and exposure" in str(tree.explain(frame.iloc[0].to_dict()))
    assert "Poisson deviance" in str(tree.importances()) and "events" in tree.to_dot()
    assert str(tree.importances(frame))
    assert tree.pruning_path()[-1].relative_error < 1
    tree.report(tmp_path / "tree.html", data=frame)
    tree.segments(frame).plot(tmp_path / "segments.svg")
    assert tree.segments(frame[["age", "power", "noise"]]).psi < 0.01


def test_no_events_at_all_give_a_rate_of_zero(frame):
    for algorithm in ("auto", "cart"):
        tree = pt.fit(frame.assign(claims=0), algorithm=algorithm, exposure="years")
        assert tree.n_leaves == 1 and not tree.predict(frame).any()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"years": 0}, {}, "above 0, but row 1 has 0"),
        ({"years": np.nan}, {}, "row 1 has a missing value"),
        ({"claims": -1}, {}, "cannot be negative"),
        ({}, {"criterion": "squared_error"}, "only with criterion='poisson'"),
        ({}, {"algorithm": "c45"}, "only classifies"),
        ({}, {"task": "classification"}, "only to counts of events"),
    ],
)
def test_what_is_no_count_or_exposure_is_refused(change, options, message, frame):
    with pytest.raises(pt.PlaintreeError, match=message):
        pt.fit(frame.assign(**change), exposure="years", **options)


def test_counts_are_never_scored_as_rates(frame, tree):
    bare = frame.drop(columns="years")
    for use in (tree.score, tree.segments, tree.importances, tree.outliers, tree.refit):
        with pytest.raises(pt.PlaintreeError, match="exposure"):
            use(bare)
    with pytest.raises(pt.PlaintreeError, match="exposure"):
        pt.evaluate(frame, exposure="years", test=bare)
