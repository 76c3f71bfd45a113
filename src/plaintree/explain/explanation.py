"""Why a tree gave one row its answer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from plaintree.arrays import Floats
from plaintree.data.schema import BLANK, UNSEEN, Level
from plaintree.explain.counts import class_name, count_text, risk_text
from plaintree.explain.node_words import NodeWords, node_number
from plaintree.explain.tabular import Tabular, TextTable
from plaintree.explain.wording import by_class, mean_scale, shortened
from plaintree.kernels.route import BLEND, PASS, apply_test, choose_branch
from plaintree.text import (
    counted,
    enumerated,
    format_count,
    format_mean,
    format_share,
    format_spread,
)
from plaintree.tree.conditions import (
    Condition,
    branch_conditions,
    edge_conditions,
    format_level,
)
from plaintree.tree.model import TYPED, Model
from plaintree.tree.router import Router

# What sent the row on: the split itself, a surrogate, the node's default branch, or a sharing
# among all branches. At "stop" nothing did, and the node answers.
How: TypeAlias = Literal["split", "surrogate", "default", "blend", "stop"]
Cause: TypeAlias = Literal["blank", "unseen", "absent"]

_PATHS_SHOWN = 12
_edges: WeakKeyDictionary[Model, dict[int, Condition]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Step:
    """One question on the row's way, and the node that the answer led to."""

    column: str
    value: str | None  # The row's value, as text; None if it is missing.
    condition: str  # The branch taken; empty at a stop.
    node: int
    how: How
    cause: Cause | None  # "absent" is a known level that no training row at this node had.
    surrogate: str | None  # The column that stood in.
    part: float  # How much of the row comes this way: 1, unless it was blended.
    note: str  # A sentence, if the step was not an ordinary one.


@dataclass(frozen=True)
class End:
    """A node that answers for the row, or for a part of it, and the training rows behind it."""

    node: int
    part: float
    rows: float
    counts: dict[Level, float]  # By class; empty in regression.


