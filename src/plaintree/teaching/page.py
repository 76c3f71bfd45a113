"""A lesson as HTML that needs no script and no network: MathML for formulas, SVG for curves."""

import html
from collections.abc import Iterable, Sequence
from itertools import groupby

from plaintree.explain.tabular import TextTable, escape_html
from plaintree.language import current_language
from plaintree.render.palette import ACCENT, INK, PAPER, class_colours
from plaintree.render.svg import to_svg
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

# Text takes the colour of its surroundings and greys are see-through, to suit dark notebooks.
_STYLE = f"""
.pt-steps {{ display: flow-root; font: 16px/1.5 system-ui, sans-serif; max-width: 66rem;
  margin: auto; overflow-wrap: break-word;
  print-color-adjust: exact; -webkit-print-color-adjust: exact; }}
.pt-steps h1 {{ font-size: 1.7em; line-height: 1.25; }}
.pt-steps h2 {{ font-size: 1.25em; clear: both; margin: 1.8em 0 .5em; padding-top: .8em;
  border-top: 1px solid #8885; }}
.pt-steps h3 {{ font-size: 1em; margin: 0 0 .3em; }}
.pt-steps p {{ max-width: 48rem; margin: .6em 0; }}
.pt-steps .verdict {{ font-weight: 600; padding: .5em .8em; border-left: 4px solid {ACCENT};
  background: {ACCENT}18; }}
.pt-steps .panels {{ display: grid; gap: .8em; margin: .8em 0; clear: both;
  grid-template-columns: repeat(auto-fill, minmax(min(27rem, 100%), 1fr)); }}
.pt-steps .panel {{ border: 1px solid #8885; border-radius: 8px; padding: .7em 1em;
  font-size: .92em; min-width: 0; }}
.pt-steps .chosen.panel {{ border-color: {ACCENT}; box-shadow: 0 0 0 1px {ACCENT}; }}
.pt-steps .table, .pt-steps pre, .pt-steps .equation {{ overflow-x: auto; }}
.pt-steps table {{ border-collapse: collapse; font-variant-numeric: tabular-nums;
  font-size: inherit; margin: .3em 0; }}
.pt-steps th, .pt-steps td {{ padding: .15em .7em; border-bottom: 1px solid #8883; }}
.pt-steps .long-words :is(th, td:not([style^="text-align:right"])) {{ overflow-wrap: anywhere; }}
.pt-steps th {{ font-weight: 600; border-bottom-color: #8888; }}
.pt-steps tr.chosen {{ font-weight: 600; }}
.pt-steps .track {{ width: 14rem; min-width: 2rem; }}
.pt-steps .bar {{ height: .9em; border-radius: 2px; background: #8888; }}
.pt-steps .chosen .bar {{ background: {ACCENT}; }}
.pt-steps .equation {{ display: flex; flex-wrap: wrap; align-items: baseline; row-gap: .4em;
  padding: .4em 0; }}
.pt-steps math {{ math-style: normal; font-size: 1.05em; font-family: "STIX Two Math",
  "Cambria Math", "Latin Modern Math", "DejaVu Math TeX Gyre", math; }}
.pt-steps pre {{ padding: .8em 1em; border-radius: 8px; background: #8881; }}
.pt-steps figure {{ margin: .4em 0; font-size: .85em; width: 19rem; max-width: 100%;
  text-align: center; }}
.pt-steps figure svg {{ width: 100%; font-size: 12px; fill: currentColor; }}
.pt-steps .drawing svg {{ max-width: 100%; height: auto; }}
@media (min-width: 56rem) {{ .pt-steps figure {{ float: right; margin: 0 0 .8em 1.5em; }} }}
@media print, (max-width: 36rem) {{
  .pt-steps th, .pt-steps td {{ padding: .15em .25em; }}
  .pt-steps table, .pt-steps pre {{ font-size: 13px; }}
  .pt-steps .panel {{ padding: .6em; }}
  .pt-steps .track {{ width: 15%; }}
}}
@media print {{
  .pt-steps .panel, .pt-steps figure, .pt-steps tr {{ break-inside: avoid; }}
  .pt-steps .table, .pt-steps pre, .pt-steps .equation {{ overflow: visible; }}
  .pt-steps pre {{ white-space: pre-wrap; }}
}}
"""
_LONGEST_WORD = 14
_LEFT, _TOP, _WIDE, _HIGH = 52, 12, 236, 104  # The curve's plotting area.


def to_page(blocks: list[Block], title: str) -> str:
    return (
        f'<!doctype html>\n<html lang="{current_language()}"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<link rel="icon" href="data:,"><title>{escape_html(title)}</title></head>\n'
        f'<body style="margin:2rem 1rem;color:{INK};background:{PAPER}"><main>\n'
        f"{to_fragment(blocks)}\n</main></body></html>\n"
    )


