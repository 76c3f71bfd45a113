"""Each column's best split of one node, as a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plaintree.arrays import Floats
from plaintree.explain.records import Records
from plaintree.explain.tabular import TextTable
from plaintree.explain.wording import impurity_name
from plaintree.kernels.recount import ERRORS
from plaintree.shaping.given_split import as_given
from plaintree.shaping.node_search import Found
from plaintree.shaping.stump import outline
from plaintree.text import counted, format_count, format_mean, format_share, to_figures
from plaintree.tree.conditions import branch_conditions, format_level
from plaintree.tree.model import Model

_MOST_BRANCHES_SHOWN, _MOST_CLASSES_SHOWN = 8, 6


@dataclass(frozen=True)
class Branch:
    condition: str
    rows: float
    counts: dict[Any, float]  # The rows of each class; empty for regression.
    mean: float | None  # Of a numeric target, or the rate of events; if the branch has rows.


@dataclass(frozen=True)
class Candidate:
    """`gain` is the fall in impurity. `Tree.split` takes `column` and `at` as they are here."""

    column: str
    at: Any
    gain: float
    gain_ratio: float | None  # Only for a tree that is grown by it.
    branches: tuple[Branch, ...]
    blanks: float  # Rows in no branch yet: they would be shared, or follow a surrogate.

    @property
    def rows(self) -> list[float]:
        return [branch.rows for branch in self.branches]

    @property
    def counts(self) -> list[dict[Any, float]]:
        return [branch.counts for branch in self.branches]


def candidate_of(model: Model, found: Found, tallies: Floats, centre: float) -> Candidate:
    """tallies: as `NodeSearch.tallies` gives them, about its `centre`."""
    split, classes = found.split, model.schema.classes
    test = outline(model, split).split_at(0)
    rows, weights = np.hsplit(tallies[:, :ERRORS], 2)
    branches = []
    for branch, condition in enumerate(branch_conditions(test, split.n_branches)):
        counts = dict(zip(classes, map(_plain_count, rows[branch]), strict=False))
        weight, own_mean = weights[branch].sum(), None
        if weight and not classes:
            own_mean = float(centre + tallies[branch, ERRORS] / weight)
        branches.append(Branch(str(condition), _plain_count(rows[branch].sum()), counts, own_mean))
    ratio = found.gain / found.information if found.information > 0 else 0.0
    return Candidate(
        test.column.name,
        as_given(split, test),
        found.gain,
        ratio if model.criterion == "gain_ratio" else None,
        tuple(branches),
        _plain_count(rows[-1].sum()),
    )


def _plain_count(count: float) -> float:
    return round(count) if abs(count - round(count)) < 1e-9 else float(count)


class Candidates(Records[Candidate]):
    """A sequence of `Candidate`, highest gain first. A column that cannot split is left out."""

    def __init__(self, records: Iterable[Candidate], model: Model, node: int) -> None:
        super().__init__(records)
        self._model, self.node = model, node

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        columns: dict[str, list[Any]] = {
            "column": [each.column for each in self],
            "gain": [each.gain for each in self],
        }
        if self._model.criterion == "gain_ratio":
            columns["gain_ratio"] = [each.gain_ratio for each in self]
        return columns | {
            "branches": ["; ".join(b.condition for b in each.branches) for each in self],
            "rows": ["; ".join(f"{rows:.15g}" for rows in each.rows) for each in self],
            self._evidence_name: ["; ".join(map(self._evidence, each.branches)) for each in self],
            "blanks": [each.blanks for each in self],
        }

    def _text_table(self) -> TextTable:
        model, lines = self._model, []
        has_ratio = model.criterion == "gain_ratio"
        for each in self:
            figures = [each.gain, each.gain_ratio or 0.0][: 1 + has_ratio]
            lead = [each.column, *(to_figures(figure, 4) for figure in figures)]
            for cells in self._branch_lines(each):
                lines.append([*lead, *cells])
                lead = [""] * len(lead)
        gains = ["Gain", "Gain ratio"][: 1 + has_ratio]
        headers = ["Column", *gains, "Branch", "Rows", self._evidence_name.capitalize()]
        note = f"Gain is the fall in {impurity_name(model.criterion)}."
        return TextTable(
            headers,
            lines,
            right=(*range(1, len(gains) + 1), len(gains) + 2),
            title=f"The best split of node {self.node:,} on each column",
            notes=[note if self else "The learner finds no split of these rows."],
        )

    def _branch_lines(self, candidate: Candidate) -> list[list[str]]:
        shown = candidate.branches[:_MOST_BRANCHES_SHOWN]
        lines = [[each.condition, format_count(each.rows), self._evidence(each)] for each in shown]
        if others := candidate.branches[_MOST_BRANCHES_SHOWN:]:
            more = counted(len(others), "more branch", "more branches")
            lines.append([more, format_count(sum(each.rows for each in others)), ""])
        if candidate.blanks:
            lines.append([f"{candidate.column} is missing", format_count(candidate.blanks), ""])
        return lines

    @property
    def _evidence_name(self) -> str:
        model = self._model
        return "counts" if model.schema.classes else "rate" if model.is_poisson else "mean"

    def _evidence(self, branch: Branch) -> str:
        model = self._model
        if not model.schema.classes:
            return "" if branch.mean is None else format_mean(branch.mean)
        present = [(label, count) for label, count in branch.counts.items() if count]
        largest = sorted(present, key=lambda each: -each[1])[:_MOST_CLASSES_SHOWN]
        shown = [f"{format_level(c)}: {format_count(n)}" for c, n in present if (c, n) in largest]
        text = ", ".join(shown + ["…"] * (len(present) > len(shown)))
        if model.leads_with_risk and model.positive_class is not None and branch.rows:
            label = model.schema.classes[model.positive_class]
            text += f" ({format_share(branch.counts[label] / branch.rows)} {format_level(label)})"
        return text
