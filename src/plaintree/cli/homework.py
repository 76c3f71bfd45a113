"""`plaintree gains`, `from-dict` and `check`."""

import ast
import json
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

import plaintree as pt
from plaintree.cli.console import emit, note
from plaintree.cli.options import (
    FITTING,
    LANGUAGE,
    READING,
    TABLE,
    DataArgument,
    OptionalDataArgument,
    OutputOption,
    own,
    with_options,
)
from plaintree.errors import PlaintreeError
from plaintree.options.table import Option
from plaintree.options.values import Values

TreeArgument: TypeAlias = Annotated[
    Path,
    typer.Argument(
        metavar="TREE", help="A file of nested dicts, in JSON or as Python prints them; or a model."
    ),
]

_WRONG = 3  # As an exit status: 1 is an error, and 2 a wrong use of the command.


@with_options(
    own(criterion=Option("entropy, gain_ratio or gini. Default: entropy.", Values("NAME"))),
    TABLE,
    READING,
)
def gains(data: DataArgument, output: OutputOption = None, **options: Any) -> None:
    """List what a split on each column gains, best first."""
    from plaintree.explain.tabular import TextTable

    rows = [[column, f"{gain:.3f}"] for column, gain in pt.gains(data, **options).items()]
    score = "gain ratio" if options.get("criterion") == "gain_ratio" else "gain"
    emit(TextTable(["column", score], rows, right=[1]).to_text(), output)


@with_options(TABLE, READING)
def from_dict(
    model: TreeArgument,
    data: OptionalDataArgument = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save the model to this JSON file."),
    ] = None,
    **options: Any,
) -> None:
    """Make a tree from nested dicts and print it. With DATA, it has counts."""
    if str(output) == "-":
        raise PlaintreeError("The tree goes to standard output, so -o needs a file's name.")
    tree = pt.from_dict(_read_nested(model), data, **options)
    if output:
        tree.save(output)
        note(f"Saved the model to {output}.\n")
    emit(str(tree))


@with_options(LANGUAGE, *FITTING)
def check(
    model: TreeArgument, data: DataArgument, output: OutputOption = None, **options: Any
) -> None:
    """Mark a tree against an algorithm, by default id3. A wrong tree exits with status 3."""
    mark = pt.check(_read_nested(model), data, **options)
    emit(str(mark), output)
    if not mark.correct:
        raise typer.Exit(_WRONG)


def _read_nested(path: Path) -> Any:
    """The file is only ever read as data: no code in it is run."""
    from plaintree.tree.document import FORMAT

    try:
        text = path.expanduser().read_text("utf-8-sig")
    except OSError as error:
        raise PlaintreeError(f"Cannot read {path}: {error.strerror or error}.") from None
    except UnicodeError:
        raise PlaintreeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    try:
        try:
            nested = json.loads(text)
        except ValueError:
            nested = ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        raise PlaintreeError(
            f"{path}{line}: expected nested dicts, such as {{'wind': {{'weak': 'yes', ...}}}}."
        ) from None
    is_model = isinstance(nested, dict) and nested.get("format") == FORMAT
    return pt.load(path).to_dict() if is_model else nested
