"""Put cards, conditions, ribbons and a legend together into a scene."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from plaintree.render.cards import Cards
from plaintree.render.distributions import RoutedRows, split_charts
from plaintree.render.folding import leaves_below, shown_children
from plaintree.render.fonts import Typesetter
from plaintree.render.layout import tidy
from plaintree.render.legend import legend, paragraph, reading_guide
from plaintree.render.palette import INK
from plaintree.render.ribbons import Course, Ribbons
from plaintree.render.scene import Box, Part, Placed, Scene
from plaintree.text import format_share
from plaintree.tree.conditions import Condition, edge_conditions
from plaintree.tree.model import Model

CONDITION_GAP = 9.0  # Between a condition and its card.
# A ribbon has this much room to bend in, and more the farther it goes aside.
LEAST_BEND, MOST_BEND, BEND_PER_SHIFT = 32.0, 150.0, 0.19

_MARGIN = 24.0
_TITLE_SIZE = 20.0
_LEAST_TEXT_WIDTH = 340.0
_SLIDE_WIDTH, _SLIDE_HEIGHT = 1280, 720
_PREFERENCE_FOR_DOWN = 1.2
_NODES_WORTH_COMPARING = 200


@dataclass(frozen=True)
class View:
    """What to show. `answering` lists the nodes that answer for a highlighted row, with parts."""

    max_depth: int | None = None
    sideways: bool | None = None  # None: whichever comes out larger on a slide.
    title: str | None = None
    answering: Sequence[tuple[int, float]] = ()
    given_rows: RoutedRows | None = None


class _Band(NamedTuple):
    """A depth's place along the tree: where its cards begin, and where the longest ends."""

    cards: float
    end: float


def compose(model: Model, view: View, typesetter: Typesetter) -> Scene:
    paths = [set(model.path(end)) for end, _ in view.answering] or [set()]
    marked = set.union(*paths)
    # Only the row's single path unfolds: a blend could open the whole tree.
    opened = {int(model.parent[node]) for node in set.intersection(*paths)}
    shown = shown_children(model, view.max_depth, opened)
    conditions = edge_conditions(model)

    def attempt(sideways: bool) -> Scene:
        cards = Cards(model, typesetter, sideways)
        return _framed(_Drawing(cards, view, shown, conditions, marked), cards, view)

    if view.sideways is not None or len(shown) > _NODES_WORTH_COMPARING:
        return attempt(view.sideways is not False)
    down = attempt(False)
    if _slide_scale(down) * _PREFERENCE_FOR_DOWN >= 1:
        return down
    right = attempt(True)
    return right if _slide_scale(right) > _slide_scale(down) * _PREFERENCE_FOR_DOWN else down


