"""The language of the worked steps, the printed tree and the pictures.

Each language has one gettext catalogue, `locale/NAME.po`, which is compiled as it is first used.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal, cast, get_args

from plaintree.errors import PlaintreeError

if TYPE_CHECKING:
    from gettext import GNUTranslations

    from polib import POFile

Language = Literal["en", "zh"]
CATALOGUES = Path(__file__).parent / "locale"

_ALIASES = {"zh-cn": "zh", "zh-hans": "zh", "chinese": "zh", "中文": "zh", "english": "en"}
_current: ContextVar[str] = ContextVar("language", default="en")


def current_language() -> str:
    return _current.get()


def checked_language(language: object) -> Language:
    spelling = str(language or "en").lower().replace("_", "-")
    if (name := _ALIASES.get(spelling, spelling)) not in get_args(Language):
        raise PlaintreeError(f"language must be 'en' or 'zh', not {language!r}.")
    return cast(Language, name)


@contextmanager
def in_language(language: object) -> Iterator[None]:
    """Word every phrase in this language."""
    token = _current.set(checked_language(language))
    try:
        yield
    finally:
        _current.reset(token)


def translated(message: str) -> str:
    language = _current.get()
    return message if language == "en" else _catalogue(language).gettext(message)


def translated_for(context: str, message: str) -> str:
    language = _current.get()
    return message if language == "en" else _catalogue(language).pgettext(context, message)


def translated_plural(one: str, many: str, is_one: bool) -> str:
    if (language := _current.get()) == "en":
        return one if is_one else many
    return _catalogue(language).ngettext(one, many, 1 if is_one else 2)


def note_template(template: str) -> str:
    """Mark a note for the catalogue. A model keeps it in English, for `translated_note`."""
    return template


def translated_note(note: str) -> str:
    """A note that was filled in from a `note_template`. Any other stays as it is."""
    if (language := _current.get()) == "en":
        return note
    for entry in _entries(language):
        if entry.msgctxt == "note":
            pattern = re.sub(r"\\{(\w+)(?:!r)?\\}", r"(?P<\1>.+)", re.escape(entry.msgid))
            if match := re.fullmatch(pattern, note):
                return str(entry.msgstr.format(**match.groupdict()))
    return note


@cache
def _entries(language: str) -> "POFile":
    import polib

    return polib.pofile(str(CATALOGUES / f"{language}.po"), encoding="utf-8")


@cache
def _catalogue(language: str) -> "GNUTranslations":
    from gettext import GNUTranslations

    return GNUTranslations(BytesIO(_entries(language).to_binary()))
