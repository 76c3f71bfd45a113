"""Run exports for real, and compare their answers with the tree's own."""

import os
import sqlite3
import warnings
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from urllib.parse import urlsplit

import numpy as np
import pytest

from plaintree.data.values import format_hours
from plaintree.errors import PlaintreeWarning

EMBEDDED = ["sqlite", "duckdb"]
SERVERS = ["postgresql", "mysql"]
TOLERANCE = 1e-9

# Text columns ignore case wherever the engine can do that, as many real tables do.
_TYPES = {
    "sqlite": ["TEXT COLLATE NOCASE", "REAL", "INTEGER", "INTEGER", "TEXT", "TEXT"],
    "duckdb": ["VARCHAR COLLATE NOCASE", "DOUBLE", "BIGINT", "BOOLEAN", "DATE", "TIMESTAMP"],
    "postgresql": ["TEXT COLLATE pg_temp.folded", "FLOAT8", "BIGINT", "BOOL", "DATE", "TIMESTAMP"],
    "mysql": ["TEXT COLLATE utf8mb4_general_ci", "DOUBLE", "BIGINT", "BOOL", "DATE", "DATETIME(6)"],
}
_KINDS = [str, float, int, bool, date, datetime]
_CLOCK_TYPES = {
    "sqlite": {time: "TEXT", timedelta: "TEXT"},
    "duckdb": {time: "TIME", timedelta: "INTERVAL"},
    "postgresql": {time: "TIME", timedelta: "INTERVAL"},
    "mysql": {time: "TIME(6)", timedelta: "TIME(6)"},
}


def _address(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set; `source .ci/services` starts the server")
    return os.environ[variable]


def connect(dialect):
    if dialect == "sqlite":
        return sqlite3.connect(":memory:")
    if dialect == "duckdb":
        return pytest.importorskip("duckdb").connect(config={"threads": 1})
    if dialect == "postgresql":
        address = _address("PLAINTREE_POSTGRESQL")
        connection = pytest.importorskip("psycopg").connect(address, autocommit=True)
        connection.execute(
            "SET jit = off; CREATE COLLATION pg_temp.folded "
            "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
        return connection
    url = urlsplit(_address("PLAINTREE_MARIADB"))
    return pytest.importorskip("pymysql").connect(
        host=url.hostname,
        port=url.port,
        user=url.username,
        password=url.password,
        database=url.path[1:],
    )


class Database:
    """One connection, whose temporary table `t` holds `columns` and a row number."""

    def __init__(self, dialect, columns):
        self.dialect = dialect
        self.connection = connect(dialect)
        self.cursor = self.connection if dialect == "duckdb" else self.connection.cursor()
        columns = {"row number": list(range(len(next(iter(columns.values())))))} | columns
        fields = [f"{self.quote(name)} {self._type(cells)}" for name, cells in columns.items()]
        self.cursor.execute(f"CREATE TEMPORARY TABLE t ({', '.join(fields)})")
        if dialect == "duckdb":
            import pyarrow as pa

            self.cursor.register("given", pa.table(list(columns.values()), list(columns)))
            self.cursor.execute("INSERT INTO t SELECT * FROM given")
            return
        marks = ", ".join(["?" if dialect == "sqlite" else "%s"] * len(columns))
        rows = zip(*(map(self._stored, cells) for cells in columns.values()), strict=True)
        self.cursor.executemany(f"INSERT INTO t VALUES ({marks})", list(rows))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def quote(self, name):
        mark = "`" if self.dialect == "mysql" else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def run(self, query):
        self.cursor.execute(query)
        return self.cursor.fetchall()

    def values(self, expression):
        rows = self.run(f"SELECT {self.quote('row number')}, {expression} FROM t")
        return [value for _, value in sorted(rows)]

    def _type(self, cells):
        (kind,) = {type(cell) for cell in cells if cell is not None} or {float}
        return _CLOCK_TYPES[self.dialect].get(kind) or _TYPES[self.dialect][_KINDS.index(kind)]

    def _stored(self, cell):
        if self.dialect == "sqlite" and isinstance(cell, date | time):
            return cell.isoformat()
        if self.dialect == "sqlite" and isinstance(cell, timedelta):
            return format_hours(cell // timedelta(microseconds=1))
        return None if self.dialect == "mysql" and cell != cell else cell


@contextmanager
def quietly():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PlaintreeWarning)
        yield


def assert_close(got, expected):
    np.testing.assert_allclose(np.array(got, float), expected, rtol=1e-12, atol=TOLERANCE)


def check_sql(tree, columns, dialect):
    with quietly(), Database(dialect, columns) as database:
        predicted = database.values(tree.to_sql(dialect))
        # DuckDB is slow to plan megabytes of SQL, and the other engines check those trees' leaves.
        if dialect != "duckdb" or tree.n_leaves < 1000:
            ends = database.values(tree.to_sql(dialect, output="leaf"))
            assert ends == tree.apply(columns).tolist()
        if tree.task == "regression":
            assert_close(predicted, tree.predict(columns))
            return
        assert predicted == tree.predict(columns).tolist()
        rows = database.run(tree.to_sql(dialect, output="probability", table="t"))
        rows = sorted(rows, key=lambda row: row[0])
        assert_close([row[-len(tree.classes) :] for row in rows], tree.predict_proba(columns))


def load_module(source):
    module = {}
    exec(compile(source.encode(), "exported.py", "exec"), module)
    return module


def check_python(tree, columns):
    module = load_module(tree.to_python())
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    with quietly():
        predicted = list(map(module["predict"], rows))
        assert list(map(module["apply"], rows)) == tree.apply(columns).tolist()
        if tree.task == "regression":
            assert_close(predicted, tree.predict(columns))
            return
        assert predicted == tree.predict(columns).tolist()
        assert_close(list(map(module["predict_proba"], rows)), tree.predict_proba(columns))


def check(tree, columns, engine):
    if engine == "python":
        check_python(tree, columns)
    else:
        check_sql(tree, columns, engine)
