"""New values are read by the training schema, a column at a time or one at a time."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from plaintree import PlaintreeError
from plaintree.data.match import match_column, unseen_message, value_encoder
from plaintree.data.schema import BLANK, UNSEEN, Column
from plaintree.data.vectors import read_vector

NAN = np.nan
CODES = Column("c", "category", (1, 2, 3))
TEXT = Column("c", "category", ("007", "1", "1.0", "2024-01-01", "True"))
LONG = Column("c", "integer", (-(2**70), 5, 2**60, 2**60 + 2, 2**64 - 2))
DAY = 19723  # 2024-01-01


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        (CODES, [1.0, 3.0, NAN, 2.5], [0, 2, BLANK, UNSEEN]),
        (CODES, ["1", "2.0", "", "?", "x", "0_1"], [0, 1, BLANK, BLANK, UNSEEN, UNSEEN]),
        (CODES, pd.Categorical([3, 1], [3, 9, 1]), [2, 0]),
        (TEXT, ["7", "1.0", "1", "01"], [UNSEEN, 2, 1, UNSEEN]),
        (TEXT, [7, 1.0], [0, 1]),
        (TEXT, [dt.date(2024, 1, 1)], [3]),
        (Column("c", "category", ("False", "True")), [True, False], [1, 0]),
        (Column("c", "ordered", (False, True)), ["true", "FALSE", 1, 0.0], [1, 0, 1, 0]),
        (Column("c", "ordered", (0, 1)), [True, False], [1, 0]),
        (Column("c", "category", ("", "?")), ["?", ""], [1, 0]),
        (
            Column("c", "number"),
            ["1e3", " 2 ", "NA", "", None, "-inf"],
            [1e3, 2, *[NAN] * 3, -np.inf],
        ),
        (Column("c", "number"), [True, None], [1, NAN]),
        (Column("c", "date"), ["2024-01-01", "2024-01-02T23:00", "NA"], [DAY, DAY + 1, NAN]),
        (Column("c", "date"), [dt.datetime(1969, 12, 31, 23)], [-1]),
        (Column("c", "date"), [NAN, NAN], [NAN, NAN]),
        (Column("c", "datetime"), [dt.date(1970, 1, 2)], [86_400e6]),
        (Column("c", "datetime"), ["1970-01-01T01:00:01+01:00"], [1e6]),
        (Column("c", "datetime"), np.array([1500], "M8[ns]"), [1]),
        (LONG, np.array([5, 6, 2**60, 2**60 + 1, 2**60 + 3]), [1, 2, 2, 3, 4]),
        (LONG, np.array([0, 2**64 - 2, 2**64 - 1], "u8"), [1, 4, 5]),
        (LONG, np.array([-3, 100], "i1"), [1, 2]),
        (LONG, [str(2**60 + 1), None], [3, NAN]),
        (LONG, [2**80, -(2**80), None], [5, 0, NAN]),
        (LONG, [5.5, np.inf, NAN], [2, 5, NAN]),
    ],
)
def test_columns_and_single_values_encode_alike(column, values, expected):
    np.testing.assert_array_equal(match_column(column, read_vector(values))[0], expected)
    np.testing.assert_array_equal(list(map(value_encoder(column), values)), expected)


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        ("number", "ten", "'c' needs a number, not 'ten'"),
        ("number", dt.date(2024, 1, 1), "'c' needs a number"),
        ("date", "03/04/2024", "'c' could have the day or the month first"),
        ("date", "03/04/2024", "In a frame or a dict, write the date year first"),
        ("number", "1,500", "In a frame or a dict, pass a number"),
        ("date", 20240101, "'c' needs a date such as"),
    ],
)
def test_a_value_of_the_wrong_kind_is_refused(kind, value, message):
    with pytest.raises(PlaintreeError, match=message):
        match_column(Column("c", kind), read_vector([value]))
    with pytest.raises(PlaintreeError, match=message):
        value_encoder(Column("c", kind))(value)


def test_the_warning_stays_short_however_many_values_are_new():
    _, unseen = match_column(CODES, read_vector([*range(1000), 500, 500]))
    message = unseen_message({"c": unseen})
    assert "column 'c' has 500 (3 rows), 0 (1 row)" in message
    assert message.endswith("992 others (992 rows).")
