"""What pruning removed from the grown tree, and why."""

from collections.abc import Iterator
from itertools import groupby

from plaintree.explain.tabular import TextTable
from plaintree.options.table import HOLDOUT_PRUNERS
from plaintree.teaching.arithmetic import Arithmetic
from plaintree.teaching.auto_wording import auto_sizing
from plaintree.teaching.blocks import Block, Heading, Paragraph
from plaintree.teaching.held_out import held_out_rule, trials
from plaintree.teaching.terms import leaves_text
from plaintree.teaching.worked import Pruned, WorkedFit
from plaintree.text import format_count, phrase, plural_phrase, sentences

_SPLITS_SHOWN = 25


def pruning(maths: Arithmetic) -> Iterator[Block]:
    working = maths.working
    if working.grown_leaves == 1 or not (working.pruning or working.pruner):
        return
    if working.pruner == "early_stopping":
        yield Heading(phrase("Pre-pruning"))
    else:
        yield Heading(phrase("Pruning"))
        leaves = leaves_text(working.grown_leaves)
        yield Paragraph(phrase("The grown tree has {leaves}.", leaves=leaves))
    methods = {name: list(run) for name, run in groupby(working.pruning, lambda each: each.method)}
    if working.pruner and (working.trials or not methods):
        methods.setdefault(working.pruner, [])
    for method in sorted(methods, key=lambda name: name == "max_leaves"):
        if method != "early_stopping":  # Its rule is given before the first step.
            yield Paragraph(_reason(working, method))
        if method in HOLDOUT_PRUNERS:
            yield from trials(working)
        elif methods[method]:
            yield _table(maths, methods[method])
    outcome = phrase("That leaves a tree with {leaves}.", leaves=leaves_text(working.leaves))
    yield Paragraph(
        outcome if working.pruning else phrase("Pruning removes nothing."), is_result=True
    )


def _reason(working: WorkedFit, method: str) -> str:
    match method:
        case "collapse":
            return phrase(
                "A subtree that makes no fewer errors on the training rows than one leaf would is "
                "of no use, so it becomes a leaf."
            )
        case "pessimistic":
            return phrase(
                "Errors on the training rows flatter a tree, and a small leaf most of all. So each "
                "leaf's errors are raised to the upper end of a confidence interval. From the "
                "bottom up, a split goes if its estimated errors would be no more than 0.1 higher "
                "as a leaf, or with its largest branch raised into its place."
            )
        case "max_leaves" if working.simplicity is not None:
            return sentences(
                phrase("The tree may have only so many leaves, so the splits that do least go."),
                *auto_sizing(working),
            )
        case "max_leaves":
            return phrase("The tree may have only so many leaves, so the splits that do least go.")
        case "cost_complexity":
            return sentences(*_cost_complexity(working))
    return held_out_rule(working)


def _cost_complexity(working: WorkedFit) -> Iterator[str]:
    yield phrase(
        "A split's worth is the error that it removes for each leaf that it adds, as a share of "
        "the error at the root. A split goes if its worth is no more than the price of a leaf, cp."
    )
    if working.cross_validated and working.simplicity is None:
        yield phrase("Cross-validation chose that price.")
    elif working.cross_validated:
        yield from auto_sizing(working)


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
            phrase("its largest branch") if each.raised else phrase("a leaf"),
            each.path or phrase("all rows"),
        ]
        for each in shown
    ]
    titles = {
        "leaf": phrase("as a leaf"),
        "subtree": phrase("as it is"),
        "raised": phrase("if raised"),
        "level": phrase("worth"),
    }
    headers = [phrase("step"), phrase("split on"), phrase("rows")]
    headers += [*(titles.get(name, name) for name in names), phrase("becomes"), phrase("where")]
    notes = []
    if more := len(removed) - len(shown):
        notes.append(
            plural_phrase("And {count} smaller split.", "And {count} smaller splits.", more)
        )
    if removed[0].method == "collapse":
        notes.append(phrase("The figures are errors on the training rows."))
    elif removed[0].method == "pessimistic":
        notes.append(phrase("The figures are estimated errors."))
    return TextTable(headers, rows, (0, *range(2, len(names) + 3)), notes=notes)
