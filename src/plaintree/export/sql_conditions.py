"""Conditions in SQL. Each is true for just the rows that meet it, and false or NULL for others."""

from collections.abc import Sequence

from plaintree.data.schema import Column
from plaintree.errors import PlaintreeError
from plaintree.export.decisions import DecisionNode, Outcome, decision_nodes
from plaintree.export.dialects import Dialect
from plaintree.export.sql_values import column_values
from plaintree.tree.conditions import Condition
from plaintree.tree.model import Model

_GROUP = 24  # Engines read a + b + c as a tree that deepens with each term, and limit its depth.


class ConditionWriter:
    """Writes one model's conditions in one dialect."""

    def __init__(self, model: Model, dialect: Dialect) -> None:
        self.dialect, self.decisions = dialect, decision_nodes(model)
        columns = [model.schema.columns[index] for index in model.used_columns]
        _refuse_clashes(columns, dialect)
        self._columns = {column.name: column_values(column, dialect) for column in columns}

    def takes(self, decision: DecisionNode, outcome: Outcome, indent: str) -> str:
        if not decision.surrogates:
            return self.meets(outcome.condition)
        *clauses, (last, _) = decision.clauses(outcome)
        lines = [
            f"{self.meets(sent)} THEN 1 WHEN {self.meets(seen)} THEN 0" for sent, seen in clauses
        ]
        asked = f"\n{indent}          WHEN ".join([*lines, self.meets(last)])
        return f"CASE WHEN {asked} THEN 1 ELSE 0 END = 1"

    def meets(self, condition: Condition, blank: bool | None = None) -> str:
        """`blank`, if given, says whether blanks meet it, in place of the condition's own word."""
        blank = condition.blank if blank is None else blank
        return self._columns[condition.column.name].meets(condition, blank)

    def is_blank(self, column: Column) -> str:
        return self._columns[column.name].is_blank

    def guarded(self, expression: str) -> str:
        """The expression, made to stop with an error on a value that the engine would misread."""
        lines = [line for name in self._named_in(expression) for line in self._refusals(name)]
        if not (lines and self.dialect.has_types) or "CASE" not in expression:
            return expression
        head = "CASE\n" + "".join(f"  {line}\n" for line in lines)
        if expression.startswith("CASE\n"):
            return head + expression.removeprefix("CASE\n")
        return f"{head}  ELSE {expression}\nEND"

    def with_cleaning(self, expression: str) -> str:
        """Where the engine has no types, each column is checked and converted once, at the top."""
        fields = []
        for name in self._named_in(expression):
            values = self._columns[name]
            if (field := values.cleaned) is None:
                continue
            if lines := self._refusals(name):
                field = "CASE " + "\n    ".join([*lines, f"ELSE {field} END"])
            fields.append(f"  {field} AS {values.name}")
        if not fields:
            return expression
        listed = ",\n".join(fields)
        return f"(WITH cleaned AS (SELECT\n{listed})\nSELECT {expression} FROM cleaned)"

    def _named_in(self, expression: str) -> list[str]:
        return [name for name, values in self._columns.items() if values.name in expression]

    def _refusals(self, name: str) -> list[str]:
        dialect, values = self.dialect, self._columns[name]
        return [
            dialect.refusal.format(
                test=test, message=dialect.string(f"Column {name} needs {needs}: "), x=values.name
            )
            for test, needs in values.misreadings()
        ]


def join_terms(operator: str, terms: Sequence[str]) -> str:
    while len(terms) > _GROUP:
        starts = range(0, len(terms), _GROUP)
        terms = [f"({operator.join(terms[start : start + _GROUP])})" for start in starts]
    return operator.join(terms)


def _refuse_clashes(columns: list[Column], dialect: Dialect) -> None:
    seen: dict[bytes, str] = {}
    for column in columns:
        name = column.name.lower() if dialect.folds_names else column.name
        other = seen.setdefault(name.encode(errors="replace")[: dialect.name_bytes], column.name)
        if other != column.name:
            raise PlaintreeError(
                f"{dialect.title} cannot tell the column {other!r} from {column.name!r}. "
                "Rename one, and fit the tree again."
            )
