"""A tree as a Python module with no dependencies."""

from collections import deque
from collections.abc import Iterable
from math import isinf

import numpy as np

from plaintree.data.levels import LevelFinder
from plaintree.data.notation.clocks import CLOCK_PATTERN
from plaintree.data.notation.column_reader import ColumnReader
from plaintree.data.notation.spellings import NO_VALUE, SPACES, tidy
from plaintree.data.schema import CLOCKS, MOMENTS, TEMPORAL, WITH_LEVELS, Column, Level
from plaintree.data.values import MICROSECONDS_A_SECOND
from plaintree.export import python_parts, python_readers
from plaintree.export.decisions import DecisionNode, Outcome, comparisons, decision_nodes, moment_at
from plaintree.tree.conditions import Condition
from plaintree.tree.model import BLEND, LABEL_TOLERANCE, STOP, Model

_INDENT = "    "
_MOST_NESTED = 10  # Deeper nodes start a new function: Python allows 100 levels, readers fewer.
_MOST_BRANCHES_IN_TURN = 16  # More than this are looked up in a dict.
_READERS = {
    **dict.fromkeys(("number", "integer"), "_number"),
    **dict.fromkeys(CLOCKS, "_duration"),
    "date": "_date",
    "datetime": "_moment",
}
_READING_PARTS = {
    ("number", "integer"): python_readers.NUMBERS,
    MOMENTS: python_readers.MOMENTS,
    CLOCKS: python_readers.CLOCKS,
    WITH_LEVELS: python_readers.LEVELS,
}


def to_python(model: Model) -> str:
    schema = model.schema
    constants = [f"TARGET = {_literal(schema.target)}"]
    if model.is_poisson:
        constants[0] += "  # Predicted as a rate: multiply by a row's exposure."
    if schema.classes:
        costs = None if model.costs is None else model.costs.tolist()
        constants += [
            f"CLASSES = [{_literals(schema.classes)}]",
            f"COSTS = {costs}  # By actual class, then by predicted class.",
            f"TOLERANCE = {LABEL_TOLERANCE}  # Of classes this close, the first is predicted.",
            f"POSITIVE = {model.positive_class}  # The place of the class of interest.",
            f"CUTOFF = {model.cutoff}  # If set, that class is predicted from this probability up.",
        ]
    required = (schema.columns[index].name for index in model.split_columns)
    constants.append(f"REQUIRED = [{_literals(required)}]  # A row needs those on its own path.")
    columns = [schema.columns[index] for index in model.used_columns]
    readers = (f"{_literal(column.name)}: {_reader(column)}" for column in columns)
    tree = _Functions(model)
    sections = [
        python_parts.HEAD + "\n" + "\n".join(constants),
        python_parts.CLASSIFIER if schema.classes else python_parts.REGRESSOR,
        python_parts.TREE,
        *tree.functions,
        python_parts.WALK,
        *_reading_sections(columns, schema.notation.missing),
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
    lines = [
        f"({_meets(sent, place > 0)}) if {_meets(decided, place > 0)} else"
        for place, (sent, decided) in enumerate(clauses)
    ]
    inner = "".join(f"{indent}{_INDENT}{line}\n" for line in [*lines, _meets(last, True)])
    return f"(\n{inner}{indent})"


def _meets(condition: Condition, is_surrogate: bool = False) -> str:
    column = condition.column
    value = f"row.surrogate({_literal(column.name)})" if is_surrogate else _value(column)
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
    if column.kind in CLOCKS:
        seconds, microseconds = divmod(int(cut), MICROSECONDS_A_SECOND)
        hours, seconds = divmod(seconds, 3600)
        minutes, seconds = divmod(seconds, 60)
        parts = {"minutes": minutes, "seconds": seconds, "microseconds": microseconds}
        rest = "".join(f", {unit}={count}" for unit, count in parts.items() if count)
        return f"timedelta(hours={hours}{rest})"
    return _literal(cut)


def _reader(column: Column) -> str:
    if column.has_levels:
        finder = LevelFinder(column)
        _, trimmed, lowered = finder.spellings
        numbers = ", ".join(f"{_literal(x)}: {code}" for x, code in finder.numbers.items())
        return f"_one_of([{_literals(column.levels)}], {trimmed}, {lowered}, {{{numbers}}})"
    reading, arguments = column.reading, [_READERS[column.kind]]
    if markers := ColumnReader(column).markers:
        arguments.append(f"markers=[{', '.join(_cut(column, each) for each in markers)}]")
    notation: dict[str, object] = {"day_first": reading.day_first} if column.kind in MOMENTS else {}
    if column.kind not in TEMPORAL:
        exact = column.kind == "integer" or None
        notation = {"decimal": reading.decimal, "unit": reading.unit or None, "exact": exact}
    arguments += [f"{name}={value!r}" for name, value in notation.items() if value is not None]
    return f"_quantity({', '.join(arguments)})"


def _reading_sections(columns: list[Column], missing: Iterable[str]) -> list[str]:
    """The code that reads values, for the kinds that these columns have."""
    constants = [
        f"MARKERS = {sorted(map(tidy, missing))}  # More ways to write a missing value.",
        f"NO_VALUE = {sorted(NO_VALUE)}  # Missing among numbers, dates and times.",
        f"SPACES = {SPACES!r}",
    ]
    kinds = {column.kind for column in columns}
    if kinds.intersection(CLOCKS):
        constants.append(f'CLOCK = r"{CLOCK_PATTERN}"')
    parts = [text for needs, text in _READING_PARTS.items() if kinds.intersection(needs)]
    return ["\n".join(constants), python_readers.ROW, *parts]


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
