"""Files, patterns, options and the scratch file, as a user meets them."""

import gzip
import subprocess
import sys
import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import plaintree as pt
from plaintree import machine, progress
from plaintree.batch import growing, summary
from plaintree.read import delimited
from tests.batch.tables import assert_same, few_valued, write_parts

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

CART = {"algorithm": "cart", "cp": 0.002}


def write_csv(folder, lines, cuts=()):
    """The lines as one file, and as parts that each have the header."""
    header, *rows = lines
    (folder / "whole.txt").write_text("\n".join(lines) + "\n")
    for index, (start, stop) in enumerate(zip([0, *cuts], [*cuts, None], strict=True)):
        (folder / f"{index}.csv").write_text("\n".join([header, *rows[start:stop]]) + "\n")
    return str(folder / "*.csv"), folder / "whole.txt"


@pytest.mark.parametrize("out_of_core", [True, None])
def test_csv_parts_are_typed_like_one_file(tmp_path, monkeypatch, out_of_core):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1 << 16)
    lines = [",zip,price,when,colour,size,y"]
    for n in range(40_000):
        late = n == 39_000
        colour = "RED" if late else ["red", "blue", ""][n % 3]
        cells = [
            "02134" if late else 100 + n % 5,
            f"${n % 7}.50",
            f"{13 if late else 3}/0{1 + n % 4}/2024",
        ]
        y = "" if n == 7 else "ab"[n % 5 + n % 7 + n % 4 > 6]
        lines.append(",".join(map(str, [n, *cells, colour, 2.5 if late else n % 9, y])))
    pattern, whole = write_csv(tmp_path, lines, [30_000])
    ours, theirs = pt.fit(pattern, out_of_core=out_of_core, **CART), pt.fit(whole, **CART)
    assert "02134" in ours._model.schema.columns[0].levels
    assert_same(ours, theirs)


def test_a_bad_cell_is_named_with_its_file_and_line(tmp_path):
    lines = ["x,y", *(f"{'oops' if n == 70 else n},{n % 2}" for n in range(150))]
    with pytest.raises(pt.PlaintreeError, match=r"1\.csv, line 22: 'oops' in column 'x'"):
        pt.fit(write_csv(tmp_path, lines, [50, 100])[0], out_of_core=True)


@pytest.mark.parametrize("out_of_core", [True, None])
def test_parquet_parts_may_differ_in_order_width_and_blanks(tmp_path, out_of_core):
    sizes = pa.array(["low", "high", "low"]).dictionary_encode()
    days = np.array(["2024-01-01", "2024-01-02", "2024-01-03T12"], "M8[us]")
    first = pa.table(
        {"n": [1, 2, 3], "t": [None] * 3, "s": sizes, "d": days[[0, 1, 0]], "y": list("aba")}
    )
    second = pa.table(
        {"y": list("bba"), "d": days, "s": sizes, "t": list("uvu"), "n": [2.5, 2, None]}
    )
    pq.write_table(first, tmp_path / "a.parquet")
    pq.write_table(second, tmp_path / "b.parquet")
    whole = pa.concat_tables([first, second], promote_options="permissive")
    ours = pt.fit(tmp_path / "*.parquet", algorithm="id3", out_of_core=out_of_core)
    assert_same(ours, pt.fit(whole, algorithm="id3"))


def test_a_totals_row_is_noticed_in_any_file(tmp_path):
    rows = [f"{n},{n % 3 + 0.5}" for n in range(30)]
    pattern, _ = write_csv(tmp_path, ["x,y", *rows, "435,45", *rows], [31])
    with pytest.raises(pt.PlaintreeError, match=r"0\.csv, line 32: This row holds the sums"):
        pt.fit(pattern, out_of_core=True)
    assert pt.fit(pattern, out_of_core=True, totals=False)._model.rows[0].sum() == 61


