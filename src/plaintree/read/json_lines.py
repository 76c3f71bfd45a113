"""JSON Lines, or a JSON array of records. Their values have types of their own."""

import json
from collections.abc import Iterable
from typing import Any

from plaintree.data.records import keys_in_order
from plaintree.read.source import Source

_FORMS = 'Write one object on each line, or one array of them: {"age": 31, "town": "Leeds"}.'


def json_columns(source: Source) -> dict[str, list[Any]]:
    """A key that only some records have is blank in the others."""
    with source.open_text() as text:
        is_array = next(filter(None, map(str.strip, text)), "").startswith("[")
    with source.open_text() as text:
        rows = _array(source, text.read()) if is_array else _lines(source, text)
    if not (names := keys_in_order(rows)):
        raise source.refusal("It has no rows.")
    return {name: [row.get(name) for row in rows] for name in names}


def _lines(source: Source, lines: Iterable[str]) -> list[dict[str, Any]]:
    rows = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            rows.append(_decoded(source, line, number))
            if not isinstance(rows[-1], dict):
                raise source.refusal(f"This is not an object. {_FORMS}", number)
    return rows


def _array(source: Source, text: str) -> list[dict[str, Any]]:
    rows: list[Any] = _decoded(source, text)
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise source.refusal(f"Item {number:,} of the array is not an object. {_FORMS}")
    return rows


def _decoded(source: Source, text: str, line: int | None = None) -> Any:
    """`text` is the whole file, or else this `line` of it."""
    try:
        value = json.loads(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(value, ensure_ascii=False).encode()  # Refuses half a character.
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "it cannot be decoded")
        line = line or getattr(error, "lineno", None)
        raise source.refusal(f"Not JSON: {reason}. {_FORMS}", line) from None
    return value
