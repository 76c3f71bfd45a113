"""The methods of a tree that say why it answered, and what it found."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from plaintree.api.inputs import load_known, open_data, open_rows, refuse_without_data
from plaintree.data.codes import as_labels
from plaintree.data.new_rows import encode_rows
from plaintree.data.roles import read_role
from plaintree.data.row import RowEncoder, as_one_row
from plaintree.data.schema import UNSEEN
from plaintree.data.values import as_level, plain
from plaintree.errors import PlaintreeError
from plaintree.language import Language, in_language
from plaintree.options.keywords import takes_options
from plaintree.options.table import DataOptions, ScoringOptions
from plaintree.options.values import SWITCH, whole
from plaintree.tree.model import Model, require_counts
from plaintree.tree.router import Router

if TYPE_CHECKING:
    from plaintree.explain.explanation import Explanation
    from plaintree.explain.importances import Importances
    from plaintree.explain.interactions import Interactions
    from plaintree.explain.outliers import Outliers


class ExplainMethods:
    _model: Model

    if TYPE_CHECKING:

        @property
        def _router(self) -> Router: ...
        @property
        def _row_encoder(self) -> RowEncoder: ...

    def to_text(self, *, node_numbers: bool = False, language: Language = "en") -> str:
        """The tree as `print` shows it. `node_numbers` adds the numbers that `apply` gives.

        `language` is "en", or "zh" for Chinese.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> print(tree.to_text(node_numbers=True).splitlines()[3])
        #1  ├─ outlook = overcast    →  yes, 4 of 4
        """
        from plaintree.render.text import tree_text

        with in_language(language):
            return tree_text(self._model, SWITCH.checked("node_numbers", node_numbers))

    @takes_options
    def explain(self, row: Any, **options: Unpack[DataOptions]) -> "Explanation":
        """Why `predict` gives one row its answer. `row` is a dict, or a table of one row.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> why = tree.explain({"outlook": "sunny", "humidity": "high"})
        >>> why.prediction, [step.condition for step in why.steps]
        ('no', ['outlook = sunny', 'humidity = high'])
        """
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

    @takes_options
    def importances(
        self,
        data: Any = None,
        target: Any = None,
        *,
        repeats: int | None = None,
        seed: int | None = None,
        **options: Unpack[ScoringOptions],
    ) -> "Importances":
        """A mapping from column to importance, highest first.

        Without `data`, it is each column's share of the impurity that the splits remove. With
        `data`, best held out from training, it is how much worse the tree scores when the column
        is shuffled, as the mean of `repeats` (5) shuffles. With a class of interest that is rare
        or named, the score is the AUC of its risk.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> round(tree.importances()["outlook"], 2)
        0.26
        """
        from plaintree.evaluation.permutation import permutation_importances
        from plaintree.explain.importances import importances

        model = self._model
        whole(1).check_if_given("repeats", repeats)
        whole(0).check_if_given("seed", seed)
        if (table := load_known(model, data, target, options, add_classes=False)) is None:
            refuse_without_data(repeats=repeats, seed=seed)
            require_counts(model, "Importance by splits")
            return importances(model)
        return permutation_importances(
            model, table.columns, table.target, table.weights, repeats or 5, seed or 0
        )

    def interactions(self, top: int | None = 10) -> "Interactions":
        """The `top` pairs of columns that act together along paths; None gives them all.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> pair = tree.interactions()[0]
        >>> pair.first, pair.second
        ('outlook', 'wind')
        """
        from plaintree.explain.interactions import interactions

        whole(1).check_if_given("top", top)
        require_counts(self._model, "interactions")
        return interactions(self._model, top)

    @takes_options
    def outliers(
        self,
        data: Any,
        target: Any = None,
        *,
        top: int | None = 10,
        first_row: int = 0,
        **options: Unpack[DataOptions],
    ) -> "Outliers":
        """The `top` rows whose target is most surprising in their leaf; None gives them all.

        Rows are counted from `first_row`, so by default they index the data.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3", max_depth=1)
        >>> oddest = tree.outliers(pt.example("play-tennis"), top=1)[0]
        >>> oddest.row, oddest.actual, oddest.predicted
        (5, 'no', 'yes')
        """
        from plaintree.explain.outliers import outliers

        whole(1).check_if_given("top", top)
        whole(0).checked("first_row", first_row)
        model, schema = self._model, self._model.schema
        if "exposure" in (model.fit_options or {}):
            raise PlaintreeError(
                "outliers does not apply to a tree with exposure: one event in a short exposure "
                "is a huge rate, but no outlier."
            )
        require_counts(model, "outliers")
        frame = open_data(data, options, schema)
        if not frame.n_rows:
            raise PlaintreeError("The data has no rows.")
        series = read_role(frame, schema.target if target is None else target, "target")
        columns = model.used_columns, model.split_columns
        rows = encode_rows(frame, schema, *columns, labels=series, threads=options.get("threads"))
        assert rows.target is not None
        actual, classes = rows.target, list(schema.classes)
        if classes and (actual == UNSEEN).any():
            labels = as_labels(series)
            further = labels.codes.astype(np.int64) + len(classes)
            actual, classes = (
                np.where(actual == UNSEEN, further, actual),
                [*classes, *labels.levels],
            )
        return outliers(self._router, rows.columns, actual, classes, top, first_row)


def _one_row(data: Any, model: Model, options: Mapping[str, Any]) -> Mapping[Any, Any]:
    row = as_one_row(data, model.schema, options.get("columns"))
    if row is not None and not options:
        return row
    frame = open_rows(model, data, options)
    if frame.n_rows != 1:
        raise PlaintreeError(f"explain takes one row, but this data has {frame.n_rows:,}.")
    names = (model.schema.columns[index].name for index in model.used_columns)
    cells = {name: as_labels(frame.read(name)) for name in names if name in frame.positions}
    return {
        name: cell.levels[cell.codes[0]] if cell.codes[0] >= 0 else None
        for name, cell in cells.items()
    }
