"""The tree as nested dicts, the form that textbooks' programs print."""

from typing import Any

from plaintree.data.schema import Level
from plaintree.tree.conditions import Condition, walk_conditions
from plaintree.tree.model import Model


def nested_dict(model: Model) -> Any:
    branches: dict[int, dict[Level, Any]] = {}
    whole = None
    for node, edge, _ in walk_conditions(model):
        subtree: Any = model.predictions[node]
        if model.children(node):
            subtree = {
                model.schema.columns[model.column_at(node)].name: branches.setdefault(node, {})
            }
        if edge is None:
            whole = subtree
        else:
            branches[int(model.parent[node])][_key(edge)] = subtree
    return whole


def _key(edge: Condition) -> Level:
    takes_blanks = edge.blank and edge.column.has_blanks
    takes_others = edge.unseen and edge.column.partial
    if edge.only_value is not None and not (takes_blanks or takes_others):
        return edge.only_value
    return edge.predicate
