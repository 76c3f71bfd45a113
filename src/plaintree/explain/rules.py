"""A tree as if/then rules, one for each leaf."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np

from plaintree.arrays import Array, Ints, Mask
from plaintree.data.schema import Level, Schema
from plaintree.errors import PlaintreeError, suggestion
from plaintree.explain.records import Records
from plaintree.explain.tabular import TextTable, visible
from plaintree.explain.wording import conjunction, mean_scale
from plaintree.text import counted, format_count, format_mean, format_share, format_spread
from plaintree.tree.conditions import Condition, format_level, walk_conditions
from plaintree.tree.model import BLEND, PASS, STOP, Model

Order = Literal["tree", "rows", "confidence", "lift", "prediction"]


@dataclass(frozen=True, repr=False)
class Rule:
    """One leaf. A regression rule has `spread`; any other has `confidence` and `lift`."""

    number: int  # Its place in the tree's reading order, from 1.
    node: int  # What `apply` gives for its rows.
    conditions: tuple[Condition, ...]
    target: str
    prediction: Level
    rows: float  # Training rows; fractions of them where blanks were shared.
    weight: float
    confidence: float | None = None  # The probability of the predicted class.
    lift: float | None = None  # That probability, over the class's share of the whole table.
    spread: float | None = None  # The standard deviation of the target.
    scale: float = 0.0  # Sets the digits to which a mean is printed.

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
    """A list of rules. `notes` say what happens to blanks and to values never seen."""

    def __init__(self, model: Model, items: Iterable[Rule]) -> None:
        super().__init__(items)
        self._model = model

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> "Rules": ...
    def __getitem__(self, index: int | slice) -> "Rule | Rules":
        if isinstance(index, slice):
            return Rules(self._model, self._records[index])
        return self._records[index]

    @property
    def notes(self) -> list[str]:
        return routing_notes(self._model)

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
        if by not in keys:
            raise PlaintreeError(f"These rules sort by {', '.join(keys)}; not by {by!r}.")
        return Rules(self._model, sorted(self, key=keys[by], reverse=reverse))

    def filter(
        self, label: object = None, *, min_rows: float = 0, min_confidence: float | None = None
    ) -> "Rules":
        """The rules that predict the class `label` and reach both limits."""
        schema = self._model.schema
        kept = [rule for rule in self if rule.rows >= min_rows]
        if label is not None:
            wanted = schema.classes[class_index(schema, label)]
            kept = [rule for rule in kept if rule.prediction == wanted]
        if min_confidence is not None:
            if not schema.classes:
                raise PlaintreeError("min_confidence cannot apply: this tree predicts a number.")
            if not 0 <= min_confidence <= 1:
                raise PlaintreeError(f"min_confidence must be from 0 to 1, not {min_confidence}.")
            kept = [rule for rule in kept if (rule.confidence or 0) >= min_confidence]
        return Rules(self._model, kept)

    def __str__(self) -> str:
        shows = figure_formats(self._model)
        del shows["rows"]
        blocks = []
        for rule in self:
            figures = [counted(rule.rows, "row")]
            figures += [f"{name} {show(getattr(rule, name))}" for name, show in shows.items()]
            lines = [f"Rule {rule.number}: {', '.join(figures)}"]
            lines += [f"  {'and' if n else 'if '}  {c}" for n, c in enumerate(rule.conditions)]
            lines.append(f"  then {rule.target} = {rule.outcome}")
            if also := rule.also:
                lines.append(f"  (also takes {also})")
            blocks.append("\n".join(map(visible, lines)))
        return "\n\n".join(filter(None, [*(blocks or ["No rules."]), "\n".join(self.notes)]))

    def _text_table(self) -> TextTable:
        columns = self._columns()
        del columns["node"]
        columns["then"] = [rule.outcome for rule in self]
        shows = {"rule": str, **figure_formats(self._model)}
        cells = (map(shows.get(name, str), values) for name, values in columns.items())
        right = [place for place, name in enumerate(columns) if name in shows]
        headers = [f"then {self._model.schema.target}" if h == "then" else h for h in columns]
        return TextTable(headers, list(zip(*cells, strict=True)), right, notes=self.notes)

    def _columns(self) -> dict[str, list[Any]]:
        fields = {"rule": "number", "node": "node", "if": "condition", "then": "prediction"}
        fields |= {name: name for name in figure_formats(self._model)}
        if _routes_new_values(self._model):
            fields["also takes"] = "also"
        return {name: [getattr(r, field) for r in self] for name, field in fields.items()}


def figure_formats(model: Model) -> dict[str, Callable[[Any], str]]:
    """The attributes of a rule that are shown with it, and how each is written."""
    sizes = dict.fromkeys(["rows", "weight"] if model.weighted else ["rows"], format_count)
    if model.schema.classes:
        return {**sizes, "confidence": format_share, "lift": "{:.2f}".format}
    return {**sizes, "spread": format_spread}


def rules(model: Model) -> Rules:
    """The model's rules, in reading order."""
    schema = model.schema
    rows, weights = model.rows.sum(axis=1).tolist(), model.weights.sum(axis=1).tolist()
    if schema.classes:
        confidence = model.values[np.arange(model.n_nodes), model.labels]
        prior = model.values[0, model.labels]
        # With costs, a leaf can predict a class that no training row has.
        lift = np.divide(confidence, prior, out=np.zeros(model.n_nodes), where=prior > 0)
        scores = [(*pair, None) for pair in zip(confidence.tolist(), lift.tolist(), strict=True)]
    else:
        scores = [(None, None, spread) for spread in model.nodes["spread"].tolist()]
    n_children = model.nodes["n_children"].tolist()
    leaves = ((node, path) for node, _, path in walk_conditions(model) if not n_children[node])
    return Rules(
        model,
        (
            Rule(
                number,
                node,
                tuple(path.values()),
                schema.target,
                model.predictions[node],
                rows[node],
                weights[node],
                *scores[node],
                0.0 if schema.classes else mean_scale(model, node),
            )
            for number, (node, path) in enumerate(leaves, 1)
        ),
    )


def routing_notes(model: Model) -> list[str]:
    """Sentences on where blanks and unseen values go, read from the model's own routes."""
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
        sentences = {f"A blank, or a {new_value},": blank}
    else:
        sentences = {"A blank": blank, f"A {new_value}": unseen}
    return [f"{who} {', or else '.join(what)}." for who, what in sentences.items() if what]


def class_index(schema: Schema, label: object) -> int:
    """The place of a class, given as itself or as it is printed."""
    if not schema.classes:
        raise PlaintreeError(f"There is no class {label!r}: this tree predicts a number.")
    names = [format_level(each) for each in schema.classes]
    if label in schema.classes:
        return schema.classes.index(label)
    if str(label) in names:
        return names.index(str(label))
    raise PlaintreeError(f"{schema.target} has no class {label!r}.{suggestion(label, names)}")


def _reads_levels(model: Model) -> Mask:
    return np.array([column.has_levels for column in model.schema.columns], np.bool_)


def _routes_new_values(model: Model) -> bool:
    """Whether a test gives a branch to something that its column never held in training."""
    tests = model.tests
    had_blanks = np.array([column.has_blanks for column in model.schema.columns], np.bool_)
    blanks = (tests["blank"] >= 0) & ~had_blanks[tests["column"]]
    return bool((blanks | (tests["unseen"] >= 0) & _reads_levels(model)[tests["column"]]).any())
