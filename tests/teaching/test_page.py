"""The steps page on paper and on a phone."""

import pytest

import plaintree as pt
from tests.browser import chromium_only
from tests.corpus import EXAMPLES
from tests.render.pages import clipped

TENNIS = EXAMPLES / "play-tennis.csv"
LONG = "w" * 200
WORDY = {"x": [LONG, LONG, "b", "b"], LONG: list("uvuv"), "y": [LONG + "!", LONG + "!", "n", "n"]}


@pytest.mark.parametrize(
    ("data", "algorithm", "width"),
    [(TENNIS, "id3", 390), (TENNIS, "c45", 390), (WORDY, "id3", 1200), (WORDY, "c45", 390)],
)
def test_no_table_is_clipped(visit, tmp_path, data, algorithm, width):
    pt.steps(data, algorithm=algorithm).save(tmp_path / "steps.html")
    page = visit(tmp_path / "steps.html", width)
    assert page.locator(".table").count() > 1
    assert clipped(page, "html, .table") == []


@chromium_only
def test_paper_keeps_the_bars_and_clips_nothing(visit, tmp_path):
    pt.steps(WORDY).save(tmp_path / "steps.html")
    page = visit(tmp_path / "steps.html", 700)
    page.emulate_media(media="print")
    keeps_colour = "(bar) => getComputedStyle(bar).printColorAdjust"
    assert page.locator(".bar").first.evaluate(keeps_colour) == "exact"
    assert clipped(page, "html, .table, pre") == []
