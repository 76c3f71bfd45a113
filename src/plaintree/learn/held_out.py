"""auto on a table with rows to spare: trial trees set the size, and a search improves the tree."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from math import ceil, inf, log2

import numpy as np

from plaintree.arrays import Mask
from plaintree.kernels.layout import HALT
from plaintree.language import note_template
from plaintree.learn import tails
from plaintree.learn.backend import Backend
from plaintree.learn.curves import Trial
from plaintree.learn.drafts import Drafter
from plaintree.learn.fit_log import FitLog
from plaintree.learn.folds import MANY_ROWS, sample_rows
from plaintree.learn.lookahead import Priced, Search
from plaintree.learn.losses import impurity_risk
from plaintree.learn.memory import Fold, MemoryBackend
from plaintree.learn.pipeline import Pipeline
from plaintree.learn.pruning_state import PruningState
from plaintree.learn.recipes import Recipe, with_close_competitors
from plaintree.learn.sizing import (
    HeldOutScore,
    Judged,
    Size,
    choose_size,
    measure_for,
    shrunk,
)
from plaintree.tree.model import Model

_FOLDS = 5
_MOST_REPEATS = 3
_ROWS_TO_REPEAT_FOR = 2_000  # Repeat the folds until about this many rows have been held out.
_ROWS_TO_HOLD_OUT = 50_000  # Folds past so many rows add little.
_CELLS_SEARCHED_WHOLE = 1_000_000
_ROWS_TO_GROW_AGAIN = 1_000_000  # On more, the held-out rows would hardly move a split.
_RISK_FOR_SIMPLICITY = 1 / 1280  # At 1 / 160, a smooth target on 3M rows lost 0.004 of accuracy.
_NODES_GROWN_A_LEAF = 256
_ERRORS_FOR_RISK = 1 / 8  # A node's share of the errors is at least this times its share of risk.
_LEAST_SIMPLICITY = 0.008  # What growth on a long table allows for, unless the user gives one.
# Shares of a number's held-out error. A tree that removes less may have a heavy tail to blame, and
# one that removes more has so little noise that small leaves may pay.
_LITTLE_SAVED, _MUCH_SAVED = 0.05, 0.9

_RISK_ONLY = note_template(
    "Every leaf predicts {label!r}: no group is more likely to be anything else. The splits are "
    "kept because they separate the risk, so read the rates, or set a cut-off to flag the "
    "riskiest."
)


def count_trials(n_rows: int) -> tuple[int, int]:
    """How often the folds are dealt, and how many of each deal are used."""
    repeats = min(ceil(_ROWS_TO_REPEAT_FOR / n_rows), _MOST_REPEATS)
    return repeats, min(ceil(_FOLDS * _ROWS_TO_HOLD_OUT / n_rows), _FOLDS)


def sized_by_held_out_rows(pipeline: Pipeline, recipes: list[Recipe], effort: float) -> list[Model]:
    """A tree for each of the pipeline's sizes. An `effort` of 0 keeps the greedy tree."""
    backend, n_columns = pipeline.backend, len(pipeline.schema.columns)
    n_rows = backend.n_rows
    is_small = n_rows * n_columns <= _CELLS_SEARCHED_WHOLE or n_rows <= 2 * sample_rows(n_columns)
    if isinstance(backend, MemoryBackend) and n_rows < MANY_ROWS and is_small:
        return _searched_whole(pipeline, backend, recipes, effort)
    return _searched_on_a_sample(pipeline, recipes, effort)


class _Trials:
    """The greedy draft of a table in memory, and the scores of one for each fold."""

    def __init__(self, backend: MemoryBackend, recipe: Recipe) -> None:
        self.drafter = Drafter(backend, recipe)
        self.greedy = self.drafter.grow(recipe)
        self._recipe = with_close_competitors(recipe, backend.n_rows, trial=True)
        self._repeats, used = count_trials(backend.n_rows)
        repeats = range(self._repeats * (self.greedy.model.n_nodes > 1))
        folds = [fold for repeat in repeats for fold in backend.folds(_FOLDS, repeat, used)]
        self._scores = self.drafter.map(self._score, folds)

    def _score(self, fold: Fold) -> HeldOutScore:
        training, held_out = fold
        draft = self.drafter.grow(self._recipe, rows=training.row_numbers)
        return draft.score(self.drafter.held_out_sums(draft, held_out.row_numbers))

    def size(self, simplicity: float | None) -> Size:
        return choose_size(self.greedy, self._scores, self._repeats, simplicity)


