"""Decide which rows are held out: for pruning, for auto's size and for evaluation.

`deal_folds` and `deal_holdout` cut up one shuffled order, in which the rows of a group, or the
copies of a row, share a place. `held_by_position` is for tables that are never seen whole.
"""

from collections.abc import Callable

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.data.table import Table, first_rows
from plaintree.options import Options
from plaintree.options.table import HOLDOUT_PRUNERS

FEW_ROWS = 30  # Cross-validation on fewer is mostly noise.
MANY_ROWS = 250_000  # From here on, one held-out part scores a tree as well as folds do.
_AUTO_SHARE, _AUTO_MOST_HELD = 0.2, 200_000
_PRUNING_SHARE = 1 / 3
_SAMPLE_CELLS, _FEWEST_SAMPLED, _MOST_SAMPLED = 150_000, 2_000, 10_000
_TARGET_RANGES = 64  # A numeric target is stratified by about this many ranges of equal counts.


def held_share(options: Options, n_rows: int) -> float:
    """The share of the rows in the one held-out part of a fit; 0 if it needs none."""
    if options.sizes_itself:
        return min(_AUTO_SHARE, _AUTO_MOST_HELD / n_rows) if n_rows >= FEW_ROWS else 0.0
    if options.prune in HOLDOUT_PRUNERS and not isinstance(options.holdout, Table):
        return float(options.holdout or _PRUNING_SHARE)
    return 0.0


def deal_folds(
    table: Table, n_folds: int, seed: int, rows: Ints | None = None, repeat: int = 0
) -> Ints:
    """A fold for each of `rows` (None: all). Each `repeat` deals them differently.

    Folds differ by at most one row, or one group, in size and in each class or range of the
    target. None is empty, if there are no more than `most_folds`.
    """
    return _places(table, rows, seed, repeat) % n_folds


def most_folds(table: Table, rows: Ints | None = None) -> int:
    """One for each group among `rows`, or each row."""
    if grouping := _grouping(table, rows):
        return len(grouping[0])
    return table.n_rows if rows is None else len(rows)


def deal_holdout(table: Table, share: float, seed: int, rows: Ints | None = None) -> Mask:
    """Which of `rows` are held out: `share` of each class, or of each range of the target."""
    places = _places(table, rows, seed, repeat=0)
    held: Mask = np.floor((places + 1) * share) > np.floor(places * share)
    if table.groups is not None and not held.any():  # A few groups may hold many rows.
        held = places == places.max()
    return held


def held_rows(table: Table, share: float, seed: int, rows: Ints | None = None) -> Mask:
    """Which of `rows` auto holds out: those that batches do, so that it gives one tree either way.

    Batches know nothing of groups, so a table that has them is dealt.
    """
    if table.groups is not None:
        return deal_holdout(table, share, seed, rows)
    held = _of_kept_rows(table, lambda count: held_by_position(0, count, share, seed))
    return held if rows is None else held[rows]


def sample_rows(n_columns: int) -> int:
    """About how many rows of a large table auto searches."""
    return min(max(_SAMPLE_CELLS // max(n_columns, 1), _FEWEST_SAMPLED), _MOST_SAMPLED)


def sampled_rows(table: Table) -> Mask:
    """Which rows auto searches, if the table is large: the same as in batches."""
    shape = table.n_rows, len(table.columns)
    return _of_kept_rows(table, lambda count: sampled_by_position(0, count, *shape))


def sampled_by_position(start: int, count: int, n_rows: int, n_columns: int) -> Mask:
    """As `held_by_position`, for the sample of a table of that shape."""
    return chances(start, count, 0) < sample_rows(n_columns) / n_rows


def _of_kept_rows(table: Table, by_position: Callable[[int], Mask]) -> Mask:
    dropped = np.empty(0, np.int64) if table.dropped is None else table.dropped
    return np.delete(by_position(table.n_rows + len(dropped)), dropped)


def held_by_position(start: int, count: int, share: float, seed: int) -> Mask:
    """Which of `count` rows from `start` on are held out, each with the chance `share`.

    Only a row's position in the user's data counts, so any batch can be dealt by itself.
    """
    return chances(start, count, seed + 1) < share  # Stream 0 picks the batches' sample.


def chances(start: int, count: int, stream: int) -> Floats:
    """A random number for each row, which depends only on the row's position in the table."""
    return np.random.Generator(np.random.PCG64(stream).advance(start)).random(count)


def _grouping(table: Table, rows: Ints | None) -> tuple[Ints, Ints] | None:
    """As `first_rows` gives it. None if there are no two groups to keep apart."""
    for keys in (table.groups, table.copies):
        if keys is not None:
            firsts, places = first_rows(keys if rows is None else keys[rows])
            if len(firsts) > 1:
                return firsts, places
    return None


def _places(table: Table, rows: Ints | None, seed: int, repeat: int) -> Ints:
    """Each row's place in a random order that keeps each class, or range of the target, together.

    Taking every n-th place gives each class its share. A group goes by its first row.
    """
    target = table.target if rows is None else table.target[rows]
    if grouping := _grouping(table, rows):
        target = target[grouping[0]]
    order = np.random.default_rng([seed, repeat]).permutation(len(target))
    strata = target[order]
    if not table.schema.classes:
        strata = np.searchsorted(np.sort(strata[:_TARGET_RANGES]), strata)
    places = np.empty(len(target), np.int64)
    places[order[np.argsort(strata.astype(np.int16), kind="stable")]] = np.arange(len(target))
    return places[grouping[1]] if grouping else places
