"""The schema of a typed tree: from its keys alone, or from a table with room for its values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import Any

from plaintree.data.levels import LevelFinder
from plaintree.data.schema import TEMPORAL, Column, Kind, Level, Schema
from plaintree.data.values import EXACT_IN_A_FLOAT, level_order, quoted, read_number
from plaintree.errors import PlaintreeError
from plaintree.tree.conditions import format_cut, format_level, parse_cut
from plaintree.typed.keys import Key, cut_of, plain_key, read_key
from plaintree.typed.outline import Question


def questions_by_column(nodes: Sequence[Question | Level]) -> dict[str, list[Question]]:
    found: dict[str, list[Question]] = {}
    for node in nodes:
        if isinstance(node, Question):
            found.setdefault(node.column, []).append(node)
    return found


def keys_of(question: Question, column: Column) -> list[Key]:
    """A level of the column is itself, however like a condition it looks, as `<=30` does."""
    levels = set(column.levels) if column.has_levels else set()
    keys = [plain_key(key) if key in levels else read_key(key) for key in question.keys]
    if column.kind != "category":
        return keys
    pairs = zip(question.keys, keys, strict=True)
    return [plain_key(given) if key.bounds else key for given, key in pairs]


def names_levels(questions: Iterable[Question]) -> bool:
    """Whether the keys treat their column as a category."""
    return any(read_key(key).names for question in questions for key in question.keys)


def schema_from_keys(
    nodes: Sequence[Question | Level], target: str, classifies: bool, orders: Mapping[Any, Any]
) -> Schema:
    columns = [
        Column(name, "ordered", tuple(orders[name]), declared=True)
        if name in orders
        else _column_from_keys(name, questions)
        for name, questions in questions_by_column(nodes).items()
    ]
    answers = {node for node in nodes if not isinstance(node, Question)}
    classes = tuple(sorted(answers, key=level_order)) if classifies else ()
    # The order of the questions is that of no table, so the header names no input.
    return Schema(tuple(columns), target, classes, header=(target,))


def in_order(schema: Schema, names: Sequence[str]) -> Schema:
    """The schema of a table with these inputs, of which the tree may ask about only some."""
    asked = dict(zip(schema.names, schema.columns, strict=True))
    if lacking := asked.keys() - set(names):
        raise PlaintreeError(f"columns lacks {quoted(min(lacking))}, which the tree asks about.")
    if len(set(names)) < len(names):
        raise PlaintreeError("columns names a column twice.")
    columns = tuple(asked.get(name, Column(name, "category", partial=True)) for name in names)
    return replace(schema, columns=columns, header=(*names, schema.target))


def with_typed_values(schema: Schema, nodes: Sequence[Question | Level]) -> Schema:
    """The schema, with any level or class that only the tree has after its own."""
    questions, columns = questions_by_column(nodes), list(schema.columns)
    for index, column in enumerate(columns):
        keys = [key for each in questions.get(column.name, ()) for key in keys_of(each, column)]
        if column.kind == "category":
            column = _with_levels(column, [name for key in keys for name in key.names])
        has_blanks = column.has_blanks or any(key.blank for key in keys)
        columns[index] = replace(column, has_blanks=has_blanks)
    classes = schema.classes
    if classes:
        answers = [node for node in nodes if not isinstance(node, Question)]
        classes = _with_levels(schema.target_column, answers).levels
    return replace(schema, columns=tuple(columns), classes=classes)


def _with_levels(column: Column, names: Sequence[Level]) -> Column:
    """A new name that is close to a level which the tree never names is taken for a slip."""
    finder = LevelFinder(column)
    codes = {name: finder.code(name) for name in names}
    named = set(codes.values())
    unnamed = [format_level(level) for code, level in enumerate(column.levels) if code not in named]
    new = [name for name, code in codes.items() if code < 0]
    for name in new:
        if near := _near_misses(format_level(name), unnamed):
            raise PlaintreeError(
                f"The tree has {quoted(name)}, which is not a value of {quoted(column.name)}. "
                f"Did you mean {quoted(near[0])}?"
            )
    return replace(column, levels=(*column.levels, *new))


def _near_misses(name: str, levels: list[str]) -> list[str]:
    """A short word is close to nothing by its share of letters, so case and swaps count too."""
    letters = sorted(name.casefold())
    jumbled = [each for each in levels if name.isalpha() and sorted(each.casefold()) == letters]
    return jumbled or get_close_matches(name, levels, n=1, cutoff=0.75)


def _column_from_keys(name: str, questions: list[Question]) -> Column:
    cuts = [cut_of(list(map(read_key, each.keys))) for each in questions]
    texts = [cut[0] for cut in cuts if cut and cut[0] is not None]
    if all(cuts) and texts and (column := _column_for_cuts(name, texts)):
        return column
    read = [read_key(key) for each in questions for key in each.keys]
    if any(
        not cut and len(each.keys) == 2 and all(map(_bounds_a_number, each.keys))
        for each, cut in zip(questions, cuts, strict=True)
    ):
        raise PlaintreeError(
            f"The two branches of {quoted(name)} must meet at the same number, as '<= 5' and "
            "'> 5' do."
        )
    ordinal = [key for key in read if key.bounds and key.bounds[0][1][:1].isalpha()]
    if ordinal or (any(cuts) and texts and _column_for_cuts(name, texts)):
        raise PlaintreeError(
            f"The branches of {quoted(name)} are neither a number cut in two nor values of a "
            "category. If its values have an order, give it with ordered, or give the data."
        )
    keys = [key for each in questions for key in keys_of(each, Column(name, "category"))]
    levels = _levels_named(keys)
    return Column(name, "category", levels, partial=any(key.negated for key in keys))


def _bounds_a_number(key: Level) -> bool:
    return any(read_number(value) is not None for _, value in read_key(key).bounds)


def _column_for_cuts(name: str, texts: list[str]) -> Column | None:
    numbers: list[Any] = list(map(read_number, texts))
    if all(type(each) is int for each in numbers) and max(map(abs, numbers)) >= EXACT_IN_A_FLOAT:
        return Column(name, "integer", tuple(sorted(set(numbers))))
    if all(type(each) in (int, float) for each in numbers):
        return Column(name, "number")
    kinds: Iterable[Kind] = TEMPORAL  # type: ignore[assignment]
    for column in (Column(name, kind) for kind in kinds):
        try:
            if all(format_cut(column, parse_cut(column, text)) == text for text in texts):
                return column
        except PlaintreeError:
            continue
    return None


def _levels_named(keys: list[Key]) -> tuple[Level, ...]:
    """A level that is a key keeps its type. Those in sets are text, or numbers if all are."""
    values = {format_level(key.names[0]): key.names[0] for key in keys if key.is_plain}
    texts = dict.fromkeys(format_level(name) for key in keys for name in key.names)
    numbers = {text: read_number(text) for text in texts}
    are_numbers = all(n is not None and format_level(n) == text for text, n in numbers.items())
    if are_numbers and not any(isinstance(each, str) for each in values.values()):
        values = {text: n for text, n in numbers.items() if n is not None} | values
    # Each set lists its levels in the column's order.
    order = TopologicalSorter({text: list[str]() for text in texts})
    for key in keys:
        for earlier, later in zip(key.names, key.names[1:], strict=False):
            order.add(format_level(later), format_level(earlier))
    try:
        ordered = list(order.static_order())
    except CycleError:
        ordered = list(texts)
    return tuple(dict.fromkeys(values.get(text, text) for text in ordered))
