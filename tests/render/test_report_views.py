"""The report with a large tree, on a phone, on paper, and with awkward tables."""

from dataclasses import replace

import numpy as np
import pytest

import plaintree as pt
from tests.browser import chromium_only
from tests.corpus import EXAMPLES
from tests.render.pages import clipped, drag, nodes, nodes_in_view
from tests.render.trees import tennis, unpruned

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

LOANS = EXAMPLES / "loans.csv"
LONG = "w" * 200


@pytest.fixture(scope="module")
def large():
    chance = np.random.default_rng(0)
    return unpruned(chance.random((1200, 4)), "cart", target=chance.choice(list("abcdef"), 1200))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def n_unfolded(page):
    return page.evaluate("view.shown.size")


def card_height(page, node):
    return page.locator(f"[data-node='{node}']").bounding_box()["height"]


def rare():
    """Of 100 rows, 10 are bad: 8 of the 20 with x = a, and 2 of the other 80."""
    labels = ["bad"] * 8 + ["good"] * 12 + ["bad"] * 2 + ["good"] * 78
    return {"x": ["a"] * 20 + ["b"] * 80, "y": labels}


def test_fold_shows_fewer_nodes_and_unfold_one_more_level(open_report, large):
    page = open_report(large, max_depth=2)
    deepest = max(large.rules(), key=lambda rule: rule.node)
    press(page, f"Show rule {deepest.number} in the tree")
    opened = n_unfolded(page)
    press(page, "Fold a level")
    assert n_unfolded(page) == opened - 2
    press(page, "Unfold a level")
    assert opened < n_unfolded(page) <= 2 * opened


@pytest.mark.parametrize("direction", ["down", "right"])
def test_of_a_large_tree_only_what_is_in_view_is_drawn(open_report, large, direction):
    page = open_report(large, direction=direction)
    press(page, "Unfold all")
    assert n_unfolded(page) == large.n_nodes > 1000
    assert len(nodes_in_view(page)) >= 4 and len(nodes(page)) < 150
    before = nodes(page)
    drag(page, (800, 700), (100, 200))
    assert nodes(page) != before
    due = page.evaluate(
        "[...view.drawing.boxes].filter(([, box]) => overlap(box, view.viewport.window))"
    )
    assert {node for node, _ in due} <= set(nodes(page))


def test_a_tree_too_small_to_read_is_sketched_and_a_click_goes_in(open_report, large):
    page = open_report(large, max_depth=None)
    press(page, "Fit")
    assert page.locator(".sketch path").first.is_visible() and len(nodes(page)) == 1
    page.click("#stage")
    assert page.locator(".sketch").is_hidden()
    assert nodes(page, "[aria-selected=true].node")[0] in nodes_in_view(page)


def test_the_tree_cannot_be_dragged_out_of_sight(open_report):
    page = open_report(tennis())
    for _ in range(3):
        drag(page, (60, 200), (950, 750))
    assert page.evaluate("view.drawing.reaching(view.viewport.window).length") > 0


def test_the_view_follows_what_opens(open_report, large):
    page = open_report(large, max_depth=3, direction="right")
    pile = max(set(nodes(page, ".node[aria-expanded=false]")) & set(nodes_in_view(page)))
    box = page.locator(f"[data-node='{pile}']").bounding_box()
    drag(page, (40, 170), (40 + 980 - box["x"] - box["width"], 170))
    page.click(f"[data-node='{pile}'] .toggle")
    assert set(large._model.children(pile)) <= set(nodes_in_view(page))
    press(page, "Unfold all")
    press(page, "Fit")
    rule = large.rules()[300]
    press(page, f"Show rule {rule.number} in the tree")
    assert rule.node in nodes_in_view(page) and card_height(page, rule.node) > 16


def test_training_rows_are_never_shown_as_the_accuracy_to_expect(open_report):
    text = open_report(pt.fit(LOANS, algorithm="c45"), LOANS).inner_text("#scores")
    assert "Fit to the training rows" in text and "Accuracy, in training" in text
    assert "95%:" not in text


def test_rules_sort_by_outcome_and_lift_is_explained(open_report):
    page = open_report(tennis())
    for expected in (["yes"] * 3 + ["no"] * 2, ["no"] * 2 + ["yes"] * 3):
        press(
            page, page.inner_text("#rules th >> nth=2") if expected[0] == "yes" else "Then play ↓"
        )
        assert page.locator("td.outcome").all_inner_texts() == expected
    assert "Lift is how many times as common" in page.inner_text("#rules")


def test_means_sort_as_numbers(open_report):
    page = open_report(unpruned({"x": [1, 2, 3], "y": [9.5, 100.5, -20.5]}, "cart"))
    press(page, "Then y")
    assert page.locator("td.outcome").all_inner_texts() == ["100.5", "9.5", "-20.5"]


