"""Every kind of in-memory data gives the same encoded table."""

import datetime as dt
import enum
import tracemalloc
from collections import namedtuple
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plaintree import PlaintreeError, limits
from plaintree.api.inputs import load_table
from plaintree.data import load
from plaintree.data.frames import open_frame
from plaintree.data.new_rows import encode_rows


def records(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def in_chunks(columns):
    table = pa.table(columns)
    return pa.concat_tables([table[:1], table[:0], table[1:]])


CONTAINERS = {
    "dict": dict,
    "records": records,
    "namedtuples": lambda c: [namedtuple("Row", c)(**row) for row in records(c)],
    "object arrays": lambda c: {name: np.array(cells, object) for name, cells in c.items()},
    "pandas object": lambda c: pd.DataFrame(c, dtype=object),
    "pandas arrow": lambda c: pa.table(c).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "polars lazy": pl.LazyFrame,
    "arrow": pa.table,
    "arrow chunks": in_chunks,
    "arrow stream": lambda c: pa.table(c).to_reader(),
}


def decoded(column, values):
    """Undo the encoding as the schema describes it."""
    if column.has_levels:
        return [None if code < 0 else column.levels[code] for code in values]
    epoch = dt.datetime(1970, 1, 1)
    undo = {
        "number": float,
        "integer": lambda rank: column.levels[int(rank)],
        "date": lambda days: (epoch + dt.timedelta(days=int(days))).date(),
        "time": lambda ticks: (epoch + dt.timedelta(microseconds=int(ticks))).time(),
        "duration": lambda ticks: ticks / 1e6,
        "datetime": lambda ticks: epoch + dt.timedelta(microseconds=int(ticks)),
    }[column.kind]
    return [None if np.isnan(value) else undo(value) for value in values]


def one_column(values, **options):
    table = load_table({"x": values, "y": ["a"] * len(values)}, **options)
    return table.schema.columns[0], decoded(table.schema.columns[0], table.columns[0])


CELLS = [
    st.floats(allow_nan=False),
    st.integers(-3, 3),
    st.integers(0, 1),
    st.integers(-(2**63), 2**63 - 1),
    st.booleans(),
    st.text("ab ?天", max_size=2),
    st.dates(dt.date(1700, 1, 1), dt.date(2200, 1, 1)),
    st.datetimes(dt.datetime(1800, 1, 1), dt.datetime(2200, 1, 1)).filter(lambda m: m.microsecond),
]


@pytest.mark.parametrize("container", CONTAINERS)
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.sampled_from(CELLS).flatmap(lambda c: st.lists(st.none() | c, min_size=1, max_size=8)))
def test_encoding_loses_nothing_and_new_rows_encode_alike(container, cells):
    columns = {"x": cells, "y": ["a"] * len(cells)}
    table = load_table(CONTAINERS[container](columns))
    (column,) = table.schema.columns
    assert decoded(column, table.columns[0]) == cells
    assert column.has_blanks == (None in cells)
    assert table.schema == load_table(columns).schema
    again = encode_rows(open_frame(CONTAINERS[container](columns)), table.schema)
    np.testing.assert_array_equal(again.columns[0], table.columns[0])


class Colour(enum.Enum):
    RED = "red"


NOON = dt.datetime(2024, 1, 1, 12)
PARIS = pd.to_datetime([NOON, None]).tz_localize("Europe/Paris")
NOON_IN_PARIS = [dt.datetime(2024, 1, 1, 11), None]


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (pd.array([2, None], "Int8"), "number", [2, None]),
        (pd.array([2.5, None], "Float32"), "number", [2.5, None]),
        (pd.array([True, None], "boolean"), "boolean", [True, None]),
        (pd.array(["b", None], "string[python]"), "category", ["b", None]),
        (pd.Series(["b", None]), "category", ["b", None]),
        (pd.array([2**60 + 1, None], "Int64"), "integer", [2**60 + 1, None]),
        (np.array([2**64 - 1, 2**64 - 2], "u8"), "integer", [2**64 - 1, 2**64 - 2]),
        ([2**70 + 1, None, 2**70], "integer", [2**70 + 1, None, 2**70]),
        (pl.Series([2**70 + 1, 3], dtype=pl.Int128), "integer", [2**70 + 1, 3]),
        ([Decimal("1.5"), Decimal("NaN"), None], "number", [1.5, None, None]),
        (pa.array([Decimal("1.5"), None]), "number", [1.5, None]),
        (PARIS, "datetime", NOON_IN_PARIS),
        (list(PARIS), "datetime", NOON_IN_PARIS),
        (pa.array(PARIS), "datetime", NOON_IN_PARIS),
        (pl.Series(pa.array(PARIS)), "datetime", NOON_IN_PARIS),
        (pd.to_datetime(["2024-01-01", None]), "date", [NOON.date(), None]),
        (pd.PeriodIndex(["2024-01"], freq="M"), "date", [NOON.date()]),
        (pd.to_timedelta(["90s", None]), "duration", [90, None]),
        (pl.Series([dt.timedelta(days=1), None]), "duration", [86400, None]),
        ([dt.time(1, 0, 5)], "time", [dt.time(1, 0, 5)]),
        ([1, "a", 2.5, None, np.nan, pd.NA, pd.NaT], "category", [1, "a", 2.5, *[None] * 4]),
        ([np.float32(0.5), np.int8(3)], "number", [0.5, 3]),
        ([Colour.RED, b"blue"], "category", ["red", "blue"]),
        (np.array(["b", "a"]), "category", ["b", "a"]),
        (np.array([1.5, 2], ">f8"), "number", [1.5, 2]),
        (np.array([1.5, 2], "f2"), "number", [1.5, 2]),
        (np.ma.array([3, 4], mask=[False, True]), "number", [3, None]),
        (pd.arrays.SparseArray([3, np.nan]), "number", [3, None]),
        (pa.array(["b", None], pa.string_view()), "category", ["b", None]),
        (pd.cut([1, 5], [0, 2, 9]), "ordered", ["(0, 2]", "(2, 9]"]),
        ([0.0, 1.0, np.nan], "number", [0, 1, None]),
        ([0, 1] * 100 + [2], "number", [0, 1] * 100 + [2]),
        (["", "NA", "?"], "category", ["", "NA", "?"]),
        (range(2, 4), "number", [2, 3]),
    ],
)
def test_each_dtype(values, kind, expected):
    column, found = one_column(values)
    assert (column.kind, found) == (kind, expected)


