"""A model from an outline, and its counts from a table."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from math import inf, isfinite, nan
from operator import ge, gt, le, lt

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.data.levels import LevelFinder
from plaintree.data.schema import Column, Level, Schema
from plaintree.data.table import Table
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError, suggestion
from plaintree.shaping.recount import Recount
from plaintree.shaping.sample import Sample
from plaintree.tree.conditions import parse_cut
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import BLEND, LABEL_TOLERANCE, LEVEL, NODE, PASS, STOP, TEST, TYPED, Model
from plaintree.typed.columns import keys_of
from plaintree.typed.keys import Key, cut_of
from plaintree.typed.outline import Question

_TIE_BREAK = 10 * LABEL_TOLERANCE
_COMPARISONS = {"<=": le, "<": lt, ">=": ge, ">": gt}


def uncounted_model(outline: Sequence[Question | Level], schema: Schema) -> Model:
    """A row that no branch takes stops, and is given what most of the leaves below it say."""
    places = {name: index for index, name in enumerate(schema.names)}
    questions = [(n, each) for n, each in enumerate(outline) if isinstance(each, Question)]
    keys = {n: keys_of(each, schema.columns[places[each.column]]) for n, each in questions}
    # Learners that group levels pass on a level that no group has, and print it as still possible.
    has_groups = any(key.negated or len(key.names) > 1 for each in keys.values() for key in each)
    tests, listed, n_listed = np.zeros(len(questions), TEST), [np.empty(0, LEVEL)], 0
    tests["unseen"], tests["rest"], tests["agreement"] = STOP, PASS if has_groups else STOP, 1
    children = {}
    for test, (node, question) in zip(tests, questions, strict=True):
        test["column"] = places[question.column]
        column, order = schema.columns[test["column"]], list(range(len(question.keys)))
        if column.has_levels:
            listed.append(_set_levels(test, question, column, keys[node]))
            test["first_level"], test["n_levels"] = n_listed, len(listed[-1])
            n_listed += len(listed[-1])
        elif _set_cut(test, question, column, keys[node]):
            order.reverse()
        takers = [branch for branch, place in enumerate(order) if keys[node][place].blank]
        if len(takers) > 1:
            raise _fault(question, "has two branches for missing values")
        test["blank"] = takers[0] if takers else PASS
        children[node] = [question.first_child + place for place in order]
    walked = [0]
    for node in walked:  # The list grows as it is read.
        walked += children.get(node, ())
    test_of = {node: place for place, (node, _) in enumerate(questions)}
    tests = tests[[test_of[node] for node in walked if node in test_of]]
    nodes = np.zeros(len(walked), NODE)
    nodes["n_children"] = [len(children.get(node, ())) for node in walked]
    nodes["n_tests"], nodes["fallback"] = nodes["n_children"] > 0, STOP
    nodes["competitor_column"], nodes["competitor_cut"] = -1, nan
    counts = np.zeros((len(nodes), len(schema.classes) or 1))
    levels = np.concatenate(listed)
    criterion = "entropy" if schema.classes else "squared_error"
    model = Model(schema, TYPED, criterion, nodes, tests, levels, counts, counts, counts)
    return replace(model, values=_values(model, [outline[node] for node in walked]), fit_options={})


def counted_model(model: Model, table: Table, threads: int | None) -> Model:
    """The model with the table's counts. Each leaf keeps the answer that was typed.

    A row with a missing value is shared among the branches, as id3 shares it. In regression it
    takes the largest branch.
    """
    nodes, sample = model.nodes.copy(), Sample(table)
    inner = nodes["n_children"] > 0
    if model.schema.classes:
        nodes["fallback"][inner] = BLEND
        nodes["share"][1:] = 1 / nodes["n_children"][model.parent[1:]]
    else:
        sizes = Recount(model, sample, threads).model().weights[:, 0]
        for node in np.flatnonzero(inner).tolist():
            nodes["fallback"][node] = sizes[model.children(node)].argmax()
    counted = Recount(replace(model, nodes=nodes), sample, threads).model()
    values, nodes = counted.values.copy(), counted.nodes.copy()
    differs = ~inner & (counted.labels != model.labels if model.schema.classes else True)
    if not model.schema.classes:
        nodes["adjustment"][differs] = (model.values - values)[differs, 0]
    values[differs] = model.values[differs]
    if model.schema.classes:  # Where the typed class ties for most, a hair's breadth settles it.
        own = (counted.values * model.values).sum(axis=1)
        tied = differs & (own >= counted.values.max(axis=1) - LABEL_TOLERANCE)
        values[tied] = counted.values[tied] * (1 - _TIE_BREAK) + model.values[tied] * _TIE_BREAK
    return replace(counted, nodes=nodes, values=values, data_notes=table.notes)


def _values(model: Model, outline: Sequence[Question | Level]) -> Floats:
    leaves, classes = np.flatnonzero(model.nodes["n_children"] == 0), model.schema.classes
    answers = [each for each in outline if not isinstance(each, Question)]
    totals = np.zeros((model.n_nodes, len(classes) or 2))
    if classes:
        totals[leaves, list(map(LevelFinder(model.schema.target_column).code, answers))] = 1
        values = np.zeros_like(totals)
        values[np.arange(model.n_nodes), subtree_sums(model, totals).argmax(axis=1)] = 1
        return values
    for answer in answers:
        if isinstance(answer, str) or not isfinite(answer):
            raise PlaintreeError(f"A leaf of a regression tree needs a number, not {answer!r}.")
    totals[leaves, 0], totals[leaves, 1] = answers, 1
    sums = subtree_sums(model, totals)
    return sums[:, :1] / sums[:, 1:]


def _set_cut(test: np.void, question: Question, column: Column, keys: list[Key]) -> int:
    """Returns the place of the key for the low side, which a model has first."""
    if (found := cut_of(keys)) is None:
        raise _fault(question, "must cut its number in two, with keys such as '<= 5' and '> 5'")
    text, strict, low = found
    cut = inf if text is None else parse_cut(column, text)
    if column.kind == "integer" and isfinite(cut):
        cut, strict = max(bisect_right(column.levels, cut - strict) - 1, 0), False
    test["cut"], test["strict"] = cut, strict
    return low


def _set_levels(test: np.void, question: Question, column: Column, keys: list[Key]) -> Array:
    """Returns the levels that the test lists."""
    finder, branches = LevelFinder(column), np.full(len(column.levels), -1)

    def code(name: Level) -> int:
        if (found := finder.code(name)) < 0:
            hint = suggestion(name, column.levels)
            raise PlaintreeError(f"{quoted(name)} is not a value of {quoted(column.name)}.{hint}")
        return found

    # Named levels are placed first, since a range or a "not" is only of those that come so far.
    for branch, key in sorted(enumerate(keys), key=lambda pair: pair[1].negated):
        takes = np.zeros(len(branches), np.bool_) | bool(key.bounds)
        takes[list(map(code, key.names))] = True
        for sign, name in key.bounds:
            takes &= _COMPARISONS[sign](np.arange(len(takes)), code(name))
        takes ^= key.negated
        if (twice := np.flatnonzero(takes & (branches >= 0))).size:
            raise _fault(question, f"has two branches for {quoted(column.levels[twice[0]])}")
        branches[takes] = branch
        if key.negated or key.unseen:
            test["unseen"] = branch
    test["cut"] = nan
    codes = np.flatnonzero(branches >= 0)
    levels = np.empty(len(codes), LEVEL)
    levels["code"], levels["branch"] = codes, branches[codes]
    return levels


def _fault(question: Question, fault: str) -> PlaintreeError:
    keys = ", ".join(map(quoted, question.keys[:6]))
    return PlaintreeError(f"The question on {quoted(question.column)} ({keys}) {fault}.")
