"""Run a kernel compiled or, for tests, as plain Python."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from plaintree.kernels.marks import KERNELS, Function

# Kernels allocate nothing, so reference counts, which threads would fight over, are switched off.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_interpreting = False


def compiled(function: Function) -> Function:
    def run(*arguments: Any) -> Any:
        return (function if _interpreting else _dispatcher(function))(*arguments)

    return cast(Function, run)


@contextmanager
def interpreted(wanted: bool = True) -> Iterator[None]:
    """Run kernels as plain Python, which checks every index."""
    global _interpreting
    before, _interpreting = _interpreting, wanted
    try:
        yield
    finally:
        _interpreting = before


@cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    import numba
    from numba.extending import register_jitable
    from platformdirs import user_cache_path

    import_module("plaintree.kernels.prefetching")
    while KERNELS:
        register_jitable(**_OPTIONS)(KERNELS.pop())
    # Numba alone would miss a change in a kernel's other files.
    sources = b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))
    numba.config.CACHE_DIR = str(user_cache_path("plaintree") / hashlib.sha256(sources).hexdigest())
    return numba.njit(nogil=True, cache=True, **_OPTIONS)(function)
