"""A file's own rows with a model's answers beside them, a batch at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.data.frames import Frame
from plaintree.data.match import (
    all_blank_messages,
    blank_column,
    is_all_blank,
    match_column,
    unseen_message,
)
from plaintree.data.new_rows import require_columns
from plaintree.data.schema import Level
from plaintree.data.values import quoted
from plaintree.errors import warn
from plaintree.read import ReadOptions
from plaintree.read.pieces import read_pieces
from plaintree.text import format_number
from plaintree.tree.conditions import format_level
from plaintree.tree.model import Model
from plaintree.tree.router import Router


def scored_rows(
    model: Model, path: str, options: ReadOptions, *, proba: bool
) -> Iterator[list[Sequence[str]]]:
    """Batches of rows. The first begins with the header."""
    schema, router = model.schema, Router(model)
    needed = [schema.names[index] for index in model.split_columns]
    wanted = {schema.columns[index].name for index in model.used_columns}
    unseen: dict[str, Counter[Level]] = {}
    all_blank, n_rows = {index: schema.columns[index] for index in model.split_columns}, 0
    for number, piece in enumerate(read_pieces(path, options, schema, wanted)):
        rows: list[Sequence[str]] = []
        if number == 0:
            require_columns(needed, piece.frame.positions)
            rows.append(_header(model, piece.header, proba))
        if piece.frame.n_rows:
            columns, n_rows = _encoded(model, piece.frame, unseen), n_rows + piece.frame.n_rows
            all_blank = {n: each for n, each in all_blank.items() if is_all_blank(each, columns[n])}
            answers = _answers(router, columns, piece.frame, proba)
            rows += [[*cells, *more] for cells, more in zip(piece.rows(), answers, strict=True)]
        yield rows
    for message in all_blank_messages(all_blank.values(), n_rows):
        warn(message)
    if unseen:
        warn(unseen_message(unseen))


def _header(model: Model, given: Sequence[str], proba: bool) -> list[str]:
    """The user's own columns keep their names; ours give way."""
    added = ["prediction"]
    if proba:
        added += [f"probability_{format_level(each)}" for each in model.schema.classes]
    suffix, copy = "", 1
    while taken := [name for name in added if name + suffix in given]:
        copy += 1
        suffix, clash = f"_{copy}", taken[0]
    if suffix:
        warn(f"The table has a column {quoted(clash)} already, so the new ones end in {suffix}.")
    return [*given, *(name + suffix for name in added)]


def _encoded(model: Model, frame: Frame, unseen: dict[str, Counter[Level]]) -> dict[int, Array]:
    columns = {}
    for index in model.used_columns:
        column = model.schema.columns[index]
        if column.name not in frame.positions:
            columns[index] = blank_column(column, frame.n_rows)
            continue
        columns[index], new = match_column(column, frame.read(column.name))
        if new:
            unseen.setdefault(column.name, Counter()).update(new)
    return columns


def _answers(
    router: Router, columns: dict[int, Array], frame: Frame, proba: bool
) -> Iterator[tuple[str, ...]]:
    routed, classes = router.route(columns, frame.n_rows), router.model.schema.classes
    answers = []
    if classes:
        names = np.array(list(map(format_level, classes)), object)
        answers.append(names[router.labels(routed)].tolist())
    if proba or not classes:
        answers += map(_as_texts, router.values(routed).T)
    return zip(*answers, strict=True)


def _as_texts(numbers: Floats) -> list[str]:
    """A tree gives few distinct numbers, so each is formatted once."""
    distinct, codes = np.unique(numbers, return_inverse=True)
    texts: list[str] = np.array(list(map(format_number, distinct.tolist())), object)[codes].tolist()
    return texts
