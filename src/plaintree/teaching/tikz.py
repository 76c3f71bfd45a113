"""The tree's picture and the impurity curve, drawn with TikZ so that a document needs no file."""

from plaintree.render.palette import ACCENT
from plaintree.render.scene import Box, Curve, Scene, Shape, Text
from plaintree.teaching.blocks import Plot
from plaintree.teaching.latex_text import escape_latex

_POINTS_A_PIXEL = 0.75
_STEP_PATTERNS = {
    "M": " ({},{})",
    "L": " -- ({},{})",
    "C": " .. controls ({},{}) and ({},{}) .. ({},{})",
}
_CURVE_STRIDE = 3


def scene_tikz(scene: Scene) -> str:
    lines = [rf"\begin{{tikzpicture}}[x={_POINTS_A_PIXEL}pt, y=-{_POINTS_A_PIXEL}pt]"]
    for placed in scene.parts:
        shapes = placed.part._replace(shapes=placed.shapes()).moved(placed.x, placed.y)
        lines += map(_shape, shapes)
    return "\n".join([*lines, r"\end{tikzpicture}"])


def curve_tikz(curve: Plot) -> str:
    top, last = max(curve.heights), len(curve.heights) - 1
    points = " ".join(
        f"({place / last:.3f},{curve.heights[place] / top:.3f})"
        for place in range(0, last + 1, _CURVE_STRIDE)
    )
    dot = f"({curve.share:.3f},{curve.height / top:.3f})"
    return rf"""\begin{{tikzpicture}}[x=4.5cm, y=1.8cm, font=\footnotesize]
\draw[gray] (0,1) node[left, black] {{{top:g}}} -- (0,0) node[below left, black] {{0}}
  -- (1,0) node[below, black] {{1}};
\node[below] at (0.5,0) {{{escape_latex(curve.axis)}}};
\node[rotate=90] at (-0.17,0.5) {{{escape_latex(curve.measure)}}};
\draw[draw={colour(ACCENT)}, thick] plot coordinates {{{points}}};
\draw[gray, dashed] (0,0 |- {dot[1:-1]}) -- {dot} -- ({curve.share:.3f},0);
\fill {dot} circle[radius=2pt];
\node[right] at (1.05,0.5) {{$\bullet$ {escape_latex(curve.caption)}}};
\end{{tikzpicture}}"""


def colour(code: str) -> str:
    """`#rrggbb` as xcolor mixes it."""
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _shape(shape: Shape) -> str:
    if isinstance(shape, Text):
        return _text(shape)
    if isinstance(shape, Curve):
        pattern = "".join(_STEP_PATTERNS[step] for step in shape.steps)
        return rf"\path[{_paint(shape)}]{pattern.format(*(f'{at:.1f}' for at in shape.points))};"
    radius = min(shape.radius, shape.width / 2, shape.height / 2)
    return (
        rf"\path[{_paint(shape)}, rounded corners={_length(radius)}] "
        f"({shape.x:.1f},{shape.y:.1f}) rectangle +({shape.width:.1f},{shape.height:.1f});"
    )


def _text(text: Text) -> str:
    """The line keeps to the room that was measured for it, whatever font the document has."""
    size, width = _length(text.size), _length(text.width)
    font = rf"\sffamily\fontsize{{{size}}}{{{size}}}\selectfont" + r"\bfseries" * text.bold
    fitted = rf"\makebox[{width}]{{\maxsizebox{{{width}}}{{!}}{{{escape_latex(text.text)}}}}}"
    return (
        rf"\node[anchor=base west, inner sep=0, text={colour(text.colour)}, font={font}] "
        f"at ({text.x:.1f},{text.y:.1f}) {{{fitted}}};"
    )


def _paint(shape: Box | Curve) -> str:
    options = [f"fill={colour(shape.fill) if shape.fill else 'none'}"]
    if shape.stroke:
        options += [f"draw={colour(shape.stroke)}", f"line width={_length(shape.stroke_width)}"]
    return ", ".join([*options, *["dashed"] * shape.dashed])


def _length(pixels: float) -> str:
    return f"{pixels * _POINTS_A_PIXEL:.2f}pt"
