import random
import shutil
import subprocess
import xml.etree.ElementTree as ET

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imread

import plaintree as pt
from plaintree.errors import PlaintreeWarning
from plaintree.explain.tabular import visible
from plaintree.render import fonts, palette
from plaintree.render.scene import Box
from tests.corpus import EXAMPLES
from tests.render.trees import HOSTILE, hostile, made_up, made_up_row, tennis, unpruned

SVG = "{http://www.w3.org/2000/svg}"
CHINESE = {"天气": ["晴", "雨"], "结果": ["去", "不去"]}
ROW = {"outlook": "sunny", "humidity": "high", "wind": "weak"}


def shown(picture, role):
    """The visible lines of each part with this role, read back from the SVG."""
    groups = ET.fromstring(picture.to_svg()).iterfind(f"{SVG}g[@class='{role}']")
    return [[text.text for text in group.iter(f"{SVG}text")] for group in groups]


def lit(picture):
    return {p.node for p in picture._scene.parts if p.node is not None and not p.faded}


def test_play_tennis_reads_as_in_the_book():
    picture = tennis().plot()
    assert shown(picture, "question")[0] == ["outlook", "5 no · 9 yes"]
    conditions = ["overcast", "rain", "strong", "weak", "sunny", "high", "normal"]
    assert shown(picture, "condition") == [[each] for each in conditions]
    assert shown(picture, "leaf")[0] == ["yes", "4 of 4"]
    assert "<title>yes, 4 of 4</title>" in picture.to_svg()


def test_a_notebook_shows_a_tree_and_its_picture():
    tree = tennis()
    assert tree._repr_svg_() == tree.plot()._repr_svg_() == tree.plot().to_svg()


def test_a_notebook_falls_back_to_text_for_hundreds_of_branches():
    tree = unpruned({"c": [f"c{n}" for n in range(300)] * 3, "y": ["a", "b"] * 450})
    assert tree._repr_svg_() is None


def test_ribbons_are_as_wide_as_the_rows_of_each_class():
    parts = tennis().plot(direction="down")._scene.parts
    [sunny] = [each.part for each in parts if each.role == "ribbon" and each.node == 3]
    no, yes = (curve.points[-2] - curve.points[0] for curve in sunny.shapes)
    assert no / yes == pytest.approx(3 / 2)


def test_a_threshold_is_short_and_still_separates():
    conditions = shown(unpruned({"x": [0.00001, 0.00003], "y": ["a", "b"]}).plot(), "condition")
    assert conditions == [["≤ 0.00002"], ["> 0.00002"]]


def test_a_split_on_blanks_says_so():
    picture = unpruned({"x": [1, 2, None, None], "y": list("aabb")}, "auto").plot()
    assert shown(picture, "condition") == [["is not missing"], ["is missing"]]
    assert "x is missing" in picture.to_svg()


def test_rows_and_weights_are_apart():
    table = {"x": ["u"] * 4, "y": ["bad", "good", "good", "good"]}
    [leaf] = shown(unpruned(table, weights=[5, 1, 1, 1]).plot(), "leaf")
    assert leaf == ["bad", "1 of 4 (25%)", "weighted probability 62.5%", "weight 8"]


def test_levels_that_cannot_reach_a_node_are_not_listed():
    table = {"c": list("aaabbcddddd"), "y": list("pppqqrsssss")}
    listed = [lines[0].split(", ") for lines in shown(unpruned(table, "cart").plot(), "condition")]
    assert sum("d" in names for names in listed) == 1


def test_hostile_text_is_shown_as_typed():
    picture = hostile().plot(direction="right")
    typed = sorted(map(visible, HOSTILE))
    for role, end in (("condition", None), ("leaf", -1)):
        found = ["".join(lines[:end]).replace(" ", "") for lines in shown(picture, role)]
        assert sorted(found) == sorted(each.replace(" ", "") for each in typed)
    tags = {each.tag.removeprefix(SVG) for each in ET.fromstring(picture.to_svg()).iter()}
    assert tags == {"svg", "title", "g", "rect", "path", "text"}


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_pdf_keeps_dollars_and_backslashes_as_text(tmp_path):
    hostile().plot(tmp_path / "tree.pdf")
    run = subprocess.run(["pdftotext", tmp_path / "tree.pdf", "-"], capture_output=True, check=True)
    for text in ("$5-$10", "<b>$x$</b>", "back\\slash"):
        assert text in run.stdout.decode()