@pytest.mark.parametrize("late", ["z", 5, None, np.nan, b"z", "\ud800", NOON.date()])
def test_a_late_value_in_a_long_column_of_text_is_read_as_in_a_short_one(late):
    long, short = one_column(["b", "a"] * 20_000 + [late]), one_column(["b", "a", late])
    assert long[0] == short[0]
    assert long[1][-3:] == short[1]


@pytest.mark.parametrize(
    ("values", "levels", "kind"),
    [
        (pd.Categorical(["a", "z"], ["z", "m", "a"]), ("z", "m", "a"), "category"),
        (pd.Categorical(["a", "z"], ["z", "m", "a"], ordered=True), ("z", "m", "a"), "ordered"),
        (pa.array(pd.Categorical(["a", None], ["z", "m", "a"])), ("z", "m", "a"), "category"),
        (pl.Series(["a", None], dtype=pl.Enum(["z", "m", "a"])), ("z", "m", "a"), "ordered"),
        (pl.Series(["z", "a", "m"], dtype=pl.Categorical)[:2], ("a", "z"), "category"),
        (["z", 10, "a", 9], (9, 10, "a", "z"), "category"),
    ],
)
def test_levels_are_declared_or_sorted(values, levels, kind):
    column, _ = one_column(values)
    assert (column.levels, column.kind) == (levels, kind)
    assert load_table({"x": range(len(values)), "y": values}).schema.classes == levels


def test_options_override_a_columns_kind():
    column, cells = one_column([3.0, None, 1.0], categorical="x")
    assert (column.kind, repr(column.levels), cells) == ("category", "(1, 3)", [3, None, 1])
    column, cells = one_column([3, 1], ordered={"x": ["3", "2", "1"]})
    assert (column.kind, column.levels, cells) == ("ordered", ("3", "2", "1"), ["3", "1"])
    assert one_column([NOON.date()], categorical=["x"])[1] == ["2024-01-01"]
    assert one_column(pd.Categorical(["a"], ordered=True), categorical="x")[0].kind == "category"


@pytest.mark.parametrize(
    ("target", "task"),
    [
        ([0.5, 1, 2], "regression"),
        ([1.0] * 999 + [0.5], "regression"),
        (list(range(21)), "regression"),
        ([0] * 999 + list(range(21)), "regression"),
        (list(range(20)), "classification"),
        ([1.0, 500_000.0], "classification"),
        (pd.Categorical([0.5, 1.5]), "classification"),
    ],
)
def test_the_target_decides_the_task(target, task):
    assert load_table({"x": range(len(target)), "y": target}).schema.task == task


def test_rows_without_a_target_or_a_weight_are_dropped_and_take_their_levels_along():
    data = {"x": list("pqrs"), "y": ["a", None, "c", "b"], "w": [1, 1, 0, 2]}
    table = load_table(data, weights="w")
    assert (table.schema.names, table.schema.target) == (("x",), "y")
    assert (table.schema.classes, table.schema.columns[0].levels) == (("a", "b"), ("p", "s"))
    assert (table.weights.tolist(), table.dropped.tolist()) == ([1, 2], [1, 2])
    left_out = ("Left out 1 row with a missing 'y'.", "Left out 1 row of zero weight.")
    assert table.notes[:2] == left_out


def test_a_target_passed_beside_its_own_frame_is_not_learned_from():
    frame = pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})
    for target in (frame["y"], frame[["y"]], pl.Series(frame["y"])):
        table = load_table(frame, target)
        assert (table.schema.names, table.schema.target) == (("x",), "y")


def test_an_ignored_column_is_never_read():
    table = load_table({"x": [1, 2], "junk": [[1], [2]], "y": [1, 2]}, ignore="junk")
    assert table.schema.names == ("x",)


