"""Which texts are blanks, and which are spellings of one word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

SPACES = " \t\n\r\xa0"  # Those that every reader of new rows trims, SQL included.
BLANKS = frozenset({"", "?"})
# These are blanks only among numbers or dates: `NA` and `None` are also ordinary categories.
NO_VALUE = BLANKS | {
    *("na", "n/a", "n.a.", "<na>", "nan", "-nan", "+nan", "nat", "null", "\\n", "none"),
    *("#n/a", "#na", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"),
}

_INVISIBLE = "\ufeff\u200b\u200e\u200f\0"
_TYPOGRAPHY = str.maketrans("‘’“”–—‑", "''\"\"---")
_THREE_LETTERS = re.compile(r"[^\W\d_]{3}")
_REPEATED_LETTERS = re.compile(r"(?:(\w)\1+)+|(\w)\2\2\W?\d?")  # Genotypes and credit ratings.
_SHORT_WORDS = frozenset({"no", "ok", "ja", "si", "sí", "да", "up", "on"})


def tidy(text: str) -> str:
    """A text without outer spaces or no-break spaces, in Unicode's composed form."""
    if text.isascii():
        return text.strip().strip("\0")
    spaced = text.replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", spaced.strip().strip(_INVISIBLE).strip())


def fold(text: str) -> str:
    """What a tidy text has in common with its spellings in other case, width or punctuation."""
    if not text.isascii():
        text = "".join(
            unicodedata.normalize("NFKC", each) if each >= "\uff00" else each for each in text
        ).translate(_TYPOGRAPHY)
    folded = " ".join(text.lower().split())
    return folded[:-1] if folded.endswith(".") and folded[-2:-1].isalpha() else folded


def spelling_key(text: str) -> str:
    """Equal for tidy texts that are one category. A short code keeps its case."""
    folded = fold(text)
    if folded == text or _is_word(text, folded):
        return folded
    return " ".join(text.split())


def merge_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each tidy text that is a rarer spelling of another, the commonest spelling."""
    folds = list(map(fold, counts))
    sizes = Counter(folds)
    groups: dict[str, list[str]] = {}
    for text, folded in zip(counts, folds, strict=True):
        if sizes[folded] > 1:
            groups.setdefault(spelling_key(text), []).append(text)
    merged: dict[str, str] = {}
    for spellings in groups.values():
        commonest = max(spellings, key=lambda text: (counts[text], not text.isupper(), text))
        merged |= {text: commonest for text in spellings if text != commonest}
    return merged


def is_word(text: str) -> bool:
    """Whether a level means the same in another case, as a short code may not."""
    return _is_word(text, fold(text))


def _is_word(text: str, folded: str) -> bool:
    if folded in _SHORT_WORDS or folded == text.lower() == text.upper():
        return True
    if not _THREE_LETTERS.search(folded) or _REPEATED_LETTERS.fullmatch(folded):
        return False
    cased_as_a_word = text.isupper() or text.islower() or text.istitle()
    return cased_as_a_word or (len(text) > 4 and not any(map(str.isdigit, text))) or " " in text
