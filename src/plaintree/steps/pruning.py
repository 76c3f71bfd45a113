"""What pruning removed from the grown tree, and why."""

from collections.abc import Iterator
from itertools import groupby

from plaintree.explain.tabular import TextTable
from plaintree.steps.arithmetic import Arithmetic
from plaintree.steps.blocks import Block, Heading, Paragraph
from plaintree.steps.worked import Pruned, WorkedFit
from plaintree.text import counted, format_count

_SPLITS_SHOWN = 25
_REASONS = {
    "collapse": "A subtree that makes no fewer errors on the training rows than one leaf would is "
    "of no use, so it becomes a leaf.",
    "pessimistic": "Errors on the training rows flatter a tree, and a small leaf most of all. So "
    "each leaf's errors are raised to the upper end of a confidence interval. From the bottom up, "
    "a split goes if its estimated errors would be no more than 0.1 higher as a leaf, or with its "
    "largest branch raised into its place.",
    "cost_complexity": "Each split must pay for the leaves that it adds. Its worth is the error "
    "that it removes for each leaf added, as a share of the error at the root. A split goes if "
    "its worth is no more than the price of a leaf, cp.",
    "reduced_error": "Rows that the tree was not grown on are sent down it. From the bottom up, a "
    "subtree becomes a leaf if the leaf errs no more on those rows.",
    "max_leaves": "The tree may have only so many leaves, so the splits that do least go.",
}
_ERRORS = {
    "collapse": "errors on the training rows",
    "pessimistic": "estimated errors",
    "reduced_error": "errors on the held-out rows",
}
_HEADERS = {"leaf": "as a leaf", "subtree": "as it is", "raised": "if raised", "level": "worth"}


def pruning(maths: Arithmetic) -> Iterator[Block]:
    working = maths.working
    if working.grown_leaves == 1 or not (working.pruning or working.pruner):
        return
    yield Heading("Pruning")
    grown = f"The grown tree has {counted(working.grown_leaves, 'leaf', 'leaves')}."
    if not working.pruning:
        yield Paragraph(f"{grown} {_reason(working, str(working.pruner))}")
        yield Paragraph("Pruning removes nothing.", is_result=True)
        return
    yield Paragraph(grown)
    for method, removed in groupby(working.pruning, lambda each: each.method):
        yield Paragraph(_reason(working, method))
        yield _table(maths, list(removed))
    left = counted(working.leaves, "leaf", "leaves")
    yield Paragraph(f"That leaves a tree with {left}.", is_result=True)


def _reason(working: WorkedFit, method: str) -> str:
    reason = _REASONS[method]
    if method != "cost_complexity" or not working.cross_validated:
        return reason
    if working.simplicity is None:
        return f"{reason} Cross-validation chose that price."
    if working.measure == "log loss":
        reason += " One class is rare, so the error here is the entropy, which measures its risk."
    elif working.schema.classes:
        reason += (
            " Errors are counted as each leaf's probabilities foresee them, plus half of the Brier"
            " score (the probabilities' squared error)."
        )
    reason += (
        f" Cross-validation chose the price that gives held-out rows the lowest {working.measure}"
    )
    if working.simplicity:
        price = f"{100 * working.simplicity:g}%"
        reason += f", where each doubling of the leaves must save {price} of the root's"
    return f"{reason}."


def _table(maths: Arithmetic, removed: list[Pruned]) -> TextTable:
    largest = sorted(range(len(removed)), key=lambda place: -removed[place].rows)
    shown = [removed[place] for place in sorted(largest[:_SPLITS_SHOWN])]
    worked = {node.number for node in maths.working.nodes}
    names = list(dict.fromkeys(name for each in shown for name in each.figures))

    def figure(name: str, value: float | None) -> str:
        if value is None or value == float("inf"):
            return ""
        return f"{value:.{maths.digits}g}" if name in ("level", "cp") else format_count(value)

    rows = [
        [
            str(each.number) if each.number in worked else "-",
            each.column,
            format_count(each.rows),
            *(figure(name, each.figures.get(name)) for name in names),
            "its largest branch" if each.raised else "a leaf",
            each.path or "all rows",
        ]
        for each in shown
    ]
    figures = (_HEADERS.get(name, name) for name in names)
    headers = ["step", "split on", "rows", *figures, "becomes", "where"]
    more = len(removed) - len(shown)
    notes = [f"And {counted(more, 'smaller split')}."] if more else []
    if "leaf" in names:
        notes.append(f"The figures are {_ERRORS[removed[0].method]}.")
    return TextTable(headers, rows, (0, *range(2, len(names) + 3)), notes=notes)
