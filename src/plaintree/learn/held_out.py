"""auto on a table with rows to spare: trial trees set the size, and a search improves the tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, log2

import numpy as np

from plaintree.kernels.layout import HALT
from plaintree.learn import tails
from plaintree.learn.backend import Backend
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
    SIMPLICITY,
    HeldOutScore,
    Judged,
    Size,
    choose_size,
    measure_for,
    shrunk,
    simplicity_for,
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
_DROWNED = 0.05  # A heavy tail is suspected where the tree removes less of the held-out error.

_RISK_ONLY = (
    "Every leaf predicts {label!r}: no group is more likely to be anything else. The splits are "
    "kept because they separate the risk, so read the rates, or set a cut-off to flag the "
    "riskiest."
)


@dataclass(frozen=True)
class SearchLimits:
    effort: float  # 0 keeps the greedy tree.
    keeps_root: bool = False


def count_trials(n_rows: int) -> tuple[int, int]:
    """How often the folds are dealt, and how many of each deal are used."""
    repeats = min(ceil(_ROWS_TO_REPEAT_FOR / n_rows), _MOST_REPEATS)
    return repeats, min(ceil(_FOLDS * _ROWS_TO_HOLD_OUT / n_rows), _FOLDS)


def sized_by_held_out_rows(pipeline: Pipeline, recipe: Recipe, limits: SearchLimits) -> list[Model]:
    """A tree for each of the pipeline's sizes."""
    backend, n_columns = pipeline.backend, len(pipeline.schema.columns)
    n_rows = backend.n_rows
    is_small = n_rows * n_columns <= _CELLS_SEARCHED_WHOLE or n_rows <= 2 * sample_rows(n_columns)
    if isinstance(backend, MemoryBackend) and n_rows < MANY_ROWS and is_small:
        return _searched_whole(pipeline, backend, recipe, limits)
    return _searched_on_a_sample(pipeline, recipe, limits)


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

    def size(self, simplicity: float) -> Size:
        return choose_size(self.greedy, self._scores, self._repeats, simplicity)


def _searched_whole(
    pipeline: Pipeline, backend: MemoryBackend, recipe: Recipe, limits: SearchLimits
) -> list[Model]:
    trials, notes = _Trials(backend, recipe), tuple[str, ...]()
    measure = trials.greedy.measure
    is_plain = recipe.criterion == "squared_error" and not recipe.monotone
    if is_plain and (merit := trials.size(0).merit) < _DROWNED:
        tamed = tails.on_log_scale(backend)
        if tamed and (again := _Trials(tamed, recipe)).size(0).merit > 2 * merit:
            trials, notes = again, (tails.BY_LOGARITHM.format(target=backend.schema.target),)
    search = (
        Search(trials.drafter, recipe, limits.effort, limits.keeps_root) if limits.effort else None
    )
    models = []
    for most in pipeline.sizes:
        simplicity = simplicity_for(measure, pipeline.options, most)
        size = trials.size(simplicity)
        tree = Priced(trials.greedy, size.price, most)
        tree = search.improved(tree, simplicity) if search else tree
        model = _frozen(backend, recipe, tree, pipeline.log)
        _record(pipeline.log, measure, simplicity, limits)
        models.append(_explained(model, size, most, notes))
    return models


def _frozen(backend: MemoryBackend, recipe: Recipe, tree: Priced, log: FitLog | None) -> Model:
    """Grow a draft once more, for its thresholds and competitors. A log sees it pruned too."""
    if log is None:
        kept = tree.kept.copy()
        kept[0] |= recipe.first_split is not None and tree.draft.model.n_nodes > 1
        guide = tree.draft.guide(kept, HALT)._replace(compares=True)
        return shrunk(backend.grow(recipe, guide=guide))
    guide = tree.draft.guide(tree.draft.model.nodes["n_children"] > 0, 0)._replace(compares=True)
    return PruningState(shrunk(backend.grow(recipe, log, guide=guide)), log).cut(tree.pruning).model


