"""The sizes of a picture's parts, in CSS pixels."""

from typing import NamedTuple

from plaintree.render.layout import COUSIN_GAP, SIBLING_GAP

SMALL_SIZE = 12.0  # No text in a picture is smaller.
SMALL_LINE = 15.0


class Style(NamedTuple):
    """A pair gives the size for a tree that grows down, then for one that grows to the right."""

    compact: bool
    name_size: float
    condition_size: float
    padding: float  # At the sides of a card's text.
    air: float  # Above and below it.
    bar_height: float
    wrap_at: tuple[float, float]
    most_lines: int | None  # A name that needs more is cut short.
    widest_ribbon: tuple[float, float]
    sibling_gap: float
    cousin_gap: float
    condition_gap: float  # Between a condition and its card.
    # A ribbon has this much room to bend in, and more the farther it goes aside.
    least_bend: float
    most_bend: float
    bend_per_shift: float
    bare_questions: bool = False  # Only the leaves then give their rows.


ROOMY = Style(
    compact=False,
    name_size=15,
    condition_size=13,
    padding=11,
    air=5,
    bar_height=8,
    wrap_at=(156, 180),
    most_lines=None,
    widest_ribbon=(104, 64),
    sibling_gap=SIBLING_GAP,
    cousin_gap=COUSIN_GAP,
    condition_gap=9,
    least_bend=32,
    most_bend=150,
    bend_per_shift=0.19,
)
COMPACT = Style(
    compact=True,
    name_size=13,
    condition_size=SMALL_SIZE,
    padding=7,
    air=2,
    bar_height=4,
    wrap_at=(112, 132),
    most_lines=2,
    widest_ribbon=(60, 34),
    sibling_gap=4,
    cousin_gap=9,
    condition_gap=4,
    least_bend=16,
    most_bend=44,
    bend_per_shift=0.1,
)
BARE = COMPACT._replace(
    bare_questions=True, condition_gap=2, least_bend=8, most_bend=28, bend_per_shift=0.06
)
