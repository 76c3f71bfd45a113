"""Choose how much of a tree to draw, and which way; then frame it with its title and legend."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from plaintree.render.cards import Cards
from plaintree.render.distributions import RoutedRows
from plaintree.render.drawing import Drawing, Nodes
from plaintree.render.folding import LEAVES_SHOWN_WHOLE, Folding, fold_at, shown_gain, unfold_while
from plaintree.render.fonts import Typesetter
from plaintree.render.legend import decisions, legend, paragraph, reading_guide
from plaintree.render.palette import INK
from plaintree.render.scene import Part, Placed, Scene
from plaintree.render.style import BARE, COMPACT, ROOMY, SMALL_SIZE, Style
from plaintree.text import format_share, phrase
from plaintree.tree.conditions import edge_conditions
from plaintree.tree.model import Model

_MARGIN, _BELOW_TITLE, _ABOVE_FOOTER = 24.0, 18.0, 20.0
_TITLE_SIZE = 20.0
_LEAST_TEXT_WIDTH, _COMPACT_TEXT_WIDTH = 420.0, 900.0
_SLIDE_WIDTH, _SLIDE_HEIGHT = 1280, 720  # 13⅓ by 7½ inches.
_LEAST_SCALE = 8 * 96 / 72 / SMALL_SIZE  # The smallest text is then 8 points on the slide.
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
    fits_slide: bool = False  # Show as much as a slide can hold, whatever `max_depth` is.
    node_numbers: bool = False
    impurity: bool = False
    footer: bool = True


class _Framed(NamedTuple):
    drawing: Drawing
    title: Part | None
    footer: Part | None

    @property
    def size(self) -> tuple[float, float]:
        width, height = self.drawing.width, self.drawing.height
        for part, gap in ((self.title, _BELOW_TITLE), (self.footer, _ABOVE_FOOTER)):
            if part is not None:
                width, height = max(width, part.width), height + part.height + gap
        return width + 2 * _MARGIN, height + 2 * _MARGIN

    @property
    def slide_scale(self) -> float:
        width, height = self.size
        return min(_SLIDE_WIDTH / (width + 1), _SLIDE_HEIGHT / (height + 1))  # Sizes get rounded.


def compose(model: Model, view: View, typesetter: Typesetter) -> Scene:
    composer = _Composer(model, view, typesetter)
    if view.fits_slide:
        return _scene(composer.for_slide(), view)
    return _scene(composer.better_way(fold_at(model, view.max_depth, composer.path), ROOMY), view)


class _Composer:
    def __init__(self, model: Model, view: View, typesetter: Typesetter) -> None:
        self._model, self._view, self._typesetter = model, view, typesetter
        paths = [set(model.path(end)) for end, _ in view.answering] or [set()]
        self._marked = set.union(*paths)
        # Only the row's single path unfolds: a blend could open the whole tree.
        self.path = set.intersection(*paths)
        self._conditions = edge_conditions(model)
        self._nodes, self._frame = cache(self._make_nodes), cache(self._make_frame)

    def for_slide(self) -> _Framed:
        """The whole tree in the roomiest style that can be read. Failing that, part of it."""
        model, wanted = self._model, self._view.sideways
        if model.n_leaves <= LEAVES_SHOWN_WHOLE:
            for style in (ROOMY, COMPACT, BARE):
                framed = self.better_way(fold_at(model, None), style)
                if framed.slide_scale >= _LEAST_SCALE:
                    return framed
        ways = (False, True) if wanted is None else (wanted,)
        return max(
            map(self._unfolded, ways),
            key=lambda each: (
                each.slide_scale >= _LEAST_SCALE,
                shown_gain(model, each.drawing.folding),
            ),
        )

    def better_way(self, folding: Folding, style: Style) -> _Framed:
        """Growing down, unless growing to the right suits a slide clearly better."""
        wanted = self._view.sideways
        if wanted is not None or len(folding.children) > _NODES_WORTH_COMPARING:
            return self._framed(folding, wanted is not False, style)
        down = self._framed(folding, False, style)
        if down.slide_scale >= 1:
            return down
        right = self._framed(folding, True, style)
        handicap = _PREFERENCE_FOR_DOWN if down.slide_scale >= _LEAST_SCALE else 1
        return right if right.slide_scale > down.slide_scale * handicap else down

    def _unfolded(self, sideways: bool) -> _Framed:
        def fits(folding: Folding) -> bool:
            return self._framed(folding, sideways, COMPACT).slide_scale >= _LEAST_SCALE

        return self._framed(unfold_while(self._model, fits, self.path), sideways, COMPACT)

    def _framed(self, folding: Folding, sideways: bool, style: Style) -> _Framed:
        nodes, ends = self._nodes(sideways, style), {node for node, _ in self._view.answering}
        drawing = Drawing(nodes, folding, self._marked, ends)
        limit = max(drawing.width, _LEAST_TEXT_WIDTH, 140 * len(nodes.cards.classes) ** 0.5)
        if style.compact:
            limit = _COMPACT_TEXT_WIDTH
        is_folded = any(self._model.children(n) for n, c in folding.children.items() if not c)
        return _Framed(
            drawing, *self._frame(nodes.cards, limit, is_folded or bool(folding.bundles))
        )

    def _make_nodes(self, sideways: bool, style: Style) -> Nodes:
        view = self._view
        extras = {"node_numbers": view.node_numbers, "impurity": view.impurity}
        cards = Cards(self._model, self._typesetter, sideways, style, **extras)
        return Nodes(cards, self._conditions, view.given_rows)

    def _make_frame(
        self, cards: Cards, limit: float, is_folded: bool
    ) -> tuple[Part | None, Part | None]:
        view, title = self._view, None
        if view.title:
            most = cards.style.most_lines
            title = paragraph(self._typesetter, view.title, _TITLE_SIZE, limit, INK, True, most)
        if not view.footer:
            return title, None
        marked = [_highlight_note(cards, view.answering)] if view.answering else []
        return title, legend(
            cards, limit, _guide(cards, view, is_folded), decisions(cards) + marked
        )


def _scene(framed: _Framed, view: View) -> Scene:
    (drawing, title, footer), (width, height) = framed, framed.size
    cards, parts, top = drawing.cards, [], _MARGIN
    if title is not None:
        parts.append(Placed("title", _MARGIN, top, title))
        top += title.height + _BELOW_TITLE
    left = (width - drawing.width) / 2
    parts += [each._replace(x=each.x + left, y=each.y + top) for each in drawing.parts()]
    if footer is not None:
        parts.append(Placed("legend", _MARGIN, top + drawing.height + _ABOVE_FOOTER, footer))
    subject = phrase("A decision tree that predicts {target}", target=cards.model.schema.target)
    families = cards.typesetter.families
    return Scene(width, height, parts, families, view.title or subject, cards.sideways)


def _guide(cards: Cards, view: View, is_folded: bool) -> list[str]:
    model = cards.model
    notes = [reading_guide(cards)]
    if is_folded:
        count = f"{model.n_leaves:,}"
        notes.append(phrase("Stacks hold the rest of the tree's {count} leaves.", count=count))
    has_spread = model.has_counts and not (cards.classes or model.is_poisson)
    if view.given_rows is not None and cards.classes:
        notes.append(phrase("Each chart shows the question's column among the given rows."))
    elif view.given_rows is not None:
        notes.append(phrase("Each chart shows the target against the question's column."))
    elif has_spread and not cards.style.compact and model.n_nodes > 1:
        notes.append(phrase("A question's bar spans its mean ± standard deviation."))
    return notes


def _highlight_note(cards: Cards, answering: Sequence[tuple[int, float]]) -> str:
    model, words = cards.model, cards.words
    values = model.blended(answering)[None]
    answer = cards.shading.number(values[0, 0])
    if cards.classes and not model.has_counts:
        answer = cards.classes[model.choose_labels(values)[0]]
    elif cards.classes:
        label = model.choose_labels(values)[0]
        shown = label if words.risk is None else words.risk
        answer = phrase(
            "{answer}, with a {probability} of {value} for {name}",
            answer=cards.classes[label],
            probability=words.probability_name,
            value=format_share(values[0, shown]),
            name=cards.classes[shown],
        )
    if len(answering) > 1:
        return phrase(
            "The marked row lacks a value, so it blends several paths: {answer}.", answer=answer
        )
    if model.children(answering[0][0]):
        return phrase(
            "The marked row stops at a question that has no branch for it: {answer}.", answer=answer
        )
    return phrase("The marked row's path ends in {answer}.", answer=answer)
