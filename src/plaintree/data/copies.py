"""Tell copies of a row, which are no new evidence, from rows that are equal by chance.

Two passengers may share a class, a sex and a fate. Two patients do not share six measurements.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import isqrt

import numpy as np

from plaintree.arrays import Array, Ints, Mask
from plaintree.data.table import Table, first_rows

_FEWEST_ROWS, _FEWEST_DISTINCT = 30, 20  # Fewer say too little about what chance would do.
_LEAST_SHARE = 0.01  # Of the rows. Fewer copies move no score by more than that.
_BY_CHANCE = 0.08  # Repeats are copies if chance explains less than this share of them.
_USUAL_COPIES = 3
# Columns of names often restate each other, so none counts as a rarer match than this.
_RAREST_MATCH_OF_LEVELS = 0.1
# A sample of c * sqrt(rows) holds about c * c * share pairs, however long the table is.
_SAMPLE_PER_ROOT, _ROWS_SEEN_WHOLE = 30, 10_000
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


def with_copies(table: Table, read: Sequence[int] | None = None) -> Table:
    """The table with its `copies` marked, and kept together by its `groups`.

    `read` lists the columns that hold values, if not all do.
    """
    if read is not None:
        marked = with_copies(table.select(read))
        return replace(table, copies=marked.copies, groups=marked.groups)
    return _marked(table, _LEAST_SHARE)


def shows_copies(sample: Table, n_rows: int) -> bool:
    """Whether a table of `n_rows` has copies, by a random sample of it."""
    return _marked(sample, _LEAST_SHARE * sample.n_rows / n_rows).copies is not None


def _marked(table: Table, least_share: float) -> Table:
    if table.n_rows < _FEWEST_ROWS or not table.columns:
        return table
    # Equal rows of two groups are two observations.
    columns = [*table.columns, table.target, *([] if table.groups is None else [table.groups])]
    rows = _sample(table.n_rows)
    firsts = first_equal_rows(columns, rows)
    n_repeats = np.count_nonzero(firsts != np.arange(len(rows)))
    if n_repeats < least_share * len(rows) ** 2 / table.n_rows / 2:
        return table
    distinct, sizes = np.unique(firsts, return_counts=True)
    if len(distinct) < _FEWEST_DISTINCT:
        return table
    seen = table.take(rows[distinct])
    # A few rows that each stand very often are more likely all that the columns can spell.
    doubt = max(sizes.mean() / _USUAL_COPIES, 1)
    if doubt * _chance_matches(seen) >= _BY_CHANCE * np.count_nonzero(sizes > 1):
        return table
    every = np.arange(table.n_rows)
    copies = firsts if len(rows) == table.n_rows else first_equal_rows(columns, every)
    copies = np.where(_has_usual_values(table, seen), every, copies)
    if np.count_nonzero(copies != every) < least_share * table.n_rows:
        return table
    return replace(table, copies=copies, groups=copies if table.groups is None else table.groups)


def without_copies(table: Table) -> tuple[Table, Ints]:
    """Each row once, with the weight of all its copies; and for each row, its place there."""
    assert table.copies is not None
    firsts, places = first_rows(table.copies)
    weights = np.bincount(places, table.weights).astype(np.float64)
    distinct = replace(table.take(firsts), weights=weights, copies=None, dropped=None)
    if distinct.groups is not None and len(np.unique(distinct.groups)) == distinct.n_rows:
        distinct = replace(distinct, groups=None)
    return distinct, places


def copies_note(table: Table) -> list[str]:
    if table.copies is None:
        return []
    n_copies = table.n_rows - len(np.unique(table.copies))
    return [
        f"{n_copies:,} of the {table.n_rows:,} rows repeat another row, more than chance "
        "explains. Copies are counted, but are no new evidence and stay in one fold."
    ]


def first_equal_rows(columns: Sequence[Array], rows: Ints) -> Ints:
    """For each of `rows`, the place among them of the first that equals it in every column."""
    firsts = np.arange(len(rows))
    tied, keys = firsts.copy(), np.zeros(len(rows), np.uint64)
    for count, column in enumerate(columns, 1):
        keys = hashed(keys, column[rows[tied]])
        # Rows that already differ from all the others need no more reading.
        if count & (count - 1) == 0:
            ordered = np.sort(keys)
            if not (ordered[1:] == ordered[:-1]).any():
                return firsts
            _, places, sizes = np.unique(keys, return_inverse=True, return_counts=True)
            tied, keys = tied[sizes[places] > 1], keys[sizes[places] > 1]
    leaders, places = first_rows(keys)
    firsts[tied] = tied[leaders][places]
    return firsts


def _sample(n_rows: int) -> Ints:
    if n_rows <= _ROWS_SEEN_WHOLE:
        return np.arange(n_rows)
    size = max(_SAMPLE_PER_ROOT * isqrt(n_rows), _ROWS_SEEN_WHOLE)
    drawn = np.sort(np.random.default_rng(0).integers(n_rows, size=size))
    return drawn[np.diff(drawn, prepend=-1) > 0]


def hashed(keys: Array, values: Array) -> Array:
    """A 64-bit hash of each row's values so far. All blanks are equal, as are 0 and -0."""
    numbers = np.add(values, 0.0, dtype=np.float64)
    numbers[np.isnan(numbers)] = np.nan
    keys = keys ^ numbers.view(np.uint64)
    for mixer in _MIXERS:
        keys = (keys ^ (keys >> np.uint64(32))) * mixer
    return keys


