"""Segments of a large table, beside predicting it."""

from functools import partial

from benchmarks import tables
from benchmarks.fits import MILLION, same_tree
from benchmarks.measure import duration, header, measure, row


def segments(n_rows=MILLION):
    title = f"Segments of {n_rows:,} x 20 numeric; the aim is at most twice as long as predict"
    header(title, "Target", "Leaves", "segments", "predict", "Ratio", "With rules, as a frame")
    classes = tables.numeric(n_rows)
    cases = {
        "two classes": (classes, classes),
        "not known": (classes, classes.drop(columns="y")),
        "a number": (tables.numeric(n_rows, n_classes=0),) * 2,
    }
    for name, (training, data) in cases.items():
        tree = same_tree(training[: n_rows // 5])
        ours, predict = (measure(partial(call, data)) for call in (tree.segments, tree.predict))
        worded = measure(lambda tree=tree, data=data: tree.segments(data).to_frame())
        times = map(duration, (ours.seconds, predict.seconds))
        ratio = f"{ours.seconds / predict.seconds:.1f}x"
        row(name, tree.n_leaves, *times, ratio, duration(worded.seconds))
