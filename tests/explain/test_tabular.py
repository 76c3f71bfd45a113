import csv
import io
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from plaintree.errors import PlaintreeError
from plaintree.explain.tabular import Tabular, TextTable, visible
from plaintree.text import format_count
from tests.export.models import HOSTILE

TEXTS = [text for text in HOSTILE if text == text.strip()]
TEXTS += ["a|b", "*x* _y_ snake_case", "~~z~~", "[a](b)", "<b>", "x <= 5", "\x1b[31m", "a\rb"]


class Words(Tabular):
    def __init__(self, words):
        self.words = words

    def _text_table(self):
        return TextTable(["word", "n"], [[word, str(len(word))] for word in self.words], right=[1])

    def _columns(self):
        return {"word": self.words, "n": [-len(word) for word in self.words]}


def first_cells(page):
    return [row[0].text for row in ElementTree.fromstring(page).iter("tr")][1:]


def test_text_lines_up_wide_and_combining_characters():
    assert str(Words(["不去", "e\u0301", "a\nb"])).splitlines() == [
        "word  n",
        "不去  2",
        "e\u0301     2",
        "a\\nb  3",
    ]


def test_html_and_markdown_show_text_as_typed():
    expected, words = list(map(visible, TEXTS)), Words(TEXTS)
    assert first_cells(words._repr_html_()) == expected
    markdown = MarkdownIt().enable(["table", "strikethrough"])
    assert first_cells(markdown.render(words.to_markdown())) == expected


def test_a_notebook_shows_the_start_of_a_long_table():
    words = Words(["w"] * 500)
    assert len(first_cells(words._repr_html_())) == 200
    assert "200 of 500" in words._repr_html_()
    assert len(first_cells(words.to_html())) == 500


def test_csv_keeps_text_and_numbers_but_starts_no_formula():
    text = Words(["=1+1", "@x", "a,b", "a\rb", "two\nlines"]).to_csv()
    rows = list(csv.reader(io.StringIO(text, newline="")))[1:]
    assert [row[0] for row in rows] == ["'=1+1", "'@x", "a,b", "a\rb", "two\nlines"]
    assert rows[0][1] == "-4"


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_of_each_library(library):
    frame = Words(["=a", "bc"]).to_frame(library)
    assert type(frame).__module__.startswith(library)
    assert list(map(str, frame["word"])) == ["=a", "bc"]


def test_an_unknown_library():
    with pytest.raises(PlaintreeError, match="pandas, polars or pyarrow"):
        Words([]).to_frame("os")


def test_counts():
    assert list(map(format_count, [0, 100, 1200.0, 2.456])) == ["0", "100", "1,200", "2.46"]
