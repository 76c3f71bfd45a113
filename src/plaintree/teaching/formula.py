"""Pieces of a formula, each spelled as plain text, LaTeX and MathML.

Users' text never enters a formula: it holds only numbers and our own symbols.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

from plaintree.text import fill_lines

_PAGE_ROOM = 110  # Characters of plain text; set as mathematics, they fill a page's width.


@dataclass(frozen=True)
class Math:
    text: str
    latex: str
    mathml: str

    def __add__(self, other: "Math") -> "Math":
        return Math(self.text + other.text, self.latex + other.latex, self.mathml + other.mathml)


PLUS = Math(" + ", " + ", '<mo form="infix">+</mo>')
MINUS = Math(" - ", " - ", '<mo form="infix">−</mo>')
TIMES = Math(" × ", r" \times ", "<mo>×</mo>")
EQUALS = Math(" = ", " = ", '<mo form="infix">=</mo>')
NEGATIVE = Math("-", "-", '<mo form="prefix">−</mo>')
DOTS = Math("...", r"\cdots", "<mi>⋯</mi>")
SUM = Math("Σ ", r"\sum ", '<mo largeop="false">∑</mo>')


def number(digits: str) -> Math:
    """A number that is already rounded: `0.940`, `1,500`, `-2e+07`."""
    mantissa, _, power = digits.partition("e")
    latex, mathml = mantissa.replace(",", "{,}"), f"<mn>{mantissa.replace('-', '−')}</mn>"
    if power:
        latex += rf" \times 10^{{{int(power)}}}"
        mathml += f"<mo>×</mo><msup><mn>10</mn><mn>{int(power)}</mn></msup>"
    return Math(digits, latex, mathml)


def word(name: str) -> Math:
    return Math(name, rf"\text{{{name}}}", f"<mtext>{name}</mtext>")


def symbol(letter: str) -> Math:
    return Math(letter, f"{{{letter}}}", f"<mi>{letter}</mi>")


def fraction(top: Math, bottom: Math) -> Math:
    def bracket(text: str) -> str:
        return f"({text})" if any(sign in text for sign in (" + ", " - ", " × ")) else text

    slash = " / " if " " in top.text + bottom.text or "." in top.text + bottom.text else "/"
    return Math(
        bracket(top.text) + slash + bracket(bottom.text),
        rf"\frac{{{top.latex}}}{{{bottom.latex}}}",
        f"<mfrac><mrow>{top.mathml}</mrow><mrow>{bottom.mathml}</mrow></mfrac>",
    )


def factor(ratio: Math) -> Math:
    """A fraction inside a product: only on one line of text does it need brackets."""
    return Math(f"({ratio.text})", ratio.latex, ratio.mathml)


def bracketed(inner: Math) -> Math:
    return Math(
        f"({inner.text})",
        rf"\left({inner.latex}\right)",
        f"<mrow><mo>(</mo>{inner.mathml}<mo>)</mo></mrow>",
    )


def squared(base: Math) -> Math:
    return Math(
        f"{base.text}²", f"{base.latex}^2", f"<msup><mrow>{base.mathml}</mrow><mn>2</mn></msup>"
    )


def log2(inner: Math) -> Math:
    gap = '<mspace width="0.17em"></mspace>'
    return Math(
        f"log₂({inner.text})",
        rf"\log_2 {inner.latex}",
        f"{gap}<msub><mi>log</mi><mn>2</mn></msub>{gap}{inner.mathml}",
    )


def beside(first: Math, second: Math) -> Math:
    """A product with no sign."""
    return first + Math(" ", " ", "") + second


def chained(sign: Math, terms: Iterable[Math]) -> list[Math]:
    """The terms with the sign between them. A line may break before each."""
    return [sign + term if place else term for place, term in enumerate(terms)]


def displayed(left: Math, sides: Sequence[Sequence[Math]]) -> str:
    """An equation in LaTeX, broken to the width of a page."""
    broken = [line.latex for line in lines(sides, _PAGE_ROOM)]
    if len(broken) == 1:
        return left.latex + broken[0]
    body = " \\\\\n".join(f"&{line}" for line in broken)
    return f"\\begin{{aligned}}\n{left.latex} {body}\n\\end{{aligned}}"


def lines(sides: Sequence[Sequence[Math]], room: int) -> list[Math]:
    """The sides of an equation, each after its `=`, in lines of about `room` characters."""
    terms = [term if place else EQUALS + term for side in sides for place, term in enumerate(side)]
    return [reduce(add, line) for line in fill_lines(terms, lambda term: len(term.text), room)]
