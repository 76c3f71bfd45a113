"""`plaintree edit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import plaintree as pt
from plaintree.cli.console import note
from plaintree.cli.options import FITTING, DataArgument, own, with_options
from plaintree.errors import PlaintreeError
from plaintree.options.table import Option
from plaintree.options.values import SWITCH, Values, number, number_or, whole

_TEST = number_or(number("", 0, 1), "SHARE|FILE", lambda _: True)


@with_options(
    own(
        start=Option("default, or leaf to start from a single leaf.", Values("NAME")),
        test=Option("The share of the rows to hold out, or a file of rows. Default: 0.25.", _TEST),
        port=Option("Default: any that is free.", whole(0, 65_535)),
        browser=Option("Whether to open the page. Default: yes.", SWITCH),
    ),
    *FITTING,
)
def edit(
    data: DataArgument,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Every edit is saved to this model file. If it exists, editing goes on from it.",
        ),
    ],
    # Not named `model`, which may never be the output: here a tree can be edited in place.
    saved: Annotated[
        Path | None, typer.Option("--model", metavar="FILE", help="Start from this saved tree.")
    ] = None,
    **options: Any,
) -> None:
    """Grow or change a tree by hand, in the browser."""
    if str(output) == "-":
        raise PlaintreeError("The address goes to standard output, so -o needs a file's name.")
    if data == options.get("test") == "-":
        raise PlaintreeError("Standard input can hold the data or the test rows, not both.")
    pt.edit(data, model=saved, output=output, **options)
    note(f"The tree is saved in {output}.")
