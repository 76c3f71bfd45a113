"""Draw a scene with matplotlib: on an Axes, or into a PNG or a PDF."""

import io
from collections.abc import Iterator
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.text import Text as Label

from plaintree.errors import PlaintreeError
from plaintree.render.fonts import font_properties, nearest_weights
from plaintree.render.scene import DASHES, Box, Curve, Scene, Text

PIXELS_PER_INCH = 96
_USUAL_DPI, _LEAST_DPI = 192, 72
_MOST_PIXELS, _LONGEST_SIDE = 80e6, 32_000
_LONGEST_PAGE_INCHES = 200  # Acrobat opens nothing larger.
_STEP_CODES = {
    "M": [Path.MOVETO],
    "L": [Path.LINETO],
    "C": [Path.CURVE4] * 3,
    "Z": [Path.CLOSEPOLY],
}
_ARC_HANDLE = 0.4477  # How far from a corner a cubic's handles lie, for a circle of radius 1.


def draw(scene: Scene, axes: Axes) -> None:
    """Fill the axes with the scene. Text and lines follow the size that the axes come to have."""
    axes.set(xlim=(0, scene.width), ylim=(scene.height, 0), aspect="equal")
    axes.set_axis_off()
    paths, outlines, labels = [], [], []
    fonts = [font_properties(list(scene.families), bold) for bold in (False, True)]
    for placed in scene.parts:
        for shape in placed.shapes():
            if not isinstance(shape, Text):
                paths.append(_path(shape, placed.x, placed.y))
                outlines.append(shape)
                continue
            label = axes.text(
                placed.x + shape.x + shape.width / 2,
                placed.y + shape.y,
                shape.text,
                color=shape.colour,
                fontproperties=fonts[shape.bold],
                horizontalalignment="center",
                verticalalignment="baseline",
                parse_math=False,
                usetex=False,
                in_layout=False,
                clip_on=True,
            )
            labels.append((label, shape.size))
    collection = PathCollection(
        paths,
        facecolors=[shape.fill or "none" for shape in outlines],
        edgecolors=[shape.stroke or "none" for shape in outlines],
        linestyles=[(0, DASHES) if shape.dashed else "solid" for shape in outlines],
        snap=False,
    )
    axes.add_collection(collection, autolim=False)
    axes.add_artist(_Scaler(labels, collection, [shape.stroke_width for shape in outlines]))


def to_bytes(scene: Scene, kind: str, dpi: float | None = None) -> bytes:
    """A "png" or a "pdf", which the user's matplotlib settings do not alter."""
    inches = np.array([scene.width, scene.height]) / PIXELS_PER_INCH
    if kind == "pdf":
        inches *= min(_LONGEST_PAGE_INCHES / inches.max(), 1)
    content = io.BytesIO()
    # Hinting would change the widths that the layout measured.
    with matplotlib.style.context(["default", {"text.hinting": "none"}]), nearest_weights():
        figure = Figure(
            figsize=tuple(inches),
            dpi=_resolution(inches[0], inches[1], dpi) if kind == "png" else 72,
        )
        draw(scene, figure.add_axes((0, 0, 1, 1)))
        undated = {"CreationDate": None} if kind == "pdf" else None
        figure.savefig(content, format=kind, metadata=undated)
    return content.getvalue()


class _Scaler(Artist):
    """Is drawn first, and draws nothing: it sizes text and lines, which matplotlib keeps fixed."""

    zorder = -1

    def __init__(
        self, labels: list[tuple[Label, float]], shapes: PathCollection, widths: list[float]
    ) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._labels, self._shapes, self._widths = labels, shapes, np.array(widths)

    def draw(self, renderer: Any) -> None:
        origin, unit = self._shapes.get_transform().transform([(0, 0), (1, 0)])
        points = abs(unit[0] - origin[0]) / renderer.points_to_pixels(1)
        self._shapes.set_linewidth((self._widths * points).tolist())
        for label, size in self._labels:
            # matplotlib sets no text under one point: leave it out, or it would overlap.
            label.set_visible(size * points >= 1)
            label.set_fontsize(max(size * points, 1))


def _resolution(width: float, height: float, asked: float | None) -> float:
    most = min((_MOST_PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height))
    if most < (asked or _LEAST_DPI):
        remedy = "lower the dpi" if asked and most >= _LEAST_DPI else "lower the maximum depth"
        raise PlaintreeError(f"This picture is too large for a PNG. Write an SVG, or {remedy}.")
    return asked or min(_USUAL_DPI, most)


def _path(shape: Box | Curve, x: float, y: float) -> Path:
    if isinstance(shape, Curve):
        steps, points = shape.steps, np.reshape(shape.points, (-1, 2))
    else:
        corners = list(_corners(shape))
        steps, points = "MCLCLCLCZ", np.array([*corners, corners[0]])
    codes = [code for step in steps for code in _STEP_CODES[step]]
    return Path(points + np.array([x, y]), codes)


def _corners(box: Box) -> Iterator[tuple[float, float]]:
    """The four points of each corner's curve, clockwise from the top left."""
    radius = min(box.radius, box.width / 2, box.height / 2)
    arc = [(0, radius), (0, radius * _ARC_HANDLE), (radius * _ARC_HANDLE, 0), (radius, 0)]
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
    yield from ((left + across, top + down) for across, down in arc)
    yield from ((right - down, top + across) for across, down in arc)
    yield from ((right - across, bottom - down) for across, down in arc)
    yield from ((left + down, bottom - across) for across, down in arc)
