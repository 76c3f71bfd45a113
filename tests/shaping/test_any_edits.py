"""After any sequence of edits, every figure is true and everything still works."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

import plaintree as pt
from tests.export.engines import check
from tests.mixed import mixed_table
from tests.shaping.by_hand import as_columns, assert_counts_are_true, assert_monotone

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

REFUSALS = "does not part|finds no split|No row of|cannot grow|in no group|has . branches|a cut"
FACTORS = {"small": 3.0, "large": 0.5}
FITS = [
    ("label", {"algorithm": "id3", "max_depth": 2}),
    ("label", {"algorithm": "c45", "weights": "w", "max_depth": 3}),
    ("label", {"algorithm": "cart", "class_weight": FACTORS, "weights": "w"}),
    ("label", {"algorithm": "cart", "costs": {("small", "large"): 4}}),
    ("label", {"algorithm": "auto"}),
    ("label", {"algorithm": "auto", "class_weight": FACTORS}),
    ("amount", {"algorithm": "cart", "weights": "w"}),
    ("amount", {"algorithm": "auto", "max_leaves": 8}),
    ("amount", {"algorithm": "cart", "monotone": {"size": 1, "grade": 1}, "surrogates": 2}),
    ("label", {"algorithm": "auto", "monotone": {"size": 1, "day": -1}, "positive": "large"}),
    ("amount", {"algorithm": "cart", "exposure": "years", "weights": "w"}),
    ("amount", {"algorithm": "auto", "exposure": "years", "monotone": {"size": 1}}),
]


def table_for(target, options, seed, n_rows):
    frame = mixed_table(n_rows, target, seed)
    if seed % 2:  # Other data, with a new level and integers between the old ones.
        frame.loc[frame.index % 7 == 0, "colour"] = "pink"
        frame["serial"] = frame["serial"] * 2 - 2**60 - 1
    if "exposure" in options:
        frame.insert(0, "years", (rng := np.random.default_rng(seed)).uniform(0.1, 2, n_rows))
        frame[target] = rng.poisson(frame["years"] * np.exp(frame[target] / 2 - 2))
    if "weights" in options:
        frame.insert(0, "w", np.random.default_rng(seed).uniform(0.2, 3, n_rows))
    return frame


def weights_of(frame, target, options):
    weights = frame["w"] if "weights" in options else pd.Series(1.0, frame.index)
    factors = options.get("class_weight", {})
    return weights * frame[target].map(lambda label: factors.get(label, 1.0))


def random_at(rng, frame, name, n_groups):
    values = frame[name].dropna()
    if name == "colour" or (name == "grade" and rng.random() < 0.5):
        levels = rng.permutation(sorted(set(values))).tolist()
        return [levels[group::n_groups] for group in range(n_groups)]
    return values.iloc[rng.integers(len(values))]


def random_edit(rng, tree, frame):
    """The edited tree, and the node from which its gains were measured afresh."""
    model, node = tree._model, int(rng.integers(tree.n_nodes))
    name = str(rng.choice(tree.columns))
    kind = rng.choice(["best", "given", "move", "move", "collapse", "grow", "refit"])
    if kind == "best":
        return tree.split(node, name, frame), node
    if kind == "given":
        return tree.split(node, name, frame, random_at(rng, frame, name, rng.integers(2, 4))), node
    if kind == "grow":
        other = ["cart", "auto", "c45"][rng.integers(3 if tree.classes else 2)]
        algorithm = rng.choice([tree.algorithm, other])
        return tree.grow(node, frame, max_depth=2, algorithm=str(algorithm)), None
    if kind == "refit" or not model.children(node):
        return tree.refit(frame), None
    if kind == "collapse":
        return tree.refit(frame).collapse(node), None
    at = random_at(rng, frame, model.split_at(node).column.name, len(model.children(node)))
    return tree.move_cut(node, at, frame), node


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("target", "options"), FITS)
def test_counts_equal_a_recount_and_exports_equal_predict(target, options, seed, tmp_path):
    rng = np.random.default_rng(seed)
    frames = [table_for(target, options, *each) for each in ((0, 300), (1, 60))]
    tree, n_done = pt.fit(frames[0], target, **options), 0
    while n_done < 8:
        frame, before = frames[rng.random() < 0.3], str(tree)
        try:
            edited, fresh = random_edit(rng, tree, frame)
        except pt.PlaintreeError as error:
            assert re.search(REFUSALS, str(error))
            continue
        finally:
            assert str(tree) == before
        n_done += 1
        assert_counts_are_true(edited, frame, weights_of(frame, target, options), fresh)
        assert_monotone(edited, frames[0], options.get("monotone", {}), rng)
        edited.save(tmp_path / "tree.json")
        tree = pt.load(tmp_path / "tree.json")
        assert str(tree) == str(edited)
        columns = as_columns(pd.concat(frames).drop(columns=target).tail(110))
        for engine in ("python", "sqlite"):
            check(tree, columns, engine)
        assert len(tree.rules()) >= 1 and tree.to_dot() and tree.to_dict() is not None
        assert np.isfinite(tree.importances().to_frame().select_dtypes("number")).all(axis=None)
    assert pickle.loads(pickle.dumps(tree)).edits == tree.edits != []
    assert str(tree.explain({name: cells[0] for name, cells in columns.items()}))
    assert tree.pruning_path() and str(tree.interactions())
    assert "exposure" in options or str(tree.outliers(frames[0]))
    tree.plot(tmp_path / "tree.svg")
    tree.report(tmp_path / "tree.html")
    assert "nan" not in (tmp_path / "tree.svg").read_text().replace("dominant", "")


@pytest.mark.parametrize(("target", "options"), FITS)
def test_the_training_rows_change_nothing_in_a_refit(target, options):
    frame = table_for(target, options, 0, 300)
    tree = pt.fit(frame, target, **options)
    again = tree.refit(frame.sample(frac=1, random_state=0))
    assert (str(again), again.edits) == (str(tree), [])


@pytest.mark.parametrize(("target", "options"), FITS)
def test_a_refit_keeps_each_row_in_its_place(target, options):
    frame, other = table_for(target, options, 0, 300), table_for(target, options, 1, 25)
    tree = pt.fit(frame, target, **options)
    again = tree.refit(other)
    assert_counts_are_true(again, other, weights_of(other, target, options), gains_from=0)
    assert (again.apply(other) == tree.apply(other)).all()
    assert (again._model.nodes["competitor_column"] == -1).all()
    np.testing.assert_allclose(again.refit(frame)._model.values, tree._model.values, atol=1e-9)


@pytest.mark.parametrize(("target", "options"), FITS)
def test_each_candidate_is_what_splitting_gives(target, options):
    frame = table_for(target, options, 0, 300)
    tree = pt.fit(frame, target, **options)
    for node in (0, 1, int(np.flatnonzero(tree._model.rows.sum(axis=1) > 20)[-1])):
        candidates = tree.candidates(node, frame)
        gains = [each.gain for each in candidates]
        assert gains == pytest.approx(sorted(gains, reverse=True))
        assert str(candidates) and len(candidates.to_frame()) == len(candidates)
        for each in candidates:
            split = tree.split(node, each.column, frame, each.at)
            model = split._model
            assert str(split) == str(tree.split(node, each.column, frame))
            assert model.nodes["gain"][node] == pytest.approx(each.gain, abs=1e-9)
            rows = model.rows[model.children(node)].sum(axis=1)
            assert sum(each.rows) + each.blanks == pytest.approx(rows.sum())
            assert each.blanks or each.rows == pytest.approx(rows)
            others = [other for other in candidates if other is not each and other.gain > 0]
            named = [(each.column.name, each.gain) for each in model.competitors_at(node)]
            assert named == [(other.column, other.gain) for other in others[:3]]
