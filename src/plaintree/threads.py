"""A thread pool that lives for one call, because a global one hangs after a fork."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np

from plaintree.machine import all_cores

Job = TypeVar("Job")
Result = TypeVar("Result")

_ROWS_WORTH_A_THREAD = 50_000


class ThreadPool:
    """Runs jobs on `threads` threads (None: all cores). One thread means the caller's own.

    A long kernel watches `stop[0]`, which is set when the caller fails or is interrupted.
    """

    def __init__(self, threads: int | None) -> None:
        self._threads = threads
        self.stop = np.zeros(1, np.bool_)
        self._pool: ThreadPoolExecutor | None = None

    @cached_property
    def size(self) -> int:
        return self._threads or all_cores()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop[0] = True
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], *, long: bool = False
    ) -> list[Result]:
        """Results in the order of the jobs. `long` jobs leave this thread free to hear Ctrl-C."""
        if not long and (len(jobs) <= 1 or self.size == 1):
            return [work(job) for job in jobs]
        self._pool = self._pool or ThreadPoolExecutor(self.size, "plaintree")
        return list(self._pool.map(work, jobs))

    def spans(self, count: int) -> list[range]:
        """`range(count)` in about equal parts, at most one for each thread."""
        edges = [count * part // self.size for part in range(self.size + 1)]
        return [range(start, stop) for start, stop in pairwise(edges) if stop > start]


def pool_for(n_rows: int, threads: int | None) -> ThreadPool:
    """For one pass over some rows. For a few, starting threads costs more than it saves."""
    return ThreadPool(threads if n_rows >= _ROWS_WORTH_A_THREAD else 1)
