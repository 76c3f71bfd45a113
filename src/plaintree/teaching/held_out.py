"""The decisions of the two pruners that try each split on held-out rows, in words."""

from collections.abc import Iterator

from plaintree.explain.tabular import TextTable
from plaintree.teaching.blocks import Block, Paragraph
from plaintree.teaching.worked import Trial, WorkedFit
from plaintree.text import format_count, format_share, phrase, sentences, to_figures

_TRIALS_SHOWN = 100


def held_out_rule(working: WorkedFit) -> str:
    if working.pruner == "early_stopping":
        return phrase(
            "Pre-pruning: before a node is split, rows that the tree is not grown on are sent down "
            "it, with the split and without. The split is made only if they do better with it."
        )
    return phrase(
        "Rows that the tree was not grown on are sent down it. From the bottom up, a subtree "
        "becomes a leaf if the leaf errs no more on those rows."
    )


def trial_text(working: WorkedFit, trial: Trial) -> str:
    return phrase(
        "On the held-out rows, the tree's {measure} is {leaf} without this split, and {split} "
        "with it.",
        measure=_measure(working),
        leaf=_score(working, trial.as_leaf),
        split=_score(working, trial.with_split),
    )


def trials(working: WorkedFit) -> Iterator[Block]:
    """Every decision in the order it was taken, and what they came to."""
    every, is_early = working.trials, working.pruner == "early_stopping"
    if not every:
        return
    worked = {node.number for node in working.nodes}
    stays, goes = phrase("keep"), phrase("prune")
    if is_early:
        stays, goes = phrase("split"), phrase("stop")
    rows = [
        [
            str(each.number) if each.number in worked else "-",
            each.column,
            _score(working, each.as_leaf),
            _score(working, each.with_split),
            stays if each.kept else goes,
            each.path or phrase("all rows"),
        ]
        for each in (every[:_TRIALS_SHOWN] if is_early else every[-_TRIALS_SHOWN:])
    ]
    headers = [phrase("step"), phrase("split on"), phrase("as a leaf"), phrase("with the split")]
    headers += [phrase("decision"), phrase("where")]
    measure, first, last = _measure(working), every[0], every[-1]
    notes = [phrase("Each figure is the whole tree's {measure} on held-out rows.", measure=measure)]
    if more := len(every) - len(rows):
        notes.append(phrase("Decisions that are not shown: {count}.", count=format_count(more)))
    yield TextTable(headers, rows, (0, 2, 3), notes=notes)
    outcome = phrase(
        "The {measure} on the held-out rows goes from {before} to {after}.",
        measure=measure,
        before=_score(working, first.as_leaf if is_early else first.with_split),
        after=_score(working, last.with_split if last.kept else last.as_leaf),
    )
    unpruned = phrase(
        "Grown in full, the tree would score {score}.",
        score=_score(working, working.unpruned_score),
    )
    yield Paragraph(sentences(outcome, unpruned if is_early else ""))


def _measure(working: WorkedFit) -> str:
    if working.scores_accuracy:
        return phrase("accuracy")
    return phrase("mean cost") if working.schema.classes else phrase("MSE")


def _score(working: WorkedFit, score: float) -> str:
    return format_share(score, aligned=True) if working.scores_accuracy else to_figures(score, 5)
