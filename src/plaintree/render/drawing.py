"""The tree alone: cards, conditions and ribbons in their places.

It is worked out across and along, which are x and y when the tree grows down.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from plaintree.render.cards import Cards
from plaintree.render.distributions import RoutedRows, SplitCharts
from plaintree.render.folding import Folding, leaves_below
from plaintree.render.layout import tidy
from plaintree.render.palette import INK
from plaintree.render.ribbons import Course, Ribbons
from plaintree.render.scene import Box, Part, Placed
from plaintree.text import phrase
from plaintree.tree.conditions import Condition


class Node(NamedTuple):
    """A card, the label on the ribbon that leads to it, and that ribbon's breadth and stripes."""

    role: str
    card: Part
    tag: Part | None
    breadth: float
    stripes: list[tuple[str, float]]


class Nodes:
    """Draws each node once, however many layouts are tried."""

    def __init__(
        self, cards: Cards, conditions: Mapping[int, Condition], given_rows: RoutedRows | None
    ) -> None:
        self.cards, self.ribbons, self._conditions = cards, Ribbons(cards), conditions
        self._charts = None if given_rows is None else SplitCharts(cards, given_rows)
        self._n_leaves = leaves_below(cards.model)
        self._drawn: dict[tuple[int, bool], Node] = {}

    def node(self, node: int, is_open: bool) -> Node:
        if (node, is_open) not in self._drawn:
            self._drawn[node, is_open] = self._draw(node, is_open)
        return self._drawn[node, is_open]

    def bundle(self, siblings: Sequence[int]) -> Node:
        """One stack for several branches of a question."""
        cards, nodes = self.cards, list(siblings)
        counts = cards.model.rows[nodes].sum(axis=0)
        card = cards.bundle(int(self._n_leaves[nodes].sum()), float(counts.sum()))
        tag = cards.tag(phrase("{count} more branches", count=f"{len(nodes):,}"))
        return Node("fold", card, tag, *self.ribbons.carrying(counts))

    def _draw(self, node: int, is_open: bool) -> Node:
        cards, breadth = self.cards, self.ribbons.breadth(node)
        tag = cards.condition(self._conditions[node]) if node else None
        if not cards.model.children(node):
            role, card = "leaf", cards.leaf(node, breadth)
        else:
            chart = None if self._charts is None else self._charts.chart(node)
            role, card = "question", cards.question(node, breadth, chart)
            if not is_open:
                role, card = "fold", cards.fold(card, int(self._n_leaves[node]))
        return Node(role, card, tag, breadth, self.ribbons.stripes(node))


class _Band(NamedTuple):
    """A depth's place along the tree: where its cards begin, and where the longest ends."""

    cards: float
    end: float


