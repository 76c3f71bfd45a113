"""What the page may ask about a node, and the edits that it may make."""

from collections.abc import Callable
from typing import Any

import numpy as np

from plaintree.arrays import Ints
from plaintree.editor.bench import Bench, format_gain, rows_at
from plaintree.editor.entries import Entries
from plaintree.editor.session import Session
from plaintree.editor.state import segment_table
from plaintree.errors import PlaintreeError
from plaintree.evaluation.cutoffs import Aim
from plaintree.explain.tabular import visible
from plaintree.explain.wording import conjunction, impurity_name, shortened
from plaintree.shaping.candidates import Candidate
from plaintree.text import counted
from plaintree.tree.conditions import walk_conditions
from plaintree.tree.model import Model

_AIMS: dict[str, Aim] = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "precision": "precision",
    "share": "share",
}
GOALS = {
    "cutoff": "from a probability of",
    "sensitivity": "for a training sensitivity of",
    "specificity": "for a training specificity of",
    "precision": "for a training precision of",
    "share": "for a share of training rows of",
}

_CHARTS_SENT_AT_ONCE = 24
_MOST_ROWS_IN_A_SMALL_CHART = 20_000
_LONGEST_SUMMARY = 120


def describe_node(session: Session, entries: Entries) -> dict[str, Any]:
    model = session.model
    node = entries.index("node", model.n_nodes)
    figures, is_leaf = session.figures(model), not model.children(node)
    path = next(path for each, _, path in walk_conditions(model) if each == node)
    cells, headers = figures.cells(node), figures.headers
    names = ["Training", "Held out"][: len(cells) // 2]
    question = "" if is_leaf else model.schema.names[model.column_at(node)]
    candidates, note = _candidates(session, node)
    return {
        "version": session.history.version,
        "title": f"Node {node}, " + ("a leaf" if is_leaf else f"split on {visible(question)}"),
        "rule": visible(conjunction(map(shortened, path.values()))) or "Every row starts here.",
        "figures": {
            "headers": ["", "Rows", headers[1]],
            "rows": [[name, *cells[2 * at : 2 * at + 2]] for at, name in enumerate(names)],
        },
        "isLeaf": is_leaf,
        "candidates": candidates,
        "note": note,
    }


def _candidates(session: Session, node: int) -> tuple[list[dict[str, Any]], str]:
    model = session.model
    if not model.rows[node].any():
        return [], "No training row comes here."
    found = session.candidates(model, node)
    places = {name: index for index, name in enumerate(model.schema.names)}
    in_use = model.column_at(node) if model.children(node) else None
    listed = [(places[each.column], _summary(model, each), each.gain) for each in found]
    if in_use is not None and all(index != in_use for index, _, _ in listed):
        listed.append((in_use, "as it is now", float(model.nodes["gain"][node])))
    if not listed:
        return [], "No column can split these rows: they are too few, or too alike."
    rows = rows_at(session, node)
    sample, longest = _sample(rows), max(gain for _, _, gain in listed) or 1.0
    candidates = [
        {
            "column": index,
            "name": visible(model.schema.names[index]),
            "summary": summary,
            "gain": format_gain(gain, found),
            "length": gain / longest,
            "inUse": index == in_use,
            **(
                Bench(session, node, index, sample).outline() if rank < _CHARTS_SENT_AT_ONCE else {}
            ),
        }
        for rank, (index, summary, gain) in enumerate(listed)
    ]
    return candidates, _candidate_note(model, len(listed), len(sample) < len(rows))


def _candidate_note(model: Model, n_listed: int, is_sampled: bool) -> str:
    note = f"The figure is the gain: the fall in {impurity_name(model.criterion)} in training."
    if _chooses_by_ratio(model):
        note += " The learner chooses by the gain ratio, so it may not take the first."
    if others := len(model.schema.columns) - n_listed:
        note += f" {counted(others, 'other column')} cannot split these rows."
    if is_sampled:
        note += f" The small charts show a sample of {_MOST_ROWS_IN_A_SMALL_CHART:,} rows."
    return note


def _chooses_by_ratio(model: Model) -> bool:
    """auto may grow by it too, but then searches further."""
    return model.criterion == "gain_ratio" and model.algorithm != "auto"


def _summary(model: Model, candidate: Candidate) -> str:
    ratio = f"gain ratio {candidate.gain_ratio:.3f}; " if _chooses_by_ratio(model) else ""
    return ratio + _split_words(candidate)


def _split_words(candidate: Candidate) -> str:
    if len(candidate.branches) > 2:
        return counted(len(candidate.branches), "branch", "branches")
    condition = min(
        (each.condition for each in candidate.branches), key=lambda text: len(text) > 40
    )
    text = visible(condition.removeprefix(candidate.column).strip())
    return text if len(text) <= _LONGEST_SUMMARY else text[:_LONGEST_SUMMARY] + "…"


def _sample(rows: Ints) -> Ints:
    if len(rows) <= _MOST_ROWS_IN_A_SMALL_CHART:
        return rows
    chance = np.random.default_rng(0)
    return np.sort(chance.choice(rows, _MOST_ROWS_IN_A_SMALL_CHART, replace=False, shuffle=False))


def _bench(session: Session, entries: Entries, is_small: bool = False) -> Bench:
    node = entries.index("node", session.model.n_nodes)
    column, rows = (
        entries.index("column", len(session.model.schema.columns)),
        rows_at(session, node),
    )
    return Bench(session, node, column, _sample(rows) if is_small else rows)


def _looks(session: Session, entries: Entries) -> dict[str, Any]:
    _, view = session.view(session.model)
    return {"looks": list(map(view.look, entries.indices("nodes", session.model.n_nodes)))}


QUESTIONS: dict[str, Callable[[Session, Entries], dict[str, Any]]] = {
    "node": describe_node,
    "looks": _looks,
    "segments": lambda session, _: segment_table(session),
    "chart": lambda session, entries: _bench(session, entries, is_small=True).outline(),
    "column": lambda session, entries: _bench(session, entries).opened(),
    "preview": lambda session, entries: _bench(session, entries).preview(entries),
}


def apply_edit(session: Session, entries: Entries) -> None:
    model, history = session.model, session.history
    match entries.get("action", str):
        case "split":
            history.add(_bench(session, entries).step(entries))
        case "collapse":
            session.collapse(entries.index("node", model.n_nodes))
        case "grow":
            session.grow(entries.index("node", model.n_nodes), entries.limit("leaves"))
        case "cutoff":
            positive = entries.index("positive", len(model.schema.classes))
            aim = _AIMS.get(entries.get("goal", str))
            session.set_cutoff(positive, aim, entries.share("percentage"))
        case "no-cutoff":
            session.remove_cutoff()
        case "start" if start := session.material.starts.get(entries.get("start", str)):
            history.add(start.make())
        case "undo":
            history.undo()
        case "redo":
            history.redo()
        case action:
            raise PlaintreeError(f"There is no such edit as this {action!r}.")
