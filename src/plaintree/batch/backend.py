"""From a store of rows and options to a model: survey, encode, grow, prune."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from plaintree.arrays import Floats
from plaintree.batch.encoder import HELD_OUT, TRAINING, BatchEncoder, make_encoder
from plaintree.batch.growing import BatchGrower
from plaintree.batch.node_counter import NodeCounter
from plaintree.batch.split_search import SplitSearch
from plaintree.batch.store import Store
from plaintree.batch.summary import Plan
from plaintree.data.frames import listed
from plaintree.data.roles import Roles
from plaintree.data.schema import Task
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.kernels.layout import SHARE
from plaintree.learn import pruning
from plaintree.learn.checks import balancing_factors, checked, class_factors, cost_matrix
from plaintree.learn.context import Sample
from plaintree.learn.losses import held_out_counts, training_risk
from plaintree.learn.pipeline import HELD_OUT_SHARE, RPART_CP, needs_cp
from plaintree.learn.pruning_state import PruningState
from plaintree.learn.recipes import Recipe, recipe_for, with_close_competitors, with_params
from plaintree.learn.sizing import FEW_ROWS, SizeSelector, simplicity_for
from plaintree.learners import auto
from plaintree.options import Options
from plaintree.progress import Progress
from plaintree.tree.edit import tidied
from plaintree.tree.model import Model

BINS = 1024
_MOST_BINS = 32_000  # A code still takes two bytes.
_PASSES_GUESSED = 24
_ENCODING_PASSES = 3  # Reading the source takes about as long as so many counts.
_AUTO_HELD_SHARE, _AUTO_HELD_ROWS = 0.2, 200_000
_ROWS_TO_GROW_AGAIN = 1_000_000  # On more, the held-out rows would hardly move a split.
_RISK_FOR_SIMPLICITY = 1 / 1280  # At 1 / 160, a smooth target on 3M rows lost 0.004 of accuracy.
_NODES_GROWN_A_LEAF = 256

# Hears of the table once it is surveyed. It may return options that needed the schema.
Surveyed = Callable[[BatchEncoder, Options], Options]


def learn_in_batches(
    store: Store, roles: Roles, options: Options, bins: Any, surveyed: Surveyed
) -> Model:
    bins = _checked_bins(bins)
    _refuse_unsupported(options)
    with Progress("Growing", np.inf, options.progress) as progress:
        n_rows = store.measure(roles, progress.advance)
        if not n_rows:
            raise PlaintreeError("The data has no rows.")
        progress.total = n_rows * _PASSES_GUESSED

        def report(count: float) -> None:
            progress.advance(_ENCODING_PASSES * count)

        plan = Plan(roles, tuple(store.header), n_rows, bins)
        conclude = partial(make_encoder, plan=plan, strict=options.algorithm == "cart")
        encoder = store.survey(plan, conclude, report)
        outline = replace(encoder.outline, notes=(*store.notes, *encoder.outline.notes))
        encoder = replace(encoder, outline=outline)
        options = checked(outline, surveyed(encoder, options))
        _refuse_unsupported(options)
        encoder = replace(encoder, held_share=_held_share(encoder, options), seed=options.seed)
        fit = _Fit(store, encoder, options, progress)
        store.encode(encoder, report)
        model = tidied(fit.model())
        progress.advance(progress.total - progress.done)
    return replace(model, notes=(*model.notes, *_bin_notes(encoder)), data_notes=outline.notes)


class _Fit:
    def __init__(
        self, store: Store, encoder: BatchEncoder, options: Options, progress: Progress
    ) -> None:
        self._encoder, self._options, schema = encoder, options, encoder.schema
        self._costs = cost_matrix(schema, options.costs)
        self._recipe = recipe_for(encoder.outline, options)
        sample = Sample(None, encoder.n_rows, None, 1.0)
        if options.sizes_itself:
            self._recipe = auto.growers(self._recipe, sample, options)[0]
        elif options.algorithm == "auto":
            self._recipe = auto.for_sample(self._recipe, sample, options)
        self._recipe = with_close_competitors(self._recipe, encoder.n_rows)
        self._counter = NodeCounter(store, encoder, self._recipe.params.blanks == SHARE, progress)
        self._class_factors = self._counter.factors
        if options.class_weight is not None and not options.balanced:
            self._class_factors = class_factors(schema, options.class_weight)

    def model(self) -> Model:
        options, scale = self._options, self._scale_weights()
        if options.sizes_itself:
            model = self._sized_by_auto()
        else:
            pruned_tree = self._pruned().within(options.max_leaves)
            if options.algorithm == "auto":
                pruned_tree = auto.finished(pruned_tree, merge=bool(options.prune))
            model = pruned_tree.model
        return replace(model, weights=model.weights * scale)

    def _scale_weights(self) -> float:
        """Scale the weights to a mean of 1, as in memory, and return what undoes that."""
        counter = self._counter
        if self._options.class_weight is None and self._encoder.plan.roles.weights is None:
            return 1.0
        totals: Floats = self._grower(self._recipe, TRAINING | HELD_OUT).root().weights[0]
        if self._options.balanced:
            self._class_factors = balancing_factors(totals)
        scale = float(totals @ self._class_factors) / self._encoder.n_rows
        counter.factors = self._class_factors / scale
        return scale

    def _pruned(self) -> PruningState:
        options = self._options
        if options.prune == "cost_complexity":
            cp = RPART_CP if options.cp is None else float(options.cp)
            model = self._grown(TRAINING, least_risk=cp)  # Any smaller node would be pruned.
            return PruningState(model).cut(pruning.cost_complexity(model, cp))
        model = self._grown(TRAINING)
        if not options.prune:
            return PruningState(model)
        if isinstance(other := options.holdout, Table):
            weights = np.ones(other.n_rows) if other.weights is None else other.weights
            weights = weights * self._class_factors[other.target if model.schema.classes else 0]
            arrived = held_out_counts(
                model, other, np.arange(other.n_rows), weights, options.threads or 1
            )
        else:
            arrived = self._counter.held_out_counts(model)
            if not arrived.passing[0].any():
                raise self._lopsided("none")
        return PruningState(model).cut(pruning.reduced_error(model, arrived))

    def _sized_by_auto(self) -> Model:
        options = self._options
        least_risk = _least_risk_to_split(options, self._encoder.schema.task)
        trial = self._grown(TRAINING, least_risk)
        if not self._encoder.held_share:
            return auto.finished(PruningState(trial).within(options.max_leaves), merge=True).model
        held_out = self._counter.held_out_counts(trial)
        if self._encoder.n_rows <= _ROWS_TO_GROW_AGAIN:
            model = self._grown(TRAINING | HELD_OUT, least_risk)
        else:
            model = self._counter.with_held_out_rows(trial)
        selector = SizeSelector(model, [(trial, held_out)])
        return selector.choose(options.simplicity, options.max_leaves).finished()

    def _grown(self, roles: int, least_risk: float = 0.0) -> Model:
        """No node is split whose whole risk is under `least_risk`, as a share of the root's."""
        recipe = self._recipe
        if least_risk:
            risk = training_risk(self._grower(recipe, roles).root())[0]
            # The grower sees errors, not costs, so allow for the dearest error.
            risk /= 1.0 if self._costs is None else self._costs.max()
            recipe = with_params(recipe, min_risk=max(recipe.params.min_risk, least_risk * risk))
        model = self._grower(recipe, roles).grow()
        if not model.rows[0].any():
            raise self._lopsided("all")
        return model

    def _grower(self, recipe: Recipe, roles: int) -> BatchGrower:
        return BatchGrower(self._counter, SplitSearch(self._encoder, recipe, self._costs), roles)

    def _lopsided(self, how_many: str) -> PlaintreeError:
        share, n_rows = self._encoder.held_share, self._encoder.n_rows
        return PlaintreeError(
            f"A holdout of {share:.3g} holds out {how_many} of the {n_rows} rows."
        )


