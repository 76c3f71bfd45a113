"""Time a call, and find the memory that it takes beyond its input."""

import ctypes
import gc
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path

THREADS = 2
_SECONDS_OF_REPEATS = 1.5
_SECONDS_PAST_WARMING = 3.0  # A call this long is not repeated.


@dataclass(frozen=True)
class Measured:
    seconds: float
    result: object = None
    megabytes: float | None = None


def _kilobytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def measure(call, repeats=2):
    """The best time of the calls after the first, and the last one's peak memory (on Linux)."""
    best, spent, result, count, megabytes = float("inf"), 0.0, None, 0, None
    while count <= repeats or (spent < _SECONDS_OF_REPEATS and count < 200):
        weigh = sys.platform == "linux" and count <= repeats
        if weigh:
            result = None
            gc.collect()
            ctypes.CDLL(None).malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")
            before = _kilobytes("VmRSS")
        start = time.perf_counter()
        result = call()
        seconds = time.perf_counter() - start
        megabytes = (_kilobytes("VmHWM") - before) / 1000 if weigh else megabytes
        best, spent, count = min(best, seconds), spent + seconds * bool(count), count + 1
        if seconds > _SECONDS_PAST_WARMING and count >= repeats - 1:
            break
    return Measured(best, result, megabytes)


def duration(seconds):
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(title, *cells):
    print(f"\n### {title}\n")
    row(*cells)
    row(*["---"] * len(cells))
