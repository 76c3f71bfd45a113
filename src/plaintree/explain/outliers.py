"""The rows that their leaf makes most surprising."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.schema import Level
from plaintree.explain.node_words import NodeWords
from plaintree.explain.records import Records
from plaintree.explain.tabular import TextTable
from plaintree.explain.wording import conjunction, mean_scale, shortened
from plaintree.text import format_count, format_mean, format_share, phrase
from plaintree.tree.conditions import Condition, format_level, walk_conditions
from plaintree.tree.model import Model
from plaintree.tree.router import Routed, Router


@dataclass(frozen=True)
class Outlier:
    """One row. `surprise` is in bits for a class, and in standard deviations for a number."""

    row: int  # Its position in the data.
    actual: Level
    predicted: Level
    probability: float | None  # Of the actual class.
    surprise: float
    node: int  # What `apply` gives for it.
    rows: float  # The training rows behind its answer.
    path: str
    alike: float | None = None  # Those of them that are of the actual class.


class Outliers(Records[Outlier]):
    """A sequence of `Outlier`, most surprising first."""

    _record_type = Outlier

    def __init__(
        self,
        found: Sequence[Outlier],
        short_paths: Sequence[str],
        model: Model,
        n_rows: int,
        first_row: int,
    ) -> None:
        super().__init__(found)
        self._short_paths = short_paths
        self._model = model
        self._n_rows = n_rows
        self._first_row = first_row

    def _text_table(self) -> TextTable:
        rows = [
            [
                str(each.row),
                format_level(each.actual),
                format_mean(float(each.predicted), mean_scale(self._model, each.node))
                if each.probability is None
                else format_share(each.probability),
                f"{each.surprise:.1f}",
                format_count(each.rows)
                if each.alike is None
                else phrase(
                    "{count} of {rows}",
                    count=format_count(each.alike),
                    rows=format_count(each.rows),
                ),
                path,
            ]
            for each, path in zip(self, self._short_paths, strict=True)
        ]
        classifies = bool(self._model.schema.classes)
        figures = ["predicted", "deviations", "leaf rows"]
        if classifies:
            figures = [NodeWords(self._model).probability_name, "bits", "alike in leaf"]
        headers = ["row", self._model.schema.target, *figures, "path"]
        title = f"The most surprising {len(self):,} of {self._n_rows:,} rows"
        note = f"Rows are counted from {self._first_row}."
        if not self:
            title, note = "", "Every row has the answer that its leaf expects."
        return TextTable(headers, rows, (0, 2, 3, 4) if classifies else range(5), title, [note])


def outliers(
    router: Router,
    columns: Mapping[int, Array] | Sequence[Array],
    target: Array,
    classes: Sequence[Level],
    top: int | None,
    first_row: int = 0,
) -> Outliers:
    """Rank encoded rows. `target` holds numbers, or indices into `classes`, which may go on past
    the model's own. Rows with a blank target are passed over.
    """
    model = router.model
    routed = router.route(columns, len(target))
    values = router.values(routed)
    support = _support(router, columns, routed.ends, routed.blended, model.rows.sum(axis=1))
    if model.schema.classes:
        n_classes = len(model.schema.classes)
        codes = np.clip(target, 0, n_classes - 1)
        chances = np.where(target < n_classes, values[np.arange(len(target)), codes], 0.0)
        # One more row of each class keeps a small, pure leaf from being infinitely sure.
        surprise = -np.log2((chances * support + 1) / (support + n_classes))
        odd = (target >= 0) & (chances < values.max(axis=1) - 1e-9)
        predicted: Array = router.labels(routed)
    else:
        predicted = values[:, 0]
        surprise = np.abs(target - predicted) / _deviations(model)[routed.ends]
        odd = ~np.isclose(target, predicted, rtol=1e-12, atol=0) & ~np.isnan(target)
    candidates = np.flatnonzero(odd)
    ranked = candidates[np.argsort(-surprise[candidates], kind="stable")[:top]].tolist()
    wanted = set(routed.ends[ranked].tolist())
    paths = {n: list(path.values()) for n, _, path in walk_conditions(model) if n in wanted}
    blended = set(routed.blended.tolist())
    alike = _alike(router, columns, routed, target, np.array(ranked, np.int64))

    def path_text(row: int, conditions: Iterable[Condition]) -> str:
        node, path = int(routed.ends[row]), conjunction(conditions) or "all rows"
        if model.nodes["n_children"][node]:
            name = model.split_at(node).column.name
            path += f"; {name} is missing" if row in blended else f"; no branch for its {name}"
        return path

    def record(row: int) -> Outlier:
        node = int(routed.ends[row])
        answers: tuple[Level, Level, float | None] = (
            (classes[target[row]], classes[predicted[row]], float(chances[row]))
            if model.schema.classes
            else (float(target[row]), float(predicted[row]), None)
        )
        evidence = float(support[row]), path_text(row, paths[node]), alike.get(row)
        return Outlier(row + first_row, *answers, float(surprise[row]), node, *evidence)

    short = {node: list(map(shortened, conditions)) for node, conditions in paths.items()}
    short_paths = [path_text(row, short[int(routed.ends[row])]) for row in ranked]
    return Outliers([record(row) for row in ranked], short_paths, model, len(target), first_row)


def _alike(
    router: Router,
    columns: Mapping[int, Array] | Sequence[Array],
    routed: Routed,
    target: Array,
    rows: Ints,
) -> dict[int, float]:
    """For each of these rows, the training rows of its own class that stand behind its answer."""
    model = router.model
    if not model.schema.classes:
        return {}
    alike = dict.fromkeys(rows.tolist(), 0.0)
    for label in set(target[rows].tolist()) & set(range(len(model.schema.classes))):
        own = rows[target[rows] == label]
        given = {index: columns[index][own] for index in model.used_columns}
        blended = np.flatnonzero(np.isin(own, routed.blended))
        counts = _support(router, given, routed.ends[own], blended, model.rows[:, label])
        alike.update(zip(own.tolist(), counts.tolist(), strict=True))
    return alike


def _support(
    router: Router,
    columns: Mapping[int, Array] | Sequence[Array],
    ends: Ints,
    blended: Ints,
    counts: Floats,
) -> Floats:
    """The `counts` of the node behind each row's answer; for a blend, the mean over its parts."""
    model = router.model
    support: Floats = np.where(model.rows.any(axis=1), counts, counts[model.parent])[ends]
    if len(blended):
        counter = Router(replace(model, values=counts[:, None]))
        shared = {index: columns[index][blended] for index in model.used_columns}
        support[blended] = counter.values(counter.route(shared, len(blended)))[:, 0]
    return support


def _deviations(model: Model) -> Floats:
    """(nodes,): the spread of the target, as if each node had one more row of the usual spread.

    Otherwise any miss by a leaf of equal values would be infinitely surprising.
    """
    rows, variances = model.rows[:, 0], model.nodes["spread"] ** 2
    leaves = model.nodes["n_children"] == 0
    usual = np.average(variances[leaves], weights=rows[leaves]) or variances[0] or 1.0
    deviations: Floats = np.sqrt((rows * variances + usual) / (rows + 1))
    return deviations
