"""Fitted trees of every corpus set, with blanks and unseen values put in."""

import os

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from tests import corpus
from tests.export.engines import EMBEDDED, SERVERS, check, quietly

ALGORITHMS = ["id3", "c45", "cart", "auto"]
SERVER_SAMPLE = ["credit-g", "heart-c", "labor", "penguins", "soybean", "auto-mpg"]
SLOW_ON_DUCKDB = ("adult", "id3")  # Its 39,000 leaves make 9 MB of SQL.
SPOILT_ROWS = 300


def spoilt(frame):
    """Every row as it is, then some again with blanks and values that training never saw."""
    rng = np.random.default_rng(0)
    again = rng.integers(len(frame), size=SPOILT_ROWS)
    # From one cell in fifty to every cell, so that some rows get past all the surrogates.
    rate = rng.choice([0.02, 0.1, 0.1, 0.3, 0.7, 1.2], SPOILT_ROWS)
    columns = {}
    for name, column in frame.iloc[:, :-1].items():
        cells = [None if pd.isna(cell) else cell for cell in column.tolist()]
        stranger = None if column.dtype.kind in "fi" else "never seen"
        draws = rng.random(SPOILT_ROWS) / rate
        columns[name] = cells + [
            cells[row] if draw > 1 else stranger if draw < 0.3 else None
            for row, draw in zip(again, draws, strict=True)
        ]
    return columns


def check_fit(frame, algorithm, engines):
    with quietly():
        tree = pt.fit(frame, algorithm=algorithm, threads=1)
    columns = spoilt(frame)
    for engine in engines:
        check(tree, columns, engine)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@corpus.each_set(corpus.CLASSIFICATION)
def test_classification(name, algorithm):
    engines = ["python", "sqlite"] if (name, algorithm) == SLOW_ON_DUCKDB else ["python", *EMBEDDED]
    check_fit(corpus.load(name), algorithm, engines)


@corpus.needs_shared
@pytest.mark.skipif(
    not os.environ.get("PLAINTREE_SLOW"), reason="takes minutes; set PLAINTREE_SLOW"
)
def test_the_largest_tree_on_duckdb():
    name, algorithm = SLOW_ON_DUCKDB
    check_fit(corpus.load(name), algorithm, ["duckdb"])


@pytest.mark.parametrize("algorithm", ["cart", "auto"])
@corpus.each_set(corpus.REGRESSION)
def test_regression(name, algorithm):
    check_fit(corpus.load(name), algorithm, ["python", *EMBEDDED])


@pytest.mark.parametrize("engine", SERVERS)
@corpus.each_set([name for name in SERVER_SAMPLE if name in corpus.INDEX])
def test_a_sample_on_servers(name, engine):
    for algorithm in ALGORITHMS if name in corpus.CLASSIFICATION else ["cart", "auto"]:
        check_fit(corpus.load(name), algorithm, [engine])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_example_table(algorithm):
    frame = pd.read_csv(corpus.EXAMPLES / "loans.csv").drop(columns="applied").head(400)
    check_fit(frame, algorithm, ["python", *EMBEDDED])
