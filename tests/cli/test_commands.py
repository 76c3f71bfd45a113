"""fit, show, predict and evaluate, and how the command as a whole behaves."""

import csv
import gzip
import io
import os
import signal
import subprocess
import sys
from dataclasses import fields
from inspect import signature
from pathlib import Path

import pandas as pd
import pytest

import plaintree as pt
from plaintree.cli.options import BATCHES, FITTING
from plaintree.read import ReadOptions, parquet
from tests import corpus
from tests.read.support import small_blocks, write

TENNIS, LOANS = corpus.EXAMPLES / "play-tennis.csv", corpus.EXAMPLES / "loans.csv"


@pytest.fixture
def model(tmp_path):
    pt.fit(TENNIS, algorithm="id3").save(tmp_path / "tennis.json")
    return tmp_path / "tennis.json"


def start(*arguments, python=(), env=None, **streams):
    environment = os.environ | {"PYTHONPATH": str(Path(pt.__file__).parent.parent)} | (env or {})
    environment.pop("PYTHONUNBUFFERED", None)
    command = [sys.executable, *python, "-m", "plaintree", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen(command, env=environment, **streams)


def test_fit_prints_the_tree_that_show_prints_again(run, tmp_path):
    fitted = run("fit", TENNIS, "-a", "id3", "-o", tmp_path / "m.json")
    assert fitted.out == f"{pt.fit(TENNIS, algorithm='id3')}\n"
    assert run("show", tmp_path / "m.json").out == fitted.out


def test_fit_says_what_it_read(run, tmp_path):
    rows = [f"id{n},{n % 7 or ''},2024-01-{n + 1:02},{'Red' if n else 'RED'},a" for n in range(30)]
    path = write(tmp_path, "\n".join(["id,n,day,colour,y", *rows, "id99,1,,Blue,"]))
    said = " ".join(run("fit", path).err.split())
    for part in (
        *("Read 31 rows", "kept 30", "Target y (1 class)", "Numbers n (5 missing)", "Dates day"),
        *("Categories colour (1 value)", "Left out id", "Note: Merged", "1 row with a missing 'y'"),
    ):
        assert part in said


def test_every_option_of_fit_has_a_flag():
    expected = set(signature(pt.fit).parameters) | {field.name for field in fields(ReadOptions)}
    flags = {name for group in (*FITTING, BATCHES) for name in group.options}
    assert flags == expected - {"data", "columns", "read_options"}


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("-a c45 --prune none", {"algorithm": "c45", "prune": False}),
        ("-a id3 --criterion gain-ratio", {"algorithm": "id3", "criterion": "gain_ratio"}),
        ("-t wind --ignore play,outlook", {"target": "wind", "ignore": ["play", "outlook"]}),
        ("--class-weight no=3,yes=1", {"class_weight": {"no": 3, "yes": 1}}),
        ("--class-weight balanced", {"class_weight": "balanced"}),
        ("--cost no,yes=5 --cost yes,no=2", {"costs": {("no", "yes"): 5, ("yes", "no"): 2}}),
        (
            "-a id3 --ordered outlook=rain,overcast,sunny",
            {"algorithm": "id3", "ordered": {"outlook": ["rain", "overcast", "sunny"]}},
        ),
        ("--prune reduced-error --holdout 0.5", {"prune": "reduced_error", "holdout": 0.5}),
    ],
)
def test_flags_mean_what_the_options_mean(run, flags, options):
    assert run("fit", TENNIS, *flags.split()).out == f"{pt.fit(TENNIS, **options)}\n"


def test_help_groups_the_options(run):
    assert "Reading the file:\n  --file-format" in run("fit", "--help").out
    assert {"fit", "predict", "evaluate", "export"} <= set(run("--help").out.split())