def test_a_rare_class_leads_with_its_true_rate_and_lift(open_report):
    page = open_report(unpruned(rare(), class_weight="balanced"))
    page.select_option("#field-0", label="a")
    assert "weighted probability of bad 85.7%" in page.inner_text("#answer")
    assert "40.0% bad, 8 of 20, lift 4.00" in page.inner_text("#answer")
    page.click("[data-node='1']")
    assert page.inner_text("#details .evidence") == "40.0% bad, 8 of 20, lift 4.00"
    assert page.inner_text("#details tbody tr >> nth=0").split() == [
        "bad",
        "8",
        "40%",
        "40",
        "85.7%",
    ]


def test_the_form_follows_the_cut_off(open_report):
    tree = pt.Tree(replace(unpruned(rare())._model, positive=0, cutoff=0.4))
    page = open_report(tree)
    for level, label in (("a", "bad"), ("b", "good")):
        page.select_option("#field-0", label=level)
        assert page.inner_text("#answer .named") == label == tree.predict({"x": level})


@chromium_only
def test_paper_holds_the_whole_matrix_and_the_filled_form(open_report):
    names = [f"a-long-name-of-a-disease-{each:02}" for each in range(19)]
    data = {"x": names, "y": names}
    page = open_report(unpruned(data), data, width=700)
    page.select_option("#field-0", label=names[3])
    page.get_by_role("tab", name="Node details").click()
    page.emulate_media(media="print")
    headers = page.locator("#scores .paper thead th:visible").all_inner_texts()
    assert [each for each in headers if each in names] == names
    assert clipped(page, "html, .scroller:visible") == []
    assert page.inner_text("#entered tbody").split() == ["x", names[3]]
    assert page.locator("#answer .named").is_visible()


def test_paper_holds_the_nodes_that_were_out_of_view(open_report, large):
    page = open_report(large, max_depth=None)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(nodes_in_view(page)) == large.n_nodes


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_on_a_phone_no_card_is_cut_off(open_report, algorithm):
    page = open_report(pt.fit(LOANS, algorithm=algorithm), LOANS, width=390)
    assert nodes_in_view(page) == nodes(page) and card_height(page, 0) > 25
    assert clipped(page, "html, .scroller") == []


@chromium_only
def test_a_swipe_on_the_tree_scrolls_the_page(open_report):
    page = open_report(tennis(), width=390, has_touch=True)
    touch = page.context.new_cdp_session(page)
    for kind, y in (("Start", 500), ("Move", 450), ("Move", 400), ("Move", 300), ("End", None)):
        points = [{"x": 30, "y": y}] if y else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function("() => scrollY > 100")


@pytest.mark.parametrize("width", [390, 1400])
def test_long_values_and_classes_wrap(open_report, width):
    data = {LONG: [LONG, LONG, "b"], LONG + "?": [LONG + "!", LONG + "!", "n"]}
    page = open_report(unpruned(data), data, width=width)
    page.select_option("#field-0", label=LONG)
    assert clipped(page, "html, .scroller, #answer, .entries") == []
    page.get_by_role("tab", name="Node details").click()
    assert clipped(page, "#details") == []


def test_the_focus_never_hides_under_the_answer(open_report):
    chance = np.random.default_rng(0)
    tree = unpruned(chance.random((300, 50)), "cart", target=chance.choice(["a", "b"], 300))
    page = open_report(tree)
    page.get_by_role("button", name="Clear").focus()
    is_seen = """() => { const box = document.activeElement.getBoundingClientRect();
        return document.elementFromPoint(box.x + 5, box.y + 2) === document.activeElement }"""
    assert page.evaluate("document.querySelector('.entries').scrollTop") > 0
    for _ in range(page.locator("#row input:visible").count()):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(is_seen)


def test_no_box_is_left_to_the_default_fill_which_is_black(open_report):
    assert open_report(tennis()).locator(".boxes rect:not([fill])").count() == 0


def test_the_cards_can_show_their_numbers(open_report):
    assert "#3" in open_report(tennis(), node_numbers=True).text_content(".node[data-node='3']")


def test_a_poisson_node_gives_its_events_exposure_and_rate(open_report):
    data = {"x": list("aabb"), "years": [0.5, 1.5, 2.5, 1.5], "claims": [1, 0, 5, 3]}
    page = open_report(unpruned(data, "cart", exposure="years"))
    page.click("[data-node='2']")
    lines = [line.split("\t") for line in page.locator("#details tbody tr").all_inner_texts()]
    assert lines == [["Rows", "2"], ["Events", "8"], ["Exposure", "4"], ["Predicted rate", "2"]]
