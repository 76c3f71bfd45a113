"""How a kernel's arguments cross into compiled code, as read from its annotations.

They travel as one list of 8-byte words: a word for a number, and for an array its address and then
its sizes. A named tuple is its fields in turn. The results come back in the first words.
"""

import struct
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple, get_args

import numpy as np

from plaintree.kernels.array_types import ArrayType

_FORMATS = {int: "q", float: "d", bool: "?7x"}


class Field(NamedTuple):
    """An argument, or a field of one that is a named tuple."""

    name: str
    kind: ArrayType | type


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = function.__name__
        self.parameters = dict(function.__annotations__)
        returned = self.parameters.pop("return")
        self.results: tuple[type, ...] = get_args(returned) or ((returned,) if returned else ())
        self.fields = [
            field for name, kind in self.parameters.items() for field in self._fields(name, kind)
        ]
        self._tuples = [is_named_tuple(kind) and kind for kind in self.parameters.values()]
        self._packing = struct.Struct("=" + "".join(map(_format, self.fields)) + "16x")
        self._unpacking = struct.Struct("=" + "".join(_FORMATS[each] for each in self.results))

    def variants(self) -> list[tuple[np.dtype[Any], ...]]:
        """Each mix of dtypes that needs its own code, among the arrays that allow several."""
        arrays = (kind for _, kind in self.fields if isinstance(kind, ArrayType))
        return list(product(*(kind.dtypes for kind in arrays if len(kind.dtypes) > 1)))

    def symbol(self, variant: Sequence[np.dtype[Any]]) -> str:
        return "_".join(["plaintree", self.name, *(each.str[1:] for each in variant)])

    def checked(self, arguments: Sequence[Any]) -> tuple[list[Any], tuple[np.dtype[Any], ...]]:
        """The value of each field, and the variant to call. Compiled code checks nothing itself."""
        values: list[Any] = []
        for named_tuple, argument in zip(self._tuples, arguments, strict=True):
            if not named_tuple:
                values.append(argument)
            elif type(argument) is named_tuple:
                values.extend(argument)
            else:
                raise TypeError(f"{self.name} needs a {named_tuple.__name__}, not {argument!r}.")
        variant = []
        for index, (name, kind) in enumerate(self.fields):
            if isinstance(kind, ArrayType):
                array = values[index] = values[index] if kind.ndim else np.asarray(values[index])
                if not _matches(array, kind):
                    raise TypeError(f"{self.name}: {name} must be {kind}, not {_describe(array)}.")
                if len(kind.dtypes) > 1:
                    variant.append(array.dtype)
        return values, tuple(variant)

    def pack(self, values: Sequence[Any]) -> bytes:
        words: list[Any] = []
        for (_, kind), value in zip(self.fields, values, strict=True):
            if isinstance(kind, ArrayType):
                words += value.ctypes.data, *value.shape
            else:
                words.append(value)
        return self._packing.pack(*words)

    def unpack(self, words: Any) -> Any:
        results = self._unpacking.unpack_from(words)
        return results if len(results) > 1 else results[0] if results else None

    def _fields(self, name: str, annotation: Any) -> Iterator[Field]:
        if is_named_tuple(annotation):
            for field, kind in annotation.__annotations__.items():
                yield Field(f"{name}.{field}", self._kind(f"{name}.{field}", kind))
        else:
            yield Field(name, self._kind(name, annotation))

    def _kind(self, name: str, annotation: Any) -> ArrayType | type:
        kind: ArrayType | type = getattr(annotation, "__metadata__", [annotation])[0]
        if not isinstance(kind, ArrayType) and kind not in _FORMATS:
            raise TypeError(f"{self.name}: annotate {name} as a number or from `array_types`.")
        return kind


def is_named_tuple(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, tuple)


def _format(field: Field) -> str:
    kind = field.kind
    return "Q" + "q" * kind.ndim if isinstance(kind, ArrayType) else _FORMATS[kind]


def _matches(array: Any, kind: ArrayType) -> bool:
    if not isinstance(array, np.ndarray) or array.ndim != kind.ndim:
        return False
    flags = array.flags
    return array.dtype in kind.dtypes and flags.c_contiguous and flags.aligned


def _describe(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return f"a {type(value).__name__}"
    return f"{value.dtype} with shape {value.shape} and strides {value.strides}"
