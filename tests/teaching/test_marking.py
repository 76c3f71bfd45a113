import pkgutil
from collections import Counter
from itertools import product
from math import log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from tests.explain.samples import messy

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")

DAYS, MELONS = pt.example("play-tennis"), pt.example("watermelon")
HEAT = {"heat": [40, 48, 60, 72, 80, 90], "play": ["no", "no", "yes", "yes", "yes", "no"]}


def tennis(**branches):
    book = {
        "sunny": {"humidity": {"high": "no", "normal": "yes"}},
        "overcast": "yes",
        "rain": {"wind": {"strong": "no", "weak": "yes"}},
    }
    return {"outlook": {key: each for key, each in (book | branches).items() if each}}


def test_the_trees_of_the_books_are_correct():
    mark = pt.check(tennis(), DAYS)
    assert mark and mark.correct and mark.node is None
    colour = {"青绿": "是", "乌黑": {"触感": {"硬滑": "是", "软粘": "否"}}, "浅白": "是"}
    root = {"蜷缩": "是", "稍蜷": {"色泽": colour}, "硬挺": "否"}
    zhou = {"清晰": {"根蒂": root}, "稍糊": {"触感": {"硬滑": "否", "软粘": "是"}}, "模糊": "否"}
    assert pt.check({"纹理": zhou}, MELONS)
    # 脐部 ties with 根蒂 at 0.458, and then 触感 with 色泽.
    below = {"触感": {"硬滑": "是", "软粘": {"色泽": {"青绿": "是", "乌黑": "否"}}}}
    zhou["清晰"] = {"脐部": {"凹陷": "是", "稍凹": below, "平坦": "否"}}
    assert "there is a tie" in pt.check({"纹理": zhou}, MELONS).reason


def test_a_wrong_column_is_explained_with_the_gains():
    mark = pt.check(tennis(sunny={"temperature": {"hot": "no", "mild": "no", "cool": "yes"}}), DAYS)
    assert (bool(mark), mark.node, mark.path) == (False, 1, "outlook = sunny")
    book = {"humidity": 0.970, "temperature": 0.570, "wind": 0.019}
    assert mark.gains == pytest.approx(book, abs=0.0011)
    assert "temperature, whose gain is 0.571" in mark.reason
    assert "humidity, whose gain is 0.971" in mark.reason
    assert "0.020" in str(mark) and "<table>" in mark._repr_html_()


@pytest.mark.parametrize(
    ("nested", "path", "reason"),
    [
        (tennis(overcast="no"), "outlook = overcast", "says no, but it should say yes"),
        (tennis(rain="yes"), "outlook = rain", "should split on wind"),
        (tennis(overcast=None), "", "no branch for overcast"),
        (tennis(overcast={"wind": {"weak": "yes"}}), "outlook = overcast", "of one class"),
        (tennis(rain={"outlook": {"rain": "yes"}}), "outlook = rain", "cannot split these rows"),
        (tennis(foggy="no"), "outlook = foggy", "No row comes this way"),
        ({"outlook": {"overcast": "yes", "!= overcast": "no"}}, "", "its branches should be"),
        ("yes", "", "should split on outlook"),
    ],
)
def test_each_kind_of_mistake(nested, path, reason):
    mark = pt.check(nested, DAYS)
    assert (mark.correct, mark.path) == (False, path) and reason in mark.reason
    assert "不正确" in str(pt.check(nested, DAYS, language="zh"))


def test_any_cut_between_the_same_rows_is_right():
    def cut_at(first):
        return {"heat": {f"< {first}": "no", f">= {first}": {"heat": {"<=80": "yes", ">80": "no"}}}}

    assert pt.check(cut_at(54), HEAT) and pt.check(cut_at(60), HEAT)
    assert "of 0.459, and the tree's have 0.082" in pt.check(cut_at(65), HEAT).reason


def test_a_tie_between_cuts_or_classes_is_accepted():
    table = {"x": [1, 2, 3], "y": [*"aba"]}
    assert pt.check({"x": {"<= 2": {"x": {"<= 1": "a", "> 1": "b"}}, "> 2": "a"}}, table)
    assert pt.check({"x": {"<= 1": "a", "> 1": {"x": {"<= 2": "b", "> 2": "a"}}}}, table)
    assert all(pt.check(answer, {"x": [*"uu"], "y": [*"ab"]}) for answer in "ab")


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
@pytest.mark.parametrize("seed", range(2))
def test_a_learner_passes_its_own_test(algorithm, seed):
    tables = [messy(seed, 80)] + [messy(seed, 80, regression=True)] * (
        algorithm in ("cart", "auto")
    )
    for table in tables:
        mark = pt.check(pt.fit(table, algorithm=algorithm), table, algorithm=algorithm)
        assert mark, mark


