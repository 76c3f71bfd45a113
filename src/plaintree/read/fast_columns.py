"""Fast columns hold only simple numbers, such as -12.5, which pyarrow can convert by itself.

Every other column comes as text, and the typing rules look at each of its distinct values.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from plaintree.data.notation.conventions import Conventions, Unsettled
from plaintree.data.notation.converters import Blanks, NumberConverter
from plaintree.data.notation.numbers import MARKS, is_code, number_form
from plaintree.data.notation.spellings import NO_VALUE
from plaintree.read.cells import Cells, Texts
from plaintree.read.options import ReadOptions

FastKind: TypeAlias = Literal["whole", "fractions"]

_SIMPLE_NUMBER = {
    mark: re.compile(rf"-?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|inf)", re.ASCII)
    for mark in MARKS
}
_CELLS_SAMPLED = 20_000


def find_fast_columns(
    sample: Sequence[Sequence[str]], width: int, dialect: Conventions, options: ReadOptions
) -> tuple[dict[int, FastKind], str, Conventions]:
    """The columns that begin as simple numbers, their decimal mark, and what that proves.

    This is only a forecast: a later cell that is not simple sends its column to the rules.
    """
    rows = [row for row in sample if len(row) >= width][: max(_CELLS_SAMPLED // width, 8)]
    columns = [_values([row[position] for row in rows]) for position in range(width)]
    marks_of = [[mark for mark in MARKS if _are_simple(texts, mark)] for texts in columns]
    proofs = [
        Conventions.of(forms=filter(None, map(number_form, texts))).marks if marks else frozenset()
        for texts, marks in zip(columns, marks_of, strict=True)
    ]
    conventions = replace(dialect, marks=frozenset().union(*proofs))
    mark = "," if conventions.marks == {","} else "."
    fast: dict[int, FastKind] = {}
    if any(map(number_form, options.missing)):
        return fast, mark, conventions  # Only the rules know that -999 is a blank.
    for position, (texts, marks) in enumerate(zip(columns, marks_of, strict=True)):
        if not texts or mark not in marks:
            continue
        if len(marks) > 1:
            fast[position] = "whole"
        elif proofs[position] or _is_settled(mark, conventions, options):
            fast[position] = "fractions"
    # Without proof, a point late in a column of whole numbers may be a thousands separator.
    is_known = conventions.marks or _is_settled(mark, conventions, options)
    return fast, mark if is_known else "", conventions


def as_fast_numbers(cells: Cells, mark: str, options: ReadOptions) -> Cells:
    """The cells as numbers if they are all simple, as pyarrow would have given them."""
    assert isinstance(cells, Texts)
    texts = _values([str(cell) for cell in cells.values])
    if all(_are_simple(texts, each) for each in mark or MARKS):
        return NumberConverter(mark or ".", Blanks(options.missing)).convert(cells)
    return cells


def _values(cells: Sequence[str]) -> set[str]:
    return {text for text in map(str.strip, cells) if text.lower() not in NO_VALUE}


def _are_simple(texts: set[str], mark: str) -> bool:
    is_number = _SIMPLE_NUMBER[mark].fullmatch
    return all(is_number(text) and len(text) < 300 and not is_code(text) for text in texts)


def _is_settled(mark: str, conventions: Conventions, options: ReadOptions) -> bool:
    try:
        return conventions.mark_for(f"1{mark}234", options.decimal) == mark
    except Unsettled:
        return False
