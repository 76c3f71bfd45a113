from collections import Counter

import numpy as np
import pytest

import plaintree as pt

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")


def values(part, name):
    series = part.read(name)
    if hasattr(series, "codes"):
        return [series.levels[code] if code >= 0 else None for code in series.codes]
    return series.values.tolist()


def table(n_rows=200):
    x = np.random.default_rng(0).random(n_rows)
    return {"x": x, "y": ["bad" if row % 10 == 0 else "good" for row in range(n_rows)]}


def test_each_row_is_in_one_part_and_each_class_has_its_share():
    training, held_out = pt.hold_out(table())
    assert sorted(values(training, "x") + values(held_out, "x")) == sorted(table()["x"])
    assert Counter(values(held_out, "y")) == {"bad": 5, "good": 45}
    assert values(pt.hold_out(table())[1], "x") == values(held_out, "x")
    assert values(pt.hold_out(table(), seed=1)[1], "x") != values(held_out, "x")


def test_a_part_gives_the_tree_that_its_rows_do():
    training, held_out = pt.hold_out(table(), share=0.3)
    plain = {name: values(training, name) for name in "xy"}
    tree = pt.fit(training, algorithm="cart", min_split=2)
    assert str(tree) == str(pt.fit(plain, algorithm="cart", min_split=2))
    assert tree.score(held_out).n_rows == 60


def test_a_group_stays_on_one_side():
    data = {"patient": np.arange(200) // 5} | table()
    training, held_out = pt.hold_out(data, groups="patient")
    assert not set(values(training, "patient")) & set(values(held_out, "patient"))


@pytest.mark.parametrize("role", ["counts", "weights"])
def test_a_table_of_counts_is_parted_as_its_repeated_rows_are(role):
    data = {"x": list("aabb"), "n": [40, 8, 12, 60], "y": list("uvuv")}
    training, held_out = pt.hold_out(data, **{role: "n"})
    assert np.add(values(training, "n"), values(held_out, "n")).tolist() == data["n"]
    assert sum(values(held_out, "n")) == 30


def test_values_for_each_row_become_columns():
    x, weights = table()["x"], np.linspace(0.5, 2, 200)
    training, _ = pt.hold_out(x[:, None], x > 0.5, weights=weights, columns=["x"])
    assert values(training, "target") == [each > 0.5 for each in values(training, "x")]
    assert values(training, "weights") == weights[np.isin(x, values(training, "x"))].tolist()


@pytest.mark.parametrize(("share", "message"), [(1, "share must be"), (0.001, "holds out none")])
def test_a_share_that_leaves_a_part_empty_is_refused(share, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        pt.hold_out(table(), share=share)


def test_test_rows_are_counted_as_the_training_rows_are():
    data = {"x": list("aabb"), "n": [40, 8, 12, 60], "y": list("uvuv")}
    training, held_out = pt.hold_out(data, counts="n")
    assert pt.evaluate(training, test=held_out, counts="n").n_rows == 30
