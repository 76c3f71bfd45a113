"""The worked steps as text, Markdown and HTML."""

import re
from xml.etree import ElementTree

import pytest

import plaintree as pt
from plaintree.explain.tabular import display_width
from tests.explain.samples import HOSTILE, LOANS, TENNIS, messy


def words(steps):
    return " ".join(str(steps).split())


def test_the_text_fills_in_each_formula():
    text = str(pt.steps(TENNIS))
    for line in (
        "14 rows: 5 no, 9 yes.",
        "Entropy = -(5/14) log₂(5/14) - (9/14) log₂(9/14) = 0.940",
        "Remainder = (4/14) × 0.000 + (5/14) × 0.971 + (5/14) × 0.971 = 0.694",
        "Gain = 0.940 - 0.694 = 0.247",
        "● this node: share 0.64, entropy 0.940",
        "Split on outlook: its gain, 0.247, is the highest.",
    ):
        assert line in text
    bars = re.findall(r"(\w+) +0\.\d+ +(█+)", text)[:4]
    assert [(name, len(bar)) for name, bar in bars] == [
        ("outlook", 24),
        ("humidity", 14),
        ("wind", 4),
        ("temperature", 2),
    ]
    assert "= 0.24675" in str(pt.steps(TENNIS, digits=5))


def test_gini_gain_ratio_and_squared_error():
    gini = words(pt.steps(TENNIS, algorithm="cart", min_split=2))
    assert "Gini = 1 - (5/14)² - (9/14)² = 0.459" in gini
    ratio = words(pt.steps(TENNIS, algorithm="c45"))
    assert "Gain ratio = 0.247 / 1.577 = 0.156" in ratio
    assert "The average gain is 0.119." in ratio
    table = {"x": [1, 2, 3, 4], "y": [1.5, 2.5, 5.5, 6.5]}
    squares = words(pt.steps(table, algorithm="cart", min_split=2))
    assert "MSE = 17.000 / 4 = 4.250" in squares
    assert "Gain = 4.250 - 0.250 = 4.000" in squares


def test_a_tiny_squared_error_keeps_its_digits():
    table = {"x": [1, 2, 3, 4], "y": [1.5e-4, 2.5e-4, 5.5e-4, 6.5e-4]}
    assert "4.250e-08" in str(pt.steps(table, algorithm="cart", min_split=2))


@pytest.mark.parametrize(
    ("columns", "options", "sentence"),
    [
        (("ab", "ab", "ny"), {}, "It ties with q for the highest gain, 1.000"),
        (("aabb", "uvuv", "nyyn"), {}, "A split that gains nothing is still made"),
        (("aaa", "uuu", "nyy"), {}, "No column can tell these rows apart."),
        (("aa", "uu", "ny"), {}, "a tie goes to the first"),
        (("aabbb", "uvuvw", "nyzzz"), {}, "No training row has this value"),
        (("aabb", "uvuv", "nyyn"), {"max_depth": 1}, "max_depth = 1"),
        (("aabb", "uvuv", "nyyn"), {"min_split": 3}, "at least 3 rows"),
        (("aabb", "uvuv", "nyyn"), {"min_leaf": 3}, "too few rows in a branch"),
        (("aabb", "uvuv", "nyyn"), {"min_gain": 0.1}, "min_gain = 0.1"),
        (("aaa", "uuu", "nyy"), {"costs": {("n", "y"): 5}}, "whose errors cost least"),
        (("aaaa", "uuuu", "nyyy"), {"class_weight": {"n": 5}}, "1 n, 3 y. By weight: 5 n, 3 y."),
        ((["a", "b", None], "uuu", "nyy"), {}, "Gain = (2/3) × (1.000 - 0.000) = 0.667"),
        (("aa", "uv", "nn"), {}, "Every row is of one class"),
    ],
)
def test_ties_blanks_and_each_reason_for_a_leaf(columns, options, sentence):
    table = dict(zip("pqy", map(list, columns), strict=True))
    assert sentence in words(pt.steps(table, **options))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"prune": "pessimistic"}, "confidence interval"),
        ({"prune": "reduced_error"}, "Held out, to prune the tree with: 40 rows."),
        ({"prune": "cost_complexity", "cp": 0.05}, "price of a leaf"),
        ({"max_leaves": 9}, "only so many leaves"),
    ],
)
def test_pruning_says_what_went_and_why(options, reason):
    steps = pt.steps(messy(1, blanks=0), **options)
    assert steps.pruning and reason in words(steps)
    assert f"That leaves a tree with {steps.tree.n_leaves} leaves." in words(steps)
    for gone in steps.pruning:
        node = steps[gone.number - 1]
        assert (node.pruned, node.winner, node.path) == (True, gone.column, gone.path)