class Drawing:
    """`marked` holds a highlighted row's paths, and `ends` the nodes that answer for it."""

    def __init__(
        self, nodes: Nodes, folding: Folding, marked: Collection[int], ends: Collection[int]
    ) -> None:
        self.cards, self.folding, self._ribbons = nodes.cards, folding, nodes.ribbons
        self._model, self._style = nodes.cards.model, nodes.cards.style
        self._shown, self._marked, self._ends = folding.children, marked, ends
        self._nodes = {
            node: nodes.bundle(folding.bundles[node])
            if node in folding.bundles
            else nodes.node(node, bool(children))
            for node, children in self._shown.items()
        }
        self._depths = dict(zip(self._shown, self._model.depths[list(self._shown)], strict=True))
        # Long leaves would stretch every band. With nothing beyond it, each can run on.
        self._leaves_run_on = self._style.bare_questions or (
            self._style.compact and self.cards.sideways
        )
        breadths = {
            node: max(self._extent(drawn.card)[0], self._extent(drawn.tag)[0])
            for node, drawn in self._nodes.items()
        }
        self._centres = self._space_across(breadths)
        self._bands = self._space_bands()
        across = max(self._centres[node] + breadths[node] / 2 for node in self._shown)
        along = max(
            self._bands[self._depths[node]].cards + self._extent(drawn.card)[1]
            for node, drawn in self._nodes.items()
        )
        self.width, self.height = self._turned(across, along)

    def parts(self) -> list[Placed]:
        ribbons, fronts = [], []
        for node, (role, card, tag, _, _) in self._nodes.items():
            start = self._bands[self._depths[node]].cards
            if tag is not None:
                tag_start = start - self._style.condition_gap - self._extent(tag)[1]
                fronts.append(self._placed("condition", node, tag, tag_start))
            fronts.append(self._placed(role, node, card, start))
            ribbons += self._ribbons_from(node, start + self._extent(card)[1])
        return sorted(ribbons, key=lambda ribbon: not ribbon.faded) + fronts

    def _space_across(self, breadths: dict[int, float]) -> dict[int, float]:
        children, breadths = dict(self._shown), dict(breadths)
        if self._leaves_run_on:
            deepest = max(self._depths.values())
            for leaf in [node for node, below in self._shown.items() if not below]:
                above = leaf
                for _ in range(deepest - self._depths[leaf]):
                    placeholder = -len(children)
                    children[above], children[placeholder] = [placeholder], []
                    breadths[placeholder], above = breadths[leaf], placeholder
        return tidy(children, breadths, self._style.sibling_gap, self._style.cousin_gap)

    def _space_bands(self) -> list[_Band]:
        style, n_bands = self._style, max(self._depths.values()) + 1
        cards, tags, shifts = ([0.0] * n_bands for _ in range(3))
        for node, drawn in self._nodes.items():
            depth = self._depths[node]
            if self._shown[node] or not self._leaves_run_on:
                cards[depth] = max(cards[depth], self._extent(drawn.card)[1])
            if node:
                tags[depth] = max(tags[depth], self._extent(drawn.tag)[1])
                shift = abs(self._centres[node] - self._centres[self._model.parent[node]])
                shifts[depth] = max(shifts[depth], shift)
        bands = [_Band(0, cards[0])]
        for depth in range(1, n_bands):
            bend = min(style.least_bend + style.bend_per_shift * shifts[depth], style.most_bend)
            start = bands[-1].end + bend + tags[depth] + style.condition_gap
            bands.append(_Band(start, start + cards[depth]))
        return bands

    def _ribbons_from(self, node: int, start: float) -> list[Placed]:
        children, ribbons = self._shown[node], self._ribbons
        if not children:
            return []
        here, below = self._bands[self._depths[node] : self._depths[node] + 2]
        drawn = [self._nodes[child] for child in children]
        total = sum(each.breadth for each in drawn)
        # Many thin ribbons overlap, so as to stay within the card.
        squeeze = min((self._extent(self._nodes[node].card)[0] - 8) / total, 1)
        source = self._centres[node] - squeeze * total / 2
        placed = []
        # A ribbon is straight before it meets a condition: its own, or one that it might cross.
        tags = [self._extent(each.tag)[1] for each in drawn]
        if len(tags) > 2 or not self.cards.sideways:
            tags = [max(tags)] * len(tags)
        for child, (*_, breadth, stripes), tag in zip(children, drawn, tags, strict=True):
            target = self._centres[child] - breadth / 2
            course = Course(source, target, start, here.end, below.cards - tag, below.cards + 2)
            curves = ribbons.draw(breadth, stripes, course)
            if child in self._marked:
                curves.append(ribbons.centre_line(breadth, course, INK, 2.4))
            part = Part(0, 0, curves)
            placed.append(Placed("ribbon", 0, 0, part, self._number(child), self._is_faded(child)))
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
        return Placed(role, x, y, part, self._number(node), self._is_faded(node))

    def _number(self, node: int) -> int | None:
        return None if node in self.folding.bundles else node

    def _is_faded(self, node: int) -> bool:
        return bool(self._marked) and node not in self._marked

    def _extent(self, part: Part | None) -> tuple[float, float]:
        return (0, 0) if part is None else self._turned(part.width, part.height)

    def _turned(self, first: float, second: float) -> tuple[float, float]:
        return (second, first) if self.cards.sideways else (first, second)
