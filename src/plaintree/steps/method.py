"""The opening of the worked steps: the table, the algorithm and its formulas."""

from collections.abc import Iterator

from plaintree.steps import formula as f
from plaintree.steps.arithmetic import Arithmetic
from plaintree.steps.blocks import Block, Equation, Paragraph
from plaintree.text import counted, enumerated

_ALGORITHMS = {
    "id3": "ID3 gives a category one branch for each value, and cuts a number in two, midway "
    "between two of its values.",
    "c45": "C4.5 gives a category one branch for each value, and cuts a number in two. The "
    "threshold is the largest value in the table that is not past the middle of the cut.",
    "cart": "CART always splits in two: it cuts a number, and puts a category's values in two "
    "groups.",
}


def method(maths: Arithmetic) -> Iterator[Block]:
    working = maths.working
    names = working.schema.names
    columns = f"{counted(len(names), 'column')} to ask about"
    yield Paragraph(
        f"The table has {counted(working.n_rows, 'row')} and {columns}"
        + (f": {enumerated(names, 12)}. " if names else ". ")
        + "At each node we score every column, split on the best, and do the same in each branch."
        + (f" {_ALGORITHMS[working.algorithm]}" if working.algorithm in _ALGORITHMS else "")
    )
    if working.algorithm == "auto":
        yield Paragraph(_auto(maths))
    if held_out := working.n_rows - round(working.nodes[0].group.rows):
        rows = counted(held_out, "row")
        yield Paragraph(
            f"The search saw only a sample, and so do these steps. The other {rows} checked the "
            "tree, or were only counted into it at the end."
            if working.sampled
            else f"Held out, to prune the tree with: {rows}."
        )
    if working.monotone:
        yield Paragraph(
            f"The tree must be monotone in {enumerated(working.monotone)}. A split that would "
            "break that order is passed over, so a column's best split is the best that is allowed."
        )
    for note in working.notes:
        yield Paragraph(note)
    yield from _impurity(maths)
    yield Paragraph(
        f"The remainder is the {maths.measure} that is left after a split: each branch's, weighted "
        "by its share of the rows. The gain is what the split takes away."
    )
    yield Equation(f.word("Gain"), [[f.word(maths.name), f.MINUS + f.word("Remainder")]])
    if any(each.charge for node in working.nodes for each in node.candidates.values()):
        yield Paragraph(
            "A column with many splits to pick from can gain by luck, so its gain pays a charge "
            "that grows with their count and shrinks with the rows. What is left is its net gain."
        )
    if maths.by_ratio:
        yield Paragraph(
            "Gain favours columns with many values, so it is divided by the split information: "
            "the entropy of the branch sizes. Blanks that are left out of a gain count as one "
            "branch more."
        )
        ratio = f.fraction(f.word("Gain"), f.word("Split info"))
        yield Equation(f.word("Gain ratio"), [[ratio]])
    yield Paragraph(
        ("Rows count by their weight. " if working.weighted else "")
        + "Numbers are rounded only to print them, so a sum by hand may differ in its last digit."
    )


def _auto(maths: Arithmetic) -> str:
    working = maths.working
    shape = "gives a category one branch for each value" if working.multiway else "splits in two"
    blanks = "the side where they gain most"
    if working.multiway:
        blanks = f"a category's largest branch or, at a cut, to {blanks}"
    way = (
        f"{shape} and goes by {'gain ratio' if maths.by_ratio else 'gain'}. Blanks go to {blanks}."
    )
    if working.simplicity is not None:
        search = (
            " It then searches for a better tree: near the root it tries the runners-up too, and it"
            " moves each split to suit the subtrees below. So a split may not be the one that gains"
            " most, and the steps say where."
        )
        return f"The auto learner {way} Cross-validation sets the size.{search * working.searched}"
    if working.few_rows and working.schema.classes:
        return (
            "With too few rows to cross-validate, the auto learner grows the tree in several ways, "
            "prunes each, and keeps the one with the fewest errors, then the fewest leaves. These "
            f"steps follow the winner, which {way}"
        )
    return f"The auto learner {way}"


def _impurity(maths: Arithmetic) -> Iterator[Block]:
    share = f.symbol("p")
    if maths.name == "Entropy":
        words = (
            "Entropy measures, in bits, how mixed the classes are: 0 for a single class, and 1 for "
            "an even mix of two. With p for each class's share of the rows:"
        )
        terms = [f.NEGATIVE + f.SUM + f.beside(share, f.log2(share))]
    elif maths.name == "Gini":
        words = (
            "Gini impurity is the chance that two rows drawn at random differ in class: 0 for a "
            "single class, and 0.5 for an even mix of two. With p for each class's share of the "
            "rows:"
        )
        terms = [f.number("1"), f.MINUS + f.SUM + f.squared(share)]
    else:
        words = (
            "A node predicts the mean of its rows. Its mean squared error (MSE) measures how far "
            f"they lie from that mean. With y for each row's {maths.working.schema.target}:"
        )
        miss = f.bracketed(f.symbol("y") + f.MINUS + f.word("mean"))
        terms = [f.fraction(f.SUM + f.squared(miss), f.word(maths.size))]
    yield Paragraph(words)
    yield Equation(f.word(maths.name), [terms])
