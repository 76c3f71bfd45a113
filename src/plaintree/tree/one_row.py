"""One row, given as a dict, needs only the columns that its own path asks about."""

from collections.abc import Mapping
from typing import Any

from plaintree.data.new_rows import require_columns
from plaintree.data.row import Row, RowEncoder
from plaintree.tree.router import Router


class PathEncoder(RowEncoder):
    def __init__(self, router: Router) -> None:
        model, self._router = router.model, router
        super().__init__(model.schema, model.used_columns)
        names = model.schema.names
        self._split_names = dict.fromkeys(names[index] for index in model.split_columns).keys()

    def __call__(self, given: Mapping[Any, Any]) -> Row:
        return Row(self, given if self._split_names <= given.keys() else self.completed(given))

    def completed(self, given: Mapping[Any, Any]) -> dict[str, Any]:
        """The row with a blank in each tested column that it lacks, which must be off its path."""
        row = {str(name): value for name, value in given.items()}
        if not self._split_names <= row.keys() and (name := self.first_lacking(row)) is not None:
            require_columns([name], row.keys() - self._split_names)
        return dict.fromkeys(self._split_names) | row

    def first_lacking(self, given: Mapping[str, Any]) -> str | None:
        """The first column that a split asks this row about, and that the row does not have."""
        model = self._router.model
        ends = self._router.blend(Row(self, given))
        for node in sorted({node for end, _ in ends for node in model.path(end)}):
            if model.children(node):
                name = model.schema.columns[model.column_at(node)].name
                if name not in given:
                    return name
        return None
