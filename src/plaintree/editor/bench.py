"""One column at one node: its chart, and its splits between the page's form and the library's.

The page gives a cut as text, and groups as a branch for each level in the chart's order.
"""

from bisect import bisect_left
from contextlib import suppress
from functools import cached_property
from math import floor, inf, log10
from typing import Any

import numpy as np

from plaintree.arrays import Ints
from plaintree.data.values import is_many
from plaintree.editor.charts import ColumnChart
from plaintree.editor.entries import Entries
from plaintree.editor.history import Step
from plaintree.editor.session import Session
from plaintree.errors import PlaintreeError
from plaintree.explain.tabular import visible
from plaintree.explain.wording import shortened
from plaintree.render.folding import leaves_below
from plaintree.shaping.candidates import Candidate, Candidates
from plaintree.shaping.recount import Recount
from plaintree.shaping.sample import Sample
from plaintree.text import counted
from plaintree.tree.conditions import (
    branch_conditions,
    format_cut,
    format_level,
    parse_cut,
    readable_cut,
)
from plaintree.tree.graft import as_leaf
from plaintree.tree.model import Model

Form = str | list[int]

_BLANKS_APART = "missing"  # Typed for the cut that parts blanks from all values.


def rows_at(session: Session, node: int) -> Ints:
    """The training rows that come to a node, whole or in part."""
    above, table = as_leaf(session.aligned(session.model), node), session.training
    if node == 0:
        return np.arange(table.n_rows)
    rows = (
        Recount(above, Sample(table), session.material.threads, agreements=False).rows_at(node).rows
    )
    assert rows is not None
    return rows


def format_gain(gain: float, found: Candidates) -> str:
    """To as many places as give the node's best gain three figures, so that gains line up."""
    best = max(found[0].gain if found else 0, gain)
    return f"{gain:,.{max(2 - floor(log10(best)), 0) if best > 1e-12 else 0}f}"


