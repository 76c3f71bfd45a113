"""`plaintree rules` and `plaintree export`."""

from typing import Annotated, Any

import typer

import plaintree as pt
from plaintree.cli.console import emit, note
from plaintree.cli.options import Group, ModelArgument, Option, OutputOption, with_options
from plaintree.cli.tables import emit_table
from plaintree.errors import PlaintreeError

_RULES = Group(
    "The rules",
    (
        Option("sort", str, "tree (the default), rows, confidence, lift or prediction.", "BY"),
        Option("label", str, "Only the rules that predict this.", "CLASS", aliases=("--class",)),
        Option("min_rows", float, "Only the rules that cover this many rows.", "N"),
        Option("min_confidence", float, "Only the rules this sure, from 0 to 1.", "X"),
        Option("format", str, "text, markdown, csv or html. Default: by -o, or text.", "NAME"),
    ),
)
_SQL = Group(
    "SQL",
    (
        Option(
            "dialect",
            str,
            "sqlite (the default), duckdb, postgresql, mysql, bigquery, snowflake, spark or "
            "sqlserver.",
            "NAME",
        ),
        Option("give", str, "prediction (the default), probability or leaf.", "WHAT"),
        Option("label", str, "The class whose probability to give.", "CLASS", aliases=("--class",)),
        Option("table", str, "Write a whole SELECT from this table.", "NAME"),
    ),
)
_DIAGRAMS = Group("Diagrams", (Option("max_depth", int, "Fold what lies deeper.", "N"),))
_Language = Annotated[
    str | None,
    typer.Option("--to", metavar="NAME", help="sql, python, dot or mermaid. Default: by -o."),
]

_LANGUAGES = {".sql": "sql", ".py": "python", ".dot": "dot", ".gv": "dot", ".mmd": "mermaid"}
_OPTIONS = {"sql": _SQL.options, "python": (), "dot": _DIAGRAMS.options}
_OPTIONS["mermaid"] = _OPTIONS["dot"]


def register(app: typer.Typer) -> None:
    app.command()(rules)
    app.command()(export)


@with_options(_RULES)
def rules(model: ModelArgument, output: OutputOption = None, **options: Any) -> None:
    """Print one if/then rule for each leaf."""
    form = options.pop("format", None)
    order = options.pop("sort", "tree")
    found = pt.load(model).rules().filter(**options).sort(order)
    written = emit_table(found, form, output)
    for sentence in found.notes if written == "csv" else ():
        note(sentence)


@with_options(_SQL, _DIAGRAMS)
def export(
    model: ModelArgument, to: _Language = None, output: OutputOption = None, **options: Any
) -> None:
    """Write the tree as SQL, a Python module, or a diagram for Graphviz or Mermaid."""
    language = to.lower() if to else _LANGUAGES.get(output.suffix.lower() if output else "")
    if language is None or language not in _OPTIONS:
        given = f"; not {to!r}" if to else ""
        raise PlaintreeError(f"Give --to one of {', '.join(_OPTIONS)}{given}.")
    for option in (*_SQL.options, *_DIAGRAMS.options):
        if option.name in options and option not in _OPTIONS[language]:
            raise PlaintreeError(f"{option.flag} does not apply to --to {language}.")
    if language == "sql":
        options["output"] = options.pop(
            "give", "probability" if "label" in options else "prediction"
        )
    emit(getattr(pt.load(model), f"to_{language}")(**options), output)
