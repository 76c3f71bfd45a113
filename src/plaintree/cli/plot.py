"""`plot`, `regions` and `report`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import plaintree
from plaintree.cli.console import emit, note
from plaintree.cli.options import (
    LANGUAGE,
    NODE_NUMBERS,
    READING,
    TABLE,
    DataArgument,
    ModelArgument,
    OptionalDataArgument,
    RowOption,
    own,
    with_options,
)
from plaintree.errors import PlaintreeError
from plaintree.options.keywords import only
from plaintree.options.table import Option, Reading
from plaintree.options.values import COLUMN, SWITCH, Values


def _depth(text: str) -> int | str | None:
    return None if text == "all" else text if text == "auto" else int(text)


_VIEW = own(
    direction=Option("down or right. Default: the one that suits a slide.", Values("WAY")),
    max_depth=Option(
        "Fold what lies deeper. Default: fold a big tree.", Values("N|all", parse=_depth)
    ),
    title=Option("A heading.", Values("TEXT")),
)
_AXES = own(
    x=Option("The column across. Default: the root's, or the most important other.", COLUMN),
    y=Option("The column up.", COLUMN),
)
_PICTURE = own(
    footer=Option("Whether to draw the notes below. Default: yes.", SWITCH),
    dpi=Option("Dots an inch in a PNG. Default: 192.", Values("N", flag_type=float)),
)
_IMPURITY = own(impurity=Option("Show each node's entropy, or Gini, and its gain.", SWITCH))
_PictureFile = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="An .svg, .png or .pdf. Default: print the SVG."
    ),
]
_PageFile = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML file.")]


@with_options(_VIEW, NODE_NUMBERS, _IMPURITY, _PICTURE, LANGUAGE, TABLE.only("target"), READING)
def plot(
    model: ModelArgument,
    data: OptionalDataArgument = None,
    output: _PictureFile = None,
    row: RowOption = None,
    **options: Any,
) -> None:
    """Draw the tree. With DATA, each question charts its column; --row marks one row's path."""
    from plaintree.cli.rows import whole_row

    tree = plaintree.load(model)
    highlight = None
    if row:
        reading = only(Reading, options)
        highlight = whole_row(row, tree._model, **reading)
        if data is None:
            options = {name: value for name, value in options.items() if name not in reading}
    _deliver(partial(tree.plot, data=data, highlight=highlight, **options), output)


@with_options(
    _AXES, _VIEW.only("title"), NODE_NUMBERS, _PICTURE, LANGUAGE, TABLE.only("target"), READING
)
def regions(
    model: ModelArgument, data: DataArgument, output: _PictureFile = None, **options: Any
) -> None:
    """Draw what the tree predicts over two columns, with the rows of DATA."""
    _deliver(partial(plaintree.load(model).plot_regions, data=data, **options), output)


def _deliver(draw: Callable[[Path | None], Any], output: Path | None) -> None:
    if output is None or str(output) == "-":
        emit(draw(None).to_svg())
    else:
        draw(output)
        note(f"Wrote {output}.")


@with_options(_VIEW, NODE_NUMBERS, TABLE.only("target", "weights"), READING)
def report(
    model: ModelArgument, output: _PageFile, data: OptionalDataArgument = None, **options: Any
) -> None:
    """Write one offline page: the tree, a form, rules, importances, and scores on DATA."""
    if str(output) == "-":
        raise PlaintreeError("The report needs a file: give -o a name such as report.html.")
    plaintree.load(model).report(output, data, **options)
    note(f"Wrote {output}.")
