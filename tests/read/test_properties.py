"""Random tables in random dialects read back equal; damaged files raise only PlaintreeError."""

import csv
import gzip
import io
import json
import random
import subprocess
import sys
import unicodedata
from contextlib import nullcontext, suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plaintree import PlaintreeError
from plaintree.data.schema import Column, Schema
from plaintree.read import ReadOptions
from plaintree.read.pieces import read_pieces
from plaintree.read.writing import csv_text, inert
from tests.read.support import read, small_blocks, write
from tests.read.test_formats import ARFF

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)

WORDS = [
    *("red", "Zoë", "天气", "O'Neil", "a,b", "a;b", "a|b", "x\ty", 'say "hi"', '12"', "NA", "None"),
    *("two\nlines", "one,\ntwo,\n,three", "<5 & up", "$5-$10", "back\\slash", "=1+1", "AA", "aa"),
]
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]
# The first value settles what its column is.
KINDS = {
    "text": ("red", st.sampled_from(WORDS)),
    "code": ("007", st.integers(0, 99_999).map("{:05}".format)),
    "whole": (1_234_567, st.integers(-(10**12), 10**12)),
    "fraction": (0.25, st.integers(-(10**9), 10**9).map(lambda n: n / 1000)),
    "date": (date(2024, 3, 25), st.dates(date(1900, 1, 1), date(2100, 1, 1))),
}


@st.composite
def tables(draw):
    n_rows = draw(st.sampled_from([2, 5, 90]))
    shuffle = random.Random(draw(st.integers(0, 999)))
    table = {}
    for index, kind in enumerate(
        draw(st.lists(st.sampled_from(list(KINDS)), min_size=2, max_size=5))
    ):
        proof, cells = KINDS[kind]
        pool = draw(st.lists(cells | st.none(), min_size=1, max_size=6))
        table[f"{kind} {index}"] = [proof, *shuffle.choices(pool, k=n_rows - 1)][::-1]
    table["label"] = shuffle.choices(["yes", "no"], k=n_rows)
    return table


dialects = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quote_all": st.booleans(),
        "decimal": st.sampled_from(".,"),
        "groups": st.sampled_from(["", "usual", "\xa0"]),
        "affix": st.sampled_from(["{}", "{}", "{}%", "${}", "{} €"]),
        "dates": st.sampled_from(DATE_FORMATS),
        "blank": st.sampled_from(["", "?"]),
        "pad": st.sampled_from(["", " "]),
        "form": st.sampled_from(["NFC", "NFD"]),
        "title": st.booleans(),
        "empty_rows": st.booleans(),
        "trailing": st.integers(0, 2),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "gzip": st.booleans(),
    }
)


def spelt(value, dialect):
    if value is None:
        return dialect["blank"]
    if isinstance(value, date):
        return value.strftime(dialect["dates"])
    if isinstance(value, str):
        return unicodedata.normalize(dialect["form"], value)
    mark, groups = dialect["decimal"], dialect["groups"]
    groups = {".": ",", ",": "."}[mark] if groups == "usual" else groups
    return dialect["affix"].format(f"{value:,}".translate({ord(","): groups, ord("."): mark}))


def laid_out(rows, dialect):
    empty = [""] * len(rows[0])
    rows = [["Quarterly report"], []] * dialect["title"] + rows
    if dialect["empty_rows"]:
        rows[-1:-1] = [[], empty]
        rows.append(empty)
    return [row + [""] * dialect["trailing"] for row in rows]


def rows_of(table):
    return [list(table), *map(list, zip(*table.values(), strict=True))]


def as_csv(table, dialect):
    def field(text):
        text = dialect["pad"] + text + dialect["pad"]
        special = dialect["quote_all"] or set(text) & {dialect["delimiter"], '"', "\n"}
        return '"' + text.replace('"', '""') + '"' if special else text

    rows = laid_out([[spelt(cell, dialect) for cell in row] for row in rows_of(table)], dialect)
    text = "".join(dialect["delimiter"].join(map(field, row)) + dialect["end"] for row in rows)
    content = text.encode(dialect["encoding"])
    return gzip.compress(content, mtime=0) if dialect["gzip"] else content


def as_workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for row in book.active.iter_rows():
        for cell in row:
            if cell.data_type == "f":
                cell.data_type = "s"
    book.save(content)
    return content.getvalue()


@seeded
@given(tables(), dialects, st.sampled_from([None, 40, 700]))
def test_text_reads_back_equal(table, dialect, block):
    encoding = "utf-16" if dialect["encoding"] == "utf-16" else None
    with TemporaryDirectory() as folder, small_blocks(block) if block else nullcontext():
        path = write(Path(folder), as_csv(table, dialect))
        assert read(path, encoding=encoding)[0] == table


