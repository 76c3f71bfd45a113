"""The words above and below a tree."""

from collections.abc import Sequence

import numpy as np

from plaintree.explain.counts import class_noun, rates
from plaintree.render.cards import Cards
from plaintree.render.fonts import Typesetter
from plaintree.render.palette import INK, MUTED, RULE
from plaintree.render.scene import Box, Part, Shape
from plaintree.render.style import SMALL_SIZE
from plaintree.text import fill_lines, format_share, phrase, sentences

_KEY_SIZE = 13.0
_GAP = 16.0
_RAMP_WIDTH, _RAMP_STEPS = 120.0, 30
_COMPACT_NAME_WIDTH = 260.0
_COMPACT_KEY_ROWS, _COMPACT_NOTE_LINES = 2, 3
_EDITS_LISTED = 3


def paragraph(
    setter: Typesetter,
    text: str,
    size: float,
    limit: float,
    colour: str,
    bold: bool = False,
    most_lines: int | None = None,
) -> Part:
    step = size * 1.3
    lines = [
        setter.line(line, 0, (place + 0.5) * step, size, colour, bold)
        for place, line in enumerate(setter.wrap(text, size, limit, bold, most_lines))
    ]
    return Part(max(line.width for line in lines), len(lines) * step, lines, text)


def legend(cards: Cards, limit: float, guide: Sequence[str], facts: Sequence[str]) -> Part:
    """The target and its colours, how to read the picture, then `facts`, no wider than `limit`."""
    shapes: list[Shape] = []
    top = width = 0.0
    for row in _rows(_key(cards, limit), limit):
        x = 0.0
        for item in row:
            shapes += item.moved(x, top)
            x += item.width + _GAP
        width, top = max(width, x - _GAP), top + max(item.height for item in row) + 5
    most_lines = _COMPACT_NOTE_LINES if cards.style.compact else None
    for said, colour in ((guide, MUTED), (facts, INK)):
        if not (text := sentences(*said)):
            continue
        words = paragraph(cards.typesetter, text, SMALL_SIZE, limit, colour, most_lines=most_lines)
        shapes += words.moved(0, top)
        width, top = max(width, words.width), top + words.height
    return Part(width, top, shapes)


def reading_guide(cards: Cards) -> str:
    model, risk = cards.model, cards.words.risk
    if not model.has_counts:
        return ""
    said = [phrase("Ribbons show how the training rows flow.")] if model.n_nodes > 1 else []
    if risk is not None:
        said.append(
            phrase(
                "A leaf gives its rate and count of {name}. Lift is that rate over the {rate} "
                "of all rows.",
                name=class_noun(model, risk),
                rate=format_share(float(rates(model, risk)[0]), aligned=True),
            )
        )
        if (label := cards.captions.unsaid_label) is not None:
            every = phrase("Every leaf predicts {name}.", name=class_noun(model, label))
            others = phrase(
                "A leaf with no prediction shown predicts {name}.", name=class_noun(model, label)
            )
            said.append(every if len(cards.captions.leaf_labels) == 1 else others)
    elif cards.classes:
        said.append(phrase("A leaf gives its class, and how many of its rows have it."))
    elif model.is_poisson:
        said.append(cards.words.rate_note())
    elif cards.words.pooled:
        said.append(phrase("A leaf gives its prediction ± standard deviation, and rows."))
    elif model.weighted:
        said.append(phrase("A leaf gives its weighted mean ± standard deviation, and rows."))
    else:
        said.append(phrase("A leaf gives its mean ± standard deviation, and rows."))
    if model.weighted and cards.words.smoothed:
        said.append(phrase("Weighted probabilities are also smoothed."))
    return sentences(*said)


def decisions(cards: Cards) -> list[str]:
    """What a reader must know of a tree that was given a cut-off or costs, or was edited."""
    most = 1 if cards.style.compact else _EDITS_LISTED
    return [*cards.words.decision_notes(), *cards.words.edit_notes(most)]


def _key(cards: Cards, limit: float) -> list[Part]:
    items = [_label(cards, cards.model.schema.target, limit, bold=True)]
    scale = [_scale(cards, limit)] if cards.shading.is_scale else []
    swatches = [_swatch(cards, label, limit) for label in range(len(cards.classes))]
    if not cards.style.compact or len(_rows(items + swatches + scale, limit)) <= _COMPACT_KEY_ROWS:
        return items + swatches + scale
    # Each leaf names its own class, so the key can do with the commonest.
    ranked = np.argsort(-cards.model.rows[0], kind="stable").tolist()
    ranked.sort(key=lambda label: label != cards.words.risk)

    def naming(count: int) -> list[Part]:
        rest = phrase("and {count} more", count=f"{len(ranked) - count:,}")
        named = [swatches[label] for label in sorted(ranked[:count])]
        return [*items, *named, _label(cards, rest, limit), *scale]

    count = 1
    while count + 1 < len(ranked) and len(_rows(naming(count + 1), limit)) <= _COMPACT_KEY_ROWS:
        count += 1
    return naming(count)


def _rows(items: list[Part], limit: float) -> list[list[Part]]:
    return fill_lines(items, lambda item: item.width + _GAP, limit + _GAP)


def _label(cards: Cards, text: str, limit: float, bold: bool = False) -> Part:
    if cards.style.compact:
        return paragraph(cards.typesetter, text, _KEY_SIZE, _COMPACT_NAME_WIDTH, INK, bold, 1)
    return paragraph(cards.typesetter, text, _KEY_SIZE, limit, INK, bold)


def _swatch(cards: Cards, label: int, limit: float) -> Part:
    name = _label(cards, cards.classes[label], limit - 17)
    dot = Box(0, 2.5, 12, 12, cards.colours[label], 6)
    return Part(name.width + 17, name.height, [dot, *name.moved(17, 0)])


def _scale(cards: Cards, limit: float) -> Part:
    """The ramp that colours the leaves, between its lowest and highest values."""
    setter, shading, middle = cards.typesetter, cards.shading, _KEY_SIZE * 0.65
    shapes: list[Shape] = []
    start, height = 0.0, 2 * middle
    if shading.risk is not None:
        name = _label(
            cards, phrase("Rate of {name}:", name=class_noun(cards.model, shading.risk)), limit / 2
        )
        shapes, start, height = list(name.shapes), name.width + 8, max(height, name.height)
    low = setter.line(shading.number(shading.lowest), start, middle, _KEY_SIZE, INK)
    start, step = start + low.width + 6, _RAMP_WIDTH / _RAMP_STEPS
    for place, colour in enumerate(shading.steps(_RAMP_STEPS)):
        shapes.append(Box(start + place * step, 3.5, step + 1, 10, colour))
    shapes.append(Box(start, 3.5, _RAMP_WIDTH + 1, 10, None, 0, RULE, 0.6))
    end = start + _RAMP_WIDTH + 7
    high = setter.line(shading.number(shading.highest), end, middle, _KEY_SIZE, INK)
    return Part(end + high.width, height, [*shapes, low, high])
