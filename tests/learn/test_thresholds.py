import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plaintree.learn import thresholds


@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=2, unique=True), st.booleans())
def test_every_cut_separates_its_two_values(pair, neighbours):
    below, above = (np.array([each]) for each in sorted(pair))
    if neighbours:
        above = np.nextafter(below, above)
    for cut in (
        thresholds.midpoints(below, above, strict=False),
        thresholds.round_cuts(below, above),
        thresholds.seen_cuts(below, above, np.concatenate([below, above])),
    ):
        assert below <= cut < above
    assert below < thresholds.midpoints(below, above, strict=True) <= above


@pytest.mark.parametrize(
    ("below", "above", "midpoint", "round_cut"),
    [
        (0.36, 0.403, 0.3815, 0.38),
        (0.00001, 0.00003, 0.00002, 0.00002),
        (0.123456789, 0.98765432, 0.6, 0.6),
        (25, 26, 25.5, 25),
        (5, np.inf, 10, 10),
    ],
)
def test_cuts_are_short(below, above, midpoint, round_cut):
    gap = np.array([float(below)]), np.array([float(above)])
    assert thresholds.midpoints(*gap, strict=False) == midpoint
    assert thresholds.round_cuts(*gap) == round_cut
