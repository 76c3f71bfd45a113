import numpy as np
import openpyxl
import pytest
from sklearn import metrics

import plaintree as pt
from plaintree.evaluation.metrics import rankings
from plaintree.evaluation.score_charts import mean_roc
from tests.evaluation.tables import C45, CART, amounts, grades, loans
from tests.evaluation.test_segments import texts, wilson


@pytest.mark.parametrize("options", [CART, C45])
def test_scores_equal_scikit_learn_and_scipy(options):
    new = loans(seed=1, blanks=0.1)
    tree = pt.fit(loans(blanks=0.1), "y", **options).with_cutoff(share=0.2)
    result, risks, events = tree.score(new), tree.predict_proba(new)[:, 0], new.y == "bad"
    (tn, fp), (fn, tp) = metrics.confusion_matrix(events, tree.predict(new) == "bad")
    counts = {"sensitivity": (tp, fn), "specificity": (tn, fp), "ppv": (tp, fp), "npv": (tn, fn)}
    for name, (right, wrong) in (counts | {"flagged": (tp + fp, tn + fn)}).items():
        assert result.scores[name] == pytest.approx(right / (right + wrong))
        assert getattr(result, f"{name}_interval") == pytest.approx(wilson(right, right + wrong))
    assert result.brier == pytest.approx(metrics.brier_score_loss(events, risks))
    prior = np.full(len(new), (loans(blanks=0.1).y == "bad").mean())
    assert result.baseline_brier == pytest.approx(metrics.brier_score_loss(events, prior))
    assert result.auc == pytest.approx(metrics.roc_auc_score(events, risks), abs=1e-4)


def test_the_interval_of_auc_is_delongs():
    tree, new = pt.fit(loans(), "y", **CART), loans(seed=1)
    risks, events = tree.predict_proba(new)[:, 0], new.y == "bad"
    wins = (np.sign(risks[events, None] - risks[~events]) + 1) / 2
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    ends = wins.mean() + np.array([-1.959964, 1.959964]) * variance**0.5
    result = tree.score(new)
    assert result.auc_interval == pytest.approx(ends)
    # Tied rows come in any order, so each counts for its leaf's rate.
    rates = events.groupby(risks).transform("mean").to_numpy()
    assert result.top_decile == pytest.approx(rates[np.argsort(-risks)[:150]].sum() / events.sum())


def test_weights_and_several_classes():
    tree, new = pt.fit(grades(), "y", **CART), grades(seed=1)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(new))
    assert tree.score(new).sensitivity is None and "sensitivity" not in tree.score(new).scores
    result = tree.score(new, positive="top", weights=weights)
    gaps = tree.predict_proba(new) - (new.y.to_numpy()[:, None] == np.array(tree.classes))
    assert result.brier == pytest.approx(np.average((gaps**2).sum(1), weights=weights))
    events, flags = new.y == "top", tree.predict(new) == "top"
    assert result.ppv == pytest.approx(
        metrics.precision_score(events, flags, sample_weight=weights)
    )
    assert result.npv == pytest.approx(
        metrics.precision_score(~events, ~flags, sample_weight=weights)
    )


@pytest.mark.parametrize("table", [loans, grades, amounts])
def test_score_is_what_evaluate_gives(table):
    old, new = table(), table(seed=1)
    tree = pt.fit(old, "y", **CART)
    expected = pt.evaluate(old, "y", test=new, **CART).scores
    assert tree.score(new).scores == pytest.approx(expected, nan_ok=True)
    assert "training rows" in str(tree.score(old)).splitlines()[0]
    assert "training" not in str(tree.score(new)).splitlines()[0]


def test_score_takes_the_fits_column_of_weights():
    old, new = (loans(seed=seed).assign(w=np.linspace(0.1, 3, 1500)) for seed in (0, 1))
    expected = pt.evaluate(old, "y", test=new, weights="w", **CART).scores
    assert pt.fit(old, "y", weights="w", **CART).score(new).scores == pytest.approx(expected)


def test_a_rare_class_leads_with_its_risk():
    options = CART | {"min_leaf": 200}
    result = pt.evaluate(loans(), "y", folds=3, curve=True, **options)
    assert result.sensitivity == 0 and np.isnan(result.ppv)
    assert str(result).splitlines()[3].startswith("AUC") and "for no row" in str(result)
    curve = result.curve
    assert curve.metric == "auc" and len(set(curve.accuracies)) == 1
    assert curve.scores[0] == 0.5 and curve.scores[-1] == pytest.approx(result.auc)
    assert result.auc > 0.65 and curve.log_losses[-1] < curve.log_losses[0]


@pytest.mark.parametrize("table", [loans, grades, amounts])
def test_training_scores_are_of_each_folds_own_rows(table):
    data = table()
    folds = np.arange(len(data)) % 3
    curve = pt.size_curve(data, "y", folds, sizes=[1, 4], **CART)
    expected = []
    for rows in (data[folds != fold] for fold in range(3)):
        own = pt.fit(rows, "y", max_leaves=4, **CART).score(rows)
        expected.append(own.scores[curve.metric])
    assert curve.training_scores[1] == pytest.approx(np.mean(expected))
    assert {"training rows", "held-out rows", "Leaves"} <= set(texts(curve.plot()))


def test_the_drawn_roc_curve_has_the_area_that_is_reported():
    result = pt.evaluate(loans(), "y", folds=4, **CART)
    across, up = mean_roc(rankings(result._folds, 0))
    assert metrics.auc(across, up) == pytest.approx(result.auc)
    assert f"bad: AUC {result.auc:.3f}" in texts(result.plot_roc())


def test_each_class_is_drawn_when_none_is_of_interest(tmp_path):
    data = grades().replace({"y": {"low": "_low", "mid": "$5-$9"}})
    result = pt.evaluate(data, "y", folds=2, **CART)
    drawn = texts(result.plot(tmp_path / "scores.svg"))
    assert {"_low, with 95% interval", "$5-$9, with 95% interval", "Calibration"} <= set(drawn)
    assert (tmp_path / "scores.svg").exists()


def test_the_workbook_has_a_sheet_for_each_table(tmp_path):
    result = pt.evaluate(loans(), "y", folds=2, curve=True, **CART)
    result.save(tmp_path / "scores.xlsx")
    book = openpyxl.load_workbook(tmp_path / "scores.xlsx")
    assert book.sheetnames == ["Scores", "Classes", "Confusion", "Sizes", "Notes"]
    assert [list(row[1:]) for row in book["Confusion"].values][1:] == result.confusion.tolist()
    lines = {row[0]: row[1:] for row in book["Scores"].values}
    assert lines["auc"] == pytest.approx((result.auc, 0.5, *result.auc_interval))
