"""`plaintree stability`."""

from typing import Any

import plaintree as pt
from plaintree.cli.console import emit_table
from plaintree.cli.options import FITTING, FORMAT, DataArgument, OutputOption, own, with_options
from plaintree.errors import PlaintreeError
from plaintree.options.table import Option
from plaintree.options.values import whole

_PICTURES = (".svg", ".png", ".pdf")


@with_options(
    FORMAT, own(resamples=Option("Bootstrap samples to fit. Default: 50.", whole(2))), *FITTING
)
def stability(data: DataArgument, output: OutputOption = None, **options: Any) -> None:
    """Show which columns and cuts come back on resampled rows. -o may name a picture."""
    form = options.pop("format", None)
    if output is None or output.suffix.lower() not in _PICTURES:
        emit_table(pt.stability(data, **options), form, output)
    elif form is None:
        pt.stability(data, **options).plot(output)
    else:
        raise PlaintreeError("--format applies to a table, and -o names a picture.")
