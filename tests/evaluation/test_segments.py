from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import binomtest

import plaintree as pt
from tests.evaluation.tables import C45, CART, amounts, grades, loans

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")


@pytest.fixture(scope="module")
def tree():
    return pt.fit(loans(), "y", **CART)


def by_node(segments):
    frame = segments.to_frame("pandas").set_index("node").sort_index()
    return frame[frame.rows > 0]


def wilson(events, rows):
    return tuple(binomtest(int(events), int(rows)).proportion_ci(method="wilson"))


def psi(new, old):
    return ((new - old) * np.log(new / old)).sum()


def texts(chart):
    return [each.text for each in ElementTree.fromstring(chart.to_svg()).findall(".//{*}text")]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [CART, {}, C45])
def test_figures_equal_a_count_by_pandas(options, seed):
    tree, new = pt.fit(loans(seed=seed, blanks=0.1), "y", **options), loans(900, 9, blanks=0.1)
    new.loc[:20, "town"] = "never seen"
    found = tree.segments(new)
    frame, groups = by_node(found), (new.y == "bad").groupby(tree.apply(new))
    assert frame.rows.to_dict() == groups.size().to_dict()
    assert frame.events.to_dict() == groups.sum().to_dict()
    np.testing.assert_allclose(frame.share, groups.size() / len(new))
    np.testing.assert_allclose(frame.rate, groups.mean())
    np.testing.assert_allclose(frame.lift, groups.mean() / (new.y == "bad").mean())
    intervals = list(map(wilson, groups.sum(), groups.size()))
    np.testing.assert_allclose(frame[["rate_low", "rate_high"]], intervals, atol=1e-12)
    listed = found.to_frame("pandas")
    assert listed.rate.dropna().is_monotonic_decreasing
    np.testing.assert_allclose(listed.captured, listed.events.cumsum() / listed.events.sum())
    assert {rule.node for rule in tree.rules()} <= set(listed.node)


def test_training_figures_are_plain_counts_whatever_the_class_weights():
    old, new = loans(), loans(seed=1)
    tree = pt.fit(old, "y", class_weight="balanced", **CART)
    frame, groups = by_node(tree.segments(new)), (old.y == "bad").groupby(tree.apply(old))
    np.testing.assert_allclose(frame.training_rate, groups.mean())
    np.testing.assert_allclose(frame.training_share, groups.size() / len(old))
    own = tree.segments().to_frame("pandas")
    pd.testing.assert_frame_equal(own, tree.segments(old).to_frame("pandas").drop(columns="psi"))
    assert tree.segments().psi == 0


def test_an_empty_leaf_is_listed_last_with_no_rate(tree):
    new = loans(seed=1)
    absent = tree.segments()[0].node
    found = tree.segments(new[tree.apply(new) != absent])
    assert (found[-1].node, found[-1].rows, found[-1].captured) == (absent, 0, 1)
    assert np.isnan([found[-1].rate, found[-1].rate_low, found[-1].lift]).all()
    assert np.isfinite(found.psi) and found.moved[0] == absent
    assert "nan" not in str(found) + found.to_csv() + found.to_html()


def test_a_table_with_no_events(tree):
    found = tree.segments(loans().assign(y="good"))
    assert {(each.rate, each.rate_low) for each in found} == {(0, 0)}
    assert np.isnan(found[0].captured) and "Gains" not in texts(found.plot())


def test_rows_that_stop_have_a_segment_of_their_own():
    tree = pt.fit(loans()[["town", "y"]], algorithm="id3")
    new = pd.DataFrame({"town": ["a", "z", "z"], "y": ["good", "bad", "good"]})
    first = tree.segments(new)[0]
    assert (first.node, first.rows, first.events, first.training_share) == (0, 2, 1, 0)
    assert first.rule.startswith("town") and "no branch" in first.rule


def test_rows_that_training_shared_are_not_taken_for_drift():
    old = loans(blanks=0.2)
    found = pt.fit(old, "y", **C45).segments(old)
    root = next(each for each in found if each.node == 0)
    assert root.rows > 200 and root.prediction is None and np.isnan(root.training_share)
    assert sum(each.rows for each in found) == len(old)
    assert found.psi == pytest.approx(0, abs=1e-9)


def test_blanks_that_training_never_saw_are_drift():
    tree = pt.fit(loans(), "y", **C45)
    found = tree.segments(loans(seed=1, blanks=0.2))
    assert found.psi > 0.25 and found.moved[0] == 0


