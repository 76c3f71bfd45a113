"""A lesson for a terminal."""

import re
from collections.abc import Iterable
from dataclasses import replace
from textwrap import indent

from plaintree.explain.tabular import TextTable, display_width, visible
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
from plaintree.teaching.formula import lines
from plaintree.text import fill_lines, text_bar

_WIDTH = 88
_CURVE_ROWS, _CURVE_COLUMNS = 6, 33
# A word and the spaces after it. Chinese may break after any character, but not before a stop.
_WORD = re.compile(r"(?:[\u3400-\u9fff]|[^ \u3400-\u9fff]+)[，。、：；）]* *")


def to_text(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    before = None
    for block in blocks:
        close = isinstance(block, Equation) and isinstance(before, Equation)
        parts += ["\n" if close else "\n\n\n" if isinstance(block, Heading) else "\n\n"]
        parts += [_text(before := block)]
    return "".join(parts[1:])


def _text(block: Block) -> str:
    match block:
        case Heading(text, level):
            rule = ("=" if level == 1 else "-") * min(display_width(visible(text)), _WIDTH)
            return f"{_wrapped(text)}\n{rule}"
        case Paragraph(text, is_result):
            return "→ " + _wrapped(text, "  ") if is_result else _wrapped(text)
        case Equation(left, sides):
            margin = "\n" + " " * (2 + display_width(left.text))
            broken = lines(sides, _WIDTH - len(margin))
            return "  " + left.text + margin.join(line.text for line in broken)
        case TextTable():
            return indent(block.to_text(), "  ")
        case Bars():
            return _text(with_text_bars(block))
        case Plot():
            return indent(curve_text(block), "  ")
        case DrawnTree(model):
            return indent(tree_text(model), "  ")
        case Panel(title, blocks):
            return f"  [{visible(title)}]\n{indent(to_text(blocks), '  ')}"


def with_text_bars(bars: Bars) -> TextTable:
    """The table with its bars as a column, ahead of the last, which holds remarks."""
    table, longest = bars.table, max(bars.lengths, default=0.0)
    rows = [
        [*row[:-1], text_bar(length, longest), row[-1]]
        for row, length in zip(table.rows, bars.lengths, strict=True)
    ]
    return replace(table, headers=[*table.headers, ""], rows=rows)


def curve_text(curve: Plot) -> str:
    top, last = max(curve.heights), _CURVE_COLUMNS - 1
    canvas = [[" "] * _CURVE_COLUMNS for _ in range(_CURVE_ROWS)]

    def mark(column: int, height: float, signs: str) -> int:
        """Three marks of different heights give each row three steps."""
        row, step = divmod(round((1 - height / top) * (3 * _CURVE_ROWS - 1)), 3)
        for each in canvas:
            each[column] = signs[step] if each is canvas[row] else " "
        return row

    for column in range(_CURVE_COLUMNS):
        mark(column, curve.heights[round(column / last * (len(curve.heights) - 1))], "'·.")
    marked = mark(round(curve.share * last), curve.height, "●●●")
    ticks = {0: f"{top:.1f}", _CURVE_ROWS - 1: "0"}
    drawn = [
        f"{ticks.get(row, ''):>3} │{''.join(cells)}"
        + (f"  ● {visible(curve.caption)}" if row == marked else "")
        for row, cells in enumerate(canvas)
    ]
    scale = f"     0{'0.5':^{last - 1}}1  {visible(curve.axis)}"
    return "\n".join(line.rstrip() for line in (*drawn, "    └" + "─" * _CURVE_COLUMNS, scale))


def _wrapped(text: str, margin: str = "") -> str:
    """Break by the cells that the words fill: `textwrap` counts characters."""
    room = _WIDTH - len(margin) + 1  # Each word is measured with a space, which the last lacks.
    filled = fill_lines(_WORD.findall(visible(text) + " "), display_width, room)
    return f"\n{margin}".join("".join(line).rstrip() for line in filled)
