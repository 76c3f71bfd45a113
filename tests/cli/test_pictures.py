import pytest

import plaintree as pt
from plaintree.cli import main
from tests.corpus import EXAMPLES

TENNIS = EXAMPLES / "play-tennis.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command beside a model.json, and give its exit status, output and notes."""
    monkeypatch.chdir(tmp_path)
    pt.fit(TENNIS, algorithm="id3").save("model.json")

    def run_command(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return ending.value.code, *capsys.readouterr()

    return run_command


@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<svg"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_plot_writes_the_format_that_is_named(run, tmp_path, kind, start):
    assert run("plot", "model.json", "-o", f"tree.{kind}")[:2] == (0, "")
    assert (tmp_path / f"tree.{kind}").read_bytes().startswith(start)


def test_plot_needs_only_the_columns_on_the_path(run):
    whole = {"outlook": "overcast", "wind": "weak", "humidity": "high"}
    status, printed, _ = run("plot", "model.json", "--row", "outlook=overcast")
    assert status == 0
    assert printed.strip() == pt.load("model.json").plot(highlight=whole).to_svg().strip()


def test_plot_takes_the_options_of_the_method(run):
    row = {"outlook": "rain", "wind": "weak", "humidity": "high"}
    cells = [f"--row={name}={value}" for name, value in row.items()]
    view = ["--direction", "right", "--max-depth", "1", "--title", "Tennis"]
    expected = pt.load("model.json").plot(
        direction="right", max_depth=1, title="Tennis", highlight=row, data=TENNIS
    )
    assert run("plot", "model.json", TENNIS, *view, *cells)[:2] == (0, expected.to_svg())


def test_report_scores_the_file(run, tmp_path):
    assert run("report", "model.json", TENNIS, "-o", "report.html", "--max-depth", "all")[0] == 0
    assert "Fit to the training rows" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plot", "model.json", "-o", "tree.bmp"], ".svg, .png or .pdf"),
        (["plot", "model.json", "--max-depth", "deep"], "--max-depth takes N|all"),
        (["plot", "model.json", "--row", "outlok=rain"], "Did you mean 'outlook'"),
        (["report", "model.json", "-o", "model.json"], "also an input"),
        (["report", "model.json", EXAMPLES / "loans.csv", "-o", "report.html"], "play"),
    ],
)
def test_a_mistake_is_a_short_message_and_writes_nothing(run, tmp_path, arguments, message):
    status, output, notes = run(*arguments)
    assert (status, output) == (1, "")
    assert message in notes
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]
