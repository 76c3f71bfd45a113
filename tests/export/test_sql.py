from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from plaintree.data.schema import Column
from plaintree.errors import PlaintreeError
from plaintree.export.dialects import DIALECTS
from plaintree.tree.model import BLEND
from tests.export import models
from tests.export.engines import Database
from tests.export.models import HOSTILE, among, build, cut, leaf, split

X = [Column("x", "number")]


def stump(column=X[0], at=2.5, **options):
    return build([column], split(cut(0, at), leaf(3, 0), leaf(0, 1), fallback=0), **options)


def parse(sql, dialect):
    names = {"postgresql": "postgres", "sqlserver": "tsql"}
    return pytest.importorskip("sqlglot").parse_one(sql, read=names.get(dialect, dialect))


def case_depth(sql):
    depth = deepest = 0
    for word in sql.replace("(", " ").replace(")", " ").replace(",", " ").split():
        depth += {"CASE": 1, "END": -1}.get(word, 0)
        deepest = max(deepest, depth)
    return deepest


def test_a_small_tree_reads_as_one_would_write_it():
    inner = split(cut(0, 7, blank=1), leaf(0, 2), leaf(1, 0))
    tree = build(X, split(cut(0, 2.5, blank=0), leaf(3, 1), inner))
    opening, guard, *branches = tree.to_sql("mysql").splitlines()
    assert opening == "CASE" and "Column x needs a plain number" in guard
    assert branches == [
        "  WHEN (`x` <= 2.5e0 OR `x` IS NULL) THEN 'a'",
        "  WHEN `x` <= 7 THEN 'b'",
        "  ELSE 'a'",
        "END",
    ]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("style", ["c45", "cart", "auto"])
def test_every_dialect_parses(dialect, style):
    sources = models.every_kind()
    for start in range(0, len(sources), 2):
        chosen = sources[start : start + 2]
        tree = models.random_tree(np.random.default_rng(start), chosen, style, depth=2)
        for output in ("prediction", "probability", "leaf"):
            query = parse(tree.to_sql(dialect, output=output, table="data.rows"), dialect)
            assert len(query.selects) == (4 if output == "probability" else 2)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_parser_reads_hostile_names_and_classes_back(dialect):
    for text in (text for text in HOSTILE if text.isprintable()):
        if dialect in ("mysql", "bigquery") and "\\" in text:
            continue  # MariaDB itself reads these; SQLGlot leaves escapes in BigQuery's names.
        case = parse(stump(Column(text, "number"), classes=(text, "z")).to_sql(dialect), dialect)
        assert {node.name for node in case.walk() if node.key == "column"} == {text}
        case = case.this.selects[0] if dialect == "sqlite" else case  # It cleans its columns first.
        assert case.args["ifs"][-1].args["true"].this == text


@pytest.mark.parametrize("fallback", [BLEND, 1])
def test_sql_server_gets_at_most_ten_levels_of_case(fallback):
    for tree in (models.balanced(12, fallback), models.chain(500, fallback)):
        # COALESCE is itself a CASE there.
        assert case_depth(tree.to_sql("sqlserver")) + 1 <= 10


@pytest.mark.parametrize("fallback", [BLEND, 1])
def test_sqlite_has_room_for_a_query_around_the_deepest_expression(fallback):
    tree = models.balanced(12, fallback)
    rows = {f"x{n}": [0.0, 1.0, None] for n in range(12)}
    with Database("sqlite", rows) as database:
        database.run(f"CREATE TEMP VIEW v AS SELECT * FROM ({tree.to_sql(table='t')})")
        assert [row[-1] for row in database.run("SELECT * FROM v")] == list(tree.predict(rows))


def test_blends_keep_the_size_in_step_with_the_tree():
    assert len(models.chain(2000).to_sql()) < 2.2 * len(models.chain(1000).to_sql())
    assert len(models.balanced(10).to_sql()) < 6 * len(models.balanced(8).to_sql())


def test_sqlite_reads_a_table_imported_as_text():
    tree = build(X, split(cut(0, 9.5, blank=1), leaf(1, 0), leaf(0, 1)))
    rows = {"x": ["2", "10", "-1e3", "", "NA", "?", None]}
    with Database("sqlite", rows) as database:
        assert database.values(tree.to_sql()) == list(tree.predict(rows)) == list("ababbbb")


def test_sqlite_does_not_take_an_absent_column_for_a_string():
    with Database("sqlite", {"z": [1.0]}) as database, pytest.raises(Exception, match="no such"):
        database.values(stump().to_sql())


