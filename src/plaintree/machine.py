"""How many cores and how much memory there are. Ask only for large work: it costs an import."""

from contextlib import suppress
from pathlib import Path

_BYTES_A_CELL = 32  # As read, as a sort key, and as a copy of that for cross-validation.
_BYTES_A_ROW = 64
_SHARE_OF_MEMORY = 0.8
_ALWAYS_FITS = 1 << 22  # Bytes.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def all_cores() -> int:
    """Those that this process may use, within a container's quota."""
    import joblib

    return int(joblib.cpu_count())


def memory_size() -> float:
    """The machine's or the container's, not what is free now: a file is always read one way."""
    import psutil

    sizes: list[int] = [psutil.virtual_memory().total]
    for limit in _CONTAINER_LIMITS:  # psutil reports the host's memory, even in a container.
        with suppress(ValueError, OSError):
            sizes.append(int(Path(limit).read_text(encoding="ascii")))
    return min(sizes)


def has_memory_for(n_rows: float, n_cells: float) -> bool:
    """Whether a tree can be grown in memory from a table of this size."""
    needed = n_rows * _BYTES_A_ROW + n_cells * _BYTES_A_CELL
    return needed <= _ALWAYS_FITS or needed <= _SHARE_OF_MEMORY * memory_size()