class _Drawing:
    """The tree alone. It is worked out across and along, which are x and y when it grows down."""

    def __init__(
        self,
        cards: Cards,
        view: View,
        shown: Mapping[int, range],
        conditions: Mapping[int, Condition],
        marked: set[int],
    ) -> None:
        self._model, self._sideways = cards.model, cards.sideways
        self._shown, self._marked = shown, marked
        self._ends = {node for node, _ in view.answering}
        self._ribbons = Ribbons(cards)
        self._tags = {node: cards.condition(conditions[node]) for node in shown if node}
        self._cards = self._draw_cards(cards, view.given_rows)
        breadths = {node: self._extent(card)[0] for node, (_, card) in self._cards.items()}
        for node, tag in self._tags.items():
            breadths[node] = max(breadths[node], self._extent(tag)[0])
        self._centres = tidy(shown, breadths)
        self._bands = self._space_bands()
        across = max(self._centres[node] + breadths[node] / 2 for node in shown)
        self.width, self.height = self._turned(across, self._bands[-1].end)

    def parts(self) -> list[Placed]:
        ribbons, fronts = [], []
        for node, (role, card) in self._cards.items():
            start = self._bands[self._model.depths[node]].cards
            if node:
                tag = self._tags[node]
                tag_start = start - CONDITION_GAP - self._extent(tag)[1]
                fronts.append(self._placed("condition", node, tag, tag_start))
            fronts.append(self._placed(role, node, card, start))
            ribbons += self._ribbons_from(node, start + self._extent(card)[1])
        return sorted(ribbons, key=lambda ribbon: not ribbon.faded) + fronts

    def _draw_cards(
        self, cards: Cards, given_rows: RoutedRows | None
    ) -> dict[int, tuple[str, Part]]:
        n_leaves = leaves_below(self._model)
        charts = {} if given_rows is None else split_charts(cards, given_rows, self._shown)
        drawn = {}
        for node, children in self._shown.items():
            breadth = self._ribbons.breadth(node)
            if not self._model.children(node):
                drawn[node] = "leaf", cards.leaf(node, breadth)
                continue
            card = cards.question(node, breadth, charts.get(node))
            if children:
                drawn[node] = "question", card
            else:
                drawn[node] = "fold", cards.fold(card, int(n_leaves[node]))
        return drawn

    def _space_bands(self) -> list[_Band]:
        depths = self._model.depths
        n_bands = int(depths[max(self._shown)]) + 1
        cards, tags, shifts = ([0.0] * n_bands for _ in range(3))
        for node, (_, card) in self._cards.items():
            depth = depths[node]
            cards[depth] = max(cards[depth], self._extent(card)[1])
            if node:
                tags[depth] = max(tags[depth], self._extent(self._tags[node])[1])
                shift = abs(self._centres[node] - self._centres[self._model.parent[node]])
                shifts[depth] = max(shifts[depth], shift)
        bands = [_Band(0, cards[0])]
        for depth in range(1, n_bands):
            bend = min(LEAST_BEND + BEND_PER_SHIFT * shifts[depth], MOST_BEND)
            start = bands[-1].end + bend + tags[depth] + CONDITION_GAP
            bands.append(_Band(start, start + cards[depth]))
        return bands

    def _ribbons_from(self, node: int, start: float) -> list[Placed]:
        children, ribbons = self._shown[node], self._ribbons
        if not children:
            return []
        depth = self._model.depths[node]
        here, below = self._bands[depth], self._bands[depth + 1]
        breadths = [ribbons.breadth(child) for child in children]
        # Many thin ribbons overlap, so as to stay within the card.
        squeeze = min((self._extent(self._cards[node][1])[0] - 8) / sum(breadths), 1)
        source = self._centres[node] - squeeze * sum(breadths) / 2
        placed = []
        # A ribbon is straight before it meets a condition: its own, or one that it might cross.
        tags = [self._extent(self._tags[child])[1] for child in children]
        if len(tags) > 2 or not self._sideways:
            tags = [max(tags)] * len(tags)
        for child, breadth, tag in zip(children, breadths, tags, strict=True):
            target = self._centres[child] - breadth / 2
            course = Course(source, target, start, here.end, below.cards - tag, below.cards + 2)
            curves = ribbons.draw(child, course)
            if child in self._marked:
                curves.append(ribbons.centre_line(child, course, INK, 2.4))
            placed.append(Placed("ribbon", 0, 0, Part(0, 0, curves), child, self._is_faded(child)))
            source += breadth * squeeze
        return placed

    def _placed(self, role: str, node: int, part: Part, start: float) -> Placed:
        x, y = self._turned(self._centres[node] - self._extent(part)[0] / 2, start)
        if node in self._marked:
            frame = part.shapes[0]
            assert isinstance(frame, Box)
            thickness = 2.6 if node in self._ends and role != "condition" else 1.8
            outline = Box(0, 0, part.width, part.height, None, frame.radius, INK, thickness)
            part = part._replace(shapes=[*part.shapes, outline])
        return Placed(role, x, y, part, node, self._is_faded(node))

    def _is_faded(self, node: int) -> bool:
        return bool(self._marked) and node not in self._marked

    def _extent(self, part: Part) -> tuple[float, float]:
        return self._turned(part.width, part.height)

    def _turned(self, first: float, second: float) -> tuple[float, float]:
        return (second, first) if self._sideways else (first, second)


def _framed(drawing: _Drawing, cards: Cards, view: View) -> Scene:
    setter, model = cards.typesetter, cards.model
    limit = max(drawing.width, _LEAST_TEXT_WIDTH, 140 * len(cards.classes) ** 0.5)
    headings = []
    if view.title:
        headings.append(paragraph(setter, view.title, _TITLE_SIZE, limit, INK, bold=True))
    notes = [reading_guide(cards)]
    if view.given_rows is not None:
        notes.append("Each chart shows the question's column among the given rows.")
    if view.answering:
        notes.append(_highlight_note(cards, view.answering))
    key = legend(cards, limit, notes)
    width = max(drawing.width, *(part.width for part in (key, *headings)))

    parts, top = [], _MARGIN
    for heading in headings:
        parts.append(Placed("title", _MARGIN, top, heading))
        top += heading.height + 18
    left = _MARGIN + (width - drawing.width) / 2
    parts += [each._replace(x=each.x + left, y=each.y + top) for each in drawing.parts()]
    top += drawing.height + 26
    parts.append(Placed("legend", _MARGIN, top, key))
    description = view.title or f"A decision tree that predicts {model.schema.target}"
    size = width + 2 * _MARGIN, top + key.height + _MARGIN - 6
    return Scene(*size, parts, setter.families, description, cards.sideways)


def _highlight_note(cards: Cards, answering: Sequence[tuple[int, float]]) -> str:
    model = cards.model
    values = model.blended(answering)[None]
    if cards.classes:
        label = model.choose_labels(values)[0]
        answer = f"{cards.classes[label]}, {format_share(values[0, label], 0)}"
    else:
        answer = cards.number(values[0, 0])
    if len(answering) > 1:
        return f"The marked row lacks a value, so it blends several paths: {answer}."
    if model.children(answering[0][0]):
        return f"The marked row stops at a question that has no branch for it: {answer}."
    return f"The marked row's path ends in {answer}."


def _slide_scale(scene: Scene) -> float:
    return min(_SLIDE_WIDTH / scene.width, _SLIDE_HEIGHT / scene.height)
