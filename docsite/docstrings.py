"""A Griffe extension that turns our docstrings into Markdown.

A docstring is plain paragraphs, made to be read in `help()`. One that starts with `name:` lists
arguments, and one that starts with `>>>` is an example. A field's comment describes it.
"""

import re
from typing import Any

import griffe

from plaintree.options import table
from plaintree.options.keywords import options_of

_ARGUMENT = re.compile(r"^((?:\w+, )*\w+): ", re.MULTILINE)


class PlainDocstrings(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            names = _argument_names(obj)
            paragraphs = [_as_markdown(each, names) for each in obj.docstring.value.split("\n\n")]
            obj.docstring.value = "\n\n".join(paragraphs + _option_links(obj))

    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        """List the plain fields together, where each would otherwise get an empty section."""
        comments = {}
        for name, member in list(cls.members.items()):
            if not member.is_alias and member.is_attribute and not member.docstring:
                comments[name] = member.source.partition("  # ")[2]
                cls.del_member(name)
        # Griffe does not see those that are assigned in pairs.
        assigned = re.findall(r"self\.(\w+)(?=[\w., ]* = )", cls.source)
        fields = {n: comments.get(n) for n in [*comments, *assigned] if not n.startswith("_")}
        parts = [cls.docstring.value] if cls.docstring else []
        if bare := [f"`{name}`" for name, comment in fields.items() if not comment]:
            parts.append("**Attributes:** " + ", ".join(bare))
        parts += [f"- `{name}`: {comment}" for name, comment in fields.items() if comment]
        cls.docstring = griffe.Docstring("\n\n".join(parts), parent=cls)


def _argument_names(obj: griffe.Object) -> set[str]:
    return {each.name for each in obj.parameters} if isinstance(obj, griffe.Function) else set()


def _as_markdown(paragraph: str, argument_names: set[str]) -> str:
    if paragraph.startswith(">>>"):
        return f"```pycon\n{paragraph}\n```"

    def bullet(found: re.Match[str]) -> str:
        names = found[1].split(", ")
        listed = ", ".join(f"`{name}`" for name in names)
        return f"\n- {listed}: " if names[0] in argument_names else found[0]

    return _ARGUMENT.sub(bullet, paragraph)


def _option_links(obj: griffe.Object) -> list[str]:
    """What `**options: Unpack[Group]` stands for."""
    if "options" not in _argument_names(obj):
        return []
    if not (group := re.fullmatch(r"Unpack\[(\w+)]", str(obj.parameters["options"].annotation))):
        return []
    names = sorted(options_of(getattr(table, group[1])))
    return ["**Options:** " + ", ".join(f"[`{name}`][option-{name}]" for name in names)]
