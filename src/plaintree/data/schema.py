"""What each column is. The schema travels with the model and decides how new rows are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from plaintree.options.table import Task as Task

Level: TypeAlias = str | int | float | bool
Quantity: TypeAlias = Literal["number", "date", "datetime", "time", "duration"]
Kind: TypeAlias = Literal[Quantity, "integer", "boolean", "category", "ordered"]

MOMENTS = ("date", "datetime")
CLOCKS = ("time", "duration")
TEMPORAL = (*MOMENTS, *CLOCKS)
WITH_LEVELS = ("boolean", "category", "ordered")

BLANK = -1  # The code of a blank in a column of levels.
UNSEEN = -2  # The code of a value that training never saw.


@dataclass(frozen=True)
class Reading:
    """How one column's values are read, wherever they come from: its part of a `Notation`."""

    missing: tuple[str, ...] = ()
    decimal: str | None = None
    day_first: bool | None = None
    unit: str | None = None
    least_share: float | None = None
    spellings: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Column:
    """One input column, and how its values are encoded.

    number    the value itself; NaN for a blank
    date      days since 1970-01-01, as a float
    datetime  microseconds since 1970-01-01 (UTC, where a zone is given), as a float
    time      microseconds since midnight, as a float
    duration  microseconds, as a float
    integer   whole numbers too large for a float. `levels` holds landmarks in rising order,
              and a value becomes the count of landmarks below it, as a float, so that
              `encoded <= i` means `value <= levels[i]`
    category  the index in `levels`, BLANK or UNSEEN
    ordered   the same, with `levels` lowest first
    boolean   the same, with the levels False and True
    """

    name: str
    kind: Kind
    levels: tuple[Level, ...] = ()
    has_blanks: bool = False
    declared: bool = False  # The levels came from a dtype, a header or an option, not the values.
    reading: Reading = field(default=Reading(), compare=False, repr=False)  # A Schema sets it.
    partial: bool = False  # A typed tree names only some levels, and says where all others go.
    binary: bool = False  # Numbers that were all 0 or 1. They are cut as any, but shown as `= 1`.

    @property
    def has_levels(self) -> bool:
        return self.kind in WITH_LEVELS


@dataclass(frozen=True)
class Notation:
    """How the training file wrote its values, so that new rows are read alike.

    The mappings are by column, and lack those for which training settled nothing. A unit of ""
    stands for plain numbers that are known not to be fractions.
    """

    missing: tuple[str, ...] = ()  # More spellings of a blank.
    decimals: Mapping[str, str] = field(default_factory=dict)
    day_first: Mapping[str, bool] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    least_shares: Mapping[str, float] = field(default_factory=dict)  # The smallest percentage.
    # Texts that training tidied or merged, each with its level; None stands for a blank.
    spellings: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)
    any_spelling: bool = False  # No spellings were recorded, so a scored file's are merged afresh.

    def reading(self, name: str) -> Reading:
        return Reading(
            self.missing,
            self.decimals.get(name),
            self.day_first.get(name),
            self.units.get(name),
            self.least_shares.get(name),
            self.spellings.get(name, {}),
        )


@dataclass(frozen=True)
class Schema:
    """The input columns and the target. A regression target has no classes."""

    columns: tuple[Column, ...]
    target: str
    classes: tuple[Level, ...] = ()
    header: tuple[str, ...] = ()  # Every column of the training data; it names a bare array's.
    notation: Notation = field(default_factory=Notation, hash=False)  # It holds dicts.

    def __post_init__(self) -> None:
        """Hand each column its reading, so that no code can have one without the other."""
        if self.notation == Notation():
            return
        columns = tuple(replace(c, reading=self.notation.reading(c.name)) for c in self.columns)
        object.__setattr__(self, "columns", columns)
        # The cells of a column that was left out, such as people's names, are not the model's.
        kept = {*self.names, self.target}
        spellings = {name: each for name, each in self.notation.spellings.items() if name in kept}
        object.__setattr__(self, "notation", replace(self.notation, spellings=spellings))

    @property
    def target_column(self) -> Column:
        kind: Kind = "category" if self.classes else "number"
        return Column(self.target, kind, self.classes, reading=self.notation.reading(self.target))

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)
