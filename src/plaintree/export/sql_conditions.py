"""Conditions in SQL. Each is true for just the rows that meet it, and false or NULL for others."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from math import isinf

from plaintree.data.levels import LevelFinder
from plaintree.data.schema import BLANK, Column, Level
from plaintree.data.values import EXACT_IN_A_FLOAT, read_number
from plaintree.errors import PlaintreeError
from plaintree.export.decisions import DecisionNode, Outcome, comparisons, decision_nodes, moment_at
from plaintree.export.dialects import Dialect
from plaintree.tree.conditions import Condition, format_level
from plaintree.tree.model import Model

_GROUP = 24  # Engines read a + b + c as a tree that deepens with each term, and limit its depth.
_ALWAYS, _NEVER = "1 = 1", "1 = 0"
_TRUTHS = (("false", "0", "0.0"), ("true", "1", "1.0"))
_SHORT_OF_INFINITY = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


class ConditionWriter:
    """Writes one model's conditions in one dialect."""

    def __init__(self, model: Model, dialect: Dialect) -> None:
        self.dialect, self.decisions = dialect, decision_nodes(model)
        columns = [model.schema.columns[index] for index in model.used_columns]
        _refuse_clashes(columns, dialect)
        self._columns = {
            column.name: (_Levels if column.has_levels else _Quantity)(column, dialect)
            for column in columns
        }

    def takes(self, decision: DecisionNode, outcome: Outcome, indent: str) -> str:
        if not decision.surrogates:
            return self.meets(outcome.condition)
        *clauses, (last, _) = decision.clauses(outcome)
        lines = [
            f"{self.meets(sent)} THEN 1 WHEN {self.meets(seen)} THEN 0" for sent, seen in clauses
        ]
        asked = f"\n{indent}          WHEN ".join([*lines, self.meets(last)])
        return f"CASE WHEN {asked} THEN 1 ELSE 0 END = 1"

    def meets(self, condition: Condition, blank: bool | None = None) -> str:
        """`blank`, if given, says whether blanks meet it, in place of the condition's own word."""
        blank = condition.blank if blank is None else blank
        return self._columns[condition.column.name].meets(condition, blank)

    def is_blank(self, column: Column) -> str:
        return self._columns[column.name].is_blank


def join_terms(operator: str, terms: Sequence[str]) -> str:
    while len(terms) > _GROUP:
        starts = range(0, len(terms), _GROUP)
        terms = [f"({operator.join(terms[start : start + _GROUP])})" for start in starts]
    return operator.join(terms)


def quote_name(name: str, dialect: Dialect) -> str:
    if not name or "\0" in name:
        raise PlaintreeError(f"{dialect.title} cannot have a column or a table named {name!r}.")
    return dialect.identifier(name)


def exact_number(number: float | int, dialect: Dialect) -> str:
    if isinstance(number, int):
        return str(number)
    if isinf(number):
        raise PlaintreeError(f"This tree has {number} as a category, which SQL cannot spell.")
    if number.is_integer() and abs(number) < 2**24:  # Any numeric type holds it exactly.
        return str(int(number))
    return (dialect.threshold or dialect.number)(number)


class _Quantity:
    """A column of numbers, dates or times."""

    def __init__(self, column: Column, dialect: Dialect) -> None:
        self.column, self.dialect = column, dialect
        templates = {"date": dialect.as_date, "datetime": dialect.as_moment}
        template = templates.get(column.kind, _number_template(column, dialect.as_number, dialect))
        name = quote_name(column.name, dialect)
        self.value = self.bounded = template.format(x=name)
        if column.kind == "number" and dialect.as_bounded:
            self.bounded = dialect.as_bounded.format(x=name)
        self.is_blank = f"{self.value} IS NULL"
        self.bound = cache(self._bound)  # Each cut is written several times, and that is slow.

    def meets(self, condition: Condition, blank: bool) -> str:
        if not condition.has_values:
            return self.is_blank if blank else _NEVER
        value = self.bounded if condition.has_upper else self.value
        tests = " AND ".join(f"{value} {self.bound(*each)}" for each in comparisons(condition))
        if not tests:
            return _ALWAYS if blank else f"{self.value} IS NOT NULL"
        return f"({tests} OR {self.is_blank})" if blank else tests

    def _bound(self, sign: str, cut: float | int) -> str:
        if self.column.kind == "date":
            literal = self.dialect.date.format(x=moment_at(self.column, cut).date())
        elif self.column.kind == "datetime":
            moment = moment_at(self.column, cut).isoformat(" ", "microseconds")
            literal = self.dialect.moment.format(x=moment)
        elif isinf(cut):
            # Not every engine can spell infinity, but all can spell the largest number.
            sign, largest = _SHORT_OF_INFINITY[sign], sys.float_info.max
            literal = exact_number(largest if cut > 0 else -largest, self.dialect)
        else:
            literal = exact_number(cut, self.dialect)
        return f"{sign} {literal}"


