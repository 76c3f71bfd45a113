"""The look of one node, and of the condition on the edge into it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from plaintree.explain.node_words import NodeWords
from plaintree.explain.tabular import visible
from plaintree.render import palette
from plaintree.render.fonts import Typesetter
from plaintree.render.labels import amount, answer_text, row_count
from plaintree.render.palette import INK, MUTED, PAPER, RULE, WASH
from plaintree.render.scene import Box, Part, Shape
from plaintree.text import format_mean
from plaintree.tree.conditions import Condition, format_level
from plaintree.tree.model import Model

NAME_SIZE = 15.0
CONDITION_SIZE = 13.0
SMALL_SIZE = 11.5

_NAME_LINE, _CONDITION_LINE, _SMALL_LINE = 18.0, 16.0, 15.0
_LINE_HEIGHTS = {NAME_SIZE: _NAME_LINE, CONDITION_SIZE: _CONDITION_LINE, SMALL_SIZE: _SMALL_LINE}
_PADDING = 11.0
_BAR_HEIGHT = 8.0
_CHART_WIDTH = 88.0
_LEAF_WIDTH, _LEAF_RADIUS = 72.0, 11.0
_STACK_STEP = 4.0
_BORDER = "#97a2b1"
_CLASSES_WORTH_COUNTING = 3


class Cards:
    """Draws the nodes of one model. `sideways` suits a tree that grows to the right."""

    def __init__(self, model: Model, typesetter: Typesetter, sideways: bool) -> None:
        self.model = model
        self.typesetter = typesetter
        self.sideways = sideways
        self.words = NodeWords(model, amount)
        self.classes = [visible(format_level(each)) for each in model.schema.classes]
        self.colours = palette.class_colours(len(self.classes))
        self.totals = model.rows.sum(axis=1)
        self.lowest, self.highest = float(model.values.min()), float(model.values.max())
        self._wrap_at = 180.0 if sideways else 156.0

    def colour(self, node: int) -> str:
        """The colour of what a node predicts."""
        if self.classes:
            return self.colours[int(self.model.labels[node])]
        return self.colour_of_number(float(self.model.values[node, 0]))

    def colour_of_number(self, number: float) -> str:
        span = self.highest - self.lowest
        return palette.ramp((number - self.lowest) / span if span else 0.5)

    def number(self, value: float) -> str:
        return format_mean(value, float(self.model.nodes["spread"][0]))

    def leaf(self, node: int, breadth: float) -> Part:
        """`breadth` is that of the ribbon which it must take in."""
        setter, colour = self.typesetter, self.colour(node)
        answer, evidence = self.words.answer(node), self.words.evidence(node)
        names = setter.wrap(answer, NAME_SIZE, self._wrap_at, bold=True)
        notes = [evidence, *self._weight_lines(node)]
        name_width = self._widest(names, NAME_SIZE, bold=True) + 2 * _PADDING
        note_width = self._widest(notes, SMALL_SIZE) + 2 * _PADDING - 4
        name_height, note_height = len(names) * _NAME_LINE, len(notes) * _SMALL_LINE
        # The answer stands on solid colour, and its evidence on a tint: beside it, or below.
        if self.sideways:
            height = max(name_height + 10, note_height + 10, breadth + 12)
            head = Box(0, 0, max(name_width, _LEAF_WIDTH * 0.7), height, colour, _LEAF_RADIUS)
            width = head.width + note_width
            seam = Box(head.width - _LEAF_RADIUS, 0, _LEAF_RADIUS, height, colour)
            notes_x, notes_top = head.width + note_width / 2, (height - note_height) / 2
        else:
            width = max(name_width, note_width, _LEAF_WIDTH, breadth + 2 * _LEAF_RADIUS)
            head = Box(0, 0, width, name_height + 9, colour, _LEAF_RADIUS)
            height = head.height + note_height + 8
            seam = Box(0, head.height - _LEAF_RADIUS, width, _LEAF_RADIUS, colour)
            notes_x, notes_top = width / 2, head.height + 3.5
        frame = Box(0, 0, width, height, palette.tint(colour, 0.14), _LEAF_RADIUS, colour, 1.2)
        shapes: list[Shape] = [frame, head, seam]
        ink = palette.ink_on(colour)
        if not self.totals[node]:
            shapes, ink = [frame._replace(fill=PAPER, dashed=True)], MUTED
        shapes += self._lines(
            names, head.width / 2, (head.height - name_height) / 2, NAME_SIZE, ink
        )
        shapes += self._lines(notes, notes_x, notes_top, SMALL_SIZE, INK)
        return Part(width, height, shapes, f"{answer}, {evidence}")

    def question(self, node: int, breadth: float, chart: Part | None = None) -> Part:
        """A split. Unless it is given a chart, it shows the target among its training rows."""
        model = self.model
        name = model.schema.columns[model.column_at(node)].name
        names = self.typesetter.wrap(name, NAME_SIZE, self._wrap_at, bold=True)
        notes = [self._count_line(node), *self._weight_lines(node, counts_shown=True)]
        inner = max(
            self._widest(names, NAME_SIZE, bold=True),
            self._widest(notes, SMALL_SIZE),
            _CHART_WIDTH if chart is None else chart.width,
            0 if self.sideways else breadth - _PADDING,
        )
        chart = chart or (self._class_bar if self.classes else self._range_bar)(node, inner)
        needed = len(names) * _NAME_LINE + chart.height + len(notes) * _SMALL_LINE + 22
        width, height = inner + 2 * _PADDING, max(needed, breadth + 10 if self.sideways else 0)
        top = 8 + (height - needed) / 2
        shapes: list[Shape] = [Box(0, 0, width, height, PAPER, 5, _BORDER, 1.1)]
        shapes += self._lines(names, width / 2, top, NAME_SIZE, INK)
        top += len(names) * _NAME_LINE + 4
        shapes += chart.moved((width - chart.width) / 2, top)
        shapes += self._lines(notes, width / 2, top + chart.height + 4, SMALL_SIZE, MUTED)
        return Part(width, height, shapes, f"{visible(name)}? {notes[0]}")

    def fold(self, question: Part, n_leaves: int) -> Part:
        """A question as the top of a stack of cards, with the count of the leaves that it hides."""
        hidden = f"+ {n_leaves:,} leaves"
        width = max(question.width, self.typesetter.width(hidden, SMALL_SIZE, True) + _PADDING)
        height = question.height + _SMALL_LINE + 6
        shapes: list[Shape] = [
            Box(_STACK_STEP, _STACK_STEP, width - 2 * _STACK_STEP, height, WASH, 5, RULE, 1.1),
            Box(0, 0, width, height, WASH, 5, _BORDER, 1.1),
            *question.moved((width - question.width) / 2, 0),
            self.typesetter.line(hidden, width / 2, height - 10.5, SMALL_SIZE, INK, True, 0.5),
        ]
        description = f"{question.description}; {n_leaves:,} leaves folded"
        return Part(width, height + _STACK_STEP, shapes, description)

    def condition(self, condition: Condition) -> Part:
        lines = self.typesetter.wrap(answer_text(condition), CONDITION_SIZE, self._wrap_at)
        width = max(self._widest(lines, CONDITION_SIZE), 8) + 16
        height = len(lines) * _CONDITION_LINE + 5
        shapes: list[Shape] = [Box(0, 0, width, height, PAPER, 10.5, RULE, 0.8)]
        shapes += self._lines(lines, width / 2, 2.5, CONDITION_SIZE, INK)
        return Part(width, height, shapes, visible(str(condition)))

    def _count_line(self, node: int) -> str:
        total = row_count(float(self.totals[node]))
        if not self.classes:
            return f"mean {self.number(float(self.model.values[node, 0]))}, {total}"
        if len(self.classes) > _CLASSES_WORTH_COUNTING:
            return total
        counts = self.model.rows[node].tolist()
        if self._names_fit:
            return self._named(counts)
        return total if len(counts) == 1 else " + ".join(map(amount, counts)) + " rows"

    @cached_property
    def _names_fit(self) -> bool:
        """Whether counts can carry their classes' names. A number would run into its count."""
        width = self.typesetter.width(self._named(self.model.rows[0].tolist()), SMALL_SIZE)
        return width <= self._wrap_at + 20 and not any(name[:1].isdigit() for name in self.classes)

    def _named(self, counts: Sequence[float]) -> str:
        pairs = zip(counts, self.classes, strict=True)
        return " · ".join(f"{amount(count)} {name}" for count, name in pairs if count)

    def _weight_lines(self, node: int, counts_shown: bool = False) -> list[str]:
        """The lines that keep rows and weights apart, where they differ."""
        if not self.model.weighted or not self.totals[node]:
            return []
        weights = self.model.weights[node].tolist()
        if not 0 < len(self.classes) <= _CLASSES_WORTH_COUNTING:
            return [f"weight {amount(sum(weights))}"]
        if self._names_fit:
            line = "weight " + " · ".join(map(amount, filter(None, weights)))
        else:
            line = "weight " + " + ".join(map(amount, weights))
        return [line] if counts_shown else [self._count_line(node), line]

    def _class_bar(self, node: int, width: float) -> Part:
        counts = self.model.rows[node]
        present = np.flatnonzero(counts).tolist()
        shapes: list[Shape] = []
        left = 0.0
        for index in present:
            length = float(width * counts[index] / self.totals[node])
            gap = min(length / 4, 1)
            shapes.append(Box(left + gap / 2, 0, length - gap, _BAR_HEIGHT, self.colours[index], 2))
            left += length
        return Part(width, _BAR_HEIGHT, shapes)

    def _range_bar(self, node: int, width: float) -> Part:
        """The mean and a standard deviation to each side of it, on the axis of the legend."""
        mean, spread = float(self.model.values[node, 0]), float(self.model.nodes["spread"][node])
        span = self.highest - self.lowest or 1.0
        start, centre, end = (
            min(max((value - self.lowest) / span, 0), 1) * width
            for value in (mean - spread, mean, mean + spread)
        )
        colour, radius = self.colour(node), _BAR_HEIGHT / 2
        shapes = [
            Box(0, radius - 1, width, 2, RULE, 1),
            Box(start, 0, end - start, _BAR_HEIGHT, palette.tint(colour, 0.5), radius),
            Box(centre - 5, radius - 5, 10, 10, colour, 5, PAPER),
        ]
        return Part(width, _BAR_HEIGHT, shapes)

    def _widest(self, lines: Sequence[str], size: float, bold: bool = False) -> float:
        return max(self.typesetter.width(line, size, bold) for line in lines)

    def _lines(
        self, lines: Sequence[str], x: float, top: float, size: float, colour: str
    ) -> list[Shape]:
        step, bold = _LINE_HEIGHTS[size], size == NAME_SIZE
        return [
            self.typesetter.line(line, x, top + (place + 0.5) * step, size, colour, bold, 0.5)
            for place, line in enumerate(lines)
        ]
