"""`plaintree rules` and `plaintree export`."""

from typing import Annotated, Any

import typer

import plaintree as pt
from plaintree.cli.console import emit, emit_table, note
from plaintree.cli.options import (
    FORMAT,
    NODE_NUMBERS,
    Group,
    ModelArgument,
    OutputOption,
    flag_of,
    own,
    with_options,
)
from plaintree.errors import PlaintreeError
from plaintree.options.table import Option
from plaintree.options.values import Values, whole

_NAME, _CLASS, _NUMBER = Values("NAME"), Values("CLASS"), Values("X", flag_type=float)
_DIALECTS = "duckdb, postgresql, mysql, bigquery, snowflake, spark or sqlserver"
_RULES = own(
    sort=Option("tree (the default), rows, confidence, lift, rate or prediction.", Values("BY")),
    label=Option("Only the rules that predict this.", _CLASS, alias="--class"),
    min_rows=Option("Only the rules that cover this many rows.", _NUMBER),
    min_confidence=Option("Only the rules this sure, from 0 to 1.", _NUMBER),
)
_SQL = {
    "dialect": Option(f"sqlite (the default), {_DIALECTS}.", _NAME),
    "give": Option("prediction (the default), probability or leaf.", Values("WHAT")),
    "label": Option("The class whose probability to give.", _CLASS, alias="--class"),
    "table": Option("Write a whole SELECT from this table.", _NAME),
}
_DIAGRAMS = {"max_depth": Option("Fold what lies deeper.", whole(0)), **NODE_NUMBERS.options}
_Language = Annotated[
    str | None,
    typer.Option("--to", metavar="NAME", help="sql, python, dot or mermaid. Default: by -o."),
]

_LANGUAGES = {".sql": "sql", ".py": "python", ".dot": "dot", ".gv": "dot", ".mmd": "mermaid"}
_OPTIONS = {"sql": _SQL, "python": {}, "dot": _DIAGRAMS, "mermaid": _DIAGRAMS}


@with_options(_RULES, NODE_NUMBERS, FORMAT)
def rules(model: ModelArgument, output: OutputOption = None, **options: Any) -> None:
    """Print one if/then rule for each leaf."""
    form = options.pop("format", None)
    order = options.pop("sort", "tree")
    every = pt.load(model).rules(node_numbers=options.pop("node_numbers", False))
    found = every.filter(**options).sort(order)
    written = emit_table(found, form, output)
    for sentence in found.notes if written == "csv" else ():
        note(sentence)


@with_options(Group("SQL", _SQL), Group("Diagrams", _DIAGRAMS))
def export(
    model: ModelArgument, to: _Language = None, output: OutputOption = None, **options: Any
) -> None:
    """Write the tree as SQL, a Python module, or a diagram for Graphviz or Mermaid."""
    language = to.lower() if to else _LANGUAGES.get(output.suffix.lower() if output else "")
    if language is None or language not in _OPTIONS:
        given = f"; not {to!r}" if to else ""
        raise PlaintreeError(f"Give --to one of {', '.join(_OPTIONS)}{given}.")
    for name in options:
        if name not in _OPTIONS[language]:
            raise PlaintreeError(f"{flag_of(name)} does not apply to --to {language}.")
    if language == "sql":
        options["output"] = options.pop(
            "give", "probability" if "label" in options else "prediction"
        )
    emit(getattr(pt.load(model), f"to_{language}")(**options), output)
