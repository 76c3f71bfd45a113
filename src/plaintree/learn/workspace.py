"""Allocate the arrays that `kernels.layout` describes. Untouched pages cost no memory."""

from math import isqrt

import numpy as np

from plaintree.arrays import Floats, Ints
from plaintree.data.codes import occurring
from plaintree.data.series import Labels
from plaintree.errors import PlaintreeError
from plaintree.kernels import entry, layout
from plaintree.kernels.layout import (
    CodedTable,
    GrowParams,
    NodeBuffers,
    OpenNode,
    RowBuffers,
    Scratch,
)
from plaintree.kernels.runs import BLOCK_SHARE, MARK_EXTRAS
from plaintree.kernels.search import NATURAL
from plaintree.kernels.surrogates import VOTE_WIDTH
from plaintree.learn.presort import Presorted, tabled_logs
from plaintree.learn.recipes import Recipe
from plaintree.limits import MAX_NODES, MAX_ROWS_IN_MEMORY
from plaintree.tree.classes import class_index

MAX_BRANCHES = 65_000  # A branch is held in 16 bits.


def describe(
    presorted: Presorted, recipe: Recipe, rows: Ints | None, weights: Floats | None
) -> CodedTable:
    """The table as the kernels see it when they train on `rows` (None: all of them)."""
    table, n_coded = presorted.table, presorted.codes.shape[1]
    n_rows = table.n_rows if rows is None else len(rows)
    records, branches, first_level, directions = [], [], 0, dict(recipe.monotone)
    for slot, index in enumerate(presorted.order):
        column = table.schema.columns[index]
        kind = recipe.categories if column.kind == "category" else layout.CUT
        n_levels = 0 if kind == layout.CUT else len(column.levels)
        n_levels = len(presorted.level_values[slot]) if slot < n_coded else n_levels
        n_branches = 2
        if kind == layout.MULTIWAY:
            occurs = np.ones(n_levels, np.bool_)
            everything = recipe.declared_branches if column.declared else rows is None
            if not everything:
                codes = table.columns[index]
                occurs = occurring(Labels(codes if rows is None else codes[rows], column.levels))
            n_branches = int(occurs.sum())
            branches.append((first_level, np.where(occurs, np.cumsum(occurs) - 1, -1)))
            if n_branches > MAX_BRANCHES:
                raise PlaintreeError(
                    f"Column {column.name!r} has {n_branches:,} values, and {recipe.algorithm} "
                    f"makes at most {MAX_BRANCHES:,} branches. Ignore it, or use cart or auto."
                )
        averaged = kind != layout.MULTIWAY or n_branches < recipe.many_levels * n_rows
        direction = directions.get(column.name, 0)
        records.append((index, kind, n_levels, first_level, n_branches, averaged, direction))
        first_level += n_levels + 1
    columns = np.array(records, layout.COLUMN)
    if not columns["averaged"].any():
        columns["averaged"] = True
    level_branch = np.zeros(first_level, np.int32)
    for first, branch in branches:
        level_branch[first : first + len(branch)] = branch
    schema, held = table.schema, -1
    if directions:
        held = class_index(schema, recipe.positive) if schema.classes else 0
    leader = recipe.first_split
    return CodedTable(
        columns=columns,
        column_order=np.argsort(columns["index"]),
        first_cell=columns["first_level"][:n_coded].astype(np.uint32),
        codes=presorted.codes,
        labels=presorted.labels,
        targets=np.empty(0) if table.schema.classes else np.array(table.target, np.float64),
        weights=np.empty(0) if weights is None else weights,
        level_branch=level_branch,
        logs=tabled_logs(),
        held=held,
        first_column=-1 if leader is None else presorted.order.index(schema.names.index(leader)),
    )


def new_row_buffers(
    presorted: Presorted, rows: Ints | None, sharing: bool, consume: bool
) -> RowBuffers:
    """`consume` lets growth reorder the presorted runs themselves, which halves the memory."""
    n_rows = presorted.table.n_rows
    if rows is None:
        runs = presorted.runs if consume else presorted.runs.copy()
        return RowBuffers(np.arange(n_rows, dtype=np.uint32), np.ones(n_rows * sharing), runs)
    positions = np.full(n_rows, -1, np.int32)
    positions[rows] = np.arange(len(rows))
    room = len(rows) + 1
    runs = np.empty((len(presorted.runs), room), np.int64)
    entry.keep_rows(presorted.runs, positions, runs)
    return RowBuffers(np.append(rows, 0).astype(np.uint32), np.ones(room * sharing), runs)