class Bench:
    def __init__(self, session: Session, node: int, index: int, rows: Ints) -> None:
        self._session, self._node, self._index = session, node, index
        model, table = session.model, session.training
        self._column = table.schema.columns[index]
        self.is_in_use = bool(model.children(node)) and model.column_at(node) == index
        strict = session.cuts_are_strict
        self.chart = ColumnChart(session.figures(model), node, table, index, rows, strict)

    @cached_property
    def best(self) -> Candidate | None:
        return next((each for each in self._found if each.column == self._column.name), None)

    @property
    def _found(self) -> Candidates:
        return self._session.candidates(self._session.model, self._node)

    @cached_property
    def _takes_groups(self) -> bool:
        """Ordered levels take a cut, unless a learner has given each a branch of its own."""
        if self._column.kind != "ordered":
            return self._column.has_levels
        model = self._session.model
        is_listed = self.is_in_use and np.isnan(model.tests["cut"][model.first_test[self._node]])
        return is_listed or (self.best is not None and is_many(self.best.at))

    def outline(self) -> dict[str, Any]:
        """For the list of candidates."""
        form = self._form_in_use() if self.best is None else self._form_of(self.best.at)
        return {"chart": self.chart.drawing(is_labelled=False), "cuts": self._cuts(form)}

    def opened(self) -> dict[str, Any]:
        if self.is_in_use:
            form = self._form_in_use()
            preview = self._preview(self._session.model, form)
            # The model keeps the gain as the learner scored it, which may be after a penalty.
            with suppress(PlaintreeError):
                preview["gain"] = self._gain(self._step(form).model)
        elif self.best is not None:
            form = self._form_of(self.best.at)
            preview = self._preview(self._step(form).model, form)
        else:
            raise PlaintreeError(f"The learner finds no split here on {self._column.name}.")
        takes_groups = self._takes_groups
        return {
            "name": visible(self._column.name),
            "chart": self.chart.drawing(),
            "stops": self.chart.stops(),
            "levels": self.chart.levels() if takes_groups else None,
            "headers": ["Level", "Rows", self.chart.figure_name],
            "at": form,
            "best": form if self.best is None else self._form_of(self.best.at),
            "verb": ("Regroup" if takes_groups else "Move the cut") if self.is_in_use else "Split",
            "effect": self._effect(),
            "preview": preview,
        }

    def step(self, entries: Entries) -> Step:
        return self._step(self._entered(entries))

    def preview(self, entries: Entries) -> dict[str, Any]:
        form = self._entered(entries)
        return self._preview(self._step(form).model, form)

    def _entered(self, entries: Entries) -> Form:
        if not self._takes_groups:
            return entries.get("at", str).strip()
        branches = entries.get("at", list)
        is_valid = all(type(branch) is int and 0 <= branch < 2**31 for branch in branches)
        if not is_valid or len(branches) != len(self.chart.codes):
            raise PlaintreeError("Give each level a branch: a whole number from 1.")
        return branches

    def _step(self, form: Form) -> Step:
        # The best split has its own place for blanks, and for levels that have no rows here.
        is_best = self.best is not None and form == self._form_of(self.best.at)
        at = self.best.at if self.best is not None and is_best else self._at_of(form)
        n_branches = len(at) if is_many(at) else 2
        keeps = self.is_in_use and n_branches == len(self._session.model.children(self._node))
        return self._session.splitting(self._node, self._index, at, keeps)

    def _preview(self, model: Model, form: Form) -> dict[str, Any]:
        figures, children = self._session.figures(model), model.children(self._node)
        conditions = branch_conditions(model.split_at(self._node), len(children))
        names = [visible(shortened(each, 40).predicate) for each in conditions]
        rows = [[name, *figures.cells(child)] for name, child in zip(names, children, strict=True)]
        if figures.has_held_out:
            unplaced = figures.held_rows[self._node] - figures.held_rows[children].sum()
            rows += [["no single branch", "", "", f"{unplaced:,.0f}", ""]] * bool(unplaced)
        return {
            "cuts": self._cuts(form),
            "gain": self._gain(model),
            "summary": names[0],
            "branches": {"headers": ["Branch", *figures.headers], "rows": rows},
        }

    def _gain(self, model: Model) -> str:
        return format_gain(float(model.nodes["gain"][self._node]), self._found)

    def _effect(self) -> str:
        model = self._session.model
        if not model.children(self._node):
            return ""
        if self.is_in_use:
            return "Each branch keeps its subtree, if their number stays the same."
        leaves = counted(leaves_below(model)[self._node], "leaf", "leaves")
        return f"This replaces the split that is here, and its {leaves}."

    def _at_of(self, form: Form) -> Any:
        column = self._column
        if not isinstance(form, str):
            groups: dict[int, list[Any]] = {branch: [] for branch in sorted(set(form))}
            for code, branch in sorted(zip(self.chart.codes.tolist(), form, strict=True)):
                groups[branch].append(column.levels[code])
            # With all levels together, only blanks are left for a second branch.
            return [*groups.values(), *[[]] * (len(groups) == 1)]
        if not form:
            raise PlaintreeError("Type a cut.")
        names = {visible(format_level(level)): level for level in column.levels * column.has_levels}
        if form in names:
            return names[form]
        if form == _BLANKS_APART:
            return inf
        cut = parse_cut(column, form)
        if column.has_levels:
            return column.levels[int(cut)]
        return cut if column.kind in ("number", "integer") else form

    def _form_of(self, at: Any) -> Form:
        column = self._column
        if not self._takes_groups:
            if is_many(at):  # The groups of an ordered column are in its order.
                at = at[0][-1] if at[0] and at[1] else inf
            return _BLANKS_APART if at == inf else visible(format_level(at))
        if not is_many(at):  # A cut on False and True, or between all values and blanks.
            n_low = len(column.levels) if at == inf else column.levels.index(at) + 1
            at = [column.levels[:n_low], column.levels[n_low:]]
        branches = {level: branch for branch, group in enumerate(at) for level in group}
        return [branches.get(column.levels[code], 0) for code in self.chart.codes.tolist()]

    def _form_in_use(self) -> Form:
        test = self._session.aligned(self._session.model).split_at(self._node)
        if test.branches is None:
            cut = readable_cut(test)
            return _BLANKS_APART if cut == inf else format_cut(test.column, cut)
        groups = [np.flatnonzero(test.branches == each) for each in range(max(test.branches) + 1)]
        at = [[test.column.levels[code] for code in group.tolist()] for group in groups]
        return self._form_of([*at, []])

    def _cuts(self, form: Form) -> list[float]:
        """Where in the chart the branches part."""
        column, chart = self._column, self.chart
        if not isinstance(form, str):
            return chart.borders(form)
        if (at := self._at_of(form)) == inf:
            return [chart.place(inf)]
        cut = parse_cut(column, at)
        if column.has_levels:
            return [chart.place(int(np.searchsorted(chart.codes, cut, "right")) - 1)]
        if column.kind == "integer":
            return [chart.place(bisect_left(column.levels, cut))]
        return [chart.place(cut)]
