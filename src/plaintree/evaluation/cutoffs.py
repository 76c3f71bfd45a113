"""What each cut-off would do, and the one that reaches a wanted figure."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.evaluation.cross_validation import answer_groups
from plaintree.evaluation.formats import percent
from plaintree.evaluation.metrics import AnswerGroups
from plaintree.evaluation.node_totals import ending_in_training
from plaintree.evaluation.ranking import running_shares
from plaintree.explain.counts import class_name
from plaintree.explain.node_words import NodeWords
from plaintree.explain.records import Records
from plaintree.explain.tabular import TextTable
from plaintree.explain.wording import rounded_cutoff
from plaintree.text import counted, format_share
from plaintree.tree.model import LABEL_TOLERANCE
from plaintree.tree.router import Router

Aim = Literal["sensitivity", "specificity", "precision", "share"]

_ROUNDING = 1e-12  # So that 19 of 20 reaches 0.95.
_FIGURES = 3  # The fewest to which a cut-off is printed.


@dataclass(frozen=True)
class Cutoff:
    """What follows from predicting the class of interest from this probability up."""

    cutoff: float
    share: float  # Of all rows, those that are flagged: predicted to be of that class.
    sensitivity: float  # Of the rows of that class, those that are flagged.
    specificity: float  # Of the other rows, those that are not.
    precision: float  # Of the flagged rows, those of that class.


class Cutoffs(Records[Cutoff]):
    """One for each probability that the tree gives these rows, highest first."""

    _record_type = Cutoff

    def __init__(
        self, router: Router, table: Table | None, positive: int, threads: int | None = None
    ) -> None:
        model = router.model
        if table is None:
            rows = ending_in_training(model, model.rows)
            reached = rows.any(axis=1)
            groups = AnswerGroups(model.values[reached], model.labels[reached], rows[reached])
            self._rows = counted(round(model.rows[0].sum()), "training row")
        else:
            routed = router.route(table.columns, table.n_rows, threads)
            groups = answer_groups(model, routed, table)
            self._rows = counted(table.n_rows, "row") + ", by weight" * (table.weights is not None)
        self._name = class_name(model, positive)
        self._probability = NodeWords(model).probability_name
        ranking = groups.ranking(positive)
        highest = np.minimum(ranking.probabilities, 1.0)
        # How many of the probabilities each one takes in, as `Model.choose_labels` ties them.
        taken = np.searchsorted(-ranking.probabilities, -highest * (1 - LABEL_TOLERANCE), "right")
        weight = ranking.events + ranking.others
        false_alarms, sensitivity = ranking.roc()
        columns = (
            highest,
            running_shares(weight)[taken],
            sensitivity[taken],
            1 - false_alarms[taken],
            (np.cumsum(ranking.events) / np.cumsum(weight))[taken - 1],
        )
        super().__init__(map(Cutoff, *(column.tolist() for column in columns)))

    def reaching(self, aim: Aim, wanted: float) -> Cutoff:
        """The highest cut-off that reaches a sensitivity or a share; for the others, the lowest."""
        figures = np.array([getattr(each, aim) for each in self])
        if np.isnan(figures[0]):
            amount = "none" if aim == "sensitivity" else "all"
            raise PlaintreeError(f"There is no {aim}: {amount} of the rows are {self._name}.")
        if not len(reaching := np.flatnonzero(figures >= wanted - _ROUNDING)):
            raise PlaintreeError(
                f"No cut-off that flags any row reaches a {aim} of {format_share(wanted)}. "
                f"On {self._rows} the best is {format_share(figures.max())}."
            )
        return self[int(reaching[0 if aim in ("sensitivity", "share") else -1])]

    def _text_table(self) -> TextTable:
        lower = [*(each.cutoff for each in self[1:]), -1.0]
        headers = ("cut-off", "share", "sensitivity", "specificity", "precision")
        rows = [
            (
                f"{rounded_cutoff(each.cutoff, below, _FIGURES):f}",
                *(percent(getattr(each, name)) for name in headers[1:]),
            )
            for each, below in zip(self, lower, strict=True)
        ]
        title = f"Predicting {self._name} from each {self._probability} up, on {self._rows}"
        return TextTable(headers, rows, range(5), title)
