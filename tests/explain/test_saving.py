import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import plaintree as pt
from plaintree.cli import main
from plaintree.explain.tabular import Tabular, TextTable
from tests.export.models import HOSTILE

LOANS = Path(__file__).parents[2] / "examples/loans.csv"
read_excel = partial(pd.read_excel, engine="openpyxl")
LOOKALIKES = ["=1+1", "{=A1}", "+SUM(A1)", "@x", "https://example.com", "mailto:a@example.com"]
LOOKALIKES += ["007", "1e5", "TRUE", "#N/A", "2024-01-01", "<r><t>x</t></r>", "'a"]


class Cells(Tabular):
    def __init__(self, **columns):
        self.columns = columns

    def _text_table(self):
        return TextTable(list(self.columns), [], title="=title", notes=["</title>note"])

    def _columns(self):
        return self.columns


def saved(table, tmp_path):
    table.save(path := tmp_path / "table.xlsx")
    return openpyxl.load_workbook(path)


def status(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code or 0


@pytest.fixture(scope="module")
def tree():
    return pt.fit(LOANS, "outcome", algorithm="cart", max_depth=2)


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = [*HOSTILE, *LOOKALIKES]
    book = saved(Cells(**{"=header": texts}), tmp_path)
    cells = book.worksheets[0]["A"]
    assert [cell.value for cell in cells] == ["=header", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert [cell.value for cell in book["Notes"]["A"]] == ["=title", "</title>note"]
    with zipfile.ZipFile(tmp_path / "table.xlsx") as parts:
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist())


def test_numbers_are_numbers_with_formats(tmp_path):
    table = Cells(
        rows=[1200, np.int64(3), 0],
        events=[2.5, 1.0, 0.0],
        rate=[0.125, np.nan, None],
        other=[True, 10**17 + 1, np.inf],
    )
    _, *rows = saved(table, tmp_path).worksheets[0].rows
    assert [[cell.value for cell in row] for row in rows] == [
        [1200, 2.5, 0.125, True],
        [3, 1, None, "100000000000000001"],
        [0, 0, None, "inf"],
    ]
    assert [cell.number_format for cell in rows[0]] == ["#,##0", "#,##0.00", "0.00%", "General"]


def test_what_a_workbook_cannot_hold_leaves_the_old_file(tmp_path):
    (path := tmp_path / "table.xlsx").write_text("old")
    with pytest.raises(pt.PlaintreeError, match=r"Row 3 .* too long"):
        Cells(word=["a", "b" * 40_000]).save(path)
    assert path.read_text() == "old"


def test_every_result_saves_what_its_frame_holds(tree, tmp_path):
    row = pd.read_csv(LOANS).iloc[0].to_dict()
    results = [tree.rules(), tree.importances(), tree.interactions(), tree.outliers(LOANS)]
    for result in [*results, tree.explain(row), tree.rules()[:0]]:
        for name in ("t.xlsx", "t.csv", "t.md", "t.HTML", "t.txt"):
            result.save(tmp_path / name)
        book, text = read_excel(tmp_path / "t.xlsx"), pd.read_csv(tmp_path / "t.csv")
        assert list(book) == list(result.to_frame()) and len(book) == len(result.to_frame())
        pd.testing.assert_frame_equal(book, text, check_dtype=False)
        assert (tmp_path / "t.md").read_text("utf-8").strip() == result.to_markdown()
        assert result.to_html() in (tmp_path / "t.HTML").read_text("utf-8")
        assert (tmp_path / "t.txt").read_text("utf-8") == f"{result}\n"
    with pytest.raises(pt.PlaintreeError, match=r"ends in \.xlsx"):
        tree.rules().save(tmp_path / "t.xls")


def test_commands_write_workbooks(tree, tmp_path):
    tree.save(model := tmp_path / "model.json")
    assert status("rules", model, "-o", tmp_path / "rules.xlsx") == 0
    assert len(read_excel(tmp_path / "rules.xlsx")) == tree.n_leaves
    assert status("evaluate", LOANS, "--folds", 2, "-o", tmp_path / "scores.xlsx") == 0
    assert "accuracy" in set(read_excel(tmp_path / "scores.xlsx")["score"])
    assert status("rules", model, "--format", "xlsx") == 1


@pytest.mark.parametrize("name", ["a.xls", "a.PDF", "a.png", "a.parquet", "a.zip", "a.xlsx"])
def test_no_command_writes_text_under_a_binary_name(tree, tmp_path, name, capsys):
    tree.save(model := tmp_path / "model.json")
    for command in [
        ["fit", LOANS],
        ["show", model],
        ["steps", LOANS, "--depth", 1, "--max-depth", 1],
        ["rules", model, "--format", "csv"],
        ["export", model, "--to", "sql"],
        ["report", model],
        ["predict", model, LOANS],
    ]:
        assert status(*command, "-o", tmp_path / name) == 1, command
        assert name[1:].lower() in capsys.readouterr().err.lower()
        assert not (tmp_path / name).exists()
