"""The messages in the source that are translated, as (context, text, plural text)."""

import ast
from pathlib import Path

import plaintree

PACKAGE = Path(plaintree.__file__).parent
_LITERALS = {"phrase": 1, "plural_phrase": 2, "phrase_for": 2, "note_template": 1}


def source_messages(package=PACKAGE):
    messages = {}
    for path in sorted(package.rglob("*.py")):
        calls = (n for n in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(n, ast.Call))
        for call in sorted(calls, key=lambda each: each.lineno):
            if (name := getattr(call.func, "id", None)) not in _LITERALS:
                continue
            texts = [getattr(each, "value", None) for each in call.args[: _LITERALS[name]]]
            place = f"{path.relative_to(package)}:{call.lineno}"
            assert all(isinstance(each, str) for each in texts), f"{place} needs a literal."
            message = (*texts, None) if name == "phrase_for" else (None, *texts, None)[:3]
            if name == "note_template":
                message = ("note", *message[1:])
            messages.setdefault(message, place)
    return messages
