"""The `--plot` option of the commands whose result can also be drawn."""

from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from plaintree.cli.console import note
from plaintree.errors import PlaintreeError


def _checked(path: Path | None) -> Path | None:
    """Before any long work."""
    if path is not None:
        from plaintree.render.picture import picture_kind

        picture_kind(path)
    return path


PlotOption: TypeAlias = Annotated[
    Path | None,
    typer.Option("--plot", metavar="FILE", callback=_checked, help="Draw it: .svg, .png or .pdf."),
]


def emit_chart(result: Any, path: Path | None) -> None:
    if path is None:
        return
    if not hasattr(result, "plot"):
        raise PlaintreeError(
            "--plot: a regression tree has no ROC curve. Plot its segments, or evaluate --curve."
        )
    result.plot(path)
    note(f"Wrote {path}.")
