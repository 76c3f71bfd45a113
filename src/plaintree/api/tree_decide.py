"""The methods of a tree that judge it on a table, and turn its probabilities into decisions."""

from collections.abc import Mapping
from dataclasses import replace
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from plaintree.api.fit_roles import exposure_for, with_fit_roles
from plaintree.api.inputs import open_data, refuse_without_data
from plaintree.data.codes import take
from plaintree.data.frames import Frame, listed
from plaintree.data.new_rows import encode_known, match_target
from plaintree.data.roles import read_role
from plaintree.data.schema import BLANK, Schema
from plaintree.data.series import Labels, Named, Series
from plaintree.data.table import Table
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError, warn
from plaintree.explain.node_words import NodeWords
from plaintree.options.keywords import takes_options
from plaintree.options.table import ScoringOptions
from plaintree.options.values import number
from plaintree.text import enumerated
from plaintree.tree.classes import class_index
from plaintree.tree.model import TYPED, Model, require_counts
from plaintree.tree.router import Router

if TYPE_CHECKING:
    from plaintree.evaluation.cutoffs import Aim, Cutoffs
    from plaintree.evaluation.results import Evaluation
    from plaintree.evaluation.segments import Segments

_SHARE = number("a number from 0 to 1, such as 0.08 for 8%", 0, 1)
_NOTE_ON_LABELS = "Every leaf predicts"  # A saved tree may say this, and a cut-off makes it false.


class DecideMethods:
    _model: Model

    if TYPE_CHECKING:

        def __init__(self, model: Model) -> None: ...
        @property
        def _router(self) -> Router: ...

    @property
    def cutoff(self) -> float | None:
        """The probability from which `positive` is predicted, if `with_cutoff` has set one.

        >>> pt.fit(pt.example("applications")).with_cutoff(0.08).cutoff
        0.08
        """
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

        target: Its column, if that has another name, or a label for each row.
        positive: The class whose sensitivity and so on to give, if not the tree's own.

        >>> data = pt.example("play-tennis")
        >>> result = pt.fit(data, algorithm="id3").score(data)
        >>> result.accuracy, result.positive, result.sensitivity
        (1.0, 'no', 1.0)
        """
        from plaintree.evaluation.scoring import score

        model = self._model
        table, _ = _load(model, data, target, options, find_copies=True)
        if table is None:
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
        missing throughout, they are its shares, and how far those have moved since training.
        positive: The class whose rows are the events, if not the tree's own.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3", max_depth=1)
        >>> riskiest = tree.segments()[0]
        >>> riskiest.rule, riskiest.rows, riskiest.events, riskiest.rate
        ('outlook = sunny', 5, 3, 0.6)
        """
        from plaintree.evaluation.segments import segments

        model = self._model
        event = None if positive is None else class_index(model.schema, positive, "positive")
        table, has_target = _load(
            model, data, target, options, needs_target=False, fit_weights=False
        )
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

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3", max_depth=1)
        >>> [(each.cutoff, each.sensitivity) for each in tree.cutoffs()]
        [(0.6, 0.6), (0.4, 1.0), (0.0, 1.0)]
        """
        from plaintree.evaluation.cutoffs import Cutoffs

        event = _class_of_interest(self._model, positive)
        table, _ = _load(self._model, data, target, options)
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

        cutoff: That probability. None removes the tree's cut-off.
        sensitivity, share: Take the highest cut-off that flags at least this share of the
            positive rows, or of all rows.
        specificity, precision: Take the lowest cut-off that keeps at least this much.
        data: The rows on which to reach that figure. Default: the training rows.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3", max_depth=1)
        >>> wary = tree.with_cutoff(sensitivity=0.9)
        >>> wary.cutoff, tree.predict({"outlook": "rain"}), wary.predict({"outlook": "rain"})
        (0.4, 'yes', 'no')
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
            table, _ = _load(model, data, target, options, needs_target=aim != "share")
            choices = Cutoffs(self._router, table, event, options.get("threads"))
            cutoff = choices.reaching(aim, least).cutoff
        elif data is not None:
            raise PlaintreeError(
                "data applies only where the cut-off is chosen by a wanted figure."
            )
        else:
            refuse_without_data(target=target, **options)
        require_counts(model, "A cut-off")
        if cutoff is None:
            return type(self)(replace(model, cutoff=None))
        # The class is kept as named, so that the cut-off keeps its meaning if the counts change.
        chosen = float(_SHARE.checked("cutoff", cutoff))
        notes = tuple(note for note in model.notes if not note.startswith(_NOTE_ON_LABELS))
        return type(self)(replace(model, positive=event, cutoff=chosen, notes=notes))


def _class_of_interest(model: Model, positive: Any) -> int:
    if not (classes := model.schema.classes):
        raise PlaintreeError("A regression tree has no probabilities, and so no cut-off.")
    if len(classes) == 1:
        raise PlaintreeError("A cut-off needs two classes, and this tree has one.")
    if model.algorithm == TYPED and NodeWords(model).differs_from_rows():
        raise PlaintreeError(
            "A cut-off needs probabilities, and some leaves have a typed answer that their rows "
            "do not give. Use refit first."
        )
    if positive is not None:
        return class_index(model.schema, positive, "positive")
    if model.positive_class is None:
        raise PlaintreeError(f"There are {len(classes)} classes: say which one with positive.")
    return model.positive_class


def _load(
    model: Model,
    data: Any,
    target: Any,
    options: Mapping[str, Any],
    *,
    needs_target: bool = True,
    fit_weights: bool = True,
    find_copies: bool = False,
) -> tuple[Table | None, bool]:
    """The rows, and whether they have the target. If not, every row holds a stand-in for it."""
    require_counts(model, "A comparison with the training rows")
    if data is None:
        refuse_without_data(target=target, **options)
        return None, True
    schema, has_target = model.schema, True
    frame, options = with_fit_roles(model, open_data(data, options, schema), options, fit_weights)
    if not needs_target:
        labels, has_target = _labels_or_stand_in(schema, frame, target)
        target = Named(schema.target, labels)
    if has_target:
        options = {**options, "exposure": exposure_for(model.fit_options or {}, frame, options)}
    columns = model.used_columns, model.split_columns
    table = encode_known(frame, schema, *columns, target, options, find_copies=find_copies)
    n_classes = len(schema.classes)
    if len(table.schema.classes) > n_classes and table.target.min() >= n_classes:
        raise PlaintreeError(
            f"The target {quoted(schema.target)} holds {listed(table.schema.classes[n_classes:])}, "
            f"but the tree's classes are {listed(schema.classes)}."
        )
    for note in table.notes:
        warn(note)
    return table, has_target


def _labels_or_stand_in(schema: Schema, frame: Frame, target: Any) -> tuple[Series, bool]:
    if target is not None or schema.target in frame.positions:
        labels = read_role(frame, schema.target if target is None else target, "target")
        # The first row nearly always shows that the target is there.
        first = take(labels, np.arange(min(frame.n_rows, 1)))
        if not (_is_blank(schema, first) and _is_blank(schema, labels)):
            return labels, True
    else:
        for name in frame.positions:
            if name.strip().casefold() == schema.target.casefold():
                warn(f"Column {quoted(name)} is not taken as the target. Name it with target.")
    return Labels(np.zeros(frame.n_rows, np.int8), schema.classes[:1] or (0.0,)), False


def _is_blank(schema: Schema, labels: Series) -> bool:
    encoded, _ = match_target(schema, labels)
    return bool((encoded == BLANK if schema.classes else np.isnan(encoded)).all())
