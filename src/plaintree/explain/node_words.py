"""What text, rules, pictures and diagrams say of a node, and of how the tree decides.

Counts and rates are those of the training rows. A probability that is not such a rate is named.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from plaintree.arrays import Mask
from plaintree.explain.counts import (
    CountText,
    class_name,
    class_noun,
    count_text,
    format_lift,
    lift,
    rate_text,
    risk_text,
)
from plaintree.explain.tabular import visible
from plaintree.explain.wording import node_mean, rounded_cutoff
from plaintree.text import (
    format_count,
    format_share,
    format_spread,
    phrase,
    plural_phrase,
    to_figures,
)
from plaintree.tree.model import LABEL_TOLERANCE, TYPED, Model

_CUTOFF_FIGURES = 4


class NodeWords:
    """`risk` is the class whose rate leads, or None where each node's answer does."""

    def __init__(self, model: Model, count: CountText = format_count) -> None:
        self.model, self.count = model, count
        self.risk = model.positive_class if model.leads_with_risk else None

    @cached_property
    def smoothed(self) -> bool:
        """Whether the probabilities differ from each node's own shares of weight."""
        model = self.model
        if model.algorithm == TYPED:  # Its answers, where they differ, are as they were typed.
            return False
        expected = model.values * model.weights.sum(axis=1, keepdims=True)
        return bool(model.schema.classes) and not np.allclose(expected, model.weights, 1e-6, 0)

    @cached_property
    def pooled(self) -> bool:
        """Whether some leaf predicts a number other than its rows' own mean or rate."""
        nodes = self.model.nodes
        return bool(nodes["adjustment"][nodes["n_children"] == 0].any())

    def named(self, figure: str) -> str:
        """The name of a figure that comes from the probabilities: `smoothed lift`."""
        if self.smoothed and self.model.weighted:
            return phrase("smoothed, weighted {figure}", figure=figure)
        if self.model.weighted:
            return phrase("weighted {figure}", figure=figure)
        return phrase("smoothed {figure}", figure=figure) if self.smoothed else figure

    @cached_property
    def probability_name(self) -> str:
        return self.named(phrase("probability"))

    @cached_property
    def needs_probability(self) -> Mask:
        """(nodes,): the leaves whose counts alone would not explain their answers."""
        model = self.model
        if model.algorithm == TYPED and not model.weighted:
            return np.zeros(model.n_nodes, np.bool_)
        needs: Mask = (model.nodes["n_children"] == 0) & bool(model.schema.classes)
        if model.schema.classes and not model.weighted:
            totals = model.rows.sum(axis=1, keepdims=True)
            by_counts = model.choose_labels(model.rows / np.where(totals > 0, totals, 1))
            needs &= (by_counts != model.labels) & (totals[:, 0] > 0)
        return needs

    def answer(self, node: int) -> str:
        """The class that a node predicts, or its mean."""
        if self.model.schema.classes:
            return class_name(self.model, self.model.labels[node])
        return node_mean(self.model, node)

    def rows(self, node: int) -> str:
        total = sum(self.model.rows[node].tolist())
        if not total:
            return phrase("no rows")
        return plural_phrase("{count} row", "{count} rows", total, count=self.count(total))

    def evidence(self, node: int) -> str:
        """The rows behind an answer: `4 of 4`, `118 of 154 (77%)` or `± 3.2, 40 rows`."""
        model, rows = self.model, self.model.rows[node].tolist()
        if model.is_poisson and any(rows):
            return ", ".join([*self.events(node), self.rows(node)])
        if not model.schema.classes:
            if not (any(rows) and (spread := float(model.nodes["spread"][node])) > 0):
                return self.rows(node)
            return phrase("± {spread}, {rows}", spread=format_spread(spread), rows=self.rows(node))
        label = model.labels[node]
        count = count_text(model, node, label, self.count)
        if rows[label] == sum(rows):
            return count
        share = format_share(rows[label] / sum(rows), 0)
        return phrase("{count} ({share})", count=count, share=share)

    def events(self, node: int) -> list[str]:
        """Of a Poisson tree: `52 events` and `exposure 640.4`."""
        events, exposure = float(self.model.events[node]), float(self.model.weights[node, 0])
        return [
            plural_phrase("{count} event", "{count} events", events, count=self.count(events)),
            phrase("exposure {exposure}", exposure=to_figures(exposure, 4)),
        ]

    def rate_note(self) -> str:
        """What a Poisson tree predicts."""
        target, exposure = self.model.schema.target, (self.model.fit_options or {}).get("exposure")
        return phrase(
            "A leaf predicts {target} per unit of {exposure}: its events over its exposure.",
            target=visible(target),
            exposure=visible(exposure) if exposure else phrase("exposure"),
        )

    def risk_figures(self, node: int) -> list[str]:
        """`12.7% bad`, `52 of 410` and `lift 2.54`; for an empty node, just `no rows`."""
        assert self.risk is not None
        model = self.model
        if not model.rows[node].any():
            return [self.rows(node)]
        return [
            rate_text(model, node, self.risk),
            count_text(model, node, self.risk, self.count),
            phrase("lift {lift}", lift=format_lift(lift(model, node, self.risk))),
        ]

    def probability(self, node: int) -> list[str]:
        """`weighted probability 69%`, of the class that leads; nothing where counts say enough."""
        if not self.needs_probability[node]:
            return []
        label = self.model.labels[node] if self.risk is None else self.risk
        share = format_share(float(self.model.values[node, label]))
        if self.model.weighted:  # It may be smoothed too, which matters far less.
            return [phrase("weighted probability {value}", value=share)]
        return [phrase("smoothed probability {value}", value=share)]

    def summary(self, node: int) -> str:
        """A leaf in one line: `yes, 4 of 4`, or `12.7% bad, 52 of 410, lift 2.54`."""
        if not self.model.has_counts:
            return self.answer(node)
        if self.risk is not None:
            figures = [risk_text(self.model, node, self.risk, self.count)]
        elif (evidence := self.evidence(node)).startswith("±"):
            figures = [f"{self.answer(node)} {evidence}"]
        else:
            figures = [self.answer(node), evidence]
        return ", ".join([*figures, *self.probability(node)])

    def lift_note(self) -> str:
        assert self.risk is not None
        return phrase(
            "Lift is the rate of {name} over its rate in all training rows.",
            name=class_noun(self.model, self.risk),
        )

    def decision_notes(self) -> Iterator[str]:
        """How a leaf chooses its answer, if that is not just its likeliest class or its mean."""
        model = self.model
        if self.pooled and model.algorithm != TYPED:
            yield phrase(
                "To keep the tree monotone, some leaves predict a shared value instead of their "
                "own rows' average."
            )
        if model.algorithm == TYPED and self.differs_from_rows():
            yield phrase("A leaf's answer is as it was typed, even where its rows say otherwise.")
        if model.cutoff is not None:
            assert model.positive is not None
            probabilities = model.values[:, model.positive]
            below = probabilities[probabilities < model.least_positive_probability].max(initial=-1)
            percentage = 100 * rounded_cutoff(model.cutoff, below, _CUTOFF_FIGURES)
            yield phrase(
                "Cut-off: the tree predicts {name} where its {probability} is at least {cutoff}.",
                name=class_noun(model, model.positive),
                probability=self.probability_name,
                cutoff=f"{percentage.normalize():f}%",
            )
        if model.costs is not None and (model.cutoff is None or len(model.schema.classes) > 2):
            yield phrase(
                "A leaf predicts the class of least expected cost, which may not be the likeliest."
            )

    def differs_from_rows(self) -> bool:
        model = self.model
        if not model.schema.classes:
            return bool(model.nodes["adjustment"].any())
        own = model.weights[np.arange(model.n_nodes), model.labels]
        return bool((own < model.weights.max(axis=1) * (1 - LABEL_TOLERANCE)).any())

    def edit_notes(self, most: int | None = None) -> list[str]:
        """What was changed by hand. Over `most` edits are only counted."""
        edits = self.model.edits
        if most is not None and len(edits) > most:
            return [
                plural_phrase(
                    "Edited by hand: {count} change.",
                    "Edited by hand: {count} changes.",
                    len(edits),
                )
            ]
        return [phrase("Edited by hand: {edit}.", edit=visible(e).rstrip(".")) for e in edits]


def node_number(node: int) -> str:
    """A node as `apply` numbers it."""
    return f"#{node}"
