"""Make room in a schema for the values of new rows, so that a tree can be split on them."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from plaintree.data.codes import as_labels, occurring
from plaintree.data.encode import only_zeros_and_ones
from plaintree.data.frames import Frame
from plaintree.data.match import match_column
from plaintree.data.schema import BLANK, UNSEEN, Column, Schema
from plaintree.data.table import Table
from plaintree.data.values import level_order, read_number


def widened(table: Table, frame: Frame, wanted: Iterable[int]) -> Schema:
    """The table's schema, with the frame's new categories last and its large integers in place."""
    columns = list(table.schema.columns)
    for index in wanted:
        column = columns[index]
        if column.kind == "category" and table.columns[index].min() == UNSEEN:
            _, unseen = match_column(column, frame.read(column.name))
            levels = (*column.levels, *sorted(unseen, key=level_order))
            columns[index] = replace(column, levels=levels)
        elif column.kind == "integer":
            labels = as_labels(frame.read(column.name))
            seen = [labels.levels[code] for code in np.flatnonzero(occurring(labels)).tolist()]
            numbers = [read_number(each) if isinstance(each, str) else each for each in seen]
            whole = [int(each) for each in numbers if each is not None and each % 1 == 0]
            columns[index] = _with_landmarks(column, whole)
    return replace(table.schema, columns=tuple(columns))


def with_values_marked(table: Table, wanted: Iterable[int]) -> Table:
    """These rows may bring a column its first blank, or its first number other than 0 and 1."""
    columns = list(table.schema.columns)
    for index in wanted:
        column, values = columns[index], table.columns[index]
        if not column.has_blanks:
            found = (values == BLANK).any() if column.has_levels else np.isnan(values.min())
            column = replace(column, has_blanks=bool(found))
        columns[index] = replace(column, binary=column.binary and only_zeros_and_ones(values))
    return replace(table, schema=replace(table.schema, columns=tuple(columns)))


def with_landmarks(table: Table, index: int, landmarks: Iterable[int]) -> Table:
    """More landmarks in a column of large integers, each of whose values is a landmark already."""
    old = table.schema.columns[index]
    new = _with_landmarks(old, landmarks)
    if len(new.levels) == len(old.levels):
        return table
    places = [*(bisect_left(new.levels, each) for each in old.levels), len(new.levels)]
    ranks = np.interp(table.columns[index], np.arange(len(places)), places)
    columns, values = list(table.schema.columns), list(table.columns)
    columns[index], values[index] = new, np.where(np.isnan(table.columns[index]), np.nan, ranks)
    schema = replace(table.schema, columns=tuple(columns))
    return replace(table, schema=schema, columns=tuple(values))


def _with_landmarks(column: Column, landmarks: Iterable[int]) -> Column:
    return replace(column, levels=tuple(sorted({*map(int, column.levels), *landmarks})))
