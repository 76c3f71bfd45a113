import random

import numpy as np
import pytest

import plaintree as pt
from plaintree.explain.tabular import visible
from tests.corpus import EXAMPLES
from tests.render.pages import nodes
from tests.render.trees import HOSTILE, hostile, made_up, made_up_row, tennis, unpruned

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

# Enters each row as a reader would: by the field's label and the option's text.
ANSWER_ROWS = """(rows) => rows.map((row) => {
    for (const label of document.querySelectorAll("#row label")) {
        const input = label.querySelector("input, select");
        const text = row[label.querySelector("span").textContent];
        if (input.options && text !== "") {
            const found = [...input.options].findIndex((option) => option.text === text);
            input.selectedIndex = found < 0 ? input.length - 1 : found;
        } else input.value = text;
    }
    document.querySelector("#row").dispatchEvent(new Event("input"));
    const answer = document.querySelector("#answer");
    return [JSON.parse(answer.dataset.values), answer.querySelector(".named")?.textContent];
})"""


def assert_form_agrees(page, tree, rows):
    typed = [{k: "" if v is None else str(v) for k, v in row.items()} for row in rows]
    for row, (values, label) in zip(rows, page.evaluate(ANSWER_ROWS, typed), strict=True):
        if tree.classes:
            assert label == tree.predict(row), row
            assert values == pytest.approx(tree.predict_proba(row), abs=1e-12), row
        else:
            assert values == pytest.approx([tree.predict(row)], abs=1e-12), row


@pytest.mark.parametrize("seed", range(1, 5))
def test_the_form_agrees_with_predict_on_every_kind_of_test(open_report, seed):
    tree, chance = made_up(seed, 20, n_classes=0 if seed == 4 else 3), random.Random(seed)
    assert_form_agrees(open_report(tree), tree, [made_up_row(chance) for _ in range(60)])


@pytest.mark.parametrize("algorithm", ["c45", "cart", "auto"])
def test_the_form_agrees_with_predict_on_fitted_trees(open_report, algorithm):
    header, *lines = (EXAMPLES / "loans.csv").read_text("utf-8").splitlines()
    chance = random.Random(0)
    rows = [
        {
            name: cell if cell and chance.random() < 0.8 else None
            for name, cell in zip(header.split(","), line.split(","), strict=True)
        }
        for line in lines[:60]
    ]
    costs = {("defaulted", "repaid"): 3}
    tree = pt.fit(EXAMPLES / "loans.csv", algorithm=algorithm, costs=costs, max_depth=5)
    assert_form_agrees(open_report(tree), tree, rows)


def test_a_row_lights_its_path_through_a_fold(open_report):
    page = open_report(tennis(), max_depth=1)
    page.get_by_label("outlook", exact=False).and_(page.locator("select")).select_option("2")
    page.locator("label", has_text="humidity").locator("select").select_option(label="high")
    assert nodes(page, ".node.lit") == [0, 3, 6]
    assert page.inner_text("#answer .named") == "no"
    assert page.locator("#reasons li").all_inner_texts() == ["outlook = sunny", "humidity = high"]
    page.get_by_role("button", name="Clear").click()
    assert nodes(page, ".node.lit") == []


def test_a_blend_lights_its_branches_and_unfolds_none(open_report):
    page = open_report(tennis(), max_depth=1)
    page.locator("label", has_text="wind").locator("select").select_option(label="weak")
    assert nodes(page) == nodes(page, ".node.lit") == [0, 1, 2, 3]
    assert page.inner_text("#reasons li >> nth=0").endswith("every branch is followed")


def test_text_that_is_no_number_gets_no_answer(open_report):
    page = open_report(unpruned({"x": [1.5, 3], "y": ["a", "b"]}))
    for text in ("1,500", "0x10", "ten"):
        page.fill("#field-0", text)
        assert page.inner_text("#answer") == "x must be a number."
    page.fill("#field-0", "3e0")
    assert page.inner_text("#answer .named") == "b"


def test_folding_by_mouse(open_report):
    page = open_report(tennis())
    page.click("[data-node='3'] .toggle")
    assert nodes(page) == [0, 1, 2, 3, 4, 5]
    assert page.text_content("[data-node='3'] .toggle") == "+ 2 leaves"
    page.get_by_role("button", name="Fold a level", exact=True).click()
    assert nodes(page) == [0, 1, 2, 3]
    page.get_by_role("button", name="Unfold all").click()
    assert nodes(page) == list(range(8))


def test_pan_and_zoom(open_report):
    page = open_report(tennis())
    root = page.locator("[data-node='0']")
    start = root.bounding_box()
    page.mouse.move(100, 300)
    page.mouse.down()
    page.mouse.move(160, 340, steps=2)
    page.mouse.up()
    moved = root.bounding_box()
    assert (moved["x"] - start["x"], moved["y"] - start["y"]) == pytest.approx((60, 40), abs=0.1)
    page.get_by_role("button", name="Zoom in").click()
    assert root.bounding_box()["width"] == pytest.approx(1.25 * start["width"], rel=0.01)
    page.get_by_role("button", name="Fit").click()
    assert root.bounding_box() == pytest.approx(start, abs=0.1)


