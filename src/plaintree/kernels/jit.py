"""Run a kernel as plain Python or compiled. Numba is imported only when it is needed."""

import hashlib
import os
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Work is counted in steps of roughly a microsecond of plain Python.
_STEPS_TO_LOAD = 300_000  # Importing Numba and reading its cache.
_STEPS_TO_COMPILE = 600_000  # A small kernel.
_STEPS_BESIDE_COMPILED = 5_000  # Beside a compiled engine, a plain kernel soon stands out.
_STEPS_TO_COMPILE_LARGE = 12_000_000
_SLOW_CALL = 400_000  # One such wait is better than the compiler, but not a series.
LARGE_CALL = 2_500_000  # More will probably follow, so compile at once.

# Kernels allocate nothing, so reference counts, which threads would fight over, are switched off.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_unregistered: list[Callable[..., Any]] = []
_dispatchers: dict[Callable[..., Any], Callable[..., Any]] = {}
_lock = threading.Lock()
_forced: bool | None = None
_plain_steps = Counter[Callable[..., Any]]()
_slow_calls = Counter[Callable[..., Any]]()
_large: set[Callable[..., Any]] = set()
_announced = False


def kernel(function: Function) -> Function:
    """Mark a function as one that compiled code may call. It stays a plain function."""
    _unregistered.append(function)
    return function


def prefetch(array: Any, index: Any) -> None:
    """Compiled, ask for `array[index]` to be fetched into cache: a scattered read takes longer
    than a loop's whole step. The index need not be in range. Uncompiled, do nothing.
    """


def large(function: Function) -> Function:
    """Mark a kernel that takes many seconds to compile."""
    _large.add(function)
    return function


def runner(function: Function, steps: float) -> Function:
    """The quicker way to run `function` on work that takes plain Python about `steps` steps.

    It is compiled once running it plainly has cost as much as compiling or loading would.
    """
    if _forced is not None:
        return compiled(function) if _forced else function
    if function in _dispatchers:
        return compiled(function)
    _plain_steps[function] += int(steps)
    _slow_calls[function] += steps > _SLOW_CALL
    if function in _large:
        patience = _STEPS_TO_COMPILE_LARGE
    else:
        patience = (
            _STEPS_TO_COMPILE if _dispatchers.keys().isdisjoint(_large) else _STEPS_BESIDE_COMPILED
        )
    may_load = bool(_dispatchers) or _plain_steps.total() > _STEPS_TO_LOAD
    overdue = steps > LARGE_CALL or _slow_calls[function] > 1 or _plain_steps[function] > patience
    return compiled(function) if overdue or (may_load and _is_cached(function)) else function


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
    if function not in _dispatchers:
        with _lock:
            _dispatchers[function] = _dispatchers.get(function) or _dispatcher(function)
    return cast(Function, _dispatchers[function])


def _dispatcher(function: Callable[..., Any]) -> Callable[..., Any]:
    import numba
    from numba.extending import register_jitable

    import_module("plaintree.kernels.prefetching")
    while _unregistered:
        register_jitable(**_OPTIONS)(_unregistered.pop())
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
