"""Measure and wrap text in the fonts that are installed."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from matplotlib import font_manager

from plaintree.explain.tabular import display_width, visible
from plaintree.render.scene import Text

# The first three have the same widths, and nearly every viewer has one. matplotlib brings the last.
_MAIN_FAMILIES = ("Arial", "Liberation Sans", "Arimo", "DejaVu Sans")
_FALLBACK_FAMILIES = (
    "DejaVu Sans",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "WenQuanYi Micro Hei",
)
_PROBE_SIZE = 100
# Scripts whose letters join or stack, so that a word is not as wide as the sum of its letters.
_SHAPED = re.compile(r"[\u0590-\u11ff\u1780-\u1cff]")
# Where a line may end, best first: after a comma, after a space or a joining mark, anywhere.
_BREAKS = (re.compile(r"(?<=, )"), re.compile(r"(?<=[ _/-])"), re.compile(r"(?<=.)"))
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "FULLWIDTH", "IDEOGRAPHIC")


class Typesetter:
    """Sets the text of one picture, and remembers the fonts that it needed or lacked."""

    def __init__(self) -> None:
        installed = {entry.name for entry in font_manager.fontManager.ttflist}
        self.families = [next(name for name in _MAIN_FAMILIES if name in installed)]
        self.missing: list[str] = []
        self._advances: tuple[dict[str, float], ...] = ({}, {})  # In ems: regular, then bold.

    def width(self, text: str, size: float, bold: bool = False) -> float:
        advances = self._advances[bold]
        try:
            ems = sum(map(advances.__getitem__, text))
        except KeyError:
            for character in text:
                if character not in advances:
                    advances[character] = self._advance(character, bold)
            ems = sum(map(advances.__getitem__, text))
        if not text.isascii() and _SHAPED.search(text) and not self.missing:
            ems = self._shaped_width(text, bold)
        return ems * size

    def line(
        self,
        text: str,
        x: float,
        middle: float,
        size: float,
        colour: str,
        bold: bool = False,
        align: float = 0,
    ) -> Text:
        """A line centred on the height `middle`. `align` is how much of it lies left of `x`."""
        width = self.width(text, size, bold)
        return Text(x - align * width, middle + 0.35 * size, text, width, size, bold, colour)

    def wrap(
        self, text: str, size: float, limit: float, bold: bool = False, most: int | None = None
    ) -> list[str]:
        """Lines that hold the whole text. A very long text takes longer lines than `limit`.

        With `most`, a text that needs more lines loses its middle instead.
        """
        text = visible(text)
        if most is not None and not self.fits(text, size, limit, most, bold):
            kept = min(len(text) - 1, int(len(text) * most * limit / self.width(text, size, bold)))
            while kept > 1 and not self.fits(_elided(text, kept), size, limit, most, bold):
                kept -= 1 + kept // 50
            text = _elided(text, kept)
        width = self.width(text, size, bold)
        if width <= limit:
            return [text]
        limit = max(limit, (3 * size * width) ** 0.5)
        pieces = list(self._pieces(text, size, limit, bold))
        lines = _filled(pieces, limit)
        # As many lines, but of even length, leave no word alone on the last.
        for slack in (1.05, 1.2, 1.4):
            even = _filled(pieces, min(limit, slack * width / len(lines)))
            if len(even) == len(lines):
                return even
        return lines

    def fits(self, text: str, size: float, limit: float, most: int, bold: bool = False) -> bool:
        """Whether the text wraps into at most so many lines."""
        is_short = self.width(visible(text), size, bold) <= most * limit
        return is_short and len(self.wrap(text, size, limit, bold)) <= most

    def font_advice(self) -> str:
        """Which characters no installed font can draw, and what to install."""
        sample = "".join(list(dict.fromkeys(self.missing))[:8])
        name = unicodedata.name(sample[0], "")
        if name.startswith(_EAST_ASIAN):
            font = "Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu)"
        elif unicodedata.category(sample[0]).startswith("S"):
            font = "Noto Emoji or Symbola (fonts-symbola on Debian and Ubuntu)"
        else:
            script = name.partition(" ")[0].title()
            font = f"Noto Sans {script}".strip() + " (fonts-noto-core on Debian and Ubuntu)"
        return f"No installed font can draw {sample!r}. Install {font}."

    def _pieces(
        self, text: str, size: float, limit: float, bold: bool
    ) -> Iterator[tuple[str, float]]:
        waiting = [(text, 0)]
        while waiting:
            piece, rank = waiting.pop()
            width = self.width(piece, size, bold)
            if width <= limit or rank == len(_BREAKS):
                yield piece, width
            else:
                waiting += [(part, rank + 1) for part in reversed(_BREAKS[rank].split(piece))]

    def _advance(self, character: str, bold: bool) -> float:
        for family in self._candidates():
            if ord(character) in _characters(family, bold):
                font = font_manager.get_font(_font_path(family, bold))
                if family not in self.families:
                    self.families.append(family)
                font.set_size(_PROBE_SIZE, 72)
                return font.load_char(ord(character)).linearHoriAdvance / 65536 / _PROBE_SIZE
        if unicodedata.category(character) != "Cf" and not "\ufe00" <= character <= "\ufe0f":
            self.missing.append(character)
        return (0.0, 0.65, 1.0)[display_width(character)]

    def _candidates(self) -> Iterator[str]:
        yield from self.families
        installed = _installed_families()
        yield from (name for name in _FALLBACK_FAMILIES if name in installed)
        yield from installed

    def _shaped_width(self, text: str, bold: bool) -> float:
        font = font_manager.get_font([_font_path(family, bold) for family in self.families])
        font.set_size(_PROBE_SIZE, 72)
        font.set_text(text)
        return font.get_width_height()[0] / 64 / _PROBE_SIZE


def font_properties(families: list[str], bold: bool) -> font_manager.FontProperties:
    """An upright face, whatever the user's matplotlib settings say."""
    weight = "bold" if bold else "normal"
    return font_manager.FontProperties(
        family=families, style="normal", variant="normal", weight=weight, stretch="normal"
    )


