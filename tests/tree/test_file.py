"""Model files read back exactly, and damaged ones raise nothing but PlaintreeError."""

import copy
import json
import random
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest

import plaintree as pt
from plaintree.tree import file
from plaintree.tree.file_checks import _highest_in_spans
from tests.mixed import mixed_table

KEPT = Path(__file__).parent / "version-1.json"
NEW_ROWS = mixed_table(40, seed=1)
RECIPES = [
    ("label", {"algorithm": "id3", "max_depth": 3, "weights": np.linspace(0.1, 2, 120)}),
    ("label", {"algorithm": "c45", "costs": {("large", "small"): 3}}),
    ("label", {"algorithm": "cart"}),
    ("amount", {"algorithm": "cart"}),
    ("label", {"algorithm": "auto"}),
    ("amount", {"algorithm": "auto"}),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tree.json"


@pytest.fixture(params=RECIPES, ids=lambda recipe: f"{recipe[1]['algorithm']}-{recipe[0]}")
def tree(request):
    target, options = request.param
    return pt.fit(mixed_table(120, target), **options)


def test_a_file_is_strict_json_and_reads_back_exactly(tree, path):
    tree.save(path)
    json.loads(path.read_text("utf-8"), parse_constant=pytest.fail)
    saved, loaded = tree._model, pt.load(path)._model
    assert repr(loaded.schema) == repr(saved.schema)
    for name in saved.__dataclass_fields__:
        value = getattr(saved, name)
        for field in getattr(getattr(value, "dtype", None), "names", None) or [None]:
            pair = (getattr(loaded, name), value)
            np.testing.assert_equal(*(each[field] if field else each for each in pair))


CELLS = [
    [None, -np.inf, 0.5, 2.0, np.inf],
    [None, "p", "q", "r", "s"],
    [None, 0, 1],
    [None, -(2**62), 2**62, 2**62 + 1],
    [None, date(1, 1, 1), date(2024, 1, 1), date(9999, 12, 31)],
    [None, datetime(1969, 1, 1, 1), datetime(2024, 1, 1, 1), datetime(2024, 1, 1, 2)],
]


@pytest.mark.parametrize("seed", range(150))
def test_whatever_is_learned_can_be_loaded(seed, path):
    rng = random.Random(seed)
    n_rows, algorithm = rng.randint(3, 16), rng.choice(["id3", "c45", "cart", "auto"])
    data = {f"x{i}": rng.choices(rng.choice(CELLS), k=n_rows) for i in range(3)}
    data["y"] = rng.choices([0.5, 1.5, 7.0], k=n_rows)
    tree = pt.fit(
        data,
        algorithm=algorithm,
        task="classification" if seed % 3 else None,
        prune=rng.choice([None, False, False, "cost_complexity", "reduced_error"]),
        weights=rng.choice([None, rng.choices([1e-6, 1, 3], k=n_rows)]),
        min_leaf=1,
        min_split=2,
    )
    tree.save(path)
    loaded = pt.load(path)
    assert str(loaded) == str(tree)
    rows = [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
    assert list(map(loaded.predict, rows)) == pytest.approx(tree.predict(data).tolist())


def test_awkward_levels_survive(path):
    levels = [np.inf, -np.inf, 2.0, 2**70, True, "inf", "", "\ud800\\", "\u2028\n"]
    pt.fit({"c": levels, "y": levels}, algorithm="id3").save(path)
    assert repr(pt.load(path).predict({"c": levels}).tolist()) == repr(levels)


def test_a_file_of_version_1_still_loads():
    tree = pt.load(KEPT)
    assert (tree.algorithm, tree.classes) == ("cart", ["large", "medium", "small"])
    expected = json.loads(KEPT.with_name("version-1-answers.json").read_text("utf-8"))
    assert tree.predict(expected["rows"]).tolist() == expected["labels"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a plaintree model"),
        (b"a,b\n1,2\n", "not a plaintree model"),
        (b'{"a": 1}', "not a plaintree model"),
        (b'\x80\x04{"\xff', "not a plaintree model"),
        (b'{"format": "plaintree", "version": 3}', "version 3.*Upgrade"),
        (b'{"format": "plaintree", "version": NaN}', "not valid JSON"),
        (b'{"format": "plaintree", "version": 1}', "damaged: 'columns' is missing"),
        (b'{"format": "plaintree", "a":' + b"[" * 200_000, "damaged"),
        (KEPT.read_bytes()[:-40], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_model_is_refused(path, content, message):
    path.write_bytes(content)
    with pytest.raises(pt.PlaintreeError, match=message):
        pt.load(path)


def test_an_absent_or_oversized_file_is_refused(path, monkeypatch):
    with pytest.raises(pt.PlaintreeError, match=r"Cannot read .*tree\.json"):
        pt.load(path)
    monkeypatch.setattr(file, "MAX_NODES", 3)
    with pytest.raises(pt.PlaintreeError, match="over 3 nodes"):
        pt.load(KEPT)
    monkeypatch.setattr(file, "MAX_MODEL_BYTES", 100)
    with pytest.raises(pt.PlaintreeError, match="over 100 bytes"):
        pt.load(KEPT)


def test_a_cycle_is_refused(path):
    document = json.loads(KEPT.read_bytes())
    document["nodes"]["n_children"].reverse()
    path.write_text(json.dumps(document))
    with pytest.raises(pt.PlaintreeError, match="cycle"):
        pt.load(path)


ODD_VALUES = [-4, -3, -2, -1, 0, 1, 2, 3, 7, 10**6, 2**31, 10**400, 0.5, -1e308, 1e308]
ODD_VALUES += [None, True, False, "inf", "-inf", "x", "number", "date", "category", [], {}, [1]]


def damaged(document, rng):
    document = copy.deepcopy(document)
    parent = document
    key = rng.choice([*document, *["nodes", "tests", "levels", "columns"] * 8])
    while isinstance(child := parent[key], dict | list) and child and rng.random() < 0.95:
        parent, key = (
            child,
            rng.choice(list(child if isinstance(child, dict) else range(len(child)))),
        )
    if rng.random() < 0.1:
        del parent[key]
    else:
        parent[key] = rng.choice(ODD_VALUES)
    return document


@pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")
def test_a_damaged_file_is_refused_or_else_works(tree, path):
    """So few rows are routed uncompiled, where an index out of range raises an IndexError."""
    tree.save(path)
    document, rng, refused = json.loads(path.read_bytes()), random.Random(0), 0
    for _ in range(200):
        path.write_text(json.dumps(damaged(document, rng)))
        try:
            loaded = pt.load(path)
            assert len(loaded.predict(NEW_ROWS)) == len(NEW_ROWS)
            assert str(loaded)
            assert loaded.to_dict()
        except pt.PlaintreeError:
            refused += 1
    assert 100 < refused < 200


def test_the_highest_in_overlapping_spans():
    rng = np.random.default_rng(0)
    values, first = rng.integers(-2, 999, 70), rng.integers(0, 70, 500)
    count = rng.integers(1, 71 - first)
    expected = [values[start : start + n].max() for start, n in zip(first, count, strict=True)]
    assert _highest_in_spans(values, first, count).tolist() == expected
