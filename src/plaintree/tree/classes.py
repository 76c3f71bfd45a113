"""Finding a class by its name, and the class of interest."""

import numpy as np

from plaintree.arrays import Floats
from plaintree.data.schema import Schema
from plaintree.errors import PlaintreeError, suggestion
from plaintree.text import format_number

RARE_SHARE = 0.2


def is_rare(counts: Floats) -> bool:
    """For the rows of each class: whether there are two classes, and one has under 20% of them."""
    return len(counts) == 2 and bool(0 < np.min(counts) < RARE_SHARE * np.sum(counts))


def rarer_class(counts: Floats) -> int | None:
    """The rarer of two classes. A tie gives the second: yes, true or 1."""
    return int(counts[1] <= counts[0]) if len(counts) == 2 else None


def class_index(schema: Schema, label: object, option: str | None = None) -> int:
    """The place of a class, given as itself or, as on the command line, as it is printed."""
    if not schema.classes:
        raise PlaintreeError(f"There is no class {label!r}: this tree predicts a number.")
    if np.ndim(label) == 0:  # type: ignore[arg-type]
        for index, each in enumerate(schema.classes):
            if each == label:
                return index
        for index, each in enumerate(schema.classes):
            if str(label) in (str(each), format_number(each) if isinstance(each, float) else None):
                return index
    hint = suggestion(label, schema.classes)
    if option is None:
        raise PlaintreeError(f"{schema.target} has no class {label!r}.{hint}")
    raise PlaintreeError(
        f"{option} names {label!r}, which is not a class of {schema.target!r}.{hint}"
    )
