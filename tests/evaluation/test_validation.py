"""Evaluation by groups and by time, and stability."""

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from plaintree.api.inputs import load_table
from plaintree.cli import main
from plaintree.data.frames import read_series
from plaintree.evaluation.folding import in_time_order
from plaintree.evaluation.resampling import bootstrap_samples

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")


def visits():
    """Each patient has their own level in every column, and an illness that none explains."""
    rng = np.random.default_rng(0)
    patient = np.arange(800) // 10
    values = rng.normal(size=(80, 3))[patient] + 0.01 * rng.normal(size=(800, 3))
    data = pd.DataFrame(values, columns=list("abc"))
    return data.assign(patient=patient, ill=rng.integers(2, size=80)[patient])


def drifting(n_rows=600):
    rng = np.random.default_rng(0)
    day, x = rng.integers(60, size=n_rows), rng.normal(size=n_rows)
    applied = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"applied": applied, "x": x, "bad": (x > 0) ^ (day >= 50)})


def test_groups_stop_a_tree_from_learning_the_patient():
    data = visits()
    assert pt.evaluate(data, ignore="patient", algorithm="id3", folds=5).accuracy > 0.9
    result = pt.evaluate(data, groups="patient", algorithm="id3", folds=5)
    low, high = result.accuracy_interval
    assert low < 0.5 < high
    assert high - low > 0.18  # That of about 80 rows, not of 800.
    assert "800 rows in 80 groups" in str(result)
    assert "Each group stayed in one fold" in str(pt.size_curve(data, folds=2, groups="patient"))
    tree = pt.fit(data, groups="patient")
    assert "patient" not in tree._model.schema.names
    assert tree.n_leaves < pt.fit(data, ignore="patient").n_leaves / 3


