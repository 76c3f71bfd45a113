"""The columns' scores side by side, and which of them wins."""

from collections.abc import Iterator

from plaintree.explain.tabular import TextTable
from plaintree.teaching.arithmetic import Arithmetic
from plaintree.teaching.blocks import Bars, Block, Paragraph
from plaintree.teaching.worked import NodeSteps, WorkedCandidate
from plaintree.text import enumerated, phrase, sentences

COLUMNS_WORKED = 40


def ranked(maths: Arithmetic, node: NodeSteps) -> list[WorkedCandidate]:
    """The columns that are shown, best first. The winner is always among them."""

    def rank(candidate: WorkedCandidate) -> tuple[bool, bool, float]:
        leads = candidate.column == node.winner and not (node.looked_ahead or node.asked_for)
        return not leads, candidate.column not in node.ties, -float(f"{maths.score(candidate):.9e}")

    every = sorted(node.candidates.values(), key=rank)
    late_winner = [each for each in every[COLUMNS_WORKED:] if each.column == node.winner]
    return every[:COLUMNS_WORKED] + late_winner


def comparison(maths: Arithmetic, node: NodeSteps, whole: bool = False) -> Iterator[Block]:
    """`whole` adds what the working of each column would have shown: its split and remainder."""
    shown = ranked(maths, node)
    figures = {maths.terms.remainder: "remainder"} if whole else {}
    figures[maths.terms.gain] = "gain"
    if any(each.charge for each in shown):
        figures |= {phrase("penalty"): "charge", phrase("net gain"): "net_gain"}
    if maths.by_ratio:
        figures |= {phrase("split info"): "split_information", phrase("ratio"): "gain_ratio"}
    if node.average_gain is not None and len(shown) > 1:
        yield Paragraph(
            phrase(
                "The average gain is {gain}. Only a column that reaches it may win on its ratio.",
                gain=maths.rounded(node.average_gain),
            )
        )
    has_splits = whole and any(map(_first_branch, shown))
    rows = [
        [
            each.column,
            *[_first_branch(each)] * has_splits,
            *(maths.rounded(getattr(each, name)) for name in figures.values()),
            _remark(node, each),
        ]
        for each in shown
    ]
    headers = [phrase("column"), *[phrase("best split")] * has_splits, *figures, ""]
    names = [each.column for each in shown]
    yield Bars(
        TextTable(headers, rows, range(1 + has_splits, len(headers) - 1)),
        [
            maths.score(each) if float(maths.rounded(each.gain).replace(",", "")) else 0
            for each in shown
        ],
        names.index(node.winner) if node.winner in names else None,
    )


def choice_text(maths: Arithmetic, node: NodeSteps) -> str:
    winner = node.candidates[str(node.winner)]
    is_net = not maths.by_ratio and any(each.charge for each in node.candidates.values())
    values = {
        "column": winner.column,
        "score": phrase("net gain") if is_net else maths.score_name,
        "figure": maths.rounded(maths.score(winner)),
    }
    if node.asked_for:
        return phrase("Split on {column}, as first_split asks. Its {score} is {figure}.", **values)
    if node.looked_ahead:
        return phrase(
            "Split on {column}. Another split has a higher {score} than its {figure}, or ties with "
            "it, but the search found that this one leads to a better tree.",
            **values,
        )
    if len(node.candidates) == 1:
        text = phrase(
            "Split on {column}, the only column that can split these rows. Its {score} is "
            "{figure}.",
            **values,
        )
    elif node.ties:
        text = phrase(
            "Split on {column}. It ties with {others} for the highest {score}, {figure}, and a tie "
            "goes to the column that comes first in the table.",
            others=enumerated(node.ties, 12),
            **values,
        )
    elif all(each.eligible for each in node.candidates.values()):
        text = phrase("Split on {column}: its {score}, {figure}, is the highest.", **values)
    else:
        text = phrase(
            "Split on {column}: its {score}, {figure}, is the highest of those that may win.",
            **values,
        )
    if winner.gain > 1e-9 * node.impurity:
        return text
    return sentences(
        text, phrase("A split that gains nothing is still made, since the next one may gain.")
    )


def _first_branch(candidate: WorkedCandidate) -> str:
    """What tells a cut or a grouping from the column's others; nothing if it has no others."""
    return candidate.branches[0].label if candidate.cuts or len(candidate.values) > 2 else ""


def _remark(node: NodeSteps, candidate: WorkedCandidate) -> str:
    if candidate.column == node.winner:
        return phrase("chosen")
    if candidate.column in node.ties:
        return phrase("tied")
    if candidate.eligible:
        return ""
    if candidate.net_gain <= 0:
        return phrase("no gain")
    return phrase("many values") if node.average_gain is None else phrase("under average")
