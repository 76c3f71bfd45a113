import json

import pytest

import plaintree as pt

DAYS = "example:play-tennis"


@pytest.fixture
def book(tmp_path):
    nested = pt.fit(pt.example("play-tennis"), algorithm="id3").to_dict()
    (tmp_path / "tree.txt").write_text(repr(nested))
    return tmp_path / "tree.txt"


def test_gains(run):
    assert run("gains", DAYS).out.split()[2:4] == ["outlook", "0.247"]
    assert "0.156" in run("gains", DAYS, "--criterion", "gain_ratio").out


def test_a_dict_becomes_a_model_and_is_marked(run, book, tmp_path):
    assert "4 of 4" in run("from-dict", book, DAYS).out
    assert "4 of 4" not in run("from-dict", book, "--target", "play", "-o", tmp_path / "m.json").out
    assert "Correct" in run("check", book, DAYS).out
    assert "正确" in run("check", tmp_path / "m.json", DAYS, "--language", "zh").out
    book.write_text(json.dumps({"wind": {"weak": "yes", "strong": "no"}}), "utf-8-sig")
    assert "should split on outlook" in run("check", book, DAYS, status=3).out


@pytest.mark.parametrize("text", ["", "{'a': {'x': 1}", "print(1)", "\0"])
def test_a_file_that_holds_no_dict(run, book, text):
    book.write_text(text)
    assert "expected nested dicts" in run("check", book, DAYS, status=1).err


def test_brief_chinese_steps_and_latex(run, tmp_path):
    assert "信息增益" in run("steps", "example:watermelon", "--brief", "--language", "zh").out
    run("steps", DAYS, "-o", tmp_path / "steps.tex")
    assert r"\documentclass" in (tmp_path / "steps.tex").read_text("utf-8")


def test_a_chinese_tree_and_picture(run, tmp_path):
    model = tmp_path / "melons.json"
    assert "叶结点" in run("fit", "example:watermelon", "--language", "zh", "-o", model).out
    assert "全部样本" in run("show", model, "--language", "zh").out
    assert "色带" in run("plot", model, "--language", "zh").out
