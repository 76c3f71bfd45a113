"""Each ability of the editor, in the browser."""

import sqlite3

import numpy as np
import pytest

import plaintree as pt
from plaintree.explain.tabular import visible
from tests.editor.driving import (
    choose_node,
    loans,
    open_column,
    press,
    settle,
    tab_to,
    table_cells,
)
from tests.render.pages import clipped, drag, nodes, nodes_in_view
from tests.render.trees import HOSTILE

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

BRANCHES = ".branches-table"


def parts(data):
    """The training and the held-out rows, as plain columns."""

    def column(series):
        return np.array(series.levels)[series.codes] if hasattr(series, "codes") else series.values

    return [{name: column(part.read(name)) for name in loans()} for part in pt.hold_out(data)]


def figures(rows, chosen):
    return [f"{chosen.sum():,}", f"{(rows['outcome'][chosen] == 'bad').mean():.1%}"]


def wait_for_branch(page, text):
    page.wait_for_selector(f"{BRANCHES} tbody th:text-is('{text}')")


def take(page, label, folder):
    page.get_by_role("button", name="Take away").click()
    with page.expect_download() as pending:
        page.get_by_role("button", name=label).click()
    pending.value.save_as(path := folder / pending.value.suggested_filename)
    return path


def test_candidates_are_the_librarys_each_with_its_chart(serve, browse, data):
    editor = serve(data, start="leaf")
    page = browse(editor)
    expected = editor.tree.candidates(0, pt.hold_out(data)[0])
    assert page.locator(".candidate b").all_inner_texts() == [each.column for each in expected]
    gains = list(map(float, page.locator(".candidate .gain").all_inner_texts()))
    assert gains == pytest.approx([each.gain for each in expected], abs=0.0005)
    assert page.locator(".candidate .chart .cut").count() == len(expected) == 3
    open_column(page, "score")
    press(page, "Split")
    assert nodes(page) == [0, 1, 2]
    assert editor.tree.rules()[0].condition == expected[0].branches[0].condition
    assert clipped(page, "html, #node, #figures") == []


def test_counts_follow_a_typed_or_dragged_cut(serve, browse, data):
    editor, (training, held_out) = serve(data, start="leaf"), parts(data)
    page = browse(editor)

    def assert_counts(cut):
        wait_for_branch(page, f"<= {cut}")
        low = [
            cell for rows in (training, held_out) for cell in figures(rows, rows["score"] <= cut)
        ]
        assert table_cells(page, BRANCHES)[0][1:] == low

    open_column(page, "score")
    page.get_by_label("Cut at").fill("500")
    assert_counts(500)
    handle, box = page.locator(".handle").bounding_box(), page.get_by_role("slider").bounding_box()
    drag(page, (handle["x"] + 7, handle["y"] + 7), (box["x"] + 0.85 * box["width"], handle["y"]))
    cut = int(page.get_by_label("Cut at").input_value())
    assert 0.78 < (training["score"] <= cut).mean() < 0.88
    assert_counts(cut)
    assert editor.tree.n_nodes == 1
    press(page, "Split")
    assert editor.tree.rules()[0].condition == f"score <= {cut}"


