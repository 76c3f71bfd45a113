"""The opening of the worked steps: the table, the algorithm and its formulas."""

from collections.abc import Iterator

from plaintree.teaching import formula as f
from plaintree.teaching.arithmetic import Arithmetic, named
from plaintree.teaching.auto_wording import auto_method
from plaintree.teaching.blocks import Block, Equation, Paragraph
from plaintree.teaching.held_out import held_out_rule
from plaintree.teaching.terms import rows_text
from plaintree.text import enumerated, phrase, plural_phrase, sentences


def opening(maths: Arithmetic, brief: bool) -> Iterator[Block]:
    """What the steps are of and, unless `brief`, how they are worked."""
    working = maths.working
    yield Paragraph(sentences(_table(maths), *(() if brief else _algorithm(maths))))
    if working.algorithm == "auto" and not brief:
        yield Paragraph(sentences(*auto_method(working, maths.score_name)))
    if held_out := working.n_rows - round(working.nodes[0].group.rows):
        rows = rows_text(held_out)
        yield Paragraph(
            phrase(
                "The search saw only a sample, and so do these steps. The other {rows} checked "
                "the tree, or were only counted into it at the end.",
                rows=rows,
            )
            if working.sampled
            else phrase("Held out, to prune the tree with: {rows}.", rows=rows)
        )
    if working.monotone:
        yield Paragraph(
            phrase(
                "The tree must be monotone in {names}. A split that would break that order is "
                "passed over, so a column's best split is the best that is allowed. A split that "
                "leaves two leaves out of order is undone at the end.",
                names=enumerated(working.monotone),
            )
        )
    if working.pruner == "early_stopping":
        yield Paragraph(held_out_rule(working))
    yield from map(Paragraph, working.notes)
    if not brief:
        yield from _impurity(maths)
        yield from _scores(maths)


def _table(maths: Arithmetic) -> str:
    names = maths.working.schema.names
    return phrase(
        "The table has {rows} and {columns} to ask about: {names}.",
        rows=rows_text(maths.working.n_rows),
        columns=plural_phrase("{count} column", "{count} columns", len(names)),
        names=enumerated(names, 12) or "-",
    )


def _algorithm(maths: Arithmetic) -> Iterator[str]:
    yield phrase(
        "At each node we score every column, split on the best, and do the same in each branch."
    )
    match maths.working.algorithm:
        case "id3":
            yield phrase(
                "ID3 gives a category one branch for each value, and cuts a number in two, "
                "midway between two of its values."
            )
        case "c45":
            yield phrase(
                "C4.5 gives a category one branch for each value, and cuts a number in two. The "
                "threshold is the largest value in the table that is not past the middle of the "
                "cut."
            )
        case "cart":
            yield phrase(
                "CART always splits in two: it cuts a number, and puts a category's values in "
                "two groups."
            )


def _impurity(maths: Arithmetic) -> Iterator[Block]:
    share = f.symbol("p")
    if maths.by_entropy:
        words = phrase(
            "Entropy measures, in bits, how mixed the classes are: 0 for a single class, and 1 for "
            "an even mix of two. With p for each class's share of the rows:"
        )
        terms = [f.NEGATIVE + f.SUM + f.beside(share, f.log2(share))]
    elif maths.by_gini:
        words = phrase(
            "Gini impurity is the chance that two rows drawn at random differ in class: 0 for a "
            "single class, and 0.5 for an even mix of two. With p for each class's share of the "
            "rows:"
        )
        terms = [f.number("1"), f.MINUS + f.SUM + f.squared(share)]
    else:
        words = phrase(
            "A node predicts the mean of its rows. Its mean squared error (MSE) measures how far "
            "they lie from that mean. With y for each row's {target}:",
            target=maths.working.schema.target,
        )
        miss = f.bracketed(f.symbol("y") + f.MINUS + f.word(phrase("mean")))
        terms = [f.fraction(f.SUM + f.squared(miss), f.word(maths.size))]
    yield Paragraph(words)
    yield Equation(named(maths.terms.impurity), [terms])


def _scores(maths: Arithmetic) -> Iterator[Block]:
    working, terms = maths.working, maths.terms
    yield Paragraph(
        phrase(
            "The {remainder} is the {impurity} that is left after a split: each branch's, weighted "
            "by its share of the rows. The {gain} is what the split takes away.",
            **vars(terms),
        )
    )
    yield Equation(named(terms.gain), [[named(terms.impurity), f.MINUS + named(terms.remainder)]])
    if any(each.charge for node in working.nodes for each in node.candidates.values()):
        yield Paragraph(
            phrase(
                "A column with many splits to pick from can gain by luck, so a penalty is taken "
                "off its gain. More splits make the penalty larger, and more rows make it smaller. "
                "What is left is the net gain."
            )
        )
    if maths.by_ratio:
        yield Paragraph(
            phrase(
                "Gain favours columns with many values, so it is divided by the split information: "
                "the entropy of the branch sizes. Missing values that are left out of a gain count "
                "as one branch more."
            )
        )
        ratio = f.fraction(named(terms.gain), named(phrase("split info")))
        yield Equation(named(phrase("gain ratio")), [[ratio]])
    rounding = phrase(
        "Numbers are rounded only to print them, so a sum by hand may differ in its last digit."
    )
    weights = phrase("Rows count by their weight.") if working.weighted else ""
    yield Paragraph(sentences(weights, rounding))
