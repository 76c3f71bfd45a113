"""The shared tables, which live outside the project in the folder PLAINTREE_SHARED names."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

SHARED = Path(os.environ["PLAINTREE_SHARED"]) if os.environ.get("PLAINTREE_SHARED") else None
EXAMPLES = Path(__file__).parent.parent / "examples"
needs_shared = pytest.mark.skipif(SHARED is None, reason="PLAINTREE_SHARED is not set")


def _index(corpus):
    return json.loads((SHARED / corpus / "index.json").read_text("utf-8")) if SHARED else {}


INDEXES = {corpus: _index(corpus) for corpus in ("corpus", "corpus2")}
INDEX = INDEXES["corpus"]
CLASSIFICATION = [name for name, entry in INDEX.items() if entry["task"] == "classification"]
REGRESSION = [name for name, entry in INDEX.items() if entry["task"] == "regression"]


def each_set(names):
    """Run a test on each named set, or skip it with the reason."""
    return pytest.mark.parametrize("name", names or [pytest.param(None, marks=needs_shared)])


def _corpus_of(name):
    return "corpus" if name in INDEX else "corpus2"


@cache
def _read(name):
    entry = INDEXES[_corpus_of(name)][name]
    dtypes = {
        column["name"]: pd.CategoricalDtype(column["categories"])
        if column["kind"] == "categorical"
        else "float64"
        for column in entry["columns"]
    }
    classes = entry.get("classes")
    dtypes[entry["target"]] = pd.CategoricalDtype(classes) if classes else "float64"
    return pd.read_csv(
        SHARED / f"{_corpus_of(name)}/{name}.csv.gz",
        dtype=dtypes,
        keep_default_na=False,
        na_values=[""],
    )


def load(name):
    """A corpus set, with categories in their declared order and the target last."""
    return _read(name).copy()


def folds(name):
    return np.loadtxt(SHARED / f"{_corpus_of(name)}/folds/{name}.txt.gz", dtype=int)