def test_evaluate(run):
    flags = (TENNIS, "-a", "id3")
    expected = pt.evaluate(TENNIS, folds=3, curve=True, algorithm="id3")
    assert run("evaluate", *flags, "--folds", 3, "--curve").out == f"{expected}\n"
    assert "100.0%" in run("evaluate", *flags, "--test", TENNIS).out


def test_predict_keeps_the_users_cells(run, model, tmp_path):
    path = write(
        tmp_path,
        "Title\n\nid;Outlook;humidity;wind;=note\n"
        '007;SUNNY ;high;weak;=1+1\n-1,50;fog;?;weak;-\n+1;rain;high;weak;"a\nb"\n',
    )
    scored = run("predict", model, path)
    assert scored.rows == [
        ["id", "Outlook", "humidity", "wind", "'=note", "prediction"],
        ["007", "SUNNY ", "high", "weak", "'=1+1", "no"],
        ["-1,50", "fog", "?", "weak", "-", "yes"],
        ["+1", "rain", "high", "weak", "a\nb", "yes"],
    ]
    assert "'fog' (1 row)" in scored.err and "Title" in scored.err


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl", "xlsx"])
def test_predict_in_batches_agrees_with_python(run, tmp_path, monkeypatch, suffix):
    loans, path = pd.read_csv(LOANS).head(300), tmp_path / f"loans.{suffix}"
    loans.loc[::50, "employment"] = "astronaut"
    {
        "csv": lambda: loans.to_csv(path, index=False),
        "parquet": lambda: loans.to_parquet(path),
        "jsonl": lambda: loans.to_json(path, orient="records", lines=True),
        "xlsx": lambda: loans.to_excel(path, index=False),
    }[suffix]()
    tree = pt.fit(LOANS, algorithm="id3", max_depth=5)
    tree.save(tmp_path / "m.json")
    monkeypatch.setattr(parquet, "BATCH_CELLS", 1)
    with small_blocks(2000):
        scored = run("predict", tmp_path / "m.json", path, "--proba")
    found = pd.read_csv(io.StringIO(scored.out))
    pd.testing.assert_frame_equal(found[list(loans)], loans)
    assert scored.err.count("Note") == 1 and "'astronaut' (6 rows)" in scored.err
    with pytest.warns(pt.PlaintreeWarning):
        assert found["prediction"].tolist() == tree.predict(loans).tolist()
        assert found["probability_repaid"].to_numpy() == pytest.approx(
            tree.predict_proba(path)[:, 1]
        )


def test_predict_writes_by_the_outputs_name(run, model, tmp_path):
    run("predict", model, TENNIS, "-o", tmp_path / "out.tsv.gz")
    assert gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).startswith(b"outlook\ttemp")
    again = run("predict", model, tmp_path / "out.tsv.gz")
    assert again.rows[0][-2:] == ["prediction", "prediction_2"]
    assert all(row[-3] == row[-2] == row[-1] for row in again.rows[1:])


def test_predict_without_rows_or_without_a_header(run, model, tmp_path):
    header = "outlook,temperature,humidity,wind"
    assert run("predict", model, write(tmp_path, header)).out == f"{header},prediction\n"
    scored = run("predict", model, write(tmp_path, "sunny,hot,high,weak"), "--no-header")
    assert scored.out == f"{header},prediction\nsunny,hot,high,weak,no\n"


def test_a_late_fault_leaves_the_old_output_whole(run, model, tmp_path):
    path = write(tmp_path, TENNIS.read_text() + "sunny,hot,high,weak,no\n" * 200 + "1,2,3,4,5,6")
    output = write(tmp_path, "old", "out.csv")
    with small_blocks():
        assert "line 216" in run("predict", model, path, "-o", output, status=1).err
    assert output.read_text() == "old"


