"""Time and memory of fits in batches, and a comparison with Spark MLlib.

    python benchmarks/large_tables.py growth --rows 10M,30M,100M
    python benchmarks/large_tables.py spark --rows 10M --spark-python PYTHON_WITH_PYSPARK

The tables are generated, as Parquet files of a million rows: 100M rows take 8 GB, and their
scratch file 4 GB more. Each fit runs in a process of its own, after an untimed one on a small
table, and its time runs from the files to the tree. Needs Linux or macOS; Spark needs Java.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

N_COLUMNS = 20
NAMES = [f"x{column}" for column in range(N_COLUMNS)]
ROWS_A_FILE = 1_000_000
ROWS_A_GROUP = 250_000
TEST_ROWS = 200_000
MIN_LEAF = 20
# Spark grows by entropy or Gini alone, with no surrogates and no held-out rows.
LEARNERS = {
    "cart": {"algorithm": "cart", "criterion": "entropy", "prune": False, "surrogates": 0},
    "auto": {"algorithm": "auto"},
}


def write_table(path: Path, seed: int, n_rows: int) -> None:
    """Half of the columns matter, alone and in pairs, and the label is noisy."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((N_COLUMNS, n_rows), np.float32)
    signal = np.linspace(1, 0.2, 8) @ x[:8] + x[0] * x[8] + np.sin(3 * x[9])
    y = (signal + rng.logistic(0, 0.5, n_rows) > 0).astype(np.int32)
    unfinished = path.with_suffix(".part")
    table = pa.table([*x, y], [*NAMES, "y"])
    pq.write_table(table, unfinished, row_group_size=ROWS_A_GROUP, use_dictionary=False)
    unfinished.replace(path)


def table_of(folder: Path, n_rows: int) -> Path:
    """A folder of files. Tables of all sizes share theirs, through hard links."""
    own = folder / f"rows-{n_rows}"
    own.mkdir(parents=True, exist_ok=True)
    for index, start in enumerate(range(0, n_rows, ROWS_A_FILE), 1):
        size = min(ROWS_A_FILE, n_rows - start)
        shared = folder / f"{index:05}-{size}.parquet"
        if not shared.exists():
            write_table(shared, index, size)
        if not (own / shared.name).exists():
            (own / shared.name).hardlink_to(shared)
    return own


def fit_plaintree(job: dict) -> dict:
    import plaintree as pt

    def fit(path: str) -> "pt.Tree":
        limits = {"max_depth": job["depth"], "min_leaf": MIN_LEAF, "bins": job["bins"]}
        options = LEARNERS[job["learner"]] | limits
        return pt.fit(path, "y", out_of_core=True, threads=job["cores"], **options)

    fit(job["test"])
    started = time.perf_counter()
    tree = fit(f"{job['table']}/*.parquet")
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    test = pq.read_table(job["test"])
    return {
        "seconds": seconds,
        "megabytes": peak * (1 if sys.platform == "darwin" else 1024) / 1e6,
        "leaves": tree.n_leaves,
        "accuracy": float((tree.predict(test) == test["y"].to_numpy()).mean()),
    }


def fit_spark(job: dict) -> dict:
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    settings = {
        "spark.master": f"local[{job['cores']}]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": job["spark_memory"],
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()

    def read(path: str):
        rows = VectorAssembler(inputCols=NAMES, outputCol="features").transform(
            spark.read.parquet(path)
        )
        # Declaring the classes spares Spark a pass to count them.
        return rows.select("features", "y").withMetadata(
            "y", {"ml_attr": {"type": "nominal", "num_vals": 2}}
        )

    learner = DecisionTreeClassifier(
        labelCol="y",
        impurity="entropy",
        maxDepth=job["depth"],
        maxBins=job["bins"],
        minInstancesPerNode=MIN_LEAF,
    )
    learner.fit(read(job["test"]))
    started = time.perf_counter()
    model = learner.fit(read(job["table"]))
    seconds = time.perf_counter() - started
    right = model.transform(read(job["test"])).where("prediction = y").count()
    leaves = (model.numNodes + 1) // 2
    spark.stop()
    return {"seconds": seconds, "leaves": leaves, "accuracy": right / TEST_ROWS}


def measure(arguments: argparse.Namespace, folder: Path, n_rows: int, learner: str) -> dict:
    """Run one fit in a new process, and print its line."""
    test = folder / "test.parquet"
    job = {name: getattr(arguments, name) for name in ("depth", "bins", "cores", "spark_memory")}
    job |= {"learner": learner, "table": str(table_of(folder, n_rows)), "test": str(test)}
    if not test.exists():
        write_table(test, 0, TEST_ROWS)
    python = arguments.spark_python if learner == "spark" else sys.executable
    command = [python, __file__, "--job", json.dumps(job)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    result = json.loads(done.stdout.splitlines()[-1])
    memory = f"{result['megabytes']:.0f}" if "megabytes" in result else ""
    print(
        f"| {learner} | {n_rows:,} | {result['seconds']:.1f} "
        f"| {result['seconds'] / n_rows * 1e6:.2f} | {memory} "
        f"| {result['leaves']} | {result['accuracy']:.4f} |",
        flush=True,
    )
    return result


def counts(text: str) -> list[int]:
    """`500k,10M`"""
    return [int(float(each.replace("k", "e3").replace("M", "e6"))) for each in text.split(",")]


def main() -> None:
    if sys.argv[1:2] == ["--job"]:
        job = json.loads(sys.argv[2])
        print(json.dumps((fit_spark if job["learner"] == "spark" else fit_plaintree)(job)))
        return
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("benchmark", choices=["growth", "spark"])
    parser.add_argument("--rows", type=counts, help="default: 10M,30M,100M; for spark, 10M")
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--depth", type=int, default=8)
    parser.add_argument("--bins", type=int, default=1024)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--folder", type=Path, help="keep the tables here for another run")
    parser.add_argument("--spark-python", default=sys.executable)
    parser.add_argument("--spark-memory", default="8g")
    arguments = parser.parse_args()
    against_spark = arguments.benchmark == "spark"
    sizes = arguments.rows or counts("10M" if against_spark else "10M,30M,100M")
    print(f"{N_COLUMNS} columns, depth {arguments.depth}, {arguments.bins} bins, ", end="")
    print(f"{arguments.cores} cores\n")
    print("| Learner | Rows | Seconds | Seconds a million rows | Peak MB | Leaves | Accuracy |")
    print("|---|---|---|---|---|---|---|")
    learners = [*arguments.learners, *["spark"] * against_spark]
    with tempfile.TemporaryDirectory(prefix="plaintree-") as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        seconds = {
            (learner, n_rows): measure(arguments, folder, n_rows, learner)["seconds"]
            for learner in learners
            for n_rows in sizes
        }
    print()
    for learner in arguments.learners:
        if len(sizes) > 1:
            times = [seconds[learner, n_rows] for n_rows in sizes]
            power = np.polyfit(np.log(sizes), np.log(times), 1)[0]
            print(f"{learner}: time grows as the rows to the power {power:.2f}.")
        for n_rows in sizes if against_spark else ():
            ratio = seconds["spark", n_rows] / seconds[learner, n_rows]
            print(f"{learner}: {ratio:.1f} times Spark's speed on {n_rows:,} rows.")


if __name__ == "__main__":
    main()
