"""monotone, first_split, and sizes as shares."""

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from plaintree.kernels import engine
from plaintree.learn import monotone
from tests.mixed import mixed_table
from tests.shaping.by_hand import assert_counts_are_true, assert_monotone, gain_of

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

SIGNS = {"a": 1, "b": -1, "step": 1}


def wavy_table(n_rows, task, seed=0, blanks=0.1):
    """Mostly, but not wholly, in the order of SIGNS. `echo` is a good surrogate for `a`."""
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(size=(3, n_rows))
    step, kind = rng.integers(0, 6, (2, n_rows))
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "echo": a + c / 3, "step": step * 1.0})
    frame["kind"] = np.array(list("uvwxyz"))[kind]
    signal = a + np.sin(3 * a) - b + b * c + np.cos(step * 2) + step / 3 + kind % 3
    signal += rng.normal(size=n_rows)
    targets = {
        "number": signal,
        "two": np.where(signal > 3, "bad", "good"),
        "three": np.array(["good", "fair", "bad"])[np.digitize(signal, [1, 3])],
        "events": rng.poisson(np.exp(signal.clip(-9, 6) / 3)),
    }
    return frame.mask(rng.random(frame.shape) < blanks).assign(y=targets[task])


def task_options(task):
    return {"three": {"positive": "bad"}, "events": {"criterion": "poisson"}}.get(task, {})


@pytest.mark.parametrize("task", ["number", "two", "three", "events"])
@pytest.mark.parametrize(
    ("n_rows", "options"),
    [
        (25, {}),
        (1500, {}),
        (600, {"prune": False}),
        (600, {"max_leaves": 6}),
        (600, {"algorithm": "cart", "cp": 0, "min_leaf": 2, "surrogates": 5}),
        (600, {"algorithm": "cart", "cp": 0.002, "surrogates": 2}),
        (600, {"algorithm": "cart", "cp": "cv"}),
        (600, {"algorithm": "cart", "prune": "reduced_error", "weights": np.arange(600) % 3 + 0.5}),
    ],
)
def test_a_monotone_tree_is_monotone_on_random_pairs(task, n_rows, options):
    frame = wavy_table(n_rows, task)
    tree = pt.fit(frame, monotone=SIGNS, **options, **task_options(task))
    assert tree.n_leaves > 2 or n_rows < 30
    assert_monotone(tree, frame, SIGNS, np.random.default_rng(0))
    if options.get("prune") != "reduced_error":
        assert_counts_are_true(tree, frame)
    other = wavy_table(80, task, seed=1)
    weights = {"weights": np.full(80, 0.5)} if "weights" in options else {}
    assert_monotone(tree.refit(other, **weights), frame, SIGNS, np.random.default_rng(0))


def test_the_same_table_is_not_monotone_by_itself():
    frame = wavy_table(600, "number")
    with pytest.raises(AssertionError):
        assert_monotone(pt.fit(frame, prune=False), frame, SIGNS, np.random.default_rng(0))


@pytest.mark.parametrize("task", ["number", "two", "events"])
def test_the_search_alone_keeps_the_order_on_any_count_of_threads(task):
    frame = wavy_table(15_000, task, blanks=0)
    options = {"algorithm": "cart", "cp": 0, "max_depth": 7, **task_options(task)}
    one, two = (pt.fit(frame, monotone=SIGNS, threads=n, **options) for n in (1, 2))
    assert str(one) == str(two) and one.n_leaves > 8 and "pooled" not in str(one)


@pytest.mark.parametrize("interpreted", [False, True])
@pytest.mark.parametrize("task", ["number", "two", "events"])
def test_each_cut_is_the_best_that_the_bounds_allow(task, interpreted, monkeypatch):
    """Against trying every cut, with each node's bounds worked out here."""
    frame = wavy_table(150, task, blanks=0)[["a", "b", "c", "y"]]
    signs, options = {"a": 1, "b": 1}, {"prune": False, "min_leaf": 4, "max_depth": 3}
    monkeypatch.setattr(monotone, "_MOST_LEAVES_GROWN_TWICE", 0)
    with engine.interpreted(interpreted):
        tree = pt.fit(frame, algorithm="cart", monotone=signs, **options, **task_options(task))
    model, waiting = tree._model, [(0, frame, -np.inf, np.inf)]
    while waiting:
        node, rows, lowest, highest = waiting.pop()
        if not model.children(node):
            continue
        value, gains = (rows.y == "bad" if task == "two" else rows.y), [0]
        for name in "abc":
            for cut in np.sort(rows[name])[4:-3]:
                is_high = rows[name] >= cut
                low, high = value[~is_high].mean(), value[is_high].mean()
                in_bounds = lowest <= min(low, high) and max(low, high) <= highest
                if in_bounds and signs.get(name, 0) * (high - low) >= 0:
                    gains.append(gain_of(model, rows.y, pd.Series(1.0, rows.index), is_high * 1))
        assert model.nodes["gain"][node] == pytest.approx(max(gains))
        test, first = model.split_at(node), model.first_child[node]
        is_high = rows[test.column.name] >= test.cut
        between = (value[is_high].mean() + value[~is_high].mean()) / 2
        is_monotone = test.column.name in signs
        waiting.append((first, rows[~is_high], lowest, between if is_monotone else highest))
        waiting.append((first + 1, rows[is_high], between if is_monotone else lowest, highest))
    assert tree.n_leaves > 3


