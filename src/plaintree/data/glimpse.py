"""A few thousand rows of a column: the same ones whether a table is read whole or in batches.

What a column is for is guessed from these alone, so the guess is quick and the same either way.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np

from plaintree.arrays import Array, Ints
from plaintree.data.codes import blanks_of, take
from plaintree.data.series import Labels, Series, count_rows

_ROWS = 5_000


@dataclass(frozen=True)
class Glimpse:
    """The cells that are not blank, and their rows. A level is given as a hash of its text."""

    rows: Ints
    values: Array
    kind: str  # That of `Numbers`; or "text", or "declared" for levels that were declared.

    @property
    def has_levels(self) -> bool:
        return self.kind in ("text", "declared")

    @property
    def is_whole(self) -> bool:
        if self.kind != "number" or self.values.dtype.kind not in "iuf":
            return False
        return self.values.dtype.kind != "f" or bool(
            np.isfinite(self.values).all() and not np.modf(self.values)[0].any()
        )

    def at(self, rows: Ints) -> Array:
        """The values in these rising rows. A blank is NaN, or among levels -1."""
        values = np.full(len(rows), -1.0 if self.has_levels else np.nan)
        _, own, theirs = np.intersect1d(self.rows, rows, assume_unique=True, return_indices=True)
        values[theirs] = self.values[own]
        return values

    @staticmethod
    def of(series: Series, start: int = 0, n_rows: int | None = None) -> "Glimpse":
        """`series` may be a batch, from row `start`, of a table that has `n_rows`."""
        length = count_rows(series)
        rows = _chosen_rows(length if n_rows is None else n_rows)
        rows = rows[rows.searchsorted(start) : rows.searchsorted(start + length)]
        seen = series if len(rows) == length else take(series, rows - start)
        if (blank := blanks_of(seen)) is not None:
            seen, rows = take(seen, ~blank), rows[~blank]
        if not isinstance(seen, Labels):
            return Glimpse(rows, np.array(seen.values), seen.kind)
        codes, places = np.unique(seen.codes, return_inverse=True)
        hashes = [crc32(ascii(seen.levels[code]).encode()) for code in codes.tolist()]
        kind = "declared" if seen.declared else "text"
        return Glimpse(rows, np.array(hashes, np.int64)[places], kind)

    @staticmethod
    def joined(parts: Sequence["Glimpse"]) -> "Glimpse":
        """A batch of nothing but blanks may have any type."""
        if not (parts := [part for part in parts if len(part.rows)]):
            return Glimpse(np.empty(0, np.int64), np.empty(0), "text")
        rows = np.concatenate([part.rows for part in parts])
        return Glimpse(rows, np.concatenate([part.values for part in parts]), parts[0].kind)


@lru_cache(maxsize=4)
def _chosen_rows(n_rows: int) -> Ints:
    if n_rows <= _ROWS:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, _ROWS, replace=False))
