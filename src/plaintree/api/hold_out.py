"""Part a table into rows to learn from and rows to test on."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, Unpack

import numpy as np

from plaintree.api.inputs import load_table, open_data
from plaintree.arrays import Ints
from plaintree.data.codes import take
from plaintree.data.frames import Frame
from plaintree.data.roles import is_vector, read_role, settle_roles
from plaintree.data.series import Numbers, Series
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.learn.folds import deal_holdout
from plaintree.options.keywords import only, takes_options
from plaintree.options.table import Columns, TableOptions, Threads
from plaintree.options.values import number, whole
from plaintree.text import counted

USUAL_SHARE = 0.25
SHARE = number("a share of at least 0 and under 1", 0, 1 - 1e-12)


class Source(NamedTuple):
    """Data that has been read, with every role in a column, and the options that name them."""

    frame: Frame
    target: str
    options: dict[str, Any]

    def encoded(self) -> Table:
        return load_table(self.frame, self.target, **self.options)


@takes_options
def hold_out(
    data: Any,
    target: Any = None,
    *,
    share: float = USUAL_SHARE,
    seed: int = 0,
    **options: Unpack[TableOptions],
) -> tuple[Any, Any]:
    """The training rows and the held-out rows, each of which anything here takes as its data.

    That `share` of each class, or of each range of a number, is held out. Copies of a row, and
    the rows of one of `groups`, stay together. A target that is given as a value for each row
    becomes a column of both parts, named as `fit` names it; so do `weights` and the like.

    >>> training, held_out = pt.hold_out(pt.example("loans"), share=0.2)
    >>> pt.fit(training).score(held_out).n_rows
    300
    """
    source = open_source(data, target, options)
    if not SHARE.checked("share", share):
        return source.frame, _rows_of(source.frame, np.empty(0, np.int64))
    return parted(source, source.encoded(), share, whole(0).checked("seed", seed))


def open_source(data: Any, target: Any, options: Mapping[str, Any]) -> Source:
    frame = open_data(data, options)
    roles = settle_roles(tuple(frame.positions), target, options)
    named = only(Columns, options) | only(Threads, options)
    for role, given in roles.sources.items():
        if is_vector(given):
            name = roles.target if role == "target" else role
            while role != "target" and name in frame.positions:
                name += "_"
            frame = _with_column(frame, name, read_role(frame, given, role))
            named |= {} if role == "target" else {role: name}
    return Source(frame, roles.target, named)


def parted(source: Source, table: Table, share: float, seed: int) -> tuple[Frame, Frame]:
    """`table` is the whole source, encoded. Rows that it left out stay with the training rows."""
    held = deal_holdout(table, share, seed)
    if held.all() or not held.any():
        raise PlaintreeError(
            f"A share of {share:g} holds out {'all' if held.any() else 'none'} of the "
            f"{counted(table.n_rows, 'row')}."
        )
    frame = source.frame
    if table.repeats is not None:
        return _with_counts(source, table.repeats[~held]), _with_counts(source, table.repeats[held])
    is_held = np.zeros(frame.n_rows, np.bool_)
    is_held[table.data_rows[held]] = True
    held_out = replace(_rows_of(frame, np.flatnonzero(is_held)), notes=())
    return _rows_of(frame, np.flatnonzero(~is_held)), held_out


def _with_counts(source: Source, repeats: Ints) -> Frame:
    """A row of a table of counts stands for many, so each part takes some of its count."""
    frame = source.frame
    counts = np.bincount(repeats, minlength=frame.n_rows).astype(np.float64)
    if (name := source.options.get("counts", source.options.get("weights"))) is None:
        frame = replace(frame, weights=counts)
    else:
        frame = _with_column(frame, str(name), Numbers(counts))
    return _rows_of(frame, np.flatnonzero(counts))


def _rows_of(frame: Frame, rows: Ints) -> Frame:
    names = {position: name for name, position in frame.positions.items()}
    return replace(
        frame,
        n_rows=len(rows),
        fetch=cache(lambda position: take(frame.read(names[position]), rows)),
        weights=None if frame.weights is None else frame.weights[rows],
    )


def _with_column(frame: Frame, name: str, series: Series) -> Frame:
    place = frame.positions.get(name, max(frame.positions.values()) + 1)
    return replace(
        frame,
        positions=frame.positions | {name: place},
        fetch=lambda position: series if position == place else frame.fetch(position),
    )