class Explanation(Tabular):
    """The `prediction` for one row, the `steps` that led to it and the `ends` that gave it.

    `probabilities` is by class, and empty in regression.
    """

    def __init__(self, model: Model, steps: list[Step], ends: list[tuple[int, float]]) -> None:
        self._model = model
        classes, values = model.schema.classes, model.blended(ends)
        self.steps = steps
        self.ends = [
            End(node, part, float(model.rows[node].sum()), _per_class(model, model.rows[node]))
            for node, part in ends
        ]
        self.probabilities = _per_class(model, values)
        self._words = NodeWords(model)
        label = int(model.choose_labels(values[None])[0]) if classes else 0
        self._output = label if self._words.risk is None else self._words.risk  # What is shown.
        self._value = float(values[self._output])
        self.prediction: Level = classes[label] if classes else self._value

    @property
    def blanks(self) -> list[str]:
        """The columns that the row was asked about and had no value for."""
        return list(dict.fromkeys(step.column for step in self.steps if step.cause == "blank"))

    @property
    def unseen(self) -> list[str]:
        """The columns in which the row had a value that training never saw."""
        return list(dict.fromkeys(step.column for step in self.steps if step.cause == "unseen"))

    @property
    def surrogates(self) -> list[str]:
        """The columns that stood in for another."""
        return list(dict.fromkeys(step.surrogate for step in self.steps if step.surrogate))

    @property
    def blended(self) -> bool:
        return any(step.how == "blend" for step in self.steps)

    def _columns(self) -> Mapping[str, Sequence[Any]]:
        names = Step.__dataclass_fields__
        return {name: [getattr(step, name) for step in self.steps] for name in names}

    def _text_table(self) -> TextTable:
        model = self._model
        ends = sorted(self.ends, key=lambda end: -end.part)[:_PATHS_SHOWN]
        on_the_way = {node for end in ends for node in model.path(end.node)}
        steps = [step for step in self.steps if step.node in on_the_way]
        indents = {0: 0}
        rows = [["all training rows", "", *self._figures(0, 1.0)]]
        for step in steps:
            value = "(missing)" if step.value is None else step.value
            if step.how == "stop":
                text, figures = f"{step.column}: no branch", [""] * (len(rows[0]) - 2)
            else:
                indents[step.node] = indents[int(model.parent[step.node])] + 1
                text = str(shortened(_edges[model][step.node]))
                figures = self._figures(step.node, step.part)
            indent = "│  " * (indents[step.node] - (step.how != "stop")) if self.blended else ""
            rows.append([indent + text, value, *figures])
        figures = [
            "rows",
            "rate" if model.is_poisson else "weighted mean" if model.weighted else "mean",
        ]
        if self._words.pooled:
            figures[1] = "prediction"
        if self.probabilities:
            name = class_name(model, self._output)
            figures = [f"rows that are {name}", self._words.named(f"P({name})")]
        headers = ["path", "this row", *(["part"] if self.blended else []), *figures, "node"]
        if not model.has_counts:
            notes = [step.note for step in steps if step.note]
            path = [row[:2] for row in rows[1:]]
            return TextTable(headers[:2], path, (), self._headline(), notes)
        notes = [*dict.fromkeys(step.note for step in steps if step.note), *self._evidence(ends)]
        return TextTable(headers, rows, range(2, len(headers)), self._headline(), notes)

    def _headline(self) -> str:
        target = self._model.schema.target
        if not self.probabilities:
            return f"{target} = {self._show(self._value, self.ends[0].node)}"
        answer = f"{target} = {format_level(self.prediction)}"
        if self._model.algorithm == TYPED:
            return answer
        probability, value = self._words.probability_name, format_share(self._value)
        if self._model.schema.classes[self._output] == self.prediction:
            return f"{answer}, with {probability} {value}"
        return f"{answer}; the {probability} of {class_name(self._model, self._output)} is {value}"

    def _show(self, value: float, node: int) -> str:
        spread = mean_scale(self._model, node)
        return format_share(value) if self.probabilities else format_mean(value, spread)

    def _figures(self, node: int, part: float) -> list[str]:
        return [
            *([format_share(part)] if self.blended else []),
            count_text(self._model, node, self._output)
            if self.probabilities
            else format_count(self._model.rows[node].sum()),
            self._show(self._model.values[node, self._output], node),
            node_number(node),
        ]

    def _evidence(self, shown: list[End]) -> Iterator[str]:
        model = self._model
        if len(self.ends) == 1:
            yield from _rows_behind(self._words, self.ends[0].node)
        elif len(shown) == len(self.ends):
            terms = (
                f"{format_share(end.part)} × "
                + self._show(model.values[end.node, self._output], end.node)
                for end in self.ends
            )
            rows = counted(sum(end.rows for end in self.ends), "training row")
            yield (
                f"The answer blends {len(self.ends)} paths, which hold {rows}: "
                f"{' + '.join(terms)} = {self._show(self._value, self.ends[0].node)}."
            )
        else:
            part = format_share(sum(end.part for end in shown))
            yield (
                f"The answer blends {len(self.ends):,} paths. "
                f"The {len(shown)} largest are shown, and make up {part} of it."
            )
        if model.cutoff is not None or self._words.pooled:
            yield from self._words.decision_notes()
        elif model.costs is not None:
            costs = np.array(list(self.probabilities.values())) @ model.costs
            each = [
                f"{cost:.3g} for {format_level(label)}"
                for label, cost in zip(model.schema.classes, costs, strict=True)
            ]
            yield f"The answer is the one with the least expected cost: {enumerated(each)}."
        yield from self._words.edit_notes(most=0)


def explain(router: Router, row: Any, text_of: Callable[[int], str]) -> Explanation:
    """Explain one row. `row[slot]` is the encoded value of column `model.used_columns[slot]`,
    and `text_of(slot)` is that value as the user would write it.
    """
    steps: list[Step] = []
    waiting = _steps_from(router, 0, 1.0, row, text_of)[::-1]
    while waiting:
        steps.append(step := waiting.pop())
        if step.how != "stop":
            waiting.extend(reversed(_steps_from(router, step.node, step.part, row, text_of)))
    return Explanation(router.model, steps, router.blend(row))


