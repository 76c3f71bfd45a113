"""`plaintree fit` and `plaintree show`."""

import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

import plaintree as pt
from plaintree.cli.console import emit, note
from plaintree.cli.options import (
    BATCHES,
    FITTING,
    DataArgument,
    ModelArgument,
    OutputOption,
    with_options,
)
from plaintree.errors import PlaintreeError, warn


def register(app: typer.Typer) -> None:
    app.command()(fit)
    app.command()(show)


@with_options(*FITTING, BATCHES)
def fit(
    data: DataArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save the model to this JSON file."),
    ] = None,
    **options: Any,
) -> None:
    """Learn a tree from a table and print it."""
    from plaintree.api.fit import fit_if_large, fit_table, prepare
    from plaintree.cli.summary import describe, describe_counts

    if str(output) == "-":
        raise PlaintreeError("The tree goes to standard output, so -o needs a file's name.")
    source, target = "standard input" if data == "-" else data, options.pop("target", None)

    def announce(found: Any) -> None:
        n_left_out = found.plan.n_rows - found.n_rows
        note(describe_counts(found.schema, found.n_rows, n_left_out, found.n_blanks, source))

    tree = fit_if_large(data, target, options, announce)
    if tree is None:
        with warnings.catch_warnings(record=True) as notes:
            table, learning = prepare(data, target, **options)
        note(describe(table, source))
        for each in notes:
            warn(str(each.message))
        tree = fit_table(table, learning)
    if output:
        tree.save(output)
        note(f"Saved the model to {output}.")
    note("")
    emit(str(tree))


@with_options()
def show(model: ModelArgument, output: OutputOption = None) -> None:
    """Print a saved tree."""
    emit(str(pt.load(model)), output)
