"""What the page shows of the whole tree: its cards, its scores, its segments and its notes."""

from math import isnan
from typing import Any

from plaintree.editor.node_figures import Cell, NodeFigures
from plaintree.editor.session import Session
from plaintree.evaluation.class_results import ClassificationEvaluation
from plaintree.evaluation.formats import percent, span
from plaintree.evaluation.results import Evaluation, Line
from plaintree.evaluation.segments import segments
from plaintree.explain.counts import format_lift
from plaintree.explain.node_words import NodeWords
from plaintree.explain.tabular import TextTable, visible
from plaintree.render.folding import readable_depth
from plaintree.render.labels import amount
from plaintree.render.legend import reading_guide
from plaintree.text import counted
from plaintree.tree.graft import nodes_from
from plaintree.tree.model import Model
from plaintree.tree.router import Router

_MOST_SEGMENTS = 300
_NODES_OPENED = 31
_LOWER_IS_BETTER = ("log_loss", "rmse", "mae", "cost", "deviance")
_APART = '"!" means that the training figure is outside the held-out 95% interval.'


def page_state(session: Session, selected: int) -> dict[str, Any]:
    """The page turns to the node that last changed, or else stays at the one that is `selected`."""
    history, model = session.history, session.model
    node = selected if history.changed_node is None else history.changed_node
    node = node if 0 <= node < model.n_nodes else 0
    undo, redo = history.to_undo, history.to_redo
    return {
        "version": history.version,
        "node": node,
        "saved": " ".join([session.where_saved, *map(visible, session.material.notes)]),
        "undo": undo and f"Undo: {visible(undo.label)}",
        "redo": redo and f"Redo: {visible(redo.label)}",
        "tree": _tree(session, node),
        "headline": _headline(session),
        "scores": _scores(session),
        "cutoff": _cutoff(model) if len(model.schema.classes) > 1 else None,
        "notes": list(map(visible, (*model.data_notes, *model.notes))),
        "edits": list(map(visible, model.edits)),
    }


def _tree(session: Session, selected: int) -> dict[str, Any]:
    """With the cards of the top of the tree, and of the nodes around one."""
    model = session.model
    cards, view = session.view(model)
    # The report's guide also lists the edits and the cut-off, which have their own tabs here.
    guide = " ".join([reading_guide(cards), *[_APART] * (session.held_out is not None)])
    tree = view.outline(readable_depth(model), guide)
    opened = {*model.path(selected), *nodes_from(model, selected)[:_NODES_OPENED].tolist()}
    opened |= set(range(min(model.n_nodes, _NODES_OPENED)))
    for node in (0, *(child for each in opened for child in model.children(each))):
        tree["nodes"][node] |= view.look(node)
    return tree


def _headline(session: Session) -> dict[str, Any]:
    """The main scores on each set of rows, and how the last change moved them."""
    model, previous = session.model, session.history.previous
    scores = session.scores(model)
    earlier = [None] * len(scores) if previous is None else session.scores(previous.model)
    names = "Training", session.material.held_out_name
    by_name = {line.name: line for line in scores[0]._lines()}
    lines = [by_name[name] for name in _main_scores(model) if name in by_name]
    return {
        "size": f"{counted(model.n_leaves, 'leaf', 'leaves')}, depth {model.depth:,}",
        "headers": [line.label for line in lines],
        "rows": [
            {"name": visible(name), "cells": [_with_change(line, now, before) for line in lines]}
            for name, now, before in zip(names, scores, earlier, strict=False)
        ],
    }


def _main_scores(model: Model) -> tuple[str, ...]:
    if model.is_poisson:
        return "deviance", "deviance_explained"
    if not model.schema.classes:
        return "rmse", "mae", "r2"
    if model.cutoff is not None:
        return "auc", "log_loss", "sensitivity", "specificity"
    if model.leads_with_risk:
        return "auc", "top_decile", "log_loss", "cost"
    return "accuracy", "auc", "log_loss", "cost"


