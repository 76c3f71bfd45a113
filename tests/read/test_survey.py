"""The rules that type a column from its values."""

import unicodedata
from datetime import date, datetime
from math import inf

import pytest

from plaintree import PlaintreeError


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-2", "+3", " 4 "], [1, -2, 3, 4]),
        ([".5", "1e-3", "5.", "inf", "-Inf"], [0.5, 0.001, 5, inf, -inf]),
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12]),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["12,34,567", "5"], [1234567, 5]),
        (["1\u202f234,5", "1'000"], [1234.5, 1000]),
        (["12%", "7.5 %", "0"], [12, 7.5, 0]),
        (["$1,200", "-$5", "$-6", "($7.50)", "8"], [1200, -5, -6, -7.5, 8]),
        (["12,50 €", "3 €"], [12.5, 3]),
        (["71.5 kg", "80 kg"], [71.5, 80]),
        (["−1", "2-", "(3)", "４"], [-1, -2, -3, 4]),
        (["1", "NA", "n/a", "NaN", "null", "#N/A", "?", ""], [1] + [None] * 7),
        (["0.5"] * 30 + ["007"], [0.5] * 30 + [7]),
        (["9007199254740993", "", "1"], [9007199254740993, None, 1]),
    ],
)
def test_numbers(read_column, cells, expected):
    assert read_column(cells * 30) == expected * 30


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "NA", "yes", "F"],
        ["02134", "10001"],
        ["12345678901234567890123", "12345678901234567890124"],
        ["2", "3", "4", "5more"],
        ["1st", "2nd", "3rd"],
        ["$", "$$", "$$$"],
        ["0-10", "10-30", ">60"],
        ["36 months", "60 months"],
        ["1.2 million", "3.5 million"],
        ["1.2.10", "1.3.11"],
        ["2010-11", "2011-12", "2012-13"],
        ["AA", "Aa", "aa", "AAA", "Aaa", "AaBb", "aabb", "M", "m"],
    ],
)
def test_text_stays_as_it_is(read_column, cells):
    assert read_column(cells * 30) == cells * 30


def test_hexadecimal_is_no_number(read_column):
    with pytest.raises(PlaintreeError, match="'0x1F'"):
        read_column([*map(str, range(200)), "0x1F"])


@pytest.mark.parametrize(("text", "delimiter"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_an_ambiguous_number_names_its_option(read_column, text, delimiter):
    cells = ["5"] * 100 + [text]
    with pytest.raises(PlaintreeError, match=rf"line 102: '{text}' in column 'x'.*--decimal"):
        read_column(cells, delimiter)
    mark, other = (",", ".") if "," in text else (".", ",")
    assert read_column(cells, delimiter, decimal=mark)[-1] == 1.234
    assert read_column(cells, delimiter, decimal=other)[-1] == 1234


def test_a_point_between_commas_is_a_decimal_point(read_column):
    assert read_column(["1.234", "5.678"] * 50) == [1.234, 5.678] * 50


def test_other_columns_settle_the_decimal_mark(read_text):
    columns, notes = read_text("a;b\n" + "1.234;0,5\n" * 100)
    assert columns["a"] == [1234] * 100 and "1.234 in 'a' as 1234" in notes


@pytest.mark.parametrize("stray", ["unknown", "<5", "5%", "1,5", "-"])
def test_a_few_words_among_numbers_are_not_guessed(read_column, stray):
    cells = [f"{n}.5" for n in range(100)] + [stray]
    with pytest.raises(PlaintreeError, match=rf"line 102: '{stray}' in column 'x'.*--missing"):
        read_column(cells)
    assert read_column(cells, missing=[stray])[-2:] == [99.5, None]
    assert read_column(cells, categorical=["x"]) == cells
    assert read_column(cells, ignore=["x"]) == cells


def test_two_currencies_are_not_one_column_of_numbers(read_column):
    with pytest.raises(PlaintreeError, match="'€4'"):
        read_column(["$1", "$2", "$3", "€4"])


def test_a_number_can_stand_for_a_blank(read_column):
    assert read_column(["1.5", "-999"] * 50, missing=[-999]) == [1.5, None] * 50


def test_categories_that_are_plain_numbers_become_numbers(read_column):
    assert read_column(["10", "2", "2.0", "NA"], categorical=["x"]) == [10, 2, 2, None]
    assert read_column(["1.1", "1.10"], categorical=["x"]) == ["1.1", "1.10"]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-25", "2024/3/25", "25/03/2024", "3/25/2024", "25.03.2024", "25-03-2024"),
        *("3/25/24", "25 Mar 2024", "25-Mar-24", "25MAR2024", "March 25th, 2024", "2024年3月25日"),
        *("Monday, 25 March 2024", "2024-03-25 00:00:00", "3/25/2024 12:00 AM"),
    ],
)
def test_dates(read_column, text):
    assert read_column([text, "NA", ""]) == [date(2024, 3, 25), None, None]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25T14:30:00Z",
        "2024-03-25 16:30+02:00",
        "3/25/2024 2:30 PM",
        "25.03.2024 14:30:00.0",
    ],
)
def test_times_are_in_utc(read_column, text):
    assert read_column([text]) == [datetime(2024, 3, 25, 14, 30)]


def test_day_or_month_first(read_column, read_text):
    cells = ["03/04/2024"] * 100
    with pytest.raises(PlaintreeError, match=r"column 'x'.*day_first"):
        read_column(cells)
    assert read_column(cells, day_first=True)[0] == date(2024, 4, 3)
    assert read_column(cells, day_first=False)[0] == date(2024, 3, 4)
    assert read_column([*cells, "13/04/2024"])[0] == date(2024, 4, 3)
    assert read_column([*cells, "04/13/2024"])[0] == date(2024, 3, 4)
    columns, notes = read_text("a,b\n03/04/2024,13/04/2024\n")
    assert columns["a"] == [date(2024, 4, 3)] and "day first" in notes


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["13/04/2024", "14/04/2024", "04/15/2024"], "line 4: .*day first"),
        (["2024-01-01", "2024-01-02", "2024-02-30"], "line 4: .*column of dates"),
        (["24-03-04", "24-03-05"], "day_first"),
    ],
)
def test_doubtful_dates_are_refused(read_column, cells, reason):
    with pytest.raises(PlaintreeError, match=reason):
        read_column(cells)


def test_spellings_merge_into_the_commonest(read_text):
    columns, notes = read_text("x,y\nsunny,No\nSunny,no\nSUNNY ,no\nSunny,no.\n")
    assert columns == {"x": ["Sunny"] * 4, "y": ["no"] * 4}
    assert "'SUNNY' into 'Sunny' and 'sunny' into 'Sunny'" in notes


def test_both_normal_forms_are_one_value(read_column):
    assert read_column([unicodedata.normalize("NFD", "é"), "é", "\xa0é"]) == ["é"] * 3
