"""A lesson as Markdown with LaTeX. Its charts are text, which every Markdown viewer shows."""

import re
from collections.abc import Iterable

from plaintree.explain.tabular import TextTable, escape_markdown
from plaintree.steps.blocks import Bars, Block, Equation, Heading, Listing, Panel, Paragraph, Plot
from plaintree.steps.formula import lines
from plaintree.steps.text import curve_text, with_text_bars

_ROOM = 110  # Characters of plain text; set as mathematics, they fill a page's width.


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return "#" * level + " " + escape_markdown(text).replace("#", r"\#")
        case Paragraph(text, is_result):
            return f"**{escape_markdown(text)}**" if is_result else escape_markdown(text)
        case Equation(left, sides):
            broken = [line.latex for line in lines(sides, _ROOM)]
            if len(broken) == 1:
                return f"$$\n{left.latex}{broken[0]}\n$$"
            body = " \\\\\n".join(f"&{line}" for line in broken)
            return f"$$\n\\begin{{aligned}}\n{left.latex} {body}\n\\end{{aligned}}\n$$"
        case TextTable():
            return block.to_markdown()
        case Bars():
            return with_text_bars(block).to_markdown()
        case Plot():
            return _fenced(curve_text(block))
        case Listing(text):
            return _fenced(text)
        case Panel(title, blocks):
            return to_markdown([Heading(title, 3), *blocks])


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
