"""From a store of rows and options to a model: survey, encode, grow, prune."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from plaintree.arrays import Floats
from plaintree.batch.census import Census
from plaintree.batch.codebook import HELD_OUT, TRAINING, Codebook, write_codebook
from plaintree.batch.growing import LevelGrower
from plaintree.batch.roles import Roles
from plaintree.batch.scoring import Scorer
from plaintree.batch.store import Store
from plaintree.batch.survey import Plan
from plaintree.data.frames import listed
from plaintree.data.schema import Task
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.kernels.layout import SHARE
from plaintree.learn import auto, pruning
from plaintree.learn.checks import balancing_factors, checked, class_factors, cost_matrix
from plaintree.learn.draft import Draft
from plaintree.learn.fitting import HELD_OUT_SHARE, RPART_CP, needs_cp
from plaintree.learn.losses import arrivals, training_risk
from plaintree.learn.nursery import Sample
from plaintree.learn.options import Options
from plaintree.learn.recipes import Recipe, recipe_for, with_close_rivals, with_rules
from plaintree.learn.reshape import tidied
from plaintree.learn.sizing import FEW_ROWS, Contender, simplicity_for
from plaintree.progress import Progress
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
Surveyed = Callable[[Codebook, Options], Options]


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
        conclude = partial(write_codebook, plan=plan, strict=options.algorithm == "cart")
        codebook = store.survey(plan, conclude, report)
        outline = replace(codebook.outline, notes=(*store.notes, *codebook.outline.notes))
        codebook = replace(codebook, outline=outline)
        options = checked(outline, surveyed(codebook, options))
        _refuse_unsupported(options)
        codebook = replace(codebook, held_share=_held_share(codebook, options), seed=options.seed)
        fit = _Fit(store, codebook, options, progress)
        store.encode(codebook, report)
        model = tidied(fit.model())
        progress.advance(progress.total - progress.done)
    return replace(model, notes=(*model.notes, *_bin_notes(codebook)), data_notes=outline.notes)


class _Fit:
    def __init__(
        self, store: Store, codebook: Codebook, options: Options, progress: Progress
    ) -> None:
        self._codebook, self._options, schema = codebook, options, codebook.schema
        self._costs = cost_matrix(schema, options.costs)
        self._recipe = recipe_for(codebook.outline, options)
        sample = Sample(None, codebook.n_rows, None, 1.0)
        if options.sizes_itself:
            self._recipe = auto.growers(self._recipe, sample, options)[0]
        elif options.algorithm == "auto":
            self._recipe = auto.for_sample(self._recipe, sample, options)
        self._recipe = with_close_rivals(self._recipe, codebook.n_rows)
        self._census = Census(store, codebook, self._recipe.rules.blanks == SHARE, progress)
        self._class_factors = self._census.factors
        if options.class_weight is not None and not options.balanced:
            self._class_factors = class_factors(schema, options.class_weight)

    def model(self) -> Model:
        options, scale = self._options, self._scale_weights()
        if options.sizes_itself:
            model = self._sized_by_auto()
        else:
            draft = self._pruned().within(options.max_leaves)
            if options.algorithm == "auto":
                draft = auto.finished(draft, merge=bool(options.prune))
            model = draft.model
        return replace(model, weights=model.weights * scale)

    def _scale_weights(self) -> float:
        """Scale the weights to a mean of 1, as in memory, and return what undoes that."""
        census = self._census
        if self._options.class_weight is None and self._codebook.plan.roles.weights is None:
            return 1.0
        totals: Floats = self._grower(self._recipe, TRAINING | HELD_OUT).root().weights[0]
        if self._options.balanced:
            self._class_factors = balancing_factors(totals)
        scale = float(totals @ self._class_factors) / self._codebook.n_rows
        census.factors = self._class_factors / scale
        return scale

    def _pruned(self) -> Draft:
        options = self._options
        if options.prune == "cost_complexity":
            cp = RPART_CP if options.cp is None else float(options.cp)
            model = self._grown(TRAINING, least_risk=cp)  # Any smaller node would be pruned.
            return Draft(model).cut(pruning.cost_complexity(model, cp))
        model = self._grown(TRAINING)
        if not options.prune:
            return Draft(model)
        if isinstance(other := options.holdout, Table):
            weights = np.ones(other.n_rows) if other.weights is None else other.weights
            weights = weights * self._class_factors[other.target if model.schema.classes else 0]
            arrived = arrivals(model, other, np.arange(other.n_rows), weights, options.threads or 1)
        else:
            arrived = self._census.arrivals(model)
            if not arrived.passing[0].any():
                raise self._lopsided("none")
        return Draft(model).cut(pruning.reduced_error(model, arrived))

    def _sized_by_auto(self) -> Model:
        options = self._options
        least_risk = _least_risk_to_split(options, self._codebook.schema.task)
        trial = self._grown(TRAINING, least_risk)
        if not self._codebook.held_share:
            return auto.finished(Draft(trial).within(options.max_leaves), merge=True).model
        held_out = self._census.arrivals(trial)
        if self._codebook.n_rows <= _ROWS_TO_GROW_AGAIN:
            model = self._grown(TRAINING | HELD_OUT, least_risk)
        else:
            model = self._census.with_held_out_rows(trial)
        contender = Contender(model, [(trial, held_out)])
        return contender.choose(options.simplicity, options.max_leaves).finished()

    def _grown(self, roles: int, least_risk: float = 0.0) -> Model:
        """No node is split whose whole risk is under `least_risk`, as a share of the root's."""
        recipe = self._recipe
        if least_risk:
            risk = training_risk(self._grower(recipe, roles).root())[0]
            # The grower sees errors, not costs, so allow for the dearest error.
            risk /= 1.0 if self._costs is None else self._costs.max()
            recipe = with_rules(recipe, min_risk=max(recipe.rules.min_risk, least_risk * risk))
        model = self._grower(recipe, roles).grow()
        if not model.rows[0].any():
            raise self._lopsided("all")
        return model

    def _grower(self, recipe: Recipe, roles: int) -> LevelGrower:
        return LevelGrower(self._census, Scorer(self._codebook, recipe, self._costs), roles)

    def _lopsided(self, how_many: str) -> PlaintreeError:
        share, n_rows = self._codebook.held_share, self._codebook.n_rows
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


def _held_share(codebook: Codebook, options: Options) -> float:
    if options.sizes_itself:
        n_rows = codebook.n_rows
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


def _bin_notes(codebook: Codebook) -> list[str]:
    if not codebook.edges:
        return []
    names = listed((codebook.schema.names[slot] for slot in codebook.edges), most=5)
    return [
        f"Learned in batches: {names} could be cut only at the edges of up to "
        f"{codebook.plan.bins:,} quantile bins."
    ]
