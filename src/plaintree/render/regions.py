"""A tree's decision regions over two columns, with the given rows on them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.data.schema import Column
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.explain.counts import class_name
from plaintree.explain.node_words import NodeWords, node_number
from plaintree.render import palette
from plaintree.render.chart import Chart, as_percentages, fitted
from plaintree.render.region_axes import RegionAxis, known, region_axis, typical, value_text
from plaintree.render.shading import Shading
from plaintree.text import enumerated, phrase, plural_phrase
from plaintree.tree.model import Model
from plaintree.tree.router import Router

_MOST_DOTS = 2_000
_MOST_CLASSES_NAMED = 16
_MOST_HELD_NAMED = 4
_CLASS_TINT, _SCALE_TINT = 0.25, 0.6
_FAINT = 0.25
_MARKERS = "os^Dv"
_SCALE_STEPS = 64
_LEAST_NUMBERED = 0.04  # A region is numbered if it takes this much of each axis.
_NOTE_CHARACTERS = 125


@dataclass(frozen=True)
class _Cells:
    """(up, across): where a row in each cell of the grid ends, and the colour of its answer."""

    ends: Ints
    colours: Floats  # With a last dimension for red, green and blue.


@dataclass(frozen=True)
class _Dots:
    x: Floats
    y: Floats
    target: Array
    opacity: Floats

    def draw(
        self, axes: Axes, which: Mask | slice, colours: str | list[str], marker: str, edge: str
    ) -> None:
        area = float(np.clip(900 / len(self.x) ** 0.5 - 6, 14, 60))  # Fewer dots are larger.
        dots = axes.scatter(
            self.x[which], self.y[which], area, colours, marker=marker, edgecolors=edge, lw=0.4
        )
        dots.set_alpha(self.opacity[which].tolist())


def region_chart(
    model: Model,
    table: Table,
    pair: tuple[int, int],
    title: str | None = None,
    node_numbers: bool = False,
    footer: bool = True,
) -> Chart:
    """`pair` holds the columns that run across and up. Any others are held at typical values."""
    columns = model.schema.columns
    across, up = (region_axis(model, index, table.columns[index]) for index in pair)
    rows = np.flatnonzero(across.holds(table.columns[pair[0]]) & up.holds(table.columns[pair[1]]))
    if not len(rows):
        first, second = (columns[index].name for index in pair)
        raise PlaintreeError(f"No row has a known value of both {first!r} and {second!r}.")
    held = {i: typical(columns[i], table.columns[i]) for i in model.used_columns if i not in pair}
    shading, chance = Shading(model), np.random.default_rng(0)
    cells = _cells(model, shading, table, held, dict(zip(pair, (across, up), strict=True)))
    dotted = chance.permutation(rows)[:_MOST_DOTS]
    x, y = (
        axis.places(table.columns[index][dotted], chance)
        for axis, index in zip((across, up), pair, strict=True)
    )
    is_astray = _sent_elsewhere(model, shading, table, dotted, held)
    dots = _Dots(x, y, table.target[dotted], np.where(is_astray, _FAINT, 1.0))
    notes = _notes(model, held, table.n_rows, len(rows), dots)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.grid(False)
        axes.pcolormesh(across.edges, up.edges, cells.colours, edgecolors="face", linewidth=0.2)
        _draw_borders(axes, across, up, cells.ends)
        if model.schema.classes:
            _draw_classes(figure, axes, model, shading, dots)
        else:
            colours = list(map(shading.colour_of_number, dots.target.tolist()))
            dots.draw(axes, slice(None), colours, "o", palette.MUTED)
        if shading.is_scale:
            _draw_scale(figure, axes, model, shading)
        if node_numbers:
            _draw_numbers(axes, across, up, cells.ends)
        across.label(axes.xaxis)
        up.label(axes.yaxis)
        axes.set(xlim=across.edges[[0, -1]], ylim=up.edges[[0, -1]])
        if title:
            axes.set_title(fitted(title, 70, 2))
        if footer and notes:
            text = fitted(" ".join(notes), _NOTE_CHARACTERS, 5)
            figure.supxlabel(text, x=0.01, ha="left", fontsize=9, color=palette.MUTED)

    return Chart("decision regions", draw, (8.5, 5.5))


def _cells(
    model: Model,
    shading: Shading,
    table: Table,
    held: dict[int, float],
    axes: dict[int, RegionAxis],
) -> _Cells:
    """No cut crosses a cell, so one row from its middle answers for all of it."""
    grids = np.meshgrid(*(axis.samples for axis in axes.values()))
    shape, size = grids[0].shape, grids[0].size
    rows: dict[int, Array] = {
        i: np.full(size, at, table.columns[i].dtype) for i, at in held.items()
    }
    for index, grid in zip(axes, grids, strict=True):
        is_coded = model.schema.columns[index].has_levels
        rows[index] = grid.ravel().astype(table.columns[index].dtype if is_coded else np.float64)
    router = Router(model)
    routed = router.route(rows, size)
    keys: Array
    colour: Callable[..., str]
    if not model.schema.classes:
        keys, colour = router.values(routed)[:, 0], shading.colour_of_number
    elif shading.is_scale:
        keys, colour = routed.ends, shading.colour
    else:
        keys, colour = router.labels(routed), shading.class_colours.__getitem__
    distinct, which = np.unique(keys, return_inverse=True)
    strength = _SCALE_TINT if shading.is_scale else _CLASS_TINT
    colours = np.array([to_rgb(palette.tint(colour(key), strength)) for key in distinct.tolist()])
    return _Cells(routed.ends.reshape(shape), colours[which].reshape(*shape, 3))


def _sent_elsewhere(
    model: Model, shading: Shading, table: Table, rows: Ints, held: dict[int, float]
) -> Mask:
    """Whether a row's own values of the held columns give it another colour than its region has."""
    router = Router(model)
    own = {index: table.columns[index][rows] for index in model.used_columns}
    moved = own | {index: np.full_like(own[index], value) for index, value in held.items()}
    routes = (router.route(columns, len(rows)) for columns in (own, moved))
    first, second = (each.ends if shading.is_scale else router.labels(each) for each in routes)
    differs: Mask = first != second
    return differs


