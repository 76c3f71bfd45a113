"""Run a kernel as plain Python or compiled. Numba is imported only when it is needed."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Work is counted in steps of roughly a microsecond of plain Python.
_STEPS_WORTH_LOADING = 300_000  # Importing Numba and reading its cache takes about this long.
_STEPS_WORTH_COMPILING = 3_000_000

# Kernels allocate nothing, so reference counts, which threads would fight over, are switched off.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_unregistered: list[tuple[Callable[..., Any], bool]] = []
_dispatchers: dict[Callable[..., Any], Callable[..., Any]] = {}
_lock = threading.Lock()
_forced: bool | None = None
_plain_steps = 0.0
_announced = False


def kernel(function: Function) -> Function:
    """Mark a function as one that compiled code may call. It stays a plain function."""
    _unregistered.append((function, False))
    return function


def inlined(function: Function) -> Function:
    """Mark a small kernel that belongs inside its caller's loop."""
    _unregistered.append((function, True))
    return function


def runner(function: Function, steps: float) -> Function:
    """The quicker way to run `function` on work that takes plain Python about `steps` steps."""
    return compiled(function) if worth_compiling(function, steps) else function


def worth_compiling(function: Callable[..., Any], steps: float) -> bool:
    global _plain_steps
    if _forced is not None:
        return _forced
    if function in _dispatchers or steps > _STEPS_WORTH_COMPILING:
        return True
    # Many small calls add up, but only a large one may start the compiler.
    _plain_steps += steps
    return _plain_steps > _STEPS_WORTH_LOADING and _is_cached(function)


@contextmanager
def forced(compile_kernels: bool) -> Iterator[None]:
    """Use one mode whatever the size of the work, so that tests can compare the two."""
    global _forced
    before, _forced = _forced, compile_kernels
    try:
        yield
    finally:
        _forced = before


def compiled(function: Function) -> Function:
    with _lock:
        if function not in _dispatchers:
            _dispatchers[function] = _dispatcher(function)
    return cast(Function, _dispatchers[function])


def _dispatcher(function: Callable[..., Any]) -> Callable[..., Any]:
    import numba
    from numba.extending import register_jitable

    while _unregistered:
        helper, inline = _unregistered.pop()
        register_jitable(forceinline=inline, **_OPTIONS)(helper)
    if not _is_cached(function):
        _announce()
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if _cache_is_writable():
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_folder())
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = users_folder
    return cast(Callable[..., Any], dispatcher)


def _announce() -> None:
    """Say that the compiler is starting, unless an earlier process has said so."""
    global _announced
    if not _announced and not any(_cache_folder().glob("*/*.nbi")):
        print("plaintree: compiling its engine for this machine, once...", file=sys.stderr)
    _announced = True


@cache
def _cache_folder() -> Path:
    """A folder named for all kernel sources: Numba alone misses a change in another file."""
    from importlib.metadata import version

    from platformdirs import user_cache_path

    here = Path(__file__).parent
    digest = hashlib.sha256(f"{here} {sys.version} {version('numba')}".encode())
    for source in sorted(here.glob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("plaintree")
    return Path(root) / digest.hexdigest()[:16]


def _cache_is_writable() -> bool:
    with suppress(OSError):
        _cache_folder().mkdir(parents=True, exist_ok=True)
    return os.access(_cache_folder(), os.W_OK)


@cache
def _is_cached(function: Callable[..., Any]) -> bool:
    module = function.__module__.rpartition(".")[2]
    return any(_cache_folder().glob(f"*/{module}.{function.__name__}-*.nbi"))


def _reset_lock() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_lock)
