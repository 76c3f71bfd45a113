"""Other tools growing one tree from the same frame. Each returns its count of leaves."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import THREADS, Measured

MIN_LEAF = 20
WEKA_JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))


def _features(frame):
    """The tools here need categories, not text, so making them is part of their fit."""
    features = frame.drop(columns="y")
    text = [name for name, kind in features.dtypes.items() if pd.api.types.is_string_dtype(kind)]
    return features.astype(dict.fromkeys(text, "category")) if text else features


def _regressing(frame):
    return frame["y"].dtype.kind == "f"


def sklearn_tree(frame, depth, weights=None, min_leaf=MIN_LEAF):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    features = _features(frame)
    levels = features.select_dtypes("category")
    features = features.assign(**{name: levels[name].cat.codes for name in levels})
    limits = {"max_depth": depth, "min_samples_leaf": min_leaf}
    if _regressing(frame):
        return DecisionTreeRegressor(**limits).fit(features, frame["y"], weights)
    return DecisionTreeClassifier(criterion="entropy", **limits).fit(features, frame["y"], weights)


def sklearn(frame, depth, weights):
    return sklearn_tree(frame, depth, weights).get_n_leaves()


def lightgbm(frame, depth, weights, **more_options):
    """One squared-error tree on the class number: its multi-class mode grows a tree a class."""
    import lightgbm

    options = {
        "objective": "regression",
        "max_depth": depth or -1,
        "num_leaves": 2**depth if depth else min(len(frame) // MIN_LEAF, 131_072),
        "min_data_in_leaf": MIN_LEAF,
        "min_data_per_group": 1,
        "cat_smooth": 0,
        "cat_l2": 0,
        "max_cat_threshold": 10_000,
        "num_threads": THREADS,
        "verbose": -1,
    }
    data = lightgbm.Dataset(_features(frame), frame["y"], weight=weights)
    model = lightgbm.train(options | more_options, data, 1).model_to_string()
    return int(re.search(r"num_leaves=(\d+)", model)[1])


def xgboost(frame, depth, weights):
    import xgboost

    options = {
        "max_depth": depth or 0,
        "min_child_weight": MIN_LEAF,
        "lambda": 0,
        "max_cat_threshold": 10_000,
        "nthread": THREADS,
    }
    data = xgboost.QuantileDMatrix(
        _features(frame), frame["y"], weight=weights, enable_categorical=True, nthread=THREADS
    )
    booster = xgboost.train(options, data, 1)
    return lambda: booster.get_dump()[0].count("leaf=")


def ydf(frame, depth, weights):
    import ydf

    ydf.verbose(0)
    learner = ydf.CartLearner(
        label="y",
        task=ydf.Task.REGRESSION if _regressing(frame) else ydf.Task.CLASSIFICATION,
        weights=None if weights is None else "w",
        max_depth=depth + 1 if depth else -1,
        min_examples=MIN_LEAF,
        validation_ratio=0.0,
        max_vocab_count=-1,
        num_threads=THREADS,
    )
    model = learner.train(frame if weights is None else frame.assign(w=weights))
    return lambda: (model.num_nodes() + 1) // 2


ONE_TREE = {"scikit-learn": sklearn, "LightGBM": lightgbm, "XGBoost": xgboost, "YDF": ydf}


def j48(frame):
    """Weka's own report of its fit, which leaves out start-up and reading."""
    if not (shutil.which("java") and WEKA_JAR.exists()):
        raise LookupError("Weka is not installed (set WEKA_JAR)")
    frame = frame.astype({"y": "category"})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        with path.open("w") as file:
            file.write("@relation table\n")
            for name, values in frame.items():
                kind = "numeric"
                if values.dtype == "category":
                    kind = "{" + ",".join(map(str, values.cat.categories)) + "}"
                file.write(f"@attribute {name} {kind}\n")
            file.write("@data\n")
            frame.to_csv(file, header=False, index=False, na_rep="?")
        java = ["java", "-Xmx12g", "-cp", WEKA_JAR, "weka.classifiers.trees.J48"]
        text = subprocess.check_output([*java, "-t", path, "-no-cv"], text=True)
    seconds = float(re.search(r"to build model: ([\d.]+)", text)[1])
    return Measured(seconds, int(re.search(r"Number of Leaves\s*:\s*(\d+)", text)[1]))


def _in_r(frame, package, fit, leaves):
    rscript = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    if not rscript:
        raise LookupError("R is not installed (set RSCRIPT)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        frame.to_csv(path, index=False)
        script = (
            f"library({package}); d <- read.csv(commandArgs(TRUE), stringsAsFactors=TRUE);"
            f"d$y <- factor(d$y); t <- system.time(m <- {fit}); cat(t[['elapsed']], {leaves})"
        )
        seconds, count = subprocess.check_output([rscript, "-e", script, path], text=True).split()
    return Measured(float(seconds), int(count))


def c50(frame):
    return _in_r(frame, "C50", "C5.0(d[-ncol(d)], d$y)", "m$size")


def rpart(frame):
    """Without its ten-fold cross-validation, which only reports."""
    return _in_r(frame, "rpart", "rpart(y ~ ., d, xval=0)", "sum(m$frame$var == '<leaf>')")


def random_weights(n_rows):
    return np.random.default_rng(1).uniform(0.5, 1.5, n_rows)
