"""A table's rows by the leaf that they reach, beside the training rows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from plaintree.data.table import Table
from plaintree.evaluation import segment_text
from plaintree.evaluation.node_totals import table_totals, training_totals
from plaintree.evaluation.segment_figures import SegmentFigures
from plaintree.explain.node_words import NodeWords
from plaintree.explain.records import Records
from plaintree.explain.tabular import TextTable, display_width, sheet_of
from plaintree.explain.wording import wrapped
from plaintree.explain.workbook import COUNT, Sheet
from plaintree.output import PathLike
from plaintree.text import fill_lines
from plaintree.tree.router import Router

if TYPE_CHECKING:
    from plaintree.render.chart import Chart

_RULE_WIDTH = 94


def segments(
    router: Router,
    table: Table | None = None,
    positive: int | None = None,
    *,
    has_target: bool = True,
    threads: int | None = None,
) -> "Segments":
    """The segments of `table`, or of the training rows. `positive` is a class's index."""
    model = router.model
    positive = model.positive_class if positive is None else positive
    if guessed := positive is None and bool(model.schema.classes):
        positive = int(np.where(model.rows[0] > 0, model.rows[0], np.inf).argmin())
    if table is None:
        # A regression tree keeps only its weighted means.
        totals = training = training_totals(model, positive, weighted=positive is None)
    else:
        totals = table_totals(router, table, positive, has_target, threads)
        training = training_totals(model, positive, weighted=table.weights is not None)
    classes = (model if table is None else table).schema.classes
    return Segments(SegmentFigures(model, classes, positive, totals, training, guessed))


class Segments(Records[SimpleNamespace]):
    """One for each leaf, and each inner node at which rows end; the highest rate or mean first.

    A segment has the columns of `to_frame()` as attributes. `positive` is the class whose rows
    are the events. `psi` is the population stability index against the training rows, and
    `psi_by_column` its parts. `moved` lists the nodes whose share has clearly changed.
    """

    def __init__(self, figures: SegmentFigures) -> None:
        self._figures = figures
        self.positive = None if figures.positive is None else figures.classes[figures.positive]
        self.n_rows = round(figures.totals.rows.sum())
        self.psi = figures.drift.index

    @property
    def psi_by_column(self) -> dict[str, float]:
        return dict(self._figures.drift.by_column)

    @property
    def moved(self) -> list[int]:
        return list(self._figures.drift.moved.tolist())

    @property
    def notes(self) -> list[str]:
        return segment_text.notes(self._figures)

    def plot(self, path: PathLike | None = None, *, dpi: float | None = None) -> "Chart":
        """The gains, and each segment's rate against training's; with no target, their shares.

        It is written to `path` (.svg, .png or .pdf) if that is given.

        >>> tree = pt.fit(pt.example("applications"), max_leaves=4)
        >>> tree.segments().plot()
        <Chart of the segments; save it with .save('chart.svg')>
        """
        from plaintree.evaluation.segment_chart import segment_chart

        return segment_chart(self._figures).saved_if_asked(path, dpi)

    def __len__(self) -> int:
        return len(self._figures.nodes)

    def __str__(self) -> str:
        """The rules have lines of their own, since beside the figures they would wrap."""
        table = self._text_table()
        headers, *rows = ([row[0], *row[2:]] for row in (table.headers, *table.rows))
        right = [max(place - 1, 0) for place in table.right]
        figures = TextTable(headers, rows, right, table.title)
        lines = [
            ("" if place else node, line)
            for node, rule, *_ in table.rows
            for place, line in enumerate(_rule_lines(rule))
        ]
        rules = TextTable(table.headers[:2], lines, [0], notes=table.notes)
        return f"{figures.to_text()}\n\n{rules.to_text()}"

    @cached_property
    def _records(self) -> list[SimpleNamespace]:  # type: ignore[override]
        columns = self._columns()
        rows = zip(*columns.values(), strict=True)
        return [SimpleNamespace(**dict(zip(columns, row, strict=True))) for row in rows]

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        return self._figures.columns

    def _text_table(self) -> TextTable:
        return segment_text.text_table(self._figures)

    def _workbook_notes(self) -> list[str]:
        notes = super()._workbook_notes()
        if self.positive is not None:
            name = NodeWords(self._figures.model).probability_name
            notes.append(f"The rate is counted. The column probability is the tree's own {name}.")
        return notes

    def _sheets(self) -> list[Sheet]:
        formats = dict.fromkeys(self._figures.class_columns, COUNT)
        if self._figures.model.is_poisson:  # Events for a unit of exposure are no share.
            formats |= dict.fromkeys(["rate", "rate_low", "rate_high", "training_rate"], "General")
        sheets = [sheet_of("Segments", self._columns(), **formats)]
        if self._figures.has_data:
            parts = self.psi_by_column
            sheets.append(sheet_of("Drift", {"column": list(parts), "psi": list(parts.values())}))
        return sheets


def _rule_lines(rule: str) -> list[str]:
    """Broken between its conditions, and within one only if that is a long list of levels."""
    first, *others = rule.split(" and ")
    conditions = [first, *(f"and {each}" for each in others)]
    lines = fill_lines(conditions, lambda each: display_width(each) + 1, _RULE_WIDTH)
    return [part for line in lines for part in wrapped(" ".join(line), _RULE_WIDTH)]
