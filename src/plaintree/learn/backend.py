"""What the pipeline needs from the rows, whether they are in memory or read in batches."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from plaintree.arrays import Floats
from plaintree.data.schema import Schema
from plaintree.learn.checks import balancing_factors, class_factors
from plaintree.learn.fit_log import FitLog
from plaintree.learn.losses import HeldOutCounts
from plaintree.learn.recipes import Recipe
from plaintree.options import Options
from plaintree.tree.model import Model


class Backend(Protocol):
    """Some rows of a table. Their weights, class weights included, are scaled to a mean of 1."""

    @property
    def schema(self) -> Schema: ...

    @property
    def n_rows(self) -> int: ...

    @property
    def class_weights(self) -> Floats:
        """(classes,), before the scaling."""

    @property
    def scale(self) -> float:
        """Times this gives the user's weights back."""

    @property
    def is_binned(self) -> bool:
        """Whether some column is cut only at the edges of bins.

        The tree cannot then be the exact one anyway, so auto takes a short cut that saves passes.
        """

    def totals(self) -> Floats:
        """The weight of each class; for regression, (1,): the squared error about the mean."""

    def grow(
        self, recipe: Recipe, log: FitLog | None = None, *, last: bool = False, trial: bool = False
    ) -> Model:
        """No tree may be grown after the `last`. A `trial` is only scored, never shown."""

    def hold_out(self) -> "tuple[Backend, Backend]":
        """The rows to train on, and those that `folds.held_share` sets aside."""

    def counts_in(self, model: Model) -> HeldOutCounts:
        """Where these rows arrive in a tree that was grown on others."""

    def recount(self, model: Model) -> Model:
        """A two-way tree's splits, with the counts of these rows."""

    def learn_from_sample(
        self, learn: Callable[[Any], Model], log: FitLog | None = None
    ) -> Model | None:
        """What `learn` makes of a `MemoryBackend` of the sampled rows; None if they are too few.

        If `learn` fills in a log, pass it here too.
        """


def class_weights(schema: Schema, options: Options, totals: Callable[[], Floats]) -> Floats:
    """What multiplies the weights of each class. `totals` gives each one's weight in training."""
    if options.class_weight is None:
        return np.ones(max(len(schema.classes), 1))
    if options.balanced:
        return balancing_factors(totals())
    return class_factors(schema, options.class_weight)
