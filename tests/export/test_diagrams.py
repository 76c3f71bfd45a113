import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from plaintree.data.schema import Column
from plaintree.errors import PlaintreeError, PlaintreeWarning
from plaintree.explain.tabular import visible
from tests.export import models
from tests.export.models import among, build, cut, leaf, split

SVG = "{http://www.w3.org/2000/svg}"
TEXTS = [
    *[text for text in models.HOSTILE if text != "a "],
    *["\\N \\l", "**bold** _it_", "$$x^2$$", "fa:fa-car", "#35; &#60;", "%%{init: {}}%%", "end"],
    *["1. first", "- dash", "<br>", "a  b", "style x:#f;", "x|y", "(a)", "www.example.org", "ﬂ°¶ß"],
]


def hostile_tree():
    """Every text is an edge, a class and a column's name."""
    count = len(TEXTS)
    columns = [Column("level", "category", tuple(TEXTS)), *(Column(x, "number") for x in TEXTS)]
    leaves = [leaf(*(int(k == n) for k in range(count))) for n in range(count)]
    asks = [split(cut(n + 1, 0.5), leaves[n], leaf(*leaves[n].counts)) for n in range(count)]
    return build(columns, split(among(0, range(count)), *asks), TEXTS)


def hostile_labels():
    forms = ("{}\n2 rows", "= {}", "y = {}\n1 of 1")
    return [form.format(visible(text)) for text in TEXTS for form in forms]


def small_tree(**options):
    inner = split(among(1, [0, 0, 1]), leaf(0, 2), leaf(1, 0))
    columns = [Column("x", "number"), Column("c", "category", ("p", "q", "r"))]
    return build(columns, split(cut(0, 2.5), leaf(3, 1), inner), **options)


def squeezed(text):
    return "".join(text.replace("\u2060", "").split())


def graphviz_lines(source):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    done = subprocess.run(["dot", "-Tsvg"], input=source.encode(), capture_output=True, check=True)
    assert not done.stderr
    texts = ElementTree.fromstring(done.stdout).iter(f"{SVG}text")
    return [text.text.replace("\xa0", " ") for text in texts]


@pytest.fixture(scope="module")
def mermaid_labels():
    """Parse and draw with Mermaid itself, and give each label. Mermaid wraps, so spaces go."""
    script, chromium = os.environ.get("PLAINTREE_MERMAID"), shutil.which("chromium")
    if not script or not chromium:
        pytest.skip("needs Chromium, and PLAINTREE_MERMAID, which `source .ci/services` sets")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(offline=True)
        page.add_script_tag(path=script)

        def draw(source):
            labels = page.evaluate(
                """async source => {
                    await mermaid.parse(source);
                    document.body.innerHTML = (await mermaid.render("drawn", source)).svg;
                    const labels = document.querySelectorAll("g.node, g.edgeLabel");
                    return [...labels].map(label => label.textContent);
                }""",
                source,
            )
            return list(map(squeezed, labels))

        yield draw
        browser.close()


SMALL = ["x\n7 rows", "<= 2.5", "y = a\n3 of 4 (75%)", "> 2.5", "c\n3 rows", "!= r"]
SMALL += ["y = b\n2 of 2", "= r", "y = a\n1 of 1"]


def test_graphviz_draws_every_node_and_edge():
    assert sorted(graphviz_lines(small_tree().to_dot())) == sorted("\n".join(SMALL).split("\n"))


def test_mermaid_draws_every_node_and_edge(mermaid_labels):
    expected = map(squeezed, SMALL)
    assert sorted(mermaid_labels(small_tree().to_mermaid())) == sorted(expected)


def test_graphviz_shows_labels_as_typed():
    expected = "\n".join(hostile_labels()).split("\n")
    assert not set(expected) - set(graphviz_lines(hostile_tree().to_dot()))


def test_mermaid_shows_labels_as_typed(mermaid_labels):
    drawn = set(mermaid_labels(hostile_tree().to_mermaid()))
    assert not set(map(squeezed, hostile_labels())) - drawn


def test_graphviz_reads_a_list_of_thousands_of_levels():
    levels = tuple(f"town {n}" for n in range(4000))
    root = split(among(0, [n % 2 for n in range(4000)]), leaf(1, 0), leaf(0, 1))
    text = " ".join(graphviz_lines(build([Column("c", "category", levels)], root).to_dot()))
    assert "in {" + ", ".join(levels[1::2]) + "}" in text


@pytest.mark.parametrize("method", ["to_dot", "to_mermaid"])
def test_max_depth_folds_and_says_so(method):
    write = getattr(small_tree(), method)
    assert "2 leaves not shown" in write(max_depth=1)
    assert " n3" in write() and " n3" not in write(max_depth=1)
    assert write(max_depth=2) == write()
    with pytest.raises(PlaintreeError, match="max_depth"):
        write(max_depth=-1)


def test_weights_are_shown_apart_from_rows():
    assert (
        r"1 of 4 (25%), weight 8\nweighted probability 62.5%" in small_tree(weights=[1, 5]).to_dot()
    )


def test_a_regression_leaf_shows_its_mean():
    assert "y = 0.28571" in small_tree(classes=()).to_mermaid()


def test_a_chain_5000_deep_is_written_whole():
    tree = models.chain(5000)
    assert tree.to_dot().count(" -> ") == 10_000
    with pytest.warns(PlaintreeWarning, match="maxEdges"):
        assert tree.to_mermaid().count(" -->|") == 10_000
