"""A tree as if/then rules, one for each leaf."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.data.schema import Level
from plaintree.errors import PlaintreeError
from plaintree.explain.counts import class_noun, format_lift, rates
from plaintree.explain.node_words import NodeWords
from plaintree.explain.records import Records
from plaintree.explain.tabular import TextTable, visible
from plaintree.explain.wording import conjunction, mean_scale, wrapped
from plaintree.text import format_count, format_mean, format_share, format_spread
from plaintree.tree.classes import class_index
from plaintree.tree.conditions import Condition, format_level, walk_conditions
from plaintree.tree.edit import node_values
from plaintree.tree.model import BLEND, PASS, STOP, TYPED, Model

Order = Literal["tree", "rows", "confidence", "lift", "rate", "prediction"]

_LINE_WIDTH = 80


@dataclass(frozen=True, repr=False)
class Rule:
    """One leaf. A regression rule has `spread`; any other has `confidence` and `lift`."""

    number: int  # Its place in the tree's reading order, from 1.
    node: int  # What `apply` gives for its rows.
    conditions: tuple[Condition, ...]
    target: str
    prediction: Level
    rows: float  # Training rows; fractions of them where rows with a missing value were shared.
    weight: float
    confidence: float | None = None  # The probability of the predicted class.
    lift: float | None = None  # That probability, over the class's share of the whole table.
    spread: float | None = None  # The standard deviation of the target.
    scale: float = 0.0  # Sets the digits to which a mean is printed.
    correct: float | None = None  # Its training rows that are of the predicted class.
    # Where the tree has a class of interest:
    events: float | None = None  # Its training rows of the class of interest.
    rate: float | None = None  # Their share of its rows; NaN if it has none.
    rate_lift: float | None = None  # That rate, over the rate in all training rows.
    probability: float | None = None  # The tree's probability for that class.
    exposure: float | None = None  # With `events`, in a Poisson tree.

    @property
    def condition(self) -> str:
        """The conditions joined by "and"; "always" for a tree of one leaf."""
        return conjunction(self.conditions) or "always"

    @property
    def outcome(self) -> str:
        if self.confidence is None:
            return format_mean(float(self.prediction), self.scale)
        return format_level(self.prediction)

    @property
    def also(self) -> str:
        """What meets the conditions, though training never saw it: `missing age; new town`."""
        missing = [c.column.name for c in self.conditions if c.blank and not c.mentions_blank]
        new = [c.column.name for c in self.conditions if c.unseen]
        kinds = (("missing", missing), ("new", new))
        return "; ".join(f"{kind} {', '.join(names)}" for kind, names in kinds if names)

    def __repr__(self) -> str:
        premise = f"if {self.condition} then" if self.conditions else "always"
        return visible(f"{premise} {self.target} = {self.outcome}")


class Rules(Records[Rule]):
    """A list of rules. `notes` say what happens to missing values and to new categories."""

    def __init__(
        self,
        model: Model,
        items: Iterable[Rule],
        node_numbers: bool = False,
        choice: tuple[str, ...] = (),
    ) -> None:
        super().__init__(items)
        self._model, self._node_numbers = model, node_numbers
        self._choice = choice  # Says how these rules were picked, where that is not plain.

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> "Rules": ...
    def __getitem__(self, index: int | slice) -> "Rule | Rules":
        if isinstance(index, slice):
            return self._with(self._records[index])
        return self._records[index]

    @property
    def notes(self) -> list[str]:
        words = self._words
        lift = [] if words.risk is None else [words.lift_note()]
        decisions = [*words.decision_notes(), *words.edit_notes()]
        return [
            *self._choice,
            *lift,
            *decisions,
            *routing_notes(self._model),
            *_binary_notes(self._model),
        ]

    def sort(self, by: Order = "rows", *, reverse: bool = False) -> "Rules":
        """The same rules, highest first; classes and "tree" go in their own order."""
        places = {label: place for place, label in enumerate(self._model.schema.classes)}
        keys: dict[str, Callable[[Any], tuple[float, float]]] = {
            "tree": lambda rule: (rule.number, 0),
            "rows": lambda rule: (-rule.rows, 0),
            "prediction": lambda rule: (-rule.prediction, -rule.rows),
        }
        if places:
            keys["prediction"] = lambda rule: (places[rule.prediction], -rule.rows)
            keys["confidence"] = lambda rule: (-rule.confidence, -rule.rows)
            keys["lift"] = lambda rule: (-rule.lift, -rule.rows)
        if self._model.positive_class is not None:
            keys["rate"] = lambda rule: (-rule.rate if rule.rows else 1, -rule.rows)
        if self._words.risk is not None:  # The lift that is shown is then the rate's.
            keys["lift"] = keys["rate"]
        if by not in keys:
            raise PlaintreeError(f"These rules sort by {', '.join(keys)}; not by {by!r}.")
        return self._with(sorted(self, key=keys[by], reverse=reverse))

    def filter(
        self, label: object = None, *, min_rows: float = 0, min_confidence: float | None = None
    ) -> "Rules":
        """The rules that predict the class `label` and reach both limits.

        If it is the class of interest and no leaf predicts it, the rules that raise its rate.
        """
        model, schema = self._model, self._model.schema
        kept, choice = [rule for rule in self if rule.rows >= min_rows], self._choice
        if label is not None:
            wanted = class_index(schema, label)
            is_predicted = (model.labels[model.nodes["n_children"] == 0] == wanted).any()
            if is_predicted or wanted != self._words.risk:
                kept = [rule for rule in kept if rule.prediction == schema.classes[wanted]]
            else:
                kept = [rule for rule in kept if (rule.rate_lift or 0) > 1]
                name = class_noun(model, wanted)
                choice = (f"No leaf predicts {name}, so these are the rules that raise its rate.",)
        if min_confidence is not None:
            if not schema.classes:
                raise PlaintreeError("min_confidence cannot apply: this tree predicts a number.")
            if not 0 <= min_confidence <= 1:
                raise PlaintreeError(f"min_confidence must be from 0 to 1, not {min_confidence}.")
            kept = [rule for rule in kept if (rule.confidence or 0) >= min_confidence]
        return Rules(model, kept, self._node_numbers, choice)

    def __str__(self) -> str:
        blocks = []
        for rule in self:
            node = f" (node {rule.node})" if self._node_numbers else ""
            lines = [f"Rule {rule.number}{node}: {self._figures(rule)}".rstrip()]
            for place, condition in enumerate(rule.conditions):
                first, *rest = wrapped(str(condition), _LINE_WIDTH)
                lines.append(f"  {'and' if place else 'if '}  {first}")
                lines += [f"         {line}" for line in rest]
            lines.append(f"  then {rule.target} = {rule.outcome}")
            if also := rule.also:
                lines.append(f"  (also takes {also})")
            blocks.append("\n".join(map(visible, lines)))
        return "\n\n".join(filter(None, [*(blocks or ["No rules."]), "\n".join(self.notes)]))

    @cached_property
    def _words(self) -> NodeWords:
        return NodeWords(self._model)

    def _with(self, items: Iterable[Rule]) -> "Rules":
        return Rules(self._model, items, self._node_numbers, self._choice)

    def _figures(self, rule: Rule) -> str:
        words = self._words
        if not self._model.has_counts:
            return ""
        if words.risk is not None:
            return words.summary(rule.node)
        figures = [words.rows(rule.node)]
        if rule.correct is not None and rule.rows:
            figures = [f"{format_count(rule.correct)} of {figures[0]}"]
        for name, (heading, show) in _shown_figures(words).items():
            if name not in ("rows", "correct"):
                figures.append(f"{heading} {show(getattr(rule, name))}")
        return ", ".join(figures)

    def _text_table(self) -> TextTable:
        shown = _shown_figures(self._words)
        places = {"rule": "number", "node": "node"} if self._node_numbers else {"rule": "number"}
        columns: list[tuple[str, str, Callable[[Any], str]]] = [
            *((heading, name, str) for heading, name in places.items()),
            ("if", "condition", str),
            (f"then {self._model.schema.target}", "outcome", str),
            *((heading, name, show) for name, (heading, show) in shown.items()),
        ]
        right = [p for p, (_, name, _) in enumerate(columns) if name in (*shown, "number", "node")]
        if _routes_new_values(self._model):
            columns.append(("also takes", "also", str))
        cells = [[show(getattr(rule, name)) for _, name, show in columns] for rule in self]
        return TextTable([heading for heading, _, _ in columns], cells, right, notes=self.notes)

    def _columns(self) -> dict[str, list[Any]]:
        model = self._model
        names = ["rows", "weight"] if model.weighted else ["rows"]
        names += (
            ["confidence", "lift"] if model.schema.classes else ["spread"] * (not model.is_poisson)
        )
        fields = {"rule": "number", "node": "node", "if": "condition", "then": "prediction"}
        fields |= {name: name for name in names if model.has_counts}
        if _routes_new_values(model):
            fields["also takes"] = "also"
        fields |= {name: name for name in _shown_figures(self._words)}
        return {name: [getattr(r, field) for r in self] for name, field in fields.items()}


def figure_formats(model: Model) -> dict[str, Callable[[Any], str]]:
    """The attributes of a rule that are shown with it, and how each is written."""
    return {name: show for name, (_, show) in _shown_figures(NodeWords(model)).items()}


def figure_headings(model: Model) -> dict[str, str]:
    """What a reader is told that each of those attributes is."""
    return {name: heading for name, (heading, _) in _shown_figures(NodeWords(model)).items()}


def _shown_figures(words: NodeWords) -> dict[str, tuple[str, Callable[[Any], str]]]:
    model = words.model
    if not model.has_counts:
        return {}
    shown: dict[str, tuple[str, Callable[[Any], str]]] = {"rows": ("rows", format_count)}
    if words.risk is not None:
        name = class_noun(model, words.risk)
        shown["events"] = f"{name} rows", format_count
        shown["rate"] = f"{name} rate", _format_rate
        shown["rate_lift"] = "lift", format_lift
    elif model.schema.classes and (model.weighted or words.smoothed):
        shown["correct"] = "correct", format_count
    if model.weighted:
        shown["weight"] = "weight", format_count
    if model.is_poisson:
        shown["events"], shown["exposure"] = ("events", format_count), ("exposure", format_count)
    elif not model.schema.classes:
        shown["spread"] = words.named("spread"), format_spread
    elif words.risk is None:
        shown["confidence"] = words.named("confidence"), format_share
        shown["lift"] = words.named("lift"), format_lift
    elif words.needs_probability.any():
        shown["probability"] = words.probability_name, format_share
    return shown


def _format_rate(rate: float) -> str:
    return "–" if np.isnan(rate) else format_share(rate, aligned=True)


def rules(model: Model, node_numbers: bool = False) -> Rules:
    """The model's rules, in reading order."""
    figures = {name: values.tolist() for name, values in _node_figures(model).items()}
    n_children = model.nodes["n_children"].tolist()
    leaves = ((node, path) for node, _, path in walk_conditions(model) if not n_children[node])
    found = (
        Rule(
            number,
            node,
            tuple(path.values()),
            model.schema.target,
            model.predictions[node],
            scale=0.0 if model.schema.classes else mean_scale(model, node),
            **{name: values[node] for name, values in figures.items()},
        )
        for number, (node, path) in enumerate(leaves, 1)
    )
    return Rules(model, found, node_numbers)


