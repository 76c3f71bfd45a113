"""The part of an exported Python module that reads values, as `data.match` does.

It reads the usual spellings, and refuses those that only the whole of `data.notation` can read.
"""

ROW = '''\
class _Row(dict):
    """A row whose values are read when the tree first asks for them."""

    def __init__(self, given):
        is_whole = all(name in given for name in _READERS)
        self.given = given if is_whole else {str(name): value for name, value in given.items()}

    def __missing__(self, name):
        if name not in self.given:
            raise ValueError(f"The row lacks the column {name!r}, which the tree needs.")
        value = _plain(self.given[name])
        try:
            self[name] = MISSING if value is None else _READERS[name](value)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"Column {name!r} cannot hold {value!r}: {error}.") from None
        return self[name]

    def surrogate(self, name):
        """A column that stands in for another is missing if the row lacks it."""
        return self[name] if name in self.given else MISSING


class _Unordered:
    """A value that is neither below nor above any other."""

    __lt__ = __le__ = __gt__ = __ge__ = lambda self, other: False


MISSING, UNSEEN = _Unordered(), _Unordered()


def _plain(value):
    """A value as a built-in type, or None if it is missing."""
    if type(value) in (str, int, bool):
        return value
    if type(value).__name__ in ("NoneType", "NAType", "NaTType", "MaskedConstant"):
        return None
    if type(value).__name__ == "Period":
        return value.to_timestamp()
    kind = getattr(getattr(value, "dtype", None), "kind", None)  # Only NumPy's values have one.
    if isinstance(value, float) or kind == "f":
        return float(value) if value == value else None
    if kind:
        return _plain((value.astype(kind + "8[us]") if kind in "Mm" else value).item())
    if isinstance(value, (date, time, timedelta)):
        return value
    if isinstance(value, Enum):
        return _plain(value.value) if isinstance(value.value, (str, int)) else value.name
    if isinstance(value, (Decimal, Real)):
        return int(value) if 2**53 <= abs(float(value)) < float("inf") else _plain(float(value))
    return value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value)


def _spelt(text):
    """The number that a text spells as Python would, or None."""
    for kind in () if "_" in text else (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return None


def _quantity(read, markers=(), **notation):
    """A reader of numbers, dates or times. `markers` are values that mean missing."""

    def read_or_missing(value):
        if isinstance(value, str):
            value = value.replace("\\xa0", " ").replace("\\u202f", " ").strip()
            if value in MARKERS or value.lower() in NO_VALUE:
                return MISSING
        value = read(value, markers, **notation)
        return MISSING if value in markers else value

    return read_or_missing


def _span(value):
    """A time of day as the time since midnight."""
    return datetime.combine(date.min, value.replace(tzinfo=None)) - datetime.min


def _in_utc(value):
    """A date or a datetime as a datetime with no zone."""
    if not isinstance(value, datetime):
        return datetime.combine(value, time())
    if value.utcoffset() is not None:
        value = value.astimezone(timezone.utc)
    return datetime.combine(value.date(), value.time())
'''

