"""Choose the number that stands for a gap between two values. It is printed as it is used."""

import numpy as np

from plaintree.arrays import Floats, Mask

_MIDPOINT_DIGITS = 8  # A midpoint this short is kept, as the textbooks and rpart have it.
_SEEN_DIGITS = 12  # A longer value is float noise, or a float32 widened.
_LARGEST = np.finfo(np.float64).max
_POWERS = 10.0 ** np.arange(23)  # The powers of ten that a float holds exactly.
_MICROSECONDS = (86_400e6, 3_600e6, 60e6, 1e6, 1e3, 1.0)


@np.errstate(over="ignore", invalid="ignore")
def midpoints(below: Floats, above: Floats, strict: bool) -> Floats:
    """The midpoint if it is short; otherwise the shortest number inside the gap."""
    middle = _middle(below, above)
    short = _rounded(middle, _MIDPOINT_DIGITS)
    noise = 4 * np.spacing(np.minimum(np.maximum(np.abs(below), np.abs(above)), _LARGEST / 2))
    exact = (np.abs(short - middle) <= noise) & (below < short) & (short < above)
    exact &= np.isfinite(below) & np.isfinite(above)
    cuts = np.where(exact, short, above if strict else below)
    return _shortest(middle, below, above, cuts, ~exact)


def round_cuts(below: Floats, above: Floats) -> Floats:
    """The shortest number in the middle of the gap; a whole one between whole neighbours."""
    middle = _middle(below, above)
    finite = np.isfinite(below) & np.isfinite(above)
    quarter = np.where(finite, above / 4, 0) - np.where(finite, below / 4, 0)
    neighbours = finite & (quarter == 0.25) & (below == np.floor(below))
    return _shortest(middle, below + quarter, above - quarter, below.copy(), ~neighbours)


@np.errstate(over="ignore")
def seen_cuts(below: Floats, above: Floats, column: Floats) -> Floats:
    """C4.5's: the largest of the column's sorted values that is at most the midpoint."""
    middle = _middle(below, above)
    reach = middle + 4 * np.spacing(np.minimum(np.abs(middle), _LARGEST / 2))
    reach = np.where(reach < above, np.maximum(reach, below), below)
    after = np.searchsorted(column, reach, side="right")
    seen, following = column[after - 1].astype(np.float64), column[after].astype(np.float64)
    long = ~np.isfinite(seen) | (_rounded(seen, _SEEN_DIGITS) != seen)
    return _shortest(_middle(seen, following), seen, following, seen.copy(), long)


def time_cuts(below: Floats, above: Floats, strict: bool, in_days: bool) -> Floats:
    """The roundest moment near the middle of the gap."""
    cuts, middle = (above if strict else below).copy(), _middle(below, above)
    for unit in (1.0,) if in_days else _MICROSECONDS[::-1]:
        moment = (np.ceil if strict else np.floor)(middle / unit) * unit
        fits = (below < moment) & (moment <= above) if strict else below <= moment
        cuts = np.where(fits & (strict | (moment < above)), moment, cuts)
    return cuts


def _middle(below: Floats, above: Floats) -> Floats:
    """Next to an infinity: a little past the finite value."""
    low, high = np.where(np.isinf(below), 0.0, below), np.where(np.isinf(above), 0.0, above)
    with np.errstate(over="ignore"):
        middle = np.where(np.isinf(below), high - np.maximum(np.abs(high), 1), low / 2 + high / 2)
        middle = np.where(np.isinf(above), low + np.maximum(np.abs(low), 1), middle)
    return np.clip(middle, -_LARGEST, _LARGEST)


def _shortest(middle: Floats, low: Floats, high: Floats, cuts: Floats, wanted: Mask) -> Floats:
    """Where wanted, replace a cut by the shortest rounding of `middle` strictly inside."""
    waiting = np.flatnonzero(wanted)
    if len(waiting):
        digits = np.arange(18)[:, None]
        tries = _rounded(middle[waiting], np.maximum(digits, 1))
        tries[0], tries[-1] = 0.0, middle[waiting]
        inside = (low[waiting] < tries) & (tries < high[waiting])
        inside[0] &= np.isfinite(low[waiting]) & np.isfinite(high[waiting])
        best = tries[inside.argmax(axis=0), np.arange(len(waiting))]
        cuts[waiting] = np.where(inside.any(axis=0), best, cuts[waiting])
    return cuts


def _rounded(values: Floats, digits: int | np.ndarray) -> Floats:
    """The floats nearest to the values written with so many significant digits."""
    with np.errstate(all="ignore"):
        size = np.floor(np.log10(np.where(np.isfinite(values) & (values != 0), abs(values), 1)))
        places = (digits - 1 - size).astype(np.int64)
        scale = _POWERS[np.minimum(np.abs(places), len(_POWERS) - 1)]
        rounded: Floats = np.where(
            places >= 0, np.rint(values * scale) / scale, np.rint(values / scale) * scale
        )
    extreme = np.abs(places) >= len(_POWERS)
    if extreme.any():
        each = zip(*(a[extreme] for a in np.broadcast_arrays(values, digits)), strict=True)
        rounded[extreme] = [float(f"{value:.{count}g}") for value, count in each]
    return rounded
