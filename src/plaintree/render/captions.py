"""The small lines of figures on a card."""

from functools import cached_property

from plaintree.arrays import Floats
from plaintree.explain.counts import class_name, class_noun
from plaintree.explain.importances import impurities, measure_name, split_falls
from plaintree.explain.node_words import NodeWords, node_number
from plaintree.explain.wording import class_count, gain_name, own_mean
from plaintree.render.fonts import Typesetter
from plaintree.render.labels import amount
from plaintree.render.style import SMALL_SIZE, Style
from plaintree.text import fill_lines, phrase, to_figures

JOINER = " · "
WIDEST_LINE = 176.0  # Of captions that are joined.

_CLASSES_WORTH_COUNTING = 3
_WIDEST_COMPACT_COUNTS = 104.0


class Captions:
    """`node_numbers` and `impurity` add those figures."""

    def __init__(
        self,
        words: NodeWords,
        typesetter: Typesetter,
        style: Style,
        node_numbers: bool,
        impurity: bool,
    ) -> None:
        self._words, self._model, self._typesetter = words, words.model, typesetter
        self._style, self._node_numbers, self._shows_impurity = style, node_numbers, impurity

    def question(self, node: int, wide: bool = False) -> list[str]:
        """With `wide`, figures that belong together share a line."""
        words = self._words
        if self._style.bare_questions or not self._model.has_counts:
            lines = []
        elif words.risk is not None:
            lines = words.risk_figures(node)[:2]
        elif self._model.is_poisson:
            lines = [phrase("rate {rate}", rate=own_mean(self._model, node)), *words.events(node)]
        elif not self._model.schema.classes:
            lines = [phrase("mean {mean}", mean=own_mean(self._model, node)), words.rows(node)]
        else:
            lines = self._class_counts(node) or [words.rows(node)]
        groups = [lines + self._weight(node), self._impurity(node)]
        if wide:
            groups = [self.joined(group, WIDEST_LINE) for group in groups]
        return self._numbered(node, [line for group in groups for line in group])

    def leaf(self, node: int) -> tuple[str, list[str]]:
        """What the leaf leads with, and the lines that go with it."""
        words = self._words
        if not self._model.has_counts:
            lead, lines = words.answer(node), []
        elif self._model.is_poisson:
            lead, lines = words.answer(node), [*words.events(node), words.rows(node)]
        elif words.risk is None:
            lead, lines = words.answer(node), [words.evidence(node)]
        else:
            lead, *lines = words.risk_figures(node)
        lines += [*words.probability(node), *self._weight(node), *self._impurity(node)]
        return lead, self._numbered(node, lines)

    def verdict(self, node: int) -> str | None:
        """The answer of a leaf that leads with a rate, unless the footer gives it."""
        if self._words.risk is None or self._model.labels[node] == self.unsaid_label:
            return None
        return phrase("predicts {name}", name=class_noun(self._model, self._model.labels[node]))

    @cached_property
    def leaf_labels(self) -> set[int]:
        return set(self._model.labels[self._model.nodes["n_children"] == 0].tolist())

    @cached_property
    def unsaid_label(self) -> int | None:
        """The class that every leaf predicts or, where room is short, every leaf but the risky."""
        labels = self.leaf_labels
        if len(labels) > 1 and self._style.compact:
            labels = labels - {self._words.risk}
        return min(labels) if len(labels) == 1 else None

    def joined(self, texts: list[str], limit: float, bold: bool = False) -> list[str]:
        """As many captions to a line as fit."""
        lines = fill_lines(texts, lambda text: self._width(text, bold), limit)
        return list(map(JOINER.join, lines))

    def _numbered(self, node: int, lines: list[str]) -> list[str]:
        if not self._node_numbers:
            return lines
        return [JOINER.join([node_number(node), *lines[:1]]), *lines[1:]]

    def _class_counts(self, node: int) -> list[str]:
        """Each count with the name of its class, or nothing if they would crowd the card."""
        return self.joined(self._named_counts(node), WIDEST_LINE) if self._names_fit else []

    @cached_property
    def _names_fit(self) -> bool:
        if len(self._model.schema.classes) > _CLASSES_WORTH_COUNTING:
            return False
        widths = list(map(self._width, self._named_counts(0)))
        if self._style.compact:
            return sum(widths) <= _WIDEST_COMPACT_COUNTS
        return max(widths) <= WIDEST_LINE

    def _named_counts(self, node: int) -> list[str]:
        counts = enumerate(self._model.rows[node].tolist())
        return [class_count(class_name(self._model, each), amount(n)) for each, n in counts if n]

    def _width(self, piece: str, bold: bool = False) -> float:
        return self._typesetter.width(piece + JOINER, SMALL_SIZE, bold)

    def _weight(self, node: int) -> list[str]:
        model = self._model
        is_wanted = model.weighted and not self._style.compact and self._words.risk is None
        if not (is_wanted and model.rows[node].any()):
            return []
        return [phrase("weight {weight}", weight=amount(float(model.weights[node].sum())))]

    def _impurity(self, node: int) -> list[str]:
        model = self._model
        if not self._shows_impurity or not model.rows[node].any():
            return []
        impurity, fall = (each[node] for each in self._impurities_and_falls)
        lines = [
            phrase("{figure} {value}", figure=measure_name(model), value=self._figure(impurity))
        ]
        if model.children(node):
            gain = self._figure(fall / model.weights[node].sum())
            lines.append(phrase("{figure} {value}", figure=gain_name(model.criterion), value=gain))
        return lines

    @cached_property
    def _impurities_and_falls(self) -> tuple[Floats, Floats]:
        return impurities(self._model), split_falls(self._model)

    def _figure(self, value: float) -> str:
        """Three places, as the textbooks print an entropy, unless that would show a false 0."""
        if self._model.schema.classes and not 0 < value < 0.0005:
            return f"{value:z.3f}"
        return to_figures(value, 1 if self._model.schema.classes else 4)
