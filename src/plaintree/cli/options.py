"""The arguments and options that commands share, each declared once.

    @with_options(TABLE, READING)
    def steps(data: DataArgument, output: OutputOption = None, **options: Any) -> None:
        emit(str(pt.steps(data, **options)), output)

`options` holds only what the user gave, under the names and in the types of the Python functions.
"""

import csv
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from plaintree.errors import PlaintreeError
from plaintree.output import refuse_overwriting

_DATA_HELP = "A CSV, TSV, Excel, Parquet, JSON Lines or ARFF file; - is standard input."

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


@dataclass(frozen=True)
class Option:
    """One keyword of the Python functions. `convert` turns what was typed into its value."""

    name: str
    kind: Any
    help: str
    metavar: str | None = None
    convert: Callable[[Any], Any] | None = None
    aliases: tuple[str, ...] = ()
    opposite: str | None = None  # The flag that makes a switch False.

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


@dataclass(frozen=True)
class Group:
    """Options that are shown together in the help."""

    title: str
    options: tuple[Option, ...]

    def only(self, *names: str) -> "Group":
        return Group(self.title, tuple(each for each in self.options if each.name in names))

    def parameters(self) -> Iterator[inspect.Parameter]:
        for each in self.options:
            flag = f"{each.flag}/{each.opposite}" if each.opposite else each.flag
            declaration = typer.Option(
                flag,
                *each.aliases,
                help=each.help,
                metavar=each.metavar,
                show_default=False,
                rich_help_panel=self.title,
            )
            yield inspect.Parameter(
                each.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[each.kind | None, declaration],
            )


def with_options(*groups: Group) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options as `**options`, and refuse an `output` that is an input."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            _check_output(given.get("output"), [given.get(name) for name in _INPUT_PARAMETERS])
            for option in (each for group in groups for each in group.options):
                if (typed := given.pop(option.name)) is not None:
                    given[option.name] = _converted(option, typed)
            command(**given)

        own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [each for each in own if each.kind is not each.VAR_KEYWORD]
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


def _converted(option: Option, typed: Any) -> Any:
    try:
        return option.convert(typed) if option.convert else typed
    except (ValueError, csv.Error):
        shown = " ".join(typed) if isinstance(typed, list) else typed
        raise PlaintreeError(f"{option.flag} takes {option.metavar}, not {shown!r}.") from None


def _listed(text: str) -> list[str]:
    """Names with commas between them. Double quotes protect a comma inside one."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]


def _names(texts: list[str]) -> list[str]:
    return [name for text in texts for name in _listed(text)]


def _underscored(text: str) -> str:
    return text.lower().replace("-", "_")


def _pruner(text: str) -> str | bool:
    switches = {"none": False, "false": False, "no": False, "off": False, "true": True}
    return switches.get(text.lower(), _underscored(text))


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _orders(texts: list[str]) -> dict[str, list[str]]:
    pairs = (text.split("=", 1) for text in texts)
    return {column.strip(): _listed(levels) for column, levels in pairs}


def _class_weights(texts: list[str]) -> dict[str, float] | str:
    if texts == ["balanced"]:
        return "balanced"
    pairs = (text.rsplit("=", 1) for text in _names(texts))
    return {label.strip(): float(weight) for label, weight in pairs}


def _costs(texts: list[str]) -> dict[tuple[str, str], float]:
    costs = {}
    for text in texts:
        classes, cost = text.rsplit("=", 1)
        actual, predicted = _listed(classes)
        costs[actual, predicted] = float(cost)
    return costs


TABLE = Group(
    "Columns",
    (
        Option("target", str, "The column to predict. Default: the last.", "COL", aliases=("-t",)),
        Option("task", str, "classification or regression. Default: by the target.", "TASK"),
        Option("categorical", list[str], "Read these as categories.", "COL,...", _names),
        Option(
            "ordered",
            list[str],
            "A column's levels, lowest first; repeat it.",
            "COL=LOW,...,HIGH",
            _orders,
        ),
        Option("ignore", list[str], "Leave these out.", "COL,...", _names),
        Option("weights", str, "The column that holds each row's weight.", "COL"),
    ),
)
LEARNING = Group(
    "Learning",
    (
        Option("algorithm", str, "auto (the default), id3, c45 or cart.", "NAME", aliases=("-a",)),
        Option(
            "criterion", str, "entropy, gain-ratio, gini or squared-error.", "NAME", _underscored
        ),
        Option("max_depth", int, "The most splits on a path; 1 is one split.", "N"),
        Option("max_leaves", int, "The most leaves.", "N"),
        Option("min_leaf", int, "The fewest rows in a leaf.", "N"),
        Option("min_split", int, "The fewest rows in a node that is split.", "N"),
        Option("min_gain", float, "The least gain that a split must make.", "X"),
        Option(
            "prune", str, "none, pessimistic, cost-complexity or reduced-error.", "HOW", _pruner
        ),
        Option("confidence", float, "Pessimistic pruning: lower prunes more.", "X"),
        Option("cp", str, "Cost-complexity pruning: a level, or cv.", "X|cv", _number_or_text),
        Option(
            "holdout",
            str,
            "Reduced-error pruning: a share of the rows, or a file.",
            "SHARE|FILE",
            _number_or_text,
        ),
        Option("simplicity", float, "Higher makes the tree of auto smaller (default 0.008).", "X"),
        Option("surrogates", int, "Surrogate splits that cart keeps at a node.", "N"),
        Option(
            "class_weight",
            list[str],
            "Weights for classes, or balanced.",
            "CLASS=X,...|balanced",
            _class_weights,
        ),
        Option(
            "costs",
            list[str],
            "The cost of one kind of error; repeat it. The others cost 1.",
            "ACTUAL,PREDICTED=X",
            _costs,
            aliases=("--cost",),
        ),
        Option("threads", int, "Default: all cores.", "N"),
        Option("seed", int, "Fixes the folds and held-out rows. Default: 0.", "N"),
        Option("progress", bool, "Default: a bar on a terminal.", opposite="--no-progress"),
    ),
)
READING = Group(
    "Reading the file",
    (
        Option("file_format", str, "csv, excel, parquet, jsonl or arff.", "NAME"),
        Option("encoding", str, "The text's encoding, such as cp1252. Default: UTF-8.", "NAME"),
        Option("delimiter", str, "The character between cells, or tab.", "CHAR"),
        Option("sheet", str, "The Excel sheet: its name, or its position from 1.", "NAME"),
        Option("header", bool, "Whether the first row names the columns.", opposite="--no-header"),
        Option("skip_rows", int, "Lines above the header.", "N"),
        Option("decimal", str, "The decimal mark: a point or a comma.", "CHAR"),
        Option("day_first", bool, "How to read 03/04/2024.", opposite="--month-first"),
        Option("missing", list[str], "Text that means a blank; repeat it.", "TEXT"),
        Option("totals", bool, "Whether the last row holds totals.", opposite="--no-totals"),
    ),
)
BATCHES = Group(
    "Large tables",
    (
        Option(
            "out_of_core",
            bool,
            "Read Parquet or CSV in batches. Default: if it would not fit in memory.",
            opposite="--in-memory",
        ),
        Option("bins", int, "In batches, the most quantile bins of a number. Default: 1024.", "N"),
        Option("scheduler", str, "Train on this Dask scheduler's workers.", "ADDRESS"),
    ),
)
FITTING = (TABLE, LEARNING, READING)
