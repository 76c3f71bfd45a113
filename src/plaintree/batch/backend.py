"""The backend for a table that is read in batches: survey it, encode it, then run the pipeline."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from plaintree.arrays import Floats
from plaintree.batch.encoder import (
    HELD_OUT,
    SAMPLED,
    TRAINING,
    BatchEncoder,
    SpeltTarget,
    make_encoder,
)
from plaintree.batch.growing import BatchGrower
from plaintree.batch.node_counter import NodeCounter
from plaintree.batch.split_search import SplitSearch
from plaintree.batch.store import Store
from plaintree.batch.summary import Plan
from plaintree.data.copies import copies_note, with_copies
from plaintree.data.counts import repeated_if_counts, taken_as_counts
from plaintree.data.frames import listed
from plaintree.data.roles import Roles
from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError, warn
from plaintree.kernels.batch_counts import Chunk
from plaintree.kernels.layout import SHARE
from plaintree.learn.backend import class_weights
from plaintree.learn.checks import checked, cost_matrix
from plaintree.learn.fit_log import FitLog
from plaintree.learn.folds import FEW_ROWS, MANY_ROWS, held_share
from plaintree.learn.giveaway import with_giveaway_note
from plaintree.learn.losses import HeldOutCounts, training_risk
from plaintree.learn.memory import MemoryBackend
from plaintree.learn.pipeline import Pipeline, finds_cp
from plaintree.learn.recipes import Recipe, with_close_competitors
from plaintree.learners.dispatch import LEARNERS, learn
from plaintree.options import Options
from plaintree.progress import Progress
from plaintree.threads import ThreadPool
from plaintree.tree.edit import tidied
from plaintree.tree.model import Model

BINS = 1024
_PASSES_GUESSED = 24
_ENCODING_PASSES = 3  # Reading the source takes about as long as so many counts.
SMALL_CELLS = 10_000_000  # In memory, so many take about 300 MB.

# Hears of the table once it is surveyed. It may return options that needed the schema.
Surveyed = Callable[[BatchEncoder, Options], Options]


def learn_in_batches(
    store: Store, roles: Roles, options: Options, bins: int | None, surveyed: Surveyed
) -> Model:
    _refuse_unsupported(options)
    with Progress("Growing", np.inf, options.progress) as progress:
        n_rows = store.measure(roles, progress.advance)
        if not n_rows:
            raise PlaintreeError("The data has no rows.")
        progress.total = n_rows * _PASSES_GUESSED

        def report(count: float) -> None:
            progress.advance(_ENCODING_PASSES * count)

        if bins is None:  # A small table gets a bin for each row, so that its cuts are exact.
            bins = max(n_rows, BINS) if _is_small(n_rows, len(roles.inputs), options) else BINS
        plan = Plan(roles, tuple(store.header), n_rows, int(bins))
        conclude = partial(make_encoder, strict=options.algorithm == "cart")
        try:
            encoder = store.survey(plan, partial(conclude, plan=plan), report)
        except SpeltTarget:
            plan = replace(plan, target_is_spelt=True)
            encoder = store.survey(plan, partial(conclude, plan=plan), report)
        outline = replace(encoder.outline, notes=(*store.notes, *encoder.outline.notes))
        encoder = replace(encoder, outline=outline)
        options = checked(outline, surveyed(encoder, options))
        _refuse_unsupported(options)
        gathers = _is_small(encoder.n_rows, len(encoder.tops), options) and not encoder.edges
        share = 0.0 if gathers else held_share(options, encoder.n_rows)
        encoder = replace(encoder, held_share=share, seed=options.seed)
        # Costs and class weights may name a class that is not there: say so before the next pass.
        cost_matrix(outline.schema, options.costs)
        class_weights(outline.schema, options, lambda: np.ones(1))
        store.encode(encoder, report)
        counter = NodeCounter(store, encoder, progress)
        if gathers:
            model = counter.gather(partial(_learn_gathered, encoder, options))
        else:
            backend = BatchBackend.of(counter, encoder, options)
            pipeline = Pipeline(backend, options, [options.max_leaves])
            model = with_giveaway_note(tidied(pipeline.run(LEARNERS[options.algorithm])[0]))
        progress.advance(progress.total - progress.done)
    for note in model.data_notes:  # Only the gathered rows could show these.
        warn(note)
    data_notes = (*outline.notes, *model.data_notes)
    return replace(model, notes=(*model.notes, *_bin_notes(encoder)), data_notes=data_notes)


@dataclass(frozen=True)
class BatchBackend:
    """A `Backend` for the rows of a store that have one of `roles`."""

    counter: NodeCounter
    encoder: BatchEncoder
    options: Options
    class_weights: Floats
    scale: float = 1.0
    roles: int = TRAINING | HELD_OUT

    @classmethod
    def of(cls, counter: NodeCounter, encoder: BatchEncoder, options: Options) -> "BatchBackend":
        backend = cls(counter, encoder, options, counter.factors)
        if options.class_weight is None and encoder.plan.roles.weights is None:
            return backend
        totals = backend._root().weights[0]
        factors = class_weights(encoder.schema, options, lambda: totals)
        scale = float(totals @ factors) / encoder.n_rows
        counter.factors = factors / scale
        return replace(backend, class_weights=factors, scale=scale)

    @property
    def schema(self) -> Schema:
        return self.encoder.schema

    @property
    def n_rows(self) -> int:
        """Of all roles, since those of one are known only after a pass."""
        return self.encoder.n_rows

    @property
    def is_binned(self) -> bool:
        return bool(self.encoder.edges)

    def totals(self) -> Floats:
        root = self._root()
        return root.weights[0] if self.schema.classes else training_risk(root)

    def grow(
        self, recipe: Recipe, log: FitLog | None = None, *, last: bool = False, trial: bool = False
    ) -> Model:
        self.counter.shares_blanks = recipe.params.blanks == SHARE
        return self._grower(with_close_competitors(recipe, self.n_rows, trial)).grow()

    def hold_out(self) -> "tuple[BatchBackend, BatchBackend]":
        return replace(self, roles=TRAINING), replace(self, roles=HELD_OUT)

    def counts_in(self, model: Model) -> HeldOutCounts:
        return self.counter.held_out_counts(model, self.roles)

    def recount(self, model: Model) -> Model:
        return self.counter.recount(model, self.roles)

    def learn_from_sample(
        self, learn: Callable[[MemoryBackend], Model], log: FitLog | None = None
    ) -> Model | None:
        judge = partial(_learn_from_sample, self.encoder, self.options, learn)
        return self.counter.gather(judge, self.roles * SAMPLED)

    def _root(self) -> Model:
        return self._grower(Recipe(self.options.algorithm)).root()

    def _grower(self, recipe: Recipe) -> BatchGrower:
        search = SplitSearch(self.encoder, recipe, cost_matrix(self.schema, self.options.costs))
        return BatchGrower(self.counter, search, self.roles)


def _is_small(n_rows: int, n_columns: int, options: Options) -> bool:
    """Whether auto would cross-validate on such a table, and has room to do so in memory."""
    return options.sizes_itself and n_rows < MANY_ROWS and n_rows * n_columns <= SMALL_CELLS


def _learn_from_sample(
    encoder: BatchEncoder, options: Options, learn: Callable[[MemoryBackend], Model], rows: Chunk
) -> Model | None:
    """The rows' weights are filled in, class weights included."""
    if len(rows.codes) < FEW_ROWS:
        return None
    weights = None if (rows.weights == 1).all() else rows.weights
    with ThreadPool(1) as pool, Progress("Searching", 0, False) as progress:
        model = learn(
            MemoryBackend(_decoded(encoder, rows), options, pool, progress, weights=weights)
        )
    tests = model.tests.copy()
    for slot, edges in encoder.edges.items():  # The counts are known only at an edge.
        at = (tests["column"] == slot) & np.isfinite(tests["cut"])
        tests["cut"][at] = edges[np.searchsorted(edges, tests["cut"][at], side="right") - 1]
    return replace(model, tests=tests)


