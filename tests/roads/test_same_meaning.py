"""Values that one road could take differently from another, each with its right answer."""

import json
import random
import warnings
from dataclasses import replace
from datetime import date, time, timedelta

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from plaintree.data.schema import Column
from plaintree.export.dialects import DIALECTS
from plaintree.tree.conditions import format_cut, parse_cut
from tests.export.engines import EMBEDDED, SERVERS, Database, check, quietly
from tests.roads.roads import Refusal, by_row, by_script, by_sql, by_table, write_table

GROWN = {"algorithm": "cart", "prune": False, "min_leaf": 1, "min_split": 2}


@pytest.fixture
def train(tmp_path):
    def fit(cells, labels, suffix=".csv", **options):
        table = {"x": list(cells) * 3, "other": [1] * 3 * len(cells), "y": list(labels) * 3}
        with quietly():
            return pt.fit(write_table(table, tmp_path / f"training{suffix}"), **GROWN | options)

    return fit


@pytest.fixture
def roads(tmp_path):
    def answers(tree, cells, dialects=EMBEDDED):
        rows = {"x": cells, "other": [1] * len(cells)}
        in_sql = {dialect: by_sql(tree, rows, dialect) for dialect in dialects}
        return by_table(tree, rows, tmp_path) | by_row(tree, rows) | in_sql

    return answers


def assert_all(answers, expected):
    assert answers == {road: list(expected) for road in answers}


def kinds(tree):
    return [column.kind for column in tree._model.schema.columns]


@pytest.mark.parametrize("dialect", [*EMBEDDED, *SERVERS])
@pytest.mark.parametrize("options", [{}, {"categorical": "x"}])
def test_true_and_false_match_booleans_and_their_numbers(train, dialect, options):
    tree = train(["TRUE", "FALSE"], "ab", **options)
    for cells in ([True, False], [1, 0], ["true", " False"]):
        assert (
            by_sql(tree, {"x": cells}, dialect) == tree.predict({"x": cells}).tolist() == ["a", "b"]
        )


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_booleans_are_a_kind_in_every_format(train, suffix):
    tree = train([True, False], "ab", suffix)
    assert kinds(tree)[0] == "boolean"
    assert [rule.condition for rule in tree.rules()] == ["x = False", "x = True"]


def test_a_word_matches_in_a_case_that_training_never_saw(train, roads):
    tree = train(["Gold", "Tin", "Tin"], "abb")
    assert_all(roads(tree, ["GOLD", " gold\t", "gOLd", "TIN"]), "aaab")
    assert "LOWER(`x`) = 'gold'" in tree.to_sql()


def test_short_codes_and_levels_that_differ_in_case_keep_their_case(roads):
    levels = ["AA", "Aa", "M", "Gold", "gold", "Tin", "Tin "]
    tree = pt.fit(
        {"x": levels + ["rest"] * 3, "other": [1] * 10, "y": list("abcdefgzzz")},
        **GROWN | {"algorithm": "id3"},
    )
    assert_all(roads(tree, [*levels, "aa", "m", "GOLD", " AA"]), "abcdefgzzza")


def test_play_tennis_in_title_case():
    tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
    assert tree.predict({"outlook": "Sunny", "humidity": "High"}) == "no"


def test_a_marker_is_a_blank_everywhere(train, roads, tmp_path):
    tree = train([1, 2, 8, 9, -999], "aabbc", missing="-999", algorithm="auto")
    for cells in ([1, 9, -999], [1.0, 9.0, -999.0], ["1", "9", "-999.0"]):
        assert_all(roads(tree, cells), "abc")
    (tmp_path / "rows.jsonl").write_text('{"x": 1}\n{"x": -999}\n')
    assert tree.predict(tmp_path / "rows.jsonl").tolist() == ["a", "c"]


def test_a_date_may_be_a_marker(train, roads):
    cells = ["2024-01-01", "2024-06-01", "9999-12-31"]
    tree = train(cells, "abc", missing=cells[2], algorithm="auto")
    assert_all(roads(tree, list(map(date.fromisoformat, cells))), "abc")


@pytest.mark.parametrize("dialect", [*EMBEDDED, *SERVERS])
def test_fractions_are_refused_where_training_had_percentages(train, roads, dialect):
    tree = train(["5%", "40%", "60%", "98%"], "aabb")
    for road, answers in roads(tree, [0.05, 0.98], [dialect]).items():
        for answer in [answers] if isinstance(answers, Refusal) else answers:
            assert isinstance(answer, Refusal) and "%" in answer.message, road
    assert_all(roads(tree, ["0.5%", "98 %"], [dialect]), "ab")
    assert by_sql(tree, {"x": [5.0, 98.0, 0.0]}, dialect) == ["a", "b", "a"]


