"""Every view gives real counts, names any other figure, and speaks of a rare class's risk."""

import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import plaintree as pt
from plaintree.cli import main
from tests.corpus import EXAMPLES
from tests.render.test_picture import SVG, shown
from tests.render.trees import tennis, unpruned

SMALL = {"algorithm": "cart", "criterion": "entropy", "prune": False, "min_leaf": 150}


@pytest.fixture(scope="module")
def credit():
    chance = np.random.default_rng(0)
    score, debt, noise = chance.random((3, 4000)).round(2)
    is_bad = chance.random(4000) < 0.01 + 0.2 * (1 - score) ** 2 * debt * 2
    outcome = np.where(is_bad, "bad", "good")
    return pd.DataFrame({"score": score, "debt": debt, "noise": noise, "outcome": outcome})


@pytest.fixture(scope="module")
def all_good(credit):
    tree = pt.fit(credit, max_leaves=5, ignore="noise", **SMALL)
    assert set(tree.predict(credit)) == {"good"} and tree.n_leaves == 5
    return tree


def views(tree, **options):
    """Each view as plain text."""
    lines = ET.fromstring(tree.plot(max_depth=None, **options).to_svg()).iter(f"{SVG}text")
    return {
        "text": tree.to_text(**options),
        "picture": " ".join(line.text for line in lines),
        "rules": str(tree.rules(**options)),
        "dot": tree.to_dot(**options).replace("\\n", " "),
        "mermaid": re.sub(r"#(\d+);", lambda code: chr(int(code[1])), tree.to_mermaid(**options)),
    }


def counts_by_leaf(tree, table, label):
    is_label = table.iloc[:, -1] == label
    return is_label.groupby(tree.apply(table)).agg(["sum", "size"]).itertuples()


def test_a_smoothed_probability_never_passes_for_a_count():
    model = tennis()._model
    tree = pt.Tree(replace(model, values=0.8 * model.values + 0.2 * model.values[0]))
    row = {"outlook": "overcast", "humidity": "high", "wind": "weak"}
    assert tree.predict_proba(row)[1] == pytest.approx(0.9286, abs=1e-4)
    assert tree.rules()[0].confidence == pytest.approx(0.9286, abs=1e-4)
    told = views(tree) | {
        "explain": str(tree.explain(row)),
        "table": tree.rules().to_markdown(),
        "marked": " ".join(shown(tree.plot(highlight=row), "legend")[0]),
    }
    for name, text in told.items():
        assert "4 of 4" in text or name in ("table", "marked"), name
        assert "% of 4" not in text and "93%" not in text, name
        assert "92.9%" not in text or "smoothed" in text, name
    assert "| correct | smoothed confidence | smoothed lift |" in told["table"]
    odd = tree.outliers([row | {"play": "no"}])
    assert re.search(r"smoothed probability.*\n.*7\.1%.* 0 of 4", str(odd))


def test_the_default_tree_of_play_tennis_gives_counts():
    text = str(pt.fit(EXAMPLES / "play-tennis.csv"))
    assert "4 of 4" in text and "% of" not in text


@pytest.mark.parametrize("options", [{}, {"class_weight": "balanced"}, {"positive": "good"}])
@pytest.mark.parametrize("learner", [{"min_leaf": 150}, SMALL], ids=["auto", "cart"])
def test_rates_and_lifts_equal_a_recount(credit, learner, options):
    tree = pt.fit(credit, max_leaves=5, **learner, **options)
    name, told, rules = tree.positive, views(tree), {rule.node: rule for rule in tree.rules()}
    usual = (credit["outcome"] == name).mean()
    for node, events, rows in counts_by_leaf(tree, credit, name):
        rate = events / rows
        for view, text in told.items():
            assert f"{events:,} of {rows:,}" in text, view
            assert f"{rate:.1%} {name}" in text and f"lift {rate / usual:.2f}" in text, view
        rule = rules[node]
        assert (rule.events, rule.rate, rule.rate_lift) == pytest.approx(
            (events, rate, rate / usual)
        )
    for view, text in told.items():
        assert ("weighted" in text) == ("class_weight" in options), view


def test_a_weighted_figure_says_so_wherever_it_stands(credit):
    tree = pt.fit(credit, max_leaves=4, class_weight="balanced", **SMALL)
    results = [tree.explain(credit.iloc[0]), tree.outliers(credit), tree.importances()]
    assert all("weighted" in str(each) for each in (*results, tree.interactions()))
    numbers = unpruned({"x": [1, 1, 2], "y": [0.5, 1.5, 9.5]}, "cart", weights=[3, 1, 1])
    assert all("weighted" in text for text in views(numbers).values())


def test_a_darker_leaf_has_a_higher_rate_and_the_legend_has_the_scale(all_good):
    picture, rates = all_good.plot(), {rule.node: rule.rate for rule in all_good.rules()}
    leaves = sorted(
        (p for p in picture._scene.parts if p.role == "leaf"), key=lambda p: rates[p.node]
    )
    lightness = [sum(bytes.fromhex(leaf.part.shapes[1].fill[1:])) for leaf in leaves]
    assert lightness == sorted(lightness, reverse=True) and len(set(lightness)) >= 4
    legend = shown(picture, "legend")[0]
    assert {"Rate of bad:", "0%", f"{max(rates.values()):.1%}"} <= set(legend)
    assert "Every leaf predicts good." in " ".join(legend)
    assert len(set(re.findall(r'n\d+ \[label=.*fillcolor="(#\w+)"', all_good.to_dot()))) >= 4


