"""The rows at each node, brief steps, one step alone, the drawn tree, and LaTeX."""

import shutil
import subprocess
import unicodedata

import pytest

import plaintree as pt
from tests.explain.samples import messy

DAYS, MELONS = pt.example("play-tennis"), pt.example("watermelon")
ODD = [r"\textbf{b}", "50% & $5", "a_b^c~#", "x--y,,z", "<i>|'q'`", '"s"', "[1]*", "}{", "^^41"]


def test_a_small_table_lists_the_rows_at_each_node():
    steps = {step.path: step for step in pt.steps(DAYS)}
    assert list(steps["outlook = sunny"].row_numbers) == [1, 2, 8, 9, 11]  # As Mitchell has them.
    assert "They are rows 1, 2, 8, 9 and 11." in str(steps["outlook = sunny"])
    assert not pt.steps(messy(0, 100))[1].row_numbers


@pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")
def test_rows_keep_their_numbers_and_show_their_fractions():
    steps = pt.steps({"x": ["a", "a", "b", "b", None], "y": [None, "n", "y", "y", "y"]})
    assert steps[1].row_numbers == pytest.approx({2: 1, 5: 1 / 3})
    assert "rows 2 and 5 (× 0.33)" in str(steps[1])


def test_brief_steps_have_one_table_for_each_split():
    text = str(pt.steps(DAYS, brief=True))
    assert text.count("remainder") == text.count("chosen") == 3
    assert "outlook          0.694  0.247" in text
    assert "Remainder =" not in text and len(text) < len(str(pt.steps(DAYS))) / 2
    heat = {"heat": [40, 48, 60, 72, 80, 90], "play": [*"nnyyyn"]}
    assert "<= 54" in str(pt.steps(heat, brief=True)[0])


def test_two_roots_can_be_compared():
    steps = pt.steps(DAYS, first_split="wind", brief=True)
    assert (steps[0].winner, next(iter(steps[0].gains))) == ("wind", "outlook")
    assert "Split on wind, as first_split asks. Its gain is 0.048." in str(steps)
    assert steps.tree.n_leaves > pt.steps(DAYS).tree.n_leaves


def test_one_step_shows_itself():
    steps = pt.steps(DAYS)
    assert repr(steps[0]).startswith("Step 1: all rows") and repr(steps[0]) in str(steps)
    assert "<math>" in steps[0]._repr_html_() and "Step 2" not in steps[0]._repr_html_()


def test_the_steps_end_with_the_drawn_tree():
    steps = pt.steps(DAYS)
    assert steps.tree.plot().to_svg() in steps.to_html()
    assert steps.to_markdown().endswith(f"```mermaid\n{steps.tree.to_mermaid()}```")
    assert "tikzpicture" in steps.to_latex().rpartition("The tree")[2]


def compiled(steps, folder, engine=None):
    """The text of the PDF, without its spaces."""
    steps.save(folder / "steps.tex")
    engine = engine or steps.to_latex().split("\n")[0].split()[-1]
    needed = ["adjustbox.sty", "tikz.sty"] + ["ctex.sty"] * ("{ctex}" in steps.to_latex())
    if not all(map(shutil.which, [engine, "kpsewhich", "pdftotext"])):
        pytest.skip(f"{engine} or pdftotext is not installed")
    if subprocess.run(["kpsewhich", *needed], capture_output=True).returncode:
        pytest.skip(f"TeX lacks one of {needed}")
    command = [
        engine,
        "-interaction=nonstopmode",
        "-halt-on-error",
        "-no-shell-escape",
        "steps.tex",
    ]
    run = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert not run.returncode, run.stdout[-1500:]
    log = (folder / "steps.log").read_text(errors="replace")
    assert "Missing character" not in log and r"Overfull \hbox" not in log
    text = subprocess.check_output(["pdftotext", "steps.pdf", "-"], cwd=folder, encoding="utf-8")
    return "".join(unicodedata.normalize("NFKC", text).split())


def test_english_latex_compiles(tmp_path):
    text = compiled(pt.steps(DAYS, algorithm="c45"), tmp_path, "pdflatex")
    assert "Splitonoutlook" in text and "0.247" in text


def test_chinese_latex_compiles(tmp_path):
    text = compiled(pt.steps(MELONS, language="zh", depth=2), tmp_path)
    assert "“纹理”的信息增益最大,为0.381" in text


@pytest.mark.parametrize("more", [[], ["Привет", "晴"]], ids=["pdflatex", "xelatex"])
def test_a_users_text_stays_text_in_latex(more, tmp_path):
    values = ODD + more
    table = {ODD[0]: values * 2, "%y": [ODD[1 + row % 2] for row in range(len(values))] * 2}
    text = compiled(pt.steps(table), tmp_path)
    for value in values:
        assert f"{ODD[0]}={value}".replace(" ", "") in text
