"""How each SQL engine quotes, and how it must be asked to compare as `predict` does."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from math import ulp

from plaintree.errors import PlaintreeError, suggestion
from plaintree.text import format_number

_CONTROL = re.compile(r"([\x00-\x1f\x7f])")
_CONTROL_OR_BACKSLASH = re.compile(r"[\x00-\x1f\x7f\\]")


@dataclass(frozen=True)
class Dialect:
    """In each template, `{x}` is a quoted column or literal. A blank reads as NULL."""

    title: str
    identifier: Callable[[str], str]
    string: Callable[[str], str]
    number: Callable[[float], str]  # A literal that is a double, or is read as the nearest one.
    as_number: str
    as_text: str  # Compared by code point, whatever the column's collation.
    plain_text: str
    trimmed: str  # `as_text` without outer spaces, tabs, line ends and no-break spaces.
    is_text: str  # Whether the value is stored as text.
    refusal: str  # A clause of CASE that raises an error with `{message}` where `{test}` is true.
    bind: str  # Works out `{numbers}` once, for `{choice}` to read through `bound`.
    nesting: int = 20  # Levels of CASE for the tree; a test and its column take two more.
    bound: str = "p{n}"
    binding: str = "{x} AS p{n}"
    as_date: str = "CAST({x} AS DATE)"
    date: str = "DATE '{x}'"
    as_moment: str = "CAST({x} AS TIMESTAMP)"
    moment: str = "TIMESTAMP '{x}'"
    as_time: str = "CAST({x} AS TIME)"
    time: str = "TIME '{x}'"
    as_duration: str | None = "CAST({x} AS INTERVAL)"
    duration: str = "INTERVAL '{x}'"
    has_types: bool = True  # False where any column may hold text, and so is cleaned first.
    lowers_dotted_i: bool = True  # Its LOWER makes a plain i of the Turkish capital.
    # By kind, a test for text that the engine would read wrongly, and with no error of its own.
    misread: Mapping[str, str] = field(default_factory=dict)
    as_bounded: str | None = None  # `as_number`, but NaN stays, and is below no upper bound.
    as_numbered_level: str | None = None  # `as_number`, where other text is not an error.
    as_spelt_level: str | None = None  # `as_text`, where the engine would spell 1 as 1.0.
    in_long_list: str | None = None  # Stands for IN with over five values.
    as_double: str = "{x}"
    threshold: Callable[[float], str] | None = None  # Where `number` can be off by one bit.
    greatest: str = "GREATEST({x})"
    truths: tuple[str, str] = ("FALSE", "TRUE")
    level_end: str = ""  # Follows both sides of a comparison, where trailing spaces are ignored.
    folds_names: bool = True  # Quoted names that differ only in case are one name.
    name_bytes: int | None = None  # Longer names are cut short.
    max_characters: int | None = None

    @property
    def lowered(self) -> str:
        return f"LOWER({self.trimmed})"


def find_dialect(name: str) -> Dialect:
    key = re.sub(r"[ _-]", "", str(name).lower())
    if found := DIALECTS.get(_ALIASES.get(key, key)):
        return found
    raise PlaintreeError(
        f"There is no SQL dialect {name!r}.{suggestion(name, DIALECTS)} "
        f"The dialects are {', '.join(DIALECTS)}."
    )


def _doubling(start: str, end: str | None = None) -> Callable[[str], str]:
    """Quoting in which the closing mark is doubled."""
    mark = end or start
    return lambda text: start + text.replace(mark, mark * 2) + mark


_single_quoted = _doubling("'")


def _spliced(character: str, operator: str = "||", start: str = "'") -> Callable[[str], str]:
    """Quoting that spells controls by number, so that no editor or client changes a line end."""
    quote = _doubling(start, "'")

    def string(text: str) -> str:
        pieces = [
            f"{character}({ord(piece)})" if place % 2 else quote(piece)
            for place, piece in enumerate(_CONTROL.split(text))
            if piece or not text
        ]
        return pieces[0] if len(pieces) == 1 else f"({f' {operator} '.join(pieces)})"

    return string


def _backslashed(mark: str, also: str = "") -> Callable[[str], str]:
    special = re.compile(rf"[\x00-\x1f\x7f\\{mark}]{also}")

    def escape(found: re.Match[str]) -> str:
        return f"\\{found[0]}" if found[0] in ("\\", mark) else f"\\u{ord(found[0]):04x}"

    return lambda text: mark + special.sub(escape, text) + mark


def _postgresql_string(text: str) -> str:
    if "\0" in text:
        raise PlaintreeError(f"PostgreSQL's text cannot hold {text!r}, which has a NUL character.")
    # E'...' means the same whatever standard_conforming_strings says.
    if not _CONTROL_OR_BACKSLASH.search(text):
        return _single_quoted(text)
    return "E" + _single_quoted(_CONTROL_OR_BACKSLASH.sub(lambda c: f"\\u{ord(c[0]):04x}", text))


def _mysql_string(text: str) -> str:
    # A backslash means one thing or another by sql_mode; hexadecimal does not.
    if _CONTROL_OR_BACKSLASH.search(text):
        return f"CONVERT(X'{text.encode().hex()}' USING utf8mb4)"
    return _single_quoted(text)


def _spark_identifier(name: str) -> str:
    if "${" in name:
        raise PlaintreeError(f"Spark would read the name {name!r} as holding a variable.")
    return _doubling("`")(name)


def _shortest(number: float) -> str:
    return repr(number + 0.0)


def _with_exponent(number: float) -> str:
    """Without an exponent these engines read a decimal, and round or overflow in its terms."""
    text = format_number(number) if 1e-4 <= abs(number) < 1e15 else _shortest(number)
    return text if "e" in text else f"{text}e0"


def _sqlite_threshold(number: float) -> str:
    """SQLite can round a decimal twice. Where that might miss, divide whole numbers instead."""
    text = format_number(number)
    decimal = Decimal(text)
    _, digits, exponent = decimal.as_tuple()
    is_short = len(digits) <= 15 and abs(int(exponent)) <= 22
    if is_short and abs(decimal - Decimal(number)) < Decimal(ulp(number) * 0.498):
        return text
    whole, divisor = Fraction(number).as_integer_ratio()
    power = max(abs(whole).bit_length() - 53, 0) if divisor == 1 else divisor.bit_length() - 1
    sign, whole = (" * ", whole >> power) if divisor == 1 else (" / ", whole)
    steps = [2**62] * (power // 62) + [2 ** (power % 62)]
    return f"(CAST({whole} AS REAL){sign}{sign.join(map(str, steps))})"


_SQLITE_IS_NUMBER = "{x} = CAST({x} AS NUMERIC)"
# DATE would also take a number, as a Julian day, and a bare time, as 1 January 2000.
_SQLITE_UNREAD_MOMENT = "({x} NOT LIKE '____-%' OR {value} IS NULL)"
_SQLITE_UNREAD_CLOCK = "({x} GLOB '*[^0-9:.]*' OR {x} NOT LIKE '%:%' OR {value} IS NULL)"
# A cast guesses at any other order of day and month, and drops a zone without converting.
_MOMENT_IN_UTC = "'^ *[0-9]{{4}}-[0-9]+-[0-9]+([ T][0-9:.]+(Z|[+]00:?0*)?)? *$'"
# Whichever sql_mode says of backslashes, the string or the pattern reads these escapes alike.
_MYSQL_SPACES = "[ \\t\\n\\r\xa0]+"
_MYSQL_UNREAD_CLOCK = "{x} NOT REGEXP '^-?[0-9]+:[0-9:.]+$'"
_POSTGRESQL_IS_TEXT = "CAST(PG_TYPEOF({x}) AS TEXT) IN ('text', 'character varying', 'character')"
_RAISING = "WHEN {test} THEN ERROR({message} || CAST({x} AS STRING))"
# These engines have no function that raises, but a cast that fails quotes its text.
_FAILING = "WHEN CASE WHEN {test} THEN CAST(CONCAT({message}, {x}) AS INT) END = 0 THEN NULL"
_DOUBLE = "CAST({x} AS DOUBLE)"
_NAN_AS_NULL = "NULLIF(CAST({x} AS DOUBLE), 'NaN')"

DIALECTS = {
    "sqlite": Dialect(
        "SQLite",
        # In double quotes, a column that does not exist would be read as a string.
        identifier=_doubling("`"),
        string=_spliced("CHAR"),
        number=_shortest,
        threshold=_sqlite_threshold,
        nesting=7,
        # A table imported from CSV holds text: numbers, and '' or 'NA' for a blank.
        as_number=f"IIF({_SQLITE_IS_NUMBER}, {{x}} + 0, NULL)",
        as_numbered_level=f"IIF({_SQLITE_IS_NUMBER}, {{x}} + 0, {{x}})",
        as_text="CAST({x} AS TEXT) COLLATE BINARY",
        as_spelt_level="IIF(TYPEOF({x}) = 'real' AND {x} = CAST({x} AS INTEGER), "
        "CAST({x} AS INTEGER), {x})",
        plain_text="{x}",
        trimmed="TRIM({x}, CHAR(32, 9, 10, 13, 160))",
        is_text="TYPEOF({x}) = 'text'",
        # SQLite has no function that raises, but its error for a bad JSON path quotes the path.
        refusal="WHEN {test} THEN JSON_EXTRACT(0, {message} || {x})",
        has_types=False,
        lowers_dotted_i=False,
        misread={
            "number": "{x} <> CAST({x} AS NUMERIC)",
            **dict.fromkeys(("date", "datetime"), _SQLITE_UNREAD_MOMENT),
            **dict.fromkeys(("time", "duration"), _SQLITE_UNREAD_CLOCK),
        },
        # TIME needs two digits for the hour, and drops the fraction of a second.
        as_time="TIME(SUBSTR(IIF({x} LIKE '_:%', '0', '') || {x}, 1, 8)) || "
        "RTRIM(SUBSTR({x}, INSTR({x}, ':') + 6), '.0')",
        time="'{x}'",
        # In seconds. Arithmetic reads as much of a text as is a number.
        as_duration="IIF({x} LIKE '%:%', ROUND({x} * 3600 + SUBSTR({x}, INSTR({x}, ':') + 1) * 60 "
        "+ SUBSTR({x}, INSTR({x}, ':') + 4), 6), NULL)",
        duration="{seconds}",
        as_date="DATE({x})",
        date="'{x}'",
        # DATETIME minds a zone but rounds to milliseconds, so the fraction is carried round it.
        as_moment="DATETIME(SUBSTR({x}, 1, 19) || LTRIM(SUBSTR({x}, 20), '.0123456789')) || SUBSTR("
        "PRINTF('%.6f', IIF(SUBSTR({x}, 20, 1) = '.', CAST(SUBSTR({x}, 20, 7) AS REAL), 0)), 2)",
        moment="'{x}'",
        bind="(SELECT {choice} FROM (SELECT {numbers}))",
        greatest="MAX({x})",
        truths=("0", "1"),
    ),
    "duckdb": Dialect(
        "DuckDB",
        identifier=_doubling('"'),
        string=_spliced("CHR"),
        number=_with_exponent,
        as_number=_NAN_AS_NULL,
        as_bounded=_DOUBLE,
        as_text='CAST({x} AS VARCHAR) COLLATE "binary"',
        as_spelt_level="IF(TYPEOF({x}) IN ('DOUBLE', 'FLOAT'), NULLIF(REGEXP_REPLACE(CAST({x} AS "
        "VARCHAR), '[.]0$', ''), 'nan'), CAST({x} AS VARCHAR))",
        plain_text="CAST({x} AS VARCHAR)",
        trimmed=r"""TRIM(CAST({x} AS VARCHAR) COLLATE "binary", E' \t\n\r' || CHR(160))""",
        is_text="TYPEOF({x}) LIKE 'VARCHAR%'",
        refusal=_RAISING,
        misread={
            "date": "TYPEOF({x}) LIKE 'VARCHAR%' AND CAST({x} AS VARCHAR) !~ " + _MOMENT_IN_UTC,
            "time": "CAST({x} AS VARCHAR) ILIKE '%m%'",  # It would skip the PM of 2:30 PM.
        },
        # DuckDB plans each long IN as a join, and thousands of joins take minutes.
        in_long_list="LIST_CONTAINS([{values}], {x})",
        as_moment="EPOCH_US({x})",
        moment="EPOCH_US(TIMESTAMP '{x}')",
        bind="LIST_TRANSFORM([[{numbers}]], lambda p: {choice})[1]",
        binding="{x}",
        bound="p[{n}]",
    ),
    "postgresql": Dialect(
        "PostgreSQL",
        identifier=_doubling('"'),
        string=_postgresql_string,
        number=_shortest,
        as_number="NULLIF(CAST({x} AS FLOAT8), 'NaN')",
        as_bounded="CAST({x} AS FLOAT8)",
        as_text='CAST({x} AS TEXT) COLLATE "C"',
        plain_text='CAST({x} AS TEXT) COLLATE "C"',
        trimmed=r"""BTRIM(CAST({x} AS TEXT) COLLATE "C", E' \t\n\r\u00a0')""",
        is_text=_POSTGRESQL_IS_TEXT,
        refusal=_FAILING,
        lowers_dotted_i=False,
        misread={
            "date": _POSTGRESQL_IS_TEXT + ' AND CAST({x} AS TEXT) COLLATE "C" !~ ' + _MOMENT_IN_UTC
        },
        as_moment="EXTRACT(EPOCH FROM {x})",
        moment="EXTRACT(EPOCH FROM TIMESTAMP '{x}')",
        as_double="CAST({x} AS FLOAT8)",
        # OFFSET keeps the planner from copying the sums into each place that reads them.
        bind="(SELECT {choice} FROM (SELECT {numbers} OFFSET 0) AS blend)",
        folds_names=False,
        name_bytes=63,
    ),
    "mysql": Dialect(
        "MySQL",
        identifier=_doubling("`"),
        string=_mysql_string,
        number=_with_exponent,
        as_number="{x}",
        as_text="CAST(CONVERT({x} USING utf8mb4) AS BINARY)",
        plain_text="CONVERT({x} USING utf8mb4)",
        trimmed="REGEXP_REPLACE(CONVERT({x} USING utf8mb4), "
        f"'^{_MYSQL_SPACES}|{_MYSQL_SPACES}$', '') COLLATE utf8mb4_bin",
        is_text="COLLATION({x}) <> 'binary'",
        # A failed cast is only a warning here, but an overflow is an error that quotes its sum.
        refusal="WHEN CASE WHEN {test} THEN EXP(999 + LENGTH(CONCAT({message}, {x}))) END "
        "THEN NULL",
        misread={
            "number": "COLLATION({x}) <> 'binary' AND "
            "{x} NOT REGEXP '^ *[-+]?([0-9]+[.]?|[.][0-9])[0-9]*(e[-+]?[0-9]+)? *$'",
            **dict.fromkeys(("date", "datetime"), "{x} NOT REGEXP " + _MOMENT_IN_UTC),
            **dict.fromkeys(("time", "duration"), _MYSQL_UNREAD_CLOCK),
        },
        as_time="CAST({x} AS TIME(6))",
        as_duration="CAST({x} AS TIME(6))",
        duration="TIME '{x}'",
        as_moment="CAST({x} AS DATETIME(6))",
        # MariaDB lets no derived table read the outer row, but JSON_TABLE may.
        bind="(SELECT {choice} FROM JSON_TABLE(JSON_ARRAY({numbers}), '$' COLUMNS ({names})) AS b)",
        binding="{x}",
    ),
    "bigquery": Dialect(
        "BigQuery",
        identifier=_backslashed("`"),
        string=_backslashed("'"),
        number=_shortest,
        as_number="IF(IS_NAN(CAST({x} AS FLOAT64)), NULL, CAST({x} AS FLOAT64))",
        as_bounded="CAST({x} AS FLOAT64)",
        as_text="COLLATE(CAST({x} AS STRING), '')",
        plain_text="CAST({x} AS STRING)",
        trimmed=r"TRIM(COLLATE(CAST({x} AS STRING), ''), ' \t\n\r\u00a0')",
        is_text="TYPEOF({x}) = 'STRING'",
        refusal=_RAISING,
        duration="INTERVAL '{x}' HOUR TO SECOND",
        moment="TIMESTAMP '{x}+00'",
        bind="(SELECT {choice} FROM UNNEST([STRUCT({numbers})]))",
        max_characters=1_024_000,
    ),
    "snowflake": Dialect(
        "Snowflake",
        identifier=_doubling('"'),
        string=_backslashed("'"),
        number=lambda number: f"'{_shortest(number)}'::DOUBLE",
        as_number=_NAN_AS_NULL,
        as_bounded=_DOUBLE,
        as_text="COLLATE(CAST({x} AS VARCHAR), '')",
        plain_text="CAST({x} AS VARCHAR)",
        trimmed=r"TRIM(COLLATE(CAST({x} AS VARCHAR), ''), ' \t\n\r\u00a0')",
        is_text="TYPEOF(TO_VARIANT({x})) = 'VARCHAR'",
        refusal=_FAILING,
        as_duration=None,
        as_moment="DATE_PART(EPOCH_MICROSECOND, {x})",
        moment="DATE_PART(EPOCH_MICROSECOND, CAST('{x} +00:00' AS TIMESTAMP_TZ))",
        bind="TRANSFORM([[{numbers}]], p -> {choice})[0]::{kind}",
        binding="{x}",
        bound="p[{n0}]::DOUBLE",
        folds_names=False,
    ),
    "spark": Dialect(
        "Spark",
        identifier=_spark_identifier,
        string=_backslashed("'", r"|\$(?=\{)"),  # ${name} would be read as a variable.
        number=_with_exponent,
        as_number="NANVL(CAST({x} AS DOUBLE), NULL)",
        as_bounded=_DOUBLE,
        # Spark 3 has no COLLATE, and a pass through bytes drops the collation in Spark 4.
        as_text="CAST(CAST(CAST({x} AS STRING) AS BINARY) AS STRING)",
        plain_text="CAST({x} AS STRING)",
        trimmed=r"BTRIM(CAST(CAST(CAST({x} AS STRING) AS BINARY) AS STRING), ' \t\n\r\u00a0')",
        is_text="TYPEOF({x}) LIKE 'string%'",
        refusal=_RAISING.replace("ERROR", "RAISE_ERROR"),
        as_duration="CAST({x} AS INTERVAL HOUR TO SECOND)",
        duration="INTERVAL '{x}' HOUR TO SECOND",
        bind="TRANSFORM(ARRAY(ARRAY({numbers})), p -> {choice})[0]",
        binding="{x}",
        bound="p[{n0}]",
    ),
    "sqlserver": Dialect(
        "SQL Server",
        identifier=_doubling("[", "]"),
        string=_spliced("NCHAR", "+", "N'"),
        number=_with_exponent,
        nesting=7,
        as_number="{x}",
        as_text="CAST({x} AS NVARCHAR(MAX)) COLLATE Latin1_General_BIN2",
        plain_text="CAST({x} AS NVARCHAR(4000))",
        trimmed="TRIM(N' ' + NCHAR(9) + NCHAR(10) + NCHAR(13) + NCHAR(160) "
        "FROM CAST({x} AS NVARCHAR(MAX)) COLLATE Latin1_General_BIN2)",
        is_text="CAST(SQL_VARIANT_PROPERTY({x}, 'BaseType') AS VARCHAR) LIKE '%char'",
        refusal=_FAILING,
        time="CAST('{x}' AS TIME)",
        as_duration=None,
        level_end="|",
        date="CAST('{x}' AS DATE)",
        as_moment="CAST({x} AS DATETIMEOFFSET)",
        moment="CAST('{x} +00:00' AS DATETIMEOFFSET)",
        bind="(SELECT {choice} FROM (SELECT {numbers}) AS blend)",
        greatest="(SELECT MAX(p) FROM (VALUES {rows}) AS each_class (p))",
        truths=("0", "1"),
    ),
}
_ALIASES = {
    "sqlite3": "sqlite",
    "postgres": "postgresql",
    "mariadb": "mysql",
    "sparksql": "spark",
    "databricks": "spark",
    "tsql": "sqlserver",
    "mssql": "sqlserver",
}
