"""Compare a student's tree with an algorithm's, node by node, and accept any tie.

The two trees are walked together. Where the student takes another split, the algorithm's working
on those rows says whether it is as good; if so, the algorithm is run afresh in each branch.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isclose
from typing import Literal

import numpy as np

from plaintree.arrays import Ints
from plaintree.data.schema import BLANK, Level
from plaintree.data.table import Table
from plaintree.learn.checks import checked
from plaintree.learn.losses import training_risk
from plaintree.learn.pipeline import given_cp
from plaintree.learners.dispatch import learn_folds
from plaintree.options import Options
from plaintree.shaping.recount import Recount
from plaintree.shaping.sample import Sample
from plaintree.shaping.settings import weighted_as
from plaintree.teaching.trace import logged_fit, worked_fit
from plaintree.teaching.worked import WorkedFit
from plaintree.tree.edit import cut_back
from plaintree.tree.graft import subtree
from plaintree.tree.model import BLEND, LABEL_TOLERANCE, STOP, Model
from plaintree.tree.router import Router

Fault = Literal["column", "branches", "no branch", "stops early", "splits a leaf", "answer"]

_TIE = 1e-9
_ORDERS_TRIED = 12
_ROUNDED_MEAN = 5e-3  # A mean that is right to three figures is right.


@dataclass(frozen=True)
class Mistake:
    """The first wrong node of the student's tree, and what the algorithm does there."""

    node: int
    fault: Fault
    expected: Model  # The algorithm's subtree.
    working: WorkedFit | None = None  # Of that node alone; None if no row reaches it.
    gain: float = 0.0  # Of the student's own split.
    values: tuple[Level, ...] = ()  # Those that have no branch.


@dataclass(frozen=True)
class _Site:
    """A node of the student's tree, its rows, and the algorithm's subtree for them."""

    node: int
    sample: Sample
    expected: Model


