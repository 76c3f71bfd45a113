"""The methods of a tree that say why it answered, and what it found."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from plaintree.data.codes import as_labels
from plaintree.data.frames import read_series
from plaintree.data.load import load_known, load_rows, open_data
from plaintree.data.row import RowEncoder, as_one_row
from plaintree.data.schema import UNSEEN
from plaintree.data.values import as_level, is_many, plain
from plaintree.errors import PlaintreeError, is_count, warn
from plaintree.tree.model import Model
from plaintree.tree.router import Router

if TYPE_CHECKING:
    from plaintree.explain.explanation import Explanation
    from plaintree.explain.importances import Importances
    from plaintree.explain.interactions import Interactions
    from plaintree.explain.outliers import Outliers


class Explaining:
    _model: Model

    if TYPE_CHECKING:

        @property
        def _router(self) -> Router: ...
        @property
        def _row_encoder(self) -> RowEncoder: ...

    def explain(self, row: Any, **options: Any) -> "Explanation":
        """Why `predict` gives one row its answer. `row` is a dict, or a table of one row."""
        from plaintree.explain.explanation import explain
        from plaintree.tree.conditions import format_level

        model = self._model
        given = _one_row(row, model, options)
        by_name = {str(name): value for name, value in given.items()}

        def text(slot: int) -> str:
            value = plain(by_name.get(model.schema.columns[model.used_columns[slot]].name))
            return "" if value is None else format_level(as_level(value))

        encoded = self._row_encoder(given)
        explanation = explain(self._router, encoded, text)
        encoded.warn_of_unseen()
        return explanation

    def importances(
        self,
        data: Any = None,
        target: Any = None,
        *,
        repeats: int | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> "Importances":
        """A mapping from column to importance, highest first.

        Without `data`, it is each column's share of the impurity that the splits remove. With
        `data`, best held out from training, it is how much worse the tree scores when the column
        is shuffled, as the mean of `repeats` (5) shuffles.
        """
        from plaintree.explain.importances import importances, permutation_importances

        model = self._model
        if data is None:
            given = {"target": target, "repeats": repeats, "seed": seed, **options}
            for name in (name for name, value in given.items() if value is not None):
                raise PlaintreeError(f"{name} applies only when there is data to shuffle.")
            return importances(model)
        check_count("repeats", repeats)
        check_count("seed", seed, least=0)
        table = load_known(
            data,
            model.schema,
            target=True if target is None else target,
            wanted=model.used_columns,
            required=model.split_columns,
            **options,
        )
        for note in table.notes:
            warn(note)
        return permutation_importances(
            model, table.columns, table.target, table.weights, repeats or 5, seed or 0
        )

    def interactions(self, top: int | None = 10) -> "Interactions":
        """The `top` pairs of columns that act together along paths; None gives them all."""
        from plaintree.explain.interactions import interactions

        check_count("top", top)
        return interactions(self._model, top)

    def outliers(
        self,
        data: Any,
        target: Any = None,
        *,
        top: int | None = 10,
        first_row: int = 0,
        **options: Any,
    ) -> "Outliers":
        """The `top` rows whose target is most surprising in their leaf; None gives them all.

        Rows are counted from `first_row`, so by default they index the data.
        """
        from plaintree.explain.outliers import outliers

        check_count("top", top)
        check_count("first_row", first_row, least=0)
        model, schema = self._model, self._model.schema
        target = schema.target if target is None else target
        threads = options.pop("threads", None)
        frame = open_data(data, schema=schema, **options)
        if not frame.n_rows:
            raise PlaintreeError("The data has no rows.")
        rows = load_rows(
            frame, schema, model.used_columns, model.split_columns, target=target, threads=threads
        )
        assert rows.target is not None
        actual, classes = rows.target, list(schema.classes)
        if classes and (actual == UNSEEN).any():
            series = read_series(target, "target") if is_many(target) else frame.read(str(target))
            labels = as_labels(series)
            further = labels.codes.astype(np.int64) + len(classes)
            actual, classes = (
                np.where(actual == UNSEEN, further, actual),
                [*classes, *labels.levels],
            )
        return outliers(self._router, rows.columns, actual, classes, top, first_row)


def check_count(name: str, value: object, least: int = 1) -> None:
    if value is not None and not is_count(value, least):
        raise PlaintreeError(f"{name} must be a whole number, at least {least}, not {value!r}.")


def _one_row(data: Any, model: Model, options: Mapping[str, Any]) -> Mapping[Any, Any]:
    row = as_one_row(data)
    if row is not None and not options:
        return row
    frame = open_data(data if row is None else [row], schema=model.schema, **options)
    if frame.n_rows != 1:
        raise PlaintreeError(f"explain takes one row, but this data has {frame.n_rows:,}.")
    names = (model.schema.columns[index].name for index in model.used_columns)
    cells = {name: as_labels(frame.read(name)) for name in names if name in frame.positions}
    return {
        name: cell.levels[cell.codes[0]] if cell.codes[0] >= 0 else None
        for name, cell in cells.items()
    }
