"""Whatever the levels and whatever the text, each export finds the level that `predict` finds."""

import random
from dataclasses import replace

import pytest

import plaintree as pt
from plaintree.data.schema import Column, Notation
from plaintree.tree.model import BLEND, STOP
from tests.export.engines import EMBEDDED, SERVERS, check
from tests.export.models import among, build, leaf, split

MARKERS = ("n.k.", "-999")
WORDS = ["Gold", "no", "AA", "M", "Café", "Straße", "Мост", "晴", "007", "7", "1.10", "New York"]
WORDS += ["?", "", "NA", "true", "1", "n.k.", "-999", "a_b%", "Istanbul", "Kind"]
CHANGES = [str, str, str.upper, str.lower, str.title, str.swapcase]
CHANGES += [" {}".format, "{}\xa0".format, "\t{} ".format, "{}.".format, "{}\u3000".format]


@pytest.mark.parametrize("engine", ["python", *EMBEDDED, *SERVERS])
@pytest.mark.parametrize("seed", range(8))
def test_any_text_takes_the_same_branch(engine, seed):
    draw = random.Random(seed)
    texts = list(dict.fromkeys(change(word) for word in WORDS for change in CHANGES))
    drawn = [*draw.sample(WORDS, 8), *draw.sample(texts, 8)]
    levels = {text for text in drawn if text.strip() not in MARKERS}
    levels = tuple(sorted(levels)) if seed else (False, True)
    spellings = {text: draw.choice([None, levels[0]]) for text in ("Gold.", "晴\u3000") if seed}
    test = among(0, range(len(levels)), blank=draw.choice([0, -1]), unseen=draw.choice([1, STOP]))
    root = split(test, *(leaf(n, 3) for n in range(len(levels))), fallback=BLEND)
    model = build([Column("x", "category" if seed else "boolean", levels)], root)._model
    notation = Notation(MARKERS, spellings={"x": spellings})
    tree = pt.Tree(replace(model, schema=replace(model.schema, notation=notation)))
    check(tree, {"x": [*texts, None]}, engine)
    check(tree, {"x": [0, 1, 7, -999, None]}, engine)
