"""The edits. Each takes a model and gives a new one, whose figures all come from one table."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from plaintree.data.schema import Schema
from plaintree.data.table import Table
from plaintree.data.values import is_many, quoted
from plaintree.data.widen import with_landmarks
from plaintree.errors import PlaintreeError, suggestion
from plaintree.kernels.criteria import CRITERIA, uses_entropy
from plaintree.learn.constraints import with_sizes_in_rows
from plaintree.learn.presort import Presorted, presort
from plaintree.learn.recipes import Recipe
from plaintree.learn.sizing import shrunk
from plaintree.learners.dispatch import learn
from plaintree.shaping import settings
from plaintree.shaping.candidates import Candidates, candidate_of
from plaintree.shaping.given_split import as_given, split_at
from plaintree.shaping.node_search import NodeSearch, Split, searchable
from plaintree.shaping.recount import Recount, has_same_counts
from plaintree.shaping.sample import Sample
from plaintree.shaping.stump import name_competitors, outline, stump_of
from plaintree.text import counted
from plaintree.threads import ThreadPool
from plaintree.tree.conditions import branch_conditions, parse_cut
from plaintree.tree.edit import node_values, tidied
from plaintree.tree.graft import as_leaf, grafted, nodes_from, subtree, with_schema
from plaintree.tree.model import TYPED, Model, require_counts
from plaintree.tree.monotone import directions, made_monotone

_SHARE_WORTH_SORTING_ALL = 0.25  # A smaller node is quicker to sort on its own.
_MOST_BRANCHES_NAMED = 4


@dataclass(frozen=True)
class _Site:
    """Where an edit is made: a node, as a leaf of a tree that has counted the table."""

    before: Model  # The tree as it was, under the table's schema.
    model: Model
    node: int
    sample: Sample
    is_recounted: bool  # The table is not what the tree had counted.


class Shaper:
    """Edits the trees of one table, which it sorts only once. It serves one thread at a time.

    The table has every level of those trees, in their order, and then any others.
    """

    def __init__(self, table: Table, threads: int | None = None) -> None:
        self.table, self.threads = table, threads
        self._presorted: dict[float, Presorted] = {}

    def candidates(self, model: Model, node: int, **options: Any) -> Candidates:
        model = self.aligned(model, node)
        whole = Sample(settings.weighted_as(model, self.table))
        above = Recount(as_leaf(model, node), whole, self.threads, agreements=False)
        sample = _filled(above.rows_at(node), node)
        with ThreadPool(self.threads) as pool:
            search = self._search(sample, settings.recipe_for(model, self.table, options), pool)
            found = zip(search.best_splits, search.tallies(), strict=True)
        ranked = [candidate_of(model, each, tallies, search.centre) for each, tallies in found]
        return Candidates(ranked, model, node)

    def split(self, model: Model, node: int, column: Any, at: Any = None, **options: Any) -> Model:
        """The node split into leaves, whatever lay below it before."""
        index = _column_index(model.schema, column)
        self._make_landmark(index, at)
        site = self._site(model, node)
        recipe = settings.recipe_for(site.model, self.table, options)
        with ThreadPool(self.threads) as pool:
            search = self._search(site.sample, recipe, pool)
            split = _chosen_split(site, index, at, search, recipe)
            stump = stump_of(site.model, split, site.sample, search, recipe, node)
        stump = self._counted(stump, site, search)
        return self._finished(site, stump, f"Split node {node} into {_branches(stump, 0)}")

    def move_cut(self, model: Model, node: int, at: Any) -> Model:
        """Another cut or grouping of the node's column. Each branch keeps its subtree."""
        _check_is_split(model, node, "no cut to move")
        if at is None:
            raise PlaintreeError("move_cut needs at: a cut, or a list of groups of levels.")
        self._make_landmark(model.column_at(node), at)
        site = self._site(model, node)
        before, recipe = site.before, settings.recipe_for(site.model, self.table, {})
        old, children = before.split_at(node), before.children(node)
        is_cut = old.cut is not None and np.isfinite(old.cut)
        split = split_at(old.index, old.column, at, old.strict if is_cut else recipe.strict)
        if split.n_branches != len(children):
            raise PlaintreeError(
                f"Node {node} has {len(children)} branches, and at has {split.n_branches} "
                "groups. To change their number, use split."
            )
        if split.blank < 0 and old.column.has_blanks:
            split = replace(split, blank=max(old.blank, -1))
        with ThreadPool(self.threads) as pool:
            search = self._search(site.sample, recipe, pool)
            stump = stump_of(site.model, split, site.sample, search, recipe, node)
        kept = [(place, subtree(before, child)) for place, child in enumerate(children, 1)]
        moved = self._counted(grafted(stump, kept), site, search)
        edit = f"Changed node {node} from ({_branches(before, node)}) to ({_branches(moved, 0)})"
        return self._finished(site, moved, edit)

    def grow(self, model: Model, node: int, **options: Any) -> Model:
        """Fit a tree to the node's rows, and put it in the node's place."""
        if not isinstance(options.get("holdout", 0.5), Real):
            raise PlaintreeError("To grow one node, holdout must be a share of its rows.")
        site = self._site(model, node)
        chosen = settings.options_for(site.model, node, {"threads": self.threads} | options)
        chosen = with_sizes_in_rows(chosen, self.table.n_rows)
        sample = site.sample.apart()
        table = replace(sample.table, weights=sample.weights)
        grown = with_schema(learn(searchable(table), chosen), self.table.schema)
        # The learner saw parts of rows as light rows, and may have scored in other units.
        if (
            sample.fractions is not None
            or searchable(table) is not table
            or not _scores_alike(grown.criterion, model.criterion)
        ):
            grown = replace(grown, criterion=model.criterion)
            grown = Recount(grown, site.sample, self.threads).model()
        leaves = counted(grown.n_leaves, "leaf", "leaves")
        return self._finished(site, grown, f"Grew node {node} with {chosen.algorithm}: {leaves}")

    def refit(self, model: Model) -> Model:
        """The same splits, with every count and answer from the table."""
        model = self.aligned(model, 0)
        recounted, _ = self._recounted(model)
        if recounted is model:
            return tidied(model)
        return _edited(model, _with_answers(recounted), self._recount_note)

    @property
    def _recount_note(self) -> str:
        return f"Took every count and answer afresh from {counted(self.table.n_rows, 'row')}"

    def aligned(self, model: Model, node: int = 0) -> Model:
        """The same tree under the table's schema, once it is known to have that node."""
        _check_node(model, node)
        for index, column in enumerate(model.schema.columns):
            if column.kind == "integer":
                self._add_landmarks(index, list(map(int, column.levels)))
        return with_schema(model, self.table.schema)

    def _make_landmark(self, index: int, at: Any) -> None:
        """A cut on large integers must be among the landmarks by which they are encoded."""
        column = self.table.schema.columns[index]
        if column.kind == "integer" and at is not None and not is_many(at):
            cut = parse_cut(column, at)
            self._add_landmarks(index, [cut] if isinstance(cut, int) else [])

    def _add_landmarks(self, index: int, landmarks: list[int]) -> None:
        if (table := with_landmarks(self.table, index, landmarks)) is not self.table:
            self.table, self._presorted = table, {}

    def _site(self, model: Model, node: int) -> _Site:
        before = self.aligned(model, node)
        pruned = as_leaf(before, node)
        model, recount = self._recounted(pruned)
        return _Site(before, model, node, _filled(recount.rows_at(node), node), model is not pruned)

    def _recounted(self, model: Model) -> tuple[Model, Recount]:
        """The model itself, if the table is what it has counted."""
        whole = Sample(settings.weighted_as(model, self.table))
        may_be_same = bool(np.isclose(model.rows[0].sum(), whole.size, rtol=1e-9))
        recount = Recount(model, whole, self.threads, agreements=not may_be_same)
        recounted = recount.model()
        # A typed tree may have the table's counts under answers that do not follow from them.
        is_as_counted = model.algorithm != TYPED or model.predictions == recounted.predictions
        if is_as_counted and has_same_counts(model, recounted):
            return model, recount
        if may_be_same and len(model.tests) > len(model.splits):
            recounted = Recount(model, whole, self.threads).model()
        return replace(recounted, data_notes=self.table.notes), recount

    def _search(self, sample: Sample, recipe: Recipe, pool: ThreadPool) -> NodeSearch:
        # C4.5 takes its thresholds from the whole table.
        if sample.size < _SHARE_WORTH_SORTING_ALL * self.table.n_rows and recipe.cuts != "seen":
            sample = sample.apart()
            return NodeSearch(_sorted(sample.table, recipe, pool), recipe, sample, pool)
        if recipe.least_gap not in self._presorted:
            self._presorted[recipe.least_gap] = _sorted(self.table, recipe, pool)
        return NodeSearch(self._presorted[recipe.least_gap], recipe, sample, pool)

    def _counted(self, tree: Model, site: _Site, search: NodeSearch) -> Model:
        tree = Recount(tree, site.sample, self.threads).model()
        name_competitors(tree.nodes, tree.column_at(0), search)
        return tree

    def _finished(self, site: _Site, tree: Model, edit: str) -> Model:
        joined = grafted(site.model, [(site.node, tree)])
        model = _with_answers(joined)
        if site.is_recounted:
            return _edited(site.before, model, edit, self._recount_note)
        # Other nodes keep their answers to the last digit.
        is_new = np.zeros(model.n_nodes, np.bool_)
        is_new[nodes_from(model, site.node)] = True
        values = np.where(is_new[:, None], model.values, joined.values)
        joined.nodes["adjustment"][is_new] = 0
        return _edited(site.before, replace(joined, values=values), edit)


