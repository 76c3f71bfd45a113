"""The tree as indented text."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from plaintree.arrays import Ints
from plaintree.explain.counts import class_name
from plaintree.explain.node_words import NodeWords, node_number
from plaintree.explain.tabular import display_width, pad, visible
from plaintree.explain.wording import shortened, wrapped
from plaintree.language import translated_note
from plaintree.text import format_count, phrase, plural_phrase, to_figures
from plaintree.tree.conditions import branch_conditions, walk_conditions
from plaintree.tree.model import BLEND, LABEL_TOLERANCE, PASS, TYPED, Model

_DEEPEST_INDENT = 20  # Deeper lines state their depth instead.
_WIDEST_ALIGNED = 72
_WRAPPED_WIDTH, _LEAST_WRAPPED_WIDTH = 56, 32  # With the guides, and without.
_LONGEST_LISTED = 1_000  # Characters of one condition.
_MOST_CLASSES_COUNTED = 4


def tree_text(model: Model, node_numbers: bool = False) -> str:
    words = NodeWords(model)
    branches, is_shortened = _branches(model)
    ends = _answers(words) if words.risk is None else _risks(words)
    widths = (display_width(lines[-1]) for lines in branches.values())
    width = max((each for each in widths if each <= _WIDEST_ALIGNED), default=0)
    margin = len(node_number(model.n_nodes - 1)) + 2 if node_numbers else 0
    body = []
    for node, lines in branches.items():
        lines[-1] = f"{pad(lines[-1], width)}  {ends[node]}".rstrip()
        body.append(pad(node_number(node) if node_numbers else "", margin) + lines[0])
        body += [" " * margin + line for line in lines[1:]]
    notes = [*_figure_notes(words), *words.decision_notes(), *_routing_notes(model)]
    if not model.has_counts:
        notes = []
    if is_shortened:
        notes.append(phrase("Long groups are cut short here. The rules list every value."))
    kept_notes = map(translated_note, model.notes)
    footer = "\n".join(map(visible, [*notes, *words.edit_notes(), *kept_notes]))
    return "\n\n".join(filter(None, [headline(model), "\n".join(body), footer]))


def headline(model: Model) -> str:
    values = {
        "target": visible(model.schema.target),
        "algorithm": model.algorithm,
        "leaves": plural_phrase("{count} leaf", "{count} leaves", model.n_leaves),
        "depth": f"{model.depth:,}",
    }
    if model.schema.classes:
        return phrase(
            "Classification tree for {target} ({algorithm}): {leaves}, depth {depth}", **values
        )
    return phrase("Regression tree for {target} ({algorithm}): {leaves}, depth {depth}", **values)


def _branches(model: Model) -> tuple[dict[int, list[str]], bool]:
    """The lines of each node's branch, in reading order, and whether any group was cut short."""
    depths, n_children = model.depths.tolist(), model.nodes["n_children"].tolist()
    last_children = set((model.first_child + n_children - 1)[np.flatnonzero(n_children)].tolist())
    guides = [""] * (_DEEPEST_INDENT + 1)  # What stands to the left of a branch at each depth.
    branches, is_shortened = {0: [phrase("all rows")]}, False
    for node, edge, _ in walk_conditions(model):
        if edge is None:
            continue
        depth, is_last = depths[node], node in last_children
        guide = guides[min(depth - 1, _DEEPEST_INDENT)]
        below = guide + ("   " if is_last else "│  ")
        if depth <= _DEEPEST_INDENT:
            guides[depth] = below
        else:
            guide += f"[{depth}] "
        lines = [visible(str(edge))]
        if len(below) + display_width(lines[0]) > _WIDEST_ALIGNED:
            shown = shortened(edge, _LONGEST_LISTED)
            is_shortened |= shown is not edge
            lines = wrapped(str(shown), max(_WRAPPED_WIDTH - len(below), _LEAST_WRAPPED_WIDTH))
        branches[node] = [f"{guide}{'└─' if is_last else '├─'} {lines[0]}"]
        branches[node] += [f"{below}  {line}" for line in lines[1:]]
    return branches, is_shortened


def _answers(words: NodeWords) -> list[str]:
    """For each node: a leaf's answer and its evidence, or else the rows that come so far."""
    model, ends = words.model, []
    names = [class_name(model, label) for label in range(len(model.schema.classes))]
    for node, n_children in enumerate(model.nodes["n_children"].tolist()):
        if n_children and not model.has_counts:
            ends.append("")
            continue
        end = f"   {words.rows(node)}" if n_children else f"→  {words.summary(node)}"
        # With two classes, a leaf's "3 of 4" leaves nothing to add.
        if n_children or len(names) > 2 or model.weighted:
            weights = model.weights[node].tolist() if model.weighted else None
            details = _details(names, model.rows[node].tolist(), weights, model.labels[node])
            end += f"  ({details})" if details else ""
        ends.append(end)
    return ends


