"""Call a kernel's prebuilt machine code or, for tests, its Python source."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, cast

from plaintree.kernels import machine_code
from plaintree.kernels.marks import Function
from plaintree.kernels.signatures import Signature

# ctypes releases the GIL during a call, so threads run kernels side by side.
_PROTOTYPE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)

ENTRIES: list["Entry"] = []
_interpreting = False


class Entry:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._code: dict[tuple[Any, ...], Callable[..., None]] = {}

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.function)

    def __call__(self, *arguments: Any) -> Any:
        signature = self.signature
        values, variant = signature.checked(arguments)
        if _interpreting:
            return self.function(*arguments)
        if variant not in self._code:
            self._code[variant] = _PROTOTYPE(machine_code.address_of(signature.symbol(variant)))
        packed = signature.pack(values)
        words = (ctypes.c_int64 * (len(packed) // 8)).from_buffer_copy(packed)
        self._code[variant](words, words, words)  # Read as addresses, integers and floats.
        return signature.unpack(words)


def compiled(function: Function) -> Function:
    """Make a kernel an entry point. Its annotations say which types it is built for."""
    ENTRIES.append(Entry(function))
    return cast(Function, ENTRIES[-1])


@contextmanager
def interpreted(wanted: bool = True) -> Iterator[None]:
    """Run kernels as plain Python, which checks every index."""
    global _interpreting
    before, _interpreting = _interpreting, wanted
    try:
        yield
    finally:
        _interpreting = before
