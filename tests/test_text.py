"""Every output shows a figure alike."""

import pytest

import plaintree as pt
from plaintree.text import format_share


def test_a_leaf_has_one_mean_in_every_output():
    table = {"x": [0, 2, 3, 8, 9, 10], "y": [19.011, 20.011, 21.011, 50.5, 51.5, 52.5]}
    tree = pt.fit(table, algorithm="cart", min_split=2, max_depth=1)
    shown = (tree, tree.rules(), tree.plot().to_svg(), tree.to_dot(), tree.explain({"x": 0}))
    for text in map(str, (*shown, tree.outliers(table).to_markdown().replace("| 20.011 |", ""))):
        assert "20.01" in text
        assert "20.011" not in text


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1e-5, "<0.1%"), (0.25, "25%"), (0.884, "88.4%"), (0.9999, ">99.9%"), (1, "100%")],
)
def test_only_certainty_reads_as_certain(share, text):
    assert format_share(share) == text
