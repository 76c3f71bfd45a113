"""Which level of a column a value is. The rule is kept narrow enough for SQL to apply it too."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from plaintree.data.notation.spellings import BLANKS, NO_VALUE, SPACES, is_word, tidy
from plaintree.data.schema import BLANK, UNSEEN, Column, Level
from plaintree.data.values import read_number
from plaintree.text import format_number


class Spellings(NamedTuple):
    """The code, or BLANK, of each text that a column knows. No text is found by two of them."""

    exact: dict[str, int]  # Levels whose outer spaces tell them apart.
    trimmed: dict[str, int]  # Looked up without outer spaces.
    lowered: dict[str, int]  # Looked up without outer spaces, in lower case. All are ASCII.


class LevelFinder:
    """A value is found as it is, by another spelling, or as the number that a level spells.

    1, 1.0 and "1" match, and the number 7 finds "007"; the text "7" does not.
    """

    def __init__(self, column: Column) -> None:
        self._column = column
        self._codes = {level: code for code, level in enumerate(column.levels)}

    def code(self, level: Level) -> int:
        code = self._codes.get(level)
        if code is not None:
            return code
        if not isinstance(level, str):
            return self.numbers.get(level, UNSEEN)
        text, spellings = level.strip(SPACES), self.spellings
        code = spellings.trimmed.get(text)
        if code is None and text.isascii():
            code = spellings.lowered.get(text.lower())
        if code is not None:
            return code
        number = read_number(text) if self.is_numeric else None
        return UNSEEN if number is None or isinstance(number, bool) else self.code(number)

    @cached_property
    def is_numeric(self) -> bool:
        return set(map(type, self._codes)) <= {int, float}

    @cached_property
    def numbers(self) -> dict[Level, int]:
        """Numbers that are no level, but that a level or a marker spells. The shortest wins."""
        spelt = dict.fromkeys(self._column.reading.missing, BLANK)
        spelt |= {level: code for level, code in self._codes.items() if isinstance(level, str)}
        found: dict[Level, int] = {}
        for text in sorted(spelt, key=len):
            number = read_number(text)
            if number is not None and number == number and number not in self._codes:
                found.setdefault(number, spelt[text])
        return found

    @cached_property
    def spellings(self) -> Spellings:
        reading, found = self._column.reading, Spellings({}, {}, {})
        texts = {level: code for level, code in self._codes.items() if isinstance(level, str)}
        others = dict.fromkeys((*sorted(BLANKS), *map(tidy, reading.missing)), BLANK)
        for text, level in reading.spellings.items():
            if level is None or level in texts:
                others[text] = BLANK if level is None else texts[level]
        trims = Counter(level.strip(SPACES) for level in texts)
        meanings: dict[str, set[int]] = {}
        for text, code in (*others.items(), *texts.items()):
            meanings.setdefault(_caseless(text), set()).add(code)
        for level, code in texts.items():
            text = level.strip(SPACES)
            if trims[text] > 1 or text != text.strip():
                found.exact[level] = code
            elif len(meanings[_caseless(text)]) > 1 or not is_word(text):
                found.trimmed[text] = code
            elif text.isascii():
                found.lowered[text.lower()] = code
            else:  # Engines differ on the case of other letters, so the usual forms are listed.
                forms = (text, text.lower(), text.upper(), text.title(), text.capitalize())
                found.trimmed.update(dict.fromkeys(forms, code))
        if not texts:
            found.lowered.update(dict.fromkeys(sorted(NO_VALUE - BLANKS), BLANK))
        for each, code in self._codes.items():
            if isinstance(each, bool) and str(each).lower() not in meanings:
                found.lowered[str(each).lower()] = code
            if not isinstance(each, str):
                others = dict.fromkeys(number_texts(each), code) | others
        for text, code in others.items():
            if text not in trims and not (text.isascii() and text.lower() in found.lowered):
                found.trimmed[text] = code
        return found


def number_texts(number: int | float) -> tuple[str, ...]:
    """How a database or a frame may spell a number."""
    text = format_number(number + 0)
    return (text, f"{text}.0") if text.lstrip("-").isdigit() else (text,)


def _caseless(text: str) -> str:
    return text.strip(SPACES).upper().casefold()
