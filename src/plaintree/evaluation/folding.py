"""Which rows each tree of an evaluation learns from, and which it is judged on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from plaintree.arrays import Ints, Mask
from plaintree.data.codes import as_labels, take, tidied
from plaintree.data.frames import read_series
from plaintree.data.schema import Level
from plaintree.data.series import Labels, Series
from plaintree.data.table import Table
from plaintree.data.values import is_many
from plaintree.errors import PlaintreeError
from plaintree.learn.folds import deal_folds, most_folds
from plaintree.options.values import whole
from plaintree.text import counted
from plaintree.tree.conditions import format_level

_FOLDS, _FOLDS_IN_TIME = 10, 5
_MOST_PERIODS_LISTED = 12
_STARTS_WITH_A_YEAR = re.compile(r"[12]\d{3}(\D|$)")


@dataclass(frozen=True)
class Folding:
    """For each tree, its `training` rows and its `tested` ones. The rest says what was done."""

    training: list[Mask]
    tested: list[Ints]
    method: str
    notes: list[str] = field(default_factory=list)


def cross_validation(table: Table, folds: Any, seed: int, n_given: int, grouped: bool) -> Folding:
    """`folds` is their count, or a fold for each of the user's `n_given` rows.

    `grouped` says that the table's groups are the user's, and not just its copies.
    """
    if table.n_rows < 2:
        raise PlaintreeError("Cross-validation needs at least 2 rows.")
    if is_many(folds):
        numbers = _given_folds(table, folds, n_given)
    elif whole(2).allows(folds := _FOLDS if folds is None else folds):
        numbers = deal_folds(table, min(folds, most_folds(table)), seed)
    else:
        raise PlaintreeError(f"folds must be at least 2, or a fold for each row, not {folds!r}.")
    count, notes = int(numbers.max()) + 1, []
    method = f"{count:,}-fold cross-validation on {counted(table.n_rows, 'row')}"
    if table.groups is not None:
        n_groups = len(np.unique(table.groups))
        are_parted = len(np.unique(table.groups.astype(np.int64) * count + numbers)) > n_groups
        if grouped and are_parted:
            raise PlaintreeError("folds puts rows of one group in different folds.")
        if grouped:
            method += f" in {n_groups:,} groups"
            notes = [
                "Each group stayed in one fold, so no tree had seen the groups it was tested on."
            ]
        elif are_parted:
            notes = ["The given folds part copies of a row, which flatters these scores."]
        else:
            notes = [f"Copies of a row stayed in one fold; {n_groups:,} rows are distinct."]
    training = [numbers != fold for fold in range(count)]
    return Folding(training, [np.flatnonzero(~mask) for mask in training], method, notes)


def in_time_order(table: Table, times: Series, name: str, folds: Any) -> Folding:
    """Cut the rows into periods of about equal size, and test each on a tree of all before it.

    `times` has one for each of the user's rows.
    """
    if not whole(1).allows(folds := _FOLDS_IN_TIME if folds is None else folds):
        raise PlaintreeError("With time, folds must be a count of periods to test, of at least 1.")
    ranks, moments = _ranked(take(times, table.data_rows), table.data_rows)
    if len(moments) < 2:
        raise PlaintreeError("time is the same in every row, so no row is earlier than another.")
    starts = _period_starts(np.bincount(ranks), min(folds, len(moments) - 1))
    training, tested, notes, n_withheld = [], [], [], 0
    for start, end in zip(starts, [*starts[1:], len(moments)], strict=True):
        earlier, rows = ranks < start, np.flatnonzero((ranks >= start) & (ranks < end))
        if table.groups is not None:
            is_shared = earlier & np.isin(table.groups, table.groups[rows])
            earlier, n_withheld = earlier & ~is_shared, n_withheld + int(is_shared.sum())
        period = " to ".join(dict.fromkeys(format_level(moments[at]) for at in (start, end - 1)))
        if not earlier.any():
            raise PlaintreeError(
                f"Every row before {period} has its group, or a copy, in that period too, so "
                "none is left to train on."
            )
        training.append(earlier)
        tested.append(rows)
        notes.append(
            f"{period}: tested on {counted(len(rows), 'row')}, "
            f"trained on {np.count_nonzero(earlier):,} earlier."
        )
    notes = notes if len(notes) <= _MOST_PERIODS_LISTED else [notes[0], "…", notes[-1]]
    if n_withheld:
        notes.append("No tree trained on a row that had its group, or a copy, among those tested.")
    method = (
        f"trained on earlier rows and tested on {sum(map(len, tested)):,} later ones, "
        f"in {counted(len(tested), 'period')} of {name}"
    )
    return Folding(training, tested, method, notes)


def _period_starts(sizes: Ints, n_tested: int) -> list[int]:
    """The first moment of each tested period. Rows of one moment are never parted."""
    before, starts = np.cumsum(sizes) - sizes, [0]
    for left in range(n_tested, 0, -1):
        done = before[starts[-1]]
        wanted = done + (sizes.sum() - done) / (left + 1)
        possible = np.arange(starts[-1] + 1, len(sizes) - left + 1)
        starts.append(int(possible[np.abs(before[possible] - wanted).argmin()]))
    return starts[1:]


def _ranked(times: Series, data_rows: Ints) -> tuple[Ints, Sequence[Level]]:
    """Each row's place among the different times, and those, earliest first."""
    labels = tidied(as_labels(times))
    if labels.codes.min() < 0:
        row = data_rows[labels.codes.argmin()] + 1
        raise PlaintreeError(f"time is missing in row {row:,}; every row needs a time.")
    if isinstance(times, Labels) and not times.ordered:
        labels = tidied(Labels(labels.codes, labels.levels))
        if not _sorts_in_time(labels.levels):
            raise PlaintreeError(
                "time must hold dates, numbers or ordered levels, not text such as "
                f"{labels.levels[-1]!r}."
            )
    used, ranks = np.unique(labels.codes, return_inverse=True)
    return ranks, [labels.levels[code] for code in used.tolist()]


def _sorts_in_time(levels: Sequence[Level]) -> bool:
    """Numbers do, as does text such as 2024-03 or 2024Q1 that is all written alike."""
    texts = [level for level in levels if isinstance(level, str)]
    if not texts:
        return True
    forms = {re.sub(r"\d", "0", text) for text in texts}
    return (
        len(texts) == len(levels) and len(forms) == 1 and bool(_STARTS_WITH_A_YEAR.match(texts[0]))
    )


def _given_folds(table: Table, folds: Any, n_given: int) -> Ints:
    """Each row's fold, numbered from 0 with none empty."""
    codes = as_labels(read_series(folds, "folds")).codes
    if len(codes) != n_given:
        raise PlaintreeError(
            f"folds has {counted(len(codes), 'value')}, but the data has {n_given:,} rows."
        )
    codes = codes[table.data_rows]
    if codes.min() < 0:
        raise PlaintreeError("folds has a missing value; every row needs a fold.")
    if codes.min() == codes.max():
        raise PlaintreeError("folds must name at least 2 different folds.")
    return np.unique(codes, return_inverse=True)[1]
