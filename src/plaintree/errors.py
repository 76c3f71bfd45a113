"""What a user's mistake raises, and what a doubtful input warns."""

import linecache
import sys
import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from types import FrameType


class PlaintreeError(ValueError):
    """The base of every error that a user can cause."""

    def _render_traceback_(self) -> list[str]:
        """What IPython and Jupyter show: the user's own lines and the message, without ours."""
        import traceback

        lines = []
        for frame, number in traceback.walk_tb(self.__traceback__):
            if (package := _package_of(frame)) == "plaintree":
                break
            if package != "IPython":
                source = linecache.getline(frame.f_code.co_filename, number).strip()
                lines.append(f"Line {number}: {source}")
        return [*lines, f"PlaintreeError: {self}"]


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
    while frame.f_back and _package_of(frame) == "plaintree":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, PlaintreeWarning, stacklevel=level)


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]
