"""`plaintree fit`, `show`, `evaluate` and `steps`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import plaintree as pt
from plaintree.cli.charts import PlotOption, emit_chart
from plaintree.cli.console import choose_format, emit, emit_table, note
from plaintree.cli.options import (
    BATCHES,
    FITTING,
    FORMAT,
    LANGUAGE,
    NODE_NUMBERS,
    DataArgument,
    ModelArgument,
    OutputOption,
    own,
    with_options,
)
from plaintree.errors import PlaintreeError
from plaintree.language import checked_language
from plaintree.options.table import Option
from plaintree.options.values import SWITCH, Values, whole
from plaintree.output import refuse_binary_name


@with_options(NODE_NUMBERS, LANGUAGE, *FITTING, BATCHES)
def fit(
    data: DataArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save the model to this JSON file."),
    ] = None,
    **options: Any,
) -> None:
    """Learn a tree from a table and print it."""
    from plaintree.api.fit import fit_and_announce
    from plaintree.cli.summary import describe

    if str(output) == "-":
        raise PlaintreeError("The tree goes to standard output, so -o needs a file's name.")
    if output:
        refuse_binary_name(output, "JSON")
    source, target = "standard input" if data == "-" else data, options.pop("target", None)
    node_numbers = options.pop("node_numbers", False)
    language = checked_language(options.pop("language", None))
    tree = fit_and_announce(data, target, options, lambda read: note(describe(read, source)))
    if output:
        tree.save(output)
        note(f"Saved the model to {output}.")
    note("")
    emit(tree.to_text(node_numbers=node_numbers, language=language))


@with_options(NODE_NUMBERS, LANGUAGE)
def show(model: ModelArgument, output: OutputOption = None, **options: Any) -> None:
    """Print a saved tree."""
    emit(pt.load(model).to_text(**options), output)


@with_options(
    own(
        folds=Option("Folds of cross-validation. Default: 10; with --time, 5.", whole(1)),
        time=Option("Train on earlier rows and test on later ones, by this column.", Values("COL")),
        test=Option("Score on this file instead of on folds.", Values("FILE")),
    ),
    FORMAT,
    *FITTING,
)
def evaluate(
    data: DataArgument,
    curve: Annotated[bool, typer.Option("--curve", help="Add the score at each size.")] = False,
    output: OutputOption = None,
    plot: PlotOption = None,
    **options: Any,
) -> None:
    """Score the tree that fit would learn, on rows that it never saw.

    --plot draws the ROC curve and calibration or, with --curve, the score at each size.
    """
    if data == options.get("test") == "-":
        raise PlaintreeError("Standard input can hold the data or the test rows, not both.")
    form = options.pop("format", None)
    result = pt.evaluate(data, curve=curve, **options)
    emit_table(result, form, output)
    emit_chart(result.curve or result, plot)


@with_options(
    own(
        format=Option("text, markdown, html or latex. Default: by -o, or text.", Values("NAME")),
        brief=Option("Show just one table of gains for each node.", SWITCH),
        depth=Option("Levels to work. Default: all; 2 for over 200 rows.", whole(1)),
        digits=Option("Decimal places. Default: 3.", whole(1)),
    ),
    LANGUAGE,
    *FITTING,
)
def steps(data: DataArgument, output: OutputOption = None, **options: Any) -> None:
    """Show the calculation that grows a tree, node by node. The default algorithm is id3."""
    formats = ("text", "markdown", "html", "latex")
    chosen = choose_format(options.pop("format", None), output, formats)
    emit(getattr(pt.steps(data, **options), f"to_{chosen}")(), output)
