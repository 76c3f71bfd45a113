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

        `output="probability"` takes the class as `label`. With `table`, the result is a whole
        SELECT from that table, and has a column for each class if no `label` is named.
        """
        from plaintree.export.sql import to_sql

        return to_sql(self._model, dialect, output=output, label=label, table=table)

    def to_python(self) -> str:
        """A module with no dependencies, which defines `predict(row)` for a dict."""
        from plaintree.export.python import to_python

        return to_python(self._model)

    def to_dot(self, *, max_depth: int | None = None, node_numbers: bool = False) -> str:
        """A diagram in Graphviz's language."""
        from plaintree.export.diagrams import to_dot

        return to_dot(self._model, max_depth, node_numbers)

    def to_mermaid(self, *, max_depth: int | None = None, node_numbers: bool = False) -> str:
        """A Mermaid flowchart."""
        from plaintree.export.diagrams import to_mermaid

        return to_mermaid(self._model, max_depth, node_numbers)
