from pathlib import Path

import numpy as np
import pytest

import plaintree as pt
from plaintree.api.inputs import load_known
from plaintree.evaluation.training_rows import includes_training_data, is_training_data

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")


def table(seed, numeric=False):
    """400 rows with blanks. Every seed gives the same count of each class."""
    chance = np.random.default_rng(seed)
    labels = np.arange(400) % 2
    x, z = labels + chance.normal(size=(2, 400))
    colour = chance.choice(np.array(["red", "blue", "green", None]), 400)
    target = x + z + chance.normal(size=400) if numeric else np.array(["a", "b"])[labels]
    x[chance.random(400) < 0.1] = np.nan
    return {"x": x, "z": z, "colour": colour, "y": target}


def recognises(tree, data):
    return is_training_data(tree._model, load_known(tree._model, data, None, {}))


@pytest.mark.parametrize(
    ("numeric", "options"),
    [
        (False, {}),
        (False, {"algorithm": "c45"}),
        (False, {"algorithm": "id3"}),
        (False, {"algorithm": "cart", "class_weight": {"a": 3}}),
        (False, {"weights": np.linspace(1, 3, 400)}),
        (True, {}),
        (True, {"algorithm": "cart"}),
        (True, {"max_leaves": 2}),
    ],
)
def test_training_rows_are_known_in_any_order_and_others_are_not(numeric, options):
    data = table(0, numeric)
    tree = pt.fit(data, **options)
    assert recognises(tree, {name: column[::-1] for name, column in data.items()})
    assert not any(recognises(tree, table(seed, numeric)) for seed in range(1, 6))
    assert not recognises(tree, {name: column[:300] for name, column in data.items()})


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("share", [0.25, 0.1, None])
def test_a_table_is_known_though_a_part_of_it_was_held_out(numeric, share):
    data = table(0, numeric)
    if share is None:
        model = pt.fit(data, algorithm="cart", prune="reduced_error")._model
    else:
        model = pt.fit(pt.hold_out(data, share=share)[0], algorithm="cart")._model
    found = [
        includes_training_data(model, load_known(model, table(seed, numeric), None, {}))
        for seed in range(4)
    ]
    assert found == [True, False, False, False]


def test_a_score_says_when_it_takes_in_the_training_rows():
    training, held_out = pt.hold_out(table(0))
    tree = pt.fit(training)
    assert "among them its own training rows" in str(tree.score(table(0)))
    assert "flatter" not in str(tree.score(held_out))


@pytest.mark.parametrize("name", ["auto", "c45", "cart", "id3", "regression"])
def test_a_model_of_the_first_format_knows_its_training_rows(name):
    stored = Path(__file__).parents[1] / "tree" / "stored"
    assert recognises(pt.load(stored / f"{name}.json"), stored / "training.csv")
