"""`plaintree score`, `segments`, `cutoffs` and `with-cutoff`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import plaintree as pt
from plaintree.cli.charts import PlotOption, emit_chart
from plaintree.cli.console import emit, emit_table, note
from plaintree.cli.options import (
    FORMAT,
    READING,
    TABLE,
    DataArgument,
    ModelArgument,
    OptionalDataArgument,
    OutputOption,
    own,
    with_options,
)
from plaintree.errors import PlaintreeError
from plaintree.options.keywords import options_of
from plaintree.options.table import Option, RowRoles
from plaintree.options.values import Values, parse_share
from plaintree.output import refuse_binary_name

_ROLES = TABLE.only("target", *options_of(RowRoles))
_POSITIVE = own(positive=Option("The class of interest. Default: the tree's own.", Values("CLASS")))
_SHARE = Values("SHARE", "a share, such as 0.08 or 8%", parse=parse_share)
_AIMS = own(
    cutoff=Option("The probability itself, as 0.08 or 8%.", _SHARE, alias="--at"),
    sensitivity=Option("The highest cut-off that flags this share of the positive rows.", _SHARE),
    specificity=Option("The lowest cut-off that passes this share of the other rows.", _SHARE),
    precision=Option(
        "The lowest cut-off at which this share of flagged rows are positive.", _SHARE
    ),
    share=Option("The highest cut-off that flags this share of all rows.", _SHARE),
)
_ModelFile = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="Save the new model to this file.")
]


@with_options(FORMAT, _POSITIVE, _ROLES, READING)
def score(
    model: ModelArgument,
    data: DataArgument,
    output: OutputOption = None,
    plot: PlotOption = None,
    **options: Any,
) -> None:
    """Score a saved tree on rows with their target. --plot draws its ROC curve and calibration."""
    form = options.pop("format", None)
    result = pt.load(model).score(data, **options)
    emit_table(result, form, output)
    emit_chart(result, plot)


@with_options(FORMAT, _POSITIVE, _ROLES, READING)
def segments(
    model: ModelArgument,
    data: OptionalDataArgument = None,
    output: OutputOption = None,
    plot: PlotOption = None,
    **options: Any,
) -> None:
    """List each leaf's size and rate in DATA, beside training's. With no target, check drift."""
    form = options.pop("format", None)
    found = pt.load(model).segments(data, **options)
    if emit_table(found, form, output) == "csv":
        for sentence in found.notes:
            note(sentence)
    emit_chart(found, plot)


@with_options(FORMAT, _POSITIVE, _ROLES, READING)
def cutoffs(
    model: ModelArgument,
    data: OptionalDataArgument = None,
    output: OutputOption = None,
    **options: Any,
) -> None:
    """List what each cut-off would flag in DATA, or else in the training rows."""
    form = options.pop("format", None)
    emit_table(pt.load(model).cutoffs(data, **options), form, output)


@with_options(_AIMS, _POSITIVE, _ROLES, READING)
def with_cutoff(
    model: ModelArgument, output: _ModelFile, data: OptionalDataArgument = None, **options: Any
) -> None:
    """Save a tree that predicts the class of interest from a probability up."""
    if str(output) == "-":
        raise PlaintreeError("The tree goes to standard output, so -o needs a file's name.")
    refuse_binary_name(output, "JSON")
    tree = pt.load(model).with_cutoff(data=data, **options)
    tree.save(output)
    note(f"Saved the model to {output}.\n")
    emit(str(tree))
