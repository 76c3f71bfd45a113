"""A lesson as Markdown with LaTeX. Its charts are text, which every Markdown viewer shows."""

import re
from collections.abc import Iterable

from plaintree.explain.tabular import TextTable, escape_markdown
from plaintree.export.diagrams import to_mermaid
from plaintree.render.folding import readable_depth
from plaintree.render.text import tree_text
from plaintree.teaching.blocks import (
    Bars,
    Block,
    DrawnTree,
    Equation,
    Heading,
    Panel,
    Paragraph,
    Plot,
)
from plaintree.teaching.formula import displayed
from plaintree.teaching.text import curve_text, with_text_bars


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return "#" * level + " " + escape_markdown(text).replace("#", r"\#")
        case Paragraph(text, is_result):
            return f"**{escape_markdown(text)}**" if is_result else escape_markdown(text)
        case Equation(left, sides):
            return f"$$\n{displayed(left, sides)}\n$$"
        case TextTable():
            return block.to_markdown()
        case Bars():
            return with_text_bars(block).to_markdown()
        case Plot():
            return _fenced(curve_text(block))
        case DrawnTree(model):
            diagram = to_mermaid(model, readable_depth(model), False).rstrip()
            return f"{_fenced(tree_text(model))}\n\n{_fenced(diagram, 'mermaid')}"
        case Panel(title, blocks):
            return to_markdown([Heading(title, 3), *blocks])


def _fenced(text: str, kind: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{kind}\n{text}\n{fence}"
