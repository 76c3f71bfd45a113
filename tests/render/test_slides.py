"""The default picture of any tree can be read on a slide, and says what its figures are."""

import random
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest

import plaintree as pt
from plaintree.cli import main
from tests import corpus
from tests.render.test_layout import assert_tidy
from tests.render.test_picture import SVG, shown
from tests.render.trees import hostile, made_up, made_up_row, tennis, unpruned

LONG = "a very long name that goes on " * 8


def smallest_points(picture):
    """The size of the smallest text, once the SVG fills a slide of 13⅓ by 7½ inches."""
    svg = ET.fromstring(picture.to_svg())
    points = min(960 / float(svg.get("width")), 540 / float(svg.get("height")))
    return points * min(float(text.get("font-size")) for text in svg.iter(f"{SVG}text"))


def assert_readable(tree, **options):
    picture = tree.plot(**options)
    assert smallest_points(picture) >= 8
    assert_tidy(picture)
    piles = (line for lines in shown(picture, "fold") for line in lines if line.startswith("+ "))
    hidden = sum(int(line.split()[1].replace(",", "")) for line in piles)
    assert hidden + len(shown(picture, "leaf")) == tree.n_leaves
    return picture


def one_split(n_levels, n_classes, name="", **options):
    levels = [f"{name}{number}" for number in range(n_levels)]
    labels = [f"{name}{number % n_classes}." for number in range(n_levels)]
    table = {name + "x": levels * 2, name + "y": labels * 2}
    return unpruned(table, categorical=name + "x", **options)


@pytest.mark.parametrize("direction", ["auto", "down", "right"])
@pytest.mark.parametrize("seed", range(6))
def test_trees_of_any_shape(seed, direction):
    tree = made_up(seed, [3, 10, 39, 300][seed % 4], [2, 0, 11][seed % 3], chain=seed == 2)
    assert_readable(tree, direction=direction, node_numbers=seed > 2, impurity=seed > 3)


@pytest.mark.parametrize(
    ("n_levels", "n_classes", "name"),
    [(30, 2, ""), (30, 30, LONG), (400, 200, "class "), (3, 3, "长" * 90)],
)
def test_many_branches_many_classes_and_long_names(n_levels, n_classes, name):
    assert_readable(one_split(n_levels, n_classes, name), title=LONG * 3)


def test_long_groups_weights_a_cut_off_and_many_edits():
    tree = one_split(600, 2, LONG, algorithm="cart", weights=np.arange(1, 1201)).with_cutoff(0.3)
    picture = assert_readable(pt.Tree(replace(tree._model, edits=(LONG,) * 40)))
    assert all(lines[-1].endswith("more") for lines in shown(picture, "condition"))
    assert "40 changes" in " ".join(shown(picture, "legend")[0])
    assert_readable(hostile())


@pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")
@corpus.each_set(["credit-g", "soybean", "auto-mpg"])
def test_real_trees(name):
    table = corpus.load(name)
    tree = pt.fit(table, algorithm="c45" if name == "soybean" else "cart", prune=False)
    assert len(shown(assert_readable(tree), "question")) >= 6
    assert_readable(tree, data=table)


def test_a_bundle_holds_the_smallest_branches_and_never_the_marked_one():
    levels = [f"v{n:02}" for n in range(60) for _ in range(n + 1)]
    tree = unpruned({"x": levels, "y": ["ab"[int(level[1:]) % 2] for level in levels]})
    *drawn, [bundle] = shown(assert_readable(tree), "condition")
    hidden = 60 - len(drawn)
    assert drawn == [[f"v{n:02}"] for n in range(hidden, 60)] and len(drawn) >= 20
    assert bundle == f"{hidden} more branches"
    assert shown(tree.plot(), "fold")[0][1] == f"{hidden * (hidden + 1) // 2} rows"
    assert ["v00"] in shown(assert_readable(tree, highlight={"x": "v00"}), "condition")


@pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")
def test_a_marked_path_is_never_folded():
    chance = random.Random(0)
    for seed in range(5):
        tree, row = made_up(seed, 80), made_up_row(chance)
        assert tree.apply(row) in {part.node for part in tree.plot(highlight=row)._scene.parts}


def test_every_count_names_its_class():
    for classes, expected in (
        (["Adelie", "Chinstrap", "Gentoo"], "152 Adelie · 68 Chinstrap 124 Gentoo"),
        ([0, 1, 2], "152 of class 0 68 of class 1 124 of class 2"),
        ([LONG + "a", LONG + "b", LONG + "c"], "344 rows"),
    ):
        labels = np.repeat(classes, [152, 68, 124])
        picture = unpruned({"x": np.repeat(list("pqr"), [152, 68, 124]), "y": labels}).plot()
        counts = " ".join(shown(picture, "question")[0][1:])
        assert counts.replace(" ·", "") == expected.replace(" ·", "")


def test_a_regression_chart_has_a_scale():
    table = {"x": [1, 2, 3, 4], "y": [11.5, 14.5, 71.5, 88.5]}
    tree = unpruned(table, "cart", max_depth=1)
    # The mean is 46.5 and the standard deviation 34.0.
    assert shown(tree.plot(), "question")[0][1:3] == ["10", "90"]
    assert {"10", "90", "1", "4"} <= set(shown(tree.plot(data=table), "question")[0])


def test_entropy_and_gain_are_the_books():
    picture = tennis().plot(impurity=True)
    root, rain, _ = (" ".join(lines) for lines in shown(picture, "question"))
    assert "entropy 0.940" in root and "gain 0.247" in root
    assert "entropy 0.971" in rain and "gain 0.971" in rain
    assert all("entropy 0.000" in lines for lines in shown(picture, "leaf"))
    assert "entropy" not in tennis().plot().to_svg()
    gini = unpruned({"x": [1, 1, 2, 2], "y": list("aaab")}, "cart").plot(impurity=True).to_svg()
    assert "Gini impurity 0.375" in gini and "gain 0.125" in gini
    numbers = unpruned({"x": [1, 1, 2, 2], "y": [0.5, 2.5, 4.5, 6.5]}, "cart").plot(impurity=True)
    assert "squared error 5" in numbers.to_svg() and "gain 4" in numbers.to_svg()


def test_the_footer_can_be_left_out(tmp_path, capsys):
    tennis().save(model := tmp_path / "tree.json")
    with pytest.raises(SystemExit):
        main(["plot", str(model), "--no-footer", "--impurity"])
    svg = capsys.readouterr().out
    assert svg.strip() == tennis().plot(footer=False, impurity=True).to_svg().strip()
    assert 'class="legend"' not in svg
    assert tennis().plot(footer=False)._scene.height < tennis().plot()._scene.height - 40
