"""The methods of a tree that draw it."""

from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, Unpack

from plaintree.api.inputs import load_known, load_rows
from plaintree.api.tree_regions import RegionMethods
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.language import Language, in_language
from plaintree.options.keywords import takes_options
from plaintree.options.table import DataOptions, ScoringOptions
from plaintree.options.values import SWITCH, whole
from plaintree.output import PathLike, refuse_overwriting, write_atomically
from plaintree.tree.model import Model, require_counts
from plaintree.tree.router import Router

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from plaintree.render.compose import View
    from plaintree.render.distributions import RoutedRows
    from plaintree.render.picture import Picture

Direction = Literal["auto", "down", "right"]
Depth = int | Literal["auto"] | None

_SIDEWAYS = {"auto": None, "down": False, "right": True}
_MOST_BRANCHES_INLINE = 200


class PlotMethods(RegionMethods):
    @takes_options
    def plot(
        self,
        path: PathLike | None = None,
        *,
        direction: Direction = "auto",
        max_depth: Depth = "auto",
        highlight: Any = None,
        data: Any = None,
        title: str | None = None,
        node_numbers: bool = False,
        impurity: bool = False,
        footer: bool = True,
        language: Language = "en",
        ax: "Axes | None" = None,
        dpi: float | None = None,
        target: Any = None,
        **options: Unpack[DataOptions],
    ) -> "Picture":
        """A picture, which is written to `path` (.svg, .png or .pdf) and drawn on `ax` if given.

        direction: "down" or "right"; "auto" takes the one that suits a slide.
        max_depth: Fold what lies deeper. "auto" folds what a slide cannot hold; None, nothing.
        highlight: One row, whose path is marked.
        data: Rows with their target. Each question then charts its column among them.
        title: A heading.
        node_numbers: Show each node's number, as `apply` gives it.
        impurity: Show each node's entropy (or Gini, or squared error) and each question's gain.
        footer: False leaves out the legend and the notes.
        language: "en", or "zh" for Chinese.
        ax: A matplotlib Axes to draw on.
        dpi: For a PNG. Default: 192, or less for a very large picture.
        target: Its column, or a label for each row. It and the options are for `data`.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> "gain 0.247" in tree.plot(impurity=True).to_svg()
        True
        """
        from plaintree.render.picture import Picture, picture_kind

        if path is not None:
            picture_kind(path, dpi)
            refuse_overwriting(path, [data, highlight])
        elif dpi is not None:
            raise PlaintreeError("dpi applies to a .png only, and no path is given.")
        model = self._model
        view = replace(
            _view(model, direction, max_depth, title),
            fits_slide=max_depth == "auto",
            node_numbers=SWITCH.checked("node_numbers", node_numbers),
            impurity=SWITCH.checked("impurity", impurity),
            footer=SWITCH.checked("footer", footer),
        )
        if highlight is not None:
            view = replace(view, answering=_answering(model, highlight))
        if (table := load_known(model, data, target, options)) is not None:
            view = replace(view, given_rows=_routed_rows(model, table))
        with in_language(language):
            picture = Picture(model, view)
        if ax is not None:
            picture.draw(ax)
        if path is not None:
            picture.save(path, dpi)
        return picture

    @takes_options
    def report(
        self,
        path: PathLike,
        data: Any = None,
        *,
        direction: Direction = "auto",
        max_depth: Depth = "auto",
        title: str | None = None,
        node_numbers: bool = False,
        target: Any = None,
        **options: Unpack[ScoringOptions],
    ) -> None:
        """Write one HTML page that works offline, with scores on `data` if it is given.

        The page holds the tree, but no row of any table. The other arguments are `plot`'s.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.report("report.html", pt.example("play-tennis"))
        """
        from plaintree.evaluation.scorecard import scorecard
        from plaintree.render.report import report_html

        require_counts(self._model, "A report")
        model = self._model
        numbered = SWITCH.checked("node_numbers", node_numbers)
        view = replace(_view(model, direction, max_depth, title), node_numbers=numbered)
        refuse_overwriting(path, [data])
        table = load_known(model, data, target, options)
        scores = None if table is None else scorecard(model, table)
        write_atomically(path, report_html(model, view, scores))

    def _repr_svg_(self) -> str | None:
        # A picture would show only a few of so many branches, and the text shows them all.
        if len(self._model.children(0)) > _MOST_BRANCHES_INLINE:
            return None
        return self.plot().to_svg()


def _view(model: Model, direction: Direction, max_depth: Depth, title: str | None) -> "View":
    from plaintree.render.compose import View
    from plaintree.render.folding import readable_depth

    if not isinstance(direction, str) or direction not in _SIDEWAYS:
        raise PlaintreeError(f"direction must be 'down', 'right' or 'auto', not {direction!r}.")
    if max_depth == "auto":
        max_depth = readable_depth(model)
    elif max_depth is not None and not whole(1).allows(max_depth):
        raise PlaintreeError(
            f"max_depth must be a whole number from 1, 'auto' or None, not {max_depth!r}."
        )
    depth = None if max_depth is None else int(max_depth)
    return View(depth, _SIDEWAYS[direction], None if title is None else str(title))


def _answering(model: Model, highlight: Any) -> list[tuple[int, float]]:
    if isinstance(highlight, Integral):
        raise PlaintreeError(f"highlight takes a row as a dict, not the number {highlight}.")
    rows = load_rows(model, highlight, {})
    if rows.n_rows != 1:
        raise PlaintreeError(f"highlight takes one row, not {rows.n_rows:,}.")
    return Router(model).blend([float(rows.columns[index][0]) for index in model.used_columns])


def _routed_rows(model: Model, table: Table) -> "RoutedRows":
    from plaintree.render.distributions import RoutedRows

    return RoutedRows(table, Router(model).route(table.columns, table.n_rows).ends)