def _steps_from(
    router: Router, node: int, part: float, row: Any, text_of: Callable[[int], str]
) -> list[Step]:
    """Put into words what the routing rule does with the row at one node."""
    model, routes = router.model, router.listed_routes
    children = model.children(node)
    if not children:
        return []
    if model not in _edges:
        _edges[model] = edge_conditions(model)
    first = routes.first_test[node]
    tests = range(first, first + routes.n_tests[node])
    decider = next((t for t in tests if apply_test(routes, t, row[routes.slot[t]]) != PASS), None)
    branch = choose_branch(routes, node, row)
    slot = routes.slot[first]
    name = model.schema.columns[model.used_columns[slot]].name
    cause = _cause(row[slot], routes.coded[first], placed=decider == first and branch >= 0)
    if cause == "unseen" and branch >= 0 and model.schema.columns[model.used_columns[slot]].partial:
        cause = None
    text = None if cause == "blank" else text_of(slot)
    no_branch = f"The tree has no branch for {name} = {text}"
    reason = {
        "blank": f"{name} is missing",
        "unseen": f"Training never saw {name} = {text}" if model.has_counts else no_branch,
        "absent": f"No training row at this point had {name} = {text}"
        if model.algorithm != TYPED
        else no_branch,
        None: "",
    }[cause]
    if not reason and model.split_at(node).column.binary and row[slot] not in (0, 1):
        reason = f"Training had only 0 and 1 in {name}"

    def step(to: int, how: How, outcome: str, share: float = 1, by: str | None = None) -> Step:
        condition = "" if how == "stop" else str(_edges[model][to])
        note = f"{reason}, {outcome}." if reason else ""
        return Step(name, text, condition, to, how, cause, by, part * share, note)

    if branch == BLEND:
        outcome = "so the row goes down every branch, in parts as large as their training rows"
        shares = ((child, routes.share[child]) for child in children)
        return [step(child, "blend", outcome, share) for child, share in shares if share > 0]
    if branch < 0:
        return [step(node, "stop", "so the row stops at that question")]
    child = children[branch]
    edge = shortened(_edges[model][child])
    if decider is None:
        return [step(child, "default", f"so the row takes the default branch, {edge}")]
    if decider == first and cause == "blank" and edge.mentions_blank:
        return [step(child, "split", "so the row takes the branch that training chose for it")]
    if decider == first:
        such = "missing values" if cause == "blank" else "new values" if cause else text
        return [step(child, "split", f"and this split sends {such} to {edge}")]
    surrogate = model.test(decider)
    met = shortened(branch_conditions(surrogate, len(children))[branch])
    outcome = (
        f"so the surrogate {met} stands in for {edge}: this row has "
        f"{text_of(routes.slot[decider])}, and the two tests agree on "
        f"{format_share(surrogate.agreement)} of the training rows there"
    )
    return [step(child, "surrogate", outcome, by=surrogate.column.name)]


def _cause(value: float, coded: bool, placed: bool) -> Cause | None:
    if value != value or (coded and value == BLANK):
        return "blank"
    if coded and value == UNSEEN:
        return "unseen"
    return None if placed else "absent"


def _per_class(model: Model, values: Floats) -> dict[Level, float]:
    return dict(zip(model.schema.classes, values.tolist(), strict=False))


def _rows_behind(words: NodeWords, node: int) -> Iterator[str]:
    model = words.model
    place = "That node" if model.nodes["n_children"][node] else "The leaf"
    if not model.rows[node].any():
        yield "No training row reached this leaf, so it answers as the node above it does."
        node, place = int(model.parent[node]), "That node"
    holds = f"{place} holds {counted(model.rows[node].sum(), 'training row')}"
    if model.is_poisson:
        yield f"{holds}, with {' and '.join(words.events(node))}."
        return
    if not model.schema.classes:
        spread = words.named(f"standard deviation {format_spread(model.nodes['spread'][node])}")
        yield f"{holds}, with {spread}."
        return
    classes, weights = model.schema.classes, model.weights[node]
    weighed = f"; by weight, {by_class(classes, weights)}" if model.weighted else ""
    yield f"{holds}: {by_class(classes, model.rows[node])}{weighed}."
    if words.risk is not None:
        yield f"That is {risk_text(model, node, words.risk)}."
    if np.allclose(model.values[node] * weights.sum(), weights, atol=5e-4 * weights.sum()):
        return
    if model.algorithm == TYPED:
        yield "Its answer is the one that was typed."
    else:
        yield "Its probability is smoothed: drawn toward other nodes, to rest on more rows."