def test_long_names_are_wrapped_and_stay_distinct():
    first, second = ("n" * 59 + last for last in "12")
    tree = unpruned({first: list("aabb"), second: list("abab"), "y": list("pqqp")})
    names = [lines[:-1] for lines in shown(tree.plot(), "question")]
    assert all(len(lines) > 1 for lines in names)
    assert {"".join(lines) for lines in names} == {first, second}


def test_each_of_11_classes_is_named_in_a_colour_of_its_own():
    classes = [f"class {letter}" for letter in "abcdefghijk"]
    picture = unpruned({"x": list(range(11)), "y": classes}, "cart").plot()
    assert [lines[0] for lines in shown(picture, "leaf")] == classes
    assert len(set(palette.class_colours(200))) == 200


def test_a_split_on_12_names_lists_them_all():
    towns = [f"town{number:02}" for number in range(12)]
    picture = unpruned({"town": towns * 2, "y": list("aaaaabbbbbbb") * 2}, "cart").plot()
    assert [" ".join(lines) for lines in shown(picture, "condition")] == [
        ", ".join(towns[:5]),
        ", ".join(towns[5:]),
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["svg", "png", "pdf"])
def test_chinese_needs_no_set_up(tmp_path, kind):
    picture = unpruned(CHINESE).plot()
    if picture._typesetter.missing:
        pytest.skip("No Chinese font is installed")
    picture.save(tmp_path / f"tree.{kind}")  # matplotlib warns of any glyph that it lacks.
    assert shown(picture, "condition") == [["晴"], ["雨"]]


def test_without_a_font_no_picture_of_boxes_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "_installed_families", lambda: ["DejaVu Sans"])
    tree = unpruned(CHINESE)
    for name in ("tree.png", "tree.pdf"):
        with pytest.raises(pt.PlaintreeError, match="Install Noto Sans CJK"):
            tree.plot(tmp_path / name)
    assert list(tmp_path.iterdir()) == []
    with pytest.warns(PlaintreeWarning, match="Noto Sans CJK"):
        tree.plot(tmp_path / "tree.svg")
    assert "天气" in (tmp_path / "tree.svg").read_text("utf-8")


def test_a_browser_finds_the_text_as_wide_as_it_was_measured(tmp_path, visit):
    table = {"Wide MMM name": ["illicit", "WOMBAT"], "y": ["Ünïcödé", "Ελληνικά"]}
    unpruned(table).plot(tmp_path / "tree.svg")
    widths = visit(tmp_path / "tree.svg").evaluate(
        """() => [...document.querySelectorAll("text")].map((text) => {
            const measured = Number(text.getAttribute("textLength"));
            text.removeAttribute("textLength");
            return [measured, text.getComputedTextLength()];
        })"""
    )
    measured, drawn = np.array(widths).T
    assert drawn == pytest.approx(measured, rel=0.06)


def test_a_big_tree_folds_and_counts_what_it_hides():
    tree = made_up(1, n_splits=80)
    picture = tree.plot()
    piles = (line for lines in shown(picture, "fold") for line in lines)
    hidden = [int(line.split()[1]) for line in piles if line.startswith("+")]
    assert hidden and sum(hidden) + len(shown(picture, "leaf")) == tree.n_leaves
    assert len(shown(tree.plot(max_depth=None), "leaf")) == tree.n_leaves
    assert len(shown(tree.plot(max_depth=1), "question")) == 1


def test_a_highlighted_path_is_unfolded_and_stands_out():
    tree = tennis()
    picture = tree.plot(highlight=ROW, max_depth=1)
    assert lit(picture) == {0, 3, tree.apply(ROW)}
    assert len(shown(picture, "fold")) == 1


@pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")
def test_the_highlighted_answer_is_the_prediction():
    chance = random.Random(0)
    for seed in range(20):
        tree, row = made_up(seed), made_up_row(chance)
        picture = tree.plot(highlight=row, direction="right")
        assert tree.apply(row) in lit(picture)
        assert f" {tree.predict(row)}, " in " ".join(shown(picture, "legend")[0])


