"""From nested dicts, and any data that comes with them, to a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from plaintree.api.inputs import open_training_data, refuse_without_data
from plaintree.data.load import encode_table
from plaintree.data.roles import names_in
from plaintree.data.schema import Level
from plaintree.data.table import Table
from plaintree.data.values import is_many, quoted
from plaintree.errors import PlaintreeError, suggestion, warn
from plaintree.text import counted
from plaintree.tree.edit import tidied
from plaintree.tree.fit_options import kept_roles
from plaintree.tree.model import Model
from plaintree.typed.build import counted_model, uncounted_model
from plaintree.typed.columns import (
    in_order,
    names_levels,
    questions_by_column,
    schema_from_keys,
    with_typed_values,
)
from plaintree.typed.outline import Question, read_outline

_WITHOUT_DATA = ("task", "ordered", "columns")


def typed_model(nested: Any, data: Any, target: Any, options: Mapping[str, Any]) -> Model:
    outline = read_outline(nested)
    if data is not None:
        table = table_for(outline, data, target, options)
        table = replace(table, schema=with_typed_values(table.schema, outline))
        model = counted_model(uncounted_model(outline, table.schema), table, options.get("threads"))
        _warn_of_rows_without_a_branch(model)
        return replace(tidied(model), fit_options=kept_roles(options))
    refuse_without_data(**{name: options[name] for name in options if name not in _WITHOUT_DATA})
    if is_many(target):
        raise PlaintreeError("Without data, target is the name of what the tree predicts.")
    classifies = options.get("task", _task_of(outline)) != "regression"
    name = "target" if target is None else str(target)
    schema = schema_from_keys(outline, name, classifies, options.get("ordered", {}))
    if "columns" in options:
        schema = in_order(schema, [str(each) for each in options["columns"] if str(each) != name])
    return uncounted_model(outline, with_typed_values(schema, outline))


def _warn_of_rows_without_a_branch(model: Model) -> None:
    """They are in no leaf, so the leaves' counts would not add up."""
    rows = model.rows.sum(axis=1)
    for node in range(model.n_nodes):
        children = model.children(node)
        if len(children) and (lost := round(rows[node] - rows[children].sum())):
            column = quoted(model.schema.names[model.column_at(node)])
            warn(f"At node {node}, {column} has no branch for {counted(lost, 'row')} of the data.")


def table_for(
    outline: Sequence[Question | Level], data: Any, target: Any, options: Mapping[str, Any]
) -> Table:
    """The rows, read as the tree treats them: a number whose keys are values is a category."""
    task, questions = _task_of(outline), questions_by_column(outline)
    options = ({"task": task} if task else {}) | dict(options)
    frame = open_training_data(data, target, options)
    table = encode_table(frame, target, options)
    for name in questions:
        if name not in table.schema.names:
            why = "has no such column." + suggestion(name, frame.positions)
            if name in frame.positions:
                why = "does not have it as an input. Check target, ignore and features."
            raise PlaintreeError(f"The tree asks about {quoted(name)}, but the data {why}")
    categories = [
        column.name
        for column in table.schema.columns
        if not column.has_levels and names_levels(questions.get(column.name, ()))
    ]
    if categories:
        options["categorical"] = [*names_in(options.get("categorical")), *categories]
        table = encode_table(frame, target, options)
    for note in table.notes:
        warn(note)
    return table


def _task_of(outline: Sequence[Question | Level]) -> str | None:
    """None for leaves such as 3.0, which could be classes or means."""
    answers = [node for node in outline if not isinstance(node, Question)]
    if any(isinstance(each, str | bool) for each in answers):
        return "classification"
    return "regression" if any(isinstance(each, float) and each % 1 for each in answers) else None
