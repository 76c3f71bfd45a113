"""Segments, cut-offs and stability on trees with groups, exposure, constraints or a rare class."""

import re

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from plaintree.api.inputs import load_table
from plaintree.cli import main
from plaintree.evaluation.resampling import bootstrap_samples

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

STUMP = {"algorithm": "cart", "prune": False, "max_depth": 1}


def claims(size=600, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"age": rng.uniform(18, 80, size), "years": rng.uniform(0.5, 2, size)})
    return data.assign(claims=rng.poisson(data["years"] * np.where(data["age"] < 40, 1.5, 0.5)))


def rare_events(size=1000):
    rng = np.random.default_rng(0)
    x = rng.random(size)
    return pd.DataFrame({"x": x, "y": np.where(rng.random(size) < 0.12 * x, "bad", "good")})


def test_stability_compares_the_risks_of_trees_that_all_give_one_class():
    data, options = rare_events(), STUMP | {"min_leaf": 100}
    result, tree = pt.stability(data, resamples=4, **options), pt.fit(data, **options)
    place, own, expected = pd.Series(data.index, data["x"]), tree.predict_proba(data), []
    for sample in bootstrap_samples(load_table(data), 4, seed=0):
        other = pt.fit(data.loc[place[sample.columns[0]]], **options)
        assert set(other.predict(data)) == {"good"}
        a, b = np.asarray(own)[:, 0], np.asarray(other.predict_proba(data))[:, 0]
        covariance = np.cov(a, b, bias=True)[0, 1]
        expected.append(2 * covariance / (a.var() + b.var() + (a.mean() - b.mean()) ** 2))
    assert (result.metric, result.agreements) == ("concordance", pytest.approx(expected))
    assert result.agreement < 0.95
    assert "probabilities of bad have a concordance" in str(result)


@pytest.mark.parametrize("options", [{"target": "claims", "exposure": "years"}, {"target": "any"}])
def test_a_fit_with_groups_gives_no_intervals_without_its_rows(options):
    data = claims().assign(owner=np.arange(600) // 3, any=lambda rows: rows["claims"] > 0)
    tree = pt.fit(data, groups="owner", features=["age"], **STUMP, **options)
    assert tree.segments().to_frame()["rate_high"].isna().all()
    assert "intervals need the data" in str(tree.segments())
    assert tree.segments(data).to_frame()["rate_high"].notna().all()


def test_groups_widen_the_interval_of_a_rate_of_events():
    once = claims().assign(owner=np.arange(600))
    tree, repeated = pt.fit(once, "claims", exposure="years", features=["age"], **STUMP), [once] * 9

    def widths(data, **options):
        found = tree.segments(data, **options).to_frame()
        return (found["rate_high"] - found["rate_low"]).to_numpy()

    assert widths(pd.concat(repeated)) == pytest.approx(widths(once) / 3, rel=0.02)
    assert widths(once.assign(n=9), counts="n") == pytest.approx(widths(pd.concat(repeated)))
    assert widths(pd.concat(repeated), groups="owner") == pytest.approx(widths(once), rel=0.1)


def test_drift_in_exposure_is_not_said_of_rows():
    tree = pt.fit(data := claims(), "claims", exposure="years", **STUMP)
    longer = data.assign(years=data["years"] * np.where(data["age"] < 40, 5, 1))
    segments = tree.segments(longer)
    assert re.search(r"Node 1 went from \S+ to \S+ of the exposure", str(segments))


def test_outliers_refuses_a_tree_with_exposure():
    tree = pt.fit(data := claims(), "claims", exposure="years", **STUMP)
    with pytest.raises(pt.PlaintreeError, match="does not apply to a tree with exposure"):
        tree.outliers(data)


def test_the_printed_cutoff_flags_the_same_rows():
    data = {"x": [1, 1, 1, 2, 2, 2, 2], "y": list("aabbbbb")}
    tree = pt.fit(data, algorithm="id3").with_cutoff(sensitivity=1)  # Two thirds.
    assert "is at least 66.66%." in str(tree)
    assert list(tree.with_cutoff(0.6666).predict(data)) == list(tree.predict(data))
    assert "is at least 66.667%." in str(tree.with_cutoff(0.66667))
    assert "is at least 10%." in str(tree.with_cutoff(0.1))


def test_the_command_takes_a_cutoff_as_a_percentage(tmp_path):
    pt.fit(rare_events(), **STUMP).save(path := tmp_path / "tree.json")
    with pytest.raises(SystemExit, match="0"):
        main(["with-cutoff", str(path), "--cutoff", "7.1%", "-o", str(tmp_path / "policy.json")])
    assert pt.load(tmp_path / "policy.json").cutoff == 0.071


@pytest.mark.parametrize("options", [{}, {"exposure": "years"}])
def test_a_pooled_prediction_is_not_called_the_rows_own(options):
    data = claims()
    tree = pt.fit(data, "claims", monotone={"age": -1}, features=["age"], **STUMP, **options)
    pooled, note = tree.refit(data.assign(age=98 - data["age"])), "predict a shared value"
    row = {"age": 30}
    assert note not in str(tree)
    for view in (pooled, pooled.rules(), pooled.explain(row), pooled.segments(), pooled.to_dot()):
        assert note in str(view)
    assert re.search(r"rows +prediction +node", str(pooled.explain(row)))


def test_a_typed_answer_is_no_probability_for_a_cutoff():
    data = rare_events()
    typed = pt.from_dict({"x": {"<= 0.5": "good", "> 0.5": "bad"}}, data)
    for ask in (typed.cutoffs, lambda: typed.with_cutoff(0.5)):
        with pytest.raises(pt.PlaintreeError, match="Use refit first"):
            ask()
    counted = typed.refit(data)
    assert counted.cutoffs()[0].cutoff == pytest.approx(
        (data[data["x"] > 0.5]["y"] == "bad").mean()
    )
    assert counted.with_cutoff(0.5).predict({"x": 0.9}) == "good"


def test_a_typed_number_is_not_said_to_be_pooled():
    typed = pt.from_dict({"age": {"<= 40": 2.5, "> 40": 0.5}}, claims(), "claims")
    assert "monotone" not in str(typed) and "as it was typed" in str(typed)
