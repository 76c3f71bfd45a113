"""The methods of a tree that judge it on a table, and turn its probabilities into decisions."""

from collections.abc import Mapping
from dataclasses import replace
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from plaintree.api.inputs import load_known, open_data, refuse_without_data
from plaintree.data.roles import read_role
from plaintree.data.series import Labels, Named, Series
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.options.keywords import only, takes_options
from plaintree.options.table import RowRoles, ScoringOptions, Threads
from plaintree.options.values import number
from plaintree.text import enumerated
from plaintree.tree.classes import class_index
from plaintree.tree.model import Model
from plaintree.tree.router import Router

if TYPE_CHECKING:
    from plaintree.evaluation.cutoffs import Aim, Cutoffs
    from plaintree.evaluation.results import Evaluation
    from plaintree.evaluation.segments import Segments

_SHARE = number("a number from 0 to 1, such as 0.08 for 8%", 0, 1)


class DecideMethods:
    _model: Model

    if TYPE_CHECKING:

        def __init__(self, model: Model) -> None: ...
        @property
        def _router(self) -> Router: ...

    @property
    def cutoff(self) -> float | None:
        """The probability from which `positive` is predicted, if `with_cutoff` has set one."""
        return self._model.cutoff

    @takes_options
    def score(
        self,
        data: Any,
        target: Any = None,
        *,
        positive: Any = None,
        **options: Unpack[ScoringOptions],
    ) -> "Evaluation":
        """What `plaintree.evaluate` gives, for this tree as it stands, on rows with their target.

        target: its column, if that has another name, or a label for each row.
        positive: the class whose sensitivity and so on to give, if not the tree's own.
        """
        from plaintree.evaluation.scoring import score

        model = self._model
        if (table := load_known(model, data, target, options)) is None:
            raise PlaintreeError("score needs data: rows with their target.")
        if positive is not None:
            named = class_index(model.schema, positive, "positive")
            if model.cutoff is not None and named != model.positive:
                raise PlaintreeError(
                    f"positive cannot be {positive!r}: this tree has a cut-off for another class."
                )
            model = replace(model, positive=named)
        return score(model, table, options.get("threads"))

    @takes_options
    def segments(
        self,
        data: Any = None,
        target: Any = None,
        *,
        positive: Any = None,
        **options: Unpack[ScoringOptions],
    ) -> "Segments":
        """Each leaf's rule, size and rate (or mean) in `data`, beside the training figures.

        Without `data`, they are of the training rows. If the data lacks the target, or that is
        blank throughout, they are its shares, and how far those have moved since training.
        positive: the class whose rows are the events, if not the tree's own.
        """
        from plaintree.evaluation.segments import segments

        model = self._model
        event = None if positive is None else class_index(model.schema, positive, "positive")
        table, has_target = _load_with_any_target(model, data, target, options)
        threads = options.get("threads")
        return segments(self._router, table, event, has_target=has_target, threads=threads)

    @takes_options
    def cutoffs(
        self,
        data: Any = None,
        target: Any = None,
        *,
        positive: Any = None,
        **options: Unpack[ScoringOptions],
    ) -> "Cutoffs":
        """Each cut-off that makes a difference, with the share of rows that it flags, and its
        sensitivity, specificity and precision: on `data`, or else on the training rows.
        """
        from plaintree.evaluation.cutoffs import Cutoffs

        event = _class_of_interest(self._model, positive)
        table = load_known(self._model, data, target, options)
        return Cutoffs(self._router, table, event, options.get("threads"))

    @takes_options
    def with_cutoff(
        self,
        cutoff: float | EllipsisType | None = ...,
        *,
        sensitivity: float | None = None,
        specificity: float | None = None,
        precision: float | None = None,
        share: float | None = None,
        data: Any = None,
        target: Any = None,
        positive: Any = None,
        **options: Unpack[ScoringOptions],
    ) -> Self:
        """A new tree that predicts `positive` from a probability up. Give one of the first five.

        cutoff: that probability. None removes the tree's cut-off.
        sensitivity, share: take the highest cut-off that flags at least this share of the
            positive rows, or of all rows.
        specificity, precision: take the lowest cut-off that keeps at least this much.
        data: the rows on which to reach that figure. Default: the training rows.
        """
        from plaintree.evaluation.cutoffs import Cutoffs

        model = self._model
        aims: dict[Aim, float | None] = {
            "sensitivity": sensitivity,
            "specificity": specificity,
            "precision": precision,
            "share": share,
        }
        wanted = {aim: _SHARE.checked(aim, each) for aim, each in aims.items() if each is not None}
        if len(wanted) + (cutoff is not ...) != 1:
            raise PlaintreeError(f"Give exactly one of {enumerated(['cutoff', *aims])}.")
        event = _class_of_interest(model, positive)
        if cutoff is ...:
            ((aim, least),) = wanted.items()
            if aim == "share":
                table, _ = _load_with_any_target(model, data, target, options)
            else:
                table = load_known(model, data, target, options)
            choices = Cutoffs(self._router, table, event, options.get("threads"))
            cutoff = choices.reaching(aim, least).cutoff
        elif data is not None:
            raise PlaintreeError(
                "data applies only where the cut-off is chosen by a wanted figure."
            )
        else:
            refuse_without_data(target=target, **options)
        if cutoff is None:
            return type(self)(replace(model, cutoff=None))
        # The class is kept as named, so that the cut-off keeps its meaning if the counts change.
        chosen = float(_SHARE.checked("cutoff", cutoff))
        return type(self)(replace(model, positive=event, cutoff=chosen))


def _class_of_interest(model: Model, positive: Any) -> int:
    if not (classes := model.schema.classes):
        raise PlaintreeError("A regression tree has no probabilities, and so no cut-off.")
    if len(classes) == 1:
        raise PlaintreeError("A cut-off needs two classes, and this tree has one.")
    if positive is not None:
        return class_index(model.schema, positive, "positive")
    if model.positive_class is None:
        raise PlaintreeError(f"There are {len(classes)} classes: say which one with positive.")
    return model.positive_class


def _load_with_any_target(
    model: Model, data: Any, target: Any, options: Mapping[str, Any]
) -> tuple[Table | None, bool]:
    """The rows, and whether they have the target. If not, every row holds a stand-in for it."""
    if data is None:
        return load_known(model, None, target, options), True
    frame, schema = open_data(data, options, model.schema), model.schema
    source = schema.target if target is None else target
    labels = None
    if target is not None or source in frame.positions:
        labels = read_role(frame, source, "target")
    has_target = True
    if labels is None or _is_blank_throughout(labels):
        has_target = False
        labels = Labels(np.zeros(frame.n_rows, np.int8), schema.classes[:1] or (0.0,))
    unused = only(RowRoles, options) | only(Threads, options)
    return load_known(model, frame, Named(schema.target, labels), unused), has_target


def _is_blank_throughout(series: Series) -> bool:
    if isinstance(series, Labels):
        return not (series.codes >= 0).any()
    return bool((np.isnan(series.values) if series.blank is None else series.blank).all())