def test_sql_takes_percentages_as_small_as_those_of_training(train):
    tree = train(["0.5%", "1%", "60%", "98%"], "aabb")
    assert by_sql(tree, {"x": [0.5, 98.0]}, "sqlite") == ["a", "b"]
    assert isinstance(by_sql(tree, {"x": [0.05, 0.98]}, "sqlite"), Refusal)


@pytest.mark.parametrize("dialect", [*EMBEDDED, *SERVERS])
def test_the_number_7_finds_007_and_the_text_does_not(train, dialect):
    tree = train(["007", "010", "010", "", "", ""], "abbccc", algorithm="id3")
    for cells in ([7, 10, 8], ["7", "007", "\xa0", None]):
        with quietly():
            assert by_sql(tree, {"x": cells}, dialect, "leaf") == tree.apply({"x": cells}).tolist()
    assert tree.predict({"x": 7}) == "a"
    assert tree.explain({"x": "\xa0"}).blanks == ["x"]


def test_a_count_that_was_only_0_or_1_is_a_number(train, roads):
    assert_all(roads(train([0, 0, 1], "ssr"), [0, 1, 2, 9]), "srrr")


@pytest.mark.parametrize(
    ("algorithm", "in_batches"),
    [("auto", False), ("id3", False), ("c45", False), ("cart", False), ("cart", True)],
)
def test_0_and_1_are_shown_as_values_and_cut_as_numbers(train, algorithm, in_batches, tmp_path):
    grown = train([0, 0, 1] * 9, "ssr" * 9, algorithm=algorithm, out_of_core=in_batches)
    grown.save(tmp_path / "tree.json")
    tree = pt.load(tmp_path / "tree.json")
    assert tree.to_dict() == {"x": {0: "s", 1: "r"}}
    assert [rule.condition for rule in tree.rules()] == ["x = 0", "x = 1"]
    assert tree.predict({"x": [-1, 0, 1, 2, 9]}).tolist() == list("ssrrr")
    assert "only 0 and 1 in x" in str(tree.explain({"x": 9}))
    assert "only 0 and 1" not in str(tree.explain({"x": 1}))
    assert "a number over 1 goes with 1" in str(tree.rules())


def test_an_edit_with_larger_counts_shows_the_cut(train):
    rows = {"x": [0, 1, 2], "other": [1] * 3, "y": list("srr")}
    assert train([0, 0, 1], "ssr").refit(rows).rules()[1].condition == "x >= 0.5"


@pytest.mark.parametrize("dialect", [*EMBEDDED, *SERVERS])
def test_a_dotted_capital_i_is_another_letter(train, roads, dialect):
    tree = train(["Istanbul", "İstanbul", "Izmir", "Bursa", "Bursa"], "abcdd", algorithm="id3")
    assert_all(roads(tree, ["İSTANBUL", "ISTANBUL", "İstanbul", "İzmir"], [dialect]), "babd")


@pytest.mark.parametrize("dialect", [*EMBEDDED, *SERVERS])
@pytest.mark.parametrize(
    ("learned", "strays"),
    [
        (["1.5", "300"], ["abc", "-", "true", "1,234", "1.234.567", "$25"]),
        (
            ["2024-01-05", "2024-07-01"],
            [45400, "soon", "now", "14:30", "04/05/2024", "25/03/24"],
        ),
        (["08:00", "20:00"], [0.8, "noon"]),
    ],
)
def test_sql_stops_at_what_it_would_misread(train, dialect, learned, strays):
    tree = train(learned, "ab")
    assert by_sql(tree, {"x": learned}, dialect) == ["a", "b"]
    for stray in strays:
        assert isinstance(by_sql(tree, {"x": [stray]}, dialect), Refusal), stray


