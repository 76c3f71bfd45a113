"""What the pages' tree view draws from, as plain JSON values."""

from typing import Any

from plaintree.explain.tabular import visible
from plaintree.render.cards import Cards
from plaintree.render.folding import leaves_below
from plaintree.render.ribbons import Ribbons
from plaintree.render.scene import Box, Part, Text
from plaintree.tree.conditions import edge_conditions

_RAMP_STEPS = 17


class ViewData:
    def __init__(self, cards: Cards) -> None:
        self._cards, self._ribbons = cards, Ribbons(cards)
        self._conditions = edge_conditions(cards.model)

    def outline(self, depth: int | None, guide: str) -> dict[str, Any]:
        """The tree's shape and its legend. It opens folded below `depth`."""
        cards, model, style = self._cards, self._cards.model, self._cards.style
        by_node = zip(
            model.parent.tolist(), model.depths.tolist(), leaves_below(model).tolist(), strict=True
        )
        return {
            "target": visible(model.schema.target),
            "classes": cards.classes,
            "colours": cards.colours,
            "ramp": self._ramp() if cards.shading.is_scale else None,
            "guide": guide,
            "depth": depth,
            "sideways": cards.sideways,
            "gaps": {
                "sibling": style.sibling_gap,
                "cousin": style.cousin_gap,
                "condition": style.condition_gap,
                "leastBend": style.least_bend,
                "mostBend": style.most_bend,
                "bendPerShift": style.bend_per_shift,
            },
            "nodes": [
                {
                    "id": node,
                    "parent": parent,
                    "children": list(model.children(node)),
                    "depth": own_depth,
                    "leaves": leaves,
                }
                for node, (parent, own_depth, leaves) in enumerate(by_node)
            ],
        }

    def look(self, node: int) -> dict[str, Any]:
        """What a node's entry in the outline needs before it can be shown."""
        cards, breadth = self._cards, self._ribbons.breadth(node)
        draw = cards.question if cards.model.children(node) else cards.leaf
        return {
            "card": _part(draw(node, breadth)),
            "tag": _part(cards.condition(self._conditions[node])) if node else None,
            "colour": cards.colour(node),
            "ribbon": breadth,
            "stripes": [(colour, round(size, 2)) for colour, size in self._ribbons.stripes(node)],
        }

    def _ramp(self) -> dict[str, Any]:
        shading = self._cards.shading
        name = "" if shading.risk is None else f"Rate of {self._cards.classes[shading.risk]}: "
        return {
            "low": name + shading.number(shading.lowest),
            "high": shading.number(shading.highest),
            "colours": shading.steps(_RAMP_STEPS),
        }


def _part(part: Part) -> dict[str, Any]:
    def each_of(kind: type[Box | Text]) -> list[list[Any]]:
        return [
            [round(field, 1) if isinstance(field, float) else field for field in shape]
            for shape in part.shapes
            if isinstance(shape, kind)
        ]

    size = {"width": part.width, "height": part.height}
    return size | {"description": part.description, "boxes": each_of(Box), "texts": each_of(Text)}
