"""Decision regions."""

import datetime
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import plaintree as pt
from plaintree.cli import main
from plaintree.render import palette
from tests.corpus import EXAMPLES
from tests.render.trees import tennis, unpruned

TENNIS = EXAMPLES / "play-tennis.csv"


def drawn(chart):
    figure = Figure()
    chart._draw(figure)
    return figure.axes[0]


def words(chart):
    texts = ET.fromstring(chart.to_svg()).iter("{http://www.w3.org/2000/svg}text")
    return " ".join("".join(text.itertext()) for text in texts)


def colour_at(axes, x, y):
    [mesh] = [each for each in axes.collections if isinstance(each, QuadMesh)]
    corners = mesh.get_coordinates()
    column, row = np.searchsorted(corners[0, :, 0], x), np.searchsorted(corners[:, 0, 1], y)
    return to_hex(mesh.get_array()[row - 1, column - 1])


def dots(axes):
    return [each for each in axes.collections if isinstance(each, PathCollection)]


@pytest.mark.parametrize("algorithm", ["c45", "cart", "auto"])
@pytest.mark.parametrize("seed", range(3))
def test_every_point_has_the_colour_of_its_prediction(algorithm, seed):
    chance = np.random.default_rng(seed)
    a, b = chance.random((2, 120))
    table = {"a": a, "b": b, "y": np.array(list("pqr"))[(2 * a + b * b).astype(int)]}
    tree = unpruned(table, algorithm)
    axes = drawn(tree.plot_regions(data=table))
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("a", "b")
    assert sum(len(each.get_offsets()) for each in dots(axes)) == 120
    tints = [palette.tint(colour, 0.25) for colour in palette.class_colours(3)]
    for x, y in chance.uniform(0.05, 0.95, (200, 2)):
        assert colour_at(axes, x, y) == tints[tree.classes.index(tree.predict({"a": x, "b": y}))]


def test_categories_are_named_and_other_columns_are_held():
    tree = tennis()
    chart = tree.plot_regions(data=TENNIS, node_numbers=True)
    axes = drawn(chart)
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["overcast", "rain", "sunny"]
    assert "These regions hold for wind = weak." in words(chart)
    assert f"#{tree.apply({'outlook': 'sunny', 'humidity': 'high'})}" in words(chart)
    assert colour_at(axes, 2, 0) != colour_at(axes, 2, 1) == colour_at(axes, 1, 0)
    # The two rainy days with a strong wind are a no, in a region of yes.
    assert sum(np.less(each.get_alpha(), 1).sum() for each in dots(axes)) == 2
    assert "hold for" not in words(tree.plot_regions(data=TENNIS, footer=False))


def test_a_rate_and_a_number_have_a_scale():
    table = {"a": [1, 2, 3, 4], "b": [1, 1, 2, None], "y": list("ggbb")}
    shown = words(unpruned(table, "cart", positive="b").plot_regions(data=table))
    assert "Rate of b in training" in shown and "100%" in shown
    assert "1 row is left out" in shown
    table["y"] = [0.5, 1.5, 7.5, 9.5]
    assert "Predicted y" in words(unpruned(table, "cart").plot_regions(data=table))


@pytest.mark.parametrize(
    ("values", "tick"),
    [
        ([datetime.date(2024, 1, day) for day in (1, 3, 5, 6)], "2024-01-04"),
        ([datetime.datetime(2024, 1, 1, hour) for hour in (1, 3, 5, 6)], "2024-01-01 04:00"),
        ([2**60 + step for step in (1, 3, 5, 7)], "≤ 1152921504606846"),
        (["$5-$10", "_a", "$x$", "<b>"], "$5-$10"),
    ],
)
def test_each_kind_of_column_reads_as_it_was_written(values, tick):
    table = {"a": values, "b": [1, 1, 1, 1], "y": ["_p", "_p", "q", "q"]}
    shown = words(unpruned(table, "cart").plot_regions(data=table))
    assert tick in shown and "_p" in shown


def test_the_command_draws_them(tmp_path):
    tennis().save(model := tmp_path / "tree.json")
    with pytest.raises(SystemExit) as stopped:
        main(["regions", str(model), str(TENNIS), "--y", "wind", "-o", str(tmp_path / "r.svg")])
    assert not stopped.value.code
    assert ">strong<" in (tmp_path / "r.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": None}, "needs rows"),
        ({"x": "wnd"}, "x names 'wnd'.*Did you mean 'wind'"),
        ({"x": "wind", "y": "wind"}, "two columns"),
        ({"path": "regions.gif"}, r"\.svg, \.png or \.pdf"),
        ({"footer": "no"}, "footer must be"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        tennis().plot_regions(**{"data": TENNIS} | options)


def test_one_column_has_no_regions():
    table = {"a": [1, 2], "y": ["p", "q"]}
    with pytest.raises(pt.PlaintreeError, match="two columns"):
        unpruned(table).plot_regions(data=table)
