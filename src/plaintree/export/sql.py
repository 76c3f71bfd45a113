"""A tree as one SQL expression."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from plaintree.arrays import Floats
from plaintree.errors import PlaintreeError
from plaintree.export.dialects import Dialect, find_dialect
from plaintree.export.sql_blends import Blends
from plaintree.export.sql_cases import SinglePath
from plaintree.export.sql_conditions import ConditionWriter
from plaintree.export.sql_values import exact_number, quote_name
from plaintree.tree.classes import class_index
from plaintree.tree.conditions import format_level
from plaintree.tree.model import LABEL_TOLERANCE, Model

OUTPUTS = ("prediction", "probability", "leaf")

_VARIANT_KINDS = {str: "VARCHAR", bool: "BOOLEAN", int: "INT", float: "DOUBLE"}
_MOST_ARGUMENTS = 100  # SQLite's functions take at most 127.


def to_sql(
    model: Model,
    dialect: str = "sqlite",
    *,
    output: str = "prediction",
    label: object = None,
    table: str | None = None,
) -> str:
    """See `Tree.to_sql`."""
    engine = find_dialect(dialect)
    columns = _Expressions(model, engine).columns(output, label, several=table is not None)
    if table is None:
        (text,) = columns.values()
    else:
        source = ".".join(quote_name(part, engine) for part in table.split("."))
        named = (f"{sql} AS {quote_name(name, engine)}" for name, sql in columns.items())
        text = ",\n".join(["SELECT *", *named]) + f"\nFROM {source}"
    if engine.max_characters is not None and len(text) > engine.max_characters:
        raise PlaintreeError(
            f"This tree takes {len(text):,} characters of SQL, and {engine.title} reads at most "
            f"{engine.max_characters:,}. Fit a smaller one, with max_leaves."
        )
    return text


class _Expressions:
    def __init__(self, model: Model, dialect: Dialect) -> None:
        self.model, self.dialect = model, dialect
        self.writer = ConditionWriter(model, dialect)
        self.has_blends = any(node.shares for node in self.writer.decisions.values())

    def columns(self, output: str, label: object, several: bool) -> dict[str, str]:
        """Each expression that was asked for, under the name that a SELECT gives it."""
        schema, values = self.model.schema, self.model.values
        if output not in OUTPUTS:
            raise PlaintreeError(f"The SQL gives one of {', '.join(OUTPUTS)}; not {output!r}.")
        if label is not None and output != "probability":
            raise PlaintreeError("A class applies only to the output 'probability'.")
        if output == "leaf":
            numbers = list(map(str, range(self.model.n_nodes)))
            return {output: self._whole(SinglePath(self.writer, numbers).write())}
        if output == "prediction":
            if not schema.classes:
                return {output: self._number(values[:, 0])}
            return self._label_with_risk(several)
        if not schema.classes:
            raise PlaintreeError("A regression tree has no probabilities.")
        names = [format_level(each) for each in schema.classes]
        if label is None and not several:
            raise PlaintreeError(
                "One expression gives one class's probability. Name the class with label "
                f"(--class), such as {names[-1]!r}, or a table (--table) for a SELECT of them all."
            )
        wanted = range(len(names)) if label is None else [class_index(schema, label)]
        return self._probabilities(wanted)

    def _probabilities(self, places: Iterable[int]) -> dict[str, str]:
        classes, values = self.model.schema.classes, self.model.values
        return {f"p_{format_level(classes[n])}": self._number(values[:, n]) for n in places}

    def _label_with_risk(self, several: bool) -> dict[str, str]:
        """Where every leaf has one label, all that the tree knows is in its probabilities."""
        model, label = self.model, self._label()
        leaves = model.nodes["n_children"] == 0
        if model.n_leaves == 1 or len(set(model.labels[leaves].tolist())) > 1:
            return {"prediction": label}
        positive = model.positive_class
        risks = self._probabilities(
            range(len(model.schema.classes)) if positive is None else [positive]
        )
        if several:
            return {"prediction": label} | risks
        # One expression has one value, which must stay the answer of `predict`.
        lines = ["Every leaf predicts the same class. Ask for a table (--table) to get also:"]
        lines += [f"{sql} AS {self.dialect.identifier(name)}" for name, sql in risks.items()]
        comment = "".join(f"-- {line}\n" for line in "\n".join(lines).splitlines())
        return {"prediction": comment + label}

    @cached_property
    def _blends(self) -> Blends:
        return Blends(self.writer)

    def _number(self, numbers: Floats) -> str:
        if self.has_blends:
            text = self._blends.total(numbers)
        else:
            literals = list(map(self.dialect.number, numbers.tolist()))
            text = SinglePath(self.writer, literals).write()
        return self.dialect.as_double.format(x=self._whole(text))

    def _whole(self, expression: str) -> str:
        return self.writer.with_cleaning(self.writer.guarded(expression))

    def _label(self) -> str:
        """Rows that follow one path are answered by the tree itself, and only the rest by sums."""
        literals = self._class_literals()
        answers = [literals[label] for label in self.model.labels.tolist()]
        if not self.has_blends or len(literals) == 1:
            return self._whole(SinglePath(self.writer, answers).write())
        unblended = self.writer.guarded(SinglePath(self.writer, answers, "NULL").write())
        return self.writer.with_cleaning(f"COALESCE({unblended},\n{self._blended_label(literals)})")

    def _blended_label(self, literals: list[str]) -> str:
        """`Model.choose_labels` in SQL."""
        model, merits = self.model, _merits(self.model)
        if model.cutoff is None or (positive := model.positive) is None:
            return self._best_label(literals, merits)
        others = [place for place in range(len(literals)) if place != positive]
        other = self._best_label([literals[place] for place in others], merits[:, others])
        least = self.dialect.number(model.least_positive_probability)
        risk = self._blends.total(model.values[:, positive])
        return f"CASE WHEN {risk} >= {least} THEN {literals[positive]} ELSE {other} END"

    def _best_label(self, literals: list[str], merits: Floats) -> str:
        """The first class whose merit is tied with the best."""
        dialect, total = self.dialect, self._blends.total
        if len(literals) == 1:
            return literals[0]
        tolerance = dialect.number(LABEL_TOLERANCE)
        if len(literals) == 2:
            lead = total(merits[:, 1] - merits[:, 0])
            return f"CASE WHEN {lead} > {tolerance} THEN {literals[1]} ELSE {literals[0]} END"
        places = range(len(literals))
        bound = [dialect.bound.format(n=place + 1, n0=place) for place in places]
        choices = "".join(
            f"\n  WHEN {bound[n]} >= {self._greatest(bound[n + 1 :])} - {tolerance} "
            f"THEN {literals[n]}"
            for n in places[:-1]
        )
        return dialect.bind.format(
            choice=f"CASE{choices}\n  ELSE {literals[-1]}\nEND",
            numbers=", ".join(
                dialect.binding.format(x=dialect.as_double.format(x=total(merits[:, n])), n=n + 1)
                for n in places
            ),
            names=", ".join(f"{bound[n]} DOUBLE PATH '$[{n}]'" for n in places),
            kind=_VARIANT_KINDS[_class_type(self.model)],
        )

    def _greatest(self, terms: list[str]) -> str:
        if len(terms) > _MOST_ARGUMENTS:
            starts = range(0, len(terms), _MOST_ARGUMENTS)
            terms = [self._greatest(terms[start : start + _MOST_ARGUMENTS]) for start in starts]
        if len(terms) == 1:
            return terms[0]
        return self.dialect.greatest.format(x=", ".join(terms), rows=f"({'), ('.join(terms)})")

    def _class_literals(self) -> list[str]:
        classes, dialect = self.model.schema.classes, self.dialect
        if (kind := _class_type(self.model)) is bool:
            return [dialect.truths[bool(each)] for each in classes]
        if kind is str:
            return [dialect.string(format_level(each)) for each in classes]
        return [exact_number(each, dialect) for each in classes if not isinstance(each, str)]


def _class_type(model: Model) -> type:
    """A result has one type, so classes of mixed types are given as text, or as floats."""
    kinds = set(map(type, model.schema.classes))
    return kinds.pop() if len(kinds) == 1 else float if kinds == {int, float} else str


def _merits(model: Model) -> Floats:
    """(nodes, classes), on the scale of `LABEL_TOLERANCE`. Merits blend as probabilities do."""
    if model.costs is None:
        return model.values
    # Adding the same to every class changes no choice, and leaves most merits 0, needing no term.
    merits: Floats = model.values @ (1 - model.costs) / np.abs(model.costs).max()
    return merits