def _searched_whole(
    pipeline: Pipeline, backend: MemoryBackend, recipes: list[Recipe], effort: float
) -> list[Model]:
    trials, notes = _Trials(backend, recipes[0]), tuple[str, ...]()
    if backend.schema.classes:
        drafts = [trials.greedy, *map(trials.drafter.grow, recipes[1:])]
    else:
        trials, notes = _best_for_numbers(trials, backend, recipes)
        drafts = [trials.greedy]
    search, models = Search(trials.drafter, effort) if effort else None, []
    for max_leaves in pipeline.sizes:
        size = trials.size(_simplicity(pipeline, max_leaves))
        most = min(size.n_leaves, max_leaves or size.n_leaves)
        trees = [Priced(draft, size.price, most, max_leaves) for draft in drafts]
        tree = max(trees, key=lambda each: each.profit)
        tree = search.improved(tree, size.simplicity) if search else tree
        model = _frozen(backend, tree, pipeline.log)
        _record(pipeline.log, tree.draft.measure, size, effort)
        models.append(_explained(model, size, max_leaves, notes))
    return models


def _best_for_numbers(
    trials: _Trials, backend: MemoryBackend, recipes: list[Recipe]
) -> tuple[_Trials, tuple[str, ...]]:
    """Try small leaves, and a logarithmic scale, where the target may call for them."""
    recipe, saved = recipes[0], trials.size(0).saved
    if recipe.criterion != "squared_error":
        return trials, ()
    is_heavy = tails.has_heavy_tail(backend)
    if is_heavy or saved > _MUCH_SAVED:
        tries = [trials, *(_Trials(backend, each) for each in recipes[1:])]
        best = max(tries, key=lambda each: each.size(0).saved)
        if best.size(0).saved > _LITTLE_SAVED:
            return best, ()
    if is_heavy and not recipe.monotone:
        scaled = _Trials(tails.on_log_scale(backend), recipe)
        if scaled.size(0).saved > 2 * saved:
            return scaled, (tails.BY_LOGARITHM.format(target=backend.schema.target),)
    return trials, ()


def _simplicity(pipeline: Pipeline, max_leaves: int | None) -> float | None:
    """Given `max_leaves`, leaves within it are free unless `simplicity` says otherwise."""
    given = pipeline.options.simplicity
    return 0.0 if given is None and max_leaves is not None else given


def _frozen(backend: MemoryBackend, tree: Priced, log: FitLog | None) -> Model:
    """Grow a draft once more, for its thresholds and competitors. A log sees it pruned too."""
    recipe = tree.draft.recipe
    if log is None:
        kept = tree.kept.copy()
        kept[0] |= recipe.first_split is not None and tree.draft.model.n_nodes > 1
        guide = tree.draft.guide(kept, HALT)._replace(compares=True)
        return shrunk(backend.grow(recipe, guide=guide))
    guide = tree.draft.guide(tree.draft.model.nodes["n_children"] > 0, 0)._replace(compares=True)
    return PruningState(shrunk(backend.grow(recipe, log, guide=guide)), log).cut(tree.pruning).model