def test_sqlite_cleans_a_column_once_and_then_compares_plainly(train):
    tree = train([9, 100, None], "abc", algorithm="auto")
    branches = tree.to_sql().partition("SELECT CASE")[2]
    assert "WHEN `x` <= 50" in branches and "CAST" not in branches
    assert by_sql(tree, {"x": ["9", "100", "", " NA", "#N/A"]}, "sqlite") == list("abccc")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_serial_numbers_among_dates_are_refused(train, roads, suffix):
    days = [date(2024, 1, n) for n in range(1, 21)]
    with pytest.raises(pt.PlaintreeError, match=r"45400.*lost its format"):
        train([*days, *range(45400, 45420)], "ab" * 20, suffix)
    for road, answers in roads(train(days[:2], "ab", suffix), [45400], []).items():
        refusal = answers if isinstance(answers, Refusal) else answers[0]
        assert "45400" in refusal.message and "date" in refusal.message, road


def test_a_wholly_blank_column_is_named(train, tmp_path):
    tree, rows = train([1, 9], "ab"), {"x": [None] * 3, "other": [1] * 3}
    for data in (rows, write_table(rows, tmp_path / "blank.csv")):
        with pytest.warns(pt.PlaintreeWarning, match="'x' is missing in all 3 rows"):
            tree.predict(data)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        tree.predict({"x": [None] * 40 + [1]})
        tree.predict([{"x": None}])
        train([1, 9, None], "abb").predict(rows)


@pytest.mark.parametrize("library", ["pandas", "dask", "batches"])
@pytest.mark.parametrize("column", ["day", "moment", "amount", "at", "wait", "member"])
def test_a_frame_from_read_csv_gives_the_tree_of_the_path(tmp_path, library, column):
    draw = random.Random(0)
    steps = [draw.randrange(200) for _ in range(400)]
    write = {
        "day": lambda n: str(np.datetime64("2024-01-01") + n),
        "moment": lambda n: str(np.datetime64("2024-01-01T00:00") + 7 * n),
        "amount": lambda n: str(n * 3),
        "at": lambda n: f"{n // 10}:{n % 10 * 5:02}",
        "wait": lambda n: f"{n}:00:00",
        "member": lambda n: "TRUE" if n >= 120 else "false",
    }[column]
    cells = ["?", *map(write, steps[1:])]
    table = {
        "x": cells,
        "noise": [draw.random() for _ in steps],
    }
    table["y"] = ["late" if n >= 120 else "early" for n in steps]
    path = write_table(table, tmp_path / "table.csv")
    with quietly():
        if library == "dask":
            frame = pytest.importorskip("dask.dataframe").read_csv(path, blocksize=3000)
            tree = pt.fit(frame, max_depth=1)
        elif library == "batches":
            tree = pt.fit(path, max_depth=1, out_of_core=True)
        else:
            tree = pt.fit(pd.read_csv(path), max_depth=1)
        expected = pt.fit(path, max_depth=1)
    assert str(tree) == str(expected)
    assert kinds(tree) == kinds(expected) and kinds(tree)[0] != "category"


@pytest.mark.parametrize("library", ["pandas", "dask", "parquet"])
@pytest.mark.parametrize("write", [lambda n: n * 1.5, lambda n: int(n > 50)])
def test_a_marker_among_a_targets_numbers_is_no_class(tmp_path, library, write):
    draw = random.Random(0)
    steps = [draw.randrange(100) for _ in range(400)]
    table = {"x": steps, "y": ["?", *(str(write(n)) for n in steps[1:])]}
    path = write_table(table, tmp_path / "table.csv")
    options = {"algorithm": "cart", "max_depth": 2}
    with quietly():
        if library == "dask":
            data = pytest.importorskip("dask.dataframe").read_csv(path, blocksize=1000)
        elif library == "parquet":
            data, options["out_of_core"] = write_table(table, tmp_path / "table.parquet"), True
        else:
            data = pd.read_csv(path)
        tree, expected = pt.fit(data, **options), pt.fit(path, **options)
        assert str(tree) == str(expected) and "Left out 1 row" in " ".join(tree.notes)
        assert tree.score(table).n_rows == 399


def test_a_marker_stays_a_class_where_the_user_says_so():
    table = {"x": [1, 2, 3], "y": ["0", "1", "?"]}
    assert list(pt.fit(table, categorical="y").classes) == table["y"]
    assert list(pt.TreeClassifier().fit([[1], [2], [3]], table["y"]).classes_) == table["y"]


