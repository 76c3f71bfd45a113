"""The ways in which people write numbers.

A text's shape is the text with every digit made a 9. A column has few shapes however many values
it has, so each shape is worked out once.
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

MARKS = (".", ",")

_TO_SHAPE = str.maketrans("012345678", "999999999")
_LONGEST = 400  # Characters; the largest float, written out, has 309 digits.
_SIGNS = "$€£¥₹₩₽₺₪₫₱₴₦฿¢"
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN"
_BARE_UNITS = "kg|mg|g|km|cm|mm|ml|lbs?|oz|ms|min|kWh|°[CF]?|kr|zł|元|円|원"
_PARTS = re.compile(
    rf"""(?P<open>\()? (?P<sign>[-+])?
    (?: (?P<before>(?:US|CA|AU|NZ|HK|[ACRS])?\$|[{_SIGNS}]|(?:{_CODES}|Rs\.?|kr\.?)(?=[ ])) [ ]? )?
    (?P<inner_open>\()? (?P<inner_sign>[-+])?
    (?P<digits>[.,]?9(?:[9.,'’ ]*9)?\.?) (?P<exponent>[eE][-+]?9+)?
    (?P<minus>-)? (?P<inner_close>\))?
    (?: [ ]?(?P<after>[%‰{_SIGNS}]|{_CODES}|{_BARE_UNITS})
      | [ ](?P<unit>[^\W\d_]{{1,12}}(?:/[^\W\d_]{{1,4}})?[23]?) )?
    (?P<close>\))?""",
    re.VERBOSE,
)
# Groups of three digits or, as in India, of two and then three.
_DIGITS = {
    ".": re.compile(r"(?:9*|9{1,3}([,'’ ])999(?:\1(?:999))*|99?(?:,99)+,999)(?:\.9*)?"),
    ",": re.compile(r"(?:9*|9{1,3}([.'’ ])999(?:\1(?:999))*)(?:,9+)?"),
}
_MULTIPLIER = re.compile(r"[kMB]|(?i:[mb]n|mio|(?:thousand|[mb]illion|lakh|crore)s?)")
_ZERO_GROUP = re.compile(r"\D*0\d*[.,'’ ]\d")
_INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)
_TYPOGRAPHIC_MINUS = str.maketrans("−–", "--")


@dataclass(frozen=True, eq=False)
class NumberForm:
    """How a number is written. `marks` are the decimal marks under which it makes sense."""

    marks: tuple[str, ...]
    affix: str = ""  # A currency, a percent sign or a unit.
    negative: bool = False
    digits: slice | None = None
    exponent: slice | None = None
    has_mark: bool = False  # It holds a point or a comma.

    @property
    def is_ambiguous(self) -> bool:
        return self.has_mark and len(self.marks) > 1

    def value(self, text: str, mark: str) -> int | float:
        """The number that `text`, which has this form, means under this decimal mark."""
        text = _plain(text)
        if self.digits is None:
            return float("-inf" if self.negative else "inf")
        digits = text[self.digits]
        if not digits.isdigit():
            digits = digits.translate(_WITHOUT_GROUPS[mark])
        if self.exponent:
            digits += text[self.exponent]
        number = int(digits) if digits.isdigit() else float(digits)
        return -number if self.negative else number


_WITHOUT_GROUPS = {
    ".": str.maketrans("", "", ",'’ "),
    ",": str.maketrans(",", ".", ".'’ "),
}


def number_form(text: str) -> NumberForm | None:
    """The form of a text without outer spaces, or None if it is no number."""
    if len(text) > _LONGEST:
        return None
    text = _plain(text)
    shape = text.translate(_TO_SHAPE)
    form = _form_of_shape(shape)
    if form and form.is_ambiguous and _ZERO_GROUP.match(text):
        return _with_decimal_mark(shape)  # No one writes 0,123 for 123.
    return form


def bare_number(text: str, mark: str = ".") -> int | float | None:
    """The number in a text that has no unit or sign of money; `mark` settles `1,234`."""
    form = number_form(text)
    if form is None or form.affix:
        return None
    return form.value(text, mark if mark in form.marks else form.marks[0])


def is_code(text: str) -> bool:
    """Whether digits name something, as in 02134 or a card's 20 digits, rather than count it."""
    return text.isdigit() and (
        (text[0] == "0" and len(text) > 1) or (len(text), text) > (19, str(2**63 - 1))
    )


def is_sign(affix: str) -> bool:
    """Whether an affix is nothing, or a sign of money or of a share: anything but a word."""
    return not affix or affix[-1] in f"%‰{_SIGNS}" or affix in _CODES.split("|")


def may_mix(affixes: Collection[str]) -> bool:
    """A sign of money on only some cells changes no amount; 5% beside 0.05 would."""
    written = set(affixes) - {""}
    if len(affixes) < 2 or len(written) > 1:
        return len(affixes) < 2
    return is_sign(sign := written.pop()) and sign not in "%‰"


def _plain(text: str) -> str:
    if text.isascii():
        return text
    wide_or_space = (
        unicodedata.normalize("NFKC", each) if each >= "\uff00" or each.isspace() else each
        for each in text
    )
    return "".join(wide_or_space).translate(_TYPOGRAPHIC_MINUS)


@lru_cache(maxsize=4096)
def _with_decimal_mark(shape: str) -> NumberForm | None:
    form = _form_of_shape(shape)
    assert form is not None and form.digits is not None
    mark = "." if "." in shape[form.digits] else ","
    return NumberForm((mark,), form.affix, form.negative, form.digits, form.exponent, True)


@lru_cache(maxsize=4096)
def _form_of_shape(shape: str) -> NumberForm | None:
    if _INFINITY.fullmatch(shape):
        return NumberForm(MARKS, negative=shape[0] == "-")
    parts = _PARTS.fullmatch(shape)
    if parts is None:
        return None

    def written(*names: str) -> list[str]:
        return [parts[name] for name in names if parts[name]]

    opened, signs = written("open", "inner_open"), written("sign", "inner_sign", "minus")
    affixes = written("before", "after", "unit")
    if len(opened) != len(written("close", "inner_close")):
        return None
    if len(opened + signs) > 1 or len(affixes) > 1 or _MULTIPLIER.fullmatch(parts["unit"] or ""):
        return None
    digits = parts["digits"]
    marks = tuple(mark for mark in MARKS if _DIGITS[mark].fullmatch(digits))
    has_mark = any(mark in digits for mark in MARKS)
    if len(marks) > 1 and has_mark and parts["exponent"]:
        marks = tuple(mark for mark in MARKS if mark in digits)
    if not marks:
        return None
    return NumberForm(
        marks,
        affix="".join(affixes),
        negative=bool(opened) or signs == ["-"],
        digits=slice(*parts.span("digits")),
        exponent=slice(*parts.span("exponent")) if parts["exponent"] else None,
        has_mark=has_mark,
    )
