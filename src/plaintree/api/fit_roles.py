"""New rows take their weights, counts and groups from the columns that the fit took them from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from plaintree.data.frames import Frame
from plaintree.options.keywords import only
from plaintree.options.table import RowRoles
from plaintree.tree.model import Model


def with_fit_roles(
    model: Model, frame: Frame, options: Mapping[str, Any], weights: bool = True
) -> tuple[Frame, dict[str, Any]]:
    """The options, with the fit's own column for each role that they leave open.

    Without `weights`, the fit's column of weights is left alone.
    """
    given = dict(options)
    if _weights_are_counts(model, frame, given):
        given |= {"counts": given.get("weights", frame.weights), "weights": None}
        frame = replace(frame, weights=None)
    found = {
        role: name
        for role, name in only(RowRoles, model.fit_options or {}).items()
        if name in frame.positions and (weights or role != "weights")
    }
    return frame, found | given


def _weights_are_counts(model: Model, frame: Frame, options: Mapping[str, Any]) -> bool:
    """Whether the fit took its weights as counts, and these are given in the same way."""
    kept, weights = model.fit_options or {}, options.get("weights", frame.weights)
    if weights is None or "counts" not in kept or "weights" in kept or "counts" in options:
        return False
    return bool(kept["counts"] == (weights if isinstance(weights, str) else None))
