"""Random tables with few values, written out in parts."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tests.learn.tables import assert_same_tree


def few_valued(seed, n_rows, *, n_classes=2, blanks=0.0, n_levels=4):
    """An Arrow table that ends with the target `y`. No classes means regression."""
    rng = np.random.default_rng(seed)
    few, level = rng.integers(0, 6, n_rows), rng.integers(0, n_levels, n_rows)
    tied = np.round(rng.normal(size=n_rows), 1)
    columns = {
        "few": few,
        "level": np.array([f"v{each}" for each in level]),
        "tied": tied,
        "echo": np.round(tied + rng.normal(size=n_rows) / 2),
        "flag": rng.random(n_rows) < 0.5,
        "day": np.datetime64("2024-01-01") + rng.integers(0, 9, n_rows),
        "bit": rng.integers(0, 2, n_rows),
    }
    arrays = {name: pa.array(v, mask=rng.random(n_rows) < blanks) for name, v in columns.items()}
    signal = tied + few / 3 + level % 2 + rng.normal(size=n_rows)
    if n_classes:
        edges = np.quantile(signal, np.arange(1, n_classes) / n_classes)
        signal = [f"c{each}" for each in np.searchsorted(edges, signal)]
    return pa.table(arrays | {"w": rng.integers(1, 9, n_rows) / 4, "y": signal})


def write_parts(table, folder, cuts=(), row_group_size=97):
    """Parquet files that break at the rows in `cuts`, and the pattern that names them."""
    for index, (start, stop) in enumerate(pairwise([0, *sorted(cuts), len(table)])):
        pq.write_table(
            table[start:stop], folder / f"{index:03}.parquet", row_group_size=row_group_size
        )
    return str(folder / "*.parquet")


def assert_same(first, second):
    first, second = first._model, second._model
    assert first.schema == second.schema
    assert first.data_notes == second.data_notes
    assert_same_tree(first, second)
    np.testing.assert_allclose(first.weights, second.weights, atol=1e-9)
