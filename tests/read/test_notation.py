"""A model reads a scored file as training read its own."""

import json

import openpyxl
import pytest

import plaintree as pt
from plaintree.cli.rows import parse_row
from tests.read.support import read as read_columns
from tests.read.support import small_blocks, write

pytestmark = pytest.mark.filterwarnings("ignore:Read .x. as numbers")


@pytest.fixture
def train(tmp_path):
    """A saved and loaded tree that answers "a" for `low` and "b" for `high`."""

    def fit(low, high, *more, **options):
        rows = [(low, "a"), (high, "b"), *((each, "b") for each in more)] * 10
        path = write(tmp_path, "x,y\n" + "".join(f'"{x}",{y}\n' for x, y in rows), "train.csv")
        pt.fit(path, algorithm="cart", **options).save(tmp_path / "tree.json")
        return pt.load(tmp_path / "tree.json")

    return fit


@pytest.fixture
def score(tmp_path):
    def predict(tree, *cells, **options):
        path = write(tmp_path, "x,other\n" + "".join(f'"{cell}",z\n' for cell in cells))
        return "".join(tree.predict(path, **options))

    return predict


def workbook(folder, rows):
    book = openpyxl.Workbook()
    for row in [("x", "y"), *rows]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "0%"
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


@pytest.mark.parametrize("options", [{}, {"out_of_core": True}])
def test_markers_of_a_blank_are_remembered(train, score, options):
    tree = train(1, 9, 8, -999, missing=-999, **options)
    assert score(tree, -999, -998, "") == "bab"
    assert score(tree, -999, -998, missing=-998) == "bb"
    with small_blocks():
        assert score(tree, *[1] * 50, -999) == "a" * 50 + "b"
    assert parse_row(["x=-999"], tree._model.schema) == {"x": None}


def test_the_order_of_training_is_the_last_resort(train, score):
    tree = train("01/20/2024", "11/20/2024")
    assert score(tree, "02/10/2024") == "a"
    assert score(tree, "02/10/2024", day_first=True) == "b"
    assert score(tree, "02/10/2024", "25/01/2024") == "ba"


def test_the_decimal_mark_of_training_is_the_last_resort(train, score):
    tree = train("1,5", "900,5")
    assert score(tree, "1,234", "1.234") == "ab"
    assert score(tree, "1,234", decimal=".") == "b"
    assert score(tree, "1.234", "1.5") == "aa"
    with small_blocks():
        assert score(tree, *["1.234"] * 50) == "b" * 50
    assert parse_row(["x=1,234"], tree._model.schema) == {"x": 1.234}
    assert parse_row(["x=1.234"], tree._model.schema) == {"x": 1234}


def test_columns_that_differed_in_training_do_not_settle_each_other(tmp_path):
    rows = "a,b,y\n25/01/2024,01/25/2024,p\n26/01/2024,01/26/2024,q\n"
    schema = pt.fit(write(tmp_path, rows))._model.schema
    columns, _ = read_columns(write(tmp_path, "a,b\n25/01/2024,02/03/2024\n"), schema)
    assert columns["b"][0].month == 2


@pytest.mark.parametrize("options", [{}, {"out_of_core": True}])
@pytest.mark.parametrize(
    ("learned", "same", "other"),
    [("${}", "{} USD", "€{}"), ("{} lb", "{} lbs", "{} kg"), ("{}%", "{} %", "{}‰")],
)
def test_a_column_keeps_its_unit(train, score, learned, same, other, options):
    tree = train(learned.format(10.5), learned.format(90.5), **options)
    assert score(tree, same.format(12), same.format(80)) == score(tree, 12, 80) == "ab"
    with pytest.raises(pt.PlaintreeError, match=r"line 2: .* but the tree learned the column in"):
        score(tree, other.format(12))


def test_percentages_do_not_meet_fractions(train, score, tmp_path):
    tree, book = train("10%", "90%"), workbook(tmp_path, [(0.1, "a"), (0.9, "b")] * 10)
    with pytest.raises(pt.PlaintreeError, match=r"row 2: .*a workbook holds 12% as 0\.12"):
        tree.predict(book)
    with pytest.raises(pt.PlaintreeError, match=r"line 3: .*may be fractions"):
        score(tree, 0, 0.8)
    for of_fractions in (pt.fit(book, algorithm="cart"), train(0.1, 0.9)):
        assert score(of_fractions, 0.2, 0.8) == "ab"
        with pytest.raises(pt.PlaintreeError, match=r"line 2: '20%' .*may be fractions"):
            score(of_fractions, "20%")
    assert score(train(10, 90), "20%", "80%") == "ab"


@pytest.mark.parametrize("damage", [{"decimals": {"x": ";"}}, {"units": {"x": 1}}, {"missing": 1}])
def test_a_damaged_notation_is_refused(train, tmp_path, damage):
    train(1, 9)
    document = json.loads((tmp_path / "tree.json").read_text())
    document["notation"] |= damage
    with pytest.raises(pt.PlaintreeError, match="damaged"):
        pt.load(write(tmp_path, json.dumps(document), "bad.json"))
