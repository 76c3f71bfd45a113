"""A tree as a Python module with no dependencies."""

from collections import deque
from collections.abc import Iterable
from math import isinf

import numpy as np

from plaintree.data.schema import Column, Level
from plaintree.export import python_parts
from plaintree.export.decisions import DecisionNode, Outcome, comparisons, decision_nodes, moment_at
from plaintree.tree.conditions import Condition
from plaintree.tree.model import BLEND, LABEL_TOLERANCE, STOP, Model

_INDENT = "    "
_MOST_NESTED = 10  # Deeper nodes start a new function: Python allows 100 levels, readers fewer.
_MOST_BRANCHES_IN_TURN = 16  # More than this are looked up in a dict.


def to_python(model: Model) -> str:
    schema = model.schema
    constants = [f"TARGET = {_literal(schema.target)}"]
    if schema.classes:
        costs = None if model.costs is None else model.costs.tolist()
        constants += [
            f"CLASSES = [{_literals(schema.classes)}]",
            f"COSTS = {costs}  # By actual class, then by predicted class.",
            f"TOLERANCE = {LABEL_TOLERANCE}  # Of classes this close, the first is predicted.",
        ]
    required = (schema.columns[index].name for index in model.split_columns)
    constants.append(f"REQUIRED = [{_literals(required)}]")
    readers = (
        f"{_literal(column.name)}: {_reader(column)}"
        for column in (schema.columns[index] for index in model.used_columns)
    )
    tree = _Functions(model)
    sections = [
        python_parts.HEAD + "\n" + "\n".join(constants),
        python_parts.CLASSIFIER if schema.classes else python_parts.REGRESSOR,
        python_parts.TREE,
        *tree.functions,
        python_parts.WALK,
        _dict("_READERS", readers),
        *tree.tables,
        _answers(model, sorted(tree.ends)),
    ]
    return "\n\n\n".join(section.rstrip("\n") for section in sections) + "\n"


class _Functions:
    """The source of the tree's functions, and the nodes that they can give."""

    def __init__(self, model: Model) -> None:
        self.functions: list[str] = []
        self.tables: list[str] = []
        self.ends: set[int] = set()
        self._decisions = decision_nodes(model)
        self._waiting = deque([0])
        self._named = {0}
        if model.schema.classes:
            names = list(map(_literal, model.schema.classes))
            self._comments = [names[label] for label in model.labels.tolist()]
        else:
            self._comments = [f"{mean:.6g}" for mean in model.values[:, 0].tolist()]
        while self._waiting:
            node = self._waiting.popleft()
            self._lines = [f"def _node_{node}(row):"]
            self._write(node, 1, 0)
            self.functions.append("\n".join(self._lines))

    def _write(self, node: int, n_indents: int, depth: int) -> None:
        """Add lines that always return. `depth` counts the nodes above it in this function."""
        indent = _INDENT * n_indents
        if (decision := self._decisions.get(node)) is None:
            self._lines.append(f"{indent}return {self._end(node)}  # {self._comments[node]}")
            return
        outcomes = decision.outcomes
        if len(outcomes) > _MOST_BRANCHES_IN_TURN and not decision.surrogates:
            outcomes = self._look_up(node, decision, indent)
        for outcome in outcomes:
            is_last = outcome is outcomes[-1]
            if not is_last:
                self._lines.append(f"{indent}if {_takes(decision, outcome, indent)}:")
            inner = n_indents if is_last else n_indents + 1
            start = f"{_INDENT * inner}return"
            if outcome.to == BLEND:
                shares = (f"({self._step(to)}, {share!r})" for to, share in decision.shares.items())
                self._lines.append(f"{start} {node}, [{', '.join(shares)}]")
            elif outcome.to == STOP:
                self._lines.append(f"{start} {self._end(node)}  # {self._comments[node]}")
            elif outcome.to in self._decisions and (
                outcome.to in decision.shares or depth >= _MOST_NESTED
            ):
                self._lines.append(f"{start} {self._step(outcome.to)}")
            else:
                self._write(outcome.to, inner, depth + 1)

    def _look_up(self, node: int, decision: DecisionNode, indent: str) -> list[Outcome]:
        """Send the known levels on by a dict. Return the outcomes left for other values."""
        column = decision.split.column
        entries = (
            f"{_literal(column.levels[code])}: {self._step(outcome.to)}"
            for outcome in decision.outcomes
            if outcome.to >= 0
            for code in sorted(outcome.condition.codes or ())
        )
        table, value = f"_BRANCHES_{node}", _value(column)
        self.tables.append(_dict(table, entries))
        self._lines.append(f"{indent}if {value} in {table}:")
        self._lines.append(f"{indent}{_INDENT}return {table}[{value}]")
        return [o for o in decision.outcomes if o.to < 0 or o.condition.blank or o.condition.unseen]

    def _end(self, node: int) -> int:
        self.ends.add(node)
        return node

    def _step(self, node: int) -> str:
        if node not in self._decisions:
            return str(self._end(node))
        if node not in self._named:
            self._named.add(node)
            self._waiting.append(node)
        return f"_node_{node}"


