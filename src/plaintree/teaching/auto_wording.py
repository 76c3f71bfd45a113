"""What the steps say of the auto learner: how it splits, and how it chose its size."""

from collections.abc import Iterator

from plaintree.teaching.worked import WorkedFit
from plaintree.text import phrase


def auto_method(working: WorkedFit, score: str) -> Iterator[str]:
    """`score` names what the splits go by."""
    if working.simplicity is None and working.few_rows and working.schema.classes:
        yield phrase(
            "With too few rows to cross-validate, the auto learner grows the tree in several ways, "
            "prunes each, and keeps the one with the fewest errors, then the fewest leaves. These "
            "steps follow the winner."
        )
    if working.multiway:
        yield phrase(
            "The auto learner gives a category one branch for each value and goes by {score}. "
            "Missing values go to a category's largest branch or, at a cut, to the side where "
            "they gain most.",
            score=score,
        )
    else:
        yield phrase(
            "The auto learner splits in two and goes by {score}. Missing values go to the side "
            "where they gain most.",
            score=score,
        )
    if working.simplicity is not None:
        yield phrase("Cross-validation sets the size.")
        if working.searched:
            yield phrase(
                "It then searches for a better tree: near the root it tries the runners-up too, "
                "and it moves each split to suit the subtrees below. So a split may not be the "
                "one that gains most, and the steps say where."
            )


def auto_sizing(working: WorkedFit) -> Iterator[str]:
    """How it counted errors, and how it chose the size."""
    if working.measure == "log loss":
        yield phrase(
            "One class is rare, so the error here is the entropy, which measures its risk."
        )
    elif working.schema.classes:
        yield phrase(
            "The error here is the rows misclassified plus the Brier score (the probabilities' "
            "squared error)."
        )
    yield phrase("A split's saving is also lowered by part of its charge.")
    measures = {
        "Brier score": phrase("Brier score"),
        "cost": phrase("cost"),
        "log loss": phrase("log loss"),
        "squared error": phrase("squared error"),
    }
    yield phrase(
        "Cross-validation chose the size that gives held-out rows the lowest {measure}.",
        measure=measures.get(str(working.measure), working.measure),
    )
    if working.simplicity:
        yield phrase(
            "There, each doubling of the leaves must save {share} of what the root alone loses.",
            share=f"{100 * working.simplicity:.2g}%",
        )