def test_a_click_shows_counts_and_competing_splits(open_report):
    page = open_report(tennis())
    page.click("[data-node='0'] > text >> nth=0")
    lines = [line.split() for line in page.locator("#details tbody tr").all_inner_texts()]
    assert lines[:2] == [["no", "5", "35.7%"], ["yes", "9", "64.3%"]]
    gains = {name: round(float(gain), 3) for name, gain in lines[2:]}
    assert gains == {"outlook": 0.247, "humidity": 0.152, "wind": 0.048, "temperature": 0.029}


def test_the_keyboard_reaches_and_folds_every_node(open_report):
    page = open_report(tennis(), direction="down")
    page.get_by_role("button", name="Fit").focus()
    focused = []
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter", "ArrowRight", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
        focused.append(int(page.evaluate("document.activeElement.dataset.node")))
    assert focused == [0, 1, 2, 2, 3, 6, 3]
    assert nodes(page) == [0, 1, 2, 3, 6, 7]
    assert page.inner_text("#details .headline") == "humidity"
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    assert page.is_visible("#row")


@pytest.mark.parametrize("direction", ["down", "right"])
def test_the_page_lays_the_tree_out_as_the_picture_does(open_report, direction):
    tree = made_up(3, n_splits=40)
    page = open_report(tree, direction=direction, max_depth=None)
    found = page.locator(".node").evaluate_all(
        "(all) => all.map((e) => e.transform.baseVal[0].matrix).map((m) => [m.e, m.f])"
    )
    parts = tree.plot(direction=direction, max_depth=None)._scene.parts
    expected = np.array([(p.x, p.y) for p in parts if p.role in ("question", "leaf")])
    assert np.array(found) - found[0] == pytest.approx(expected - expected[0], abs=0.01)


def test_hostile_labels_stay_text(open_report):
    tree = hostile()
    data = {"<b>$x$</b>": HOSTILE, "</title>&amp;": HOSTILE}
    page = open_report(tree, data, title="</title><script>alert(1)</script>")
    typed = sorted(map(visible, HOSTILE))
    assert page.title() == "</title><script>alert(1)</script>"
    assert sorted(page.locator("option").all_text_contents()[1:-1]) == typed
    assert sorted(page.locator(".outcome").all_text_contents()) == typed
    for place, label in enumerate(tree.classes):
        page.select_option("#field-0", str(place))
        assert page.text_content("#answer .named") == visible(label)
    page.get_by_role("tab", name="Node details").click()
    assert page.inner_text("#details .headline") == "<b>$x$</b>"
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_rules_sort_and_lead_to_their_leaves(open_report):
    page = open_report(tennis(), max_depth=1)
    page.get_by_role("button", name="Rows").click()
    rows = page.locator("#rules td[data-name=Rows]").all_inner_texts()
    assert rows == ["4", "3", "3", "2", "2"]
    page.get_by_role("button", name="Show rule 5").click()
    assert page.locator("#details li").all_inner_texts() == ["outlook = sunny", "humidity = normal"]
    assert page.locator("#importances th").count() == 3


def test_scores_are_of_the_given_rows(open_report):
    tree = unpruned({"x": ["u", "v"], "y": ["a", "b"]})
    page = open_report(tree, {"x": list("uuuvv"), "y": ["a", "a", "b", "b", None]})
    assert page.locator("#scores dd b").first.inner_text() == "75.0%"
    counts = page.locator("#scores table").first.locator("td").all_inner_texts()
    assert counts == ["2", "0", "1", "1"]
    assert open_report(tree).locator("#scores").count() == 0


def test_a_class_that_training_never_saw_counts_as_an_error(open_report):
    tree = unpruned({"x": ["u", "v"], "y": ["a", "b"]})
    data = {"x": ["u", "v"], "y": ["a", "c"]}
    assert open_report(tree, data).locator("#scores dd b").first.inner_text() == "50.0%"


def test_a_regression_is_scored(open_report):
    tree = unpruned({"x": [1, 2], "y": [0.5, 4.5]}, "cart")
    page = open_report(tree, {"x": [1, 2], "y": [3.5, 7.5]})
    assert page.locator("#scores dd b").first.inner_text() == "3"


def test_a_narrow_screen_needs_no_sideways_scrolling(open_report):
    tree = pt.fit(EXAMPLES / "loans.csv", algorithm="cart")
    page = open_report(tree, EXAMPLES / "loans.csv", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    root = page.locator("[data-node='0']").bounding_box()
    assert root["x"] >= 0 and root["x"] + root["width"] <= 360


def test_a_single_leaf_has_a_report(open_report):
    page = open_report(unpruned({"x": [1], "y": ["only"]}))
    assert (nodes(page), page.inner_text("#answer .named")) == ([0], "only")


def test_the_form_gives_a_mean_as_its_leaf_does(open_report):
    table = {"x": [0, 2, 3, 8, 9, 10], "y": [19.011, 20.011, 21.011, 50.5, 51.5, 52.5]}
    page = open_report(pt.fit(table, algorithm="cart", min_split=2, max_depth=1))
    page.fill("#field-0", "1")
    assert page.inner_text("#answer .headline") == "20.01"
