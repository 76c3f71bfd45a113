"""The engine's sort, against NumPy's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plaintree.data.schema import Column, Schema
from plaintree.data.table import Table
from plaintree.kernels import engine, layout
from plaintree.learn.presort import presort
from plaintree.threads import ThreadPool

KINDS = {
    "normal": lambda random, n: random.normal(size=n),
    "float32": lambda random, n: random.normal(size=n).astype("f4"),
    "prices": lambda random, n: random.lognormal(3, 1, n).round(2),
    "whole": lambda random, n: random.integers(-(2**40), 2**40, n),
    "ties": lambda random, n: random.integers(0, 900, n) * (random.random(n) < 0.3),
    "rising": lambda random, n: np.arange(n) / 7,
    "falling": lambda random, n: -np.arange(n) / 7,
    "last bits": lambda random, n: 1 + random.integers(0, 5000, n) * 2.0**-52,
    "clusters": lambda random, n: 10.0 ** random.integers(-9, 9, n) * (1 + random.random(n) / 1e9),
    "any bits": lambda random, n: random.integers(-(2**63), 2**63, n).view("f8"),
    "blanks": lambda random, n: np.where(random.random(n) < 0.4, np.nan, random.random(n)),
    "strided": lambda random, n: random.normal(size=(n, 3))[:, 1],
}


def run_of(column, values):
    labels = np.arange(len(values)) % 3
    table = Table(Schema((column,), "y", (0, 1, 2)), (values,), labels)
    with ThreadPool(1) as pool:
        (run,) = presort(table, pool).runs
    rows = run & layout.POSITION_MASK
    assert (run >> layout.CLASS_SHIFT & layout.CLASS_MASK == labels[rows]).all()
    return rows, run >> layout.RANK_SHIFT


def check(values):
    rows, ranks = run_of(Column("x", "number"), values)
    assert (rows == np.argsort(values, kind="stable")).all()
    expected = layout.RANK_STEP * np.unique(values, return_inverse=True)[1]
    assert (ranks == np.where(np.isnan(values), layout.BLANK_RANK, expected)[rows]).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n_rows", "interpreted"), [(4500, True), (700_000, False)])
def test_a_run_is_in_stable_order(kind, n_rows, interpreted):
    with engine.interpreted(interpreted):
        check(KINDS[kind](np.random.default_rng(0), n_rows))


@given(st.lists(st.floats(), min_size=1, max_size=7), st.booleans())
def test_any_floats(values, interpreted):
    with engine.interpreted(interpreted):
        check(np.array(values))


@pytest.mark.parametrize("interpreted", [True, False])
def test_a_category_is_ranked_by_its_codes(interpreted):
    codes = np.random.default_rng(0).integers(-1, 400, 2000).astype("i2")
    with engine.interpreted(interpreted):
        rows, ranks = run_of(Column("x", "category", tuple(range(400))), codes)
    expected = np.where(codes < 0, layout.BLANK_RANK, codes.astype(int))
    assert (rows == np.argsort(expected, kind="stable")).all()
    assert (ranks == expected[rows]).all()
