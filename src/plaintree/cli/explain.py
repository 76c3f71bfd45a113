"""`plaintree explain`, `importances`, `interactions` and `outliers`."""

from typing import Any

import plaintree as pt
from plaintree.cli.console import emit_table
from plaintree.cli.options import (
    FORMAT,
    READING,
    TABLE,
    DataArgument,
    ModelArgument,
    OptionalDataArgument,
    OutputOption,
    RowOption,
    own,
    with_options,
)
from plaintree.errors import PlaintreeError
from plaintree.options.table import Option
from plaintree.options.values import whole

_TOP = own(top=Option("How many to list. Default: 10.", whole(1)))
_SHUFFLES = own(
    repeats=Option("Shuffles of each column. Default: 5.", whole(1)),
    seed=Option("Fixes the shuffles. Default: 0.", whole(0)),
)


@with_options(FORMAT, READING.only("decimal", "day_first", "missing"))
def explain(
    model: ModelArgument, row: RowOption = None, output: OutputOption = None, **options: Any
) -> None:
    """Say why one row gets its answer."""
    from plaintree.cli.rows import whole_row

    if not row:
        raise PlaintreeError("Give the row to explain, one cell at a time: --row COL=VALUE.")
    tree, form = pt.load(model), options.pop("format", None)
    emit_table(tree.explain(whole_row(row, tree._model, **options)), form, output)


@with_options(FORMAT, _SHUFFLES, TABLE.only("target", "weights"), READING)
def importances(
    model: ModelArgument,
    data: OptionalDataArgument = None,
    output: OutputOption = None,
    **options: Any,
) -> None:
    """Rank the columns: by the tree's splits or, given DATA, by shuffling each in turn."""
    form = options.pop("format", None)
    emit_table(pt.load(model).importances(data, **options), form, output)


@with_options(FORMAT, _TOP)
def interactions(model: ModelArgument, output: OutputOption = None, **options: Any) -> None:
    """List the pairs of columns that act together along the tree's paths."""
    form = options.pop("format", None)
    emit_table(pt.load(model).interactions(**options), form, output)


@with_options(FORMAT, _TOP, TABLE.only("target"), READING)
def outliers(
    model: ModelArgument, data: DataArgument, output: OutputOption = None, **options: Any
) -> None:
    """List the rows whose target is most surprising in their leaf."""
    form = options.pop("format", None)
    emit_table(pt.load(model).outliers(data, first_row=1, **options), form, output)
