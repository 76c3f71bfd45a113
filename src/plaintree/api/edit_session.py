"""Read the editor's rows and find its first tree, noting the Python that does the same."""

import os
import warnings
from collections.abc import Mapping
from functools import cache, partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from plaintree.api.editing import load_for_editing
from plaintree.api.fit import fit, settled
from plaintree.api.hold_out import SHARE, USUAL_SHARE, Source, open_source, parted
from plaintree.api.inputs import is_path, load_held_out
from plaintree.api.tree import Tree, load
from plaintree.data.frames import Frame
from plaintree.data.roles import is_vector
from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.editor.history import History, ModelFile, Step
from plaintree.editor.script import TRAINING, Code, call
from plaintree.editor.session import Material, Session, Start
from plaintree.errors import PlaintreeError, PlaintreeWarning, warn
from plaintree.evaluation.training_rows import is_training_data
from plaintree.learn.folds import FEW_ROWS
from plaintree.options.keywords import only, options_of
from plaintree.options.table import Learning, Reading, RowRoles, TableOptions
from plaintree.output import PathLike, refuse_binary_name, refuse_overwriting
from plaintree.text import format_share
from plaintree.tree.file import model_bytes
from plaintree.tree.graft import with_schema

_OF_THE_WHOLE_TREE = ("class_weight", "costs", "positive", "monotone", "first_split")
_FROM_TEXT = "pt.load(io.StringIO("
_DEFAULT, _LEAF = "The learner's tree", "A single leaf"


class _Saved(NamedTuple):
    tree: Tree
    code: str  # An expression that gives it.
    notes: tuple[str, ...] = ()

    @property
    def is_embedded(self) -> bool:
        return self.code.startswith(_FROM_TEXT)


class _Rows(NamedTuple):
    training: Frame
    share: float = 0.0
    held_out: Any = None
    notes: tuple[str, ...] = ()


def open_session(
    data: Any,
    target: Any,
    model: Tree | PathLike | None,
    test: Any,
    output: PathLike | None,
    start: str,
    options: Mapping[str, Any],
) -> Session:
    if output is not None:
        refuse_binary_name(output, "JSON")
        refuse_overwriting(output, [data, test, options.get("holdout")])
    file = None if output is None else ModelFile(Path(output).expanduser())
    saved = _saved_tree(model, file, start, options)
    reading = only(TableOptions, settled(options))
    if saved is not None:
        target = saved.tree.target if target is None else target
        reading = _beside(_kept_roles(saved.tree), only(RowRoles, options)) | reading
        reading |= {"task": "regression"} if saved.tree._model.is_poisson else {}
    source, seed = open_source(data, target, reading), options.get("seed", 0)
    if saved is None:
        data_options: dict[str, Any] = {}
        rows = _rows(source, test, seed, has_seen_all=False)
        starts = _fitted_starts(source, rows.training, options)
    else:
        data_options = _data_options(saved.tree, source, options)
        rows = _rows(source, test, seed, _was_fitted_on(saved.tree, source.frame, data_options))
        start, starts = "saved", _saved_starts(saved, rows.training, data_options, options)
    first = starts[start].make()
    notes = [*(saved.notes if saved else ()), *rows.notes]
    if saved is not None and first.model.edits != saved.tree._model.edits:
        notes.append(
            "The saved tree was not fitted on these training rows, so its counts were taken "
            "afresh. If it has seen the held-out rows, their figures flatter it."
        )
    for note in notes:
        warn(note)
    # The fit may have taken a column of weights for one of counts.
    kept = _kept_roles(Tree(first.model))
    roles = only(RowRoles, source.options)
    scoring = only(Reading, options) | _beside(roles, kept) | kept
    material = Material(
        training=_for_editing(Tree(first.model), rows.training, data_options),
        held_out=None if rows.held_out is None else partial(_held_out, rows, source, scoring),
        held_out_name=_held_out_name(rows),
        starts=starts,
        opening=_opening(data, target, source, rows, reading, seed, saved),
        notes=notes,
        data_options=data_options,
        grow_options=_grow_options(options),
        threads=options.get("threads"),
    )
    session = Session(material, History(first, file))
    session.scores(first.model)  # A fault in the test rows is found before anything is written.
    if file is not None and not file.path.exists():
        file.save(first.model)
    return session


def _saved_tree(
    model: Tree | PathLike | None, file: ModelFile | None, start: str, options: Mapping[str, Any]
) -> _Saved | None:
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
        return _Saved(tree, _embedded(tree), (f"Going on from the tree in {path}.",))
    if model is None:
        return None
    unused = [name for name in _OF_THE_WHOLE_TREE if name in options]
    for name in unused + ["start"] * (start != "default"):
        raise PlaintreeError(f"{name} applies only to a new tree, and a model is given.")
    tree = _tree_of(model)
    return _Saved(tree, _embedded(tree) if isinstance(model, Tree) else call("pt.load", model))


def _tree_of(model: Tree | PathLike) -> Tree:
    return model if isinstance(model, Tree) else load(model)


def _content(tree: Tree) -> str:
    return model_bytes(tree._model).decode()


def _embedded(tree: Tree) -> str:
    """For a tree that has no file, or whose file the edits will write over."""
    lines = "".join(f"    {line!r}\n" for line in _content(tree).split("\n") if line)
    return f"{_FROM_TEXT}\n{lines}))"