def _with_change(line: Line, now: Evaluation, before: Evaluation | None) -> dict[str, str]:
    value, old = getattr(now, line.name), getattr(before, line.name, None)
    cell = {"text": line.show(value)}
    if old is None or isnan(value - old) or line.show(old) == cell["text"]:
        return cell
    is_better = (value < old) == (line.name in _LOWER_IS_BETTER)
    return cell | {"change": f"was {line.show(old)}", "verdict": "better" if is_better else "worse"}


def segment_table(session: Session) -> dict[str, Any]:
    figures = session.figures(session.model)
    found = segments(Router(figures.model), session.held_out)
    shows = {"lift": format_lift, "captured": percent}
    # Without a class of interest, the segments' own figures would be of another class.
    extras = [name for name in shows if hasattr(found[0], name) and figures.has_one_subject]
    whose = "held-out" if figures.has_held_out else "training"
    notes = []
    if extras:
        what = f"{figures.name} rows" if figures.model.schema.classes else "total"
        notes.append(
            f"Lift and captured are of the {whose} rows. Lift is the segment's figure over the "
            f"whole table's. Captured is the share of the {what} in this segment and those above."
        )
        notes += ["They go by weight."] * (session.training.weights is not None)
    if len(found) > _MOST_SEGMENTS:
        notes.append(f"These are the first {_MOST_SEGMENTS} of {len(found):,} segments.")
    return {
        "title": "Each leaf" + f", highest {whose} figure first" * figures.has_one_subject,
        "headers": ["Node", *figures.headers, *map(str.title, extras)],
        "segments": [
            {
                "node": each.node,
                "rule": visible(each.rule),
                "cells": _segment_cells(figures, each)
                + [shows[n](getattr(each, n)) for n in extras],
            }
            for each in found[:_MOST_SEGMENTS]
        ],
        "notes": notes,
    }


def _segment_cells(figures: NodeFigures, segment: Any) -> list[Cell]:
    if not figures.model.children(segment.node):
        return figures.cells(segment.node)
    # Of a question's rows, only those that take no single branch are in its segment.
    figure = segment.rate if hasattr(segment, "rate") else segment.mean
    own: list[Cell] = [
        amount(segment.rows),
        figures.text(figure) if figures.has_one_subject else "-",
    ]
    return ["-", "-", *own] if figures.has_held_out else own


def _scores(session: Session) -> dict[str, Any]:
    scores = session.scores(session.model)
    names = ("Training", "Held out")[: len(scores)]
    rows = [
        [line.label, *(line.show(getattr(each, line.name)) for each in scores)]
        + [span(line.show, line.interval)] * (len(scores) - 1)
        for line in scores[-1]._lines()
    ]
    headers = ["", *names, *["95% interval"] * (len(scores) - 1)]
    matrices = [
        _table(matrix, f"Confusion matrix: {name.lower()}")
        for name, each in reversed(list(zip(names, scores, strict=True)))
        if isinstance(each, ClassificationEvaluation)
        for matrix in each._details()[1:]
    ]
    tables = [*matrices[:1], {"title": "Scores", "headers": headers, "rows": rows}, *matrices[1:]]
    weighted = ["Rows count by their weights."] * (session.training.weights is not None)
    return {"tables": tables, "notes": weighted}


def _table(table: TextTable, title: str) -> dict[str, Any]:
    headers, *rows = (list(map(visible, row)) for row in (table.headers, *table.rows))
    return {"title": title, "headers": headers, "rows": rows}


def _cutoff(model: Model) -> dict[str, Any]:
    positive, cutoff = model.positive_class or 0, model.cutoff
    if cutoff is None:
        rule = "likeliest" if model.costs is None else "least costly"
        note = f"There is no cut-off, so each leaf says its {rule} class."
    else:
        flagged = (model.labels == positive) & (model.nodes["n_children"] == 0)
        note = (
            f"{next(NodeWords(model).decision_notes())} That is in {flagged.sum():,} of "
            f"{counted(model.n_leaves, 'leaf', 'leaves')}."
        )
    percentage = None if cutoff is None else f"{100 * cutoff:.10g}"
    return {"positive": positive, "percentage": percentage, "note": note}
