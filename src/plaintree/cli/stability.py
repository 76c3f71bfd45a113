"""`plaintree stability`."""

from typing import Any

import plaintree as pt
from plaintree.cli.charts import PlotOption, emit_chart
from plaintree.cli.console import emit_table
from plaintree.cli.options import FITTING, FORMAT, DataArgument, OutputOption, own, with_options
from plaintree.options.table import Option
from plaintree.options.values import whole


@with_options(
    FORMAT, own(resamples=Option("Bootstrap samples to fit. Default: 50.", whole(2))), *FITTING
)
def stability(
    data: DataArgument, output: OutputOption = None, plot: PlotOption = None, **options: Any
) -> None:
    """Show which columns and cuts come back when the tree is fitted to resampled rows."""
    form = options.pop("format", None)
    result = pt.stability(data, **options)
    emit_table(result, form, output)
    emit_chart(result, plot)
