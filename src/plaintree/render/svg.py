"""Write a scene as SVG. Text stays text, and there is no style sheet, script or link."""

from collections.abc import Sequence
from functools import cache
from html import escape

from plaintree.explain.tabular import escape_html
from plaintree.render.palette import PAPER
from plaintree.render.scene import DASHES, Box, Curve, Placed, Scene, Shape, Text

_DASHED = f' stroke-dasharray="{DASHES[0]} {DASHES[1]}"'
_STEP_PATTERNS = {"M": "M{} {}", "L": "L{} {}", "C": "C{} {} {} {} {} {}"}


def to_svg(scene: Scene) -> str:
    width, height = round(scene.width), round(scene.height)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" xml:space="preserve" '
            f'font-family="{escape(font_list(scene.families))}" '
            'text-rendering="geometricPrecision">',
            f"<title>{escape_html(scene.description)}</title>",
            f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
            *map(_group, scene.parts),
            "</svg>\n",
        ]
    )


def font_list(families: Sequence[str]) -> str:
    """The measured families for CSS, with their nearest kin for a viewer that lacks them."""
    names = dict.fromkeys([families[0], "Arial", "Helvetica", *families[1:]])
    return ", ".join(f"'{name}'" for name in names) + ", sans-serif"


def _group(placed: Placed) -> str:
    part = placed.part
    node = "" if placed.node is None else f' data-node="{placed.node}"'
    title = f"<title>{escape_html(part.description)}</title>" if part.description else ""
    shapes = "".join(map(_shape, placed.shapes()))
    return (
        f'<g class="{placed.role}"{node} transform="translate({_n(placed.x)} {_n(placed.y)})">'
        f"{title}{shapes}</g>"
    )


def _shape(shape: Shape) -> str:
    if isinstance(shape, Text):
        return _text(shape)
    return _box(shape) if isinstance(shape, Box) else _curve(shape)


def _box(box: Box) -> str:
    radius = min(box.radius, box.width / 2, box.height / 2)
    corner = f' rx="{_n(radius)}"' if radius else ""
    return (
        f'<rect x="{_n(box.x)}" y="{_n(box.y)}" width="{_n(box.width)}" '
        f'height="{_n(box.height)}"{corner}{_paint(box)}/>'
    )


def _curve(curve: Curve) -> str:
    path = _pattern(curve.steps).format(*map(_n, curve.points))
    return f'<path d="{path}"{_paint(curve)}/>'


def _text(text: Text) -> str:
    # With its length stated, a line keeps to its box in whatever font the viewer has.
    weight = ' font-weight="bold"' if text.bold else ""
    return (
        f'<text x="{_n(text.x)}" y="{_n(text.y)}" font-size="{text.size:g}"{weight} '
        f'fill="{text.colour}" textLength="{_n(text.width)}" lengthAdjust="spacingAndGlyphs">'
        f"{escape(text.text, quote=False)}</text>"
    )


def _paint(shape: Box | Curve) -> str:
    fill = f' fill="{shape.fill or "none"}"'
    if shape.stroke is None:
        return fill
    dashes = _DASHED if shape.dashed else ""
    return f'{fill} stroke="{shape.stroke}" stroke-width="{shape.stroke_width:g}"{dashes}'


@cache
def _pattern(steps: str) -> str:
    return "".join(_STEP_PATTERNS[step] for step in steps)


def _n(length: float) -> str:
    return f"{length:.1f}".removesuffix(".0")
