"""A Markdown extension that lists every option and every command, from the code itself.

A page asks for a listing with a line such as `<!-- listing: options -->`.
"""

import re
from collections.abc import Iterator
from html import escape

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from typer.main import get_command

from plaintree.cli import build_app
from plaintree.cli.options import BATCHES, LEARNING, READING, TABLE, Group, flag_of
from plaintree.options.keywords import options_of
from plaintree.options.table import FitOptions


def options() -> Iterator[str]:
    """The groups of the command's help, then any option that only Python has."""
    groups = [TABLE, LEARNING, READING, BATCHES]
    flags = {name for group in groups for name in group.options}
    others = {name: each for name, each in options_of(FitOptions).items() if name not in flags}
    for group in [*groups, Group("In Python only", others)]:
        yield f"## {group.title}\n"
        for name, option in group.options.items():
            yield f"### `{name}` {{ #option-{name} }}\n"
            yield escape(option.explanation, quote=False) + "\n"
            if name in flags:
                flag = f"{flag_of(name)} {option.values.metavar or ''}".strip()
                yield f"In the command: `{flag}`\n"


def commands() -> Iterator[str]:
    for name, command in get_command(build_app()).commands.items():
        context = command.context_class(command, info_name=f"plaintree {name}", terminal_width=90)
        yield f"## {name}\n\n```text\n{command.get_help(context)}\n```\n"


class _Listings(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        listings = {"options": options, "commands": commands}
        return re.sub(
            r"<!-- listing: (\w+) -->",
            lambda asked: "\n".join(listings[asked[1]]()),
            "\n".join(lines),
        ).split("\n")


class _ListingExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(_Listings(md), "listings", 40)  # Before code fences are read.


def makeExtension() -> Extension:
    return _ListingExtension()
