"""`plaintree steps`, `explain`, `importances`, `interactions` and `outliers`."""

from typing import Annotated, Any, TypeAlias

import typer

import plaintree as pt
from plaintree.cli.console import emit
from plaintree.cli.options import (
    FITTING,
    READING,
    TABLE,
    DataArgument,
    ModelArgument,
    OptionalDataArgument,
    OutputOption,
    RowOption,
    with_options,
)
from plaintree.cli.tables import choose_format, emit_table
from plaintree.errors import PlaintreeError

TableFormat: TypeAlias = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="text, markdown, html or csv. Default: by the output's name, or text.",
    ),
]
TopOption: TypeAlias = Annotated[int, typer.Option(metavar="N", help="How many to list.")]


def register(app: typer.Typer) -> None:
    for command in (steps, explain, importances, interactions, outliers):
        app.command()(command)


@with_options(*FITTING)
def steps(
    data: DataArgument,
    output: OutputOption = None,
    format_name: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="text, markdown or html. Default: by the output's name, or text.",
        ),
    ] = None,
    depth: Annotated[
        int | None,
        typer.Option(metavar="N", help="Levels to work. Default: all; 2 for over 200 rows."),
    ] = None,
    digits: Annotated[int, typer.Option(metavar="N", help="Decimal places.")] = 3,
    **options: Any,
) -> None:
    """Show the calculation that grows a tree, node by node. The default algorithm is id3."""
    chosen = choose_format(format_name, output, ("text", "markdown", "html"))
    worked = pt.steps(data, depth=depth, digits=digits, **options)
    emit(getattr(worked, f"to_{chosen}")(), output)


@with_options(READING.only("decimal", "day_first", "missing"))
def explain(
    model: ModelArgument,
    row: RowOption = None,
    output: OutputOption = None,
    format_name: TableFormat = None,
    **reading: Any,
) -> None:
    """Say why one row gets its answer."""
    from plaintree.cli.rows import whole_row

    if not row:
        raise PlaintreeError("Give the row to explain, one cell at a time: --row COL=VALUE.")
    tree = pt.load(model)
    emit_table(tree.explain(whole_row(row, tree._model, **reading)), format_name, output)


@with_options(TABLE.only("target", "weights"), READING)
def importances(
    model: ModelArgument,
    data: OptionalDataArgument = None,
    output: OutputOption = None,
    format_name: TableFormat = None,
    repeats: Annotated[
        int | None, typer.Option(metavar="N", help="Shuffles of each column. Default: 5.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Fixes the shuffles. Default: 0.")
    ] = None,
    **options: Any,
) -> None:
    """Rank the columns: by the tree's splits or, given DATA, by shuffling each in turn."""
    found = pt.load(model).importances(data, repeats=repeats, seed=seed, **options)
    emit_table(found, format_name, output)


@with_options()
def interactions(
    model: ModelArgument,
    output: OutputOption = None,
    format_name: TableFormat = None,
    top: TopOption = 10,
) -> None:
    """List the pairs of columns that act together along the tree's paths."""
    emit_table(pt.load(model).interactions(top), format_name, output)


@with_options(TABLE.only("target"), READING)
def outliers(
    model: ModelArgument,
    data: DataArgument,
    output: OutputOption = None,
    format_name: TableFormat = None,
    top: TopOption = 10,
    **options: Any,
) -> None:
    """List the rows whose target is most surprising in their leaf."""
    found = pt.load(model).outliers(data, top=top, first_row=1, **options)
    emit_table(found, format_name, output)
