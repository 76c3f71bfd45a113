"""The worked calculation that grows a tree."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack, overload

from plaintree.api.fit import prepare
from plaintree.api.tree import Tree
from plaintree.errors import PlaintreeError
from plaintree.language import Language, checked_language, in_language
from plaintree.options.keywords import takes_options
from plaintree.options.table import StepsOptions
from plaintree.options.values import SWITCH, whole
from plaintree.output import PathLike, write_atomically
from plaintree.teaching.arithmetic import Arithmetic
from plaintree.teaching.blocks import Block
from plaintree.teaching.latex import to_latex
from plaintree.teaching.lesson import lesson, step, title
from plaintree.teaching.markdown import to_markdown
from plaintree.teaching.page import to_fragment, to_page
from plaintree.teaching.text import to_text
from plaintree.teaching.worked import NodeSteps, Pruned, Trial, WorkedFit

_SMALL_TABLE = 200  # Rows. Nobody reads every node of a larger table's tree.
_LEVELS_OF_A_LARGE_TABLE = 2
_MOST_DIGITS = 12

_Writer = Callable[[list[Block]], str]


@dataclass(frozen=True)
class _Lesson:
    """A fit, and how to write it up."""

    tree: Tree
    working: WorkedFit
    digits: int
    brief: bool
    language: str

    def written(self, writer: _Writer, node: NodeSteps | None = None) -> str:
        """One node's step, or else all of it."""
        with in_language(self.language):
            maths = Arithmetic(self.working, self.digits)
            blocks: Iterable[Block] = (
                lesson(maths, self.tree._model, self.brief)
                if node is None
                else step(maths, node, self.brief)
            )
            return writer(list(blocks))


@dataclass(frozen=True, repr=False)
class Step(NodeSteps):
    """The numbers of one node. It prints, and shows in a notebook, as its part of the lesson."""

    _lesson: _Lesson = field(kw_only=True, compare=False)

    def __repr__(self) -> str:
        return self._lesson.written(to_text, self)

    def _repr_html_(self) -> str:
        return self._lesson.written(to_fragment, self)

    def _repr_markdown_(self) -> str:
        return self._lesson.written(to_markdown, self)


class Steps(Sequence[Step]):
    """The working at each node, in reading order. It prints as a lesson.

    `pruning` lists the splits that were removed, `trials` how each split did on any held-out
    rows, and `tree` is the result.
    """

    def __init__(self, written_up: _Lesson) -> None:
        self.tree = written_up.tree
        self.pruning: list[Pruned] = written_up.working.pruning
        self.trials: list[Trial] = written_up.working.trials
        self._lesson = written_up
        self._steps = [Step(**vars(node), _lesson=written_up) for node in written_up.working.nodes]

    @overload
    def __getitem__(self, place: int) -> Step: ...
    @overload
    def __getitem__(self, place: slice) -> list[Step]: ...
    def __getitem__(self, place: int | slice) -> Step | list[Step]:
        return self._steps[place]

    def __len__(self) -> int:
        return len(self._steps)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self._lesson.written(to_fragment)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def to_text(self) -> str:
        """The lesson as `print` shows it.

        >>> "Gain = 0.940 - 0.694 = 0.247" in pt.steps(pt.example("play-tennis")).to_text()
        True
        """
        return self._lesson.written(to_text)

    def to_markdown(self) -> str:
        """Markdown, with the formulas in LaTeX and the tree in Mermaid.

        >>> pt.steps(pt.example("play-tennis")).to_markdown().splitlines()[0]
        '# Worked steps: predicting play with id3'
        """
        return self._lesson.written(to_markdown)

    def to_html(self) -> str:
        """One page that needs no network.

        >>> pt.steps(pt.example("play-tennis")).to_html().splitlines()[0]
        '<!doctype html>'
        """
        return self._lesson.written(lambda blocks: to_page(blocks, title(self._lesson.working)))

    def to_latex(self) -> str:
        """A whole LaTeX document, with the tree drawn in it.

        Its first line names the program that compiles it: pdflatex or, for Chinese and other
        scripts, xelatex.

        >>> pt.steps(pt.example("watermelon"), language="zh").to_latex().splitlines()[0]
        '% !TEX program = xelatex'
        """
        return self._lesson.written(to_latex)

    def save(self, path: PathLike) -> None:
        """Write the lesson in the format that the name implies: .txt, .md, .html or .tex.

        >>> pt.steps(pt.example("play-tennis")).save("steps.html")
        """
        writers = {
            ".txt": self.to_text,
            ".md": self.to_markdown,
            ".html": self.to_html,
            ".tex": self.to_latex,
        }
        if (suffix := Path(path).suffix.lower()) not in writers:
            raise PlaintreeError(
                f"Cannot write {path}: its name must end in .txt, .md, .html or .tex."
            )
        write_atomically(path, writers[suffix]().rstrip("\n") + "\n")


@takes_options
def steps(
    data: Any,
    target: Any = None,
    algorithm: str = "id3",
    *,
    depth: int | None = None,
    digits: int = 3,
    brief: bool = False,
    language: Language = "en",
    **options: Unpack[StepsOptions],
) -> Steps:
    """Fit a tree, and show the calculation at each node.

    data, target, algorithm, options: As in `fit`.
    depth: How many levels to work; 1 is the root alone. Left out, it is all of them for a
        table of up to 200 rows, and 2 for a larger one. It does not change the tree.
    digits: Decimal places in print.
    brief: Show one table of gains for each node, without the sums behind it.
    language: "en", or "zh" for Chinese.

    >>> steps = pt.steps(pt.example("play-tennis"), brief=True)
    >>> steps[0].winner, round(steps[0].impurity, 3)
    ('outlook', 0.94)
    """
    from plaintree.teaching.trace import logged_fit, worked_fit

    whole(1).check_if_given("depth", depth)
    whole(1, _MOST_DIGITS).checked("digits", digits)
    brief, language = SWITCH.checked("brief", brief), checked_language(language)
    table, learning = prepare(data, target, algorithm=algorithm, **options)
    if depth is None and table.n_rows > _SMALL_TABLE:
        depth = _LEVELS_OF_A_LARGE_TABLE
    model, log = logged_fit(table, learning, depth)
    with in_language(language):
        working = worked_fit(table, learning, model, log)
    return Steps(_Lesson(Tree(model), working, digits, brief, language))
