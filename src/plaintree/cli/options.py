"""The arguments and options that commands share, and the flags made from the table.

    @with_options(TABLE, READING)
    def steps(data: DataArgument, output: OutputOption = None, **options: Any) -> None:
        emit(str(pt.steps(data, **options)), output)

`options` holds only what the user gave, under the names and in the types of the Python functions.
"""

import csv
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from plaintree.errors import PlaintreeError
from plaintree.options.keywords import options_of
from plaintree.options.table import Batching, Columns, Learning, Option, Reading
from plaintree.options.values import COLUMN, SWITCH, Values
from plaintree.output import refuse_overwriting

_DATA_HELP = (
    "A CSV, Excel, Parquet, JSON or ARFF file, a folder or a pattern; - is standard input, and "
    "example:NAME a bundled table, such as example:play-tennis."
)

DataArgument: TypeAlias = Annotated[str, typer.Argument(metavar="DATA", help=_DATA_HELP)]
OptionalDataArgument: TypeAlias = Annotated[
    str | None, typer.Argument(metavar="DATA", help=_DATA_HELP)
]
ModelArgument: TypeAlias = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A model file that `plaintree fit -o` wrote.")
]
OutputOption: TypeAlias = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write the result to this file."),
]
RowOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--row", metavar="COL=VALUE", help="One cell of a single row; repeat it."),
]

_INPUT_PARAMETERS = ("data", "model", "test", "holdout")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Group:
    """Options that are shown together in the help."""

    title: str
    options: Mapping[str, Option]

    def only(self, *names: str) -> "Group":
        return Group(self.title, {name: self.options[name] for name in names})

    def parameters(self) -> Iterator[inspect.Parameter]:
        for name, option in self.options.items():
            flag, values = flag_of(name), option.values
            if values.flag_type is bool:
                flag += "/" + (option.opposite or flag_of(f"no_{name}"))
            choices = f" One of {', '.join(map(repr, values.choices))}." if values.choices else ""
            repeats = " It may be repeated." if values.flag_type == list[str] else ""
            declaration = typer.Option(
                flag,
                *filter(None, [option.alias]),
                help=option.description + choices + repeats,
                metavar=values.metavar,
                show_default=False,
                rich_help_panel=self.title,
            )
            hint = Annotated[values.flag_type | None, declaration]  # type: ignore[name-defined]
            yield inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint
            )


def own(**options: Option) -> Group:
    """A command's own options. Their ranges and defaults are its Python function's."""
    return Group("Options", options)


def with_options(*groups: Group) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options as `**options`, and refuse an `output` that is an input."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            _check_output(given.get("output"), [given.get(name) for name in _INPUT_PARAMETERS])
            for name, option in (each for group in groups for each in group.options.items()):
                if (typed := given.pop(name)) is not None:
                    given[name] = _parsed(name, option, typed)
            command(**given)

        declared = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [each for each in declared if each.kind is not each.VAR_KEYWORD]
        parameters += [each for group in groups for each in group.parameters()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _check_output(output: Path | None, inputs: list[Any]) -> None:
    """Before any long work. The shell may have joined either stream to a file."""
    if output is not None and not (folder := output.expanduser().parent).is_dir():
        raise PlaintreeError(f"Cannot write {output}: there is no folder {folder}.")
    refuse_overwriting(
        "/dev/stdout" if output is None or str(output) == "-" else output,
        ["/dev/stdin" if each == "-" else each for each in inputs],
    )


def _parsed(name: str, option: Option, typed: Any) -> Any:
    try:
        return option.values.parse(typed)
    except (ValueError, csv.Error):
        shown, form = " ".join(typed) if isinstance(typed, list) else typed, option.values.metavar
        raise PlaintreeError(f"{flag_of(name)} takes {form}, not {shown!r}.") from None


_TARGET = Option("The column to predict. Default: the last.", COLUMN, alias="-t")
TABLE = Group("Columns", {"target": _TARGET} | options_of(Columns))
LEARNING = Group(
    "Learning", {"algorithm": options_of(Learning)["algorithm"]} | options_of(Learning)
)
READING = Group("Reading the file", options_of(Reading))
BATCHES = Group("Large tables", options_of(Batching))
FITTING = (TABLE, LEARNING, READING)
FORMAT = own(
    format=Option("text, markdown, html, csv or xlsx. Default: by -o, or text.", Values("NAME"))
)
LANGUAGE = own(language=Option("en, or zh for Chinese. Default: en.", Values("NAME")))
NODE_NUMBERS = own(node_numbers=Option("Show each node's number, as apply gives it.", SWITCH))
