"""How SQL reads one column: the rules of `data.levels` and `data.notation`, restated."""

import sys
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from math import isinf
from typing import NamedTuple

from plaintree.data.levels import LevelFinder, number_texts
from plaintree.data.notation.column_reader import ColumnReader
from plaintree.data.notation.converters import EXPECTED
from plaintree.data.notation.spellings import BLANKS, NO_VALUE, tidy
from plaintree.data.notation.units import LARGEST_FRACTION, SHARES
from plaintree.data.schema import BLANK, CLOCKS, MOMENTS, UNSEEN, Column
from plaintree.data.values import (
    EXACT_IN_A_FLOAT,
    MICROSECONDS_A_SECOND,
    format_hours,
    quoted,
    read_number,
)
from plaintree.errors import PlaintreeError
from plaintree.export.decisions import comparisons, moment_at
from plaintree.export.dialects import Dialect
from plaintree.tree.conditions import Condition

_ALWAYS, _NEVER = "1 = 1", "1 = 0"
_SHORT_OF_INFINITY = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_LONGEST_SHORT_LIST = 5
_DOTTED_I, _DOTTED_I_IN_PARTS = "\u0130", "I\u0307"


class Misreading(NamedTuple):
    """A test for values that the engine would read otherwise than `predict`, and what is needed."""

    test: str
    needs: str


def column_values(column: Column, dialect: Dialect) -> "Quantities | NumberedLevels | TextLevels":
    if not column.has_levels:
        return Quantities(column, dialect)
    return (NumberedLevels if LevelFinder(column).is_numeric else TextLevels)(column, dialect)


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


class Quantities:
    """A column of numbers, dates or times.

    Where the engine has no types, `cleaned` is worked out once, and then goes by the column's name.
    """

    def __init__(self, column: Column, dialect: Dialect) -> None:
        self.column, self.dialect = column, dialect
        self.name, unit = quote_name(column.name, dialect), column.reading.unit
        self._source = _without_text_markers(column, dialect)
        if unit:
            text = dialect.plain_text.format(x=self._source)
            self._source = f"REPLACE({text}, {dialect.string(unit)}, '')"
        self._unmarked = self._template().format(x=self._source)
        self.value = self.bounded = self._without_markers(self._unmarked)
        if column.kind == "number" and dialect.as_bounded:
            self.bounded = self._without_markers(dialect.as_bounded.format(x=self._source))
        self.cleaned = None if dialect.has_types else self.value
        if self.cleaned:
            self.value = self.bounded = self.name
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

    def misreadings(self) -> Iterator[Misreading]:
        column, dialect, reading = self.column, self.dialect, self.column.reading
        kind = "number" if column.kind == "integer" else column.kind
        is_text, text = (each.format(x=self.name) for each in (dialect.is_text, dialect.plain_text))
        trimmed = dialect.trimmed.format(x=self._source)
        needs = "a plain number" if kind == "number" else EXPECTED[kind]
        if kind in dialect.misread:
            test = dialect.misread[kind].format(x=self._source, value=self._unmarked)
            if not dialect.has_types:
                blanks = ", ".join(map(dialect.string, sorted(NO_VALUE)))
                test += f"\n      AND {dialect.lowered.format(x=self._source)} NOT IN ({blanks})"
            yield Misreading(test, needs)
        elif kind in MOMENTS and (kind == "date" or reading.day_first is not None):
            yield Misreading(f"{is_text} AND {trimmed} NOT LIKE '____-%'", needs)
        if kind == "number" and reading.decimal == ",":
            yield Misreading(f"{is_text} AND {trimmed} LIKE '%.___'", "a number that is not text")
        if reading.unit in SHARES:
            least, sign = reading.least_share, dialect.string(reading.unit)
            below = f"<= {LARGEST_FRACTION}"
            if least is not None and least <= LARGEST_FRACTION:
                below = f"< {exact_number(least, dialect)}"
            value, is_bare = self.cleaned or self.value, f"REPLACE({text}, {sign}, '') = {text}"
            yield Misreading(
                f"{value} <> 0 AND ABS({value}) {below} AND {is_bare}",
                f"12 or the text 12{reading.unit} for 12{reading.unit}, and no fraction",
            )

    def _template(self) -> str:
        column, dialect = self.column, self.dialect
        if column.kind == "duration" and dialect.as_duration is None:
            raise PlaintreeError(
                f"{dialect.title} has no type for durations, which {quoted(column.name)} holds. "
                "Fit the tree on a number of seconds instead."
            )
        templates = {
            "date": dialect.as_date,
            "datetime": dialect.as_moment,
            "time": dialect.as_time,
            "duration": dialect.as_duration,
        }
        return templates.get(column.kind) or _number_template(column, dialect.as_number, dialect)

    def _without_markers(self, value: str) -> str:
        for marker in ColumnReader(self.column).markers:
            if not isinf(marker):
                value = f"NULLIF({value}, {self._literal(marker)})"
        return value

    def _bound(self, sign: str, cut: float | int) -> str:
        if isinf(cut):
            # Not every engine can spell infinity, but all can spell the largest number.
            sign, largest = _SHORT_OF_INFINITY[sign], sys.float_info.max
            cut = largest if cut > 0 else -largest
        return f"{sign} {self._literal(cut)}"

    def _literal(self, value: float | int) -> str:
        column, dialect = self.column, self.dialect
        if column.kind == "date":
            return dialect.date.format(x=moment_at(column, value).date())
        if column.kind == "datetime":
            return dialect.moment.format(x=moment_at(column, value).isoformat(" ", "microseconds"))
        if column.kind in CLOCKS:
            template = dialect.time if column.kind == "time" else dialect.duration
            seconds = exact_number(value / MICROSECONDS_A_SECOND, dialect)
            return template.format(x=format_hours(int(value)), seconds=seconds)
        return exact_number(value, dialect)


