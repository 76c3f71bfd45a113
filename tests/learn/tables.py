"""Random tables for the engine's property tests."""

import numpy as np


def random_table(seed, n_rows, *, n_classes=2, blanks=0.0, n_levels=4):
    """Columns of every kind that the engine stores apart. No classes means regression."""
    rng = np.random.default_rng(seed)
    smooth, few = rng.normal(size=n_rows), rng.integers(0, 5, n_rows)
    level = rng.integers(0, n_levels, n_rows)
    columns = {
        "few": few.tolist(),
        "level": [f"v{each}" for each in level],
        "smooth": smooth.tolist(),
        "tied": np.round(rng.normal(size=n_rows), 1).tolist(),
        "flag": rng.choice(["no", "yes"], n_rows).tolist(),
    }
    for values in columns.values():
        for row in np.flatnonzero(rng.random(n_rows - 1) < blanks):
            values[row + 1] = None
    signal = smooth + few / 3 + level % 2 + rng.normal(size=n_rows)
    if n_classes:
        edges = np.quantile(signal, np.arange(1, n_classes) / n_classes)
        return columns, [f"c{each}" for each in np.searchsorted(edges, signal)]
    return columns, signal.tolist()


def assert_same_tree(first, second, parts=("nodes", "tests", "levels")):
    for name in parts:
        for field in getattr(first, name).dtype.names:
            ours, theirs = getattr(first, name)[field], getattr(second, name)[field]
            np.testing.assert_allclose(ours, theirs, atol=1e-9, err_msg=f"{name}.{field}")
    np.testing.assert_allclose(first.rows, second.rows, atol=1e-9)
    np.testing.assert_allclose(first.values, second.values, atol=1e-9)
