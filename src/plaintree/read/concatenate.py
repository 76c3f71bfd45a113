"""Put batches or files end to end: their untyped cells, or their typed columns."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from plaintree.arrays import Ints
from plaintree.data.codes import as_floats, as_labels, blanks_of, code_type, look_up
from plaintree.data.frames import Frame
from plaintree.data.schema import BLANK, CLOCKS, MOMENTS
from plaintree.data.series import Labels, Numbers, Series, count_rows
from plaintree.data.values import MICROSECONDS_A_DAY, quoted
from plaintree.errors import PlaintreeError
from plaintree.read.cells import Texts


def concatenate(frames: Sequence[Frame], categorical: Collection[str] = ()) -> Frame:
    """Frames with the same columns. A column is joined, and can be refused, only when read."""
    if len(frames) == 1:
        return frames[0]
    names = list(frames[0].positions)

    def fetch(position: int) -> Series:
        name = names[position]
        return _join(name, [frame.read(name) for frame in frames], name in categorical)

    return Frame(frames[0].positions, sum(frame.n_rows for frame in frames), fetch)


def join_texts(pieces: Sequence[Texts]) -> Texts:
    return Texts(*_join_codes([each.codes for each in pieces], [each.values for each in pieces]))


def join_numbers(pieces: Sequence[Numbers]) -> Numbers:
    return replace(_joined(pieces), settled=any(piece.settled for piece in pieces))


def _joined(pieces: Sequence[Numbers]) -> Numbers:
    """Whole numbers stay whole unless a piece has fractions."""
    if any(piece.values.dtype.kind == "f" for piece in pieces):
        return Numbers(np.concatenate([as_floats(piece) for piece in pieces]))
    values = np.concatenate([piece.values for piece in pieces])
    if all(piece.blank is None for piece in pieces):
        return Numbers(values)
    blanks = [np.zeros(len(p.values), np.bool_) if p.blank is None else p.blank for p in pieces]
    return Numbers(values, blank=np.concatenate(blanks))


def mixed_forms(name: str, forms: Sequence[str]) -> PlaintreeError:
    return PlaintreeError(
        f"Column {quoted(name)} has different types in different parts of the data "
        f"({', '.join(forms)}). Give it one type, or name it in categorical or ignore."
    )


def _join(name: str, pieces: Sequence[Series], as_text: bool) -> Series:
    """A piece of nothing but blanks may have any type, and takes that of the others."""
    blanks = list(map(_if_all_blank, pieces))
    known = [piece for piece, blank in zip(pieces, blanks, strict=True) if blank is None]
    kinds = {getattr(piece, "kind", "text") for piece in known}
    if kinds == {"text"} or (as_text and len(kinds) > 1):
        labels = list(map(as_labels, pieces))
        codes, levels = _join_codes([p.codes for p in labels], [p.levels for p in labels])
        declared, ordered = any(p.declared for p in labels), any(p.ordered for p in labels)
        return Labels(codes, levels, declared, ordered)
    if len(kinds) > 1 and kinds not in ({*MOMENTS}, {*CLOCKS}):
        raise mixed_forms(name, sorted(kinds))
    numbers: list[Any] = [blank or piece for piece, blank in zip(pieces, blanks, strict=True)]
    if len(kinds) > 1:
        numbers = [
            Numbers(as_floats(each) * MICROSECONDS_A_DAY) if each.kind == "date" else each
            for each in numbers
        ]
    kind = "duration" if "duration" in kinds else max(kinds, default="number")
    return replace(join_numbers(numbers), kind=kind)  # type: ignore[arg-type]


def _join_codes(codes: Sequence[Ints], values: Iterable[Sequence[Any]]) -> tuple[Ints, list[Any]]:
    """Each piece's codes point into its own values. The result's point into one list of them."""
    seen: dict[Any, int] = {}
    recodings = [[seen.setdefault(value, len(seen)) for value in each] for each in values]
    narrow = code_type(len(seen))
    recoded = [
        look_up(np.array([*recoding, BLANK], narrow), piece)
        for piece, recoding in zip(codes, recodings, strict=True)
    ]
    return np.concatenate([np.empty(0, narrow), *recoded]), list(seen)


def _if_all_blank(piece: Series) -> Numbers | None:
    """The piece as blank whole numbers, which fit beside any others; None if it has a value."""
    n_rows, blank = count_rows(piece), blanks_of(piece)
    if n_rows and (blank is None or not blank.all()):
        return None
    return Numbers(np.zeros(n_rows, np.int8), blank=np.ones(n_rows, np.bool_))
