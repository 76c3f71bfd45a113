import re
from html import unescape
from string import Formatter

import pandas as pd
import polib
import pytest

import plaintree as pt
from plaintree.language import CATALOGUES
from tests.explain.samples import messy
from tests.messages import source_messages

MELONS = pt.example("watermelon")
ENTRIES = polib.pofile(str(CATALOGUES / "zh.po"))
NAMES = {"id3", "cart", "auto", "log", "cp", "Brier", "CART", "ID", "id", "min_split", "max_depth"}


def places(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def english_in(text):
    return set(re.findall("[A-Za-z_]{2,}", text)) - NAMES


def test_the_catalogue_has_just_the_messages_of_the_source():
    listed = {(each.msgctxt, each.msgid, each.msgid_plural or None) for each in ENTRIES}
    wanted = source_messages()
    assert {message: place for message, place in wanted.items() if message not in listed} == {}
    assert listed - wanted.keys() == set()
    assert len({message[:2] for message in listed}) == len(ENTRIES)


def test_every_message_is_translated_with_its_places():
    for entry in ENTRIES:
        chinese = entry.msgstr or entry.msgstr_plural[0]
        assert entry.translated() and places(chinese) == places(entry.msgid), entry.msgid


def test_the_terms_and_figures_are_those_of_zhou():
    text = str(pt.steps(MELONS, language="zh"))
    assert "信息熵 = -(9/17) log₂(9/17) - (8/17) log₂(8/17) = 0.998" in text
    assert "“纹理”的信息增益最大，为 0.381" in text
    assert "样本编号：1、2、3、4、5、6、8、10、15。" in text
    ratios = str(pt.steps(MELONS, algorithm="c45", language="zh"))
    assert "增益率 = 0.381 / 1.447 = 0.263" in ratios and "固有值" in ratios
    gini = str(pt.steps(MELONS, criterion="gini", language="zh"))
    assert re.search(r"基尼指数 = [^=]* = 0\.277", gini) and "信息增益" not in gini


def in_chinese(table):
    """The table with every name and value renamed, so that any English left is ours."""
    frame = pd.DataFrame(table)
    for name in frame.select_dtypes(exclude="number"):
        values = frame[name].dropna().unique()
        frame[name] = frame[name].map(dict(zip(values, "甲乙丙丁戊己庚辛壬癸", strict=False)))
    return frame.set_axis([f"列{place}" for place in range(frame.shape[1])], axis=1)


@pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")
@pytest.mark.parametrize(
    ("regression", "options"),
    [
        (False, {"algorithm": "id3", "prune": "reduced_error"}),
        (False, {"algorithm": "c45", "class_weight": "balanced"}),
        (False, {"algorithm": "cart", "positive": "甲"}),
        (False, {"algorithm": "auto", "search": False}),
        (True, {"algorithm": "cart", "prune": "early_stopping"}),
    ],
)
def test_no_english_is_left(regression, options):
    frame = in_chinese(messy(0, 90, regression=regression))
    steps = pt.steps(frame, language="zh", **options)
    tree = steps.tree
    assert not english_in(str(steps))
    assert not english_in(tree.to_text(language="zh"))
    svg = tree.plot(language="zh", impurity=True, data=frame, highlight=frame[:1]).to_svg()
    assert not english_in(unescape(" ".join(re.findall(r">([^<]+)</(?:text|title)", svg))))
    assert "tree for" in str(tree)


def test_regions_keep_their_language_until_they_are_drawn():
    chart = pt.fit(MELONS, algorithm="id3").plot_regions(data=MELONS, language="zh")
    assert "决策树还用到其他属性" in chart.to_svg()


def test_an_unknown_language():
    with pytest.raises(pt.PlaintreeError, match="'en' or 'zh'"):
        pt.steps(MELONS, language="fr")


@pytest.mark.parametrize(
    ("algorithm", "words"), [("auto", "样本太少（17 个）"), ("cart", "只有 17 个")]
)
def test_the_notes_of_a_small_fit_are_translated(algorithm, words):
    steps = pt.steps(MELONS, algorithm=algorithm, language="zh")
    assert not english_in(str(steps))
    assert words in steps.tree.to_text(language="zh")
    assert steps.tree.notes[0].isascii()