def test_wide_characters_line_up():
    text = str(pt.steps({"天气": ["晴", "多云转雨", "晴"], "结果": ["去", "不去", "去"]}))
    table = re.search(r"\[天气\]\n(.*?)\n\n", text, re.DOTALL)[1].splitlines()
    assert len(table) == 3 and len(set(map(display_width, table))) == 1


def test_many_values_and_columns_are_abridged():
    table = {f"c{n}": [f"v{row % 50}" for row in range(150)] for n in range(45)}
    text = words(pt.steps(table | {"y": [row % 2 for row in range(150)]}, depth=1))
    assert "And 20 more values." in text and "5 more columns" in text


def hostile():
    table = {label: HOSTILE[place:] + HOSTILE[:place] for place, label in enumerate(HOSTILE)}
    return pt.steps(table | {"<b>y": ["</script>", "$5-$10"] * 5})


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
def test_the_latex_parses(algorithm):
    from matplotlib.mathtext import MathTextParser

    markdown = pt.steps(messy(0, 40), algorithm=algorithm, depth=1).to_markdown()
    formulas = re.findall(r"\$\$\n(.*?)\n\$\$", markdown, re.DOTALL)
    assert len(formulas) > 10
    for formula in formulas:
        flat = re.sub(r"\\(begin|end)\{aligned\}|&|\\\\|\n", " ", formula)
        assert MathTextParser("path").parse(f"${flat}$").width > 0


def test_markdown_keeps_labels_as_text():
    from markdown_it import MarkdownIt

    markdown = re.sub(r"\$\$\n.*?\n\$\$", "", hostile().to_markdown(), flags=re.DOTALL)
    page = MarkdownIt().enable("table").render(markdown)
    root = ElementTree.fromstring(f"<div>{page}</div>")
    shown = {label.replace("\n", "\\n") for label in HOSTILE}
    assert {heading.text for heading in root.iter("h3")} == shown
    assert shown <= {cell.text for cell in root.iter("td")}


def test_a_notebook_gets_html_and_markdown():
    steps = pt.steps(TENNIS)
    assert "<math>" in steps._repr_html_() and "<html" not in steps._repr_html_()
    assert r"\frac{5}{14}" in steps._repr_markdown_()


def test_save_goes_by_the_name(tmp_path):
    steps = pt.steps(TENNIS)
    steps.save(tmp_path / "steps.md")
    assert (tmp_path / "steps.md").read_text("utf-8") == steps.to_markdown() + "\n"
    with pytest.raises(pt.PlaintreeError, match="must end in"):
        steps.save(tmp_path / "steps.pdf")


def test_the_page_draws_its_formulas_and_charts_on_a_narrow_screen(visit, tmp_path):
    pt.steps(TENNIS).save(tmp_path / "steps.html")
    page = visit(tmp_path / "steps.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    top, bottom = (part.bounding_box() for part in page.locator("mfrac > mrow").all()[:2])
    assert top["y"] < bottom["y"]
    widths = [bar.bounding_box()["width"] for bar in page.locator(".bar").all()[:2]]
    assert widths[1] / widths[0] == pytest.approx(0.152 / 0.247, abs=0.01)
    on_curve = """svg => { const dot = svg.querySelector('circle');
        return svg.querySelector('polyline').isPointInStroke(
            new DOMPoint(dot.cx.baseVal.value, dot.cy.baseVal.value)) }"""
    assert [svg.evaluate(on_curve) for svg in page.locator("figure svg").all()] == [True] * 3


def test_the_page_keeps_labels_as_text(visit, tmp_path):
    hostile().save(tmp_path / "steps.html")
    page = visit(tmp_path / "steps.html")
    assert page.locator("script, b").count() == 0
    assert page.locator("h3").all_inner_texts() == [each.replace("\n", "\\n") for each in HOSTILE]


def test_auto_on_few_rows_tells_of_its_branches_and_its_pruner():
    text = words(pt.steps(TENNIS, algorithm="auto"))
    assert (
        "for each value and goes by gain. Missing values go to a category's largest branch" in text
    )
    assert "splits in two" not in text
    assert "Cross-validation" not in text
    mixed = {"x": range(12), "y": [*"aaaaabbbbbab"]}
    assert "upper end of a confidence interval" in words(pt.steps(mixed, algorithm="auto"))
    numbers = words(pt.steps({"x": range(9), "y": [0.5] * 4 + [7.5] * 5}, algorithm="auto"))
    assert "The auto learner splits in two" in numbers
    assert "Pruning" not in numbers


def test_auto_tells_how_cross_validation_sized_the_tree():
    text = words(pt.steps(LOANS, algorithm="auto", depth=1, simplicity=0.02))
    assert "searches for a better tree" in text
    assert "Brier score" in text
    assert "each doubling of the leaves must save 2%" in text
