"""Make the small tables in this folder, and record what Weka's J48 and R's rpart say of them.

    python -m tests.learn.golden.regenerate [path/to/weka.jar]

It needs Java, Weka, and R with rpart. On Debian: apt-get install weka r-cran-rpart.
The tables are random, and plaintree has no part in making them or the answers.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
TABLES = {  # Rows, classes (none for regression), and the share of blank cells.
    "two-classes": (150, 2, 0.0),
    "two-classes-blanks": (150, 2, 0.1),
    "four-classes": (180, 4, 0.0),
    "three-classes-blanks": (180, 3, 0.1),
    "number": (150, 0, 0.0),
    "number-blanks": (150, 0, 0.1),
}
EVENT_TABLES = {  # Rows, the mean of events for a unit of exposure, and the share of blank cells.
    "events-rare": (600, 0.1, 0.0),
    "events-common": (200, 3.0, 0.0),
    "events-blanks": (300, 1.0, 0.1),
}
J48_FLAGS = {"default": [], "unpruned": ["-U"], "strict": ["-C", "0.05", "-M", "5"]}
RPART_CONTROLS = {"default": "cp=0.01", "coarse": "cp=0.04, minbucket=12"}
# By default rpart draws each rate toward the overall one. A huge `shrink` all but stops that.
POISSON = 'cbind(years, y) ~ ., method="poisson", parms=list(shrink=1e6)'
RPART = """
data <- read.csv(commandArgs(TRUE)[1], na.strings="", stringsAsFactors=TRUE)
tree <- rpart::rpart({model}, data=data, control=rpart::rpart.control(xval=0, {control}))
cat(as.character(tree$frame$var), "\\n")
cat(tree$frame$n, "\\n")
cat(sprintf("%.10g", t(predict(tree, data))), "\\n")
"""


def random_table(seed, n_rows, n_classes, blanks):
    rng = np.random.default_rng(seed)
    size, count = rng.normal(size=n_rows), rng.integers(0, 8, n_rows)
    colour, flag = rng.integers(0, 5, n_rows), rng.integers(0, 2, n_rows)
    columns = {
        "size": size.round(2),
        "echo": (size + rng.normal(size=n_rows) / 2).round(1),  # A good surrogate for size.
        "count": count,
        "colour": np.array(["amber", "blue", "green", "red", "white"])[colour],
        "flag": np.array(["down", "up"])[flag],
    }
    table = pd.DataFrame(columns).mask(rng.random((n_rows, len(columns))) < blanks)
    signal = size + count / 4 + 1.5 * (colour % 2) + flag * (size > 0) + rng.normal(size=n_rows)
    if not n_classes:
        return table.assign(y=signal.round(3))
    edges = np.quantile(signal, np.arange(1, n_classes) / n_classes)
    return table.assign(y=[f"c{each}" for each in np.searchsorted(edges, signal)])


def event_table(seed, n_rows, rate, blanks):
    rng, table = np.random.default_rng(seed), random_table(seed, n_rows, 0, blanks)
    risk, years = np.exp(table.pop("y") / 2), rng.uniform(0.1, 2, n_rows).round(3)
    return table.assign(years=years, y=rng.poisson(rate * years * risk / risk.mean()))


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def arff(table):
    lines = ["@relation golden"]
    for name, column in table.items():
        numeric = pd.api.types.is_numeric_dtype(column)
        kind = "numeric" if numeric else "{" + ",".join(sorted(set(column.dropna()))) + "}"
        lines.append(f"@attribute {name} {kind}")
    return "\n".join([*lines, "@data", table.to_csv(index=False, header=False, na_rep="?")])


def j48(weka, table, flags):
    """Weka's filter writes each row's probabilities, to six places, after its other cells."""
    learner = ["weka.classifiers.trees.J48", *flags]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        path.write_text(arff(table))
        printed = run(*weka, *learner, "-t", path, "-no-cv")
        add = ["weka.filters.supervised.attribute.AddClassification", "-distribution"]
        scored = run(*weka, *add, "-W", " ".join(learner), "-c", "last", "-i", path)
    rows = [line.split(",")[table.shape[1] :] for line in scored.split("@data")[1].split()]
    return {
        "leaves": int(re.search(r"Number of Leaves\s*:\s*(\d+)", printed)[1]),
        "predictions": [float(cell) for row in rows for cell in row],
    }


def rpart(path, control, model="y ~ ."):
    printed = run("Rscript", "-e", RPART.format(control=control, model=model), path)
    columns, rows, predictions = map(str.split, printed.splitlines())
    return {
        "nodes": list(zip(columns, map(int, rows), strict=True)),
        "predictions": list(map(float, predictions)),
    }


def main(jar="/usr/share/java/weka.jar"):
    weka = ["java", "-cp", jar]
    answers = {
        "weka": run(*weka, "weka.core.Version").split()[0],
        "rpart": run("Rscript", "-e", 'cat(format(packageVersion("rpart")))'),
    }
    for seed, (name, shape) in enumerate(TABLES.items()):
        table, path = random_table(seed, *shape), HERE / f"{name}.csv"
        table.to_csv(path, index=False)
        for setting, control in RPART_CONTROLS.items():
            answers[f"{name} rpart {setting}"] = rpart(path, control)
        for setting, flags in J48_FLAGS.items() if shape[1] else ():
            answers[f"{name} j48 {setting}"] = j48(weka, table, flags)
    for seed, (name, shape) in enumerate(EVENT_TABLES.items(), len(TABLES)):
        event_table(seed, *shape).to_csv(path := HERE / f"{name}.csv", index=False)
        for setting, control in RPART_CONTROLS.items():
            answers[f"{name} rpart {setting}"] = rpart(path, control, POISSON)
    lines = (f"{json.dumps(key)}: {json.dumps(answer)}" for key, answer in answers.items())
    (HERE / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
