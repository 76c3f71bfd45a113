"""A tree's methods that change its shape. Each returns a new tree."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self, Unpack

from plaintree.options.keywords import only, takes_options
from plaintree.options.table import (
    GrowingOptions,
    Learning,
    ScoringOptions,
    SplittingOptions,
)
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from plaintree.shaping.candidates import Candidates
    from plaintree.shaping.shaper import Shaper


class EditMethods:
    """`data` holds the inputs and the target, unless `target` gives the labels or names them."""

    _model: Model

    def __init__(self, model: Model) -> None: ...

    @property
    def edits(self) -> list[str]:
        """What was changed by hand since the fit, oldest first.

        >>> data = pt.example("play-tennis")
        >>> tree = pt.fit(data, algorithm="id3")
        >>> tree.collapse(0).edits
        ['Collapsed node 0, a split on outlook']
        """
        return list(self._model.edits)

    @takes_options
    def candidates(
        self, node: int, data: Any, target: Any = None, **options: Unpack[SplittingOptions]
    ) -> "Candidates":
        """Each column's best split of the rows that reach a node, highest gain first.

        >>> data = pt.example("play-tennis")
        >>> tree = pt.fit(data, algorithm="id3")
        >>> best = tree.candidates(0, data)[0]
        >>> best.column, round(best.gain, 3)
        ('outlook', 0.247)
        """
        shaper = self._shaper(data, target, options)
        return shaper.candidates(self._model, node, **only(Learning, options))

    @takes_options
    def split(
        self,
        node: int,
        column: str,
        data: Any,
        at: Any = None,
        target: Any = None,
        **options: Unpack[SplittingOptions],
    ) -> Self:
        """Split a node into leaves. `at` is a cut or a list of groups of levels; by default, the
        best. Every count in the new tree comes from `data`.

        >>> data = pt.example("play-tennis")
        >>> tree = pt.fit(data, algorithm="id3")
        >>> tree.split(0, "outlook", data, at=[["overcast"], ["sunny", "rain"]]).n_leaves
        2
        """
        shaper = self._shaper(data, target, options, column)
        return type(self)(shaper.split(self._model, node, column, at, **only(Learning, options)))

    @takes_options
    def move_cut(
        self, node: int, at: Any, data: Any, target: Any = None, **options: Unpack[ScoringOptions]
    ) -> Self:
        """Change a node's cut or its groups of levels, and keep the subtree of each branch.

        >>> data = {"age": [22, 31, 38, 47, 55, 63], "buys": ["n", "n", "n", "y", "y", "y"]}
        >>> pt.fit(data, algorithm="id3").move_cut(0, 40, data).to_dict()
        {'age': {'<= 40': 'n', '> 40': 'y'}}
        """
        return type(self)(self._shaper(data, target, options).move_cut(self._model, node, at))

    def collapse(self, node: int) -> Self:
        """Make a node a leaf.

        >>> data = pt.example("play-tennis")
        >>> tree = pt.fit(data, algorithm="id3")
        >>> tree.collapse(0).n_leaves
        1
        """
        from plaintree.shaping.shaper import collapse

        return type(self)(collapse(self._model, node))

    @takes_options
    def grow(
        self, node: int, data: Any, target: Any = None, **options: Unpack[GrowingOptions]
    ) -> Self:
        """Learn a node's subtree afresh. Limits such as `max_depth` count from that node.

        >>> data = pt.example("play-tennis")
        >>> tree = pt.fit(data, algorithm="id3")
        >>> tree.grow(0, data, max_depth=1).n_leaves
        3
        """
        shaper = self._shaper(data, target, options)
        return type(self)(shaper.grow(self._model, node, **only(Learning, options)))

    @takes_options
    def refit(self, data: Any, target: Any = None, **options: Unpack[ScoringOptions]) -> Self:
        """Keep the splits, and take every count and answer from `data`.

        >>> tree = pt.fit({"age": [22, 31, 47, 55], "buys": list("nnyy")}, algorithm="id3")
        >>> tree.refit({"age": [25, 30, 50], "buys": list("yyn")}).to_dict()
        {'age': {'<= 39': 'y', '> 39': 'n'}}
        """
        shaper = self._shaper(data, target, options, every_column=False)
        return type(self)(shaper.refit(self._model))

    def _shaper(
        self,
        data: Any,
        target: Any,
        options: Mapping[str, Any],
        column: object = None,
        every_column: bool = True,
    ) -> "Shaper":
        from plaintree.api.editing import load_for_editing
        from plaintree.shaping.shaper import Shaper

        table = load_for_editing(self._model, data, target, options, column, every_column)
        return Shaper(table, options.get("threads"))
