"""Keep a few extreme values of a numeric target from deciding the whole tree."""

from dataclasses import replace

import numpy as np

from plaintree.arrays import Floats, Mask
from plaintree.learn.memory import MemoryBackend
from plaintree.text import enumerated, format_number

_EXTREME = 10.0  # Times as far from the median as any ordinary value.
_MOST_EXTREME, _ROWS_FOR_EACH_EXTREME = 3, 1000
_NINES, _MOST_CODES = [10**digits - 1 for digits in range(2, 12)], 0.02  # As a share of the rows.
_TAIL, _TAIL_ERROR = 0.05, 2 / 3  # In a normal target, such a tail has 28% of the squared error.
_SAMPLE_ROWS = 10_000

BY_LOGARITHM = (
    "A few extreme values of {target!r} hid every pattern, so the splits were chosen on a "
    "logarithmic scale. Each leaf still predicts the mean of its rows."
)


def without_extreme_values(backend: MemoryBackend) -> tuple[MemoryBackend, tuple[str, ...]]:
    """An extreme value counts as the nearest ordinary one, and a note names its row."""
    rows, table = backend.row_numbers, backend.table
    target = table.target[rows]
    distances = np.abs(target - np.median(target[:: len(target) // _SAMPLE_ROWS + 1]))
    is_extreme = _extremes(target, distances)
    if is_extreme is None:
        return backend, ()
    capped = np.clip(table.target, target[~is_extreme].min(), target[~is_extreme].max())
    changes = [
        f"row {table.data_rows[row] + 1:,} as {format_number(capped[row])}, "
        f"not {format_number(table.target[row])}"
        for row in rows[is_extreme].tolist()
    ]
    note = (
        f"The tree counts {table.schema.target!r} in {enumerated(changes, _MOST_EXTREME)}: that is "
        f"over {_EXTREME:g} times as far from the median as any other value. Check the data."
    )
    return _with_target(backend, capped), (note,)


def _extremes(target: Floats, distances: Floats) -> Mask | None:
    """The values beyond a wide gap, if they are very few or are all codes such as -999.

    More than a few of any other value may be real, and worth a leaf of their own.
    """
    few = min(1 + len(target) // _ROWS_FOR_EACH_EXTREME, _MOST_EXTREME)
    most = max(few, int(_MOST_CODES * len(target)))
    farthest = np.sort(np.partition(distances, -most - 1)[-most - 1 :])
    is_gap = (farthest[1:] > _EXTREME * farthest[:-1]) & (farthest[:-1] > 0)
    for ordinary in farthest[:-1][is_gap]:
        beyond: Mask = distances > ordinary
        if np.count_nonzero(beyond) <= few or np.isin(np.abs(target[beyond]), _NINES).all():
            return beyond
    return None


def has_heavy_tail(backend: MemoryBackend) -> bool:
    target = backend.table.target[backend.row_numbers]
    squares = np.sort((target - target.mean()) ** 2)
    return bool(squares[-int(_TAIL * len(squares)) - 1 :].sum() > _TAIL_ERROR * squares.sum())


def on_log_scale(backend: MemoryBackend) -> MemoryBackend:
    """The backend with the tails of its target, which is not constant, drawn in."""
    target = backend.table.target[backend.row_numbers]
    centre = np.median(target)
    scale = np.median(np.abs(target[target != centre] - centre))
    return _with_target(backend, np.arcsinh((backend.table.target - centre) / scale))


def _with_target(backend: MemoryBackend, target: Floats) -> MemoryBackend:
    """The order of a column's rows does not depend on a numeric target, so it is kept."""
    table = replace(backend.table, target=target)
    presorted = {gap: replace(each, table=table) for gap, each in backend.presorted.items()}
    return replace(backend, table=table, presorted=presorted)
