from xml.etree import ElementTree

import matplotlib
import pytest

from plaintree import PlaintreeError
from plaintree.render.chart import Chart, as_percentages, fitted

AWKWARD = r"$5 to $10 <b> & \frac{"


def bars(figure):
    axes = figure.subplots()
    axes.barh([0, 1], [0.025, 0.05])
    axes.set_yticks([0, 1], [AWKWARD, fitted("a\x00b")])
    axes.set_title(AWKWARD)
    as_percentages(axes.xaxis)


def test_text_stays_text_whatever_the_settings():
    plain = Chart("bars", bars).to_svg()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert Chart("bars", bars).to_svg() == plain
    texts = [each.text for each in ElementTree.fromstring(plain).findall(".//{*}text")]
    assert texts.count(AWKWARD) == 2
    assert {r"a\x00b", "5%"} <= set(texts)


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?")])
def test_the_name_chooses_the_format(tmp_path, kind, start):
    Chart("bars", bars).saved_if_asked(path := tmp_path / f"bars.{kind}")
    assert path.read_bytes().startswith(start)


def test_a_wrong_name_writes_nothing(tmp_path):
    with pytest.raises(PlaintreeError, match=r"ends in \.svg"):
        Chart("bars", bars).save(tmp_path / "bars.jpg")
    assert not list(tmp_path.iterdir())


def test_long_text_is_wrapped_and_cut():
    assert fitted("one two three four five", 9, 2) == "one two\nthree fo…"
    assert fitted("one two", 9) == "one two"