def test_a_blank_lights_every_path_that_it_blends():
    table = {"x": ["l"] * 40 + ["r"] * 60, "y": ["b"] * 40 + ["a"] * 35 + ["b"] * 25}
    picture = pt.fit(table, algorithm="c45").plot(highlight={"x": None})
    assert lit(picture) == {0, 1, 2}
    assert " ".join(shown(picture, "legend")[0]).endswith("probability of 65% for b.")


def test_a_regression_leaf_gives_its_mean_and_spread():
    table = {"x": [1, 2, 3, 4], "y": [1.0, 2.0, 10.5, 12.5]}
    leaves = shown(unpruned(table, "cart", max_depth=1).plot(data=table), "leaf")
    assert leaves == [["1.5", "± 0.5, 2 rows"], ["11.5", "± 1, 2 rows"]]


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
@pytest.mark.parametrize("half", [3, 50])
def test_a_chart_puts_each_row_on_its_side_of_the_cut(half, algorithm):
    table = {"x": list(range(2 * half)), "y": ["a"] * half + ["b"] * half}
    data = {"x": [*table["x"], None, 0], "y": [*table["y"], "a", "never seen"]}
    with pytest.warns(PlaintreeWarning, match="never seen"):
        parts = unpruned(table, algorithm).plot(data=data)._scene.parts
    [shapes] = [each.part.shapes for each in parts if each.role == "question"]
    [cut] = [shape.points[0] for shape in shapes if hasattr(shape, "points")]
    for colour, side in zip(palette.class_colours(2), (-1, 1), strict=True):
        bars = [shape for shape in shapes if isinstance(shape, Box) and shape.fill == colour]
        assert {np.sign(bar.x - cut) for bar in bars} == {side}


def test_a_png_shows_each_leaf_where_the_layout_put_it(tmp_path):
    with matplotlib.rc_context({"savefig.bbox": "tight", "figure.facecolor": "black"}):
        picture = tennis().plot(tmp_path / "tree.png", dpi=96)
    pixels = imread(tmp_path / "tree.png")[..., :3]
    assert pixels.shape[1] == pytest.approx(picture._scene.width, abs=1)
    assert pixels[0, 0].tolist() == [1, 1, 1]
    for leaf in (each for each in picture._scene.parts if each.role == "leaf"):
        found = pixels[round(leaf.y + 12), round(leaf.x + 6)]
        colour = palette.class_colours(2)[leaf.part.description.startswith("yes")]
        assert bytes(np.rint(255 * found).astype(np.uint8)).hex() == colour[1:]


@pytest.mark.parametrize("inches", [4, 12])
def test_text_on_an_axes_keeps_its_proportion(inches):
    figure = Figure(figsize=(inches, inches), layout="constrained", dpi=200)
    axes = figure.subplots(1, 2)[0]
    picture = tennis().plot(ax=axes)
    FigureCanvasAgg(figure).draw()
    [label] = [text for text in axes.texts if text.get_text() == "outlook"]
    width = label.get_window_extent().transformed(axes.transData.inverted()).width
    assert width == pytest.approx(picture._typesetter.width("outlook", 15, True), rel=0.12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": "tree.gif"}, r"\.svg, \.png or \.pdf"),
        ({"path": "tree.svg", "dpi": 300}, "dpi applies to a .png"),
        ({"path": "tree.png", "dpi": 0}, "dpi must be"),
        ({"path": "tree.png", "dpi": 1e6}, "too large"),
        ({"path": "absent/tree.svg"}, "Cannot write"),
        ({"direction": "up"}, "direction must be"),
        ({"max_depth": 0}, "max_depth must be"),
        ({"highlight": [ROW, ROW]}, "one row, not 2"),
        ({"highlight": 3}, "as a dict"),
        ({"highlight": {"wind": "weak"}}, "outlook"),
        ({"ax": 1}, "Axes"),
        ({"depth": 2}, "depth"),
    ],
)
def test_a_bad_option_is_named(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pt.PlaintreeError, match=message):
        tennis().plot(**options)
    assert list(tmp_path.iterdir()) == []


def test_the_data_is_never_overwritten(tmp_path):
    data = shutil.copy(EXAMPLES / "play-tennis.csv", tmp_path)
    with pytest.raises(pt.PlaintreeError, match="also an input"):
        tennis().report(data, data)
