"""The worked steps in words, as a teacher would write them."""

from collections.abc import Iterator
from functools import cache
from math import log2

from plaintree.explain.wording import by_class
from plaintree.teaching.arithmetic import Arithmetic
from plaintree.teaching.blocks import Block, DrawnTree, Heading, Paragraph, Plot
from plaintree.teaching.choice import choice_text, comparison, ranked
from plaintree.teaching.held_out import trial_text
from plaintree.teaching.leaves import leaf_text
from plaintree.teaching.method import opening
from plaintree.teaching.pruning import pruning
from plaintree.teaching.terms import rows_text
from plaintree.teaching.worked import NodeSteps, WorkedFit
from plaintree.text import enumerated, format_count, format_mean, phrase, plural_phrase, sentences
from plaintree.tree.conditions import format_level
from plaintree.tree.model import Model

_CURVE_POINTS = 120


def title(working: WorkedFit) -> str:
    return phrase(
        "Worked steps: predicting {target} with {algorithm}",
        target=working.schema.target,
        algorithm=working.algorithm,
    )


def lesson(maths: Arithmetic, model: Model, brief: bool) -> list[Block]:
    """`brief` leaves out the method, and the working behind each table of gains."""
    blocks: list[Block] = [Heading(title(maths.working), 1), *opening(maths, brief)]
    for node in maths.working.nodes:
        blocks += step(maths, node, brief)
    return [*blocks, *pruning(maths), Heading(phrase("The tree")), DrawnTree(model)]


def step(maths: Arithmetic, node: NodeSteps, brief: bool) -> Iterator[Block]:
    place = node.path or phrase("all rows")
    yield Heading(phrase("Step {number}: {place}", number=node.number, place=place))
    yield Paragraph(sentences(*_contents(maths.working, node)))
    if node.reason not in ("empty", "pure"):
        yield maths.impurity(node.group)
    if node.candidates:
        if not brief:
            yield from _curve(maths, node)
            yield from _panels(maths, node)
        yield from _columns_left_out(maths, node, brief)
        yield from comparison(maths, node, whole=brief)
    if node.winner is not None:
        yield from _decision(maths, node)
    elif node.reason is not None:
        yield Paragraph(leaf_text(maths, node), is_result=True)


def _contents(working: WorkedFit, node: NodeSteps) -> Iterator[str]:
    group = node.group
    if not group.rows:
        yield phrase("No rows.")
        return
    rows = rows_text(group.rows)
    if group.mean is None:
        counts = by_class(node.rows_by_class, node.rows_by_class.values())
        yield phrase("{rows}: {counts}.", rows=rows, counts=counts)
        if working.weighted:
            yield phrase(
                "By weight: {counts}.", counts=by_class(group.counts, group.counts.values())
            )
    else:
        if working.weighted:
            rows = phrase("{rows}, weighing {weight}", rows=rows, weight=format_count(group.weight))
        mean = format_mean(group.mean, group.impurity**0.5)
        target = working.schema.target
        yield phrase("{rows}. The mean of {target} is {mean}.", rows=rows, target=target, mean=mean)
    if node.row_numbers and (node.depth or len(node.row_numbers) < working.n_rows):
        listed = [
            str(number)
            if part == 1
            else phrase("{row} (× {part})", row=number, part=format_count(part))
            for number, part in node.row_numbers.items()
        ]
        yield plural_phrase(
            "It is row {rows}.", "They are rows {rows}.", len(listed), rows=enumerated(listed)
        )


def _panels(maths: Arithmetic, node: NodeSteps) -> Iterator[Block]:
    worked = {each.column for each in ranked(maths, node)}
    first = node.number == 1 and bool(maths.working.schema.classes)
    for place, name in enumerate(name for name in node.candidates if name in worked):
        yield maths.panel(node, node.candidates[name], with_example=first and not place)


def _curve(maths: Arithmetic, node: NodeSteps) -> Iterator[Block]:
    present = [(label, count) for label, count in node.group.counts.items() if count]
    if len(present) == 2:
        label, share = format_level(present[1][0]), present[1][1] / node.group.weight
        measure = maths.terms.impurity
        caption = phrase(
            "this node: share {share}, {impurity} {figure}",
            share=f"{share:.2f}",
            impurity=measure,
            figure=maths.rounded(node.impurity),
        )
        axis = phrase("share of {label}", label=label)
        yield Plot(measure, axis, _heights(maths.by_gini), share, node.impurity, caption)


@cache
def _heights(of_gini: bool) -> list[float]:
    shares = [place / _CURVE_POINTS for place in range(1, _CURVE_POINTS)]
    if of_gini:
        return [0.0, *(2 * p * (1 - p) for p in shares), 0.0]
    return [0.0, *(-p * log2(p) - (1 - p) * log2(1 - p) for p in shares), 0.0]


def _columns_left_out(maths: Arithmetic, node: NodeSteps, brief: bool) -> Iterator[Block]:
    if node.constant and not brief:
        yield Paragraph(
            plural_phrase(
                "Not tried: {names} has only one value here.",
                "Not tried: {names} each have only one value here.",
                len(node.constant),
                names=enumerated(node.constant, 12),
            )
        )
    if node.too_small and maths.working.monotone:
        yield Paragraph(
            phrase(
                "Not tried: every split on {names} would leave too few rows in a branch or break "
                "the monotone order.",
                names=enumerated(node.too_small, 12),
            )
        )
    elif node.too_small:
        yield Paragraph(
            phrase(
                "Not tried: every split on {names} would leave too few rows in a branch.",
                names=enumerated(node.too_small, 12),
            )
        )
    if n_unworked := len(node.candidates) - len(ranked(maths, node)):
        yield Paragraph(
            plural_phrase(
                "Not shown: {count} more column with a lower score.",
                "Not shown: {count} more columns with lower scores.",
                n_unworked,
            )
        )


def _decision(maths: Arithmetic, node: NodeSteps) -> Iterator[Block]:
    working = maths.working
    if node.trial is not None and not node.trial.kept:
        yield Paragraph(phrase("The best split is on {column}.", column=node.winner))
        yield Paragraph(trial_text(working, node.trial))
        yield Paragraph(leaf_text(maths, node), is_result=True)
        return
    yield Paragraph(choice_text(maths, node), is_result=True)
    if node.trial is not None:
        yield Paragraph(sentences(trial_text(working, node.trial), phrase("So the split is made.")))
    if node.candidates[str(node.winner)].blanks is not None:
        yield Paragraph(_where_blanks_go(node))
    if node.pruned:
        yield Paragraph(phrase("Pruning will remove this split."))
    if node.hidden:
        yield Paragraph(
            plural_phrase(
                "Not worked, past the depth limit: {count} node below.",
                "Not worked, past the depth limit: {count} nodes below.",
                node.hidden,
            )
        )


def _where_blanks_go(node: NodeSteps) -> str:
    if node.blanks_go == "shared":
        return phrase(
            "Rows with a missing {column} go down every branch, in fractions that match the "
            "branches' sizes.",
            column=node.winner,
        )
    if node.blanks_go == "surrogates":
        return phrase(
            "Rows with a missing {column} are sent on by the first surrogate that can place them: "
            "{names}.",
            column=node.winner,
            names=enumerated(node.surrogates),
        )
    return phrase("Rows with a missing {column} join the larger branch.", column=node.winner)
