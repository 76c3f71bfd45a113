"""auto gives one tree, whether its table is in memory or read in batches."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from plaintree.batch import backend, growing
from plaintree.learn import held_out
from tests.batch.tables import assert_same, few_valued, write_parts
from tests.corpus import EXAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

ANY_TASK = [{}, {"max_leaves": 6}, {"simplicity": 0.001, "seed": 3}, {"min_leaf": 9}]
CLASSIFYING = [{"class_weight": "balanced"}, {"costs": {("c0", "c1"): 4}}]


def with_blank_targets(table, seed):
    blank = np.random.default_rng(seed).random(len(table)) < 0.05
    target = pa.array(table["y"].to_numpy(), mask=blank)
    return table.set_column(table.num_columns - 1, "y", target)


def assert_one_tree(data, table, **options):
    in_batches, in_memory = pt.fit(data, out_of_core=True, **options), pt.fit(table, **options)
    assert_same(in_batches, in_memory)
    assert in_batches.notes == in_memory.notes
    return in_memory


@pytest.mark.parametrize("name", ["play-tennis.csv", "loans.csv"])
def test_the_examples(name):
    assert assert_one_tree(EXAMPLES / name, EXAMPLES / name).n_leaves > 2


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10_000),
    n_rows=st.integers(12, 40) | st.integers(40, 2500),
    n_classes=st.sampled_from([0, 2, 3]),
    blanks=st.sampled_from([0, 0.15]),
    weighted=st.booleans(),
    draw=st.data(),
)
def test_any_small_table(tmp_path_factory, seed, n_rows, n_classes, blanks, weighted, draw):
    table = with_blank_targets(few_valued(seed, n_rows, n_classes=n_classes, blanks=blanks), seed)
    smooth = table["tied"].to_numpy() + np.random.default_rng(seed).normal(size=n_rows)
    table = table.add_column(0, "smooth", pa.array(smooth, from_pandas=True))
    options = draw.draw(st.sampled_from(ANY_TASK + CLASSIFYING * bool(n_classes)))
    options = options | ({"weights": "w"} if weighted else {"ignore": "w"})
    cuts = draw.draw(st.lists(st.integers(0, n_rows), max_size=4))
    assert_one_tree(write_parts(table, tmp_path_factory.mktemp("parts"), cuts), table, **options)


@settings(max_examples=30)
@given(
    seed=st.integers(0, 10_000),
    n_classes=st.sampled_from([0, 2, 3]),
    weighted=st.booleans(),
    draw=st.data(),
)
def test_any_long_table_of_few_values(tmp_path_factory, seed, n_classes, weighted, draw):
    """The limits are lowered, so that 900 rows count as long."""
    table = with_blank_targets(few_valued(seed, 900, n_classes=n_classes, blanks=0.1), seed)
    options = draw.draw(st.sampled_from(ANY_TASK + CLASSIFYING * bool(n_classes)))
    options = options | ({"weights": "w"} if weighted else {"ignore": "w"})
    pattern = write_parts(table, tmp_path_factory.mktemp("parts"), [301])
    grown, grow = [], growing.BatchGrower.grow
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(growing.BatchGrower, "grow", lambda self: grown.append(1) or grow(self))
        patch.setattr(held_out, "_ROWS_TO_GROW_AGAIN", 100)
        for module in (held_out, backend):
            patch.setattr(module, "MANY_ROWS", 100)
        assert_one_tree(pattern, table, **options)
    assert grown


def test_a_few_rows_in_fewer_bins(tmp_path):
    columns = {"x": range(24), "colour": ["red", "green", "blue", None] * 6}
    table = pa.table(columns | {"y": ["a", "b", "c", "c"] * 6})
    tree = pt.fit(write_parts(table, tmp_path), out_of_core=True, bins=4)
    assert list(tree.predict(table)) == table["y"].to_pylist()
    assert "quantile bins" in tree.notes[-1]
