"""Parse a block of delimited text with pyarrow, or decline where that might go wrong.

Arrays are read through their buffers, because pyarrow's own conversions import pandas.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from plaintree.arrays import Array, Mask
from plaintree.data.notation.spellings import NO_VALUE
from plaintree.data.series import Numbers
from plaintree.data.values import EXACT_IN_A_FLOAT
from plaintree.limits import MAX_CELL_CHARACTERS
from plaintree.read.cells import Batch, Cells, Record, Texts, is_empty
from plaintree.read.fast_columns import FastKind
from plaintree.read.python_csv import is_spaced

_NULLS = sorted(
    {case(text) for text, case in product(NO_VALUE, (str.lower, str.upper, str.title))}
    | {"NaN", "NaT"}
)


class BlockParser:
    """`width` counts the cells of a line, with any empty ones after the named columns.

    `mark` is the decimal mark of the `fast` columns; empty where none is settled.
    """

    def __init__(
        self,
        delimiter: str,
        n_named: int,
        width: int,
        wanted: Sequence[int],
        fast: Mapping[int, FastKind],
        mark: str,
    ) -> None:
        self._delimiter, self._n_named, self._wanted = delimiter, n_named, wanted
        self._fast, self._mark = fast, mark
        self._names = [str(position) for position in range(width)]
        # Whole numbers stay strings at first, since pyarrow would drop the zero of 02134.
        types = [pa.string()] * width
        for position in wanted:
            if position not in fast:
                types[position] = pa.dictionary(pa.int32(), pa.string())
            elif fast[position] == "fractions":
                types[position] = pa.float64()
        self._parsing = pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True)
        self._converting = pyarrow.csv.ConvertOptions(
            column_types=dict(zip(self._names, types, strict=True)),
            null_values=_NULLS,
            decimal_point=mark or ".",
        )

    def parse(
        self, block: bytes, n_lines: int
    ) -> Callable[[Callable[[], Sequence[Record]]], Batch] | None:
        """What makes the block's batch, given its records; None where the block is in doubt."""
        if is_spaced(block, self._delimiter):
            return None
        reading = pyarrow.csv.ReadOptions(
            column_names=self._names, use_threads=False, block_size=len(block) + 1
        )
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block), reading, self._parsing, self._converting
            )
        except pa.ArrowInvalid:
            return None
        n_rows = table.num_rows
        if not n_rows or table.column(0).num_chunks > 1:
            return None
        arrays = [column.chunk(0) for column in table.columns]
        if self._is_in_doubt(arrays, b'"' in block, n_lines):
            return None
        columns = {position: self._cells(position, arrays[position]) for position in self._wanted}

        def last_row() -> list[Any]:
            return ["" if (cell := array[-1].as_py()) is None else cell for array in arrays]

        return lambda records: Batch(columns, n_rows, records, last_row)

    def _is_in_doubt(self, arrays: list[Any], has_quotes: bool, n_lines: int) -> bool:
        """What pyarrow lets pass: extra cells, overlong cells, unclosed quotes and empty rows."""
        if any(_lengths(array).any() for array in arrays[self._n_named :]):
            return True
        strings = [_strings(array) for array in arrays if not pa.types.is_floating(array.type)]
        for each in strings:
            if each.nbytes > MAX_CELL_CHARACTERS and _lengths(each).max() > MAX_CELL_CHARACTERS:
                return True
        if has_quotes:
            last = arrays[-1][-1].as_py()
            if isinstance(last, str) and last.endswith(("\n", "\r")):
                return True  # The block may end inside a quoted cell.
            if n_lines > len(arrays[0]) and any(map(self._may_hold_a_row, strings)):
                return True
        return _has_empty_row(arrays)

    def _may_hold_a_row(self, strings: Any) -> bool:
        """An unclosed quote that swallows a row leaves a line end and that row's delimiters."""
        import pyarrow.compute as pc

        broken = strings.filter(pc.match_substring_regex(strings, "[\r\n]"))
        most = pc.max(pc.count_substring(broken, self._delimiter)).as_py()
        return most is not None and most >= len(self._names) - 1

    def _cells(self, position: int, array: Any) -> Cells:
        if pa.types.is_floating(array.type):
            return _numbers(array, np.float64)
        if position in self._fast:
            return self._fast_numbers(array) or _texts(array.dictionary_encode())
        return _texts(array)

    def _fast_numbers(self, strings: Any) -> Numbers | None:
        """None unless every cell is a blank or a simple number. A code such as 02134 is neither."""
        offsets = _view(strings, 1, np.int32, len(strings) + 1)
        if not offsets[-1]:
            return Numbers(np.zeros(len(strings), np.int64), blank=np.ones(len(strings), np.bool_))
        data = _view(strings, 2, np.uint8, int(offsets[-1]))
        first, lengths = data.take(offsets[:-1], mode="clip"), np.diff(offsets)
        is_zero = first == ord("0")
        odd = ((first - np.uint8(ord("0")) > 9) & (first != ord("-"))) | (lengths == 0)
        if (zero_led := np.flatnonzero(is_zero & (lengths > 1))).size:
            odd[zero_led] = data[offsets[zero_led] + 1] != ord(".")
        if odd.any():
            if (first[odd & (lengths > 0)] == ord(" ")).any():
                import pyarrow.compute as pc

                return self._fast_numbers(pc.ascii_trim_whitespace(strings))
            words = strings.filter(_arrow_mask(odd)).unique().to_pylist()
            if not NO_VALUE.issuperset(word.lower() for word in words):
                return None
            buffers = [_arrow_mask(~odd).buffers()[1], *strings.buffers()[1:]]
            strings = pa.Array.from_buffers(strings.type, len(strings), buffers)
        return _cast(strings, self._mark)


