"""Identifiers, `features`, a column that gives the target away, and the guess of task."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification

import plaintree as pt
from plaintree.api.inputs import load_table
from tests.corpus import SHARED, needs_shared

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")

HOURS = [25, 30, 46, 45, 52, 23, 43, 35, 38, 46, 48, 52, 44, 30]


def sorted_by_class(name, values):
    noise = np.random.default_rng(0).normal(size=len(values))
    return pd.DataFrame({name: values, "z": noise, "y": np.arange(len(values)) * 2 < len(values)})


@pytest.fixture(params=["memory", "batches"])
def fit(request, tmp_path):
    def in_batches(data, **options):
        pd.DataFrame(data).to_parquet(path := tmp_path / "rows.parquet", row_group_size=700)
        return pt.fit(path, out_of_core=True, **options)

    return pt.fit if request.param == "memory" else in_batches


@pytest.mark.parametrize("n_rows", [8, 17, 6_000])
@pytest.mark.parametrize(
    "name", ["customer_id", "Id", "PassengerId", "rownames", "Unnamed: 0", "Sample", "编号"]
)
def test_a_numbered_identifier_is_left_out(fit, name, n_rows):
    tree = fit(sorted_by_class(name, np.arange(n_rows) + 1), algorithm="cart", max_depth=1)
    assert tree._model.schema.names == ("z",)
    assert f"Left out column {name!r}" in tree.notes[0]


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_every_learner_leaves_it_out_unless_it_is_asked_for(algorithm):
    data = sorted_by_class("customer_id", np.arange(200) + 1)
    assert "customer_id" not in str(pt.fit(data, algorithm=algorithm))
    assert "customer_id <" in str(pt.fit(data, algorithm=algorithm, features=["customer_id", "z"]))


@pytest.mark.parametrize(
    ("name", "values", "stays"),
    [
        ("year", np.arange(1900, 2000), True),
        ("amount", np.arange(100) + 1, True),
        ("x", np.arange(100), True),
        ("paid", np.arange(100) * 7, True),
        ("sample", np.arange(100) ** 2, True),
        ("store_id", np.arange(100) // 10, True),
        ("body_mass_index", np.arange(100) + 15, True),
        ("Kunde", np.arange(100) + 1, False),
        ("id", 10**18 + np.arange(100), False),
        ("account_id", np.arange(100) ** 3, False),
        ("ID", list("abcdefgh"), False),
    ],
)
def test_what_is_and_is_not_an_identifier(fit, name, values, stays):
    assert (name in fit(sorted_by_class(name, values))._model.schema.names) == stays


def test_a_lone_running_number_stays(fit):
    assert fit({"reading": np.arange(100), "y": np.arange(100) > 40}).n_leaves == 2


def test_an_identifier_is_found_among_copies_and_copies_behind_an_identifier():
    data = sorted_by_class("customer_id", np.arange(300))
    thrice = pd.concat([data] * 3)
    for rows in (thrice, thrice.assign(customer_id=np.arange(900))):
        table = load_table(rows)
        assert (table.schema.names, len(np.unique(table.copies))) == (("z",), 300)


def test_features_names_the_only_columns(fit):
    data = sorted_by_class("name", [f"n{row}" for row in range(40)]).assign(w=1.0)
    tree = fit(data, target="y", features=["w", "name"])
    assert tree._model.schema.names == ("name", "w")
    for options, message in [
        ({"features": ["y"]}, "features names 'y', which is the target"),
        ({"features": ["z"], "ignore": "z"}, "features names 'z', which is ignored"),
        ({"features": ["nme"]}, "Did you mean 'name'"),
        ({"features": []}, "no column to predict"),
    ]:
        with pytest.raises(pt.PlaintreeError, match=message):
            fit(data, target="y", **options)


@pytest.mark.parametrize("algorithm", ["auto", "cart", "id3"])
def test_a_column_that_gives_the_target_away_is_questioned(fit, algorithm):
    rng = np.random.default_rng(0)
    left, noise = rng.random(1_000) < 0.3, rng.normal(size=1_000)
    data = pd.DataFrame({"z": noise, "refund": left * rng.uniform(5, 90, 1_000), "left": left})

    def is_questioned(rows):
        return "'refund' alone gives 'left' away" in str(fit(rows, algorithm=algorithm))

    assert is_questioned(data)
    assert not is_questioned(data[:150])
    assert not is_questioned(data.assign(left=left ^ (noise > 1.3)))


def drawn(shares, n_rows=1_000, first=0):
    shares = np.array(shares) / sum(shares)
    return first + np.random.default_rng(0).choice(len(shares), n_rows, p=shares)


@pytest.mark.parametrize(
    ("target", "task"),
    [
        (HOURS, "regression"),
        (drawn([600, 200, 90, 50, 25, 15, 10, 6, 4]), "regression"),
        (drawn([600, 60, 90, 90, 70, 40, 20, 8, 3]), "regression"),
        (drawn([9_300, 640, 50, 10], 20_000), "classification"),
        (np.random.default_rng(0).poisson(1.0, 200), "regression"),
        (np.random.default_rng(0).poisson(3.0, 2_000), "regression"),
        (np.random.default_rng(0).integers(18, 60, 2_000), "regression"),
        (drawn([1] * 10), "classification"),
        (np.arange(15) % 10, "classification"),
        (drawn([90, 8, 2]), "classification"),
        (drawn([50, 25, 15, 10]), "classification"),
        (drawn([164, 55, 36, 35, 13]), "classification"),
        (drawn([40, 5, 30, 2, 20, 1]), "classification"),
        (drawn([50, 25, 15, 8, 2], first=1), "classification"),
        (drawn([1, 2, 4, 8, 14, 20, 22, 16, 8, 4, 1]), "classification"),
        (drawn([1, 1, 1]) * 10, "classification"),
    ],
)
def test_the_task_of_whole_numbers(fit, target, task):
    data = {"x": np.random.default_rng(1).normal(size=len(target)), "y": target}
    assert fit(data, max_depth=1)._model.schema.task == task


@pytest.mark.parametrize("spacing", ["scattered", "in turn"])
def test_many_codes_that_the_inputs_tell_apart_in_no_order_are_classes(fit, spacing):
    rng = np.random.default_rng(0)
    codes = rng.choice(900, 26, replace=False) if spacing == "scattered" else 97 + np.arange(26)
    kinds = rng.integers(26, size=1_500)
    inputs = rng.normal(size=(26, 3))[kinds] + 0.2 * rng.normal(size=(1_500, 3))
    data = pd.DataFrame(inputs, columns=list("abc"))
    tree = fit(data.assign(y=codes[kinds]), algorithm="cart")
    assert set(tree.predict(data)) <= set(codes)
    assert "as codes for classes" in tree.notes[0]
    for measure in (np.round(5 * data["a"]), 10 * (kinds % 5) + np.round(3 * data["b"])):
        assert not fit(data.assign(k=kinds % 5, y=measure), max_depth=1)._model.schema.classes


def test_the_inputs_tell_a_count_from_classes_numbered_by_their_size(fit):
    rng = np.random.default_rng(0)
    kinds = drawn([143, 77, 52, 35, 20, 5, 2, 2])
    inputs = np.eye(8)[kinds, 1:4] + 0.2 * rng.normal(size=(1_000, 3))
    data = pd.DataFrame(inputs, columns=list("abc"))
    assert fit(data.assign(y=kinds), max_depth=1)._model.schema.classes
    claims = rng.poisson(np.where(data["a"] > 0.3, 3, 0.2))
    assert not fit(data.assign(y=claims), max_depth=1)._model.schema.classes


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shares", [[70, 20, 8.5, 1.5], [60, 25, 10, 4, 1], [40, 25, 15, 12, 7, 1]])
def test_overlapping_classes_that_grow_rarer_are_no_count(shares, seed):
    weights = [share / 100 for share in shares]
    inputs, kinds = make_classification(
        2_000, 10, n_informative=5, n_classes=len(shares), weights=weights, random_state=seed
    )
    data = pd.DataFrame(inputs).add_prefix("x")
    assert load_table(data.assign(y=kinds)).schema.classes
    counts = np.random.default_rng(seed).poisson(
        np.exp(0.2 * (data["x0"] - data["x1"]).clip(-4, 4))
    )
    assert not load_table(data.assign(y=counts)).schema.classes


@pytest.mark.parametrize("name", ["claims", "ClaimNb", "n_visits"])
def test_four_values_are_a_count_under_a_counts_name(name):
    counts = drawn([9_300, 640, 50, 10], 20_000)
    assert not load_table({"x": np.arange(20_000) % 7, name: counts}).schema.classes


def test_a_name_or_the_option_overrules_the_look_of_a_count():
    counts = drawn([143, 77, 52, 35, 20, 5, 2, 2])
    assert load_table({"x": counts, "class": counts}).schema.classes
    assert load_table({"x": counts, "y": counts}, task="classification").schema.classes


@needs_shared
@pytest.mark.parametrize("corpus", ["corpus", "corpus2"])
def test_every_target_of_the_corpora_gets_its_task_as_plain_numbers(corpus):
    wrong = []
    for name, entry in json.loads((SHARED / corpus / "index.json").read_text("utf-8")).items():
        data = pd.read_csv(SHARED / corpus / f"{name}.csv.gz", nrows=20_000)
        target = data.pop(entry["target"])
        if entry["task"] == "classification":
            target = pd.factorize(target, sort=True)[0] + 1
        table = load_table(data.assign(y=target))
        if table.schema.task != entry["task"] or "identifier" in "".join(table.notes):
            wrong.append(name)
    assert not wrong
