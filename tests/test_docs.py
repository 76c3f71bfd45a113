"""Run the examples of the README and the manual, and check the output that they show.

- A `python` block is run. A comment after an expression, if it is a literal, is its value.
- In a `sh`, `bash` or `console` block, the `plaintree` commands are run.
- A `text` block is the output of the example before it. A line of `...` stands for any lines.
- A block on the line after `<!-- not run -->` is skipped.

With PLAINTREE_REWRITE_DOCS=1, each `text` block that has no `...` is rewritten instead, and so is
each picture in docs/images that a page both draws and shows.
"""

import ast
import io
import os
import re
import runpy
import shlex
import shutil
import tokenize
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from plaintree.cli import main

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/*.md"))]
NOT_RUN = "<!-- not run -->\n"
# These reach another host, or listen and wait for a person.
UNSAFE = re.compile(r"://|scheduler|Client\(|pt\.edit\(|plaintree edit")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def run_python(code, names):
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    comments = {t.start[0]: t.string[1:].strip() for t in tokens if t.type == tokenize.COMMENT}
    for statement in ast.parse(code).body:
        if not isinstance(statement, ast.Expr):
            exec(compile(ast.Module([statement], []), "<docs>", "exec"), names)
            continue
        value = eval(compile(ast.Expression(statement.value), "<docs>", "eval"), names)
        comment = comments.get(statement.end_lineno, "")
        try:
            shown = ast.literal_eval(comment)
        except (SyntaxError, ValueError):
            continue
        if isinstance(shown, float):
            value = round(value, len(comment.partition(".")[2]))
        assert value == shown, ast.unparse(statement)


def run_commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        if not (line := line.removeprefix("$ ")).startswith("plaintree "):
            continue
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line, comments=True)[1:])
        assert not ended.value.code, line


def shows(shown, printed):
    """Whether the lines that are shown are the lines that were printed."""
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + " *\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, printed) is not None


def run_page(text, rewrite=False):
    """Run a page's examples in order. Return the page, with fresh output if asked."""
    names, outputs = {}, []

    def visit(block):
        language, body = block.groups()
        if text.endswith(NOT_RUN, 0, block.start()):
            return block[0]
        if language == "text" and outputs:
            printed = outputs[-1]
            if rewrite and "..." not in map(str.strip, body.splitlines()):
                return f"```text\n{printed}```"
            assert shows(body, printed), f"The page shows:\n{body}\nbut the output is:\n{printed}"
        elif language in ("python", "sh", "bash", "console"):
            assert not UNSAFE.search(body), f"Mark this block as not run:\n{body}"
            with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as stream:
                run_python(body, names) if language == "python" else run_commands(body)
            stream.seek(0)
            outputs.append(stream.read())
        return block[0]

    return BLOCK.sub(visit, text)


@pytest.mark.filterwarnings("ignore::plaintree.PlaintreeWarning")
@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text("utf-8")
    rewrite = bool(os.environ.get("PLAINTREE_REWRITE_DOCS"))
    if (fresh := run_page(text, rewrite)) != text:
        (ROOT / page).write_text(fresh, "utf-8")
    for name in re.findall(r"\]\(images/(.+?)\)", text) if rewrite else ():
        if (tmp_path / name).exists():
            shutil.copy(tmp_path / name, ROOT / "docs/images")


@pytest.mark.parametrize(
    "page",
    [
        "```python\n1 + 1  # 3\n```",
        "```python\n2 / 3  # 0.666\n```",
        "```python\nprint('a\\nb')\n```\n```text\na\n```",
        "```python\nprint('a\\nb')\n```\n```text\n...\nc\n```",
        "```sh\nplaintree fit absent.csv\n```",
        "```python\n'scheduler'\n```",
    ],
)
def test_a_wrong_page_fails(page):
    with pytest.raises(AssertionError):
        run_page(page)


def test_a_marked_block_is_not_run():
    page = f"{NOT_RUN}```python\n1 + 1  # 3\n```"
    assert run_page(page) == page


@pytest.mark.parametrize("name", ["loans", "applications"])
def test_the_invented_tables_are_what_their_scripts_make(name, tmp_path):
    runpy.run_path(shutil.copy(ROOT / f"examples/make_{name}.py", tmp_path), run_name="__main__")
    made = list(tmp_path.glob("*.csv"))
    assert made and all(p.read_text() == (ROOT / "examples" / p.name).read_text() for p in made)
