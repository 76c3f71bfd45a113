"""What `stability` gives back: which parts of a tree survive a fresh draw of its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from plaintree.data.table import Table
from plaintree.evaluation.resampling import (
    SAME_CUT,
    Recurrence,
    agreement,
    compared_class,
    recurrences,
)
from plaintree.explain.counts import class_name
from plaintree.explain.node_words import node_number
from plaintree.explain.tabular import Tabular, TextTable, sheet_of
from plaintree.explain.workbook import PERCENT, Sheet
from plaintree.output import PathLike
from plaintree.text import counted, format_count, format_share, format_spread, text_bar
from plaintree.tree.conditions import branch_conditions, format_cut
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from plaintree.render.chart import Chart

_MOST_ROWS_COMPARED = 20_000
_MOST_CUTS = 50  # The splits nearest the root.
_MOST_SHOWN = 15
_MIDDLE = (0.1, 0.9)


@dataclass(frozen=True)
class RecurringCut:
    """A split of the tree, and the `share` of resamples that have one like it.

    `low` and `high` enclose the middle 80% of their nearest cuts, as text; empty for levels.
    """

    node: int
    column: str
    cut: str
    share: float
    low: str
    high: str


class Cuts(Tabular, tuple[RecurringCut, ...]):
    """The tree's splits, from the root down."""

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        names = RecurringCut.__dataclass_fields__
        return {name: [getattr(cut, name) for cut in self] for name in names}

    def _text_table(self) -> TextTable:
        rows = [
            (str(cut.node), cut.cut, _percent(cut.share), _span(cut.low, cut.high))
            for cut in self[:_MOST_SHOWN]
        ]
        note = (
            "A split comes back where a resample's tree has one, at any depth, that sends at most "
            f"{SAME_CUT:.0%} of the node's rows another way."
        )
        headers = ("Node", "Split of the tree", "Comes back", "Middle 80% of nearest cuts")
        return TextTable(headers, rows, (0, 2), notes=[note, *_more(len(self), "split")])


