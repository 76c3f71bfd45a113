"""Find the columns that only label the rows. They can mirror the target, yet predict nothing.

Text that differs in nearly every row is one. Whole numbers that do so may be amounts or years, and
a few words may differ by chance, so those also need an identifier's name or must count the rows.
"""

import re
from collections.abc import Callable

import numpy as np

from plaintree.data.codes import occurring
from plaintree.data.glimpse import Glimpse
from plaintree.data.series import Numbers, Series
from plaintree.data.values import quoted

_FEWEST = 20  # In a smaller table, values may all differ by chance.
_FEWEST_IF_NAMED = 3
_SHARE = 0.95
_MOST_SPAN = 4  # Times the rows: a running number of which some rows were sampled.

# These match a name as `words_of` gives it.
_IDENTIFIER = re.compile(
    r"(^| )(id|uid|uuid|guid|identifier|identifiant|rowid|rownames?|rownum|row (name|number)s?)$"
    r"|^id |^(cust|customer|client|user|patient|member|account|order|loan|passenger|emp)id$"
    r"|^unnamed( \d+)+$|^(index|idx|index level \d+|level 0)$"
    r"|(编号|序号|編號|序號|学号|工号|番号|번호)$"
)
# "Sample" or "case_no" may also be a quantity, so it must look like a running number.
_SUBJECT = re.compile(
    r"(^| )(no|nr|num|number|key|code|serial|sample|case|obs|observation|record|row|example"
    r"|instance|subject|patient|participant|respondent|customer|client|account)$|^(sno|#|№)$"
)
# A quantity that was set at even steps, or a time. "x" and "x0" are how formulas name them.
_QUANTITY = re.compile(
    r"^\w?( ?\d+)?$|(^| )(time|timestamp|date|year|quarter|month|week|day|hour|minute|second|period"
    r"|step|trial|round|epoch|trend|age|tenure|amount|price|income|cost|value|count|size|dose|rank"
    r"|score|level|depth|length|distance|position|temperature|feature|number of)s?( |$)"
)


def is_unique_text(series: Series) -> bool:
    if isinstance(series, Numbers) or series.declared:
        return False
    if len(series.levels) < max(_FEWEST, _SHARE * len(series.codes) / 2):
        return False
    known, distinct = np.count_nonzero(series.codes >= 0), np.count_nonzero(occurring(series))
    return identifies(int(distinct), int(known))


def identifies(n_distinct: int, n_known: int) -> bool:
    return n_distinct >= max(_FEWEST, _SHARE * n_known)


def labels_rows(name: str, glimpse: Callable[[], Glimpse], n_rows: int, leads: bool) -> bool:
    """By its name and its values. A column `leads` if it is the first of the table's several."""
    words = words_of(name)
    is_identifier, is_subject = _IDENTIFIER.search(words), _SUBJECT.search(words)
    if not (is_identifier or is_subject or (leads and not _QUANTITY.search(words))):
        return False
    seen = glimpse()
    values = seen.values
    if len(values) < _FEWEST_IF_NAMED or not (seen.kind == "text" or seen.is_whole):
        return False
    if len(np.unique(values)) < _SHARE * len(values):
        return False
    if is_identifier or seen.kind == "text":
        return bool(is_identifier or is_subject)
    if is_subject:
        return int(values.max()) - int(values.min()) < _MOST_SPAN * n_rows
    first = values - seen.rows
    return n_rows >= _FEWEST and first[0] in (0, 1) and bool((first == first[0]).all())


def words_of(name: str) -> str:
    """Lower-case words: both customerID and Customer_Id give `customer id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|[#№]", spaced)).lower()


def identifier_note(name: str) -> str:
    return (
        f"Left out column {quoted(name)}: nearly every row has a different value, like an "
        "identifier. To keep it, name it in features or categorical."
    )
