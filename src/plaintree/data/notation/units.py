"""Whether the numbers that are scored are in the unit that a model learned."""

import numpy as np

from plaintree.data.notation.conventions import CellFault
from plaintree.data.notation.texts import Cell
from plaintree.data.series import Numbers
from plaintree.text import format_number

SHARES = ("%", "‰")
LARGEST_FRACTION = 2  # A column of plain numbers that goes higher holds no shares of one.
_SAME_UNIT = {
    **dict.fromkeys(("US$", "USD"), "$"),
    **dict.fromkeys(("Rs", "Rs.", "INR"), "₹"),
    **{"EUR": "€", "GBP": "£", "JPY": "¥", "円": "¥", "PLN": "zł", "BRL": "R$", "원": "₩"},
    **{"CAD": "C$", "CA$": "C$", "AUD": "A$", "AU$": "A$", "kr.": "kr"},
}


def outgrows_fractions(numbers: Numbers) -> bool:
    values = numbers.values
    return any((np.abs(part) > LARGEST_FRACTION).any() for part in (values[:256], values))


def least_amount(numbers: Numbers) -> float:
    """The size of the smallest number that is neither zero nor blank."""
    sizes = np.abs(numbers.values.astype(np.float64))
    return float(sizes[sizes > 0].min(initial=np.inf))


class UnitCheck:
    """Follows one column through its batches. `learned` is its entry in `Notation.units`."""

    def __init__(self, learned: str | None, in_workbook: bool) -> None:
        self._learned, self._in_workbook = learned, in_workbook
        self._first = ""
        self._is_past_fractions = False

    def check(self, numbers: Numbers, affixes: dict[str, Cell]) -> None:
        """`affixes` holds the first cell that has each. Raises `CellFault`."""
        unit = max(affixes, default="")
        if unit:
            self._check_written(unit, affixes[unit])
        elif self._learned in SHARES:
            self._check_plain(numbers, affixes.get(""))

    def _check_written(self, unit: str, cell: Cell) -> None:
        if self._learned and _spelling(unit) != _spelling(self._learned):
            raise CellFault(
                cell,
                f"is in {unit!r}, but the tree learned the column in {self._learned!r}. "
                "Convert the column.",
            )
        if self._learned is None and unit in SHARES:
            raise CellFault(
                cell,
                f"has the sign {unit!r}, but the tree learned the column from plain numbers that "
                "may be fractions, as a workbook's 12% is 0.12. Write it as it was in training.",
            )
        self._first = self._first or unit
        if _spelling(unit) != _spelling(self._first):
            raise CellFault(cell, f"is not in the same unit as the rows above, {self._first!r}.")

    def _check_plain(self, numbers: Numbers, cell: Cell | None) -> None:
        self._is_past_fractions = self._is_past_fractions or outgrows_fractions(numbers)
        if self._is_past_fractions and not self._in_workbook:
            return
        amounts = numbers.values[np.abs(numbers.values) > 0]
        if not len(amounts):
            return  # Zeros and blanks are the same in any unit.
        first = amounts[0].item()
        advice = (
            "a workbook holds 12% as 0.12. Save the sheet as CSV, with the signs showing."
            if self._in_workbook
            else "numbers so small may be fractions, with 0.12 for 12%. Write the sign."
        )
        raise CellFault(
            cell or (first if self._in_workbook else format_number(first)),
            f"has no {self._learned!r}, in which the tree learned the column, and {advice}",
        )


def _spelling(unit: str) -> str:
    """The same for `$` and `USD`, or for `lb` and `lbs`; not for `m` and `ms`."""
    unit = _SAME_UNIT.get(unit, unit)
    return unit.lower().removesuffix("s") if len(unit) > 2 or unit.lower() == "kg" else unit
