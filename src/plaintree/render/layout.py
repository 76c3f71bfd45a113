"""A tidy layout, after Reingold and Tilford, for nodes of different sizes.

It works across the tree only: along it, nodes of one depth share a band. `page/layout.js` repeats
this for the report, which lays the tree out again when the reader folds it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

SIBLING_GAP = 14.0
COUSIN_GAP = 24.0


@dataclass
class _Side:
    """How far a subtree reaches to one side in each band, deepest first, less `shift`."""

    reach: list[float]
    shift: float = 0.0


def tidy(
    children: Mapping[int, Sequence[int]],
    breadths: Mapping[int, float],
    sibling_gap: float = SIBLING_GAP,
    cousin_gap: float = COUSIN_GAP,
) -> dict[int, float]:
    """The centre of each node, with the tree's first edge at 0.

    `children` lists every node, parents before their children.
    """
    outlines: dict[int, tuple[_Side, _Side]] = {}
    offsets: dict[int, float] = {}
    for node in reversed(list(children)):
        left, right = _Side([]), _Side([])
        if family := children[node]:
            left, right = outlines.pop(family[0])
            places = [0.0]
            for child in family[1:]:
                next_left, next_right = outlines.pop(child)
                places.append(_clearance(right, next_left, sibling_gap, cousin_gap))
                next_left.shift += places[-1]
                next_right.shift += places[-1]
                left, right = _covered(next_left, left), _covered(right, next_right)
            is_leaf = [not children[each] for each in family]
            _space_leaves(places, [breadths[each] for each in family], is_leaf, sibling_gap)
            middle = places[-1] / 2
            offsets.update(
                (child, place - middle) for child, place in zip(family, places, strict=True)
            )
            left.shift -= middle
            right.shift -= middle
        left.reach.append(-breadths[node] / 2 - left.shift)
        right.reach.append(breadths[node] / 2 - right.shift)
        outlines[node] = left, right

    [(root, (left, _))] = outlines.items()
    centres = {root: -min(left.reach) - left.shift}
    for node, family in children.items():
        for child in family:
            centres[child] = centres[node] + offsets[child]
    return centres


def _clearance(right: _Side, left: _Side, sibling_gap: float, cousin_gap: float) -> float:
    """How far along a subtree with the side `left` must sit to clear the side `right`."""
    bands = zip(reversed(right.reach), reversed(left.reach), strict=False)
    needed = max(
        before - after + (cousin_gap if band else sibling_gap)
        for band, (before, after) in enumerate(bands)
    )
    return needed + right.shift - left.shift


def _covered(inner: _Side, outer: _Side) -> _Side:
    """The side of two subtrees together: the inner one shows only where it goes deeper."""
    if len(outer.reach) >= len(inner.reach):
        return outer
    inner.reach[-len(outer.reach) :] = [each + outer.shift - inner.shift for each in outer.reach]
    return inner


def _space_leaves(
    places: list[float], breadths: Sequence[float], is_leaf: Sequence[bool], least_gap: float
) -> None:
    """Leaves between two subtrees were packed against the first: share out the room they have."""
    start = 0
    for end in range(1, len(places)):
        if is_leaf[end] and end < len(places) - 1:
            continue
        gap = places[end] - places[end - 1] - (breadths[end] + breadths[end - 1]) / 2
        for between in range(start + 1, end):
            places[between] += (gap - least_gap) * (between - start) / (end - start)
        start = end
