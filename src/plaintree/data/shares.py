"""Each class's share, from labels, counts or probabilities, and which of those a list holds."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np

from plaintree.arrays import Floats
from plaintree.data.codes import as_labels
from plaintree.data.frames import read_series
from plaintree.data.values import is_many, plain, quoted
from plaintree.data.vectors import library_of
from plaintree.errors import PlaintreeError

_ROUNDED_TOTAL = 0.0201  # Probabilities that were copied to two places may miss 1 by this much.
_TALLY_NAMES = ("count", "counts", "proportion")  # What `value_counts` calls its figures.
_MOST_COUNTS = 30  # A longer list of numbers is a column.


def class_shares(function: str, given: Any, **forms: Any) -> Floats:
    """The shares that are above 0. `given` came by position, and `forms` by name."""
    named = {form: values for form, values in forms.items() if values is not None}
    if len(named) + (given is not None) != 1:
        raise PlaintreeError(f"{function} takes one of labels, counts and probabilities.")
    form, values = named.popitem() if named else (None, given)
    if not is_many(values) or isinstance(values, set | frozenset):
        raise PlaintreeError(f"{function} takes a list or a column, not {quoted(values)}.")
    if form != "labels" and (tally := _tally_in(values)) is not None:
        form, values = form or "counts", tally
    elif isinstance(values, Mapping):
        raise PlaintreeError("labels must be a list or a column, with one for each row.")
    if not hasattr(values, "__len__"):
        values = list(values)
    if isinstance(values, list | tuple) and any(map(is_many, values)):
        raise PlaintreeError(
            f"{function} takes one column, not rows. If each row ends in its label, write "
            f"{function}(labels=[row[-1] for row in rows])."
        )
    form = form or _form_of(function, values)
    amounts = _counted(values) if form == "labels" else _amounts(form, values)
    if not amounts.any():
        raise PlaintreeError(f"There are no {form} to measure.")
    shares: Floats = amounts[amounts > 0] / amounts.sum()
    return shares


def _tally_in(values: Any) -> Any:
    """The figures of a Counter, a dict, or what `value_counts` gives; None for anything else."""
    if isinstance(values, Mapping):
        return list(values.values())
    names = list(getattr(values, "columns", ())) if library_of(values) else []
    if len(names) == 2 and names[1] in _TALLY_NAMES:
        return values[names[1]]
    if library_of(values) == "pandas" and getattr(values, "name", None) in _TALLY_NAMES:
        index = values.index
        return values if index.name is not None or index.dtype.kind not in "iu" else None
    return None


def _form_of(function: str, values: Any) -> str:
    labels = as_labels(read_series(values, "the labels"))
    levels: list[Any] = list(labels.levels)
    are_numbers = all(type(each) in (int, float) and each >= 0 for each in levels)
    if not (levels and are_numbers) or labels.declared or labels.codes.min() < 0:
        return "labels"
    are_whole = all(each % 1 == 0 for each in levels)
    total = np.array(levels, np.float64)[labels.codes].sum()
    if not are_whole and abs(total - 1) <= _ROUNDED_TOTAL:
        return "probabilities"
    if _is_a_column(values) or not 1 < len(values) <= _MOST_COUNTS:
        return "labels"
    numbers = [levels[code] for code in labels.codes.tolist()]
    if are_whole and _are_class_numbers(numbers):
        return "labels"
    numbers = [int(each) for each in numbers] if are_whole else numbers
    shown = quoted(numbers) if len(numbers) <= 6 else "..."
    raise PlaintreeError(
        f"These numbers could be labels, one for each row, or the count of each class. Write "
        f"{function}(counts={shown}) or {function}(labels={shown})."
    )


def _is_a_column(values: Any) -> bool:
    """A line of a crosstab or a grouped count has a name too, but its index is not of rows."""
    if getattr(values, "name", None) in (None, "", *_TALLY_NAMES):
        return False
    if library_of(values) != "pandas" or not hasattr(values, "index"):
        return True
    return values.index.name is None and values.index.dtype.kind in "iuM"


def _are_class_numbers(numbers: list[Any]) -> bool:
    """Whether they repeat as the labels 0, 1, 2... do, and as counts seldom would."""
    distinct = set(numbers)
    if max(distinct) <= 1:
        return len(numbers) > 2 or max(distinct) == 0
    run_from_start = min(distinct) <= 1 and max(distinct) - min(distinct) == len(distinct) - 1
    return len(numbers) > max(len(distinct), 3) and run_from_start


def _counted(labels: Any) -> Floats:
    codes = as_labels(read_series(labels, "the labels")).codes
    return np.bincount(codes[codes >= 0]).astype(np.float64)


def _amounts(form: str, values: Any) -> Floats:
    cells: list[Any] = [plain(each) for each in np.asarray(values, object)]
    for cell in cells:
        if type(cell) not in (int, float) or not isfinite(cell) or cell < 0:
            raise PlaintreeError(f"{form} must be numbers of at least 0, not {quoted(cell)}.")
    if form == "probabilities" and abs(sum(cells) - 1) > _ROUNDED_TOTAL:
        raise PlaintreeError(f"probabilities must add up to 1, but these make {sum(cells):g}.")
    return np.array(cells, np.float64)
