"""Random edits on every kind of column: the chart, the preview, the file and the script agree."""

import random

import numpy as np
import pytest

import plaintree as pt

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")


def every_kind(target):
    chance, n_rows = np.random.default_rng(0), 240
    x = chance.normal(size=n_rows)
    signal = x + chance.normal(size=n_rows)
    targets = {
        "number": signal - 1,
        "two": signal > 0,
        "three": np.array(["a", "b", "c"])[np.digitize(signal, [-0.5, 0.5])],
    }
    return {
        "x": np.where(chance.random(n_rows) < 0.1, np.nan, x),
        "few": chance.integers(0, 5, n_rows),
        "large": 2**60 + chance.integers(0, 40, n_rows) * 3,
        "day": np.datetime64("2024-01-01") + chance.integers(0, 300, n_rows),
        "moment": np.datetime64("2024-01-01T00:00:00") + chance.integers(0, 10**6, n_rows),
        "wait": chance.integers(0, 10**4, n_rows).astype("m8[s]"),
        "flag": chance.random(n_rows) < 0.5,
        "colour": chance.choice(np.array(["red", "blue", "green", None]), n_rows),
        "town": np.array([f"t{each}" for each in chance.integers(0, 9, n_rows)]),
        "size": chance.choice(["low", "mid", "high"], n_rows),
        "weight": chance.uniform(0.5, 2, n_rows),
        "y": targets[target],
    }


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("two", {"class_weight": "balanced"}),
        ("three", {"algorithm": "c45"}),
        ("two", {"algorithm": "id3", "max_depth": 2}),
        ("number", {"algorithm": "cart", "weights": "weight"}),
        ("number", {}),
    ],
)
def test_any_edits(serve, target, options):
    data, chance = every_kind(target), random.Random(0)
    editor = serve(data, "y", ordered={"size": ["low", "mid", "high"]}, **options)
    n_columns = len(editor.tree.columns)
    for column in range(n_columns):
        where = {"node": 0, "column": column}
        opened = editor.ask("column", **where)
        assert (
            editor.ask("preview", **where, at=opened["at"])["branches"]
            == opened["preview"]["branches"]
        )
        place = chance.randrange(len(opened["stops"]))
        stop = opened["stops"][place]
        at = stop["text"]
        if opened["levels"]:
            at = [int(level > place) for level in range(len(opened["levels"]))]
        preview = editor.ask("preview", **where, at=at)
        assert preview["cuts"] == pytest.approx([stop["place"]])
        rows = [float(row[1]) for row in preview["branches"]["rows"][:2]]
        if editor.tree.columns[column] not in ("x", "colour"):  # Those have blanks.
            assert rows[0] / sum(rows) == pytest.approx(stop["place"])
        editor.edit("split", **where, at=at)
        assert editor.tree._model.rows[1:3].sum(axis=1).round().tolist() == rows
        assert editor.ask("column", **where)["preview"]["branches"] == preview["branches"]
    for _ in range(8):
        node = chance.randrange(editor.tree.n_nodes)
        if candidates := editor.ask("node", node=node)["candidates"]:
            where = {"node": node, "column": chance.choice(candidates)["column"]}
            editor.edit("split", **where, at=editor.ask("column", **where)["best"])
        if chance.random() < 0.2:
            editor.edit("undo")
    editor.assert_script_rebuilds(data=data)


@pytest.mark.parametrize(("name", "at"), [("x", "missing"), ("colour", [0, 0, 0])])
def test_blanks_can_be_set_apart(serve, name, at):
    data = every_kind("two")
    editor = serve(data, start="leaf")
    where = {"node": 0, "column": editor.tree.columns.index(name)}
    editor.edit("split", **where, at=at)
    conditions = [rule.condition for rule in editor.tree.rules()]
    assert conditions == [f"{name} is not missing", f"{name} is missing"]
    assert editor.ask("column", **where)["at"] == at
    editor.assert_script_rebuilds(data=data)


@pytest.mark.parametrize("role", ["counts", "weights"])
def test_a_table_of_counts_is_edited_as_its_repeated_rows(serve, role):
    data = {"x": list("aabb"), "n": [40, 8, 12, 60], "y": list("uvuv")}
    editor = serve(data, start="leaf", **{role: "n"})
    editor.edit("split", node=0, column=0, at=[0, 1])
    assert [row[1] for row in editor.ask("node", node=0)["figures"]["rows"]] == ["90", "30"]
    editor.assert_script_rebuilds(data=data)
    assert serve(data, **{role: "n"}).ask("segments") == editor.ask("segments")


def test_values_for_each_row_are_asked_for_by_name(serve):
    x = np.random.default_rng(0).random((80, 2))
    given = {"data": x, "target": x[:, 0] > 0.5, "weights": 1 + x[:, 1]}
    editor = serve(**given)
    editor.edit("split", node=1, column=1, at="0.5")
    editor.assert_script_rebuilds(**given)


@pytest.mark.parametrize(
    "options",
    [{"exposure": "years"}, {"task": "regression", "monotone": {"age": -1}, "first_split": "age"}],
)
def test_the_options_of_the_whole_tree_last_through_edits_and_a_restart(serve, options):
    chance = np.random.default_rng(0)
    age, years = chance.integers(18, 80, 600), chance.uniform(0.2, 1, 600)
    claims = chance.poisson(years * (0.3 + 2.0 * (age < 30) + (age < 50)))
    data = {"age": age, "kind": chance.choice(["a", "b"], 600), "years": years, "claims": claims}
    editor = serve(data, start="leaf", **options)
    editor.edit("split", node=0, column=0, at="49")
    editor.edit("grow", node=1, leaves="2")
    editor.ask("column", node=2, column=1)
    held_out = editor.assert_script_rebuilds(data=data)["held_out"]
    by_node = {each.node: each for each in editor.tree.segments(held_out)}
    name, rows, figure = editor.ask("node", node=2)["figures"]["rows"][1]
    assert (name, int(rows)) == ("Held out", by_node[2].rows)
    assert float(figure) == pytest.approx(
        getattr(by_node[2], "rate" if "exposure" in options else "mean"), rel=1e-3
    )
    assert serve(data, start="leaf", **options).ask("segments") == editor.ask("segments")


def test_a_tree_that_was_typed_takes_its_counts_from_the_data(serve):
    typed = pt.from_dict({"outlook": {"sunny": "no", "overcast": "yes", "rain": "yes"}})
    editor = serve(pt.example("play-tennis"), "play", model=typed)
    assert sorted(rule.rows for rule in editor.tree.rules()) == [4, 5, 5]
    editor.assert_script_rebuilds()
