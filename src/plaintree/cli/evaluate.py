"""`plaintree evaluate`."""

from typing import Annotated, Any

import typer

import plaintree as pt
from plaintree.cli.console import emit
from plaintree.cli.options import FITTING, DataArgument, OutputOption, with_options
from plaintree.errors import PlaintreeError


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


@with_options(*FITTING)
def evaluate(
    data: DataArgument,
    folds: Annotated[
        int | None, typer.Option(metavar="N", help="Folds of cross-validation. Default: 10.")
    ] = None,
    test: Annotated[
        str | None, typer.Option(metavar="FILE", help="Score on this file instead of on folds.")
    ] = None,
    curve: Annotated[
        bool, typer.Option("--curve", help="Add the score at each size of tree.")
    ] = False,
    output: OutputOption = None,
    **options: Any,
) -> None:
    """Score the tree that fit would learn, on rows that it never saw."""
    if data == test == "-":
        raise PlaintreeError("Standard input can hold the data or the test rows, not both.")
    emit(str(pt.evaluate(data, folds=folds, test=test, curve=curve, **options)), output)
