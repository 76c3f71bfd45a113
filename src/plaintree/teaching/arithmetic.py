"""The arithmetic of a node and of its candidate splits, with the numbers filled in."""

from collections.abc import Iterator, Sequence
from math import floor, isclose, log2, log10

from plaintree.data.schema import Level
from plaintree.explain.tabular import TextTable
from plaintree.teaching import formula as f
from plaintree.teaching.blocks import Block, Equation, Panel, Paragraph
from plaintree.teaching.formula import Math
from plaintree.teaching.terms import capitalised, rows_text, terms_of
from plaintree.teaching.worked import Cut, Group, NodeSteps, WorkedCandidate, WorkedFit
from plaintree.text import enumerated, format_count, format_mean, phrase, plural_phrase, sentences
from plaintree.tree.conditions import format_level

_CLASS_COLUMNS = 8  # More classes than this share one column of a table.
_VALUES_SHOWN = 30
_CUTS_SHOWN = 16


class Arithmetic:
    """Writes the working of one fit, rounded to `digits` places."""

    def __init__(self, working: WorkedFit, digits: int) -> None:
        self.working = working
        self.digits = self.places = digits
        self.by_ratio = working.criterion == "gain_ratio"
        self.by_entropy = self.by_ratio or working.criterion == "entropy"
        self.by_gini = working.criterion == "gini"
        self.terms = terms_of(working.criterion)
        self.score_name = phrase("gain ratio") if self.by_ratio else self.terms.gain
        self.size = phrase("weight") if working.weighted else phrase("rows")
        root = working.nodes[0].impurity
        if not working.schema.classes and root > 0:
            # A squared error is in the target's units, which may be far from 1.
            self.places = max(digits - floor(log10(root)) + (root >= 10), 0)

    def rounded(self, value: float) -> str:
        if self.places > self.digits + 6 or abs(value) >= 1e15:
            return f"{value:.{self.digits}e}"
        return f"{value:z,.{self.places}f}"

    def score(self, candidate: WorkedCandidate) -> float:
        """What the columns are compared by."""
        return candidate.gain_ratio if self.by_ratio else candidate.net_gain

    def impurity(self, group: Group) -> Equation:
        """A group's impurity, from its counts."""
        parts = [count for count in group.counts.values() if count]
        if self.by_entropy:
            terms = _entropy_terms(parts, group.weight)
        elif self.by_gini:
            shares = (f.squared(f.bracketed(_share(part, group.weight))) for part in parts)
            terms = f.chained(f.MINUS, [f.number("1"), *shares])
        else:
            squares = self._number(group.impurity * group.weight)
            terms = [f.fraction(squares, _count(group.weight))]
        return Equation(named(self.terms.impurity), [terms, [self._number(group.impurity)]])

    def panel(self, node: NodeSteps, candidate: WorkedCandidate, with_example: bool) -> Panel:
        blocks = [
            *self._search(node, candidate),
            self._table(node, candidate.column, candidate.branches),
            *(self._example(candidate) if with_example else ()),
            *self._gain(node, candidate),
            *self._charge(node, candidate),
            *(self._ratio(node, candidate) if self.by_ratio else ()),
        ]
        return Panel(candidate.column, blocks, candidate.column == node.winner)

    def _number(self, value: float) -> Math:
        return f.number(self.rounded(value))

    def _search(self, node: NodeSteps, candidate: WorkedCandidate) -> Iterator[Block]:
        """How the column's best split was picked from those that it allows."""
        if node.looked_ahead and candidate.column == node.winner:
            yield Paragraph(phrase("The search chose this split of it:"))
        elif candidate.n_cuts > 1:
            cuts = spread_out(candidate.cuts, _CUTS_SHOWN)
            said = [phrase("There are {count} places to cut.", count=f"{candidate.n_cuts:,}")]
            if len(cuts) < candidate.n_cuts:
                said.append(phrase("Here are {count} of them.", count=len(cuts)))
            if candidate.blank_branch is not None:
                said.append(
                    phrase(
                        "Each is tried with the missing values on either side; they do best "
                        "{side}.",
                        side=phrase("above") if candidate.blank_branch else phrase("below"),
                    )
                )
            yield Paragraph(sentences(*said))
            yield self._cuts(node, cuts)
            yield Paragraph(phrase("The best cut gives:"))
        elif len(candidate.values) > 2:
            yield self._table(node, candidate.column, candidate.values)
            yield Paragraph(phrase("The best way to put these in two groups is:"))

    def _cuts(self, node: NodeSteps, cuts: Sequence[Cut]) -> TextTable:
        classes = _classes_at(node)
        split_up = 0 < len(classes) <= 4

        def side(group: Group) -> str:
            amounts = [group.counts[each] for each in classes] if split_up else [group.weight]
            return " : ".join(map(format_count, amounts))

        rows = [
            [
                f"{cut.below} | {cut.above}",
                side(cut.low),
                side(cut.high),
                self.rounded(cut.gain),
                phrase("best") if cut.best else "",
            ]
            for cut in cuts
        ]
        shown = " : ".join(map(format_level, classes)) if split_up else self.size
        headers = [phrase("cut between"), phrase("below"), phrase("above"), self.terms.gain, ""]
        notes = [phrase("Each side shows {figures}.", figures=shown)]
        return TextTable(headers, rows, (1, 2, 3), notes=notes)

    def _table(self, node: NodeSteps, column: str, groups: Sequence[Group]) -> TextTable:
        classes = _classes_at(node)
        apart = len(classes) <= _CLASS_COLUMNS

        def contents(group: Group) -> list[str]:
            if not classes:
                return ["" if group.mean is None else format_mean(group.mean, group.impurity**0.5)]
            return [format_count(group.counts[each]) for each in classes] if apart else []

        rows = [
            [
                group.label,
                *contents(group),
                format_count(group.weight),
                self.rounded(group.impurity),
                *(
                    []
                    if apart
                    else [enumerated([format_count(n) for n in group.counts.values() if n])]
                ),
            ]
            for group in groups[:_VALUES_SHOWN]
        ]
        names = [format_level(each) for each in classes if apart] if classes else [phrase("mean")]
        headers = [column, *names, self.size, self.terms.impurity]
        headers += [] if apart else [phrase("class counts")]
        more = len(groups) - len(rows)
        note = plural_phrase("And {count} more value.", "And {count} more values.", more)
        notes = [note] if more else []
        return TextTable(headers, rows, range(1, len(names) + 3), notes=notes)

    def _example(self, candidate: WorkedCandidate) -> Iterator[Block]:
        for group in [each for each in candidate.branches if each.impurity > 0][:1]:
            yield Paragraph(
                phrase("Each line is worked as the node was. For {label}:", label=group.label)
            )
            yield self.impurity(group)
            if candidate.blanks is None:
                yield Paragraph(phrase("Weigh each line by its size, and see how much has gone:"))

    def _gain(self, node: NodeSteps, candidate: WorkedCandidate) -> Iterator[Block]:
        known = candidate.known
        if candidate.blanks is not None:
            yield Paragraph(
                phrase(
                    "The value is missing in {rows}. The split is scored on the others, and its "
                    "gain is scaled down to their share. For them:",
                    rows=rows_text(candidate.blanks.rows),
                )
            )
            yield self.impurity(known)
        terms = [
            f.factor(_share(each.weight, known.weight)) + f.TIMES + self._number(each.impurity)
            for each in candidate.branches
        ]
        remainder = self._number(candidate.remainder)
        yield Equation(
            named(self.terms.remainder), [f.chained(f.PLUS, _abridged(terms)), [remainder]]
        )
        fall = self._number(known.impurity) + f.MINUS + remainder
        if candidate.blanks is not None:
            fall = f.factor(_share(known.weight, node.group.weight)) + f.TIMES + f.bracketed(fall)
        yield Equation(named(self.terms.gain), [[fall], [self._number(candidate.gain)]])

    def _charge(self, node: NodeSteps, candidate: WorkedCandidate) -> Iterator[Block]:
        if candidate.charge > 0:
            charge = self._number(candidate.charge)
            sides = [[charge]]
            choices, weight = candidate.n_choices, node.group.weight
            # With weights, or in regression, the charge is scaled and has no such short form.
            if 1 < choices < 1e9 and isclose(log2(choices) / weight, candidate.charge):
                sides.insert(0, [f.fraction(f.log2(_count(choices)), _count(weight))])
            yield Equation(named(phrase("penalty")), sides)
            net = self._number(candidate.gain) + f.MINUS + charge
            yield Equation(named(phrase("net gain")), [[net], [self._number(candidate.net_gain)]])

    def _ratio(self, node: NodeSteps, candidate: WorkedCandidate) -> Iterator[Block]:
        if candidate.charge and candidate.net_gain <= 0:
            yield Paragraph(phrase("The gain is no more than the penalty."))
            return
        sizes = [each.weight for each in (*candidate.branches, candidate.blanks) if each]
        information = self._number(candidate.split_information)
        terms = _entropy_terms(sizes, node.group.weight)
        yield Equation(named(phrase("split info")), [terms, [information]])
        ratio = f.fraction(self._number(candidate.net_gain), information)
        yield Equation(named(phrase("gain ratio")), [[ratio], [self._number(candidate.gain_ratio)]])


def named(term: str) -> Math:
    return f.word(capitalised(term))


def _entropy_terms(parts: Sequence[float], whole: float) -> list[Math]:
    shares = (_share(part, whole) for part in parts)
    terms = _abridged([f.beside(f.factor(share), f.log2(share)) for share in shares])
    return f.chained(f.MINUS, [f.NEGATIVE + terms[0], *terms[1:]])


def _abridged(terms: list[Math]) -> list[Math]:
    return terms if len(terms) <= _VALUES_SHOWN else [*terms[:3], f.DOTS, terms[-1]]


def _classes_at(node: NodeSteps) -> list[Level]:
    return [label for label, count in node.group.counts.items() if count]


def _count(count: float) -> Math:
    return f.number(format_count(count))


def _share(part: float, whole: float) -> Math:
    return f.fraction(_count(part), _count(whole))


def spread_out(cuts: Sequence[Cut], limit: int) -> list[Cut]:
    """The best cut, and others at even intervals, up to about `limit` in all."""
    if len(cuts) <= limit:
        return list(cuts)
    count = limit // 2
    places = {round(step * (len(cuts) - 1) / (count - 1)) for step in range(count)}
    return [cut for place, cut in enumerate(cuts) if place in places or cut.best]
