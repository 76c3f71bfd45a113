"""Whole fits from a frame, beside the peers."""

from dataclasses import dataclass
from functools import partial

import plaintree as pt
from benchmarks import peers, tables
from benchmarks.measure import THREADS, duration, header, measure, row

MILLION = 1_000_000
SAME_TREE = {
    "algorithm": "cart",
    "prune": False,
    "surrogates": 0,
    "min_leaf": peers.MIN_LEAF,
    "min_split": 2 * peers.MIN_LEAF,
    "threads": THREADS,
}
ID3 = {"algorithm": "id3", "min_leaf": peers.MIN_LEAF, "threads": THREADS}
_COMPARABLE_LEAVES = 0.5


@dataclass(frozen=True)
class Case:
    table: object
    depth: int | None = 10
    weighted: bool = False
    id3: bool = False
    slow_peers: bool = True  # scikit-learn and YDF take minutes on the largest tables.


def _case(table, *arguments, depth=10, weighted=False, id3=False, slow_peers=True, **shape):
    return Case(partial(table, *arguments, **shape), depth, weighted, id3, slow_peers)


CASES = {
    "1,000 x 20 numeric": _case(tables.numeric, 1000),
    "50,000 x 20 numeric": _case(tables.numeric, 50_000),
    "50,000 x 20 categorical": _case(tables.categorical, 50_000),
    "adult": _case(tables.adult),
    "nycflights13": _case(tables.flights),
    "1M x 20 numeric, id3": _case(tables.numeric, MILLION, id3=True),
    "1M x 20 float64": _case(tables.numeric, MILLION, dtype="f8", slow_peers=False),
    **{
        f"1M x 20 {kind}": _case(tables.numbers_of_kind, MILLION, kind, slow_peers=False)
        for kind in (*tables.KINDS_OF_COLUMN, *tables.KINDS_OF_ORDER_AND_TARGET)
    },
    "1M x 20 categorical, id3": _case(tables.categorical, MILLION, id3=True),
    "1M x 20 categorical": _case(tables.categorical, MILLION, slow_peers=False),
    "1M x 20 strings": _case(tables.categorical, MILLION, text=True, slow_peers=False),
    "1M x 20, 26 classes": _case(tables.numeric, MILLION, n_classes=26, slow_peers=False),
    "1M x 20 regression": _case(tables.numeric, MILLION, n_classes=0, slow_peers=False),
    "1M x 20, 30% missing": _case(tables.numeric, MILLION, blanks=0.3, slow_peers=False),
    "1M x 20, weights": _case(tables.numeric, MILLION, weighted=True, slow_peers=False),
    "1M x 20, any depth": _case(tables.numeric, MILLION, depth=None, slow_peers=False),
    "1M x 20, 10,000 categories": _case(tables.categorical, MILLION, 10_000, slow_peers=False),
    "50,000 x 5,000 numeric": _case(tables.numeric, 50_000, 5000, slow_peers=False),
    "10M x 20 numeric": _case(tables.numeric, 10 * MILLION, slow_peers=False),
    "10M x 20 categorical": _case(tables.categorical, 10 * MILLION, slow_peers=False),
}


def same_tree(frame, depth=10, id3=False, **options):
    regressing = hasattr(frame, "iloc") and frame["y"].dtype.kind == "f"
    options = (ID3 if id3 else SAME_TREE) | options
    if not regressing:
        options = {"criterion": "entropy", "task": "classification"} | options
    return pt.fit(frame, max_depth=depth, **options)


def one_tree(wanted, with_peers=True):
    """Depth 10 unless stated, 20 rows a leaf, entropy. Cells read: time (leaves, MB)."""
    header("The same tree", "Table", "plaintree", "Bytes a cell", *peers.ONE_TREE, "Lead")
    for name, case in CASES.items():
        if not wanted(name):
            continue
        try:
            frame = case.table()
        except LookupError as reason:
            row(name, f"skipped: {reason}")
            continue
        weights = peers.random_weights(len(frame)) if case.weighted else None
        ours = measure(partial(same_tree, frame, case.depth, case.id3, weights=weights), 3)
        cells, times = [], []
        for label, peer in peers.ONE_TREE.items() if with_peers else ():
            if not case.slow_peers and label in ("scikit-learn", "YDF"):
                cells.append("not run")
                continue
            try:
                theirs = measure(partial(peer, frame, case.depth, weights))
            except ImportError:
                cells.append("not installed")
                continue
            leaves = theirs.result() if callable(theirs.result) else theirs.result
            # A branch for each level makes id3's tree larger; the peers' then still count.
            comparable = leaves >= _COMPARABLE_LEAVES * min(
                ours.result.n_leaves, 2 ** (case.depth or 30)
            )
            times += [theirs.seconds] if comparable else []
            cells.append(_cell(theirs, leaves) + ("" if comparable else ", not comparable"))
        per_cell = (ours.megabytes or 0) * 1e6 / (len(frame) * (frame.shape[1] - 1))
        lead = f"{min(times) / ours.seconds:.1f}x" if times else ""
        row(name, _cell(ours, ours.result.n_leaves), f"{per_cell:.1f}", *cells, lead)


def _cell(measured, leaves):
    memory = "" if measured.megabytes is None else f", {measured.megabytes:.0f} MB"
    return f"{duration(measured.seconds)} ({leaves:,}{memory})"


def classics(wanted, with_peers=True):
    """Each learner at its defaults, beside the tools that it replaces."""
    header("Defaults", "Table", "Learner", "plaintree", "Peer", "Its time", "Lead")
    frames = {
        "nycflights13": tables.flights,
        "1M x 20 categorical": partial(tables.categorical, MILLION),
    }
    tools = {"J48": peers.j48, "C5.0": peers.c50, "rpart": peers.rpart}
    rivals = {"c45": ["J48", "C5.0"], "cart": ["rpart"], "auto": ["C5.0"]}
    for name in filter(wanted, frames):
        frame, theirs = frames[name](), {}
        for algorithm, names in rivals.items():
            ours = measure(partial(pt.fit, frame, algorithm=algorithm, threads=THREADS), 3)
            cells = name, algorithm, _cell(ours, ours.result.n_leaves)
            for tool in names if with_peers else ():
                try:
                    peer = theirs[tool] = theirs.get(tool) or tools[tool](frame)
                except LookupError as reason:
                    row(*cells, tool, f"skipped: {reason}", "")
                    continue
                row(*cells, tool, _cell(peer, peer.result), f"{peer.seconds / ours.seconds:.1f}x")
            if not with_peers:
                row(*cells)