def test_numbers_and_category_codes_are_not_copied():
    n_rows = 200_000
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"n{i}": rng.random(n_rows, np.float32) for i in range(10)})
    for i in range(10):
        frame[f"c{i}"] = pd.Categorical.from_codes(rng.integers(0, 3, n_rows), list("cab"))
    load_table(frame)  # What it imports is not to be measured.
    tracemalloc.start()
    table = load_table(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n_rows  # The ten columns of codes would take more.
    assert np.shares_memory(table.columns[0], frame["n0"].to_numpy())
    grid = rng.random((50, 3))
    assert np.shares_memory(load_table(grid).columns[1], grid)


def test_threads_encode_text_alike():
    words = np.random.default_rng(0).choice(list("abcdef"), (60_000, 3))
    one, two = (load_table(pd.DataFrame(words), threads=threads) for threads in (1, 2))
    np.testing.assert_array_equal(one.columns, two.columns)
    assert two.columns[0].dtype == np.int8
    assert decoded(two.schema.columns[1], two.columns[1]) == words[:, 1].tolist()


XY = {"colour": ["r", "g"], "y": ["a", "b"]}


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"x": [], "y": []}, {}, "no rows"),
        ([], {}, "no rows"),
        ({}, {}, "no columns"),
        (pd.DataFrame({"x": [], "y": []}), {}, "no rows"),
        ({"y": [1, 2]}, {}, "no column to predict 'y'"),
        (None, {}, "must be a path"),
        (pd.Series([1, 2]), {}, "single column"),
        (np.zeros(3), {}, "2-D"),
        ([1, 2], {}, "Row 1 is 1"),
        ([[1, 2], [1]], {}, "Row 2 has 1 value"),
        ([{"x": 1}, [1]], {}, "Row 2 is not a dict"),
        ({"x": [1, 2], "y": [1]}, {}, "'y' has 1 value, but 'x' has 2"),
        ({"x": [1, 2], "y": 1}, {}, "'y' must be a list"),
        ({"x": [[1], [2]], "y": [1, 2]}, {}, "not a list .in column 'x'"),
        ({"x": [1j, 2], "y": [1, 2]}, {}, "Complex.*'x'"),
        ({"x": [10**400, 2.5], "y": [1, 2]}, {}, "308 digits.*'x'"),
        ({"x": [1, 2], "y": [None, None]}, {}, "'y' is missing in every row"),
        ({"x": [1, 2], "y": [0.5, np.inf]}, {}, "'y' holds an infinite"),
        ({"x": ["a" * (limits.MAX_CELL_CHARACTERS + 1)], "y": [1]}, {}, "'x' has a cell of over"),
        ({"x": range(1001), "y": range(1001)}, {"task": "classification"}, "limit is 1,000"),
        (np.zeros((1, limits.MAX_COLUMNS + 1)), {}, "limit is 100,000"),
        (np.broadcast_to(False, (load.MAX_ROWS_IN_MEMORY + 1, 2)), {}, "limit in memory"),
        (pd.DataFrame([[1, 2, 3]], columns=list("aay")), {}, "Duplicate column names: 'a'"),
        ([[1, 2, 3]], {"columns": ["a"]}, "columns must list 3 names"),
        (XY, {"columns": ["a", "b"]}, "names its own columns"),
        (XY, {"target": "color"}, "Did you mean 'colour'"),
        (XY, {"target": "zzz"}, "The columns are 'colour' and 'y'"),
        (XY, {"target": [1]}, "target has 1 value, but the data has 2 rows"),
        (XY, {"target": "y", "ignore": "y"}, "cannot be ignored"),
        (XY, {"ignore": ["Colour"]}, "ignore: .*Did you mean 'colour'"),
        (XY, {"ordered": ["colour"]}, "ordered must be a dict"),
        (XY, {"ordered": {"colour": ["r"]}}, "lack 'g'"),
        (XY, {"ordered": {"colour": ["r", "g", "r"]}}, "each level of 'colour' once"),
        (XY, {"ordered": {"colour": ["r", "g"]}, "categorical": "colour"}, "in both"),
        (XY, {"task": "regresion"}, "Did you mean 'regression'"),
        (XY, {"task": "regression"}, "'y' must hold numbers"),
        (XY, {"weights": [1, -1]}, "row 2 has -1"),
        (XY, {"weights": [np.nan, 1]}, "row 1 has .*NaN"),
        (XY, {"target": pd.DataFrame(XY)}, "one value a row"),
        (XY, {"target": {"a": 1, "b": 2}}, "not a dict .in target"),
        (XY, {"weights": [1e308, 1e308]}, "rescale"),
        (XY, {"weights": [0, 0]}, "All weights are zero"),
        (XY | {"z": [1, 2]}, {"weights": "colour"}, "weights must hold numbers"),
        (XY, {"delimiter": ";"}, "delimiter applies only to data in a file"),
        (XY, {"threads": 0}, "threads must be"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(data, options, message):
    with pytest.raises(PlaintreeError, match=message):
        load_table(data, **options)