def _chance_matches(distinct: Table) -> float:
    """How many pairs of these rows, which all differ, chance would have made equal.

    Columns depend on each other, so the pairs that match are counted, from the column of fewest
    values up and the target last, while there are any. Only the rest are taken as independent.
    """
    schema, n_rows = distinct.schema, distinct.n_rows
    kinds = [column.has_levels for column in schema.columns]
    inputs = map(_match_chance, distinct.columns, kinds)
    columns = sorted(zip(inputs, distinct.columns, strict=True), key=lambda each: -each[0])
    columns.append((_match_chance(distinct.target, bool(schema.classes)), distinct.target))
    keys, pairs, n_left = np.zeros(n_rows, np.uint64), n_rows * (n_rows - 1) / 2, 1
    rest_match = 1.0
    for chance, column in columns:
        if n_left:
            keys = hashed(keys, column)
            n_left = _count_pairs(keys)
        if n_left:
            pairs = n_left
        else:
            rest_match *= chance
    if n_left:  # Equal rows of different groups.
        return pairs
    # Those pairs are only the ones that differ in the rest, which with a rare class are few.
    return pairs * rest_match / max(1 - rest_match, 1 / n_rows)


def _count_pairs(values: Array) -> int:
    sizes = np.unique(values, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def _match_chance(values: Array, has_levels: bool) -> float:
    """That two rows have the same value. A fraction is not expected to come up again."""
    n_rows, n_pairs = len(values), _count_pairs(values)
    if values.dtype.kind == "f" and (np.modf(values)[0][np.isfinite(values)] != 0).any():
        return 2 * (n_pairs + 1) / n_rows**2
    return max((2 * n_pairs + n_rows) / n_rows**2, _RAREST_MATCH_OF_LEVELS * has_levels)


def _has_usual_values(table: Table, distinct: Table) -> Mask:
    """Rows of nothing but zeros, blanks and commonest values: many such arise independently."""
    usual = np.ones(table.n_rows, np.bool_)
    for column, cells, seen in zip(
        table.schema.columns, table.columns, distinct.columns, strict=True
    ):
        values, sizes = np.unique(seen, return_counts=True)
        is_usual = cells < 0 if column.has_levels else (cells == 0) | np.isnan(cells)
        if sizes.max() > 1:
            is_usual |= cells == values[sizes.argmax()]
        usual &= is_usual
        if not usual.any():
            break
    return usual