def _takes(decision: DecisionNode, outcome: Outcome, indent: str) -> str:
    if not decision.surrogates:
        return _meets(outcome.condition)
    *clauses, (last, _) = decision.clauses(outcome)
    lines = [f"({_meets(sent)}) if {_meets(decided)} else" for sent, decided in clauses]
    inner = "".join(f"{indent}{_INDENT}{line}\n" for line in [*lines, _meets(last)])
    return f"(\n{inner}{indent})"


def _meets(condition: Condition) -> str:
    column, value = condition.column, _value(condition.column)
    if condition.codes is not None:
        return _meets_levels(condition, condition.codes, value)
    if not condition.has_values:
        return f"{value} is MISSING" if condition.blank else "False"
    tests = " and ".join(
        f"{value} {sign} {_cut(column, cut)}" for sign, cut in comparisons(condition)
    )
    if not tests:
        return "True" if condition.blank else f"{value} is not MISSING"
    return f"{tests} or {value} is MISSING" if condition.blank else tests


def _meets_levels(condition: Condition, codes: frozenset[int], value: str) -> str:
    """Whichever of the values that meet it and the values that do not are fewer to list."""
    negated = 2 * (len(codes) + condition.blank + condition.unseen) > len(condition.possible) + 2
    levels = condition.column.levels
    listed = [_literal(levels[n]) for n in sorted(condition.possible - codes if negated else codes)]
    specials = {"MISSING": condition.blank, "UNSEEN": condition.unseen}
    # A set of literals alone is built once, not at each call.
    tests = [
        f"{value} is {'not ' * negated}{name}" for name, met in specials.items() if met != negated
    ]
    if len(listed) == 1:
        tests.insert(0, f"{value} {'!=' if negated else '=='} {listed[0]}")
    elif listed:
        tests.insert(0, f"{value} {'not in' if negated else 'in'} {{{', '.join(listed)}}}")
    return (" and " if negated else " or ").join(tests) or str(negated)


def _value(column: Column) -> str:
    return f"row[{_literal(column.name)}]"


def _cut(column: Column, cut: float | int) -> str:
    if column.kind == "date":
        return repr(moment_at(column, cut).date()).removeprefix("datetime.")
    if column.kind == "datetime":
        return repr(moment_at(column, cut)).removeprefix("datetime.")
    return _literal(cut)


def _reader(column: Column) -> str:
    if column.has_levels:
        return f"_one_of([{_literals(column.levels)}])"
    return python_parts.READERS[column.kind]


def _answers(model: Model, nodes: list[int]) -> str:
    if not model.schema.classes:
        means = model.values[nodes, 0].tolist()
        return _dict("_ANSWERS", map("{}: {!r}".format, nodes, means))
    values = model.values[nodes]
    rows, places = np.nonzero(values)
    shares: list[dict[int, float]] = [{} for _ in nodes]
    found = zip(rows.tolist(), places.tolist(), values[rows, places].tolist(), strict=True)
    for row, place, share in found:
        shares[row][place] = share
    comment = "# For each node, the probabilities that are not 0, by their place in CLASSES.\n"
    return comment + _dict("_ANSWERS", map("{}: {!r}".format, nodes, shares))


def _dict(name: str, entries: Iterable[str]) -> str:
    return "\n".join([f"{name} = {{", *(f"{_INDENT}{entry}," for entry in entries), "}"])


def _literal(value: Level) -> str:
    if isinstance(value, float) and isinf(value):
        return f"float('{value}')"
    return repr(value)


def _literals(values: Iterable[Level]) -> str:
    return ", ".join(map(_literal, values))