@contextmanager
def nearest_weights() -> Iterator[None]:
    """Let matplotlib take the nearest weight that a family has, without logging that it did."""
    logger = logging.getLogger(font_manager.__name__)

    def is_kept(record: logging.LogRecord) -> bool:
        return "font weight" not in str(record.msg)

    logger.addFilter(is_kept)
    try:
        yield
    finally:
        logger.removeFilter(is_kept)


def _elided(text: str, kept: int) -> str:
    """Long names often differ only at their ends, so both ends stay."""
    tail = kept * 2 // 5
    return f"{text[: kept - tail].rstrip()}…{text[len(text) - tail :].lstrip()}"


def _filled(pieces: list[tuple[str, float]], limit: float) -> list[str]:
    lines, used = [""], 0.0
    for piece, width in pieces:
        if used + width > limit and width > 0 and piece != " ":
            lines.append("")
            used = 0.0
        lines[-1] += piece
        used += width
    return [line.removesuffix(" ") for line in lines if line]


@cache
def _font_path(family: str, bold: bool) -> str:
    with nearest_weights():
        return font_manager.findfont(font_properties([family], bold))


@cache
def _characters(family: str, bold: bool) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(_font_path(family, bold)).get_charmap())
    except (OSError, RuntimeError):  # Removed or damaged since matplotlib listed it.
        return frozenset()


@cache
def _installed_families() -> list[str]:
    """Families of text, sans serif first. matplotlib's list lacks fonts newer than its cache."""
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {entry.fname for entry in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # Such as colour emoji, which have no outlines.
            manager.addfont(path)
    # Last Resort has a box for every character, and TeX's fonts keep symbols in letters' places.
    names = {entry.name for entry in manager.ttflist}
    usable = (name for name in names if not re.match(r"\.?Last ?Resort|cm[a-z]+10|STIXNon", name))
    return sorted(usable, key=lambda name: ("Sans" not in name, name))
