"""The two words that kernels use beyond plain Python."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    """Mark a function as one that compiled code may call. It stays a plain function."""
    KERNELS.append(function)
    return function


def prefetch(array: Any, index: Any) -> None:
    """Compiled, ask for `array[index]` to be fetched into cache: a scattered read takes longer
    than a loop's whole step. The array is contiguous, 1-D or 2-D, and the index need not be in
    range. Uncompiled, do nothing.
    """