def _decoded(encoder: BatchEncoder, rows: Chunk) -> Table:
    """A value in a bin becomes the bin's highest."""
    schema = encoder.schema
    columns = tuple(
        codes.astype(np.int32) if column.has_levels else np.append(values, np.nan)[codes]
        for column, values, codes in zip(schema.columns, encoder.tops, rows.codes.T, strict=True)
    )
    target = rows.labels.astype(np.int64) if schema.classes else rows.targets
    weights = None if encoder.plan.roles.weights is None else rows.weights
    return Table(schema, columns, target, weights)


def _learn_gathered(encoder: BatchEncoder, options: Options, rows: Chunk) -> Model:
    """Learn in memory from all of a table's rows. No column is binned, so codes lose nothing."""
    table = _decoded(encoder, rows)
    if (repeated := repeated_if_counts(table)) is not None:
        table = replace(repeated, notes=(taken_as_counts("the weights", repeated.n_rows),))
    table = with_copies(table)
    table = replace(table, notes=(*table.notes, *copies_note(table)))
    return learn(table, replace(options, progress=False))


def _refuse_unsupported(options: Options) -> None:
    asked = {
        "monotone": options.monotone,
        "first_split": options.first_split is not None,
        "The Poisson criterion": options.criterion == "poisson",
    }
    if name := next(filter(asked.get, asked), None):
        raise PlaintreeError(
            f"{name} cannot work in batches. Fit the table in memory, with out_of_core=False, "
            "or fit a sample of it."
        )
    if options.algorithm == "c45" or options.prune == "pessimistic":
        raise PlaintreeError(
            "c45 and pessimistic pruning cannot work in batches: raising a subtree sends its "
            "rows down the tree again, node by node. Use auto, cart or id3, with another pruner."
        )
    if finds_cp(options) and not options.sizes_itself:
        raise PlaintreeError(
            "cp cannot be found by cross-validation in batches, which would read the table for "
            "ten more trees. Give cp a number, or use prune='reduced_error' or auto."
        )


def _bin_notes(encoder: BatchEncoder) -> list[str]:
    if not encoder.edges:
        return []
    names = listed((encoder.schema.names[slot] for slot in encoder.edges), most=5)
    return [
        f"Learned in batches: {names} could be cut only at the edges of up to "
        f"{encoder.plan.bins:,} quantile bins."
    ]