def test_weights_change_rates_but_not_counts(tree):
    new = loans(seed=1).assign(w=np.random.default_rng(0).uniform(0.2, 5, 1500))
    frame = by_node(tree.segments(new, weights="w"))
    new = new.assign(bad=new.y == "bad", lost=new.w * (new.y == "bad"), square=new.w**2)
    sums = new.groupby(tree.apply(new))[["bad", "w", "lost", "square"]].sum()
    assert frame.events.tolist() == sums.bad.tolist() and frame.rows.sum() == len(new)
    np.testing.assert_allclose(frame.rate, rate := sums.lost / sums.w)
    np.testing.assert_allclose(frame.share, sums.w / new.w.sum())
    # Wilson's ends are the shares from which the rate is 1.96 deviations away.
    deviation = np.sqrt(frame.rate_high * (1 - frame.rate_high) * sums.square / sums.w**2)
    np.testing.assert_allclose((frame.rate_high - rate) / deviation, 1.959964, rtol=1e-6)


@pytest.mark.parametrize("role", ["counts", "weights"])
def test_a_table_of_counts_gives_its_repeated_rows(role):
    rows = loans().assign(score=lambda f: f.score > 0, debt=lambda f: f.debt > 0)
    table = rows.value_counts().rename("Freq").reset_index()
    tree = pt.fit(table, "y", **{role: "Freq"}, **CART)
    expected = tree.segments(rows).to_frame("pandas")
    for options in ({}, {role: "Freq"}):
        pd.testing.assert_frame_equal(tree.segments(table, **options).to_frame("pandas"), expected)
        assert tree.score(table, **options).scores == pytest.approx(
            tree.score(rows).scores, nan_ok=True
        )
    assert tree.segments(table.drop(columns="y")).psi == pytest.approx(0)


def test_rows_of_one_group_narrow_no_interval(tree):
    once = loans(seed=1).assign(customer=range(1500))
    alone, thrice = tree.segments(once), tree.segments(pd.concat([once] * 3), groups="customer")
    assert [each.rows * 3 for each in alone] == [each.rows for each in thrice]
    np.testing.assert_allclose(by_node(thrice).rate_high, by_node(alone).rate_high)


@pytest.mark.parametrize(
    "options", [{"class_weight": "balanced"}, {"class_weight": {"bad": 4}, "weights": "w"}]
)
def test_class_weights_are_not_taken_for_drift(options):
    old = loans().assign(w=np.linspace(0.5, 2, 1500) if "weights" in options else 1.5)
    found = pt.fit(old, "y", **options, **CART).segments(old, weights="w")
    np.testing.assert_allclose(by_node(found).training_rate, by_node(found).rate)
    assert found.psi == pytest.approx(0)


def test_a_target_that_is_spelled_otherwise_is_not_passed_over(tree):
    with pytest.raises(pt.PlaintreeError, match="holds 0 and 1, but the tree's classes are"):
        tree.segments(loans().assign(y=lambda frame: 1 * (frame.y == "bad")))
    with pytest.warns(pt.PlaintreeWarning, match="'Y' is not taken as the target"):
        tree.segments(loans().rename(columns={"y": "Y"}))


def test_several_classes():
    tree, new = pt.fit(grades(), "y", **CART), grades(seed=1)
    new.loc[:4, "y"] = "other"
    counts = pd.crosstab(tree.apply(new), new.y)
    assert tree.segments(new).positive == "low" and "rarest" in str(tree.segments(new))
    frame = by_node(tree.segments(new, positive="top"))
    assert frame.events.tolist() == counts.top.tolist()
    for name in counts:
        assert frame[f"rows_{name}"].tolist() == counts[name].tolist()
    with pytest.raises(pt.PlaintreeError, match="positive names 'tip'"):
        tree.segments(positive="tip")


@pytest.mark.parametrize("n_rows", [5, 40, 800])
def test_a_number_has_its_mean_and_quartiles(n_rows):
    old, new = amounts(), amounts(n_rows, 1)
    tree = pt.fit(old, "y", **CART)
    frame, groups = by_node(tree.segments(new)), new.y.groupby(tree.apply(new))
    np.testing.assert_allclose(frame["mean"], groups.mean())
    quartiles = frame[["lower_quartile", "median", "upper_quartile"]]
    np.testing.assert_allclose(quartiles, groups.quantile([0.25, 0.5, 0.75]).unstack())
    np.testing.assert_allclose(frame.lift, groups.mean() / new.y.mean())
    means = old.y.groupby(tree.apply(old)).mean()
    np.testing.assert_allclose(frame.training_mean, means[frame.index])
    assert "captured" not in tree.segments(new.assign(y=-new.y)).to_frame("pandas")
    assert "median" not in tree.segments().to_frame("pandas")