def test_a_whole_job_by_mouse(serve, browse, data, tmp_path):
    editor, (training, held_out) = serve(data), parts(data)
    page = browse(editor)
    assert str(editor.tree) == str(pt.fit(pt.hold_out(data)[0]))
    page.get_by_role("button", name="Start again").click()
    press(page, "A single leaf")
    open_column(page, "town")
    for town, branch in {"Ayr": "1", "Bath": "2", "Cork": "2", "Derby": "1"}.items():
        page.get_by_role("radiogroup", name=town).get_by_label(branch).check()
    wait_for_branch(page, "in {Bath, Cork}")
    press(page, "Split")
    choose_node(page, 2)
    chosen = [np.isin(rows["town"], ["Bath", "Cork"]) for rows in (training, held_out)]
    expected = [
        ["Training", *figures(training, chosen[0])],
        ["Held out", *figures(held_out, chosen[1])],
    ]
    assert table_cells(page, "#about") == expected
    count, rate = expected[1][1:]
    assert f"held out: {rate} of {count}" in page.text_content(".node[data-node='2']")

    page.get_by_label("Most leaves").fill("2")
    press(page, "Let the learner grow it")
    assert nodes(page) == [0, 1, 2, 3, 4]
    choose_node(page, 0)
    open_column(page, "town")
    page.get_by_role("radiogroup", name="Ayr").get_by_label("2").check()
    press(page, "Regroup")
    assert [rule.condition.split(" and ")[0] for rule in editor.tree.rules()] == [
        "town = Derby",
        *["town != Derby"] * 2,
    ]
    choose_node(page, 2)
    press(page, "Collapse")
    assert editor.tree.n_leaves == 2
    press(page, "Undo")
    assert editor.tree.n_leaves == 3 and nodes(page) == [0, 1, 2, 3, 4]
    press(page, "Redo")
    assert editor.tree.n_leaves == 2 and page.is_disabled("#redo")
    press(page, "Undo")

    page.get_by_role("tab", name="Cut-off and scores").click()
    page.get_by_label("Percentage").fill("12.5")
    press(page, "Set")
    tree = editor.tree
    said, actual = tree.predict(held_out), held_out["outcome"]
    counts = [
        [a, *(str(((actual == a) & (said == s)).sum()) for s in tree.classes)] for a in tree.classes
    ]
    assert tree.cutoff == 0.125 and table_cells(page, "#score-tables > :first-child") == counts
    aucs = [f"{tree.score(rows).auc:.3f}" for rows in (training, held_out)]
    assert [row[1][:5] for row in table_cells(page, "#figures")] == aucs
    page.get_by_role("tab", name="Segments").click()
    page.wait_for_selector(".segment-rule")
    segments = tree.segments(held_out)
    assert page.locator(".segment-rule").all_inner_texts() == [each.rule for each in segments]
    press(page, f"Show node {segments[0].node}")
    assert page.inner_text("#about .headline") == f"Node {segments[0].node}, a leaf"

    made = editor.assert_script_rebuilds(take(page, "A Python script", tmp_path))
    assert made["tree"].score(made["held_out"]).n_rows == 100
    assert take(page, "The model", tmp_path).read_bytes() == editor.output.read_bytes()
    assert take(page, "as SVG", tmp_path).read_text("utf-8") == tree.plot().to_svg()
    assert take(page, "as PNG", tmp_path).read_bytes().startswith(b"\x89PNG")
    assert "On 100 given rows" in take(page, "The report", tmp_path).read_text("utf-8")
    expression = take(page, "The SQL", tmp_path).read_text("utf-8")
    query = f"SELECT {expression} FROM (SELECT 350 AS score, 'Cork' AS town, 30 AS age)"
    assert sqlite3.connect(":memory:").execute(query).fetchall() == [("bad",)]
    page.get_by_role("button", name="Finish").click()
    assert "edited.json" in page.inner_text(".farewell")
    editor.server.wait()


