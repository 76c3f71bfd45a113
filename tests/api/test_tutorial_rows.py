"""Rows as the tutorials give them, and their mistakes as a notebook shows them."""

import csv
import sys

import numpy as np
import pytest

import plaintree as pt

HEADER, *ROWS = csv.reader(pt.example("play-tennis").read_text().splitlines())
INPUTS, DAY = HEADER[:-1], ["sunny", "hot", "high", "weak"]


@pytest.fixture(scope="module")
def tree():
    return pt.fit(pt.example("play-tennis"), algorithm="id3")


def test_a_list_is_one_row(tree):
    named = dict(zip(INPUTS, DAY, strict=True))
    assert tree.predict(DAY) == tree.predict(tuple(DAY)) == tree.predict([*DAY, "yes"]) == "no"
    assert tree.predict(DAY, threads=1) == "no"
    assert tree.predict(["normal", "sunny"], columns=["humidity", "outlook"]) == "yes"
    assert tree.predict_proba(DAY).tolist() == [1, 0]
    assert tree.apply(DAY) == tree.apply(named)
    assert str(tree.explain(DAY)) == str(tree.explain(named))
    assert tree.plot(highlight=DAY).to_svg() == tree.plot(highlight=named).to_svg()
    assert tree.predict([DAY]).tolist() == ["no"]
    with pytest.raises(pt.PlaintreeError, match=r"3 columns .* fitted on 4"):
        tree.predict(DAY[:3])


@pytest.mark.parametrize("rows", [ROWS, np.array(ROWS)])
def test_columns_may_name_only_the_inputs(tree, rows):
    fitted = pt.fit(rows, columns=INPUTS, algorithm="id3")
    assert (fitted.to_dict(), fitted.target) == (tree.to_dict(), "target")
    assert pt.fit(rows, "play", columns=INPUTS, algorithm="id3").target == "play"
    assert pt.gains(rows, columns=INPUTS) == pt.gains(pt.example("play-tennis"))
    assert tree.score(rows, columns=INPUTS).accuracy == 1


@pytest.mark.parametrize("target", ["wind", ["yes", "no"] * 7])
def test_a_name_is_lacking_if_the_last_cell_is_not_the_target(target):
    with pytest.raises(pt.PlaintreeError, match="must list 5 names"):
        pt.fit(ROWS, target, columns=INPUTS)


def test_a_notebook_shows_the_line_and_the_message_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    interactive = pytest.importorskip("IPython.core.interactiveshell")
    shown = []

    class Shell(interactive.InteractiveShell):
        def _showtraceback(self, kind, error, lines):
            shown.extend(lines)

    call = 'pt.fit(pt.example("play-tennis"), "plya")'
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # The shell takes it.
    Shell().run_cell(f"import plaintree as pt\n{call}")
    assert shown == [
        f"Line 2: {call}",
        "PlaintreeError: target: there is no column 'plya'. Did you mean 'play'?",
    ]
