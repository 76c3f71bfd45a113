"""Weka's ARFF format, dense or sparse. The header declares each column's type and levels."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from math import inf, nan
from typing import Literal

import numpy as np

from plaintree.data.codes import code_type
from plaintree.data.frames import Frame
from plaintree.data.schema import BLANK
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.values import EXACT_IN_A_FLOAT, MICROSECONDS_A_DAY, microseconds, quoted
from plaintree.errors import suggestion
from plaintree.limits import MAX_COLUMNS
from plaintree.read.source import Source
from plaintree.text import counted

_TOKEN = re.compile(
    r"""'(?P<single>(?:[^'\\]|\\.)*+)'|"(?P<double>(?:[^"\\]|\\.)*+)"|(?P<comment>%.*)"""
    r"""|(?P<brace>[{}])|(?P<open>['"])|(?P<word>[^\s,{}%]+)"""
)
_NOT_PLAIN = re.compile(r"""['"%{}]""")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
_STRPTIME = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "EEE": "%a"},
    **{"M": "%m", "d": "%d", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"},
    **{"a": "%p", "D": "%j", "Z": "%z", "X": "%z", "z": "%Z", "%": "%%"},
}


class _Mark(str):
    """A brace or a `?` that was not in quotes."""


_OPEN, _CLOSE, _MISSING = _MARKS = _Mark("{"), _Mark("}"), _Mark("?")
_UNQUOTED: dict[str, str] = {mark: mark for mark in _MARKS}


@dataclass
class _Attribute:
    name: str
    kind: Literal["numeric", "nominal", "string", "date"]
    levels: dict[str, int] = field(default_factory=dict)
    pattern: str | None = None  # For strptime; None is ISO 8601.

    @property
    def zero(self) -> str:
        """The value that a sparse row leaves out."""
        if self.kind == "nominal":
            return next(iter(self.levels))
        return "0" if self.kind == "numeric" else _MISSING

    def encode(self, text: str) -> float:
        """Raises ValueError, with the reason."""
        if self.kind in ("nominal", "string"):
            if text is _MISSING:
                return BLANK
            if self.kind == "nominal" and text not in self.levels:
                raise ValueError(
                    f"is not among its declared values.{suggestion(text, self.levels)}"
                )
            return self.levels.setdefault(text, len(self.levels))
        try:
            if text is _MISSING or self.kind == "numeric":
                return nan if text is _MISSING else float(text.replace("_", "x"))
            if self.pattern:
                return microseconds(datetime.strptime(text, self.pattern))
            return microseconds(datetime.fromisoformat(text))
        except (ValueError, re.error):
            expected = "a number" if self.kind == "numeric" else "a date in its declared format"
            raise ValueError(f"is not {expected}.") from None

    def series(self, encoded: list[float]) -> Series:
        if self.kind in ("nominal", "string"):
            codes = np.array(encoded, code_type(len(self.levels)))
            return Labels(codes, list(self.levels), declared=self.kind == "nominal")
        values = np.array(encoded, np.float64)
        if self.kind == "numeric":
            is_whole = ((np.abs(values) < EXACT_IN_A_FLOAT) & (values == np.rint(values))).all()
            return Numbers(values.astype(np.int64) if is_whole else values)
        if (values % MICROSECONDS_A_DAY > 0).any():
            return Numbers(values, "datetime")
        return Numbers(values / MICROSECONDS_A_DAY, "date")


def read_arff(source: Source) -> tuple[Frame, list[list[str]]]:
    """The table, with any weights of its rows, and the rows as they were written."""
    with source.open_text() as text:
        tokenised = ((number, _tokens(source, number, line)) for number, line in enumerate(text, 1))
        lines = ((number, tokens) for number, tokens in tokenised if tokens)
        attributes = _read_header(source, lines)
        records, weights = [], []
        for number, tokens in lines:
            values, weight = _without_weight(source, number, tokens)
            records.append((number, _row(source, number, values, attributes)))
            weights.append(weight)
    columns = {}
    for position, attribute in enumerate(attributes):
        encoded = []
        for number, row in records:
            try:
                encoded.append(attribute.encode(row[position]))
            except ValueError as error:
                cell = f"{quoted(str(row[position]))} in column {quoted(attribute.name)}"
                raise source.refusal(f"{cell} {error}", number) from None
        columns[attribute.name] = attribute.series(encoded)
    frame = Frame.of(columns, len(records))
    if set(weights) - {1}:
        frame = replace(frame, weights=np.array(weights))
    return frame, [row for _, row in records]


