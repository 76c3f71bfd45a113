"""The fixed text of an exported Python module. It reads values as `data.match` does."""

HEAD = '''\
"""A decision tree, written by plaintree. It needs only Python's standard library.

Call predict(row) with a dict from column names to values. None and NaN are blanks.
"""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from numbers import Real
'''

CLASSIFIER = '''\
def predict(row):
    """The predicted class."""
    merits = predict_proba(row)
    if COSTS:
        largest = max(abs(cost) for costs in COSTS for cost in costs)
        merits = [-sum(p * c for p, c in zip(merits, costs)) / largest for costs in zip(*COSTS)]
    best = max(merits)
    return next(label for label, merit in zip(CLASSES, merits) if merit >= best - TOLERANCE)


def predict_proba(row):
    """The probability of each of CLASSES."""
    probabilities = [0.0] * len(CLASSES)
    for node, part in _ends(row):
        for place, probability in _ANSWERS[node].items():
            probabilities[place] += part * probability
    return probabilities
'''

REGRESSOR = '''\
def predict(row):
    """The predicted number."""
    return sum(part * _ANSWERS[node] for node, part in _ends(row))
'''

WALK = '''\
def apply(row):
    """The number of the node where the row ends, or where it is first shared among branches."""
    end = _follow(_node_0, _Row(row))
    return end if isinstance(end, int) else end[0]


def _ends(row):
    """The nodes that answer for a row, each with its part in the answer."""
    row, waiting = _Row(row), [(_node_0, 1.0)]
    while waiting:
        step, part = waiting.pop()
        end = _follow(step, row)
        if isinstance(end, int):
            yield end, part
        else:
            waiting.extend((child, part * share) for child, share in reversed(end[1]))


def _follow(step, row):
    while callable(step):
        step = step(row)
    return step


class _Row(dict):
    """A row whose values are read when the tree first asks for them."""

    def __init__(self, given):
        if any(name not in given for name in REQUIRED):
            given = {str(name): value for name, value in given.items()}
            if absent := [name for name in REQUIRED if name not in given]:
                raise ValueError(f"The row lacks the columns {absent}.")
        self.given = given

    def __missing__(self, name):
        value = _plain(self.given.get(name))
        try:
            self[name] = MISSING if value is None else _READERS[name](value)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"Column {name!r} cannot hold {value!r}.") from None
        return self[name]


class _Unordered:
    """A value that is neither below nor above any other."""

    __lt__ = __le__ = __gt__ = __ge__ = lambda self, other: False


MISSING, UNSEEN = _Unordered(), _Unordered()
_BLANK_QUANTITIES = {"", "?", "na", "n/a", "nan", "nat", "null", "#n/a"}


def _plain(value):
    """A value as a built-in type, or None for a blank. Durations and times become seconds."""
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
    if isinstance(value, date):
        return value
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, time):
        return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    if isinstance(value, Enum):
        return _plain(value.value) if isinstance(value.value, (str, int)) else value.name
    if isinstance(value, (Decimal, Real)):
        return int(value) if 2**53 <= abs(float(value)) < float("inf") else _plain(float(value))
    return value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value)


def _spelt(text):
    """The number, or the truth value, that a text spells; None if it spells neither."""
    for kind in () if "_" in text else (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.strip().lower())


def _exact_number(value):
    if isinstance(value, str):
        if value.strip().lower() in _BLANK_QUANTITIES:
            return MISSING
        value = _spelt(value)
    return value + 0 if value == value else MISSING


def _number(value):
    value = _exact_number(value)
    return value if value is MISSING else float(value)


def _moment(value):
    """A datetime with no zone: in UTC, if the value had one."""
    if isinstance(value, str):
        if value.strip().lower() in _BLANK_QUANTITIES:
            return MISSING
        value = datetime.fromisoformat(value.strip())
    if not isinstance(value, datetime):
        return datetime.combine(value, time())
    if value.utcoffset() is not None:
        value = value.astimezone(timezone.utc)
    return datetime.combine(value.date(), value.time())


def _date(value):
    value = _moment(value)
    return value if value is MISSING else value.date()


def _one_of(levels):
    """A reader of categories. 1, 1.0 and "1" match, but text never matches other text."""
    known = {level: level for level in levels}
    texts = sorted((level for level in levels if isinstance(level, str)), key=len)
    by_number = {_spelt(text): text for text in reversed(texts)}

    def read(value):
        if isinstance(value, date):
            value = _moment(value).isoformat(" ").removesuffix(" 00:00:00")
        if value in known:
            return known[value]
        if not isinstance(value, str):
            return by_number.get(value, UNSEEN)
        return MISSING if value.strip() in ("", "?") else known.get(_spelt(value), UNSEEN)

    return read
'''

TREE = """\
# The tree. Each function gives the number of the node that answers, or the function that carries
# on. For a row that is shared among branches it gives (node, [(branch, share), ...]).
"""

READERS = {"number": "_number", "integer": "_exact_number", "date": "_date", "datetime": "_moment"}
