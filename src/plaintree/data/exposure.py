"""Counts of events are loaded as rates, each weighted by its exposure.

A weighted mean is then events over exposure, so every figure of a numeric target suits them.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from plaintree.data.encode import real_numbers
from plaintree.data.frames import Frame
from plaintree.data.roles import read_role
from plaintree.data.table import Table
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError

_LEAST, _MOST = 1e-30, 1e30  # So that rates and weights stay far inside a float's range.


def as_rates(table: Table, frame: Frame, exposure: Any) -> Table:
    """`table` is as it was loaded from the frame. `exposure` is a column's name, or values."""
    if exposure is None:
        return table
    if table.schema.classes:
        raise PlaintreeError(
            f"exposure applies only to counts of events, and {quoted(table.schema.target)} is "
            "taken as classes."
        )
    rows = table.data_rows
    amounts = real_numbers(read_role(frame, exposure, "exposure"), "exposure")[rows]
    if not (fine := (amounts >= _LEAST) & (amounts <= _MOST)).all():
        found = amounts[fine.argmin()]
        raise PlaintreeError(
            f"exposure must be a finite number above 0, but row {rows[fine.argmin()] + 1:,} has "
            f"{'a missing value' if np.isnan(found) else format(found, 'g')}."
        )
    check_events(table)
    weights = amounts if table.weights is None else amounts * table.weights
    return replace(table, target=table.target / amounts, weights=weights)


def check_events(table: Table) -> None:
    if len(table.target) and (least := table.target.min()) < 0:
        raise PlaintreeError(
            f"Counts of events cannot be negative, but {quoted(table.schema.target)} has {least:g}."
        )