def copy_row_buffers(buffers: RowBuffers, start: int, end: int, room: int) -> RowBuffers:
    if room > 8 * MAX_ROWS_IN_MEMORY:
        raise PlaintreeError(
            "Sharing rows with missing values among so many branches needs too much memory. "
            "Use cart or auto, which send each row one way."
        )
    copy = RowBuffers(
        np.empty(room, np.uint32), np.empty(room), np.empty((len(buffers.runs), room), "i8")
    )
    for source, target in zip(buffers, copy, strict=True):
        target[..., : end - start] = source[..., start:end]
    return copy


def new_open_node(data: CodedTable, n_classes: int, size: int) -> OpenNode:
    branches = int(data.columns["n_branches"].max(initial=2)) + 1
    return OpenNode(
        state=np.zeros(1, layout.STATE),
        total=np.zeros(n_classes + 2),
        label=np.empty(size, np.uint16),
        weight=np.empty(size),
        amount=np.empty(size),
        place=np.empty(size * (len(data.columns) > len(data.first_cell)), np.uint32),
        found=np.zeros(len(data.columns), layout.SPLIT),
        listed=np.empty(len(data.level_branch), np.int32),
        starts=np.zeros(branches, np.int64),
        shares=np.zeros(branches),
    )


def new_scratch(data: CodedTable, params: GrowParams, n_classes: int, size: int) -> Scratch:
    width, n_coded = n_classes + 2, len(data.first_cell)
    n_cells = int((data.columns["n_levels"][:n_coded] + 1).sum())
    n_levels = int(data.columns["n_levels"].max(initial=0)) + 2
    n_values = max(n_levels, size + 1) if params.surrogates else n_levels
    order = np.empty((4, n_levels), np.int32)
    order[NATURAL] = np.arange(n_levels)
    spare = np.empty(size + 1, np.int64)
    return Scratch(
        cells=np.zeros((n_cells, width)),
        buckets=np.empty((n_levels, width)),
        vote_cells=np.zeros((n_cells if params.surrogates else 0, VOTE_WIDTH)),
        vote_buckets=np.empty((n_values, VOTE_WIDTH)),
        ranks=np.empty(n_values, np.int32),
        order=order,
        keys=np.empty(n_levels),
        sums=np.zeros((layout.N_SUMS, width)),
        marks=np.zeros((int(2 / BLOCK_SHARE + 3) * isqrt(size) + 8, width + MARK_EXTRAS)),
        spare=spare,
        spare_rows=spare.view(np.uint32),
        cursors=np.empty(int(data.columns["n_branches"].max(initial=2)) + 1, np.int64),
    )


def new_node_buffers(n_classes: int, room: int) -> NodeBuffers:
    return NodeBuffers(
        nodes=np.zeros(room, layout.GROWN),
        counts=np.zeros((room, 2 * n_classes)),
        splits=np.zeros(2 * room, layout.SPLIT),
        levels=np.zeros(4 * room, np.int32),
        waiting=np.zeros(room, layout.PLACE),
    )


def check_node_count(n_nodes: int) -> None:
    if n_nodes > MAX_NODES:
        raise PlaintreeError(
            f"The tree has passed {MAX_NODES:,} nodes. Set max_depth or min_leaf, "
            "or ignore columns with very many values."
        )


def larger_node_buffers(output: NodeBuffers, state: np.void) -> NodeBuffers:
    check_node_count(state["n_nodes"])
    larger = new_node_buffers(output.counts.shape[1] // 2, 4 * len(output.nodes))
    used = [state[name] for name in ("n_nodes", "n_nodes", "n_splits", "n_levels", "n_waiting")]
    for source, target, count in zip(output, larger, used, strict=True):
        target[:count] = source[:count]
    return larger
