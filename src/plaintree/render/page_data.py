"""The tree as the report's script reads it: each node's card, its counts and its tests."""

import math
from typing import Any

from plaintree.explain.counts import count_text, risk_text
from plaintree.explain.tabular import visible
from plaintree.explain.wording import impurity_name
from plaintree.render.cards import Cards
from plaintree.render.form_fields import form_field
from plaintree.render.legend import decisions, reading_guide
from plaintree.render.view_data import ViewData
from plaintree.tree.conditions import format_cut, format_level
from plaintree.tree.model import LABEL_TOLERANCE, Competitor, Model
from plaintree.tree.router import Router


def page_data(cards: Cards, depth: int | None) -> dict[str, Any]:
    """Plain JSON values. The tree opens folded below `depth`."""
    model = cards.model
    columns = (model.schema.columns[index] for index in model.used_columns)
    view = ViewData(cards)
    data = view.outline(depth, " ".join([reading_guide(cards), *decisions(cards)]))
    tests = _tests(model)
    for node, entry in enumerate(data["nodes"]):
        entry |= view.look(node) | _details(cards, node, tests)
    return data | {
        "costs": None if model.costs is None else model.costs.tolist(),
        "positive": model.positive_class if model.leads_with_risk else None,
        "cutoff": model.cutoff,
        "probabilityName": cards.words.probability_name,
        "tolerance": LABEL_TOLERANCE,
        "gainNote": _gain_note(model),
        "fields": list(map(form_field, columns)),
    }


def _gain_note(model: Model) -> str:
    note = f"Gain is the fall in {impurity_name(model.criterion)}, as the learner scored it."
    if model.criterion == "gain_ratio":
        note += " It chose by gain ratio, so a split that lost may have more gain."
    return note


def _details(cards: Cards, node: int, tests: list[dict[str, Any]]) -> dict[str, Any]:
    """What the form and the panel beside the tree read of a node."""
    model = cards.model
    record, first_test = model.nodes[node], int(model.first_test[node])
    entry = {
        "tests": tests[first_test : first_test + record["n_tests"]],
        "fallback": int(record["fallback"]),
        "share": float(record["share"]),
        "rows": model.rows[node].tolist(),
        "values": model.values[node].tolist(),
    }
    if model.weighted:
        entry["weights"] = model.weights[node].tolist()
    if cards.classes:
        entry["evidence"] = _evidence(model, node)
    elif model.is_poisson:
        entry |= {"events": float(model.events[node]), "exposure": float(model.weights[node, 0])}
    else:
        entry["mean"], entry["spread"] = float(model.means[node]), float(record["spread"])
    if model.children(node):
        entry["splits"] = _splits(model, node)
    else:
        entry["answer"] = cards.words.answer(node)
    return entry


def _evidence(model: Model, node: int) -> str:
    """A node's true counts: of the class of interest, or else of the class that it predicts."""
    if model.leads_with_risk and model.positive_class is not None:
        return risk_text(model, node, model.positive_class)
    return count_text(model, node, int(model.labels[node]))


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