def test_predict_one_row(run, model, tmp_path):
    assert run("predict", model, "--row", "outlook=Sunny", "--row", "humidity=high").out == "no\n"
    assert "Add --row wind=VALUE" in run("predict", model, "--row", "outlook=rain", status=1).err
    cells = ("--row", "outlook=?", "--row", "humidity=high", "--row", "wind=weak")
    assert run("predict", model, *cells, "--proba").out == "yes\n  no   0.357143\n  yes  0.642857\n"
    dated = write(tmp_path, "a=b,y\n2024-03-01,1.5\n2024-04-30,2.5\n")
    run("fit", dated, "-a", "cart", "--min-split", 2, "--min-leaf", 1, "-o", model)
    assert run("predict", model, "--row", "a=b=03/04/2024", "--day-first").out == "2.5\n"
    assert run("predict", model, "--row", "a=b=03/04/2024", "--month-first").out == "1.5\n"


def test_errors_are_one_short_line(run, model, tmp_path):
    for arguments, reason in [
        (["fit", TENNIS, "-t", "paly"], "Did you mean 'play'?"),
        (["fit", TENNIS, "--cost", "no=5"], "ACTUAL,PREDICTED=X"),
        (["fit", TENNIS, "-o", tmp_path / "absent" / "m.json"], "no folder"),
        (["fit", model, "-o", model], "also an input"),
        (["show", TENNIS], "play-tennis.csv"),
        (["predict", model], "--row"),
        (["predict", model, TENNIS, "-o", model], "also an input"),
        (["predict", model, TENNIS, "-o", tmp_path / "out.xlsx"], "writes CSV"),
        (["predict", model, write(tmp_path, "outlok,wind,humidity\na,b,c")], "mean 'outlok'?"),
        (["predict", model, "--row", "outlok=rain"], "Did you mean 'outlook'?"),
        (["predict", model, "--row", "rain"], "COL=VALUE"),
        (["evaluate", TENNIS, "--folds", 3, "--test", TENNIS], "not both"),
    ]:
        failed = run(*arguments, status=1)
        assert not failed.out and failed.err.count("\n") == 1 and reason in failed.err


def test_a_small_fit_imports_nothing_heavy():
    _, imports = start("fit", TENNIS, python=["-X", "importtime"]).communicate()
    loaded = {line.rpartition("|")[2].strip() for line in imports.decode().splitlines()}
    heavy = {"pandas", "numba", "matplotlib", "pyarrow", "rich", "jinja2", "sqlglot", "narwhals"}
    assert "numpy" in loaded and not loaded & heavy


def test_standard_input_and_utf8_under_an_ascii_locale():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = start("fit", "-", "-a", "id3", env=ascii_only, stdin=subprocess.PIPE)
    out, _ = process.communicate("天气,结果\n晴,去\n雨,不去\n".encode())
    assert process.returncode == 0 and "天气 = 晴" in out.decode()


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("ending", ["closed pipe", "Ctrl-C"])
def test_being_stopped_is_quiet(model, tmp_path, ending):
    path = write(tmp_path, TENNIS.read_text() + "sunny,hot,high,weak,no\n" * 10_000)
    with start(
        "predict", model, path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        process.stdout.readline()
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert process.stderr.read().strip() == b""
        assert process.wait() == (130 if ending == "Ctrl-C" else 1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/stdout")
def test_output_appended_to_the_input_is_refused(model, tmp_path):
    path = write(tmp_path, TENNIS.read_text())
    with path.open("ab") as appended:
        _, said = start("predict", model, path, stdout=appended).communicate()
    assert b"also an input" in said and path.read_text() == TENNIS.read_text()


@corpus.needs_shared
def test_the_textbook_tables_fit_and_predict_without_options(run, tmp_path):
    for path in (corpus.SHARED / "textbook").glob("*.csv"):
        assert "Note" not in run("fit", path, "-a", "id3", "-o", tmp_path / "m.json").err
        rows = run("predict", tmp_path / "m.json", path).rows
        assert [row[:-1] for row in rows] == list(csv.reader(path.read_text("utf-8").splitlines()))
