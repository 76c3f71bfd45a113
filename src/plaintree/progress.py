"""A progress bar on standard error, which appears only once work has taken a while."""

import sys
import threading
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress as RichProgress

_SECONDS_BEFORE_SHOWING = 0.7


class Progress:
    """`wanted=None` shows the bar on a terminal only. Any thread may advance it."""

    def __init__(self, title: str, total: float, wanted: bool | None = None) -> None:
        self.title, self.total, self.done = title, total, 0.0
        self._wanted = bool(sys.stderr and sys.stderr.isatty()) if wanted is None else wanted
        self._started = time.monotonic()
        self._lock = threading.Lock()
        self._bar: RichProgress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, amount: float) -> None:
        if not self._wanted:
            return
        with self._lock:
            self.done += amount
            if self._bar is None and time.monotonic() - self._started > _SECONDS_BEFORE_SHOWING:
                self._bar = self._show()
            if self._bar:
                self._bar.update(self._bar.task_ids[0], completed=self.done, total=self.total)

    def _show(self) -> "RichProgress":
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress as RichProgress

        console = Console(stderr=True)
        bar = RichProgress(console=console, transient=console.is_terminal, redirect_stdout=False)
        bar.add_task(escape(self.title), total=self.total)
        bar.start()
        return bar
