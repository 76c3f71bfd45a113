"""The batch tree against the in-memory tree, which shares its scoring but none of its counting."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from plaintree.batch import growing, local
from plaintree.kernels import engine
from plaintree.learn import held_out
from tests.batch.tables import assert_same, few_valued, write_parts

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

CLASSIFIERS = [
    {"algorithm": "id3", "max_depth": 4},
    {"algorithm": "id3", "criterion": "gain_ratio", "min_leaf": 5},
    {"algorithm": "cart"},
    {"algorithm": "cart", "prune": False, "min_leaf": 3, "class_weight": "balanced"},
    {"algorithm": "cart", "costs": {("c0", "c1"): 4}, "max_leaves": 6, "surrogates": 1},
    {"algorithm": "auto", "prune": False},
    {"algorithm": "auto", "cp": 0.002, "class_weight": {"c1": 3}},
]
REGRESSORS = [{"algorithm": "cart", "cp": 0.001}, {"algorithm": "auto", "prune": False}]


def both(table, folder, cuts=(), **options):
    in_batches = pt.fit(write_parts(table, folder, cuts), out_of_core=True, **options)
    return in_batches, pt.fit(table, **options)


@settings(max_examples=80)
@given(
    seed=st.integers(0, 10_000),
    n_rows=st.integers(40, 700),
    n_classes=st.sampled_from([0, 2, 2, 3]),
    blanks=st.sampled_from([0, 0.15]),
    weighted=st.booleans(),
    draw=st.data(),
)
def test_any_partitioning_gives_the_in_memory_tree(
    tmp_path_factory, tiny_pieces, seed, n_rows, n_classes, blanks, weighted, draw
):
    table = few_valued(seed, n_rows, n_classes=n_classes, blanks=blanks)
    options = draw.draw(st.sampled_from(CLASSIFIERS if n_classes else REGRESSORS))
    cuts = draw.draw(st.lists(st.integers(0, n_rows), max_size=5))
    options = options | ({"weights": "w"} if weighted else {"ignore": "w"})
    assert_same(*both(table, tmp_path_factory.mktemp("parts"), cuts, **options))


@pytest.mark.parametrize("options", [{}, {"algorithm": "id3", "prune": "reduced_error"}])
def test_held_out_rows_do_not_depend_on_the_parts_or_threads(tmp_path_factory, options):
    table = few_valued(1, 3000, blanks=0.05)
    trees = [
        pt.fit(
            write_parts(table, tmp_path_factory.mktemp("parts"), cuts),
            out_of_core=True,
            threads=threads,
            **options,
        )
        for cuts, threads in [((), 1), ((1, 700, 701, 2222), 3)]
    ]
    assert trees[0].n_leaves > 2
    assert_same(*trees)


@pytest.mark.parametrize("algorithm", ["id3", "cart", "auto"])
@pytest.mark.parametrize("n_levels", [300, 3000])
def test_categories_with_many_levels(tmp_path, algorithm, n_levels):
    table = few_valued(2, 9000, blanks=0.01, n_levels=n_levels)
    assert_same(*both(table, tmp_path, [4000], algorithm=algorithm, prune=False, max_depth=2))


def test_levels_past_two_bytes(tmp_path):
    town = np.arange(120_000) % 40_000
    table = pa.table({"town": town, "y": town % 3 == 0})
    assert_same(*both(table, tmp_path, [5], algorithm="cart", categorical="town"))


def test_regression_keeps_its_digits(tmp_path):
    rng = np.random.default_rng(3)
    far, near = rng.integers(0, 2, 2000), rng.integers(0, 4, 2000)
    y = 1e12 * far + np.where(far, near, near * 1e-9 + rng.normal(size=2000) * 1e-11)
    ours, theirs = both(
        pa.table({"far": far, "near": near, "y": y}), tmp_path, algorithm="cart", prune=False
    )
    assert ours.n_leaves == theirs.n_leaves == 8
    np.testing.assert_allclose(ours._model.values, theirs._model.values, rtol=1e-9)
    np.testing.assert_allclose(ours._model.nodes["spread"], theirs._model.nodes["spread"], 1e-6)


def test_auto_finds_two_columns_that_help_only_together(tmp_path, monkeypatch):
    monkeypatch.setattr(held_out, "MANY_ROWS", 100)
    x = np.random.default_rng(4).integers(0, 2, (4000, 8))
    table = pa.table({f"x{n}": x[:, n] for n in range(8)} | {"y": x[:, 2] ^ x[:, 5]})
    ours, theirs = both(table, tmp_path, [1500])
    assert ours.n_leaves == 4
    assert_same(ours, theirs)


@pytest.mark.parametrize("n_classes", [0, 2])
def test_auto_counts_the_held_out_rows_of_a_long_table(tmp_path, monkeypatch, n_classes):
    monkeypatch.setattr(held_out, "_ROWS_TO_GROW_AGAIN", 0)
    table = few_valued(5, 6000, n_classes=n_classes, blanks=0.05)
    tree = pt.fit(write_parts(table, tmp_path), out_of_core=True, bins=32)
    model, ends = tree._model, tree.apply(table)
    assert model.rows[0].sum() == 6000 and 2 < tree.n_leaves < 200
    for node in range(model.n_nodes):
        y = table["y"].to_numpy()[np.isin(ends, list(model.walk(node)))]
        assert model.rows[node].sum() == len(y)
        if not n_classes:
            found = model.values[node, 0], model.nodes["spread"][node]
            assert found == pytest.approx((y.mean(), y.std()))


def test_a_holdout_table_prunes_as_in_memory(tmp_path):
    options = {"prune": "reduced_error", "holdout": few_valued(7, 500), "weights": "w"}
    assert_same(*both(few_valued(6, 900), tmp_path, algorithm="cart", **options))


def test_a_wide_level_is_counted_within_the_budget(tmp_path, monkeypatch):
    sizes, count = [], local.LocalStore.count

    def measured(*arguments):
        tally = count(*arguments)
        sizes.append(tally.cells.nbytes)
        return tally

    monkeypatch.setattr(local.LocalStore, "count", measured)
    monkeypatch.setattr(growing, "HISTOGRAM_BYTES", 30_000)
    ours, theirs = both(few_valued(8, 4000), tmp_path, algorithm="id3", max_depth=7)
    assert_same(ours, theirs)
    assert len(sizes) > 2 * ours.depth and 15_000 < max(sizes) <= 30_000


@pytest.mark.parametrize("options", [CLASSIFIERS[0], CLASSIFIERS[2], CLASSIFIERS[5]])
def test_uncompiled_kernels_agree(tmp_path, options):
    with engine.interpreted():
        assert_same(*both(few_valued(9, 80, blanks=0.1), tmp_path, [30], **options))


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1], "y": ["a"]},
        {"x": [1, 2, 3], "y": ["a", "a", "a"]},
        {"x": [None, None], "z": pa.array([None, None], pa.string()), "y": ["a", "b"]},
        {"x": [-np.inf, -0.0, 0.0, np.inf], "y": ["a", "b", "b", "a"]},
        {"x": [2**62, 2**62 + 1, None, 5], "y": ["a", "b", "b", "a"]},
        {"id": [f"r{n}" for n in range(50)], "y": ["a", "b"] * 25},
    ],
)
def test_odd_tables(tmp_path, columns):
    assert_same(*both(pa.table(columns), tmp_path, [1], algorithm="id3"))
