"""Files as R, Weka, Excel and writers of JSON save them."""

import json
from contextlib import nullcontext
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import plaintree as pt
from tests.read.support import read, small_blocks, write


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("block", [None, 64, 4096])
def test_a_bare_na_among_quoted_values_is_a_blank(tmp_path, seed, block):
    random, delimiter = np.random.default_rng(seed), ",;\t"[seed % 3]
    levels = ["EU", None, f"x{delimiter}NA{delimiter}y", 'a "b"\nNA', *["NA"] * (seed % 2)]
    table = {name: random.choice(levels, 150).tolist() for name in ("region", "y")}
    rows = [list(table), *zip(*table.values(), strict=True)]
    cells = [["NA" if x is None else '"' + x.replace('"', '""') + '"' for x in row] for row in rows]
    path = write(tmp_path, "".join(delimiter.join(row) + "\n" for row in cells))
    with small_blocks(block) if block else nullcontext():
        assert read(path, delimiter=delimiter)[0] == table
        assert read(path, delimiter=delimiter, totals=True)[0]["y"] == table["y"][:-1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("n,y\n1,NA\n2,None\n3,EU\n", ["NA", "None", "EU"]),
        ('"n","y"\n1,NA\n2,EU\n', ["NA", "EU"]),
        ('n,y\n1,NA\n2,"Asia, East"\n', ["NA", "Asia, East"]),
        ('n,y\n1,NA\n2,"EU"\n', [None, "EU"]),
    ],
)
def test_na_is_text_unless_its_column_quotes_all_text(tmp_path, text, expected):
    assert read(write(tmp_path, text), header=True)[0]["y"] == expected


def test_a_bare_na_is_no_class(tmp_path):
    path = write(tmp_path, '"","x","y"\n"1",1,"a"\n"2",2,NA\n"3",3,"b"\n')
    with pytest.warns(pt.PlaintreeWarning) as notes:
        assert pt.fit(path, algorithm="id3").classes == ["a", "b"]
    assert any("1 row with a missing 'y'" in str(note.message) for note in notes)


@pytest.mark.parametrize("first", [*combinations("aby", 1), *combinations("aby", 2)])
def test_keys_that_the_first_record_lacks_keep_their_place(tmp_path, first):
    records = [dict.fromkeys(first, 1), {"a": 2, "b": 2, "y": 2}]
    lines = write(tmp_path, "\n".join(map(json.dumps, records)), "rows.jsonl")
    array = write(tmp_path, json.dumps(records, indent=2), "no-suffix")
    assert list(read(lines)[0]) == list(read(array)[0]) == ["a", "b", "y"]
    assert read(lines) == read(array)


def test_a_stray_key_is_not_the_target(tmp_path):
    records = [{"a": 1, "y": 1}] * 20 + [{"a": 1, "y": 1, "remark": "late"}]
    assert list(read(write(tmp_path, json.dumps(records), "rows.json"))[0]) == ["a", "remark", "y"]


def test_records_of_which_none_is_full(tmp_path):
    path = write(tmp_path, '[{"a": 1, "y": 1}, {"b": 2, "y": 2}]', "rows.json")
    assert list(read(path)[0]) == ["a", "b", "y"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("[]", "no rows"), ('[{"a": 1}, 2]', "Item 2"), ('[\n{"a": 1}\n{"a": 2}]', "line 3: Not")],
)
def test_a_faulty_json_array(tmp_path, text, reason):
    with pytest.raises(pt.PlaintreeError, match=reason):
        read(write(tmp_path, text, "rows.json"))


def test_arff_row_weights_are_the_weights(tmp_path):
    header = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"
    path = write(tmp_path, header + "1,a\n1,a\n1,b,{5}\n{0 2}, {0.5}\n", "rows.arff")
    table, options = {"x": [1, 1, 1, 2], "y": list("aaba")}, {"algorithm": "id3"}
    tree = pt.fit(path, **options)
    assert str(tree) == str(pt.fit(table, weights=[1, 1, 5, 0.5], **options))
    assert tree.predict(path).tolist() == list("bbba")
    assert pt.fit(path, weights=[1] * 4, **options).predict({"x": 1}) == "a"


def test_a_workbook_with_a_password():
    with pytest.raises(pt.PlaintreeError, match="has a password"):
        read(Path(__file__).with_name("password.xlsx"))