def _kept_roles(tree: Tree) -> dict[str, Any]:
    """The columns that held the fit's weights, counts and so on."""
    kept = only(RowRoles, tree._model.fit_options or {})
    return {role: name for role, name in kept.items() if name is not None}


def _beside(roles: Mapping[str, Any], others: Mapping[str, Any]) -> dict[str, Any]:
    """The roles whose columns have none among the others."""
    taken = [name for name in others.values() if not is_vector(name)]
    return {role: name for role, name in roles.items() if name not in taken}


def _data_options(tree: Tree, source: Source, options: Mapping[str, Any]) -> dict[str, Any]:
    """What an edit must be told of the rows, because the saved tree does not know it."""
    named = {role: source.options[role] for role in only(RowRoles, options)}
    return named | ({} if source.target == tree.target else {"target": source.target})


def _for_editing(tree: Tree, rows: Frame, data_options: Mapping[str, Any]) -> Table:
    with warnings.catch_warnings(action="ignore", category=PlaintreeWarning):  # Said already.
        roles = only(RowRoles, data_options)
        return load_for_editing(tree._model, rows, data_options.get("target"), roles)


def _was_fitted_on(tree: Tree, rows: Frame, data_options: Mapping[str, Any]) -> bool:
    table = _for_editing(tree, rows, data_options)
    return is_training_data(with_schema(tree._model, table.schema), table)


def _rows(source: Source, test: Any, seed: int, has_seen_all: bool) -> _Rows:
    if test is not None and not isinstance(test, Real):
        return _Rows(source.frame, held_out=test)
    if test is None and has_seen_all:
        reason = "No rows are held out, as the saved tree was fitted on them all."
        return _Rows(source.frame, notes=(f"{reason} To test it, give other rows as test.",))
    if not (share := USUAL_SHARE if test is None else float(SHARE.checked("test", test))):
        return _Rows(source.frame)
    table = source.encoded()
    if test is None and table.n_rows < FEW_ROWS:
        return _Rows(source.frame, notes=(f"With under {FEW_ROWS} rows, none are held out.",))
    training, held_out = parted(source, table, share, seed)
    return _Rows(training, share, held_out)


def _held_out(rows: _Rows, source: Source, given: Mapping[str, Any], schema: Schema) -> Table:
    if not rows.share:
        return load_held_out(rows.held_out, schema, given, "test")
    return load_held_out((rows.held_out, source.target), schema, given, "held-out")


def _held_out_name(rows: _Rows) -> str:
    if rows.share:
        return f"Held out, {format_share(rows.share)} of the data"
    return f"Held out, {Path(rows.held_out).name}" if is_path(rows.held_out) else "Held out"


def _grow_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in only(Learning, options).items()
        if name not in _OF_THE_WHOLE_TREE and (name != "holdout" or isinstance(value, Real))
    }


def _fitted_starts(source: Source, training: Frame, options: Mapping[str, Any]) -> dict[str, Start]:
    def fitted(label: str, **changes: Any) -> Step:
        given = source.options | only(Learning, options) | changes
        tree = fit(training, source.target, **given)
        code = call("pt.fit", TRAINING, source.target, **_by_name(given))
        return Step(tree._model, f"Started from: {label.lower()}.", (f"tree = {code}",), 0)

    return {
        "default": Start(_DEFAULT, cache(partial(fitted, _DEFAULT))),
        "leaf": Start(_LEAF, cache(partial(fitted, _LEAF, max_depth=0, first_split=None))),
    }


def _saved_starts(
    saved: _Saved, training: Frame, data_options: Mapping[str, Any], options: Mapping[str, Any]
) -> dict[str, Start]:
    tree, code = saved.tree.refit(training, **data_options), [f"tree = {saved.code}"]
    if _content(tree) != _content(saved.tree):
        code.append("tree = " + call("tree.refit", TRAINING, **data_options))

    def step(label: str, changed: Tree, *more: str) -> Step:
        lines = (*code, *(f"tree = {line}" for line in more))
        return Step(changed._model, f"Started from: {label.lower()}.", lines, 0)

    def grown() -> Step:
        given = _grow_options(options) | dict(data_options)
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


def _opening(
    data: Any,
    target: Any,
    source: Source,
    rows: _Rows,
    reading: Mapping[str, Any],
    seed: int,
    saved: _Saved | None,
) -> list[str]:
    """The script's first lines. What was given in memory, it can only ask for by name."""
    given = _by_name({"data": data, "target": target if is_vector(target) else source.target})
    keywords = {"share": rows.share, "seed": seed if rows.share else None, **_by_name(reading)}
    lines = ['"""Rebuilds a tree that was edited by hand."""', ""]
    lines += ["import io", ""] * (saved is not None and saved.is_embedded)
    lines += ["import plaintree as pt", ""]
    if names := [each.text for each in (given | keywords).values() if isinstance(each, Code)]:
        lines.append(f"# First define, as they were given to the editor: {', '.join(names)}.")
    parts = "training, held_out" if rows.share else "training, _"
    return [*lines, f"{parts} = {call('pt.hold_out', *given.values(), **keywords)}"]


def _by_name(given: Mapping[str, Any]) -> dict[str, Any]:
    """Tables, and values for each row, become variables."""

    def is_in_memory(name: str, value: Any) -> bool:
        if name in ("data", "holdout"):
            return not isinstance(value, Real | str | os.PathLike) or value == "-"
        return name in ("target", *options_of(RowRoles)) and is_vector(value)

    return {name: Code(name) if is_in_memory(name, each) else each for name, each in given.items()}