def collapse(model: Model, node: int) -> Model:
    """The node as a leaf. Its counts are there already, so this needs no table."""
    _check_is_split(model, node, "nothing to collapse")
    require_counts(model, "collapse")
    column = model.schema.columns[model.column_at(node)].name
    return _edited(model, as_leaf(model, node), f"Collapsed node {node}, a split on {column}")


def _edited(before: Model, model: Model, *edits: str) -> Model:
    """What the learner had to say was about the tree that it made."""
    positive = before.positive
    if before.has_counts and model.positive_class != before.positive_class:
        positive = before.positive_class  # The other class has become the rarer.
    model = replace(model, positive=positive, notes=(), edits=(*before.edits, *edits))
    return tidied(made_monotone(_with_answers(model)) if directions(model) else model)


def _with_answers(model: Model) -> Model:
    """Each node's probabilities, as the tree's learner takes them from the counts; or its mean."""
    if not model.schema.classes:
        nodes = model.nodes.copy()
        nodes["adjustment"] = 0
        return replace(model, nodes=nodes, values=model.means[:, None])
    if model.algorithm != "auto":
        return replace(model, values=node_values(model.parent, model.weights))
    scale = model.weights[0].sum() / model.rows[0].sum()
    return replace(model, values=shrunk(replace(model, weights=model.weights / scale)).values)


