"""One table gives every function, the command and the estimators their options."""

from dataclasses import fields
from inspect import signature

import numpy as np
import pytest

import plaintree as pt
from plaintree.cli import main
from plaintree.options import Options
from plaintree.options.keywords import options_of
from plaintree.options.table import FitOptions, Learning, Reading
from plaintree.read import ReadOptions
from tests.corpus import EXAMPLES

TENNIS = EXAMPLES / "play-tennis.csv"
METHODS = ["predict", "predict_proba", "apply", "explain", "importances", "outliers"]
TAKERS = [
    *(pt.fit, pt.evaluate, pt.size_curve, pt.steps, pt.gains, pt.TreeClassifier, pt.TreeRegressor),
    *(getattr(pt.Tree, name) for name in (*METHODS, "plot", "report")),
]
WHOLE = [name for name, each in options_of(FitOptions).items() if each.values.flag_type is int]


@pytest.mark.parametrize(("record", "group"), [(Options, Learning), (ReadOptions, Reading)])
def test_a_record_has_a_field_for_each_option_of_its_group(record, group):
    assert {field.name for field in fields(record)} == options_of(group).keys()


@pytest.mark.parametrize("function", TAKERS, ids=lambda each: each.__name__)
def test_every_keyword_is_spelt_out(function):
    parameters = signature(function).parameters
    assert "threads" in parameters
    assert all(each.kind is not each.VAR_KEYWORD for each in parameters.values())


def test_the_help_and_the_reference_name_every_option():
    pytest.importorskip("markdown", reason="The docs extra is not installed")
    from docsite import listings

    page, commands = "\n".join(listings.options()), "\n".join(listings.commands())
    for name in options_of(FitOptions):
        assert f"\n    {name}: " in pt.fit.__doc__
        assert f"### `{name}`" in page
        assert f"--{name.replace('_', '-')}" in commands or name == "columns"


@pytest.mark.parametrize("method", METHODS)
def test_a_method_refuses_what_it_would_not_use(method):
    ask = getattr(pt.fit(TENNIS, algorithm="id3"), method)
    with pytest.raises(pt.PlaintreeError, match=f"ignore does not apply to {method}"):
        ask(TENNIS, ignore="wind")
    with pytest.raises(pt.PlaintreeError, match=r"'delimeter'\. Did you mean 'delimiter'"):
        ask(TENNIS, delimeter=",")


def test_predict_takes_no_target():
    with pytest.raises(pt.PlaintreeError, match="target does not apply to predict"):
        pt.fit(TENNIS, algorithm="id3").predict(TENNIS, target="play")


def test_an_estimator_suggests_a_misspelt_parameter():
    with pytest.raises(pt.PlaintreeError, match="Did you mean 'max_depth'"):
        pt.TreeClassifier(maxdepth=2)


@pytest.mark.parametrize(("written", "name"), [("ID3", "id3"), ("C4.5", "c45"), ("CART", "cart")])
def test_a_learner_may_be_named_as_books_write_it(written, name, capsys):
    numbers = {"x": range(30), "y": range(30)}  # Only cart would regress on these.
    assert str(pt.fit(numbers, algorithm=written)) == str(pt.fit(numbers, algorithm=name))
    assert pt.steps(TENNIS, "play", written).tree.algorithm == name
    estimator = pt.TreeClassifier(algorithm=written).fit([[0], [1]], [0, 1])
    assert (estimator.algorithm, estimator.tree_.algorithm) == (written, name)
    with pytest.raises(SystemExit):
        main(["fit", str(TENNIS), "-a", written])
    assert f"({name})" in capsys.readouterr().out


@pytest.mark.parametrize("name", WHOLE)
def test_whole_numbers_are_checked_alike_before_the_data_is_read(name):
    for bad in (True, 2.5, "3", -1, np.arange(2)):
        with pytest.raises(pt.PlaintreeError, match=f"{name} must be a whole number"):
            pt.fit("absent.csv", **{name: bad})
    with pytest.raises(pt.PlaintreeError, match=r"absent\.csv"):
        pt.fit("absent.csv", out_of_core=True, **{name: np.int64(3)})


def test_memory_and_batches_give_columns_the_same_roles(tmp_path):
    rows = [f"{n % 5},{n},{n % 3},{'ab'[n % 5 < 2] if n % 7 else ''}," for n in range(60)]
    (path := tmp_path / "t.csv").write_text("\n".join(["x,id,w,y,", *rows]))
    with pytest.warns(pt.PlaintreeWarning, match="Left out"):
        whole, batched = (
            pt.fit(path, algorithm="cart", weights="w", ignore="id", out_of_core=each)
            for each in (False, True)
        )
    notes = ["Left out 9 rows with a missing 'y'.", "Left out 17 rows of zero weight."]
    for tree in (whole, batched):
        assert (tree.target, tree.columns, tree.notes[:2]) == ("y", ["x"], notes)