def _node_figures(model: Model) -> dict[str, Floats]:
    """For every node, the figures that a `Rule` has."""
    figures = {"rows": model.rows.sum(axis=1), "weight": model.weights.sum(axis=1)}
    if model.is_poisson:
        return figures | {"events": model.events, "exposure": figures["weight"]}
    if not model.schema.classes:
        return figures | {"spread": model.nodes["spread"]}
    predicted = np.arange(model.n_nodes), model.labels
    confidence, prior = model.values[predicted], model.values[0, model.labels]
    if model.algorithm == TYPED and model.has_counts:  # A typed answer has no probability.
        shares = node_values(model.parent, model.weights)
        confidence, prior = shares[predicted], shares[0, model.labels]
    # With costs, a leaf can predict a class that no training row has.
    lift = np.divide(confidence, prior, out=np.zeros(model.n_nodes), where=prior > 0)
    figures |= {"confidence": confidence, "lift": lift, "correct": model.rows[predicted]}
    if (positive := model.positive_class) is not None:
        rate = rates(model, positive)
        figures |= {"events": model.rows[:, positive], "probability": model.values[:, positive]}
        figures |= {"rate": rate, "rate_lift": rate / (rate[0] or np.nan)}
    return figures


def _binary_notes(model: Model) -> list[str]:
    if not any(model.schema.columns[index].binary for index in model.splits["column"].tolist()):
        return []
    return ["Where training had only 0 and 1, a number over 1 goes with 1, and one under 0 with 0."]


