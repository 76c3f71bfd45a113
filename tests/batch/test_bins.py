import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plaintree as pt
from plaintree.batch.bins import bin_edges
from tests.batch.tables import assert_same, write_parts


def continuous(seed, n_rows):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(4, n_rows))
    y = ((x[0] > 0.337) & (x[1] < 0.71) | (x[2] + x[3] > 1.5)) ^ (rng.random(n_rows) < 0.05)
    return pa.table({f"x{n}": x[n] for n in range(4)} | {"y": y})


@given(
    values=st.lists(st.floats(allow_nan=False) | st.integers(0, 3).map(float), min_size=1),
    bins=st.integers(2, 12),
    strict=st.booleans(),
)
def test_edges_are_few_and_lie_among_the_values(values, bins, strict):
    edges = bin_edges(np.array(values), "number", bins, strict)
    assert len(edges) < bins and (len(edges) > 0) == (len(set(values)) > 1)
    assert all(
        min(values) < e <= max(values) if strict else min(values) <= e < max(values) for e in edges
    )


def test_a_common_value_has_a_bin_of_its_own_and_the_rest_are_even():
    others = np.random.default_rng(0).normal(size=10_000)
    edges = bin_edges(np.append(others, np.zeros(90_000)), "number", 50, False)
    counts = np.bincount(np.searchsorted(edges, others), minlength=len(edges) + 1)
    assert counts[np.searchsorted(edges, 0.0)] == 0
    assert len(edges) > 45 and counts.max() < 1.6 * 10_000 / 48
    assert max(len(repr(edge)) for edge in edges.tolist()) <= 8


@pytest.mark.parametrize(
    "options", [{"max_leaves": 64}, {"algorithm": "cart", "cp": 0.0005, "surrogates": 0}]
)
def test_accuracy_is_that_of_the_exact_tree(tmp_path, options):
    training, test = continuous(1, 250_000), continuous(2, 100_000)
    binned = pt.fit(
        write_parts(training, tmp_path, row_group_size=None), out_of_core=True, **options
    )
    exact = pt.fit(training, **options)
    scores = [(tree.predict(test) == test["y"].to_numpy()).mean() for tree in (binned, exact)]
    assert scores[1] > 0.9 and abs(scores[0] - scores[1]) < 0.002


@pytest.mark.parametrize("algorithm", ["id3", "cart", "auto"])
@pytest.mark.parametrize("kind", ["whole", "float32", "date", "datetime", "huge"])
def test_printed_cuts_send_rows_where_they_were_counted(tmp_path_factory, algorithm, kind):
    rng = np.random.default_rng(3)
    whole = rng.integers(0, 90, 3000)
    x = {
        "whole": whole,
        "float32": (whole / 10).astype(np.float32),
        "date": np.datetime64("2024-01-01") + whole,
        "datetime": np.datetime64("2024-01-01T00") + 6 * whole.astype("m8[h]").astype("m8[s]"),
        "huge": 2**62 + whole,
    }[kind]
    table = pa.table({"x": x, "y": rng.random(3000) < np.sin(whole / 9) ** 2})
    options = {"algorithm": algorithm, "prune": False, "out_of_core": True, "bins": 20}
    tree, other = (
        pt.fit(write_parts(table, tmp_path_factory.mktemp("parts"), cuts), **options)
        for cuts in [(), (1, 2, 1700)]
    )
    assert_same(tree, other)
    leaves = tree._model.nodes["n_children"] == 0
    assert 4 < tree.n_leaves <= 20
    arrived = np.bincount(tree.apply(table), minlength=tree.n_nodes)
    assert arrived[leaves].tolist() == tree._model.rows.sum(axis=1)[leaves].tolist()


def test_the_model_says_which_columns_were_binned(tmp_path):
    table = continuous(4, 2000).add_column(0, "few", pa.array(np.arange(2000) % 7))
    pt.fit(write_parts(table, tmp_path), out_of_core=True).save(tmp_path / "tree.json")
    printed = str(pt.load(tmp_path / "tree.json"))
    assert "'x0', 'x1', 'x2' and 'x3' could be cut only at the edges of up to 1,024" in printed
    assert "quantile" not in str(pt.fit(str(tmp_path / "*.parquet"), out_of_core=True, bins=2000))
