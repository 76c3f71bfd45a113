"""The columns of records, where a record may leave out the keys of its blanks."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any


def keys_in_order(records: Sequence[Mapping[Any, Any]]) -> list[Any]:
    """The fullest record sets the order, which matters because the last key is the target.

    A key that it lacks goes before the key that follows it in its own record.
    """
    n_keys = len(set(chain.from_iterable(records)))
    keys: list[Any] = []
    placed: set[Any] = set()
    for record in sorted(records, key=len, reverse=True):
        if len(keys) == n_keys:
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
    return keys
