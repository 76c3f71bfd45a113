import pytest

import plaintree as pt
from plaintree.cli import main
from tests.corpus import EXAMPLES

NAMES = sorted(path.stem for path in EXAMPLES.glob("*.csv"))


@pytest.mark.parametrize("name", NAMES)
def test_every_table_is_found_named_and_credited(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert pt.example(name).read_bytes() == (EXAMPLES / f"{name}.csv").read_bytes()
    assert f"`{name}`" in pt.example.__doc__
    assert f"`{name}`" in (EXAMPLES / "README.md").read_text("utf-8")


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(pt.PlaintreeError, match=r"Did you mean 'play-tennis'\? .* loans"):
        pt.example("playtennis")


def test_the_watermelons_have_the_gains_of_the_book():
    book = {
        "色泽": 0.109,
        "根蒂": 0.143,
        "敲声": 0.141,
        "纹理": 0.381,
        "脐部": 0.289,
        "触感": 0.006,
    }
    assert pt.gains(pt.example("watermelon")) == pytest.approx(book, abs=0.001)


@pytest.mark.parametrize("more", [[], ["--out-of-core"]])
def test_the_command_takes_a_name(more, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as ended:
        main(["fit", "example:play-tennis", "--algorithm", "id3", *more])
    printed = capsys.readouterr()
    assert not ended.value.code
    assert "5 leaves" in printed.out
    assert "example:play-tennis" in printed.err
