"""The options of a fit that a model keeps, so that an edit counts and splits as the fit did."""

from collections.abc import Mapping
from typing import Any

from plaintree.data.schema import Schema
from plaintree.options import Options
from plaintree.options.keywords import only, options_of
from plaintree.options.table import RowRoles
from plaintree.tree.classes import class_index
from plaintree.tree.model import Model

_LEARNING = ("min_leaf", "surrogates", "class_weight", "monotone", "first_split")
WHOLE_TREE = ("class_weight", "costs", "positive", "monotone")  # No subtree may differ in these.
KEPT = frozenset((*_LEARNING, *options_of(RowRoles)))


def kept_learning(options: Options, schema: Schema) -> dict[str, Any]:
    """As JSON can hold them: class weights become a list, in the order of the classes."""
    given = {name: getattr(options, name) for name in _LEARNING}
    if isinstance(options.class_weight, Mapping):
        given["class_weight"] = [1.0] * len(schema.classes)
        for label, factor in options.class_weight.items():
            given["class_weight"][class_index(schema, label, "class_weight")] = float(factor)
    return {
        name: value.item() if hasattr(value, "item") else value
        for name, value in given.items()
        if value is not None
    }


def kept_roles(given: Mapping[str, Any]) -> dict[str, str | None]:
    """The column that had each role; None where the user passed a value for each row."""
    return {
        role: str(source) if isinstance(source, str | int) else None
        for role, source in only(RowRoles, given).items()
    }


def keeps_root(model: Model) -> bool:
    """Whether the root's split was asked for, so that no pruner may remove it."""
    return "first_split" in (model.fit_options or {})


def as_given(kept: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """Kept options, in the form that `fit` takes."""
    given = dict(kept)
    if isinstance(factors := kept.get("class_weight"), list):
        given["class_weight"] = dict(zip(schema.classes, factors, strict=False))
    return given
