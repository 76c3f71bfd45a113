"""The `plaintree` command."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from plaintree.cli.console import note
from plaintree.errors import PlaintreeError, PlaintreeWarning

# Each module, and the functions in it that are commands.
_COMMANDS = {
    "fit": ("fit", "show", "evaluate", "steps"),
    "stability": ("stability",),
    "homework": ("gains", "from_dict", "check"),
    "predict": ("predict",),
    "explain": ("explain", "importances", "interactions", "outliers"),
    "decide": ("score", "segments", "cutoffs", "with_cutoff"),
    "export": ("rules", "export"),
    "shape": ("candidates", "split", "move_cut", "collapse", "grow", "refit"),
    "edit": ("edit",),
    "plot": ("plot", "regions", "report"),
}
_INTERRUPTED = 130  # As shells report SIGINT.


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command and exit. A user's error is one short message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _run(sys.argv[1:] if arguments is None else list(arguments))
    except PlaintreeError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        note("Error: There is not enough memory for this table.")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            note(f"Error: {error}")
        # Python flushes again as it exits, and would complain of the same pipe or full disk.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def build_app(command: str | None = None) -> typer.Typer:
    """Every command or, to start sooner, only the one that is named."""
    app = typer.Typer(
        help="Turn a table into one decision tree that a person can read, check and deploy.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        rich_markup_mode=None,
    )
    app.callback()(_before_any_command)
    homes = {name: module for module, names in _COMMANDS.items() for name in names}
    asked = (command or "").replace("-", "_")
    for name in [asked] if asked in homes else homes:
        app.command(cls=_Command)(getattr(import_module(f"plaintree.cli.{homes[name]}"), name))
    return app


class _Command(TyperCommand):
    """Plain help, with the options under the titles of their groups."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                title = getattr(parameter, "rich_help_panel", None)
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                sections.setdefault(title or usual, []).append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def _run(arguments: list[str]) -> None:
    said: set[str] = set()

    def show_warning(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            note(f"Note: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", PlaintreeWarning)
        warnings.showwarning = show_warning
        try:
            build_app(arguments[0] if arguments else None)(args=arguments, prog_name="plaintree")
        finally:
            sys.stdout.flush()


def _print_version(wanted: bool) -> None:
    if wanted:
        import plaintree

        print(f"plaintree {plaintree.__version__}")
        raise typer.Exit


def _before_any_command(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Typer takes the options that stand before a command's name from this signature."""
