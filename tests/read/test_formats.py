"""Excel, Parquet, JSON Lines and ARFF."""

import gzip
from datetime import date, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from plaintree import PlaintreeError
from plaintree.read import read_file
from tests import corpus
from tests.read.support import read, values, write

WEKA = sorted(Path("/usr/share/doc/weka/examples").glob("*.arff"))
ROWS = [["town", "age"], ["Leeds", 31], ["York", 45], ["Hull", 28], ["Leeds", 52]]


def workbook(folder, merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_excel_cells_keep_their_types(tmp_path):
    rows = [
        [None, "Report"],
        [],
        [None, "zip", "n", "day", "at", "ok"],
        [None, "02134", 1.234, date(2024, 3, 4), datetime(2024, 3, 4, 10, 30), True],
        [None, 10001, "1,5", "5 Mar 2024", None, False],
        [None, 10001, "#N/A", None, date(2024, 3, 5), True, None, "check this"],
    ]
    columns, notes = read(workbook(tmp_path, data=rows))
    assert columns == {
        "zip": ["02134", "10001", "10001"],
        "n": [1.234, 1.5, None],
        "day": [date(2024, 3, 4), date(2024, 3, 5), None],
        "at": [datetime(2024, 3, 4, 10, 30), None, datetime(2024, 3, 5)],
        "ok": ["TRUE", "FALSE", "TRUE"],
    }
    assert "Report" in notes and "row 6" in notes


def test_choosing_a_sheet(tmp_path):
    path = workbook(tmp_path, cover=[["Read me"]], empty=[], train=ROWS, test=ROWS[:3])
    columns, notes = read(path)
    assert len(columns["age"]) == 4 and "'train'" in notes and "'cover' and 'test'" in notes
    for sheet in ("test", "TEST", 4, "4"):
        assert read(path, sheet=sheet) == ({"town": ["Leeds", "York"], "age": [31, 45]}, "")
    for sheet, reason in [("tset", "Did you mean 'test'"), (0, "counted from 1"), (2, "is empty")]:
        with pytest.raises(PlaintreeError, match=reason):
            read(path, sheet=sheet)


def test_a_merged_cell_holds_for_its_rows(tmp_path):
    columns, _ = read(workbook(tmp_path, merge="A2:A4", data=ROWS))
    assert columns["town"] == ["Leeds"] * 4


def test_a_late_word_in_a_worksheet_has_a_row(tmp_path):
    path = workbook(tmp_path, data=ROWS + ROWS[1:] * 300 + [["Hull", "old"]])
    with pytest.raises(PlaintreeError, match="sheet 'data', row 1206: 'old'"):
        read(path)


def test_parquet_is_taken_as_given(tmp_path):
    table = {"text": ["NA", " a", "A", None], "n": [1.5, None, 2, 3], "day": [date(2024, 3, 4)] * 4}
    frame = pd.DataFrame(table, index=[9, 3, 5, 1])
    frame["size"] = pd.Categorical(["S", "L", "S", "L"], ["S", "M", "L"], ordered=True)
    frame.to_parquet(tmp_path / "data", row_group_size=3)
    assert read(tmp_path / "data")[0] == table | {"size": ["S", "L", "S", "L"]}
    assert read_file(tmp_path / "data").read("size").ordered
    frame.rename_axis("id").to_parquet(tmp_path / "data")
    assert list(read(tmp_path / "data")[0]) == ["id", "text", "n", "day", "size"]
    with pytest.raises(PlaintreeError, match="missing does not apply to parquet"):
        read(tmp_path / "data", missing=["NA"])


def test_json_lines(tmp_path):
    text = '{"a": "007", "day": "2024-03-04"}\n\n{"a": "NA", "n": 2.5, "ok": true}\n'
    expected = {
        "a": ["007", "NA"],
        "day": [date(2024, 3, 4), None],
        "n": [None, 2.5],
        "ok": [None, True],
    }
    assert read(write(tmp_path, gzip.compress(text.encode()), "rows.jsonl.gz"))[0] == expected
    assert read(write(tmp_path, text, "rows"))[0] == expected
    for line in ('{"a": ', "[1]", "[" * 100_000, '{"a": "\\ud800"}'):
        with pytest.raises(PlaintreeError, match="line 4: "):
            read(write(tmp_path, text + line, "rows.jsonl"))


ARFF = r"""% A comment
@RELATION 'a test'
@attribute 'the sky' {sunny, 'it\'s, wet', '?', unused} % Another
@attribute n INTEGER [0,10]
@attribute note string
@attribute day date "dd/MM/yyyy"
@attribute at date
@data
'it\'s, wet', 1, "50% \"off\"", 03/04/2024, 2024-03-04T10:30:00
'?',?,?,?,?
{1 7, 2 x}, {1}
"""


def test_arff(tmp_path):
    path = write(tmp_path, ARFF, "no-suffix")
    assert read(path)[0] == {
        "the sky": ["it's, wet", "?", "sunny"],
        "n": [1, None, 7],
        "note": ['50% "off"', None, "x"],
        "day": [date(2024, 4, 3), None, None],
        "at": [datetime(2024, 3, 4, 10, 30), None, None],
    }
    sky = read_file(path).read("the sky")
    assert sky.declared and sky.levels == ["sunny", "it's, wet", "?", "unused"]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("suny,1,a,?,?", "Did you mean 'sunny'"),
        ("sunny,x,a,?,?", "not a number"),
        ("sunny,1,a,2024-01-01,?", "not a date"),
        ("sunny,1", "2 values"),
        ("'sunny,1,a,?,?", "not closed"),
        ("{9 1}", "index '9'"),
        ("sunny,1,a,?,?,{-2}", "weight"),
    ],
)
def test_a_bad_arff_row_has_a_line(tmp_path, row, reason):
    with pytest.raises(PlaintreeError, match=f"line 12: .*{reason}"):
        read(write(tmp_path, ARFF + row, "data.arff"))


@pytest.mark.skipif(not WEKA, reason="Debian's weka package is not installed")
def test_wekas_examples_load_and_agree_with_scipy():
    from scipy.io import arff

    compared = 0
    for path in WEKA:
        columns, _ = read(path)
        lines = path.read_text("utf-8").lower().partition("\n@data")[2].splitlines()
        n_rows = sum(bool(line.strip()) and line[0] != "%" for line in lines)
        assert {len(column) for column in columns.values()} == {n_rows}
        try:
            data, _ = arff.loadarff(path)
        except (NotImplementedError, ValueError):  # It has no strings, and trips on spaces.
            continue
        compared += 1
        for ours, name in zip(columns.values(), data.dtype.names, strict=True):
            theirs = [x.decode().strip("'") if isinstance(x, bytes) else x for x in data[name]]
            assert ours == [None if x == "?" or x != x else x for x in theirs]
    assert compared > len(WEKA) / 2


@corpus.each_set(list(corpus.INDEX))
def test_the_corpus_loads_without_options(name):
    frame, expected = read_file(corpus.SHARED / f"corpus/{name}.csv.gz"), corpus.load(name)
    assert list(frame.positions) == list(expected) and not frame.notes
    for column in expected:
        found = pd.Series(values(frame.read(column)))
        wanted = expected[column].astype(found.dtype)
        assert np.array_equal(found.isna(), wanted.isna())
        assert found.dropna().tolist() == wanted.dropna().tolist()