class _Levels:
    """A column of categories. BLANK is one more code, which NULL has too."""

    is_null: str
    cleaned: str | None = None  # As in `Quantities`.

    def __init__(self, column: Column, dialect: Dialect) -> None:
        self.column, self.dialect, self.finder = column, dialect, LevelFinder(column)
        self.name = quote_name(column.name, dialect)

    @cached_property
    def is_blank(self) -> str:
        return _any([*self.tests([BLANK], negated=False), self.is_null])

    def misreadings(self) -> Iterator[Misreading]:
        return iter(())

    def tests(self, codes: Sequence[int], *, negated: bool) -> list[str]:
        """A value has one of the codes if any test is true; or, if negated, none if all are."""
        raise NotImplementedError

    def meets(self, condition: Condition, blank: bool) -> str:
        codes, nulls = condition.codes or frozenset(), [self.is_null] * blank
        if not condition.unseen:
            return _any(self.tests([*sorted(codes), *[BLANK] * blank], negated=False) + nulls)
        others = [*sorted(condition.possible - codes), *[BLANK] * (not blank)]
        if tests := self.tests(others, negated=True):
            return _any([" AND ".join(tests), *nulls])
        return _ALWAYS if blank else f"NOT {self.is_null}"

    def _among(self, value: str, literals: Collection[str], negated: bool) -> list[str]:
        if len(literals) < 2:
            return [f"{value} {'<>' if negated else '='} {each}" for each in literals]
        listed = ", ".join(literals)
        if len(literals) > _LONGEST_SHORT_LIST and (template := self.dialect.in_long_list):
            return ["NOT " * negated + template.format(x=value, values=listed)]
        return [f"{value} {'NOT IN' if negated else 'IN'} ({listed})"]


class NumberedLevels(_Levels):
    """Categories that are all numbers, and are compared as numbers."""

    def __init__(self, column: Column, dialect: Dialect) -> None:
        super().__init__(column, dialect)
        template = _number_template(column, dialect.as_numbered_level or dialect.as_number, dialect)
        self._value = template.format(x=_without_text_markers(column, dialect))
        if not dialect.has_types:
            self.cleaned, self._value = self._value, self.name
        self.is_null = f"{self._value} IS NULL"

    def tests(self, codes: Sequence[int], *, negated: bool) -> list[str]:
        dialect, levels, has_blank = self.dialect, self.column.levels, BLANK in codes
        numbers = [levels[code] for code in codes if code != BLANK]
        numbers += self.finder.numbers if has_blank else ()
        literals = [exact_number(each, dialect) for each in numbers if not isinstance(each, str)]
        tests = self._among(self._value, literals, negated)
        if has_blank and not dialect.has_types:
            _, trimmed, lowered = self.finder.spellings
            for template, texts in (
                (dialect.lowered, [*sorted(BLANKS), *lowered]),
                (dialect.trimmed, [t for t in trimmed if trimmed[t] == BLANK and t not in BLANKS]),
            ):
                value = template.format(x=self.name)
                tests += self._among(value, list(map(dialect.string, texts)), negated)
        return tests


