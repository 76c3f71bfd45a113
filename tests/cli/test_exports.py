import pytest

import plaintree as pt
from tests.corpus import EXAMPLES


@pytest.fixture
def tree():
    return pt.fit(EXAMPLES / "play-tennis.csv", algorithm="id3")


@pytest.fixture
def run(run, tree, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tree.save("model.json")

    def on_the_model(line, status=0):
        command, *options = line.split()
        return run(command, "model.json", *options, status=status)

    return on_the_model


def test_rules(run, tree, tmp_path):
    assert run("rules").out == f"{tree.rules()}\n"
    chosen = tree.rules(label="yes", sort="rows").filter(min_rows=3)
    printed = run("rules --class yes --sort rows --min-rows 3 --format markdown").out
    assert printed == chosen.to_markdown() + "\n"
    assert "A missing value follows every branch" in run("rules -o rules.csv").err
    assert (tmp_path / "rules.csv").read_bytes() == tree.rules().to_csv().encode()


def test_export(run, tree, tmp_path):
    assert run("export --to sql --dialect spark").out == tree.to_sql("spark") + "\n"
    assert run("export --to sql --give leaf").out == tree.to_sql(output="leaf") + "\n"
    printed = run("export --to sql --class no --table days").out
    assert printed == tree.to_sql(output="probability", label="no", table="days") + "\n"
    assert run("export --to dot --max-depth 1").out == tree.to_dot(max_depth=1)
    assert run("export --to mermaid").out == tree.to_mermaid()
    run("export -o tennis.py")
    assert (tmp_path / "tennis.py").read_text("utf-8") == tree.to_python()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("export", "Give --to one of sql, python, dot, mermaid"),
        ("export --to java", "not 'java'"),
        ("export --to python --dialect duckdb", "--dialect does not apply"),
        ("export --to sql --dialect oracle", "no SQL dialect 'oracle'"),
        ("export --to sql -o model.json", "also an input"),
        ("rules --format pdf", "--format"),
        ("rules --class maybe", "no class 'maybe'"),
    ],
)
def test_mistakes_get_one_short_message(run, line, message):
    printed = run(line, status=1)
    assert message in printed.err
    assert not printed.out
