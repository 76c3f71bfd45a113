"""What the marking of a tree says to its student."""

from collections.abc import Iterator
from dataclasses import replace

from plaintree.explain.wording import by_class, conjunction, node_mean
from plaintree.teaching.arithmetic import Arithmetic
from plaintree.teaching.blocks import Block, Paragraph
from plaintree.teaching.choice import comparison
from plaintree.teaching.leaves import why_not_split
from plaintree.teaching.marking import Mistake
from plaintree.teaching.terms import rows_text
from plaintree.text import enumerated, format_number, phrase, sentences
from plaintree.tree.conditions import branch_conditions, format_level, walk_conditions
from plaintree.tree.model import Model

_DIGITS = 3


def path_to(student: Model, node: int) -> str:
    """The conditions that lead to a node; empty at the root."""
    return next(conjunction(path.values()) for n, _, path in walk_conditions(student) if n == node)


def approval(student: Model, algorithm: str, ties: list[int]) -> str:
    said = [phrase("Correct: this is the tree that {algorithm} grows.", algorithm=algorithm)]
    if ties:
        places = enumerated([path_to(student, node) or phrase("the root") for node in ties], 4)
        said.append(
            phrase("At {places} there is a tie, and either choice is right.", places=places)
        )
    return sentences(*said)


def correction(student: Model, mistake: Mistake) -> Iterator[Block]:
    """Where the tree goes wrong and why, then the gains there."""
    place = path_to(student, mistake.node) or phrase("the root")
    yield Paragraph(phrase("Not correct. The first mistake is at {place}.", place=place), True)
    yield Paragraph(reason(student, mistake))
    if mistake.working is not None and mistake.working.nodes[0].candidates:
        maths, step = Arithmetic(mistake.working, _DIGITS), mistake.working.nodes[0]
        if mistake.expected.n_nodes == 1:
            step = replace(step, winner=None, ties=())
        yield from comparison(maths, step, whole=True)


def reason(student: Model, mistake: Mistake) -> str:
    if mistake.working is None:
        return phrase(
            "No row comes this way, so it is a leaf with the answer of the node above: {answer}.",
            answer=_answer(mistake.expected, 0),
        )
    maths, step = Arithmetic(mistake.working, _DIGITS), mistake.working.nodes[0]
    rows = rows_text(step.group.rows)
    if classes := mistake.expected.schema.classes:
        counts = by_class(classes, step.rows_by_class.values())
        opening = phrase("That node has {rows}: {counts}.", rows=rows, counts=counts)
    else:
        opening = phrase("That node has {rows}.", rows=rows)
    if mistake.fault == "answer":
        typed = student.predictions[mistake.node]
        return sentences(
            opening,
            phrase(
                "The leaf says {given}, but it should say {answer}.",
                given=format_number(typed) if isinstance(typed, float) else typed,
                answer=_answer(mistake.expected, 0),
            ),
        )
    if mistake.fault == "splits a leaf":
        should = phrase(
            "It should be a leaf that says {answer}.", answer=_answer(mistake.expected, 0)
        )
        pruned = phrase("Pruning removes any split here.")
        return sentences(opening, should, why_not_split(maths, step) if step.reason else pruned)
    return sentences(opening, *_wrong_split(student, mistake, maths))


def _wrong_split(student: Model, mistake: Mistake, maths: Arithmetic) -> Iterator[str]:
    step, expected = maths.working.nodes[0], mistake.expected
    best = expected.schema.names[expected.column_at(0)]
    if mistake.fault == "stops early":
        yield phrase("The tree stops here, but it should split on {best}.", best=best)
        return
    chosen = student.schema.names[student.column_at(mistake.node)]
    own = step.candidates.get(chosen)
    if mistake.fault == "no branch":
        values = enumerated(list(map(format_level, mistake.values)), 6)
        yield phrase("{column} has no branch for {values}.", column=chosen, values=values)
    elif mistake.fault == "branches":
        wanted = branch_conditions(expected.split_at(0), len(expected.children(0)))
        labels = [each.label for each in own.branches] if own else list(map(str, wanted))
        yield phrase(
            "{column} is the right column, but its branches should be {branches}.",
            column=chosen,
            branches=enumerated(labels, 6),
        )
        if own is not None and maths.rounded(own.gain) != maths.rounded(mistake.gain):
            yield phrase(
                "Those have a {gain} of {best}, and the tree's have {own}.",
                gain=maths.terms.gain,
                best=maths.rounded(own.gain),
                own=maths.rounded(mistake.gain),
            )
    elif own is None or best not in step.candidates:
        yield phrase(
            "The tree splits on {column}, which cannot split these rows. It should split on "
            "{best}.",
            column=chosen,
            best=best,
        )
    else:
        yield phrase(
            "The tree splits on {column}, whose {score} is {own}. It should split on {best}, "
            "whose {score} is {figure}.",
            column=chosen,
            score=maths.score_name,
            own=maths.rounded(maths.score(own)),
            best=best,
            figure=maths.rounded(maths.score(step.candidates[best])),
        )


def _answer(model: Model, node: int) -> str:
    return format_level(model.predictions[node]) if model.schema.classes else node_mean(model, node)