@pytest.mark.parametrize(
    "options", [{"algorithm": "id3"}, {"algorithm": "c45"}, {"algorithm": "cart", "min_split": 2}]
)
@pytest.mark.parametrize("seed", range(6))
def test_a_tree_whose_ties_went_to_the_last_column_is_correct(options, seed):
    table = messy(seed, 40, blanks=0.1 * (seed % 2 and options["algorithm"] != "cart"))
    *inputs, target = table
    backwards = {name: table[name] for name in [*reversed(inputs), target]}
    mark = pt.check(pt.fit(backwards, **options), table, **options)
    assert mark, mark


@pytest.mark.parametrize(("seed", "min_leaf"), [(0, 2), (5, 1)])
def test_a_tie_may_decide_what_pruning_keeps(seed, min_leaf):
    table, options = messy(seed, 45, blanks=0), {"algorithm": "c45", "min_leaf": min_leaf}
    *inputs, target = table
    tree = pt.fit({name: table[name] for name in [*reversed(inputs), target]}, **options)
    assert tree.n_leaves != pt.fit(table, **options).n_leaves
    assert pt.check(tree, table, **options)


def test_the_algorithm_and_its_options_count():
    assert not pt.check(pt.fit(MELONS, algorithm="id3"), MELONS, algorithm="c45")
    assert not pt.check(tennis(), DAYS, max_depth=1)
    assert pt.check(tennis(sunny="no", rain="yes"), DAYS, max_depth=1)
    votes = {"vote": [*"n" * 6, *"y" * 9, "a"], "party": [*"l" * 15, "r"]}
    mark = pt.check(pt.fit(votes, algorithm="id3"), votes, prune="pessimistic")
    assert "Pruning removes" in mark.reason


def entropy(rows):
    counts = Counter(row[-1] for row in rows).values()
    return -sum(n / len(rows) * log2(n / len(rows)) for n in counts)


def parts(rows, column):
    return {v: [r for r in rows if r[column] == v] for v in sorted({r[column] for r in rows})}


def every_tree(rows):
    """Each tree with no needless split, and whether ID3 may grow it."""
    counts = Counter(row[-1] for row in rows)
    columns = [column for column in range(3) if len(parts(rows, column)) > 1]
    if len(counts) == 1 or not columns:
        return [(label, count == max(counts.values())) for label, count in counts.items()]
    left = {c: sum(len(part) * entropy(part) for part in parts(rows, c).values()) for c in columns}
    trees = []
    for column in columns:
        branches = parts(rows, column)
        for below in product(*map(every_tree, branches.values())):
            is_right = left[column] < min(left.values()) + 1e-9 and all(ok for _, ok in below)
            subtrees = dict(zip(branches, (tree for tree, _ in below), strict=True))
            trees.append(({"pqr"[column]: subtrees}, is_right))
    return trees


@settings(max_examples=25)
@given(st.lists(st.tuples(*map(st.sampled_from, ("ab", "cd", "ef", "ny"))), min_size=4, max_size=7))
def test_just_the_trees_that_a_naive_id3_may_grow_are_correct(rows):
    for nested, is_right in every_tree(rows)[:20]:
        assert pt.check(nested, rows, columns=[*"pqry"]).correct == is_right, nested


def test_no_module_can_hide_a_function_of_the_package():
    """Importing a module sets the package's attribute of that name."""
    assert not {each.name for each in pkgutil.iter_modules(pt.__path__)} & set(pt.__all__)


def test_c45_says_why_a_column_of_many_values_is_not_split():
    table = {"shop": list("aabbccdd"), "sale": [1, 2] * 4, "buy": list("yyyynnnn")}
    answer = {"shop": {"a": "y", "b": "y", "c": "n", "d": "n"}}
    text = " ".join(str(pt.check(answer, table, algorithm="c45")).split())
    assert "Only columns with many values gain anything" in text
    assert "under average" not in text