class Stability(Tabular):
    """The tree of all the rows, against the trees of bootstrap samples of them.

    `columns` and `roots` give, by column, the share of those trees that split on it at all and at
    the root. `cuts` follows each split of the tree. `agreement` is the mean of `metric`: for
    "same_class", the share of rows that get the tree's own label; for "concordance", that with its
    predictions or, where a class is rare, named or never predicted, that class's probabilities.
    `difference` is the mean gap between their probabilities or predictions.
    `agreements` and `leaves` have a figure for each resample.
    """

    def __init__(self, model: Model, others: Sequence[Model], table: Table, unit: str) -> None:
        """`unit` names what was drawn: rows or groups."""
        names, self.resamples = model.schema.names, len(others)
        used, rooted = np.zeros((2, len(names)))
        for other in others:
            used[other.split_columns] += 1
            rooted[other.splits["column"][:1]] += 1
        order = np.lexsort((-rooted, -used)).tolist()
        self.columns = {names[index]: float(used[index] / len(others)) for index in order}
        self.roots = {names[index]: float(rooted[index] / len(others)) for index in order}
        self.leaves = [other.n_leaves for other in others]
        if table.n_rows > _MOST_ROWS_COMPARED:
            rows = np.random.default_rng(0).choice(table.n_rows, _MOST_ROWS_COMPARED, replace=False)
            table = table.take(np.sort(rows))
        agreements, differences = agreement(model, others, table)
        compared = compared_class(model)
        self._compared = None if compared is None else class_name(model, compared)
        self.metric = "same_class" if model.schema.classes and compared is None else "concordance"
        self.agreements: list[float] = agreements.tolist()
        self.agreement, self.difference = float(agreements.mean()), float(differences.mean())
        nodes = np.flatnonzero(model.nodes["n_children"])[:_MOST_CUTS].tolist()
        found = recurrences(model, nodes, others, table)
        self.cuts = Cuts(map(partial(_recurring_cut, model), nodes, found))
        self._model, self._unit = model, unit
        self._in_tree = {names[index] for index in model.split_columns}

    def plot(self, path: PathLike | None = None, *, dpi: float | None = None) -> "Chart":
        """Draw the columns, the splits and the agreement. `path` is an .svg, .png or .pdf.

        >>> pt.stability(pt.example("play-tennis"), resamples=5).plot()
        <Chart of stability; save it with .save('chart.svg')>
        """
        from plaintree.render.stability import Bar, stability_chart

        columns = [Bar(name, self.columns[name], self.roots[name]) for name in self._shown]
        cuts = [
            Bar(f"{node_number(cut.node)} {cut.cut}", cut.share) for cut in self.cuts[:_MOST_SHOWN]
        ]
        measure = "Rows given the same class"
        if self.metric == "concordance":
            measure = f"Concordance of the {self._answers}"
        chart = stability_chart(self._title, columns, cuts, self.agreements, measure)
        return chart.saved_if_asked(path, dpi)

    @property
    def _title(self) -> str:
        return (
            f"Stability of the tree for {self._model.schema.target} ({self._model.algorithm}): "
            f"{self.resamples:,} resamples of the {self._unit}"
        )

    @property
    def _answers(self) -> str:
        return "predictions" if self._compared is None else f"probabilities of {self._compared}"

    @property
    def _used(self) -> list[str]:
        return [name for name, share in self.columns.items() if share or name in self._in_tree]

    @property
    def _shown(self) -> list[str]:
        return self._used[:_MOST_SHOWN]

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        return {
            "column": list(self.columns),
            "share": list(self.columns.values()),
            "root_share": list(self.roots.values()),
            "in_tree": [name in self._in_tree for name in self.columns],
        }

    def _sheets(self) -> list[Sheet]:
        columns = sheet_of("Columns", self._columns(), root_share=PERCENT)
        return [columns, sheet_of("Splits", self.cuts._columns())]

    def _text_tables(self) -> list[TextTable]:
        return [self._text_table(), *([self.cuts._text_table()] if self.cuts else [])]

    def _text_table(self) -> TextTable:
        rows = [
            (
                name,
                "yes" if name in self._in_tree else "no",
                _percent(self.roots[name]),
                _percent(self.columns[name]),
                text_bar(self.columns[name], 1),
            )
            for name in self._shown
        ]
        headers = ("Column", "In the tree", "At the root", "Comes back", "")
        notes = [*_more(len(self._used), "column"), *self._summary()]
        return TextTable(headers, rows, (2, 3), self._title, notes)

    def _summary(self) -> list[str]:
        fewest, most = (format_count(each) for each in _middle(self.leaves))
        ends = _middle(self.agreements)
        is_probability = bool(self._model.schema.classes)
        points = f"{100 * self.difference:.1f} points"
        if self.metric == "same_class":
            agreeing = (
                f"They give {format_share(self.agreement)} of the rows the same class as it does "
                f"({_span(*map(format_share, ends))}); probabilities differ by {points} on average."
            )
        else:
            agreeing = (
                f"Their {self._answers} have a concordance of {self.agreement:.2f} with its own "
                f"({_span(*(f'{end:.2f}' for end in ends))}), and differ by "
                f"{points if is_probability else format_spread(self.difference)} on average."
            )
        size = counted(self._model.n_leaves, "leaf", "leaves")
        return [
            f"The tree has {size}; the resamples' trees have {_span(fewest, most)}.",
            agreeing,
            "Ranges hold the middle 80% of the resamples.",
        ]


def _recurring_cut(model: Model, node: int, found: Recurrence) -> RecurringCut:
    test, n_branches = model.split_at(node), int(model.nodes["n_children"][node])
    column, low, high = test.column, "", ""
    text = f"{column.name}, by level" if n_branches > 2 else str(branch_conditions(test, 2)[0])
    if len(found.nearest_cuts):
        ends = _middle(found.nearest_cuts.tolist())
        is_ranked = column.kind == "integer"
        low, high = (
            str(column.levels[int(end)]) if is_ranked else format_cut(column, end) for end in ends
        )
    return RecurringCut(node, column.name, text, found.share, low, high)


def _middle(values: Sequence[float]) -> list[float]:
    return list(np.quantile(values, _MIDDLE, method="nearest").tolist())


def _span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _percent(share: float) -> str:
    return format_share(share, 0)


def _more(count: int, noun: str) -> list[str]:
    if count <= _MOST_SHOWN:
        return []
    return [f"to_frame() has {counted(count - _MOST_SHOWN, f'more {noun}')}."]
