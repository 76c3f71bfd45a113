"""A tree as rules, and as source text for other programs."""

from typing import TYPE_CHECKING, Literal

from plaintree.options.values import SWITCH
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from plaintree.explain.rules import Order, Rules


class ExportMethods:
    _model: Model

    def rules(
        self, *, sort: "Order" = "tree", label: object = None, node_numbers: bool = False
    ) -> "Rules":
        """One if/then rule for each leaf, with its rows, confidence and lift.

        `sort` is "tree", "rows", "confidence", "lift", "rate" or "prediction". `label` keeps one
        class. `node_numbers` shows the number that `apply` gives for each rule's rows.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> [rule.condition for rule in tree.rules(label="no")]
        ['outlook = rain and wind = strong', 'outlook = sunny and humidity = high']
        """
        from plaintree.explain.rules import rules

        found = rules(self._model, SWITCH.checked("node_numbers", node_numbers))
        return found.filter(label).sort(sort)

    def to_sql(
        self,
        dialect: str = "sqlite",
        *,
        output: Literal["prediction", "probability", "leaf"] = "prediction",
        label: object = None,
        table: str | None = None,
    ) -> str:
        """One SQL expression that gives what `predict`, `predict_proba` or `apply` gives.

        dialect: sqlite, duckdb, postgresql, mysql, mariadb, bigquery, snowflake, spark or
            sqlserver.
        output: "prediction"; "probability", of the class `label`; or "leaf", the node's number.
        table: Write a whole SELECT from this table. With "probability" and no `label`, it has a
            column for each class.

        >>> tree = pt.fit(pt.example("loans"), max_depth=2)
        >>> print(tree.to_sql("postgresql", table="loans"))
        SELECT ...
        """
        from plaintree.export.sql import to_sql

        return to_sql(self._model, dialect, output=output, label=label, table=table)

    def to_python(self) -> str:
        """A module with no dependencies, which defines `predict(row)` for a dict.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> module = {}
        >>> exec(tree.to_python(), module)
        >>> module["predict"]({"outlook": "overcast"})
        'yes'
        """
        from plaintree.export.python import to_python

        return to_python(self._model)

    def to_dot(self, *, max_depth: int | None = None, node_numbers: bool = False) -> str:
        """A diagram in Graphviz's language. `max_depth` folds the nodes below that depth.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> print(tree.to_dot())
        digraph ...
        """
        from plaintree.export.diagrams import to_dot

        return to_dot(self._model, max_depth, node_numbers)

    def to_mermaid(self, *, max_depth: int | None = None, node_numbers: bool = False) -> str:
        """A Mermaid flowchart. `max_depth` folds the nodes below that depth.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> print(tree.to_mermaid())
        flowchart ...
        """
        from plaintree.export.diagrams import to_mermaid

        return to_mermaid(self._model, max_depth, node_numbers)
