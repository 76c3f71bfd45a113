"""One tree under edit: its rows, its history, and the edits as Python would make them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.editor.history import History, Step
from plaintree.editor.node_figures import HeldOutCards, NodeFigures
from plaintree.editor.script import TRAINING, call
from plaintree.errors import PlaintreeError
from plaintree.evaluation.cutoffs import Aim, Cutoffs
from plaintree.evaluation.results import Evaluation
from plaintree.evaluation.scoring import score
from plaintree.explain.tabular import visible
from plaintree.render.fonts import Typesetter
from plaintree.render.view_data import ViewData
from plaintree.shaping.candidates import Candidates
from plaintree.shaping.settings import recipe_for
from plaintree.shaping.shaper import Shaper, collapse
from plaintree.tree.model import Model
from plaintree.tree.router import Router

_TREES_KEPT_SCORED, _NODES_KEPT_SEARCHED = 8, 32


class Start(NamedTuple):
    label: str
    make: Callable[[], Step]


@dataclass(frozen=True)
class Material:
    """What a session works with. `opening` is the script's, and defines `training`."""

    training: Table
    held_out: Callable[[Schema], Table] | None  # It encodes those rows.
    held_out_name: str
    starts: Mapping[str, Start]
    opening: Sequence[str]
    notes: Sequence[str] = ()
    data_options: Mapping[str, Any] = field(default_factory=dict)  # For each call that takes data.
    grow_options: Mapping[str, Any] = field(default_factory=dict)
    threads: int | None = None


class Session:
    """It serves one thread at a time."""

    def __init__(self, material: Material, history: History) -> None:
        self.material, self.history = material, history
        self.typesetter = Typesetter()
        self._shaper = Shaper(material.training, material.threads)
        self._held_out: tuple[Table, Table] | None = (
            None  # Beside the training table that it suits.
        )
        self.scores = lru_cache(_TREES_KEPT_SCORED)(self._scores)
        self.figures = lru_cache(_TREES_KEPT_SCORED)(self._figures)
        self.view = lru_cache(_TREES_KEPT_SCORED)(self._view)
        self.candidates = lru_cache(_NODES_KEPT_SEARCHED)(self._candidates)

    @property
    def model(self) -> Model:
        return self.history.present.model

    @property
    def training(self) -> Table:
        return self._shaper.table

    @property
    def held_out(self) -> Table | None:
        if self.material.held_out is None:
            return None
        # A new cut on very large integers changes how they are encoded.
        if self._held_out is None or self._held_out[0] is not self.training:
            self._held_out = self.training, self.material.held_out(self.training.schema)
        return self._held_out[1]

    @cached_property
    def cuts_are_strict(self) -> bool:
        """CART words its cuts with <, and the other learners with <=."""
        return recipe_for(self.model, self.training, {}).strict

    @property
    def script(self) -> str:
        lines = [*self.material.opening, *self.history.present.code, "print(tree)"]
        return "\n".join(lines) + "\n"

    @property
    def where_saved(self) -> str:
        if (file := self.history.file) is None:
            return "The tree goes back to Python when you finish."
        return f"Every edit is saved in {visible(str(file.path))}."

    def aligned(self, model: Model) -> Model:
        """The same tree, reading rows as the session's tables encode them."""
        return self._shaper.aligned(model)

    def splitting(self, node: int, column: int, at: Any, keeps_subtrees: bool) -> Step:
        """The step that a split would be. It is taken only if it is added to the history."""
        name, options = self.model.schema.names[column], self.material.data_options
        if keeps_subtrees:
            model = self._shaper.move_cut(self.model, node, at)
            code = call("tree.move_cut", node, at, TRAINING, **options)
        else:
            model = self._shaper.split(self.model, node, name, at)
            code = call("tree.split", node, name, TRAINING, at=at, **options)
        return self._step(model, model.edits[len(self.model.edits)], code, node)

    def collapse(self, node: int) -> None:
        model = collapse(self.model, node)
        self.history.add(self._step(model, model.edits[-1], call("tree.collapse", node), node))

    def grow(self, node: int, max_leaves: int | None) -> None:
        options = dict(self.material.grow_options)
        options |= {} if max_leaves is None else {"max_leaves": max_leaves}
        model = self._shaper.grow(self.model, node, **options)
        if not model.children(node):
            advice = " You can choose one below." if self.candidates(self.model, node) else ""
            raise PlaintreeError(f"The learner finds no split here that it trusts.{advice}")
        code = call("tree.grow", node, TRAINING, **options, **self.material.data_options)
        self.history.add(self._step(model, model.edits[len(self.model.edits)], code, node))

    def set_cutoff(self, positive: int, aim: Aim | None, share: float) -> None:
        """With an aim, the cut-off is chosen on the training rows: the others must stay unseen."""
        label, cutoff = self.model.schema.classes[positive], share
        code = call("tree.with_cutoff", share, positive=label)
        if aim is not None:
            router = Router(self.aligned(self.model))
            cutoff = Cutoffs(router, self.training, positive).reaching(aim, share).cutoff
            given = {aim: share, "data": TRAINING, "positive": label, **self.material.data_options}
            code = call("tree.with_cutoff", **given)
        model = replace(self.model, positive=positive, cutoff=cutoff)
        self.history.add(self._step(model, "Set the cut-off.", code))

    def remove_cutoff(self) -> None:
        model, code = replace(self.model, cutoff=None), call("tree.with_cutoff", None)
        self.history.add(self._step(model, "Removed the cut-off.", code))

    def _step(self, model: Model, label: str, expression: str, node: int | None = None) -> Step:
        return Step(model, label, (*self.history.present.code, f"tree = {expression}"), node)

    def _scores(self, model: Model) -> list[Evaluation]:
        """On the training rows, then on any that are held out."""
        model, threads = self.aligned(model), self.material.threads
        return [score(model, each, threads) for each in (self.training, self.held_out) if each]

    def _figures(self, model: Model) -> NodeFigures:
        return NodeFigures(self.aligned(model), self.held_out)

    def _view(self, model: Model) -> tuple[HeldOutCards, ViewData]:
        cards = HeldOutCards(self.figures(model), self.typesetter)
        return cards, ViewData(cards)

    def _candidates(self, model: Model, node: int) -> Candidates:
        return self._shaper.candidates(model, node)
