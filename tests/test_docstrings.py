"""Run the examples in the docstrings, and check that the reference leaves nothing out."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import plaintree as pt

SOURCE = Path(pt.__file__).parent
REFERENCE = Path(__file__).parent.parent / "docs/reference"
PUBLIC = {name: getattr(pt, name) for name in [*pt.__all__, "TreeClassifier", "TreeRegressor"]}
MEMBERS = {f"Tree.{name}": member for name, member in inspect.getmembers(pt.Tree) if name[0] != "_"}
CALLED = {
    name: each
    for name, each in (PUBLIC | MEMBERS).items()
    if each not in (pt.PlaintreeError, pt.PlaintreeWarning)
}


def docstring_tests():
    for path in sorted(SOURCE.rglob("*.py")):
        if ">>> " in path.read_text("utf-8"):
            name = ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
            yield from (t for t in doctest.DocTestFinder().find(import_module(name)) if t.examples)


@pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")
@pytest.mark.parametrize("example", list(docstring_tests()), ids=lambda each: each.name)
def test_the_example_gives_what_it_shows(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example.globs = {"pt": pt}
    report = []
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, out=report.append)
    assert not result.failed, "".join(report)


@pytest.mark.parametrize("name", CALLED)
def test_every_public_function_and_method_has_an_example(name):
    examples = doctest.DocTestParser().get_examples(inspect.getdoc(CALLED[name]) or "")
    assert examples
    # The editor waits for a person, so its example alone is not run.
    assert any(each.options.get(doctest.SKIP) for each in examples) == (name == "edit")


def test_the_reference_has_every_public_name_and_every_result():
    pages = "".join(path.read_text("utf-8") for path in REFERENCE.glob("*.md"))
    listed = set(re.findall(r"^::: [\w.]+\.(\w+)$", pages, re.MULTILINE))
    returned = {
        getattr(hint, "__name__", hint)
        for each in CALLED.values()
        if inspect.isfunction(each) and (hint := inspect.signature(each).return_annotation)
        if isinstance(hint, str) or getattr(hint, "__module__", "").startswith("plaintree")
    }
    assert set(PUBLIC) | returned - {"PruningPath"} <= listed  # That is a list of PathStep.