def _searched_on_a_sample(pipeline: Pipeline, recipe: Recipe, limits: SearchLimits) -> list[Model]:
    """The greedy tree of all the rows, unless held-out rows prefer one searched on a sample."""
    backend, log, n_rows = pipeline.backend, pipeline.log, pipeline.backend.n_rows
    folds: Sequence[tuple[Backend, Backend]]
    if isinstance(backend, MemoryBackend) and n_rows < MANY_ROWS:
        folds = backend.folds(_FOLDS, used=count_trials(n_rows)[1])
    else:
        folds, recipe = [backend.hold_out()], pipeline.stopping_at(_least_cp(pipeline), recipe)
    training, held_out = folds[0]
    recounts = backend.is_binned and n_rows > _ROWS_TO_GROW_AGAIN
    first = training.grow(recipe, trial=not recounts)
    grown = backend.recount(first) if recounts else backend.grow(recipe)
    greedy = Judged(shrunk(grown), measure_for(grown))
    trial = Judged(shrunk(first), greedy.measure)
    scores = [trial.score(held_out.counts_in(trial.model).passing)]
    for others, own in folds[1:]:
        other = Judged(shrunk(others.grow(recipe, trial=True)), greedy.measure)
        scores.append(other.score(own.counts_in(other.model).passing))
    models = []
    for most in pipeline.sizes:
        simplicity = simplicity_for(greedy.measure, pipeline.options, most)
        size = choose_size(greedy, scores, 1, simplicity)
        rival = None
        if limits.effort and greedy.risk[0]:
            work = partial(_search_sample, recipe, limits, size.price, most, simplicity)
            rival = training.learn_from_sample(work)
        if rival is not None and rival.n_nodes > 1:
            kept, judged = trial.pruning(size.price, most).split, Judged(rival, greedy.measure)
            score = judged.score(held_out.counts_in(rival).passing).loss
            saved = score.saving.sum() - scores[0].loss.saving[kept].sum()
            cost = simplicity * log2(rival.n_leaves / (np.count_nonzero(kept) + 1))
            rival = rival if saved > cost * score.root_loss + 1e-9 * score.root_loss else None
        if rival is not None and rival.n_nodes > 1:
            if log is not None:
                training.learn_from_sample(partial(work, log=log), log)
            model = shrunk(backend.recount(rival))
        else:
            if log is not None:
                backend.grow(recipe, log)
            model = PruningState(greedy.model, log).cut(greedy.pruning(size.price, most)).model
        _record(log, greedy.measure, simplicity, limits)
        models.append(_explained(model, size, most, ()))
    return models


def _search_sample(
    recipe: Recipe,
    limits: SearchLimits,
    price: float,
    most: int | None,
    simplicity: float,
    sample: MemoryBackend,
    log: FitLog | None = None,
) -> Model:
    """A sample supports fewer leaves than the table does, so each must be beyond luck."""
    recipe = recipe.with_settings(min_risk=0)
    drafter = Drafter(sample, recipe)
    tree = Priced(drafter.grow(recipe), price, most)
    if tree.draft.risk[0]:
        search = Search(drafter, recipe, limits.effort / 2, limits.keeps_root)
        tree = replace(tree, price=max(price, search.sure_price(tree, 0)))
        tree = search.improved(tree, simplicity)
    return _frozen(sample, recipe, tree, log)


def _least_cp(pipeline: Pipeline) -> float:
    """auto keeps no more leaves as the rows grow, since each doubling must pay its `simplicity`.

    Growing far past that would make the passes over batches grow with the rows.
    """
    given = pipeline.options.simplicity
    simplicity = max(SIMPLICITY.values()) if given is None else given
    return min(
        _RISK_FOR_SIMPLICITY * simplicity if size is None else 1 / (_NODES_GROWN_A_LEAF * size)
        for size in pipeline.sizes
    )


def _record(log: FitLog | None, measure: str, simplicity: float, limits: SearchLimits) -> None:
    if log is not None:
        log.measure, log.simplicity, log.searched = measure, simplicity, bool(limits.effort)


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
