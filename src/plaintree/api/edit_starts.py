"""The trees that the editor can start from, each with the Python that makes it."""

import os
import warnings
from collections.abc import Mapping
from functools import cache, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from plaintree.api.fit import fit
from plaintree.api.hold_out import Source
from plaintree.api.tree import Tree, load
from plaintree.data.frames import Frame
from plaintree.data.roles import is_vector, settle_roles
from plaintree.editor.history import ModelFile, Step
from plaintree.editor.script import TRAINING, Code, call
from plaintree.editor.session import Start
from plaintree.errors import PlaintreeError, PlaintreeWarning
from plaintree.options.keywords import only, options_of
from plaintree.options.table import Learning, RowRoles
from plaintree.output import PathLike
from plaintree.shaping.settings import options_for
from plaintree.tree.file import model_bytes
from plaintree.tree.fit_options import WHOLE_TREE

_OF_THE_WHOLE_TREE = (*WHOLE_TREE, "first_split")
_OF_THE_COLUMNS = ("features", "ignore", "categorical", "ordered")
_FROM_TEXT = "pt.load(io.StringIO("
_DEFAULT, _LEAF = "The learner's tree", "A single leaf"


class Saved(NamedTuple):
    tree: Tree
    code: str  # An expression that gives it.
    notes: tuple[str, ...] = ()
    is_unasked: bool = False  # It was found in the output, and not given as the model.

    @property
    def is_embedded(self) -> bool:
        return self.code.startswith(_FROM_TEXT)


def saved_tree(
    model: Tree | PathLike | None, file: ModelFile | None, start: str, options: Mapping[str, Any]
) -> Saved | None:
    if file is not None and file.path.exists():
        path = file.path
        try:
            tree = load(path)
        except PlaintreeError as error:
            raise PlaintreeError(
                f"{error} It is left alone: give the output another name."
            ) from None
        if model is not None and _content(_tree_of(model)) != _content(tree):
            raise PlaintreeError(
                f"{path} holds another tree already. To go on with that one, leave out model. "
                "To start afresh, give the output another name."
            )
        return Saved(tree, _embedded(tree), (f"Going on from the tree in {path}.",), model is None)
    if model is None:
        return None
    given = [*options, *["start"] * (start != "default")]
    if unused := [name for name in (*_OF_THE_WHOLE_TREE, "start") if name in given]:
        raise PlaintreeError(f"{unused[0]} applies only to a new tree, and a model is given.")
    tree = _tree_of(model)
    return Saved(tree, _embedded(tree) if isinstance(model, Tree) else call("pt.load", model))


def refuse_contrary_options(
    saved: Saved, source: Source, training: Frame, options: Mapping[str, Any]
) -> None:
    """A saved tree keeps its columns and settings, so an option may only repeat them."""
    model = saved.tree._model
    if "algorithm" in options:
        options_for(model, 0, {"algorithm": options["algorithm"]})
    if not (given := [name for name in (*_OF_THE_COLUMNS, *WHOLE_TREE) if name in options]):
        return
    with warnings.catch_warnings(action="ignore", category=PlaintreeWarning):
        asked = fitted_starts(source, training, options)["leaf"].make().model
    roles = settle_roles(tuple(training.positions), source.target, source.options)
    kinds, asked_kinds = ({c.name: c.kind for c in each.schema.columns} for each in (model, asked))
    retyped = {name for name in kinds if asked_kinds.get(name, kinds[name]) != kinds[name]}
    kept, asked_kept = model.fit_options or {}, asked.fit_options or {}
    differs = {
        "features": kinds.keys() != asked_kinds.keys(),
        "ignore": (kinds.keys() & training.positions.keys()) - set(roles.inputs),
        "categorical": retyped & roles.categorical,
        "ordered": retyped & roles.orders.keys(),
        "class_weight": kept.get("class_weight") != asked_kept.get("class_weight"),
        "monotone": kept.get("monotone") != asked_kept.get("monotone"),
        "costs": not np.array_equal(np.asarray(model.costs), np.asarray(asked.costs)),
        # A cut-off that was set in the editor names its own class.
        "positive": model.cutoff is None and model.positive_class != asked.positive_class,
    }
    if contrary := [name for name in given if differs[name]]:
        afresh = "give the output another name" if saved.is_unasked else "leave out model"
        raise PlaintreeError(
            f"The saved tree was not fitted with this value of {contrary[0]}, and cannot take it "
            f"now. To go on with that tree, leave the option out. To start afresh, {afresh}."
        )


def _tree_of(model: Tree | PathLike) -> Tree:
    return model if isinstance(model, Tree) else load(model)


def _content(tree: Tree) -> str:
    return model_bytes(tree._model).decode()


def _embedded(tree: Tree) -> str:
    """For a tree that has no file, or whose file the edits will write over."""
    lines = "".join(f"    {line!r}\n" for line in _content(tree).split("\n") if line)
    return f"{_FROM_TEXT}\n{lines}))"


def grow_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in only(Learning, options).items()
        if name not in _OF_THE_WHOLE_TREE and (name != "holdout" or isinstance(value, Real))
    }


def fitted_starts(source: Source, training: Frame, options: Mapping[str, Any]) -> dict[str, Start]:
    def fitted(label: str, **changes: Any) -> Step:
        given = source.options | only(Learning, options) | changes
        tree = fit(training, source.target, **given)
        code = call("pt.fit", TRAINING, source.target, **by_name(given))
        return Step(tree._model, f"Started from: {label.lower()}.", (f"tree = {code}",), 0)

    return {
        "default": Start(_DEFAULT, cache(partial(fitted, _DEFAULT))),
        "leaf": Start(_LEAF, cache(partial(fitted, _LEAF, max_depth=0, first_split=None))),
    }


def saved_starts(
    saved: Saved, training: Frame, data_options: Mapping[str, Any], options: Mapping[str, Any]
) -> dict[str, Start]:
    tree, code = saved.tree.refit(training, **data_options), [f"tree = {saved.code}"]
    if _content(tree) != _content(saved.tree):
        code.append("tree = " + call("tree.refit", TRAINING, **data_options))

    def step(label: str, changed: Tree, *more: str) -> Step:
        lines = (*code, *(f"tree = {line}" for line in more))
        return Step(changed._model, f"Started from: {label.lower()}.", lines, 0)

    def grown() -> Step:
        given = grow_options(options) | dict(data_options)
        return step(
            _DEFAULT, tree.grow(0, training, **given), call("tree.grow", 0, TRAINING, **given)
        )

    def leaf() -> Step:
        if tree.n_nodes == 1:
            return step(_LEAF, tree)
        return step(_LEAF, tree.collapse(0), call("tree.collapse", 0))

    return {
        "saved": Start("The saved tree", partial(step, "The saved tree", tree)),
        "default": Start(_DEFAULT, cache(grown)),
        "leaf": Start(_LEAF, leaf),
    }


def by_name(given: Mapping[str, Any]) -> dict[str, Any]:
    """Tables, and values for each row, become variables."""

    def is_in_memory(name: str, value: Any) -> bool:
        if name in ("data", "holdout"):
            return not isinstance(value, Real | str | os.PathLike) or value == "-"
        return name in ("target", *options_of(RowRoles)) and is_vector(value)

    return {name: Code(name) if is_in_memory(name, each) else each for name, each in given.items()}
