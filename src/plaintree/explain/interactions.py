"""Pairs of columns that act together along the tree's paths."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plaintree.explain.importances import measure_name, split_falls
from plaintree.explain.records import Records
from plaintree.explain.tabular import TextTable
from plaintree.explain.wording import shortened
from plaintree.tree.conditions import walk_conditions
from plaintree.tree.model import Model


@dataclass(frozen=True)
class Interaction:
    """Two columns. In their strongest split, `second` is asked where `first` meets `where`."""

    first: str
    second: str
    strength: float  # The pair's share of the tree's whole fall in impurity.
    splits: int  # How many splits on one of the two lie below a split on the other.
    where: str


class Interactions(Records[Interaction]):
    """A sequence of `Interaction`, strongest first."""

    _record_type = Interaction

    def __init__(self, pairs: Sequence[Interaction], n_found: int, measure: str) -> None:
        super().__init__(pairs)
        self._n_found = n_found
        self._measure = measure

    def _text_table(self) -> TextTable:
        rows = [
            [
                f"{pair.first} + {pair.second}",
                f"{pair.strength:.1%}",
                f"{pair.splits:,}",
                f"{pair.second}, where {pair.where}",
            ]
            for pair in self
        ]
        notes = [] if self else ["No path of this tree asks about two different columns."]
        if len(self) < self._n_found:
            notes.append(f"These are the strongest {len(self):,} of {self._n_found:,} pairs.")
        title = f"Each pair's share of the fall in {self._measure}"
        return TextTable(
            ["pair", "strength", "splits", "strongest split"], rows, (1, 2), title, notes
        )


def interactions(model: Model, top: int | None = None) -> Interactions:
    """Share each split's fall in impurity evenly among the other columns asked above it."""
    falls = split_falls(model)
    shares = (falls / (falls.sum() or 1.0)).tolist()
    names = model.schema.names
    pairs: dict[frozenset[int], Interaction] = {}
    largest: dict[frozenset[int], float] = {}
    for node, _, path in walk_conditions(model):
        if not shares[node]:
            continue
        column = model.column_at(node)
        above = [other for other in path if other != column]
        for other in above:
            key, credit = frozenset((other, column)), shares[node] / len(above)
            pair = before = pairs.get(key, Interaction("", "", 0.0, 0, ""))
            if credit > largest.get(key, 0.0):
                largest[key] = credit
                pair = replace(pair, first=names[other], second=names[column])
                pair = replace(pair, where=str(shortened(path[other])))
            pairs[key] = replace(pair, strength=before.strength + credit, splits=before.splits + 1)
    ranked = sorted(pairs.values(), key=lambda pair: -pair.strength)
    return Interactions(ranked[:top], len(ranked), measure_name(model))