def _searched_on_a_sample(pipeline: Pipeline, recipes: list[Recipe], effort: float) -> list[Model]:
    """The greedy tree of all the rows, unless held-out rows prefer one searched on a sample."""
    backend, log, n_rows = pipeline.backend, pipeline.log, pipeline.backend.n_rows
    recipe = recipes[0]
    folds: Sequence[tuple[Backend, Backend]]
    if isinstance(backend, MemoryBackend) and n_rows < MANY_ROWS:
        folds = backend.folds(_FOLDS, used=count_trials(n_rows)[1])
    else:
        folds, recipe = [backend.hold_out()], pipeline.stopping_at(_least_cp(pipeline), recipe)
    training, held_out = folds[0]
    recounts = backend.is_binned and n_rows > _ROWS_TO_GROW_AGAIN
    first = training.grow(recipe, trial=not recounts)
    trial = Judged(shrunk(first), measure_for(first))
    scores = [trial.score(held_out.counts_in(trial.model).passing)]
    for others, own in folds[1:]:
        other = Judged(shrunk(others.grow(recipe, trial=True)), trial.measure)
        scores.append(other.score(own.counts_in(other.model).passing))
    sizes = [choose_size(trial, scores, 1, _simplicity(pipeline, most)) for most in pipeline.sizes]
    cp = _ERRORS_FOR_RISK * min(1.0, *(size.price for size in sizes))
    recipe = recipe if recounts else pipeline.stopping_at(cp, recipe)
    grow = partial(backend.recount, first) if recounts else partial(backend.grow, recipe, last=True)
    grown = cache(lambda: shrunk(grow()))
    models = []
    for size, most in zip(sizes, pipeline.sizes, strict=True):
        search = partial(_search_sample, recipes, effort, size, most)
        rival = training.learn_from_sample(search) if effort and trial.risk[0] else None
        kept = trial.pruning(size.price, most).split
        to_beat = _merit(scores[0].loss, kept, size)
        if rival is not None and _rival_merit(rival, trial.measure, held_out, size) > to_beat:
            if log is not None:
                training.learn_from_sample(partial(search, log=log), log)
            model = shrunk(backend.recount(rival))
        else:
            if log is not None:
                backend.grow(recipe, log)
            greedy = Judged(grown(), trial.measure)
            model = PruningState(greedy.model, log).cut(greedy.pruning(size.price, most)).model
        _record(log, trial.measure, size, effort)
        models.append(_explained(model, size, most, ()))
    return models


def _merit(trial: Trial, kept: Mask, size: Size) -> float:
    """The share of the held-out loss that the kept splits remove, less the price of their size."""
    saved = float(trial.saving[kept].sum()) / (trial.root_loss or 1.0)
    return round(saved - size.simplicity * log2(np.count_nonzero(kept) + 1), 9)


def _rival_merit(rival: Model, measure: str, held_out: Backend, size: Size) -> float:
    if rival.n_nodes == 1:
        return -inf
    score = Judged(rival, measure).score(held_out.counts_in(rival).passing)
    return _merit(score.loss, rival.nodes["n_children"] > 0, size)


def _search_sample(
    recipes: list[Recipe],
    effort: float,
    size: Size,
    max_leaves: int | None,
    sample: MemoryBackend,
    log: FitLog | None = None,
) -> Model:
    """A sample supports fewer leaves than the table does, so each must be beyond chance."""
    drafter = Drafter(sample, recipes[0])
    greedy = drafter.grow(recipes[-1] if sample.schema.classes else recipes[0])
    tree = Priced(greedy, size.price, max_leaves, max_leaves)
    if tree.draft.risk[0]:
        search = Search(drafter, effort / 2)
        tree = replace(tree, price=max(size.price, search.sure_price(tree, 0)))
        tree = search.improved(tree, size.simplicity)
    return _frozen(sample, tree, log)


def _least_cp(pipeline: Pipeline) -> float:
    """auto keeps no more leaves as the rows grow, since each doubling must pay its `simplicity`.

    Growing far past that would make the passes over batches grow with the rows.
    """
    given = pipeline.options.simplicity
    simplicity = _LEAST_SIMPLICITY if given is None else given
    return min(
        _RISK_FOR_SIMPLICITY * simplicity if size is None else 1 / (_NODES_GROWN_A_LEAF * size)
        for size in pipeline.sizes
    )


def _record(log: FitLog | None, measure: str, size: Size, effort: float) -> None:
    if log is not None:
        log.measure, log.simplicity, log.searched = measure, size.simplicity, bool(effort)


def _explained(model: Model, size: Size, most: int | None, notes: tuple[str, ...]) -> Model:
    """With a note if the tree is a single leaf, or has a single label."""
    if model.n_nodes == 1:
        return replace(
            model, notes=(size.reason,) * bool(most != 1 and impurity_risk(model)[0] > 0)
        )
    answers = {model.predictions[leaf] for leaf in np.flatnonzero(model.nodes["n_children"] == 0)}
    if model.schema.classes and len(answers) == 1:
        notes = (*notes, _RISK_ONLY.format(label=answers.pop()))
    return replace(model, notes=notes)
