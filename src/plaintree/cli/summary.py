"""The few lines in which `plaintree fit` says what it read."""

from typing import TYPE_CHECKING

import numpy as np

from plaintree.arrays import Array
from plaintree.data.schema import Column
from plaintree.data.table import Table
from plaintree.explain.tabular import display_width, visible
from plaintree.text import counted

if TYPE_CHECKING:
    from plaintree.batch.encoder import BatchEncoder

_HEADINGS = {
    "number": "Numbers",
    "integer": "Numbers",
    "date": "Dates",
    "datetime": "Dates",
    "time": "Times",
    "duration": "Durations",
    "boolean": "Booleans",
    "category": "Categories",
    "ordered": "Ordered",
}
_MOST_LISTED = 20
_WIDTH = 100


def describe(read: "Table | BatchEncoder", source: str) -> str:
    schema, n_rows = read.schema, read.n_rows
    if isinstance(read, Table):
        n_left_out = 0 if read.dropped is None else len(read.dropped)
        blanks = tuple(map(_count_blanks, schema.columns, read.columns))
    else:
        n_left_out, blanks = read.plan.n_rows - n_rows, read.n_blanks
    n_classes = len(schema.classes)
    kind = f"{n_classes:,} class{'es' * (n_classes != 1)}" if n_classes else "a number"
    used = f", and kept {n_rows:,}" if n_left_out else ""
    groups: dict[str, list[tuple[str, int]]] = {"Target": [(f"{schema.target} ({kind})", 0)]}
    for column, n_blanks in zip(schema.columns, blanks, strict=True):
        heading = _HEADINGS[column.kind]
        groups.setdefault(heading, []).append((_entry(column, n_blanks), n_blanks))
    kept = {schema.target, *schema.names}
    groups["Left out"] = [(name, 0) for name in schema.header if name not in kept]
    lines = [f"Read {counted(n_rows + n_left_out, 'row')} from {visible(source)}{used}."]
    for heading, entries in groups.items():
        lines += _listing(heading, entries)
    return "\n".join(lines)


def _count_blanks(column: Column, values: Array) -> int:
    if not column.has_blanks:
        return 0
    return int(np.count_nonzero(values < 0 if column.has_levels else np.isnan(values)))


def _entry(column: Column, n_blanks: int) -> str:
    facts = []
    if column.has_levels and column.kind != "boolean":
        facts.append(counted(len(column.levels), "value"))
    if n_blanks:
        facts.append(f"{n_blanks:,} missing")
    return f"{column.name} ({', '.join(facts)})" if facts else column.name


def _listing(heading: str, entries: list[tuple[str, int]]) -> list[str]:
    """Entries after their heading, in lines that break only between them."""
    texts = [visible(text) for text, _ in entries[:_MOST_LISTED]]
    if others := entries[_MOST_LISTED:]:
        n_blanks = sum(count for _, count in others)
        blanks = f" ({n_blanks:,} missing)" if n_blanks else ""
        texts.append(f"and {len(others):,} more{blanks}")
    lines = [f"  {heading:<12}{text}" for text in texts[:1]]
    for text in texts[1:]:
        lines[-1] += ","
        if display_width(f"{lines[-1]} {text},") > _WIDTH:
            lines.append(" " * 13)
        lines[-1] += f" {text}"
    return lines
