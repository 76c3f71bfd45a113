"""The `plaintree` command. Each module of commands has a `register(app)`."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from plaintree.cli.console import note
from plaintree.errors import PlaintreeError, PlaintreeWarning

_COMMAND_MODULES = ("fitting", "predicting", "evaluating", "insights", "exports", "pictures")
_INTERRUPTED = 130  # As shells report SIGINT.


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command and exit. A user's error is one short message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _run(arguments)
    except PlaintreeError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        note("Error: There is not enough memory for this table.")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain of the same pipe.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Turn a table into one decision tree that a person can read, check and deploy.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_before_any_command)
    for name in _COMMAND_MODULES:
        if find_spec(f"plaintree.cli.{name}"):
            import_module(f"plaintree.cli.{name}").register(app)
    return app


def _run(arguments: Sequence[str] | None) -> None:
    said: set[str] = set()

    def show_warning(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            note(f"Note: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", PlaintreeWarning)
        warnings.showwarning = show_warning
        try:
            build_app()(args=arguments, prog_name="plaintree")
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
