"""Encode a frame as a training table."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from plaintree.data import encode
from plaintree.data.codes import blanks_of, take
from plaintree.data.frames import Frame
from plaintree.data.roles import LeftOut, read_weights, settle_roles
from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_ROWS_IN_MEMORY
from plaintree.threads import ThreadPool

_ROWS_WORTH_A_THREAD = 50_000


def encode_table(frame: Frame, target: Any, options: Mapping[str, Any]) -> Table:
    check_size(frame)
    header, weights = tuple(frame.positions), read_weights(frame, options.get("weights"))
    roles = settle_roles(header, target, options)
    labels, left_out = roles.read(frame, "target"), LeftOut()
    keep = left_out.sift(blanks_of(labels), weights)
    notes = [*frame.notes, *roles.notes, *left_out.notes(roles.target, frame.n_rows)]
    if keep is not None:
        labels, weights = take(labels, keep), None if weights is None else weights[keep]
    classes, encoded_target = roles.encode_target(labels)

    def encode_input(name: str) -> encode.Encoded | None:
        series = frame.read(name) if keep is None else take(frame.read(name), keep)
        is_identifier = not roles.holds_labels(name) and encode.is_identifier(series)
        return None if is_identifier else roles.encode(name, series)

    with pool_for(frame, options.get("threads")) as pool:
        encoded = dict(zip(roles.inputs, pool.map(encode_input, roles.inputs), strict=True))
    notes += [encode.identifier_note(name) for name, result in encoded.items() if result is None]
    kept = [result for result in encoded.values() if result is not None]
    return Table(
        Schema(tuple(column for column, _ in kept), roles.target, classes, header, frame.notation),
        tuple(values for _, values in kept),
        encoded_target,
        weights,
        tuple(notes),
        None if keep is None else np.flatnonzero(~keep),
    )


def pool_for(frame: Frame, threads: int | None) -> ThreadPool:
    return ThreadPool(threads if frame.n_rows >= _ROWS_WORTH_A_THREAD else 1)


def check_size(frame: Frame) -> None:
    if not frame.n_rows:
        raise PlaintreeError("The data has no rows.")
    if not frame.positions:
        raise PlaintreeError("The data has no columns.")
    if frame.n_rows > MAX_ROWS_IN_MEMORY:
        raise PlaintreeError(
            f"The data has {frame.n_rows:,} rows; the limit in memory is {MAX_ROWS_IN_MEMORY:,}."
        )