@pytest.mark.parametrize(
    "cells", [["10", "20"], ["10", "20", ""], ["02134", "10001", "?"], ["45:30", "1:02:03"]]
)
def test_text_that_a_user_kept_as_text_stays_text(cells):
    assert kinds(pt.fit({"x": cells, "y": list("abc")[: len(cells)]})) == ["category"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("algorithm", ["auto", "c45", "cart"])
@pytest.mark.parametrize(("kind", "cut"), [("time", "12:00"), ("duration", "12:00:00")])
def test_half_hours_are_cut_at_noon(train, roads, suffix, algorithm, kind, cut, tmp_path):
    cells = [time(h, 30) if kind == "time" else timedelta(hours=h, minutes=30) for h in range(24)]
    tree = train(cells, "m" * 12 + "a" * 12, suffix, algorithm=algorithm)
    if (kind, suffix) == ("duration", ".csv"):
        kind, cut = "time", "12:00"  # As text, short durations look like times of day.
    assert kinds(tree)[0] == kind and tree.n_leaves == 2
    assert tree.rules()[0].condition in (f"x <= {cut}", f"x < {cut}")
    assert_all(roads(tree, ["20:00:00", "9:15:00"]), "am")
    if algorithm == "auto":
        tree.plot(tmp_path / "tree.svg", data={"x": cells, "y": list("m" * 12 + "a" * 12)})
        assert cut in (tmp_path / "tree.svg").read_text()


@pytest.mark.parametrize("engine", ["python", *EMBEDDED, *SERVERS])
@pytest.mark.parametrize(
    "values",
    [
        [time(0), time(9, 0, 0, 1), time(9, 0, 0, 2), time(9, 0, 10), time(23, 59, 59)],
        [timedelta(0), timedelta(microseconds=1), timedelta(hours=9), timedelta(hours=100)],
    ],
)
def test_clocks_are_exact_to_the_microsecond(values, engine):
    tree = pt.fit({"x": values, "y": list("abcde")[: len(values)]}, **GROWN)
    assert tree.n_leaves == len(values)
    check(tree, {"x": [*values, None]}, engine)


def test_a_duration_as_the_target_is_in_seconds():
    tree = pt.fit({"x": [0, 5], "y": [timedelta(seconds=1.5), timedelta(minutes=1)]}, **GROWN)
    assert tree.predict({"x": [0, 5]}).tolist() == [1.5, 60]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_or_refuses_each_reading(train, dialect):
    sqlglot = pytest.importorskip("sqlglot")
    read = {"postgresql": "postgres", "sqlserver": "tsql"}.get(dialect, dialect)
    for cells in (["5%", "9%"], ["1,5", "2,5"], ["8:00", "9:00"], ["25/01/2024", "26/02/2024"]):
        sqlglot.parse_one(train(cells, "ab", missing=["-9", "n.k."]).to_sql(dialect), read=read)
    tree = train(["30:00:00", "40:00:00"], "ab")
    if dialect in ("snowflake", "sqlserver"):
        with pytest.raises(pt.PlaintreeError, match="no type for durations"):
            tree.to_sql(dialect)
    else:
        sqlglot.parse_one(tree.to_sql(dialect), read=read)


@pytest.mark.parametrize("kind", ["time", "duration", "date", "datetime", "number"])
def test_a_printed_cut_reads_back(kind):
    column, draw = Column("x", kind), random.Random(kind)
    span = {"time": 86_400 * 10**6, "date": 30_000}.get(kind, 10**12)
    for _ in range(200):
        cut = draw.randrange(span) * (1 if kind == "time" else draw.choice([1, -1]))
        cut -= cut % draw.choice([1, 10**6, 60 * 10**6, 86_400 * 10**6]) if kind != "date" else 0
        assert parse_cut(column, format_cut(column, cut)) == cut


def test_amounts_padded_with_zeros_get_a_note(train):
    cells = [f"{n:05}" for n in range(0, 300, 10)]
    (note,) = [note for note in train(cells, "ab" * 15).notes if "zero" in note]
    assert "'x' as categories" in note and "--numeric" in note
    assert not any("zero" in note for note in train(cells, "ab" * 15, categorical="x").notes)


@pytest.mark.parametrize("options", [{}, {"suffix": ".xlsx"}, {"out_of_core": True}])
def test_numeric_reads_padded_amounts_as_numbers(train, roads, options):
    tree = train(
        [f"{n:05}" for n in range(0, 300, 10)], "a" * 15 + "b" * 15, numeric="x", **options
    )
    assert kinds(tree)[0] == "number" and not any("zero" in note for note in tree.notes)
    assert_all(roads(tree, ["00015", "00295"], [*EMBEDDED]), "ab")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"numeric": "z"}, "no column 'z'"),
        ({"numeric": "y"}, "'a' in column 'y' is not a number"),
        ({"numeric": "x", "categorical": "x"}, "both numeric and categories"),
    ],
)
def test_numeric_refuses_what_it_cannot_do(train, options, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        train(["01", "02"], "ab", **options)


def test_one_row_needs_only_the_columns_on_its_path():
    tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
    row = {"outlook": "sunny", "humidity": "high"}
    assert tree.predict(row) == tree.predict(row, threads=1) == tree.explain(row).prediction == "no"
    assert tree.plot(highlight=row)
    answers = by_row(tree, {"outlook": ["overcast", "rain"]})
    for road, (answer, refusal) in answers.items():
        assert answer == "yes" and "'wind'" in refusal.message, road


def test_the_form_reads_amounts_as_training_wrote_them(train, open_report):
    for cells, typed in (
        (["5.556,30", "20.000,00"], ["12.500", "12.500,00", "12,5", "30.000", "1e5"]),
        (["5%", "20%"], ["13%", "0.5%", "13", "0.13"]),
        (["$1,000", "$50,000"], ["$36,000", "36000", "-$36,000", "€36,000", "ten"]),
    ):
        tree = train(cells, "ab")
        found = by_script(open_report(tree), tree, {"x": typed})
        for answer, expected in zip(found, by_row(tree, {"x": typed})["dict"], strict=True):
            assert (
                isinstance(answer, Refusal) if isinstance(expected, Refusal) else answer == expected
            )
    assert train(["5.556,30", "9.000,00"], "ab").predict({"x": "12.500"}) == "b"


@pytest.mark.parametrize("engine", ["python", *EMBEDDED])
@pytest.mark.parametrize("n_classes", [2, 3, 4])
@pytest.mark.parametrize("cutoff", [0.1, 0.3, 0.7])
def test_exports_follow_the_cut_off_on_shared_rows(engine, n_classes, cutoff):
    draw = random.Random(n_classes)
    rows = {name: [draw.choice([None, 1.0, 2.0, 3.0]) for _ in range(80)] for name in "pq"}
    labels = ["abcd"[int((p or 0) + draw.random() * 2) % n_classes] for p in rows["p"]]
    model = pt.fit(rows | {"y": labels}, algorithm="c45", prune=False)._model
    check(pt.Tree(replace(model, positive=1, cutoff=cutoff)), rows, engine)


def test_sql_gives_the_risk_where_every_leaf_has_one_label():
    rows = {"x": [1] * 20 + [2] * 20, "y": ["good"] * 34 + ["bad"] * 6}
    tree = pt.fit(rows, algorithm="id3")
    with Database("sqlite", {"x": [1, 2]}) as database:
        assert [row[-2:] for row in database.run(tree.to_sql(table="t"))] == [
            ("good", 0),
            ("good", 0.3),
        ]
        assert database.values(tree.to_sql()) == ["good", "good"]
    assert "0.3" in tree.to_sql() and "p_bad" in tree.to_sql()


@pytest.mark.parametrize(
    "cells",
    [["25/01/2024", "26/02/2024"], ["$1,200.50", "$3,000"], ["5%", "9%"], ["Gold", "GOLD.", "Tin"]],
)
def test_the_text_in_json_is_learned_as_that_of_a_csv_file(train, cells, tmp_path):
    labels = "aab"[-len(cells) :]
    records = [{"x": x, "other": 1, "y": y} for x, y in zip(cells, labels, strict=True)]
    (tmp_path / "rows.json").write_text(json.dumps(records * 3))
    with quietly():
        tree = pt.fit(tmp_path / "rows.json", **GROWN)
    assert str(tree) == str(train(cells, labels))
    assert tree.predict(tmp_path / "rows.json").tolist() == list(labels * 3)


def test_a_model_of_version_1_reads_a_file_as_it_did(tmp_path):
    table = {"x": ["NA", "New York", "b", "b"], "y": list("pqrr")}
    pt.fit(table, algorithm="id3").save(tmp_path / "tree.json")
    document = json.loads((tmp_path / "tree.json").read_text())
    (tmp_path / "tree.json").write_text(json.dumps(document | {"version": 1}))
    (tmp_path / "rows.csv").write_text('"x","z"\nNA,1\n"new  york.",1\n"b",1\n')
    assert pt.load(tmp_path / "tree.json").predict(tmp_path / "rows.csv").tolist() == list("pqr")
