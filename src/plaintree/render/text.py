"""The tree as indented text."""

from collections.abc import Iterator, Sequence

import numpy as np

from plaintree.explain.tabular import display_width, pad, visible
from plaintree.explain.wording import node_answer
from plaintree.text import counted, format_count, to_figures
from plaintree.tree.conditions import format_level, walk_conditions
from plaintree.tree.model import BLEND, PASS, Model

_DEEPEST_INDENT = 20  # Deeper lines state their depth instead.
_WIDEST_ALIGNED = 72
_MOST_CLASSES_COUNTED = 4


def tree_text(model: Model) -> str:
    lines = list(_outline(model))
    widths = [display_width(branch) for branch, _ in lines]
    width = max((each for each in widths if each <= _WIDEST_ALIGNED), default=0)
    body = "\n".join(f"{pad(branch, width)}  {summary}" for branch, summary in lines)
    notes = "\n".join(map(visible, [*_footnotes(model), *model.notes]))
    return "\n\n".join(filter(None, [headline(model), body, notes]))


def headline(model: Model) -> str:
    leaves = counted(model.n_leaves, "leaf", "leaves")
    return (
        f"{model.schema.task.capitalize()} tree for {visible(model.schema.target)} "
        f"({model.algorithm}): {leaves}, depth {model.depth:,}"
    )


def leaf_summary(model: Model, node: int) -> str:
    """What a node predicts, and on what evidence: "yes, 88% of 259" or "21.5 ± 3.2, 40 rows"."""
    answer, evidence = node_answer(model, node)
    return f"{answer}{' ' if evidence.startswith('±') else ', '}{evidence}"


def _outline(model: Model) -> Iterator[tuple[str, str]]:
    """Each line's two halves: the branch, and what lies at its end."""
    names = [visible(format_level(level)) for level in model.schema.classes]
    depths, n_children = model.depths.tolist(), model.nodes["n_children"].tolist()
    last_children = set((model.first_child + n_children - 1)[np.flatnonzero(n_children)].tolist())
    guides = [""] * (_DEEPEST_INDENT + 1)  # What stands to the left of a branch at each depth.
    for node, edge, _ in walk_conditions(model):
        depth, is_last = depths[node], node in last_children
        branch = "all rows"
        if edge is not None:
            guide = guides[min(depth - 1, _DEEPEST_INDENT)]
            if depth <= _DEEPEST_INDENT:
                guides[depth] = guide + ("   " if is_last else "│  ")
            else:
                guide += f"[{depth}] "
            branch = f"{guide}{'└─' if is_last else '├─'} {visible(str(edge))}"
        rows = model.rows[node].tolist()
        summary = (
            f"   {counted(sum(rows), 'row')}"
            if n_children[node]
            else f"→  {leaf_summary(model, node)}"
        )
        weights = model.weights[node].tolist() if model.weighted else None
        details = _details(names, rows, weights, model.labels[node])
        yield branch, f"{summary}  ({details})" if details else summary


def _details(
    names: Sequence[str], rows: list[float], weights: list[float] | None, label: int
) -> str:
    """The rows of each class unless all are of the label's, and their weights apart."""
    present = [index for index, count in enumerate(rows) if count > 0]
    if present in ([], [label]):
        return f"weight {_weight(sum(weights))}" if weights and present else ""
    shown, others = present, []
    if len(present) > _MOST_CLASSES_COUNTED:
        ranked = sorted(present, key=lambda index: -rows[index])
        shown, others = ranked[: _MOST_CLASSES_COUNTED - 1], ranked[_MOST_CLASSES_COUNTED - 1 :]
    groups = [(names[index], [index]) for index in shown] + [("others", others)] * bool(others)
    text = ", ".join(
        f"{name}: {format_count(sum(rows[i] for i in group))}" for name, group in groups
    )
    if weights:
        totals = (_weight(sum(weights[i] for i in group)) for _, group in groups)
        text += f"; weights {' / '.join(totals)}"
    return text


def _weight(weight: float) -> str:
    return to_figures(weight, 4)


def _footnotes(model: Model) -> Iterator[str]:
    if not model.schema.classes:
        yield "A leaf shows its mean ± the standard deviation of its rows."
    elif _is_smoothed(model):
        yield "Percentages are probabilities, drawn a little toward those of the nodes above."
    elif model.weighted:
        yield "Percentages are by weight."
    if model.costs is not None:
        yield "A leaf predicts the class of least expected cost, which may not be the likeliest."
    if (model.rows.sum(axis=1) == 0).any():
        yield "A branch with no rows takes the answer of the node above it."
    inner = model.nodes["n_tests"] > 0
    splits = model.splits
    had_blanks = np.array([column.has_blanks for column in model.schema.columns], np.bool_)
    passed = model.nodes[inner][had_blanks[splits["column"]] & (splits["blank"] == PASS)]
    if (passed["fallback"] == BLEND).any():
        yield "A row with a blank is shared among the branches, in proportion to their sizes."
    elif (passed["n_tests"] > 1).any():
        yield "A row with a blank follows a surrogate split, or else the larger branch."
    elif (passed["fallback"] >= 0).any():
        yield "A row with a blank follows the larger branch."


def _is_smoothed(model: Model) -> bool:
    totals = model.weights.sum(axis=1, keepdims=True)
    return not np.allclose(model.values * totals, model.weights, rtol=1e-6, atol=0)