def _risks(words: NodeWords) -> list[str]:
    """For each node, in columns: the rate, the count and the lift; then a leaf's answer."""
    nodes = range(words.model.n_nodes)
    cells = [words.risk_figures(node) + words.probability(node) for node in nodes]
    widths = [max(map(display_width, each)) for each in zip_longest(*cells, fillvalue="")]
    ends = []
    for node, row in enumerate(cells):
        figures = enumerate(row + [""] * (len(widths) - len(row)))
        end = "  ".join(pad(cell, widths[place], right=place < 2) for place, cell in figures)
        if not words.model.children(node):
            end += f"  →  {words.answer(node)}"
        ends.append(end)
    return ends


def _details(
    names: Sequence[str], rows: list[float], weights: list[float] | None, label: int
) -> str:
    """The rows of each class unless all are of the label's, and their weights apart."""
    present = [index for index, count in enumerate(rows) if count > 0]
    if present in ([], [label]):
        if not (weights and present):
            return ""
        return phrase("weight {weight}", weight=_weight(sum(weights)))
    shown, others = present, []
    if len(present) > _MOST_CLASSES_COUNTED:
        ranked = sorted(present, key=lambda index: -rows[index])
        shown, others = ranked[: _MOST_CLASSES_COUNTED - 1], ranked[_MOST_CLASSES_COUNTED - 1 :]
    groups = [(names[index], [index]) for index in shown]
    groups += [(phrase("others"), others)] if others else []
    counts = ", ".join(
        f"{name}: {format_count(sum(rows[i] for i in group))}" for name, group in groups
    )
    if not weights:
        return counts
    totals = " / ".join(_weight(sum(weights[i] for i in group)) for _, group in groups)
    return phrase("{counts}; weights {weights}", counts=counts, weights=totals)


def _weight(weight: float) -> str:
    return to_figures(weight, 4)


def _figure_notes(words: NodeWords) -> Iterator[str]:
    model = words.model
    if model.is_poisson:
        yield words.rate_note()
    elif words.pooled:
        yield phrase("A leaf shows its prediction ± the standard deviation of its rows.")
    elif not model.schema.classes and model.weighted:
        yield phrase("A leaf shows its weighted mean ± the weighted standard deviation.")
    elif not model.schema.classes:
        yield phrase("A leaf shows its mean ± the standard deviation of its rows.")
    elif model.weighted:
        yield phrase("Counts and rates are of rows. The tree predicts by weight.")
    if words.risk is not None:
        yield words.lift_note()
    if words.smoothed:
        yield phrase(
            "Predicted probabilities are smoothed, so they can differ from the rows' shares."
        )


def _routing_notes(model: Model) -> Iterator[str]:
    if model.algorithm != TYPED and (model.rows.sum(axis=1) == 0).any():
        yield phrase("A branch with no rows takes the answer of the node above it.")
    inner = np.flatnonzero(model.nodes["n_tests"])
    splits = model.splits
    had_blanks = np.array([column.has_blanks for column in model.schema.columns], np.bool_)
    passing = inner[had_blanks[splits["column"]] & (splits["blank"] == PASS)]
    passed = model.nodes[passing]
    if (passed["fallback"] == BLEND).any():
        yield phrase("A row with a missing value is shared among the branches, by their sizes.")
    elif (passed["n_tests"] > 1).any():
        yield phrase(
            "A row with a missing value follows a surrogate split, or else the larger branch."
        )
    elif (passed["fallback"] >= 0).any():
        yield phrase("A row with a missing value follows the larger branch.")
    if model.edits and (smaller := _smaller_fallbacks(model, passing)):
        yield phrase(
            "Since the edits, these branches are the smaller, but still take those rows: {names}.",
            names="; ".join(smaller),
        )


def _smaller_fallbacks(model: Model, nodes: Ints) -> list[str]:
    """The conditions of the branches that take missing values, and are no longer the larger."""
    sizes, names = (model.rows if model.is_poisson else model.weights).sum(axis=1), []
    for node in nodes[model.nodes["fallback"][nodes] >= 0].tolist():
        children, branch = model.children(node), model.nodes["fallback"][node]
        if sizes[children[branch]] < sizes[children].max() * (1 - LABEL_TOLERANCE):
            condition = branch_conditions(model.split_at(node), len(children))[branch]
            names.append(visible(str(shortened(condition))))
    return names
