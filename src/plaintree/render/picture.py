"""A laid-out tree, ready for a file, a notebook or a matplotlib Axes."""

from pathlib import Path
from typing import TYPE_CHECKING

from plaintree.errors import PlaintreeError, warn
from plaintree.output import PathLike, write_atomically
from plaintree.render.compose import View, compose
from plaintree.render.fonts import Typesetter
from plaintree.render.svg import to_svg
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_KINDS = ("svg", "png", "pdf")


class Picture:
    """A picture of a tree. A notebook shows it inline."""

    def __init__(self, model: Model, view: View) -> None:
        self._typesetter = Typesetter()
        self._scene = compose(model, view, self._typesetter)

    def to_svg(self) -> str:
        return to_svg(self._scene)

    def save(self, path: PathLike, dpi: float | None = None) -> None:
        """Write an .svg, a .png or a .pdf. A PNG has 192 dots an inch unless `dpi` is given."""
        kind = picture_kind(path, dpi)
        if kind == "svg":
            if self._typesetter.missing:
                warn(
                    f"{self._typesetter.font_advice()} The SVG shows them wherever such a font is."
                )
            write_atomically(path, self.to_svg())
            return
        write_atomically(path, self._as_bytes(kind, dpi))

    def draw(self, ax: "Axes") -> "Axes":
        """Draw on a matplotlib Axes, and return it."""
        from matplotlib.axes import Axes

        from plaintree.render.canvas import draw

        if not isinstance(ax, Axes):
            raise PlaintreeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
        self._require_fonts()
        draw(self._scene, ax)
        return ax

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        size = f"{self._scene.width:.0f} x {self._scene.height:.0f}"
        return f"<Picture of a tree, {size}; save it with .save('tree.svg')>"

    def _as_bytes(self, kind: str, dpi: float | None = None) -> bytes:
        from plaintree.render.canvas import to_bytes

        self._require_fonts()
        return to_bytes(self._scene, kind, dpi)

    def _require_fonts(self) -> None:
        if self._typesetter.missing:
            raise PlaintreeError(self._typesetter.font_advice())


def picture_kind(path: PathLike, dpi: float | None = None) -> str:
    """The format that a file's name asks for, once it is known that `dpi` suits it."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _KINDS:
        raise PlaintreeError(f"Cannot write {path}: a picture's name ends in .svg, .png or .pdf.")
    if dpi is not None and kind != "png":
        raise PlaintreeError(f"dpi applies to a .png only, not to {path}.")
    if dpi is not None and not (isinstance(dpi, int | float) and dpi >= 10):
        raise PlaintreeError(f"dpi must be a number of at least 10, not {dpi!r}.")
    return kind
