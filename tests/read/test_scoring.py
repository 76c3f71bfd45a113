"""A file that is scored is read by the model's schema."""

from datetime import date

import pytest

from plaintree import PlaintreeError
from plaintree.data.schema import Column, Notation, Schema
from plaintree.read import ReadOptions, read_file
from plaintree.read.pieces import read_pieces
from tests.read.support import small_blocks, values, write

SCHEMA = Schema(
    (
        Column("code", "category", ("007", "1.1", "1.10", "A7", "NA")),
        Column("sky", "category", ("AA", "Rain", "Sunny", "café")),
        Column("grade", "category", (1, 2)),
        Column("amount", "number"),
        Column("when", "date"),
    ),
    "y",
    ("no", "yes"),
    notation=Notation(spellings={"sky": {"cafe\u0301": "café"}}),
)


@pytest.fixture(params=["whole", "in pieces"])
def score(request, tmp_path):
    def read_it(name, cells, heading=None, **options):
        text = f"{heading or name},other\n" + "".join(f'"{cell}",x\n' for cell in cells)
        path, options = write(tmp_path, text), ReadOptions(**options)
        if request.param == "whole":
            return values(read_file(path, options, schema=SCHEMA).read(name))
        with small_blocks():
            pieces = list(read_pieces(path, options, SCHEMA, {name}))
        assert len(pieces) > 1 or len(cells) < 10
        return [value for piece in pieces for value in values(piece.frame.read(name))]

    return read_it


def test_a_category_that_looks_like_a_number_is_not_typed_afresh(score):
    cells = ["007", "1.10", "1.1", "7", "NA"] * 30
    assert score("code", cells) == cells


def test_spellings_that_training_would_merge_match(score):
    cells = ["SUNNY ", "rain", "cafe\u0301", "aa", "fog", "?"]
    assert score("sky", cells) == ["Sunny", "Rain", "café", "aa", "fog", None]
    assert score("y", ["YES", "No"]) == ["yes", "no"]


def test_numeric_categories_match_any_spelling(score):
    assert score("grade", ["1.0", "02", "NA", "x"]) == [1, 2, None, "x"]


def test_a_number_column_stays_one(score):
    assert score("amount", ["007", "$1,200.50", "n/a"]) == [7, 1200.5, None]


def test_names_match_in_another_case(score):
    assert score("amount", ["1"], heading=" AMOUNT") == [1]


@pytest.mark.parametrize(
    ("name", "first", "last", "reason"),
    [
        ("amount", "1", "many", "'many' in column 'amount' is not a number"),
        ("amount", "1", "1,234", ".*--decimal"),
        ("amount", "1 kg", "2 lb", ".*same unit"),
        ("when", "2024-01-01", "45000", ".*not a date"),
        ("when", "2024-01-01", "03/04/2024", ".*--day-first"),
        ("when", "13/04/2024", "04/13/2024", ".*day first"),
    ],
)
def test_a_cell_that_does_not_fit_has_a_line(score, name, first, last, reason):
    with pytest.raises(PlaintreeError, match=f"line 102: {reason}"):
        score(name, [first] * 100 + [last])


def test_the_last_row_can_settle_the_first(score):
    assert score("when", ["03/04/2024"] * 100 + ["04/13/2024"])[0] == date(2024, 3, 4)
    assert score("amount", ["1,234"] * 100 + ["1,5"])[0] == 1.234


def test_a_column_that_is_not_used_is_never_refused(tmp_path):
    frame = read_file(write(tmp_path, "when,amount\n03/04/2024,5\n"), schema=SCHEMA)
    assert values(frame.read("amount")) == [5]