def _tokens(source: Source, number: int, line: str) -> list[str]:
    if not _NOT_PLAIN.search(line):
        return [_UNQUOTED.get(word, word) for word in line.replace(",", " ").split()]
    tokens = []
    for token in _TOKEN.finditer(line):
        if token.lastgroup == "open":
            raise source.refusal("A quotation mark is not closed.", number)
        if token.lastgroup in ("single", "double"):
            tokens.append(_ESCAPE.sub(lambda pair: _ESCAPED.get(pair[1], pair[1]), token[0][1:-1]))
        elif token.lastgroup != "comment":
            tokens.append(_UNQUOTED.get(token[0], token[0]))
    return tokens


def _read_header(source: Source, lines: Iterator[tuple[int, list[str]]]) -> list[_Attribute]:
    attributes: dict[str, _Attribute] = {}
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data" and attributes:
            return list(attributes.values())
        if keyword.lower() == "@attribute":
            attribute = _attribute(source, number, rest)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise source.refusal(f"Two columns are named {quoted(attribute.name)}.", number)
            if len(attributes) > MAX_COLUMNS:
                raise source.refusal(f"It has more than the limit of {MAX_COLUMNS:,} columns.")
        elif keyword.lower() != "@relation":
            raise source.refusal(f"Expected @attribute, not {quoted(str(keyword))}.", number)
    raise source.refusal("There is no @data line.")


def _attribute(source: Source, number: int, tokens: list[str]) -> _Attribute:
    if len(tokens) < 2:
        raise source.refusal("@attribute needs a name and a type.", number)
    name, kind, rest = str(tokens[0]), tokens[1].lower(), tokens[2:]
    if tokens[1] is _OPEN:
        end = next((index for index, token in enumerate(rest) if token is _CLOSE), 0)
        if not end:
            raise source.refusal(f"The values of {quoted(name)} are not listed in braces.", number)
        levels = dict.fromkeys(map(str, rest[:end]))
        return _Attribute(name, "nominal", {level: code for code, level in enumerate(levels)})
    if kind.partition("[")[0] in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric")
    if kind == "string":
        return _Attribute(name, "string")
    if kind == "date":
        pattern = _JAVA_FIELD.sub(_strptime_field, rest[0]) if rest else None
        return _Attribute(name, "date", pattern=pattern)
    if kind == "relational":
        raise source.refusal(
            f"{quoted(name)} is relational: each of its cells is a table, which a tree cannot "
            "test.",
            number,
        )
    raise source.refusal(f"{quoted(name)} has the unknown type {quoted(tokens[1])}.", number)


def _strptime_field(java: re.Match[str]) -> str:
    if java[1] is not None:
        return java[1].replace("%", "%%") or "'"
    return _STRPTIME.get(java[0]) or _STRPTIME.get(java[0][0], java[0])


def _without_weight(source: Source, number: int, tokens: list[str]) -> tuple[list[str], float]:
    """A row may end in its weight, in braces."""
    if not (len(tokens) > 3 and tokens[-3] is _OPEN and tokens[-1] is _CLOSE):
        return tokens, 1.0
    with suppress(ValueError):
        if 0 <= (weight := _Attribute("weight", "numeric").encode(tokens[-2])) < inf:
            return tokens[:-3], weight
    raise source.refusal(f"The weight {quoted(str(tokens[-2]))} is not 0 or more.", number)


def _row(source: Source, number: int, tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    if tokens[0] is not _OPEN:
        if len(tokens) != len(attributes):
            raise source.refusal(
                f"This row has {counted(len(tokens), 'value')}, but the header declares "
                f"{counted(len(attributes), 'column')}.",
                number,
            )
        return tokens
    if tokens[-1] is not _CLOSE or len(tokens) % 2:
        raise source.refusal("A sparse row must be {index value, index value, ...}.", number)
    row = [attribute.zero for attribute in attributes]
    for index, text in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not (index.isdecimal() and len(index) < 10 and int(index) < len(row)):
            raise source.refusal(f"There is no column with the index {quoted(index)}.", number)
        row[int(index)] = text
    return row
