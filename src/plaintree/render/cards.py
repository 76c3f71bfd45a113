"""The look of one node, and of the condition on the edge into it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from plaintree.arrays import Floats
from plaintree.explain.counts import class_name
from plaintree.explain.node_words import NodeWords
from plaintree.explain.tabular import visible
from plaintree.render import palette
from plaintree.render.captions import WIDEST_LINE, Captions
from plaintree.render.fonts import Typesetter
from plaintree.render.labels import amount, answer_text, rounded_range
from plaintree.render.palette import INK, MUTED, PAPER, RULE, WASH
from plaintree.render.scene import Box, Part, Shape
from plaintree.render.shading import Shading
from plaintree.render.style import ROOMY, SMALL_LINE, SMALL_SIZE, Style
from plaintree.text import phrase, plural_phrase, to_figures
from plaintree.tree.conditions import Condition
from plaintree.tree.model import Model

_LEADING = 3.0  # A line is this much higher than its letters.
_CHART_WIDTH, _LEAF_WIDTH = 8.0, 6.5  # The least, in paddings.
_WIDEST_COMPACT_LINE = 340.0  # Of the captions of a leaf that lies sideways.
_WIDEST_NOTE = 220.0  # One caption is wrapped beyond this.
_STACK_STEP = 4.0
_BORDER = "#97a2b1"
_LISTED_CHARACTERS = (48, 36, 24, 12)  # Ever shorter lists of levels.


class _Line(NamedTuple):
    text: str
    size: float = SMALL_SIZE
    bold: bool = False


class Cards:
    """Draws the nodes of one model. `sideways` suits a tree that grows to the right."""

    def __init__(
        self,
        model: Model,
        typesetter: Typesetter,
        sideways: bool,
        style: Style = ROOMY,
        *,
        node_numbers: bool = False,
        impurity: bool = False,
    ) -> None:
        self.model, self.typesetter, self.sideways, self.style = model, typesetter, sideways, style
        self.words, self.shading = NodeWords(model, amount), Shading(model)
        self.captions = Captions(self.words, typesetter, style, node_numbers, impurity)
        self.classes = [class_name(model, each) for each in range(len(model.schema.classes))]
        self.colours, self.colour = self.shading.class_colours, self.shading.colour
        self._wrap_at = style.wrap_at[sideways]

    def leaf(self, node: int, breadth: float) -> Part:
        """`breadth` is that of the ribbon which it must take in."""
        style, colour, radius = self.style, self.colour(node), self.style.padding
        lead, captions = self.captions.leaf(node)
        names, notes = self._name(lead), self._leaf_notes(node, captions)
        name_width, name_height = self._size(names)
        note_width, note_height = self._size(notes)
        name_width, note_width = name_width + 2 * radius, note_width + 2 * radius - 4
        # The answer stands on solid colour, and its evidence on a tint: beside it, or below.
        if self.sideways:
            height = max(name_height, note_height, breadth + 2) + 2 * style.air + style.compact
            head = Box(0, 0, max(name_width, 0.7 * _LEAF_WIDTH * radius), height, colour, radius)
            width = head.width + note_width
            seam = Box(head.width - radius, 0, radius, height, colour)
            notes_x, notes_top = head.width + note_width / 2, (height - note_height) / 2
        else:
            width = max(name_width, note_width, _LEAF_WIDTH * radius, breadth + 2 * radius)
            head = Box(0, 0, width, name_height + style.air + 4, colour, radius)
            height = head.height + note_height + style.air + 3
            seam = Box(0, head.height - radius, width, radius, colour)
            notes_x, notes_top = width / 2, head.height + (style.air + 2) / 2
        edge = colour if self.words.risk is None else palette.mix(colour, INK, 0.2)
        frame = Box(0, 0, width, height, palette.tint(colour, 0.14), radius, edge, 1.2)
        shapes: list[Shape] = [frame, head, seam, frame._replace(fill=None)]
        ink = palette.ink_on(colour)
        if not notes:
            shapes, width, height = [head], head.width, head.height
        elif self.model.has_counts and not self.model.rows[node].any():
            shapes, ink = [frame._replace(fill=PAPER, dashed=True)], MUTED
        shapes += self._set(names, head.width / 2, (head.height - name_height) / 2, ink)
        shapes += self._set(notes, notes_x, notes_top, INK)
        verdict = self.captions.verdict(node)
        return Part(width, height, shapes, ", ".join(filter(None, [lead, *captions, verdict])))

    def question(self, node: int, breadth: float, chart: Part | None = None) -> Part:
        """A split. Unless it is given a chart, it shows the target among its training rows."""
        model, style = self.model, self.style
        name = model.schema.columns[model.column_at(node)].name
        # Growing down, a slide runs out of height first.
        captions = self.captions.question(node, wide=not (self.sideways or style.compact))
        names, notes = self._name(name), self._notes(captions, _WIDEST_NOTE)
        (name_width, name_height), (note_width, note_height) = self._size(names), self._size(notes)
        inner = max(
            name_width,
            note_width,
            _CHART_WIDTH * style.padding if chart is None else chart.width,
            0 if self.sideways else breadth - style.padding,
        )
        if chart is None and not model.has_counts:
            chart = Part(0, 0, [])
        chart = chart or (self._class_bar if self.classes else self._range_bar)(node, inner)
        gap = style.air - 1
        needed = name_height + chart.height + note_height + 2 * (gap + style.air + 2)
        width = max(inner, chart.width) + 2 * style.padding
        height = max(needed, breadth + 10 if self.sideways else 0)
        top = style.air + 3 + (height - needed) / 2
        shapes: list[Shape] = [Box(0, 0, width, height, PAPER, 5, _BORDER, 1.1)]
        shapes += self._set(names, width / 2, top, INK)
        top += name_height + gap
        shapes += chart.moved((width - chart.width) / 2, top)
        shapes += self._set(notes, width / 2, top + chart.height + gap, MUTED)
        return Part(width, height, shapes, f"{visible(name)}? {', '.join(captions)}")

    def fold(self, question: Part, n_leaves: int) -> Part:
        """A question as the top of a stack of cards, with the count of the leaves that it hides."""
        leaves = self._leaves(n_leaves)
        hidden = [_Line(phrase("+ {leaves}", leaves=leaves), bold=True)]
        label_width = self._size(hidden)[0] + 2 * self.style.padding
        if self.sideways and self.style.compact:
            width, height = question.width + label_width, question.height
            left, x, top = 0.0, width - label_width / 2, (height - SMALL_LINE) / 2
        else:
            width, height = max(question.width, label_width), question.height + SMALL_LINE + 6
            left, x, top = (width - question.width) / 2, width / 2, question.height + 3
        shapes = [*_stack(width, height), *question.moved(left, 0), *self._set(hidden, x, top, INK)]
        description = phrase(
            "{question}; {leaves} folded", question=question.description, leaves=leaves
        )
        return Part(width, height + _STACK_STEP, shapes, description)

    def bundle(self, n_leaves: int, n_rows: float) -> Part:
        """A stack that stands for the branches of a question that are not drawn."""
        leaves = phrase("+ {leaves}", leaves=self._leaves(n_leaves))
        rows = plural_phrase("{count} row", "{count} rows", n_rows, count=amount(n_rows))
        lines = [_Line(leaves, bold=True), _Line(rows)]
        width, height = self._size(lines)
        width, height = width + 2 * self.style.padding, height + 2 * self.style.air + 2
        shapes = [*_stack(width, height), *self._set(lines, width / 2, self.style.air + 1, INK)]
        return Part(width, height + _STACK_STEP, shapes, f"{leaves}, {rows}")

    def condition(self, condition: Condition) -> Part:
        text, size = answer_text(condition), self.style.condition_size
        if (most := self.style.most_lines) is not None:
            for characters in _LISTED_CHARACTERS:
                if self.typesetter.fits(text, size, self._wrap_at, most + 1):
                    break
                text = answer_text(condition, characters)
        return self.tag(text, visible(str(condition)))

    def tag(self, text: str, description: str = "") -> Part:
        """A label on a ribbon."""
        style, size = self.style, self.style.condition_size
        most = style.most_lines and style.most_lines + 1
        lines = [
            _Line(each, size) for each in self.typesetter.wrap(text, size, self._wrap_at, most=most)
        ]
        width, height = self._size(lines)
        width, height = max(width, 8) + style.padding + 5, height + max(style.air, 3)
        shapes: list[Shape] = [Box(0, 0, width, height, PAPER, style.padding - 0.5, RULE, 0.8)]
        shapes += self._set(lines, width / 2, max(style.air, 3) / 2, INK)
        return Part(width, height, shapes, description)

    def _name(self, text: str) -> list[_Line]:
        size, most = self.style.name_size, self.style.most_lines
        lines = self.typesetter.wrap(text, size, self._wrap_at, True, most)
        return [_Line(line, size, True) for line in lines]

    def _notes(self, texts: Sequence[str], limit: float, bold: bool = False) -> list[_Line]:
        most = self.style.most_lines
        return [
            _Line(line, bold=bold)
            for text in texts
            for line in self.typesetter.wrap(text, SMALL_SIZE, limit, bold, most)
        ]

    def _leaf_notes(self, node: int, captions: list[str]) -> list[_Line]:
        """Sideways, short captions share a line. A verdict for the class of interest is bold."""
        verdict = self.captions.verdict(node)
        verdicts = [] if verdict is None else [verdict]
        is_flagged = bool(verdicts) and int(self.model.labels[node]) == self.words.risk
        if not self.sideways:
            return self._notes(captions, WIDEST_LINE) + self._notes(
                verdicts, WIDEST_LINE, is_flagged
            )
        if self.style.compact:
            lines = self.captions.joined(captions + verdicts, _WIDEST_COMPACT_LINE, is_flagged)
            return self._notes(lines, _WIDEST_COMPACT_LINE, is_flagged)
        notes = self._notes(self.captions.joined(captions, WIDEST_LINE), _WIDEST_NOTE)
        return notes + self._notes(verdicts, _WIDEST_NOTE, is_flagged)

    def _leaves(self, count: int) -> str:
        return plural_phrase("{count} leaf", "{count} leaves", count)

    def _class_bar(self, node: int, width: float) -> Part:
        counts, height = self.model.rows[node], self.style.bar_height
        shapes: list[Shape] = []
        left, total = 0.0, float(counts.sum())
        for index in np.flatnonzero(counts).tolist():
            length = width * float(counts[index]) / total
            gap = min(length / 4, 1)
            shapes.append(Box(left + gap / 2, 0, length - gap, height, self.colours[index], 2))
            left += length
        return Part(width, height, shapes)

    def _range_bar(self, node: int, width: float) -> Part:
        """The mean and a standard deviation to each side of it, on an axis that all cards share."""
        colour, height, setter = self.colour(node), self.style.bar_height, self.typesetter
        if self.style.compact:  # There is no room for an axis.
            return Part(width, height, [Box(0, 0, width, height, colour, 2)])
        (low, low_text), (high, high_text) = self._target_axis
        width = max(width, setter.width(f"{low_text}    {high_text}", SMALL_SIZE))
        mean, spread = float(self.model.means[node]), float(self._spreads[node])
        start, centre, end = (
            (value - low) / (high - low) * width for value in (mean - spread, mean, mean + spread)
        )
        radius, middle = height / 2, height + 2 + SMALL_LINE / 2
        shapes: list[Shape] = [
            Box(0, radius - 1, width, 2, RULE, 1),
            Box(0, 0, 1, height + 1, RULE),
            Box(width - 1, 0, 1, height + 1, RULE),
            Box(start, 0, end - start, height, palette.tint(colour, 0.5), radius),
            Box(centre - 5, radius - 5, 10, 10, colour, 5, PAPER),
            setter.line(low_text, 0, middle, SMALL_SIZE, MUTED),
            setter.line(high_text, width, middle, SMALL_SIZE, MUTED, align=1),
        ]
        return Part(width, height + SMALL_LINE, shapes)

    @cached_property
    def _spreads(self) -> Floats:
        """Single rows' rates of events scatter far too widely to be worth drawing."""
        spreads: Floats = self.model.nodes["spread"] * (not self.model.is_poisson)
        return spreads

    @cached_property
    def _target_axis(self) -> list[tuple[float, str]]:
        """Its two ends, which hold the range bar of every question."""
        asks = self.model.nodes["n_children"] > 0
        asks |= self.model.is_poisson  # With no spread to span, the axis spans the leaves' rates.
        means, spreads = self.model.means[asks], self._spreads[asks]
        ends = rounded_range(float((means - spreads).min()), float((means + spreads).max()))
        return [(end, to_figures(end, 12)) for end in ends]

    def _size(self, lines: Sequence[_Line]) -> tuple[float, float]:
        widths = (self.typesetter.width(*line) for line in lines)
        return max(widths, default=0), sum(line.size + _LEADING for line in lines)

    def _set(self, lines: Sequence[_Line], x: float, top: float, colour: str) -> list[Shape]:
        """The lines, one under another, centred on `x`."""
        shapes: list[Shape] = []
        for text, size, bold in lines:
            middle = top + (size + _LEADING) / 2
            shapes.append(self.typesetter.line(text, x, middle, size, colour, bold, 0.5))
            top += size + _LEADING
        return shapes


def _stack(width: float, height: float) -> list[Shape]:
    return [
        Box(_STACK_STEP, _STACK_STEP, width - 2 * _STACK_STEP, height, WASH, 5, RULE, 1.1),
        Box(0, 0, width, height, WASH, 5, _BORDER, 1.1),
    ]