def test_a_whole_job_by_keyboard(serve, browse, data, tmp_path):
    editor = serve(data)
    page = browse(editor)

    def keys(*names):
        for name in names:
            page.keyboard.press(name)
            settle(page)

    def enter(selector, key="Tab"):
        tab_to(page, selector, key)
        keys("Enter")

    enter("[popovertarget=starts]")
    enter("[data-start=leaf]")
    assert editor.tree.n_nodes == 1
    enter("[data-name=score] .candidate")
    page.wait_for_selector(".bench")
    best = float(page.get_by_label("Cut at").input_value())
    keys("Tab", "PageUp", "ArrowRight", "ArrowLeft")
    cut = float(page.get_by_label("Cut at").input_value())
    keys("Enter")
    assert editor.tree.rules()[0].conditions[0].upper == cut > best

    keys("ArrowDown", "ArrowRight")
    assert page.inner_text("#about .headline") == "Node 2, a leaf"
    enter("[data-name=town] .candidate")
    page.wait_for_selector(".bench")
    keys("Tab", "Home", "Tab", "Tab", "ArrowLeft", "Enter")
    assert [len(rule.conditions[1].codes) for rule in editor.tree.rules()[1:]] == [2, 2]

    keys("Home")
    enter("[data-name=score] .candidate")
    page.wait_for_selector(".bench")
    tab_to(page, ".cut-field")
    page.keyboard.type("444")
    keys("Enter")
    assert editor.tree.rules()[0].condition == "score <= 444" and editor.tree.n_leaves == 3
    keys("Delete")
    assert editor.tree.n_leaves == 1
    tab_to(page, "#most-leaves")
    keys("2", "Enter")
    assert editor.tree.n_leaves == 2
    keys("Control+z", "Control+z")
    assert editor.tree.n_leaves == 3
    keys("Control+Shift+Z")
    assert editor.tree.n_leaves == 1
    keys("Control+z")

    tab_to(page, "[role=tab]")
    keys("ArrowRight")
    page.wait_for_selector(".segment-rule")
    assert page.locator(".segment-rule:visible").count() == 3
    keys("ArrowRight")
    tab_to(page, "#goal")
    keys("ArrowDown", "Tab", "9", "0", "Enter")
    assert editor.tree.score(pt.hold_out(data)[0]).sensitivity >= 0.9
    assert editor.tree.cutoff is not None and "Confusion matrix: held out" in page.inner_text(
        "#scores"
    )
    enter("[popovertarget=takeaways]", "Shift+Tab")
    with page.expect_download() as pending:
        enter("[data-name='rebuild.py']")
    pending.value.save_as(tmp_path / "taken.py")
    editor.assert_script_rebuilds(tmp_path / "taken.py")
    enter("#no-cutoff")
    assert editor.tree.cutoff is None


def test_a_bad_entry_gets_a_message_beside_its_field_and_changes_nothing(serve, browse, data):
    editor = serve(data, start="leaf")
    page, before = browse(editor), editor.output.read_bytes()

    def assert_refused(label, text, message):
        field = page.get_by_label(label)
        field.fill(text)
        field.press("Enter")
        settle(page)
        assert message in page.inner_text(f"#{field.get_attribute('aria-describedby')}")
        assert field.get_attribute("aria-invalid") == "true" and field.input_value() == text

    open_column(page, "score")
    assert_refused("Cut at", "ten", "'ten'")
    assert_refused("Cut at", "9000", "does not part the rows")
    assert_refused("Most leaves", "2.5", "whole number")
    page.get_by_role("tab", name="Cut-off and scores").click()
    assert_refused("Percentage", "120", "from 0 to 100")
    assert editor.output.read_bytes() == before and page.is_disabled("#undo")


def test_a_reload_and_a_second_tab_show_every_edit(serve, browse, data):
    editor = serve(data, start="leaf")
    first, second = browse(editor), browse(editor)
    open_column(first, "score")
    press(first, "Split")
    second.wait_for_selector(".node[data-node='2']")
    first.reload()
    settle(first)
    assert nodes(first) == [0, 1, 2] and first.is_enabled("#undo")
    # Another browser's edit is not announced, so this tab's next one is for a tree that is gone.
    editor.edit("split", node=0, column=2, at="40")
    press(first, "Collapse")
    assert "another tab" in first.inner_text("#trouble")
    assert (
        first.inner_text("#about .headline") == "Node 0, split on age" and editor.tree.n_leaves == 2
    )


