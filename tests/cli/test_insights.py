import csv

import pytest

import plaintree as pt
from tests.explain.samples import LOANS, TENNIS


@pytest.fixture
def command(run):
    def printed(*arguments, status=0):
        result = run(*arguments, status=status)
        return result.err if status else result.out

    return printed


@pytest.fixture
def tennis(tmp_path):
    pt.fit(TENNIS, algorithm="id3").save(tmp_path / "tennis.json")
    return tmp_path / "tennis.json"


def test_steps_in_each_format(command, tmp_path):
    assert command("steps", TENNIS) == f"{pt.steps(TENNIS)}\n"
    markdown = command("steps", TENNIS, "--format", "markdown", "-a", "c45", "--depth", 1)
    assert markdown == pt.steps(TENNIS, algorithm="c45", depth=1).to_markdown() + "\n"
    command("steps", TENNIS, "-o", tmp_path / "steps.html")
    assert (tmp_path / "steps.html").read_text("utf-8") == pt.steps(TENNIS).to_html()
    assert "--format" in command("steps", TENNIS, "--format", "pdf", status=1)


def test_explain(command, tennis):
    cells = ("--row", "outlook=sunny", "--row", "humidity=", "--row", "wind=weak")
    printed = command("explain", tennis, *cells)
    assert printed.startswith("play = no, with probability 60%")
    assert "humidity is missing" in printed
    assert "--row" in command("explain", tennis, status=1)


def test_explain_needs_only_the_columns_on_the_path(command, tennis):
    assert command("explain", tennis, "--row", "outlook=overcast").startswith("play = yes")
    assert "--row wind=VALUE" in command("explain", tennis, "--row", "outlook=rain", status=1)


def test_importances_and_interactions(command, tennis):
    assert "fall in entropy" in command("importances", tennis)
    assert "fall in accuracy, from 1.000 on 14 rows" in command("importances", tennis, TENNIS)
    assert "wind, where outlook = rain" in command("interactions", tennis)


def test_outliers_count_rows_from_one(command, tmp_path):
    tree = pt.fit(LOANS, algorithm="cart")
    tree.save(tmp_path / "loans.json")
    printed = command("outliers", tmp_path / "loans.json", LOANS, "--top", 3, "--format", "csv")
    rows = [int(line["row"]) for line in csv.DictReader(printed.splitlines())]
    assert rows == [each.row + 1 for each in tree.outliers(LOANS, top=3)]
