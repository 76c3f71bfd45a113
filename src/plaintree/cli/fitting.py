"""`plaintree fit` and `plaintree show`."""

from typing import Any

import typer

import plaintree as pt
from plaintree.cli.console import emit
from plaintree.cli.options import FITTING, DataArgument, ModelArgument, OutputOption, with_options


def register(app: typer.Typer) -> None:
    app.command()(fit)
    app.command()(show)


@with_options(*FITTING)
def fit(data: DataArgument, output: OutputOption = None, **options: Any) -> None:
    """Learn a tree from a table and print it."""
    tree = pt.fit(data, **options)
    if output:
        tree.save(output)
    emit(str(tree))


def show(model: ModelArgument) -> None:
    """Print a saved tree."""
    emit(str(pt.load(model)))
