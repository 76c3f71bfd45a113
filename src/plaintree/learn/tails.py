"""Keep a few extreme values of a numeric target from deciding the whole tree."""

from dataclasses import replace

import numpy as np

from plaintree.arrays import Floats
from plaintree.learn.memory import MemoryBackend
from plaintree.text import enumerated, format_number

_WILD = 10.0  # Times as far from the median as any ordinary value.
_MOST_WILD, _ROWS_FOR_EACH_WILD = 3, 1000
_TAIL, _TAIL_ERROR = 0.05, 2 / 3  # In a normal target, such a tail has 28% of the squared error.
_SAMPLE_ROWS = 10_000

BY_LOGARITHM = (
    "A few extreme values of {target!r} hid every pattern, so the splits were chosen on a "
    "logarithmic scale. Each leaf still predicts the mean of its rows."
)


def without_wild_values(backend: MemoryBackend) -> tuple[MemoryBackend, tuple[str, ...]]:
    """A wild value counts as the nearest ordinary one. Also return a note that names its row."""
    rows, table = backend.row_numbers, backend.table
    target = table.target[rows]
    distances = np.abs(target - np.median(target[:: len(target) // _SAMPLE_ROWS + 1]))
    most = min(1 + len(rows) // _ROWS_FOR_EACH_WILD, _MOST_WILD)
    farthest = np.sort(np.partition(distances, -most - 1)[-most - 1 :])
    gaps = np.flatnonzero((farthest[1:] > _WILD * farthest[:-1]) & (farthest[:-1] > 0))
    if not len(gaps):
        return backend, ()
    is_wild = distances > farthest[gaps[0]]
    capped = np.clip(table.target, target[~is_wild].min(), target[~is_wild].max())
    changes = [
        f"row {table.data_rows[row] + 1:,} as {format_number(capped[row])}, "
        f"not {format_number(table.target[row])}"
        for row in rows[is_wild].tolist()
    ]
    note = (
        f"The tree counts {table.schema.target!r} in {enumerated(changes, _MOST_WILD)}: that is "
        f"over {_WILD:g} times as far from the median as any other value. Check the data."
    )
    return _with_target(backend, capped), (note,)


def on_log_scale(backend: MemoryBackend) -> MemoryBackend | None:
    """The backend with its target's tails drawn in; None unless they hold most of the error."""
    target = backend.table.target[backend.row_numbers]
    squares = np.sort((target - target.mean()) ** 2)
    if squares[-int(_TAIL * len(squares)) - 1 :].sum() <= _TAIL_ERROR * squares.sum():
        return None
    centre = np.median(target)
    scale = np.median(np.abs(target[target != centre] - centre))
    return _with_target(backend, np.arcsinh((backend.table.target - centre) / scale))


def _with_target(backend: MemoryBackend, target: Floats) -> MemoryBackend:
    """The order of a column's rows does not depend on a numeric target, so it is kept."""
    table = replace(backend.table, target=target)
    presorted = {gap: replace(each, table=table) for gap, each in backend.presorted.items()}
    return replace(backend, table=table, presorted=presorted)