class TextLevels(_Levels):
    """Categories that are compared as text, booleans among them."""

    def __init__(self, column: Column, dialect: Dialect) -> None:
        super().__init__(column, dialect)
        has_numbers = self.finder.numbers or not all(isinstance(x, str) for x in column.levels)
        is_spelt = has_numbers and column.kind != "boolean" and dialect.as_spelt_level
        source = is_spelt.format(x=self.name) if is_spelt else self.name
        self.is_null = f"{source} IS NULL"
        self._exact = dialect.as_text.format(x=source)
        if dialect.level_end:
            self._exact += f" + {dialect.string(dialect.level_end)}"
        self._trimmed = dialect.trimmed.format(x=source)
        exact, _, _, typed = self._texts
        if not (dialect.has_types or exact or typed):
            self.cleaned, self._trimmed = self._trimmed, self.name
            self.is_null = f"{self.name} IS NULL"

    def tests(self, codes: Sequence[int], *, negated: bool) -> list[str]:
        dialect = self.dialect
        exact, trimmed, lowered, typed = (
            [text for code in codes for text in by_code.get(code, ())] for by_code in self._texts
        )
        if lowered:  # Text that has no case can share their list.
            lowered += filter(_is_caseless, trimmed)
            trimmed = [text for text in trimmed if not _is_caseless(text)]

        def among(value: str, texts: Sequence[str], negated: bool, end: str = "") -> list[str]:
            return self._among(value, [dialect.string(text + end) for text in texts], negated)

        is_text = dialect.is_text.format(x=self.name)
        return [
            *among(self._lowered(lowered), lowered, negated),
            *among(self._trimmed, trimmed, negated),
            *among(self._exact, exact, negated, dialect.level_end),
            *(
                f"{'NOT ' * negated}(NOT ({is_text}) AND {test})"
                for test in among(self._lowered(typed), typed, False)
            ),
        ]

    def _lowered(self, texts: Sequence[str]) -> str:
        """The value in lower case, to compare with `texts`. İzmir must not become izmir."""
        value, string = self._trimmed, self.dialect.string
        if self.dialect.lowers_dotted_i and any("i" in text for text in texts):
            value = f"REPLACE({value}, {string(_DOTTED_I)}, {string(_DOTTED_I_IN_PARTS)})"
        return f"LOWER({value})"

    @cached_property
    def _texts(self) -> list[dict[int, list[str]]]:
        """By code: the texts of each of `Spellings`, and those that count only if typed."""
        found: list[dict[int, list[str]]] = []
        for spellings in (*self.finder.spellings, self._typed_spellings()):
            found.append({})
            for text, code in spellings.items():
                found[-1].setdefault(code, []).append(text)
        return found

    def _typed_spellings(self) -> dict[str, int]:
        """The number 7 finds the level 007, though the text 7 does not."""
        numbers = {x: code for x, code in self.finder.numbers.items() if not isinstance(x, str)}
        texts = {number_texts(number)[0]: code for number, code in numbers.items()}
        if numbers.keys() == {0, 1}:
            texts |= {"false": numbers[0], "true": numbers[1]}
        return {text: code for text, code in texts.items() if self.finder.code(text) == UNSEEN}


def _any(tests: Sequence[str]) -> str:
    return f"({' OR '.join(tests)})" if len(tests) > 1 else next(iter(tests), _NEVER)


def _is_caseless(text: str) -> bool:
    return text.lower() == text == text.upper()


def _without_text_markers(column: Column, dialect: Dialect) -> str:
    """The column, with NULL for the blanks that an engine would fail to read as a value."""
    name, reading = quote_name(column.name, dialect), column.reading
    is_number = column.kind not in (*MOMENTS, *CLOCKS)
    markers = [tidy(x) for x in reading.missing if not is_number or read_number(x) is None]
    if dialect.has_types:
        markers = [*sorted(BLANKS), *markers] if reading.missing or reading.unit else []
    else:
        markers = [text for text in markers if text.lower() not in NO_VALUE]
    if not markers:
        return name
    listed = ", ".join(map(dialect.string, dict.fromkeys(markers)))
    return f"CASE WHEN {dialect.trimmed.format(x=name)} NOT IN ({listed}) THEN {name} END"


def _number_template(column: Column, template: str, dialect: Dialect) -> str:
    """Whole numbers that a double would round are compared as they are stored."""
    is_long = any(isinstance(x, int) and abs(x) >= EXACT_IN_A_FLOAT for x in column.levels)
    return "{x}" if is_long and dialect.has_types else template
