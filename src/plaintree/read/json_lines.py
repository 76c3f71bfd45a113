"""JSON Lines, whose values have types of their own and are taken as given."""

import json
import re
from datetime import date, datetime
from itertools import chain
from typing import Any

from plaintree.read.source import Source

_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?", re.ASCII)
_ONE_OBJECT = 'JSON Lines has one object on each line, such as {"age": 31, "town": "Leeds"}.'


def json_columns(source: Source) -> dict[str, list[Any]]:
    """A key that only some lines have is blank in the others."""
    rows = []
    with source.open_text() as text:
        for number, line in enumerate(text, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
                if "\\ud" in line or "\\uD" in line:
                    json.dumps(row, ensure_ascii=False).encode()  # Refuses half a character.
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", "it cannot be decoded")
                raise source.refusal(f"Not JSON: {reason}. {_ONE_OBJECT}", number) from None
            if not isinstance(row, dict):
                raise source.refusal(f"This is not an object. {_ONE_OBJECT}", number)
            rows.append(row)
    names = dict.fromkeys(chain.from_iterable(rows))
    if not names:
        raise source.refusal("It has no rows.")
    return {name: [row.get(name) for row in rows] for name in names}


def with_dates(columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """JSON has no type for dates, so a column of nothing but ISO dates is taken as dates."""
    return {name: _as_dates(values) for name, values in columns.items()}


def _as_dates(values: list[Any]) -> list[Any]:
    known = (value for value in values if value is not None)
    if not all(isinstance(value, str) and _ISO_MOMENT.fullmatch(value) for value in known):
        return values
    try:
        return [
            value and (datetime if len(value) > 10 else date).fromisoformat(value)
            for value in values
        ]
    except ValueError:
        return values
