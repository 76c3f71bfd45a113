"""What a user's mistake raises, and what a doubtful input warns."""

import sys
import warnings
from collections.abc import Iterable
from difflib import get_close_matches


class PlaintreeError(ValueError):
    """The base of every error that a user can cause."""


class PlaintreeWarning(UserWarning):
    """Something in the data was left out, merged or never seen before."""


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name, with a leading space; or nothing."""
    by_folded = {str(each).casefold(): each for each in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def warn(message: str) -> None:
    """Raise a PlaintreeWarning that points at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "plaintree":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, PlaintreeWarning, stacklevel=level)
