"""Drive the growing kernel: threads share the columns of large nodes, then whole subtrees."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate

import numpy as np

from plaintree.arrays import Array
from plaintree.kernels import entry, grow, layout
from plaintree.kernels.layout import CodedTable, GrowParams, Guide, OpenNode, RowBuffers, Scratch
from plaintree.learn import workspace
from plaintree.threads import ThreadPool
from plaintree.tree.edit import breadth_first

CELLS_WORTH_A_THREAD = 60_000
_CELLS_PER_CALL = 1_500_000  # Ctrl-C, and a thread that has no work, wait for the running call.
_OVER_A_FAIR_SHARE = 1.5  # A node this much larger than one thread's share is worked by all.
_COLUMN_PHASES = (grow.SEARCH, grow.FIND_SURROGATES, grow.MOVE)


@dataclass(frozen=True)
class NodeSnapshot:
    """An open node, for the worked steps."""

    rows: Array
    fractions: Array
    found: Array | None
    listed: Array


@dataclass(frozen=True)
class Growth:
    """A grown tree, its nodes breadth first. `first_split` and `first_level` index the rest."""

    nodes: Array
    counts: Array
    splits: Array
    levels: Array
    snapshots: dict[int, NodeSnapshot] = field(default_factory=dict)


@dataclass(frozen=True)
class _Subtree:
    """A waiting node that its worker has given away."""

    giver: "_Worker"
    node: int
    buffers: RowBuffers
    start: int
    size: int
    depth: int
    share: float
    guide: int
    bounds: tuple[float, float]


class _Worker:
    """One thread's arrays, and the nodes that it has grown."""

    def __init__(
        self, params: GrowParams, data: CodedTable, guide: Guide, opened: OpenNode, scratch: Scratch
    ) -> None:
        self.params, self.data, self.guide = params, data, guide
        self.opened, self.scratch = opened._replace(state=np.zeros(1, layout.STATE)), scratch
        room = min(len(opened.label), 2048) + 2 * len(opened.starts)
        self.output = workspace.new_node_buffers(len(opened.total) - 2, room)
        self.state = self.opened.state[0]
        self.adopted: list[tuple[_Worker, int, int]] = []  # A giver, its node, and this one's.
        self.reported = 0.0

    def give_away(self, index: int) -> _Subtree:
        waiting, count = self.output.waiting, int(self.state["n_waiting"])
        node, start, size, depth = waiting[index].item()
        waiting[index : count - 1], self.state["n_waiting"] = waiting[index + 1 : count], count - 1
        buffers = self.buffers
        if len(buffers.fractions):  # Shared blanks spill past a node's end, so it needs its own.
            buffers = workspace.copy_row_buffers(buffers, start, start + size, 2 * size + 1)
            start = 0
        given = self.output.nodes[node]
        bounds = given["lowest"], given["highest"]
        return _Subtree(
            self, node, buffers, start, size, depth, given["share"], given["guide"], bounds
        )

    def adopt(self, subtree: _Subtree) -> None:
        node = self.add_root(
            subtree.buffers, subtree.start, subtree.size, subtree.depth, subtree.share
        )
        root = self.output.nodes[node]
        root["guide"], (root["lowest"], root["highest"]) = subtree.guide, subtree.bounds
        self.adopted.append((subtree.giver, subtree.node, node))

    def add_root(self, buffers: RowBuffers, start: int, size: int, depth: int, share: float) -> int:
        node = int(self.state["n_nodes"])
        if node == len(self.output.nodes):
            self.output = workspace.larger_node_buffers(self.output, self.state)
        self.buffers = buffers
        root = self.output.nodes[node]
        root["share"], root["lowest"], root["highest"] = share, -layout.NO_BOUND, layout.NO_BOUND
        root["guide"] = 0 if len(self.guide.nodes) else layout.UNGUIDED
        self.output.waiting[0] = (node, start, size, depth)
        self.state["n_nodes"], self.state["n_waiting"] = node + 1, 1
        return node

    def run(
        self, phase: int, budget: int, part: int = 0, parts: int = 1, scratch: Scratch | None = None
    ) -> int:
        arrays = (self.guide, self.buffers, self.opened, scratch or self.scratch, self.output)
        phase = entry.advance(self.params, self.data, *arrays, phase, part, parts, budget)
        if phase == grow.NODES_FULL:
            self.output = workspace.larger_node_buffers(self.output, self.state)
            return grow.OPEN
        if phase == grow.ROWS_FULL:
            end, needed = self.state["start"] + self.state["size"], self.state["room_needed"]
            self.buffers = workspace.copy_row_buffers(self.buffers, 0, end, needed + needed // 2)
            return grow.PLACE
        return phase

    def newly_settled(self) -> float:
        before, self.reported = self.reported, float(self.state["settled"])
        return self.reported - before

    def snapshot(self, searched: bool) -> NodeSnapshot:
        span = slice(self.state["start"], self.state["start"] + self.state["size"])
        rows = self.buffers.rows[span].astype(np.int64)
        fractions = self.buffers.fractions[span].copy()
        found = self.opened.found.copy() if searched else None
        fractions = fractions if len(fractions) else np.ones(len(rows))
        return NodeSnapshot(rows, fractions, found, self.opened.listed.copy())


class _Exchange:
    """Subtrees that wait for a thread. It closes when none is waiting or being grown."""

    def __init__(self, subtrees: list[_Subtree]) -> None:
        self._waiting, self._busy, self._idle = sorted(subtrees, key=lambda each: each.size), 0, 0
        self._changed = threading.Condition()

    @property
    def wanted(self) -> bool:
        return self._idle > len(self._waiting)

    def offer(self, subtree: _Subtree) -> None:
        with self._changed:
            self._waiting.append(subtree)
            self._changed.notify()

    def serve(self, grow_subtree: Callable[[_Subtree], None]) -> None:
        while True:
            with self._changed:
                self._idle += 1
                self._changed.wait_for(lambda: self._waiting or not self._busy)
                if not self._waiting:
                    return
                subtree = self._waiting.pop()
                self._idle, self._busy = self._idle - 1, self._busy + 1
            try:
                grow_subtree(subtree)
            finally:
                with self._changed:
                    self._busy -= 1
                    self._changed.notify_all()


class Grower:
    """Grows one tree. `report` hears the count of rows that have reached a leaf."""

    def __init__(
        self,
        params: GrowParams,
        data: CodedTable,
        n_classes: int,
        size: int,
        pool: ThreadPool,
        report: Callable[[float], None],
        guide: Guide = layout.NO_GUIDE,
    ) -> None:
        self.pool, self.report, self.size = pool, report, size
        cells = size * max(len(data.columns), 1)
        self.threads = pool.size if cells >= CELLS_WORTH_A_THREAD else 1
        self.budget = max(_CELLS_PER_CALL * size // cells, 1)
        self.smallest_to_give = CELLS_WORTH_A_THREAD * size // (4 * cells)
        self.largest = int(size * min(_OVER_A_FAIR_SHARE / self.threads, 1))
        self.new_worker = partial(_Worker, params, data, guide)
        self.new_open_node = partial(workspace.new_open_node, data, n_classes)
        self.scratches = [
            workspace.new_scratch(data, params, n_classes, size) for _ in range(self.threads)
        ]
        self.top = self.new_worker(self.new_open_node(size), self.scratches[0])
        self.helpers: list[_Worker] = []
        self.snapshots: dict[int, NodeSnapshot] = {}

    def grow(self, buffers: RowBuffers, logged_depth: int = -1) -> Growth:
        """Nodes down to `logged_depth` leave a snapshot. `top` grows those that threads share."""
        self.top.add_root(buffers, 0, self.size, 0, 1.0)
        del buffers  # Full buffers are replaced by larger ones, and should then be freed.
        if self.threads == 1 and logged_depth < 0:
            self._finish(self.top)
        else:
            self._grow_top(logged_depth)
        return self._gather()

    def _finish(self, worker: _Worker, exchange: _Exchange | None = None) -> None:
        phase = grow.OPEN
        while phase != grow.DONE and not self.pool.stop[0]:
            phase = worker.run(phase, self.budget)
            self.report(worker.newly_settled())
            # The node that has waited longest is the nearest to the root.
            spare = (
                phase == grow.SEARCH
                and worker.state["n_waiting"]
                and worker.output.waiting[0]["size"]
            )
            if exchange and exchange.wanted and spare > self.smallest_to_give:
                exchange.offer(worker.give_away(0))

    def _grow_top(self, logged_depth: int) -> None:
        top, subtrees, phase, set_aside = self.top, list[_Subtree](), grow.OPEN, 0
        parts = [(part, self.threads, each) for part, each in enumerate(self.scratches)]
        while phase != grow.DONE:
            waiting = int(top.state["n_waiting"])
            if phase == grow.OPEN and waiting:
                place = top.output.waiting[waiting - 1]
                if place["size"] <= self.largest and place["depth"] > logged_depth:
                    subtrees.append(top.give_away(waiting - 1))
                    set_aside += subtrees[-1].size
                    if set_aside > 2 * self.size:
                        self._grow_subtrees(subtrees)
                        subtrees, set_aside = [], 0
                    continue
            if phase in _COLUMN_PHASES:
                phase = self.pool.map(partial(_run_part, top, phase), parts)[0]
                continue
            if phase == grow.CHOOSE and top.state["depth"] <= logged_depth:
                self.snapshots[int(top.state["node"])] = top.snapshot(searched=True)
            phase = top.run(phase, 0)
            if top.state["n_waiting"] < waiting and top.state["depth"] <= logged_depth:
                self.snapshots[int(top.state["node"])] = top.snapshot(searched=False)
            self.report(top.newly_settled())
        self._grow_subtrees(subtrees)

    def _grow_subtrees(self, subtrees: list[_Subtree]) -> None:
        exchange = _Exchange(subtrees)

        def grow_subtree(worker: _Worker, subtree: _Subtree) -> None:
            worker.adopt(subtree)
            self._finish(worker, exchange)

        if not self.helpers:
            open_nodes = [self.top.opened] + [
                self.new_open_node(self.largest) for _ in self.scratches[1:]
            ]
            self.helpers = list(map(self.new_worker, open_nodes, self.scratches))
        self.pool.map(lambda worker: exchange.serve(partial(grow_subtree, worker)), self.helpers)

    def _gather(self) -> Growth:
        """Join the workers' nodes, in an order that does not depend on which grew what."""
        parts: list[list[Array]] = [[], [], [], []]
        workers = [self.top, *self.helpers]
        ends = list(accumulate(int(each.state["n_nodes"]) for each in workers))
        firsts, stand_in = dict(zip(workers, [0, *ends], strict=False)), np.arange(ends[-1])
        n_splits = n_levels = 0
        for worker in workers:
            output, state = worker.output, worker.state
            nodes, splits = output.nodes[: state["n_nodes"]], output.splits[: state["n_splits"]]
            nodes["first_child"] += firsts[worker]
            nodes["first_split"] += n_splits
            splits["first_level"] += n_levels
            for giver, node, root in worker.adopted:
                stand_in[firsts[giver] + node] = firsts[worker] + root
            arrays = nodes, output.counts[: len(nodes)], splits, output.levels[: state["n_levels"]]
            for part, array in zip(parts, arrays, strict=True):
                part.append(array)
            n_splits += len(splits)
            n_levels += int(state["n_levels"])
        nodes, counts, splits, levels = (_joined(part) for part in parts)
        order = breadth_first(nodes["first_child"], nodes["n_children"], stand_in)
        snapshots = {}
        if self.snapshots:
            seen = enumerate(order.tolist())
            snapshots = {new: self.snapshots[old] for new, old in seen if old in self.snapshots}
        return Growth(nodes.take(order), counts.take(order, axis=0), splits, levels, snapshots)


def _run_part(worker: _Worker, phase: int, part: tuple[int, int, Scratch]) -> int:
    return worker.run(phase, 0, *part)


def _joined(arrays: list[Array]) -> Array:
    """Records are joined as bytes, which NumPy copies many times faster."""
    if len(arrays) == 1 or not arrays[0].dtype.names:
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)
