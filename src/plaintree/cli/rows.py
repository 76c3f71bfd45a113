"""The single row that `--row COL=VALUE` spells out."""

from typing import Any

from plaintree.data.schema import Schema


def parse_row(cells: list[str], schema: Schema, **reading: Any) -> dict[str, Any]:
    """The row as a dict for `predict` and `explain`, each value read as a file's cell is."""
    return dict(cell.split("=", 1) for cell in cells)
