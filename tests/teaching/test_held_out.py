"""Pre-pruning and post-pruning, against section 4.3 of Zhou's Machine Learning."""

import pandas as pd
import pytest

import plaintree as pt
from tests.explain.samples import messy

TRAINING, VALIDATION = pt.example("watermelon-training"), pt.example("watermelon-validation")
# The book gives a tie between the classes to 是.
BOOK = {"algorithm": "id3", "first_split": "脐部", "ordered": {"好瓜": ["是", "否"]}}


def sevenths(steps):
    return [
        (each.column, round(7 * each.as_leaf), round(7 * each.with_split), each.kept)
        for each in steps.trials
    ]


@pytest.mark.parametrize(
    ("prune", "right"), [(None, 3), ("early_stopping", 5), ("reduced_error", 5)]
)
@pytest.mark.parametrize("ordered", [BOOK["ordered"], None])
def test_each_pruner_takes_the_accuracy_from_three_to_five_in_seven(prune, right, ordered):
    options = BOOK | {"ordered": ordered, "prune": prune, "holdout": prune and VALIDATION}
    assert pt.fit(TRAINING, **options).score(VALIDATION).accuracy == pytest.approx(right / 7)


def test_the_steps_show_each_decision_of_pre_pruning():
    steps = pt.steps(TRAINING, prune="early_stopping", holdout=VALIDATION, **BOOK)
    assert sevenths(steps) == [("脐部", 3, 5, True), ("色泽", 5, 4, False), ("根蒂", 5, 5, False)]
    assert steps.tree.to_dict() == {"脐部": {"凹陷": "是", "稍凹": "是", "平坦": "否"}}
    assert [step.number for step in steps] == [1, 2, 3, 4]
    assert "is 71.4% without this split, and 57.1% with it" in " ".join(str(steps[1]).split())
    assert "goes from 42.9% to 71.4%" in str(steps)


def test_the_steps_show_each_decision_of_post_pruning():
    steps = pt.steps(TRAINING, prune="reduced_error", holdout=VALIDATION, **BOOK)
    assert sevenths(steps) == [
        ("纹理", 4, 3, False),
        ("色泽", 4, 4, False),
        ("色泽", 5, 4, False),
        ("根蒂", 5, 5, False),
        ("脐部", 3, 5, True),
    ]
    assert "goes from 42.9% to 71.4%" in str(steps)


@pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("regression", [False, True])
def test_pre_pruning_keeps_the_splits_that_help_when_they_are_made(seed, regression):
    rows = pd.DataFrame(messy(seed, 240, blanks=0, regression=regression))
    training, held = rows[:160], rows[160:]
    options = {"algorithm": "cart", "min_split": 10}
    steps = pt.steps(training, prune="early_stopping", holdout=held, **options)

    def loss(tree):
        predicted, actual = tree.predict(held), held.iloc[:, -1].to_numpy()
        return ((predicted - actual) ** 2 if regression else predicted != actual).mean()

    def scored(value):
        return pytest.approx(value if regression else 1 - value)

    tree = steps.tree
    last = steps.trials[-1]
    assert (last.with_split if last.kept else last.as_leaf) == scored(loss(tree))
    assert steps.trials[0].as_leaf == scored(loss(tree.collapse(0) if tree.depth else tree))
    for trial in steps.trials:
        gain = (trial.with_split - trial.as_leaf) * (-1 if regression else 1)
        assert trial.kept == (gain > 1e-9)


@pytest.mark.parametrize("options", [{"algorithm": "c45"}, {}, {"out_of_core": True}])
def test_a_share_of_the_rows_may_be_held_out(options):
    tree = pt.fit(pt.example("loans"), prune="early_stopping", holdout=0.3, **options)
    assert 1 <= tree.n_leaves < 30
    with pytest.raises(pt.PlaintreeError, match="'reduced_error' or 'early_stopping'"):
        pt.fit(TRAINING, algorithm="id3", holdout=0.3)
