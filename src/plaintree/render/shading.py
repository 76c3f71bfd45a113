"""The colour of each node: by its class, by its mean, or by the rate of the class of interest."""

from math import log

import numpy as np

from plaintree.explain.counts import rates
from plaintree.render import palette
from plaintree.text import format_mean, format_share
from plaintree.tree.model import Model

_USUAL_RATE_PLACE = 0.3  # How far along the ramp the rate of the whole table should fall.
_LEAST_POWER = 0.4


class Shading:
    """Where `is_scale`, nodes take colours from a scale that runs from `lowest` to `highest`."""

    def __init__(self, model: Model) -> None:
        self._model, n_classes = model, len(model.schema.classes)
        self.risk = model.positive_class if model.leads_with_risk else None
        self.is_scale = self.risk is not None or not n_classes
        self.class_colours = palette.class_colours(n_classes)
        self._numbers, self._power = model.values[:, 0], 1.0
        self.lowest, self.highest = float(self._numbers.min()), float(self._numbers.max())
        if self.risk is not None:
            self.class_colours = palette.risk_colours(n_classes, self.risk)
            own = rates(model, self.risk)
            self._numbers = np.nan_to_num(np.where(np.isnan(own), own[model.parent], own))
            self.lowest, self.highest = 0.0, float(self._numbers.max())
            # One small leaf of high risk must not leave all the others equally pale.
            if 0 < (usual := float(own[0])) < _USUAL_RATE_PLACE * self.highest:
                self._power = max(log(_USUAL_RATE_PLACE) / log(usual / self.highest), _LEAST_POWER)

    def colour(self, node: int) -> str:
        if self.is_scale:
            return self.colour_of_number(float(self._numbers[node]))
        return self.class_colours[int(self._model.labels[node])]

    def colour_of_number(self, number: float) -> str:
        span = self.highest - self.lowest
        if self.risk is not None:
            return palette.risk_ramp((number / span) ** self._power if span else 0)
        return palette.ramp((number - self.lowest) / span if span else 0.5)

    def number(self, value: float) -> str:
        """A value on the scale, as text."""
        if self.risk is not None:
            return format_share(value)
        return format_mean(value, float(self._model.nodes["spread"][0]))

    def steps(self, count: int) -> list[str]:
        """The colours of evenly spaced values, from `lowest` to `highest`."""
        numbers = np.linspace(self.lowest, self.highest, count).tolist()
        return list(map(self.colour_of_number, numbers))