@pytest.mark.parametrize("algorithm", ["cart", "auto"])
def test_a_grid_of_two_columns_is_monotone_as_it_stands(algorithm):
    """Where a is low and b high, y is above where a is high and b low. No order is broken."""
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 10, (400, 2)), columns=["a", "b"])
    frame["y"] = 3.5 * (frame.a > 4) + 3 * (frame.b > 4) + 4 * ((frame.a > 4) & (frame.b > 4))
    tree = pt.fit(frame, algorithm=algorithm, monotone={"a": 1, "b": 1}, first_split="b")
    by_hand = tree.split(0, "b", frame).split(1, "a", frame).split(2, "a", frame)
    for each in (tree, by_hand):
        np.testing.assert_allclose(each.predict(frame), frame.y, atol=1e-9)
        assert "pooled" not in str(each)


def test_a_large_tree_is_put_in_order_too():
    frame = wavy_table(7000, "number")
    tree = pt.fit(frame, algorithm="cart", prune=False, min_leaf=1, monotone=SIGNS)
    again = tree.refit(wavy_table(2000, "number", seed=1))
    assert again.n_leaves > 256 and "pooled" in again.notes[-1]
    assert_monotone(again, frame, SIGNS, np.random.default_rng(0))


def test_leaves_out_of_order_are_pooled_and_keep_their_counts():
    rising = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1.5, 1.5, 4.5, 4.5]})
    tree = pt.fit(rising, algorithm="cart", min_split=2, monotone={"x": 1})
    pooled = tree.refit({"x": [1, 1, 2, 4], "y": [5.0, 5.0, 5.0, 1.0]})
    assert pooled.predict(rising) == pytest.approx([4, 4, 4, 4])
    assert "node 1 predicts 4 (its rows have 5)" in str(pooled)
    assert pooled.refit(rising).predict(rising).tolist() == rising.y.tolist()


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
@pytest.mark.parametrize("n_rows", [28, 400])
@pytest.mark.parametrize("options", [{}, {"max_leaves": 2}, {"prune": "reduced_error"}])
def test_the_root_tests_the_first_split_however_useless(algorithm, n_rows, options):
    frame = mixed_table(n_rows)
    frame.insert(0, "coin", np.where(np.arange(n_rows) % 2, "heads", "tails"))
    tree = pt.fit(frame, algorithm=algorithm, first_split="coin", min_leaf=3, **options)
    assert list(tree.to_dict()) == ["coin"]
    assert tree.n_leaves > 2 or options or n_rows < 30


@pytest.mark.parametrize("algorithm", ["c45", "cart", "auto"])
def test_the_first_split_stays_where_nothing_predicts(algorithm):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12_000, 3)), columns=list("abc"))
    frame["y"] = np.arange(len(frame)) % 10 == 0
    assert list(pt.fit(frame, algorithm=algorithm, first_split="c").to_dict()) == ["c"]


def test_the_steps_say_that_the_first_split_was_asked_for():
    text = str(pt.steps(pt.example("play-tennis"), first_split="wind"))
    assert "Split on wind, as first_split asks. Its gain is 0.048." in " ".join(text.split())


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_a_share_is_that_many_rows(algorithm):
    frame = mixed_table(300)
    by_share = pt.fit(frame, algorithm=algorithm, min_leaf=0.07, min_split=0.201)
    assert str(by_share) == str(pt.fit(frame, algorithm=algorithm, min_leaf=21, min_split=61))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotone": {"size": 1}}, "name it with positive"),
        ({"monotone": {"colour": 1}}, "have no order"),
        ({"monotone": {"sise": 1}}, "Did you mean 'size'"),
        ({"monotone": {"size": 2}}, "1 or -1"),
        ({"monotone": {"size": 1}, "algorithm": "c45"}, "applies only to auto and cart"),
        ({"first_split": "label"}, "not an input column"),
        ({"first_split": "size", "max_depth": 0}, "cannot be split on 'size'"),
        ({"first_split": "colour", "max_leaves": 3, "algorithm": "id3"}, "makes 4 leaves"),
        ({"min_leaf": 1.5}, "or a share between 0 and 1"),
    ],
)
def test_what_cannot_hold_is_refused(options, message):
    with pytest.raises(pt.PlaintreeError, match=message):
        pt.fit(mixed_table(100), **options)


def test_batches_take_shares_and_refuse_the_rest(tmp_path):
    wavy_table(300, "events").to_csv(path := tmp_path / "table.csv", index=False)
    batched = pt.fit(path, algorithm="cart", min_leaf=0.1, out_of_core=True)
    assert str(batched) == str(pt.fit(path, algorithm="cart", min_leaf=30))
    for options in ({"monotone": SIGNS}, {"first_split": "a"}, {"exposure": "step"}):
        with pytest.raises(pt.PlaintreeError, match="cannot work in batches"):
            pt.fit(path, out_of_core=True, **options)


def test_the_estimators_take_positions():
    frame = wavy_table(400, "number", blanks=0)
    x = frame[["a", "b", "c"]].to_numpy()
    fitted = pt.TreeRegressor(monotone={0: 1}, first_split=2, min_leaf=0.02).fit(x, frame.y)
    line = np.column_stack([np.linspace(-3, 3, 50), np.zeros((50, 2))])
    assert (np.diff(fitted.predict(line)) >= 0).all() and np.ptp(fitted.predict(line)) > 0
