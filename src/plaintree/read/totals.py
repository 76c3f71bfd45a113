"""Notice a last row that holds totals: by its label, or because it sums its columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from plaintree.arrays import Array
from plaintree.data.codes import as_floats, blanks_of
from plaintree.data.notation.numbers import number_form
from plaintree.data.notation.spellings import NO_VALUE, fold, tidy
from plaintree.data.series import Labels, Numbers, Series
from plaintree.read.cells import Cell, is_empty

_TOTALS_LABEL = re.compile(
    r"(?:(?:grand|sub)[- ]?)?totals?(?: \(.*\))?|total g[eé]n[eé]ral|totale|totaal|sum|summe|suma"
    r"|gesamt(?:summe|ergebnis)?|average|итого|всего|合计|总计|合計|総計|합계"
)
_FEWEST_ROWS_SUMMED = 3


def totals_label(row: Sequence[Cell]) -> str | None:
    """The label of a row that has nothing else but numbers and blanks."""
    texts = [cell for cell in row if isinstance(cell, str) and not is_empty(cell)]
    words = [
        text
        for text in texts
        if not number_form(tidy(text)) and tidy(text).lower() not in NO_VALUE | {"-"}
    ]
    if len(row) > 1 and len(words) == 1 and _TOTALS_LABEL.fullmatch(fold(words[0]).rstrip(": ")):
        return words[0]
    return None


class ColumnSums:
    """Follows a file's batches. Each is added up only once another follows it."""

    def __init__(self) -> None:
        self._sums: defaultdict[str, float] = defaultdict(float)
        self._n_terms: Counter[str] = Counter()  # Those that are not zero.
        self._last: Mapping[str, Series] = {}

    def add(self, columns: Mapping[str, Series]) -> None:
        for name, series in self._last.items():
            if isinstance(series, Numbers):
                self._add(name, as_floats(series))
        self._last = columns

    def end_in_totals(self) -> bool:
        """Whether the last row holds the sums of its columns, and says nothing else."""
        filled = {name: series for name, series in self._last.items() if not _ends_blank(series)}
        for name, series in filled.items():
            if isinstance(series, Labels) or series.kind != "number":
                return False
            values = as_floats(series)
            self._add(name, values[:-1])
            if not np.isclose(self._sums[name], values[-1], 1e-6, 0):
                return False
        return any(self._n_terms[name] >= _FEWEST_ROWS_SUMMED for name in filled)

    def _add(self, name: str, values: Array) -> None:
        with np.errstate(all="ignore"):
            self._sums[name] += float(np.nansum(values, dtype=float))
        self._n_terms[name] += int(np.count_nonzero((values > 0) | (values < 0)))


def _ends_blank(series: Series) -> bool:
    if isinstance(series, Labels):
        return bool(series.codes[-1] < 0)
    blank = None if series.blank is None else series.blank[-1:]
    return blanks_of(Numbers(series.values[-1:], blank=blank)) is not None
