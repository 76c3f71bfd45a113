"""The method of a tree that draws its decision regions."""

from typing import TYPE_CHECKING, Any, Unpack

from plaintree.api.inputs import load_known
from plaintree.errors import PlaintreeError, suggestion
from plaintree.language import Language, in_language
from plaintree.options.keywords import takes_options
from plaintree.options.table import DataOptions
from plaintree.options.values import SWITCH
from plaintree.output import PathLike, refuse_overwriting
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from plaintree.render.chart import Chart


class RegionMethods:
    _model: Model

    @takes_options
    def plot_regions(
        self,
        path: PathLike | None = None,
        data: Any = None,
        *,
        x: str | None = None,
        y: str | None = None,
        title: str | None = None,
        node_numbers: bool = False,
        footer: bool = True,
        language: Language = "en",
        dpi: float | None = None,
        target: Any = None,
        **options: Unpack[DataOptions],
    ) -> "Chart":
        """What the tree predicts over two columns, with the rows of `data` as dots.

        It is written to `path` (.svg, .png or .pdf) if that is given. Any other column that the
        tree asks about is held at its median or commonest value in `data`.

        x, y: The columns across and up. Default: the root's and the most important other.
        node_numbers: Label each region with the number that `apply` gives for it.
        footer: False leaves out the notes.
        language: "en", or "zh" for Chinese.
        target: Its column, or a label for each row. It and the options are for `data`.

        >>> table = pt.example("play-tennis")
        >>> chart = pt.fit(table, algorithm="id3").plot_regions(data=table)
        >>> "humidity" in chart.to_svg()
        True
        """
        from plaintree.render.picture import picture_kind
        from plaintree.render.regions import region_chart

        if data is None:
            raise PlaintreeError("plot_regions needs rows to draw: plot_regions(path, data).")
        if path is not None:
            picture_kind(path, dpi)
            refuse_overwriting(path, [data])
        model, pair = self._model, _pair(self._model, x, y)
        switches = SWITCH.checked("node_numbers", node_numbers), SWITCH.checked("footer", footer)
        table = load_known(model, data, target, options, add_classes=False, also=pair)
        assert table is not None
        heading = None if title is None else str(title)
        with in_language(language):
            chart = region_chart(model, table, pair, heading, *switches)
        return chart.saved_if_asked(path, dpi)


def _pair(model: Model, x: str | None, y: str | None) -> tuple[int, int]:
    from plaintree.explain.importances import importances

    names = model.schema.names
    if len(names) < 2:
        raise PlaintreeError("Decision regions need two columns, and this tree was fitted on one.")
    for option, name in (("x", x), ("y", y)):
        if name is not None and not (isinstance(name, str) and name in names):
            raise PlaintreeError(
                f"{option} names {name!r}, which is not a column of this tree."
                + suggestion(name, names)
            )
    if x is not None and x == y:
        raise PlaintreeError(f"x and y must be two columns, not both {x!r}.")
    shares = importances(model)
    root = names[model.column_at(0)] if model.n_nodes > 1 else None
    ranked = sorted(shares, key=lambda name: (name != root, -shares[name], -shares.n_splits[name]))
    spare = [name for name in ranked if name not in (x, y)][: (x, y).count(None)]
    spare.sort(key=names.index)
    across, up = (names.index(spare.pop(0) if name is None else name) for name in (x, y))
    return across, up
