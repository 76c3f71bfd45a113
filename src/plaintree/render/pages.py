"""Put an HTML page together from a template, its scripts and its styles."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import jinja2

from plaintree.explain.tabular import visible
from plaintree.render import palette

# The tree view, which the report and the editor share.
TREE_SCRIPTS = ("elements", "tabs", "legend", "boxes", "layout", "viewport", "drawing", "tree")

_PACKAGE = "plaintree.render"
_THEME = ("ink", "muted", "rule", "wash", "paper", "accent")


def asset(name: str, package: str = _PACKAGE) -> str:
    """A file from the package's `page` folder."""
    return (files(package) / "page" / name).read_text("utf-8")


def render_page(template: str, scripts: Sequence[str], styles: Sequence[str], **values: Any) -> str:
    """`template` is the text of one that extends page.html. Only its own script may run."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        # Markup is a kind of str, and is ours: only plain text can hold a user's control codes.
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    script = "\n".join(['"use strict";', *scripts])
    return environment.from_string(template).render(
        theme={name: getattr(palette, name.upper()) for name in _THEME},
        style="\n".join(styles),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
