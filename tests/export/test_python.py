import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from plaintree.data.schema import Column
from plaintree.errors import PlaintreeError
from plaintree.tree.model import BLEND, PASS
from tests.export import models
from tests.export.engines import check_python, load_module, quietly
from tests.export.models import among, build, cut, leaf, split

Colour = Enum("Colour", {"RED": "red", "ONE": 1, "OTHER": 2.5})
VALUES = [
    *[None, float("nan"), np.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s")],
    *["", " ", "?", "NA", " n/a ", "null", "nan", Decimal("NaN"), np.ma.masked],
    *[0, 1, 2, 7, 1.0, 2.5, True, False, np.int8(1), np.float32(1), np.bool_(True), np.inf],
    *["1", "1.0", " 1 ", "2.5", "007", "7", "true", "False", "1_0", "inf", "red", "RED", b"red"],
    *[np.str_("red"), Decimal("1"), Decimal("2.5"), Fraction(5, 2), *Colour, 10**400],
    *[2**53, 2**53 + 1, float(2**53), str(2**53 + 1), Decimal(2**53 + 1), np.uint64(2**53 + 1)],
    *[date(2024, 3, 1), datetime(2024, 3, 1, 23, 59), datetime(2024, 3, 2, tzinfo=UTC)],
    *[datetime(2024, 3, 2, 1, tzinfo=timezone(timedelta(hours=2))), "2024-03-01", "2024-03-02"],
    *["2024-03-02T01:00+02:00", pd.Timestamp("2024-03-01 00:00:00.000000001"), "03/01/2024"],
    *[pd.Timestamp("2024-03-02 08:00", tz="Asia/Tokyo"), np.datetime64("2024-03-01T12", "ns")],
    *[timedelta(seconds=1), np.timedelta64(3, "s"), time(0, 0, 2), pd.Timedelta(seconds=7)],
]
COLUMNS = [
    (Column("x", "number"), 1.0),
    (Column("x", "integer", (2**53, 2**53 + 1)), 0),
    (Column("x", "date"), 19_783),
    (Column("x", "datetime"), 19_783 * 86_400e6),
    (Column("x", "category", (1, 2, 2.5)), None),
    (Column("x", "category", ("007", "7", "1.0", "true", "red", "?", "2024-03-01")), None),
    (Column("x", "ordered", (False, True)), None),
]


@pytest.mark.parametrize(("column", "at"), COLUMNS)
def test_any_value_is_read_as_predict_reads_it(column, at):
    count = len(column.levels) if at is None else 2
    test = among(0, range(count)) if at is None else cut(0, at)
    tree = build([column], split(test, *(leaf(n, 1) for n in range(count)), fallback=BLEND))
    module = load_module(tree.to_python())
    for value in VALUES:
        row = {"x": value}
        try:
            with quietly():
                expected = tree.apply(row), pytest.approx(tree.predict_proba(row).tolist())
        except PlaintreeError:
            with pytest.raises(ValueError, match="Column 'x'"):
                module["predict"](row)
        else:
            assert (module["apply"](row), module["predict_proba"](row)) == expected, value


def test_it_runs_with_no_package_installed(tmp_path):
    root = split(among(0, [0, 1]), leaf(1, 0), leaf(0, 1))
    tree = build([Column("天气", "category", ("晴", "雨"))], root, ("去", "不去"))
    (tmp_path / "model.py").write_text(tree.to_python(), "utf-8")
    program = "import model; print(ascii(model.predict({model.REQUIRED[0]: '\\u96e8'})))"
    done = subprocess.run(
        [sys.executable, "-S", "-E", "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout.strip(), done.stderr) == (ascii("不去"), "")


def test_a_split_s_column_is_required_and_a_surrogate_s_is_not():
    root = split([cut(0, 1), cut(1, 1)], leaf(1, 0), leaf(0, 1), fallback=1)
    predict = load_module(build([Column(n, "number") for n in "xz"], root).to_python())["predict"]
    assert [predict({"x": None}), predict({"x": None, "z": 0})] == ["b", "a"]
    with pytest.raises(ValueError, match=r"lacks the column 'x'"):
        predict({"z": 0})


def test_surrogates_that_end_in_a_blend():
    tests = [cut(0, 1), among(1, [1, PASS], unseen=PASS)]
    columns = [Column("x", "number"), Column("c", "category", ("p", "q"))]
    tree = build(columns, split(tests, leaf(3, 0), leaf(0, 1), fallback=BLEND))
    check_python(tree, {"x": [0.0, None, None, None, None], "c": ["p", "p", "q", "r", None]})


def test_nesting_stays_shallow_however_deep_the_tree():
    node = leaf(1, 0)
    for step in range(300):
        node = split(cut(0, step), node, leaf(step % 2, 1), fallback=0)
    tree = build([Column("x", "number")], node)
    assert max(len(line) - len(line.lstrip()) for line in tree.to_python().splitlines()) <= 48
    check_python(tree, {"x": [-1.0, 150.0, None]})


def test_the_tree_reads_as_plain_ifs():
    assert (
        "def _node_0(row):\n"
        "    if row['x0'] <= 0.5:\n"
        "        return 1  # 'a'\n"
        "    if row['x0'] <= 1.5:\n"
        "        return 3  # 'b'\n"
        "    return 4  # 'a'\n"
    ) in models.chain(2, fallback=1).to_python()
