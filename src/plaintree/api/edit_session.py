"""Read the editor's rows and hold some out, noting the Python that does the same."""

import warnings
from collections.abc import Mapping
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from plaintree.api.edit_starts import (
    Saved,
    by_name,
    fitted_starts,
    grow_options,
    refuse_contrary_options,
    saved_starts,
    saved_tree,
)
from plaintree.api.editing import load_for_editing
from plaintree.api.fit import settled
from plaintree.api.hold_out import SHARE, USUAL_SHARE, Source, open_source, parted
from plaintree.api.inputs import is_path, load_held_out
from plaintree.api.tree import Tree
from plaintree.data.frames import Frame
from plaintree.data.roles import is_vector
from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.editor.history import History, ModelFile
from plaintree.editor.script import Code, call
from plaintree.editor.session import Material, Session
from plaintree.errors import PlaintreeError, PlaintreeWarning, warn
from plaintree.evaluation.training_rows import is_training_data
from plaintree.learn.folds import FEW_ROWS
from plaintree.options.keywords import only
from plaintree.options.table import Reading, RowRoles, TableOptions
from plaintree.output import PathLike, refuse_binary_name, refuse_overwriting
from plaintree.text import format_share
from plaintree.tree.graft import with_schema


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
    saved = saved_tree(model, file, start, options)
    reading = only(TableOptions, settled(options))
    if saved is not None:
        target = saved.tree.target if target is None else target
        reading = _beside(_kept_roles(saved.tree), only(RowRoles, options)) | reading
        reading |= {"task": "regression"} if saved.tree._model.is_poisson else {}
    source, seed = open_source(data, target, reading), options.get("seed", 0)
    if saved is None:
        data_options: dict[str, Any] = {}
        rows = _rows(source, test, seed, has_seen_all=False)
        starts = fitted_starts(source, rows.training, options)
    else:
        data_options = _data_options(saved.tree, source, options)
        rows = _rows(source, test, seed, _was_fitted_on(saved.tree, source.frame, data_options))
        refuse_contrary_options(saved, source, rows.training, options)
        start, starts = "saved", saved_starts(saved, rows.training, data_options, options)
    first = starts[start].make()
    notes = [*(saved.notes if saved else ()), *rows.notes]
    if saved is not None and first.model.edits != saved.tree._model.edits:
        if saved.is_unasked:
            raise PlaintreeError(
                f"{output} holds a tree that was fitted on other rows, or with other rows held "
                "out. To carry it over to these, give it as the model too. To start afresh, give "
                "the output another name."
            )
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
        grow_options=grow_options(options),
        threads=options.get("threads"),
    )
    session = Session(material, History(first, file))
    session.scores(first.model)  # A fault in the test rows is found before anything is written.
    if not rows.share and session.held_out and _are_same_rows(session.held_out, session.training):
        raise PlaintreeError(
            "test holds the very rows that the tree learns from. Give other rows, or a share to "
            "hold out, which may be 0."
        )
    if file is not None and not file.path.exists():
        file.save(first.model)
    return session


def _are_same_rows(test: Table, training: Table) -> bool:
    pairs = zip((test.target, *test.columns), (training.target, *training.columns), strict=True)
    return all(np.array_equal(one, other, equal_nan=True) for one, other in pairs)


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


def _opening(
    data: Any,
    target: Any,
    source: Source,
    rows: _Rows,
    reading: Mapping[str, Any],
    seed: int,
    saved: Saved | None,
) -> list[str]:
    """The script's first lines. What was given in memory, it can only ask for by name."""
    given = by_name({"data": data, "target": target if is_vector(target) else source.target})
    keywords = {"share": rows.share, "seed": seed if rows.share else None, **by_name(reading)}
    lines = ['"""Rebuilds a tree that was edited by hand."""', ""]
    lines += ["import io", ""] * (saved is not None and saved.is_embedded)
    lines += ["import plaintree as pt", ""]
    if names := [each.text for each in (given | keywords).values() if isinstance(each, Code)]:
        lines.append(f"# First define, as they were given to the editor: {', '.join(names)}.")
    parts = "training, held_out" if rows.share else "training, _"
    return [*lines, f"{parts} = {call('pt.hold_out', *given.values(), **keywords)}"]
