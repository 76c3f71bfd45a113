"""`plaintree predict`."""

import gzip
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Annotated, Any

import typer

import plaintree as pt
from plaintree.cli.console import emit
from plaintree.cli.options import (
    READING,
    ModelArgument,
    OptionalDataArgument,
    OutputOption,
    RowOption,
    with_options,
)
from plaintree.errors import PlaintreeError
from plaintree.output import refuse_binary_name, writing_atomically

_NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".arff")


@with_options(READING)
def predict(
    model: ModelArgument,
    data: OptionalDataArgument = None,
    row: RowOption = None,
    output: OutputOption = None,
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    **reading: Any,
) -> None:
    """Write a table's rows as CSV with a prediction column, or answer for one row."""
    if (data is None) == (not row):
        raise PlaintreeError("Give either a file of rows, or one row as --row COL=VALUE ...")
    tree = pt.load(model)
    if proba and not tree.classes:
        raise PlaintreeError("--proba: a regression tree has no probabilities.")
    if data is None:
        emit(_answer(tree, row or [], proba, reading), output)
        return
    from plaintree.cli.prediction_file import scored_rows
    from plaintree.read import ReadOptions
    from plaintree.read.writing import csv_text

    name = output.name.lower().removesuffix(".gz") if output else ""
    if (suffix := Path(name).suffix) in _NOT_CSV:
        raise PlaintreeError(f"predict writes CSV. End the output's name in .csv, not {suffix}.")
    refuse_binary_name(name, "CSV")
    with _destination(output) as stream:
        for rows in scored_rows(tree._model, data, ReadOptions(**reading), proba=proba):
            stream.write(csv_text(rows, "\t" if suffix == ".tsv" else ",").encode())


def _answer(tree: "pt.Tree", cells: list[str], proba: bool, reading: dict[str, Any]) -> str:
    from plaintree.cli.rows import whole_row
    from plaintree.explain.tabular import display_width, pad, visible
    from plaintree.tree.conditions import format_level

    row = whole_row(cells, tree._model, **reading)
    lines = [visible(format_level(tree.predict(row)))]
    if proba:
        names = [visible(format_level(each)) for each in tree.classes]
        width = max(map(display_width, names))
        shares = zip(names, tree.predict_proba(row).tolist(), strict=True)
        lines += [f"  {pad(name, width)}  {share:.6g}" for name, share in shares]
    return "\n".join(lines)


@contextmanager
def _destination(output: Path | None) -> Iterator[IO[bytes] | BufferedIOBase]:
    if output is None or str(output) == "-":
        yield sys.stdout.buffer
        return
    with writing_atomically(output) as stream:
        if output.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as packed:
                yield packed
        else:
            yield stream
