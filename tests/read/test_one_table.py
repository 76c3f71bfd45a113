"""A table is read alike as one file, as a pattern of pieces, and in batches."""

from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from plaintree.read import arrow_csv
from tests.read.support import small_blocks, write

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

# For each kind of column: cells that settle little, and one that settles its type or notation.
COLUMNS = {
    "whole": (["0", "1", "2"], "700"),
    "fraction": (["0", "1", "NA"], "0.25"),
    "thousandths": (["1.234", "0"], "2.5"),
    "comma": (["1,234", "7"], "2,5"),
    "percent": ([""], "80%"),
    "money": (["5", "12"], "$30"),
    "code": (["101", "102"], "007"),
    "day": (["03/04/2024", "05/06/2024"], "25/04/2024"),
    "month": (["03/04/2024"], "04/25/2024"),
    "time": (["2024-03-04"], "2024-03-04 10:30"),
    "word": (["red", "red", "red", "blue"], "RED"),
}


@st.composite
def pieces(draw):
    """A header, and the lines of each piece. The settling cell of a column may be in any."""
    n_rows, chance = draw(st.sampled_from([30, 150])), draw(st.randoms(use_true_random=True))
    table = {}
    for kind in draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=4, unique=True)):
        usual, settling = COLUMNS[kind]
        table[kind] = chance.choices([*usual, ""], k=n_rows)
        table[kind][chance.randrange(n_rows)] = settling
    table["y"] = ["no", "yes"] * (n_rows // 2)
    lines = ["\t".join(row) + "\n" for row in zip(*table.values(), strict=True)]
    cuts = sorted(draw(st.lists(st.integers(0, n_rows), min_size=1, max_size=3)))
    return "\t".join(table) + "\n", [lines[a:b] for a, b in pairwise([0, *cuts, n_rows])]


def schema_of(path, **options):
    return pt.fit(path, algorithm="cart", max_depth=1, cp=0, **options)._model.schema


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(pieces(), st.booleans(), st.sampled_from([{}, {"missing": "NA"}]))
def test_one_schema_however_the_table_is_divided(table, in_blocks, options):
    header, parts = table
    with TemporaryDirectory() as name:
        folder = Path(name)
        whole = write(folder, header + "".join(map("".join, parts)), "whole.txt")
        for index, lines in enumerate(parts):
            write(folder, header + "".join(lines), f"{index}.tsv")
        expected = schema_of(whole, **options)
        with small_blocks() if in_blocks else nullcontext():
            for path in (whole, folder / "*.tsv"):
                for out_of_core in (False, True):
                    assert schema_of(path, out_of_core=out_of_core, **options) == expected


@pytest.mark.parametrize("out_of_core", [False, True])
def test_a_percent_column_that_is_blank_in_the_first_file(tmp_path, out_of_core):
    write(tmp_path, "rate,y\n" + ",a\n" * 5, "0.csv")
    write(tmp_path, "rate,y\n" + "10%,a\n90%,b\n" * 20, "1.csv")
    tree = pt.fit(tmp_path / "*.csv", algorithm="cart", out_of_core=out_of_core)
    assert list(tree.predict(write(tmp_path, "rate,z\n80%,z\n", "new.txt"))) == ["b"]
    with pytest.raises(pt.PlaintreeError, match="may be fractions"):
        tree.predict(write(tmp_path, "rate,z\n0.8,z\n", "new.txt"))


@pytest.mark.parametrize("out_of_core", [False, True])
@pytest.mark.parametrize(
    ("usual", "last", "mark"), [("1.234\t7", "1.234\t2,5", ","), ("1\t1,234", "2.5\t1,234", ".")]
)
def test_the_last_row_settles_the_mark_of_another_column(tmp_path, out_of_core, usual, last, mark):
    path = write(tmp_path, "a\tb\ty\n" + f"{usual}\tno\n" * 200 + f"{last}\tyes\n")
    expected = schema_of(path)
    assert expected.notation.decimals == {"a": mark, "b": mark}
    with small_blocks():
        assert schema_of(path, out_of_core=out_of_core) == expected


def test_schemas_that_differ_in_notation_are_not_equal(tmp_path):
    pounds, kilos = (
        schema_of(write(tmp_path, f"x,y\n1.5 {unit},a\n2.5 {unit},b\n")) for unit in ("lb", "kg")
    )
    assert pounds.columns == kilos.columns and pounds != kilos


@pytest.mark.parametrize("out_of_core", [False, True])
def test_unnamed_columns_that_are_empty_or_label_rows_are_left_out(tmp_path, out_of_core):
    for name in ("0.csv", "1.csv"):
        write(tmp_path, ",x,,y\n0,5,,a\n1,6,,b\n2,5,,a\n", name)
    assert schema_of(tmp_path / "*.csv", out_of_core=out_of_core).header == ("x", "y")


def test_files_that_fit_in_memory_are_parsed_once(tmp_path):
    for name in ("0.csv", "1.csv"):
        write(tmp_path, ",x,y\n" + "".join(f"{n},${n % 7},c{n % 2}\n" for n in range(9000)), name)
    parser = arrow_csv.BlockParser
    with mock.patch.object(parser, "parse", autospec=True, side_effect=parser.parse) as parse:
        schema_of(tmp_path / "*.csv")
    assert parse.call_count == 2