def _checked_bins(bins: Any) -> int:
    if bins is not None and not (isinstance(bins, Integral) and 2 <= int(bins) <= _MOST_BINS):
        raise PlaintreeError(f"bins must be a whole number from 2 to {_MOST_BINS:,}, not {bins!r}.")
    return BINS if bins is None else int(bins)


def _refuse_unsupported(options: Options) -> None:
    if options.algorithm == "c45" or options.prune == "pessimistic":
        raise PlaintreeError(
            "c45 and pessimistic pruning cannot work in batches: raising a subtree sends its "
            "rows down the tree again, node by node. Use auto, cart or id3, with another pruner."
        )
    if needs_cp(options) and options.algorithm != "auto":
        raise PlaintreeError(
            "cp cannot be found by cross-validation in batches, which would read the table for "
            "ten more trees. Give cp a number, or use prune='reduced_error' or auto."
        )


def _held_share(encoder: BatchEncoder, options: Options) -> float:
    if options.sizes_itself:
        n_rows = encoder.n_rows
        return min(_AUTO_HELD_SHARE, _AUTO_HELD_ROWS / n_rows) if n_rows >= FEW_ROWS else 0.0
    if options.prune == "reduced_error" and not isinstance(options.holdout, Table):
        return float(options.holdout or HELD_OUT_SHARE)
    return 0.0


def _least_risk_to_split(options: Options, task: Task) -> float:
    """auto keeps no more leaves as the rows grow, since each doubling must pay its `simplicity`.

    Growing far past that would make the passes grow with the rows, and the time as their square.
    """
    if options.max_leaves is not None:
        return 1 / (_NODES_GROWN_A_LEAF * options.max_leaves)
    return _RISK_FOR_SIMPLICITY * simplicity_for(task, options.simplicity, None)


def _bin_notes(encoder: BatchEncoder) -> list[str]:
    if not encoder.edges:
        return []
    names = listed((encoder.schema.names[slot] for slot in encoder.edges), most=5)
    return [
        f"Learned in batches: {names} could be cut only at the edges of up to "
        f"{encoder.plan.bins:,} quantile bins."
    ]
