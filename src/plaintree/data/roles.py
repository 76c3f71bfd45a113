"""Settle what each column is for, and which rows are left out: in memory and in batches alike.

A further role for a column is one line in `options.table.RowRoles`. It is then kept out of the
inputs and read with each batch, and `Roles.read` gives its values.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plaintree.arrays import Array, Floats, Ints, Mask
from plaintree.data import encode
from plaintree.data.codes import as_labels
from plaintree.data.frames import Frame, open_frame, read_series
from plaintree.data.schema import Level, Task
from plaintree.data.series import Labels, Named, Series
from plaintree.data.values import is_many, quoted
from plaintree.data.vectors import library_of
from plaintree.errors import PlaintreeError
from plaintree.limits import MAX_WEIGHT
from plaintree.options.keywords import only
from plaintree.options.table import RowRoles
from plaintree.text import counted

ZERO_WEIGHT = "of zero weight"


@dataclass(frozen=True)
class Roles:
    target: str
    inputs: tuple[str, ...]
    sources: Mapping[str, Any]  # For "target", "weights" and so on: a column's name, or values.
    categorical: frozenset[str]
    orders: Mapping[str, Any]
    task: Task | None
    notes: tuple[str, ...] = ()
    are_chosen: bool = False  # The user named the inputs, in `features`.
    first: str | None = None  # The table's first column.

    @property
    def weights(self) -> Any:
        return self.sources.get("weights")

    @property
    def needed(self) -> tuple[str, ...]:
        """The columns to read, a batch at a time."""
        for role, source in self.sources.items():
            if role in ("counts", "groups"):
                raise PlaintreeError(
                    f"{role} cannot apply when the table is read in batches. "
                    "Load it whole, with out_of_core=False."
                )
            if is_vector(source):
                raise PlaintreeError(
                    f"{role} must be a column's name when the table is read in batches."
                )
        return tuple(dict.fromkeys((*self.inputs, *self.sources.values())))

    def read(self, frame: Frame, role: str) -> Series:
        return read_role(frame, self.sources[role], role)

    def holds_labels(self, name: str) -> bool:
        return name in self.categorical or name in self.orders

    @property
    def keeps_target_text(self) -> bool:
        """Whether the target's text is classes whatever it spells, as a classifier's `y` is."""
        is_given = is_vector(self.sources["target"]) and self.task == "classification"
        return is_given or self.holds_labels(self.target)

    def may_leave_out(self, name: str) -> bool:
        """Whether it is for us to judge if the column is an identifier."""
        return not self.are_chosen and not self.holds_labels(name)

    def leads(self, name: str) -> bool:
        """Whether the column stands where row numbers do: first, with other inputs after it."""
        return name == self.first and len(self.inputs) > 1

    @property
    def guesses_task(self) -> bool:
        return self.task is None and self.target not in self.orders

    def encode(self, name: str, series: Series) -> encode.Encoded:
        """As the options `ordered` and `categorical` ask, or else by what the column holds."""
        if name in self.orders:
            return encode.encode_ordered(name, series, self.orders[name])
        if name in self.categorical:
            return encode.encode_categories(name, series)
        return encode.encode_column(name, series)

    def encode_target(self, series: Series) -> tuple[tuple[Level, ...], Array]:
        if self.target in self.orders:
            column, codes = self.encode(self.target, series)
            series = Labels(codes, column.levels, declared=True)
        return encode.encode_target(self.target, series, self.task)


def settle_roles(header: Sequence[str], target: Any, options: Mapping[str, Any]) -> Roles:
    """`options` are checked ones; those of `options.table.Columns` are read."""
    find = open_frame([], header).find
    categorical = frozenset(find(n, "categorical") for n in names_in(options.get("categorical")))
    orders = {find(name, "ordered"): order for name, order in options.get("ordered", {}).items()}
    if both := categorical & orders.keys():
        raise PlaintreeError(f"Column {quoted(min(both))} is in both categorical and ordered.")
    sources = {
        role: source if is_vector(source) else find(source, role)
        for role, source in only(RowRoles, options).items()
    }
    left_out = {find(name, "ignore") for name in names_in(options.get("ignore"))}
    left_out |= {source for source in sources.values() if not is_vector(source)}
    remaining, notes = [name for name in header if name not in left_out], []
    if is_vector(target):
        if (name := _name_of(target, header)) in remaining:
            notes.append(f"Left out column {quoted(name)}: the target has the same name.")
    elif target is None and not remaining:
        raise PlaintreeError("ignore leaves no column to be the target.")
    else:
        name = target = remaining[-1] if target is None else find(target, "target")
        if name in left_out:
            raise PlaintreeError(
                f"The target {quoted(name)} cannot be ignored or be the weights, counts or groups."
            )
    inputs, are_chosen = tuple(each for each in remaining if each != name), "features" in options
    if are_chosen:
        chosen = {find(each, "features") for each in names_in(options["features"])}
        if taken := chosen.difference(inputs):
            use = "the target" if min(taken) == name else "ignored, or has another role"
            raise PlaintreeError(f"features names {quoted(min(taken))}, which is {use}.")
        inputs = tuple(each for each in inputs if each in chosen)
    if not inputs:
        raise PlaintreeError(f"There is no column to predict {quoted(name)} from.")
    usual = "classification" if name in categorical else None
    task = options.get("task", "regression" if "exposure" in sources else usual)
    sources = {"target": target} | sources
    return Roles(name, inputs, sources, categorical, orders, task, (*notes,), are_chosen, header[0])


def _name_of(target: Any, header: Sequence[str]) -> str:
    """A name for a target that is passed apart from the table."""
    name = getattr(target, "name", None)
    if library_of(target) in ("pandas", "polars") and len(target.shape) == 2:
        name = target.columns[0]
    if not isinstance(name, str) or not name:
        name = "target"
        while name in header:
            name += "_"
    return name


def names_in(option: Any) -> list[str]:
    return [] if option is None else list(map(str, option)) if is_many(option) else [str(option)]


def is_vector(option: Any) -> bool:
    is_array = hasattr(option, "__array__") and not isinstance(option, np.generic)
    return is_array or is_many(option) or isinstance(option, Named)


def read_role(frame: Frame, source: Any, role: str) -> Series:
    """`source` is a column's name, or a value for each row."""
    if not is_vector(source):
        return frame.read(frame.find(source, role))
    if getattr(source, "shape", ())[1:] == (1,):
        source = open_frame(source).fetch(0)
    series = source.series if isinstance(source, Named) else read_series(source, role)
    length = len(series.codes if isinstance(series, Labels) else series.values)
    if length != frame.n_rows:
        may_be_names = role == "target" and 0 <= len(frame.positions) - length <= 1
        raise PlaintreeError(
            f"{role} has {counted(length, 'value')}, but the data has "
            f"{counted(frame.n_rows, 'row')}."
            + " If those are the columns' names, give them as columns."
            * may_be_names
        )
    return series


