"""Write the Python statements that rebuild a tree."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite

import numpy as np


@dataclass(frozen=True)
class Code:
    """An expression, such as a variable's name, that goes into a statement as it is."""

    text: str


TRAINING = Code("training")


def call(function: str, *arguments: object, **keywords: object) -> str:
    named = (f"{name}={literal(value)}" for name, value in keywords.items() if value is not None)
    return f"{function}({', '.join([*map(literal, arguments), *named])})"


def literal(value: object) -> str:
    """Python that gives the value back. Whatever text it holds stays inside quotes."""
    match value:
        case Code(text):
            return text
        case np.generic() | np.ndarray():
            return literal(value.tolist())
        case os.PathLike():
            return literal(os.fspath(value))
        case str():
            return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
        case float() if not isfinite(value):
            return f'float("{value}")'
        case None | int() | float():
            return repr(value)
        case Mapping():
            return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
        case tuple():
            return "(" + ", ".join(map(literal, value)) + "," * (len(value) == 1) + ")"
        case _ if hasattr(value, "__iter__"):
            return "[" + ", ".join(map(literal, value)) + "]"
    return literal(str(value))
