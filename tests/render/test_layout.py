from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from plaintree.render.layout import SIBLING_GAP, tidy
from plaintree.render.scene import Text
from tests import corpus
from tests.render.trees import hostile, made_up


def overlaps(boxes):
    """The pairs of (left, top, right, bottom) that share any area, found by trying them all."""
    left, top, right, bottom = np.array(boxes).reshape(-1, 4).T
    crosses = (left[:, None] < right - 0.01) & (top[:, None] < bottom - 0.01)
    return np.argwhere(np.triu(crosses & crosses.T, 1)).tolist()


def assert_tidy(picture):
    scene = picture._scene
    parts = [each for each in scene.parts if each.role != "ribbon"]
    boxes = [(p.x, p.y, p.x + p.part.width, p.y + p.part.height) for p in parts]
    assert overlaps(boxes) == []
    assert np.min(boxes) >= 0
    assert np.all(np.max(boxes, axis=0)[2:] <= (scene.width, scene.height))
    for part in (each.part for each in parts):
        texts = [shape for shape in part.shapes if isinstance(shape, Text)]
        lines = [(t.x, t.y - 0.8 * t.size, t.x + t.width, t.y + 0.2 * t.size) for t in texts]
        assert len(lines) == 1 or overlaps(lines) == []
        for left, top, right, bottom in lines:
            assert min(left, top) >= 0 and right <= part.width + 0.01 and bottom <= part.height


def test_the_check_sees_an_overlap():
    assert overlaps([(0, 0, 2, 2), (2, 0, 4, 2), (3, 1, 5, 3)]) == [[1, 2]]


@corpus.each_set(corpus.CLASSIFICATION + corpus.REGRESSION)
def test_no_two_boxes_or_labels_overlap_on_the_corpus(name):
    table = corpus.load(name)
    for algorithm in ("cart", "c45" if name in corpus.CLASSIFICATION else "auto"):
        tree = pt.fit(table, algorithm=algorithm)
        assert_tidy(tree.plot(max_depth=None, direction="down"))
        assert_tidy(tree.plot(max_depth=3, direction="right", data=table, title=name))


@pytest.mark.parametrize("direction", ["down", "right"])
@pytest.mark.parametrize("seed", range(4))
def test_nothing_overlaps_in_trees_of_any_shape(seed, direction):
    tree = made_up(seed, n_splits=12 * seed, n_classes=[2, 0, 11][seed % 3])
    assert_tidy(tree.plot(direction=direction, max_depth=None))
    assert_tidy(tree.plot(direction=direction, max_depth=2, title="A long title " * 20))
    assert_tidy(hostile().plot(direction=direction))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 99), st.integers(10, 200)), max_size=40))
def test_tiers_keep_their_order_and_parents_are_centred(growth):
    children, breadths = {0: []}, {0: 50}
    for node, (choice, breadth) in enumerate(growth, 1):
        children[choice % node].append(node)
        children[node], breadths[node] = [], breadth
    centres = tidy(children, breadths)
    assert min(centres[node] - breadths[node] / 2 for node in children) == pytest.approx(0)
    tier = [0]
    while tier:
        for first, second in pairwise(tier):
            gap = centres[second] - centres[first] - (breadths[first] + breadths[second]) / 2
            assert gap >= SIBLING_GAP - 1e-9
        for node in filter(children.get, tier):
            ends = centres[children[node][0]], centres[children[node][-1]]
            assert centres[node] == pytest.approx(sum(ends) / 2)
        tier = [child for node in tier for child in children[node]]


def test_a_leaf_between_two_subtrees_sits_midway():
    children = {0: [1, 2, 3], 1: [4, 5, 6], 2: [], 3: [7, 8, 9]} | {n: [] for n in range(4, 10)}
    centres = tidy(children, dict.fromkeys(children, 40))
    assert centres[2] == centres[0]


def test_a_chain_5000_deep_is_drawn_whole():
    svg = made_up(0, 5_000, n_classes=2, chain=True).plot(max_depth=None).to_svg()
    assert svg.count('class="leaf"') == 5_001
