"""The worked steps in words, as a teacher would write them."""

from collections.abc import Iterator
from functools import cache
from math import log2

from plaintree.explain.tabular import TextTable
from plaintree.explain.wording import by_class
from plaintree.steps.arithmetic import Arithmetic
from plaintree.steps.blocks import Bars, Block, Heading, Listing, Paragraph, Plot
from plaintree.steps.method import method
from plaintree.steps.pruning import pruning
from plaintree.steps.worked import NodeSteps, WorkedCandidate, WorkedFit
from plaintree.text import counted, enumerated, format_count, format_mean
from plaintree.tree.conditions import format_level

_COLUMNS_WORKED = 40
_CURVE_POINTS = 120
_BLANKS_GO = {
    "shared": "go down every branch, in fractions that match the branches' sizes.",
    "surrogates": "are sent on by the first surrogate that can place them",
    "default": "join the larger branch.",
}


def title(working: WorkedFit) -> str:
    return f"Worked steps: predicting {working.schema.target} with {working.algorithm}"


def lesson(working: WorkedFit, tree_text: str, digits: int) -> list[Block]:
    maths = Arithmetic(working, digits)
    blocks: list[Block] = [Heading(title(working), 1), *method(maths)]
    for node in working.nodes:
        blocks += _node(maths, node)
    return [*blocks, *pruning(maths), Heading("The tree"), Listing(tree_text)]


def _node(maths: Arithmetic, node: NodeSteps) -> Iterator[Block]:
    yield Heading(f"Step {node.number}: {node.path or 'all rows'}")
    yield Paragraph(_contents(maths.working, node))
    if node.reason not in ("empty", "pure"):
        yield maths.impurity(node.group)
    if node.candidates:
        yield from _curve(maths, node)
        ranked = sorted(node.candidates.values(), key=lambda each: _rank(maths, node, each))
        worked = {each.column for each in ranked[:_COLUMNS_WORKED]}
        first = node.number == 1 and bool(maths.working.schema.classes)
        for place, name in enumerate(name for name in node.candidates if name in worked):
            yield maths.panel(node, node.candidates[name], with_example=first and not place)
        yield from _columns_left_out(maths, node, len(ranked) - len(worked))
        yield from _comparison(maths, node, ranked[:_COLUMNS_WORKED])
    if node.winner is not None:
        yield Paragraph(_choice(maths, node, node.candidates[node.winner]), is_result=True)
        yield from _after_the_choice(node, node.candidates[node.winner])
    elif node.reason is not None:
        yield Paragraph(_leaf(maths, node), is_result=True)


def _contents(working: WorkedFit, node: NodeSteps) -> str:
    group = node.group
    if not group.rows:
        return "No rows."
    rows = counted(group.rows, "row")
    if group.mean is not None:
        weighing = f", weighing {format_count(group.weight)}" if working.weighted else ""
        mean = format_mean(group.mean, group.impurity**0.5)
        return f"{rows}{weighing}. The mean of {working.schema.target} is {mean}."
    weighing = f" By weight: {by_class(group.counts, group.counts.values())}."
    counts = by_class(node.rows_by_class, node.rows_by_class.values())
    return f"{rows}: {counts}.{weighing if working.weighted else ''}"


def _curve(maths: Arithmetic, node: NodeSteps) -> Iterator[Block]:
    present = [(label, count) for label, count in node.group.counts.items() if count]
    if len(present) == 2:
        label, share = format_level(present[1][0]), present[1][1] / node.group.weight
        caption = f"this node: share {share:.2f}, {maths.measure} {maths.rounded(node.impurity)}"
        yield Plot(maths.measure, label, _heights(maths.name), share, node.impurity, caption)


@cache
def _heights(measure: str) -> list[float]:
    shares = [step / _CURVE_POINTS for step in range(1, _CURVE_POINTS)]
    if measure == "Gini":
        return [0.0, *(2 * p * (1 - p) for p in shares), 0.0]
    return [0.0, *(-p * log2(p) - (1 - p) * log2(1 - p) for p in shares), 0.0]


def _score(maths: Arithmetic, candidate: WorkedCandidate) -> float:
    return candidate.gain_ratio if maths.by_ratio else candidate.net_gain


def _rank(
    maths: Arithmetic, node: NodeSteps, candidate: WorkedCandidate
) -> tuple[bool, bool, float]:
    leads = candidate.column == node.winner and not (node.looked_ahead or node.asked_for)
    return not leads, candidate.column not in node.ties, -float(f"{_score(maths, candidate):.9e}")


def _columns_left_out(maths: Arithmetic, node: NodeSteps, n_unworked: int) -> Iterator[Block]:
    sentences = []
    if node.constant:
        has = "has" if len(node.constant) == 1 else "each have"
        sentences.append(f"{enumerated(node.constant, 12)} {has} only one value here")
    if node.too_small:
        names = enumerated(node.too_small, 12)
        order = " or break the monotone order" * bool(maths.working.monotone)
        sentences.append(f"every split on {names} would leave too few rows in a branch{order}")
    if sentences:
        yield Paragraph(f"Not tried: {'; '.join(sentences)}.")
    if n_unworked:
        yield Paragraph(f"Not shown: {counted(n_unworked, 'more column')} with lower scores.")


