"""The tree as the report's script reads it: each node's card, its counts and its tests."""

import math
from typing import Any

from plaintree.explain.counts import count_text, risk_text
from plaintree.explain.tabular import visible
from plaintree.explain.wording import impurity_name
from plaintree.render.cards import Cards
from plaintree.render.folding import leaves_below
from plaintree.render.form_fields import form_field
from plaintree.render.legend import decisions, reading_guide
from plaintree.render.ribbons import Ribbons
from plaintree.render.scene import Box, Part, Text
from plaintree.tree.conditions import edge_conditions, format_cut, format_level
from plaintree.tree.model import LABEL_TOLERANCE, Competitor, Model
from plaintree.tree.router import Router


def page_data(cards: Cards, depth: int | None) -> dict[str, Any]:
    """Plain JSON values. The tree opens folded below `depth`."""
    model = cards.model
    columns = (model.schema.columns[index] for index in model.used_columns)
    return {
        "target": visible(model.schema.target),
        "classes": cards.classes,
        "colours": cards.colours,
        "costs": None if model.costs is None else model.costs.tolist(),
        "positive": model.positive_class if model.leads_with_risk else None,
        "cutoff": model.cutoff,
        "probabilityName": cards.words.probability_name,
        "tolerance": LABEL_TOLERANCE,
        "gainNote": _gain_note(model),
        "fields": list(map(form_field, columns)),
        "ramp": _ramp(cards) if cards.shading.is_scale else None,
        "guide": " ".join([reading_guide(cards), *decisions(cards)]),
        "depth": depth,
        "sideways": cards.sideways,
        "gaps": {
            "sibling": cards.style.sibling_gap,
            "cousin": cards.style.cousin_gap,
            "condition": cards.style.condition_gap,
            "leastBend": cards.style.least_bend,
            "mostBend": cards.style.most_bend,
            "bendPerShift": cards.style.bend_per_shift,
        },
        "nodes": _nodes(cards),
    }


def _ramp(cards: Cards) -> dict[str, Any]:
    shading = cards.shading
    name = "" if shading.risk is None else f"Rate of {cards.classes[shading.risk]}: "
    return {
        "low": name + shading.number(shading.lowest),
        "high": shading.number(shading.highest),
        "colours": shading.steps(17),
    }


def _gain_note(model: Model) -> str:
    note = f"Gain is the fall in {impurity_name(model.criterion)}, as the learner scored it."
    if model.criterion == "gain_ratio":
        note += " It chose by gain ratio, so a split that lost may have more gain."
    return note


def _nodes(cards: Cards) -> list[dict[str, Any]]:
    model, ribbons = cards.model, Ribbons(cards)
    conditions, n_leaves, tests = edge_conditions(model), leaves_below(model), _tests(model)
    nodes = []
    for node, record in enumerate(model.nodes):
        children, breadth = model.children(node), ribbons.breadth(node)
        first_test = int(model.first_test[node])
        entry = {
            "id": node,
            "parent": int(model.parent[node]),
            "children": list(children),
            "depth": int(model.depths[node]),
            "card": _part((cards.question if children else cards.leaf)(node, breadth)),
            "tag": _part(cards.condition(conditions[node])) if node else None,
            "colour": cards.colour(node),
            "ribbon": breadth,
            "stripes": [(colour, round(size, 2)) for colour, size in ribbons.stripes(node)],
            "tests": tests[first_test : first_test + record["n_tests"]],
            "fallback": int(record["fallback"]),
            "share": float(record["share"]),
            "rows": model.rows[node].tolist(),
            "values": model.values[node].tolist(),
        }
        if model.weighted:
            entry["weights"] = model.weights[node].tolist()
        if not cards.classes:
            entry["spread"] = float(record["spread"])
        else:
            entry["evidence"] = _evidence(model, node)
        if children:
            entry |= {"leaves": int(n_leaves[node]), "splits": _splits(model, node)}
        else:
            entry["answer"] = cards.words.answer(node)
        nodes.append(entry)
    return nodes


def _evidence(model: Model, node: int) -> str:
    """A node's true counts: of the class of interest, or else of the class that it predicts."""
    if model.leads_with_risk and model.positive_class is not None:
        return risk_text(model, node, model.positive_class)
    return count_text(model, node, int(model.labels[node]))


def _part(part: Part) -> dict[str, Any]:
    def each_of(kind: type[Box | Text]) -> list[list[Any]]:
        return [
            [round(field, 1) if isinstance(field, float) else field for field in shape]
            for shape in part.shapes
            if isinstance(shape, kind)
        ]

    size = {"width": part.width, "height": part.height}
    return size | {"description": part.description, "boxes": each_of(Box), "texts": each_of(Text)}


def _tests(model: Model) -> list[dict[str, Any]]:
    """The router's own tests. A cut is text, because JSON has no infinity and no big integer."""
    routes = Router(model).listed_routes
    tests = []
    for test, (index, agreement) in enumerate(model.tests[["column", "agreement"]].tolist()):
        column, cut = model.schema.columns[index], routes.cut[test]
        entry = {
            name: getattr(routes, name)[test]
            for name in ("slot", "coded", "low", "blank", "unseen", "rest")
        }
        if math.isnan(cut):
            first = routes.first_level[test]
            listed = slice(first, first + routes.n_levels[test])
            levels = zip(routes.level[listed], routes.level_branch[listed], strict=True)
            entry |= {"cut": None, "levels": dict(levels)}
        elif column.kind == "integer" and 0 <= cut < len(column.levels):
            entry |= {"cut": str(column.levels[int(cut)]), "whole": True}
        else:
            cut = math.copysign(math.inf, cut) if column.kind == "integer" else cut
            entry["cut"] = repr(cut).replace("inf", "Infinity")
        tests.append(entry | {"agreement": agreement if math.isfinite(agreement) else None})
    return tests


def _splits(model: Model, node: int) -> list[tuple[str, float]]:
    """The split that won, then its competitors, each with its gain."""
    test = model.split_at(node)
    winner = Competitor(test.column, float(model.nodes["gain"][node]), test.cut)
    return [
        (visible(_split_text(each)), each.gain) for each in (winner, *model.competitors_at(node))
    ]


def _split_text(split: Competitor) -> str:
    column = split.column
    if split.cut is None:
        return column.name
    if math.isinf(split.cut):
        return f"{column.name}, missing or not" if split.cut > 0 else column.name
    if column.has_levels:
        return f"{column.name}, after {format_level(column.levels[int(split.cut)])}"
    return f"{column.name}, at {format_cut(column, split.cut)}"
