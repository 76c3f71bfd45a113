"""The Python and the SQL give what `predict`, `predict_proba` and `apply` give."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plaintree.data.schema import Column
from plaintree.tree.model import BLEND
from tests.export import models
from tests.export.engines import EMBEDDED, SERVERS, check, connect
from tests.export.models import HOSTILE, among, build, cut, leaf, split

ENGINES = ["python", *EMBEDDED, *SERVERS]
STYLES = ["c45", "cart", "auto"]
TARGETS = [
    (("a", "b", "c"), None),
    ((False, True), None),
    ((), None),
    ((3, 1, 20), [[0, 1, 5], [1, 0, 1], [0.5, 1, 0]]),
    (("no", "yes"), [[0, 2], [1, 0]]),
    (tuple(HOSTILE[:8]), None),
]

each_engine = pytest.mark.parametrize("engine", ENGINES)


@each_engine
@pytest.mark.parametrize("style", STYLES)
def test_every_kind_of_column_and_target(engine, style):
    sources = models.every_kind(infinite=engine != "mysql")
    for seed, (classes, costs) in enumerate(TARGETS * 2):
        rng = np.random.default_rng(seed)
        # Two columns at a time make paths that come back to the same one.
        chosen = sources if seed < len(TARGETS) else sources[seed % 6 :: 6]
        tree = models.random_tree(rng, chosen, style, classes, costs)
        check(tree, models.random_rows(rng, chosen, 200), engine)


_characters = st.one_of(
    st.sampled_from("'\"`\\[]{}%$?;-/* \n\r\taAéÉ晴"),
    st.characters(min_codepoint=1, max_codepoint=0xFFFF, categories=["L", "N", "P", "S", "Cc"]),
)
_texts = st.one_of(st.sampled_from(HOSTILE), st.text(_characters, min_size=1, max_size=6))
# MariaDB has no table with such a name as these filter out.
_names = _texts.filter(lambda name: name == name.strip() and max(name) < "\uffff")


@each_engine
def test_hostile_names_values_and_thresholds(engine):
    if engine in SERVERS:
        connect(engine).close()

    @settings(max_examples=25)
    @given(
        names=st.lists(_names, min_size=2, max_size=2, unique_by=str.lower),
        levels=st.lists(_texts, min_size=2, max_size=5, unique=True),
        classes=st.lists(st.sampled_from(HOSTILE[:16]), min_size=2, max_size=3, unique=True),
        cuts=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=4),
        style=st.sampled_from(STYLES),
        seed=st.integers(0, 1000),
    )
    def run(names, levels, classes, cuts, style, seed):
        rng = np.random.default_rng(seed)
        strangers = [levels[0].swapcase(), levels[1] + " ", "?"]
        sources = [
            models.level_source(names[0], levels, strangers),
            models.number_source(names[1], cuts),
        ]
        tree = models.random_tree(rng, sources, style, classes, depth=3)
        check(tree, models.random_rows(rng, sources, 60), engine)

    run()


@each_engine
def test_values_on_a_threshold_and_one_bit_to_each_side(engine):
    rng = np.random.default_rng(0)
    short = [float(f"{x:.{n}g}") for n in (3, 8, 12, 15, 17) for x in rng.normal(size=60) * 100]
    cuts = sorted({*short, *(rng.normal(size=100) * 10.0 ** rng.integers(-300, 300, 100)).tolist()})
    node = leaf(1, 0)
    for at in reversed(cuts):
        node = split(cut(0, at, blank=0), leaf(1, 0), node)
    source = models.number_source("x", cuts)
    check(build([source.column], node), {"x": source.values}, engine)


@each_engine
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(("lead", "winner"), [(0, "a"), (5e-10, "a"), (4e-9, "b")])
def test_a_blend_breaks_near_ties_as_predict_does(engine, n_classes, lead, winner):
    first, second = [1, 0, 0][:n_classes], [0, 1 + 2 * lead, 0][:n_classes]
    root = split(cut(0, 0.5), leaf(*first), leaf(*second), fallback=BLEND)
    tree = build([Column("x", "number")], root, "abc"[:n_classes])
    assert tree.predict({"x": None}) == winner
    check(tree, {"x": [None, 0.0, 1.0]}, engine)


@each_engine
@pytest.mark.parametrize("fallback", [BLEND, 1])
def test_a_chain_5000_deep(engine, fallback):
    # DuckDB takes half a minute to plan the sums of the whole chain.
    depth = 1100 if (engine, fallback) == ("duckdb", BLEND) else 5000
    check(models.chain(depth, fallback), {"x0": [None, 0.0, 0.5, 2501.0, 4999.0, 6000.0]}, engine)


@each_engine
def test_a_blended_chain_over_several_columns_and_classes(engine):
    rng = np.random.default_rng(0)
    values = [None, None, 1e3, 1e3, 20.0, 150.0]
    rows = {f"x{n}": [values[k] for k in rng.integers(6, size=60)] for n in range(4)}
    check(models.chain(200, BLEND, n_columns=4, n_classes=3), rows, engine)


@each_engine
@pytest.mark.parametrize("fallback", [BLEND, 1])
def test_a_tree_wider_than_the_limits_on_nesting(engine, fallback):
    rng = np.random.default_rng(0)
    rows = {f"x{n}": rng.choice([0.0, 1.0, np.nan], 50).tolist() for n in range(9)}
    check(models.balanced(7 if engine == "duckdb" else 9, fallback), rows, engine)


@each_engine
def test_a_split_on_1500_levels(engine):
    levels = tuple(f"town {n}" for n in range(1500))
    leaves = [leaf(n % 3, n % 2 + 1) for n in range(len(levels))]
    tree = build(
        [Column("town", "category", levels)],
        split(among(0, range(len(levels))), *leaves, fallback=BLEND),
    )
    check(tree, {"town": [*levels[::101], None, "elsewhere"]}, engine)


@each_engine
def test_more_classes_than_a_function_takes_arguments(engine):
    leaves = [leaf(*np.eye(140)[n] * (1 + (n == 133))) for n in range(140)]
    root = split(among(0, range(140)), *leaves, fallback=BLEND)
    tree = build([Column("c", "category", tuple(range(140)))], root, tuple(range(140)))
    assert tree.predict({"c": None}) == 133
    check(tree, {"c": [None, 5, 999]}, engine)


@each_engine
@pytest.mark.parametrize("classes", [("a", "b"), ()])
def test_a_tree_of_one_leaf(engine, classes):
    check(build([Column("x", "number")], leaf(1, 2), classes), {"x": [1.0, None]}, engine)


@each_engine
@pytest.mark.parametrize("levels", [(1, 2, 3), ("1", "2", "3")])
@pytest.mark.parametrize("cells", [[1, 3, 4, None], [1.0, 3.0, 4.5, None], ["1", "3", "4", None]])
def test_a_category_matches_as_a_whole_number_a_float_or_text(engine, levels, cells):
    root = split(among(0, [0, 1, 2]), leaf(1, 0), leaf(0, 3), leaf(1, 1), fallback=BLEND)
    tree = build([Column("c", "category", levels)], root)
    assert tree.apply({"c": cells[:2]}).tolist() == [1, 3]
    check(tree, {"c": cells}, engine)


@each_engine
def test_columns_named_like_the_export_s_own_variables(engine):
    sources = [models.number_source(name, [0.5]) for name in ("p", "p1", "p2", "b", "blend", "row")]
    rng = np.random.default_rng(1)
    check(
        models.random_tree(rng, sources, "c45", depth=5),
        models.random_rows(rng, sources, 50),
        engine,
    )
