import pickle
import sqlite3

import numpy as np
import pytest
from sklearn.metrics import precision_score, recall_score

import plaintree as pt
from tests.evaluation.tables import C45, CART, amounts, grades, loans

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")


@pytest.fixture(scope="module")
def tree():
    return pt.fit(loans(), "y", **CART)


def figures(events, flags):
    return {
        "sensitivity": recall_score(events, flags),
        "specificity": recall_score(~events, ~flags),
        "precision": precision_score(events, flags),
        "share": flags.mean(),
    }


def test_the_cutoff_decides_and_the_old_tree_is_left(tree, tmp_path):
    new = loans(seed=1)
    before, risks = tree.predict(new), tree.predict_proba(new)[:, 0]
    for cutoff in [0, 1, 0.08, *np.unique(risks)]:
        policy = tree.with_cutoff(cutoff)
        assert policy.predict(new).tolist() == np.where(risks >= cutoff, "bad", "good").tolist()
    policy.save(tmp_path / "policy.json")
    for copy in (pt.load(tmp_path / "policy.json"), pickle.loads(pickle.dumps(policy))):
        assert (copy.cutoff, copy.positive) == (cutoff, "bad")
        assert (copy.predict(new) == policy.predict(new)).all()
    assert (policy.predict_proba(new) == tree.predict_proba(new)).all()
    assert tree.cutoff is None and policy.with_cutoff(None).cutoff is None
    assert (policy.with_cutoff(None).predict(new) == before).all()


def test_a_cutoff_drops_the_note_that_it_makes_false():
    tree = pt.fit(pt.example("applications"), max_leaves=2)
    assert "Every leaf predicts" in str(tree)
    assert "Every leaf predicts" not in str(tree.with_cutoff(sensitivity=0.3))


def test_below_the_cutoff_the_best_other_class_wins():
    tree, new = pt.fit(grades(), "y", **CART), grades(seed=1)
    low, mid, top = tree.predict_proba(new).T
    expected = np.where(mid >= 0.6, "mid", np.where(low >= top, "low", "top"))
    assert tree.with_cutoff(0.6, positive="mid").predict(new).tolist() == expected.tolist()


@pytest.mark.parametrize("options", [CART, C45])
@pytest.mark.parametrize("aim", ["sensitivity", "specificity", "precision", "share"])
def test_a_wanted_figure_is_reached_as_a_search_would(aim, options):
    tree, new = pt.fit(loans(blanks=0.05), "y", **options), loans(500, 1, blanks=0.05)
    events, risks = (new.y == "bad").to_numpy(), tree.predict_proba(new)[:, 0]
    every = {each: figures(events, risks >= each - 1e-12) for each in np.unique(risks)}
    for listed in tree.cutoffs(new):
        assert getattr(listed, aim) == pytest.approx(every[listed.cutoff][aim])
    for wanted in np.quantile([each[aim] for each in every.values()], [0, 0.3, 0.8, 1]):
        reaching = [cutoff for cutoff, each in every.items() if each[aim] >= wanted - 1e-12]
        policy = tree.with_cutoff(**{aim: wanted}, data=new)
        best = max(reaching) if aim in ("sensitivity", "share") else min(reaching)
        assert policy.cutoff == pytest.approx(best)
        assert figures(events, policy.predict(new) == "bad")[aim] >= wanted - 1e-12


def test_without_data_the_training_rows_decide(tree):
    for aim in ("sensitivity", "specificity", "share"):
        expected = tree.with_cutoff(**{aim: 0.8}, data=loans()).cutoff
        assert tree.with_cutoff(**{aim: 0.8}).cutoff == expected
    assert tree.with_cutoff(share=0.8, data=loans().drop(columns="y")).cutoff == expected


def test_a_printed_cutoff_flags_the_same_rows_when_typed(tree):
    listed, rows = tree.cutoffs(), loans()
    for each, line in zip(listed, str(listed).splitlines()[3:], strict=True):
        typed = tree.with_cutoff(float(line.split()[0]))
        assert (typed.predict(rows) == "bad").mean() == pytest.approx(each.share)


@pytest.mark.parametrize("costs", [False, True])
@pytest.mark.parametrize(("table", "positive"), [(loans, "bad"), (loans, "good"), (grades, "mid")])
def test_exports_follow_the_cutoff_on_blended_rows_and_ties(table, positive, costs):
    old, new = table(blanks=0.15), table(120, 1, blanks=0.3).drop(columns="y")
    prices = {(old.y.min(), old.y.max()): 3} if costs else None
    tree = pt.fit(old, "y", costs=prices, **C45)
    risks = tree.predict_proba(new)[:, tree.classes.index(positive)]
    assert len(np.unique(risks)) > tree.n_leaves
    records = new.astype(object).where(new.notna(), None).to_dict("records")
    database = sqlite3.connect(":memory:")
    new.to_sql("new", database)
    for cutoff in [0, 1, *np.minimum(np.unique(risks), 1)[::3]]:
        policy = tree.with_cutoff(cutoff, positive=positive)
        expected = policy.predict(new).tolist()
        assert [each == positive for each in expected] == (risks >= cutoff - 1e-12).tolist()
        query = f"SELECT {policy.to_sql()} FROM new"
        assert [row[0] for row in database.execute(query)] == expected
        exec(policy.to_python(), module := {})
        assert [module["predict"](row) for row in records] == expected
        assert [policy.predict(row) for row in records] == expected
    database.close()


def test_views_follow_the_cutoff(tree):
    policy, new = tree.with_cutoff(0.08), loans(200, 1)
    answers = dict(zip(policy.apply(new).tolist(), policy.predict(new), strict=True))
    assert answers != dict(zip(tree.apply(new).tolist(), tree.predict(new), strict=True))
    for view in (policy.rules(), policy.segments()):
        assert answers.items() <= {each.node: each.prediction for each in view}.items()
    leaves = [line for line in str(policy).splitlines() if "→" in line]
    assert [line.split()[-1] for line in leaves] == [rule.prediction for rule in policy.rules()]
    assert "is at least 8%" in str(policy)
    for row in new[:30].to_dict("records"):
        assert policy.explain(row).prediction == policy.predict(row)
    assert policy.score(new).predictions.tolist() == policy.predict(new).tolist()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "exactly one"),
        ({"cutoff": 0.1, "share": 0.1}, "exactly one"),
        ({"cutoff": 8}, "such as 0.08"),
        ({"cutoff": float("nan")}, "from 0 to 1"),
        ({"sensitivity": 95}, "sensitivity must be"),
        ({"precision": 0.999}, "the best is"),
        ({"cutoff": 0.1, "data": loans(9)}, "data applies only"),
        ({"cutoff": 0.1, "positive": "bod"}, "Did you mean 'bad'"),
        ({"sensitivity": 0.5, "data": loans(9).assign(y="good")}, "none of the rows are bad"),
    ],
)
def test_mistakes_are_named(tree, given, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        tree.with_cutoff(**given)


def test_a_cutoff_needs_a_class_of_interest():
    with pytest.raises(pt.PlaintreeError, match="regression"):
        pt.fit(amounts(), "y", **CART).with_cutoff(0.5)
    with pytest.raises(pt.PlaintreeError, match="3 classes"):
        pt.fit(grades(), "y", **CART).with_cutoff(0.5)
