"""The words above and below a tree."""

from collections.abc import Sequence

from plaintree.render.cards import CONDITION_SIZE, SMALL_SIZE, Cards
from plaintree.render.fonts import Typesetter
from plaintree.render.palette import INK, MUTED
from plaintree.render.scene import Box, Part, Shape

_GAP = 16.0
_RAMP_WIDTH, _RAMP_STEPS = 120.0, 30


def paragraph(
    setter: Typesetter, text: str, size: float, limit: float, colour: str, bold: bool = False
) -> Part:
    step = size * 1.3
    lines = [
        setter.line(line, 0, (place + 0.5) * step, size, colour, bold)
        for place, line in enumerate(setter.wrap(text, size, limit, bold))
    ]
    return Part(max(line.width for line in lines), len(lines) * step, lines, text)


def legend(cards: Cards, limit: float, notes: Sequence[str] = ()) -> Part:
    """The target and its colours, then how to read the picture, in rows no wider than `limit`."""
    setter = cards.typesetter
    items = [paragraph(setter, cards.model.schema.target, CONDITION_SIZE, limit, INK, bold=True)]
    for name, colour in zip(cards.classes, cards.colours, strict=True):
        label = paragraph(setter, name, CONDITION_SIZE, limit - 17, INK)
        swatch = Box(0, 2.5, 12, 12, colour, 6)
        items.append(Part(label.width + 17, label.height, [swatch, *label.moved(17, 0)]))
    if not cards.classes:
        items.append(_ramp(cards))

    shapes: list[Shape] = []
    x = top = bottom = width = 0.0
    for item in items:
        if x and x + item.width > limit:
            x, top = 0.0, bottom
        shapes += item.moved(x, top)
        width, bottom = max(width, x + item.width), max(bottom, top + item.height + 5)
        x += item.width + _GAP
    for note in notes:
        words = paragraph(setter, note, SMALL_SIZE, limit, MUTED)
        shapes += words.moved(0, bottom)
        width, bottom = max(width, words.width), bottom + words.height
    return Part(width, bottom, shapes)


def reading_guide(cards: Cards) -> str:
    model = cards.model
    leaf = "mean ± standard deviation"
    if cards.classes:
        leaf = "class, probability" if model.costs is None else "least costly class, probability"
    guide = f"A leaf gives its {leaf} and rows."
    return guide if model.n_nodes == 1 else f"Ribbons show how the training rows flow. {guide}"


def _ramp(cards: Cards) -> Part:
    setter, middle = cards.typesetter, CONDITION_SIZE * 0.65
    low = setter.line(cards.number(cards.lowest), 0, middle, CONDITION_SIZE, INK)
    start, step = low.width + 6, _RAMP_WIDTH / _RAMP_STEPS
    shapes: list[Shape] = [low]
    for place in range(_RAMP_STEPS):
        number = cards.lowest + (cards.highest - cards.lowest) * place / (_RAMP_STEPS - 1)
        shapes.append(Box(start + place * step, 3.5, step + 1, 10, cards.colour_of_number(number)))
    high = setter.line(
        cards.number(cards.highest), start + _RAMP_WIDTH + 7, middle, CONDITION_SIZE, INK
    )
    return Part(high.x + high.width, 2 * middle, [*shapes, high])