def to_fragment(blocks: list[Block]) -> str:
    # The last two classes keep a notebook from reading "$5-$10" as mathematics.
    classes = "pt-steps tex2jax_ignore mathjax_ignore"
    opening = f'<div class="{classes}" lang="{current_language()}">'
    body = _body(_curves_first(blocks))
    return f"<style>{_STYLE}</style>\n{opening}\n{body}\n</div>"


def _curves_first(blocks: list[Block]) -> list[Block]:
    """A curve floats beside what follows it, so it moves up to its heading."""
    ordered: list[Block] = []
    after_heading = 0
    for block in blocks:
        ordered.insert(after_heading if isinstance(block, Plot) else len(ordered), block)
        if isinstance(block, Heading):
            after_heading = len(ordered)
    return ordered


def _body(blocks: Iterable[Block]) -> str:
    parts = []
    for are_panels, run in groupby(blocks, lambda block: isinstance(block, Panel)):
        markup = "\n".join(map(_html, run))
        parts.append(f'<div class="panels">{markup}</div>' if are_panels else markup)
    return "\n".join(parts)


def _html(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level}>{escape_html(text)}</h{level}>"
        case Paragraph(text, is_result):
            opening = '<p class="verdict">' if is_result else "<p>"
            return f"{opening}{escape_html(text)}</p>"
        case Equation(left, sides):
            # A formula cannot wrap, so each term is one of its own.
            terms = "".join(f"<math>{term.mathml}</math>" for term in (left, *lines(sides, 0)))
            return f'<div class="equation">{terms}</div>'
        case TextTable():
            return _framed(block, block.to_html())
        case Bars():
            return _bars(block)
        case Plot():
            return _curve(block)
        case DrawnTree(model):
            listing = f"<pre>{html.escape(tree_text(model))}</pre>"
            return f'{listing}\n<div class="drawing">{to_svg(block.scene())}</div>'
        case Panel(title, blocks, chosen):
            opening = f'<section class="panel{" chosen" if chosen else ""}">'
            return f"{opening}<h3>{escape_html(title)}</h3>\n{_body(blocks)}</section>"


def _bars(bars: Bars) -> str:
    table, longest = bars.table, max(bars.lengths, default=0.0)

    def line(tag: str, row: Sequence[str], bar: str, chosen: bool = False) -> str:
        *cells, remark = table.html_cells(tag, row)
        opening = '<tr class="chosen">' if chosen else "<tr>"
        return f'{opening}{"".join(cells)}<{tag} class="track">{bar}</{tag}>{remark}</tr>'

    rows = (
        line(
            "td",
            row,
            f'<div class="bar" style="width:{length / longest:.1%}"></div>' if length > 0 else "",
            place == bars.chosen,
        )
        for place, (row, length) in enumerate(zip(table.rows, bars.lengths, strict=True))
    )
    markup = f"<thead>{line('th', table.headers, '')}</thead><tbody>{''.join(rows)}</tbody>"
    return _framed(table, f"<table>{markup}</table>")


def _framed(table: TextTable, markup: str) -> str:
    """Words may break only in a table that has a long one: otherwise short ones would break too."""
    words = (word for row in (table.headers, *table.rows) for cell in row for word in cell.split())
    has_long_word = any(len(word) > _LONGEST_WORD for word in words)
    return f'<div class="table{" long-words" if has_long_word else ""}">{markup}</div>'


def _curve(curve: Plot) -> str:
    top, bottom, steps = max(curve.heights), _TOP + _HIGH, len(curve.heights) - 1

    def place(share: float, height: float) -> tuple[float, float]:
        return round(_LEFT + share * _WIDE, 1), round(bottom - height / top * _HIGH, 1)

    points = (place(step / steps, height) for step, height in enumerate(curve.heights))
    x, y = place(curve.share, curve.height)
    ticks = [
        f'<text x="{place(share, 0)[0]}" y="{bottom + 16}" text-anchor="middle">{share}</text>'
        f'<text x="{_LEFT - 6}" y="{place(0, share * top)[1] + 4}" text-anchor="end">'
        f"{share * top:g}</text>"
        for share in (0, 0.5, 1)
    ]
    caption = escape_html(curve.caption)
    return (
        f'<figure><svg viewBox="0 0 300 {bottom + 22}" role="img" aria-label="{caption}">'
        f'<path d="M{_LEFT} {_TOP}V{bottom}h{_WIDE}" fill="none" stroke="#888"/>{"".join(ticks)}'
        f'<text transform="translate(11 {_TOP + _HIGH / 2}) rotate(-90)" text-anchor="middle">'
        f"{curve.measure}</text>"
        f'<polyline points="{" ".join(f"{a},{b}" for a, b in points)}" fill="none" '
        f'stroke="{ACCENT}" stroke-width="2"/>'
        f'<path d="M{_LEFT} {y}H{x}V{bottom}" fill="none" stroke="#888" stroke-dasharray="3 3"/>'
        f'<circle cx="{x}" cy="{y}" r="5.5" fill="{class_colours(1)[0]}" stroke="currentColor"/>'
        f"</svg><figcaption>{escape_html(curve.axis)}<br>● {caption}</figcaption>"
        "</figure>"
    )
