"""Folders and patterns, with the columns that the folders' names hold."""

import csv
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import plaintree as pt
from plaintree.cli import main
from tests.read.support import read, write

CART = {"algorithm": "cart", "prune": False, "surrogates": 0}


@pytest.fixture
def sales():
    random = np.random.default_rng(0)
    region = random.choice(["007", "7", "a b/c", None], 200)
    year = random.choice([2023, 2024], 200)
    y = np.where(np.isin(region, ["007", "a b/c"]) & (year > 2023), "stay", "leave")
    return pd.DataFrame({"x": random.integers(5, size=200), "region": region, "year": year, "y": y})


@pytest.fixture
def folder(sales, tmp_path):
    folder = tmp_path / "kind=sales"
    sales.to_parquet(folder, partition_cols=["region", "year"])
    (folder / "_temporary").mkdir()
    for name in ("_SUCCESS", "._SUCCESS.crc", "_metadata", "_temporary/part.parquet"):
        write(folder, "", name)
    return folder


@pytest.mark.parametrize("pattern", ["", "*", "**", "*/*/*.parquet", "**/*.parquet"])
@pytest.mark.parametrize("out_of_core", [False, True])
def test_a_data_set_gives_the_tree_of_its_frame(sales, folder, pattern, out_of_core):
    tree = pt.fit(folder / pattern, out_of_core=out_of_core, **CART)
    assert str(tree) == str(pt.fit(sales, **CART))
    assert tree.predict(folder / pattern).tolist() == tree.predict(read(folder)[0]).tolist()


def test_a_folder_holds_the_rows_that_were_written(sales, folder):
    found = pd.DataFrame(read(folder)[0])
    assert sorted(found.to_csv(index=False).split()) == sorted(sales.to_csv(index=False).split())


def test_a_scheduler_reads_the_partition_columns(sales, folder):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        tree = pt.fit(folder, scheduler=cluster.scheduler_address, **CART)
    assert str(tree) == str(pt.fit(sales, **CART))


@pytest.mark.parametrize("out_of_core", [False, True])
def test_every_column_that_is_needed_may_be_a_partition(sales, folder, out_of_core):
    options = CART | {"target": "year", "ignore": ["x", "y"]}
    assert str(pt.fit(folder, out_of_core=out_of_core, **options)) == str(pt.fit(sales, **options))


def test_the_command_scores_a_folder(sales, folder, tmp_path):
    tree = pt.fit(sales, **CART)
    tree.save(tmp_path / "model.json")
    with pytest.raises(SystemExit):
        main(["predict", str(tmp_path / "model.json"), str(folder), "-o", str(tmp_path / "o.csv")])
    header, *rows = csv.reader((tmp_path / "o.csv").read_text().splitlines())
    assert header == [*sales.columns, "prediction"]
    expected = sales.fillna("").astype(str).assign(prediction=tree.predict(sales))
    assert sorted(rows) == sorted(expected.to_numpy().tolist())


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["-3", "10", "__HIVE_DEFAULT_PARTITION__"], [-3, 10, None]),
        (["1.5", "2", "nan"], [1.5, 2, None]),
        (["", "007", "12"], [None, "007", "12"]),
        (["EU", "NA", "nan"], ["EU", "NA", "nan"]),
        (["2024-01-31", "2024-02-01"], [date(2024, 1, 31), date(2024, 2, 1)]),
        (["2024-01-31", "2024-13-45"], ["2024-01-31", "2024-13-45"]),
        (["False", "true"], [False, True]),
    ],
)
def test_all_of_a_partitions_values_give_its_type(tmp_path, names, expected):
    for name in names:
        (tmp_path / f"p={name}").mkdir()
        pq.write_table(pa.table({"y": [1]}), tmp_path / f"p={name}" / "part.parquet")
    assert list(read(tmp_path)[0].items()) == [("p", expected), ("y", [1] * len(names))]


def test_the_writers_own_types_hold(tmp_path):
    table = {"code": ["1", "2"], "y": ["a", "b"]}
    pd.DataFrame(table).to_parquet(tmp_path / "pandas", partition_cols=["code"])
    pl.DataFrame(table).write_parquet(tmp_path / "polars", partition_by="code")
    assert read(tmp_path / "pandas")[0] == read(tmp_path / "polars")[0] == table


@pytest.mark.parametrize("out_of_core", [False, True])
def test_partitioned_text(sales, tmp_path, out_of_core):
    for year, part in sales.groupby("year"):
        (tmp_path / f"year={year}").mkdir()
        part.drop(columns="year").to_csv(tmp_path / f"year={year}" / "part.csv", index=False)
    tree = pt.fit(tmp_path, out_of_core=out_of_core, **CART)
    assert str(tree) == str(pt.fit(sales, **CART))
    assert tree.predict(tmp_path).tolist() == tree.predict(read(tmp_path)[0]).tolist()


def test_scored_files_may_order_their_columns_differently(tmp_path, capsys):
    tree = pt.fit({"x": [1, 9], "z": [0, 0], "y": ["low", "high"]}, algorithm="id3")
    tree.save(tmp_path / "model.json")
    write(tmp_path, "x,z\n1,5\n", "a.csv")
    write(tmp_path, "z,x\n2,9\n", "b.csv")
    assert tree.predict(tmp_path / "*.csv").tolist() == ["low", "high"]
    with pytest.raises(SystemExit):
        main(["predict", str(tmp_path / "model.json"), str(tmp_path / "*.csv")])
    assert capsys.readouterr().out.split() == ["x,z,prediction", "1,5,low", "9,2,high"]
    write(tmp_path, "x,w\n1,5\n", "c.csv")
    with pytest.raises(pt.PlaintreeError, match=r"c\.csv: Its columns are not those of"):
        tree.predict(tmp_path / "*.csv")


def test_a_table_with_a_transaction_log_is_refused(folder):
    (folder / "_delta_log").mkdir()
    with pytest.raises(pt.PlaintreeError, match="Delta Lake"):
        pt.fit(folder)
