"""Everything around the fit: each kind of input, each interface, start-up and large outputs."""

import io
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import plaintree as pt
from benchmarks import peers, tables
from benchmarks.fits import MILLION, SAME_TREE, same_tree
from benchmarks.measure import THREADS, duration, header, measure, row

PLAY_TENNIS = Path(__file__).parent.parent / "examples/play-tennis.csv"
COMMAND = [sys.executable, "-m", "plaintree"]
SKLEARN_SCRIPT = """
import sys, pandas, sklearn.tree
x = pandas.read_csv(sys.argv[1])
y = x.pop(x.columns[-1])
for name in x.select_dtypes(exclude="number"):
    x[name] = x[name].factorize()[0]
print(sklearn.tree.export_text(sklearn.tree.DecisionTreeClassifier().fit(x, y)))
"""


def _compare(name, ours, peer=None, theirs=None):
    seconds = measure(ours).seconds
    if peer is None:
        return row(name, duration(seconds), "", "", "")
    other = measure(theirs).seconds
    return row(name, duration(seconds), peer, duration(other), f"{other / seconds:.1f}x")


def _header(title):
    header(title, "Work", "plaintree", "Against", "Its time", "Lead")


def _run(*command, **environment):
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)


def inputs():
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    _header("1M x 20 numeric, the same tree, through each interface")
    frame = tables.numeric(MILLION)
    x, y, arrow = frame.iloc[:, :-1].to_numpy().copy("C"), frame["y"].to_numpy(), pa.table(frame)
    options = SAME_TREE | {"criterion": "entropy", "max_depth": 10}
    lightgbm = "LightGBM", partial(peers.lightgbm, frame, 10, None)
    for name, data in {"pandas": frame, "polars": pl.from_arrow(arrow), "Arrow": arrow}.items():
        _compare(name, partial(pt.fit, data, **options), *lightgbm)
    _compare("NumPy, row by row", partial(pt.fit, x, y, **options), *lightgbm)
    _compare("TreeClassifier", partial(pt.TreeClassifier(**options).fit, x, y), *lightgbm)
    with tempfile.TemporaryDirectory() as folder:
        csv, parquet = Path(folder, "table.csv"), Path(folder, "table.parquet")
        pl.from_arrow(arrow).write_csv(csv)
        frame.to_parquet(parquet)
        for path, read in {
            csv: partial(pd.read_csv, engine="pyarrow"),
            parquet: pd.read_parquet,
        }.items():
            theirs = partial(lambda read, path: peers.lightgbm(read(path), 10, None), read, path)
            _compare(path.suffix, partial(pt.fit, path, **options), "pandas + LightGBM", theirs)
        flags = "--algorithm cart --prune none --surrogates 0 --min-leaf 20 --min-split 40"
        flags += f" --criterion entropy --max-depth 10 --threads {THREADS}"
        script = (
            "import sys, pandas; from benchmarks.peers import lightgbm;"
            "lightgbm(pandas.read_csv(sys.argv[1], engine='pyarrow'), 10, None)"
        )
        _compare(
            "The command on the CSV, whole process",
            partial(_run, *COMMAND, "fit", csv, *flags.split()),
            "the same as a script",
            partial(_run, sys.executable, "-c", script, csv),
        )


def scaling():
    _header("Threads")
    for name, frame in {"numeric": tables.numeric, "categorical": tables.categorical}.items():
        fit = partial(same_tree, frame(MILLION))
        _compare(f"1M x 20 {name}", partial(fit, threads=2), "one thread", partial(fit, threads=1))


def prediction():
    import pandas as pd

    _header("Prediction")
    frame = tables.numeric(900_000, 24, dtype="f8")
    features = frame.iloc[:, :-1]
    rows, array = features.to_numpy().copy("C"), features.to_numpy().astype("f4", order="C")
    tree, theirs = same_tree(frame[:200_000]), peers.sklearn_tree(frame[:200_000], 10)
    del theirs.feature_names_in_
    ready = "scikit-learn, ready array"
    frames = {
        "separate columns": pd.concat([column.copy() for _, column in features.items()], axis=1),
        "one row-major block": pd.DataFrame(rows, columns=features.columns, copy=False),
    }
    for name, each in frames.items():
        ours = partial(tree.predict, each)
        _compare(f"900,000 x 24, a frame of {name}", ours, ready, partial(theirs.predict, array))
    one = features.iloc[0].to_dict()
    _compare("One dict", partial(tree.predict, one), ready, partial(theirs.predict, array[:1]))


def small():
    import pandas as pd

    _header("Small tables, warm")
    tennis = pd.read_csv(PLAY_TENNIS).rename(columns={"play": "y"})
    for name, frame in {"14 rows": tennis, "1,000 x 20 numeric": tables.numeric(1000)}.items():
        theirs = partial(peers.sklearn_tree, frame, None, min_leaf=1)
        for algorithm in ("id3", "c45", "cart", "auto"):
            fit = partial(pt.fit, frame, algorithm=algorithm)
            _compare(f"{name}, {algorithm}", fit, "scikit-learn, full tree", theirs)


def start_up():
    """Each run is a new process with an empty home, so nothing is kept from the one before."""
    _header("First use, whole process")

    def first_use(*command):
        with tempfile.TemporaryDirectory() as home:
            _run(*command, HOME=home, XDG_CACHE_HOME=home)
            assert not any(Path(home).iterdir()), "something was written to the home"

    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "50,000 rows.csv")
        tables.numeric(50_000).to_csv(large, index=False)
        for path in (PLAY_TENNIS, PLAY_TENNIS.with_name("loans.csv"), large):
            _compare(
                f"`plaintree fit` on {path.stem}",
                partial(first_use, *COMMAND, "fit", path),
                "a pandas and scikit-learn script",
                partial(first_use, sys.executable, "-c", SKLEARN_SCRIPT, path),
            )


def outputs():
    import matplotlib.pyplot as plt
    from sklearn.tree import DecisionTreeClassifier, plot_tree

    _header("Large trees")
    frame = tables.numeric(MILLION)
    tree, part = same_tree(frame, depth=None), frame[:50_000]
    with tempfile.TemporaryDirectory() as folder:
        model, picture = Path(folder, "model.json"), Path(folder, "tree.svg")
        for name, call in {
            "text": tree.__str__,
            "save": partial(tree.save, model),
            "load": partial(pt.load, model),
            "rules, as text": lambda: str(tree.rules()),
            "SQL": partial(tree.to_sql, dialect="duckdb"),
            "Python": tree.to_python,
            "DOT": tree.to_dot,
        }.items():
            _compare(f"{tree.n_leaves:,} leaves: {name}", call)
        _compare("Steps of 50,000 rows, as text", lambda: str(pt.steps(part)))
        evaluate = partial(pt.evaluate, part, **SAME_TREE, criterion="entropy", max_depth=10)
        _compare(
            "Ten folds of 50,000 rows",
            evaluate,
            "ten LightGBM trees",
            lambda: [peers.lightgbm(part[:45_000], 10, None) for _ in range(10)],
        )
        ours = same_tree(part, depth=None, max_leaves=500)
        theirs = DecisionTreeClassifier(max_leaf_nodes=ours.n_leaves).fit(
            part.iloc[:, :-1], part["y"]
        )

        def plot_theirs():
            plot_tree(theirs, filled=True)
            plt.savefig(io.BytesIO(), format="svg")
            plt.close()

        plot = partial(ours.plot, picture, max_depth=None)
        _compare(f"SVG of {ours.n_leaves} leaves", plot, "plot_tree", plot_theirs)