@settings(seeded, max_examples=30)
@given(tables(), dialects, st.booleans())
def test_a_worksheet_reads_back_equal(table, dialect, as_text):
    rows = [[spelt(cell, dialect) if as_text else cell for cell in row] for row in rows_of(table)]
    with TemporaryDirectory() as folder:
        path = write(Path(folder), as_workbook(laid_out(rows, dialect)), "book.xlsx")
        assert read(path)[0] == table


@seeded
@given(st.lists(st.lists(st.text(' \t\n\r,"=+-@1.a'), min_size=2, max_size=2), max_size=3))
def test_written_cells_read_back_inert_and_otherwise_equal(rows):
    written = list(csv.reader(io.StringIO(csv_text(rows), newline="")))
    assert written == [list(map(inert, row)) for row in rows]


@pytest.mark.parametrize(
    "cell", ["=1+1", "=1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "-1+2", "＝1"]
)
def test_a_formula_is_made_inert(cell):
    assert csv_text([[cell, "a"]]) == f"'{cell},a\n"


@pytest.mark.parametrize("cell", ["-5", "+1e-3", "-1.234,5", "-$5", "-5%", "+", "-", "a=b", " x "])
def test_anything_else_is_kept(cell):
    assert inert(cell) == cell


def sound_files():
    table = {"a": [1.5, None, 3.0] * 30, "b": ["x", "y,\nz", "007"] * 30, "c": [1, 20, 3] * 30}
    text, parquet = io.StringIO(), io.BytesIO()
    csv.writer(text).writerows(rows_of(table))
    pq.write_table(pa.table(table), parquet)
    lines = "\n".join(map(json.dumps, pa.table(table).to_pylist()))
    return {
        "data.csv": text.getvalue().encode(),
        "data.csv.gz": gzip.compress(text.getvalue().encode(), mtime=0),
        "data.xlsx": as_workbook(rows_of(table)),
        "data.parquet": parquet.getvalue(),
        "data.jsonl": lines.encode(),
        "data.arff": ARFF.encode(),
    }


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) + 1)
        scrap = chance.choice(
            [b"", chance.randbytes(2), *(bytes([c]) for c in b"\"',\n\r\0{}\xff9")]
        )
        content[at : at + chance.choice([0, 1, 1, len(scrap), 30, 10**6])] = scrap
    return bytes(content)


def read_damaged_files(folder, n_each):
    """Returns how many were refused; any other error is the test's failure."""
    chance, refused = random.Random(0), 0
    schema = Schema((Column("a", "number"), Column("b", "category", ("x",))), "c", (1, 3))
    for name, content in sound_files().items():
        for number in range(n_each):
            path = write(Path(folder), damaged(content, chance), name)
            with small_blocks(200) if number % 2 else nullcontext():
                try:
                    read(path)
                except PlaintreeError:
                    refused += 1
                with suppress(PlaintreeError):
                    for piece in read_pieces(path, ReadOptions(), schema, {"a", "b"}):
                        assert len(list(piece.rows())) == piece.frame.n_rows
    return refused


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")
def test_damaged_files_raise_only_our_error_within_caps(tmp_path):
    program = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
import sys; sys.path[:0] = {sys.path!r}
from tests.read.test_properties import read_damaged_files
print(read_damaged_files({str(tmp_path)!r}, 100))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert 300 < int(done.stdout) < 600


def outcome(path, **options):
    try:
        return read(path, **options)
    except PlaintreeError:
        return "refused"


CELLS = [
    *("1", "-2", "0", "007", "2.5", "1.234", "1,5", "1e3", "+4", " 5", "NA", "?", "", " ", "x"),
    *('"6"', '"a,b"', '"a\nb"', '"a,\n,b"', '"', '""', ' "7"', 'x"', '"x"y', "\n", "\r", "\r\n"),
]


@seeded
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), max_size=3),
    st.sampled_from(",;"),
    st.integers(20, 200),
)
def test_both_parsers_agree_on_awkward_rows(awkward, delimiter, block):
    plain = [["12", "0.25", "word"]] * 70
    text = "\n".join(map(delimiter.join, [["a", "b", "c"], *plain, *awkward, *plain[:2]]))
    with TemporaryDirectory() as folder:
        path = write(Path(folder), text)
        expected = outcome(path)
        with small_blocks(block):
            assert outcome(path) == expected