class Marker:
    """`student` has the table's schema."""

    def __init__(self, student: Model, table: Table, options: Options) -> None:
        self._student, self._table, self._options = student, table, checked(table, options)
        self._whole = _learned(table, options)
        self.ties: list[int] = []  # Nodes where the student broke a tie in another way.

    def first_mistake(self) -> Mistake | None:
        prunes = bool(self._options.prune) or self._options.algorithm == "c45"
        root = _Site(0, Sample(self._table), self._whole)
        mistake = self._walk(root, retries=prunes)
        # A subtree that pruning raised was grown on other rows, so its ties lie above it.
        if mistake and mistake.node and prunes and self._is_right_in_another_order(root):
            self.ties.append(mistake.node)
            return None
        return mistake

    def _walk(self, top: _Site, retries: bool) -> Mistake | None:
        waiting = [top]
        while waiting:
            site = waiting.pop()
            found = self._split(site) if self._student.children(site.node) else self._leaf(site)
            if not isinstance(found, Mistake):
                waiting += reversed(found)
            elif retries and site.sample.size and self._is_right_in_another_order(site):
                self.ties.append(site.node)
            else:
                return found
        return None

    def _is_right_in_another_order(self, site: _Site) -> bool:
        """What pruning keeps can hang on a tie further down, and a tie goes to the first column."""
        table, options = self._fit_at(site.node, site.sample)
        usual, ties = list(range(len(table.columns))), list(self.ties)
        orders = [[each, *usual[:each], *usual[each + 1 :]] for each in usual[1:_ORDERS_TRIED]]
        for order in [usual[::-1], *orders]:
            model = _learned(table.select(order), options)
            tests = model.tests.copy()
            tests["column"] = np.take(order, tests["column"])
            expected = replace(model, schema=table.schema, tests=tests)
            mistake = self._walk(replace(site, expected=expected), retries=False)
            self.ties[:] = ties
            if mistake is None:
                return True
        return False

    def _leaf(self, site: _Site) -> Mistake | list[_Site]:
        expected, answer = site.expected, self._student.predictions[site.node]
        if expected.n_nodes > 1:
            return self._mistake(site, "stops early")
        if not expected.schema.classes:
            mean, slack = expected.values[0, 0], _TIE * self._whole.nodes["spread"][0]
            is_right = isclose(float(answer), mean, rel_tol=_ROUNDED_MEAN, abs_tol=slack)
        else:
            merit = expected.values[0]
            if expected.costs is not None:
                merit = -(merit @ expected.costs) / expected.costs.max()
            is_right = merit[self._student.labels[site.node]] >= merit.max() - LABEL_TOLERANCE
        return [] if is_right else self._mistake(site, "answer")

    def _split(self, site: _Site) -> Mistake | list[_Site]:
        student, expected = self._student, site.expected
        if expected.n_nodes == 1:
            return self._mistake(site, "splits a leaf")
        stump, index = _stump(subtree(student, site.node)), student.column_at(site.node)
        chosen, column = _branches_taken(stump, site.sample), student.schema.columns[index]
        values = site.sample.own(self._table.columns[index])
        lost = values[(chosen < 0) & (values != BLANK)] if column.has_levels else ()
        if index == expected.column_at(0) and not len(lost):
            known = values != BLANK if column.has_levels else ~np.isnan(values)
            wanted = _branches_taken(_stump(expected), site.sample)
            said = known | ((chosen >= 0) & (wanted >= 0))
            if (matching := _matching(chosen[said], wanted[said])) is not None:
                return list(self._alongside(site, matching))
        mistake = self._mistake(site, "column")
        assert mistake.working is not None
        step = mistake.working.nodes[0]
        if column.name not in (
            expected.schema.names[expected.column_at(0)],
            step.winner,
            *step.ties,
        ):
            return mistake
        if len(lost):
            levels = tuple(column.levels[code] for code in np.unique(lost).tolist())
            return replace(mistake, fault="no branch", values=levels)
        stump = self._sharing_blanks(replace(stump, criterion=expected.criterion), chosen)
        weighted = replace(site.sample, table=weighted_as(expected, self._table))
        recount = Recount(stump, weighted, self._options.threads)
        gain, best = float(recount.model().nodes["gain"][0]), step.candidates.get(column.name)
        if (
            best is None
            or len(np.unique(chosen[chosen >= 0])) != sum(each.rows > 0 for each in best.branches)
            or not isclose(gain, best.gain, rel_tol=_TIE, abs_tol=_TIE * step.impurity)
        ):
            return replace(mistake, fault="branches", gain=gain)
        self.ties.append(site.node)
        return list(self._afresh(site, recount))

    def _alongside(self, site: _Site, matching: dict[int, int]) -> Iterator[_Site]:
        """The student's branches, each with the subtree of the algorithm's that has its rows."""
        recount = Recount(_stump(site.expected), site.sample, self._options.threads)
        for branch, child in enumerate(self._student.children(site.node)):
            if branch in matching:
                twin = 1 + matching[branch]
                yield _Site(child, recount.rows_at(twin), subtree(site.expected, twin))
            else:
                yield self._empty(site, child)

    def _afresh(self, site: _Site, recount: Recount) -> Iterator[_Site]:
        for place, child in enumerate(self._student.children(site.node), 1):
            sample = replace(recount.rows_at(place), table=self._table)
            if sample.size:
                yield _Site(child, sample, _learned(*self._fit_at(child, sample)))
            else:
                yield self._empty(site, child)

    def _empty(self, site: _Site, child: int) -> _Site:
        """A branch that no row takes is a leaf with its parent's answer."""
        nothing = Sample(self._table, np.empty(0, np.int64))
        as_leaf, _ = cut_back(site.expected, np.zeros(site.expected.n_nodes, np.bool_))
        return _Site(child, nothing, as_leaf)

    def _fit_at(self, node: int, sample: Sample) -> tuple[Table, Options]:
        """The node's rows as a table, and the options that carry the whole fit on from there."""
        options = self._options
        if node == 0:
            return self._table, options
        table = replace(sample.apart().table, fractions=sample.fractions)
        depth = options.max_depth and max(options.max_depth - int(self._student.depths[node]), 0)
        options = replace(options, max_depth=depth, first_split=None)
        if cp := given_cp(options):  # It is a share of the root's error.
            own = training_risk(_learned(table, replace(options, max_depth=0)))[0]
            options = replace(options, cp=cp * training_risk(self._whole)[0] / (own or 1))
        return table, options

    def _sharing_blanks(self, stump: Model, chosen: Ints) -> Model:
        """The student's split, with missing values placed much as the algorithm places them."""
        nodes = stump.nodes.copy()
        shares = self._whole.nodes["fallback"][0] == BLEND
        nodes["fallback"][0] = BLEND if shares else np.bincount(chosen[chosen >= 0]).argmax()
        nodes["share"][1:] = 1 / (stump.n_nodes - 1)
        return replace(stump, nodes=nodes)

    def _mistake(self, site: _Site, fault: Fault) -> Mistake:
        if not site.sample.size:
            return Mistake(site.node, fault, site.expected)
        table, options = self._fit_at(site.node, site.sample)
        working = worked_fit(table, options, *logged_fit(table, options, depth=1))
        return Mistake(site.node, fault, site.expected, working)


def _learned(table: Table, options: Options) -> Model:
    """A model that reads the table's own columns."""
    return learn_folds(table, options, [np.ones(table.n_rows, np.bool_)])[0]


def _stump(model: Model) -> Model:
    return cut_back(model, np.arange(model.n_nodes) == 0)[0]


def _branches_taken(stump: Model, sample: Sample) -> Ints:
    """Each row's branch by the split alone; -1 where it has none."""
    nodes = stump.nodes.copy()
    nodes["n_tests"][0], nodes["fallback"][0] = 1, STOP
    alone = replace(stump, nodes=nodes, tests=stump.splits)
    return Router(alone).route(sample.columns(alone.used_columns), sample.size).ends - 1


def _matching(chosen: Ints, wanted: Ints) -> dict[int, int] | None:
    """Which branch is which, if the two splits part the rows in the same way."""
    pairs = np.unique(np.stack([chosen, wanted], axis=1), axis=0).tolist()
    matching = dict(pairs)
    return matching if len(matching) == len(set(matching.values())) == len(pairs) else None
