"""The worked calculation that grows a tree."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack, overload

from plaintree.api.fit import prepare
from plaintree.api.tree import Tree
from plaintree.errors import PlaintreeError
from plaintree.options.keywords import takes_options
from plaintree.options.table import StepsOptions
from plaintree.options.values import whole
from plaintree.output import PathLike, write_atomically
from plaintree.steps.blocks import Block
from plaintree.steps.lesson import lesson, title
from plaintree.steps.markdown import to_markdown
from plaintree.steps.page import to_fragment, to_page
from plaintree.steps.text import to_text
from plaintree.steps.worked import NodeSteps, Pruned, WorkedFit

_SMALL_TABLE = 200  # Rows. Nobody reads every node of a larger table's tree.
_LEVELS_OF_A_LARGE_TABLE = 2
_MOST_DIGITS = 12


class Steps(Sequence[NodeSteps]):
    """The working at each node, in reading order. It prints as a lesson.

    `pruning` lists the splits that were removed afterwards, and `tree` is the result.
    """

    def __init__(self, tree: Tree, working: WorkedFit, digits: int) -> None:
        self.tree = tree
        self.pruning: list[Pruned] = working.pruning
        self._working = working
        self._digits = digits

    @overload
    def __getitem__(self, place: int) -> NodeSteps: ...
    @overload
    def __getitem__(self, place: slice) -> list[NodeSteps]: ...
    def __getitem__(self, place: int | slice) -> NodeSteps | list[NodeSteps]:
        return self._working.nodes[place]

    def __len__(self) -> int:
        return len(self._working.nodes)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return to_fragment(self._blocks)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def to_text(self) -> str:
        return to_text(self._blocks)

    def to_markdown(self) -> str:
        """Markdown, with the formulas in LaTeX."""
        return to_markdown(self._blocks)

    def to_html(self) -> str:
        """One page that needs no network."""
        return to_page(self._blocks, title(self._working))

    def save(self, path: PathLike) -> None:
        """Write the lesson in the format that the name implies: .txt, .md or .html."""
        writers = {".txt": self.to_text, ".md": self.to_markdown, ".html": self.to_html}
        if (suffix := Path(path).suffix.lower()) not in writers:
            raise PlaintreeError(f"Cannot write {path}: its name must end in .txt, .md or .html.")
        write_atomically(path, writers[suffix]().rstrip("\n") + "\n")

    @cached_property
    def _blocks(self) -> list[Block]:
        return lesson(self._working, str(self.tree), self._digits)


@takes_options
def steps(
    data: Any,
    target: Any = None,
    algorithm: str = "id3",
    *,
    depth: int | None = None,
    digits: int = 3,
    **options: Unpack[StepsOptions],
) -> Steps:
    """Fit a tree, and show the calculation at each node.

    Args:
        data, target, algorithm, options: As in `fit`.
        depth: How many levels to work; 1 is the root alone. Left out, it is all of them for a
            table of up to 200 rows, and 2 for a larger one. It does not change the tree.
        digits: Decimal places in print.
    """
    from plaintree.steps.trace import trace

    whole(1).check_if_given("depth", depth)
    whole(1, _MOST_DIGITS).checked("digits", digits)
    table, learning = prepare(data, target, algorithm=algorithm, **options)
    if depth is None and table.n_rows > _SMALL_TABLE:
        depth = _LEVELS_OF_A_LARGE_TABLE
    model, working = trace(table, learning, depth)
    return Steps(Tree(model), working, digits)
