"""New rows take their weights, counts and groups from the columns that the fit took them from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from plaintree.data.frames import Frame
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError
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


def exposure_for(fitted: Mapping[str, Any], frame: Frame, options: Mapping[str, Any]) -> Any:
    """Of new rows that have the target. Without it, their counts would be taken for rates."""
    if options.get("exposure") is not None or "exposure" not in fitted:
        return options.get("exposure")
    if not isinstance(name := fitted["exposure"], str):
        raise PlaintreeError("The tree was fitted with exposure, so these rows need theirs too.")
    if name not in frame.positions:
        raise PlaintreeError(f"The data lacks column {quoted(name)}, which holds the exposure.")
    return name


def _weights_are_counts(model: Model, frame: Frame, options: Mapping[str, Any]) -> bool:
    """Whether the fit took its weights as counts, and these are given in the same way."""
    kept, weights = model.fit_options or {}, options.get("weights", frame.weights)
    if weights is None or "counts" not in kept or "weights" in kept or "counts" in options:
        return False
    return bool(kept["counts"] == (weights if isinstance(weights, str) else None))
