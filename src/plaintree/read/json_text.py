"""JSON has no type for dates or amounts, so in training its text is read as a CSV file's is."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from plaintree.data.frames import Frame, open_frame
from plaintree.data.notation.conventions import CellFault, Conventions
from plaintree.data.notation.texts import Texts
from plaintree.data.notation.units import SHARES, least_amount
from plaintree.data.schema import Notation
from plaintree.data.series import Numbers, Series
from plaintree.read.inference import TypeInference
from plaintree.read.options import ReadOptions


def with_text_read(columns: dict[str, list[Any]], as_given: Collection[str]) -> Frame:
    """Bare digits stay text, as does a column that a CSV file would be refused for."""
    read: dict[str, tuple[TypeInference, Series]] = {}
    for name, values in columns.items():
        if name in as_given or set(map(type, values)) - {type(None)} != {str}:
            continue
        cells = Texts.of(value or "" for value in values)
        if all(str(text).isdigit() for text in cells.values if text):
            continue
        inference = TypeInference(name, cells.values, cells.counts, ReadOptions())
        with suppress(CellFault):
            read[name] = inference, inference.decide(Conventions()).convert(cells)
    found = [inference for inference, _ in read.values()]
    shares = {
        name: least_amount(series)
        for name, (inference, series) in read.items()
        if inference.unit in SHARES and isinstance(series, Numbers)
    }
    notation = Notation(
        decimals={each.name: each.mark for each in found if each.mark},
        day_first={each.name: each.day_first for each in found if each.day_first is not None},
        units={each.name: each.unit for each in found if each.unit},
        least_shares={name: least for name, least in shares.items() if least < float("inf")},
        spellings={each.name: each.spellings for each in found if each.spellings},
    )
    vectors = [read[name][1] if name in read else values for name, values in columns.items()]
    notes = [note for each in found for note in each.notes]
    return replace(open_frame(columns), fetch=vectors.__getitem__, notes=notes, notation=notation)
