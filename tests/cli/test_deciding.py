import pytest

import plaintree as pt
from tests.evaluation.tables import loans


@pytest.fixture
def files(tmp_path):
    pt.fit(loans(), "y", algorithm="cart", prune=False, max_depth=3).save(tmp_path / "tree.json")
    loans(seed=1).to_csv(tmp_path / "new.csv", index=False)
    return tmp_path / "tree.json", tmp_path / "new.csv"


@pytest.mark.parametrize("name", ["score", "segments", "cutoffs"])
def test_each_command_prints_what_its_method_gives(run, files, name):
    model, data = files
    expected = getattr(pt.load(model), name)(data, positive="good")
    assert run(name, model, data, "--positive", "good").out == f"{expected}\n"


@pytest.mark.parametrize("name", ["score", "segments"])
def test_a_workbook_and_a_chart(run, files, name, tmp_path):
    book, chart = tmp_path / "out.xlsx", tmp_path / "out.svg"
    assert ".svg" in run(name, *files, "-o", book, "--plot", tmp_path / "a.jpg", status=1).err
    assert not book.exists()
    run(name, *files, "-o", book, "--plot", chart)
    assert book.read_bytes().startswith(b"PK") and "<svg" in chart.read_text("utf-8")


def test_a_cutoff_is_saved_as_a_new_model(run, files, tmp_path):
    model, data = files
    run("with-cutoff", model, "--cutoff", 0.08, "-o", policy := tmp_path / "policy.json")
    assert pt.load(policy).cutoff == 0.08
    run("with-cutoff", model, data, "--sensitivity", 0.9, "-o", policy)
    assert pt.load(policy).cutoff == pt.load(model).with_cutoff(sensitivity=0.9, data=data).cutoff
    assert "exactly one" in run("with-cutoff", model, "-o", policy, status=1).err
    assert "also an input" in run("with-cutoff", model, "--at", 0.1, "-o", model, status=1).err
