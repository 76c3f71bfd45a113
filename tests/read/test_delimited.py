"""Dialects, headers and damaged rows."""

import gzip
import io
from unittest import mock

import numpy as np
import pytest

from plaintree import PlaintreeError
from plaintree.limits import MAX_CELL_CHARACTERS, MAX_COLUMNS
from plaintree.read import ReadOptions, delimited, inference, read_file
from tests.read.support import read, small_blocks, write

CLEAN = "town,age,paid\nLeeds,31,yes\nYork,,no\nLeeds,45,no\n"
TABLE = {"town": ["Leeds", "York", "Leeds"], "age": [31, None, 45], "paid": ["yes", "no", "no"]}
SAME_TABLE = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Customers, 2024\n\n" + CLEAN,
    "padded title": "Customers,,\n,,\n" + CLEAN,
    "comments": "# Exported: today\n# By: Ann, Bo\n" + CLEAN,
    "labels": "Exported:,2024-01-31\n" + CLEAN,
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\nYork", "\n\n , ,\n   \nYork") + ",,\n\n",
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "trailing cells": CLEAN.replace("o\n", "o,\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",yes", ', "yes"'),
    "pandas index": ",town,age,paid\n0,Leeds,31,yes\n1,York,,no\n2,Leeds,45,no\n",
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAME_TABLE)
def test_the_same_table_saved_another_way(read_text, way):
    assert read_text(SAME_TABLE[way])[0] == TABLE


def test_whatever_is_skipped_is_noted(read_text):
    assert read_text(CLEAN)[1] == ""
    assert "Customers" in read_text(SAME_TABLE["title"])[1]
    assert "2 empty rows" in read_text(SAME_TABLE["empty rows"])[1]
    assert "first column" in read_text(SAME_TABLE["pandas index"])[1]


def test_quotes_protect_delimiters_and_line_ends(read_text):
    text = "a,b\n" + '"x, ""y""\nand, z",12" pizza\n' * 20
    assert read_text(text)[0] == {"a": ['x, "y"\nand, z'] * 20, "b": ['12" pizza'] * 20}


def test_commas_in_names_and_numbers_do_not_hide_semicolons(read_text):
    columns, _ = read_text("Weight, kg;Height, m\n70,5;1,8\n81,25;1,75\n")
    assert columns == {"Weight, kg": [70.5, 81.25], "Height, m": [1.8, 1.75]}


def test_an_empty_line_in_a_single_column_is_a_blank(read_text):
    assert read_text('x\n1\n\n""\n4\n\n\n')[0] == {"x": [1, None, None, 4]}


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("1,2,3", "3 cells, but the table has 2 columns"),
        ("1", "1 cell, but"),
        ('1,"open', "quotation mark"),
        ('"open,1', "quotation mark"),
        ('1,"open\n2,"closed"', "quotation mark"),
    ],
)
@pytest.mark.parametrize("after", [0, 1, 100])
def test_a_broken_row_is_refused_with_its_line(read_text, row, reason, after):
    with pytest.raises(PlaintreeError, match=f"line 102: .*{reason}"):
        read_text("a,b\n" + "1,x\n" * 100 + row + "\n1,x" * after)


def test_late_surprises_after_300_000_plain_integers(tmp_path):
    rows = "".join(f"{n},{n},{n},{n}\n" for n in range(1, 300_001))
    path = write(tmp_path, "a,b,c,d\n" + rows + '2.5,"7",NA,9007199254740993\n')
    frame = read_file(path)
    assert [frame.read(name).values[-1] for name in "abd"] == [2.5, 7, 9007199254740993]
    assert np.flatnonzero(frame.read("c").blank).tolist() == [300_000]


def test_a_late_leading_zero_makes_the_whole_column_text(read_column):
    cells = ["10001", "NA"] * 100 + ["02134"]
    assert read_column(cells) == cells


def test_clean_numbers_never_reach_python(tmp_path):
    rows = "".join(f'{n},{n / 8},{"" if n % 5 else -n},"t{n % 3}"\r\n' for n in range(20_000))
    path = write(tmp_path, "a,b,c,d\r\n" + rows)
    with (
        mock.patch.object(delimited, "parse", side_effect=AssertionError),
        mock.patch.object(inference, "number_form", wraps=inference.number_form) as rule,
    ):
        columns, _ = read(path)
    assert columns["b"] == [n / 8 for n in range(20_000)]
    assert columns["c"][:6] == [0, None, None, None, None, -5]
    assert rule.call_count == 3


def test_five_thousand_columns(tmp_path):
    table = np.random.default_rng(0).integers(100, size=(20, 5000))
    lines = [[f"c{n}" for n in range(5000)], *table.astype(str)]
    columns, _ = read(write(tmp_path, "\n".join(map(",".join, lines))))
    assert np.array_equal(np.array(list(columns.values())).T, table)


