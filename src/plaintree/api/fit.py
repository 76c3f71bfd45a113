"""Fit a tree."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from plaintree.api import batches
from plaintree.api.inputs import load_held_out, load_table
from plaintree.api.tree import Tree
from plaintree.data.counts import roles_as_taken
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError, warn
from plaintree.options import Options
from plaintree.options.keywords import check_values, only, takes_options
from plaintree.options.table import FitOptions, Learning, TableOptions
from plaintree.tree.fit_options import kept_roles
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from plaintree.batch.encoder import BatchEncoder

_CLASSIFIERS = ("id3", "c45")


@takes_options
def fit(data: Any, target: Any = None, **options: Unpack[FitOptions]) -> Tree:
    """Learn one decision tree. An option left as None takes the algorithm's own default.

    data: A path or a pattern of paths, a pandas, polars, Arrow or Dask table, a dict of
        columns, a list of dicts, a list of rows or a 2-D array.
    target: A column's name (default: the last column), or a label for each row.

    >>> tree = pt.fit(pt.example("play-tennis"), "play", algorithm="id3")
    >>> tree.predict({"outlook": "rain", "wind": "strong"})
    'no'
    """
    return fit_and_announce(data, target, options, lambda _: None)


def fit_and_announce(
    data: Any,
    target: Any,
    given: Mapping[str, Any],
    announce: Callable[["Table | BatchEncoder"], None],
) -> Tree:
    """`announce` hears what was read, before any note on it and before the tree is grown."""
    given = settled(given)
    if not batches.needs_batches(data, given):
        table = load_table(data, target, **only(TableOptions, given))
        announce(table)
        model = fit_table(table, options_for(table, given))._model
        return _remembering(model, roles_as_taken(given, table))

    def surveyed(encoder: "BatchEncoder", _: Options) -> Options:
        announce(encoder)
        return options_for(encoder.outline, given)

    options = Options(**only(Learning, given))
    return _remembering(batches.fit_in_batches(data, target, options, given, surveyed), given)


def _remembering(model: Model, given: Mapping[str, Any]) -> Tree:
    """The tree, which knows where its rows had their weights and other roles from."""
    return Tree(replace(model, fit_options={**(model.fit_options or {}), **kept_roles(given)}))


def fit_table(table: Table, options: Options) -> Tree:
    from plaintree.learners.dispatch import learn

    return Tree(learn(table, options))


def prepare(
    data: Any, target: Any = None, *, quiet_on: str | None = None, **given: Any
) -> tuple[Table, Options]:
    """The table in memory and the learner's options. Notes that end in `quiet_on` do not warn."""
    given = settled(given)
    table = load_table(data, target, **only(TableOptions, given))
    return table, options_for(table, given, quiet_on)


def settled(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options, checked, with those that they imply."""
    given = check_values(given)
    if "exposure" in given and given.setdefault("criterion", "poisson") != "poisson":
        raise PlaintreeError("exposure applies only with criterion='poisson'.")
    if given.get("criterion") == "poisson":
        return {"task": "regression"} | given
    return ({"task": "classification"} if given.get("algorithm") in _CLASSIFIERS else {}) | given


def options_for(table: Table, given: Mapping[str, Any], quiet_on: str | None = None) -> Options:
    """Warn of the table's notes, then read any holdout data as the table was read."""
    for note in table.notes:
        if not (quiet_on and note.endswith(quiet_on)):
            warn(note)
    options, schema = Options(**only(Learning, given)), table.schema
    if options.holdout is not None and not isinstance(options.holdout, Real | Table):
        holdout = load_held_out(options.holdout, schema, given, "holdout")
        if holdout.schema.classes != schema.classes:  # No tree gets a new class right.
            known = np.flatnonzero(holdout.target < len(schema.classes))
            if not len(known):
                raise PlaintreeError("The holdout data has no class that the training data has.")
            holdout = replace(holdout.take(known), schema=schema)
        options = replace(options, holdout=holdout)
    return options