def test_permutation_importance_is_the_fall_in_the_auc_of_the_risk(all_good, credit):
    def auc(table):
        return roc_auc_score(credit["outcome"] == "bad", all_good.predict_proba(table)[:, 0])

    found = all_good.importances(credit, repeats=1, seed=3)
    order = np.random.default_rng(3).permutation(len(credit))
    shuffled = credit.assign(score=credit["score"].to_numpy()[order])
    assert (found.score, found.baseline) == ("AUC", pytest.approx(auc(credit)))
    assert found["score"] == pytest.approx(auc(credit) - auc(shuffled)) and found["score"] > 0.05
    assert all_good.importances(credit[credit["outcome"] == "good"]).score == "accuracy"


def test_the_rules_of_a_class_that_no_leaf_predicts_are_those_that_raise_its_rate(all_good, credit):
    usual = (credit["outcome"] == "bad").mean()
    rates = {node: bad / rows for node, bad, rows in counts_by_leaf(all_good, credit, "bad")}
    raised = sorted((node for node in rates if rates[node] > usual), key=lambda node: -rates[node])
    for order in ("rate", "lift"):
        rules = all_good.rules(label="bad", sort=order)
        assert [rule.node for rule in rules] == raised != []
        assert "No leaf predicts bad" in str(rules)
    assert list(rules.to_frame()["rate"]) == pytest.approx([rates[node] for node in raised])


def test_one_of_three_classes_can_lead():
    tree = unpruned({"x": list("llllrr"), "y": list("aabcbb")}, positive="c")
    assert all("25.0% c" in text for text in views(tree).values())
    assert "y = a; the probability of c is 25%" in str(tree.explain({"x": "l"}))


def test_a_cut_off_and_edits_are_stated(all_good, credit):
    tree = all_good.with_cutoff(0.08).collapse(2)
    told = views(tree) | {"explain": str(tree.explain(credit.iloc[0]))}
    for view, text in told.items():
        assert "predicts bad where its probability is at least 8%" in text, view
        assert "Edited by hand" in text, view
    assert {rule.prediction for rule in tree.rules(label="bad")} == {"bad"}


def test_every_view_can_show_the_numbers_that_apply_gives(tmp_path, capsys):
    tree = tennis()
    node = tree.apply({"outlook": "sunny", "humidity": "high"})
    told = views(tree, node_numbers=True)
    assert re.search(rf"(?m)^#{node} .*humidity = high", told["text"])
    assert f"#{node} · 3 of 3" in told["picture"]
    assert f"(node {node}): 3 of 3" in told["rules"]
    assert f"#{node} play = no" in told["dot"] and f"#{node}<br>play = no" in told["mermaid"]
    assert f"| 4 | {node} |" in tree.rules(node_numbers=True).to_markdown()
    assert not any(re.search(rf"#{node}\b|node {node}", text) for text in views(tree).values())
    tree.save(model := tmp_path / "tree.json")
    for command in ("show", "rules", "plot", "export --to dot"):
        with pytest.raises(SystemExit):
            main([*command.split(), str(model), "--node-numbers"])
        assert re.search(rf"(#|node ){node}\b", capsys.readouterr().out), command


def towns(count):
    names = [f"Town number {number:04}" for number in range(count)]
    table = {"town": names * 2, "y": ["a", "b"] * count}
    return names, table, unpruned(table, "cart", categorical="town")


def test_a_group_of_50_towns_is_wrapped_whole_or_counted():
    names, table, tree = towns(100)
    odd = table | {"y": table["y"][::-1]}
    whole = [str(tree), str(tree.rules())]
    brief = [str(tree.explain({"town": names[0]})), str(tree.outliers(odd, top=1))]
    for text in (*whole, *brief):
        assert max(len(line) for line in text.splitlines() if "Town" in line) <= 120
    assert all(name in text for name in names for text in whole)
    for text in brief:
        listed, more = re.search(r"\{(.*) and (\d+) more\}", text).groups()
        assert len(listed.split(", ")) + int(more) == 50
    assert names[98] in tree.outliers(odd, top=1)[0].path


def test_a_group_of_thousands_is_cut_short_but_the_rules_have_it_all():
    names, _, tree = towns(2000)
    assert len(str(tree).splitlines()) < 80 and "The rules list every value" in str(tree)
    assert names[-1] in str(tree.rules())


def test_a_leaf_gives_its_probability_where_its_counts_suggest_another_answer():
    model = unpruned({"x": list("llllllllrr"), "y": list("aaaaaaabbb")})._model
    tree = pt.Tree(replace(model, values=0.2 * model.values + 0.8 * model.values[0]))
    assert "a, 0 of 2 (0%), smoothed probability 56%" in str(tree)
    assert all(views(tree)[view].count("smoothed probability") == 1 for view in ("text", "dot"))
