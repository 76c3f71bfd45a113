"""Editing a tree, and fitting one under constraints, on a million rows."""

from functools import partial

import plaintree as pt
from benchmarks import peers, tables
from benchmarks.fits import MILLION, SAME_TREE
from benchmarks.measure import THREADS, duration, header, measure, row
from plaintree.api.editing import load_for_editing
from plaintree.shaping.shaper import Shaper

OPTIONS = SAME_TREE | {"criterion": "entropy", "max_depth": 10}
RISING = ("x0", "x3", "x4")  # The target rises with two of these, and only partly with x3.


def _compare(name, ours, peer, seconds, target):
    own = measure(ours).seconds
    row(name, duration(own), peer, duration(seconds), f"{seconds / own:.1f}x", f"{target}x")


def _header(title):
    header(title, "Work", "plaintree", "Against", "Its time", "Lead", "Target")


def edits(n_rows=MILLION):
    _header(f"Editing a depth-10 tree of {n_rows:,} x 20 numbers")
    frame = tables.numeric(n_rows)
    fit = measure(partial(pt.fit, frame, **OPTIONS))
    tree, threads = fit.result, {"threads": THREADS}
    for name, edit in {
        "split the root": partial(tree.split, 0, "x4", frame, 0.5, **threads),
        "split a leaf": partial(tree.split, _largest_leaf(tree), "x9", frame, 0.0, **threads),
        "move the root's cut": partial(tree.move_cut, 0, 0.25, frame, **threads),
        "move a cut at depth 3": partial(tree.move_cut, 7, _cut(tree, 7) + 0.01, frame, **threads),
        "collapse": partial(tree.collapse, 1),
        "grow a node at depth 3": partial(tree.grow, 7, frame, max_depth=7, prune=False, **threads),
        "refit on half of the rows": partial(tree.refit, frame[::2].copy(), **threads),
    }.items():
        _compare(name, edit, "the fit", fit.seconds, 1)
    lightgbm = "LightGBM", measure(partial(peers.lightgbm, frame, 10, None)).seconds
    _compare("the root's candidates", partial(tree.candidates, 0, frame, **threads), *lightgbm, 3)
    shaper = Shaper(load_for_editing(tree._model, frame, None, threads), THREADS)
    _compare("the same, in the editor", partial(shaper.candidates, tree._model, 0), *lightgbm, 3)


def monotone(n_rows=MILLION):
    _header(f"A depth-10 tree of {n_rows:,} x 20 numbers, monotone in three of them")
    for name, n_classes in {"two classes": 2, "regression": 0}.items():
        frame = tables.numeric(n_rows, n_classes=n_classes)
        signs = [int(column in RISING) for column in frame.columns[:-1]]
        theirs = partial(peers.lightgbm, frame, 10, None, monotone_constraints=signs)
        options = OPTIONS | ({"positive": 1} if n_classes else {"criterion": "squared_error"})
        ours = partial(pt.fit, frame, monotone=dict.fromkeys(RISING, 1), **options)
        _compare(name, ours, "monotone LightGBM", measure(theirs).seconds, 2)


def _largest_leaf(tree):
    model = tree._model
    return int((model.rows.sum(axis=1) * (model.nodes["n_children"] == 0)).argmax())


def _cut(tree, node):
    return tree._model.split_at(node).cut
