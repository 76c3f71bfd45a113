"""What the user's options make of each column, settled from the header alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plaintree.arrays import Array
from plaintree.data import encode
from plaintree.data.frames import open_frame
from plaintree.data.load import check_typing, is_vector, names_in
from plaintree.data.schema import Level, Task
from plaintree.data.series import Series
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError


@dataclass(frozen=True)
class Roles:
    target: str
    inputs: tuple[str, ...]
    weights: str | None
    categorical: frozenset[str]
    orders: Mapping[str, Any]
    task: Task | None

    @property
    def needed(self) -> tuple[str, ...]:
        return (*self.inputs, self.target, *filter(None, [self.weights]))

    def holds_labels(self, name: str) -> bool:
        return name in self.categorical or name in self.orders

    def encode(self, name: str, series: Series) -> encode.Encoded:
        return encode.encode_input(name, series, self.orders, self.categorical)

    def encode_target(self, series: Series) -> tuple[tuple[Level, ...], Array]:
        series = encode.ordered_target(self.target, series, self.orders)
        return encode.encode_target(self.target, series, self.task)


def settle_roles(
    header: Sequence[str],
    target: Any = None,
    *,
    task: Task | None = None,
    weights: Any = None,
    categorical: Any = None,
    ordered: Mapping[Any, Any] | None = None,
    ignore: Any = None,
) -> Roles:
    check_typing(task, ordered)
    for option, given in (("target", target), ("weights", weights)):
        if is_vector(given):
            raise PlaintreeError(
                f"{option} must be a column's name when the table is read in batches."
            )
    find = open_frame([], header).find
    as_categories = frozenset(find(name, "categorical") for name in names_in(categorical))
    orders = {find(name, "ordered"): levels for name, levels in (ordered or {}).items()}
    if both := as_categories & orders.keys():
        raise PlaintreeError(f"Column {quoted(min(both))} is in both categorical and ordered.")
    weights = None if weights is None else find(weights, "weights")
    left_out = {weights, *(find(name, "ignore") for name in names_in(ignore))}
    remaining = [name for name in header if name not in left_out]
    if not remaining:
        raise PlaintreeError("ignore leaves no column to be the target.")
    target = remaining[-1] if target is None else find(target, "target")
    if target in left_out:
        raise PlaintreeError(f"The target {quoted(target)} cannot be ignored or be the weights.")
    if len(remaining) == 1:
        raise PlaintreeError(f"There is no column to predict {quoted(target)} from.")
    task = task or ("classification" if target in as_categories else None)
    inputs = tuple(name for name in remaining if name != target)
    return Roles(target, inputs, weights, as_categories, orders, task)