def test_a_saved_regression_tree_with_a_test_file(serve, browse, tmp_path):
    x = np.arange(60) % 30 + 0.5
    training, test = (
        {"x": x, "y": (x > 10) * 8 + np.arange(60) / 600},
        {"x": [1, 2, 20], "y": [0.5, 1.5, 8.05]},
    )
    pt.fit(training, max_leaves=2).save(tmp_path / "saved.json")
    editor = serve(training, model=tmp_path / "saved.json", test=test)
    page = browse(editor)
    assert "held out: 1, 2 rows !" in page.text_content(".node[data-node='1']")
    assert "!" not in page.text_content(".node[data-node='2']")
    open_column(page, "x")
    page.get_by_label("Cut at").fill("25")
    press(page, "Move the cut")
    assert editor.tree.predict({"x": 1}) == pytest.approx(training["y"][x <= 25].mean())
    assert table_cells(page, "#figures")[1][1].startswith(f"{editor.tree.score(test).rmse:.4g}was")
    editor.assert_script_rebuilds(data=training)
    page.get_by_role("button", name="Start again").click()
    press(page, "The saved tree")
    assert editor.output.read_bytes() == (tmp_path / "saved.json").read_bytes()


def test_the_charts_of_a_wide_table_come_as_they_are_scrolled_to(serve, browse):
    chance = np.random.default_rng(0)
    page = browse(serve(chance.random((80, 40)), chance.choice(["a", "b"], 80), start="leaf"))
    name = page.locator(".candidate b").last.inner_text()
    page.get_by_label("Find a column").fill(name)
    page.wait_for_selector(f"[data-name='{name}'] .chart")
    assert page.locator(".candidate:visible").count() < 12


def test_the_deep_cards_of_a_large_tree_come_when_they_are_wanted(serve, browse):
    chance = np.random.default_rng(0)
    data = chance.random((500, 2)), chance.choice(["a", "b"], 500)
    editor = serve(*data, algorithm="cart", prune=False, min_leaf=1, min_split=2)
    page, deepest = browse(editor), editor.tree.n_nodes - 1
    assert nodes_in_view(page) == nodes(page)
    assert page.evaluate("view.nodes.filter((node) => node.card).length") < 70 < deepest / 3
    page.get_by_role("tab", name="Segments").click()
    page.get_by_role("button", name=f"Show node {deepest}", exact=True).click()
    page.wait_for_selector(f"#about :text('Node {deepest}, a leaf')")
    for key in ("ArrowUp", "Delete", "Control+z"):
        page.keyboard.press(key)
        settle(page)
    assert deepest in nodes_in_view(page)
    press(page, "Unfold all")
    page.wait_for_function("(count) => view.shown.size === count", arg=deepest + 1)


def test_users_text_stays_text(serve, browse):
    data = {"<b>$x$</b>": HOSTILE * 3, "</title>&amp;": HOSTILE * 3}
    editor = serve(data, algorithm="id3", test=0, start="leaf")
    page = browse(editor)
    page.click(".candidate")
    page.wait_for_selector(".bench")
    assert sorted(row[0] for row in table_cells(page, ".groups")) == sorted(map(visible, HOSTILE))
    press(page, "Split")
    assert editor.tree.n_leaves == len(HOSTILE)
    assert page.title() == "Editing the tree for </title>&amp;"
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    editor.assert_script_rebuilds(data=data)


def test_an_edit_leaves_no_side_of_the_stage_empty_while_cards_are_cut_off(serve, browse, data):
    page = browse(serve(data, algorithm="cart", prune=False, min_leaf=1, min_split=2))
    press(page, "Unfold all")
    page.evaluate("() => view.show(view.nodes.length - 1)")
    page.evaluate("() => edit('collapse', { node: view.nodes.at(-1).parent })")
    settle(page)
    margins = page.evaluate(
        """() => {
            const { x, y, size, scale, width, height, edge } = view.viewport;
            const margins = [[x, width - x - size[0] * scale], [y, height - y - size[1] * scale]];
            return margins.map((sides) => sides.map((side) => side - edge));
        }"""
    )
    assert min(map(min, margins)) < 0
    assert all(min(sides) >= -1 or max(sides) <= 1 for sides in margins)
