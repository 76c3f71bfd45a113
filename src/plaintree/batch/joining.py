"""Several files that fit in memory, as one table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from plaintree.batch.local import Reader
from plaintree.batch.summary import mixed_forms
from plaintree.data.codes import as_floats, as_labels, blanks_of, code_type, look_up
from plaintree.data.frames import Frame
from plaintree.data.roles import Roles
from plaintree.data.schema import BLANK, Level
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.values import MICROSECONDS_A_DAY
from plaintree.read.cells import join_numbers


def joined(reader: Reader, roles: Roles) -> Frame:
    """Only the columns that have a role can be read from it."""
    n_rows = reader.measure(roles, lambda _: None)
    pieces: Mapping[str, list[Series]] = {name: [] for name in roles.needed}
    for frame in reader.frames():
        for name, own in pieces.items():
            own.append(frame.read(name))
    header = reader.header

    def fetch(position: int) -> Any:
        name = header[position]
        return _join(name, pieces[name], roles.holds_labels(name))

    positions = {name: position for position, name in enumerate(header)}
    return Frame(positions, n_rows, fetch, reader.notes)


def _join(name: str, pieces: Sequence[Series], as_text: bool) -> Series:
    """A piece of nothing but blanks may have any type."""
    kinds = {getattr(piece, "kind", "text") for piece in pieces if not _is_blank(piece)}
    if not kinds or kinds == {"text"} or (as_text and len(kinds) > 1):
        return _join_labels([as_labels(piece) for piece in pieces]) if kinds else _blanks(pieces)
    if len(kinds) > 1 and kinds != {"date", "datetime"}:
        raise mixed_forms(name, sorted(kinds))
    numbers = [_blanks([each]) if isinstance(each, Labels) else each for each in pieces]
    if len(kinds) > 1:
        numbers = [
            Numbers(as_floats(each) * MICROSECONDS_A_DAY) if each.kind == "date" else each
            for each in numbers
        ]
    return replace(join_numbers(numbers), kind=max(kinds))  # type: ignore[arg-type]


def _join_labels(pieces: Sequence[Labels]) -> Labels:
    seen: dict[Level, int] = {}
    recodings = [[seen.setdefault(level, len(seen)) for level in each.levels] for each in pieces]
    codes = [
        look_up(np.array([*recoding, BLANK], code_type(len(seen))), piece.codes)
        for piece, recoding in zip(pieces, recodings, strict=True)
    ]
    declared, ordered = any(p.declared for p in pieces), any(p.ordered for p in pieces)
    return Labels(np.concatenate(codes), list(seen), declared, ordered)


def _is_blank(piece: Series) -> bool:
    blank = blanks_of(piece)
    return blank is not None and bool(blank.all())


def _blanks(pieces: Sequence[Series]) -> Numbers:
    n_rows = sum(len(p.codes if isinstance(p, Labels) else p.values) for p in pieces)
    return Numbers(np.zeros(n_rows, np.int8), blank=np.ones(n_rows, np.bool_))
