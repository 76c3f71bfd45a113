"""A lesson as one LaTeX document."""

from collections.abc import Iterable, Sequence

from plaintree.explain.tabular import TextTable, display_width
from plaintree.render.palette import ACCENT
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
from plaintree.teaching.latex_text import escape_latex, font_setup
from plaintree.teaching.tikz import curve_tikz, scene_tikz

_ROWS_A_BLOCK = 24  # A table cannot cross a page, so a longer one is set in parts.
_WIDEST_CELL = 40  # Characters. A column with a wider cell wraps.
_BAR_MILLIMETRES = 30
_PREAMBLE = r"""\usepackage[margin=2.2cm]{geometry}
\usepackage{adjustbox, amsmath, array, booktabs, tikz}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\raggedright
\raggedbottom"""


def to_latex(blocks: Iterable[Block]) -> str:
    body = _body(blocks)
    engine, fonts = font_setup(body)
    return "\n".join(
        [
            f"% !TEX program = {engine}",
            r"\documentclass[a4paper, fleqn]{article}",
            fonts,
            _PREAMBLE,
            rf"\definecolor{{accent}}{{HTML}}{{{ACCENT[1:].upper()}}}",
            r"\begin{document}",
            "",
            body,
            "",
            "\\end{document}\n",
        ]
    )


def _body(blocks: Iterable[Block]) -> str:
    parts, before = [], None
    for block in blocks:
        # A blank line before a formula would leave an empty line above it.
        follows_on = isinstance(block, Equation) and isinstance(before, Equation | Paragraph)
        parts += ["\n" if follows_on else "\n\n", _latex(before := block)]
    return "".join(parts[1:])


def _latex(block: Block) -> str:
    match block:
        case Heading(text, level):
            command = {1: "section", 2: "subsection", 3: "subsubsection"}[level]
            return rf"\{command}*{{{escape_latex(text)}}}"
        case Paragraph(text, is_result):
            return rf"\textbf{{{escape_latex(text)}}}" if is_result else escape_latex(text)
        case Equation(left, sides):
            return rf"\[ {displayed(left, sides)} \]"
        case TextTable():
            return _table(block, [list(map(escape_latex, row)) for row in block.rows])
        case Bars():
            return _bars(block)
        case Plot():
            return _fitted(curve_tikz(block))
        case DrawnTree():
            return _fitted(scene_tikz(block.scene()))
        case Panel(title, blocks):
            return _body([Heading(title, 3), *blocks])


def _bars(bars: Bars) -> str:
    """The last column holds each bar, and then its remark."""
    longest, rows = max(bars.lengths, default=0.0), []
    for place, (row, length) in enumerate(zip(bars.table.rows, bars.lengths, strict=True)):
        *cells, remark = map(escape_latex, row)
        width = _BAR_MILLIMETRES * length / longest if length > 0 else 0
        ink = "accent" if place == bars.chosen else "lightgray"
        bar = rf"\textcolor{{{ink}}}{{\rule{{{width:.1f}mm}}{{1.4ex}}}}"
        rows.append([*cells, rf"\makebox[{_BAR_MILLIMETRES}mm][l]{{{bar}}} {remark}"])
    return _table(bars.table, rows)


def _table(table: TextTable, rows: Sequence[Sequence[str]]) -> str:
    """`rows` are the table's own, as LaTeX."""
    columns = "".join(
        "r"
        if place in table.right
        else r">{\raggedright\arraybackslash}p{6.5cm}"
        if max(map(display_width, cells)) > _WIDEST_CELL
        else "l"
        for place, cells in enumerate(zip(table.headers, *table.rows, strict=True))
    )

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    top = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule{}" + line(map(escape_latex, table.headers)),
    ]
    parts = []
    for start in range(0, len(rows), _ROWS_A_BLOCK):
        body = "\n".join(map(line, rows[start : start + _ROWS_A_BLOCK]))
        parts.append(_fitted("\n".join([*top, r"\midrule{}" + body, r"\bottomrule\end{tabular}"])))
    return "\n\n".join([*parts, *map(escape_latex, table.notes)])


def _fitted(content: str) -> str:
    limits = r"max width=\linewidth, max totalheight=0.9\textheight, margin=0pt 3pt"
    return f"\\begin{{adjustbox}}{{{limits}}}\n{content}\n\\end{{adjustbox}}"