@pytest.mark.parametrize("dialect", ["duckdb", "postgresql", "mysql"])
def test_a_single_precision_column_is_widened_and_the_cut_is_not_narrowed(dialect):
    tree, stored = stump(at=0.1), np.float32(0.1)
    with Database(dialect, {"z": [1.0]}) as database:
        database.cursor.execute(f"ALTER TABLE t ADD x FLOAT4 DEFAULT {stored}")
        assert database.values(tree.to_sql(dialect)) == [tree.predict({"x": stored})] == ["b"]


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgresql"])
def test_a_moment_with_a_zone_is_read_in_utc(dialect):
    noon = datetime(2024, 3, 1, 12, 0, 0, 500, UTC)
    tree = stump(Column("x", "datetime"), at=round(noon.timestamp() * 1e6))
    east = timezone(timedelta(hours=9))
    rows = {"x": [(noon + timedelta(microseconds=n)).astimezone(east).isoformat() for n in (0, 1)]}
    source = "t" if dialect == "sqlite" else "(SELECT CAST(x AS TIMESTAMPTZ) AS x FROM t) AS zoned"
    with Database(dialect, rows) as database:
        if dialect != "sqlite":
            database.cursor.execute("SET TimeZone = 'America/Lima'")
        found = [label for (label,) in database.run(f"SELECT {tree.to_sql(dialect)} FROM {source}")]
    assert found == list(tree.predict(rows)) == ["a", "b"]


@pytest.mark.parametrize(
    ("dialect", "setting"),
    [
        ("mysql", "SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'"),
        ("mysql", "SET NAMES utf8mb4 COLLATE utf8mb4_unicode_ci"),
        ("postgresql", "SET standard_conforming_strings = off"),
    ],
)
def test_quoting_does_not_depend_on_the_session(dialect, setting):
    levels = ("ends\\", "a\\'b", "plain")
    root = split(among(0, [0, 1, 2]), leaf(1, 0, 0), leaf(0, 2, 0), leaf(0, 0, 1), fallback=BLEND)
    tree = build([Column("c", "category", levels)], root, levels)
    with Database(dialect, {"c": [*levels, None]}) as database:
        database.cursor.execute(setting)
        assert database.values(tree.to_sql(dialect)) == [*levels, levels[1]]


def test_one_probability_is_one_expression():
    with Database("sqlite", {"x": [1.0, 3.0]}) as database:
        sql = stump(classes=(0, 1)).to_sql(output="probability", label="1")
        assert database.values(sql) == [0, 1]


def test_other_names_for_dialects():
    assert stump().to_sql("SQL Server") == stump().to_sql("tsql") == stump().to_sql("sqlserver")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dialect": "postgress"}, "Did you mean 'postgresql'"),
        ({"output": "labels"}, "prediction, probability, leaf"),
        ({"output": "probability"}, "Name the class"),
        ({"output": "probability", "label": "c"}, "y has no class 'c'"),
        ({"label": "a"}, "only to the output 'probability'"),
        ({"table": "a..b"}, "table named ''"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(PlaintreeError, match=message):
        stump().to_sql(**options)


def test_a_regression_tree_has_no_probability():
    with pytest.raises(PlaintreeError, match="regression"):
        stump(classes=()).to_sql(output="probability")


@pytest.mark.parametrize(
    ("names", "refuses", "accepts"),
    [
        (("age", "Age"), "sqlite", "postgresql"),
        (("x" * 63 + "1", "x" * 63 + "2"), "postgres", "duckdb"),
    ],
)
def test_names_that_an_engine_confuses_are_refused(names, refuses, accepts):
    root = split(cut(0, 1), leaf(1, 0), split(cut(1, 1), leaf(1, 0), leaf(0, 1)))
    tree = build([Column(name, "number") for name in names], root)
    assert names[1] in tree.to_sql(accepts)
    with pytest.raises(PlaintreeError, match="cannot tell the column"):
        tree.to_sql(refuses)


def test_what_an_engine_cannot_hold_is_refused():
    with pytest.raises(PlaintreeError, match="BigQuery reads at most"):
        models.chain(5000).to_sql("bigquery")
    with pytest.raises(PlaintreeError, match="NUL"):
        stump(classes=("a\0", "b")).to_sql("postgresql")
    with pytest.raises(PlaintreeError, match="variable"):
        stump(Column("${x}", "number")).to_sql("spark")
    with pytest.raises(PlaintreeError, match="years 1 to 9999"):
        stump(Column("x", "date"), at=4e6).to_sql()
    both = split([cut(0, 1), cut(0, 2)], leaf(1, 0), leaf(0, 1), fallback=BLEND)
    with pytest.raises(PlaintreeError, match="also has surrogates"):
        build(X, both).to_sql()
