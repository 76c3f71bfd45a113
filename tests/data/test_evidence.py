"""Copies of rows, tables of counts, and groups."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from plaintree.api.inputs import load_table
from plaintree.data import copies
from plaintree.learn import folds

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")

ALGORITHMS = ["auto", "id3", "c45", "cart"]
# Dawson (1995), "The 'unusual episode' data revisited".
DIED = [0, 0, 35, 0, 0, 0, 17, 0, 118, 154, 387, 670, 4, 13, 89, 3]
LIVED = [5, 11, 13, 0, 1, 13, 14, 0, 57, 14, 75, 192, 140, 80, 76, 20]
LEVELS = ["No", "Yes"], ["Child", "Adult"], ["Male", "Female"], ["1st", "2nd", "3rd", "Crew"]
TALLY = pd.DataFrame(product(*LEVELS), columns=["Survived", "Age", "Sex", "Class"]).iloc[:, ::-1]
TALLY = TALLY.assign(Freq=DIED + LIVED)


def repeated(tally):
    return tally.loc[tally.index.repeat(tally["Freq"])].drop(columns="Freq")


def measured(n_rows=500, signal=0.0, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n_rows, 6)), columns=list("abcdef"))
    score = signal * (data["a"] + (data["b"] > 0)) + rng.logistic(size=n_rows)
    return data.assign(y=np.where(score > signal / 2, "p", "q"))


def test_three_copies_of_noise_give_one_leaf_and_a_chance_score():
    data = measured()
    thrice = pd.concat([data] * 3).sample(frac=1, random_state=0)
    with pytest.warns(pt.PlaintreeWarning, match="1,000 of the 1,500 rows repeat"):
        tree = pt.fit(thrice)
    assert tree.n_leaves == 1
    assert tree._model.rows.sum() == 1_500
    for algorithm in ("auto", "id3"):
        assert pt.evaluate(thrice, algorithm=algorithm, folds=5).accuracy < 0.58


@pytest.mark.parametrize("target", ["y", "a"])
def test_copies_change_the_counts_but_not_the_tree_or_the_interval(target):
    data = measured(signal=2)
    thrice = pd.concat([data] * 3)
    one, three = pt.fit(data, target), pt.fit(thrice, target)
    assert one.n_leaves > 1
    assert np.array_equal(one.apply(data), three.apply(data))
    assert np.allclose(one._model.values, three._model.values)
    assert np.array_equal(3 * one._model.rows, three._model.rows)
    assert not three._model.weighted
    interval = "accuracy_interval" if target == "y" else "rmse_interval"
    first, second = (getattr(pt.evaluate(each, target, 3), interval) for each in (data, thrice))
    assert first == pytest.approx(second)


def test_many_copies_of_few_rows_are_copies_too():
    assert len(np.unique(load_table(pd.concat([measured(40)] * 100)).copies)) == 40


def test_a_bootstrap_sample_gives_about_the_originals_size():
    data = measured(1_000, signal=1.5)
    samples = [data.sample(frac=1, replace=True, random_state=seed) for seed in range(3)]
    trees = [pt.fit(sample) for sample in samples]
    assert 1 < np.mean([tree.n_leaves for tree in trees]) <= 1.5 * pt.fit(data).n_leaves + 1
    ends, counts = np.unique(trees[0].apply(samples[0]), return_counts=True)
    assert trees[0]._model.rows[ends].sum(axis=1).tolist() == counts.tolist()


def test_oversampling_a_rare_class_does_not_fool_the_score():
    data = measured(600).assign(y=["p"] * 20 + ["q"] * 580)
    balanced = pd.concat([data, *[data[:20]] * 28])
    assert pt.evaluate(balanced, algorithm="id3", folds=5).recall["p"] < 0.3


def test_limits_and_notes_speak_of_the_users_rows():
    data = measured(400).drop(columns="y").eval("y = 20 + 5 * (a > 0) + b")
    data.loc[300, "y"] = 1_000
    twice = data.loc[data.index.repeat(2)]
    tree = pt.fit(twice, min_leaf=100)
    assert 100 <= tree._model.rows.min() < 200
    assert "row 601 " in " ".join(tree.notes)


def test_the_steps_of_auto_on_copies_count_every_row():
    data = pd.concat([measured(100, signal=4)] * 2)
    steps = pt.steps(data, algorithm="auto")
    assert str(steps.tree) == str(pt.fit(data))
    assert "200 rows" in str(steps)


def test_equal_rows_among_a_few_categories_are_evidence():
    passengers = repeated(TALLY)
    assert len(passengers) == 2_201
    assert pt.evaluate(passengers).accuracy == pytest.approx(0.79, abs=0.008)
    rng = np.random.default_rng(0)
    bits = pd.DataFrame(rng.integers(2, size=(2_000, 9)))
    product_code = rng.integers(60, size=1_000)
    lookup = {"code": product_code.astype(str), "name": [f"p{each}" for each in product_code]}
    idle = measured(1_000)
    idle.loc[:300, [*"abcdef", "y"]] = [0.0] * 6 + ["p"]
    for natural in (
        passengers,
        pd.get_dummies(passengers, columns=["Class", "Sex", "Age"]),
        bits.assign(y=bits[0] ^ bits[1]),
        lookup | {"y": product_code % 3},
        idle,
    ):
        assert load_table(natural).copies is None


def test_a_long_table_is_searched_whole_only_if_a_sample_shows_copies(monkeypatch):
    searched, search = [], copies.first_equal_rows

    def watched(columns, rows):
        searched.append(len(rows))
        return search(columns, rows)

    monkeypatch.setattr(copies, "first_equal_rows", watched)
    data = measured(200_000)
    assert load_table(data).copies is None
    assert sum(searched) < len(data) / 10
    table = load_table(pd.concat([data, data[:10_000]]))
    assert len(np.unique(table.copies)) == len(data)


@pytest.mark.parametrize("seed", range(5))
def test_equal_rows_are_those_that_pandas_finds(seed):
    cells = np.random.default_rng(seed).choice([0.0, -0.0, 1.0, 2.5, np.nan, np.inf], (300, 5))
    firsts = copies.first_equal_rows(list(cells.T), np.arange(300))
    assert (firsts != np.arange(300)).tolist() == pd.DataFrame(cells + 0.0).duplicated().tolist()
    assert np.array_equal(cells[firsts], cells, equal_nan=True)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("role", ["counts", "weights"])
def test_a_table_of_counts_gives_the_tree_and_scores_of_its_rows(algorithm, role):
    short, long = {"data": TALLY, role: "Freq"}, {"data": repeated(TALLY)}
    assert str(pt.fit(**short, algorithm=algorithm)) == str(pt.fit(**long, algorithm=algorithm))
    assert list(pt.steps(**short, algorithm=algorithm)) == list(
        pt.steps(**long, algorithm=algorithm)
    )
    for call in (pt.evaluate, pt.size_curve):
        first, second = (call(**each, algorithm=algorithm, folds=3) for each in (short, long))
        assert str(first) == str(second)
    first, second = (pt.evaluate(**each, test=each["data"]) for each in (short, long))
    assert str(first) == str(second)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_counts_of_any_rows_are_their_repeats(algorithm):
    rng = np.random.default_rng(1)
    data = measured(150, signal=3).round(1).assign(Freq=rng.integers(4, size=150))
    data = data.mask((rng.random(data.shape) < 0.05) & (data.columns != "Freq"))
    short = pt.fit(data, "y", counts="Freq", algorithm=algorithm)
    assert str(short) == str(pt.fit(repeated(data), "y", algorithm=algorithm))


@pytest.mark.parametrize("role", ["counts", "weights"])
def test_a_tree_counts_further_data_as_it_counted_its_own(role):
    tree = pt.fit(TALLY, **{role: "Freq"})
    assert tree.score(TALLY).n_rows == 2_201
    assert np.array_equal(tree.refit(TALLY)._model.rows, tree._model.rows)


def test_counts_may_add_up_to_millions():
    tree = pt.fit(TALLY.assign(Freq=TALLY["Freq"] * 1_000), counts="Freq", algorithm="cart")
    assert tree._model.rows[0].tolist() == [1_490_000, 711_000]


def test_a_note_says_whether_weights_were_taken_as_counts():
    assert "as counts of 2,201 rows" in " ".join(pt.fit(TALLY, weights="Freq").notes)
    rng = np.random.default_rng(0)
    surveyed = repeated(TALLY).sample(200, random_state=0).assign(w=rng.integers(1, 900, 200))
    truth = pd.DataFrame(product([0, 1], repeat=5)).assign(y=[0, 1] * 16, w=np.arange(32) + 1)
    for data in (surveyed, truth, measured().assign(w=rng.integers(100, 900, 500))):
        tree = pt.fit(data, weights="w")
        assert "Took 'w' as weights" in " ".join(tree.notes)
        assert tree._model.rows[0].sum() == len(data)
    assert tree.n_leaves == 1
    assert pt.fit(TALLY, weights=TALLY["Freq"] / 2_201, ignore="Freq")._model.rows[0].sum() == 24


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": [1, 2.5]}, "whole numbers of at least 0, but row 2 has 2.5"),
        ({"counts": [1, None]}, "row 2 has a missing value"),
        ({"counts": [0, 0]}, "All counts are zero"),
        ({"counts": [1, 10**12]}, "the limit is 67,000,000"),
        ({"groups": ["a", None]}, "groups is missing in row 2"),
        ({"groups": [1, 1]}, "at least 2 different groups"),
    ],
)
def test_bad_counts_and_groups_are_refused(options, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        pt.fit({"x": [1, 2], "y": ["a", "b"]}, **options)


def test_batches_find_copies_and_counts_in_a_small_table_and_refuse_the_options(tmp_path):
    TALLY.to_csv(tally := tmp_path / "tally.csv", index=False)
    assert str(pt.fit(tally, weights="Freq", out_of_core=True)) == str(pt.fit(repeated(TALLY)))
    for role in ("counts", "groups"):
        with pytest.raises(pt.PlaintreeError, match=f"{role} cannot apply .* in batches"):
            pt.fit(tally, out_of_core=True, **{role: "Freq"})
    pd.concat([measured()] * 3).to_csv(thrice := tmp_path / "thrice.csv", index=False)
    assert pt.fit(thrice, out_of_core=True).n_leaves == 1


def test_batches_hold_a_row_out_along_with_its_copies(tmp_path):
    pd.concat([measured(1_000)] * 20).to_parquet(path := tmp_path / "copies.parquet")
    assert pt.fit(path, out_of_core=True, bins=64).n_leaves == 1
    pd.concat([measured(1_000, signal=3)] * 20).to_parquet(path)
    assert 1 < pt.fit(path, out_of_core=True, bins=64).n_leaves < 30


def test_the_estimators_take_counts_and_groups():
    inputs, labels = TALLY[["Class", "Sex", "Age"]], TALLY["Survived"]
    counted = pt.TreeClassifier().fit(inputs, labels, counts=TALLY["Freq"])
    assert str(counted.tree_) == str(pt.fit(repeated(TALLY)))
    with pytest.raises(pt.PlaintreeError, match="2 different groups"):
        pt.TreeClassifier().fit(inputs, labels, groups=np.zeros(32))


@pytest.mark.parametrize("n_groups", [2, 3, 40])
def test_no_way_of_holding_rows_out_parts_a_group(n_groups):
    groups = np.random.default_rng(0).integers(n_groups, size=500)
    table = load_table(measured(), groups=groups)
    assert folds.most_folds(table) == n_groups
    for sides in (
        folds.deal_folds(table, 2, seed=1),
        folds.deal_holdout(table, 1 / 3, seed=1),
        folds.held_rows(table, 0.2, seed=1),
    ):
        assert len(set(sides)) == 2
        assert pd.Series(sides).groupby(groups).nunique().max() == 1


@pytest.mark.parametrize("n_rows", [1000, 2717])
def test_rounded_numbers_with_a_rare_class_repeat_by_chance(n_rows):
    rows = pd.read_csv(pt.example("applications"))[-n_rows:]
    tree = pt.fit(rows, "outcome", features=["credit_score", "debt_ratio"], max_depth=1)
    assert not any("repeat" in note for note in tree.notes)
