"""The versioned document that stores a model, and how older ones are brought up to date.

A document is the JSON object of docs/model-file.md. In a pickle, its long lists of numbers are
flat NumPy arrays, which are far quicker to write and read.
"""

import json
from collections.abc import Callable, Mapping, Sized
from math import isfinite
from typing import Any, TypeAlias

from plaintree.arrays import Array
from plaintree.data.schema import Level

Document: TypeAlias = dict[str, Any]

FORMAT = "plaintree"


def _to_version_2(document: Document) -> Document:
    if isinstance(notation := document.get("notation"), dict):
        unrecorded = {"least_shares": {}, "spellings": {}, "any_spelling": True}
        document = document | {"notation": notation | unrecorded}
    added: Document = {"positive": None, "cutoff": None, "edits": [], "fit_options": None}
    nodes = document.get("nodes")
    if isinstance(nodes, dict) and isinstance(nodes.get("share"), Sized):
        nodes = nodes | dict.fromkeys(("deviance", "adjustment"), [0] * len(nodes["share"]))
    return document | added | {"version": 2, "nodes": nodes}


# To change the format, add a step here: the first turns version 1 into 2, the next 2 into 3.
# A step returns a new document. It must take a list of numbers as a list or as an array.
MIGRATIONS: list[Callable[[Document], Document]] = [_to_version_2]


def current_version() -> int:
    return len(MIGRATIONS) + 1


def migrate(document: Document) -> Document:
    for step in MIGRATIONS[document["version"] - 1 :]:
        document = step(document)
    return document


def old_pickle_document(state: Mapping[str, Any]) -> Document:
    """The version 1 document of a model that release 0.1.0 pickled as objects.

    Those objects have today's classes but that release's attributes, so they are read only through
    `vars`. This describes a fixed format: new fields belong in a migration, never here.
    """
    schema = vars(state["schema"])
    columns = map(vars, schema["columns"])
    description = {
        "format": FORMAT,
        "version": 1,
        **{key: state[key] for key in ("algorithm", "criterion", "notes", "data_notes")},
        **{key: schema[key] for key in ("target", "header")},
        "classes": write_levels(schema["classes"]),
        "columns": [column | {"levels": write_levels(column["levels"])} for column in columns],
        "notation": vars(schema["notation"]),
    }
    return as_json_values(description) | {
        "costs": None if state["costs"] is None else state["costs"].ravel(),
        **{key: write_records(state[key]) for key in ("nodes", "tests", "levels")},
        **{key: state[key].ravel() for key in ("rows", "weights", "values")},
    }


def as_json_values(description: Document) -> Document:
    """As a file would give it back: lists for tuples, and no class of ours or of a library."""
    return dict(json.loads(json.dumps(description)))


def write_levels(levels: tuple[Level, ...]) -> list[Any]:
    return [
        {"float": str(level)} if isinstance(level, float) and not isfinite(level) else level
        for level in levels
    ]


def write_records(records: Array) -> dict[str, Array]:
    return {key_of(field): records[field].ravel() for field in records.dtype.names or ()}


def key_of(field: str) -> str:
    """A record's field as the format spells it, which calls a competitor a rival."""
    return field.replace("competitor_", "rival_")