def routing_notes(model: Model) -> list[str]:
    """Sentences on where blanks and unseen values go, read from the model's own routes."""
    if not model.has_counts:
        return ["A value with no branch takes the answer that the leaves below agree on most."]
    nodes, splits = model.nodes[model.nodes["n_tests"] > 0], model.splits
    coded = _reads_levels(model)[splits["column"]]

    def routes(outcomes: Ints, nodes: Array, word: str) -> list[str]:
        passing = outcomes == PASS
        fallbacks = nodes["fallback"][passing]
        found = {
            f'meets a condition only where the rule says "{word}"': outcomes >= 0,
            "is sent on by a stand-in column (a surrogate)": nodes["n_tests"][passing] > 1,
            "takes the test's default branch": fallbacks >= 0,
            "follows every branch, and the answers are blended by size": fallbacks == BLEND,
            "stops at that test, and takes the answer of all the rows that reached it": np.append(
                outcomes == STOP, fallbacks == STOP
            ),
        }
        return [route for route, where in found.items() if where.any()]

    blank = routes(splits["blank"], nodes, "missing")
    unseen = routes(splits["unseen"][coded], nodes[coded], "new")
    new_value = "category that training never saw"
    if ((splits["rest"] == PASS) & (splits["unseen"] == PASS) & np.isnan(splits["cut"])).any():
        new_value += " at a test"  # Levels that no row had at a node pass, as unseen ones do.
    if blank and blank == unseen:
        sentences = {f"A missing value, or a {new_value},": blank}
    else:
        sentences = {"A missing value": blank, f"A {new_value}": unseen}
    return [f"{who} {', or else '.join(what)}." for who, what in sentences.items() if what]


def _reads_levels(model: Model) -> Mask:
    return np.array([column.has_levels for column in model.schema.columns], np.bool_)


def _routes_new_values(model: Model) -> bool:
    """Whether a test gives a branch to something that its column never held in training."""
    tests = model.tests
    had_blanks = np.array([column.has_blanks for column in model.schema.columns], np.bool_)
    blanks = (tests["blank"] >= 0) & ~had_blanks[tests["column"]]
    return bool((blanks | (tests["unseen"] >= 0) & _reads_levels(model)[tests["column"]]).any())
