"""Charts other than the tree: one look, and one way to a file or a notebook."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter

from plaintree.errors import PlaintreeError, warn
from plaintree.explain.tabular import visible
from plaintree.language import current_language, in_language
from plaintree.output import PathLike, write_atomically
from plaintree.render.fonts import Typesetter, nearest_weights
from plaintree.render.palette import INK, MUTED, PAPER, RULE, WASH, mix
from plaintree.render.picture import picture_kind

_USUAL_DPI = 192
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # "$5 to $10" is a user's text, not mathematics.
    "text.color": INK,
    "font.size": 10,
    "figure.facecolor": PAPER,
    "figure.titlesize": 13,
    "figure.titleweight": "bold",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": mix(WASH, RULE, 0.3),
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "svg.fonttype": "none",  # Text stays text, which can be searched and copied.
    "svg.hashsalt": "plaintree",  # The same chart gives the same file.
}


class Chart:
    """A chart, which a notebook shows inline. The user's matplotlib settings do not alter it.

    `draw` fills an empty figure of `inches`. It is called anew for each file.
    """

    def __init__(
        self, subject: str, draw: Callable[[Figure], None], inches: tuple[float, float] = (7, 4.5)
    ) -> None:
        self._subject, self._draw, self._inches = subject, draw, inches
        self._language = current_language()

    def to_svg(self) -> str:
        return self._content("svg").decode()

    def save(self, path: PathLike, dpi: float | None = None) -> None:
        """Write an .svg, a .png or a .pdf. A PNG has 192 dots an inch unless `dpi` is given."""
        write_atomically(path, self._content(picture_kind(path, dpi), dpi))

    def saved_if_asked(self, path: PathLike | None, dpi: float | None = None) -> "Chart":
        """The end of a `plot(path=None, dpi=None)` method."""
        if path is not None:
            self.save(path, dpi)
        elif dpi is not None:
            raise PlaintreeError("dpi applies to a .png only, and no path is given.")
        return self

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        return f"<Chart of {self._subject}; save it with .save('chart.svg')>"

    def _content(self, kind: str, dpi: float | None = None) -> bytes:
        content, typesetter = io.BytesIO(), Typesetter()
        style = _STYLE | {"font.family": list(typesetter.families)}
        with matplotlib.style.context(["default", style]), nearest_weights():
            figure = Figure(figsize=self._inches, layout="constrained")
            with in_language(self._language):
                self._draw(figure)
            _choose_fonts(figure, typesetter)
            if typesetter.missing and kind != "svg":
                raise PlaintreeError(typesetter.font_advice())
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Glyph .* missing")  # Said once, below.
                figure.savefig(content, format=kind, dpi=dpi or _USUAL_DPI, metadata=_UNDATED[kind])
        if typesetter.missing:
            warn(f"{typesetter.font_advice()} The SVG shows them wherever such a font is.")
        return content.getvalue()


def fitted(text: str, width: int = 40, lines: int = 1) -> str:
    """A user's text in at most so many lines of `width` characters; an ellipsis marks a cut."""
    wrapped = textwrap.wrap(visible(text), width, break_on_hyphens=False)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [" ".join(wrapped[lines - 1 :])[: width - 1].rstrip() + "…"]
    return "\n".join(wrapped)


def as_percentages(*axes: Axis) -> None:
    """Label the ticks of shares, such as `axes.xaxis`, as 0%, 2.5%, 5%."""
    for axis in axes:
        axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:z.6g}%"))


def draw_diagonal(axes: Axes, label: str, top: float = 1.0) -> None:
    """The line on which two shares are equal, in a square that runs from 0 to `top`."""
    axes.plot([0, top], [0, top], color=RULE, linewidth=1.2, label=label)
    ends = -0.02 * top, 1.02 * top
    axes.set(xlim=ends, ylim=ends, aspect="equal", anchor="N")


def _choose_fonts(figure: Figure, typesetter: Typesetter) -> None:
    """Give every text the installed fonts that its characters need."""
    texts = figure.findobj(Text)
    for text in texts:
        typesetter.width(text.get_text().replace("\n", ""), 1)
    for text in texts:
        text.set_fontfamily(typesetter.families)
