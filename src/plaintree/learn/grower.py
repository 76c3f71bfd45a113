"""Drive the growing kernel: threads share the columns of large nodes, then whole subtrees."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf, log2
from queue import Empty, SimpleQueue

import numpy as np

from plaintree.arrays import Array, Ints
from plaintree.kernels import grow, layout, shape
from plaintree.kernels.jit import runner
from plaintree.kernels.layout import Arena, Data, Rules, Scratch
from plaintree.learn import workspace
from plaintree.learn.pairs import force_best_pair
from plaintree.threads import Crew

CELLS_WORTH_A_THREAD = 60_000
_CELLS_PER_CALL = 20_000_000  # Ctrl-C waits for the running call.
_SUBTREES_PER_THREAD = 3
_COLUMN_PHASES = (grow.SEARCH, grow.MIMIC, grow.MOVE)


@dataclass(frozen=True)
class Glimpse:
    """An open node, for the worked steps."""

    rows: Array
    fractions: Array
    found: Array | None
    listed: Array
    forced: bool = False


@dataclass(frozen=True)
class Growth:
    """A grown tree, its nodes in level order. `first_split` and `first_level` index the rest."""

    nodes: Array
    counts: Array
    splits: Array
    levels: Array
    glimpses: dict[int, Glimpse] = field(default_factory=dict)


@dataclass(frozen=True)
class _Subtree:
    place: np.void  # Its root, in the top worker.
    arena: Arena
    start: int


class _Worker:
    """One thread's arrays, and the nodes that it has grown."""

    def __init__(self, rules: Rules, data: Data, n_classes: int, size: int, steps: float) -> None:
        self.rules, self.data = rules, data
        self.advance = runner(grow.advance, steps)
        self.visit = workspace.new_visit(data, n_classes, size)
        self.scratch = workspace.new_scratch(data, rules, n_classes, size)
        self.sprout = workspace.new_sprout(n_classes, min(size, 2048) + 2 * len(self.visit.starts))
        self.state = self.visit.state[0]
        self.roots: dict[int, int] = {}  # Which of its nodes stands for each of the top worker's.
        self.reported = 0.0

    def plant(self, arena: Arena, start: int, size: int, depth: int, share: float) -> int:
        node = int(self.state["n_nodes"])
        if node == len(self.sprout.nodes):
            self.sprout = workspace.larger_sprout(self.sprout, self.state)
        self.arena = arena
        self.sprout.nodes[node]["share"] = share
        self.sprout.waiting[0] = (node, start, size, depth)
        self.state["n_nodes"], self.state["n_waiting"] = node + 1, 1
        return node

    def run(
        self, phase: int, budget: int, part: int = 0, parts: int = 1, scratch: Scratch | None = None
    ) -> int:
        arrays = (self.data, self.arena, self.visit, scratch or self.scratch, self.sprout)
        phase = self.advance(self.rules, *arrays, phase, part, parts, budget)
        if phase == grow.SPROUT_FULL:
            self.sprout = workspace.larger_sprout(self.sprout, self.state)
            return grow.OPEN
        if phase == grow.ARENA_FULL:
            end, needed = self.state["start"] + self.state["size"], self.state["room_needed"]
            self.arena = workspace.copy_arena(self.arena, 0, end, needed + needed // 2)
            return grow.PLACE
        if phase == grow.STUCK:
            force_best_pair(self.rules, self.data, self.arena, self.visit)
            return grow.CHOOSE
        return phase

    def newly_settled(self) -> float:
        before, self.reported = self.reported, float(self.state["settled"])
        return self.reported - before

    def glimpse(self, searched: bool) -> Glimpse:
        span = slice(self.state["start"], self.state["start"] + self.state["size"])
        rows, fractions = self.arena.rows[span].astype(np.int64), self.arena.fractions[span].copy()
        found = self.visit.found.copy() if searched else None
        forced = bool(searched and self.state["forced"] > layout.FREE)
        fractions = fractions if len(fractions) else np.ones(len(rows))
        return Glimpse(rows, fractions, found, self.visit.listed.copy(), forced)


class Grower:
    """Grows one tree. `report` hears the count of rows that have reached a leaf."""

    def __init__(
        self,
        rules: Rules,
        data: Data,
        n_classes: int,
        size: int,
        crew: Crew,
        report: Callable[[float], None],
    ) -> None:
        self.crew, self.report, self.size = crew, report, size
        cells = size * max(len(data.columns), 1)
        steps = _growth_steps(cells, size, rules.max_depth)
        self.new_worker = lambda size: _Worker(rules, data, n_classes, size, steps)
        self.new_scratch = lambda: workspace.new_scratch(data, rules, n_classes, size)
        self.budget = max(_CELLS_PER_CALL * size // cells, 1)
        self.threads = crew.size if cells >= CELLS_WORTH_A_THREAD else 1
        self.top = self.new_worker(size)
        self.helpers: list[_Worker] = []
        self.glimpses: dict[int, Glimpse] = {}

    def grow(self, arena: Arena, watched_depth: int = -1) -> Growth:
        self.top.plant(arena, 0, self.size, 0, 1.0)
        del arena  # A full arena is replaced by a larger one, and should then be freed.
        if self.threads == 1 and watched_depth < 0:
            self._finish(self.top)
        else:
            self._grow_top(watched_depth)
        return self._gather()

    def _finish(self, worker: _Worker) -> None:
        phase = grow.OPEN
        while phase != grow.DONE and not self.crew.stop[0]:
            phase = worker.run(phase, self.budget)
            self.report(worker.newly_settled())

    def _grow_top(self, watched_depth: int) -> None:
        top, subtrees, phase = self.top, list[_Subtree](), grow.OPEN
        largest = (
            self.size // (_SUBTREES_PER_THREAD * self.threads) if self.threads > 1 else self.size
        )
        scratches = [top.scratch] + [self.new_scratch() for _ in range(self.threads - 1)]
        while phase != grow.DONE:
            if phase == grow.OPEN and top.state["n_waiting"]:
                place = top.sprout.waiting[top.state["n_waiting"] - 1]
                if place["size"] <= largest and place["depth"] > watched_depth:
                    self._set_aside(place.copy(), subtrees, largest)
                    continue
            if phase in _COLUMN_PHASES:
                parts = [(part, self.threads, each) for part, each in enumerate(scratches)]
                phase = self.crew.map(lambda job, now=phase: top.run(now, 0, *job), parts)[0]  # type: ignore[misc]
                continue
            waiting = top.state["n_waiting"]
            if phase == grow.CHOOSE and top.state["depth"] <= watched_depth:
                self.glimpses[int(top.state["node"])] = top.glimpse(searched=True)
            phase = top.run(phase, 0)
            if top.state["n_waiting"] < waiting and top.state["depth"] <= watched_depth:
                self.glimpses[int(top.state["node"])] = top.glimpse(searched=False)
            self.report(top.newly_settled())
        self._grow_subtrees(subtrees, largest)

    def _set_aside(self, place: np.void, subtrees: list[_Subtree], largest: int) -> None:
        self.top.state["n_waiting"] -= 1
        arena, start, size = self.top.arena, int(place["start"]), int(place["size"])
        if len(arena.fractions) == 0:
            subtrees.append(_Subtree(place, arena, start))
            return
        # Shared blanks spill past a node's end, so each subtree needs an arena of its own.
        copy = workspace.copy_arena(arena, start, start + size, 2 * size + 1)
        subtrees.append(_Subtree(place, copy, 0))
        if len(subtrees) % 8 == 0 and sum(each.place["size"] for each in subtrees) > self.size:
            self._grow_subtrees(subtrees, largest)

    def _grow_subtrees(self, subtrees: list[_Subtree], largest: int) -> None:
        waiting: SimpleQueue[_Subtree] = SimpleQueue()
        for subtree in sorted(subtrees, key=lambda each: -each.place["size"]):
            waiting.put(subtree)
        subtrees.clear()

        def work(worker: _Worker) -> None:
            while not self.crew.stop[0]:
                try:
                    subtree = waiting.get_nowait()
                except Empty:
                    return
                node, _, size, depth = subtree.place.item()
                share = self.top.sprout.nodes[node]["share"]
                worker.roots[node] = worker.plant(subtree.arena, subtree.start, size, depth, share)
                self._finish(worker)

        self.helpers = self.helpers or [self.new_worker(largest) for _ in range(self.threads)]
        self.crew.map(work, self.helpers)

    def _gather(self) -> Growth:
        """Join the workers' nodes, in an order that does not depend on which grew what."""
        parts: list[list[Array]] = [[], [], [], []]
        stand_in = np.arange(sum(each.state["n_nodes"] for each in [self.top, *self.helpers]))
        n_nodes = n_splits = n_levels = 0
        for worker in [self.top, *self.helpers]:
            sprout, state = worker.sprout, worker.state
            nodes, splits = sprout.nodes[: state["n_nodes"]], sprout.splits[: state["n_splits"]]
            nodes["first_child"] += n_nodes
            nodes["first_split"] += n_splits
            splits["first_level"] += n_levels
            for node, root in worker.roots.items():
                stand_in[node] = root + n_nodes
            arrays = nodes, sprout.counts[: len(nodes)], splits, sprout.levels[: state["n_levels"]]
            for part, array in zip(parts, arrays, strict=True):
                part.append(array)
            n_nodes, n_splits = n_nodes + len(nodes), n_splits + len(splits)
            n_levels += int(state["n_levels"])
        nodes, counts, splits, levels = (_joined(part) for part in parts)
        order = in_level_order(nodes["first_child"], nodes["n_children"], stand_in)
        glimpses = {}
        if self.glimpses:
            seen = enumerate(order.tolist())
            glimpses = {new: self.glimpses[old] for new, old in seen if old in self.glimpses}
        return Growth(nodes.take(order), counts.take(order, axis=0), splits, levels, glimpses)


def expect_growth(n_rows: int, n_columns: int, n_trees: float) -> None:
    """Let many small trees count as the one large job that they are."""
    if n_trees > 1:
        runner(grow.advance, n_trees * _growth_steps(n_rows * n_columns, n_rows) / 2)


def _growth_steps(cells: int, n_rows: int, max_depth: float = inf) -> float:
    """About how many microseconds plain Python would take to grow a tree."""
    return 5 * cells * min(log2(n_rows + 1), max_depth + 1)


def in_level_order(first_child: Ints, n_children: Ints, stand_in: Ints | None = None) -> Ints:
    order = np.empty(len(first_child), np.int64)
    stand_in = np.arange(len(order)) if stand_in is None else stand_in
    level_order = runner(shape.level_order, len(order))
    return order[: level_order(first_child.astype("i8"), n_children.astype("i8"), stand_in, order)]


def _joined(arrays: list[Array]) -> Array:
    """Records are joined as bytes, which NumPy copies many times faster."""
    if len(arrays) == 1 or not arrays[0].dtype.names:
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)