def read_weights(frame: Frame, source: Any, rows_before: int = 0) -> Floats | None:
    """`source` replaces any weights that the frame has from its file."""
    if (source := frame.weights if source is None else source) is None:
        return None
    values = encode.real_numbers(read_role(frame, source, "weights"), "weights")
    if not (fine := np.isfinite(values) & (values >= 0)).all():
        row = int(fine.argmin())
        found = "missing (NaN)" if np.isnan(values[row]) else f"{values[row]:g}"
        raise PlaintreeError(
            f"weights must be finite and not negative, but row {rows_before + row + 1:,} "
            f"has {found}."
        )
    if values.max() > MAX_WEIGHT:
        raise PlaintreeError(f"weights go past {MAX_WEIGHT:g}, which is the limit: rescale them.")
    return values


def read_counts(frame: Frame, source: Any) -> Floats | None:
    if source is None:
        return None
    values = encode.real_numbers(read_role(frame, source, "counts"), "counts")
    if not (fine := np.isfinite(values) & (values >= 0) & (np.floor(values) == values)).all():
        row = int(fine.argmin())
        found = "a missing value" if np.isnan(values[row]) else f"{values[row]:g}"
        raise PlaintreeError(
            f"counts must be whole numbers of at least 0, but row {row + 1:,} has {found}."
        )
    return values


def read_groups(frame: Frame, source: Any, rows: Ints | None) -> Ints | None:
    """A number for the group of each of `rows` (None: all)."""
    if source is None:
        return None
    codes = as_labels(read_role(frame, source, "groups")).codes
    codes = codes if rows is None else codes[rows]
    if codes.min() < 0:
        row = int(codes.argmin() if rows is None else rows[codes.argmin()])
        raise PlaintreeError(f"groups is missing in row {row + 1:,}; every row needs a group.")
    return codes


@dataclass
class LeftOut:
    """Counts the rows that cannot be learned from, over one batch or many."""

    n_blank_targets: int = 0
    n_weightless: int = 0

    @property
    def n_rows(self) -> int:
        return self.n_blank_targets + self.n_weightless

    def absorb(self, other: "LeftOut") -> None:
        self.n_blank_targets += other.n_blank_targets
        self.n_weightless += other.n_weightless

    def sift(self, blank_targets: Mask | None, weights: Floats | None) -> Mask | None:
        """Count some more rows, and give those to keep. None stands for all of them."""
        keep = None
        if blank_targets is not None and blank_targets.any():
            self.n_blank_targets += int(blank_targets.sum())
            keep = ~blank_targets
        if weights is not None and not weights.all():
            weightless = (weights == 0) if keep is None else keep & (weights == 0)
            self.n_weightless += int(weightless.sum())
            keep = ~weightless if keep is None else keep & ~weightless
        return keep

    def notes(self, target: str, n_rows: int) -> list[str]:
        """What to tell the user about a table of `n_rows`. It is an error if none is left."""
        if self.n_blank_targets == n_rows:
            raise PlaintreeError(f"The target {quoted(target)} is missing in every row.")
        if self.n_rows == n_rows:
            raise PlaintreeError("All weights are zero in the rows that have a target.")
        blank = f"with a missing {quoted(target)}"
        counts = {blank: self.n_blank_targets, ZERO_WEIGHT: self.n_weightless}
        return [f"Left out {counted(n, 'row')} {why}." for why, n in counts.items() if n]