def _draw_borders(axes: Axes, across: RegionAxis, up: RegionAxis, ends: Ints) -> None:
    xs, ys = across.edges, up.edges
    row, column = np.nonzero(np.diff(ends, axis=1))
    axes.vlines(xs[column + 1], ys[row], ys[row + 1], palette.MUTED, linewidth=0.9, zorder=3)
    row, column = np.nonzero(np.diff(ends, axis=0))
    axes.hlines(ys[row + 1], xs[column], xs[column + 1], palette.MUTED, linewidth=0.9, zorder=3)


def _draw_classes(figure: Figure, axes: Axes, model: Model, shading: Shading, dots: _Dots) -> None:
    """The commonest class first, so that it hides no other."""
    labels, counts = np.unique(dots.target, return_counts=True)
    keys: dict[int, Line2D] = {}
    for label in labels[np.argsort(-counts, kind="stable")].tolist():
        is_new, own = label < 0, dots.target == label
        colour = palette.INK if is_new else shading.class_colours[label]
        marker = "X" if is_new else _MARKERS[label % len(_MARKERS)]
        dots.draw(axes, own, colour, marker, palette.PAPER)
        keys[label] = Line2D([], [], color=colour, marker=marker, linestyle="")
    named = sorted(list(keys)[:_MOST_CLASSES_NAMED])
    handles = [keys[label] for label in named]
    names = [phrase("a new class") if each < 0 else class_name(model, each) for each in named]
    if len(keys) > len(named):
        handles.append(Line2D([], [], linestyle=""))
        names.append(phrase("and {count} more", count=f"{len(keys) - len(named):,}"))
    target_name = fitted(model.schema.target, 22, 2)
    legend = figure.legend(
        handles, ["."] * len(names), loc="outside right upper", title=target_name
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(fitted(name, 22))  # Given at once, a name that begins with _ may be dropped.


def _draw_scale(figure: Figure, axes: Axes, model: Model, shading: Shading) -> None:
    colours = ListedColormap([palette.tint(c, _SCALE_TINT) for c in shading.steps(_SCALE_STEPS)])
    scale = ScalarMappable(Normalize(shading.lowest, shading.highest), colours)
    bar = figure.colorbar(scale, ax=axes, aspect=35, pad=0.02)
    bar.outline.set_visible(False)
    if shading.risk is None:
        name = phrase("Predicted {target}", target=model.schema.target)
        bar.ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: shading.number(value)))
    else:
        name = phrase("Rate of {name} in training", name=class_name(model, shading.risk))
        as_percentages(bar.ax.yaxis)
    bar.set_label(fitted(name, 50))


def _draw_numbers(axes: Axes, across: RegionAxis, up: RegionAxis, ends: Ints) -> None:
    """A node's cells need not touch, so its number goes in the largest."""
    widths, heights = (np.diff(axis.edges) / np.ptp(axis.edges) for axis in (across, up))
    box = {"boxstyle": "round,pad=0.2", "facecolor": palette.PAPER, "edgecolor": palette.RULE}
    for node in np.unique(ends).tolist():
        own = ends == node
        if min(widths @ own.any(axis=0), heights @ own.any(axis=1)) >= _LEAST_NUMBERED:
            row, column = np.unravel_index((np.outer(heights, widths) * own).argmax(), own.shape)
            middle = across.edges[column : column + 2].mean(), up.edges[row : row + 2].mean()
            axes.text(*middle, node_number(node), ha="center", va="center", bbox=box, zorder=4)


def _notes(
    model: Model, held: dict[int, float], n_rows: int, n_placed: int, dots: _Dots
) -> list[str]:
    notes, columns, words = [], model.schema.columns, NodeWords(model)
    n_dots = len(dots.x)
    if settings := [_setting(columns[i], at) for i, at in held.items() if i in model.split_columns]:
        notes.append(
            phrase(
                "The tree also asks about other columns. These regions hold for {settings}.",
                settings=enumerated(settings, _MOST_HELD_NAMED),
            )
        )
    if (dots.opacity < 1).any():
        notes.append(phrase("Other columns give the faint rows another answer."))
    if n_placed < n_rows:
        notes.append(
            plural_phrase(
                "{count} row is left out for a missing or rare value.",
                "{count} rows are left out for a missing or rare value.",
                n_rows - n_placed,
            )
        )
    if n_dots < n_placed:
        counts = {"count": f"{n_dots:,}", "rows": f"{n_placed:,}"}
        notes.append(phrase("The dots are {count} of {rows} rows, drawn at random.", **counts))
    return [*notes, *words.decision_notes(), *words.edit_notes(most=1)]


def _setting(column: Column, value: float) -> str:
    text = value_text(column, value) if known(column, np.array(value)) else phrase("missing")
    return f"{fitted(column.name, 30)} = {fitted(text, 30)}"