NUMBERS = r'''_GROUPED = {
    ".": r"[1-9]\d{0,2}([,' ])\d{3}(\1\d{3})*(\.\d*)?|[1-9]\d?(,\d\d)+,\d{3}(\.\d*)?",
    ",": r"[1-9]\d{0,2}([.' ])\d{3}(\1\d{3})*(,\d+)?",
}


def _number(value, markers, decimal=None, unit="", exact=False):
    """`decimal` and `unit` are those of training."""
    has_unit = bool(unit) and isinstance(value, str) and unit in value
    if isinstance(value, str):
        value = _written_number(value.replace(unit, "", 1).strip(), decimal)
    elif isinstance(value, (time, timedelta)):
        value = (_span(value) if isinstance(value, time) else value).total_seconds()
    elif not isinstance(value, (int, float)):
        raise ValueError("it needs a number")
    if unit in ("%", "\u2030") and not has_unit and 0 < abs(value) <= 2 and value not in markers:
        raise ValueError(f"it has no {unit!r}, and a number so small may be a fraction")
    rounded = float(value)
    return value if exact else rounded


def _written_number(text, decimal):
    sign, digits = (-1, text[1:]) if text[:1] == "-" else (1, text)
    if text[:1] + text[-1:] == "()":
        sign, digits = -1, text[1:-1]
    if decimal is None and re.fullmatch(r"\+?[1-9]\d{0,2},\d{3}", digits):
        raise ValueError("its comma could be a decimal mark or a thousands separator")
    for mark in ",." if decimal == "," else ".,":
        bare = digits
        if re.fullmatch(_GROUPED[mark], digits.removeprefix("+")):
            bare = re.sub(f"[^0-9{mark}]", "", digits)
        elif ("," if mark == "." else ".") in digits:
            continue
        if (number := _spelt(bare.replace(",", "."))) is not None and bare[:1] != "-":
            return sign * number
    raise ValueError("it needs a number")
'''

MOMENTS = r'''def _moment(value, markers, day_first=None):
    """`day_first` is the order that training had in dates such as 03/04/2024."""
    if isinstance(value, str):
        if parts := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})( .*)?", value):
            first, second = int(parts[1]), int(parts[3])
            if max(first, second) > 12 or first == second:
                day_first = first > 12
            if day_first is None:
                raise ValueError("it could have the day or the month first")
            day, month = (first, second) if day_first else (second, first)
            value = f"{parts[4]}-{month:02}-{day:02}{parts[5] or ''}"
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            pass
    if not isinstance(value, date):
        raise ValueError("it needs a date such as 2024-12-31")
    return _in_utc(value)


def _date(value, markers, day_first=None):
    return _moment(value, markers, day_first).date()
'''

CLOCKS = """\
def _duration(value, markers):
    if isinstance(value, (time, timedelta)):
        return _span(value) if isinstance(value, time) else value
    parts = isinstance(value, str) and re.fullmatch(CLOCK, value)
    is_span = parts and (parts["days"] or parts["minus"] or int(parts["hour"]) > 12)
    if not parts or (parts["half"] and is_span):
        raise ValueError("it needs a time such as 14:30, or a duration such as 36:00:00")
    days, hour, minute, second = (int(parts[x] or 0) for x in ("days", "hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] in "pP" else 0)
    part = int((parts["part"] or "").ljust(6, "0")[:6])
    span = timedelta(days, hours=hour, minutes=minute, seconds=second, microseconds=part)
    return -span if parts["minus"] else span
"""

LEVELS = '''\
def _one_of(levels, trimmed, lowered, numbers):
    """A reader of categories. Each dict gives a place in `levels`, or -1 for missing.

    Text is looked up without its outer spaces, and in `lowered` without its case. `numbers` has
    the numbers that a level spells, so that 7 finds "007".
    """
    places = {level: place for place, level in enumerate(levels)} | numbers
    is_numeric = all(type(level) in (int, float) for level in levels)

    def read(value):
        if isinstance(value, date):
            value = _in_utc(value).isoformat(" ").removesuffix(" 00:00:00")
        elif isinstance(value, (time, timedelta)):
            span = _span(value) if isinstance(value, time) else value
            value = span.total_seconds() if is_numeric else _hours(span)
        place = places.get(value)
        if place is None and isinstance(value, str):
            text = value.strip(SPACES)
            place = trimmed.get(text, lowered.get(text.lower()) if text.isascii() else None)
            if place is None and is_numeric:
                place = places.get(_spelt(text))
        return UNSEEN if place is None else MISSING if place < 0 else levels[place]

    return read


def _hours(span):
    minutes, rest = divmod(abs(span), timedelta(minutes=1))
    fraction = f".{rest.microseconds:06}".rstrip(".0")
    sign = "-" * (span.days < 0)
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{rest.seconds:02}{fraction}"
'''