def test_limits(tmp_path):
    with pytest.raises(PlaintreeError, match="the limit is 100,000"):
        read(write(tmp_path, ",".join(f"c{n}" for n in range(MAX_COLUMNS + 1))))
    long_cell = "a,b\n" + "1,x\n" * 30_000 + "2," + "x" * (MAX_CELL_CHARACTERS + 1)
    with pytest.raises(PlaintreeError, match="line 30002: A cell is longer"):
        read(write(tmp_path, long_cell))


@pytest.mark.parametrize(
    "text",
    ["5.1,3.5,setosa\n4.9,3.0,setosa\n6.2,2.9,other\n", "sun,hot,no\nsun,hot,yes\nrain,a,no"],
)
def test_a_missing_header_is_not_guessed(read_text, text):
    with pytest.raises(PlaintreeError, match=r"line 1: .*--no-header"):
        read_text(text)
    columns, _ = read_text(text, header=False)
    assert list(columns) == ["x1", "x2", "x3"] and len(columns["x1"]) == 3
    assert len(next(iter(read_text(text, header=True)[0].values()))) == 2


@pytest.mark.parametrize("header", ["country,2019,2020,class", "name,0,1,2"])
def test_numbers_that_count_up_are_names(read_text, header):
    assert ",".join(read_text(header + "\nA,5,9,1\nB,7,3,0\n")[0]) == header


def test_skip_rows_settles_a_header_of_two_rows(read_text):
    text = "who,who,what\n" + CLEAN
    with pytest.raises(PlaintreeError, match=r"same name, 'who'.*skip_rows"):
        read_text(text)
    assert read_text(text, skip_rows=1) == (TABLE, "")


@pytest.mark.parametrize("last", ["Total,60,", "Grand total:,,", ",60,"])
def test_a_totals_row_is_not_guessed(read_text, last):
    text = f"town,n,paid\nA,10,yes\nB,20,no\nA,30,no\n{last}\n\n"
    with pytest.raises(PlaintreeError, match=r"line 5: .*--totals"):
        read_text(text)
    columns, notes = read_text(text, totals=True)
    assert columns["n"] == [10, 20, 30] and "line 5" in notes
    assert len(read_text(text, totals=False)[0]["n"]) == 4


def test_total_may_be_an_ordinary_category(read_text):
    assert read_text("cover,n\ntotal,1\npartial,5\ntotal,3\n")[0]["n"] == [1, 5, 3]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(read_text, encoding):
    content = CLEAN.replace("York", "Zürich").encode(encoding)
    with pytest.raises(PlaintreeError, match="--encoding"):
        read_text(content)
    assert read_text(content, encoding=encoding)[0]["town"][1] == "Zürich"


def test_a_late_byte_that_is_not_utf8_has_a_line(read_text):
    with pytest.raises(PlaintreeError, match="line 202: This is not UTF-8"):
        read_text(b"a,b\n" + b"1,x\n" * 200 + b"2,\xfc\n")


def test_spaces_as_a_delimiter_must_be_named(read_text):
    text = "a b\n1  x\n2 y\n"
    with pytest.raises(PlaintreeError, match="--delimiter space"):
        read_text(text)
    assert read_text(text, delimiter="space")[0] == {"a": [1, 2], "b": ["x", "y"]}


def test_brackets_in_a_name_are_not_a_pattern(tmp_path):
    write(tmp_path, "a,b\n1,x\n", "data1.csv")
    assert read(write(tmp_path, CLEAN, "data[1].csv"))[0] == TABLE


def test_standard_input_can_be_read_twice(monkeypatch):
    text = "zip,y\n" + "10001,a\n" * 100 + "02134,b\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(text.encode()))))
    with small_blocks():
        assert read("-")[0]["zip"][-2:] == ["10001", "02134"]


def test_files_that_cannot_be_read(tmp_path):
    write(tmp_path, CLEAN, "loans.csv")
    (tmp_path / "void").mkdir()
    for path, reason in [
        (tmp_path / "loan.csv", "Did you mean 'loans.csv'"),
        (tmp_path / "void", "is a folder with no files"),
        (write(tmp_path, "", "empty.csv"), "is empty"),
        (write(tmp_path, "\n ,\n", "blank.csv"), "no table"),
        (write(tmp_path, "a,b\n", "header.csv"), "no rows"),
        (write(tmp_path, gzip.compress(CLEAN.encode())[:-9], "cut.csv.gz"), "cut short"),
    ]:
        with pytest.raises(PlaintreeError, match=reason):
            read(path)


@pytest.mark.parametrize(
    "option",
    [
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"delimiter": "::"},
        {"decimal": "x"},
        {"skip_rows": -1},
        {"header": 0},
        {"file_format": "xml"},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(PlaintreeError, match=next(iter(option))):
        ReadOptions(**option)