class _Levels:
    """A column of categories: compared as numbers if they all are, and otherwise as text."""

    def __init__(self, column: Column, dialect: Dialect) -> None:
        self.column, self.dialect = column, dialect
        name, kinds = quote_name(column.name, dialect), set(map(type, column.levels))
        self.is_numeric, self.is_boolean = kinds <= {int, float}, kinds == {bool}
        if self.is_numeric:
            template = dialect.as_numbered_level or dialect.as_number
            self.value = _number_template(column, template, dialect).format(x=name)
            self.is_blank, self.is_known = f"{self.value} IS NULL", f"{self.value} IS NOT NULL"
            return
        text = dialect.as_text.format(x=name)
        if self.is_boolean:
            self.value = dialect.lowered.format(x=name, text=text)
        elif any(read_number(str(level)) is not None for level in column.levels):
            self.value = text = (dialect.as_spelt_level or dialect.as_text).format(x=name)
        else:
            self.value = text
        if dialect.level_end:
            self.value = f"{self.value} + {dialect.string(dialect.level_end)}"
        trimmed = f"COALESCE({dialect.trimmed.format(x=name, text=text)}, '')"
        self.is_blank, self.is_known = f"{trimmed} IN ('', '?')", f"{trimmed} NOT IN ('', '?')"
        # Text that looks blank is a category like any other if training had it.
        code_of = LevelFinder(Column("", "category")).code
        if lookalikes := [n for n, x in enumerate(column.levels) if code_of(x) == BLANK]:
            listed = self._among(lookalikes)
            self.is_blank = f"({name} IS NULL OR {self.is_blank} AND NOT ({listed}))"
            self.is_known = f"({self.is_known} OR {listed})"

    def meets(self, condition: Condition, blank: bool) -> str:
        codes = condition.codes or frozenset()
        if not condition.unseen:
            if not codes:
                return self.is_blank if blank else _NEVER
            listed = self._among(codes)
            return f"({listed} OR {self.is_blank})" if blank else listed
        if not (others := condition.possible - codes):
            return _ALWAYS if blank else self.is_known
        unlisted = self._among(others, negated=True)
        if blank:
            return f"({unlisted} OR {self.value} IS NULL)"
        return unlisted if self.is_numeric else f"{unlisted} AND {self.is_known}"

    def _among(self, codes: Iterable[int], negated: bool = False) -> str:
        literals = [literal for code in sorted(codes) for literal in self._literals[code]]
        if not literals:  # The number 1, say, in a column that also has the text "1" and "1.0".
            return f"{self.value} IS NOT NULL" if negated else _NEVER
        if len(literals) == 1:
            return f"{self.value} {'<>' if negated else '='} {literals[0]}"
        if len(literals) > 5 and (template := self.dialect.in_long_list):
            return "NOT " * negated + template.format(x=self.value, values=", ".join(literals))
        return f"{self.value} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"

    @cached_property
    def _literals(self) -> list[list[str]]:
        """For each level, the spellings that a table may have."""
        dialect, levels = self.dialect, self.column.levels
        if self.is_numeric:
            return [[exact_number(x, dialect)] for x in levels if not isinstance(x, str)]
        finder = LevelFinder(self.column)
        return [
            [
                dialect.string(text + dialect.level_end)
                for text in self._spellings(level)
                if finder.code(text) == code
            ]
            for code, level in enumerate(levels)
        ]

    def _spellings(self, level: Level) -> Sequence[str]:
        if isinstance(level, bool):
            return _TRUTHS[level] if self.is_boolean else (*_TRUTHS[level], str(level))
        if isinstance(level, str):
            return [level]
        text = format_level(level)
        return [text, f"{text}.0"] if text.lstrip("-").isdigit() else [text]


def _number_template(column: Column, template: str, dialect: Dialect) -> str:
    """Whole numbers that a double would round are compared as they are stored."""
    is_long = any(isinstance(x, int) and abs(x) >= EXACT_IN_A_FLOAT for x in column.levels)
    return "{x}" if is_long and not dialect.as_numbered_level else template


def _refuse_clashes(columns: list[Column], dialect: Dialect) -> None:
    seen: dict[bytes, str] = {}
    for column in columns:
        name = column.name.lower() if dialect.folds_names else column.name
        other = seen.setdefault(name.encode(errors="replace")[: dialect.name_bytes], column.name)
        if other != column.name:
            raise PlaintreeError(
                f"{dialect.title} cannot tell the column {other!r} from {column.name!r}. "
                "Rename one, and fit the tree again."
            )
