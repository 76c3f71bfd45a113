"""The columns of records, where a record may leave out the keys of its blanks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

_STRAY_SHARE = 0.1


def keys_in_order(records: Sequence[Mapping[Any, Any]]) -> list[Any]:
    """The fullest record sets the order, which matters because the last key is the target.

    A key that it lacks goes before the key that follows it in its own record. One that few
    records add at the end, such as a remark, goes before the last key of the others.
    """
    counts = Counter(chain.from_iterable(records))
    keys: list[Any] = []
    placed: set[Any] = set()
    for record in sorted(records, key=len, reverse=True):
        if len(keys) == len(counts):
            break
        new = []
        for key in record:
            if key not in placed:
                new.append(key)
            elif new:
                position = keys.index(key)
                keys[position:position], new = new, []
        keys += new
        placed.update(record)
    few = _STRAY_SHARE * len(records)
    if usual := [key for key in keys if counts[key] >= few or key in records[0]]:
        keys.remove(usual[-1])
        keys.append(usual[-1])
    return keys