def test_few_groups_are_a_fold_each_and_given_folds_may_not_part_one():
    data = visits().drop(columns="patient")
    assert len(pt.evaluate(data, groups=np.arange(800) // 400).fold_scores) == 2
    with pytest.raises(pt.PlaintreeError, match="one group in different folds"):
        pt.evaluate(data, folds=np.arange(800) % 2, groups=np.arange(800) // 10)


@pytest.mark.parametrize("seed", range(20))
def test_a_tree_is_always_tested_on_later_rows(seed):
    rng = np.random.default_rng(seed)
    times = np.append([0, 1], rng.geometric(rng.uniform(0.02, 0.9), 98))
    table = load_table({"x": rng.random(100), "y": rng.random(100)})
    count = int(rng.integers(1, 9))
    folding = in_time_order(table, read_series(times, "time"), "time", count)
    assert len(folding.tested) == min(count, len(set(times)) - 1)
    for training, tested in zip(folding.training, folding.tested, strict=True):
        assert training.tolist() == (times < times[tested].min()).tolist()
    untested = np.flatnonzero(folding.training[0])
    assert sorted(np.concatenate([untested, *folding.tested])) == list(range(100))


def test_time_gives_the_scores_of_fitting_each_period_by_hand():
    data = drifting().assign(month=np.arange(600) % 4)
    result = pt.evaluate(data, "bad", time="month", ignore="applied", algorithm="cart")
    by_hand = []
    for month in (1, 2, 3):
        tree = pt.fit(data[data["month"] < month], "bad", features=["x"], algorithm="cart")
        tested = data[data["month"] == month]
        by_hand.append(np.mean(tree.predict(tested) == tested["bad"]))
    assert (result.fold_scores, result.n_rows) == (pytest.approx(by_hand), 450)


def test_time_shows_drift_and_says_what_was_done():
    result = pt.evaluate(drifting(), time="applied", curve=True)
    assert result.fold_scores[0] > 0.95 > 0.2 > result.fold_scores[-1]
    for words in ("trained on earlier rows", "5 periods of applied", "to 2024-02-29: tested on"):
        assert words in str(result)
    assert "no predictor" in str(result)
    assert "no predictor" not in str(pt.evaluate(drifting(), time="applied", features="applied"))


def test_time_may_be_text_that_sorts_or_ordered_levels():
    data, season = drifting().drop(columns="applied"), np.arange(600) % 3
    expected = pt.evaluate(data, time=season).fold_scores
    assert pt.evaluate(data, time=[f"2024Q{each}" for each in season]).fold_scores == expected
    names = ["spring", "summer", "fall"]
    data.insert(0, "season", np.array(names)[season])
    assert pt.evaluate(data, time="season", ordered={"season": names}).fold_scores == expected
    with pytest.raises(pt.PlaintreeError, match="not text such as 'summer'"):
        pt.evaluate(data, time="season")


def test_time_and_groups_together_hold_out_both():
    data = visits().assign(seen=np.arange(800) // 10 + np.arange(800) % 10 * 2)
    by_time = {"time": "seen", "algorithm": "id3"}
    assert pt.evaluate(data, "ill", ignore="patient", **by_time).accuracy > 0.68
    assert pt.evaluate(data, "ill", groups="patient", **by_time).accuracy < 0.62


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": [1] * 600}, "the same in every row"),
        ({"time": [1, 2, None] * 200}, "time is missing in row 3"),
        ({"time": "aplied"}, "Did you mean 'applied'"),
        ({"time": "applied", "test": drifting()}, "time or test, not both"),
        ({"time": "applied", "folds": [0, 1] * 300}, "a count of periods"),
        ({"time": "applied", "groups": [0, 1] * 300}, "none is left to train on"),
        ({"time": "bad", "target": "bad"}, "time cannot be the target"),
    ],
)
def test_a_bad_time_is_refused(options, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        pt.evaluate(drifting(), **options)


def twins(n_rows=600):
    rng = np.random.default_rng(0)
    x, z, noise = rng.random((3, n_rows))
    risk = 0.05 + 0.65 * (x > 0.5) + 0.25 * (z > 0.5)
    twin = z + 0.02 * rng.normal(size=n_rows)
    return pd.DataFrame(
        {"x": x, "z": z, "twin": twin, "noise": noise, "y": rng.random(n_rows) < risk}
    )


def test_stability_tells_a_firm_split_from_two_that_take_turns():
    result = pt.stability(twins(), resamples=20, algorithm="cart", max_depth=2, cp=0)
    assert result.columns["x"] == result.roots["x"] == 1
    assert result.columns["noise"] < 0.5
    root = result.cuts[0]
    assert (root.node, root.column) == (0, "x")
    assert root.share > 0.9
    assert 0.45 < float(root.low) <= float(root.high) < 0.55
    assert list(result.to_frame().columns) == ["column", "share", "root_share", "in_tree"]
    assert len(result.cuts.to_frame()) == len(result.cuts)


def test_stability_equals_fitting_each_resample_by_hand():
    data, options = twins(), {"algorithm": "cart", "max_depth": 3}
    result, tree = pt.stability(data, resamples=4, **options), pt.fit(data, **options)
    place = pd.Series(data.index, data["x"])
    samples = bootstrap_samples(load_table(data), 4, seed=0)
    others = [pt.fit(data.loc[place[each.columns[0]]], **options) for each in samples]
    agreements = [np.mean(other.predict(data) == tree.predict(data)) for other in others]
    assert result.agreements == pytest.approx(agreements)
    assert result.leaves == [other.n_leaves for other in others]
    assert result.columns["z"] == np.mean(["─ z " in str(other) for other in others])


def test_resamples_of_noise_grow_no_tree_and_draw_groups_whole():
    assert np.median(pt.stability(twins()[["noise", "y"]], resamples=5).leaves) == 1
    for sample in bootstrap_samples(load_table(visits(), groups="patient"), 3, seed=0):
        assert not (np.bincount(sample.groups) % 10).any()


def test_stability_of_a_number_and_of_levels():
    rng = np.random.default_rng(0)
    kind = rng.choice(list("abcd"), 400)
    data = {"kind": kind, "y": 5.0 * np.isin(kind, ["a", "c"]) + rng.normal(size=400)}
    result = pt.stability(data, resamples=5, max_depth=1)
    assert (result.cuts[0].share, result.cuts[0].low) == (1, "")
    assert result.agreement > 0.99
    assert 0 < result.difference < 0.3


def test_the_commands(tmp_path, capsys):
    drifting().assign(shop=np.arange(600) % 7).to_csv(path := tmp_path / "d.csv", index=False)
    picture = tmp_path / "stability.svg"
    for arguments, words in [
        (["evaluate", "--time", "applied", "--folds", "2"], "2 periods of applied"),
        (["evaluate", "--groups", "shop", "--features", "x"], "7-fold"),
        (["stability", "--resamples", "3", "--plot", str(picture)], "3 resamples of the rows"),
    ]:
        with pytest.raises(SystemExit) as stopped:
            main([*arguments, str(path), "--target", "bad"])
        assert stopped.value.code == 0
        assert words in capsys.readouterr().out
    assert "Trees in which the split comes back" in picture.read_text("utf-8")
