"""Send encoded rows through a model: many at a time, or one."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from plaintree.arrays import Array, Floats, Ints
from plaintree.kernels import entry, route, route_fast
from plaintree.kernels.route import Routes
from plaintree.threads import pool_for
from plaintree.tree.model import Model

_ROWS_WORTH_SHORTCUTS, _MOST_LEVELS_IN_A_SHORTCUT = 20_000, 512
_BLOCK_CELLS = 1_000_000


@dataclass(frozen=True)
class Routed:
    """Where rows ended. A blended row ends at the node that first shared it out."""

    ends: Ints  # (rows,)
    blended: Ints  # The rows that were blended.
    blends: Floats  # (blended, outputs)


class Router:
    """Columns are given by their index in the schema; only `model.used_columns` are read."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.routes = _routes(model)
        self._is_inner = self.routes.n_tests > 0

    def route(
        self,
        columns: Mapping[int, Array] | Sequence[Array],
        n_rows: int,
        threads: int | None = None,
    ) -> Routed:
        used = [columns[index] for index in self.model.used_columns]
        ends = np.zeros(n_rows, np.int64)
        worth_shortcuts = used and n_rows >= max(_ROWS_WORTH_SHORTCUTS, 4 * self.model.n_nodes)
        shortcuts = self._shortcuts if worth_shortcuts else None
        with pool_for(n_rows, threads) as pool:
            parts = pool.map(
                lambda rows: self._route_span(used, rows, ends, shortcuts), pool.spans(n_rows)
            )
        blended = [np.empty(0, np.int64)] + [rows for part in parts for rows, _ in part]
        blends = [self.model.values[:0]] + [values for part in parts for _, values in part]
        return Routed(ends, np.concatenate(blended), np.concatenate(blends))

    def values(self, routed: Routed) -> Floats:
        """(rows, outputs): probabilities, or the one predicted number."""
        values = self.model.values.take(routed.ends, axis=0)
        values[routed.blended] = routed.blends
        return values

    def labels(self, routed: Routed, names: Array | None = None) -> Array:
        """Each row's class: its index, or its entry in `names`."""
        names = np.arange(len(self.model.schema.classes)) if names is None else names
        labels: Array = names[self.model.labels].take(routed.ends, mode="wrap")
        labels[routed.blended] = names[self.model.choose_labels(routed.blends)]
        return labels

    def descend(self, row: Any, node: int = 0) -> tuple[int, bool]:
        """Where one row ends, and whether it is blended from there.

        `row[slot]` is the encoded value of column `model.used_columns[slot]`.
        """
        return route.descend(self.listed_routes, node, row)

    def blend(self, row: Any) -> list[tuple[int, float]]:
        """The nodes that answer for one row, each with its part."""
        nodes, parts = self.blend_space()
        count = route.blend_row(self.listed_routes, 0, row, nodes, parts)
        return list(zip(nodes[:count].tolist(), parts[:count].tolist(), strict=True))

    @cached_property
    def listed_routes(self) -> Routes:
        """The routes as lists, which plain Python reads far faster than arrays."""
        return Routes(*(field.tolist() for field in self.routes))

    @cached_property
    def _shortcuts(self) -> tuple[Array, Array]:
        model, routes = self.model, self.routes
        inner = np.flatnonzero(routes.n_tests)
        splits = routes.first_test[inner]
        n_levels = np.array([len(column.levels) for column in model.schema.columns])
        n_levels = n_levels[model.tests["column"][splits]]
        tabled = routes.coded[splits] & (n_levels <= _MOST_LEVELS_IN_A_SHORTCUT)
        fast = tabled | ~routes.coded[splits]
        shortcuts, widths = np.zeros(model.n_nodes, route_fast.SHORTCUT), np.full(model.n_nodes, 3)
        shortcuts["slot"][inner] = routes.slot[splits]
        shortcuts["cut"][inner] = np.where(tabled, np.nan, np.where(fast, routes.cut[splits], 0))
        widths[inner[tabled]] = n_levels[tabled] + 2
        shortcuts["first"] = np.cumsum(widths) - widths
        exits = np.repeat(np.arange(model.n_nodes, dtype=np.uint32), widths)
        entry.open_exits(routes, inner[fast], widths, shortcuts, exits)
        return shortcuts, exits

    def blend_space(self) -> tuple[Ints, Floats]:
        return np.zeros(self.model.n_nodes, np.int64), np.empty(self.model.n_nodes)

    def _route_span(
        self, used: list[Array], rows: range, ends: Ints, shortcuts: tuple[Array, Array] | None
    ) -> list[tuple[Ints, Floats]]:
        size = max(_BLOCK_CELLS // max(len(used), 1), 1024)
        blends, moving = [], np.empty(2 * route_fast.GROUP_SIZE, np.uint32)
        for start in range(rows.start, rows.stop, size):
            block = slice(start, min(start + size, rows.stop))
            columns, unfinished = [column[block] for column in used], np.arange(start, block.stop)
            if shortcuts is not None:
                with _in_place(columns) as layout:
                    entry.route_block(*shortcuts, *layout, ends[block], moving)
                left = np.flatnonzero(self._is_inner[ends[block]])
                columns, unfinished = [column[left] for column in columns], unfinished[left]
            if len(unfinished):
                blends.append(self._route_by_rule(columns, unfinished, ends))
        return blends

    def _route_by_rule(self, columns: list[Array], rows: Ints, ends: Ints) -> tuple[Ints, Floats]:
        """Move `rows` on from their `ends`. Return those that are blended, and their blends."""
        values = np.array(columns, np.float64).reshape(len(columns), len(rows))
        reached, is_blended = ends[rows], np.empty(len(rows), np.bool_)
        entry.route_rows(self.routes, values, reached, is_blended)
        ends[rows], blended = reached, np.flatnonzero(is_blended)
        blends = np.zeros((len(blended), self.model.values.shape[1]))
        if len(blended):
            answers = np.ascontiguousarray(self.model.values)
            entry.blend_rows(self.routes, values, blended, answers, *self.blend_space(), blends)
        return rows[blended], blends


@contextmanager
def _in_place(columns: list[Array]) -> Iterator[tuple[Array, Ints, Ints]]:
    """Columns as one stretch of memory, with the index of each one's first value and its step.

    Copying them into one array would take longer than routing does. The stretch also spans
    whatever lies between the columns, which is never read. It is valid only inside the `with`,
    which keeps converted columns alive.
    """
    dtype = "f4" if all(np.can_cast(column.dtype, "f4") for column in columns) else "f8"
    floats = [np.require(column, dtype, ["A"]) for column in columns]
    floats = [each if each.strides[0] >= 0 else each.copy() for each in floats]
    addresses = np.array([each.ctypes.data for each in floats])
    lowest, width = floats[addresses.argmin()], floats[0].itemsize
    first = (addresses - addresses.min()) // width
    step = np.array([each.strides[0] // width for each in floats])
    extent = int((first + (len(lowest) - 1) * step).max()) + 1
    yield as_strided(lowest, (extent,), (width,), writeable=False), first, step


@np.errstate(over="ignore")
def _routes(model: Model) -> Routes:
    nodes, tests = model.nodes, model.tests
    coded = np.array([column.has_levels for column in model.schema.columns], np.bool_)

    def whole(values: Array) -> Ints:
        return np.array(values, np.int64)

    return Routes(
        first_child=whole(model.first_child),
        n_children=whole(nodes["n_children"]),
        first_test=whole(model.first_test),
        n_tests=whole(nodes["n_tests"]),
        fallback=whole(nodes["fallback"]),
        share=np.array(nodes["share"]),
        slot=whole(np.searchsorted(model.used_columns, tests["column"])),
        coded=coded[tests["column"]],
        cut=np.where(tests["strict"], np.nextafter(tests["cut"], -np.inf), tests["cut"]),
        low=whole(tests["low"]),
        blank=whole(tests["blank"]),
        unseen=whole(tests["unseen"]),
        rest=whole(tests["rest"]),
        first_level=whole(tests["first_level"]),
        n_levels=whole(tests["n_levels"]),
        level=whole(model.levels["code"]),
        level_branch=whole(model.levels["branch"]),
    )