def test_progress_is_shown_when_asked_for(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_SHOWING", -1)
    pattern, _ = write_csv(tmp_path, ["x,y", *(f"{n},{n > 40}" for n in range(90))])
    pt.fit(pattern, out_of_core=True, progress=True)
    assert "100%" in capsys.readouterr().err


def test_typing_options_and_rows_left_out(tmp_path):
    table = few_valued(1, 600, n_classes=3, blanks=0.1)
    gaps = np.arange(600) % 50
    table = (
        table.drop(["w", "y"])
        .append_column("w", pa.array((gaps != 1) * 1.5))
        .append_column("y", pa.array(table["y"].to_pylist(), mask=gaps == 2))
    )
    options = CART | {"weights": "w", "categorical": ["few", "day"], "ignore": "echo"}
    options["ordered"] = {"level": ["v3", "v1", "v0", "v2"], "y": ["c2", "c0", "c1"]}
    with pytest.warns(pt.PlaintreeWarning, match="Left out 12 rows of zero weight"):
        ours = pt.fit(write_parts(table, tmp_path, [1, 2, 3]), out_of_core=True, **options)
    assert_same(ours, pt.fit(table, **options))


def test_a_column_with_too_many_levels(tmp_path, monkeypatch):
    monkeypatch.setattr(summary, "MAX_LEVELS_IN_BATCHES", 50)
    pattern = write_parts(few_valued(2, 900, n_levels=80), tmp_path, [20])
    tree = pt.fit(pattern, out_of_core=True)
    assert "level" not in tree.columns and "Left out column 'level'" in tree.notes[0]
    with pytest.raises(pt.PlaintreeError, match="'level' has over"):
        pt.fit(pattern, out_of_core=True, categorical="level")


@pytest.mark.parametrize("name", ["t.parquet", "t.csv", "t.csv.gz"])
def test_a_table_that_would_not_fit_is_read_in_batches(tmp_path, monkeypatch, name):
    x = np.random.default_rng(3).normal(size=(2, 80_000))
    table, path = pa.table({"a": x[0], "b": x[1], "y": x[0] > 0}), tmp_path / name
    if name.endswith("parquet"):
        pq.write_table(table, path)
    else:
        pyarrow.csv.write_csv(table, path)
    if name.endswith("gz"):
        path.write_bytes(gzip.compress(path.read_bytes(), 1))
    monkeypatch.setattr(machine, "memory_size", lambda: 25e6)
    assert "quantile" not in str(pt.fit(path, **CART))
    monkeypatch.setattr(machine, "memory_size", lambda: 10e6)
    with pytest.warns(pt.PlaintreeWarning, match="would not fit in memory"):
        assert "quantile" in str(pt.fit(path, **CART))
    assert "quantile" not in str(pt.fit(path, out_of_core=False, **CART))


def test_a_file_with_the_very_name_is_no_pattern(tmp_path):
    (tmp_path / "data[1].csv").write_text("named,y\n1,a\n2,b\n")
    (tmp_path / "data1.csv").write_text("other,y\n1,a\n2,b\n")
    assert pt.fit(tmp_path / "data[1].csv", out_of_core=True).columns == ["named"]
    with pytest.raises(pt.PlaintreeError, match="No file matches"):
        pt.fit(tmp_path / "*.parquet")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"algorithm": "c45"}, "raising a subtree"),
        ({"algorithm": "cart", "prune": "pessimistic"}, "raising a subtree"),
        ({"algorithm": "cart", "cp": "cv"}, "cross-validation in batches"),
        ({"algorithm": "id3", "prune": "cost_complexity"}, "cross-validation in batches"),
        ({"algorithm": "id3", "prune": "reduced_error", "holdout": 1e-9}, "holds out none"),
        ({"algorithm": "id3", "prune": "reduced_error", "holdout": 1 - 1e-9}, "holds out all"),
        ({"weights": [1] * 60}, "weights must be a column's name"),
        ({"weights": "tied"}, "not negative, but row"),
        ({"target": "why"}, "there is no column 'why'"),
        ({"bins": 1}, "bins must be a whole number"),
        ({"bins": 64, "out_of_core": None}, "bins applies only with out_of_core"),
        ({"delimiter": ";"}, "does not apply to parquet"),
        ({"threads": 0}, "threads must be"),
        ({"out_of_core": "yes"}, "True or False"),
    ],
)
def test_refusals(tmp_path, options, reason):
    with pytest.raises(pt.PlaintreeError, match=reason):
        pt.fit(write_parts(few_valued(4, 60), tmp_path), **{"out_of_core": True} | options)


def test_data_that_cannot_be_read_in_batches(tmp_path):
    with pytest.raises(pt.PlaintreeError, match="only to files and Dask frames"):
        pt.fit(few_valued(4, 60), out_of_core=True)
    (tmp_path / "t.jsonl").write_text('{"x": 1, "y": 2}\n')
    with pytest.raises(pt.PlaintreeError, match="Only Parquet and CSV"):
        pt.fit(tmp_path / "t.jsonl", out_of_core=True)
    pq.write_table(pa.table({"x": [1], "y": [1]}), tmp_path / "a.parquet")
    with pytest.raises(pt.PlaintreeError, match="out_of_core applies only to fit"):
        pt.evaluate(tmp_path / "a.parquet", out_of_core=True)
    for columns, reason in [
        ({"z": [1]}, "only one of them has 'x'"),
        ({"x": ["u"]}, "different types"),
    ]:
        pq.write_table(pa.table(columns | {"y": [2]}), tmp_path / "b.parquet")
        for out_of_core in (True, False):
            with pytest.raises(pt.PlaintreeError, match=reason):
                pt.fit(tmp_path / "*.parquet", out_of_core=out_of_core)


@pytest.mark.parametrize("ending", [None, RuntimeError, KeyboardInterrupt])
def test_the_scratch_file_goes_however_the_fit_ends(tmp_path, monkeypatch, ending):
    pattern, scratch, opened = write_parts(few_valued(5, 300), tmp_path), tmp_path / "scratch", []
    scratch.mkdir()
    temporary_file, grow = tempfile.TemporaryFile, growing.BatchGrower.grow

    def watched(**options):
        opened.append(temporary_file(dir=scratch, **options))
        return opened[-1]

    def ended(grower):
        assert opened[0].seek(0, 2) > 300
        if ending:
            raise ending
        return grow(grower)

    monkeypatch.setattr(tempfile, "TemporaryFile", watched)
    monkeypatch.setattr(growing.BatchGrower, "grow", ended)
    if ending:
        with pytest.raises(ending):
            pt.fit(pattern, out_of_core=True)
    else:
        pt.fit(pattern, out_of_core=True)
    assert opened[0].closed and not any(scratch.iterdir())


def test_the_command(tmp_path):
    table = few_valued(6, 200, blanks=0.1)
    command = [sys.executable, "-m", "plaintree", "fit", write_parts(table, tmp_path, [90])]
    done = subprocess.run([*command, "-a", "cart", "--out-of-core"], capture_output=True, text=True)
    assert done.stdout.strip() == str(pt.fit(table, algorithm="cart"))
    assert "Read 200 rows" in done.stderr and f"({table['few'].null_count} missing)" in done.stderr