def _sorted(table: Table, recipe: Recipe, pool: ThreadPool) -> Presorted:
    return presort(searchable(table), pool, recipe.least_gap)


def _chosen_split(site: _Site, index: int, at: Any, search: NodeSearch, recipe: Recipe) -> Split:
    column = site.model.schema.columns[index]
    best = next((each.split for each in search.best_splits if each.split.column == index), None)
    if at is None:
        if best is None:
            raise PlaintreeError(
                f"The learner finds no split of node {site.node} on {quoted(column.name)}: the "
                "rows are too few or too alike. Give one with at, or lower min_leaf."
            )
        return best
    # A candidate's own `at` gives that very split, even where blanks could go either way.
    if best is not None and repr(at) == repr(as_given(best, outline(site.model, best).split_at(0))):
        return best
    return split_at(index, column, at, recipe.strict)


def _scores_alike(first: str, second: str) -> bool:
    return first == second or (uses_entropy(CRITERIA[first]) and uses_entropy(CRITERIA[second]))


def _branches(model: Model, node: int) -> str:
    test, n_branches = model.split_at(node), len(model.children(node))
    if n_branches > _MOST_BRANCHES_NAMED:
        return f"{n_branches:,} branches on {test.column.name}"
    return " | ".join(map(str, branch_conditions(test, n_branches)))


def _filled(sample: Sample, node: int) -> Sample:
    if not sample.size:
        raise PlaintreeError(f"No row of the data reaches node {node}.")
    return sample


def _check_node(model: Model, node: Any) -> None:
    if (
        not isinstance(node, Integral)
        or isinstance(node, bool)
        or not 0 <= int(node) < model.n_nodes
    ):
        raise PlaintreeError(
            f"There is no node {node!r}: the tree's nodes are 0 to {model.n_nodes - 1:,}."
        )


def _check_is_split(model: Model, node: int, lack: str) -> None:
    _check_node(model, node)
    if not model.nodes["n_children"][node]:
        raise PlaintreeError(f"Node {node} is a leaf, so it has {lack}.")


def _column_index(schema: Schema, column: Any) -> int:
    if str(column) not in schema.names:
        raise PlaintreeError(
            f"The tree was not fitted with a column {quoted(column)}."
            + suggestion(column, schema.names)
        )
    return schema.names.index(str(column))
