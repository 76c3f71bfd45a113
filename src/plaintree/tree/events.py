"""The Poisson deviance, by which rates of events are judged."""

import numpy as np

from plaintree.arrays import Floats

LEAST_RATE = 0.01  # As a share of the overall rate.


def unit_deviance(actual: Floats, predicted: Floats | float) -> Floats:
    """For a unit of exposure. A rate may be predicted as zero only where it is zero."""
    ratio = np.divide(actual, predicted, out=np.ones(np.shape(actual)), where=actual > 0)
    deviance: Floats = np.maximum(2 * (actual * np.log(ratio) - actual + predicted), 0)
    return deviance


def scored_rates(predicted: Floats, overall: float) -> Floats:
    """One new event in a leaf that had none would lose without limit, so its rate is raised."""
    rates: Floats = np.where(predicted > 0, predicted, LEAST_RATE * (overall or 1.0))
    return rates
