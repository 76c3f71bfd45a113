"""Small trees beside ConTree's, which provably have the fewest training errors for their depth."""

import time
import warnings

import numpy as np
import pandas as pd

import plaintree as pt
from benchmarks.measure import duration, header, row
from tests import corpus

MOST_ROWS, SECONDS = 2000, 8  # ConTree's work grows fast. Out of time, it gives its best so far.
_ROWS_FOR_TWO_FOLDS = 1500


def splits(name):
    """The training and test rows of five folds, or of two of them for a long set."""
    folds = corpus.folds(name) % 5
    for fold in range(5 if len(folds) < _ROWS_FOR_TWO_FOLDS else 2):
        shuffled = np.random.default_rng(0).permutation(np.flatnonzero(folds != fold))
        yield np.sort(shuffled[:MOST_ROWS]), np.flatnonzero(folds == fold)


def contree(data, training, test, depth):
    """It needs numbers: a column for each level, and a blank as a value below all others."""
    from pycontree import ConTree

    inputs = pd.get_dummies(data.iloc[:, :-1], dtype=float)
    inputs, labels = (
        inputs.fillna(inputs.min() - 1).to_numpy(),
        data.iloc[:, -1].cat.codes.to_numpy(),
    )
    with warnings.catch_warnings(action="ignore"):
        start = time.perf_counter()
        tree = ConTree(max_depth=depth, time_limit=SECONDS).fit(inputs[training], labels[training])
        seconds = time.perf_counter() - start
    return (tree.predict(inputs[test]) == labels[test]).mean(), seconds


def plaintree(data, training, test, depth):
    rows, start = data.iloc[training], time.perf_counter()
    tree = pt.fit(rows, task="classification", max_leaves=2**depth, threads=1)
    seconds = time.perf_counter() - start
    return (tree.predict(data.iloc[test]) == data.iloc[test, -1].to_numpy()).mean(), seconds


def results(learner, names, depth):
    """(sets, 2): the mean accuracy and seconds."""
    return np.array(
        [
            np.mean([learner(corpus.load(name), *rows, depth) for rows in splits(name)], axis=0)
            for name in names
        ]
    )


def compare(names):
    columns = "plaintree", "ConTree", "Lead", "Our time", "Its time"
    header("Held-out accuracy, and the geometric mean of a fit's time", "Leaves", *columns)
    for depth in (2, 3):
        ours, theirs = (results(learner, names, depth) for learner in (plaintree, contree))
        lead = pd.Series(ours[:, 0] - theirs[:, 0])
        row(
            2**depth,
            *(f"{each[:, 0].mean():.4f}" for each in (ours, theirs)),
            f"{lead.mean():.4f} ± {lead.sem():.4f}",
            *(duration(np.exp(np.log(each[:, 1]).mean())) for each in (ours, theirs)),
        )
