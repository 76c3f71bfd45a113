"""`plaintree candidates`, `split`, `move-cut`, `collapse`, `grow` and `refit`."""

from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

import plaintree as pt
from plaintree.cli.console import emit, emit_table, note
from plaintree.cli.options import (
    FORMAT,
    LEARNING,
    READING,
    TABLE,
    DataArgument,
    ModelArgument,
    OutputOption,
    with_options,
)
from plaintree.errors import PlaintreeError
from plaintree.options.keywords import options_of
from plaintree.options.table import RowRoles
from plaintree.options.values import COLUMNS
from plaintree.tree.fit_options import WHOLE_TREE

NodeArgument: TypeAlias = Annotated[
    int, typer.Argument(metavar="NODE", help="The node's number. The root is 0.")
]
SaveOption: TypeAlias = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Save the new model to this JSON file."),
]
AtOption: TypeAlias = Annotated[
    str | None, typer.Option("--at", metavar="CUT", help="The cut, or one level against the rest.")
]
GroupOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--group", metavar="LEVEL,...", help="The levels of one branch; repeat it."),
]

_ROWS = TABLE.only("target", *options_of(RowRoles))
_SIZE = LEARNING.only("min_leaf")
_GROWING = LEARNING.only(*(name for name in LEARNING.options if name not in WHOLE_TREE))


@with_options(FORMAT, _SIZE, _ROWS, READING)
def candidates(
    model: ModelArgument,
    node: NodeArgument,
    data: DataArgument,
    output: OutputOption = None,
    **options: Any,
) -> None:
    """List each column's best split of a node."""
    form = options.pop("format", None)
    emit_table(pt.load(model).candidates(node, data, **options), form, output)


@with_options(_SIZE, _ROWS, READING)
def split(
    model: ModelArgument,
    node: NodeArgument,
    column: Annotated[str, typer.Argument(metavar="COLUMN", help="The column to split on.")],
    data: DataArgument,
    at: AtOption = None,
    group: GroupOption = None,
    output: SaveOption = None,
    **options: Any,
) -> None:
    """Split a node into leaves: where you say, or else at the best place."""
    _show(pt.load(model).split(node, column, data, _at(at, group), **options), output)


@with_options(_ROWS, READING)
def move_cut(
    model: ModelArgument,
    node: NodeArgument,
    data: DataArgument,
    at: AtOption = None,
    group: GroupOption = None,
    output: SaveOption = None,
    **options: Any,
) -> None:
    """Change a node's cut or its groups of levels, and keep what lies below."""
    if at is None and not group:
        raise PlaintreeError("Give the new cut with --at, or the new groups with --group.")
    _show(pt.load(model).move_cut(node, _at(at, group), data, **options), output)


@with_options()
def collapse(model: ModelArgument, node: NodeArgument, output: SaveOption = None) -> None:
    """Make a node a leaf."""
    _show(pt.load(model).collapse(node), output)


@with_options(_GROWING, _ROWS, READING)
def grow(
    model: ModelArgument,
    node: NodeArgument,
    data: DataArgument,
    output: SaveOption = None,
    **options: Any,
) -> None:
    """Learn a node's subtree afresh."""
    _show(pt.load(model).grow(node, data, **options), output)


@with_options(_ROWS, READING)
def refit(
    model: ModelArgument, data: DataArgument, output: SaveOption = None, **options: Any
) -> None:
    """Keep a tree's splits, and take every count and answer from DATA."""
    _show(pt.load(model).refit(data, **options), output)


def _at(at: str | None, groups: list[str] | None) -> Any:
    if at is not None and groups:
        raise PlaintreeError("Give --at or --group, not both.")
    return [COLUMNS.parse([group]) for group in groups] if groups else at


def _show(tree: "pt.Tree", output: Path | None) -> None:
    if str(output) == "-":
        raise PlaintreeError("The tree goes to standard output, so -o needs a file's name.")
    if output:
        tree.save(output)
    note(f"Saved the model to {output}.\n" if output else "Not saved: name a file with -o.\n")
    emit(str(tree))
