"""Each node's training rows beside its held-out rows."""

from typing import Any

import numpy as np

from plaintree.arrays import Floats, Ints, Mask
from plaintree.data.table import Table
from plaintree.evaluation.formats import percent
from plaintree.evaluation.metrics import ratios, share_intervals
from plaintree.evaluation.node_totals import table_totals
from plaintree.explain.counts import class_name
from plaintree.explain.wording import mean_scale
from plaintree.render.cards import Cards
from plaintree.render.fonts import Typesetter
from plaintree.render.labels import amount
from plaintree.render.palette import MUTED
from plaintree.render.scene import Part
from plaintree.render.style import SMALL_SIZE
from plaintree.text import counted, format_mean
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model
from plaintree.tree.router import Router

Cell = str | dict[str, Any]  # As page/figures.js reads it.

_STANDARD_ERRORS = 1.96
_AMBER = "#8a4b00"
_FOOTER_LINE = 17.0


class NodeFigures:
    """A node's figure is its mean, its rate of the class of interest or, with no such class, its
    share of the class that it predicts. Rates are of true counts.
    """

    def __init__(self, model: Model, held_out: Table | None) -> None:
        self.model, self.has_held_out = model, held_out is not None
        positive, nodes = model.positive_class, np.arange(model.n_nodes)
        self.has_one_subject = positive is not None or not model.schema.classes
        self.rows: Floats = model.rows.sum(axis=1)
        if model.schema.classes:
            self.labels: Ints = model.labels if positive is None else np.full(len(nodes), positive)
            self.name = "right" if positive is None else class_name(model, positive)
            self.figures = ratios(model.rows[nodes, self.labels], self.rows)
        else:
            self.name = "rate" if model.is_poisson else "mean"
            self.figures = np.where(self.rows > 0, model.means, np.nan)
        if held_out is None:
            return
        totals = table_totals(
            Router(model), held_out, 0 if model.schema.classes else None, True, None
        )
        self.held_rows = subtree_sums(model, totals.rows)
        if totals.by_class is not None:
            self.held_counts = subtree_sums(model, totals.by_class)
            self.held_figures = ratios(self.held_counts[nodes, self.labels], self.held_rows)
        else:
            assert totals.total is not None
            sums = subtree_sums(model, totals.total), subtree_sums(model, totals.weight)
            self.held_figures = ratios(*sums)
        self.is_apart = self._apart()

    @property
    def headers(self) -> list[str]:
        figure = f"% {self.name}" if self.model.schema.classes else self.name.title()
        return ["Training rows", figure, *(["Held-out rows", figure] if self.has_held_out else [])]

    def cells(self, node: int) -> list[Cell]:
        cells: list[Cell] = [amount(self.rows[node]), self.text(self.figures[node])]
        if self.has_held_out:
            text = self.text(self.held_figures[node])
            cells += [amount(self.held_rows[node]), {"text": text} if self.is_apart[node] else text]
        return cells

    def text(self, figure: float) -> str:
        if self.model.schema.classes or np.isnan(figure):
            return percent(figure)
        return format_mean(figure, float(self.model.nodes["spread"][0]))

    def held_out_line(self, node: int) -> str:
        """Of the class that the node's card speaks of."""
        model, n_rows = self.model, self.held_rows[node]
        if not n_rows:
            return "held out: no rows"
        if not model.schema.classes:
            mean = format_mean(self.held_figures[node], mean_scale(model, node))
            return f"held out: {mean}, {counted(n_rows, 'row')}"
        if model.leads_with_risk:
            return f"held out: {self.text(self.held_figures[node])} of {amount(n_rows)}"
        return f"held out: {amount(self.held_counts[node, model.labels[node]])} of {amount(n_rows)}"

    def _apart(self) -> Mask:
        """Whether the training figure lies outside the 95% interval of the held-out one."""
        if self.model.schema.classes:
            low, high = share_intervals(self.held_figures, self.held_rows)
        else:
            error = ratios(self.model.nodes["spread"], np.sqrt(self.held_rows))
            margin = _STANDARD_ERRORS * error + 1e-9 * np.abs(self.figures)
            low, high = self.held_figures - margin, self.held_figures + margin
        return (self.figures < low) | (self.figures > high)


class HeldOutCards(Cards):
    """The picture's cards, with a line under each leaf for its held-out rows."""

    def __init__(self, figures: NodeFigures, typesetter: Typesetter) -> None:
        super().__init__(figures.model, typesetter, sideways=False, node_numbers=True)
        self._figures = figures

    def leaf(self, node: int, breadth: float) -> Part:
        card, figures = super().leaf(node, breadth), self._figures
        if not figures.has_held_out:
            return card
        is_apart = bool(figures.is_apart[node])
        text = figures.held_out_line(node) + " !" * is_apart
        width = max(card.width, self.typesetter.width(text, SMALL_SIZE, is_apart))
        middle, ink = card.height + _FOOTER_LINE / 2 + 1, _AMBER if is_apart else MUTED
        footer = self.typesetter.line(text, width / 2, middle, SMALL_SIZE, ink, is_apart, 0.5)
        shapes = [*card.moved((width - card.width) / 2, 0), footer]
        return Part(width, card.height + _FOOTER_LINE, shapes, f"{card.description}; {text}")
