"""Let auto learn from each row once, however many copies it has, and then count them all.

A row weighs as much as its copies together, and weights add no evidence. So three copies of a
table give the tree of that table, with three times its counts.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plaintree.arrays import Ints
from plaintree.data.copies import without_copies
from plaintree.data.table import Table
from plaintree.learn.constraints import with_sizes_in_rows
from plaintree.learn.fit_log import FitLog
from plaintree.learn.losses import held_out_counts
from plaintree.learn.memory import MemoryBackend
from plaintree.learn.pipeline import Learner, Pipeline
from plaintree.options import Options
from plaintree.tree.fit_options import kept_learning
from plaintree.tree.model import Model


def learn_without_copies(
    whole: MemoryBackend,
    rows: Ints | None,
    learner: Learner,
    sizes: Sequence[int | None],
    log: FitLog | None,
) -> list[Model]:
    """As `Pipeline.run`, on `rows` (None: all) of a table that has copies."""
    # A note may name a row, so each keeps its position in the user's data.
    table = replace(whole.table, repeats=whole.table.data_rows)
    table = table if rows is None else table.take(rows)
    distinct, places = without_copies(table)
    options = with_sizes_in_rows(whole.options, table.n_rows)
    options = _in_distinct_rows(options, int(np.bincount(places).min()))
    backend = MemoryBackend(distinct, options, whole.pool, whole.progress).training_on(None)
    models = Pipeline(backend, options, sizes, log).run(learner)
    if log is not None:
        log.grown = log.grown and _recounted(log.grown, table, options)
        log.weights = whole.training_on(rows).weights
        for node, seen in log.nodes.items():
            own = np.flatnonzero(np.isin(places, seen.rows))
            log.nodes[node] = replace(seen, rows=own, fractions=np.ones(len(own)))
    kept = kept_learning(whole.options, table.schema)
    return [replace(_recounted(model, table, options), fit_options=kept) for model in models]


def _in_distinct_rows(options: Options, fewest_copies: int) -> Options:
    """Limits on a node's rows still hold, since each distinct row stands at least so often."""
    min_leaf, min_split = options.min_leaf, options.min_split
    if min_leaf is not None:
        min_leaf = -(-min_leaf // fewest_copies)
    if min_split is not None:
        min_split = max(-(-min_split // fewest_copies), 2)
    return replace(options, min_leaf=min_leaf, min_split=min_split)


def _recounted(model: Model, table: Table, options: Options) -> Model:
    counts = held_out_counts(model, table, np.arange(table.n_rows), None, options.threads)
    return replace(model, rows=np.ascontiguousarray(counts.passing[:, : model.rows.shape[1]]))