def _cast(strings: Any, mark: str) -> Numbers | None:
    try:
        return _numbers(strings.cast(pa.int64()), np.int64)
    except pa.ArrowInvalid:
        if mark != ".":
            return None
    try:
        numbers = _numbers(strings.cast(pa.float64()), np.float64)
    except pa.ArrowInvalid:
        return None
    return None if (np.abs(numbers.values) >= EXACT_IN_A_FLOAT).any() else numbers


def _view(array: Any, buffer: int, dtype: type[np.generic], count: int) -> Array:
    return np.frombuffer(array.buffers()[buffer], dtype, count)


def _arrow_mask(mask: Mask) -> Any:
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])


def _nulls(array: Any) -> Mask:
    if not array.null_count:
        return np.zeros(len(array), np.bool_)
    bits = _view(array, 0, np.uint8, (len(array) + 7) // 8)
    nulls: Mask = np.unpackbits(bits, count=len(array), bitorder="little") == 0
    return nulls


def _numbers(array: Any, dtype: type[np.generic]) -> Numbers:
    values = _view(array, 1, dtype, len(array))
    if not array.null_count:
        return Numbers(values)
    blank = _nulls(array)
    if dtype is np.float64:
        return Numbers(np.where(blank, np.nan, values))
    return Numbers(np.where(blank, 0, values), blank=blank)


def _texts(array: Any) -> Texts:
    return Texts(_view(array, 1, np.int32, len(array)), array.dictionary.to_pylist())


def _strings(array: Any) -> Any:
    return array.dictionary if pa.types.is_dictionary(array.type) else array


def _lengths(strings: Any) -> Array:
    return np.diff(_view(strings, 1, np.int32, len(strings) + 1))


def _has_empty_row(arrays: list[Any]) -> bool:
    """May say yes wrongly, which only costs time. The first column usually shows it is no."""
    empty = np.ones(len(arrays[0]), np.bool_)
    for array in arrays:
        if pa.types.is_floating(array.type):
            empty &= _nulls(array)
        elif pa.types.is_dictionary(array.type):
            texts = _texts(array)
            values = np.array(list(map(is_empty, texts.values)))
            empty &= values[texts.codes] if values.any() else False
        else:
            import pyarrow.compute as pc

            empty &= _lengths(pc.utf8_trim_whitespace(array)) == 0
        if not empty.any():
            return False
    return True