def test_counts_of_events_have_a_rate_per_unit_of_exposure():
    rng = np.random.default_rng(0)
    rows = loans().assign(years=rng.uniform(0.1, 2, 1500))
    rows["y"] = rng.poisson(rows.years * np.exp(rows.debt))
    tree, new = pt.fit(rows[:900], "y", exposure="years", **CART), rows[900:]
    frame, sums = by_node(tree.segments(new)), new.groupby(tree.apply(new))[["y", "years"]].sum()
    assert frame.events.tolist() == sums.y.tolist()
    np.testing.assert_allclose(frame.rate, sums.y / sums.years)
    # At either end, the events that were counted are 1.96 deviations from those expected.
    for expected in (frame.rate_low * sums.years, frame.rate_high * sums.years):
        np.testing.assert_allclose(abs(sums.y - expected) / expected**0.5, 1.959964, rtol=1e-6)
    assert "Rate of y" in texts(tree.segments(new).plot())


def test_a_long_rule_is_wrapped_but_whole():
    rows = pd.DataFrame({"town": [f"town number {n % 60}" for n in range(600)]})
    found = pt.fit(rows.assign(y=np.arange(600) % 2), "y", **CART).segments()
    assert max(map(len, str(found).splitlines())) <= 100
    assert found[0].rule in " ".join(str(found).split())


def test_weighted_quartiles():
    tree = pt.fit(amounts(), "y", **CART)
    new = amounts(seed=1).assign(w=np.random.default_rng(0).integers(1, 4, 800))
    frame = by_node(tree.segments(new, weights="w"))
    for node, rows in new.groupby(tree.apply(new)):
        expected = np.quantile(rows.y, [0.25, 0.5, 0.75], weights=rows.w, method="inverted_cdf")
        assert frame.loc[node, ["lower_quartile", "median", "upper_quartile"]].tolist() == [
            *expected
        ]
        assert frame.loc[node, "mean"] == pytest.approx(np.average(rows.y, weights=rows.w))


@pytest.mark.parametrize(
    "hide", [lambda f: f.drop(columns="y"), lambda f: f.assign(y=None), lambda f: f.assign(y="")]
)
@pytest.mark.parametrize("from_file", [False, True])
def test_drift_names_what_moved(tree, hide, from_file, tmp_path):
    old, new = loans(), hide(loans(seed=1, shift=0.8))
    new.to_csv(path := tmp_path / "new.csv", index=False)
    found = tree.segments(path if from_file else new)
    shares = [pd.Series(tree.apply(rows)).value_counts(normalize=True) for rows in (new, old)]
    assert found.psi == pytest.approx(psi(*shares)) and found.psi > 0.25
    assert sum(found.psi_by_column.values()) == pytest.approx(found.psi)
    assert next(iter(found.psi_by_column)) == "debt"
    assert "debt" in by_node(found).rule[found.moved[0]]
    assert "a large shift" in str(found) and "splits on debt" in str(found)
    assert not {"events", "rate"} & set(found.to_frame("pandas"))


def test_chance_is_not_called_drift(tree):
    assert "stable" in str(found := tree.segments(loans(seed=1))) and not found.moved
    shifts = sum("shift" in str(tree.segments(loans(25, seed))) for seed in range(1, 41))
    assert shifts <= 4


def test_the_workbook_holds_the_figures(tree, tmp_path):
    found = tree.segments(loans(seed=1))
    found.save(tmp_path / "segments.xlsx")
    book = openpyxl.load_workbook(tmp_path / "segments.xlsx")
    assert book.sheetnames == ["Segments", "Drift", "Notes"]
    header, first, *_ = book["Segments"].rows
    cells = {name.value: cell for name, cell in zip(header, first, strict=True)}
    assert {name: cell.value for name, cell in cells.items()} == pytest.approx(vars(found[0]))
    assert cells["rate"].number_format == "0.00%"


def test_every_kind_of_segments_is_drawn(tree):
    new, number = loans(seed=1), pt.fit(amounts(), "y", **CART)
    large = pt.fit(loans(blanks=0.1), "y", algorithm="c45", prune=False, class_weight="balanced")
    assert {"Gains", "Rate of bad", "training rows"} <= set(texts(tree.segments(new).plot()))
    assert "Share of rows" in texts(tree.segments(new.drop(columns="y")).plot())
    assert {"Mean y", "quartiles"} <= set(texts(number.segments(amounts(seed=1)).plot()))
    for data in (None, new):
        assert "Rate of bad, by segment" in texts(large.segments(data).plot())
    assert "#0  always" in texts(pt.fit(new, "y", max_depth=0).segments().plot())
