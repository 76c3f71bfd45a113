"""How a page's script reads what is typed for a column. `page/values.js` applies it."""

from math import isfinite
from typing import Any

from plaintree.data.notation.clocks import CLOCK_PATTERN
from plaintree.data.notation.column_reader import ColumnReader
from plaintree.data.notation.converters import EXPECTED
from plaintree.data.notation.spellings import NO_VALUE, tidy
from plaintree.data.notation.units import LARGEST_FRACTION, SHARES
from plaintree.data.schema import CLOCKS, Column
from plaintree.explain.tabular import visible

HINTS = {"datetime": "YYYY-MM-DD hh:mm:ss", "time": "hh:mm", "duration": "hh:mm:ss"}


def form_field(column: Column) -> dict[str, Any]:
    """Plain JSON values. A column with levels is chosen from a list, by its code."""
    field = {"name": visible(column.name), "kind": column.kind, "coded": column.has_levels}
    if column.has_levels:
        return field
    reading = column.reading
    is_share = reading.unit in SHARES
    return field | {
        "needs": _needs(column),
        "missing": list(map(tidy, reading.missing)),
        "noValue": sorted(NO_VALUE),
        "markers": list(filter(isfinite, ColumnReader(column).markers)),
        "decimal": reading.decimal,
        "dayFirst": reading.day_first,
        "unit": reading.unit or "",
        "largestFraction": LARGEST_FRACTION if is_share else 0,
        "pattern": CLOCK_PATTERN.replace("(?P<", "(?<") if column.kind in CLOCKS else None,
    }


def _needs(column: Column) -> str:
    """It ends the sentence that refuses a value."""
    if column.kind == "datetime":
        return "a time such as 2024-03-31 18:30:00"
    if unit := column.reading.unit:
        return (
            f"a number with its sign, such as 1{unit}" if unit in SHARES else f"a number in {unit}"
        )
    return EXPECTED[column.kind]
