"""Settle `1,234` and `03/04/2024`: by the column itself, an option, or the rest of the file."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from plaintree.data.notation.dates import Moment
from plaintree.data.notation.numbers import NumberForm
from plaintree.data.values import quoted

_WITH_POINTS = frozenset("$£¥₹")  # In these currencies, 1,234 is over a thousand.


class CellFault(Exception):
    """A cell that cannot be read. Whoever knows the file adds its name, line and column."""

    def __init__(self, cell: str | int | float, reason: str) -> None:
        self.cell = cell
        self.reason = reason

    def describe(self, column: str) -> str:
        return f"{quoted(self.cell)} in column {quoted(column)} {self.reason}"


class WrongKind(CellFault):
    """A cell that is not what its column holds, such as a word among numbers."""


class Unsettled(CellFault):
    """A cell with two meanings."""


@dataclass(frozen=True)
class Conventions:
    """The decimal marks, and the orders of day and month (True: day first), that cells prove.

    `point` is what the dialect says of `1.234`. Between commas it is a fraction, unless something
    contradicts that; between tabs, unless something proves otherwise; semicolons say nothing.
    """

    marks: frozenset[str] = field(default_factory=frozenset)
    orders: frozenset[bool] = field(default_factory=frozenset)
    point: Literal["presumed", "usual", "unknown"] = "usual"

    @classmethod
    def of(cls, forms: Iterable[NumberForm] = (), moments: Iterable[Moment] = ()) -> "Conventions":
        marks = {form.marks[0] for form in forms if len(form.marks) == 1}
        orders = {order for moment in moments if (order := moment.order) is not None}
        return cls(frozenset(marks), frozenset(orders))

    def __or__(self, other: "Conventions") -> "Conventions":
        return replace(self, marks=self.marks | other.marks, orders=self.orders | other.orders)

    def mark_for(self, text: str, decimal: str | None) -> str:
        """The decimal mark of a number such as `1,234`, in a column that does not prove one."""
        if decimal:
            return decimal
        has_point = "." in text
        is_usual = self.point != "unknown" if has_point else not _WITH_POINTS.isdisjoint(text)
        if self.marks == {"."} or (is_usual and not self.marks):
            return "."
        if self.marks == {","} and not (has_point and self.point == "presumed"):
            return ","
        if has_point and len(self.marks) == 2 and self.point == "presumed":
            return "."
        raise Unsettled(
            text,
            "could have a decimal mark or a thousands separator. Name the decimal mark with the "
            "option decimal (--decimal . or --decimal ,). In a frame or a dict, pass a number.",
        )

    def order_for(self, text: str) -> bool:
        """The order of a date such as `03/04/2024`, in a column that does not prove one."""
        if len(self.orders) == 1:
            return True in self.orders
        raise Unsettled(
            text,
            "could have the day or the month first, and no other date settles it. Say which with "
            "the option day_first (--day-first or --month-first). In a frame or a dict, write the "
            "date year first, as 2024-12-31.",
        )