def _comparison(
    maths: Arithmetic, node: NodeSteps, ranked: list[WorkedCandidate]
) -> Iterator[Block]:
    figures = {"gain": "gain"}
    if any(each.charge for each in ranked):
        figures |= {"charge": "charge", "net gain": "net_gain"}
    if maths.by_ratio:
        figures |= {"split info": "split_information", "ratio": "gain_ratio"}
    if node.average_gain is not None and len(ranked) > 1:
        yield Paragraph(
            f"The average gain is {maths.rounded(node.average_gain)}. "
            "Only a column that reaches it may win on its ratio."
        )

    def remark(candidate: WorkedCandidate) -> str:
        if candidate.column == node.winner:
            return "chosen"
        if candidate.column in node.ties:
            return "tied"
        if candidate.eligible:
            return ""
        return "under average" if candidate.net_gain > 0 else "no gain"

    rows = [
        [each.column, *(maths.rounded(getattr(each, n)) for n in figures.values()), remark(each)]
        for each in ranked
    ]
    names = [each.column for each in ranked]
    yield Bars(
        TextTable(["column", *figures, ""], rows, range(1, len(figures) + 1)),
        [
            _score(maths, each) if float(maths.rounded(each.gain).replace(",", "")) else 0
            for each in ranked
        ],
        names.index(node.winner) if node.winner in names else None,
    )


def _choice(maths: Arithmetic, node: NodeSteps, winner: WorkedCandidate) -> str:
    score = "gain ratio" if maths.by_ratio else "gain"
    if not maths.by_ratio and any(each.charge for each in node.candidates.values()):
        score = "net gain"
    figure = maths.rounded(_score(maths, winner))
    opening = f"Split on {winner.column}"
    if node.asked_for:
        return f"{opening}, as first_split asks. Its {score} is {figure}."
    if node.looked_ahead:
        return (
            f"{opening}. Another split has a higher {score} than its {figure}, or ties with it, "
            "but the search found that this one leads to a better tree."
        )
    if len(node.candidates) == 1:
        text = f"{opening}, the only column that can split these rows. Its {score} is {figure}."
    elif node.ties:
        text = (
            f"{opening}. It ties with {enumerated(node.ties, 12)} for the highest {score}, "
            f"{figure}, and a tie goes to the column that comes first in the table."
        )
    else:
        among = "" if all(each.eligible for each in node.candidates.values()) else " that may win"
        of_those = f" of those{among}" if among else ""
        text = f"{opening}: its {score}, {figure}, is the highest{of_those}."
    if winner.gain <= 1e-9 * node.impurity:
        text += " A split that gains nothing is still made, since the next one may gain."
    return text


def _after_the_choice(node: NodeSteps, winner: WorkedCandidate) -> Iterator[Block]:
    if winner.blanks is not None and node.blanks_go is not None:
        ending = f": {enumerated(node.surrogates)}." if node.blanks_go == "surrogates" else ""
        yield Paragraph(f"Rows with a blank {winner.column} {_BLANKS_GO[node.blanks_go]}{ending}")
    if node.pruned:
        yield Paragraph("Pruning will remove this split.")
    if node.hidden:
        yield Paragraph(f"Not worked, past the depth limit: {counted(node.hidden, 'node')} below.")


def _leaf(maths: Arithmetic, node: NodeSteps) -> str:
    working, classifies = maths.working, node.group.mean is None
    answer = (
        format_level(node.prediction)
        if classifies
        else format_mean(float(node.prediction), node.impurity**0.5)
    )
    opening = f"Leaf: {working.schema.target} = {answer}."
    if node.reason == "empty":
        return f"{opening} No training row has this value, so the leaf takes its parent's answer."
    if node.reason == "pure":
        same = "is of one class" if classifies else "has the same value"
        return (
            f"{opening} Every row {same}, so the {maths.measure} is 0 and nothing is left to gain."
        )
    return f"{opening} {_why_not_split(maths, node)} {_why_this_answer(node)}"


def _why_not_split(maths: Arithmetic, node: NodeSteps) -> str:
    limits = maths.working.limits
    match node.reason:
        case "too deep":
            return f"The path is as long as max_depth = {limits['max_depth']:g} allows."
        case "too few rows":
            needed = counted(limits["min_split"], "row")
            bound = "more than" if needed == "1 row" else "at least"
            return f"A node needs {bound} {needed} to be split (min_split)."
        case "little risk":
            return "It errs so little that pruning would remove any split of it."
    if not node.candidates:
        if node.too_small:
            return "Every split would leave too few rows in a branch."
        return "No column can tell these rows apart."
    if limits.get("min_gain", 0) > 0:
        return f"No split gains as much as min_gain = {limits['min_gain']:g}."
    if any(each.charge for each in node.candidates.values()):
        return "No split gains more than it is charged."
    return "No split gains anything."


def _why_this_answer(node: NodeSteps) -> str:
    counts = node.group.counts
    if not counts:
        return "The answer is the mean."
    most = max(counts.values())
    leaders = [label for label, count in counts.items() if count >= most * (1 - 1e-9)]
    if node.prediction not in leaders:
        return "The answer is not the most common class, but the one whose errors cost least."
    if len(leaders) > 1:
        return "The most common classes tie, and a tie goes to the first."
    return "The answer is the most common class."
